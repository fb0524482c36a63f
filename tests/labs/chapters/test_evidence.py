import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from companion import linear
from companion.labs.chapters.evidence import cases, my_comparison
from tests.labs.reader import answer, function, picture, readouts

ANSWER = """
def my_comparison(Phi, y, widths, sigma):
    logs = []
    for s in widths:
        C = np.inner(Phi, Phi) * s * s + np.identity(len(y)) * sigma * sigma
        total = -0.5 * np.dot(y, np.dot(np.linalg.inv(C), y))
        total -= 0.5 * np.log(np.linalg.det(C))
        total -= len(y) * np.log(np.sqrt(2 * np.pi))
        logs.append(total)
    return logs, np.exp(logs - np.logaddexp.reduce(logs))
"""
SLIPS = {
    "prior not squared": {"* s * s +": "* s +"},
    "noise not squared": {"sigma * sigma": "sigma"},
    "precisions for variances": {"* s * s +": "/ s / s +", "* sigma * sigma": "/ sigma / sigma"},
    "prior precision for variance": {"* s * s +": "/ s / s +"},
    "noise on every entry": {"np.identity(len(y)) * ": ""},
    "transpose misplaced": {"np.inner(Phi, Phi)": "np.dot(Phi.T, Phi)"},
    "covariance not inverted": {"np.linalg.inv(C)": "C"},
    "half left out of the exponent": {"-0.5 * np.dot": "-np.dot"},
    "determinant left out": {"total -= 0.5 * np.log(np.linalg.det(C))": ""},
    "determinant not halved": {"0.5 * np.log": "np.log"},
    "constant left out": {"total -= len(y) * np.log(np.sqrt(2 * np.pi))": ""},
    "weights counted for targets": {"len(y) * np.log": "len(Phi[0]) * np.log"},
    "logarithms divided": {"np.exp(logs - np.logaddexp.reduce(logs))": "logs / np.sum(logs)"},
    "not normalised": {"np.logaddexp.reduce(logs)": "np.max(logs)"},
    "too small to store": {" - np.logaddexp.reduce(logs))": ") / np.exp(logs).sum()"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    features, targets, prior_stds, noise_std = arguments = cases()[case].values()
    P = features.shape[1]
    priors = [linear.Gaussian(np.zeros(P), std**2 * np.eye(P)) for std in prior_stds]
    expected = [linear.log_evidence(prior, features, targets, noise_std) for prior in priors]
    log_evidences, probabilities = my_comparison(*arguments)
    assert_allclose(log_evidences, expected)
    assert_allclose(probabilities, special.softmax(expected))


def test_the_first_input_gives_the_numbers_of_the_task():
    log_evidences, probabilities = my_comparison(**cases()["the three points"])
    assert_allclose(log_evidences, [-5.78, -6.80, -8.82], atol=0.005)
    assert_allclose(probabilities, [0.711, 0.255, 0.034], atol=0.0005)


def curves(function=None):
    """The densities and the probabilities, with a row for each model. Column 80 is y = 0."""
    panels = picture("evidence", function).panels
    return np.array([[mark["y"] for mark in panel["marks"][1::2]] for panel in panels])


def test_the_picture_shows_what_its_words_say():
    densities, probabilities = curves()
    assert np.all(np.diff(densities.max(axis=1)) < 0)
    assert probabilities.argmax(axis=0)[[0, 80, 92, -1]].tolist() == [2, 0, 1, 2]
    assert_allclose(list(readouts("evidence").values())[:2], [2.7, 1.9], atol=0.05)


def test_without_the_determinant_the_wide_model_always_wins():
    densities, probabilities = curves(
        function("evidence", answer("evidence", "determinant left out"))
    )
    assert np.ptp(densities.max(axis=1)) == 0
    assert_allclose(probabilities[:, 80], 1 / 3)
    assert np.all(np.delete(probabilities.argmax(axis=0), 80) == 2)
