"""The process of several outputs, against NumPy, GPyTorch and a process for each output."""

import gpytorch
import numpy as np
import pandas as pd
import pytest
import torch
from gpytorch.kernels import LinearKernel, MaternKernel, RBFKernel, ScaleKernel
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from companion import ExactGP, MultiOutputGP, compare, metrics
from companion._core.tensors import to_tensor
from companion.gp._coregionalization import Coregional, OutputNoises, output_covariance
from companion.gp._evidence import evidence
from companion.gp._expectations import GaussianNoise
from companion.gp._hyperparameters import Hyperparameters
from companion.gp._kernels import ModuleCovariance
from companion.gp._matern import NamedCovariance
from companion.gp._observations import Batch
from companion.gp._paths import GPYTORCH

NEW = np.array([[0.3, 1.0], [2.0, -1.0], [4.5, 0.2], [9.0, 3.0]])


def table(rows=30, gaps=True):
    """Three outputs in different units, of which the second mirrors the first."""
    rng = np.random.default_rng(0)
    X = rng.uniform([0, -2], [6, 2], (rows, 2))
    a, b = np.sin(X[:, 0]) + 0.3 * X[:, 1], np.cos(1.3 * X[:, 0])
    Y = np.column_stack([a, 0.3 * b - a, b]) + rng.normal(0, [0.1, 0.2, 0.05], (rows, 3))
    Y = Y * [1, 20, 0.1] + [0, 200, 1]
    return X, np.where(gaps & (rng.random(Y.shape) < 0.3), np.nan, Y)


def by_numpy(model, X, Y, new):
    """The joint posterior and the evidence, from whole Kronecker products."""
    rows = np.vstack([X, new])
    rows = rows / X.std(axis=0) if model.standardize else rows
    rows = rows / model.kernel_.base_kernel.lengthscale.detach().numpy()
    r = np.sqrt(5) * np.linalg.norm(rows[:, None] - rows, axis=-1)
    B, size = model.output_cov_, len(rows)
    prior = np.kron(B, (1 + r + r**2 / 3) * np.exp(-r))
    prior += model.standardize * np.kron(np.diag(np.diag(B)), np.ones((size, size)))
    level = np.repeat(np.nanmean(Y, axis=0) * model.standardize, size)
    y = np.vstack([Y, np.full((len(new), len(B)), np.nan)]).T.ravel()
    seen, wanted = ~np.isnan(y), np.tile(np.arange(size) >= len(X), len(B))
    noisy = (prior + np.diag(np.repeat(model.noise_std_**2, size)))[seen][:, seen]
    gain = np.linalg.solve(noisy, prior[seen][:, wanted]).T
    mean = level[wanted] + gain @ (y - level)[seen]
    cov = prior[wanted][:, wanted] - gain @ prior[seen][:, wanted]
    errors = (y - level)[seen]
    misfit = errors @ np.linalg.solve(noisy, errors)
    return mean, cov, -(misfit + np.linalg.slogdet(2 * np.pi * noisy)[1]) / 2


@pytest.fixture(scope="module")
def fitted():
    return MultiOutputGP().fit(*table())


@pytest.mark.parametrize("standardize", [True, False])
def test_against_numpy(standardize):
    X, Y = table()
    model = MultiOutputGP(standardize=standardize).fit(X, Y)
    mean, cov, log_evidence = by_numpy(model, X, Y, NEW)
    parts = model.predict_dist(NEW)
    assert_allclose(model.predict(NEW).T.ravel(), mean, rtol=1e-6)
    assert_allclose(np.ravel([part.mean for part in parts]), mean, rtol=1e-6)
    assert_allclose(np.ravel([part.epistemic_std**2 for part in parts]), np.diag(cov), rtol=1e-5)
    variances = np.diag(cov).reshape(3, -1).T + model.noise_std_**2
    assert_allclose(model.predict(NEW, return_std=True)[1] ** 2, variances, rtol=1e-5)
    assert model.log_evidence_ == pytest.approx(log_evidence, abs=1e-5)


