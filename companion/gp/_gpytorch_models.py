"""A fitted process as a plain GPyTorch model, in the user's units."""

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar

import gpytorch
import torch
from gpytorch import likelihoods, settings, variational
from gpytorch.distributions import MultivariateNormal
from gpytorch.kernels import Kernel
from linear_operator.operators import DenseLinearOperator
from torch import Tensor, distributions

from companion._core.tensors import to_numpy, to_tensor
from companion.gp import _linalg
from companion.gp._posteriors import ExactPosterior, LatentFunction
from companion.gp._process import Process
from companion.gp._raw_parameters import inverse_softplus
from companion.likelihoods import Likelihood, Targets


def exported_model(process: Process[Any], likelihood: Any, shift: float, scale: float) -> Any:
    """The model of ``shift + scale * f``, in evaluation mode."""
    functions, kernels = process.functions, process.kernels_in_user_units(scale)
    first = functions[0]
    points = to_tensor(process.inputs.undo(to_numpy(first.points)))
    if isinstance(first, ExactPosterior):
        y = shift + scale * first.observed.targets.cpu()
        model = ExactModel(points, y, shift, kernels[0], likelihood)
    else:
        model = SparseModel(points, functions, shift, scale, kernels, likelihood)
    return model.to(first.points.device).eval()


def botorch_models() -> ModuleType:
    """The module that wraps these models for BoTorch, which is imported only when it is needed."""
    try:
        import_module("botorch")
    except ImportError as error:
        raise ImportError(
            "to_botorch needs BoTorch, which comes with the extra botorch. Run: pip install botorch"
        ) from error
    return import_module("companion.gp._botorch_models")


class Normal(MultivariateNormal):
    """GPyTorch's own reports no variance under 1e-10, which is wrong for targets in small units."""

    @property
    def variance(self) -> Tensor:
        return (
            self.lazy_covariance_matrix.diagonal(dim1=-1, dim2=-2)
            .clamp(min=1e-300)
            .expand_as(self.loc)
        )


class ExactModel(gpytorch.models.ExactGP):
    """GPyTorch's exact process, kept exact: by default it turns approximate at 801 rows."""

    def __init__(self, X: Tensor, y: Tensor, mean: float, kernel: Kernel, likelihood: Any) -> None:
        super().__init__(X, y, likelihood)
        self.mean_module, self.covar_module = _constant_mean(to_tensor(mean)), kernel

    def forward(self, x: Tensor) -> MultivariateNormal:
        return Normal(self.mean_module(x), self.covar_module(x))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with settings.fast_computations(False, False, False):
            return super().__call__(*args, **kwargs)


class SparseModel(gpytorch.models.ApproximateGP):
    """GPyTorch's whitened variational process, with its likelihood attached.

    Several latent functions are independent tasks. If each has its own kernel, ``covar_module`` is
    a list of them.
    """

    def __init__(
        self,
        points: Tensor,
        functions: Sequence[LatentFunction],
        shift: float,
        scale: float,
        kernels: Sequence[Kernel],
        likelihood: Any,
    ) -> None:
        batch = torch.Size([len(functions)] if len(functions) > 1 else [])
        q = variational.CholeskyVariationalDistribution(len(points), batch).double()
        roots = torch.stack([_linalg.jittered_cholesky(part.q.cov)[0] for part in functions])
        q.variational_mean.data.copy_(torch.stack([part.q.mean for part in functions]).squeeze(0))
        q.chol_variational_covar.data.copy_(roots.squeeze(0))
        jitter = scale**2 * max(part.jitter for part in functions)
        strategy = variational.VariationalStrategy(self, points, q, jitter_val=jitter)
        strategy.variational_params_initialized.fill_(1)
        if batch:
            strategy = variational.IndependentMultitaskVariationalStrategy(strategy, len(functions))
        super().__init__(strategy)
        means = to_tensor([shift + scale * part.prior_mean for part in functions])
        self.mean_module, self.likelihood = _constant_mean(means.squeeze(0)), likelihood
        self.covar_module = kernels[0] if len(kernels) == 1 else torch.nn.ModuleList(kernels)

    def forward(self, x: Tensor) -> MultivariateNormal:
        if isinstance(self.covar_module, Kernel):
            return MultivariateNormal(self.mean_module(x), self.covar_module(x))
        pairs = zip(self.covar_module, x.expand(len(self.covar_module), -1, -1), strict=True)
        dense = torch.stack([kernel(rows).to_dense() for kernel, rows in pairs])
        return MultivariateNormal(self.mean_module(x), DenseLinearOperator(dense))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        found = super().__call__(*args, **kwargs)
        if type(found) is MultivariateNormal:
            return Normal(found.mean, found.lazy_covariance_matrix)
        return found


