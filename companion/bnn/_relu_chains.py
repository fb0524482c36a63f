"""Chains for the default network: one layer of ReLU units, under Gaussian noise of one size.

Each move updates the noise and the output's bias by Metropolis steps, draws the variance of the
output weights from its conditional distribution, and then moves all other weights by HMC. The mass
depends only on what that trajectory holds fixed, so it can follow the noise and that variance.
"""

import math
from collections import deque
from dataclasses import replace

import torch
from torch import Tensor

from companion.bnn._inference import Problem
from companion.bnn._joint import JointPosterior
from companion.bnn._network import Perceptron
from companion.bnn._rounded_relu import Held, RoundedRelu
from companion.bnn.hamiltonian import _Metropolis
from companion.likelihoods import Gaussian

_ROUNDING = 5.0  # the steps that a row takes to cross a rounded corner
_RAMP = 40  # the steps over which the step size grows at the start, and shrinks at the end
_MARGIN = 4.7  # standard deviations of the log curvature, up to which the steps must be stable
_POOLING = 25.0  # in weights: how firmly each input's prior variance is held to the common guess


class ReluChains(_Metropolis):
    """See the module. ``units`` are the weights in the layout of :class:`RoundedRelu`."""

    @staticmethod
    def suits(problem: Problem) -> bool:
        """Whether this is the model that these chains are written for."""
        network = problem.network
        return (
            isinstance(network, Perceptron)
            and network.activation == "relu"
            and network.widths[2:] == (1,)
            and type(problem.likelihood) is Gaussian
        )

    def __init__(self, problem: Problem, count: int, head_start: int) -> None:
        # With free variances, chains settle on different sets of collinear inputs and stay there.
        # A ReLU unit's scale can pass from its input weights to its output weight, so the prior's
        # overall scale is still free.
        strength = problem.prior.strength.clone()
        strength[:-2] = _POOLING
        problem = replace(problem, prior=replace(problem.prior, strength=strength))
        self.target = JointPosterior.of(problem)
        start = self.target.start(count, head_start)
        super().__init__(self.target.log_density, start, problem.generator())
        self.problem, self.width = problem, problem.network.sizes[1]
        self.force = RoundedRelu(problem.X, problem.y, count, self.width)
        units = self._units()
        self.input_squares = self._input_squares(units)
        self.stiffest = torch.empty_like(units).normal_(generator=self.generator)
        self.log_curvatures: deque[Tensor] = deque(maxlen=20)
        self.adapt_mass(1.0)
        self.step_size.fill_(self.longest_step / 2)

    def affordable_steps(self) -> int:
        values, inputs = self.force.y.numel() * len(self.position) * self.width, self.force.inputs
        return int(1.5e11 / (5e4 + values * (0.65 + 0.08 * len(inputs))))

    def crossing_steps(self) -> float:
        variance = self._output_variance(self._units())
        mass = self._mass(self._noise_precision(), variance).diagonal(dim1=1, dim2=2)
        stiffness = (mass * self._squares(variance))[:, :-1].median(dim=1).values
        return float((stiffness.sqrt() / self.step_size[:, 0]).mean())

    def adapt_mass(self, rate: float) -> None:
        units = self._units()
        self.input_squares = self.input_squares.lerp(self._input_squares(units), rate)
        # Leapfrog steps are stable below 2 / sqrt(curvature), and the curvature comes and goes.
        self.log_curvatures.append(self._greatest_curvature(units).log())
        std, mean = torch.std_mean(torch.cat([*self.log_curvatures]), correction=0)
        highest = float(mean) + _MARGIN * float(std.clamp((1 / self.width) ** 0.5, 1))
        self.longest_step = min(0.5, 2 * math.exp(-highest / 2))

    def tune_step(self, merit: Tensor, rate: float) -> None:
        super().tune_step(merit.mean().expand_as(merit), rate)  # each mass makes its chain alike

    def move(self, steps: int) -> tuple[Tensor, Tensor]:
        for _ in range(4):
            self._walk_noise_and_bias()
        return super().move(steps)

    def _trajectory(self, steps: int) -> tuple[Tensor, Tensor]:
        units = self._units()
        held, variance = self._held(units), self._output_variance(units, drawn=True)
        root = self._root(held.noise_precision, variance)
        root *= (self.step_size * (1 - self._uniform()[:, None] / 10))[:, None]
        start = torch.empty_like(units).normal_(generator=self.generator)
        change_of_z = (root[:, :-1].mT @ self.force.inputs).square().sum(dim=1).mean(dim=1).sqrt()
        rounding = _ROUNDING * change_of_z[:, None, None]

        # The corners are sharp at both ends, where the true energy is taken. Growing and shrinking
        # the steps slowly, and the rounding with them, makes almost no error in the energy.
        ramp = min(_RAMP, steps / 8)
        sizes = [min(1.0, (at + 0.5) / ramp, (steps - at - 0.5) / ramp) for at in range(steps)]
        counts, guess, precision = self._prior_terms(variance)
        moved, momentum = torch.baddbmm(units, root, start, alpha=sizes[0] / 2), start.clone()
        with torch.inference_mode():
            for size, following in zip(sizes, [*sizes[1:], 0.0], strict=True):
                force = self.force(moved, rounding if size == 1 else size * rounding, held)
                squares = (moved * moved).sum(dim=2, keepdim=True).add_(guess)
                force.addcmul_(moved, torch.addcdiv(precision, counts, squares), value=-1)
                momentum.baddbmm_(root.mT, force, alpha=size)
                moved.baddbmm_(root, momentum, alpha=(size + following) / 2)
        self.gradients += steps * len(units)

        error = (momentum * momentum - start * start).sum(dim=(1, 2)) / 2
        error += self._surprise(moved, variance) - self._surprise(units, variance)
        return self._position(moved, held.level), error

    def _walk_noise_and_bias(self) -> None:
        """One Metropolis step for the output's bias, and one for the noise if that is learned."""
        size = len(self.target.parameters)
        widths = {-size - 1: self._noise_precision().sum(dim=(1, 2)).rsqrt().clamp(max=1)}
        if self.problem.scaled.learned:  # it is less well known where known errors outweigh it
            widths[-1] = (2 * len(self.force.y)) ** (-0.6 * self._uniform().sqrt())
        for at, width in widths.items():
            position = self.position.clone()
            position[:, at] += 4 * width * (2 * self._uniform() - 1)
            self._accept(position, torch.zeros_like(self.height))

    def _units(self) -> Tensor:
        weight, bias, outer, _ = self.problem.network.split(self.target.split(self.position)[0])
        return torch.cat([weight.mT, bias[:, None], outer], dim=1)

    def _position(self, units: Tensor, level: Tensor) -> Tensor:
        """The state with these units, and with the output's bias that keeps ``level``."""
        parts = [units[:, :-2].mT.flatten(1), units[:, -2], units[:, -1]]
        bias = (level - self._mean_output(units))[:, 0]
        return torch.cat([*parts, bias, self.target.split(self.position)[1]], dim=1)

    def _mean_output(self, units: Tensor) -> Tensor:
        """Over the rows, and without the output's bias: (C, 1, 1)."""
        return units[:, -1:] @ (units[:, :-1].mT @ self.force.inputs).relu().mean(2, keepdim=True)

    def _noise_precision(self) -> Tensor:
        problem, raw = self.problem, self.target.split(self.position)[1]
        outputs = raw.new_zeros(len(raw), len(problem.y), 1)
        variance = problem.likelihood.noise_variance(
            outputs, problem.y, problem.values(raw, slice(None))
        )
        return (1 / variance).expand(len(raw), len(problem.y))[:, None].contiguous()

    def _held(self, units: Tensor) -> Held:
        bias = self.target.split(self.position)[0][:, -1, None, None]
        level = self._mean_output(units) + bias
        return Held(level, self._noise_precision(), self._bias_prior)

    def _bias_prior(self, bias: Tensor) -> Tensor:
        """The derivative of its log. With the variance integrated out, it is a Cauchy density."""
        prior = self.problem.prior
        if prior.learned:
            return (-2 * bias).div_(torch.addcmul(prior.guess[-1], bias, bias))
        return -bias / prior.widths[-1] ** 2

    def _output_variance(self, units: Tensor, *, drawn: bool = False) -> Tensor:
        """The prior variance (C,) of the output weights: its typical value, or a draw of it."""
        prior, outer = self.problem.prior, units[:, -1]
        if not prior.learned:
            return prior.widths[-2].square().expand(len(outer))
        draws = outer.new_ones(len(outer), self.width + 1)
        draws = draws.normal_(generator=self.generator) if drawn else draws
        return (outer.square().sum(dim=1) + prior.guess[-2]) / draws.square().sum(dim=1)

    def _surprise(self, units: Tensor, variance: Tensor) -> Tensor:
        """Minus the log density of the drawn ``variance`` given these units, up to a constant."""
        if not self.problem.prior.learned:
            return torch.zeros_like(variance)
        total = units[:, -1].square().sum(dim=1) + self.problem.prior.guess[-2]
        return (total / variance - (self.width + 1) * total.log()) / 2

    def _prior_terms(self, variance: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A row of units has prior precision ``precision + counts / (guess + sum of squares)``."""
        prior = self.problem.prior
        precision = (1 / variance)[:, None, None].repeat(1, len(self.force.inputs) + 1, 1)
        counts, guess = torch.zeros_like(precision), torch.ones_like(precision)
        if prior.learned:
            rows = slice(-len(self.force.inputs) - 2, -2)
            precision[:, :-1] = 0
            counts[:, :-1, 0] = self.width + prior.strength[rows]
            guess[:, :-1, 0] = (prior.strength * prior.guess)[rows]
        return counts, guess, precision

    def _squares(self, variance: Tensor) -> Tensor:
        """The mean square (C, D + 2) to expect in each row of units, at this output variance."""
        if not self.problem.prior.learned:
            return variance[:, None].expand(-1, len(self.force.inputs) + 1)
        return torch.cat([self.input_squares.expand(len(variance), -1), variance[:, None]], dim=1)

    def _input_squares(self, units: Tensor) -> Tensor:
        """The prior variances (D + 1,) that suit the chains' input weights and biases."""
        counts, guess, _ = self._prior_terms(self._output_variance(units))
        squares = units.square().sum(dim=2, keepdim=True) + guess
        return (squares / counts.clamp(min=1)).mean(dim=0)[:-1, 0]

    def _greatest_curvature(self, units: Tensor) -> Tensor:
        """Of each chain, in units of its mass. By power iteration."""
        precision, direction = self._noise_precision(), self.stiffest
        root = self._root(precision, self._output_variance(units, drawn=True))
        for _ in range(5):
            direction = direction / torch.linalg.matrix_norm(direction, keepdim=True)
            direction = direction + root.mT @ self.force.curvature_times(
                units, root @ direction, precision
            )
        self.stiffest = direction
        return torch.linalg.matrix_norm(direction)

    def _root(self, noise_precision: Tensor, variance: Tensor) -> Tensor:
        """The matrix that, times its transpose, is the inverse of the mass."""
        factor = torch.linalg.cholesky(self._mass(noise_precision, variance))
        return torch.linalg.inv(factor).mT.to(variance)

    def _mass(self, noise_precision: Tensor, variance: Tensor) -> Tensor:
        """The curvature (C, D + 2, D + 2) of a typical unit, which is active at half of the rows.

        All units share it, because they change roles: a mass fitted to an idle unit would make the
        trajectory diverge when the unit wakes.
        """
        inputs, squares = self.force.inputs.double(), self._squares(variance).double()
        moments = (inputs * noise_precision) @ inputs.T / 2
        mass = torch.diag_embed(1 / squares)
        mass[:, -1, -1] += (moments.diagonal(dim1=1, dim2=2) * squares[:, :-1]).sum(dim=1)
        # With the mean output held and many inputs, the biases of different units tilt the output
        # in different directions. Their curvatures then do not add up, so they may be lighter.
        share = min(1.0, 2 / max(len(inputs) - 1, 1))
        moments[:, -1] *= share**0.5
        moments[:, :, -1] *= share**0.5
        mass[:, :-1, :-1] += squares[:, -1, None, None] * moments
        return mass
