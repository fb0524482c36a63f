from itertools import combinations

import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_allclose

from companion import linear
from companion.labs.chapters.posterior import cases, my_posterior
from tests.labs.reader import picture, readouts

ANSWER = """
def my_posterior(Phi, y, m0, S0, sigma):
    beta = sigma**-2
    L0 = np.linalg.solve(S0, np.eye(len(m0)))
    L = L0 + np.dot(Phi.T, Phi) * beta
    mean = np.linalg.solve(L, L0.dot(m0) + np.dot(Phi.T, y) * beta)
    return mean, np.linalg.inv(L)
"""
SLIPS = {
    "precision returned": {"np.linalg.inv(L)": "L"},
    "prior not inverted": {"np.linalg.solve(S0, np.eye(len(m0)))": "S0"},
    "prior inverted by entry": {"np.linalg.solve(S0, np.eye(len(m0)))": "S0**-1"},
    "precision inverted by entry": {
        "np.linalg.solve(L, ": "np.dot(L**-1, ",
        "np.linalg.inv(L)": "L**-1",
    },
    "noise left out": {"Phi) * beta": "Phi)", "y) * beta": "y)"},
    "noise not squared": {"sigma**-2": "sigma**-1"},
    "variance for precision": {"sigma**-2": "sigma * sigma"},
    "noise left out of the mean": {"y) * beta": "y)"},
    "prior mean left out": {"L0.dot(m0) + ": ""},
    "prior mean not weighted": {"L0.dot(m0)": "m0"},
    "prior mean times covariance": {"L0.dot(m0)": "S0.dot(m0)"},
    "mean times precision": {"np.linalg.solve(L, ": "np.dot(L, "},
    "brackets missing": {
        "L0.dot(m0) + np.dot(Phi.T, y) * beta)": "L0.dot(m0)) + np.dot(Phi.T, y) * beta"
    },
    "transpose misplaced": {"np.dot(Phi.T, Phi)": "np.inner(Phi, Phi)"},
    "transpose missing": {"np.dot(Phi.T, y)": "np.dot(Phi, y)"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    features, targets, prior_mean, prior_cov, noise_std = arguments = cases()[case].values()
    expected = linear.posterior(
        linear.Gaussian(prior_mean, prior_cov), features, targets, noise_std
    )
    mean, covariance = my_posterior(*arguments)
    assert_allclose(mean, expected.mean)
    assert_allclose(covariance, np.linalg.inv(expected.precision))


def ellipses(function=None):
    marks = picture("posterior", function).panels[0]["marks"]
    return [Path(np.column_stack([mark["x"], mark["y"]])) for mark in marks]


def test_the_picture_shows_what_its_words_say():
    assert round(readouts("posterior")["Slope after 50 cars"], 1) == 38.2
    widths = [outline.get_extents().width for outline in ellipses()]
    assert widths[0] > widths[1] > widths[2]


def test_too_little_noise_gives_ellipses_that_do_not_overlap():
    def overconfident(*arguments):
        return my_posterior(*arguments[:-1], 1.5)

    assert all(one.intersects_path(other) for one, other in combinations(ellipses(), 2))
    assert not any(a.intersects_path(b) for a, b in combinations(ellipses(overconfident), 2))
