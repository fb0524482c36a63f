"""What every model shares: checked input, an all-or-nothing fit, and prediction in chunks.

A model adds how to fit (``_fit``), how to form the predictive for one chunk of rows, and what its
fitted state is (``_state``).
"""

import copy
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from companion._core.arrays import Matrix, Vector, row_blocks, stacked
from companion._core.distributed import join
from companion._core.frames import warn_if_out_of_step
from companion._core.rows import Rows as _Rows
from companion._core.seeds import as_generator
from companion._core.traits import Traits
from companion._core.validation import (
    NEEDS_COUNTS,
    check_count,
    check_errors,
    check_exposure,
    check_inputs,
    check_labels,
    check_targets,
    refuse_tiny,
)
from companion._core.warp import Warp
from companion._core.warp_search import learned_warp
from companion.predictive import Predictive, Seed, WarpedPredictive
from companion.storage import COLUMNS, Field, Stateful, save


class _Model(BaseEstimator, Stateful):
    """What needs no table of rows: saving, and the all-or-nothing fit."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to one file, for :func:`companion.load`.

        If this fails or is interrupted, an earlier file at ``path`` stays whole.

        Parameters
        ----------
        path : str or path-like
            The file to write. An existing file is replaced.
        """
        save(self, path)

    def _traits(self) -> Traits:
        return Traits()

    def _context(self) -> AbstractContextManager[Any]:
        """Entered around every fit."""
        return nullcontext()

    @contextmanager
    def _draft(self, *, fresh: bool) -> Iterator[Self]:
        """A shallow copy to fit, which replaces this model only if the block succeeds.

        So a fit rebinds attributes; it never changes an earlier fit's objects in place.
        """
        draft = copy.copy(self)
        if fresh:
            draft.__dict__ = {k: v for k, v in vars(self).items() if not k.endswith("_")}
        with self._context():
            yield draft
        self.__dict__ = draft.__dict__


