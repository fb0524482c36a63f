"""Chapter 15's lab: the natural-gradient step, for a q that is held as a mean and a covariance."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import (
    Z95,
    Color,
    Picture,
    axis,
    band,
    line,
    panel,
    readout,
    reference,
)
from companion.labs._processes import squared_exponential
from companion.labs._whitened import Whitening

MODEL = Whitening(squared_exponential(4, 12), np.linspace(5, 23.5, 8))
NOISE_STD, USUAL_DELAY, BATCH_SIZE, STEPS = 44.0, 7, 100, 200
STEP_SIZES: dict[str, tuple[np.ndarray, Color]] = {
    "η = 1": (np.ones(STEPS), "red"),
    "η = 0.1": (np.full(STEPS, 0.1), "green"),
    "η = 1, 1/2, 1/3, …": (1 / np.arange(1, STEPS + 1), "blue"),
}


def my_natural_step(
    mean: np.ndarray,
    covariance: np.ndarray,
    features: np.ndarray,
    targets: np.ndarray,
    N: int,
    noise_std: float,
    eta: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the covariance of q after one natural-gradient step."""
    B, M = features.shape
    beta = 1 / noise_std**2
    A_hat = N / B * beta * features.T @ features  # (M, M)
    b_hat = N / B * beta * features.T @ targets  # (M,)

    precision = np.linalg.inv(covariance)  # (M, M)
    product = precision @ mean  # (M,): the other natural parameter
    new_precision = (1 - eta) * precision + eta * (np.eye(M) + A_hat)
    new_product = (1 - eta) * product + eta * b_hat

    new_covariance = np.linalg.inv(new_precision)  # (M, M)
    new_mean = new_covariance @ new_product  # (M,)
    return new_mean, new_covariance