def test_draws_are_joint_over_rows_and_outputs(fitted):
    mean, cov, _ = by_numpy(fitted, *table(), NEW)
    draws = fitted.sample_functions(NEW, 20_000, random_state=0)
    assert draws.shape == (20_000, 4, 3)
    stds = np.sqrt(np.diag(cov))
    scores = (draws.transpose(0, 2, 1).reshape(20_000, -1) - mean) / stds
    assert_allclose(scores.mean(axis=0), 0, atol=0.03)
    assert_allclose(np.cov(scores.T), cov / np.outer(stds, stds), atol=0.04)
    assert np.corrcoef(draws[:, 3, :2].T)[0, 1] < -0.5


class Multitask(gpytorch.models.ExactGP):
    """GPyTorch's own Kronecker model, with an RBF kernel."""

    def __init__(self, X, Y):
        likelihood = gpytorch.likelihoods.MultitaskGaussianLikelihood(3, has_global_noise=False)
        super().__init__(torch.tensor(X), torch.tensor(Y), likelihood)
        self.covar = gpytorch.kernels.MultitaskKernel(RBFKernel(), num_tasks=3, rank=3)
        self.double()

    def forward(self, x):
        return gpytorch.distributions.MultitaskMultivariateNormal(
            x.new_zeros(len(x), 3), self.covar(x)
        )

    def log_evidence(self):
        return self.likelihood(self(*self.train_inputs)).log_prob(self.train_targets)


def test_against_gpytorchs_multitask_model_trained_by_itself():
    X, Y = table(gaps=False)
    Y = (Y - Y.mean(axis=0)) / Y.std(axis=0)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        peer = Multitask(X, Y)
    optimizer = torch.optim.LBFGS(peer.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss():
        optimizer.zero_grad()
        (value := -peer.log_evidence()).backward()
        return value

    optimizer.step(loss)
    peak = peer.log_evidence().item()
    B = peer.covar.task_covar_module.covar_matrix.to_dense().detach().numpy()
    noises = peer.likelihood.task_noises.detach().sqrt().numpy()
    with torch.no_grad():
        theirs = peer.eval().likelihood(peer(torch.tensor(NEW)))

    kernel = peer.covar.data_covar_module
    same = MultiOutputGP(kernel, noises, False, False, output_cov=B).fit(X, Y)
    assert_allclose(same.predict(NEW, True), [theirs.mean, theirs.stddev], rtol=1e-5, atol=1e-7)
    assert same.log_evidence_ == pytest.approx(peak, abs=1e-5)

    own = MultiOutputGP(RBFKernel(), standardize=False).fit(X, Y)
    assert own.log_evidence_ == pytest.approx(peak, abs=1)  # its weak priors cost a little
    assert_allclose(own.output_correlation_, same.output_correlation_, atol=0.1)
    assert_allclose(own.noise_std_, noises, rtol=0.1)


@pytest.mark.parametrize(
    "kernel",
    ["matern32", ScaleKernel(MaternKernel(1.5, active_dims=[0])), RBFKernel() + LinearKernel()],
    ids=["named", "own", "with a line"],
)
def test_the_exported_model_predicts_alike_and_can_be_trained(kernel):
    X, Y = table()
    model, state = MultiOutputGP(kernel).fit(X, Y * [1e-6, 1e5, 1]), torch.get_rng_state()
    exported = model.to_gpytorch()
    assert torch.equal(state, torch.get_rng_state())
    for output, part in enumerate(model.predict_dist(NEW)):
        rows = torch.tensor(np.column_stack([NEW, np.full(4, output)]))
        with torch.no_grad():
            function = exported(rows)
            noisy = exported.likelihood(function, rows)
        found = [function.mean, function.stddev, noisy.stddev]
        assert_allclose(found, [part.mean, part.epistemic_std, part.std], rtol=1e-5)
    (rows,), y = exported.train().train_inputs, exported.train_targets
    value = exported.likelihood(exported(rows), rows).log_prob(y)
    value.backward()
    assert value.item() == pytest.approx(model.log_evidence_, abs=1e-4)
    assert all(part.grad.isfinite().all() for part in exported.parameters())


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("given", [None, np.eye(3) + 0.5], ids=["learned", "given"])
def test_the_gradient_against_finite_differences(named, given):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(70, 2)), np.arange(70) % 3])
    rows = Batch(*map(to_tensor, [X, rng.normal(size=70), np.zeros(70), np.zeros(70)]))
    shared = ModuleCovariance(ScaleKernel(RBFKernel()).double())
    shared = NamedCovariance("matern52", np.zeros(3), "cpu") if named else shared
    B = None if given is None else to_tensor(given)
    covariance = Coregional(shared, 3, B, offsets=True, learn_kernel=True)
    covariance.block_size = 1  # several blocks
    noises = OutputNoises([GaussianNoise(0.5, t != 1, has_prior=True) for t in range(3)])
    parameters = Hyperparameters(GPYTORCH, [covariance], noises, True)
    x = rng.normal(0, 0.5, len(parameters.vector))
    differences = [
        (evidence(parameters, rows, x + step)[0] - evidence(parameters, rows, x - step)[0]) / 2e-5
        for step in 1e-5 * np.eye(len(x))
    ]
    assert_allclose(evidence(parameters, rows, x)[1], differences, rtol=1e-5, atol=1e-6)


