"""Chapter 4's lab: the posterior over the weights, from any Gaussian prior."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Color, Picture, axis, dots, ellipse, line, panel, readout


def my_posterior(
    features: np.ndarray,
    targets: np.ndarray,
    prior_mean: np.ndarray,
    prior_cov: np.ndarray,
    noise_std: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior's mean and covariance."""
    prior_precision = np.linalg.inv(prior_cov)  # (P, P)
    noise_precision = 1 / noise_std**2

    data_precision = noise_precision * features.T @ features  # (P, P)
    precision = prior_precision + data_precision  # (P, P)
    covariance = np.linalg.inv(precision)  # (P, P)

    prior_term = prior_precision @ prior_mean  # (P,)
    data_term = noise_precision * features.T @ targets  # (P,)
    mean = covariance @ (prior_term + data_term)  # (P,)
    return mean, covariance


SLIPS = {
    "precision returned": Slip(
        "You return the precision Λ where the covariance Σ is wanted. Invert it.",
        {"return mean, covariance": "return mean, precision"},
    ),
    "prior not inverted": Slip(
        "You use the prior's covariance as if it were its precision. It is precisions that add, "
        "so invert `prior_cov` first.",
        {"np.linalg.inv(prior_cov)": "prior_cov"},
    ),
    "prior inverted by entry": Slip(
        "`1 / prior_cov` and `prior_cov**-1` invert each entry on its own. The inverse of the "
        "matrix is `np.linalg.inv(prior_cov)`.",
        {"np.linalg.inv(prior_cov)": "1 / prior_cov"},
    ),
    "precision inverted by entry": Slip(
        "You invert each entry of the posterior's precision on its own. The inverse of the matrix "
        "comes from `np.linalg.inv`.",
        {"np.linalg.inv(precision)": "1 / precision"},
    ),
    "noise left out": Slip(
        "The noise is left out. Both ΦᵀΦ and Φᵀy are multiplied by the noise precision β.",
        {"1 / noise_std**2": "1"},
    ),
    "noise not squared": Slip(
        "You take 1/σ as the noise precision. A precision is one over a variance, so β = 1/σ².",
        {"1 / noise_std**2": "1 / noise_std"},
    ),
    "variance for precision": Slip(
        "You multiply by the noise variance σ², so noisier data count for more. Multiply by the "
        "noise precision, β = 1/σ².",
        {"1 / noise_std**2": "noise_std**2"},
    ),
    "noise left out of the mean": Slip(
        "The noise precision β is missing from the mean. It multiplies Φᵀy as well as ΦᵀΦ.",
        {"noise_precision * features.T @ targets": "features.T @ targets"},
    ),
    "prior mean left out": Slip(
        "The prior's mean is left out, which is right only when it is zero. Add Λ₀μ₀ to βΦᵀy.",
        {"(prior_term + data_term)": "data_term"},
    ),
    "prior mean not weighted": Slip(
        "The prior's mean is added as it is. Multiply it by the prior's precision first: Λ₀μ₀.",
        {"prior_precision @ prior_mean": "prior_mean"},
    ),
    "prior mean times covariance": Slip(
        "You multiply the prior's mean by the prior's covariance. It counts in proportion to the "
        "prior's precision, so use Λ₀μ₀.",
        {"prior_precision @ prior_mean": "prior_cov @ prior_mean"},
    ),
    "mean times precision": Slip(
        "To get the mean, you multiply by the posterior's precision Λ. The formula has its "
        "inverse, which is the covariance.",
        {"mean = covariance @": "mean = precision @"},
    ),
    "brackets missing": Slip(
        "In your mean, the covariance multiplies only the prior's term. Put brackets round the sum "
        "Λ₀μ₀ + βΦᵀy, so that it multiplies both.",
        {"(prior_term + data_term)": "prior_term + data_term"},
    ),
    "transpose misplaced": Slip(
        "You form ΦΦᵀ, which has a row for each data point. The precision needs ΦᵀΦ, which has a "
        "row for each weight.",
        {"features.T @ features": "features @ features.T"},
    ),
    "transpose missing": Slip(
        "A transpose is missing from the mean: you form Φy, where Φᵀy is needed.",
        {"features.T @ targets": "features @ targets"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(4)
    three_points = {
        "features": np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]),
        "targets": np.array([1.0, 3.0, 2.0]),
        "prior_mean": np.zeros(2),
        "prior_cov": np.eye(2),
        "noise_std": 1.0,
    }
    other_prior = {
        "prior_mean": np.array([2.0, -1.0]),
        "prior_cov": np.array([[4.0, 1.0], [1.0, 2.0]]),
    }
    # With as many points as weights, a misplaced transpose gives numbers and not an error.
    two_points = {"features": np.array([[1.0, 2.0], [1.0, 5.0]]), "targets": np.array([3.0, 4.0])}
    return {
        "the three points": three_points,
        "the three points with more noise": three_points | {"noise_std": 2.0},
        "the three points under another prior": three_points | other_prior,
        "two points": two_points | other_prior | {"noise_std": 0.5},
        "twenty points and four weights": {
            "features": rng.normal(size=(20, 4)),
            "targets": rng.normal(size=20),
            "prior_mean": rng.normal(size=4),
            "prior_cov": np.eye(4) + 0.5,
            "noise_std": 0.7,
        },
    }


def data() -> Data:
    from companion import datasets

    cars = datasets.cars().take(np.random.default_rng(3).permutation(50))
    return {"speed": cars.x, "distance": cars.y}


def picture(posterior: Function, cars: Data) -> Picture:
    speed, distance = cars["speed"], cars["distance"]
    features = np.column_stack([np.ones(50), speed / 10])
    normals = np.random.default_rng(5).normal(size=(2, 20))
    ends = np.array([0.0, 27.0])
    ellipses, lines = [], []
    colors: dict[int, Color] = {2: "orange", 10: "green", 50: "blue"}
    for seen, color in colors.items():
        mean, covariance = posterior(
            features[:seen], distance[:seen], np.zeros(2), 30**2 * np.eye(2), 15.0
        )
        label = f"After {seen} cars"
        ellipses.append(line(*ellipse(mean, covariance), label, color))
        if seen != 10:
            weights = mean[:, None] + np.linalg.cholesky(covariance) @ normals
            lines += [line(ends, w0 + w1 * ends / 10, label, color, 1, 0.6) for w0, w1 in weights.T]
    return Picture(
        "Your posterior for the cars",
        "The 95% ellipse should shrink as the cars arrive, and tilt, because a steeper line needs "
        "a lower intercept. After fifty cars the slope should be 38.2, and the lines should form "
        "a tight bundle through the data.",
        [
            panel(
                axis("Intercept (ft)", -80, 80),
                axis("Slope (ft per 10 mph)", -50, 70),
                ellipses,
                "95% ellipses",
                span=2,
            ),
            panel(
                axis("Speed (mph)", 0, 27),
                axis("Distance (ft)", -70, 130),
                [*lines, dots(speed, distance, "Cars", size=4)],
                "Twenty lines, without noise",
                span=2,
            ),
        ],
        [
            readout("Slope after 50 cars", mean[1], 1),
            readout("Its standard deviation", np.sqrt(covariance[1, 1]), 1),
        ],
    )


LAB = Lab(my_posterior, ("mean", "covariance"), cases, SLIPS, picture, data)
