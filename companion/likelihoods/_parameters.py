"""The parameters of a likelihood: where they start, where they may go, and their priors."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.distributions import Distribution, biject_to, constraints


class Targets(NamedTuple):
    """What a likelihood knows about the scaled targets when it declares its parameters."""

    mean: float = 0.0
    """Their mean."""
    std: float = 1.0
    """Their standard deviation, or a small stand-in if they are all the same."""
    n_rows: int = 1
    """Their number."""
    standardize: bool = True
    """Whether a function that is zero should stand for a typical target."""
    exposure: float = 1.0
    """The mean exposure of the rows."""


@dataclass(frozen=True)
class Parameter:
    """One number of a likelihood. It is learned as a raw value that may be any real number.

    Parameters
    ----------
    start : float
        The value from which learning starts, for scaled targets.
    constraint : torch.distributions.constraints.Constraint, default=positive
        The values that it may take.
    prior : torch.distributions.Distribution or None, default=None
        The prior of the value. With None, the raw value has a Gaussian prior about its start,
        with a standard deviation of 3.
    units : int, default=0
        The power of the units of y that it has: 1 for a standard deviation, and 0 for a shape.
    learned : bool, default=True
        If False, it stays at ``start``.
    """

    start: float
    constraint: constraints.Constraint = constraints.positive
    prior: Distribution | None = None
    units: int = 0
    learned: bool = True

    @property
    def raw_start(self) -> float:
        """The raw value of ``start``."""
        return float(self.unconstrain(torch.tensor(self.start, dtype=torch.float64)))

    def constrain(self, raw: Tensor) -> Tensor:
        """The values that raw ones stand for."""
        return biject_to(self.constraint)(raw)

    def unconstrain(self, value: Tensor) -> Tensor:
        """The inverse of ``constrain``."""
        return biject_to(self.constraint).inv(value)

    def add_log_prior(self, total: Tensor, raw: Tensor) -> Tensor:
        """``total`` plus the log prior density of the raw values, up to a constant."""
        if self.prior is None:
            return total - ((raw - self.raw_start) / 3) ** 2 / 2
        transform = biject_to(self.constraint)
        value = transform(raw)
        # A diverging trajectory reaches values that torch.distributions would raise an error for.
        allowed = self.prior.support.check(value)  # type: ignore[union-attr]
        density = self.prior.log_prob(value.where(allowed, self.start))
        density = density.to(raw.device).where(allowed, -math.inf)  # Gamma answers on the CPU
        return total + density + transform.log_abs_det_jacobian(raw, value)


@dataclass(frozen=True)
class NoiseScale(Parameter):
    """The scale of additive noise, in the units of y. Its raw value is its logarithm.

    Its prior is worth one more row, whose error is ``start``. Without that, a model with more
    weights than rows can pass through them all, and the noise collapses. A method that sets the
    noise on held-out rows shrinks this parameter, so as not to count its own uncertainty twice.

    Parameters
    ----------
    start : float
        The value from which learning starts, for scaled targets.
    """

    units: int = 1

    @property
    def raw_start(self) -> float:
        return math.log(self.start)

    def constrain(self, raw: Tensor) -> Tensor:
        return raw.exp()

    def unconstrain(self, value: Tensor) -> Tensor:
        return value.log()

    def add_log_prior(self, total: Tensor, raw: Tensor) -> Tensor:
        if self.prior is not None:
            return super().add_log_prior(total, raw)
        offset = raw - self.raw_start
        return (total - offset).add((-2 * offset).exp(), alpha=-0.5)
