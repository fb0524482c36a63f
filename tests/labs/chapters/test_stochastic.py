import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from companion import gp
from companion.labs.chapters.stochastic import cases, my_natural_step, picture
from tests.labs.reader import data

# It moves the mean along the ordinary gradient times the new covariance.
ANSWER = """
def my_natural_step(m, Sigma, Phi, y, N, sigma, eta):
    copies, noise = N / len(y), sigma * sigma
    old = np.linalg.solve(Sigma, np.eye(len(m)))
    chosen, b = np.identity(len(m)), 0
    for phi, target in zip(Phi, y):
        chosen = chosen + np.outer(phi, phi) * copies / noise
        b = b + phi * target * copies / noise
    new = old + eta * (chosen - old)
    step = np.linalg.solve(new, eta * (b - chosen @ m))
    return m + step, np.linalg.inv(new)
"""
SLIPS = {
    "factor left out": {"N / len(y)": "1"},
    "factor left out of b": {"target * copies": "target"},
    "not divided by the batch": {"N / len(y)": "N"},
    "factor rounded down": {"N / len(y)": "int(N / len(y))"},
    "prior scaled": {"np.identity(len(m))": "copies * np.identity(len(m))"},
    "prior left out": {"np.identity(len(m))": "0"},
    "prior outside the step": {
        "(chosen - old)": "(chosen - old) + (1 - eta) * np.eye(len(m))",
        "eta * (b - chosen @ m)": "(1 - eta) * old @ m + eta * b - new @ m",
    },
    "noise not squared": {"sigma * sigma": "sigma"},
    "variance for precision": {"sigma * sigma": "sigma**-2"},
    "noise left out": {"sigma * sigma": "1"},
    "covariance not inverted": {"np.linalg.solve(Sigma, np.eye(len(m)))": "Sigma"},
    "inverted by entry": {"np.linalg.solve(Sigma, np.eye(len(m)))": "1 / Sigma"},
    "mean not weighted": {"m + step": "np.linalg.solve(new, m + eta * (b - m))"},
    "means mixed": {"m + step": "m + eta * (np.linalg.solve(chosen, b) - m)"},
    "shares swapped": {"eta * (chosen": "(1 - eta) * (chosen", "eta * (b": "(1 - eta) * (b"},
    "nothing forgotten": {"(chosen - old)": "chosen"},
    "precision returned": {"np.linalg.inv(new)": "new"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    *arrays, N, noise_std, eta = arguments = cases()[case].values()
    mean, covariance, Phi, targets = map(torch.tensor, arrays)
    q = gp.Whitened.from_natural(covariance.inverse(), covariance.inverse() @ mean)
    drawn = N / len(Phi) * gp.statistics(Phi, Phi.square().sum(dim=1), targets, noise_std)
    expected = gp.natural_gradient_step(q, drawn.gram, drawn.projection, eta)
    new_mean, new_covariance = my_natural_step(*arguments)
    assert_allclose(new_mean, expected.mean)
    assert_allclose(new_covariance, expected.cov)


def test_the_first_two_inputs_are_the_steps_by_hand():
    found = [[part.item() for part in my_natural_step(**c)] for c in list(cases().values())[:2]]
    assert_allclose(found, [[1.8, 0.4], [3.75 / 3.25, 1 / 3.25]])


def shown(function, seed):
    """The three final gaps, the edges of the band, and the best q's curve."""
    drawn = picture(function, data("stochastic"), seed)
    band, *_, best = drawn.panels[1]["marks"]
    low, high = np.split(np.array(band["y"]), 2)
    return [readout["value"] for readout in drawn.readouts], low, high[::-1], np.array(best["y"])


@pytest.mark.parametrize("seed", range(3))
def test_the_picture_and_the_experiment_show_what_their_words_say(seed):
    (whole, tenth, shrinking), low, high, best = shown(my_natural_step, seed)
    assert 200 < whole < 500 and 8 < tenth < 25 and 0 < shrinking < 5
    assert np.mean(np.abs((low + high) / 2 - best)) < 2

    def unscaled(mean, covariance, features, targets, _, *rest):
        return my_natural_step(mean, covariance, features, targets, len(targets), *rest)

    gaps, wide_low, wide_high, _ = shown(unscaled, seed)
    assert min(gaps) > 100 and 5.5 < np.median((wide_high - wide_low) / (high - low)) < 7
