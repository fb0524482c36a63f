"""The sparse Gaussian process, trained on minibatches."""

from typing import Any, ClassVar

import gpytorch
from gpytorch.kernels import Kernel
from numpy.typing import ArrayLike

from companion._core.scaling import Scaling
from companion._core.tensors import progress_bar
from companion.estimator import _Rows
from companion.gp import _inducing
from companion.gp._convergence import warn_unfinished
from companion.gp._paths import Path, choose_path
from companion.gp._priors import gaussian_record, gaussian_regression
from companion.gp._process import SPARSE_STATE, Process
from companion.gp._regressor import GPRegressor
from companion.gp._sparse_regression import (
    Tick,
    check_noise,
    finish_gaussian,
    start_gaussian,
    start_non_gaussian,
    train_gaussian,
)
from companion.gp._variational import Schedule
from companion.gp.bounds import collapsed_bound
from companion.likelihoods import Gaussian, RegressionLikelihood, resolve
from companion.likelihoods.heteroscedastic import HeteroscedasticGaussian
from companion.predictive import Seed
from companion.storage import Likelihood, State, register


@register("StochasticGP", settings=True)
class StochasticGP(GPRegressor):
    """The model of :class:`SparseGP`, learned from minibatches: the choice for many rows.

    It starts from an exact process on a few hundred rows and k-means centres. Each step then takes
    a :func:`natural-gradient step <companion.gp.natural_gradient_step>` for q(u), and an Adam step
    for the hyper-parameters and the inducing points. Whenever the bound on a fixed sample stops
    rising the step sizes halve, and the third time training stops. A last natural-gradient step, of
    size 1 and on all rows, gives the best q(u) and the exact value of the bound. Only that pass
    grows with the rows, and X may be a memory map larger than memory. A likelihood that is not
    Gaussian takes four such passes.

    With ``y_std``, row i has variance ``y_std[i]**2 + noise_std**2``, and predictions leave
    ``y_std`` out. Derived in :ref:`the chapter on minibatches <stochastic>`.

    Parameters
    ----------
    kernel : {"matern52", "matern32", "matern12", "rbf"} or gpytorch.kernels.Kernel, \
default="matern52"
        The prior covariance of the function. A named kernel has an amplitude and one length scale
        for each standardised column. A kernel object sees X as given, and is copied. Its amplitude
        refers to standardised y, and its parameters that do not require a gradient stay fixed.
    noise_std : float or None, default=None
        The standard deviation of Gaussian noise, in the units of y. With None it is learned, even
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
    batch_size : int, default=1024
        The number of rows in a minibatch, summed over all processes.
    learn_inducing : bool, default=True
        Whether to move the inducing points while the kernel is learned.
    learning_rate : float, default=0.1
        Adam's first step size. It applies to the logarithms of the hyper-parameters, and to the
        inducing points in units of the distance to their neighbours.
    max_steps : int, default=5000
        The largest number of minibatches. Reaching it gives a ``ConvergenceWarning``.
    distributed : bool, default=False
        Whether every process of a ``torch.distributed`` group calls ``fit`` with its own rows, and
        all end with the same model. See :ref:`the manual <distributed>`.
    random_state : int, numpy.random.Generator or None, default=0
        Controls the start and the minibatches.
        Pass an int for the same fit every time.
    device : str, default="cpu"
        The torch device that fits and predicts: ``"cpu"`` or ``"cuda"``.
    progress : bool, default=True
        Whether a fit of more than two seconds shows a progress bar, in a terminal or a notebook.
    likelihood : {"gaussian", "student-t", "poisson", "negative-binomial"} or likelihood object, \
default="gaussian"
        The distribution of y given the function. ``"student-t"`` resists outliers, and the
        last two are for counts. An object is one from ``companion.likelihoods``, or any
        GPyTorch likelihood of one function, which is copied and sees y as given. Only the Gaussian
        takes ``noise_std`` and ``y_std``.
    drop_duplicates : "warn" or bool, default="warn"
        Whether rows that look like duplicates of others, and not like repeated measurements, are
        left out while the kernel and the noise are learned. Predictions use every row. With "warn"
        they are left out, with a warning if they are 5% of the rows or more. They are looked for
        only in data of up to 8,192 rows.
    heteroscedastic : bool, default=False
        Whether Gaussian noise depends on the input. Its logarithm is then a second process, with a
        Matérn-5/2 kernel of its own and the same inducing points.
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
        The standard deviation of y about the function, in the units of y. Where that varies, as it
        does for counts, this is its root mean square at the inducing points.
    likelihood_parameters_ : dict
        The parameters of the likelihood by name, given or learned, in the units of y.
    inducing_ : ndarray of shape (points, columns)
        The fitted inducing points, in the units of X.
    elbo_ : float
        The lower bound on the log marginal likelihood of y, in its own units. It is computed from
        all rows, and is not a minibatch estimate.
    n_iter_ : int
        The number of minibatches taken, or 1 if the rows were so few that the start was exact.
    n_duplicates_ : int
        The number of rows that were taken for duplicates.
    warp_ : Warp or None
        The map of y that was used, if any.
    n_features_in_ : int
        The number of columns of X seen during ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is defined only if they are all strings.
    """

    heteroscedastic = False  # for a model that was pickled without it
    _state: ClassVar = SPARSE_STATE

    def __init__(
        self,
        kernel: str | Kernel = "matern52",
        noise_std: float | None = None,
        optimize: bool = True,
        standardize: bool = True,
        inducing: int | ArrayLike = 512,
        batch_size: int = 1024,
        *,
        learn_inducing: bool = True,
        learning_rate: float = 0.1,
        max_steps: int = 5000,
        distributed: bool = False,
        random_state: Seed = 0,
        device: str = "cpu",
        progress: bool = True,
        likelihood: str | RegressionLikelihood | gpytorch.likelihoods.Likelihood = "gaussian",
        drop_duplicates: bool | str = "warn",
        heteroscedastic: bool = False,
        warp: str | None = None,
    ) -> None:
        self.kernel = kernel
        self.noise_std = noise_std
        self.optimize = optimize
        self.standardize = standardize
        self.inducing = inducing
        self.batch_size = batch_size
        self.learn_inducing = learn_inducing
        self.learning_rate = learning_rate
        self.max_steps = max_steps
        self.distributed = distributed
        self.random_state = random_state
        self.device = device
        self.progress = progress
        self.drop_duplicates = drop_duplicates
        self.likelihood = likelihood
        self.heteroscedastic = heteroscedastic
        self.warp = warp

    def _fit(self, rows: _Rows) -> None:
        schedule = Schedule(self.batch_size, self.learning_rate, self.max_steps)
        path, likelihood = choose_path("StochasticGP", self.kernel), self._checked_likelihood(rows)
        fit = self._fit_gaussian if type(likelihood) is Gaussian else self._fit_non_gaussian
        with progress_bar("StochasticGP", None, self.progress and not rows.group.rank) as bar:
            converged = fit(rows, likelihood, path, schedule, bar.update)
        if not converged:
            warn_unfinished(self, "max_steps")

    def _resolved_likelihood(self) -> Any:
        if isinstance(self.likelihood, gpytorch.likelihoods.Likelihood):
            return self.likelihood
        return resolve(self.likelihood)

    def _checked_likelihood(self, rows: _Rows) -> Any:
        likelihood = self._resolved_likelihood()
        if self.heteroscedastic:
            if likelihood != Gaussian() or self.noise_std is not None:
                raise ValueError(
                    "heteroscedastic=True learns Gaussian noise at each input, so it needs "
                    'likelihood="gaussian" and noise_std=None. For errors that you know row by '
                    "row, pass y_std to fit."
                )
            return HeteroscedasticGaussian()
        if type(likelihood) is not Gaussian:
            if self.noise_std is not None or rows.y_std is not None:
                raise ValueError(
                    'noise_std and y_std describe Gaussian noise, and need likelihood="gaussian"'
                    f"; got {self.likelihood!r}."
                )
        elif self.noise_std is not None:
            if likelihood.noise_std is not None:
                raise ValueError("Give noise_std to the model or to its likelihood, not to both.")
            return Gaussian(self.noise_std)
        return likelihood

    def _fit_gaussian(
        self, rows: _Rows, likelihood: Gaussian, path: Path, schedule: Schedule, tick: Tick
    ) -> bool:
        parameters, shard = gaussian_regression(self, rows, likelihood.noise_std, path)
        check_noise(likelihood.noise_std, rows)
        self.n_iter_, converged = (
            int(parameters.learn_kernel or parameters.likelihood.learned),
            True,
        )
        if sample := start_gaussian(self, parameters, shard):
            self.n_iter_, converged = train_gaussian(parameters, sample, schedule, tick)
        function, summary = finish_gaussian(parameters, shard, tick)
        record = gaussian_record(likelihood.noise_std, parameters.likelihood, shard)
        self._adopt(Process(shard.inputs, [function]), record, shard.targets)
        self.inducing_ = _inducing.in_user_units(self.inducing, parameters, shard)
        self.elbo_ = self._in_user_units(collapsed_bound(summary), rows.total)
        return converged

    def _fit_non_gaussian(
        self, rows: _Rows, likelihood: Any, path: Path, schedule: Schedule, tick: Tick
    ) -> bool:
        engine, sample, shard = start_non_gaussian(self, rows, likelihood, path)
        self.n_iter_, converged = engine.train(
            sample.shard, sample.monitor, schedule, sample.rng, tick
        )
        bound, parameters = engine.finish(shard), engine.parameters
        self._adopt(
            Process(shard.inputs, engine.posterior()), parameters.likelihood.record(), shard.targets
        )
        self.inducing_ = _inducing.in_user_units(self.inducing, parameters, shard)
        self.elbo_ = self._in_user_units(bound, rows.total)
        return converged

    def _adopt(self, process: Process[Any], record: Likelihood, targets: Scaling) -> None:
        super()._adopt(process, record, targets)
        self.likelihood_parameters_ = self._likelihood_.parameters

    def _get_state(self) -> State:
        return super()._get_state() | {"latent_functions": self._process_.functions}

    def _set_state(self, state: State) -> None:
        process = Process(state["input_scaling"], state["latent_functions"])
        self._adopt(process, state["likelihood"], state["target_scaling"])
