"""The figures on variational inference."""

import numpy as np

from companion import datasets
from companion._core.validation import check_positive
from companion.figures.interactive._controls import checkbox, select, slider
from companion.figures.interactive._figure import Figure
from companion.figures.interactive._rows import axis, standardized
from companion.linear import Gaussian, posterior


def jensen() -> Figure:
    """Jensen's inequality for two values: a chord of the logarithm lies below the curve."""
    return Figure(
        "jensen",
        "Jensen's chord",
        "The curve of the logarithm, with a straight chord between two points on it. At the "
        "average of the two values, a dot on the chord lies below a dot on the curve.",
        try_="Drag the two rings apart, and then together. They start at the values 1 and 9. "
        "Use the slider to make the second value more likely, or less.",
        notice="The average of the logs is never above the log of the average. The two meet only "
        "when nothing is left to chance: the values are equal, or one of them is certain.",
        given={},
        state={"values": [1, 9], "probability": 0.5, "tangent": False},
        controls=[
            slider("probability", "Probability of the second value", [n / 20 for n in range(21)]),
            checkbox("tangent", "Show the tangent"),
        ],
    )


def elbo_gap() -> Figure:
    """Fit a Gaussian to the posterior of one weight, and watch the ELBO and its gap as a bar."""
    return Figure(
        "elbo_gap",
        "The ELBO and its gap",
        "A shaded posterior over one weight, and an adjustable bell curve q. Beside them is a bar "
        "whose lower part is the ELBO and whose upper part is the gap, up to the log evidence.",
        try_="Drag the peak of q sideways and set its standard deviation, to raise the ELBO as far "
        "as you can. Then do the same for the model with two peaks.",
        notice="Moving q never changes the top of the bar. For the level line, the gap closes at a "
        "mean of 1.5 and a standard deviation of 0.5. With two peaks, the best q sits on one of "
        "them, and leaves a gap of about 0.7. A very poor ELBO drops off the axis.",
        given={
            "level": {"y": [1, 3, 2], "power": 1, "noise": 1},
            "square": {"y": [2], "power": 2, "noise": 0.5},
        },
        state={"model": "level", "mean": 0, "std": 1},
        controls=[
            select("model", "Model", {"level": "A level line", "square": "Two peaks"}),
            slider("std", "Standard deviation of q", [n / 20 for n in range(3, 31)]),
        ],
    )


def variational(
    columns: tuple[int, int] = (1, 4), prior_std: float = 0.5, noise_std: float = 0.25
) -> Figure:
    """Fit a Gaussian to an exact posterior by hand, and read both KL divergences.

    The model regresses Longley's employment on two ``columns`` (GNP and population by default).
    Inputs and target are standardised, and ``prior_std`` and ``noise_std`` are on that scale.
    """
    data = datasets.longley()
    if len(columns) != 2 or not set(columns) <= set(range(6)):
        raise ValueError(f"columns must be two numbers from 0 to 5; got {columns}.")
    X, y = standardized(data.X[:, columns]), standardized(data.y)
    prior = Gaussian(np.zeros(2), check_positive(prior_std, "prior_std") ** 2)
    exact = posterior(prior, X, y, noise_std)
    axes = {
        name: axis(
            f"Weight: {data.inputs[column].split(' (')[0]} (standardised)",
            (mean - 3.5 * std, mean + 3.5 * std),
        )
        for name, column, mean, std in zip("xy", columns, exact.mean, exact.std, strict=True)
    }
    return Figure(
        "variational",
        "Be the optimiser",
        "The plane of two weights, with the posterior as a long tilted ellipse and an adjustable "
        "Gaussian as a second ellipse.",
        try_="Drag the mean and the corner of q to make KL(q ‖ p) small, with no correlation. Do "
        "the same for KL(p ‖ q). Check with the buttons, then allow correlation.",
        notice="The ELBO and KL(q ‖ p) always add up to the log evidence. This reverse divergence "
        "tucks q inside the posterior, and the forward one, KL(p ‖ q), spreads q over all of it. "
        "Neither reaches zero without correlation.",
        given={"X": X, "y": y, "alpha": prior_std**-2, "beta": noise_std**-2, "axes": axes},
        state={"mean": exact.mean + 0.9 * exact.std, "std": 0.5 * exact.std, "correlation": 0},
        controls=[slider("correlation", "Correlation of q", [n / 100 for n in range(-99, 100)])],
    )
