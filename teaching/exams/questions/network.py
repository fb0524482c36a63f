"""A small network by hand: its gradient, its predictive, dropout, and the mutual information."""

from fractions import Fraction
from math import log
from random import Random

import numpy as np

from teaching.exams.numbers import Values, exact

_SCATTERS = ([-3, -1, 1, 3], [-2, -1, 0, 3], [-3, 0, 1, 2], [-2, -1, 1, 2], [-3, -1, 0, 4])


def draw(rng: Random) -> Values:
    def units(choices: list[int]) -> np.ndarray:
        return exact([rng.choice(choices) for _ in range(3)])

    centre, apart = rng.choice([50, 60, 70]), rng.choice([20, 25])
    rows = exact([[centre, centre], [centre + apart, centre - apart]]) / 100
    return Values(
        a=units([-2, -1, 1, 2]),
        b=units([-3, -2, -1, 0, 1, 2]),
        c=units([-2, -1, 1, 2, 3]),
        x=rng.randint(2, 3),
        y=rng.randint(-4, 9),
        noise=rng.choice([2, 4]),
        outputs=rng.randint(4, 9) + exact(rng.sample(rng.choice(_SCATTERS), 4)),
        rate=Fraction(rng.choice([20, 50, 60]), 100),
        chances=rows[rng.sample([0, 1], 2)],
    )


def solve(given: Values) -> Values:
    sums = given.a * given.x + given.b
    hidden = np.maximum(sums, 0)
    f = given.c @ hidden
    r = given.y - f
    mean = given.outputs.mean()
    epistemic = ((given.outputs - mean) ** 2).mean()
    squares = ((given.c * hidden) ** 2).sum()
    disputed = int(given.chances[1, 0] != given.chances[1, 1])
    average = given.chances[disputed].mean()
    entropies = [_entropy(chance) for chance in given.chances[disputed]]
    return Values(
        sums=sums,
        hidden=hidden,
        f=f,
        r=r,
        slopes=given.c * (sums > 0) * given.x,
        gradient=-r / given.noise * given.c * (sums > 0) * given.x,
        mean=mean,
        epistemic=epistemic,
        variance=epistemic + given.noise,
        squares=squares,
        mask_variance=given.rate / (1 - given.rate),
        dropout_variance=given.rate / (1 - given.rate) * squares,
        disputed=disputed,
        average=average,
        total_entropy=_entropy(average),
        entropies=entropies,
        information=_entropy(average) - sum(entropies) / 2,
    )


def suits(given: Values, answers: Values) -> bool:
    """Just one unit is off, and none is at its corner, where it has no slope."""
    one_off = sum(answers.sums > 0) == 2 and all(answers.sums != 0)
    small = 0 < abs(answers.r) <= 4 and answers.squares <= 80
    return one_off and small


def _entropy(chance: Fraction) -> float:
    return -sum(p * log(p) for p in (chance, 1 - chance))
