"""The sparse Gaussian process, on the collapsed bound."""

from dataclasses import replace
from typing import ClassVar

from gpytorch.kernels import Kernel
from numpy.typing import ArrayLike

from companion._core.tensors import progress_bar
from companion._core.validation import check_count
from companion.estimator import Incremental, _Rows
from companion.gp import _inducing
from companion.gp._collapsed import maximize_bound, stream
from companion.gp._convergence import warn_unfinished
from companion.gp._paths import choose_path
from companion.gp._priors import gaussian_record, gaussian_regression
from companion.gp._process import SPARSE_STATE, Process
from companion.gp._regressor import GPRegressor
from companion.gp._sparse_regression import (
    check_noise,
    finish_gaussian,
    start_gaussian,
    train_gaussian,
)
from companion.gp._variational import Schedule
from companion.gp.bounds import Statistics, collapsed_bound, optimal_q
from companion.predictive import Seed
from companion.storage import Field, State, register


@register("SparseGP", settings=True)
class SparseGP(GPRegressor, Incremental):
    """Gaussian-process regression through M inducing points, on Titsias's collapsed bound.

    The bound and the predictive depend on the rows only through :class:`sums
    <companion.gp.Statistics>`, so the rows are streamed: a pass takes O(N M²) time and O(M²)
    memory, and X may be a memory map larger than memory. L-BFGS learns the hyper-parameters and the
    inducing points, with two passes for each evaluation. It starts from an exact process on a few
    hundred rows and k-means centres; above 4,096 rows, minibatches first bring it near the peak.

    With ``y_std``, row i has variance ``y_std[i]**2 + noise_std**2``, and predictions leave
    ``y_std`` out. ``partial_fit`` conditions on more rows, and keeps the hyper-parameters, the
    scaling and the inducing points. Derived in the chapters on :ref:`inducing points <sparse>` and
    :ref:`many machines <many-machines>`.

    Parameters
    ----------
    kernel : {"matern52", "matern32", "matern12", "rbf"} or gpytorch.kernels.Kernel, \
default="matern52"
        The prior covariance of the function. A named kernel has an amplitude and one length scale
        for each standardised column. A kernel object sees X as given, and is copied. Its amplitude
        refers to standardised y, and its parameters that do not require a gradient stay fixed.
    noise_std : float or None, default=None
        The standard deviation of the noise, in the units of y. With None it is learned, even
        if ``optimize=False``. It may be 0 when every row has a ``y_std``.
    optimize : bool, default=True
        Whether to learn the kernel and the inducing points. If False, a kernel object keeps its
        values, and a named kernel has an amplitude and length scales of 1.
    standardize : bool, default=True
        Whether to standardise y and, for a named kernel, the columns of X. False gives the textbook
        model, with a prior mean of zero and nothing rescaled.
    inducing : int or array-like of shape (points, columns), default=512
        The number of inducing points, or their starting positions in the units of X. If there are
        no more distinct rows than that number, those rows become the points.
    learn_inducing : bool, default=True
        Whether to move the inducing points while the kernel is learned.
    max_iter : int, default=500
        The largest number of L-BFGS iterations. Reaching it gives a ``ConvergenceWarning``.
    distributed : bool, default=False
        Whether every process of a ``torch.distributed`` group calls ``fit`` with its own rows, and
        all end with the same model. See :ref:`the manual <distributed>`.
    random_state : int, numpy.random.Generator or None, default=0
        Controls the rows from which the start is found, and the minibatches.
        Pass an int for the same fit every time.
    device : str, default="cpu"
        The torch device that fits and predicts: ``"cpu"`` or ``"cuda"``.
    progress : bool, default=True
        Whether a fit of more than two seconds shows a progress bar, in a terminal or a notebook.
    drop_duplicates : "warn" or bool, default="warn"
        Whether rows that look like duplicates of others, and not like repeated measurements, are
        left out while the kernel and the noise are learned. Predictions use every row. With "warn"
        they are left out, with a warning if they are 5% of the rows or more. They are looked for
        only in data of up to 8,192 rows.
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
        The standard deviation of the noise, in the units of y. A learned one includes whatever the
        inducing points cannot follow.
    inducing_ : ndarray of shape (points, columns)
        The fitted inducing points, in the units of X.
    elbo_ : float
        The collapsed lower bound on the log marginal likelihood of all y, in its own units.
    n_iter_ : int
        The number of L-BFGS iterations on the bound, counting the one that found convergence.
    n_duplicates_ : int
        The number of rows that were taken for duplicates.
    warp_ : Warp or None
        The map of y that was used, if any.
    n_features_in_ : int
        The number of columns of X seen during ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is defined only if they are all strings.
    """

    _state: ClassVar = SPARSE_STATE | {
        "statistics": Field(
            "The sums over all rows so far: `gram`, `projection`, `constant` and `unexplained`.",
            tensor=True,
        ),
        "n_rows": Field("The number of those rows.", "_n_rows_"),
    }

    def __init__(
        self,
        kernel: str | Kernel = "matern52",
        noise_std: float | None = None,
        optimize: bool = True,
        standardize: bool = True,
        inducing: int | ArrayLike = 512,
        *,
        learn_inducing: bool = True,
        max_iter: int = 500,
        distributed: bool = False,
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
        self.inducing = inducing
        self.learn_inducing = learn_inducing
        self.max_iter = max_iter
        self.distributed = distributed
        self.random_state = random_state
        self.device = device
        self.progress = progress
        self.drop_duplicates = drop_duplicates
        self.warp = warp

    def _fit(self, rows: _Rows) -> None:
        max_iter, path = (
            check_count(self.max_iter, "max_iter"),
            choose_path("SparseGP", self.kernel),
        )
        parameters, shard = gaussian_regression(self, rows, self.noise_std, path)
        check_noise(self.noise_std, rows)
        self.n_iter_ = int(parameters.learn_kernel or parameters.likelihood.learned)
        with progress_bar("SparseGP", None, self.progress and not rows.group.rank) as bar:
            if sample := start_gaussian(self, parameters, shard):
                if sample.shard.rows.total > 4096 and parameters.learn_kernel:
                    train_gaussian(parameters, sample, Schedule(1024, 0.1, 1000), bar.update)
                optimum = maximize_bound(parameters, sample.shard, max_iter, bar.update)
                self.n_iter_ = optimum.iterations + optimum.converged
                if not optimum.converged:
                    warn_unfinished(self, "max_iter")
            function, summary = finish_gaussian(parameters, shard, bar.update)
        record = gaussian_record(self.noise_std, parameters.likelihood, shard)
        self._adopt(Process(shard.inputs, [function]), record, shard.targets)
        self.inducing_ = _inducing.in_user_units(self.inducing, parameters, shard)
        self._keep(summary, rows.total)

    def _update(self, rows: _Rows, *, first: bool) -> None:
        if first:
            return self._fit(rows)
        check_noise(self.noise_std, rows)
        shard, (function,) = self._later_rows(rows), self._process_.functions
        noise = self.noise_std_ / float(shard.targets.scale)
        new = stream(shard.blocks(), function, noise, rows.group)
        q = optimal_q(summary := self._summary_ + new)
        # The sum of the new targets' squared errors, in units of their predictive spread.
        squares = sum((b.y**2 / (b.known_variance + noise**2)).sum().item() for b in shard.blocks())
        explained = summary.projection @ q.mean - self._summary_.projection @ function.q.mean
        misfit = sum(rows.group.gather(squares)) - explained.item()
        self._warn_if_surprising(misfit, rows.total + new.unexplained.item())
        self._process_ = Process(shard.inputs, [replace(function, q=q)])
        self._keep(summary, self._n_rows_ + rows.total)

    def _keep(self, summary: Statistics, n_rows: int) -> None:
        self._summary_: Statistics = summary
        self._n_rows_: int = n_rows
        self.elbo_ = self._in_user_units(collapsed_bound(summary), n_rows)

    def _get_state(self) -> State:
        own = {"latent_functions": self._process_.functions, "statistics": vars(self._summary_)}
        return super()._get_state() | own

    def _set_state(self, state: State) -> None:
        process = Process(state["input_scaling"], state["latent_functions"])
        self._adopt(process, state["likelihood"], state["target_scaling"])
        self._summary_ = Statistics(**state["statistics"])
