"""Every number of the worked answers, over many seeds, against another way to compute it.

Each function here takes what the student is given, and uses the companion, SciPy or a numerical
method. It must return every answer that the question's ``solve`` does.
"""

import itertools
from fractions import Fraction
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import linalg, optimize, stats
from sklearn.dummy import DummyRegressor

from companion import Conformal, LeastSquares
from companion.linear import conjugate, variational
from companion.linear.gaussian import Gaussian
from companion.linear.penalized import ridge
from teaching.exams import EXAMS
from teaching.exams.question import choose_numbers

SEEDS = range(30)
QUESTIONS = sorted({name for exam in EXAMS.values() for name in exam.questions})


def floats(value):
    if isinstance(value, dict):
        return {key: floats(entry) for key, entry in value.items()}
    return value if isinstance(value, str) else np.array(value, dtype=float)[()]


def adjugate(matrix):
    return linalg.inv(matrix) * linalg.det(matrix)


def slope(function, at):
    return (function(at + 1e-5) - function(at - 1e-5)) / 2e-5


def lowest(function):
    """The positive number at which a function is lowest."""
    return np.exp(optimize.minimize_scalar(lambda u: function(np.exp(u))).x)


def spring(g):
    line, Phi = stats.linregress(g.x, g.y), np.vander(g.x, increasing=True, N=2)
    model = LeastSquares().fit(g.x[:, None], g.y)
    fitted = model.predict(g.x[:, None])
    r = g.y - fitted
    return dict(
        gram=Phi.T @ Phi,
        moment=[g.y.sum(), g.x @ g.y],
        det=16 * g.x.var(),
        adjugate=adjugate(Phi.T @ Phi),
        w=[line.intercept, line.slope],
        fitted=fitted,
        r=r,
        squares=r @ r,
        noise=model.noise_std_**2,
        likeliest_noise=stats.norm.fit(r, floc=0)[1] ** 2,
        slope_variance=line.stderr**2,
        error=line.stderr,
        ratio=LeastSquares(fit_intercept=False).fit(g.x[:, None], g.y, y_std=g.x**0.5).coef_[0],
    )


def thermometers(g):
    Phi = linalg.cholesky(g.gram)
    y = linalg.solve(Phi.T, g.moment)
    w, shrunk = linalg.lstsq(Phi, y)[0], ridge(Phi, y, g.penalty)
    penalised = g.gram + g.penalty * np.eye(2)

    def distance(variance):
        return linalg.norm(conjugate.posterior(Gaussian([0, 0], variance), Phi, y, g.sigma).mean)

    variance = optimize.brentq(lambda v: distance(v) - linalg.norm(shrunk), 0.01, 100)
    return dict(
        det=linalg.det(g.gram),
        adjugate=adjugate(g.gram),
        w=w,
        penalised=penalised,
        penalised_det=linalg.det(penalised),
        penalised_adjugate=adjugate(penalised),
        ridge=shrunk,
        xi=linalg.eigvalsh(g.gram)[::-1],
        factors=[shrunk.sum() / w.sum(), np.diff(shrunk)[0] / np.diff(w)[0]],
        prior_variance=variance,
        prior_std=variance**0.5,
    )


def parcels(g):
    posterior = conjugate.posterior(Gaussian([0, 0], g.prior_variance), g.Phi, g.y, g.noise**0.5)
    forecast = conjugate.predictive(posterior, np.ones((1, 2)), g.noise**0.5)
    precision = linalg.inv(posterior.cov)
    return dict(
        alpha=1 / g.prior_variance,
        beta=1 / g.noise,
        gram=sum(np.outer(row, row) for row in g.Phi),
        moment=g.y @ g.Phi,
        precision=precision,
        det=linalg.det(precision),
        adjugate=adjugate(precision),
        Sigma=posterior.cov,
        mu=posterior.mean,
        mean=forecast.mean[0],
        epistemic=forecast.epistemic_std[0] ** 2,
        variance=forecast.std[0] ** 2,
        reach=1.96 * forecast.std[0],
    )


