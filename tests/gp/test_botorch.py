"""``to_botorch`` gives the estimator's own posterior, and BoTorch's optimisers can use it."""

import sys

import gpytorch
import numpy as np
import pytest
import torch

from companion import ExactGP, MultiOutputGP, SparseGP, StochasticGP, suggest

pytest.importorskip("botorch")

from botorch import acquisition
from botorch.acquisition.objective import GenericMCObjective, ScalarizedPosteriorTransform
from botorch.optim import optimize_acqf
from botorch.sampling import SobolQMCNormalSampler

RNG = np.random.default_rng(0)
BOUNDS = np.array([[1000.0, 1600.0], [0.0, 0.01]])
X, NEW = RNG.uniform(*BOUNDS.T, (40, 2)), RNG.uniform(*BOUNDS.T, (6, 2))
F = np.sin(X[:, 0] / 100) + np.cos(400 * X[:, 1] - 2)
Y = F + RNG.normal(0, 0.2, len(X))
COUNTS = RNG.poisson(np.exp(F + 1))
SMALL = {"inducing": 10, "random_state": 0}

MODELS = {
    "exact": lambda: ExactGP().fit(X, 500 + 30 * Y),
    "tiny units": lambda: ExactGP().fit(X, 1e-7 * Y),
    "known errors": lambda: ExactGP().fit(X, Y, y_std=np.linspace(0.05, 0.2, len(X))),
    "log": lambda: ExactGP(warp="log").fit(X, 20 * np.exp(Y)),
    "learned warp": lambda: ExactGP(warp="auto").fit(X, np.sinh(2 * Y)),
    "sparse": lambda: SparseGP(**SMALL).fit(X, 500 + 30 * Y),
    "varying noise": lambda: StochasticGP(heteroscedastic=True, **SMALL).fit(X, 30 * Y),
    "student": lambda: StochasticGP(likelihood="student-t", **SMALL).fit(X, 500 + 30 * Y),
    "counts": lambda: StochasticGP(likelihood="poisson", **SMALL).fit(X, COUNTS),
}


def moments(posterior):
    return posterior.mean.numpy(), posterior.variance.sqrt().numpy()


@pytest.fixture(autouse=True)
def seeded():
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield


@pytest.mark.parametrize("name", MODELS)
def test_the_posterior_is_the_estimators(name):
    gp = MODELS[name]()
    model, ours, rows = gp.to_botorch(), gp.predict_dist(NEW), torch.tensor(NEW)
    assert (name in ("log", "learned warp")) == (gp.warp_ is not None)
    for shaped in (rows, rows.view(2, 3, 2), rows[:, None]):
        mean, std = moments(model.posterior(shaped))
        assert mean.shape == (*shaped.shape[:-1], 1)
        np.testing.assert_allclose(mean.ravel(), ours.mean, rtol=1e-5)
        np.testing.assert_allclose(std.ravel(), ours.epistemic_std, rtol=1e-4)
    if name in ("student", "counts"):
        with pytest.raises(ValueError, match="needs Gaussian noise"):
            model.posterior(rows, observation_noise=True)
    else:
        mean, std = moments(model.posterior(rows, observation_noise=True))
        np.testing.assert_allclose([mean[:, 0], std[:, 0]], [ours.mean, ours.std], rtol=1e-4)
    close = NEW[0] + np.outer([0, 1, 3], [10, 2e-4])
    draws = model.posterior(torch.tensor(close)).rsample(torch.Size([20_000]))[..., 0].numpy()
    own = gp.sample_functions(close, 20_000, random_state=0)
    np.testing.assert_allclose(np.corrcoef(draws.T), np.corrcoef(own.T), atol=0.03)
    assert (abs(draws.mean(axis=0) - own.mean(axis=0)) < 0.05 * own.std(axis=0)).all()


@pytest.mark.parametrize("warp", [None, "log"])
def test_several_outputs_keep_their_units_and_their_correlation(warp):
    outputs = np.column_stack([50 + 5 * Y, 1e-3 * (9 - F + RNG.normal(0, 0.1, len(X)))])
    gp = MultiOutputGP(warp=warp).fit(X, outputs)
    model, rows = gp.to_botorch(), torch.tensor(NEW)
    for noisy in (False, True):
        mean, std = moments(model.posterior(rows.view(2, 3, 2), observation_noise=noisy))
        for t, ours in enumerate(gp.predict_dist(NEW)):
            spread = ours.std if noisy else ours.epistemic_std
            np.testing.assert_allclose(mean[..., t].ravel(), ours.mean, rtol=1e-6)
            np.testing.assert_allclose(std[..., t].ravel(), spread, rtol=1e-4)
    second = model.posterior(rows, output_indices=[1]).mean
    np.testing.assert_allclose(second[:, 0], gp.predict(NEW)[:, 1], rtol=1e-6)
    draws = model.posterior(rows[:1]).rsample(torch.Size([20_000]))[:, 0].numpy()
    own = gp.sample_functions(NEW[:1], 20_000, random_state=0)[:, 0]
    assert np.corrcoef(draws.T)[0, 1] == pytest.approx(np.corrcoef(own.T)[0, 1], abs=0.03)
    first = GenericMCObjective(lambda samples, X=None: samples[..., 0])
    rule = acquisition.qLogExpectedImprovement(model, 55.0, objective=first)
    assert rule(rows[:, None]).argmax() == gp.predict(NEW)[:, 0].argmax()


