"""The numbers, data and tests of assignment 1. The expected answers come from scikit-learn."""

from typing import Any

import numpy as np
from scipy import stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler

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


def draw(rng: np.random.Generator) -> Problem:
    values: Values = {}
    by_hand = _by_hand(rng, values)
    star, light_curve = _light_curve(rng, values)
    neighbours, ridge = _neighbours(rng, values)
    return Problem(
        values, {"star": star, "neighbours": neighbours}, [by_hand, *light_curve, *ridge]
    )


def _by_hand(rng: np.random.Generator, values: Values) -> list[Case]:
    x = np.sort(rng.choice(8, 4, replace=False))
    y = rng.integers(1, 13, 4)
    penalty, unbiased = between(rng, 2, 20), pick(rng, True, False)
    values.update(hand_x=x, hand_y=y, hand_penalty=penalty, unbiased=unbiased)
    line = stats.linregress(x, y)
    error = np.sum((y - line.intercept - line.slope * x) ** 2)
    require(error > 1 and abs(line.slope) > 0.3)
    right, wrong = (2, 4) if unbiased else (4, 2)
    slope = Ridge(alpha=penalty).fit(x[:, None], y).coef_[0]
    return [
        *answer("hand_weights", [line.intercept, line.slope], 4, "The intercept comes first."),
        *answer(
            "hand_variance",
            error / right,
            4,
            "Start from the sum of the squared residuals.",
            {f"You divided by {wrong}, which gives the other estimate.": error / wrong},
        ),
        *answer(
            "hand_ridge_slope",
            slope,
            4,
            "Centre x and y, so that the intercept is spared. Then add the penalty to the sum of "
            "the squares of x.",
        ),
    ]


def _light_curve(rng: np.random.Generator, values: Values) -> tuple[Table, list[list[Case]]]:
    period, scale = between(rng, 3, 9, 2), between(rng, 25, 60)
    drift, folds = pick(rng, "line", "parabola", "decay"), pick(rng, 3, 4, 5, 6, 8, 10)
    blocks, absolute = pick(rng, True, False), pick(rng, True, False)
    glow, harmonics = between(rng, 1, 3, 1), pick(rng, 6, 7, 8)
    powers = [0, between(rng, 0.4, 0.6, 2), between(rng, 0.9, 1.1, 2), between(rng, 1.4, 1.6, 2)]
    values.update(period=period, scale=scale, drift=drift, folds=folds, blocks=blocks)
    values.update(absolute=absolute, glow=glow, harmonics=harmonics, powers=powers)

    def features(t: Array, n_harmonics: int) -> Array:
        slow = {"line": t / scale, "parabola": (t / scale) ** 2, "decay": np.exp(-t / scale)}
        waves = np.exp(2j * np.pi * np.outer(t, np.arange(1, n_harmonics + 1)) / period)
        return np.column_stack([np.ones(len(t)), slow[drift], waves.view(float)])

    def cross_validate(Phi: Array, y: Array) -> float:
        rows = np.arange(len(y))
        fold = rows * folds // len(y) if blocks else rows % folds
        misses = np.empty(len(y))
        for held in (fold == k for k in range(folds)):
            misses[held] = y[held] - Phi[held] @ np.linalg.pinv(Phi[~held]) @ y[~held]
        return np.abs(misses).mean() if absolute else np.sqrt(np.mean(misses**2))

    def weighted_fit(Phi: Array, y: Array, sky: Array, power: float) -> tuple[Array, float]:
        precisions = (1 + sky / glow) ** (-2 * power)
        fit = LinearRegression(fit_intercept=False).fit(Phi, y, precisions)
        return fit.coef_, np.sqrt(np.mean(precisions * (y - fit.predict(Phi)) ** 2))

    t, sky = np.sort(rng.uniform(0, 90, 120)).round(2), rng.uniform(0, 10, 120).round(1)
    true_harmonics = pick(rng, 2, 3, 4, 5)
    sizes = np.repeat(20 / np.arange(1, true_harmonics + 1), 2)
    weights = [between(rng, 80, 140), rng.uniform(-8, -3), *(sizes * rng.normal(size=len(sizes)))]
    spread = (1 + sky / glow) ** pick(rng, *powers[1:])
    noise = 3 * spread / spread.mean() * rng.normal(size=120)
    y = (features(t, true_harmonics) @ weights + noise).round(2)

    errors = np.array([cross_validate(features(t, n), y) for n in range(1, 9)])
    best = clear_winner(-np.log(errors), 0.01) + 1
    require(best < 8)
    Phi = features(t, harmonics)
    fits = [weighted_fit(Phi, y, sky, power) for power in powers]
    stds = [a * (1 + sky / glow) ** power for (_, a), power in zip(fits, powers, strict=True)]
    scores = [stats.norm.logpdf(y, Phi @ w, s).sum() for (w, _), s in zip(fits, stds, strict=True)]
    law = clear_winner(scores, 2)
    standard_error = np.linalg.norm(np.linalg.pinv(Phi / stds[law][:, None])[1])

    times = rng.uniform(0, 90, 7).round(2)
    small = rng.normal(size=(120, 3)).round(2), rng.normal(size=120).round(2)
    skies = rng.uniform(0, 10, 120).round(1)
    ramp = np.arange(folds * 2.0)
    design, validate, weigh = functions(features, cross_validate, weighted_fit)
    # A list of rows passes the public example, so the tests that take columns must accept it too.
    columns = Function(features, "np.asarray(features(t, n_harmonics))")
    average = "mean of the absolute values" if absolute else "root mean square"
    questions = [
        design.example([0.0, 1.0], 1)
        + columns.trial(3, "Check the first two columns.", times, 2, part=":, :2")
        + columns.trial(3, "Check the period, and put the cosine first.", times, 1, part=":, 2:")
        + design.trial(4, "Each harmonic's cosine is followed by its own sine.", times, 4),
        validate.example(np.ones((len(ramp), 1)), ramp**2)
        + validate.trial(6, "Check which rows each fold holds.", small[0][:, :1], small[1])
        + validate.trial(6, f"Pool the misses of all the folds, and take the {average}.", *small),
        answer(
            "cv_errors",
            errors,
            8,
            "This rests on questions 2 and 3. Use 1 to 8 harmonics, and do not shuffle the rows.",
        )
        + choice(
            "best_harmonics",
            best,
            range(1, 9),
            4,
            "It has the lowest error. np.argmin counts from 0, and the harmonics count from 1.",
        ),
        weigh.example([[1.0], [1.0], [1.0]], [1.0, 2.0, 6.0], [0.0, 2.0, 8.0], 1.0)
        + weigh.trial(8, "Divide each row by its g, not by g squared.", *small, skies, 0.8, part=0)
        + weigh.trial(
            6,
            "a is the root mean square of the residuals, each divided by its g.",
            *small,
            skies,
            1.3,
            part=1,
        ),
        answer(
            "log_likelihoods",
            scores,
            7,
            "This rests on questions 2 and 5. Keep every term, including each -log(sigma_i).",
            {
                "You left out the constant, which is -log(2 pi) / 2 for each reading.": np.add(
                    scores, len(y) * np.log(2 * np.pi) / 2
                )
            },
        )
        + choice("best_power", powers[law], powers, 3, "It has the highest log-likelihood.")
        + answer(
            "drift_error",
            standard_error,
            6,
            "This rests on questions 2 and 5. Divide row i by the whole of sigma_i = a g_i.",
            {"That is the weight's variance. Take its square root.": standard_error**2},
        ),
    ]
    return {"time": t, "brightness": y, "sky": sky}, questions