def drift(g):
    """In weight space: the clock's error is the sum of one independent step for each day."""
    Phi, new = np.tri(8)[g.x.astype(int) - 1], np.tri(8)[int(g.new) - 1]
    prior = Gaussian(np.zeros(8), g.rate)
    steps, *units = (conjugate.posterior(prior, Phi, y, g.noise**0.5) for y in (g.y, *np.eye(2)))
    Sigma_y = Phi @ prior.cov @ Phi.T + g.noise * np.eye(2)
    more = g.rows * g.growth
    return dict(
        K=Phi @ prior.cov @ Phi.T,
        Sigma_y=Sigma_y,
        k=Phi @ prior.cov @ new,
        prior=new @ prior.cov @ new,
        det=linalg.det(Sigma_y),
        adjugate=adjugate(Sigma_y),
        shares=[new @ unit.mean for unit in units],
        mean=new @ steps.mean,
        explained=new @ (prior.cov - steps.cov) @ new,
        variance=new @ steps.cov @ new,
        more_rows=more,
        more_seconds=g.seconds / g.rows**3 * more**3,
        more_memory=more**2 / g.rows**2,
    )


def repeats(g):
    ones = np.ones((2, 1))

    def evidence(signal, noise):
        return conjugate.log_evidence(Gaussian([0], signal), ones, g.y, noise**0.5)

    Sigma_y = {name: np.full((2, 2), g.signal[name]) + g.noise[name] * np.eye(2) for name in "AB"}
    evidences = {name: evidence(g.signal[name], g.noise[name]) for name in "AB"}
    posterior = conjugate.posterior(Gaussian([0], g.signal["A"]), ones, g.y, g.noise["A"] ** 0.5)
    best = optimize.minimize(lambda u: -evidence(*np.exp(u)), [2, 1], jac="3-point", tol=1e-8).x
    return dict(
        Sigma_y=Sigma_y,
        det={name: linalg.det(matrix) for name, matrix in Sigma_y.items()},
        adjugate={name: adjugate(matrix) for name, matrix in Sigma_y.items()},
        square={name: g.y @ linalg.solve(matrix, g.y) for name, matrix in Sigma_y.items()},
        evidence=evidences,
        winner="A" if evidences["A"] > evidences["B"] else "B",
        precision=1 / posterior.cov[0, 0],
        mean=posterior.mean[0],
        variance=posterior.cov[0, 0],
        best_signal=np.exp(best[0]),
        best_noise=np.exp(best[1]),
        relative=g.lengths / g.spreads,
        least=np.argmax(np.exp(-((g.spreads / g.lengths) ** 2) / 2)),
    )


def wells(g):
    def density(w):
        return np.exp(-np.polyval([1, 0, -2 * g.well, 0, g.well**2], w) / g.scale)

    moves, w = [], g.start
    for step, uniform in zip(g.steps, g.uniforms, strict=True):
        here, there = density(w), density(w + step)
        moves.append([w, w + step, -np.log(here), -np.log(there), min(1, there / here)])
        w += step * (uniform * here < there)
        moves[-1].append(w)
    kick, glide = np.array([[1, 0], [-g.h * g.stiffness / 2, 1]]), np.array([[1, g.h], [0, 1]])
    start = np.array([g.position, g.velocity])
    end = kick @ glide @ kick @ start
    joint = stats.multivariate_normal([0, 0], [1 / g.stiffness, 1])
    factor = np.sum(g.rho ** np.abs(np.arange(-500, 501)))
    return dict(
        moves=moves,
        average=np.mean(moves, axis=0)[-1],
        half=(kick @ start)[1],
        end=end[0],
        end_velocity=end[1],
        total=joint.logpdf([0, 0]) - joint.logpdf(start),
        end_total=joint.logpdf([0, 0]) - joint.logpdf(end),
        acceptance=joint.pdf(end) / joint.pdf(start),
        factor=factor,
        effective=g.draws / factor,
        error=(g.std**2 * factor / g.draws) ** 0.5,
    )


def mean_field(g):
    posterior = Gaussian([0, 0], linalg.inv(g.precision))
    q = variational.mean_field(posterior)
    return dict(
        det=linalg.det(g.precision),
        adjugate=adjugate(g.precision),
        Sigma=posterior.cov,
        variances=np.diag(q.cov),
        gap=variational.kl_divergence(q, posterior),
        true_sum=linalg.norm(posterior.root.sum(axis=0)) ** 2,
        q_sum=linalg.norm(q.root.sum(axis=0)) ** 2,
        shared_variance=lowest(lambda v: variational.kl_divergence(Gaussian([0, 0], v), posterior)),
        gap_a=g.evidence_a - g.bound_a,
        decided=all(g.bound_b + gap > g.evidence_a for gap in (0, 100)),
    )


