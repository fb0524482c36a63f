"""A fitted model of any kind, as a stand-in for the function that is to be optimised."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from companion._core.arrays import Matrix, Vector
from companion._core.traits import Traits
from companion.decisions._belief import Belief
from companion.estimator import _Model
from companion.evaluation.pipelines import predict_dist

_DRAWS = 256  # from which a covariance is estimated, where the model has no formula for it
_LEAST_SHARE = 1e-6  # of a row's variance, which is left whatever is known about other rows


class Surrogate:
    """Its methods take rows as the user's model does, before any steps of a pipeline."""

    def __init__(self, model: Any, sign: float) -> None:
        check_is_fitted(model)
        self.sign, self.names = sign, _column_names(model)
        self.n_columns: int | None = getattr(model, "n_features_in_", None)
        self._steps: list[Pipeline] = []
        while isinstance(model, Pipeline) or hasattr(model, "best_estimator_"):
            if isinstance(model, Pipeline) and len(model) > 1:
                self._steps.append(model[:-1])
            model = model[-1] if isinstance(model, Pipeline) else model.best_estimator_
        self._last, self.name = model, type(model).__name__
        if is_classifier(model):
            raise TypeError(f"suggest optimises a number, but {self.name} predicts labels.")
        self.traits = model._traits() if isinstance(model, _Model) else Traits()
        if self.traits.several_outputs:
            raise TypeError(
                f"suggest optimises one number, but {self.name} predicts several. Fit a model to "
                "one output, or use to_botorch() for several objectives or for constraints."
            )

    def belief(self, rows: Any) -> Belief:
        """The belief about the function at each row."""
        return Belief.of(
            predict_dist(self._last, self._inputs(rows)), self.sign, self.traits.counts
        )

    def best_seen(self) -> float | None:
        """The best posterior mean among the training rows, if the model keeps those."""
        rows = self._training_inputs()
        if rows is None:
            return None
        predictive = self._last._unwarped(self._last._predictive(rows))
        return float(np.max(self.sign * predictive.mean))

    def seen(self) -> Matrix | None:
        """The training rows as the user gave them, if the model keeps those."""
        return None if self._steps else self._training_inputs()

    def draws(self, rows: Any, n: int, seed: int) -> Matrix:
        """Functions times the sign, of shape (n, rows).

        Unless the model is a process, a seed gives the same functions at whichever rows.
        """
        if self.traits.raw_tables:
            return self.sign * self._last._sample_functions(self._inputs(rows), n, seed)
        if not hasattr(self._last, "sample_functions"):
            raise TypeError(
                f"Batches and Thompson sampling need whole functions, which {self.name} does not "
                'draw. Use n=1, with acquisition="ei" or "ucb".'
            )
        return self.sign * self._last.sample_functions(self._inputs(rows), n, seed)

    def belief_given_first(self, rows: Any, count: int, seed: int) -> Belief:
        """The belief at each row, if the function at the first ``count`` rows equals its mean.

        They are taken as known without noise. Under noise a repeat would be worth almost as much
        as the first measurement, and a batch would pile up in one place.
        """
        if self.traits.process:
            covariance = self._last._function_covariance(self._inputs(rows))
            cross, variance = covariance[:count], covariance.diagonal()
        else:
            draws = self.draws(rows, _DRAWS, seed)
            draws = draws - draws.mean(axis=0)
            draws /= np.abs(draws).max(axis=0).clip(1e-300)  # so that no square overflows
            cross, variance = draws[:, :count].T @ draws, np.square(draws).sum(axis=0)
        belief = self.belief(rows)
        return replace(belief, std=belief.std * np.sqrt(_unexplained(cross, variance)))

    def _inputs(self, rows: Any) -> Any:
        for steps in self._steps:
            rows = steps.transform(rows)
        return rows

    def _training_inputs(self) -> Matrix | None:
        return self._last._training_inputs() if self.traits.process else None


def _column_names(model: Any) -> list[Any] | None:
    names = getattr(model, "feature_names_in_", None)
    return None if names is None else list(names)


def _unexplained(cross: Matrix, variance: Vector) -> Vector:
    """The share of each row's variance that is left once the first ``len(cross)`` are known."""
    count, std = len(cross), np.sqrt(np.where(variance > 0, variance, np.inf))
    correlation = (cross / std / std[:count, None]).clip(-1, 1)
    values, vectors = np.linalg.eigh(correlation[:, :count])
    explained = (1 / (values.clip(0) + _LEAST_SHARE)) @ np.square(vectors.T @ correlation)
    return (1 - explained).clip(_LEAST_SHARE)
