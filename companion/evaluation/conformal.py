"""Split conformal prediction: intervals and sets whose coverage is guaranteed."""

import copy
import math
import numbers
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from companion._core.arrays import Matrix
from companion._core.frames import warn_if_out_of_step
from companion._core.validation import NEEDS_COUNTS
from companion.estimator import _Model
from companion.evaluation import _conformal_scores
from companion.storage import Field, State, register


@register("Conformal")
class Conformal(_Model):
    """Intervals, or sets of classes, that cover as often as they say even if the model is wrong.

    ``fit`` scores a fitted model on rows that it has never seen. If those rows and a new one are
    exchangeable, as independent draws from one population are, then the new target is covered with
    probability at least ``level``. That is an average over inputs and over held-out sets. It does
    not hold for each input, nor after the population has changed. Proved in
    :ref:`the chapter on calibration <trust-conformal>`; see also :ref:`manual-calibration`.

    A model with a predictive gives one of its own central intervals, at the probability that the
    held-out rows call for, so its varying width and skew are kept. A model that predicts only a
    point gets one width for all rows. A classifier gives every class that is probable enough.

    Parameters
    ----------
    model : estimator
        A fitted regressor or classifier, or a ``Pipeline`` or search that ends in one. It is never
        fitted again, and stays fitted under ``sklearn.base.clone``.

    Attributes
    ----------
    model_ : estimator
        A copy of the model as it was scored, which a later fit of ``model`` does not change.
    scores_ : ndarray of shape (rows,) or (rows, outputs)
        How badly each held-out row was predicted. For a predictive, it is how far the target lies
        into a tail, in the standard deviations of a Gaussian; for a point, the absolute error; for
        a classifier, 1 minus the probability of the label. It is NaN for an unmeasured output.
    classes_ : ndarray of shape (classes,)
        A classifier's labels, in the order of the columns of ``predict_set``.
    """

    model_: Any
    scores_: np.ndarray
    classes_: np.ndarray

    _state: ClassVar = {
        "model": Field("The fitted model.", "model_"),
        "scores": Field("The score of each held-out row.", "scores_"),
        "classes": Field("A classifier's labels.", "classes_", optional=True),
    }

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Any, y: ArrayLike, *, exposure: ArrayLike | None = None) -> Self:
        """Score the model on held-out rows. If this fails, the earlier scores stay.

        Parameters
        ----------
        X : whatever the model predicts from
            Inputs that had no part in fitting or choosing the model.
        y : array-like of shape (rows,) or (rows, outputs)
            Their targets or labels. With several outputs, NaN means "not measured".
        exposure : float or array-like of shape (rows,), default=None
            For counts, the time or size over which each row was counted.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        check_is_fitted(
            self.model,
            msg="Conformal needs a fitted model. Fit the %(name)s first, on other rows than these.",
        )
        warn_if_out_of_step(X, y, "y", stacklevel=3)
        warn_if_out_of_step(X, exposure, "exposure", stacklevel=3)
        with self._draft(fresh=True) as draft:
            draft.model_ = copy.deepcopy(self.model)
            if is_classifier(self.model):
                if exposure is not None:
                    raise ValueError(NEEDS_COUNTS)
                draft.scores_ = _conformal_scores.label_scores(self.model, X, y)
                draft.classes_ = np.array(self.model.classes_)
            else:
                draft.scores_ = _conformal_scores.target_scores(self.model, X, y, exposure)
        return self

    def interval(
        self, X: Any, level: float = 0.95, *, exposure: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The conformal interval of a new observation at each row. It includes both ends.

        Parameters
        ----------
        X : whatever the model predicts from
            The inputs to predict at.
        level : float, default=0.95
            The least probability of covering the target. With several outputs it is for each one.
        exposure : float or array-like of shape (rows,), default=None
            For counts, the time or size over which each row is counted.

        Returns
        -------
        low, high : ndarray of shape (rows,) or (rows, outputs)
            The ends of the interval at each row. For counts they are whole numbers.
        """
        sizes = np.atleast_1d(self.threshold(level))
        if is_classifier(self.model_):
            raise TypeError("A classifier has sets of classes, not intervals. Call predict_set.")
        parts, _ = _conformal_scores.predictions(self.model_, X, exposure)
        ends = np.stack(list(map(_conformal_scores.interval, parts, sizes)), axis=-1)
        low, high = ends if self.scores_.ndim == 2 else ends[..., 0]
        return low, high

    def predict_set(self, X: Any, level: float = 0.95) -> np.ndarray:
        """The conformal set of classes at each row. It is empty if no class is probable enough.

        Parameters
        ----------
        X : whatever the model predicts from
            The inputs to predict at.
        level : float, default=0.95
            The least probability that the set holds the true class.

        Returns
        -------
        included : ndarray of bool, of shape (rows, classes)
            Whether each of ``classes_`` is in each row's set.
        """
        threshold = self.threshold(level)
        if not is_classifier(self.model_):
            raise TypeError("A regressor has intervals, not sets of classes. Call interval.")
        if threshold == np.inf:
            raise ValueError(
                f"No set can reach level={level}: too many held-out rows have a label that the "
                "model does not know. Fit the model on rows of every class."
            )
        return 1 - _conformal_scores.probabilities(self.model_, X) <= threshold + 1e-15

    def threshold(self, level: float = 0.95) -> Any:
        """The largest score that is covered: of n scores, the ``ceil((n + 1) * level)``-th lowest.

        Parameters
        ----------
        level : float, default=0.95
            The least probability of covering the target, strictly between 0 and 1.

        Returns
        -------
        threshold : float or ndarray of shape (outputs,)
            In the units of ``scores_``.
        """
        check_is_fitted(self)
        needed, found = self.rows_needed(level), []
        for output, column in enumerate(np.atleast_2d(self.scores_.T)):
            scores = np.sort(column[~np.isnan(column)])
            if len(scores) < needed:
                where = f" in which output {output} was measured" if self.scores_.ndim == 2 else ""
                raise ValueError(
                    f"level={level} needs at least {needed} held-out rows{where}, and fit was "
                    f"given {len(scores)}. Hold out more rows, or ask for a level of at most "
                    f"{len(scores)}/{len(scores) + 1}."
                )
            found.append(float(scores[math.ceil((len(scores) + 1) * _as_typed(level)) - 1]))
        return np.array(found) if self.scores_.ndim == 2 else found[0]

    @staticmethod
    def rows_needed(level: float = 0.95) -> int:
        """The fewest held-out rows that can guarantee a level: 19 for 0.95, and 99 for 0.99.

        Parameters
        ----------
        level : float, default=0.95
            The least probability of covering the target, strictly between 0 and 1.
        """
        return math.ceil(_as_typed(level) / (1 - _as_typed(level)))

    def predict(self, X: Any, **options: Any) -> np.ndarray:
        """The model's own predictions, unchanged.

        Parameters
        ----------
        X : whatever the model predicts from
            The inputs to predict at.
        **options
            Passed to the model's ``predict``, such as ``exposure``.
        """
        check_is_fitted(self)
        return self.model_.predict(X, **options)

    @available_if(lambda self: is_classifier(self.model))
    def predict_proba(self, X: Any) -> Matrix:
        """A classifier's own probabilities, unchanged, of shape (rows, classes).

        Parameters
        ----------
        X : whatever the model predicts from
            The inputs to predict at.
        """
        check_is_fitted(self)
        return _conformal_scores.probabilities(self.model_, X)

    def set_params(self, **params: Any) -> Self:
        """Replace ``model``. Its own settings cannot be changed, since it is never fitted again."""
        if nested := sorted(name for name in params if "__" in name):
            raise ValueError(f"Conformal never fits its model, so {nested} would have no effect.")
        return super().set_params(**params)

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.model)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.model)

    def _set_state(self, state: State) -> None:
        self.model = copy.deepcopy(self.model_)


def _as_typed(level: float) -> Fraction:
    """As a decimal fraction, since 100 * 0.07 is above 7 in floating point."""
    if not (isinstance(level, numbers.Real) and 0 < float(f"{float(level):.15g}") < 1):
        raise ValueError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")
    return Fraction(f"{float(level):.15g}")
