"""A kernel as the optimisers see it: a function of a flat vector, with its gradient."""

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from gpytorch import kernels
from linear_operator import to_dense
from torch import Tensor

from companion._core.arrays import Vector, row_blocks
from companion._core.tensors import to_numpy
from companion.gp._groups import Pullback, linearized_in_groups, nearby_groups
from companion.gp._observations import Columns
from companion.gp._raw_parameters import RawParameters
from companion.gp._starts import DISTANCE_KERNELS, parts_of, set_amplitudes, set_lengthscales

SHORTER = (1 / 4, 1 / 16, 1 / 64)
"""The length scales that are tried as starts, as fractions of the columns' standard deviations."""

# Calling a kernel flips a global setting of GPyTorch and then restores it, which two threads at
# once would leave flipped.
_ONE_CALL_AT_A_TIME = threading.RLock()


def dense_matrix(kernel: Callable[[Tensor, Tensor], Any], A: Tensor, B: Tensor) -> Tensor:
    """k(A, B) as a tensor, for a GPyTorch kernel. The rows may have batch dimensions."""
    # Given equal arguments, some kernels never look at the second, and a sum with a linear
    # kernel factorises its other terms. An extra row prevents both.
    if torch.equal(A, B):
        return to_dense(kernel(A, torch.cat([B, B[..., :1, :]], dim=-2)))[..., :-1]
    return to_dense(kernel(A, B))


