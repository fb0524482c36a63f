import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from companion import bnn, labs
from companion.bnn._network import Perceptron
from companion.labs.chapters.bayes_by_backprop import cases, my_gradients, picture
from tests.labs.reader import data

ANSWER = """
def my_gradients(m, log_s, epsilons, slope, rows, N, prior_std):
    s, copies, variance = np.e**log_s, N / rows.size, prior_std * prior_std
    shift, stretch = 0, 0
    for epsilon in epsilons:
        share = copies * slope(epsilon * s + m, rows) / len(epsilons)
        shift, stretch = shift + share, stretch + share * epsilon
    pull = -np.array([m / variance, s * s / variance - 1])
    return shift + pull[0], s * stretch + pull[1]
"""
SLIPS = {
    "not shaken": {"epsilon * s + m": "m"},
    "shaken by the variance": {"epsilon * s + m": "epsilon * s * s + m"},
    "shaken by the logarithm": {"epsilon * s + m": "epsilon * log_s + m"},
    "factor left out": {"N / rows.size": "1"},
    "KL term scaled": {"-np.array": "-copies * np.array"},
    "draws added": {" / len(epsilons)": ""},
    "epsilon left out": {"share * epsilon": "share"},
    "averaged too early": {"share * epsilon": "share * sum(epsilons) / len(epsilons)"},
    "derivative for s": {"s * stretch + pull[1]": "stretch + pull[1] / s"},
    "fit not multiplied by s": {"s * stretch": "stretch"},
    "KL term not multiplied by s": {"pull[1]": "pull[1] / s"},
    "KL term added": {"-np.array": "np.array"},
    "sign changed twice": {"+ pull[1]": "- pull[1]"},
    "price of certainty left out": {" - 1]": "]"},
    "prior not squared": {"prior_std * prior_std": "prior_std"},
    "variance for precision": {"prior_std * prior_std": "prior_std**-2"},
    "prior ignored": {"prior_std * prior_std": "1"},
}


def test_the_solution_agrees_with_backpropagation_through_the_companions_bound():
    m, log_s, epsilons, _, rows, N, prior_std = arguments = cases()[
        "a small network and three draws"
    ].values()
    m, log_s = (torch.tensor(values, requires_grad=True) for values in (m, log_s))
    x = torch.tensor(np.linspace(-2, 2, 10)[rows, None])
    outputs = Perceptron((1, 2, 1), "relu")(m + log_s.exp() * torch.tensor(epsilons), x)
    fits = torch.distributions.Normal(outputs, 0.5).log_prob(x.sin()).mean(dim=0)
    bound = bnn.minibatch_elbo(fits, bnn.mean_field_kl(m, log_s.exp(), prior_std), N)
    assert_allclose(my_gradients(*arguments), np.array(torch.autograd.grad(bound, (m, log_s))))


def test_the_first_two_inputs_are_the_examples_by_hand():
    found = [np.ravel(my_gradients(**case)) for case in list(cases().values())[:2]]
    assert_allclose(found, [[1, -0.5], [-1.5, 0.5]])


def test_passing_all_the_draws_at_once_is_explained():
    report = labs.check(
        "bayes-by-backprop", lambda m, log_s, epsilons, slope, rows, *_: slope(m + epsilons, rows)
    )
    assert "Loop over the draws" in report.details


def shown(function, seed):
    """The mean and the standard deviation at each millisecond."""
    panels = picture(function, data("bayes-by-backprop"), seed).panels
    return np.array(panels[0]["marks"][1]["y"]), np.array(panels[1]["marks"][0]["y"])


@pytest.mark.parametrize("seed", range(3))
def test_the_picture_shows_what_its_words_say(seed):
    mean, std = shown(my_gradients, seed)
    assert -80 < mean[19] < -45 and mean[32] > 0
    ratios = std / data("bayes-by-backprop")["hmc_std"]
    assert ratios[25] < 0.6 and ratios[50] > 1.5 and std[25] < min(std[10], std[45])


@pytest.mark.parametrize("seed", range(3))
def test_without_shaking_every_weight_keeps_the_priors_width(seed):
    widths = []

    def unshaken(m, log_s, epsilons, *rest):
        widths.append(np.exp(log_s))
        return my_gradients(m, log_s, 0 * epsilons, *rest)

    _, std = shown(unshaken, seed)
    assert_allclose(widths[-1], 1, atol=0.01)
    assert std.min() > 100
