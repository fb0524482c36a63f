"""The numbers, data and tests of assignment 3. The expected answers come from scikit-learn."""

from typing import Any

import numpy as np
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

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

Values = dict[str, Any]
Table = dict[str, Array]

WEATHER = ["sunshine", "warmth", "wind", "humidity"]


def draw(rng: np.random.Generator) -> Problem:
    values: Values = {}
    by_hand = _by_hand(rng, values)
    melt, relevance = _melt(rng, values)
    tables, survey = _survey(rng, values)
    return Problem(values, tables | {"melt": melt}, [by_hand, *survey, relevance])


def _by_hand(rng: np.random.Generator, values: Values) -> list[Case]:
    prior, shared, noise = between(rng, 5, 9), between(rng, 1, 4), between(rng, 1, 3)
    y, cross = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4, 5], 2, False), rng.choice(4, 2, False) + 1
    values.update(hand_prior=prior, hand_shared=shared, hand_noise=noise, hand_y=y, cross=cross)
    joint = np.array([[prior, *cross], [cross[0], prior, shared], [cross[1], shared, prior]])
    require(np.linalg.eigvalsh(joint).min() > 0.1)
    joint += np.diag([0, noise, noise])
    precision = np.linalg.inv(joint)
    variance = 1 / precision[0, 0]
    evidence = stats.multivariate_normal(cov=joint[1:, 1:]).logpdf(y)
    return [
        *answer(
            "hand_mean",
            -variance * precision[0, 1:] @ y,
            3,
            "Add the noise's variance to K's diagonal, and keep four significant figures.",
        ),
        *answer(
            "hand_variance",
            variance,
            3,
            "Subtract what the two targets explain from the prior variance.",
            {"The question is about f, so leave out the new point's noise.": variance + noise},
        ),
        *answer(
            "hand_log_evidence",
            evidence,
            4,
            "Add the data-fit term, the complexity term and the constant.",
            {"You left out the constant.": evidence + np.log(2 * np.pi)},
        ),
    ]


