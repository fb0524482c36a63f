import numpy as np
import pytest
from numpy.testing import assert_allclose

from companion import LeastSquares
from companion.labs.chapters.least_squares import cases, my_least_squares
from tests.labs.reader import data, picture, readouts

ANSWER = """
def my_least_squares(X, y, X_new):
    def rows(table):
        return np.array([[1, *row] for row in table])

    Phi = rows(X)
    A = sum(np.outer(phi, phi) for phi in Phi)
    w = np.linalg.inv(A).dot(y.dot(Phi))
    r = y - Phi.dot(w)
    return w, (r.dot(r) / len(y)) ** 0.5, [phi.dot(w) for phi in rows(X_new)]
"""
GRAM = "sum(np.outer(phi, phi) for phi in Phi)"
SLIPS = {
    "no intercept": {"[1, *row]": "row"},
    "intercept last": {"[1, *row]": "[*row, 1]"},
    "product by entry": {GRAM: "np.multiply(Phi.T, Phi)"},
    "transpose misplaced": {GRAM: "np.inner(Phi, Phi)"},
    "transpose missing": {"y.dot(Phi)": "Phi.dot(y)"},
    "multiplied and not solved": {"np.linalg.inv(A)": "A"},
    "inverted by entry": {"np.linalg.inv(A)": "(A**-1)"},
    "root left out": {" ** 0.5": ""},
    "sum for mean": {" / len(y)": ""},
    "averaged before squaring": {"r.dot(r) / len(y)": "r.mean() ** 2"},
    "root before the mean": {"(r.dot(r) / len(y)) ** 0.5": "abs(r).mean()"},
    "old inputs predicted": {"rows(X_new)": "Phi"},
    "intercept not added": {"phi.dot(w) for": "phi[1:].dot(w[1:]) for"},
    "predictions of a line": {"[phi.dot(w) for phi in rows(X_new)]": "X_new * w[1] + w[0]"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    inputs, targets, new_inputs = arguments = cases()[case].values()
    model = LeastSquares().fit(inputs, targets, np.ones(len(targets)))
    weights, rmse, predictions = my_least_squares(*arguments)
    assert_allclose(weights, [model.intercept_, *model.coef_])
    assert rmse == pytest.approx(np.std(targets - model.predict(inputs)), abs=1e-12)
    assert_allclose(predictions, model.predict(new_inputs))


def test_the_picture_shows_what_its_words_say():
    slope, rmse, line_error, curve_error = readouts("least-squares").values()
    assert (round(slope, 1), round(rmse, 1)) == (39.3, 15.1) and curve_error < line_error
    test_cars, line, curve, training_cars = picture("least-squares").panels[1]["marks"]
    exact = np.polynomial.Polynomial.fit(training_cars["x"], training_cars["y"], 7)
    assert_allclose(curve["y"], exact(np.array(curve["x"])), atol=1e-3)
    line_misses, curve_misses = (
        np.linalg.norm(np.interp(test_cars["x"], fit["x"], fit["y"]) - test_cars["y"])
        for fit in (line, curve)
    )
    assert curve_misses > 5 * line_misses


def test_one_mistyped_car_drags_the_line_and_throws_the_curve_about():
    def mistyped(inputs, targets, new_inputs):
        targets[-1] = 850
        return my_least_squares(inputs, targets, new_inputs)

    assert round(readouts("least-squares", mistyped)["Slope, fifty cars"]) == 93
    fifty, split = picture("least-squares", mistyped).panels
    cars = data("least-squares")
    above = np.array(fifty["marks"][1]["y"]) > cars["distance"]
    assert above[cars["speed"] >= 18].mean() > 0.9
    curve = split["marks"][2]
    among_the_cars = np.interp(np.arange(7, 25), curve["x"], curve["y"])
    low, high = split["y"]["range"]
    assert among_the_cars.min() < low and among_the_cars.max() > high
