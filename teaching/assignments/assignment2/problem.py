"""The numbers, data and tests of assignment 2.

The expected answers come from conditioning the joint Gaussian of the weights and the readings.
The solution adds precisions instead, so each checks the other.
"""

from typing import Any

import numpy as np
from scipy import linalg, stats

from teaching.assignments.cases import (
    Array,
    Case,
    Problem,
    answer,
    between,
    choice,
    clear_winner,
    functions,
    pick,
    require,
)

CELLS = "ABCDEF"
EARLIER = "This rests on the prior of question 2 and on your update, so check those first."
AVERAGING = "Repeats divide the meter's variance, but not the room's."


def draw(rng: np.random.Generator) -> Problem:
    values: dict[str, Any] = {}
    by_hand = _by_hand(rng, values)
    early, scale = pick(rng, "root", "log", "saturating"), between(rng, 150, 400)
    meter, room = between(rng, 0.6, 1.2, 2), between(rng, 0.15, 0.35, 2)
    values.update(early=early, scale=scale, meter=meter, room=room)

    def features(cycles: Array) -> Array:
        u = cycles / scale
        shape = {"root": np.sqrt(u), "log": np.log1p(u), "saturating": -np.expm1(-u)}[early]
        return np.column_stack([np.ones(len(u)), shape, cycles / 1000])

    def noise(repeats: Any) -> Any:
        return room**2 + meter**2 / repeats

    def update(
        mean: Array, cov: Array, cycles: Array, loss: Array, repeats: Array
    ) -> tuple[Array, Array]:
        Phi = features(cycles)
        gain = linalg.solve(Phi @ cov @ Phi.T + np.diag(noise(repeats)), Phi @ cov).T
        return mean + gain @ (loss - Phi @ mean), cov - gain @ Phi @ cov

    def predict(mean: Array, cov: Array, cycles: Array, repeats: Array) -> tuple[Array, ...]:
        Phi = features(cycles)
        epistemic = np.linalg.norm(Phi @ linalg.cholesky(cov, lower=True), axis=1)
        return Phi @ mean, epistemic, np.sqrt(epistemic**2 + noise(repeats))

    lows = np.array([-between(rng, 0.5, 1.5, 1), between(rng, 0.5, 2, 1), between(rng, 1, 4, 1)])
    highs = (lows + rng.uniform([2, 3, 6], [3, 5, 9])).round(1)
    stated, rho = pick(rng, 80, 90, 95, 99), between(rng, 0.2, 0.6, 2)
    values.update(lows=lows, highs=highs, stated=stated, rho=rho)
    prior_mean, widths = (lows + highs) / 2, (highs - lows) / 2
    correlations = np.array([[1, 0, 0], [0, 1, rho], [0, rho, 1]])
    stds = widths / stats.norm.ppf(0.5 + stated / 200)
    prior_cov = correlations * np.outer(stds, stds)
    one_tail = widths[0] / stats.norm.ppf(stated / 100) / stds[0]
    values.update(prior_sum=round(prior_mean.sum() + prior_cov.sum(), 3))

    truth = prior_mean + linalg.cholesky(prior_cov, lower=True) @ rng.normal(size=3)
    require(truth[1:].min() > 1)
    cycles, repeats = np.sort(rng.choice(70, 18, replace=False)) * 10, rng.integers(1, 7, 18)
    loss = (features(cycles) @ truth + np.sqrt(noise(repeats)) * rng.normal(size=18)).round(2)
    mean, cov = update(prior_mean, prior_cov, cycles, loss, repeats)

    level, wear = pick(rng, 50, 70, 80, 90, 98), stats.norm(mean[2], np.sqrt(cov[2, 2]))
    claim = round(float(wear.ppf(rng.uniform(0.15, 0.85))), 1)
    limit, risk = between(rng, 14, 22), pick(rng, 1, 2, 5, 10)
    grid = np.arange(100, 5001, 100)
    centre, epistemic, _ = predict(mean, cov, grid, np.ones(50))
    chances = stats.norm.sf(limit, centre, epistemic)
    require(chances[0] < 1e-6 and centre[-1] > limit and np.abs(centre - limit).min() > 0.02)
    require(np.abs(chances * 100 / risk - 1).min() > 0.05)
    warranty, plug_in = grid[chances <= risk / 100].max(), grid[centre <= limit].max()
    require(warranty < plug_in)
    start = 100 * between(rng, 8, 12)
    stop = start + 100 * between(rng, 3, 8)
    ends = features(np.array([start, stop]))
    joint, change = ends @ cov @ ends.T, np.array([-1, 1])
    require(change @ joint @ change < joint[1, 1] / 2)
    values.update(level=level, claim=claim, limit=limit, risk=risk, start=start, stop=stop)

    later, later_repeats = np.sort(rng.choice(np.arange(7, 16), 5, False)) * 100, between(rng, 2, 8)
    values.update(later=later, later_repeats=later_repeats)
    Phi, variance = features(later), noise(later_repeats)
    readings = Phi @ truth + np.sqrt(variance) * rng.normal(size=(6, 5))
    readings[rng.integers(6)] += rng.uniform(2, 4)
    readings = readings.round(2)
    misses = readings.mean(axis=1) - np.mean(Phi @ mean)
    joint_later = Phi @ cov @ Phi.T + variance * np.eye(5)
    scores = misses / np.sqrt(joint_later.mean())
    odd = clear_winner(np.abs(scores), 1)
    require(np.abs(scores[odd]) > 3 > np.sort(np.abs(scores))[-2] + 1)

    factor = rng.normal(size=(3, 3))
    belief = rng.normal(size=3).round(2), (factor @ factor.T + np.eye(3)).round(2)
    rows = rng.integers(1, 1500, 6), rng.normal(8, 3, 6).round(2), rng.integers(1, 9, 6)
    new, unit = (rows[0], rows[2]), ([0.0, 1.0, 2.0], np.eye(3))
    design, learn, forecast = functions(features, update, predict)
    questions = [
        by_hand,
        design.example([0, 500])
        + design.trial(4, "Check the second column, and the 1000 in the third.", rows[0])
        + answer("prior_mean", prior_mean, 2, "Each interval is centred on its mean.")
        + answer(
            "prior_cov",
            prior_cov,
            6,
            "Find each standard deviation with normal.inv_cdf, unrounded. A covariance is the "
            "correlation times both standard deviations.",
            {
                "You took half of each interval as one standard deviation.": prior_cov
                * np.outer(widths / stds, widths / stds),
                f"You put the other {100 - stated}% in one tail, not two.": prior_cov * one_tail**2,
            },
        ),
        learn.example(*unit, [500], [4.0], [2])
        + learn.trial(
            8,
            f"{AVERAGING} The prior's mean counts by the prior's precision.",
            *belief,
            *rows,
            part=0,
        )
        + learn.trial(
            8, f"{AVERAGING} Precisions add. Return the inverse of the sum.", *belief, *rows, part=1
        ),
        answer("posterior_mean", mean, 4, f"{EARLIER} Use all 18 tests.")
        + answer(
            "wear_interval",
            wear.interval(level / 100),
            4,
            f"{EARLIER} Leave equal tails on each side.",
        )
        + answer(
            "chance_above_claim",
            wear.sf(claim),
            4,
            f"{EARLIER} Standardise the claim by w_2's posterior mean and standard deviation.",
            {
                "That is the probability of lying below the claim.": wear.cdf(claim),
                "That is a percentage. Give a number between 0 and 1.": 100 * wear.sf(claim),
            },
        ),
        forecast.example(*unit, [500], [2])
        + forecast.trial(3, "The mean is the features times the weights.", *belief, *new, part=0)
        + forecast.trial(5, "Use the whole covariance, and no noise.", *belief, *new, part=1)
        + forecast.trial(
            4, f"{AVERAGING} Add variances, and then take the root.", *belief, *new, part=2
        ),
        answer(
            "warranty",
            warranty,
            8,
            f"{EARLIER} The true loss has no noise, and only one tail counts.",
        )
        + answer(
            "plug_in_warranty", plug_in, 4, f"{EARLIER} Compare the predictive mean with the limit."
        ),
        answer(
            "extra_loss_mean",
            change @ ends @ mean,
            4,
            f"{EARLIER} Subtract the earlier from the later.",
        )
        + answer(
            "extra_loss_std",
            np.sqrt(change @ joint @ change),
            8,
            f"{EARLIER} The difference is itself a fixed vector times the weights.",
            {
                "You treated the two predictions as independent.": np.sqrt(np.trace(joint)),
                "That is the variance. Take its square root.": change @ joint @ change,
            },
        ),
        answer(
            "surprises",
            scores,
            9,
            f"{EARLIER} Both the weights and the noise add to the average's variance.",
            {
                "The five predictions are not independent.": misses
                * 5
                / np.trace(joint_later) ** 0.5
            },
        )
        + choice("odd_cell", CELLS[odd], CELLS, 3, "It has the largest surprise, of either sign."),
    ]
    tables = {
        "battery": {"cycles": cycles, "loss": loss, "repeats": repeats},
        "returned": {"cycles": later, **dict(zip(CELLS, readings, strict=True))},
    }
    return Problem(values, tables, questions)


def _by_hand(rng: np.random.Generator, values: dict[str, Any]) -> list[Case]:
    x, y = np.sort(rng.choice(np.arange(1, 6), 3, replace=False)), np.sort(rng.integers(1, 15, 3))
    mean, std, noise, new = (
        between(rng, 1, 4),
        pick(rng, 0.5, 2),
        pick(rng, 2, 3, 4),
        between(rng, 6, 9),
    )
    values.update(hand_x=x, hand_y=y, hand_prior=mean, hand_std=std, hand_noise=noise, hand_new=new)
    gain = linalg.solve(std**2 * np.outer(x, x) + noise**2 * np.eye(3), std**2 * x)
    variance = std**2 * (1 - gain @ x)
    return [
        *answer("hand_variance", variance, 4, "Turn both standard deviations into precisions."),
        *answer("hand_mean", mean + gain @ (y - mean * x), 4, "The prior's mean is not zero."),
        *answer(
            "hand_predictive_variance",
            new**2 * variance + noise**2,
            4,
            "The weight's variance is multiplied by the square of the input.",
            {"You left out the noise.": new**2 * variance},
        ),
    ]
