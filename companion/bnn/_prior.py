"""A zero-mean Gaussian prior whose widths are given, or learned for groups of weights.

The weights that leave one input or one hidden unit form a group, so a fit can discount a useless
column, or switch a unit off, without narrowing the prior of the rest. Any other tensor, such as a
layer's biases, is one group.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from companion._core.tensors import add_by_group
from companion.bnn._network import Network

_OPEN_UNITS = 4


@dataclass(frozen=True)
class Prior:
    """All widths are standard deviations."""

    widths: Tensor
    """Each weight's width (P,): as given, or else one to use where none can be learned."""
    learned: bool
    group: Tensor
    """Each weight's group: (P,)."""
    guess: Tensor
    """Each group's variance is learned as if it had ``strength`` more weights, of this square.

    That is an inverse-gamma prior on the variance, and keeps it away from zero.
    """
    strength: Tensor
    """One for each group."""

    @classmethod
    def of(cls, network: Network, prior_std: float | None, like: Tensor, *, by_unit: bool) -> Self:
        """With the dtype and device of ``like``. Without ``by_unit``, hidden units share."""
        groups, guess = [], list[float]()
        # Narrow guesses serve to switch hidden units off. A linear model has none, and there they
        # would only shrink a weak coefficient's interval to nothing.
        by_unit = by_unit and sum(len(shape) > 1 for shape in network.shapes.values()) > 1
        for index, shape in enumerate(network.shapes.values()):
            apart = len(shape) == 2 and (by_unit or index == 0)
            count, width = (shape[1] if apart else 1), (0.2 if apart and by_unit else 1.0)
            groups.append(len(guess) + torch.arange(math.prod(shape)) % max(count, 1))
            guess += [width**2 / max(math.prod(shape[1:]), 1)] * count
        group = torch.cat(groups).to(like.device)
        widths = like.new_full(group.shape, prior_std or 1.0)
        return cls(
            widths, prior_std is None, group, like.new_tensor(guess), like.new_ones(len(guess))
        )

    def with_open_units(self, network: Network) -> Self:
        """A prior that stays wide for the inputs, and for the first few units of each layer.

        Mean field pays for each width that it opens, so it gives up a signal that few rows attest.
        Under this prior a few units are paid for, whether or not they are used.
        """
        guess = self.guess.clone()
        tensors = list(enumerate(network.split(self.group)))
        matrices = [(at, groups) for at, groups in tensors if groups.ndim == 2 and groups.numel()]
        for at, groups in matrices:  # each has a row of groups for every unit that it feeds
            if at == 0:
                guess[groups[0]] = 2 / groups.shape[1]
            else:
                count = max(_OPEN_UNITS, len(matrices[-1][1]))
                guess[groups[0, :count]] = 8.0 if at == matrices[-1][0] else 1.0
        return replace(self, guess=guess)

    def fitted(self, squares: Tensor, counts: Tensor | None = None) -> Tensor:
        """The widths (P,) that suit these squared weights. Each counts once, or ``counts``."""
        if not self.learned:
            return self.widths.to(squares)
        counts = self._counts(torch.ones_like(squares) if counts is None else counts)
        return (self._squares(squares.detach()) / counts).sqrt()[self.group]

    def marginal_log_prob(self, weights: Tensor) -> Tensor:
        """As :func:`log_prior`, but learned widths are integrated out, which leaves Student-ts."""
        if not self.learned:
            return log_prior(weights, self.widths)
        counts = self._counts(torch.ones_like(self.widths))
        return self._squares(weights * weights).log() @ (-0.5 * counts)

    def _counts(self, counts: Tensor) -> Tensor:
        return add_by_group(self.strength.to(counts), self.group, counts)

    def _squares(self, squares: Tensor) -> Tensor:
        guess = (self.strength * self.guess).to(squares).expand(*squares.shape[:-1], -1)
        return add_by_group(guess, self.group, squares)


def log_prior(weights: Tensor, widths: Tensor) -> Tensor:
    """The log density of each weight vector, up to a constant."""
    scaled = weights / widths
    return -0.5 * (scaled * scaled).sum(dim=-1)
