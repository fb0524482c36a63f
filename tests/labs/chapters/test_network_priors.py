import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from companion import labs
from companion.bnn._network import Perceptron
from companion.labs._network_draws import posterior_draws
from companion.labs.chapters.network_priors import cases, my_predictive, picture
from companion.predictive import MixturePredictive
from tests.labs.reader import data

ANSWER = """
def my_predictive(network, draws, x, y, sigma):
    f = np.column_stack([network(x, draws[s]) for s in range(len(draws))])
    z = (y[:, None] - f) / sigma
    heights = np.exp(-0.5 * z * z) / (sigma * (2 * np.pi) ** 0.5)
    results = []
    for centres, bells in zip(f, heights):
        spread = np.var(centres)
        results.append([np.average(centres), spread + sigma * sigma, sum(bells) / len(bells)])
    mean, variance, density = np.transpose(results)
    return mean, variance, density
"""
SLIPS = {
    "weights averaged": {"draws[s]": "sum(draws) / len(draws)"},
    "wrong axis": {"zip(f, heights)": "zip(f.T, heights.T)"},
    "noise left out": {" + sigma * sigma": ""},
    "noise not squared": {"sigma * sigma": "sigma"},
    "stds added": {"spread + sigma * sigma": "(np.std(centres) + sigma) ** 2"},
    "std of the outputs": {"np.var": "np.std"},
    "divided by one less": {"np.var(centres)": "np.cov(centres)"},
    "one wide bell": {
        "return mean, variance, density": "return mean, variance, "
        "(2 * np.pi * variance * np.exp((y - mean) ** 2 / variance)) ** -0.5"
    },
    "bells too wide": {
        "f) / sigma": "f) / (wide := np.hypot(f.std(axis=1), sigma)[:, None])",
        "(sigma * (2": "(wide * (2",
    },
    "logarithms averaged": {"sum(bells) / len(bells)": "np.prod(bells ** (1 / len(bells)))"},
    "bells added": {" / len(bells)": ""},
    "bells not normalised": {" / (sigma * (2 * np.pi) ** 0.5)": ""},
    "constant not squared": {"sigma * (2 * np.pi)": "(sigma * 2 * np.pi)"},
    "half left out": {"-0.5 * z": "-z"},
    "brackets missing": {"-0.5 * z * z": "-0.5 * z * z * sigma**4"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    _, draws, inputs, targets, noise_std = arguments = cases()[case].values()
    network = Perceptron((1, draws.shape[1] // 3, 1), "relu")
    outputs = network(torch.tensor(draws), torch.tensor(inputs[:, None]))[..., 0].numpy()
    expected = MixturePredictive(outputs, np.full_like(outputs, noise_std))
    mean, variance, density = my_predictive(*arguments)
    assert_allclose(mean, expected.mean)
    assert_allclose(variance, expected.std**2)
    assert_allclose(np.log(density), expected.log_prob(targets))


def test_the_first_input_is_the_example_by_hand():
    found = my_predictive(**cases()["three copies of curve A and one of B"])
    assert_allclose(np.ravel(found), [0.25, 2.69, 0.30], atol=5e-3)


def test_passing_all_the_draws_at_once_is_explained():
    report = labs.check("network-priors", lambda network, draws, inputs, *_: network(inputs, draws))
    assert "Loop over the draws" in report.details


def shown(function, draws):
    """The three readouts, and the mean at each millisecond."""
    drawn = picture(function, data("network-priors") | {"draws": draws})
    mean = drawn.panels[0]["marks"][-3]["y"]
    return *(readout["value"] for readout in drawn.readouts), np.array(mean)


def of_the_mean_weights(network, draws, *rest):
    return my_predictive(network, draws.mean(axis=0, keepdims=True), *rest)


@pytest.mark.parametrize("seed", [(), (1,)], ids=["the picture's chain", "another chain"])
def test_the_picture_and_the_experiment_show_what_their_words_say(seed):
    in_the_gap, at_40, score, mean = shown(my_predictive, posterior_draws(*seed))
    assert in_the_gap > 2 * at_40 and -5.6 < score < -4.9 and mean.min() < -80
    in_the_gap, _, worse, strayed = shown(of_the_mean_weights, posterior_draws(*seed))
    assert in_the_gap == 0 and worse < score - 0.4 and np.abs(strayed - mean).max() > 20