def test_a_posterior_transform_is_applied():
    model, rows = MODELS["exact"]().to_botorch(), torch.tensor(NEW)
    negated = ScalarizedPosteriorTransform(torch.tensor([-1.0], dtype=torch.float64))
    found = model.posterior(rows, posterior_transform=negated).mean
    np.testing.assert_allclose(found, -model.posterior(rows).mean)


def test_optimize_acqf_and_suggest_find_the_same_point():
    inputs = (X[:15] - BOUNDS[:, 0]) / np.ptp(BOUNDS, axis=1) * [6, 4] + 10
    gp, bounds = ExactGP().fit(inputs, 500 + 30 * Y[:15]), np.array([[10.0, 16], [10, 14]])
    rule = acquisition.LogExpectedImprovement(gp.to_botorch(), gp.predict(inputs).max())
    theirs, value = optimize_acqf(rule, torch.tensor(bounds.T), 1, 4, 128)
    ours = suggest(gp, bounds, random_state=0)
    np.testing.assert_allclose(ours, theirs, atol=0.01)
    assert rule(torch.tensor(ours)).item() == pytest.approx(value.item(), abs=1e-4)


@pytest.mark.parametrize("name", ["exact", "log", "sparse"])
def test_a_noisy_batch_rule_has_gradients(name):
    sampler = SobolQMCNormalSampler(torch.Size([16]), seed=0)
    rule = acquisition.qLogNoisyExpectedImprovement(
        MODELS[name]().to_botorch(), torch.tensor(X[:8]), sampler, prune_baseline=False
    )
    rows = torch.tensor(NEW).view(3, 2, 2).requires_grad_()
    (slopes,) = torch.autograd.grad(rule(rows).sum(), rows)
    step = torch.tensor([1e-3, 0], dtype=torch.float64)
    difference = (rule(rows + step) - rule(rows - step)).detach() / 2e-3
    np.testing.assert_allclose(slopes[..., 0].sum(dim=1), difference, rtol=1e-3, atol=1e-7)


@pytest.mark.parametrize("name", ["exact", "known errors"])
def test_conditioning_is_partial_fit(name):
    gp, rows = MODELS[name](), torch.tensor(NEW)
    model, before = gp.to_botorch(), gp.predict(NEW)
    y = before[:2] + gp.predict_dist(NEW[:2]).std
    conditioned = model.condition_on_observations(rows[:2], torch.tensor(y)[:, None])
    ours, (mean, std) = (
        gp.partial_fit(NEW[:2], y).predict_dist(NEW),
        moments(conditioned.posterior(rows)),
    )
    np.testing.assert_allclose([mean[:, 0], std[:, 0]], [ours.mean, ours.epistemic_std], rtol=1e-5)
    np.testing.assert_allclose(model.posterior(rows).mean[:, 0], before, rtol=1e-6)
    assert acquisition.qKnowledgeGradient(model, 2)(rows.view(2, 3, 2)).isfinite().all()


def test_what_cannot_be_done_is_refused(monkeypatch):
    rows = torch.tensor(NEW)
    with pytest.raises(NotImplementedError, match="Only an ExactGP without a warp"):
        MODELS["log"]().to_botorch().condition_on_observations(rows, rows[:, :1])
    laplace = StochasticGP(likelihood=gpytorch.likelihoods.LaplaceLikelihood(), **SMALL)
    with pytest.raises(ValueError, match="use to_gpytorch"):
        laplace.fit(X, Y).to_botorch()
    with pytest.raises(ValueError, match="Fit it with average=False"):
        ExactGP(average=True, n_draws=16).fit(X[:12], Y[:12]).to_botorch()
    monkeypatch.setitem(sys.modules, "botorch", None)
    with pytest.raises(ImportError, match="the extra botorch"):
        MODELS["exact"]().to_botorch()
