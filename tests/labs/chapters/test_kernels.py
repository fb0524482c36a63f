import numpy as np
import pytest
import torch
from gpytorch import kernels
from numpy.testing import assert_allclose

from companion import ExactGP
from companion.labs.chapters.kernels import cases, my_kernel
from tests.labs.reader import data, picture, readouts

ANSWER = """
def my_kernel(a, b, line, cycle, rough):
    x, other = np.meshgrid(a, b, indexing="ij")
    angle = 2 * np.pi / cycle[2]
    chord = abs(np.exp(1j * angle * x) - np.exp(1j * angle * other))
    repeat = np.exp(-0.5 * chord**2 / cycle[1] ** 2)
    fade = np.exp(-0.5 * ((x - other) / cycle[3]) ** 2)
    r = abs(x - other) * 3**0.5 / rough[1]
    parts = [
        np.square(line[0]) + np.square(line[1]) * (x * other),
        np.multiply(repeat, fade) * cycle[0] ** 2,
        (np.exp(-r) + r * np.exp(-r)) * rough[0] ** 2,
    ]
    return *parts, np.sum(parts, axis=0)
"""
SLIPS = {
    "rows and columns swapped": {', indexing="ij"': ""},
    "trend not squared": {"np.square(line[0]) + np.square(line[1])": "line[0] + line[1]"},
    "trend from the lag": {"(x * other)": "(x - other)"},
    "amplitudes not squared": {"cycle[0] ** 2": "cycle[0]", "rough[0] ** 2": "rough[0]"},
    "amplitudes left out": {" * cycle[0] ** 2": "", " * rough[0] ** 2": ""},
    "angle doubled": {"2 * np.pi": "4 * np.pi"},
    "periodic length not squared": {"cycle[1] ** 2": "cycle[1]"},
    "half left out of the fading": {"-0.5 * ((": "-(("},
    "brackets left out": {"/ cycle[3]": "* cycle[3]"},
    "one length for both": {"cycle[3]": "cycle[1]"},
    "matrix product": {"np.multiply": "np.dot"},
    "fading added": {"np.multiply": "np.add"},
    "fading left out": {"np.multiply(repeat, fade)": "repeat"},
    "lag for distance": {"abs(x - other)": "(x - other)"},
    "root of three left out": {" * 3**0.5": ""},
    "parts multiplied": {"np.sum": "np.prod"},
}


def library_parts(line, cycle, rough):
    """The three parts as the kernels that the companion's models take."""

    def made(kernel, **settings):
        values = {
            name: torch.tensor(value, dtype=torch.float64) for name, value in settings.items()
        }
        return kernel.double().initialize(**values)

    def scaled(kernel, amplitude):
        return made(kernels.ScaleKernel(kernel), outputscale=amplitude**2)

    trend = made(kernels.PolynomialKernel(power=1), offset=(line[0] / line[1]) ** 2)
    periodic = made(kernels.PeriodicKernel(), lengthscale=cycle[1] ** 2, period_length=cycle[2])
    fading = made(kernels.RBFKernel(), lengthscale=cycle[3])
    wiggles = made(kernels.MaternKernel(nu=1.5), lengthscale=rough[1])
    return scaled(trend, line[1]), scaled(periodic * fading, cycle[0]), scaled(wiggles, rough[0])


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companions_kernels(case):
    first, second, *settings = arguments = cases()[case].values()
    inputs = torch.tensor(first), torch.tensor(second)
    expected = [part(*inputs).to_dense().detach().numpy() for part in library_parts(*settings)]
    assert_allclose(my_kernel(*arguments), [*expected, sum(expected)], atol=1e-7)


def test_the_first_input_gives_the_numbers_of_the_task():
    trend, season, wiggles, _ = my_kernel(**cases()["the three points"])
    assert trend.tolist() == [[1, 1, 1], [1, 2, 3], [1, 3, 5]]
    assert_allclose([season[0], wiggles[0]], [[1, 0.082, 0.135], [1, 0.483, 0.140]], atol=0.0005)


def forecast(function=None):
    """The forecast, and the width of its band."""
    band, mean, *_ = picture("kernels", function).panels[0]["marks"]
    low, high = np.split(np.array(band["y"]), 2)
    return np.array(mean["y"]), high[::-1] - low


def test_the_forecast_is_the_companions():
    x, ppm = data("kernels")["year"][:, None] - 1987, data("kernels")["ppm"]
    kernel = kernels.AdditiveKernel(*library_parts((5, 1), (2, 1, 1, 100), (0.5, 0.5)))
    level = ppm[:120].mean()
    model = ExactGP(kernel, 0.2, optimize=False, standardize=False).fit(x[:120], ppm[:120] - level)
    expected = model.predict_dist(x[120:])
    assert_allclose(forecast(), [level + expected.mean, 2 * 1.96 * expected.std], rtol=1e-4)


def test_the_picture_shows_what_its_words_say():
    assert round(readouts("kernels")["RMSE, held out"], 1) == 1.2
    marks = [panel["marks"][0] for panel in picture("kernels").panels[1:]]
    x, (trend, season, wiggles) = np.array(marks[0]["x"]), np.array([mark["y"] for mark in marks])
    assert_allclose(trend, 25 + x)
    assert_allclose(x[season > 3.99], [-2, -1, 0, 1, 2], atol=1e-9)
    assert np.array_equal(np.diff(wiggles) > 0, x[1:] < 1.01)


def test_without_wiggles_the_band_is_far_too_thin():
    def smooth(*arguments):
        trend, season, wiggles, _ = my_kernel(*arguments)
        return trend, season, wiggles, trend + season

    (mean, width), (smooth_mean, smooth_width) = forecast(), forecast(smooth)
    assert np.abs(smooth_mean - mean).max() < 1 and smooth_width.mean() < width.mean() / 2
    assert 65 < readouts("kernels")["Coverage, held out"] < 75
    assert readouts("kernels", smooth)["Coverage, held out"] < 10
