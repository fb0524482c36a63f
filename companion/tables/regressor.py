"""A predictive distribution from a raw table, in one call."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from companion._core.arrays import Matrix, Vector, row_blocks
from companion._core.traits import Traits
from companion._core.validation import NEEDS_COUNTS, check_exposure, check_targets
from companion.bnn import BNN, Ensemble
from companion.gp import ExactGP, StochasticGP
from companion.likelihoods import Poisson
from companion.linear import BayesianLinear
from companion.predictive import BlendPredictive, Predictive
from companion.storage import Field, register
from companion.tables._base import NETWORK_ROWS, Candidate, TableModel, Training, Trials
from companion.tables._features import Features
from companion.tables._series import SeriesModel

_TRIAL_ROWS, _EXACT_ROWS, _SERIES_ROWS = 400, 3000, 600
_OF_Y = {None: "", "log": ", log warp", "auto": ", learned warp"}


@register("TableRegressor", settings=True)
class TableRegressor(RegressorMixin, TableModel):
    """Predict a number or a count from a raw table, with its uncertainty.

    The table may hold numbers, text with any number of labels, dates, durations, booleans and gaps.
    Columns that are empty, constant, or hold IDs are left out, with a warning. Linear models,
    Gaussian processes and networks are then tried, with several warps and likelihoods, and blended
    by their log score on held-out rows. Those that earn a weight are fitted again to all rows.

    With a column of dates it forecasts: it looks for seasons, and holds out later rows. In new
    rows, an unseen label or a new gap widens the distribution, and a number beyond its training
    range gets a warning. See :ref:`the manual <manual-tables>`.

    Parameters
    ----------
    time : "auto", column name or None, default="auto"
        The column of dates along which new rows will lie after the old. "auto" takes the one with
        the most different dates. Pass None if the dates are not of that kind, such as birthdays.
    random_state : int, numpy.random.Generator or None, default=0
        Controls the held-out rows and the models. Pass an int for the same fit every time.
    progress : bool, default=True
        Whether a fit of more than two seconds shows a progress bar, in a terminal or a notebook.

    Attributes
    ----------
    models_ : dict
        The fitted models that are blended, by name. They take encoded rows, and not the table.
    weights_ : dict of float
        Their weights, which sum to 1.
    held_out_ : dict of float
        The number of held-out ``"rows"``, and the blend's ``"log_likelihood"``, its standard error
        ``"log_likelihood_se"``, its ``"rmse"`` and the ``"coverage"`` of its 95% intervals there.
    """

    _state: ClassVar = {"counts": Field("Whether the models are of counts.", "_counts_")}

    def fit(self, X: Any, y: ArrayLike, *, exposure: ArrayLike | None = None) -> Self:
        """Choose and fit the models, replacing any earlier fit. If this fails, that fit stays.

        Parameters
        ----------
        X : DataFrame, dict of columns, list of dict or array
            The training inputs, of at least ten rows.
        y : array-like of shape (rows,)
            The targets.
        exposure : float or array-like of shape (rows,), default=None
            If y holds counts, the time or size over which each row was counted.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        table = self._table(X, y)
        targets, sizes = check_targets(y, len(table)), None
        if exposure is not None:
            Poisson().check_targets(targets)
            sizes = check_exposure(exposure, len(table))
        with self._draft(fresh=True) as draft:
            draft._fit(table, targets, sizes)
        return self

    def predict(
        self, X: Any, return_std: bool = False, *, exposure: ArrayLike | None = None
    ) -> Any:
        """Predict the mean of the target at each row, and optionally its standard deviation.

        Parameters
        ----------
        X : DataFrame, Series, dict or list of dict
            The rows to predict at. Columns are matched by name, and further ones are ignored.
        return_std : bool, default=False
            Whether to return ``(mean, std)``, where ``std`` includes the noise.
        exposure : float or array-like of shape (rows,), default=None
            For counts, the time or size over which each row is counted. With None it is 1.
        """
        values, owners = self._completed(X)
        n_rows = owners[-1] + 1
        sizes, moments = self._exposure(exposure, n_rows), np.empty((2, n_rows))
        for rows in row_blocks(n_rows, 4096):
            own = slice(*np.searchsorted(owners, [rows.start, rows.stop]))
            part = self._blend(
                values[own], owners[own] - rows.start, None if sizes is None else sizes[rows]
            )
            moments[:, rows] = part.mean, part.std
        return tuple(moments) if return_std else moments[0]

    def predict_dist(self, X: Any, *, exposure: ArrayLike | None = None) -> Predictive:
        """The whole distribution of a new observation at each row, in the units of y.

        Parameters
        ----------
        X : DataFrame, Series, dict or list of dict
            The rows to predict at. Columns are matched by name, and further ones are ignored.
        exposure : float or array-like of shape (rows,), default=None
            For counts, the time or size over which each row is counted. With None it is 1.
        """
        values, owners = self._completed(X)
        return self._blend(values, owners, self._exposure(exposure, owners[-1] + 1))

    def _traits(self) -> Traits:
        return Traits(counts=self._counts_, raw_tables=True)

    def _sample_functions(self, X: Any, n: int, seed: int) -> Matrix:
        """Joint draws, (n, rows). Each takes one model by its weight, and one stand-in."""
        (values, owners), rng = self._completed(X), np.random.default_rng(seed)
        sizes, draws = np.bincount(owners), np.empty((n, len(values)))
        picks = rng.choice(len(self.weights_), n, p=[*self.weights_.values()])
        for at, (model, inputs) in enumerate(self._members(values)):
            if count := int(np.sum(picks == at)):
                draws[picks == at] = model.sample_functions(inputs, count, rng)
        stand_ins = (rng.random((n, 1)) * sizes).astype(int)
        return np.take_along_axis(draws, sizes.cumsum() - sizes + stand_ins, axis=1)

    def _exposure(self, exposure: ArrayLike | None, n_rows: int) -> Vector | None:
        if exposure is not None and not self._counts_:
            raise ValueError(f"This model was fitted without an exposure. {NEEDS_COUNTS}")
        return None if exposure is None else check_exposure(exposure, n_rows)

    def _blend(self, values: Matrix, owners: np.ndarray, exposure: Vector | None) -> Predictive:
        extra = {} if exposure is None else {"exposure": exposure[owners]}
        parts = [model.predict_dist(X, **extra) for model, X in self._members(values)]
        return BlendPredictive(parts, np.array([*self.weights_.values()]), owners, self._counts_)

    def _targets(
        self, columns: list[dict[str, Any]], values: Matrix, y: Vector, exposure: Vector | None
    ) -> Matrix:
        """y under the warp that gives a linear model the most evidence."""
        if exposure is not None:
            return np.log((y + 0.5) / (exposure + 0.5 * exposure.sum() / (y.sum() + 1)))[:, None]
        rows = slice(None, None, 1 + len(y) // 2000)
        wide = Features.simple(columns, values[rows], np.zeros((len(y[rows]), 1))).wide(
            values[rows]
        )
        fits = [BayesianLinear(standardize=False, warp=w).fit(wide, y[rows]) for w in _warps(y)]
        warp = max(fits, key=lambda fit: fit.log_evidence_).warp_
        return (y if warp is None else warp.apply(y))[:, None]

    def _try(self, trials: Trials) -> list[str]:
        training = trials.training
        if training.exposure is None:
            _try_numbers(trials)
        numbers = list(trials.scores)
        if _may_be_counts(training):
            _try_counts(trials)
        counts = [name for name in trials.scores if name not in numbers]
        scores = [
            trials.blend(names)[1].mean() if names else -np.inf for names in (numbers, counts)
        ]
        self._counts_ = bool(scores[1] > scores[0] - 0.01)  # a near tie goes to whole numbers
        return counts if self._counts_ else numbers

    def _score(self, training: Training, model: Any, X: Matrix, rows: np.ndarray) -> Matrix:
        found, y = model.predict_dist(X, **training.keywords(rows)), training.y[rows]
        log_prob, below = found.log_prob(y), found.cdf(y)
        above = below
        if _may_be_counts(training):  # a density could gain without limit by a spike at each count
            below, above = found.cdf(y - 0.5), found.cdf(y + 0.5)
            log_prob = np.where(above - below > 1e-9, np.log((above - below).clip(1e-9)), log_prob)
        return np.stack([log_prob, below, above, found.mean])

    def _report(self, scores: Matrix, y: Vector) -> dict[str, float]:
        _, below, above, mean = scores
        coverage = np.mean((above >= 0.025) & (below <= 0.975))
        return {
            "coverage": float(coverage),
            "rmse": float(np.hypot.reduce(y - mean) / len(y) ** 0.5),
        }


def _warps(y: Vector) -> list[str | None]:
    return [None, "log", "auto"] if y.min() > 0 else [None, "auto"]


def _may_be_counts(training: Training) -> bool:
    """Whole numbers from zero up, and so small that their being whole matters."""
    y = training.y
    small = not (y % 1).any() and y.min() >= 0 and np.quantile(y, 0.25) <= 10
    return training.exposure is not None or bool(small)


def _sparse(training: Training, inducing: int, **options: Any) -> StochasticGP:
    return StochasticGP(inducing=inducing, random_state=training.seed, progress=False, **options)


def _network(training: Training, **options: Any) -> BNN:
    method = Ensemble(max_steps=int(np.clip(len(training.y), 1500, 6000)))
    return BNN(method, (50, 50), random_state=training.seed, progress=False, **options)


def _try_numbers(trials: Trials) -> None:
    """Every warp gets the quick models, and the best warp gets the slow ones."""
    training, scores = trials.training, dict[str | None, float]()
    n_rows, run = len(training.y), trials.run
    if training.time is not None:
        periods = [period for period, _ in training.columns[training.time]["seasons"]]
        for warp in _warps(training.y)[:-1]:
            run(
                Candidate(
                    f"Time-series GP{_OF_Y[warp]}", "time", partial(SeriesModel, periods, warp)
                )
            )
        # In a short series, a few held-out rows would not expose a model that ignores drift.
        if len(training.columns) == 1 and n_rows <= _SERIES_ROWS and trials.scores:
            return
    exact = partial(ExactGP, random_state=training.seed, progress=False)
    limit = _TRIAL_ROWS if n_rows > 1.25 * _TRIAL_ROWS else None
    for warp in _warps(training.y):
        linear = partial(BayesianLinear, standardize=False, warp=warp)
        scores[warp] = run(Candidate(f"Linear{_OF_Y[warp]}", "wide", linear))
        scores[warp] += run(
            Candidate(f"GP{_OF_Y[warp]}", "compact", partial(exact, warp=warp), limit)
        )
    warp = max(scores, key=lambda warp: scores[warp])
    suffix, points = _OF_Y[warp], 128 if n_rows <= _EXACT_ROWS else 256
    if limit:
        # The last steps of the search cost much, and only settle length scales that do not matter.
        exact = partial(exact, max_iter=12 if n_rows > 1000 else 50)
        build = exact if n_rows <= _EXACT_ROWS else partial(_sparse, training, 512)
        run(Candidate(f"GP{suffix}", "compact", partial(build, warp=warp)))
    varying = {"heteroscedastic": True, "warp": warp}
    run(
        Candidate(
            f"GP, varying noise{suffix}", "compact", partial(_sparse, training, points, **varying)
        )
    )
    run(
        Candidate(
            "GP, Student-t", "compact", partial(_sparse, training, points, likelihood="student-t")
        )
    )
    if n_rows >= NETWORK_ROWS:
        run(
            Candidate(
                f"Networks, varying noise{suffix}",
                "compact",
                partial(_network, training, **varying),
            )
        )


def _try_counts(trials: Trials) -> None:
    training = trials.training
    options: dict[str, Any] = {"likelihood": "negative-binomial"}
    points = 128 if len(training.y) <= _EXACT_ROWS else 256
    linear = partial(BayesianLinear, standardize=False, **options)
    trials.run(Candidate("Linear, negative binomial", "wide", linear))
    trials.run(
        Candidate("GP, negative binomial", "compact", partial(_sparse, training, points, **options))
    )
    if len(training.y) >= NETWORK_ROWS:
        trials.run(
            Candidate(
                "Networks, negative binomial", "compact", partial(_network, training, **options)
            )
        )
