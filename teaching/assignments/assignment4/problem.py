"""The numbers, data and tests of assignment 4.

The expected answers use SciPy's densities, and the posterior is summed on a grid, not sampled.
"""

from typing import Any

import numpy as np
from scipy import special, stats

from teaching.assignments.assignment4.runs import draw_runs
from teaching.assignments.cases import (
    Array,
    Case,
    Function,
    Problem,
    answer,
    between,
    choice,
    clear_winner,
    pick,
    require,
)

Values = dict[str, Any]
Table = dict[str, Array]


def draw(rng: np.random.Generator) -> Problem:
    values: Values = {}
    by_hand, mean_field = _by_hand(rng, values), _mean_field(rng, values)
    chains, diagnosis = draw_runs(rng, values)
    tables, (*sampling, bound) = _patient(rng, values)
    questions = [by_hand, *sampling, *diagnosis, bound, mean_field]
    return Problem(values, tables | {"runs": chains}, questions)


def _by_hand(rng: np.random.Generator, values: Values) -> list[Case]:
    heights = rng.choice(np.arange(1, 16), 3, replace=False)
    require(heights[0] < heights[1])
    draws, rho, std = 1000 * between(rng, 2, 9), between(rng, 0.5, 0.9, 2), between(rng, 2, 9)
    values.update(heights=heights, hand_draws=draws, hand_rho=rho, hand_std=std)
    moves = np.minimum(1, heights[[0, 2]] / heights[1]) / 2
    effective = draws / (1 + 2 * np.sum(rho ** np.arange(1, 500)))
    return [
        *answer(
            "hand_moves",
            [moves[0], 1 - moves.sum(), moves[1]],
            5,
            "A move must be proposed and then accepted. After a rejection, the next draw is b.",
        ),
        *answer(
            "hand_error",
            std / np.sqrt(effective),
            5,
            "Find the effective sample size first.",
            {"That would be right for independent draws.": std / np.sqrt(draws)},
        ),
    ]


