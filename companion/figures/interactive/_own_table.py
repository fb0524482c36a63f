"""The figure on turning a predictive distribution into one number, when errors have costs."""

import numpy as np
from numpy.typing import ArrayLike

from companion import datasets
from companion._core.validation import check_positive, check_targets
from companion.figures.interactive._controls import slider
from companion.figures.interactive._figure import Figure
from companion.figures.interactive._rows import axis, padded
from companion.linear import BayesianLinear
from companion.predictive import Predictive

_PERCENTS = list(range(5, 100, 5))
_RATIOS = (0.111, 0.25, 0.333, 1, 3, 4, 9)
_MOST_ROWS = 1000


def quantile_rule(
    y: ArrayLike | None = None,
    predictive: Predictive | None = None,
    *,
    cost_too_high: float = 3.0,
    cost_too_low: float = 1.0,
    target: str = "target",
) -> Figure:
    """Choose which quantile to state, and see what that would have cost on held-out rows.

    Parameters
    ----------
    y : array-like of shape (rows,), default=None
        Held-out targets. Of more than 1,000, that many are used, evenly spaced.
    predictive : Predictive, default=None
        The predictive distribution at those rows. If it and ``y`` are None, they are those of
        ``BayesianLinear`` on split 0 of the concrete data.
    cost_too_high, cost_too_low : float, default=3 and 1
        The loss for each unit by which the stated number is above the target, or below it. A slider
        changes the first.
    target : str, default="target"
        What to call the target on the axes.
    """
    if y is None and predictive is None:
        train, test = datasets.concrete().split()
        y, predictive = test.y, BayesianLinear().fit(train.X, train.y).predict_dist(test.X)
    if y is None or predictive is None:
        raise ValueError("Give both y and predictive, or neither.")
    cost_too_low = check_positive(cost_too_low, "cost_too_low")
    ratio = float(f"{check_positive(cost_too_high, 'cost_too_high') / cost_too_low:.3g}")
    observed = check_targets(y, len(predictive))
    used = np.linspace(0, len(observed) - 1, min(len(observed), _MOST_ROWS)).round().astype(int)
    quantiles = np.array([predictive.quantile(percent / 100)[used] for percent in _PERCENTS])
    # One unsure row's outer quantiles can lie far beyond all the targets, and would crowd the rest.
    limits = padded(np.append(quantiles[_PERCENTS.index(50)], observed[used]))
    return Figure(
        "quantile_rule",
        "Which quantile should we state?",
        "The first panel plots the stated number against the actual one for each held-out row, "
        "with those that are too high above a diagonal. The second shows the average loss against "
        "the quantile that is stated, as a valley. A vertical line marks its floor in theory.",
        try_="Slide the quantile until the average loss is lowest, and see how many rows are then "
        "too high. Change the ratio of the costs to 1 and to 9, and search again.",
        notice="The dearer it is to be too high, the further left the valley lies. Its floor is "
        "near the vertical line if the model is calibrated, and is so flat that a small error in "
        "the quantile costs little.",
        given={
            "y": observed[used],
            "means": predictive.mean[used],
            "percents": _PERCENTS,
            "quantiles": quantiles,
            "costTooLow": cost_too_low,
            "axes": {"x": axis(f"Actual {target}", limits), "y": axis(f"Stated {target}", limits)},
        },
        state={"percent": 50, "ratio": ratio},
        controls=[
            slider("percent", "Quantile to state", _PERCENTS, "%"),
            slider("ratio", "Cost of too high ÷ cost of too low", sorted({*_RATIOS, ratio})),
        ],
    )
