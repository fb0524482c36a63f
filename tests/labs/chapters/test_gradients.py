import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from companion._core.adam import Adam
from companion.labs.chapters.gradients import cases, my_adam_step
from tests.labs.reader import answer, function, picture, readouts

ANSWER = """
def my_adam_step(x, y, w, m, s, t, eta):
    r = y - np.polyval(w[::-1], x)
    G = np.zeros(len(w))
    for j in range(len(w)):
        G[j] = -2 * sum(r * x**j)
    m += (G - m) / 10
    s += (G * G - s) / 1000
    a, b = 1 - pow(0.9, t), 1 - pow(0.999, t)
    w -= eta * (m / a) * (s / b) ** -0.5
    return G, m, s, w
"""
SLIPS = {
    "gradient's sign": {"y - np.polyval(w[::-1], x)": "np.polyval(w[::-1], x) - y"},
    "two left out": {"-2 * sum": "-sum"},
    "mean for sum": {"sum(": "np.mean("},
    "chain rule cut short": {"r * x**j": "r"},
    "residuals of a line": {"w[::-1]": "w[1::-1]"},
    "shares swapped": {"(G - m) / 10": "0.9 * (G - m)"},
    "one size for all": {"G * G": "np.dot(G, G)"},
    "not corrected": {"(m / a) * (s / b)": "m * s"},
    "always the first correction": {"1 - pow(0.9, t), 1 - pow(0.999, t)": "0.1, 0.001"},
    "multiplied by t": {"pow(0.9, t), 1 - pow(0.999, t)": "t * 0.9, 1 - t * 0.999"},
    "one correction for both": {"pow(0.999, t)": "pow(0.9, t)"},
    "step miscounted": {"    a, b =": "    t += 1\n    a, b ="},
    "old averages corrected": {
        "    m += ": "    m0, s0 = m.copy(), s.copy()\n    m += ",
        "(m / a) * (s / b)": "(m0 / a) * (s0 / b)",
    },
    "corrected averages returned": {"G, m, s, w": "G, m / a, s / b, w"},
    "root left out": {"** -0.5": "** -1"},
    "uphill": {"w -= ": "w += "},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_autograd_and_the_companions_adam(case):
    x, y, weights, *_, learning_rate = cases()[case].values()
    m = s = np.zeros(len(weights))
    theirs = torch.tensor(weights, requires_grad=True)
    adam = Adam(theirs.detach(), (0.9, 0.999), 1e-8)
    for t in range(1, 11):
        predictions = sum(weight * torch.tensor(x) ** j for j, weight in enumerate(theirs))
        (expected,) = torch.autograd.grad((torch.tensor(y) - predictions).square().sum(), theirs)
        with torch.no_grad():
            theirs -= learning_rate * adam.direction(expected)
        gradient, m, s, weights = my_adam_step(x, y, weights, m, s, t, learning_rate)
        assert_allclose(gradient, expected, atol=1e-9)
        assert_allclose(weights, theirs.detach(), atol=1e-9)


def paths(step=None):
    marks = picture("gradients", step).panels[0]["marks"]
    return [
        np.array([mark["x"], mark["y"]], dtype=float).T
        for mark in marks
        if mark["kind"] == "line" and mark["label"]
    ]


def test_the_picture_shows_what_its_words_say():
    plain, adam = paths()
    assert_allclose(plain[1:3], [[1.2, 1.4], [0.84, 0.68]])
    assert_allclose(np.diff(adam[:6], axis=0), 0.1, atol=0.01)
    across_the_valley = (adam - [1.5, 0.5]) @ [0.58, 0.81]
    assert across_the_valley[0] < 0 and across_the_valley.max() > 0.3
    assert_allclose([plain[-1], adam[-1]], [[1.5, 0.5]] * 2, atol=0.02)
    assert round(readouts("gradients")["Its last loss"], 3) == 1.5


def test_the_contours_are_those_of_the_loss():
    marks = picture("gradients").panels[0]["marks"]
    for mark, loss in zip(marks, (2, 4, 9, 14, 25), strict=False):
        predictions = np.polyval([mark["y"], mark["x"]], np.array([[0], [1], [2]]))
        assert_allclose(np.sum((predictions.T - [1, 3, 2]) ** 2, axis=1), loss)


def test_a_steeper_loss_ruins_plain_descent_and_leaves_adam_alone():
    steeper = function("gradients", answer("gradients").replace("-2 * sum", "-20 * sum"))
    plain, adam = paths(steeper)
    assert (np.abs(plain[1:3]) > 10).all() and np.isnan(plain[-1]).all()
    assert_allclose(adam, paths()[1], atol=1e-6)
