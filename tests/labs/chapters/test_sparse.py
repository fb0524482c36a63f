import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from companion import gp, labs
from companion.labs.chapters.sparse import SIZES, cases, my_sparse_gp
from tests.labs.reader import data, picture, readouts

ANSWER = """
def my_sparse_gp(k, x, y, z, x_new, sigma):
    whiten = np.linalg.inv(np.linalg.cholesky(k(z, z) + 1e-10 * np.eye(len(z))))
    noise = sigma * sigma
    Lambda, b = np.identity(len(z)), 0
    for values, target in zip(k(x, z), y):
        phi = whiten @ values
        Lambda, b = Lambda + np.outer(phi, phi) / noise, b + phi * target / noise
    columns = whiten @ k(z, x_new)
    gain = np.linalg.solve(Lambda, columns)
    cov = k(x_new, x_new) - columns.T @ (columns - gain)
    return b @ gain, cov
"""
FACTOR = "np.linalg.cholesky(k(z, z) + 1e-10 * np.eye(len(z)))"
SLIPS = {
    "remainder left out": {"k(x_new, x_new) - columns.T @ (columns - gain)": "columns.T @ gain"},
    "weights left out": {"(columns - gain)": "columns"},
    "whole prior added": {"(columns - gain)": "-gain"},
    "noise added": {"gain, cov": "gain, cov + noise * np.eye(len(cov))"},
    "precision for covariance": {"(columns - gain)": "(columns - Lambda @ columns)"},
    "prior left out": {"np.identity(len(z))": "0"},
    "noise not squared": {"sigma * sigma": "sigma"},
    "variance for precision": {"sigma * sigma": "sigma**-2"},
    "noise left out of the mean": {"target / noise": "target"},
    "factor transposed": {FACTOR: "np.linalg.cholesky(k(z, z), upper=True)"},
    "not whitened": {"whiten @ values": "values", "whiten @ k": "k"},
    "matrix for its factor": {FACTOR: "k(z, z)"},
    "root by entry": {FACTOR: "k(z, z) ** 0.5"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    kernel, inputs, targets, inducing, new_inputs, noise_std = arguments = cases()[case].values()

    def k(first, second):
        return torch.tensor(kernel(first, second))

    whitener = torch.linalg.cholesky(k(inducing, inducing)).inverse().contiguous()
    Phi, Phi_new = (gp.inducing_features(k(x, inducing), whitener) for x in (inputs, new_inputs))
    summary = gp.statistics(Phi, k(inputs, inputs).diag(), torch.tensor(targets), noise_std)
    expected = gp.sparse_posterior(gp.optimal_q(summary), Phi_new, k(new_inputs, new_inputs))
    for ours, theirs in zip(my_sparse_gp(*arguments), expected, strict=True):
        assert_allclose(ours, theirs, atol=1e-10)


def test_the_first_input_is_the_example_by_hand():
    mean, covariance = my_sparse_gp(**cases()["the three points"])
    assert_allclose([mean.item(), covariance.item()], [3.25, 3])


def test_the_formulas_without_whitening_pass_with_a_generous_jitter():
    def unwhitened(k, x, y, z, new, sigma):
        K_uu, across = k(z, z) + 1e-6 * np.eye(len(z)), k(new, z)
        inverse = np.linalg.inv(K_uu + k(z, x) @ k(x, z) / sigma**2)
        mean = across @ inverse @ k(z, x) @ y / sigma**2
        return mean, k(new, new) + across @ (inverse - np.linalg.inv(K_uu)) @ across.T

    assert labs.check("sparse", unwhitened).passed


def band_at_the_right_edge(function=None):
    outline = picture("sparse", function).panels[0]["marks"][1]["y"]
    return outline[len(SIZES) - 1 : len(SIZES) + 1]


def test_the_picture_shows_what_its_words_say():
    assert_allclose(band_at_the_right_edge(), [-1.96 * 0.5, 1.96 * 0.5], atol=0.05)
    assert readouts("sparse")["Furthest from the exact mean, with 8"] < 0.005


def test_without_the_remainder_the_band_closes_far_from_the_exact_mean():
    def linear_model(kernel, inputs, targets, inducing, new, noise_std):
        mean, covariance = my_sparse_gp(kernel, inputs, targets, inducing, new, noise_std)
        across = kernel(inducing, new)
        nystrom = across.T @ np.linalg.solve(kernel(inducing, inducing), across)
        return mean, covariance - kernel(new, new) + nystrom

    low, high = band_at_the_right_edge(linear_model)
    assert high - low < 0.01 and data("sparse")["exact_mean"][-1] > high + 0.6
    with_it, without = (
        picture("sparse", function).panels[1]["marks"][1]["y"] for function in (None, linear_model)
    )
    assert_allclose(without, with_it, atol=0.06)
