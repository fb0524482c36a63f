"""Least squares on four points, its standard error, and a plot of residuals."""

from math import sqrt
from random import Random

import numpy as np
from matplotlib.figure import Figure

from teaching.exams.numbers import Values, adjugate, determinant, exact, inverse


def draw(rng: Random) -> Values:
    x = rng.randint(1, 3) + rng.randint(1, 2) * exact(range(4))
    # Both patterns are orthogonal to the features, so the fitted weights are whole numbers.
    wobble = rng.randint(-2, 2) * exact([1, -1, -1, 1]) + rng.randint(-1, 1) * exact([1, -3, 3, -1])
    return Values(x=x, y=rng.randint(1, 6) + rng.randint(3, 8) * x + wobble)


def solve(given: Values) -> Values:
    features = np.column_stack([exact([1] * 4), given.x])
    gram, moment = features.T @ features, features.T @ given.y
    w = inverse(gram) @ moment
    r = given.y - features @ w
    noise = r @ r / 2
    return Values(
        gram=gram,
        moment=moment,
        det=determinant(gram),
        adjugate=adjugate(gram),
        w=w,
        fitted=features @ w,
        r=r,
        squares=r @ r,
        noise=noise,
        likeliest_noise=r @ r / 4,
        slope_variance=noise * inverse(gram)[1, 1],
        error=sqrt(noise * inverse(gram)[1, 1]),
        ratio=sum(given.y) / sum(given.x),
    )


def suits(given: Values, answers: Values) -> bool:
    return answers.squares > 0 and all(np.diff(given.y) > 0)


def simulate(rng: Random) -> Values:
    """The residuals of a line, fitted to data with one of three faults."""
    fault = rng.choice(["curve", "fan", "outliers"])
    x = np.linspace(1, 10, 80)
    y = np.array([rng.gauss(0, 1) for _ in x]).clip(-2.5, 2.5)
    if fault == "curve":
        y += rng.choice([-0.4, 0.4]) * (x - 5.5) ** 2
    elif fault == "fan":
        y *= x**1.5 / 8
    else:
        y[[rng.randrange(start, start + 20) for start in (5, 30, 55)]] = [12, -11, 10]
    return Values(fault=fault, x=x, residuals=y - np.polyval(np.polyfit(x, y, 1), x))


def plot(figure: Figure, shown: Values) -> None:
    axes = figure.subplots()
    axes.axhline(0, color="0.6", linewidth=0.8)
    axes.plot(shown.x, shown.residuals, "o")
    axes.set(xlabel="Load (N)", ylabel="Residual (mm)")