def _survey(rng: np.random.Generator, values: Values) -> tuple[dict[str, Table], list[list[Case]]]:
    family, offset = pick(rng, "matern3", "matern5", "rational"), between(rng, 4, 15)
    shape, top, fall = between(rng, 0.6, 2.5, 1), between(rng, 160, 260), between(rng, 4, 12)
    values.update(family=family, offset=offset, shape=shape, top=top, fall=fall)

    def covariance(amplitude: float, length: float) -> kernels.Kernel:
        if family == "rational":
            correlation = kernels.RationalQuadratic(length, shape, alpha_bounds="fixed")
        else:
            correlation = kernels.Matern(length, nu=1.5 if family == "matern3" else 2.5)
        return amplitude**2 * correlation + kernels.ConstantKernel(offset**2, "fixed")

    def fitted(x: Array, y: Array, amplitude: float, length: float, noise: float) -> Any:
        whole = covariance(amplitude, length) + kernels.WhiteKernel(noise**2)
        process = GaussianProcessRegressor(whole, alpha=0, optimizer=None)
        return process.fit(x[:, None], y - (top - fall * x))

    def kernel(x_a: Array, x_b: Array, amplitude: float, length: float) -> Array:
        return covariance(amplitude, length)(x_a[:, None], x_b[:, None])

    def posterior(
        x: Array, y: Array, x_new: Array, amplitude: float, length: float, noise: float
    ) -> tuple[Array, Array]:
        mean, cov = fitted(x, y, amplitude, length, noise).predict(x_new[:, None], return_cov=True)
        return top - fall * x_new + mean, cov - noise**2 * np.eye(len(x_new))

    def log_evidence(x: Array, y: Array, amplitude: float, length: float, noise: float) -> float:
        return fitted(x, y, amplitude, length, noise).log_marginal_likelihood_value_

    def evidence_gradient(
        x: Array, y: Array, amplitude: float, length: float, noise: float
    ) -> Array:
        process = fitted(x, y, amplitude, length, noise)
        _, slopes = process.log_marginal_likelihood(process.kernel_.theta, eval_gradient=True)
        return slopes * [2, 1, 2]  # scikit-learn's are in the logarithms of the variances

    base = rng.uniform([9, 0.25, 0.8], [13, 0.4, 1.3])
    amplitudes, lengths, noises = (base[:, None] * 2.0 ** np.arange(4)).round(2)
    truth = amplitudes[pick(rng, 1, 2)], lengths[pick(rng, 1, 2)], noises[pick(rng, 1, 2)]
    gap = between(rng, 3, 6, 1)
    x = np.sort(rng.uniform(0, 8.5, 45)).round(2)
    x = np.where(x < gap, x, x + 1.5).round(2)
    again = np.linspace(0.2, 9.8, 49).round(2)
    both = np.concatenate([x, again])
    factor = np.linalg.cholesky(kernel(both, both, *truth[:2]) + truth[2] ** 2 * np.eye(94))
    y, y_again = np.split((top - fall * both + factor @ rng.normal(size=94)).round(1), [45])

    used = tuple(round(setting * rng.uniform(0.85, 1.15), 2) for setting in truth)
    y_again[rng.integers(3, 46)] += pick(rng, -1, 1) * round(rng.uniform(7, 9) * truth[2])
    misses, variances = np.empty(49), np.empty(49)
    for i in range(49):
        others = np.arange(49) != i
        mean, cov = posterior(again[others], y_again[others], again[[i]], *used)
        misses[i], variances[i] = y_again[i] - mean[0], cov[0, 0]
    scores = misses / np.sqrt(variances + used[2] ** 2)
    noiseless = misses / np.sqrt(variances)
    wrong = clear_winner(np.abs(scores), 0.7)
    require(0 < wrong < 48 and (scores[[wrong - 1, wrong + 1]] * scores[wrong] < 0).all())

    settings = [(a, length, n) for a in amplitudes for length in lengths for n in noises]
    evidences = [log_evidence(x, y, *setting) for setting in settings]
    best = clear_winner(evidences, 0.3)
    start = round(gap - rng.uniform(0.2, 1), 1)
    stop = round(start + rng.uniform(2, 3), 1)
    mean, cov = posterior(x, y, np.linspace(start, stop, 41), *used)
    values.update(amplitudes=amplitudes, lengths=lengths, noises=noises, start=start, stop=stop)
    values.update(used=list(used))

    rows, new = (x[::5], y[::5] + rng.normal(size=9).round(1)), rng.uniform(0, 10, 4).round(2)
    setting = between(rng, 10, 20, 1), between(rng, 1.2, 2, 2), between(rng, 3, 6, 1)
    tiny = [1.0, 2.0], [top + 5.0, top - 30.0]
    k, condition, score, slope = functions(kernel, posterior, log_evidence, evidence_gradient)
    questions = [
        k.example([0.0, 1.0], [0.0, 1.0, 3.0], 10.0, 2.0)
        + k.trial(3, "At distance 0, the two variances add.", new[:1], new[:1], *setting[:2])
        + k.trial(5, "Use the distance, which is never negative.", rows[0], new, *setting[:2]),
        condition.example(*tiny, [1.5, 4.0], 10.0, 2.0, 3.0)
        + condition.trial(7, "Subtract m(x), and add it back.", *rows, new, *setting, part=0)
        + condition.trial(7, "This is the covariance of f alone.", *rows, new, *setting, part=1),
        score.example(*tiny, 10.0, 2.0, 3.0)
        + score.trial(4, "Subtract m(x), and keep the constant.", x[:1], y[:1], *setting)
        + score.trial(
            6,
            "Both terms use K plus the noise, and the data-fit term uses y - m(x).",
            *rows,
            *setting,
        ),
        answer(
            "best_setting",
            settings[best],
            6,
            "The order is amplitude, length, noise. This needs a right log_evidence.",
        )
        + answer(
            "best_log_evidence",
            evidences[best],
            4,
            "Use all 45 soundings. This needs a right log_evidence.",
        ),
        slope.example(*tiny, 10.0, 2.0, 3.0)
        + slope.trial(
            4,
            "Differentiate in the log of the amplitude. The kernel's constant term has no slope.",
            *rows,
            *setting,
            part=0,
        )
        + slope.trial(4, "Differentiate in the log of the length.", *rows, *setting, part=1)
        + slope.trial(4, "The noise's variance is the square of `noise`.", *rows, *setting, part=2),
        answer(
            "average_mean",
            mean.mean(),
            4,
            "Average the posterior mean, m(x) included, under the published setting.",
        )
        + answer(
            "average_std",
            np.sqrt(cov.mean()),
            8,
            "The variance of a sum is the sum of all the covariances.",
            {
                "You treated the 41 values as independent.": np.sqrt(np.trace(cov)) / 41,
                "You averaged the standard deviations.": np.sqrt(np.diag(cov)).mean(),
                "That is the variance. Take its square root.": cov.mean(),
            },
        ),
        answer(
            "loo_scores",
            scores,
            9,
            "Use the published setting and m(x), and leave out one sounding at a time.",
            {
                "You left out the noise of the sounding that is predicted.": noiseless,
                "The signs are reversed. Subtract the prediction from the sounding.": -scores,
            },
        )
        + choice(
            "wrong_row", wrong, range(49), 3, "Take the score furthest from 0, and count from 0."
        ),
    ]
    tables = {"survey": {"km": x, "metres": y}, "second": {"km": again, "metres": y_again}}
    return tables, questions


def _melt(rng: np.random.Generator, values: Values) -> tuple[Table, list[Case]]:
    amplitude, noise = between(rng, 4, 9, 1), between(rng, 0.5, 1, 2)
    lengths = rng.uniform(1.2, 2.6, 4).round(1)
    values.update(melt_amplitude=amplitude, melt_noise=noise, melt_lengths=lengths)
    X = rng.normal(size=(60, 4)).round(2)

    def targets(columns: Array) -> Any:
        K = amplitude**2 * kernels.RBF(lengths[columns])(X[:, columns])
        return K + noise**2 * np.eye(60)

    rest = [np.delete(np.arange(4), d) for d in range(4)]
    y = (np.linalg.cholesky(targets(pick(rng, *rest))) @ rng.normal(size=60)).round(2)
    full, *reduced = (
        stats.multivariate_normal(cov=targets(columns)).logpdf(y)
        for columns in [np.arange(4), *rest]
    )
    gains = np.array(reduced) - full
    useless = clear_winner(gains, 5)
    require(gains[useless] > 2 and np.sort(gains)[-2] < -2)
    return {**dict(zip(WEATHER, X.T, strict=True)), "melt": y}, [
        *answer(
            "evidence_changes",
            gains,
            9,
            "Switch off one input at a time, with the other three on, and keep the noise.",
            {"The signs are reversed. Subtract the value with all four inputs on.": -gains},
        ),
        *choice("useless_input", WEATHER[useless], WEATHER, 3, "Dropping it raises the evidence."),
    ]
