"""Chapter 18's lab: the reparameterised gradient of the bound, from several draws."""

from collections.abc import Callable

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._network_draws import posterior_draws
from companion.labs._networks import (
    WEIGHT_COUNT,
    climb,
    crash,
    curve,
    require_one_vector,
    slope_of_fit,
    standardised,
)
from companion.labs._picture import Z95, Picture, axis, band, dots, line, panel, readout, reference

TIMES, STEPS, BATCH_SIZE = np.arange(61.0), 2000, 32
Slope = Callable[[np.ndarray, np.ndarray], np.ndarray]


def my_gradients(
    m: np.ndarray,
    log_s: np.ndarray,
    epsilons: np.ndarray,
    slope: Slope,
    rows: np.ndarray,
    N: int,
    prior_std: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Estimates of the bound's derivatives with respect to m and log s."""
    s = np.exp(log_s)  # (P,)
    weights = m + s * epsilons  # (S, P): a row for each draw
    G = N / len(rows) * np.array([slope(w, rows) for w in weights])  # (S, P)

    fit_m = np.mean(G, axis=0)  # (P,)
    fit_s = np.mean(epsilons * G, axis=0)  # (P,)

    alpha = 1 / prior_std**2
    kl_m = alpha * m  # (P,)
    kl_s = alpha * s - 1 / s  # (P,)

    for_m = fit_m - kl_m
    for_log_s = s * (fit_s - kl_s)  # s grows at the rate s as log s does
    return for_m, for_log_s


SLIPS = {
    "not shaken": Slip(
        "You take the slope at the means. Take it at each draw's own weights, m + s ⊙ ε, or the "
        "fit can never say how much shaking it will bear.",
        {"m + s * epsilons": "m + 0 * epsilons"},
    ),
    "shaken by the variance": Slip(
        "You stretch ε by the variance s². It is the standard deviation s that stretches it.",
        {"m + s * epsilons": "m + s**2 * epsilons"},
    ),
    "shaken by the logarithm": Slip(
        "You stretch ε by `log_s`. Take its exponential first, to get the standard deviation s.",
        {"m + s * epsilons": "m + log_s * epsilons"},
    ),
    "factor left out": Slip(
        "The factor N/B is missing, which is the same as giving the KL term the weight N/B. Each "
        "row of the minibatch must speak for N/B rows.",
        {"N / len(rows) * ": ""},
    ),
    "KL term scaled": Slip(
        "You multiply the KL term by N/B as well, which undoes the factor's purpose. It is no sum "
        "over rows, and it counts once.",
        {"- kl_m": "- N / len(rows) * kl_m", "- kl_s": "- N / len(rows) * kl_s"},
    ),
    "draws added": Slip(
        "You add up the draws' estimates, so more draws make the data count for more. Each is an "
        "estimate of the same number, so average them.",
        {"np.mean(G": "np.sum(G", "np.mean(epsilons": "np.sum(epsilons"},
    ),
    "epsilon left out": Slip(
        "The factor ε is missing from `for_log_s`. Raising s moves a drawn weight at the rate ε, "
        "so each draw's slope is multiplied by its own ε.",
        {"epsilons * G": "G"},
    ),
    "averaged too early": Slip(
        "You multiply the average ε by the average slope. All that the draws say about s is in "
        "how the two vary together, so multiply within each draw, and average last.",
        {"np.mean(epsilons * G, axis=0)": "epsilons.mean(axis=0) * fit_m"},
    ),
    "derivative for s": Slip(
        "Your `for_log_s` is the derivative with respect to s. By the chain rule, that with "
        "respect to log s is s times as large.",
        {"s * (fit_s - kl_s)": "fit_s - kl_s"},
    ),
    "fit not multiplied by s": Slip(
        "The fit's part of `for_log_s` lacks a factor s. The average of εG is the derivative with "
        "respect to s, and that with respect to log s is s times as large.",
        {"s * (fit_s - kl_s)": "fit_s - s * kl_s"},
    ),
    "KL term not multiplied by s": Slip(
        "You subtract αs − 1/s, the KL term's derivative with respect to s. For log s, that too "
        "must be multiplied by s.",
        {"s * (fit_s - kl_s)": "s * fit_s - kl_s"},
    ),
    "KL term added": Slip(
        "You add the KL term's derivatives, which pushes q away from the prior. The bound is the "
        "fit minus the KL term.",
        {"- kl_m": "+ kl_m", "- kl_s": "+ kl_s"},
    ),
    "sign changed twice": Slip(
        "The KL term's part of `for_log_s` has the wrong sign. Its derivative is αs² − 1, so "
        "subtracting it is the same as adding 1 − αs².",
        {"s * (fit_s - kl_s)": "s * (fit_s + kl_s)"},
    ),
    "price of certainty left out": Slip(
        "A 1 is missing from `for_log_s`. It comes from the logarithm in the KL term, and it is "
        "what keeps s from shrinking to zero.",
        {" - 1 / s ": " "},
    ),
    "prior not squared": Slip(
        "You take `1 / prior_std` as α. A precision is one over a variance, so square it.",
        {"1 / prior_std**2": "1 / prior_std"},
    ),
    "variance for precision": Slip(
        "You take the prior's variance as α. The precision α is one over that.",
        {"1 / prior_std**2": "prior_std**2"},
    ),
    "prior ignored": Slip(
        "You take α to be 1, as the chapter's code did. Here it must come from `prior_std`.",
        {"1 / prior_std**2": "1"},
    ),
}


def through_the_origin(w: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """the gradient for the line wx, on the three points"""
    require_one_vector(w)
    x, y = np.array([[0.0], [1.0], [2.0]])[rows], np.array([1.0, 3.0, 2.0])[rows]
    return (y - x @ w) @ x


def with_an_intercept(w: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """the gradient for the line w₀ + w₁x, on the three points"""
    require_one_vector(w)
    Phi = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])[rows]
    return (np.array([1.0, 3.0, 2.0])[rows] - Phi @ w) @ Phi


def two_hinges(w: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """the gradient for two hinges, on ten points of a sine wave"""
    x = np.linspace(-2, 2, 10)[rows]
    return slope_of_fit(w, x, np.sin(x), 4.0)


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(18)
    one_weight = {
        "m": np.ones(1),
        "log_s": np.log([0.5]),
        "epsilons": np.array([[1.0], [-1.0]]),
        "slope": through_the_origin,
        "rows": np.arange(3),
        "N": 3,
        "prior_std": 1.0,
    }
    return {
        "one weight and two draws": one_weight,
        "the first of those draws alone": one_weight | {"epsilons": np.ones((1, 1))},
        "a minibatch of two rows": one_weight | {"rows": np.array([0, 2])},
        "two weights under a wider prior": one_weight
        | {
            "m": np.array([1.0, -0.5]),
            "log_s": np.log([0.2, 1.5]),
            "epsilons": np.array([[0.5, -1.0], [2.0, 0.3]]),
            "slope": with_an_intercept,
            "prior_std": 2.0,
        },
        "a small network and three draws": {
            "m": rng.normal(size=7),
            "log_s": rng.uniform(-2, 0, 7),
            "epsilons": rng.normal(size=(3, 7)),
            "slope": two_hinges,
            "rows": np.array([7, 0, 4, 9]),
            "N": 10,
            "prior_std": 0.7,
        },
    }


def data() -> Data:
    readings = crash()
    curves = np.array([curve(readings, TIMES, w) for w in posterior_draws()])
    return readings | {"hmc_mean": curves.mean(axis=0), "hmc_std": curves.std(axis=0)}


def picture(gradients: Function, given: Data, seed: int = 0) -> Picture:
    x, y, beta = standardised(given)
    rng = np.random.default_rng(seed)

    def slope(w: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return slope_of_fit(w, x[rows], y[rows], beta)

    def gradient(position: np.ndarray) -> np.ndarray:
        epsilons, rows = rng.normal(size=(1, WEIGHT_COUNT)), rng.permutation(len(y))[:BATCH_SIZE]
        return np.array(gradients(*position, epsilons, slope, rows, len(y), 1.0))

    start = np.array([0.5 * rng.normal(size=WEIGHT_COUNT), np.full(WEIGHT_COUNT, -4.0)])
    m, log_s = climb(gradient, start, STEPS)
    draws = m + np.exp(log_s) * rng.normal(size=(300, WEIGHT_COUNT))
    curves = np.array([curve(given, TIMES, w) for w in draws])
    mean, std = curves.mean(axis=0), curves.std(axis=0)
    time = axis("Time after impact (ms)", 0, 60)
    edges = [given["hmc_mean"] + side * Z95 * given["hmc_std"] for side in (-1, 1)]
    return Picture(
        f"The crash, after {STEPS:,} steps along your gradient",
        "The mean should dive and recover, though not as deeply as the readings do. The standard "
        "deviation should form a bowl: far below HMC's in the middle of the gap, and far above "
        "it at 50 ms. Your band reaches 1.96 standard deviations to either side, and the two "
        "dashed lines beside it are the edges of HMC's.",
        [
            panel(
                time,
                axis("Acceleration (g)", -160, 110),
                [
                    band(TIMES, mean - Z95 * std, mean + Z95 * std, "Your q"),
                    line(TIMES, mean, "Your q"),
                    *(reference(TIMES, edge, "HMC") for edge in edges),
                    dots(given["x"], given["y"], "Readings", size=3),
                ],
                "The function, without noise",
                span=2,
            ),
            panel(
                time,
                axis("Standard deviation (g)", 0, 35),
                [line(TIMES, std, "Your q"), reference(TIMES, given["hmc_std"], "HMC")],
                "Its standard deviation",
                span=2,
            ),
        ],
        [
            readout("Standard deviation at 25 ms", std[25], 1, "g"),
            readout("HMC's", given["hmc_std"][25], 0, "g"),
        ],
    )


LAB = Lab(my_gradients, ("for_m", "for_log_s"), cases, SLIPS, picture, data)