class _Estimator(_Model, ABC):
    _state: ClassVar = COLUMNS
    _chunk_rows = 2048

    @abstractmethod
    def _fit(self, rows: _Rows) -> None:
        """Set the fitted attributes, whose names all end in an underscore."""

    @abstractmethod
    def _predictions(self, X: Matrix) -> Matrix:
        """The predictions as numbers, by which ``load`` recognises the user's kernel or network."""

    def _check_y(self, y: ArrayLike, n_rows: int) -> np.ndarray:
        return check_targets(y, n_rows)

    def _read(self, X: ArrayLike, y: ArrayLike, y_std: ArrayLike | None, *, reset: bool) -> _Rows:
        group = join(getattr(self, "distributed", False), getattr(self, "device", "cpu"))
        call = {"the model's class": type(self).__name__, "the call (a fit or an update)": reset}
        group.check_settings(call | self.get_params(deep=False))
        with group.failing_together():
            inputs = check_inputs(self, X, reset=reset, min_rows=int(group.size == 1))
            targets, errors = self._check_y(y, len(inputs)), check_errors(y_std, len(inputs))
            if reset:
                refuse_tiny(inputs, "X")
                refuse_tiny(targets, "y")
        warn_if_out_of_step(X, y, "y")
        warn_if_out_of_step(X, y_std, "y_std")
        columns = self._column_labels()
        counts, names, has_y_std = zip(
            *group.gather((len(inputs), columns, errors is not None)), strict=True
        )
        if any(other != columns for other in names):
            raise ValueError(f"The processes were given different columns: {list(names)}.")
        if len(set(has_y_std)) > 1:
            raise ValueError("Some processes were given y_std and others were not.")
        if not sum(counts):
            raise ValueError("No process was given any rows.")
        return _Rows(inputs, targets, errors, group, sum(counts))

    def _finish(self) -> None:
        """Called after each fit or update of a regressor."""

    def _column_labels(self) -> list[Any]:
        """Each column's name, or else its position."""
        return list(getattr(self, "feature_names_in_", range(self.n_features_in_)))

    def _new_inputs(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return check_inputs(self, X, reset=False)

    def _by_chunks(self, function: Callable[[Matrix], Matrix], X: ArrayLike) -> Matrix:
        inputs = self._new_inputs(X)
        return stacked(map(function, self._chunks(inputs)), len(inputs))

    def _chunks(self, inputs: Matrix) -> Iterator[Matrix]:
        for rows in row_blocks(len(inputs), self._chunk_rows):
            yield np.asarray(inputs[rows], dtype=np.float64)


class Regressor(RegressorMixin, _Estimator):
    """The base of every regression model: a scikit-learn estimator.

    ``X`` is an array, a list, a data frame or a CPU tensor, of shape (rows, columns). Results are
    NumPy float64, in the units of ``y``.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, y_std: ArrayLike | None = None) -> Self:
        """Fit the model, replacing any earlier fit. If this fails, the earlier fit stays.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The training inputs.
        y : array-like of shape (rows,)
            The targets.
        y_std : float or array-like of shape (rows,), default=None
            The measurement error of each target, as a standard deviation in the units of ``y``. One
            number applies to all rows.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        with self._draft(fresh=True) as draft:
            draft._fit(draft._read(X, y, y_std, reset=True))
        return self

    def predict(self, X: ArrayLike) -> Vector:
        """The expected target at each row.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at, with the same columns as in training.

        Returns
        -------
        mean : ndarray of shape (rows,)
            The predictions, in the units of ``y``.
        """
        return self._by_chunks(self._mean, X)

    def _predictions(self, X: Matrix) -> Matrix:
        return self._mean(X)

    @abstractmethod
    def _mean(self, X: Matrix) -> Vector: ...


class ProbabilisticRegressor(Regressor):
    """The base of every regression model that gives a predictive distribution.

    Any warp of the target is applied and undone here, so a model sees only warped targets.
    """

    warp: str | None = None
    warp_: Warp | None = None
    _log_jacobian_ = 0.0
    _is_linear = False

    _state: ClassVar = {
        "warp": Field("Any `Warp` of y. The other fields are then of warped y.", "warp_", True),
        "log_jacobian": Field("The sum of its log slopes at the targets.", "_log_jacobian_", True),
    }

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        y_std: ArrayLike | None = None,
        *,
        exposure: ArrayLike | None = None,
    ) -> Self:
        """Fit the model, replacing any earlier fit. If this fails, the earlier fit stays.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The training inputs.
        y : array-like of shape (rows,)
            The targets.
        y_std : float or array-like of shape (rows,), default=None
            The measurement error of each target, as a standard deviation in the units of ``y``. One
            number applies to all rows.
        exposure : float or array-like of shape (rows,), default=None
            For counts, the time or size over which each row was counted, such as the days that a
            policy ran. The expected count is the exposure times the rate. With None it is 1.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        with self._draft(fresh=True) as draft:
            rows = draft._read(X, y, y_std, reset=True)
            if len(set(rows.group.gather(exposure is None))) > 1:
                raise ValueError("Some processes were given exposure and others were not.")
            if exposure is not None:
                if not getattr(draft._resolved_likelihood(), "takes_exposure", False):
                    raise ValueError(NEEDS_COUNTS)
                warn_if_out_of_step(X, exposure, "exposure", stacklevel=3)
                with rows.group.failing_together():
                    rows = replace(rows, exposure=check_exposure(exposure, len(rows.y)))
            draft._fit(rows)
            draft._finish()
        return self

    def predict(
        self, X: ArrayLike, return_std: bool = False, *, exposure: ArrayLike | None = None
    ) -> Any:
        """Predict the mean of the target at each row, and optionally its standard deviation.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at, with the same columns as in training.
        return_std : bool, default=False
            Whether to return ``(mean, std)`` instead of the mean alone.
        exposure : float or array-like of shape (rows,), default=None
            For counts, the time or size over which each row is counted. With None it is 1.

        Returns
        -------
        mean : ndarray of shape (rows,)
            The mean of the predictive distribution.
        std : ndarray of shape (rows,)
            The standard deviation of a new observation, which includes the noise. Only returned if
            ``return_std`` is true.
        """
        if not return_std and exposure is None and self.warp_ is None:
            return super().predict(X)
        inputs = self._new_inputs(X)
        moments = (np.column_stack([part.mean, part.std]) for part in self._parts(inputs, exposure))
        mean, std = stacked(moments, len(inputs)).T.copy()
        return (mean, std) if return_std else mean

    def predict_dist(self, X: ArrayLike, *, exposure: ArrayLike | None = None) -> Predictive:
        """The whole distribution of a new observation at each row.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at, with the same columns as in training.
        exposure : float or array-like of shape (rows,), default=None
            For counts, the time or size over which each row is counted. With None it is 1.

        Returns
        -------
        predictive : Predictive
            The posterior predictive distribution, in the units of ``y``.
        """
        inputs = self._new_inputs(X)
        return Predictive._concatenate(self._parts(inputs, exposure), len(inputs))

    def sample_functions(self, X: ArrayLike, n: int, random_state: Seed = None) -> Matrix:
        """Draw functions from the posterior, jointly over the rows and without noise.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at, with the same columns as in training.
        n : int
            The number of functions to draw.
        random_state : int, Generator or RandomState, default=None
            The seed or generator of the random draws. Pass an int for reproducible results.

        Returns
        -------
        functions : ndarray of shape (n, rows)
            The value of each function at each row.
        """
        inputs = np.asarray(self._new_inputs(X), dtype=np.float64)
        functions = self._functions(inputs, check_count(n, "n"), as_generator(random_state))
        if self.warp_ is None:
            return functions
        parts = (self._predictive(chunk)._with_light_tails() for chunk in self._chunks(inputs))
        return self.warp_.mean(functions, np.concatenate([part.noise_std for part in parts]) ** 2)

    def _traits(self) -> Traits:
        return Traits(counts=getattr(self._resolved_likelihood(), "takes_exposure", False))

    def _resolved_likelihood(self) -> Any:
        """The likelihood as an object, or None for a model whose noise is always Gaussian."""
        return None

    def _read(self, X: ArrayLike, y: ArrayLike, y_std: ArrayLike | None, *, reset: bool) -> _Rows:
        rows = super()._read(X, y, y_std, reset=reset)
        if reset:
            self.warp_, self._log_jacobian_ = self._chosen_warp(rows), 0.0
        if self.warp_ is None:
            return rows
        warped = rows.warped(self.warp_)
        self._log_jacobian_ += sum(rows.group.gather(np.log(self.warp_.slope(rows.y)).sum()))
        return warped

    def _chosen_warp(self, rows: _Rows) -> Warp | None:
        if self.warp is None:
            return None
        if not isinstance(self.warp, str) or self.warp not in ("log", "auto"):
            raise ValueError(f'warp must be None, "log" or "auto"; got {self.warp!r}.')
        likelihood = self._resolved_likelihood()
        if likelihood is not None and getattr(likelihood, "name", None) != "gaussian":
            reason = "heavy tails that are exponentiated have no mean"
            if getattr(likelihood, "takes_exposure", False):
                reason = "a model of counts already works on the logarithm of their rate"
            raise ValueError(
                f"warp={self.warp!r} needs the Gaussian likelihood, because {reason}. Use either "
                "the warp or the other likelihood."
            )
        if self.warp == "log":
            return Warp("log")
        used = rows.informative
        return learned_warp(used.X, used.y, rows.group, linear=self._is_linear)

    def _finish(self) -> None:
        for name in vars(self).keys() & {"log_evidence_", "elbo_"}:  # make them densities of y
            self.__dict__[name] += self._log_jacobian_

    def _unwarped(self, predictive: Predictive) -> Predictive:
        return predictive if self.warp_ is None else WarpedPredictive(predictive, self.warp_)

    def _parts(self, inputs: Matrix, exposure: ArrayLike | None) -> Iterator[Predictive]:
        """The distribution of y for each chunk of rows."""
        parts = map(self._unwarped, map(self._predictive, self._chunks(inputs)))
        if exposure is None:
            return parts
        sizes, blocks = (
            check_exposure(exposure, len(inputs)),
            row_blocks(len(inputs), self._chunk_rows),
        )
        return (part._exposed(sizes[at]) for part, at in zip(parts, blocks, strict=True))

    def _mean(self, X: Matrix) -> Vector:
        return self._predictive(X).mean

    @abstractmethod
    def _predictive(self, X: Matrix) -> Predictive: ...

    @abstractmethod
    def _functions(self, X: Matrix, n: int, rng: np.random.Generator) -> Matrix: ...


class Incremental(Regressor):
    """The base of every model that can take in more rows without starting again."""

    def partial_fit(self, X: ArrayLike, y: ArrayLike, y_std: ArrayLike | None = None) -> Self:
        """Update the model with a batch of rows. If this fails, the model stays as it was.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs of the batch, with the same columns as earlier batches.
        y : array-like of shape (rows,)
            The targets.
        y_std : float or array-like of shape (rows,), default=None
            The measurement error of each target, as a standard deviation in the units of ``y``. One
            number applies to all rows.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        first = not hasattr(self, "n_features_in_")
        with self._draft(fresh=first) as draft:
            draft._update(draft._read(X, y, y_std, reset=first), first=first)
            draft._finish()
        return self

    @abstractmethod
    def _update(self, rows: _Rows, *, first: bool) -> None: ...


