"""Chapter 12's lab: partial pooling, averaged over the spread between the groups."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Picture, axis, dots, line, panel, readout, reference, sticks


def my_pooling(
    averages: np.ndarray,
    counts: np.ndarray,
    common_mean: float,
    noise_std: float,
    taus: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each tau's probability, and each group's posterior mean and std."""
    tau = taus[:, None]  # (taus, 1), so that each table has a row for each tau
    spreads = tau**2 + noise_std**2 / counts  # (taus, groups), the variances
    squares = (averages - common_mean) ** 2 / spreads  # (taus, groups)
    scores = -np.sum(squares + np.log(2 * np.pi * spreads), axis=1) / 2  # (taus,)
    relative = np.exp(scores - scores.max())  # (taus,)
    probabilities = relative / relative.sum()  # (taus,)

    b = counts / (counts + noise_std**2 / tau**2)  # (taus, groups)
    means = b * averages + (1 - b) * common_mean  # (taus, groups)
    precisions = 1 / tau**2 + counts / noise_std**2  # (taus, groups)

    estimates = probabilities @ means  # (groups,)
    within = probabilities @ (1 / precisions)  # (groups,)
    between = probabilities @ (means - estimates) ** 2  # (groups,)
    stds = np.sqrt(within + between)
    return probabilities, estimates, stds


SLIPS = {
    "noise left out of the score": Slip(
        "You score the averages as if they were the true means, with the variance τ². Each is "
        "also noisy, which adds σ² divided by the group's count.",
        {"tau**2 + noise_std**2 / counts": "tau**2 + 0 * counts"},
    ),
    "counts left out of the score": Slip(
        "You give each average the noise variance σ² of a single row. An average is less noisy, "
        "so divide σ² by the group's count.",
        {"noise_std**2 / counts": "noise_std**2 + 0 * counts"},
    ),
    "brackets left out": Slip(
        "Python reads `/ 2 * v` from left to right, so your scores multiply the squared distance "
        "by the variance. To divide by 2v, put brackets round it.",
        {"** 2 / spreads": "** 2 * spreads"},
    ),
    "normalising factor left out": Slip(
        "Your scores hold only the Gaussians' exponents, so the largest τ always wins. The factor "
        "in front of each density depends on τ too: subtract half the log of 2π times the "
        "variance.",
        {" + np.log(2 * np.pi * spreads)": ""},
    ),
    "logarithms divided": Slip(
        "You divide the log marginal likelihoods by their sum. Bayes's rule uses the marginal "
        "likelihoods themselves, so take the exponential first.",
        {"np.exp(scores - scores.max())": "scores"},
    ),
    "ratio upside down": Slip(
        "You add τ²/σ² imaginary rows, so groups that differ more are pooled more. The number of "
        "imaginary rows is σ²/τ².",
        {"noise_std**2 / tau**2": "tau**2 / noise_std**2"},
    ),
    "ratio not squared": Slip(
        "You add σ/τ imaginary rows. Their number is a ratio of variances, σ²/τ².",
        {"noise_std**2 / tau**2": "noise_std / tau"},
    ),
    "shares swapped": Slip(
        "You give the share b to the common mean, so large groups are shrunk most. The shrinkage "
        "factor b is the share that the group's own average keeps.",
        {"b * averages + (1 - b) * common_mean": "(1 - b) * averages + b * common_mean"},
    ),
    "shrunk towards zero": Slip(
        "You shrink the averages towards zero, as ridge regression does. The rest of each "
        "estimate, the share 1 − b, comes from the common mean.",
        {" + (1 - b) * common_mean": ""},
    ),
    "best tau alone": Slip(
        "You keep only the most probable τ, which is empirical Bayes. Average over all the "
        "candidates, each counted by its probability.",
        {
            "probabilities @ means": "means[scores.argmax()]",
            "probabilities @ (1 / precisions)": "1 / precisions[scores.argmax()]",
            "probabilities @ (means - estimates) ** 2": "0",
        },
    ),
    "equal shares": Slip(
        "You give every candidate the same share, as if the data had said nothing about τ. Count "
        "each by its posterior probability.",
        {
            "probabilities @ means": "means.mean(axis=0)",
            "probabilities @ (1 / precisions)": "np.mean(1 / precisions, axis=0)",
            "probabilities @ (means - estimates) ** 2": "means.var(axis=0)",
        },
    ),
    "precision for variance": Slip(
        "You average the precisions Λ where the variances are wanted. A variance is 1/Λ.",
        {"(1 / precisions)": "precisions"},
    ),
    "disagreement left out": Slip(
        "Your variance has only the part within the settings. The candidates for τ also disagree "
        "about each group's mean, so add the variance between them. Square their distances "
        "from the estimate before you average them.",
        {"within + between": "within"},
    ),
    "standard deviations averaged": Slip(
        "You average the candidates' standard deviations. Average their variances, add the "
        "variance between their means, and take the square root last.",
        {"np.sqrt(within + between)": "probabilities @ precisions**-0.5"},
    ),
    "variances returned": Slip(
        "You return variances. The standard deviations are their square roots.",
        {"np.sqrt(within": "(within"},
    ),
}

