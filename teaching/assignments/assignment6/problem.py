"""The numbers, data and tests of assignment 6.

The expected answers come from SciPy's distributions and the closed forms in scoringrules.
"""

from fractions import Fraction
from math import ceil
from typing import Any

import numpy as np
import scoringrules
from scipy import optimize, stats

from teaching.assignments.cases import (
    Array,
    Case,
    Function,
    Problem,
    answer,
    between,
    choice,
    clear_winner,
    functions,
    pick,
    require,
)

Values = dict[str, Any]
Table = dict[str, Array]

FIRMS = "ABCD"
DISTRICTS = range(5)
VERDICTS = ["calibrated", "too narrow", "too wide", "too low", "too high"]


def draw(rng: np.random.Generator) -> Problem:
    values: Values = {}
    by_hand = _by_hand(rng, values)
    tables, forecasts = _forecasts(rng, values)
    tables["late"], reliability = _late(rng, values)
    more, conformal = _conformal(rng, values)
    return Problem(values, tables | more, [by_hand, *forecasts, reliability, *conformal])


def _by_hand(rng: np.random.Generator, values: Values) -> list[Case]:
    stated, late = rng.choice(np.arange(1, 10), 4, False) / 10, rng.permutation([0, 0, 1, 1])
    errors = rng.choice(np.arange(1, 40), between(rng, 10, 14), replace=False)
    level, high = pick(rng, 60, 65, 70, 75, 80), pick(rng, 92, 93, 94, 96, 97, 98)
    values.update(hand_stated=stated, hand_late=late, hand_errors=errors)
    values.update(hand_level=level, hand_high=high)
    rank = _rank(len(errors), level / 100)
    require(rank != ceil(len(errors) * level / 100))
    fewest = next(n for n in range(1, 100) if _rank(n, high / 100) <= n)
    return [
        *answer("hand_brier", np.mean((stated - late) ** 2), 3, "Average the four squared errors."),
        *answer(
            "hand_threshold",
            np.sort(errors)[rank - 1],
            4,
            "Sort the errors, and count from 1.",
            {"That is one place too low. The rank uses n + 1.": np.sort(errors)[rank - 2]},
        ),
        *answer("hand_rows", fewest, 3, "The rank k, which is rounded up, must be at most n."),
    ]


def _rank(n: int, level: float) -> int:
    return ceil((n + 1) * Fraction(str(level)))


