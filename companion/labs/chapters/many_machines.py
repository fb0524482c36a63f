"""Chapter 16's lab: one posterior from the workers' own, which share any Gaussian prior."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Z95, Picture, axis, band, line, panel, readout, reference
from companion.labs._processes import squared_exponential
from companion.labs._whitened import Whitening

MODEL = Whitening(squared_exponential(18, 8), np.linspace(1, 365, 25))
NOISE_STD, USUAL_DELAY, FIRST_OF_JULY = 44.0, 7, 181
# For each way of sharing the year, the number of days that come before each later shard.
CUTS = {"two": [120], "twelve": [31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334]}


def my_merge(
    means: np.ndarray, covariances: np.ndarray, prior_mean: np.ndarray, prior_cov: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior's mean and covariance for all the workers' rows together."""
    prior_precision = np.linalg.inv(prior_cov)  # (M, M)
    prior_product = prior_precision @ prior_mean  # (M,)

    A, b = 0, 0
    for h in range(len(means)):
        precision = np.linalg.inv(covariances[h])  # (M, M)
        A_h = precision - prior_precision  # (M, M): what the shard's rows added
        b_h = precision @ means[h] - prior_product  # (M,)
        A, b = A + A_h, b + b_h

    covariance = np.linalg.inv(prior_precision + A)  # (M, M)
    mean = covariance @ (prior_product + b)  # (M,)
    return mean, covariance


_TOTAL, _MEAN = "np.linalg.inv(prior_precision + A)", "covariance @ (prior_product + b)"
SLIPS = {
    "means averaged": Slip(
        "You average the workers' means, which gives a worker that knows nothing the same vote as "
        "one that knows a lot. Each mean must count in proportion to its precision.",
        {_MEAN: "means.mean(axis=0)"},
    ),
    "posteriors averaged": Slip(
        "You average the workers' means and their covariances. The result is no surer than a "
        "typical worker, although it has all their rows. Go back to the statistics, which add.",
        {_MEAN: "means.mean(axis=0)", _TOTAL: "covariances.mean(axis=0)"},
    ),
    "prior counted by every worker": Slip(
        "You count the prior W times, because every worker's posterior already contains it. That "
        "makes the result too sure. Take out all but one copy.",
        {
            _TOTAL: "np.linalg.inv(len(means) * prior_precision + A)",
            "(prior_product + b)": "(len(means) * prior_product + b)",
        },
    ),
    "prior added once more": Slip(
        "You add the prior to posteriors that each contain it already, so it counts W + 1 times. "
        "Take it out of each worker's posterior first.",
        {"precision - prior_precision": "precision", " - prior_product": ""},
    ),
    "prior never put back": Slip(
        "You take the prior out of every worker's posterior, and never put it back. It must "
        "count once.",
        {"(prior_precision + A)": "(A)", "(prior_product + b)": "b"},
    ),
    "one copy removed": Slip(
        "You take out one copy of the prior, which is right only for two workers. With W "
        "workers, there are W − 1 copies too many.",
        {
            _TOTAL: "np.linalg.inv((len(means) - 1) * prior_precision + A)",
            "(prior_product + b)": "((len(means) - 1) * prior_product + b)",
        },
    ),
    "statistics averaged": Slip(
        "You average the workers' statistics, so each row counts as 1/W of a row, and more "
        "workers make you less sure. Add them.",
        {"A + A_h, b + b_h": "A + A_h / len(means), b + b_h / len(means)"},
    ),
    "prior mean kept": Slip(
        "You take the extra priors out of the precision, but not out of the mean, which is right "
        "only when the prior's mean is zero. Each worker's precision times its mean holds Λ₀μ₀.",
        {"(prior_product + b)": "(len(means) * prior_product + b)"},
    ),
    "prior mean not taken out": Slip(
        "You take each worker's precision times its mean as its b, and then add Λ₀μ₀. But each of "
        "those products holds Λ₀μ₀ already, so subtract it from each first.",
        {" - prior_product": ""},
    ),
    "prior mean never put back": Slip(
        "You take Λ₀μ₀ out of every worker's precision times its mean, and never put it back. It "
        "must count once, so the mean is the covariance times Λ₀μ₀ + b.",
        {"(prior_product + b)": "b"},
    ),
    "prior mean not weighted": Slip(
        "You use `prior_mean` as it is. Like a worker's mean, it counts in proportion to its "
        "precision, so use Λ₀μ₀.",
        {"prior_precision @ prior_mean": "prior_mean"},
    ),
    "means not weighted": Slip(
        "You add up the workers' means as they are. Multiply each by that worker's precision "
        "first, since it is those products that add.",
        {"precision @ means[h]": "means[h]"},
    ),
    "prior not inverted": Slip(
        "You use `prior_cov` as if it were the prior's precision. The two agree only for the "
        "identity matrix, so invert it first.",
        {"np.linalg.inv(prior_cov)": "prior_cov"},
    ),
    "standard prior assumed": Slip(
        "You use the chapter's formula, which is only for the prior N(0, I). Put the prior's "
        "precision Λ₀ in the place of I, and allow for its mean too.",
        {
            "np.linalg.inv(prior_cov)": "np.eye(len(prior_mean))",
            "@ prior_mean": "@ (0 * prior_mean)",
        },
    ),
    "last worker only": Slip(
        "Only the last worker counts. Each turn of your loop replaces the totals, where it "
        "should add to them.",
        {"A + A_h, b + b_h": "A_h, b_h"},
    ),
    "precision returned": Slip(
        "You return the precision where the covariance is wanted. Invert it.",
        {"return mean, covariance": "return mean, prior_precision + A"},
    ),
}


