"""Chapter 3's lab: the MAP weights, when each weight has a Gaussian prior of its own width."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Color, Picture, axis, dots, line, panel, readout, reference


def my_map(
    features: np.ndarray, targets: np.ndarray, prior_stds: np.ndarray, noise_std: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each weight's penalty, the MAP weights, and the objective at them."""
    penalties = noise_std**2 / prior_stds**2  # (P,)

    matrix = features.T @ features + np.diag(penalties)  # (P, P)
    weights = np.linalg.solve(matrix, features.T @ targets)  # (P,)

    residuals = targets - features @ weights  # (N,)
    objective = np.sum(residuals**2) + np.sum(penalties * weights**2)
    return penalties, weights, objective


_RATIO = "noise_std**2 / prior_stds**2"

SLIPS = {
    "ratio upside down": Slip(
        "Your penalty is β/α, so a wider prior shrinks harder. It should be α/β, which is the "
        "noise's variance divided by the prior's.",
        {_RATIO: "prior_stds**2 / noise_std**2"},
    ),
    "ratio not squared": Slip(
        "Your penalty is a ratio of standard deviations. It should be a ratio of variances, so "
        "square both.",
        {_RATIO: "noise_std / prior_stds"},
    ),
    "prior not squared": Slip(
        "You divide by the prior's standard deviation. The precision α is one over its variance, "
        "so square `prior_stds`.",
        {"prior_stds**2": "prior_stds"},
    ),
    "noise left out": Slip(
        "Your penalty is the prior precision α alone. A common noise level cancels out of maximum "
        "likelihood, but not out of MAP: the penalty is α/β, which is ασ².",
        {_RATIO: "1 / prior_stds**2"},
    ),
    "variance for precision": Slip(
        "You divide α by the noise variance σ², so noisier data are trusted more. Divide it by "
        "the noise precision, β = 1/σ².",
        {_RATIO: "1 / prior_stds**2 / noise_std**2"},
    ),
    "prior variance for precision": Slip(
        "You multiply the noise's variance by the prior's, so a wider prior shrinks harder. The "
        "precision α is one over the prior's variance, so divide by that variance.",
        {"noise_std**2 / prior_stds**2": "noise_std**2 * prior_stds**2"},
    ),
    "not on the diagonal": Slip(
        "You add the penalties to every row of ΦᵀΦ, which is what NumPy does with a matrix plus "
        "a vector. They belong on the diagonal alone, where `np.diag` puts them.",
        {"np.diag(penalties)": "penalties"},
    ),
    "least squares": Slip(
        "Your weights are those of least squares, so the prior has had no effect. Add the "
        "penalties along the diagonal of ΦᵀΦ before you solve.",
        {" + np.diag(penalties)": ""},
    ),
    "one penalty for all": Slip(
        "You give every weight the first weight's penalty. Here each weight has its own, which "
        "goes in its own place on the diagonal.",
        {"np.diag(penalties)": "penalties[0] * np.eye(len(penalties))"},
    ),
    "penalty squared": Slip(
        "Your fit uses the square of each penalty. It is λ itself that is added to the diagonal, "
        "so an imaginary data point must have the feature √λ.",
        {"np.diag(penalties)": "np.diag(penalties**2)"},
    ),
    "transpose misplaced": Slip(
        "You form ΦΦᵀ, which has a row for each data point. The penalties are added to ΦᵀΦ, "
        "which has a row for each weight.",
        {"features.T @ features": "features @ features.T"},
    ),
    "squared error alone": Slip(
        "Your objective is the squared error alone. Add each weight's square, times its penalty.",
        {" + np.sum(penalties * weights**2)": ""},
    ),
    "charge without penalties": Slip(
        "Your objective adds the squared weights as they are. Multiply each by its own penalty "
        "first.",
        {"penalties * weights**2": "weights**2"},
    ),
    "charge squared whole": Slip(
        "Your objective squares each penalty along with its weight. Only the weight is squared: "
        "the charge is λw², and not (λw)².",
        {"penalties * weights**2": "(penalties * weights) ** 2"},
    ),
    "weights not squared": Slip(
        "Your objective charges for each weight's absolute value, as the lasso does. A Gaussian "
        "prior has a square in its exponent, so charge for the weight's square.",
        {"weights**2": "np.abs(weights)"},
    ),
    "mean for sum": Slip(
        "Your objective holds the mean of the squared residuals, which would make the penalty N "
        "times as strong beside it. The squared error is their sum.",
        {"np.sum(residuals**2)": "np.mean(residuals**2)"},
    ),
}

