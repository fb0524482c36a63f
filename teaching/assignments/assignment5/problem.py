"""The numbers, data and tests of assignment 5.

No expected answer uses backpropagation: the gradients come from complex-step differentiation of
the objectives, and the prior's moments from quadrature.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from scipy import special, stats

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

WIDTH, ROWS, BATCH, STEPS = 6, 60, 10, 900
WEIGHTS = 3 * WIDTH + 1
NETWORKS = "ABCDE"
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "tanh": np.tanh,
    "bump": lambda z: np.exp(-(z**2) / 2),
    "algebraic": lambda z: z / np.sqrt(1 + z**2),
}


class Model:
    """One seed's network, noise and prior. The methods are named as the student's functions are."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.activation, self.gain = pick(rng, *ACTIVATIONS), between(rng, 1.1, 1.9, 2)
        self.noise, self.kl_weight = between(rng, 0.15, 0.3, 2), between(rng, 0.3, 0.9, 2)
        self.scales = rng.uniform([1, 0.8, 1.5, 0.5], [2, 1.6, 2.5, 1]).round(1)
        self.softplus = pick(rng, True, False)

    def hidden(self, z: Array) -> Array:
        return ACTIVATIONS[self.activation](self.gain * z)

    def units(self, w: Array, x: Array) -> Array:
        """Each hidden unit's part of the output, of shape (..., N, J)."""
        a, b, c = np.split(w[..., None, :-1], 3, axis=-1)
        return c * self.hidden(a * x[:, None] + b)

    def network(self, w: Array, x: Array) -> Array:
        return self.units(w, x).sum(axis=-1) + w[..., -1:]

    def std(self, r: Array) -> Array:
        return np.log(1 + np.exp(r)) if self.softplus else np.exp(r)

    def log_likelihood(self, w: Array, x: Array, y: Array) -> Array:
        return -np.sum((y - self.network(w, x)) ** 2, axis=-1) / (2 * self.noise**2)

    def likelihood_gradient(self, w: Array, x: Array, y: Array) -> Array:
        return _gradient(lambda w: self.log_likelihood(w, x, y), w)

    def elbo_gradient(
        self, m: Array, r: Array, x: Array, y: Array, n_rows: int, epsilon: Array
    ) -> tuple[Array, ...]:
        width = len(m) // 3
        prior = np.repeat(self.scales / [1, 1, np.sqrt(width), 1], [width] * 3 + [1])

        def bound(both: Array) -> Array:
            m, r = np.split(both, 2, axis=-1)
            s = self.std(r)
            kl = np.sum(np.log(prior / s) + (s**2 + m**2) / (2 * prior**2) - 0.5, axis=-1)
            fit = n_rows / len(x) * self.log_likelihood(m + s * epsilon, x, y)
            return fit - self.kl_weight * kl

        return tuple(np.split(_gradient(bound, np.concatenate([m, r])), 2))

    def predictive(self, draws: Array, x: Array, y: Array) -> tuple[Array, ...]:
        outputs = self.network(draws, x)
        densities = stats.norm.logpdf(y, outputs, self.noise)
        log_density = special.logsumexp(densities, axis=0, b=1 / len(draws))
        return outputs.mean(axis=0), np.hypot(outputs.std(axis=0), self.noise), log_density


def _gradient(function: Callable[[Array], Array], point: Array) -> Array:
    """The imaginary part of f(x + ih) is h f'(x), to the last digit, when h is tiny."""
    return function(point + 1e-20j * np.eye(len(point))).imag / 1e-20


