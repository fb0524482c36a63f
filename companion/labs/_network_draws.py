"""Draws from the posterior of the crash's network, by chapter 17's Hamiltonian Monte Carlo."""

from functools import cache

import numpy as np

from companion.labs._networks import WEIGHT_COUNT, crash, network, slope_of_fit, standardised


@cache
def posterior_draws(seed: int = 0, moves: int = 150, warmup: int = 30) -> np.ndarray:
    """One chain, with a row for each draw. It is too slow for a picture: use it in ``data``."""
    x, y, beta = standardised(crash())

    def total_energy(w: np.ndarray, v: np.ndarray) -> float:
        residuals = y - network(x, w)
        return (beta * residuals @ residuals + w @ w + v @ v) / 2

    rng = np.random.default_rng(seed)
    w, path = 0.3 * rng.normal(size=WEIGHT_COUNT), []
    for _ in range(warmup + moves):
        size, v = rng.uniform(0.006, 0.012), rng.normal(size=WEIGHT_COUNT)
        before, end = total_energy(w, v), w
        push = size / 2 * (slope_of_fit(end, x, y, beta) - end)
        for _ in range(100):
            v = v + push
            end = end + size * v
            push = size / 2 * (slope_of_fit(end, x, y, beta) - end)
            v = v + push
        if np.log(rng.uniform()) < before - total_energy(end, v):
            w = end
        path.append(w)
    return np.array(path[warmup:])
