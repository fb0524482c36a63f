import numpy as np
import pytest
from numpy.testing import assert_allclose

from companion import linear
from companion.labs.chapters.variational import cases, my_elbo_terms
from tests.labs.reader import data, picture, readouts

ANSWER = """
def my_elbo_terms(m, s, Phi, y, tau, sigma):
    noise = sigma * sigma
    fit = -len(y) / 2 * np.log(2 * np.pi * noise)
    for row, target in zip(Phi, y):
        spread = np.dot(row * s, row * s)
        fit -= ((target - row.dot(m)) ** 2 + spread) / (2 * noise)
    kl = 0
    for centre, own, other in zip(m, s, tau):
        r = own / other
        kl += -np.log(r) + (r**2 + (centre / other) ** 2) / 2 - 0.5
    return fit, kl
"""
SLIPS = {
    "variances left out": {" + spread": ""},
    "stds for variances": {"np.dot(row * s, row * s)": "np.dot(row * s, row)"},
    "features not squared": {"np.dot(row * s, row * s)": "np.dot(row * s, s)"},
    "stds added": {"np.dot(row * s, row * s)": "sum(row * s) ** 2"},
    "noise not squared": {"sigma * sigma": "sigma"},
    "variance for precision": {"sigma * sigma": "sigma**-2"},
    "constant left out": {"-len(y) / 2 * np.log(2 * np.pi * noise)": "0"},
    "constant counted once": {"-len(y) / 2": "-0.5"},
    "brackets left out of the constant": {"2 * np.pi": "2 / np.pi"},
    "rows averaged": {"return fit": "return fit / len(y)"},
    "ratio not squared": {"own / other": "np.sqrt(own / other)"},
    "order swapped": {"zip(m, s, tau)": "zip(m, tau, s)"},
    "centre left out": {" + (centre / other) ** 2": ""},
    "brackets left out of the centre": {"centre / other": "centre * other"},
    "logarithm added": {"-np.log(r)": "np.log(r)"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    means, stds, features, targets, prior_stds, noise_std = arguments = cases()[case].values()
    q = linear.Gaussian(means, np.diag(stds**2))
    prior = linear.Gaussian(0 * means, np.diag(prior_stds**2))
    fit, divergence = my_elbo_terms(*arguments)
    assert_allclose(divergence, linear.kl_divergence(q, prior))
    assert_allclose(fit - divergence, linear.elbo(q, prior, features, targets, noise_std))


def test_the_first_input_is_the_example_by_hand():
    terms = my_elbo_terms(**cases()["the three points"])
    assert_allclose(terms, [-4.757, 1.636], atol=5e-4)


def test_the_picture_shows_what_its_words_say():
    drawn = picture("variational")
    std, gap = (shown["value"] for shown in drawn.readouts)
    assert std == pytest.approx(0.125) and round(gap, 1) == 2.0
    trail, heights = (panel["marks"][1] for panel in drawn.panels)
    assert_allclose([trail["x"][-1], trail["y"][-1]], data("variational")["mean"], atol=0.02)
    assert (np.diff(heights["y"]) > 0).all()


def test_without_the_divergence_q_is_a_speck_and_the_bound_is_broken():
    def fit_alone(*arguments):
        return my_elbo_terms(*arguments)[0], 0

    std, gap = readouts("variational", fit_alone).values()
    assert std == 0.005 and round(gap) == -6
