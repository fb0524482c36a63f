"""One step of Bayes by Backprop by hand, and weights that have been switched off."""

from fractions import Fraction
from math import log
from random import Random

import numpy as np
from matplotlib.figure import Figure

from teaching.exams.numbers import Values, exact


def draw(rng: Random) -> Values:
    return Values(
        rows=rng.choice([10, 20, 40, 50]),
        x=exact(rng.sample([1, 2, 3], 2)),
        y=exact([rng.randint(1, 8) for _ in range(2)]),
        alpha=rng.choice([2, 3, 5]),
        m=Fraction(rng.randint(2, 5), 2),
        s=Fraction(rng.choice([2, 4, 5]), 10),
        epsilon=Fraction(rng.choice([-4, -3, -1, 1, 3, 4]), 2),
    )


def solve(given: Values) -> Values:
    w = given.m + given.s * given.epsilon
    r = given.y - w * given.x
    factor = Fraction(given.rows, 2)
    G = factor * (r @ given.x)
    narrowing = given.alpha * given.s**2
    return Values(
        kl=(given.alpha * given.m**2 + narrowing - 1 - log(narrowing)) / 2,
        w=w,
        r=r,
        factor=factor,
        G=G,
        by_m=G - given.alpha * given.m,
        by_s=given.epsilon * G - given.alpha * given.s + 1 / given.s,
    )


def suits(given: Values, answers: Values) -> bool:
    return all(answers.r != 0) and max(abs(answers.r)) <= 3 and answers.G != 0


def simulate(rng: Random) -> Values:
    """Output weights of which some are at the prior, and one is surely near zero."""
    order = rng.sample(range(8), 8)
    idle, (small, *large) = order[: (count := rng.randint(2, 4))], order[count:]
    m, s = np.zeros(8), np.array([rng.uniform(0.07, 0.18) for _ in order])
    m[large] = [rng.choice([-1, 1]) * rng.uniform(0.8, 1.8) for _ in large]
    m[small] = rng.choice([-0.2, 0.2])
    s[idle] = [rng.uniform(0.95, 1) for _ in idle]
    return Values(m=m, s=s, idle=sorted(index + 1 for index in idle), small=small + 1)


def plot(figure: Figure, shown: Values) -> None:
    axes = figure.subplots()
    axes.axhline(0, color="0.6", linewidth=0.8)
    axes.errorbar(range(1, 9), shown.m, shown.s, fmt="o", capsize=3)
    axes.set(xlabel="Weight j", ylabel="m ± s", yticks=range(-2, 3), ylim=(-2.1, 2.1))
