"""The marginal likelihood of two readings at one input, and automatic relevance determination."""

from fractions import Fraction
from math import log, pi
from random import Random

from teaching.exams.numbers import Values, adjugate, determinant, exact, inverse

_LENGTHS = ([10, 20, 40, 80, 600], [100, 200, 400, 800], [1, 2, 15, 30, 50])


def draw(rng: Random) -> Values:
    large, small = rng.randint(4, 9), rng.randint(1, 3)
    return Values(
        y=exact(rng.sample(range(1, 8), 2)),
        signal={"A": large, "B": small},
        noise={"A": small, "B": large},
        spreads=exact([rng.choice([10, 20]), rng.choice([100, 200]), Fraction(1, 2)]),
        lengths=exact([rng.choice(choices) for choices in _LENGTHS]),
    )


def solve(given: Values) -> Values:
    Sigma_y = {
        name: signal + given.noise[name] * exact([[1, 0], [0, 1]])
        for name, signal in given.signal.items()
    }
    det = {name: determinant(matrix) for name, matrix in Sigma_y.items()}
    square = {name: given.y @ inverse(matrix) @ given.y for name, matrix in Sigma_y.items()}
    evidence = {name: -square[name] / 2 - log(det[name]) / 2 - log(2 * pi) for name in det}
    precision = Fraction(1, given.signal["A"]) + Fraction(2, given.noise["A"])
    relative = given.lengths / given.spreads
    return Values(
        Sigma_y=Sigma_y,
        det=det,
        adjugate={name: adjugate(matrix) for name, matrix in Sigma_y.items()},
        square=square,
        evidence=evidence,
        winner=max(evidence, key=evidence.__getitem__),
        precision=precision,
        mean=sum(given.y) / given.noise["A"] / precision,
        variance=1 / precision,
        best_noise=(given.y[0] - given.y[1]) ** 2 / 2,
        best_signal=given.y[0] * given.y[1],
        relative=relative,
        least=int(relative.argmax()),
    )


def suits(given: Values, answers: Values) -> bool:
    """One input is clearly idle, and it is not the one with the longest length scale."""
    _, middle, longest = sorted(answers.relative)
    misleading = answers.least != given.lengths.argmax()
    clear = abs(answers.evidence["A"] - answers.evidence["B"]) > 0.2
    return clear and misleading and middle <= 4 and longest >= 30