class Classifier(ClassifierMixin, _Estimator):
    """The base of every classifier. Labels are text or whole numbers, of two or more classes."""

    _state: ClassVar = {"classes": Field("The labels, sorted.", "classes_")}

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the model, replacing any earlier fit. If this fails, the earlier fit stays.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The training inputs.
        y : array-like of shape (rows,)
            The class labels, as text or whole numbers.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        with self._draft(fresh=True) as draft:
            draft._fit(draft._read(X, y, None, reset=True))
        return self

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Predict the probability of each class.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at, with the same columns as in training.

        Returns
        -------
        probabilities : ndarray of shape (rows, classes)
            The columns follow the order of ``classes_``, and each row sums to 1.
        """
        return self._by_chunks(self._probabilities, X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The inputs to predict at, with the same columns as in training.

        Returns
        -------
        labels : ndarray of shape (rows,)
            One of ``classes_`` for each row.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _check_y(self, y: ArrayLike, n_rows: int) -> np.ndarray:
        """Set ``classes_``, and give ``_fit`` each row's index into it."""
        self.classes_, indices = np.unique(check_labels(y, n_rows), return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"y holds one class, {self.classes_[0]}; two or more are needed.")
        return indices

    def _predictions(self, X: Matrix) -> Matrix:
        return self._probabilities(X)

    @abstractmethod
    def _probabilities(self, X: Matrix) -> Matrix: ...
