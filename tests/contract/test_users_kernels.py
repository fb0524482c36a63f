"""A GPyTorch kernel is fitted from wherever it starts, within its bounds, and exported whole."""

import numpy as np
import pytest
import torch
from gpytorch import constraints, kernels, priors
from numpy.testing import assert_allclose

import companion

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

rng = np.random.default_rng(0)
X = rng.uniform(0, 10, (120, 1))
y = np.sin(X[:, 0]) + rng.normal(0, 0.1, 120)
LINES = {
    "sum": lambda: kernels.LinearKernel() + kernels.ConstantKernel(),
    "scaled sum": lambda: kernels.ScaleKernel(kernels.LinearKernel() + kernels.ConstantKernel()),
    "polynomial": lambda: kernels.PolynomialKernel(1),
    "scaled polynomial": lambda: kernels.ScaleKernel(kernels.PolynomialKernel(1)),
}


@pytest.mark.parametrize("kernel", LINES)
@pytest.mark.parametrize(("origin", "unit"), [(2000, 2), (1.7e9, 1e7)], ids=["years", "seconds"])
def test_a_line_far_from_the_origin(gp_regressor, kernel, origin, unit):
    if (kernel, unit) == ("polynomial", 1e7):
        origin, unit = 2000, 0.5  # it has no parameter for the slope's size
    inputs, line = origin + unit * X, 3 + X[:, 0] / 2 + (y - np.sin(X[:, 0]))
    found = gp_regressor.trained(kernel=LINES[kernel]()).fit(inputs, line).predict_dist(inputs)
    assert_allclose(found.mean, np.polyval(np.polyfit(X[:, 0], line, 1), X[:, 0]), atol=0.02)
    assert np.all((found.epistemic_std > 0.005) & (found.epistemic_std < 0.05))


@pytest.mark.parametrize("size", [1e-6, 1e6])
def test_unscaled_targets_of_any_size(gp_regressor, size):
    kernel = kernels.ScaleKernel(kernels.RBFKernel())
    model = gp_regressor.trained(kernel=kernel, standardize=False).fit(X, size * y)
    assert model.noise_std_ / size == pytest.approx(0.1, rel=0.2)


@pytest.mark.parametrize(
    ("options", "low", "high"),
    [
        ({"lengthscale_constraint": constraints.GreaterThan(5.0, transform=None)}, 5, np.inf),
        ({"lengthscale_constraint": constraints.Interval(0.2, 0.5, transform=None)}, 0.4, 0.5),
        ({"lengthscale_constraint": constraints.GreaterThan(0.025, transform=None)}, 0.9, 3),
        ({"lengthscale_prior": priors.UniformPrior(0.5, 2.5)}, 0.9, 2.5),
        ({"lengthscale_prior": priors.UniformPrior(0.5, 1.0)}, 0.8, 1),
        ({"lengthscale_prior": priors.UniformPrior(4.0, 6.0)}, 4, 6),
    ],
    ids=["above", "between", "loose", "loose prior", "tight prior", "prior off the start"],
)
def test_bounds_hold(has_kernel, options, low, high):
    kernel = kernels.ScaleKernel(kernels.RBFKernel(**options))
    model = has_kernel.trained(kernel=kernel).fit(X, has_kernel.targets(y))
    assert low <= model.kernel_.base_kernel.lengthscale.item() <= high


def test_a_prior_with_a_broadcast_parameter_is_loaded(has_kernel, tmp_path):
    prior = priors.LogNormalPrior(torch.zeros(2), 1.0)
    kernel, rows = kernels.RBFKernel(ard_num_dims=2, lengthscale_prior=prior), has_kernel.table[0]
    model = has_kernel.brief(kernel=kernel).fit(*has_kernel.table)
    model.save(tmp_path / "model")
    loaded = companion.load(tmp_path / "model", kernel=kernel)
    assert_allclose(has_kernel.answers(loaded, rows), has_kernel.answers(model, rows))


def test_a_prior_that_the_constraint_forbids(has_kernel):
    kernel = kernels.RBFKernel(
        lengthscale_constraint=constraints.GreaterThan(3),
        lengthscale_prior=priors.UniformPrior(1, 2),
    )
    with pytest.raises(ValueError, match="No value of raw_lengthscale meets both"):
        has_kernel.brief(kernel=kernel).fit(X, has_kernel.targets(y))


@pytest.mark.parametrize("size", [1e-6, 1e-12, 1e9])
def test_an_export_keeps_the_spread_in_any_units(gp_regressor, size):
    model, rows = gp_regressor.trained().fit(X, size * y), torch.tensor(X[:7] + 0.01)
    exported, expected = model.to_gpytorch(), model.predict_dist(rows)
    with torch.no_grad():
        function = exported(rows)
        found = function.mean, function.stddev, exported.likelihood(function).stddev
    assert_allclose(found, [expected.mean, expected.epistemic_std, expected.std], rtol=1e-3)
