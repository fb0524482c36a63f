"""Mean field against a Gaussian posterior, and what two bounds can tell about two models."""

from math import log
from random import Random

from teaching.exams.numbers import Values, adjugate, determinant, exact, inverse


def draw(rng: Random) -> Values:
    first, second = rng.sample([2, 3, 4, 5, 6, 8, 10], 2)
    shared = rng.choice([-1, 1]) * rng.randint(2, 7)
    while shared**2 >= first * second:
        shared = int(shared / 2)
    bound_a, gap = -rng.randint(40, 90), rng.randint(4, 7)
    return Values(
        precision=exact([[first, shared], [shared, second]]),
        bound_a=bound_a,
        evidence_a=bound_a + gap,
        bound_b=bound_a + gap + rng.choice([-3, -2, 2, 3]),
    )


def solve(given: Values) -> Values:
    det, diagonal = determinant(given.precision), given.precision.diagonal()
    Sigma = inverse(given.precision)
    return Values(
        det=det,
        adjugate=adjugate(given.precision),
        Sigma=Sigma,
        variances=1 / diagonal,
        gap=log(diagonal.prod() / det) / 2,
        true_sum=Sigma.sum(),
        q_sum=sum(1 / diagonal),
        shared_variance=2 / diagonal.sum(),
        gap_a=given.evidence_a - given.bound_a,
        decided=given.bound_b > given.evidence_a,
    )


def suits(given: Values, answers: Values) -> bool:
    differ = abs(answers.q_sum / answers.true_sum - 1) > 0.15
    return 2 <= answers.det <= 25 and answers.gap > 0.15 and differ
