"""The exact Gaussian process of several correlated outputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from gpytorch.kernels import Kernel
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from companion._core.arrays import Matrix, Vector
from companion._core.distributed import Group
from companion._core.frames import warn_if_out_of_step
from companion._core.outputs import check_outputs, output_names
from companion._core.scaling import Scaling
from companion._core.seeds import as_generator
from companion._core.tensors import UsesTorch, progress_bar, to_numpy, to_tensor
from companion._core.traits import Traits
from companion._core.validation import check_count, check_inputs, check_targets, refuse_tiny
from companion.estimator import _Estimator, _Rows
from companion.gp._convergence import warn_unfinished
from companion.gp._coregionalization import Coregional, OutputNoises, with_output
from companion.gp._duplicates import rows_to_learn_from
from companion.gp._evidence import maximize_evidence
from companion.gp._gpytorch_models import botorch_models
from companion.gp._gpytorch_multitask import MultitaskModel
from companion.gp._hyperparameters import Hyperparameters
from companion.gp._observations import Shard
from companion.gp._output_rows import (
    Output,
    check_output_cov,
    correlations,
    for_each,
    measured,
    stacked_outputs,
)
from companion.gp._paths import GPYTORCH
from companion.gp._posteriors import ExactPosterior, covariance_of
from companion.gp._priors import new_covariance, new_shard
from companion.gp._process import JOINT_ROWS, Process
from companion.gp.conditioning import Conditioned, condition, log_evidence
from companion.gp.exact import ExactGP
from companion.predictive import GaussianPredictive, Predictive, Seed, WarpedPredictive
from companion.storage import Field, State, register


@register("MultiOutputGP", settings=True)
class MultiOutputGP(UsesTorch, RegressorMixin, _Estimator):
    """Gaussian-process regression of several outputs, each of which learns from the others.

    This is the intrinsic coregionalisation model. Outputs s and t share one kernel, and a matrix B
    of full rank says how they vary together:

    .. math:: \\operatorname{Cov}(f_s(x), f_t(x')) = B_{st} \\, k(x, x')

    Each output has its own units, its own noise and its own unknown constant level, and may be
    measured at its own rows. The kernel, B and the noises maximise the evidence, by the search of
    :class:`ExactGP`. B and the noises have weak priors, which matter only when rows are few.
    Derived in :ref:`the chapter on kernels <kernels-outputs>`.

    Parameters
    ----------
    kernel : {"matern52", "matern32", "matern12", "rbf"} or gpytorch.kernels.Kernel, \
default="matern52"
        The kernel that the outputs share. A named kernel has amplitude 1, and one length scale for
        each standardised column. A kernel object sees X as given, and is copied. Its parameters
        that do not require a gradient stay fixed.
    noise_std : float, None or list of these, default=None
        The standard deviation of the noise, for all outputs or for each, in that output's units.
        With None it is learned, even if ``optimize=False``.
    optimize : bool, default=True
        Whether to learn the kernel. If False, a kernel object keeps its values, and a named kernel
        has length scales of 1.
    standardize : bool, default=True
        Whether to centre each output, give it an unknown constant with the prior variance
        :math:`B_{tt}` and, for a named kernel, standardise the columns of X. False gives the
        textbook model, with prior means of zero.
    output_cov : array-like of shape (outputs, outputs) or None, default=None
        The matrix B, in the units of Y. With None it is learned, even if ``optimize=False``.
    max_rows : int, default=10000
        The largest number of rows that is accepted, counting a row once for each output that was
        measured in it. Time is cubic in that number.
    max_iter : int, default=500
        The largest number of L-BFGS iterations from any one start. Reaching it gives a
        ``ConvergenceWarning``.
    random_state : int, numpy.random.Generator or None, default=0
        Controls the subsets of rows on which the starts are compared.
        Pass an int for the same fit every time.
    device : str, default="cpu"
        The torch device that fits and predicts: ``"cpu"`` or ``"cuda"``.
    progress : bool, default=True
        Whether a fit of more than two seconds shows a progress bar, in a terminal or a notebook.
    drop_duplicates : "warn" or bool, default="warn"
        As for :class:`ExactGP`, in each output.
    warp : {None, "log", "auto"} or list of these, default=None
        A map on which the model is fitted, for all outputs or for each. ``"auto"`` learns one from
        that output alone. Predictions are of Y itself, but the noise, B and the correlations refer
        to the warped outputs. See :ref:`warps`.

    Attributes
    ----------
    kernel_ : gpytorch.kernels.Kernel
        The fitted kernel. For a name, ``kernel_.base_kernel.lengthscale`` is in standard deviations
        of each column, unless ``standardize=False``.
    output_cov_ : ndarray of shape (outputs, outputs)
        The matrix B, given or learned, in the units of Y.
    output_correlation_ : ndarray of shape (outputs, outputs)
        The correlation of the outputs' functions at one input, without their noise.
    noise_std_ : ndarray of shape (outputs,)
        The standard deviation of each output's noise, given or learned, in its own units.
    log_evidence_ : float
        The log marginal likelihood of the measured values, in their own units.
    n_iter_ : int
        The number of L-BFGS iterations on all rows, counting the one that found convergence.
    n_duplicates_ : ndarray of shape (outputs,)
        The number of each output's rows that were taken for duplicates.
    warps_ : list of Warp or None
        The map that was used for each output, if any.
    n_outputs_ : int
        The number of columns of Y.
    output_names_ : ndarray of shape (outputs,)
        The names of those columns, as text. It is defined only if Y was a data frame.
    n_features_in_ : int
        The number of columns of X seen during ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is defined only if they are all strings.
    """

    _chunk_rows = 1024
    _state: ClassVar = {
        name: ExactGP._state[name] for name in ("kernel", "cholesky", "weights")
    } | {
        "input_scaling": Field("The `Scaling` of the columns."),
        "n_iter": Field("The iterations that the fit took.", "n_iter_"),
        "inputs": Field("A scaled row for each measured value, then its output.", tensor=True),
        "targets": Field("The measured values, scaled.", tensor=True),
        "target_scalings": Field("The `Scaling` of each warped output.", "_scalings_"),
        "warps": Field("The `Warp` of each output, or null.", "warps_"),
        "output_cov": Field("The matrix B, in the units of the warped outputs.", "output_cov_"),
        "offsets": Field("Whether each output has an unknown constant, whose variance is in B."),
        "noise_std": Field("Each output's noise, in those units.", "noise_std_"),
        "output_names": Field("The names of the outputs.", "output_names_", optional=True),
        "n_duplicates": Field("Each output's rows taken for duplicates.", "n_duplicates_"),
        "log_evidence": Field("The log density of the measured values.", "log_evidence_"),
    }

    def __init__(
        self,
        kernel: str | Kernel = "matern52",
        noise_std: float | Sequence[float | None] | None = None,
        optimize: bool = True,
        standardize: bool = True,
        *,
        output_cov: ArrayLike | None = None,
        max_rows: int = 10_000,
        max_iter: int = 500,
        random_state: Seed = 0,
        device: str = "cpu",
        progress: bool = True,
        drop_duplicates: bool | str = "warn",
        warp: str | Sequence[str | None] | None = None,
    ) -> None:
        self.kernel = kernel
        self.noise_std = noise_std
        self.optimize = optimize
        self.standardize = standardize
        self.output_cov = output_cov
        self.max_rows = max_rows
        self.max_iter = max_iter
        self.random_state = random_state
        self.device = device
        self.progress = progress
        self.drop_duplicates = drop_duplicates
        self.warp = warp

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the model, replacing any earlier fit. If this fails, the earlier fit stays.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The training inputs.
        y : array-like of shape (rows, outputs)
            The table Y of targets, with NaN where an output was not measured.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        with self._draft(fresh=True) as draft:
            inputs = check_inputs(draft, X, reset=True)
            Y = check_outputs(y, len(inputs))
            warn_if_out_of_step(X, y, "Y", stacklevel=3)
            if (names := output_names(y)) is not None:
                draft.output_names_ = names
            draft._fit(_Rows(inputs, Y, None, Group(), len(Y)))
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Predict the mean of each output at each row, and optionally its standard deviation.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at, with the same columns as in training.
        return_std : bool, default=False
            Whether to return ``(mean, std)`` instead of the mean alone.

        Returns
        -------
        mean : ndarray of shape (rows, outputs)
            The means of the predictive distributions.
        std : ndarray of shape (rows, outputs)
            The standard deviation of a new observation, which includes the noise. Only returned if
            ``return_std`` is true.
        """
        if not return_std:
            return self._by_chunks(self._means, X)
        parts = self.predict_dist(X)
        return np.column_stack([p.mean for p in parts]), np.column_stack([p.std for p in parts])

    def predict_dist(self, X: ArrayLike) -> list[Predictive]:
        """The whole distribution of a new observation of each output, at each row.

        Each is that output's own. For how the outputs vary together, use ``sample_functions``.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at, with the same columns as in training.

        Returns
        -------
        predictives : list of Predictive
            One for each column of Y, in its units.
        """
        inputs = self._new_inputs(X)

        def parts(output: int) -> Iterator[Predictive]:
            return (self._predictive(chunk, output) for chunk in self._chunks(inputs))

        return [Predictive._concatenate(parts(t), len(inputs)) for t in range(self.n_outputs_)]

    def sample_functions(self, X: ArrayLike, n: int, random_state: Seed = None) -> np.ndarray:
        """Draw functions from the posterior, jointly over rows and outputs, and without noise.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at. Its rows times the outputs may be at most 10,000.
        n : int
            The number of draws.
        random_state : int, Generator or RandomState, default=None
            The seed or generator of the random draws. Pass an int for reproducible results.

        Returns
        -------
        functions : ndarray of shape (n, rows, outputs)
            The value of each output's function at each row.
        """
        inputs, n = self._new_inputs(X), check_count(n, "n")
        if len(inputs) * self.n_outputs_ > JOINT_ROWS:
            raise ValueError(
                f"Joint draws are cubic in the rows times the outputs, and limited to "
                f"{JOINT_ROWS:,}; got {len(inputs):,} × {self.n_outputs_}. For draws that are "
                "independent across rows and outputs, use predict_dist."
            )
        marked = np.vstack([with_output(inputs, t) for t in range(self.n_outputs_)])
        draws = to_numpy(self._process_.draws(marked, n, as_generator(random_state)))
        functions = []
        for t, scaled in enumerate(np.split(draws[..., 0], self.n_outputs_, axis=1)):
            values, warp = self._scalings_[t].undo(scaled), self.warps_[t]
            functions.append(values if warp is None else warp.mean(values, self.noise_std_[t] ** 2))
        return np.stack(functions, axis=-1)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² on each output's measured rows, averaged over the outputs that have two or more.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at, with the same columns as in training.
        y : array-like of shape (rows, outputs)
            The targets, with NaN where an output was not measured.
        sample_weight : array-like of shape (rows,), default=None
            The weight of each row.

        Returns
        -------
        score : float
            It is 1 for perfect predictions, and 0 for each output's average.
        """
        means = self.predict(X)
        Y, names = check_outputs(y, len(means)), output_names(y)
        known = getattr(self, "output_names_", None)
        renamed = names is not None and known is not None and list(names) != list(known)
        if Y.shape != means.shape or renamed:
            outputs = self.n_outputs_ if known is None else list(known)
            raise ValueError(f"Y must have the outputs of the fit, in their order: {outputs}.")
        given = np.ones(len(Y)) if sample_weight is None else sample_weight
        weights = check_targets(given, len(Y), "sample_weight")
        scores = [
            r2_score(Y[at, t], means[at, t], sample_weight=weights[at])
            for t, at in enumerate(~np.isnan(Y.T))
            if at.sum() > 1
        ]
        if not scores:
            raise ValueError("R² needs an output that was measured at two rows or more.")
        return float(np.mean(scores))

    def to_gpytorch(self) -> Any:
        """The fitted model as a plain GPyTorch model, in float64 and in evaluation mode.

        Returns
        -------
        gpytorch.models.ExactGP
            Its input is X, in the user's units, with one more column that numbers the output from
            0. ``model(rows)`` is the function, and ``model.likelihood(model(rows), rows)`` a new
            observation. ``covar_module`` is the kernel, and ``task_covar_module`` an
            ``IndexKernel`` that holds B. It shares nothing with this estimator. Under a ``warp``
            it is the model of the warped outputs.
        """
        check_is_fitted(self)
        (function,) = self._process_.functions
        rows = self._process_.inputs.undo(to_numpy(function.points))
        shifts, scales = np.transpose([(part.shift, part.scale) for part in self._scalings_])
        outputs = rows[:, -1].astype(int)
        y = shifts[outputs] + scales[outputs] * to_numpy(function.observed.targets)
        model = MultitaskModel(
            to_tensor(rows),
            to_tensor(y),
            to_tensor(shifts),
            self._shared_.kernels_in_user_units(1.0)[0],
            to_tensor(self.output_cov_),
            to_tensor(self.noise_std_),
            offsets=self._offsets_,
        )
        return model.to(function.points.device).eval()

    def to_botorch(self) -> Any:
        """The fitted model as a BoTorch model, for several objectives or for constraints.

        It needs the extra ``botorch``. See :ref:`the manual <manual-decisions>`.

        Returns
        -------
        botorch.models.model.Model
            It takes ``X`` in the user's units, in float64. Its ``posterior`` is that of all the
            outputs' functions together, each in its own units. It shares nothing with this
            estimator.
        """
        check_is_fitted(self)
        return botorch_models().several_outputs(self)

    def _traits(self) -> Traits:
        return Traits(several_outputs=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags

    def _fit(self, rows: _Rows) -> None:
        max_iter, outputs = check_count(self.max_iter, "max_iter"), self._outputs(rows)
        rows = rows.only(np.flatnonzero(~np.isnan(rows.y).all(axis=1)))
        refuse_tiny(rows.X, "X")
        whole = new_shard(rows, self.kernel, self.standardize, self.device, outputs[0].scaling)
        shards = [replace(whole, rows=part.rows, targets=part.scaling) for part in outputs]
        self._scalings_ = [part.scaling for part in outputs]
        self.warps_, scales = [part.warp for part in outputs], self._scales()
        given = None if self.output_cov is None else check_output_cov(self.output_cov, len(outputs))

        offsets = bool(self.standardize)
        covariance = Coregional(
            new_covariance(self.kernel, whole, GPYTORCH),
            len(outputs),
            None if given is None else to_tensor(given / np.outer(scales, scales)),
            offsets=offsets,
            learn_kernel=bool(self.optimize),
        )
        noise = OutputNoises([part.noise for part in outputs])
        parameters = Hyperparameters(GPYTORCH, [covariance], noise, len(covariance.vector) > 0)
        informative = np.array([part.informative for part in outputs])
        self._learn(parameters, shards, informative, max_iter)

        # An output that never varied says nothing about the others.
        related = np.outer(informative, informative) | np.eye(len(outputs), dtype=bool)
        learned = to_numpy(covariance.B) * related * np.outer(scales, scales)
        self.output_cov_ = learned if given is None else given
        stds = for_each(self.noise_std, len(outputs), "noise_std")
        found = scales * [part.noise.noise_std for part in outputs]
        self.noise_std_ = np.array(
            [a if b is None else b for a, b in zip(found, stds, strict=True)]
        )
        batch = stacked_outputs([shard[:] for shard in shards])
        fitted = self._covariance(covariance.values(), offsets, whole.device)
        observed = condition(fitted.square(batch.X), batch.y, noise.variance(batch).sqrt())
        self._adopt(whole.inputs, fitted, ExactPosterior(fitted, batch.X, observed))
        jacobian = float(sum(part.log_jacobian for part in outputs))
        self.log_evidence_ = log_evidence(observed).item() + jacobian

    def _outputs(self, rows: _Rows) -> list[Output]:
        count, n_outputs = np.count_nonzero(~np.isnan(rows.y)), rows.y.shape[1]
        if count > check_count(self.max_rows, "max_rows"):
            raise ValueError(
                f"MultiOutputGP takes at most {self.max_rows:,} measured values, because its time "
                f"is cubic in their number; got {count:,} in {n_outputs} outputs. Fit a SparseGP "
                "or a StochasticGP to each output, or raise max_rows."
            )
        names = getattr(self, "output_names_", range(n_outputs))
        settings = (
            for_each(getattr(self, name), n_outputs, name) for name in ("warp", "noise_std")
        )
        return [
            measured(rows.X, *column, standardize=self.standardize)
            for column in zip(rows.y.T, names, *settings, strict=True)
        ]

    def _learn(
        self,
        parameters: Hyperparameters[Any],
        shards: list[Shard],
        informative: np.ndarray,
        max_iter: int,
    ) -> None:
        learns, batches, duplicates = len(parameters.vector) > 0, [], []
        for shard, used in zip(shards, informative, strict=True):
            distinct = rows_to_learn_from(self, shard, look=learns and used)
            batches.append(distinct[:] if used else distinct[:0])
            duplicates.append(len(shard) - len(distinct))
        self.n_duplicates_, self.n_iter_ = np.array(duplicates), 0
        if not (learns and informative.any()):
            return
        rng, rows = as_generator(self.random_state), stacked_outputs(batches)
        with progress_bar("MultiOutputGP", None, self.progress) as bar:
            peak = maximize_evidence(parameters, rows, rng, max_iter, tick=bar.update)
        self.n_iter_ = peak.iterations + peak.converged
        if not peak.converged:
            warn_unfinished(self, "max_iter")

    def _scales(self) -> Vector:
        return np.array([float(part.scale) for part in self._scalings_])

    def _covariance(self, kernel: Any, offsets: bool, device: Any = "cpu") -> Coregional:
        scales = self._scales()
        B = to_tensor(self.output_cov_ / np.outer(scales, scales))
        return Coregional(covariance_of(kernel, device), len(B), B, offsets=offsets)

    def _adopt(self, inputs: Scaling, covariance: Coregional, function: ExactPosterior) -> None:
        """``_shared_`` holds the kernel and the columns of X alone, and never predicts."""
        marked = Scaling(
            np.append(inputs.shift, 0.0),
            np.append(inputs.scale, 1.0),
            np.append(inputs.varies, True),
        )
        shared = replace(function, covariance=covariance.shared, points=function.points[:, :-1])
        self._process_, self._shared_ = Process(marked, [function]), Process(inputs, [shared])
        self._offsets_, self.kernel_ = covariance.offsets, covariance.module()
        self.n_outputs_ = covariance.n_outputs
        self.output_correlation_ = correlations(self.output_cov_).clip(-1, 1)

    def _get_state(self) -> State:
        self._shared_.check_kernel(self.kernel)
        (function,) = self._process_.functions
        return vars(function.observed) | {
            "input_scaling": self._shared_.inputs,
            "kernel": function.covariance.values(),
            "inputs": function.points,
            "offsets": self._offsets_,
        }

    def _set_state(self, state: State) -> None:
        observed = Conditioned(state["targets"], state["cholesky"], state["weights"])
        covariance = self._covariance(state["kernel"], state["offsets"])
        function = ExactPosterior(covariance, state["inputs"], observed)
        self._adopt(state["input_scaling"], covariance, function)

    def _probe_rows(self) -> Matrix:
        return self._shared_.probe_rows()

    def _predictions(self, X: Matrix) -> Matrix:
        """Scaled, so that an output in large units does not hide a change in the others."""
        process = self._process_
        marked = (process.scaled(with_output(X, t)) for t in range(self.n_outputs_))
        return np.column_stack([to_numpy(process.functions[0].mean(rows)) for rows in marked])

    def _means(self, X: Matrix) -> Matrix:
        if any(self.warps_):
            return np.column_stack([self._predictive(X, t).mean for t in range(self.n_outputs_)])
        return self._predictions(X) * self._scales() + [part.shift for part in self._scalings_]

    def _predictive(self, X: Matrix, output: int) -> Predictive:
        mean, variance = (
            to_numpy(m[:, 0]) for m in self._process_.marginals(with_output(X, output))
        )
        scaling, warp = self._scalings_[output], self.warps_[output]
        noise = np.full(len(X), self.noise_std_[output])
        predictive = GaussianPredictive(
            scaling.undo(mean), scaling.scale * np.sqrt(variance.clip(0)), noise
        )
        return predictive if warp is None else WarpedPredictive(predictive, warp)
