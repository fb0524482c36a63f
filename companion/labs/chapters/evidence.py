"""Chapter 6's lab: the log marginal likelihoods of several models, and their probabilities."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Color, Picture, axis, dots, line, panel, readout, reference


def my_comparison(
    features: np.ndarray, targets: np.ndarray, prior_stds: np.ndarray, noise_std: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each model's log marginal likelihood, and its posterior probability."""
    N = len(targets)
    products = features @ features.T  # (N, N)
    log_evidences = np.zeros(len(prior_stds))  # (models,)
    for model, prior_std in enumerate(prior_stds):
        Sigma_y = noise_std**2 * np.eye(N) + prior_std**2 * products  # (N, N)
        exponent = -targets @ np.linalg.solve(Sigma_y, targets) / 2
        log_det = np.linalg.slogdet(Sigma_y).logabsdet
        log_evidences[model] = exponent - log_det / 2 - N / 2 * np.log(2 * np.pi)

    bayes_factors = np.exp(log_evidences - log_evidences.max())  # against the best
    probabilities = bayes_factors / bayes_factors.sum()  # (models,)
    return log_evidences, probabilities


SLIPS = {
    "prior not squared": Slip(
        "You multiply ΦΦᵀ by the prior's standard deviation. The factor 1/α is the prior's "
        "variance, so square it.",
        {"prior_std**2": "prior_std"},
    ),
    "noise not squared": Slip(
        "You add the noise's standard deviation σ to the diagonal. A covariance matrix holds "
        "variances, so add 1/β = σ².",
        {"noise_std**2": "noise_std"},
    ),
    "precisions for variances": Slip(
        "You build the targets' covariance from the precisions α and β. It needs their "
        "reciprocals, which are the variances `prior_std**2` and `noise_std**2`.",
        {"prior_std**2": "prior_std**-2", "noise_std**2": "noise_std**-2"},
    ),
    "prior precision for variance": Slip(
        "You multiply ΦΦᵀ by the prior's precision α, so a wider prior expects smaller targets. "
        "The factor is 1/α, which is the square of the prior's standard deviation.",
        {"prior_std**2": "prior_std**-2"},
    ),
    "noise on every entry": Slip(
        "You add σ² to every entry of the matrix, which says that all the targets share one "
        "noise. Each has its own, so multiply σ² by `np.eye(N)`.",
        {" * np.eye(N)": ""},
    ),
    "transpose misplaced": Slip(
        "You form ΦᵀΦ, which has a row for each weight. The targets' covariance needs ΦΦᵀ, which "
        "has a row for each data point.",
        {"features @ features.T": "features.T @ features"},
    ),
    "covariance not inverted": Slip(
        "You put the covariance itself between yᵀ and y. A Gaussian's exponent holds its inverse.",
        {"np.linalg.solve(Sigma_y, targets)": "Sigma_y @ targets"},
    ),
    "half left out of the exponent": Slip(
        "The exponent lacks its factor ½. That would not move a peak, but it changes a density.",
        {"targets) / 2": "targets)"},
    ),
    "determinant left out": Slip(
        "The determinant is left out, so a model pays nothing for spreading its probability "
        "widely, and the widest prior always wins. Subtract half the log determinant.",
        {" - log_det / 2": ""},
    ),
    "determinant not halved": Slip(
        "You subtract the whole log determinant. The density is divided by the determinant's "
        "square root, so subtract half of it.",
        {"log_det / 2": "log_det"},
    ),
    "constant left out": Slip(
        "The term −(N/2) log 2π is left out. It cancels in the probabilities, but it is part of "
        "each log marginal likelihood.",
        {" - N / 2 * np.log(2 * np.pi)": ""},
    ),
    "weights counted for targets": Slip(
        "Your term with log 2π counts the weights. This Gaussian is over the targets, so N is "
        "`len(targets)`.",
        {"N / 2 * np.log": "features.shape[1] / 2 * np.log"},
    ),
    "logarithms divided": Slip(
        "You divide the log marginal likelihoods by their sum. Bayes's rule uses the marginal "
        "likelihoods themselves, so take the exponential first.",
        {"np.exp(log_evidences - log_evidences.max())": "log_evidences"},
    ),
    "not normalised": Slip(
        "Your probabilities are each model's Bayes factor against the best one, so they add up to "
        "more than 1. Divide them by their sum.",
        {"bayes_factors / bayes_factors.sum()": "bayes_factors"},
    ),
    "too small to store": Slip(
        "For one input the marginal likelihoods are too small to store, so you divide 0 by 0. "
        "Subtract the largest of the logarithms before you take the exponential.",
        {" - log_evidences.max()": ""},
    ),
}

_WIDTHS = np.array([1.0, 3.0, 9.0])
_MODELS: dict[str, Color] = {"Narrow": "green", "Medium": "blue", "Wide": "orange"}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(6)
    three_points = {
        "features": np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]),
        "targets": np.array([1.0, 3.0, 2.0]),
        "prior_stds": _WIDTHS,
        "noise_std": 1.0,
    }
    # With as many points as weights, a misplaced transpose gives numbers and not an error.
    two_points = {"features": np.array([[1.0, 2.0], [1.0, 5.0]]), "targets": np.array([3.0, 4.0])}
    # Both marginal likelihoods are too small to store, but their ratio is not.
    surprise = {
        "features": np.ones((1, 1)),
        "targets": np.array([100.0]),
        "prior_stds": np.array([2.0, 2.001]),
    }
    return {
        "the three points": three_points,
        "the three points with more noise": three_points | {"noise_std": 2.0},
        "two points": three_points | two_points | {"noise_std": 0.5},
        "five points and eight weights": {
            "features": rng.normal(size=(5, 8)),
            "targets": rng.normal(0, 2, size=5),
            "prior_stds": np.array([2.0, 1.0, 0.5, 0.25]),
            "noise_std": 0.7,
        },
        "a measurement that surprises every model": three_points | surprise,
    }


def picture(compare: Function, _: Data) -> Picture:
    possible = np.linspace(-20, 20, 161)
    results = np.array([compare(np.ones((1, 1)), np.array([y]), _WIDTHS, 1.0) for y in possible])
    densities, probabilities = np.exp(results[:, 0].T), results[:, 1].T
    observed = np.searchsorted(possible, 3)
    panels = []
    for curves, up, title in (
        (densities, axis("Density p(y)", 0, 0.42), "What each model expects"),
        (probabilities, axis("Posterior probability", 0, 1.02), "Which model wins"),
    ):
        marks = [reference([3, 3], up["range"], "Observed")]
        for (name, color), width, curve in zip(_MODELS.items(), _WIDTHS, curves, strict=True):
            marks.append(line(possible, curve, f"{name}: prior std {width:g}", color))
            marks.append(dots(3, curve[observed], color=color, size=7))
        panels.append(panel(axis("Possible measurement y", -20, 20), up, marks, title, span=2))
    narrow, medium, wide = densities[:, observed]
    return Picture(
        "Your Occam's razor",
        "The wider a curve in the first panel, the lower its peak should be. So the narrow model "
        "should win near zero, and the wide one far out. At the observed y = 3 the medium model "
        "should win, by Bayes factors of 2.7 and 1.9.",
        panels,
        [
            readout("Medium against narrow", medium / narrow, 1),
            readout("Medium against wide", medium / wide, 1),
            readout("Probability of medium", probabilities[1, observed]),
        ],
    )


LAB = Lab(my_comparison, ("log_evidences", "probabilities"), cases, SLIPS, picture)
