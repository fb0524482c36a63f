"""From a model's settings and its rows to the prior with which its fit begins."""

import copy
from typing import Any

import numpy as np
import torch
from gpytorch.kernels import Kernel

from companion import storage
from companion._core.distributed import Group
from companion._core.scaling import Scaling
from companion._core.tensors import check_device, to_tensor
from companion._core.validation import check_positive, too_few_rows
from companion.estimator import _Rows
from companion.gp._expectations import GaussianNoise
from companion.gp._hyperparameters import Hyperparameters
from companion.gp._kernels import Covariance, ModuleCovariance
from companion.gp._matern import SMOOTHNESS
from companion.gp._observations import Shard
from companion.gp._paths import Path


def shared_copy(module: Any, device: torch.device, group: Group) -> Any:
    """A float64 copy with the first process's values. The user's module stays as it is."""
    copied = copy.deepcopy(module).to(device, torch.float64)
    # GPyTorch leaves behind a uniform prior's bounds, and the Gaussian inside a log-normal prior.
    for _, _, prior, *_ in copied.named_priors():
        for own in (vars(prior), vars(getattr(prior, "base_dist", prior))):
            own.update({k: v.to(device) for k, v in own.items() if isinstance(v, torch.Tensor)})
    if group.size > 1:
        state = {name: value.cpu() for name, value in copied.state_dict().items()}
        copied.load_state_dict(group.broadcast(state))
    return copied


def new_shard(rows: _Rows, kernel: Any, standardize: bool, device: str, targets: Scaling) -> Shard:
    """The rows with their scaling. A kernel object sees X as given."""
    inputs = Scaling.identity(rows.X)
    if standardize and isinstance(kernel, str):
        inputs = Scaling.robust(rows.informative.X, rows.group)
    return Shard(rows, inputs, targets, check_device(device))


def new_covariance(kernel: Any, shard: Shard, path: Path) -> Covariance:
    """The checked kernel, in a form that a fit may change."""
    columns = shard.rows.X.shape[1]
    if isinstance(kernel, str) and kernel in SMOOTHNESS:
        return path.named_covariance(kernel, np.zeros(columns + 1), shard.device)
    if not isinstance(kernel, Kernel):
        raise ValueError(
            f"kernel must be one of {', '.join(map(repr, SMOOTHNESS))} or a "
            f"gpytorch.kernels.Kernel; got {kernel!r}."
        )
    if kernel.batch_shape:
        raise ValueError(f"The kernel must not be a batch; got shape {kernel.batch_shape}.")
    covariance = ModuleCovariance(shared_copy(kernel, shard.device, shard.rows.group))
    try:
        probe = to_tensor(np.zeros((2, columns)), shard.device)
        covariance.diagonal(probe)  # first, for GPyTorch's own account of what is wrong
        covariance.matrix(probe, probe)
    except (RuntimeError, IndexError) as error:
        message = f"The kernel does not accept the {columns} columns of X: {error}"
        raise ValueError(message) from error
    return covariance


def gaussian_regression(
    model: Any, rows: _Rows, noise_std: float | None, path: Path
) -> tuple[Hyperparameters[GaussianNoise], Shard]:
    """The start and the scaled rows, from ``kernel``, ``optimize``, ``standardize``, ``device``."""
    if noise_std is None and rows.total == 1:
        raise too_few_rows()
    given = check_positive(0.0 if noise_std is None else noise_std, "noise_std", zero=True)
    moments = Scaling.standardizing(rows.informative.y, rows.group)
    # Unlike a constant column, a constant y must still be able to vary in later rows.
    targets, size = Scaling(moments.shift, moments.scale, np.ones((), dtype=bool)), 1.0
    if not model.standardize:
        targets = Scaling.identity(rows.y)
        size = float(np.hypot(moments.shift, moments.scale * moments.varies)) or 1.0
    shard = new_shard(rows, model.kernel, model.standardize, model.device, targets)
    covariance = new_covariance(model.kernel, shard, path)
    # Targets that are all zero would only drive the amplitude and the noise to nothing.
    informative = bool(moments.varies or (moments.shift and not model.standardize))
    learned = noise_std is None and informative
    noise = GaussianNoise(given / float(targets.scale), learned, size, covariance.has_default_prior)
    if noise_std is None:
        noise.noise_std = size / 2 if informative else noise.min_noise_std
    return Hyperparameters(path, [covariance], noise, bool(model.optimize) and informative), shard


def gaussian_record(given: float | None, noise: GaussianNoise, shard: Shard) -> storage.Likelihood:
    """The noise in the units of y. One that was given is kept to the last digit."""
    found = noise.noise_std * float(shard.targets.scale)
    return storage.Likelihood("gaussian", {"noise_std": found if given is None else float(given)})
