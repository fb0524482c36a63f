"""A fitted process of several outputs as a plain GPyTorch model, in the user's units."""

from typing import Any

import gpytorch
import torch
from gpytorch.kernels import IndexKernel, Kernel
from linear_operator.operators import DenseLinearOperator
from torch import Tensor

from companion.gp._gpytorch_models import Normal
from companion.gp._kernels import dense_matrix
from companion.gp._raw_parameters import inverse_softplus


class MultitaskModel(gpytorch.models.ExactGP):
    """GPyTorch's Hadamard multitask process. The last column of its input numbers the output."""

    def __init__(
        self,
        X: Tensor,
        y: Tensor,
        means: Tensor,
        kernel: Kernel,
        B: Tensor,
        noise_stds: Tensor,
        *,
        offsets: bool,
    ) -> None:
        likelihood = gpytorch.likelihoods.HadamardGaussianLikelihood(
            len(B), noise_constraint=gpytorch.constraints.Positive(), task_feature_index=-1
        ).double()
        likelihood.raw_noise.data.copy_(inverse_softplus(noise_stds.square().clamp(min=1e-300)))
        super().__init__(X, y, likelihood)
        self.means, self.offsets = torch.nn.Parameter(means), offsets
        self.covar_module, self.task_covar_module = kernel, _index_kernel(B)

    def forward(self, x: Tensor) -> Normal:
        outputs, B = x[..., -1].long(), self.task_covar_module.covar_matrix.to_dense()
        tasks = B[outputs[..., None], outputs[..., None, :]]
        same = outputs[..., None] == outputs[..., None, :]
        shared = dense_matrix(self.covar_module, x[..., :-1], x[..., :-1])
        covariance = tasks * (shared + (same & self.offsets))
        return Normal(self.means[outputs], DenseLinearOperator(covariance))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with gpytorch.settings.fast_computations(False, False, False):
            return super().__call__(*args, **kwargs)


def _index_kernel(B: Tensor) -> IndexKernel:
    with torch.random.fork_rng(devices=[]):  # it draws its first values from the global generator
        kernel = IndexKernel(len(B), rank=len(B)).double()
    # The correlations are factorised, since the outputs' units may differ by many powers of ten.
    stds = B.diagonal().sqrt()
    values, vectors = torch.linalg.eigh(B / stds.outer(stds))
    own = (values[0] / 2).clamp(min=1e-15)
    kernel.covar_factor.data.copy_(stds[:, None] * vectors * (values - own).clamp(min=0).sqrt())
    kernel.raw_var.data.copy_(inverse_softplus(own * B.diagonal()))
    return kernel
