from itertools import product

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from companion import bnn
from companion.labs.chapters import dropout
from companion.labs.chapters.dropout import cases, my_mc_dropout
from companion.predictive import MixturePredictive

ANSWER = """
def my_mc_dropout(phi, c, c0, delta, u, sigma):
    passes = []
    for numbers in u:
        z = np.where(numbers < delta, 0, 1 / (1 - delta))
        passes.append(c0 + np.dot(phi, z * c))
    f = np.array(passes)
    centre = sum(f) / len(f)
    v = sum((f - centre) ** 2) / len(f)
    return centre, v**0.5, (sigma * sigma + v) ** 0.5
"""
SLIPS = {
    "coins reversed": {"numbers < delta": "numbers > delta"},
    "survivors not scaled": {"1 / (1 - delta)": "1"},
    "divided by the rate": {"1 / (1 - delta)": "1 / delta"},
    "survivors scaled down": {"1 / (1 - delta)": "1 - delta"},
    "brackets missing": {"delta, 0, 1 / (1 - delta))": "delta / (1 - delta), 0, 1)"},
    "bias left out": {"c0 + ": ""},
    "bias added for each unit": {"c0 + np.dot(phi, z * c)": "np.sum(c0 + phi * z * c, axis=1)"},
    "transpose missing": {"np.dot(phi, z * c)": "np.dot(z * c, phi)"},
    "averaged over the inputs": {"np.array(passes)": "np.column_stack(passes)"},
    "divided by S − 1": {"** 2) / len(f)": "** 2) / (len(f) - 1)"},
    "error of the mean": {"** 2) / len(f)": "** 2) / len(f) ** 2"},
    "noise left out": {"sigma * sigma + ": ""},
    "noise not squared": {"sigma * sigma": "sigma"},
    "standard deviations added": {"(sigma * sigma + v) ** 0.5": "sigma + v**0.5"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    units, weights, bias, rate, uniforms, noise_std = arguments = cases()[case].values()
    masks = bnn.dropout_mask(torch.tensor(uniforms), rate).numpy()
    outputs = (masks[:, None] * units) @ weights + bias
    expected = MixturePredictive(outputs, np.full_like(outputs, noise_std))
    assert_allclose(
        my_mc_dropout(*arguments), [expected.mean, expected.epistemic_std, expected.std]
    )


def test_all_the_masks_give_the_chapters_theorem():
    units, weights, bias, *_ = cases()["five inputs, six units and forty masks"].values()
    every_mask = np.array(list(product([0.25, 0.75], repeat=6)))
    mean, function_std, _ = my_mc_dropout(units, weights, bias, 0.5, every_mask, 1.0)
    assert_allclose([mean, function_std**2], [units @ weights + bias, units**2 @ weights**2])
    assert_allclose(np.ravel(my_mc_dropout(*next(iter(cases().values())).values())) ** 2, [9, 5, 6])


@pytest.mark.parametrize("seed", range(3))
def test_the_picture_and_the_experiment_show_what_their_words_say(seed):
    def at_one_half(units, weights, bias, rate, *others):
        return my_mc_dropout(units, weights, bias, 0.5, *others)

    data = dropout.data(seed)
    usual, raised = (dropout.picture(f, data) for f in (my_mc_dropout, at_one_half))
    few, many = (shown["value"] for shown in usual.readouts)
    assert many > 0.9 * few > 0.15
    for before, after in zip(usual.panels, raised.panels, strict=True):
        _, inner, mean, _ = before["marks"]
        widths = np.subtract(mean["y"], inner["y"][:41])
        assert abs(mean["x"][widths.argmin()]) < 0.9
        assert np.abs(np.subtract(mean["y"], after["marks"][2]["y"])).mean() < 0.1
    for before, after in zip(usual.readouts, raised.readouts, strict=True):
        assert 2.6 < after["value"] / before["value"] < 3.4