def _neighbours(rng: np.random.Generator, values: Values) -> tuple[Table, list[list[Case]]]:
    centre, rows = between(rng, 0.3, 1.2, 2), between(rng, 16, 26)
    noise = between(rng, 1, 2, 1)
    penalties = [round(between(rng, 1, 3, 1) * 10.0**power, 3) for power in range(-2, 4)]
    values.update(centre=centre, rows=rows, noise=noise, penalties=penalties)

    def ridge_predict(X: Array, y: Array, X_new: Array, penalty: float) -> Array:
        scaler = StandardScaler().fit(X)
        Z, Z_new = scaler.transform(X), scaler.transform(X_new)
        fit = Ridge(alpha=penalty).fit(Z, y - centre * Z.sum(axis=1))
        return fit.predict(Z_new) + centre * Z_new.sum(axis=1)

    haze = rng.normal(size=(70, 1)) + 0.3 * rng.normal(size=(70, 12))
    X = (rng.uniform(50, 200, 12) + rng.uniform(2, 9, 12) * haze).round(2)
    weights = centre + pick(rng, 0.2, 0.6, 2) * rng.normal(size=12)
    y = (haze @ weights + noise * rng.normal(size=70)).round(2)
    misses = [y[rows:] - ridge_predict(X[:rows], y[:rows], X[rows:], p) for p in penalties]
    errors = np.sqrt(np.mean(np.square(misses), axis=1))
    best = clear_winner(-np.log(errors), 0.01)
    require(0 < best < 5)

    inputs = (rng.normal(size=(14, 3)) * [1, 5, 20] + 10).round(2)
    trial = inputs[:10], rng.normal(size=10).round(2), inputs[10:]
    ridge = Function(ridge_predict)
    questions = [
        ridge.example([[1.0], [3.0]], [2.0, 8.0], [[2.0], [5.0]], 2.0)
        + ridge.trial(
            6,
            "Under a huge penalty, the weights are the prior's mean. Standardise the new rows "
            "as you did the training rows.",
            *trial,
            1e8,
        )
        + ridge.trial(
            6,
            "In terms of v, the targets are what the prior's mean leaves unexplained.",
            *trial,
            7.0,
        ),
        answer(
            "validation_errors",
            errors,
            6,
            f"This rests on question 7. Fit to the first {rows} rows alone.",
            {"Those are the mean squared errors. Take their square roots.": errors**2},
        )
        + choice("best_penalty", penalties[best], penalties, 2, "It has the lowest error.")
        + answer(
            "prior_std",
            noise / np.sqrt(penalties[best]),
            4,
            "The penalty is the prior's precision divided by the noise's.",
            {"That is the prior's variance.": noise**2 / penalties[best]},
        ),
    ]
    return {"error": y, **{f"star{j + 1}": X[:, j] for j in range(12)}}, questions