class Covariance(ABC):
    """Setting ``vector`` changes the kernel, so each fit makes its own."""

    vector: Vector
    has_default_prior: bool
    """Whether the user left the priors to this package."""
    search_rows: int
    """The most rows on which every start is optimised."""
    tolerance: float
    """The gain in log evidence for each row at which L-BFGS stops, on many rows."""
    block_size: int
    """How many entries to compute at a time."""

    def linearize(self, A: Tensor, B: Tensor, *, moving: bool = False) -> tuple[Tensor, Pullback]:
        """k(A, B), and its pullback. The gradient for B is wanted only if ``moving``."""
        linearize = partial(self._linearize, moving=moving)
        return linearized_in_groups(linearize, A, B, self._shortest(B.shape[1]))

    def matrix(self, A: Tensor, B: Tensor) -> Tensor:
        """k(A, B). Each row of the result depends on that row of A alone."""
        groups = nearby_groups(B, self._shortest(B.shape[1]))
        if len(groups) == 1:
            return self._matrix(A, B)
        K = A.new_empty(len(A), len(B))
        for columns in groups:
            K[:, columns] = self._matrix(A, B[columns])
        return K

    @abstractmethod
    def _linearize(self, A: Tensor, B: Tensor, *, moving: bool) -> tuple[Tensor, Pullback]:
        """The same, for one group of nearby rows in A and one in B."""

    @abstractmethod
    def _matrix(self, A: Tensor, B: Tensor) -> Tensor:
        """The same, for one group of nearby rows in B."""

    @abstractmethod
    def _shortest(self, n_columns: int) -> Vector:
        """For each column, its shortest length scale or period. It is infinite if it has none."""

    @abstractmethod
    def diagonal(self, A: Tensor) -> Tensor:
        """k(a, a) for each row."""

    @abstractmethod
    def diagonal_gradient(self, A: Tensor, gradient: Tensor) -> Tensor:
        """From a gradient with respect to the diagonal, that with respect to the vector."""

    @abstractmethod
    def log_prior(self) -> tuple[float, Vector]:
        """The log prior of the vector up to a constant, and its gradient."""

    @abstractmethod
    def starts(self, data: Columns, amplitude: float) -> Iterator[Vector]:
        """Vectors to start from, the most natural first, for columns and targets of this size."""

    @abstractmethod
    def module(self) -> kernels.Kernel:
        """The kernel, as GPyTorch's."""

    @abstractmethod
    def values(self) -> Any:
        """The kernel, as a file holds it."""

    def resolution(self, stds: Vector) -> Vector:
        """For each column, the distance over which the function changes."""
        shortest = self._shortest(len(stds))
        return np.where(np.isfinite(shortest), shortest, np.where(stds > 0, stds, 1.0))

    def sensitivity(self, X: Tensor, weights: Tensor) -> Tensor | None:
        """The Jacobian of ``k(X, X) @ weights``, of shape (entries, rows), if it is cheap."""
        return None

    def with_amplitude(self, vector: Vector, amplitude: float) -> Vector:
        """The vector with this prior standard deviation, if one entry is known to set it."""
        return vector

    def triangle_blocks(self, n_rows: int) -> Iterator[slice]:
        """Blocks of rows that keep the work on a lower triangle in the cache."""
        return row_blocks(n_rows, max(64, self.block_size // n_rows))

    def square(self, A: Tensor) -> Tensor:
        """k(A, A), with no temporary array of that size."""
        K = A.new_empty(len(A), len(A))
        for rows in self.triangle_blocks(len(A)):
            block = self.matrix(A[rows], A[: rows.stop])
            K[rows, : rows.stop], K[: rows.start, rows] = block, block[:, : rows.start].T
        K.diagonal().copy_(self.diagonal(A))
        return K


class ModuleCovariance(Covariance):
    """Any GPyTorch kernel, differentiated by autograd."""

    # Without a sensitivity to start from, L-BFGS underrates what is left to gain.
    has_default_prior, search_rows, tolerance, block_size = False, 600, 1e-5, 2**17

    def __init__(self, kernel: kernels.Kernel) -> None:
        self._kernel = kernel

    @cached_property
    def _raw(self) -> RawParameters:
        return RawParameters(self._kernel)

    @property
    def vector(self) -> Vector:
        return self._raw.vector

    @vector.setter
    def vector(self, values: Vector) -> None:
        self._raw.vector = values

    def _linearize(self, A: Tensor, B: Tensor, *, moving: bool) -> tuple[Tensor, Pullback]:
        B = B.detach().requires_grad_(moving)
        K = dense_matrix(self._evaluate, A, B)
        return K.detach(), lambda gradient: self._raw.backward(K, gradient, B)

    @torch.no_grad()
    def _matrix(self, A: Tensor, B: Tensor) -> Tensor:
        # GPyTorch centres on its first argument, which must not be the rows being predicted.
        return dense_matrix(self._evaluate, B, A).T.contiguous()

    @torch.no_grad()
    def diagonal(self, A: Tensor) -> Tensor:
        return self._evaluate(A, diag=True).detach()

    def diagonal_gradient(self, A: Tensor, gradient: Tensor) -> Tensor:
        return self._raw.backward(self._evaluate(A, diag=True), gradient, A)[0]

    def log_prior(self) -> tuple[float, Vector]:
        return self._raw.log_prior()

    def starts(self, data: Columns, amplitude: float) -> Iterator[Vector]:
        given = self.vector
        yield given
        spreads = [fraction * data.local_std for fraction in (1, *SHORTER)]
        seen = [given]
        for stds in spreads + [data.std] * bool(len(data.gaps)):
            self.vector = given
            set_lengthscales(self._kernel, stds)
            set_amplitudes(self._kernel, data, amplitude)
            start, self.vector = self.vector, given
            if not any(np.allclose(start, earlier) for earlier in seen):
                seen.append(start)
                yield start

    def _shortest(self, n_columns: int) -> Vector:
        shortest = np.full(n_columns, np.inf)
        for part, columns, _ in parts_of(self._kernel, np.arange(n_columns)):
            if isinstance(part, (*DISTANCE_KERNELS, kernels.PeriodicKernel)):
                lengths = to_numpy(getattr(part, "period_length", part.lengthscale)).ravel()
                shortest[columns] = np.minimum(shortest[columns], lengths)
        return shortest

    def module(self) -> kernels.Kernel:
        return self._kernel

    def values(self) -> kernels.Kernel:
        return self._kernel

    def _evaluate(self, *rows: Tensor, **options: bool) -> Tensor:
        with _ONE_CALL_AT_A_TIME:
            return to_dense(self._callable()(*rows, **options))

    def _callable(self) -> kernels.Kernel:
        return self._kernel


class FittedCovariance(ModuleCovariance):
    """A kernel that predictions share. They call copies, since a call changes it for a moment."""

    def _callable(self) -> kernels.Kernel:
        return copy.deepcopy(self._kernel)
