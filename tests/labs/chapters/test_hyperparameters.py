import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from companion import gp, labs
from companion.labs.chapters.hyperparameters import cases, my_height_and_slopes
from tests.labs.reader import answer, data, function, picture, readouts

ANSWER = """
def my_height_and_slopes(X, y, ells, sigma, sigma_f):
    tables = [np.subtract.outer(x / ell, x / ell) ** 2 for x, ell in zip(X.T, ells)]
    K = sigma_f**2 * np.prod([np.exp(-0.5 * table) for table in tables], axis=0)
    C = K + np.diag(np.full(len(y), sigma * sigma))
    a = np.linalg.solve(C, y)
    height = -0.5 * a.dot(y)
    height -= np.log(np.diag(np.linalg.cholesky(C))).sum()
    height -= 0.5 * len(y) * np.log(2 * np.pi)
    G = a[:, None] * a
    G = G - np.linalg.inv(C)
    G = 0.5 * G * np.ones_like(K)
    slopes = [np.trace(G @ (K * table)) for table in tables]
    return height, slopes, 2 * sigma**2 * np.trace(G)
"""
SLIPS = {
    "half left out of the kernel": {"-0.5 * table": "-table"},
    "lengths not squared": {"zip(X.T, ells)": "zip(X.T, np.sqrt(ells))"},
    "amplitude not squared": {"sigma_f**2": "sigma_f"},
    "noise not squared": {"sigma * sigma": "sigma"},
    "determinant without noise": {"cholesky(C)": "cholesky(K)"},
    "complexity left out": {"height -= np.log(np.diag(np.linalg.cholesky(C))).sum()": ""},
    "constant left out": {"height -= 0.5 * len(y) * np.log(2 * np.pi)": ""},
    "dot product for outer": {"a[:, None] * a": "a.dot(a.T)"},
    "half left out of G": {"0.5 * G": "G"},
    "inverse left out of G": {"G = G - np.linalg.inv(C)": ""},
    "matrix product": {"np.trace(G @": "np.sum(G @"},
    "matrix product in the derivative": {"K * table": "K @ table"},
    "kernel left out of the derivative": {"(K * table)": "table"},
    "whole distance for each input": {"(K * table)": "(K * sum(tables))"},
    "slope in the length": {"return height, slopes": "return height, slopes / ells"},
    "slope in the noise": {"2 * sigma**2": "2 * sigma"},
    "whole of G for the noise": {"np.trace(G)": "np.sum(G)"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion_and_its_autograd(case):
    inputs, targets, lengths, noise_std, amplitude = arguments = cases()[case].values()
    logs = torch.tensor(np.log([*lengths, noise_std]), requires_grad=True)
    scaled = torch.tensor(inputs) / logs[:-1].exp()
    K = amplitude**2 * torch.exp(-(scaled[:, None] - scaled).square().sum(-1) / 2)
    expected = gp.log_evidence(gp.condition(K, torch.tensor(targets), logs[-1].exp()))
    expected.backward()
    assert_allclose(np.hstack(my_height_and_slopes(*arguments)), [expected.item(), *logs.grad])


def test_the_first_input_gives_the_numbers_of_the_task():
    found = np.hstack(my_height_and_slopes(**cases()["the two points"]))
    assert_allclose(found, [-4.344, 0.25, -0.069], atol=0.0005)


def survey(length, noise_std):
    co2 = data("hyperparameters")
    return my_height_and_slopes(co2["times"], co2["targets"], np.array([length]), noise_std, 3)


def test_each_contour_joins_points_of_one_height():
    points = data("hyperparameters")["contours"]
    for number in np.unique(points[:, 2]):
        heights = [survey(*point)[0] for point in points[points[:, 2] == number, :2][::40]]
        assert np.ptp(heights) < 0.03 * abs(heights[0])


def ends(shown):
    return [(mark["x"][0], mark["y"][0]) for mark in shown.panels[0]["marks"][3::3]]


def test_the_climbs_end_on_the_two_peaks():
    length_a, height_a, length_b, height_b = readouts("hyperparameters").values()
    assert (round(length_a, 1), round(height_a)) == (0.2, -53)
    assert (round(length_b), round(height_b)) == (3, -109)
    for end in ends(picture("hyperparameters")):
        assert_allclose(np.hstack(survey(*end)[1:]), 0, atol=0.01)


def test_the_data_fit_term_alone_climbs_to_the_most_noise():
    code = answer("hyperparameters", "inverse left out of G")
    shown = picture("hyperparameters", function("hyperparameters", code))
    assert_allclose([noise_std for _, noise_std in ends(shown)], [6, 6])
    for heights in shown.panels[1]["marks"]:
        assert heights["y"][-1] < max(heights["y"]) - 20


def test_a_little_jitter_is_accepted():
    code = answer("hyperparameters").replace("sigma * sigma", "(sigma * sigma + 1e-5)")
    assert "1e-5" in code and labs.check("hyperparameters", function("hyperparameters", code))
