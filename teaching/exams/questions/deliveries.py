"""Conformal prediction with scaled errors, coverage, and a PIT histogram."""

from fractions import Fraction
from math import ceil, sqrt
from random import Random
from statistics import NormalDist

import numpy as np
from matplotlib.figure import Figure

from teaching.exams.numbers import Values, exact

# The true mean and standard deviation of the targets, when every forecast is standard normal.
FAULTS = {"narrow": (0, 1.8), "wide": (0, 0.55), "low": (0.7, 1), "high": (-0.7, 1)}


def draw(rng: Random) -> Values:
    n = rng.choice([10, 11, 12])
    stds = exact([rng.choice([2, 4, 10]) for _ in range(n)])
    scores = exact([rng.choice([-1, 1]) * tenths for tenths in rng.sample(range(1, 30), n)]) / 10
    tested = rng.choice([100, 400, 900])
    return Values(
        stds=stds,
        errors=scores * stds,
        percent=rng.choice([70, 80]),
        new_mean=rng.randint(30, 60),
        new_std=rng.choice([3, 5, 6]),
        tested=tested,
        hits=tested * 9 // 10 - rng.randint(2, 36),
    )


def solve(given: Values) -> Values:
    scores = np.sort(abs(given.errors) / given.stds)
    rank = (len(scores) + 1) * Fraction(given.percent, 100)
    threshold = scores[ceil(rank) - 1]
    reach = threshold * given.new_std
    share = Fraction(given.hits, given.tested)
    error = Fraction(3, 10 * round(sqrt(given.tested)))
    return Values(
        scores=scores,
        rank=rank,
        k=ceil(rank),
        threshold=threshold,
        interval=[given.new_mean - reach, given.new_mean + reach],
        share=share,
        error=error,
        shortfall=(Fraction(9, 10) - share) / error,
    )


def suits(given: Values, answers: Values) -> bool:
    """The verdict on the coverage is clear, and using n in place of n + 1 gives another rank."""
    clear = answers.shortfall <= Fraction(4, 3) or 3 <= answers.shortfall <= 5
    return clear and ceil(Fraction(len(given.stds) * given.percent, 100)) != answers.k


def simulate(rng: Random) -> Values:
    fault = rng.choice(list(FAULTS))
    pit = [NormalDist().cdf(rng.gauss(*FAULTS[fault])) for _ in range(1000)]
    return Values(fault=fault, counts=np.histogram(pit, bins=10, range=(0, 1))[0])


def plot(figure: Figure, shown: Values) -> None:
    axes = figure.subplots()
    axes.bar(np.arange(10) / 10, shown.counts, width=0.1, align="edge", edgecolor="white")
    axes.set(xlabel="Probability integral transform", ylabel="Deliveries", xlim=(0, 1))
