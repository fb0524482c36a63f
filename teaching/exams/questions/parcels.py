"""A posterior over two weights, its predictive, and what a design leaves unknown."""

from fractions import Fraction
from math import sqrt
from random import Random

import numpy as np
from matplotlib.figure import Figure

from teaching.exams.numbers import REACH, Values, adjugate, are_short, determinant, exact, inverse

DESIGNS = {"apart": [[1, 0], [0, 1]], "together": [[1, 1]] * 2, "opposed": [[1, -1]] * 2}


def draw(rng: Random) -> Values:
    rows = [[1, 0]] * rng.randint(1, 2) + [[0, 1]] + [[1, 1]] * rng.randint(1, 2)
    truth = [rng.randint(-3, 4) for _ in range(2)]
    return Values(
        Phi=exact(rows),
        y=exact(rows) @ truth + [rng.randint(-2, 2) for _ in rows],
        prior_variance=rng.choice([2, 4, 5, 8, 10]),
        noise=rng.choice([2, 4, 5]),
    )


def solve(given: Values) -> Values:
    alpha, beta = Fraction(1, given.prior_variance), Fraction(1, given.noise)
    gram, moment = given.Phi.T @ given.Phi, given.Phi.T @ given.y
    precision = alpha * exact([[1, 0], [0, 1]]) + beta * gram
    covariance = inverse(precision)
    mu = beta * covariance @ moment
    epistemic = covariance.sum()
    return Values(
        alpha=alpha,
        beta=beta,
        gram=gram,
        moment=moment,
        precision=precision,
        det=determinant(precision),
        adjugate=adjugate(precision),
        Sigma=covariance,
        mu=mu,
        mean=mu.sum(),
        epistemic=epistemic,
        variance=epistemic + given.noise,
        reach=REACH * sqrt(epistemic + given.noise),
    )


def suits(given: Values, answers: Values) -> bool:
    """The two precisions differ, so that a student who confuses them gets another answer."""
    small = max(entry.denominator for entry in [*answers.Sigma.flat, *answers.mu]) <= 25
    distinct = len({0, *answers.mu, answers.mean}) == 4 and answers.alpha != answers.beta
    return small and distinct and are_short([answers.det], places=4)


def simulate(rng: Random) -> Values:
    """The 95% ellipse of the posterior under each design, about its own mean."""
    letters = dict(zip(DESIGNS, rng.sample("ABC", 3), strict=True))
    angles = np.linspace(0, 2 * np.pi, 100)
    circle = np.sqrt(-2 * np.log(0.05)) * np.array([np.cos(angles), np.sin(angles)])
    ellipses = {}
    for name, rows in DESIGNS.items():
        precision = np.eye(2) / 4 + np.transpose(rows) @ rows
        ellipses[letters[name]] = np.linalg.cholesky(np.linalg.inv(precision)) @ circle
    return Values(letters=letters, ellipses=ellipses)


def plot(figure: Figure, shown: Values) -> None:
    for axes, letter in zip(figure.subplots(1, 3), "ABC", strict=True):
        axes.plot(*shown.ellipses[letter])
        axes.set(title=letter, xlabel="w₁ − μ₁ (g)", ylabel="w₂ − μ₂ (g)", aspect="equal")
        axes.set(xlim=(-5, 5), ylim=(-5, 5))