def _patient(rng: np.random.Generator, values: Values) -> tuple[dict[str, Table], list[list[Case]]]:
    law, noise = pick(rng, "exponential", "hyperbolic", "squared"), between(rng, 0.5, 0.9, 2)
    shapes, rates = rng.integers(3, 7, 2), [between(rng, 0.2, 0.4, 2), between(rng, 10, 20)]
    floor, level = between(rng, 1.5, 3.5, 1), pick(rng, 10, 20, 80, 90)
    values.update(law=law, noise=noise, shapes=shapes, rates=rates, floor=floor, level=level)
    priors = [stats.gamma(shape, scale=1 / rate) for shape, rate in zip(shapes, rates, strict=True)]

    def curve(u: Array, t: Array) -> Array:
        z = np.exp(u[..., 1:]) * t
        left = {"exponential": np.exp(-z), "hyperbolic": 1 / (1 + z), "squared": (1 + z) ** -2}
        return np.exp(u[..., :1]) * left[law]

    def energy(u: Array, t: Array, y: Array) -> Array:
        prior = sum(priors[j].logpdf(np.exp(u[..., j])) + u[..., j] for j in range(2))
        return -prior - stats.norm.logpdf(y, curve(u, t), noise).sum(axis=-1)

    def elbo(m: Array, s: Array, t: Array, y: Array, normals: Array) -> float:
        return stats.norm(m, s).entropy().sum() - energy(m + s * normals, t, y).mean()

    truth = np.log([rng.uniform(10, 20), rng.uniform(0.12, 0.35)])
    t = np.sort(rng.uniform(0.5, 14, 14)).round(1)
    require(t[0] < 1.5)
    y = (curve(truth, t) + noise * rng.normal(size=14)).round(2)
    require(y.min() > 0)

    axis = np.linspace(-1.5, 1.5, 241)
    grid = truth + np.stack(np.meshgrid(axis / 2, axis), axis=-1).reshape(-1, 2)
    mass = special.softmax(-energy(grid, t, y))
    centre, cov = mass @ grid, np.cov(grid.T, aweights=mass, ddof=0)
    stds, narrow = np.sqrt(np.diag(cov)), 1 / np.sqrt(np.diag(np.linalg.inv(cov)))
    # The grid must hold the posterior, and the chain must mix well enough for the tolerances.
    require((np.abs(centre - truth) + 6 * stds < [0.75, 1.5]).all() and narrow[0] > 0.42 * stds[0])
    ratio = np.exp(grid[:, 0]) / floor
    z = {"exponential": np.log(ratio), "hyperbolic": ratio - 1, "squared": np.sqrt(ratio) - 1}[law]
    hours = z / np.exp(grid[:, 1])
    mean_hours = mass @ hours
    spread = np.sqrt(mass @ (hours - mean_hours) ** 2)
    quantile = np.quantile(hours, level / 100, weights=mass, method="inverted_cdf")

    steps, first = (rng.uniform(1.9, 2.9, 2) * narrow).round(3), pick(rng, 0, 1)
    values.update(steps=steps, first=first, start=centre.round(1))

    def sweeps(energy_of: Any, start: Array, normals: Array, uniforms: Array) -> Array:
        states = [start]
        for z, chance in zip(normals, uniforms, strict=True):
            state = states[-1]
            for j in (first, 1 - first):
                moved = state + np.eye(2)[j] * steps * z
                state = moved if np.log(chance[j]) < energy_of(state) - energy_of(moved) else state
            states.append(state)
        return np.array(states[1:])

    normals = rng.normal(size=(400, 2)).round(3)
    shifts, widths = [0, 0, 0, 1], [narrow, stds, narrow / 2.5, narrow]
    order = rng.permutation(4)
    means = np.array([centre + shifts[i] * narrow * [1, -1] for i in order]).round(3)
    scales = np.array([widths[i] for i in order]).round(3)
    bounds = np.array([elbo(m, s, t, y, normals) for m, s in zip(means, scales, strict=True)])
    best = clear_winner(bounds, 0.1)
    require(order[best] == 0)
    values.update(means=means, scales=scales)

    u, v = (truth + rng.normal(0, 0.3, (2, 2))).round(2)
    none = np.array([])
    difference = Function(energy, "energy(u, t, y) - energy(v, t, y)", ["u", "v", "t", "y"])
    sampler = Function(
        sweeps,
        "sweeps(lambda u: stiffness * (u[0] ** 2 + u[0] * u[1] + u[1] ** 2), start, normals, "
        "uniforms)",
        ["stiffness", "start", "normals", "uniforms"],
    )
    moves = np.array([0.1, -0.1]), normals[:40], rng.uniform(0.001, 0.999, (40, 2)).round(6)
    bound = Function(
        elbo,
        "elbo(m, s, t, y, normals) - elbo(m_other, s_other, t, y, normals)",
        ["m", "s", "m_other", "s_other", "t", "y", "normals"],
    )
    rows = t[:3], y[:3], normals[:20]
    questions = [
        difference.example([2.0, -1.0], [2.5, -2.0], [1.0], [9.0])
        + difference.trial(6, "This test has no data. Check the Jacobians.", u, v, none, none)
        + difference.trial(6, "Check the curve, and square the noise level.", u, v, t, y),
        sampler.example(400.0, [0.0, 0.0], [[0.1, 0.1], [9.0, -0.2]], [[0.1, 0.1], [0.5, 0.5]])
        + sampler.trial(
            4,
            "Every move is accepted here. Check the step sizes, and record a copy of u.",
            0.0,
            *moves,
        )
        + sampler.trial(
            10,
            "Take the parameters in the order given, and update the energy after each acceptance.",
            100.0,
            *moves,
        ),
        answer(
            "mean_hours",
            mean_hours,
            6,
            "Find the time for each draw, and average. This needs a right energy and sweeps.",
            within=0.25 * spread,
        )
        + answer(
            "quantile_hours",
            quantile,
            6,
            f"Take np.quantile of the draws' times at {level / 100}.",
            within=0.45 * spread,
        ),
        bound.example([2.0, -1.0], [0.1, 0.2], [2.0, -1.0], [0.3, 0.3], [1.0], [9.0], [[1.0, -1.0]])
        + bound.trial(
            3,
            "Average minus the energy. This needs a right energy.",
            u,
            [0.1, 0.2],
            v,
            [0.1, 0.2],
            *rows,
        )
        + bound.trial(4, "Check the entropy.", u, [0.01, 0.02], u, [0.04, 0.03], *rows)
        + answer(
            "elbo_gaps",
            bounds.max() - bounds,
            5,
            "Subtract each ELBO from the highest. This needs a right elbo, and shared_normals.",
        )
        + choice("best_q", best + 1, range(1, 5), 2, "It has the highest ELBO. Count from 1."),
    ]
    tables = {
        "patient": {"hours": t, "concentration": y},
        "normals": {"z0": normals[:, 0], "z1": normals[:, 1]},
    }
    return tables, questions


def _mean_field(rng: np.random.Generator, values: Values) -> list[Case]:
    stds = np.array([between(rng, 0.05, 0.15, 2), between(rng, 0.16, 0.3, 2)])
    rho, sign = between(rng, 0.6, 0.95, 2), pick(rng, -1, 1)
    values.update(other_stds=stds, other_rho=rho, sign=sign)
    cov = np.array([[1, rho], [rho, 1]]) * np.outer(stds, stds)
    variances, v = 1 / np.diag(np.linalg.inv(cov)), np.array([1, sign])
    exact, q = stats.multivariate_normal(cov=cov), stats.multivariate_normal(cov=np.diag(variances))
    gap = exact.entropy() - q.entropy()  # the trace in the divergence is 2, and cancels
    ratio = np.sqrt(variances.sum() / (v @ cov @ v))
    return [
        *answer(
            "mean_field_stds",
            np.sqrt(variances),
            5,
            "Each variance is one over a diagonal entry of the precision matrix.",
            {
                "Those are the marginal standard deviations.": stds,
                "Those are the variances. Take their square roots.": variances,
            },
        ),
        *answer(
            "mean_field_kl",
            gap,
            5,
            "Use chapter 13's formula for two Gaussians, whose means are equal here.",
        ),
        *answer(
            "std_ratio",
            ratio,
            6,
            "Write the logarithm in terms of u. Under q, its two parts are independent.",
            {
                "Under p, the variance also includes twice the covariance.": np.sqrt(
                    variances.sum() / np.trace(cov)
                ),
                "That is the ratio of the variances. Take its square root.": ratio**2,
            },
        ),
    ]