_COMMON_MEAN, _NOISE_STD = 1.31, 0.8
_FOLLOWED = {"Lac qui Parle": 35, "St Louis": 69}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(12)
    three_groups = {
        "averages": np.array([2.0, 5.0, 8.0]),
        "counts": np.array([3.0, 2.0, 1.0]),
        "common_mean": 4.0,
        "noise_std": 1.0,
        "taus": np.array([1.0]),
    }
    # With as many candidates as groups, a sum along the wrong axis gives numbers and not an error.
    noisier = {"noise_std": 2.0, "taus": np.array([0.5, 1.5, 4.0])}
    return {
        "the three groups": three_groups,
        "the three groups with two candidates": three_groups | {"taus": np.array([1.0, 3.0])},
        "the three groups with more noise and three candidates": three_groups | noisier,
        "ten groups": {
            "averages": rng.normal(-1, 0.6, size=10).round(2),
            "counts": rng.integers(1, 30, size=10).astype(float),
            "common_mean": -1.0,
            "noise_std": 0.8,
            "taus": np.array([0.2, 0.4, 0.6, 0.8, 1.0]),
        },
    }


def data() -> Data:
    from companion import datasets

    radon = datasets.radon()
    county = radon.x.astype(int)
    counts = np.bincount(county)
    return {"counts": counts.astype(float), "averages": np.bincount(county, radon.y) / counts}


def picture(pool: Function, radon: Data) -> Picture:
    counts, averages, taus = radon["counts"], radon["averages"], np.linspace(0.02, 0.8, 40)
    probabilities, estimates, stds = pool(averages, counts, _COMMON_MEAN, _NOISE_STD, taus)
    # Counties with equal counts are moved a little sideways, so that they can be told apart.
    places = counts * np.exp(np.random.default_rng(0).uniform(-0.13, 0.13, len(counts)))
    marked, homes = list(_FOLLOWED.values()), axis("Homes measured", 0.8, 140, log=True)
    counties = [
        reference(homes["range"], _COMMON_MEAN, "Common mean"),
        sticks(places, averages, estimates, color="grey") | {"opacity": 0.4},
        dots(places, averages, "County's own average", "grey", 4),
        dots(places, estimates, "Partially pooled", "blue"),
        sticks(places[marked], averages[marked], estimates[marked], color="orange"),
        dots(places[marked], estimates[marked], " and ".join(_FOLLOWED), "orange", 9),
    ]
    spread = [line(taus, probabilities, color="green"), dots(taus, probabilities, "", "green", 4)]
    return Picture(
        "Your partial pooling of the radon",
        "The most probable candidates for τ should be near 0.3. Counties with few homes should "
        "move most of the way to the common mean, and those with many should hardly move. Lac "
        "qui Parle should go from 2.60 to 1.61 ± 0.28.",
        [
            panel(homes, axis("Log radon", 0.2, 2.8), counties, "The 85 counties", span=2),
            panel(
                axis("Spread τ between counties", 0, 0.8),
                axis("Posterior probability", 0, 0.22),
                spread,
                "The 40 candidates",
                span=2,
            ),
        ],
        [
            readout("Posterior mean of τ", probabilities @ taus),
            readout("Lac qui Parle", estimates[marked[0]]),
            readout("Its standard deviation", stds[marked[0]]),
            readout("St Louis", estimates[marked[1]]),
        ],
    )


LAB = Lab(my_pooling, ("probabilities", "estimates", "stds"), cases, SLIPS, picture, data)
