import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_allclose

from companion import BayesianLogistic, labs
from companion.labs.chapters.logistic import cases, my_laplace
from tests.labs.reader import data, picture, readouts

ANSWER = """
def my_laplace(Phi, ones, zeros, s, steps):
    precision = s**-2

    def derivatives(w):
        g, H = precision * w, np.identity(len(w)) * precision
        for phi, a, b in zip(Phi, ones, zeros):
            p = (1 + np.tanh(phi.dot(w) / 2)) / 2
            g = g + (b * p - a * (1 - p)) * phi
            H = H + (a + b) * (p - p * p) * np.outer(phi, phi)
        return g, H

    w = np.zeros(len(Phi[0]))
    for _ in range(steps):
        g, H = derivatives(w)
        w -= np.linalg.inv(H).dot(g)
    return w, np.linalg.inv(derivatives(w)[1])
"""
SLIPS = {
    "hessian returned": {"np.linalg.inv(derivatives": "(derivatives"},
    "hessian inverted by entry": {"np.linalg.inv(derivatives": "1 / (derivatives"},
    "sign in the sigmoid": {"1 + np.tanh": "1 - np.tanh"},
    "prior not squared": {"s**-2": "s**-1"},
    "variance for precision": {"s**-2": "s * s"},
    "standard deviation for precision": {"s**-2": "s"},
    "prior left out of the gradient": {"precision * w": "0"},
    "prior left out of the hessian": {"np.identity(len(w)) * precision": "0"},
    "prior on every entry": {"np.identity(len(w)) * ": ""},
    "each row counted once": {"(b * p - a * (1 - p))": "(p - a / (a + b))", "(a + b) * ": ""},
    "counts left out of the gradient": {"(b * p - a * (1 - p))": "(p - a)"},
    "counts left out of the hessian": {"(a + b) * ": ""},
    "curvature of one": {" * (p - p * p)": ""},
    "curvature incomplete": {"(p - p * p)": "p"},
    "step uphill": {"w -= ": "w += "},
    "hessian out of date": {"derivatives(w)[1]": "H"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion_on_the_labels_one_by_one(case):
    features, ones, zeros, prior_std, _ = cases()[case].values()
    repeats = np.concatenate([ones, zeros]).astype(int)
    rows = np.vstack([features, features]).repeat(repeats, axis=0)
    labels = np.repeat([1, 0], len(features)).repeat(repeats)
    model = BayesianLogistic(prior_std, fit_intercept=False).fit(rows, labels)
    mode, covariance = my_laplace(features, ones, zeros, prior_std, 10)
    assert_allclose(mode, model.coef_[0], atol=1e-5)
    assert_allclose(covariance, model.coef_cov_, atol=1e-5)


def test_the_task_gives_true_numbers():
    w, covariance = my_laplace(**cases()["one step on the three points"])
    assert_allclose(w, [0, 2 / 3], atol=1e-12)
    assert_allclose(covariance, [[0.677, -0.199], [-0.199, 0.589]], atol=0.0005)
    flights = data("logistic")
    at_70 = flights["degrees"] == 70
    assert flights["ones"][at_70] == flights["zeros"][at_70] == 2


def regions(function=None):
    marks = picture("logistic", function).panels[0]["marks"][:2]
    return [Path(np.column_stack([mark["x"], mark["y"]])) for mark in marks]


def test_the_picture_shows_what_its_words_say():
    assert_allclose(list(readouts("logistic").values()), [-2.05, 0.93, 0.96], atol=0.005)
    average = picture("logistic").panels[1]["marks"][0]
    assert np.interp(31, average["x"], average["y"]) == pytest.approx(0.984, abs=0.001)
    exact, laplace = regions()
    grid = np.mgrid[-4:1:50j, -7:2:50j].reshape(2, -1).T
    assert laplace.contains_points(grid[exact.contains_points(grid)]).mean() > 0.7
    assert exact.get_extents().y0 < laplace.get_extents().y0 - 0.5


def test_ten_times_the_flights_leave_little_to_average_over():
    def repeated(features, ones, zeros, *others):
        return my_laplace(features, 10 * ones, 10 * zeros, *others)

    shrunk = regions(repeated)[1].get_extents().size / regions()[1].get_extents().size
    assert_allclose(shrunk, 1 / 3, atol=0.04)
    _, averaged, plug_in, *_ = picture("logistic", repeated).panels[1]["marks"]
    assert_allclose(averaged["y"], plug_in["y"], atol=0.015)


def test_the_counts_can_be_unpacked_into_one_label_for_each_row():
    def unpacked(features, ones, zeros, prior_std, steps):
        rows = np.vstack([np.repeat(features, counts, axis=0) for counts in (ones, zeros)])
        labels = np.array([1] * sum(ones) + [0] * sum(zeros))
        return my_laplace(rows, labels, 1 - labels, prior_std, steps)

    assert labs.check("logistic", unpacked)
    assert readouts("logistic", unpacked) == pytest.approx(readouts("logistic"))