def _forecasts(
    rng: np.random.Generator, values: Values
) -> tuple[dict[str, Table], list[list[Case]]]:
    family, stated = pick(rng, "logistic", "laplace"), between(rng, 50, 90)
    level, walk = pick(rng, 92, 94, 95, 96, 98), between(rng, 1, 6, 1)
    values.update(family=family, stated=stated, level=level, walk=walk)
    standard = getattr(stats, family)
    reach = standard.ppf(0.5 + stated / 200)

    def pit(y: Array, estimate: Array, margin: Array) -> Array:
        return standard.cdf(y, estimate + walk, margin / reach)

    def log_score(y: Array, estimate: Array, margin: Array) -> Array:
        return standard.logpdf(y, estimate + walk, margin / reach)

    def crps(y: float, estimate: float, margin: float) -> float:
        return getattr(scoringrules, f"crps_{family}")(
            y, estimate + walk, margin / reach, backend="numpy"
        )

    def deliveries(n: int) -> tuple[Array, Array, Array]:
        estimate = rng.uniform(35, 75, n)
        scale = estimate * rng.uniform(0.03, 0.06, n) / standard.std()
        return (
            standard.rvs(estimate + walk, scale, random_state=rng).round(2),
            estimate,
            scale * reach,
        )

    y, estimate, margin = deliveries(600)
    verdicts = [VERDICTS[i] for i in rng.permutation([0, *rng.choice(4, 3, replace=False) + 1])]
    firms = {"minutes": y}
    coverages, scores = [], []
    for firm, verdict in zip(FIRMS, verdicts, strict=True):
        stretch = {"too narrow": 0.5, "too wide": 1.9}.get(verdict, 1) ** rng.uniform(0.9, 1.2)
        shift = {"too low": -1, "too high": 1}.get(verdict, 0) * rng.uniform(0.8, 1.2)
        forecast = (estimate + shift * margin / reach).round(2), (stretch * margin).round(2)
        firms[f"estimate_{firm}"], firms[f"margin_{firm}"] = forecast
        distances = np.abs(pit(y, *forecast) - 0.5)
        require(np.abs(distances - level / 200).min() > 1e-6)
        require(verdict != "calibrated" or stats.kstest(pit(y, *forecast), "uniform").pvalue > 0.2)
        coverages.append(np.mean(distances < level / 200))
        scores.append(log_score(y, *forecast).mean())
    require(verdicts[clear_winner(scores, 0.02)] == "calibrated")

    y, estimate, margin = deliveries(300)
    own = estimate.round(2), (margin * pick(rng, 0.55, 1.7) ** rng.uniform(0.7, 1.3)).round(2)
    split = 10 * between(rng, 10, 20)
    values.update(split=split)

    def total(factor: float, rows: slice) -> float:
        return log_score(y, own[0], factor * own[1])[rows].mean()

    factor = optimize.minimize_scalar(lambda t: -total(t, slice(split)), bounds=(0.2, 5)).x
    gain = total(factor, slice(split, None)) - total(1, slice(split, None))
    require(gain > 0.05)

    estimates, margins = rng.uniform(30, 60, 5).round(1), rng.uniform(2, 6, 5).round(1)
    above = (estimates + walk + margins * rng.uniform(0.2, 2.5, 5)).round(1)
    below, tiny = 2 * (estimates + walk) - above, ([40.0, 50.0, 37.0], [40.0] * 3, [5.0] * 3)
    transform, log, ranked = functions(pit, log_score, crps)
    tails = f"Each tail holds {(100 - level) / 2:g}%. Count the PITs that lie between the two."
    reading = "A U is too narrow, a hump too wide, and a histogram that rises to the right too low."
    questions = [
        transform.example(*tiny)
        + transform.trial(5, "Check the centre m, and the scale b.", above, estimates, margins)
        + transform.trial(5, "These targets are below their centres.", below, estimates, margins),
        answer("coverages", coverages, 6, tails)
        + [
            case
            for firm, verdict in zip(FIRMS, verdicts, strict=True)
            for case in choice(f"verdict_{firm}", verdict, VERDICTS, 2, reading)
        ],
        log.example(*tiny)
        + log.trial(5, "Check b, and the density's factor 1 / b.", below, estimates, margins)
        + ranked.example(43.0, 40.0, 5.0)
        + ranked.trial(
            3, "Integrate on both sides of the target.", above[0], estimates[0], margins[0]
        )
        + ranked.trial(
            3,
            "The target is far from the centre. A grid must span both.",
            estimates[1] - 70,
            estimates[1],
            margins[1],
        )
        + answer("mean_log_scores", scores, 5, "Once log_score is right, average over all rows."),
        answer("best_factor", factor, 6, f"Use log_score on {split} rows only.", within=0.015)
        + answer("score_gain", gain, 6, "Use the other rows: after minus before.", within=0.015),
    ]
    return {"firms": firms, "own": {"minutes": y, "estimate": own[0], "margin": own[1]}}, questions


def _late(rng: np.random.Generator, values: Values) -> tuple[Table, list[Case]]:
    bins, equal_counts = pick(rng, 4, 5, 6, 7, 8, 10, 12, 14), pick(rng, True, False)
    values.update(bins=bins, equal_counts=equal_counts)

    def calibration_error(stated: Array, late: Array) -> float:
        place = (stats.rankdata(stated) - 0.5) / len(stated) if equal_counts else stated
        sums = stats.binned_statistic(place, stated - late, "sum", bins, (0, 1)).statistic
        return np.abs(sums).sum() / len(stated)

    def forecasts(n: int) -> Array:
        # All differ, and none lies on the edge of a bin.
        return (2 * rng.choice(np.arange(100, 4900), n, replace=False) + 1) / 10_000 + 0.00003

    stated = forecasts(840)
    odds = (stated / (1 - stated)) ** pick(rng, 0.45, 2.2)
    late = (rng.uniform(size=840) < odds / (1 + odds)).astype(int)
    few, outcomes = forecasts(3 * bins), rng.integers(0, 2, 3 * bins)
    ramp = (np.linspace(0.1, 0.8, 2 * bins) ** 2).round(4) + 0.00003  # to fill the bins unevenly
    # The example is out of order, or it would pass a function that does not sort.
    order = np.column_stack([np.arange(bins), np.arange(bins) + bins]).ravel()
    error = Function(calibration_error)
    hint = "Sort the outcomes with their probabilities." if equal_counts else "Skip empty bins."
    return {"stated": stated, "late": late}, [
        *error.example(ramp[order], (order >= bins).astype(int)),
        *error.trial(8, f"{hint} Weight each bin by its share of the rows.", few, outcomes),
        *answer("late_error", calibration_error(stated, late), 4, "Mend calibration_error first."),
    ]


