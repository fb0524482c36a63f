import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, RegressorMixin

from companion import Conformal, labs
from companion.labs.chapters.trust import cases, my_conformal
from companion.predictive import GaussianPredictive
from tests.labs.reader import answer, function, picture, readouts

ANSWER = """
def my_conformal(y, m, s, m_new, s_new, c):
    r = sorted(abs(a - b) / width for a, b, width in zip(y, m, s))
    places = len(r) + 1
    k = 0
    while k < places * c:
        k += 1
    r_hat = float("inf") if k > len(r) else r[k - 1]
    ends = m_new + np.outer([-r_hat, r_hat], s_new)
    return r_hat, ends[0], ends[1]
"""
SLIPS = {
    "signs kept": {"abs(a - b)": "(a - b)"},
    "scores not scaled": {" / width": ""},
    "divided by the variance": {" / width": " / width / width"},
    "new row not counted": {"len(r) + 1": "len(r)"},
    "rounded down": {"k < places": "k + 1 <= places"},
    "rounded to the nearest": {"k < places": "k + 0.5 < places"},
    "level split between two tails": {"places * c": "places * (1 - (1 - c) / 2)"},
    "counted from one": {"r[k - 1]": "r[k]"},
    "not sorted": {"sorted(": "list("},
    "ordinary quantile": {'float("inf") if k > len(r) else r[k - 1]': "np.percentile(r, 100 * c)"},
    "ordinary quantile when rows are enough": {"r[k - 1]": "np.percentile(r, 100 * c)"},
    "largest score when rows are few": {'float("inf")': "r[-1]"},
    "infinite when rows are just enough": {"k > len(r)": "len(r) < c / (1 - c)"},
    "widths not scaled": {"r_hat], s_new)": "r_hat], np.ones(len(m_new)))"},
}


class Stated(RegressorMixin, BaseEstimator):
    """Each row of inputs is the mean and the standard deviation of its forecast."""

    def fit(self):
        self.n_features_in_ = 2
        return self

    def predict_dist(self, X):
        return GaussianPredictive(X[:, 0], np.zeros(len(X)), X[:, 1])


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    targets, means, stds, new_means, new_stds, level = arguments = cases()[case].values()
    conformal = Conformal(Stated().fit()).fit(np.c_[means, stds], targets)
    threshold, *ends = my_conformal(*arguments)
    if len(targets) < Conformal.rows_needed(level):
        assert (threshold, *np.ravel(ends)) == (np.inf, -np.inf, np.inf)
    else:
        assert threshold == pytest.approx(conformal.threshold(level))
        assert_allclose(ends, conformal.interval(np.c_[new_means, new_stds], level), atol=1e-6)


def test_counting_from_one_is_named_when_the_reader_has_also_avoided_its_error():
    slips = "counted from one", "infinite when rows are just enough"
    assert labs.check("trust", function("trust", answer("trust", *slips))).slips == slips


def test_the_picture_shows_what_its_words_say():
    fixed, fixed_width, varying, varying_width = readouts("trust").values()
    assert abs(fixed - 90) < 2 and abs(varying - 90) < 2 and 0.5 < varying_width / fixed_width < 0.6
    _, inside, missed = (np.array(mark["x"]) for mark in picture("trust").panels[0]["marks"])
    heavy = np.sum(missed >= 1.5) / np.sum(np.append(inside, missed) >= 1.5)
    light = np.sum(missed < 1) / np.sum(np.append(inside, missed) < 1)
    assert heavy > 5 * light


def test_only_a_fault_that_the_calibration_set_shares_is_repaired():
    def shrunk(old, new):
        return lambda y, m, s, m_new, s_new, c: my_conformal(y, m, s / old, m_new, s_new / new, c)

    assert readouts("trust", shrunk(10, 10)) == pytest.approx(readouts("trust"))
    fixed, _, varying, _ = readouts("trust", shrunk(1, 10)).values()
    assert max(fixed, varying) < 20
