"""``suggest``: one step of Bayesian optimisation."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from companion._core.arrays import Matrix, Vector, row_blocks
from companion._core.seeds import as_generator
from companion._core.validation import check_count
from companion.decisions._belief import Belief
from companion.decisions._search import Score, maximum, scattered
from companion.decisions._spaces import Box, Candidates
from companion.decisions._surrogate import Surrogate
from companion.predictive import Seed

_ACQUISITIONS = ("ei", "ucb", "thompson")
_APART = 0.05  # two points of a batch differ by this share of some column's range
_SAME = 1e-6  # a point within this share of each range of a training row repeats it
_KNOWN = 1e-3  # the function is known where its std is below this share of its range
_ANCHORS = 4  # the best training rows, around which the search looks closely
_BLOCK, _JOINT_ROWS = 256, 2000


def suggest(
    fitted_model: Any,
    bounds: Any = None,
    candidates: Any = None,
    n: int = 1,
    maximize: bool = True,
    acquisition: str = "ei",
    *,
    best: float | None = None,
    random_state: Seed = None,
) -> Any:
    """Choose the inputs to try next, in search of the largest or the smallest target.

    The function that is optimised is the expected target, without the noise. Measure it at the
    suggested rows, add them to the data, fit again and repeat. See :ref:`the manual
    <manual-decisions>`, and :ref:`the chapter <bayesian-optimisation>` for the derivations.

    Parameters
    ----------
    fitted_model : estimator
        A fitted probabilistic regressor, or a ``Pipeline`` or search that ends in one. It is not
        changed.
    bounds : array-like of shape (columns, 2) or dict, default=None
        The lower and the upper limit of each column, in the units of X. If the model's columns
        have names, it may be a dict of such pairs. Equal limits hold a column fixed. An ``ExactGP``
        repeats a training row only if it believes that the result was noisy, so give it
        ``noise_std=0`` if your results are exact.
    candidates : array-like or data frame of shape (rows, columns), default=None
        The rows to choose from, in place of ``bounds``. Leave out any that may not be run again.
    n : int, default=1
        The number of rows to suggest. Any two differ in some column by at least 5% of its range,
        or by less in a batch that would be too crowded.
    maximize : bool, default=True
        Whether to look for the largest target. With False it looks for the smallest.
    acquisition : {"ei", "ucb", "thompson"}, default="ei"
        The acquisition function: the expected improvement, the better end of the function's 95%
        credible interval, or a function drawn from the posterior.
    best : float, default=None
        The value that ``"ei"`` tries to improve on, in the units of y. By default an ``ExactGP``
        takes the best posterior mean among its training rows, within any bounds. Other models do
        not keep their rows, and take the best posterior mean within the bounds or the candidates.
    random_state : int, Generator or RandomState, default=None
        Controls the search and the drawn functions. Pass an int for reproducible results. With
        ``"thompson"``, pass a different one in each round, or one generator for all rounds.

    Returns
    -------
    rows : ndarray or data frame of shape (n, columns)
        The suggestions, in the order in which they were chosen. With ``bounds`` it is a data frame
        if the model's columns have names. With ``candidates`` it holds rows of that table, and a
        data frame keeps its index and any further columns.
    """
    n = check_count(n, "n")
    if (bounds is None) == (candidates is None):
        raise ValueError(
            "Say where to search, with either bounds, a (lower, upper) pair for each column, or "
            "candidates, a table of rows to choose from. Pass exactly one of them."
        )
    if not isinstance(acquisition, str) or acquisition not in _ACQUISITIONS:
        raise ValueError(f'acquisition must be "ei", "ucb" or "thompson"; got {acquisition!r}.')
    if not isinstance(maximize, bool | np.bool_):
        raise ValueError(f"maximize must be True or False; got {maximize!r}.")
    if best is not None and not (isinstance(best, numbers.Real) and np.isfinite(float(best))):
        raise ValueError(f"best must be a finite number, in the units of y; got {best!r}.")
    if best is not None and acquisition != "ei":
        raise ValueError(f'Only acquisition="ei" uses best; got acquisition={acquisition!r}.')
    model, rng = Surrogate(fitted_model, 1.0 if maximize else -1.0), as_generator(random_state)
    rule = _Rule(model, acquisition, None if best is None else model.sign * best, _seed(rng))
    if bounds is None:
        return _among(Candidates(candidates, model.names), rule, n)
    if model.traits.raw_tables:
        raise ValueError(
            f"A {model.name} may use text and dates, which have no bounds. Pass the rows to choose "
            "from as candidates."
        )
    return _within(Box(bounds, model.names, model.n_columns), rule, n, rng)


@dataclass
class _Rule:
    """An acquisition function. Higher is better, for ``best`` too."""

    model: Surrogate
    name: str
    best: float | None
    seed: int

    def value(self, belief: Belief) -> Vector:
        if self.name != "ei" or self.best is None:
            return belief.optimistic()
        return belief.log_improvement(self.best)

    def scores(self, space: Box | Candidates, points: np.ndarray, chosen: np.ndarray) -> Vector:
        """Those of the points, if each chosen one turns out as the model expects."""
        if not len(chosen):
            return self.value(self.model.belief(space.rows(points)))
        parts = []
        for block in row_blocks(len(points), _BLOCK):
            rows = space.rows(np.concatenate([chosen, points[block]]))
            belief = self.model.belief_given_first(rows, len(chosen), self.seed)
            parts.append(self.value(belief)[len(chosen) :])
        return np.concatenate(parts)

    def expect(self, row: Any) -> None:
        """A chosen row that is expected to beat the best is now the one to beat."""
        if self.best is not None:
            self.best = max(self.best, float(self.model.belief(row).expected()[0]))


def _within(box: Box, rule: _Rule, n: int, rng: np.random.Generator) -> Any:
    model, chosen = rule.model, np.empty((0, box.n_free))
    if not box.n_free:
        raise ValueError("The bounds hold every column fixed, so there is nothing to choose.")

    def expected(points: Matrix) -> Vector:
        return model.belief(box.rows(points)).expected()

    seen = model.seen()
    anchors = tried = chosen if seen is None else box.points_within(seen)
    if not len(anchors):
        anchors = maximum(expected, scattered(box.n_free, chosen, rng), rng)[None]
    means = expected(anchors)
    anchors = anchors[np.argsort(-means, kind="stable")[:_ANCHORS]]
    if rule.best is None:
        # Behind a pipeline, the training rows' means are known and their places are not.
        hidden = model.best_seen() if seen is None else None
        rule.best = float(means.max() if hidden is None else min(means.max(), hidden))

    def scores(points: Matrix) -> Vector:
        return rule.scores(box, points, chosen)

    def drawn(points: Matrix) -> Vector:
        return model.draws(box.rows(points), 1, rule.seed + len(chosen))[0]

    def best_apart(points: Matrix, avoided: Matrix) -> Vector:
        def allowed(score: Score) -> Score:
            def within_limits(at: Matrix) -> Vector:
                free = _far_from(at, chosen, _gap(n, box))
                free &= _far_from(at, avoided, _gap(2 * len(tried) + 1, box))
                return np.where(free, score(at), -np.inf)

            return within_limits

        if rule.name != "thompson":
            return maximum(allowed(scores), points, rng)
        if model.traits.process:  # which can be drawn only at points that are given together
            return points[allowed(drawn)(points).argmax()]
        return maximum(allowed(drawn), points, rng)

    for _ in range(n):
        points = scattered(box.n_free, anchors, rng)
        point = best_apart(points, tried[:0])
        if not _far_from(point[None], tried, _SAME)[0] and _is_known(model, box, point, points):
            point = best_apart(points, tried)
        chosen = np.vstack([chosen, point])
        rule.expect(box.rows(point[None]))
    return box.rows(chosen)


def _gap(count: int, box: Box) -> float:
    """The distance to keep from ``count`` points, so that they rule out at most half of the box."""
    return min(_APART, 0.25 / count ** (1 / box.n_free))


def _is_known(model: Surrogate, box: Box, point: Vector, others: Matrix) -> bool:
    """Whether a measurement at the point would teach nothing, as when it was made without noise."""
    belief = model.belief(box.rows(np.vstack([point, others])))
    return bool(belief.std[0] <= _KNOWN * (np.ptp(belief.mean) + belief.std.max()))


def _among(table: Candidates, rule: _Rule, n: int) -> Any:
    model, points = rule.model, table.distinct
    if n > len(points):
        raise ValueError(f"n is {n}, but candidates has only {len(points)} different rows.")
    belief = model.belief(table.rows(np.arange(len(table))))  # all, so an error names the right row
    if rule.best is None and rule.name == "ei":
        seen = model.best_seen()
        rule.best = float(belief.expected().max()) if seen is None else seen
    scores = rule.value(belief)[points]
    order = np.argsort(-scores, kind="stable")
    points, scores = points[order], scores[order]
    if rule.name == "thompson":  # joint draws are cubic in the rows, so the hopeless are left out
        points = points[: max(_JOINT_ROWS, n)]
        draws = model.draws(table.rows(points), n, rule.seed)
    places, chosen = table.coordinates()[points], np.empty(0, dtype=int)
    nearest = np.full(len(points), np.inf)
    for step in range(n):
        nearest[chosen] = -1
        left = np.flatnonzero(nearest >= _APART if nearest.max() >= _APART else nearest >= 0)
        if rule.name == "thompson":
            pick = left[draws[step, left].argmax()]
        else:
            pick = _best_left(table, rule, points, scores, left, chosen) if step else 0
        chosen = np.append(chosen, pick)
        nearest = np.minimum(nearest, np.abs(places - places[pick]).max(axis=1))
        rule.expect(table.rows(points[[pick]]))
    return table.chosen(points[chosen])


def _best_left(
    table: Candidates,
    rule: _Rule,
    points: np.ndarray,
    first_scores: Vector,
    left: np.ndarray,
    chosen: np.ndarray,
) -> int:
    """A choice only lowers the others' scores, so rows that began below the leader are skipped."""
    leader, lead = int(left[0]), -np.inf
    for block in (left[at] for at in row_blocks(len(left), _BLOCK)):
        if first_scores[block[0]] < lead:
            break
        scores = rule.scores(table, points[block], points[chosen])
        if scores.max() > lead:
            leader, lead = int(block[scores.argmax()]), scores.max()
    return leader


def _far_from(points: Matrix, others: Matrix, distance: float) -> np.ndarray:
    return (cdist(points, others, "chebyshev") >= distance).all(axis=1)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**62))
