"""The exact Gaussian process."""

from typing import Any, ClassVar

import numpy as np
import torch
from gpytorch.kernels import Kernel
from sklearn.utils.validation import check_is_fitted

from companion._core.arrays import Matrix, Vector
from companion._core.seeds import as_generator
from companion._core.tensors import progress_bar, to_numpy, to_tensor
from companion._core.validation import check_count
from companion.estimator import Incremental, _Rows
from companion.gp._average import Average
from companion.gp._convergence import warn_unfinished
from companion.gp._duplicates import rows_to_learn_from
from companion.gp._evidence import maximize_evidence
from companion.gp._gpytorch_models import gaussian_likelihood
from companion.gp._hyperposterior import draw_hyperparameters
from companion.gp._observations import Batch
from companion.gp._paths import choose_path
from companion.gp._posteriors import ExactPosterior, covariance_of
from companion.gp._priors import gaussian_record, gaussian_regression
from companion.gp._process import Process
from companion.gp._regressor import GPRegressor
from companion.gp.conditioning import Conditioned, condition, extend, leave_one_out, log_evidence
from companion.predictive import GaussianPredictive, Predictive, Seed
from companion.storage import Field, State, register

AVERAGE_ROWS = 200


@register("ExactGP", settings=True)
class ExactGP(GPRegressor, Incremental):
    """Gaussian-process regression without approximation, for up to a few thousand rows.

    The hyper-parameters maximise the evidence, by L-BFGS on :func:`its closed-form gradient
    <companion.gp.evidence_gradient>`. Several starts compete on a subset of the rows, so that a
    quick signal is not taken for noise. A named kernel adds weak priors, which matter only when
    rows are few; a kernel object has only the priors that it carries. Duplicated rows count once in
    this search.

    A few rows leave the hyper-parameters uncertain, and intervals that ignore this are too narrow.
    With ``average=True`` the predictions are averaged over draws from their posterior. See
    :ref:`the manual <gp-average>`.

    With ``y_std``, row i has variance ``y_std[i]**2 + noise_std**2``, and predictions leave
    ``y_std`` out. ``partial_fit`` conditions on more rows, and keeps the hyper-parameters and the
    scaling. Derived in the chapters on :ref:`Gaussian processes <gaussian-processes>` and
    :ref:`hyper-parameters <hyperparameters>`.

    Parameters
    ----------
    kernel : {"matern52", "matern32", "matern12", "rbf"} or gpytorch.kernels.Kernel, \
default="matern52"
        The prior covariance of the function. A named kernel has an amplitude and one length scale
        for each standardised column. A kernel object sees X as given, and is copied. Its amplitude
        refers to standardised y, and its parameters that do not require a gradient stay fixed.
    noise_std : float or None, default=None
        The standard deviation of the noise, in the units of y. With None it is learned, even if
        ``optimize=False``.
    optimize : bool, default=True
        Whether to learn the kernel. If False, a kernel object keeps its values, and a named kernel
        has an amplitude and length scales of 1.
    standardize : bool, default=True
        Whether to standardise y and, for a named kernel, the columns of X. False gives the textbook
        model, with a prior mean of zero and nothing rescaled.
    average : bool, default=False
        Whether to average the predictions over the posterior of whichever hyper-parameters are
        learned, for at most 200 rows. A parameter of a kernel object that carries no prior gets a
        weak one, as a named kernel's do.
    n_draws : int, default=256
        The number of draws of the hyper-parameters, if ``average`` is true. It is at least 16.
    max_rows : int, default=10000
        The largest number of rows that is accepted. Time is cubic in the rows, and 10,000 take
        about 3 GB of memory.
    max_iter : int, default=500
        The largest number of L-BFGS iterations from any one start. Reaching it gives a
        ``ConvergenceWarning``.
    random_state : int, numpy.random.Generator or None, default=0
        Controls the subsets of rows on which the starts are compared, and the draws.
        Pass an int for the same fit every time.
    device : str, default="cpu"
        The torch device that fits and predicts: ``"cpu"`` or ``"cuda"``.
    progress : bool, default=True
        Whether a fit of more than two seconds shows a progress bar, in a terminal or a notebook.
    drop_duplicates : "warn" or bool, default="warn"
        Whether rows that look like duplicates of others, and not like repeated measurements, are
        left out while the kernel and the noise are learned. Predictions use every row. With "warn"
        they are left out, with a warning if they are 5% of the rows or more.
    warp : {None, "log", "auto"}, default=None
        A map of y on which the model is fitted, for a skewed target or one whose noise grows with
        it. ``"auto"`` learns one. Predictions are of y itself, but the noise, the prior and the
        fitted parameters refer to the warped target. See :ref:`warps`.

    Attributes
    ----------
    kernel_ : gpytorch.kernels.Kernel
        The fitted kernel. For a name, ``kernel_.base_kernel.lengthscale`` is in standard deviations
        of each column, and ``kernel_.outputscale`` in variances of y, unless ``standardize=False``.
    noise_std_ : float
        The standard deviation of the noise, given or learned, in the units of y.
    log_evidence_ : float
        The log marginal likelihood of y, in its own units, at the fitted hyper-parameters.
    hyperparameter_draws_ : dict of ndarray
        Defined only if ``average`` is true; the three attributes above are then still those of the
        point estimate. For a named kernel it holds ``"lengthscale"``, of shape (n_draws, columns)
        and in the units of X, and ``"amplitude"`` and ``"noise_std"``, of shape (n_draws,) and in
        the units of y. For a kernel object it holds ``"noise_std"``, and each parameter under its
        name in ``kernel_``, such as ``"base_kernel.lengthscale"``.
    n_iter_ : int
        The number of L-BFGS iterations on all rows, counting the one that found convergence.
    n_duplicates_ : int
        The number of rows that were taken for duplicates.
    warp_ : Warp or None
        The map of y that was used, if any.
    n_features_in_ : int
        The number of columns of X seen during ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is defined only if they are all strings.
    """

    _state: ClassVar = {
        "kernel": Field("A `NamedKernel`, or your own kernel."),
        "inputs": Field("The scaled training inputs.", tensor=True),
        "targets": Field("The scaled training targets.", tensor=True),
        "y_std": Field("Each row's known error, in the units of y.", "_errors_"),
        "cholesky": Field("The lower Cholesky factor of the targets' covariance.", tensor=True),
        "weights": Field("The inverse of that covariance, times the targets.", tensor=True),
        "log_evidence": Field("The log density of y.", "log_evidence_"),
        "kernel_draws": Field(
            "With `average=True`, a row for each draw: the logs of a named kernel's scaled length "
            "scales and amplitude, or the raw parameters of your own kernel.",
            optional=True,
        ),
        "noise_draws": Field("The noise in each draw, in the units of y.", optional=True),
    }
    _average_: Average | None = None

    def __init__(
        self,
        kernel: str | Kernel = "matern52",
        noise_std: float | None = None,
        optimize: bool = True,
        standardize: bool = True,
        *,
        average: bool = False,
        n_draws: int = 256,
        max_rows: int = 10_000,
        max_iter: int = 500,
        random_state: Seed = 0,
        device: str = "cpu",
        progress: bool = True,
        drop_duplicates: bool | str = "warn",
        warp: str | None = None,
    ) -> None:
        self.kernel = kernel
        self.noise_std = noise_std
        self.optimize = optimize
        self.standardize = standardize
        self.average = average
        self.n_draws = n_draws
        self.max_rows = max_rows
        self.max_iter = max_iter
        self.random_state = random_state
        self.device = device
        self.progress = progress
        self.drop_duplicates = drop_duplicates
        self.warp = warp

    def leave_one_out(self) -> Predictive:
        """The distribution of each training target given all the others, without refitting.

        The hyper-parameters and the scaling stay as fitted. Since these are the training rows, the
        noise includes their ``y_std``. Derived in :ref:`the chapter on hyper-parameters
        <hyperparameters>`.

        Returns
        -------
        Predictive
            One distribution for each training row, in the units of y.
        """
        check_is_fitted(self)
        if self._average_:
            return self._unwarped(self._average_.leave_one_out())
        mean, variance = map(to_numpy, leave_one_out(self._process_.functions[0].observed))
        targets = self._likelihood_.scaling
        noise = np.hypot(self._errors_, self.noise_std_)
        epistemic = np.sqrt((variance * targets.scale**2 - noise**2).clip(0))
        return self._unwarped(GaussianPredictive(targets.undo(mean), epistemic, noise))

    def _fit(self, rows: _Rows) -> None:
        if self.average not in (True, False):
            raise ValueError(f"average must be True or False; got {self.average!r}.")
        if self.average and check_count(self.n_draws, "n_draws") < 16:
            raise ValueError(f"n_draws must be 16 or more; got {self.n_draws}.")
        self._check_size(rows.total, self.average)
        max_iter = check_count(self.max_iter, "max_iter")
        path = choose_path("ExactGP", self.kernel)
        parameters, shard = gaussian_regression(self, rows, self.noise_std, path)
        batch, self.n_iter_ = shard[:], 0
        distinct = rows_to_learn_from(self, shard, look=len(parameters.vector) > 0)[:]
        given, rng = parameters.covariance.vector, as_generator(self.random_state)
        if len(parameters.vector):
            with progress_bar("ExactGP", None, self.progress) as bar:
                peak = maximize_evidence(parameters, distinct, rng, max_iter, tick=bar.update)
            self.n_iter_ = peak.iterations + peak.converged
            if not peak.converged:
                warn_unfinished(self, "max_iter")
        noise, fitted = (
            parameters.likelihood,
            covariance_of(parameters.covariance.values(), shard.device),
        )
        K = parameters.covariance.square(batch.X)
        function = ExactPosterior(
            fitted, batch.X, condition(K, batch.y, noise.variance(batch).sqrt())
        )
        record = gaussian_record(self.noise_std, noise, shard)
        self._adopt(Process(shard.inputs, [function]), record, shard.targets)
        self._errors_ = self._errors(batch)
        self.log_evidence_ = self._in_user_units(log_evidence(function.observed), len(batch))
        if self.average:
            with progress_bar("ExactGP, averaging", None, self.progress) as bar:
                kernels, noises = draw_hyperparameters(
                    parameters, given, distinct, self.n_draws, rng, bar.update
                )
            self._adopt_draws(kernels, noises * shard.targets.scale)

    def _update(self, rows: _Rows, *, first: bool) -> None:
        if first:
            return self._fit(rows)
        (old,) = self._process_.functions
        self._check_size(len(old.points) + rows.total, self._average_ is not None)
        shard, covariance = self._later_rows(rows), old.covariance
        new, noise = shard[:], self.noise_std_ / float(shard.targets.scale)
        K_star, K_star_star = covariance.matrix(new.X, old.points), covariance.square(new.X)
        std = (new.known_variance + noise**2).sqrt()
        observed = extend(old.observed, K_star, K_star_star, new.y, std)
        before, after = (part.targets @ part.weights for part in (old.observed, observed))
        self._warn_if_surprising((after - before).item(), rows.total)
        function = ExactPosterior(covariance, torch.cat([old.points, new.X]), observed)
        self._process_ = Process(shard.inputs, [function])
        self._errors_ = np.append(self._errors_, self._errors(new))
        self.log_evidence_ = self._in_user_units(log_evidence(observed), len(function.points))
        if self._average_:
            self._adopt_draws(self._average_.kernels, self._average_.noise_stds)

    def _adopt_draws(self, kernels: Matrix, noise_stds: Vector) -> None:
        scaling = self._likelihood_.scaling
        self._average_ = Average(self._process_, scaling, self._errors_, kernels, noise_stds)
        self.hyperparameter_draws_ = self._average_.hyperparameters()

    def _mean(self, X: Matrix) -> Vector:
        return self._average_.predictive(X).mean if self._average_ else super()._mean(X)

    def _predictive(self, X: Matrix) -> Predictive:
        return self._average_.predictive(X) if self._average_ else super()._predictive(X)

    def _functions(self, X: Matrix, n: int, rng: np.random.Generator) -> Matrix:
        return (self._average_.functions if self._average_ else super()._functions)(X, n, rng)

    def _get_state(self) -> State:
        (function,) = self._process_.functions
        own = {"kernel": function.covariance.values(), "inputs": function.points}
        if average := self._average_:
            own |= {"kernel_draws": average.kernels, "noise_draws": average.noise_stds}
        return super()._get_state() | own | vars(function.observed)

    def _set_state(self, state: State) -> None:
        observed = Conditioned(state["targets"], state["cholesky"], state["weights"])
        function = ExactPosterior(covariance_of(state["kernel"]), state["inputs"], observed)
        process = Process(state["input_scaling"], [function])
        self._adopt(process, state["likelihood"], state["target_scaling"])
        if "kernel_draws" in state:
            self._adopt_draws(state["kernel_draws"], state["noise_draws"])

    def _check_size(self, n_rows: int, average: bool) -> None:
        if average and n_rows > AVERAGE_ROWS:
            raise ValueError(
                f"average=True takes at most {AVERAGE_ROWS} rows, because it factorises thousands "
                f"of kernel matrices; got {n_rows:,}. Use average=False: so many rows usually "
                "leave little doubt about the hyper-parameters."
            )
        if n_rows > check_count(self.max_rows, "max_rows"):
            raise ValueError(
                f"ExactGP takes at most {self.max_rows:,} rows, because its time is cubic in their "
                f"number; got {n_rows:,}. Use SparseGP or StochasticGP, or raise max_rows."
            )

    def _errors(self, rows: Batch) -> Vector:
        return np.sqrt(to_numpy(rows.known_variance)) * self._likelihood_.scaling.scale

    def _exported_likelihood(self) -> tuple[Any, float, float]:
        if self._average_:
            raise ValueError(
                "With average=True the model is a mixture of many processes, and a GPyTorch model "
                "is one process. Fit it with average=False to export the point estimate."
            )
        likelihood, shift, scale = super()._exported_likelihood()
        if self._errors_.any():
            likelihood = gaussian_likelihood(self.noise_std_, to_tensor(self._errors_**2))
        return likelihood, shift, scale