def network(g):
    def output(a, mask=1):
        return np.sum(g.c * mask * np.clip(a * g.x + g.b, 0, None))

    def gradient(function):
        return [slope(lambda t, unit=unit: function(g.a + t * unit), 0) for unit in np.eye(3)]

    def dropout_variance(rate):
        coins = np.array(list(itertools.product([0, 1], repeat=3)))
        chances = np.where(coins, 1 - rate, rate).prod(axis=1)
        return np.cov([output(g.a, z) for z in coins / (1 - rate)], aweights=chances, ddof=0)

    grid = np.linspace(-20, 30, 501)
    mixture = stats.norm.pdf(grid[:, None], g.outputs, g.noise**0.5).mean(axis=1)
    disputed = np.ptp(g.chances, axis=1).argmax()
    masks = np.array([g.chances[disputed], 1 - g.chances[disputed]])
    return dict(
        sums=np.polyval([g.a, g.b], g.x),
        hidden=np.clip(g.a * g.x + g.b, 0, None),
        f=output(g.a),
        r=g.y - output(g.a),
        slopes=gradient(output),
        gradient=gradient(lambda a: -stats.norm.logpdf(g.y, output(a), g.noise**0.5)),
        mean=np.average(grid, weights=mixture),
        epistemic=g.outputs.var(),
        variance=np.cov(grid, aweights=mixture, ddof=0),
        squares=dropout_variance(0.5),
        mask_variance=stats.bernoulli.var(1 - g.rate) / (1 - g.rate) ** 2,
        dropout_variance=dropout_variance(g.rate),
        disputed=disputed,
        average=g.chances[1 - disputed, 0],
        total_entropy=stats.entropy(masks.mean(axis=1)),
        entropies=stats.entropy(masks),
        information=stats.entropy(masks, masks.mean(axis=1, keepdims=True)).mean(),
    )


def backprop(g):
    def kl(m, s):
        return variational.kl_divergence(Gaussian([m], s**2), Gaussian([0], 1 / g.alpha))

    def fit(w):
        return g.rows * stats.norm.logpdf(g.y, w * g.x).mean()

    w = g.m + g.s * g.epsilon
    return dict(
        kl=kl(g.m, g.s),
        w=w,
        r=g.y - w * g.x,
        factor=g.rows / len(g.x),
        G=slope(fit, w),
        by_m=slope(lambda m: fit(m + g.s * g.epsilon) - kl(m, g.s), g.m),
        by_s=slope(lambda s: fit(g.m + s * g.epsilon) - kl(g.m, s), g.s),
    )


def deliveries(g):
    X, z = np.zeros((len(g.stds), 1)), g.errors / g.stds
    zero = DummyRegressor(strategy="constant", constant=0).fit(X, z)
    conformal = Conformal(zero).fit(X, z)
    threshold = conformal.threshold(g.percent / 100)
    mean, variance = stats.binom.stats(g.tested, 0.9)
    return dict(
        scores=np.sort(conformal.scores_),
        rank=(len(z) + 1) * g.percent / 100,
        k=np.sum(conformal.scores_ <= threshold),
        threshold=threshold,
        interval=g.new_mean + g.new_std * np.ravel(conformal.interval(X[:1], g.percent / 100)),
        share=g.hits / g.tested,
        error=variance**0.5 / g.tested,
        shortfall=(mean - g.hits) / variance**0.5,
    )


def is_exact_and_short(value):
    entries = np.array(list(value.values()) if isinstance(value, dict) else value, dtype=object)
    return all(isinstance(each, int | Fraction) and 100 * each % 1 == 0 for each in entries.flat)


def assert_same(found, expected, place):
    if isinstance(found, dict):
        assert found.keys() == expected.keys(), place
        for key in found:
            assert_same(found[key], expected[key], f"{place}, {key}")
    elif isinstance(found, str):
        assert found == expected, place
    else:
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-6, err_msg=place)


@pytest.mark.parametrize("name", QUESTIONS)
def test_every_answer_agrees_with_another_method(name):
    different = set()
    for seed in SEEDS:
        given, answers = choose_numbers(name, Random(seed))
        expected = globals()[name](SimpleNamespace(**floats(vars(given))))
        assert_same(floats(vars(answers)), expected, f"{name}, seed {seed}")
        assert all(map(is_exact_and_short, vars(given).values()))
        different.add(repr(answers))
    assert len(different) >= 0.9 * len(SEEDS)
