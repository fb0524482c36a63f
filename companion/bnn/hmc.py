"""Hamiltonian Monte Carlo."""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from companion._core.arrays import Vector
from companion._core.tensors import progress_bar, to_numpy
from companion._core.validation import check_count, check_positive
from companion.bnn._inference import Inference, Problem, Solution
from companion.bnn._network_chains import NetworkChains
from companion.bnn._posterior import Particles, kept
from companion.bnn._relu_chains import ReluChains
from companion.bnn.diagnostics import effective_sample_size, r_hat
from companion.storage import register

_WATCHED_ROWS = 100
_COMPONENTS = 1000
_CROSSINGS = 5.0  # the length of a move, in typical sizes of a weight


@register("HMC", settings=True)
@dataclass(frozen=True, kw_only=True)
class HMC(Inference):
    r"""Draw from the posterior itself, by Hamiltonian Monte Carlo. Slow, and the reference.

    Each move draws a momentum :math:`v`, follows :func:`leapfrog` steps, and accepts the end with
    probability :math:`\min(1, e^{-\Delta E})`, where

    .. math:: E(w, v) = -\log p(w \mid \mathcal{D}) + \tfrac{1}{2} \lVert v \rVert^2

    Every step reads all rows. The likelihood's parameters are sampled too, unless given. The
    prior's standard deviations are integrated out, with one for each input and one for each other
    tensor. Chains never agree about the weights, since hidden units can swap places, so
    the diagnostics are of the predictions, at up to 100 training rows. There is a warning if any
    move diverged, if over 5% of those rows have an R-hat above 1.05, or if over 10% have under 40
    effective draws. Derived in the chapters on :ref:`MCMC <mcmc>` and on
    :ref:`Bayesian neural networks <network-priors>`.

    One layer of ReLU units with Gaussian noise of one size, which is the default model, has
    :ref:`a sampler of its own <network-hmc>` that takes longer and cheaper steps.

    The fitted model gains ``r_hat_`` and ``ess_`` (one for each of those rows), ``divergences_``
    (after the warm-up), ``n_gradients_`` and ``chains_``, all draws of the weights with shape
    (chains, draws, P). At most 1,000 of them make up the predictive. Its ``history_`` has
    ``"objective"`` (the log posterior per row), ``"step_size"`` and ``"acceptance"``, each with a
    column for every chain.

    Parameters
    ----------
    chains : int, default=4
        The number of chains. They start from different trained networks, and run as one batch.
    warmup : int, default=50
        The moves in which each chain adapts its step size and mass. They are discarded.
    draws : int or None, default=None
        The moves after that, for each chain. None stops once 95% of the rows have an R-hat below
        1.01 and 400 effective draws.
    max_draws : int or None, default=None
        The limit when ``draws`` is None. None allows between 75 and 1,000: as many as take about
        two and a half minutes. That is judged from the size of the problem and not from a clock,
        so the same ``random_state`` gives the same draws on a busy machine.
    leapfrog_steps : int or None, default=None
        The steps in one move. With None, the warm-up chooses enough of them for a weight to cross
        its prior, as far as the same time allows.
    target_acceptance : float, default=0.8
        The share of moves that the warm-up aims to accept. Raise it against divergences.
    """

    chains: int = 4
    warmup: int = 50
    draws: int | None = None
    max_draws: int | None = None
    leapfrog_steps: int | None = None
    target_acceptance: float = 0.8

    _prior_by_unit = False  # a width for each unit makes funnels, in which chains mix badly

    def __post_init__(self) -> None:
        check_count(self.chains, "chains")
        check_count(self.warmup, "warmup")
        if self.leapfrog_steps is not None:
            check_count(self.leapfrog_steps, "leapfrog_steps")
        for name in ("max_draws", "draws"):
            if (count := getattr(self, name)) is not None and check_count(count, name) < 4:
                raise ValueError(f"{name} must be 4 or more, to judge whether the chains mixed.")
        if check_positive(self.target_acceptance, "target_acceptance") >= 1:
            raise ValueError(f"target_acceptance must be below 1; got {self.target_acceptance}.")

    def _solve(self, problem: Problem) -> Solution:
        kind = ReluChains if ReluChains.suits(problem) else NetworkChains
        chains = kind(problem, self.chains, 10 * self.warmup)
        target, watched = chains.target, problem.inputs(problem.some_rows(_WATCHED_ROWS))
        record: dict[str, list[Tensor]] = defaultdict(list)
        divergences = 0

        with progress_bar("HMC", None, problem.progress) as bar:

            def move(steps: int) -> tuple[Tensor, Tensor]:
                acceptance, diverged = chains.move(steps)
                record["objective"].append(chains.height / problem.total)
                record["step_size"].append(chains.step_size[:, 0])
                record["acceptance"].append(acceptance)
                bar.update()
                return acceptance, diverged

            steps = self._warm_up(chains, move)
            affordable = int(np.clip(chains.affordable_steps() // steps - self.warmup, 75, 1000))
            limit = self.draws or self.max_draws or affordable
            bar.total = self.warmup + limit
            states, predictions = [], []
            for count in range(1, limit + 1):
                divergences += int(move(steps)[1].sum())
                states.append(kept(chains.position))
                predictions.append(target.predictions(chains.position, watched))
                if count == limit or (self.draws is None and count % 50 == 0):
                    trace = np.stack(predictions, axis=1)
                    r_hats, ess = r_hat(trace), effective_sample_size(trace)
                    if np.quantile(r_hats, 0.95) <= 1.01 and np.quantile(ess, 0.05) >= 400:
                        break
        self._warn(r_hats, ess, divergences, count, steps)

        draws = torch.stack(states, dim=1)
        chosen = np.linspace(0, count - 1, min(count, max(1, _COMPONENTS // self.chains)))
        weights, raw = target.split(draws[:, chosen.round().astype(int)].flatten(0, 1))
        posterior = Particles(kept(weights), kept(raw[:, : len(problem.scaled.learned)]))
        history = {name: to_numpy(torch.stack(values)) for name, values in record.items()}
        return Solution(
            posterior,
            target.problem.prior.fitted(posterior.weights.square().mean(dim=0).to(problem.X)),
            {"step": np.arange(1, self.warmup + count + 1), **history},
            {
                "chains_": to_numpy(target.split(draws)[0].contiguous()),
                "r_hat_": r_hats,
                "ess_": ess,
                "divergences_": divergences,
                "n_gradients_": chains.gradients,
            },
        )

    def _warm_up(
        self, chains: NetworkChains | ReluChains, move: Callable[[int], tuple[Tensor, Tensor]]
    ) -> int:
        """Short moves while the mass is a guess, then full ones. Returns a full move's steps."""
        longest = int(np.clip(chains.affordable_steps() // 300, 20, 2000))
        for count in range(1, self.warmup + 1):
            done = count / self.warmup
            crossing = np.nan_to_num(_CROSSINGS * chains.crossing_steps())
            steps = self.leapfrog_steps or int(np.clip(crossing, 10, longest))
            acceptance, diverged = move(math.ceil(steps * min(1, 2 * done)))
            merit = acceptance - self.target_acceptance - diverged.to(acceptance)
            chains.tune_step(merit, rate=1.15 - done)
            if done <= 0.7:
                chains.adapt_mass(rate=0.5 if done <= 0.3 else 0.15)
        return steps

    def _warn(self, r_hats: Vector, ess: Vector, divergences: int, draws: int, steps: int) -> None:
        if divergences:
            warnings.warn(
                f"{divergences} of HMC's {draws * self.chains} moves diverged, so it may have "
                "missed a narrow part of the posterior. Raise target_acceptance, as in "
                f"inference=HMC(target_acceptance={(1 + self.target_acceptance) / 2:.3g}).",
                ConvergenceWarning,
                stacklevel=2,
            )
        worst, fewest = np.quantile(r_hats, 0.95), np.quantile(ess, 0.1)
        if not (worst <= 1.05 and fewest >= 40):
            warnings.warn(
                f"HMC's chains have not mixed: 5% of the predictions have an R-hat of {worst:.2f} "
                f"or more, and 10% have at most {fewest:.0f} effective draws. They still predict, "
                "as an ensemble does, but are no reference. Run longer, as in inference=HMC("
                f"leapfrog_steps={3 * steps}, draws={2 * draws}).",
                ConvergenceWarning,
                stacklevel=2,
            )