def draw(rng: np.random.Generator) -> Problem:
    model = Model(rng)
    values: Values = dict(vars(model))
    x = rng.permutation(np.append(rng.uniform(-2, -0.5, 30), rng.uniform(0.5, 2, 30))).round(2)
    x_test = np.sort(rng.uniform(-2.4, 2.4, 40)).round(2)
    height, peak, tilt = rng.uniform([0.8, -1.4, 0.3], [1.5, 1.4, 0.7])
    y, y_test = (
        (height / (1 + 3 * (t - peak) ** 2) + tilt * t + rng.normal(0, model.noise, len(t))).round(
            2
        )
        for t in (x, x_test)
    )
    by_hand, prior = _by_hand(rng, values), _prior(rng, model, values)
    networks, dropout = _dropout(rng, model, values, (x, y), (x_test, y_test))
    tables, training = _training(rng, model, values, (x, y), (x_test, y_test))
    tables["dropout"] = networks
    tables["pump"] = {"speed": x, "vibration": y}
    tables["held_out"] = {"speed": x_test, "vibration": y_test}

    w, wide = rng.normal(size=10).round(2), rng.normal(size=(5, 16)).round(2)
    # With one unit or one row, the examples would pass a wrong order, or a missing J or B.
    tiny, pair = [1.0, -1.0, -0.5, 0.2, 2.0, 1.0, 0.5], ([0.5, -1.0], [1.0, 2.0])
    batch = x[:4], y[:4]
    belief = w / 2, rng.normal(-1.5, 0.3, 10).round(2)
    still = w * np.repeat([1, 1, 0, 0], [3, 3, 3, 1]), np.full(10, -20.0)
    epsilon = rng.normal(size=10).round(2)
    forward, back, bound, average = functions(
        model.network, model.likelihood_gradient, model.elbo_gradient, model.predictive
    )
    in_m = "Check question 4, the factor N / B, and that the prior of c depends on J."
    in_r = "Once the gradient in m is right, check the factor epsilon and the slope of s in r."
    questions = [
        by_hand,
        forward.example(tiny, pair[0])
        + forward.trial(4, "Check the activation, and the output's bias.", w[:4], x[:5])
        + forward.trial(4, "The order is all a, all b, all c, and then c_0.", wide[0], x[:5]),
        prior,
        back.example(tiny, *pair)
        + back.trial(6, "These entries are for c and c_0. Check the sign.", w, *batch, part="6:")
        + back.trial(8, "These entries are for a and b. Check g'.", w, *batch, part=":6"),
        bound.example(tiny, [-1.0] * 7, *pair, 6, [1.0, 0.0, -1.0, 0.5, -0.5, 0.0, 1.0])
        + bound.trial(4, "Only the KL term counts here.", *still, *batch, 20, epsilon, part="0][:6")
        + bound.trial(6, in_m, *belief, *batch, 20, epsilon, part=0)
        + bound.trial(8, in_r, *belief, *batch, 20, epsilon, part=1),
        average.example([tiny, [1.0, 0.5, 0.0, 0.0, 1.0, 1.0, 0.0]], *pair)
        + average.trial(2, "Average the outputs, not the weights.", wide, *batch, part=0)
        + average.trial(4, "Add the noise's variance.", wide, *batch, part=1)
        + average.trial(4, "Take the logarithm of the average density.", wide / 4, *batch, part=2)
        + average.trial(2, "These densities underflow.", wide, x[:2], np.full(2, 30.0), part=2),
        training,
        dropout,
    ]
    return Problem(values, tables, questions)


def _by_hand(rng: np.random.Generator, values: Values) -> list[Case]:
    units, weights = rng.integers(1, 5, 3), rng.choice([-3, -2, -1, 1, 2, 3, 4], 3, replace=False)
    rate = pick(rng, 0.1, 0.2, 0.25, 0.4, 0.5)
    mean, std, prior = between(rng, 1, 4), pick(rng, 0.1, 0.2, 0.25, 0.5), between(rng, 2, 5)
    values.update(hand_units=units, hand_weights=weights, hand_rate=rate)
    values.update(hand_mean=mean, hand_std=std, hand_prior=prior)
    coins = np.array(list(product([0, 1], repeat=3)))
    chances = stats.bernoulli(1 - rate).pmf(coins).prod(axis=1)
    outputs = coins @ (units * weights) / (1 - rate)
    variance = chances @ (outputs - chances @ outputs) ** 2
    q, p = stats.norm(mean, std), stats.norm(0, prior)
    kl = -q.entropy() - np.mean(p.logpdf([mean - std, mean + std]))  # exact for a quadratic
    return [
        *answer(
            "hand_variance",
            variance,
            4,
            "Find the variance of one mask. The masks are independent, so variances add.",
            {"A unit that is kept is also divided by 1 - δ.": variance * (1 - rate) ** 2},
        ),
        *answer("hand_kl", kl, 4, "The prior's precision is one over its variance."),
    ]


def _prior(rng: np.random.Generator, model: Model, values: Values) -> list[Case]:
    near, far = -between(rng, 0.1, 0.9, 1), between(rng, 0.5, 2, 1)
    values.update(near=near, far=far)
    z = np.linspace(-6, 6, 241)
    a, b = np.meshgrid(model.scales[0] * z, model.scales[1] * z)
    mass = special.softmax(-(z[:, None] ** 2 + z**2) / 2).ravel()
    units = model.hidden(np.outer([near, far], a) + b.ravel())
    cov = model.scales[2] ** 2 * (units * mass) @ units.T + model.scales[3] ** 2
    height, change = np.sqrt(cov[1, 1]), np.sqrt(cov[0, 0] + cov[1, 1] - 2 * cov[0, 1])
    return [
        case
        for name, std, hint in [
            ("prior_std", height, "The table gives standard deviations, and that of c has a √J."),
            ("change_std", change, "Use one network at both speeds."),
        ]
        for case in answer(name, std, 6, hint, {"That is the variance.": std**2}, 0.04 * std)
    ]