_CHOICE = "np.linalg.inv(np.eye(M) + A_hat)"
SLIPS = {
    "factor left out": Slip(
        "The factor N/B is missing, so q will believe that the minibatch is all the data. Each "
        "row that was drawn must speak for N/B rows.",
        {"A_hat = N / B *": "A_hat =", "b_hat = N / B *": "b_hat ="},
    ),
    "factor left out of b": Slip(
        "The factor N/B is missing from the estimate of b, which pulls the mean towards zero. "
        "Both statistics are sums over rows, so both need it.",
        {"b_hat = N / B *": "b_hat ="},
    ),
    "not divided by the batch": Slip(
        "You multiply the minibatch's sums by N, so each row speaks for the whole table. The "
        "factor is N/B, where B is the number of rows in `features`.",
        {"A_hat = N / B *": "A_hat = N *", "b_hat = N / B *": "b_hat = N *"},
    ),
    "factor rounded down": Slip(
        "`N // B` rounds down to a whole number, which makes the estimates too small whenever B "
        "does not divide N. Write `N / B`.",
        {"A_hat = N / B *": "A_hat = N // B *", "b_hat = N / B *": "b_hat = N // B *"},
    ),
    "prior scaled": Slip(
        "You multiply the prior's precision I by N/B as well. The prior is no sum over rows, and "
        "it counts once.",
        {"np.eye(M)": "N / B * np.eye(M)"},
    ),
    "prior left out": Slip(
        "The prior is missing from the minibatch's choice, so q will forget it as the steps go "
        "by. That choice has the precision I + Â.",
        {"(np.eye(M) + A_hat)": "A_hat"},
    ),
    "prior outside the step": Slip(
        "You add the whole of the prior's I at every step, although the old precision already "
        "holds it. It belongs to the minibatch's choice, so multiply it by η too.",
        {"eta * (np.eye(M) + A_hat)": "np.eye(M) + eta * A_hat"},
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
    "noise left out": Slip(
        "Your statistics do not use `noise_std`. Both have the factor β = 1/σ², so that noisier "
        "rows count for less.",
        {"1 / noise_std**2": "1"},
    ),
    "covariance not inverted": Slip(
        "You use `covariance` as if it were the precision of q. The two agree at the prior, but "
        "after that you must invert it.",
        {"np.linalg.inv(covariance)": "covariance"},
    ),
    "inverted by entry": Slip(
        "`1 / covariance` inverts each entry on its own, which is right only for a single weight. "
        "The precision is `np.linalg.inv(covariance)`.",
        {"np.linalg.inv(covariance)": "1 / covariance"},
    ),
    "mean not weighted": Slip(
        "You mix the old mean itself with the estimate of b. The natural parameter is the old "
        "precision times the old mean.",
        {"precision @ mean": "mean"},
    ),
    "means mixed": Slip(
        "You move the mean a fraction η of the way to the minibatch's mean, which ignores how "
        "sure each of them is. Mix the precisions times the means, and then multiply by the new "
        "covariance.",
        {"new_covariance @ new_product": f"(1 - eta) * mean + eta * {_CHOICE} @ b_hat"},
    ),
    "shares swapped": Slip(
        "The two shares are swapped. The old q keeps the share 1 − η, and the minibatch gets η, "
        "so that a small η makes a small step.",
        {"    B, M =": "    eta = 1 - eta\n    B, M ="},
    ),
    "nothing forgotten": Slip(
        "You add the minibatch's share to the whole of the old natural parameters, so the "
        "precision grows without limit. Multiply the old ones by 1 − η.",
        {"(1 - eta) * precision": "precision", "(1 - eta) * product": "product"},
    ),
    "precision returned": Slip(
        "You return the new precision where the new covariance is wanted. Invert it.",
        {"return new_mean, new_covariance": "return new_mean, new_precision"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(15)
    first = {
        "mean": np.zeros(1),
        "covariance": np.eye(1),
        "features": np.ones((1, 1)),
        "targets": np.array([3.0]),
        "N": 3,
        "noise_std": 1.0,
        "eta": 0.5,
    }
    second = {"mean": np.array([1.8]), "covariance": np.array([[0.4]]), "targets": np.ones(1)}
    line_so_far = {"mean": np.array([1.0, 0.5]), "covariance": np.array([[0.5, -0.2], [-0.2, 0.3]])}
    rows, targets = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 3.0, 2.0])
    whole = first | line_so_far | {"features": rows, "targets": targets, "eta": 1.0}
    return {
        "the first step on the three points": first,
        "the second step on the three points": first | second,
        "a full step with two weights and all three points": whole,
        "a short step with two of the three points": whole
        | {"features": rows[1:], "targets": targets[1:], "noise_std": 2.0, "eta": 0.2},
        "twenty rows out of 150": {
            "mean": rng.normal(size=4),
            "covariance": (np.eye(4) + 0.5) / 50,
            "features": rng.normal(size=(20, 4)),
            "targets": rng.normal(size=20),
            "N": 150,
            "noise_std": 0.7,
            "eta": 0.3,
        },
    }


def data() -> Data:
    from companion import datasets

    train, _ = datasets.flights().split()
    minutes, delays = 60 * train.X[:10_000, 2], train.y[:10_000]
    return {"minutes": np.rint(minutes).astype(int), "delays": delays.astype(int)}


def picture(natural_step: Function, flights: Data, seed: int = 0) -> Picture:
    Phi, delays = MODEL.features(flights["minutes"] / 60), flights["delays"] - float(USUAL_DELAY)
    N, M = Phi.shape
    best_precision = np.eye(M) + Phi.T @ Phi / NOISE_STD**2
    best_mean = np.linalg.solve(best_precision, Phi.T @ delays / NOISE_STD**2)

    def gap(mean: np.ndarray, covariance: np.ndarray) -> float:
        """How far the bound is below the best, which is the divergence from the best q."""
        offset, ratio = mean - best_mean, best_precision @ covariance
        stretch = np.trace(ratio) - M - np.log(np.linalg.det(ratio))
        return (offset @ best_precision @ offset + stretch) / 2

    rng = np.random.default_rng(seed)
    batches = [rng.choice(N, BATCH_SIZE, replace=False) for _ in range(STEPS)]
    hours = np.linspace(5, 24, 77)
    traces, curves, readouts = [], [], []
    for label, (sizes, color) in STEP_SIZES.items():
        q = np.zeros(M), np.eye(M)
        gaps = [gap(*q)]
        for rows, eta in zip(batches, sizes, strict=True):
            q = natural_step(*q, Phi[rows], delays[rows], N, NOISE_STD, eta)
            gaps.append(gap(*q))
        mean, std = MODEL.predict(*q, hours)
        traces.append(line(np.arange(STEPS + 1), gaps, label, color, 1.3))
        curves.append(line(hours, USUAL_DELAY + mean, label, color, 1.3))
        readouts.append(readout(f"Final gap for {label}", sum(gaps[-50:]) / 50, 1, "nats"))
    low, high = USUAL_DELAY + mean - Z95 * std, USUAL_DELAY + mean + Z95 * std
    best = USUAL_DELAY + MODEL.features(hours) @ best_mean
    return Picture(
        "Your steps on 10,000 flights, in minibatches of 100",
        "With η = 1 the gap should stay at hundreds of nats, and with η = 0.1 at ten or twenty. "
        "With shrinking steps it should fall below five, and that run's curve, which has the band, "
        "should end close to the best q's. Each final gap is an average over the last 50 steps.",
        [
            panel(
                axis("Step", 0, STEPS),
                axis("Gap (nats)", 0.1, 10_000, log=True),
                traces,
                "Distance below the best bound",
                span=2,
            ),
            panel(
                axis("Hour of departure", 5, 24),
                axis("Expected delay (minutes)", -25, 40),
                [
                    band(hours, low, high, "95%: function, no noise"),
                    *curves,
                    reference(hours, best, "Best q"),
                ],
                f"After {STEPS} steps",
                span=2,
            ),
        ],
        readouts,
    )


LAB = Lab(my_natural_step, ("new_mean", "new_covariance"), cases, SLIPS, picture, data)
