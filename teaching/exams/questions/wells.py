"""Metropolis and a leapfrog step by hand, and three trace plots."""

from fractions import Fraction
from math import exp, sqrt
from random import Random

import numpy as np
from matplotlib.figure import Figure

from teaching.exams.numbers import Values, are_short

# The step size, and the distance of the target's two modes from zero.
RUNS = {"small": (0.04, 0), "large": (60, 0), "modes": (2, 8)}


def draw(rng: Random) -> Values:
    return Values(
        well=rng.choice([3, 4, 5, 6]),
        scale=rng.choice([5, 10, 20]),
        start=rng.randint(-3, 3),
        steps=[rng.choice([-2, -1, 1, 2]) for _ in range(3)],
        uniforms=[Fraction(rng.randint(1, 19), 20) for _ in range(3)],
        stiffness=rng.choice([2, 4, 6]),
        position=rng.choice([-2, -1, 1, 2]),
        velocity=rng.choice([-3, -2, -1, 1, 2, 3]),
        h=Fraction(1, 2),
        rho=Fraction(rng.choice([50, 60, 75, 80]), 100),
        draws=rng.choice([1260, 2520, 3780, 5040]),
        std=rng.randint(2, 5),
    )


def solve(given: Values) -> Values:
    def energy(w: int) -> Fraction:
        return Fraction((w**2 - given.well) ** 2, given.scale)

    moves, w = [], given.start
    for step, uniform in zip(given.steps, given.uniforms, strict=True):
        chance = min(1.0, exp(energy(w) - energy(w + step)))
        after = w + step if uniform < chance else w
        moves.append([w, w + step, energy(w), energy(w + step), chance, after])
        w = after
    half = given.velocity - given.h / 2 * given.stiffness * given.position
    end = given.position + given.h * half
    end_velocity = half - given.h / 2 * given.stiffness * end
    total = Fraction(given.stiffness * given.position**2 + given.velocity**2, 2)
    end_total = (given.stiffness * end**2 + end_velocity**2) / 2
    factor = (1 + given.rho) / (1 - given.rho)
    return Values(
        moves=moves,
        average=Fraction(sum(int(move[-1]) for move in moves), 3),
        half=half,
        end=end,
        end_velocity=end_velocity,
        total=total,
        end_total=end_total,
        acceptance=min(1.0, exp(total - end_total)),
        factor=factor,
        effective=given.draws / factor,
        error=given.std / sqrt(given.draws / factor),
    )


def suits(given: Values, answers: Values) -> bool:
    """A move down, a move up, and a rejection that is not last. None is a close call."""
    kinds = [(chance == 1, after == proposal) for _, proposal, *_, chance, after in answers.moves]
    varied = len(set(kinds)) == 3 and kinds[-1][1]
    clear = all(
        abs(chance - uniform) > 0.04 and chance > 0.01 and before != proposed
        for (_, _, before, proposed, chance, _), uniform in zip(
            answers.moves, given.uniforms, strict=True
        )
    )
    leap = 0.2 < answers.acceptance < 0.95 and are_short([answers.end_total], places=4)
    return varied and clear and leap


def simulate(rng: Random) -> Values:
    """Two Metropolis chains for each of three faults. The target's modes have unit variance."""
    letters = dict(zip(RUNS, rng.sample("ABC", 3), strict=True))
    while True:
        traces = {
            letters[name]: np.array(
                [_chain(rng, side * (mode + 1), step, mode) for side in (1, -1)]
            )
            for name, (step, mode) in RUNS.items()
        }
        if all(np.sign(traces[letters["modes"]]).std(axis=1) == 0):
            return Values(letters=letters, traces=traces)


def _chain(rng: Random, w: float, step: float, mode: float) -> list[float]:
    chain = []
    for _ in range(300):
        proposal = rng.gauss(w, step)
        if rng.expovariate(1) > ((abs(proposal) - mode) ** 2 - (abs(w) - mode) ** 2) / 2:
            w = proposal
        chain.append(w)
    return chain


def plot(figure: Figure, shown: Values) -> None:
    for axes, letter in zip(figure.subplots(1, 3), "ABC", strict=True):
        for chain, colour in zip(shown.traces[letter], ("black", "C4"), strict=True):
            axes.plot(chain, color=colour, linewidth=0.9)
        axes.set(title=letter, xlabel="Draw", ylabel="w")