def _training(
    rng: np.random.Generator,
    model: Model,
    values: Values,
    rows: tuple[Array, Array],
    held_out: tuple[Array, Array],
) -> tuple[dict[str, Table], list[Case]]:
    start, normals = (
        rng.normal(0, 0.5, WEIGHTS).round(2),
        rng.normal(size=(STEPS, WEIGHTS)).round(2),
    )
    speeds = np.array([-between(rng, 1, 1.6, 1), 0, between(rng, 2.5, 3.5, 1)])
    values.update(speeds=speeds)
    both = np.array([start, np.full(WEIGHTS, -3.0)])
    first, second = np.zeros((2, *both.shape))
    for step, epsilon in enumerate(normals):
        x, y = (column.reshape(-1, BATCH)[step % (ROWS // BATCH)] for column in rows)
        slope = np.array(model.elbo_gradient(both[0], both[1], x, y, ROWS, epsilon))
        first, second = 0.9 * first + 0.1 * slope, 0.99 * second + 0.01 * slope**2
        size = np.sqrt(second / (1 - 0.99 ** (step + 1))) + 1e-8
        both += 0.03 * (1 - step / STEPS) * first / (1 - 0.9 ** (step + 1)) / size
    draws = both[0] + model.std(both[1]) * normals
    require(np.std(rows[1] - model.network(draws, rows[0]).mean(axis=0)) < 1.4 * model.noise)
    epistemic = model.network(draws, speeds).std(axis=0)
    values.update(gap_ratio=round(epistemic[1] / epistemic[0], 1))
    score = model.predictive(draws, *held_out)[2].mean()
    tables = {
        "start": {"m": start},
        "normals": {f"e{j}": normals[:, j] for j in range(WEIGHTS)},
    }
    return tables, [
        *answer(
            "epistemic_stds",
            epistemic,
            7,
            "If questions 2, 4 and 5 are right, check that each draw is m + s * a row of normals.",
            {"You included the noise.": np.hypot(epistemic, model.noise)},
            within=0.02 * epistemic.min(),
        ),
        *answer(
            "test_score",
            score,
            7,
            "If epistemic_stds and question 6 are right, average the 40 held-out log densities.",
            {"That is the sum, and not the average.": score * len(held_out[0])},
            within=0.003,
        ),
    ]


def _dropout(
    rng: np.random.Generator,
    model: Model,
    values: Values,
    rows: tuple[Array, Array],
    held_out: tuple[Array, Array],
) -> tuple[Table, list[Case]]:
    rates = rng.permutation(np.array([0.01, 0.05, 0.12, 0.3, 0.55]) * rng.uniform(0.7, 1.3)).round(
        3
    )
    values.update(rates=rates)
    networks, scores = [], []
    for rate in rates:
        inner = rng.normal(0, 1.5, 40)
        Phi = model.units(np.concatenate([inner, np.ones(21)]), rows[0])
        mask_variance = stats.bernoulli(1 - rate).var() / (1 - rate) ** 2
        # On average, training under dropout is ridge regression with these penalties.
        penalties = np.append(mask_variance * np.sum(Phi**2, axis=0) + 0.01, 0)
        Phi = np.column_stack([Phi, np.ones(ROWS)])
        outer = np.linalg.solve(Phi.T @ Phi + np.diag(penalties), Phi.T @ rows[1])
        w = np.append(inner, outer).round(3)
        variance = mask_variance * np.sum(model.units(w, held_out[0]) ** 2, axis=1) + model.noise**2
        forecast = stats.norm(model.network(w, held_out[0]), np.sqrt(variance))
        networks.append(w)
        scores.append(forecast.logpdf(held_out[1]).mean())
    best = clear_winner(scores, 0.03)
    return dict(zip(NETWORKS, networks, strict=True)), [
        *answer(
            "dropout_scores",
            scores,
            11,
            "At each speed, the variance is that of question 1 plus that of the noise.",
            within=0.003,
        ),
        *choice("best_network", NETWORKS[best], NETWORKS, 3, "It has the highest score."),
    ]