class CategoricalLikelihood(likelihoods.Likelihood):
    """The functions are logits. GPyTorch's own for two classes has the probit link instead."""

    def __init__(self, binary: bool) -> None:
        super().__init__()
        self.binary = binary

    def forward(self, function_samples: Tensor, *args: Any, **kwargs: Any) -> Any:
        logits = function_samples
        if self.binary:
            logits = torch.stack([torch.zeros_like(logits), logits], dim=-1)
        return distributions.Categorical(logits=logits)


class HeteroscedasticLikelihood(likelihoods.Likelihood):
    """The first task is the mean. The second is ``shift + scale * g``, for a noise of exp(g)."""

    def __init__(self, noise_std: float, floor: float, shift: float, scale: float) -> None:
        super().__init__()
        self.noise_std, self.floor, self.shift, self.scale = noise_std, floor, shift, scale

    def forward(self, function_samples: Tensor, *args: Any, **kwargs: Any) -> Any:
        mean, second = function_samples.unbind(dim=-1)
        std = self.noise_std * ((second - self.shift) / self.scale).exp()
        return distributions.Normal(mean, (std.square() + self.floor**2).sqrt())


class RegressionLikelihood(likelihoods.Likelihood):
    """One of this package's likelihoods as GPyTorch's. ``raw`` holds what it learns."""

    def __init__(self, likelihood: Likelihood, values: dict[str, float]) -> None:
        super().__init__()
        self._likelihood, self._given = likelihood, values
        self._learned = {
            name: parameter
            for name, parameter in likelihood.parameters(Targets()).items()
            if parameter.learned and getattr(likelihood, name, None) is None
        }
        raw = {name: p.unconstrain(to_tensor(values[name])) for name, p in self._learned.items()}
        self.raw = torch.nn.ParameterDict(raw)

    @property
    def values(self) -> dict[str, Any]:
        """Every parameter by name, in the units of y."""
        return self._given | {
            name: p.constrain(self.raw[name]) for name, p in self._learned.items()
        }

    def forward(self, function_samples: Tensor, *args: Any, **kwargs: Any) -> Any:
        return _Conditional(self._likelihood, function_samples, self.values)

    def expected_log_prob(self, observations: Tensor, function_dist: Any, **kwargs: Any) -> Tensor:
        mean, variance = function_dist.mean[:, None], function_dist.variance[:, None]
        return self._likelihood.expected_log_prob(mean, variance, observations, self.values)


class _Conditional(distributions.Distribution):
    """The density and the mean of y, given the function."""

    arg_constraints: ClassVar = {}

    def __init__(self, likelihood: Likelihood, f: Tensor, values: dict[str, Any]) -> None:
        super().__init__(f.shape)
        self._likelihood, self._f, self._values = likelihood, f[..., None], values

    @property
    def mean(self) -> Tensor:
        return self._likelihood.inverse_link(self._f, self._values)

    def log_prob(self, value: Tensor) -> Tensor:
        return self._likelihood.log_prob(self._f, value, self._values)


def _constant_mean(value: Tensor) -> gpytorch.means.Mean:
    mean = gpytorch.means.ConstantMean(batch_shape=value.shape).double()
    mean.raw_constant.data.copy_(value)
    return mean


def gaussian_likelihood(noise_std: float, known: Tensor | None = None) -> likelihoods.Likelihood:
    """A likelihood without GPyTorch's floor on the noise. ``known`` holds rows' variances."""
    positive = gpytorch.constraints.Positive()
    if known is None:
        likelihood = likelihoods.GaussianLikelihood(noise_constraint=positive).double()
        noise = likelihood.noise_covar
    else:
        with settings.min_fixed_noise(double_value=0.0):
            likelihood = likelihoods.FixedNoiseGaussianLikelihood(
                known, learn_additional_noise=True, noise_constraint=positive
            ).double()
        noise = likelihood.second_noise_covar
    variance = torch.tensor(max(noise_std**2, 1e-300), dtype=torch.float64)
    noise.raw_noise.data.copy_(inverse_softplus(variance))
    return likelihood
