"""Classification with a sparse Gaussian process."""

import copy
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from gpytorch.kernels import Kernel
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from companion._core.arrays import Matrix
from companion._core.scaling import Scaling
from companion._core.seeds import as_generator
from companion._core.tensors import UsesTorch, progress_bar, to_numpy
from companion.estimator import Classifier, _Rows
from companion.gp import _inducing
from companion.gp._convergence import warn_unfinished
from companion.gp._expectations import ClassLabels
from companion.gp._gpytorch_models import CategoricalLikelihood, exported_model
from companion.gp._hyperparameters import Hyperparameters
from companion.gp._initialization import start_classifier
from companion.gp._paths import choose_path
from companion.gp._posteriors import LatentFunction
from companion.gp._priors import new_covariance, new_shard
from companion.gp._process import SPARSE_STATE, STATE, Process
from companion.gp._variational import Schedule
from companion.likelihoods import Categorical
from companion.predictive import Seed
from companion.storage import Field, Likelihood, State, register


@register("GPClassifier", settings=True)
class GPClassifier(UsesTorch, Classifier):
    """Class probabilities from latent Gaussian processes, by stochastic variational inference.

    Two classes share one latent function, their log-odds. More have one each, joined by a softmax,
    and the functions share their inducing points. The prior means are the logarithms of the
    class frequencies. The probabilities average over q, so they grow less sure away from the data.
    Training is that of :class:`StochasticGP`, with each row's expected log-likelihood found by
    quadrature. Derived in :ref:`the chapter on minibatches <stochastic>`.

    Parameters
    ----------
    kernel : {"matern52", "matern32", "matern12", "rbf"} or gpytorch.kernels.Kernel, \
default="matern52"
        The prior covariance of the function. A named kernel has an amplitude and one length scale
        for each standardised column. A kernel object sees X as given, and is copied. Its amplitude
        is in log-odds, and its parameters that do not require a gradient stay fixed.
    optimize : bool, default=True
        Whether to learn the kernel and the inducing points. If False, a kernel object keeps its
        values, and a named kernel has an amplitude and length scales of 1.
    standardize : bool, default=True
        Whether the prior means follow the class frequencies and, for a named kernel, the columns of
        X are standardised. False gives the textbook model, with prior means of zero.
    inducing : int or array-like of shape (points, columns), default=128
        The number of inducing points, or their starting positions in the units of X. Time grows
        with the number of classes times the square of this number.
    batch_size : int, default=1024
        The number of rows in a minibatch.
    learn_inducing : bool, default=True
        Whether to move the inducing points while the kernel is learned.
    learning_rate : float, default=0.1
        Adam's first step size. It applies to the logarithms of the hyper-parameters, and to the
        inducing points in units of the distance to their neighbours.
    max_steps : int, default=5000
        The largest number of minibatches. Reaching it gives a ``ConvergenceWarning``.
    random_state : int, numpy.random.Generator or None, default=0
        Controls the start and the minibatches.
        Pass an int for the same fit every time.
    device : str, default="cpu"
        The torch device that fits and predicts: ``"cpu"`` or ``"cuda"``.
    progress : bool, default=True
        Whether a fit of more than two seconds shows a progress bar, in a terminal or a notebook.
    shared_kernel : bool, default=True
        Whether three or more classes share the kernel's hyper-parameters. If False, each class
        learns its own, which is slower and suits classes that depend on different columns.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, sorted. The columns of ``predict_proba`` are in this order.
    kernel_ : gpytorch.kernels.Kernel
        The fitted kernel, or that of the first class if they do not share one. The length scales
        of a named kernel are in standard deviations of each column.
    kernels_ : list of gpytorch.kernels.Kernel
        The fitted kernel of each latent function: one for two classes, or else one for each class.
    inducing_ : ndarray of shape (points, columns)
        The fitted inducing points, in the units of X.
    elbo_ : float
        The lower bound on the log probability of all the training labels.
    n_iter_ : int
        The number of minibatches taken.
    n_features_in_ : int
        The number of columns of X seen during ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is defined only if they are all strings.
    """

    _chunk_rows = 256
    _state: ClassVar = (
        STATE
        | SPARSE_STATE
        | {
            "one_kernel": Field(
                "Whether the latent functions share a kernel, as they do if this is absent.",
                optional=True,
            )
        }
    )

    def __init__(
        self,
        kernel: str | Kernel = "matern52",
        optimize: bool = True,
        standardize: bool = True,
        inducing: int | ArrayLike = 128,
        batch_size: int = 1024,
        *,
        learn_inducing: bool = True,
        learning_rate: float = 0.1,
        max_steps: int = 5000,
        random_state: Seed = 0,
        device: str = "cpu",
        progress: bool = True,
        shared_kernel: bool = True,
    ) -> None:
        self.kernel = kernel
        self.optimize = optimize
        self.standardize = standardize
        self.inducing = inducing
        self.batch_size = batch_size
        self.learn_inducing = learn_inducing
        self.learning_rate = learning_rate
        self.max_steps = max_steps
        self.random_state = random_state
        self.device = device
        self.progress = progress
        self.shared_kernel = shared_kernel

    def to_gpytorch(self) -> Any:
        """The fitted model as a plain GPyTorch model, in float64 and in evaluation mode.

        See :ref:`the manual <manual-gpytorch>` for how to train it further.

        Returns
        -------
        gpytorch.models.ApproximateGP
            It takes ``X`` in the user's units, and shares nothing with this estimator. ``model(X)``
            holds the log-odds of the second class or, for three or more, one logit for each.
            ``model.likelihood`` turns those into a distribution over indices into ``classes_``.
        """
        check_is_fitted(self)
        likelihood = CategoricalLikelihood(binary=len(self.classes_) == 2)
        return exported_model(self._process_, likelihood, 0.0, 1.0)

    def _fit(self, rows: _Rows) -> None:
        schedule = Schedule(self.batch_size, self.learning_rate, self.max_steps)
        path, rng = (
            choose_path("GPClassifier", self.kernel),
            as_generator(self.random_state),
        )
        shard = new_shard(
            rows, self.kernel, self.standardize, self.device, Scaling.identity(rows.y)
        )
        covariance = new_covariance(self.kernel, shard, path)
        logs = np.log(np.bincount(rows.y) / rows.total) * bool(self.standardize)
        labels = ClassLabels(np.diff(logs) if len(logs) == 2 else logs)
        parameters = Hyperparameters(path, [covariance], labels, bool(self.optimize))
        points = _inducing.check_inducing(self.inducing, shard)
        sample = shard.pooled(_inducing.sample_size(points) // 2, rng)
        distinct = _inducing.distinct_inputs(sample)
        everywhere = isinstance(points, int) and len(distinct) <= points
        engine = start_classifier(
            parameters, sample, distinct if everywhere else points, rows.total, rng
        )
        parameters.learn_inducing = bool(self.optimize and self.learn_inducing) and not everywhere
        if not self.shared_kernel:
            parameters.covariances = [copy.deepcopy(covariance) for _ in labels.prior_means]
        with progress_bar("GPClassifier", None, self.progress) as bar:
            self.n_iter_, converged = engine.train(shard, sample, schedule, rng, bar.update)
            if not converged:
                warn_unfinished(self, "max_steps")
            self.elbo_ = engine.finish(shard)
        pairs = zip(engine.posterior(), labels.prior_means, strict=True)
        self._adopt(shard.inputs, [replace(part, prior_mean=float(mean)) for part, mean in pairs])
        self.inducing_ = _inducing.in_user_units(self.inducing, parameters, shard)

    def _adopt(self, inputs: Scaling, functions: list[LatentFunction]) -> None:
        self._process_ = Process(inputs, functions)
        modules = {covariance: covariance.module() for covariance in self._process_.covariances}
        self.kernels_ = [modules[function.covariance] for function in functions]
        self.kernel_ = self.kernels_[0]

    def _get_state(self) -> State:
        self._process_.check_kernel(self.kernel)
        return {
            "input_scaling": self._process_.inputs,
            "likelihood": Likelihood(Categorical.name, {}),
            "latent_functions": self._process_.functions,
            "one_kernel": len(self._process_.covariances) == 1,
        }

    def _set_state(self, state: State) -> None:
        state["likelihood"].expect(Categorical.name)
        functions = state["latent_functions"]
        if state.get("one_kernel", True):
            functions = [replace(part, covariance=functions[0].covariance) for part in functions]
        self._adopt(state["input_scaling"], functions)

    def _probe_rows(self) -> Matrix:
        return self._process_.probe_rows()

    def _probabilities(self, X: Matrix) -> Matrix:
        return to_numpy(Categorical().predictive_from_gaussian(*self._process_.marginals(X)))