def _conformal(
    rng: np.random.Generator, values: Values
) -> tuple[dict[str, Table], list[list[Case]]]:
    floor, added = between(rng, 0.6, 3, 1), pick(rng, True, False)
    promise = pick(rng, 80, 82, 85, 88, 90)
    values.update(floor=floor, added=added, promise=promise)

    def conformal(
        y: Array, centre: Array, margin: Array, new_centre: Array, new_margin: Array, level: float
    ) -> tuple[Array, Array]:
        unit, new_unit = (m + floor if added else np.hypot(m, floor) for m in (margin, new_margin))
        scores = np.append(np.abs(y - centre) / unit, np.inf)
        threshold = np.sort(scores)[_rank(len(y), level) - 1]
        return new_centre - threshold * new_unit, new_centre + threshold * new_unit

    hard = int(rng.integers(5))

    def deliveries(n: int) -> Table:
        district = rng.integers(0, 5, n)
        centre, margin = rng.uniform(35, 75, n).round(2), rng.uniform(1, 6, n).round(2)
        spread = (0.4 + 0.7 * margin) * np.where(district == hard, 2.2, 1)
        minutes = (centre + spread * (rng.gamma(4, 0.5, n) - 2)).round(2)
        return {"minutes": minutes, "centre": centre, "margin": margin, "district": district}

    past, future = deliveries(between(rng, 300, 400)), deliveries(1000)
    rows = past["minutes"], past["centre"], past["margin"]
    new = future["centre"], future["margin"]

    def covered(lower: Array, upper: Array) -> Array:
        room = np.minimum(future["minutes"] - lower, upper - future["minutes"])
        require(np.abs(room).min() > 1e-6)
        return room > 0

    lower, upper = conformal(*rows, *new, promise / 100)
    inside = covered(lower, upper)
    shares = np.array([inside[future["district"] == d].mean() for d in DISTRICTS])
    worst = clear_winner(-shares, 0.08)
    elsewhere = [column[past["district"] != worst] for column in rows]
    shifted = covered(*conformal(elsewhere[0], elsewhere[1], elsewhere[2], *new, promise / 100))

    small = [column[:23] for column in rows] + [np.zeros(3), future["margin"][:3]]
    intervals = Function(conformal)
    # The expression asks for a finite and an infinite interval at once.
    edge = Function(
        conformal,
        "[conformal(y, centre, margin, new_centre, new_margin, c)[1] for c in level]",
        intervals.inputs,
    )
    # Here, n in place of n + 1 gives another rank, and so does interpolation.
    five = [41.0, 37.0, 46.0, 32.0, 42.0], [40.0] * 5, [2.0, 1.0, 3.0, 2.0, 4.0]
    rank = "Round (n + 1) c up to k, and take the kth smallest score, with no interpolation."
    questions = [
        intervals.example(*five, [50.0], [4.0], 0.55)
        + intervals.trial(5, rank, *small, 0.8, part=0)
        + intervals.trial(5, "Here (n + 1) c is a whole number.", *small, 0.75, part=1)
        + edge.trial(4, "When k exceeds n, the interval is infinite.", *small, [0.95, 0.97]),
        answer("mean_width", np.mean(upper - lower), 3, "Check question 7. Average upper - lower.")
        + answer("district_coverages", shares, 4, "Check question 7. Use one threshold for all.")
        + choice("worst_district", worst, DISTRICTS, 1, "It has the lowest coverage.")
        + answer(
            "shifted_coverage",
            shifted[future["district"] == worst].mean(),
            4,
            "Calibrate on the other districts, and count in the worst one alone.",
        ),
    ]
    return {"past": past, "future": future}, questions