def _messages(A: np.ndarray, b: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> Arguments:
    """What workers with these statistics send, if each starts from the prior N(mean, cov)."""
    precision = np.linalg.inv(cov)
    covariances = np.linalg.inv(precision + A)
    means = np.einsum("hjk,hk->hj", covariances, precision @ mean + b)
    return {"means": means, "covariances": covariances, "prior_mean": mean, "prior_cov": cov}


def _statistics(
    features: np.ndarray, counts: np.ndarray, sums: np.ndarray, cuts: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Each shard's A and b for β = 1, where ``counts`` targets at an input add up to ``sums``."""
    shards = np.split(np.arange(len(features)), cuts)
    A = [features[rows].T * counts[rows] @ features[rows] for rows in shards]
    return np.array(A), np.array([sums[rows] @ features[rows] for rows in shards])


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(16)
    points = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.ones(3), np.array([1.0, 3.0, 2.0])
    many = rng.normal(size=(30, 3)), np.ones(30), rng.normal(size=30)
    usual = np.zeros(2), np.eye(2)
    other = np.array([2.0, -1.0]), np.array([[4.0, 1.0], [1.0, 2.0]])
    return {
        "the three points and two workers": _messages(*_statistics(*points, [2]), *usual),
        "the three points and three workers": _messages(*_statistics(*points, [1, 2]), *usual),
        "two workers under another prior": _messages(*_statistics(*points, [2]), *other),
        "three workers, of which one has no rows": _messages(*_statistics(*points, [2, 2]), *other),
        "five workers with unequal shards": _messages(
            *_statistics(*many, [1, 4, 10, 25]), rng.normal(size=3), np.eye(3) + 0.5
        ),
    }


def data() -> Data:
    from companion import datasets

    flights = datasets.flights()
    shards = flights.take(flights.x <= 120), flights.take(flights.x > 120)
    days = np.concatenate([shard.x[::10] for shard in shards]).astype(int) - 1
    delays = np.concatenate([shard.y[::10] for shard in shards]) - USUAL_DELAY
    return {"counts": np.bincount(days), "sums": np.bincount(days, delays)}


def picture(merge: Function, daily: Data) -> Picture:
    year, beta = np.arange(1.0, 366), 1 / NOISE_STD**2
    Phi = MODEL.features(year)
    rows, prior = (Phi, beta * daily["counts"], beta * daily["sums"]), (np.zeros(25), np.eye(25))
    alone = USUAL_DELAY + Phi @ _messages(*_statistics(*rows, []), *prior)["means"][0]
    panels, readouts = [], []
    for count, cuts in CUTS.items():
        sent = _messages(*_statistics(*rows, cuts), *prior)
        m, covariance = merge(*sent.values())
        mean, std = MODEL.predict(m, covariance, year)
        mean = USUAL_DELAY + mean
        own = USUAL_DELAY + sent["means"] @ Phi.T
        marks = [
            band(year, mean - Z95 * std, mean + Z95 * std, "95%: function, no noise"),
            *(line(year, curve, "Each worker alone", "orange", 1) for curve in own),
            line(year, mean, "Your merged mean", size=2.5),
            reference(year, alone, "One machine"),
        ]
        x, y = axis("Day of the year", 1, 365), axis("Expected delay (minutes)", -15, 45)
        panels.append(panel(x, y, marks, f"{count.capitalize()} workers", span=2))
        readouts.append(readout(f"1 July, with {count} workers", mean[FIRST_OF_JULY], 1, "minutes"))
    return Picture(
        "Your merged posterior for the year's delays",
        "Away from its own days, each worker's curve returns to the prior's 7 minutes. Your "
        "merged curve should lie exactly on the single machine's, whether two workers share the "
        "year or twelve take a month each, and give 25.1 minutes on 1 July.",
        panels,
        readouts,
    )


LAB = Lab(my_merge, ("mean", "covariance"), cases, SLIPS, picture, data)
