import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from companion.decisions import log_expected_improvement
from companion.labs.chapters.decisions import cases, my_next_test, normal_cdf
from tests.labs.reader import picture, readouts

ANSWER = """
import math

def my_next_test(m, total, sigma, tested, F):
    b = max(m[i] for i in tested)
    ei = []
    for mean, t in zip(m, total):
        s, d = math.sqrt((t - sigma) * (t + sigma)), mean - b
        if s == 0:
            ei.append(max(d, 0))
            continue
        bell = math.exp(-0.5 * (d / s) ** 2) * (2 * math.pi) ** -0.5
        ei.append(bell * s + d * (1 - F(-d / s)))
    return b, ei, np.argmax(ei)
"""
S = "math.sqrt((t - sigma) * (t + sigma))"
SLIPS = {
    "noise included": {S: "t"},
    "standard deviations subtracted": {S: "t - sigma"},
    "variance for standard deviation": {"math.sqrt(": "("},
    "best of all the candidates": {"m[i] for i in tested": "m"},
    "lead reversed": {"mean - b": "b - mean"},
    "z reversed": {"F(-d / s)": "F(d / s)", "max(d, 0)": "min(d, 0)"},
    "lead cut off at zero": {"mean - b": "max(mean - b, 0)"},
    "zero divided by zero": {"s == 0": "False"},
    "tested candidates ruled out": {"s == 0": "len(ei) in tested"},
    "half missing from the density": {"-0.5 * (d": "-(d"},
    "density not normalised": {" * (2 * math.pi) ** -0.5": ""},
    "density of the belief": {"bell * s": "bell"},
    "density not multiplied by s": {
        "bell * s": "bell",
        "max(d, 0)": "max(d, 0) + (d == 0) * 0.39894228",
    },
    "largest mean chosen": {"np.argmax(ei)": "np.argmax(m)"},
    "gain for position": {"np.argmax(ei)": "max(ei)"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    means, observation_stds, noise_std, tested, _ = arguments = cases()[case].values()
    best, gains, choice = my_next_test(*arguments)
    stds = np.sqrt(observation_stds**2 - noise_std**2)
    expected = np.exp(log_expected_improvement(means, stds, best))
    assert best == max(means[tested]) and choice == expected.argmax()
    assert_allclose(gains, expected, atol=1e-9)


def test_the_first_input_gives_the_chapters_numbers():
    best, gains, choice = my_next_test(*cases()["the three points"].values())
    assert_allclose([best, *gains, choice], [7 / 3, 0.01, 0, 0.02, 0.33, 0.91, 4], atol=0.005)


def test_the_distribution_function_is_scipys():
    z = np.linspace(-9, 9, 37)
    assert_allclose(normal_cdf(z), norm.cdf(z))


def chosen(function=None):
    return [panel["marks"][-1]["x"][0] for panel in picture("decisions", function).panels[1::2]]


def test_the_picture_shows_what_its_words_say():
    assert chosen() == [125, 136.5, 142] and round(readouts("decisions")["Regret"], 1) == 0.1


def test_the_greedy_rule_stays_by_the_best_of_the_first_results():
    def greedy(means, *others):
        return *my_next_test(means, *others)[:2], means.argmax()

    assert_allclose(chosen(greedy), 233, atol=3)
    assert 24 < readouts("decisions", greedy)["Regret"] < 25