def test_the_prior_of_the_outputs_covariance_is_a_function_of_that_matrix_alone():
    vector = np.append(np.zeros(4), np.random.default_rng(0).normal(size=6))
    R, log_prior = output_covariance(to_tensor(vector), 4)
    assert_allclose(R.diagonal(), 1)
    assert log_prior.item() == pytest.approx(np.linalg.slogdet(R)[1] / 2)


def pair(seed, dense=60):
    """A cheap output all along [0, 10], and twelve values of a dear one in its first half."""
    rng, grid = np.random.default_rng(seed), np.linspace(0, 10, 100)
    x = np.append(rng.uniform(0, 10, dense), rng.uniform(0, 5, 12))
    Y = np.column_stack([cheap(x), 500 + 40 * mirrored(x)]) + rng.normal(0, [0.1, 4], (len(x), 2))
    Y[dense:, 0] = Y[:dense, 1] = np.nan
    return x[:, None], Y, grid[:, None], 500 + 40 * mirrored(grid) + rng.normal(0, 4, 100)


def cheap(x):
    return np.sin(1.5 * x) + 0.5 * np.cos(0.7 * x)


def mirrored(x):
    return 0.15 * np.sin(x + 1) - cheap(x)


def scores(seed, **options):
    """The error, log score and coverage of the joint model, and of the dear output's own."""
    X, Y, grid, y = pair(seed, **options)
    joint = MultiOutputGP().fit(X, Y).predict_dist(grid)[1]
    alone = ExactGP().fit(X[-12:], Y[-12:, 1]).predict_dist(grid)
    return [
        [np.sqrt(np.mean((d.mean - y) ** 2)), metrics.log_score(y, d), metrics.coverage(y, d)]
        for d in (joint, alone)
    ]


def test_a_dense_output_helps_a_sparse_one():
    joint, alone = np.transpose([scores(seed) for seed in range(8)], (1, 2, 0))
    assert (joint[0] < alone[0]).all()
    assert joint[0].mean() < 0.4 * alone[0].mean()
    assert joint[1].mean() > alone[1].mean() + 0.3
    assert joint[2].mean() > 0.8


def test_it_helps_when_the_search_starts_on_a_subset_that_holds_few_of_the_sparse_values():
    joint, alone = scores(0, dense=700)
    assert joint[0] < 0.4 * alone[0]


def test_it_tells_related_outputs_from_unrelated_ones():
    x = np.linspace(0, 30, 50)
    root = np.linalg.cholesky(np.exp(-(np.subtract.outer(x, x) ** 2) / 2) + 1e-8 * np.eye(50))
    found = []
    for rng in map(np.random.default_rng, range(4)):
        a, b, c = rng.normal(size=(3, 50)) @ root.T
        Y = np.column_stack([a, 0.6 * b - 0.8 * a, c]) + rng.normal(0, 0.1, (50, 3))
        found.append(MultiOutputGP("rbf").fit(x[:, None], Y).output_correlation_[0])
    assert_allclose(np.mean(found, axis=0), [1, -0.8, 0], atol=0.2)


