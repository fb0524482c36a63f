import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from companion import LeastSquares
from companion.labs.chapters.likelihood import cases, my_likelihood
from tests.labs.reader import picture, readouts

ANSWER = """
def my_likelihood(Phi, y, stds, w):
    total, A, b = 0, 0, 0
    for phi, target, sigma in zip(Phi, y, stds):
        z = (target - phi.dot(w)) / sigma
        total -= np.log(sigma * np.sqrt(2 * np.pi)) + z * z / 2
        share = sigma**-2
        A = A + share * np.outer(phi, phi)
        b = b + share * target * phi
    return total, np.linalg.inv(A).dot(b)
"""
SLIPS = {
    "std for variance": {"y, stds):": "y, np.sqrt(stds)):"},
    "first sum left out": {"np.log(sigma * np.sqrt(2 * np.pi)) + ": ""},
    "std in the logarithm": {"sigma * np.sqrt(2 * np.pi)": "np.sqrt(2 * np.pi * sigma)"},
    "first sum times N": {"-= np.log(": "-= len(y) * np.log("},
    "half left out": {"z * z / 2": "z * z"},
    "miss over std": {"z * z / 2": "z * z * sigma / 2"},
    "brackets missing": {"/ sigma": "* sigma"},
    "logarithm not taken": {"return total": "return np.e**total"},
    "mean for sum": {"return total": "return total / len(y)"},
    "noise ignored": {"sigma**-2": "1"},
    "precision not squared": {"sigma**-2": "1 / sigma"},
    "variance for precision": {"sigma**-2": "sigma**2"},
    "precision used twice": {"sigma**-2": "sigma**-4"},
    "right side not weighted": {"share * target": "target"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion_and_scipy(case):
    features, targets, y_std, trial_weights = arguments = cases()[case].values()
    score, best = my_likelihood(*arguments)
    assert_allclose(score, stats.norm.logpdf(targets, features @ trial_weights, y_std).sum())
    assert_allclose(best, LeastSquares(fit_intercept=False).fit(features, targets, y_std).coef_)


def peaks(function=None):
    """The intercept, the height and the curvature of each curve's peak, where its dot must be."""
    marks, found = picture("likelihood", function).panels[0]["marks"], []
    for curve, dot in (marks[:2], marks[2:]):
        top = np.argmax(curve["y"])
        assert_allclose([*dot["x"], *dot["y"]], [curve["x"][top], curve["y"][top]])
        found.append([*dot["x"], *dot["y"], np.polyfit(curve["x"], curve["y"], 2)[0]])
    return np.transpose(found)


def test_the_picture_shows_what_its_words_say():
    intercepts, heights, _ = peaks()
    assert_allclose(intercepts, [1.5, 2])
    assert_allclose(np.exp(heights), [0.0300, 0.0283], atol=5e-5)
    assert np.round(list(readouts("likelihood").values()), 2).tolist() == [-3.56, 12.99, 11.92]


def test_tripled_errors_lower_and_widen_the_peaks_and_move_no_line():
    def tripled(features, targets, y_std, trial_weights):
        return my_likelihood(features, targets, 3 * y_std, trial_weights)

    before, after = peaks(), peaks(tripled)
    assert_allclose(after[0], before[0])
    assert (after[1] < before[1]).all()
    assert_allclose(np.sqrt(before[2] / after[2]), 3)
    assert_allclose(*(list(readouts("likelihood", f).values())[1:] for f in (None, tripled)))
