import numpy as np
import pytest
from numpy.testing import assert_allclose

from companion import linear
from companion.labs.chapters.map import cases, my_map
from tests.labs.reader import data, picture, readouts

ANSWER = """
def my_map(Phi, y, widths, sigma):
    alpha, beta = widths**-2, sigma**-2
    lam = alpha / beta
    A = np.dot(Phi.T, Phi)
    for j in range(len(lam)):
        A[j, j] += lam[j]
    w = np.linalg.inv(A).dot(y.dot(Phi))
    error = np.linalg.norm(y - Phi.dot(w)) ** 2
    return lam, w, error + lam.dot(w * w)
"""
SLIPS = {
    "ratio upside down": {"alpha / beta": "beta / alpha"},
    "ratio not squared": {"widths**-2, sigma**-2": "1 / widths, 1 / sigma"},
    "prior not squared": {"widths**-2": "1 / widths"},
    "noise left out": {"alpha / beta": "alpha"},
    "variance for precision": {"sigma**-2": "sigma**2"},
    "prior variance for precision": {"widths**-2": "widths**2"},
    "not on the diagonal": {"A[j, j]": "A[:, j]"},
    "least squares": {"+= lam[j]": "+= 0"},
    "one penalty for all": {"lam[j]": "lam[0]"},
    "penalty squared": {"lam[j]": "lam[j] ** 2"},
    "transpose misplaced": {"np.dot(Phi.T, Phi)": "np.inner(Phi, Phi)"},
    "squared error alone": {" + lam.dot(w * w)": ""},
    "charge without penalties": {"lam.dot(w * w)": "w.dot(w)"},
    "charge squared whole": {"lam.dot(w * w)": "lam.dot(lam * w * w)"},
    "weights not squared": {"w * w": "abs(w)"},
    "mean for sum": {"error + ": "error / len(y) + "},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    features, targets, prior_stds, noise_std = arguments = cases()[case].values()
    penalties, weights, objective = my_map(*arguments)
    prior = linear.Gaussian(np.zeros(len(prior_stds)), prior_stds**2)
    expected = linear.posterior(prior, features, targets, noise_std)
    assert_allclose(weights, expected.mean)
    assert_allclose(features.T @ features + np.diag(penalties), noise_std**2 * expected.precision)
    # At the minimum, the objective is what the fit leaves of the targets' squared length.
    assert_allclose(objective, targets @ (targets - features @ expected.mean))


def lines(function=None):
    """The intercept and the slope with both weights penalised, and with the intercept spared."""
    marks = picture("map", function).panels[1]["marks"][1:3]
    return [np.polyfit(mark["x"], mark["y"], 1)[::-1] for mark in marks]


def assert_the_curves_are_the_ridge_weights(function=None):
    curves = picture("map", function).panels[0]["marks"][1:7]
    path = np.transpose([curve["y"] for curve in curves])
    ridge = [linear.ridge(**data("map"), penalty=penalty) for penalty in curves[0]["x"]]
    assert_allclose(path, ridge, atol=1e-6)
    assert_allclose(path[[0, -1]], [np.zeros(6), linear.least_squares(**data("map"))], atol=0.01)


def test_the_picture_shows_what_its_words_say():
    assert_the_curves_are_the_ridge_weights()
    assert np.round(list(readouts("map").values()), 2).tolist() == [0.01, -0.18, 0.33]
    assert_allclose(lines(), [[1, 2 / 3], [5 / 3, 1 / 3]], atol=1e-3)


def test_more_noise_moves_along_the_same_path_and_towards_the_priors():
    def noisier(*arguments):
        return my_map(*arguments[:-1], 3 * arguments[-1])

    assert_the_curves_are_the_ridge_weights(noisier)
    assert np.round(list(readouts("map", noisier).values()), 2)[:2].tolist() == [0.09, 1.11]
    both, spared = (w0 + w1 * np.arange(3) for w0, w1 in lines(noisier))
    assert (both < [1, 3, 2]).all()
    assert_allclose(spared, 2, atol=0.1)
