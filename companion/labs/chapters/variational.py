"""Chapter 13's lab: the two terms of the ELBO, for a mean-field q in the linear model."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Picture, axis, ellipse, line, panel, readout, reference

PRIOR_STD, NOISE_STD, SWEEPS = 4.5, 0.5, 300


def my_elbo_terms(
    means: np.ndarray,
    stds: np.ndarray,
    features: np.ndarray,
    targets: np.ndarray,
    prior_stds: np.ndarray,
    noise_std: float,
) -> tuple[float, float]:
    """The expected log-likelihood, and the divergence of q from the prior."""
    beta = 1 / noise_std**2
    errors = targets - features @ means  # (N,): each error's mean under q
    variances = features**2 @ stds**2  # (N,): and its variance
    constant = np.log(beta / (2 * np.pi)) / 2
    fit = np.sum(constant - beta / 2 * (errors**2 + variances))

    ratios = stds**2 / prior_stds**2  # (P,)
    for_centres = means**2 / (2 * prior_stds**2)  # (P,)
    for_widths = (ratios - 1 - np.log(ratios)) / 2  # (P,)
    divergence = np.sum(for_centres + for_widths)
    return fit, divergence


SLIPS = {
    "variances left out": Slip(
        "Your `fit` is the log-likelihood at the mean of q, which is higher than its average over "
        "q. The expectation of a squared error is its squared mean plus its variance.",
        {"(errors**2 + variances)": "errors**2"},
    ),
    "stds for variances": Slip(
        "In `fit`, you use `stds` as if they were variances. Square them first.",
        {"features**2 @ stds**2": "features**2 @ stds"},
    ),
    "features not squared": Slip(
        "The features are not squared in the errors' variances. Multiplying a weight by a number "
        "multiplies its variance by the square of that number.",
        {"features**2 @ stds**2": "features @ stds**2"},
    ),
    "stds added": Slip(
        "You add up the standard deviations of a row's terms, and square the total. For "
        "independent weights it is the variances that add, so square each term before adding.",
        {"features**2 @ stds**2": "(features @ stds)**2"},
    ),
    "noise not squared": Slip(
        "You take 1/σ as the noise precision. A precision is one over a variance, so β = 1/σ².",
        {"1 / noise_std**2": "1 / noise_std"},
    ),
    "variance for precision": Slip(
        "You take the noise's variance as β, so noisier data count for more. The noise precision "
        "is β = 1/σ².",
        {"1 / noise_std**2": "noise_std**2"},
    ),
    "constant left out": Slip(
        "The constant (N/2) log(β/2π) is missing from `fit`. It does not move the best q, but "
        "without it the ELBO cannot be compared with the log evidence.",
        {"(constant - beta": "(-beta"},
    ),
    "constant counted once": Slip(
        "You count the constant ½ log(β/2π) once. Every row brings one, so it comes N times.",
        {"np.sum(constant - beta": "constant + np.sum(-beta"},
    ),
    "brackets left out of the constant": Slip(
        "Python reads `/ 2 * np.pi` from left to right, so your constant multiplies by π. To "
        "divide by 2π, put brackets round it.",
        {"(2 * np.pi)": "2 * np.pi"},
    ),
    "rows averaged": Slip(
        "You average over the rows. The log-likelihood is their sum, which is how more data come "
        "to outweigh the prior.",
        {"np.sum(constant": "np.mean(constant"},
    ),
    "ratio not squared": Slip(
        "In the charge for the width, you use the ratio of the standard deviations. It takes the "
        "ratio of the variances, s²/τ².",
        {"stds**2 / prior_stds**2": "stds / prior_stds"},
    ),
    "order swapped": Slip(
        "You find KL(p ‖ q), which averages under the prior. The ELBO needs KL(q ‖ p), in which "
        "it is the prior's variance that divides.",
        {
            "stds**2 / prior_stds**2": "prior_stds**2 / stds**2",
            "(2 * prior_stds**2)": "(2 * stds**2)",
        },
    ),
    "centre left out": Slip(
        "Your `divergence` charges only for the widths. It also charges m²/(2τ²) for each mean, "
        "where τ is that weight's standard deviation under the prior.",
        {"for_centres + for_widths": "for_widths"},
    ),
    "brackets left out of the centre": Slip(
        "Python reads `/ 2 * prior_stds**2` from left to right, so your charge for the centre "
        "multiplies by τ². To divide by 2τ², put brackets round it.",
        {"(2 * prior_stds**2)": "2 * prior_stds**2"},
    ),
    "logarithm added": Slip(
        "The logarithm in `divergence` has the wrong sign, so you reward a narrow q. Subtract "
        "log(s²/τ²): the charge must grow as s shrinks towards zero.",
        {"- np.log(ratios)": "+ np.log(ratios)"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(13)
    three_points = {
        "means": np.ones(2),
        "stds": np.full(2, 0.5),
        "features": np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]),
        "targets": np.array([1.0, 3.0, 2.0]),
        "prior_stds": np.ones(2),
        "noise_std": 1.0,
    }
    two_points = {"features": np.array([[1.0, 2.0], [1.0, -3.0]]), "targets": np.array([3.0, -1.0])}
    other_q = {"means": np.array([2.0, -0.5]), "stds": np.array([0.2, 1.5])}
    return {
        "the three points": three_points,
        "the three points with more noise": three_points | {"noise_std": 2.0},
        "the three points under another prior": three_points | {"prior_stds": np.array([3.0, 0.4])},
        "two points and another q": three_points | two_points | other_q,
        "twenty points and four weights": {
            "means": rng.normal(size=4),
            "stds": rng.uniform(0.2, 1, 4),
            "features": rng.normal(size=(20, 4)),
            "targets": rng.normal(size=20),
            "prior_stds": rng.uniform(1, 3, 4),
            "noise_std": 0.7,
        },
    }


def data() -> Data:
    from companion import datasets, linear

    longley = datasets.longley()
    inputs = longley.X[:, [1, 4]]
    features = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    jobs = (longley.y - longley.y.mean()) / 1000
    model = linear.Gaussian(np.zeros(2), PRIOR_STD**2), features, jobs, NOISE_STD
    posterior = linear.posterior(*model)
    return {
        "features": features,
        "jobs": jobs,
        "mean": posterior.mean,
        "covariance": posterior.cov,
        "log_evidence": np.array(linear.log_evidence(*model)),
    }


def picture(elbo_terms: Function, economy: Data) -> Picture:
    model = economy["features"], economy["jobs"], np.full(2, PRIOR_STD), NOISE_STD

    def elbo(means: np.ndarray, std: float) -> float:
        fit, divergence = elbo_terms(means, np.full(2, std), *model)
        return float(fit - divergence)

    # Both inputs are standardised, so both weights have the same best width, whatever the means.
    means = np.zeros(2)
    std = max(np.linspace(0.005, 1, 200), key=lambda tried: elbo(means, tried))
    trail, heights = [means], []
    for _ in range(SWEEPS):
        for step in np.eye(2):
            # The ELBO is a parabola in one mean, so three values give its top.
            left, here, right = (elbo(means + side * step, std) for side in (-1, 0, 1))
            means = means + step * (right - left) / (2 * (2 * here - left - right))
            trail.append(means)
        heights.append(elbo(means, std))
    across, up = np.transpose(trail)
    ceiling = float(economy["log_evidence"])
    return Picture(
        "Coordinate ascent on your ELBO, for the economy",
        "The mean should creep along the posterior's ellipse to its centre, and the best q should "
        "cover only the middle of it, with standard deviations of 0.125. The ELBO should rise, and "
        "level off 2.0 nats below the dashed line, which is the log evidence.",
        [
            panel(
                axis("GNP's weight (millions)", 3, 8.5),
                axis("Population's weight (millions)", -5.2, 0.3),
                [
                    reference(*ellipse(economy["mean"], economy["covariance"]), "Exact"),
                    line(across, up, "Mean of q", "orange", 1),
                    line(*ellipse(means, std**2 * np.eye(2)), "Your q"),
                ],
                "95% ellipses",
                span=2,
            ),
            panel(
                axis("Sweeps", 0, SWEEPS),
                axis("Nats", -24, -10),
                [
                    reference([0, SWEEPS], ceiling, "Exact"),
                    line(np.arange(1, SWEEPS + 1), heights, "Your q"),
                ],
                "ELBO and log evidence",
                span=2,
            ),
        ],
        [
            readout("Standard deviation under q", std, 3),
            readout("Log evidence minus ELBO", ceiling - heights[-1], 1, "nats"),
        ],
    )


LAB = Lab(my_elbo_terms, ("fit", "divergence"), cases, SLIPS, picture, data)
