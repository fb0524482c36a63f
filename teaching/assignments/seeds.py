"""From the teacher's seed to an assignment's numbers."""

import hashlib
from contextlib import suppress
from importlib import import_module

import numpy as np

from teaching.assignments.cases import IllPosed, Problem
from teaching.assignments.catalogue import Assignment

SHORTEST_SEED = 10  # digits
ATTEMPTS = 2000


def require_long(seed: int) -> None:
    if seed < 10 ** (SHORTEST_SEED - 1):
        raise ValueError(
            f"The seed {seed} is too easy to guess. The code that makes the assignments is "
            "public, so a student could try seeds until the data match, and then build the "
            f"solutions. Use a positive random number of at least {SHORTEST_SEED} digits, such as "
            'the output of: python -c "import secrets; print(secrets.randbits(64))"'
        )


def generator(assignment: Assignment, seed: int) -> np.random.Generator:
    """The assignment's own random numbers.

    They come from a slow hash of the seed. So one assignment's data say nothing about another's,
    and each guess at the seed costs as much as the hash.
    """
    require_long(seed)
    digest = hashlib.pbkdf2_hmac("sha256", str(seed).encode(), assignment.name.encode(), 200_000)
    return np.random.default_rng(int.from_bytes(digest))


def draw(assignment: Assignment, rng: np.random.Generator) -> Problem:
    """Draw numbers until every question has one clear answer."""
    module = import_module(f"teaching.assignments.{assignment.name}.problem")
    for _ in range(ATTEMPTS):
        with suppress(IllPosed):
            return module.draw(rng)
    raise RuntimeError(f"{ATTEMPTS} draws of {assignment.name} were all ill-posed.")
