import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from companion import gp, labs
from companion.labs.chapters.gaussian_processes import cases, my_gp_prediction
from tests.labs.reader import answer, function, picture, readouts

ANSWER = """
def my_gp_prediction(k, x, y, x_new, sigma, m):
    inverse = np.linalg.inv(k(x, x) + sigma * sigma * np.identity(len(x)))
    means, variances = [], []
    for row, point in zip(k(x_new, x), x_new):
        means.append(np.dot(row, inverse.dot(y - m)) + m)
        variances.append(k(point, point) - row.dot(inverse).dot(row))
    v = np.array(variances)
    return means, v**0.5, (sigma**2 + v) ** 0.5
"""
SLIPS = {
    "noise left out": {" + sigma * sigma * np.identity(len(x))": ""},
    "noise not squared": {"sigma * sigma": "sigma"},
    "noise on every entry": {" * np.identity(len(x))": ""},
    "inverted by entry": {"np.linalg.inv(": "np.reciprocal("},
    "arguments swapped": {"k(x_new, x)": "k(x, x_new)"},
    "prior mean not subtracted": {"y - m": "y"},
    "prior mean not added back": {" + m)": ")"},
    "prior variance of one": {"k(point, point)": "1"},
    "explained part added": {" - row.dot": " + row.dot"},
    "variances returned": {"v**0.5, (sigma**2 + v) ** 0.5": "v, sigma**2 + v"},
    "standard deviations added": {"(sigma**2 + v) ** 0.5": "sigma + v**0.5"},
    "noise not squared in the observation": {"sigma**2 + v": "sigma + v"},
    "noise left out of the observation": {"(sigma**2 + v)": "v"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    kernel, inputs, targets, new, noise_std, prior_mean = arguments = cases()[case].values()
    K, K_star, K_star_star, centred = map(
        torch.tensor,
        (kernel(inputs, inputs), kernel(new, inputs), kernel(new, new), targets - prior_mean),
    )
    expected, covariance = gp.posterior(gp.condition(K, centred, noise_std), K_star, K_star_star)
    mean, function_std, observation_std = my_gp_prediction(*arguments)
    assert_allclose(mean - prior_mean, expected, atol=1e-12)
    assert_allclose(function_std**2, covariance.diagonal())
    assert_allclose(observation_std**2, covariance.diagonal() + noise_std**2)


def test_the_first_input_gives_the_numbers_of_the_task():
    found = my_gp_prediction(**cases()["the three points"])
    assert_allclose(found, [[3], [1.265], [1.612]], atol=0.0005)


def mean_and_widths(function=None):
    """The mean, and the widths of the two bands, at each millisecond."""
    *bands, mean, _ = picture("gaussian-processes", function).panels[0]["marks"]
    lows, highs = np.split(np.array([band["y"] for band in bands]), 2, axis=1)
    return np.array(mean["y"]), highs[:, ::-1] - lows


def test_the_picture_shows_what_its_words_say():
    assert_allclose(list(readouts("gaussian-processes").values()), [-115.2, 5.9, 0, 50], atol=0.05)
    _, widths = mean_and_widths()
    assert np.all(np.diff(widths[:, 58:75]) > 0)
    assert_allclose(widths[:, [75, 90]] / 2, [[108, 108], [98, 98]], atol=0.5)


def test_a_prior_mean_matters_only_away_from_the_readings():
    mean, widths = mean_and_widths()
    raised, same = mean_and_widths(lambda *arguments: my_gp_prediction(*arguments[:-1], 60))
    assert np.abs(raised - mean)[3:56].max() < 5
    assert_allclose(raised[75:], 60, atol=0.5)
    assert_allclose(same, widths)


def test_a_little_jitter_is_accepted():
    code = answer("gaussian-processes").replace("sigma * sigma", "(sigma * sigma + 1e-5)")
    assert "1e-5" in code and labs.check("gaussian-processes", function("gaussian-processes", code))
