"""Hamiltonian dynamics, and the Markov chains that move by it."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor

_DIVERGENT = 1000.0  # an energy error that no stable trajectory makes


def leapfrog(
    gradient: Callable[[Tensor], Tensor],
    position: Tensor,
    momentum: Tensor,
    step_size: Tensor | float,
    steps: int,
) -> tuple[Tensor, Tensor]:
    r"""Follow a particle of unit mass over the surface :math:`-\log p`, in reversible steps.

    .. math::
        v \leftarrow v + \tfrac{h}{2} \nabla \log p(w), \qquad w \leftarrow w + h v, \qquad
        v \leftarrow v + \tfrac{h}{2} \nabla \log p(w)

    ``gradient`` gives :math:`\nabla \log p`. A step size :math:`h` for each coordinate acts as a
    diagonal mass matrix. Returns the last position and momentum.
    Derived in :ref:`the chapter on MCMC <hamiltonian-monte-carlo-section>`.
    """
    momentum = momentum + step_size / 2 * gradient(position)
    for remaining in reversed(range(steps)):
        position = position + step_size * momentum
        # One step's closing half and the next one's opening half make a whole.
        momentum = momentum + (step_size if remaining else step_size / 2) * gradient(position)
    return position, momentum


class _Metropolis(ABC):
    """Independent chains, advanced as one batch. Each has its own step size."""

    longest_step = 0.5
    """With the curvature for its mass, a coordinate gains nothing from a longer step."""

    def __init__(
        self, log_density: Callable[[Tensor], Tensor], position: Tensor, generator: torch.Generator
    ) -> None:
        self.log_density, self.position, self.generator = log_density, position, generator
        self.height = log_density(position)
        self.step_size = position.new_full((len(position), 1), 0.05)
        self.gradients = 0

    def move(self, steps: int) -> tuple[Tensor, Tensor]:
        """One proposal for each chain: its probability of acceptance, and whether it diverged."""
        return self._accept(*self._trajectory(steps))

    @abstractmethod
    def _trajectory(self, steps: int) -> tuple[Tensor, Tensor]:
        """Where it ends, and the energy that it gained apart from the change in ``height``."""

    def _accept(self, position: Tensor, gain: Tensor) -> tuple[Tensor, Tensor]:
        """The Metropolis test of a proposal."""
        height = self.log_density(position)
        error = (self.height - height + gain).nan_to_num(torch.inf, neginf=torch.inf)
        acceptance = (-error).exp().clamp(max=1)
        accepted = self._uniform() < acceptance
        self.position = torch.where(accepted[:, None], position, self.position)
        self.height = torch.where(accepted, height, self.height)
        return acceptance, error > _DIVERGENT

    def _uniform(self) -> Tensor:
        return torch.empty_like(self.height).uniform_(generator=self.generator)

    def tune_step(self, merit: Tensor, rate: float) -> None:
        """Lengthen the step of each chain whose merit is positive, and shorten the others'."""
        self.step_size = (self.step_size * (rate * merit[:, None]).exp()).clamp(
            max=self.longest_step
        )


class _Chains(_Metropolis):
    """They move by leapfrog steps, and each has its own diagonal mass."""

    def __init__(
        self, log_density: Callable[[Tensor], Tensor], position: Tensor, generator: torch.Generator
    ) -> None:
        super().__init__(log_density, position, generator)
        self.mass = torch.ones_like(position)

    def gradient(self, position: Tensor) -> Tensor:
        self.gradients += len(position)
        position = position.detach().requires_grad_()
        return torch.autograd.grad(self.log_density(position).sum(), position)[0]

    def _trajectory(self, steps: int) -> tuple[Tensor, Tensor]:
        start = torch.empty_like(self.position).normal_(generator=self.generator)
        # A random length keeps a trajectory from coming back to where it began, time after time.
        step = (1 - self._uniform()[:, None] / 2) * self.step_size * self.mass.rsqrt()
        position, end = leapfrog(self.gradient, self.position, start, step, steps)
        return position, (end * end - start * start).sum(dim=1) / 2

    def tune_mass(self, group: Tensor, rate: float) -> None:
        """Move each coordinate's mass towards its group's mean squared gradient.

        On average that is the curvature. It is pooled because hidden units change roles: a mass
        fitted to an idle unit makes the trajectory diverge when the unit wakes.
        """
        sizes, squares = group.bincount(), self.gradient(self.position).square()
        pooled = squares.new_zeros(len(squares), len(sizes)).index_add(1, group, squares) / sizes
        self.mass = self.mass.lerp(pooled[:, group], rate)