_INPUTS: dict[str, Color] = {
    "Price index": "blue",
    "GNP": "red",
    "Unemployed": "green",
    "Armed forces": "pink",
    "Population": "orange",
    "Year": "sky",
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(3)
    three_points = {
        "features": np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]),
        "targets": np.array([1.0, 3.0, 2.0]),
        "prior_stds": np.ones(2),
        "noise_std": 1.0,
    }
    return {
        "the three points": three_points,
        "the three points with less noise": three_points | {"noise_std": 0.5},
        "the three points with a wide prior on the intercept": three_points
        | {"prior_stds": np.array([10.0, 1.0])},
        # With as many points as weights, a misplaced transpose gives numbers and not an error.
        "two points": {
            "features": np.array([[1.0, 2.0], [1.0, 5.0]]),
            "targets": np.array([3.0, 4.0]),
            "prior_stds": np.array([2.0, 0.5]),
            "noise_std": 1.5,
        },
        "eight points and three weights": {
            "features": rng.normal(size=(8, 3)),
            "targets": rng.normal(size=8),
            "prior_stds": np.array([0.5, 1.0, 3.0]),
            "noise_std": 0.7,
        },
    }


def data() -> Data:
    from companion import datasets

    longley = datasets.longley()
    inputs, employed = longley.X, longley.y / 1000
    return {
        "features": (inputs - inputs.mean(axis=0)) / inputs.std(axis=0),
        "targets": employed - employed.mean(),
    }


def picture(most_probable: Function, jobs: Data) -> Picture:
    def fit(prior_std: float) -> tuple[float, np.ndarray]:
        penalties, weights, _ = most_probable(
            jobs["features"], jobs["targets"], np.full(6, prior_std), 0.3
        )
        return penalties[0], weights

    penalties, path = zip(*map(fit, np.geomspace(1e-3, 1e3, 73)), strict=True)
    penalty, weights = fit(3.0)
    curves = [line([1e-5, 1e4], 0, "", "grey", 0.8)]
    for (name, color), curve in zip(_INPUTS.items(), np.transpose(path), strict=True):
        curves.append(line(penalties, curve, name, color))
    curves.append(dots(penalty, weights, "Prior standard deviation 3"))

    features, targets, _, _ = cases()["the three points"].values()
    ends = np.array([-0.5, 2.5])
    both, spared = (
        most_probable(features, targets, np.array([intercept_std, 1.0]), 1.0)[1]
        for intercept_std in (1.0, 100.0)
    )
    lines = [
        reference(ends, 1.5 + ends / 2, "Least squares"),
        line(ends, both[0] + both[1] * ends, "Both weights penalised", "grey", 3),
        line(ends, spared[0] + spared[1] * ends, "Intercept spared", "ink"),
        dots(features[:, 1], targets, "The three points", "grey", 7),
    ]
    return Picture(
        "Your MAP weights",
        "As the prior narrows, the employment data's weights should run from those of least "
        "squares to zero. The chapter's prior should give a penalty of 0.01, and GNP a weight of "
        "−0.18. For the three points, sparing the intercept should give a line that is flatter "
        "than that of least squares, and still passes through the point of averages, (1, 2).",
        [
            panel(
                axis("Penalty λ", 1e-5, 1e4, log=True),
                axis("Weight (millions of jobs)", -4, 9),
                curves,
                "The regularisation path",
                span=2,
            ),
            panel(axis("Input", *ends), axis("Target", 0, 3.5), lines, "The three points", span=2),
        ],
        [
            readout("Penalty at the dots", penalty),
            readout("GNP's weight there", weights[1]),
            readout("Slope with the intercept spared", spared[1]),
        ],
    )


LAB = Lab(my_map, ("penalties", "weights", "objective"), cases, SLIPS, picture, data)