def test_each_output_has_its_own_warp():
    X, Y = table()
    raw = np.column_stack([Y[:, 0], np.exp(Y[:, 1] / 20), np.exp(30 * Y[:, 2] - 30)])
    model = MultiOutputGP(warp=[None, "log", "auto"]).fit(X, raw)
    assert [warp and warp.name for warp in model.warps_] == [None, "log", "asinh"]
    z = np.column_stack([raw[:, 0], np.log(raw[:, 1]), model.warps_[2].apply(raw[:, 2])])
    plain = MultiOutputGP().fit(X, z)
    inner, found = plain.predict_dist(NEW)[1], model.predict_dist(NEW)[1]
    expected = stats.lognorm(inner.std, scale=np.exp(inner.mean))
    assert_allclose(model.predict(NEW)[:, 1], expected.mean(), rtol=1e-6)
    assert_allclose(found.log_prob(2e4), expected.logpdf(2e4), rtol=1e-6)
    jacobian = np.nansum(np.log(model.warps_[2].slope(raw[:, 2]))) - np.nansum(z[:, 1])
    assert model.log_evidence_ == pytest.approx(plain.log_evidence_ + jacobian)
    draws = model.sample_functions(NEW[:3], 5000, random_state=0)
    assert_allclose(draws[..., 1].mean(axis=0), found.mean[:3], rtol=0.02)


def test_a_constant_output_leaves_the_others_as_they_were(fitted):
    X, Y = table()
    model = MultiOutputGP().fit(X, np.column_stack([Y, np.full(30, 7.0)]))
    assert_allclose(model.predict(NEW)[:, 3], 7)
    assert_allclose(model.output_correlation_[3], [0, 0, 0, 1])
    mean, std = fitted.predict(NEW, return_std=True)
    assert np.abs((model.predict(NEW)[:, :3] - mean) / std).max() < 0.2


def test_duplicates_do_not_lower_the_noise(fitted):
    X, Y = table()
    with pytest.warns(UserWarning, match="look like duplicates"):
        model = MultiOutputGP().fit(np.tile(X, (2, 1)), np.tile(Y, (2, 1)))
    assert_allclose(model.n_duplicates_, (~np.isnan(Y)).sum(axis=0))
    assert_allclose(model.noise_std_, fitted.noise_std_, rtol=0.01)


def test_a_given_noise_is_kept_and_lets_one_measurement_do():
    X, Y = table(gaps=False)
    Y[1:, 1] = np.nan
    model = MultiOutputGP(noise_std=[None, 3.0, None]).fit(X, Y)
    assert model.noise_std_[1] == 3
    assert model.noise_std_[0] == pytest.approx(0.1, rel=0.4)


def test_score_skips_the_gaps(fitted):
    X, Y = table()
    errors = np.nanmean((Y - fitted.predict(X)) ** 2, axis=0)
    assert fitted.score(X, Y) == pytest.approx(np.mean(1 - errors / np.nanvar(Y, axis=0)))


def test_compare_averages_over_the_measured_entries():
    (X, Y), cv = table(), KFold(2)
    models = {"bare": MultiOutputGP(), "piped": make_pipeline(StandardScaler(), MultiOutputGP())}
    found, folds = compare(models, X, pd.DataFrame(Y).convert_dtypes(), cv=cv), []
    for train, test in cv.split(X):
        mean, std = MultiOutputGP().fit(X[train], Y[train]).predict(X[test], return_std=True)
        at = ~np.isnan(Y[test])
        errors, std = (Y[test] - mean)[at], std[at]
        half = stats.norm.ppf(0.975) * std
        density, rmse = stats.norm.logpdf(errors, 0, std).mean(), np.sqrt(np.mean(errors**2))
        folds.append([density, rmse, np.mean(np.abs(errors) < half), 2 * half.mean()])
    columns = ["log_likelihood", "rmse", "coverage", "width"]
    assert_allclose(found[columns], [np.mean(folds, axis=0)] * 2, rtol=1e-4)


def test_compare_takes_a_model_without_a_predictive_and_a_single_output():
    X, Y = table(gaps=False)
    line = compare([LinearRegression()], X, Y, cv=2).iloc[0]
    assert np.isnan(line["coverage"])
    assert line["rmse"] > 0
    assert compare([MultiOutputGP()], X, Y[:, 0], cv=2)["rmse"].item() < 0.5
