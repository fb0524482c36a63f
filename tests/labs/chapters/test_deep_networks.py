import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn.functional import cross_entropy

from companion.bnn.post_hoc._predictive import log_probabilities
from companion.labs.chapters import deep_networks
from companion.labs.chapters.deep_networks import cases, my_temperature

ANSWER = """
def my_temperature(f, y, candidates, f_new):
    def p(g, T):
        g = g / T
        e = np.exp(g - np.amax(g, 1)[:, None])
        return e / np.sum(e, 1)[:, None]

    scores = []
    for T in candidates:
        table = p(f, T)
        picked = np.array([row[k] for row, k in zip(table, y)])
        scores.append(np.average(np.log(1 / picked)))
    winner = candidates[np.argsort(scores)[0]]
    return scores, winner, p(f_new, winner)
"""
PICKED = "np.array([row[k] for row, k in zip(table, y)])"
SLIPS = {
    "overflow": {" - np.amax(g, 1)[:, None]": ""},
    "one largest logit for all": {"np.amax(g, 1)[:, None]": "np.amax(g)"},
    "largest logits laid along a row": {"np.amax(g, 1)[:, None]": "np.amax(g, 1)"},
    "one total for all": {"np.sum(e, 1)[:, None]": "np.sum(e)"},
    "totals laid along a row": {"np.sum(e, 1)[:, None]": "np.sum(e, 1)"},
    "multiplied by the temperature": {"g / T": "g * T"},
    "confidence for the true class": {"row[k]": "max(row)"},
    "whole columns picked": {PICKED: "table[:, y]"},
    "minus sign missing": {"1 / picked": "picked"},
    "losses added up": {"np.average": "np.sum"},
    "logarithm of the average": {"1 / picked": "1 / picked.mean()"},
    "position for temperature": {"candidates[np.argsort(scores)[0]]": "np.argsort(scores)[0]"},
    "loss for temperature": {"candidates[np.argsort(scores)[0]]": "min(scores)"},
    "last temperature used": {"p(f_new, winner)": "p(f_new, T)"},
    "new logits not scaled": {"p(f_new, winner)": "p(f_new, 1)"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_torch_and_the_companion(case):
    logits, labels, temperatures, new_logits = map(torch.tensor, cases()[case].values())
    losses, best, probabilities = my_temperature(*cases()[case].values())
    expected = [cross_entropy(logits / temperature, labels).item() for temperature in temperatures]
    assert_allclose(losses, expected)
    assert best == temperatures[np.argmin(expected)]
    # The probit approximation is temperature scaling, with T² = 1 + πs²/8.
    assert_allclose(probabilities, log_probabilities(new_logits, 8 / np.pi * (best**2 - 1)).exp())


def test_the_first_input_gives_the_chapters_numbers():
    losses, best, probabilities = my_temperature(*next(iter(cases().values())).values())
    assert_allclose(losses, [1.02, 0.63, 0.56, 0.60], atol=0.005)
    assert_allclose([best, *probabilities[0]], [4 / np.log(3), 0.25, 0.75], atol=0.001)


def never_wrong(logits, labels, *others):
    return my_temperature(logits, logits.argmax(axis=1), *others)


@pytest.mark.parametrize("seed", range(3))
def test_the_picture_and_the_experiment_show_what_their_words_say(seed):
    data = deep_networks.data(seed)
    usual, flattered = (deep_networks.picture(f, data) for f in (my_temperature, never_wrong))
    accuracy, plain, scaled = (mark["y"] for mark in usual.panels[1]["marks"])
    assert usual.readouts[0]["value"] > 1.5
    assert abs(scaled[0] - accuracy[0]) < abs(plain[0] - accuracy[0]) / 2
    assert scaled[-1] > accuracy[-1] + 30
    assert flattered.readouts[0]["value"] == 0.4 and flattered.readouts[1]["value"] > 90
    assert (np.diff(flattered.panels[0]["marks"][0]["y"]) > 0).all()
