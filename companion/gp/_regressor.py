"""The regressors' side of the estimator contract, handed to a process and a likelihood."""

import warnings
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch
from gpytorch.kernels import Kernel
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from companion._core.arrays import Matrix, Vector
from companion._core.scaling import Scaling
from companion._core.tensors import UsesTorch, to_numpy
from companion._core.traits import Traits
from companion.estimator import ProbabilisticRegressor, _Rows
from companion.gp._fitted_likelihood import FittedLikelihood, fitted_likelihood
from companion.gp._gpytorch_models import botorch_models, exported_model
from companion.gp._observations import Shard
from companion.gp._posteriors import ExactPosterior
from companion.gp._process import STATE, Process
from companion.likelihoods._gpytorch import GPyTorchLikelihood
from companion.predictive import Predictive
from companion.storage import Field, Likelihood, State


class GPRegressor(UsesTorch, ProbabilisticRegressor):
    """A model's fit ends by handing its two parts to ``_adopt``."""

    kernel: str | Kernel
    noise_std: float | None
    optimize: bool
    standardize: bool
    _process_: Process[Any]
    _likelihood_: FittedLikelihood
    _chunk_rows = 1024

    _state: ClassVar = STATE | {
        "target_scaling": Field("The `Scaling` of y."),
        "n_duplicates": Field("The rows taken for duplicates.", "n_duplicates_", optional=True),
    }

    def to_gpytorch(self) -> Any:
        """The fitted model as a plain GPyTorch model, in float64 and in evaluation mode.

        See :ref:`the manual <manual-gpytorch>` for how to train it further.

        Returns
        -------
        gpytorch.models.ExactGP or gpytorch.models.ApproximateGP
            It takes ``X`` and gives ``y`` in the user's units: ``model(X)`` is the function, and
            ``model.likelihood(model(X))`` a new observation. It shares nothing with this estimator.
            An :class:`ExactGP` that was given ``y_std`` has a ``FixedNoiseGaussianLikelihood``,
            which also wants the new rows' known variances, as ``noise=``. Under a ``warp`` it is
            the model of the warped target, which ``warp_.undo`` maps back to y.
        """
        check_is_fitted(self)
        return exported_model(self._process_, *self._exported_likelihood())

    def to_botorch(self) -> Any:
        """The fitted model as a BoTorch model, for its acquisition functions and optimisers.

        It needs the extra ``botorch``. See :ref:`the manual <manual-decisions>`.

        Returns
        -------
        botorch.models.model.Model
            It takes ``X`` in the user's units, in float64. Its ``posterior`` is that of the
            function, in the units of y: the mean and the standard deviation are the ``mean`` and
            ``epistemic_std`` of ``predict_dist``. It shares nothing with this estimator.
        """
        check_is_fitted(self)
        return botorch_models().single_output(self)

    def _traits(self) -> Traits:
        return replace(super()._traits(), process=True)

    def _function_covariance(self, X: ArrayLike) -> Matrix:
        """The posterior covariance of the scaled function, before any link or warp is undone."""
        inputs = self._process_.scaled(np.asarray(self._new_inputs(X), dtype=np.float64))
        return to_numpy(self._process_.functions[0].joint(inputs)[1])

    def _training_inputs(self) -> Matrix | None:
        """The rows of X, which only an exact process keeps."""
        function = self._process_.functions[0]
        if not isinstance(function, ExactPosterior):
            return None
        return self._process_.inputs.undo(to_numpy(function.points))

    def _exported_likelihood(self) -> tuple[Any, float, float]:
        return self._likelihood_.exported()

    def _adopt(self, process: Process[Any], record: Likelihood, targets: Scaling) -> None:
        function = process.functions[0]
        setting = getattr(self, "likelihood", None)
        if setting is None:
            record.expect(setting := "gaussian")
        self._process_, self._likelihood_ = process, fitted_likelihood(record, setting, targets)
        self.kernel_ = function.covariance.module()
        if record.name == "gaussian":
            self.noise_std_ = record.parameters["noise_std"]
        else:
            outputs = torch.stack([part.mean(function.points) for part in process.functions], dim=1)
            noise = self._likelihood_.noise_std(outputs)
            self.noise_std_ = float(np.sqrt(np.mean(noise**2)))

    def _get_state(self) -> State:
        self._process_.check_kernel(self.kernel)
        return {
            "input_scaling": self._process_.inputs,
            "target_scaling": self._likelihood_.scaling,
            "likelihood": self._likelihood_.record,
        }

    def _predictions(self, X: Matrix) -> Matrix:
        if self._likelihood_.record.name != GPyTorchLikelihood.name:
            return super()._predictions(X)
        # Two likelihoods can have the same parameters and the same mean.
        return np.stack(
            [self._mean(X), self._likelihood_.noise_std(self._process_.marginals(X)[0])]
        )

    def _probe_rows(self) -> Matrix:
        return self._process_.probe_rows()

    def _later_rows(self, rows: _Rows) -> Shard:
        """More rows, scaled as the first were."""
        inputs = self._process_.inputs
        for column in np.flatnonzero(~inputs.varies):
            if not np.allclose(rows.X[:, column], inputs.shift[column], rtol=1e-12, atol=0):
                name = self._column_labels()[column]
                warnings.warn(
                    f"Column {name!r} of X was constant in the first rows, so the model ignores "
                    "it, but it varies now. Call fit on all rows.",
                    stacklevel=4,
                )
        device = self._process_.functions[0].points.device
        return Shard(rows, inputs, self._likelihood_.scaling, device)

    def _warn_if_surprising(self, misfit: float, expected: float) -> None:
        """``misfit`` is the new rows' chi-squared under the predictive of the earlier ones."""
        frozen = self.noise_std is None or self.optimize or self.standardize
        # A row or two may be outliers, so they must be further out: 15 standard deviations for one.
        if frozen and misfit > 2 * expected + 25 + 200 / expected:
            warnings.warn(
                f"The errors on the new rows are {np.sqrt(misfit / expected):,.1f} times as large "
                "as the model expected. partial_fit keeps the kernel, the noise and the scaling "
                "that the first rows gave, and these rows contradict them, so the intervals will "
                "be too narrow. Call fit on all rows.",
                stacklevel=4,
            )

    def _in_user_units(self, log_density: Tensor | float, n_rows: int) -> float:
        return float(log_density) - n_rows * float(np.log(self._likelihood_.scaling.scale))

    def _mean(self, X: Matrix) -> Vector:
        process, likelihood = self._process_, self._likelihood_
        if likelihood.record.name == "gaussian":  # no variance is needed, which is much faster
            return likelihood.scaling.undo(to_numpy(process.functions[0].mean(process.scaled(X))))
        return likelihood.mean(*process.marginals(X))

    def _predictive(self, X: Matrix) -> Predictive:
        return self._likelihood_.predictive(*self._process_.marginals(X))

    def _functions(self, X: Matrix, n: int, rng: np.random.Generator) -> Matrix:
        return self._likelihood_.inverse_link(self._process_.draws(X, n, rng))
