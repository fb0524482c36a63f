"""Ridge regression on two collinear inputs, and the choice of its penalty."""

from fractions import Fraction
from math import sqrt
from random import Random

import numpy as np
from matplotlib.figure import Figure

from teaching.exams.numbers import Values, adjugate, are_short, determinant, exact, inverse


def draw(rng: Random) -> Values:
    size = rng.randint(12, 30)
    shared = size - rng.randint(1, 2)
    gram = exact([[size, shared], [shared, size]])
    w = rng.choice([1, -1]) * exact([rng.randint(3, 7), -rng.randint(1, 2)])
    moment = gram @ w[:: rng.choice([1, -1])]
    return Values(gram=gram, moment=moment, penalty=rng.randint(2, 8), sigma=rng.randint(2, 5))


def solve(given: Values) -> Values:
    penalised = given.gram + given.penalty * exact([[1, 0], [0, 1]])
    xi = given.gram[0] @ exact([[1, 1], [1, -1]])
    prior_variance = Fraction(given.sigma**2, given.penalty)
    return Values(
        det=determinant(given.gram),
        adjugate=adjugate(given.gram),
        w=inverse(given.gram) @ given.moment,
        penalised=penalised,
        penalised_det=determinant(penalised),
        penalised_adjugate=adjugate(penalised),
        ridge=inverse(penalised) @ given.moment,
        xi=xi,
        factors=xi / (xi + given.penalty),
        prior_variance=prior_variance,
        prior_std=sqrt(prior_variance),
    )


def suits(given: Values, answers: Values) -> bool:
    return are_short(answers.ridge) and answers.prior_variance != 1


def simulate(rng: Random) -> Values:
    """The training and leave-one-out errors of ridge regression, with one clearly best penalty."""
    powers = np.arange(-3, 5)
    while True:
        normal = np.random.default_rng(rng.getrandbits(64)).normal
        X = normal(size=(30, 24))
        y = X @ normal(size=24) / 3 + normal(size=30)
        X *= rng.choice([0.1, 0.3, 1, 3])
        hats = np.array([X @ np.linalg.solve(X.T @ X + 10.0**p * np.eye(24), X.T) for p in powers])
        residuals = y - hats @ y
        misses = residuals / (1 - hats.diagonal(axis1=1, axis2=2))
        training, held_out = (np.sqrt(np.mean(r**2, axis=1)) for r in (residuals, misses))
        lowest, next_lowest = np.sort(held_out)[:2]
        if next_lowest - lowest > 0.05 * held_out.max() and lowest < min(held_out[[0, -1]]):
            return Values(
                X=X,
                y=y,
                powers=powers,
                errors=[training, held_out],
                letters=rng.sample("AB", 2),
                best=int(powers[held_out.argmin()]),
            )


def plot(figure: Figure, shown: Values) -> None:
    axes = figure.subplots()
    curves = dict(zip(shown.letters, shown.errors, strict=True))
    for letter, style in (("A", "o-"), ("B", "s--")):
        axes.plot(shown.powers, curves[letter], style, label=letter)
    axes.set_xticks(shown.powers, [f"{10.0**power:g}" for power in shown.powers])
    axes.set(xlabel="Penalty λ", ylabel="RMS error")
    axes.grid(axis="y", color="0.9")
    figure.legend(loc="outside right center")
