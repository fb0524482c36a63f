"""Chapter 9's lab: the log marginal likelihood and its slopes, with a length scale per input."""

from collections.abc import Callable

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._level_curves import joined, trace
from companion.labs._picture import Color, Picture, axis, dots, line, panel, readout
from companion.labs._processes import squared_exponential


def my_height_and_slopes(
    inputs: np.ndarray,
    targets: np.ndarray,
    lengths: np.ndarray,
    noise_std: float,
    amplitude: float,
) -> tuple[float, np.ndarray, float]:
    """log p(y), and its slopes in the logs of the lengths and the noise."""
    N, D = inputs.shape
    gaps = inputs[:, None, :] - inputs  # (N, N, D)
    scaled = gaps**2 / lengths**2  # (N, N, D)
    K = amplitude**2 * np.exp(-scaled.sum(axis=2) / 2)  # (N, N)
    Sigma_y = K + noise_std**2 * np.eye(N)  # (N, N)

    inverse = np.linalg.inv(Sigma_y)  # (N, N)
    a = inverse @ targets  # (N,)
    log_det = np.linalg.slogdet(Sigma_y).logabsdet
    height = -targets @ a / 2 - log_det / 2 - N / 2 * np.log(2 * np.pi)

    G = (np.outer(a, a) - inverse) / 2  # (N, N)
    changes = [K * scaled[:, :, d] for d in range(D)]  # D matrices of (N, N)
    length_slopes = np.array([np.sum(G * change) for change in changes])  # (D,)
    noise_slope = np.sum(G * (2 * noise_std**2 * np.eye(N)))
    return height, length_slopes, noise_slope


SLIPS = {
    "half left out of the kernel": Slip(
        "The kernel's exponent lacks its factor ½. It is −δ²/2.",
        {"axis=2) / 2": "axis=2)"},
    ),
    "lengths not squared": Slip(
        "You divide the squared differences by the length scales. Divide them by the squares of "
        "the length scales, so that δ has no units.",
        {"lengths**2": "lengths"},
    ),
    "amplitude not squared": Slip(
        "You multiply the kernel by its amplitude. That is a standard deviation, and K holds "
        "covariances, so square it.",
        {"amplitude**2": "amplitude"},
    ),
    "noise not squared": Slip(
        "You add σ to the diagonal of K. A covariance matrix holds variances, so add σ².",
        {"K + noise_std**2": "K + noise_std"},
    ),
    "determinant without noise": Slip(
        "Your complexity term uses K alone. We are scoring the targets, which include the noise, "
        "so both terms use K + σ²I.",
        {"slogdet(Sigma_y)": "slogdet(K)"},
    ),
    "complexity left out": Slip(
        "The complexity term is left out of the height, so a model pays nothing for being able "
        "to fit anything. Subtract half the log determinant.",
        {" - log_det / 2": ""},
    ),
    "constant left out": Slip(
        "The term −(N/2) log 2π is left out. It moves no peak, but it is part of the height.",
        {" - N / 2 * np.log(2 * np.pi)": ""},
    ),
    "dot product for outer": Slip(
        "For a vector, `a @ a.T` is a single number, because `.T` does nothing to it. The matrix "
        "aaᵀ is `np.outer(a, a)`.",
        {"np.outer(a, a)": "a @ a.T"},
    ),
    "half left out of G": Slip(
        "G lacks its factor ½, so every slope is twice what it should be.",
        {"inverse) / 2": "inverse)"},
    ),
    "inverse left out of G": Slip(
        "Your G holds only aaᵀ/2, which comes from the data-fit term. The complexity term "
        "subtracts half the inverse of the targets' covariance.",
        {"(np.outer(a, a) - inverse)": "np.outer(a, a)"},
    ),
    "matrix product": Slip(
        "You add up the matrix product of G and a length scale's derivative. The theorem "
        "multiplies matching entries, which is `*` and not `@`.",
        {"G * change": "G @ change"},
    ),
    "matrix product in the derivative": Slip(
        "You take the matrix product of K and a table of scaled squared differences. Each entry "
        "of K is differentiated on its own, so use `*` and not `@`.",
        {"K * scaled": "K @ scaled"},
    ),
    "kernel left out of the derivative": Slip(
        "Your derivative for a length scale is that of the exponent alone. By the chain rule, the "
        "exponential stays as a factor, so multiply by K, entry by entry.",
        {"K * scaled": "scaled"},
    ),
    "whole distance for each input": Slip(
        "Every length scale gets the same slope, because you multiply K by the whole of δ². A "
        "length scale appears in only one term of δ², so use that term alone.",
        {"scaled[:, :, d]": "scaled.sum(axis=2)"},
    ),
    "slope in the length": Slip(
        "You return the slope in ℓ itself. The slope in log ℓ is ℓ times that.",
        {"K * scaled[:, :, d]": "K * scaled[:, :, d] / lengths[d]"},
    ),
    "slope in the noise": Slip(
        "You return the slope in σ itself. The slope in log σ is σ times that, so the derivative "
        "of the targets' covariance is 2σ²I.",
        {"2 * noise_std**2": "2 * noise_std"},
    ),
    "whole of G for the noise": Slip(
        "For the noise, you add up every entry of G. The derivative 2σ²I is zero off the "
        "diagonal, so only the diagonal of G counts.",
        {" * np.eye(N)))": "))"},
    ),
}

# The corners of the chapter's map, as a length scale and a noise level.
_LOWEST, _HIGHEST = (0.05, 0.05), (20.0, 6.0)
_AMPLITUDE = 3.0
_MOST_STEPS = 40
_CLIMBS: list[tuple[str, Color, tuple[float, float]]] = [
    ("First climb", "blue", (0.07, 1.5)),
    ("Second climb", "red", (12.0, 0.5)),
]


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(9)
    two_points = {
        "inputs": np.array([[0.0], [1.0]]),
        "targets": np.array([1.0, 3.0]),
        "lengths": np.array([0.6]),
        "noise_std": 1.0,
        "amplitude": 2.0,
    }
    two_inputs = {"inputs": np.array([[0.0, 0.0], [1.0, 2.0]]), "lengths": np.array([1.0, 4.0])}
    return {
        "the two points": two_points,
        "the two points with less noise": two_points | {"noise_std": 0.5},
        "two points with two inputs each": two_points | two_inputs,
        "eight points with three inputs each": {
            "inputs": rng.normal(size=(8, 3)),
            "targets": rng.normal(size=8),
            "lengths": np.array([0.7, 2.0, 1.2]),
            "noise_std": 0.4,
            "amplitude": 1.5,
        },
    }


def data() -> Data:
    from companion import datasets

    co2 = datasets.mauna_loa()
    recent = co2.take((co2.x > 1988) & (co2.x < 1992))
    targets = recent.y - recent.y.mean()
    lengths, noise_stds = np.geomspace(_LOWEST, _HIGHEST, 160).T
    # Along each eigenvector of K the targets are independent, whatever the noise level is.
    matrices = [squared_exponential(length, _AMPLITUDE)(recent.x, recent.x) for length in lengths]
    eigenvalues, eigenvectors = np.linalg.eigh(np.array(matrices))
    variances = eigenvalues + noise_stds[:, None, None] ** 2
    terms = (targets @ eigenvectors) ** 2 / variances + np.log(2 * np.pi * variances)
    levels = [-200, -150, -125, -115, -112, -110, -100, -85, -70, -60, -55]
    contours = trace(lengths, noise_stds, -terms.sum(axis=2) / 2, levels)
    return {"times": recent.X, "targets": targets, "contours": contours}


def _climb(
    survey: Callable[[np.ndarray], tuple[float, np.ndarray]], start: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """The places and the heights of a gradient ascent in the logarithms, within the map.

    Each learning rate is one over the curvature along the step before, and no step is long.
    """
    place, rate = np.log(start), np.inf
    height, slopes = survey(place)
    places, heights = [place], [height]
    while len(places) <= _MOST_STEPS and (steepness := np.linalg.norm(slopes)) > 0.01:
        step = min(rate, float(0.3 / steepness)) * slopes
        place = np.clip(place + step, np.log(_LOWEST), np.log(_HIGHEST))
        height, new_slopes = survey(place)
        curvature = step @ (slopes - new_slopes) / (step @ step)
        rate, slopes = 1 / curvature if curvature > 0 else np.inf, new_slopes
        places.append(place)
        heights.append(height)
    return np.exp(places), np.array(heights)


def picture(height_and_slopes: Function, co2: Data) -> Picture:
    def survey(logs: np.ndarray) -> tuple[float, np.ndarray]:
        length, noise_std = np.exp(logs)
        height, length_slopes, noise_slope = height_and_slopes(
            co2["times"], co2["targets"], np.array([length]), noise_std, _AMPLITUDE
        )
        return height, np.append(length_slopes, noise_slope)

    routes = [line(*joined(co2["contours"]), "Contours of log p(y)", "grey", 0.8)]
    profiles, readouts = [], []
    for label, color, start in _CLIMBS:
        places, heights = _climb(survey, start)
        routes += [
            line(places[:, 0], places[:, 1], label, color),
            dots(places[:, 0], places[:, 1], color=color, size=4),
            dots(places[-1, 0], places[-1, 1], size=9),
        ]
        profiles.append(line(np.arange(len(heights)), heights, label, color))
        readouts += [
            readout(f"{label}'s length scale", places[-1, 0], 2, "years"),
            readout(f"{label}'s height", heights[-1], 0, "nats"),
        ]
    across = axis("Length scale ℓ (years)", _LOWEST[0], _HIGHEST[0], log=True)
    up = axis("Noise level σ (ppm)", _LOWEST[1], _HIGHEST[1], log=True)
    steps = axis("Step", 0, _MOST_STEPS)
    return Picture(
        "Two climbs along your gradient",
        "A step may overshoot now and then, but both climbs should end on a peak, at the large "
        "dots. The first should reach peak A, at about 0.2 years and −53 nats. The second should "
        "stop on peak B, at about 3 years and −109 nats.",
        [
            panel(across, up, routes, "The map for carbon dioxide", span=2),
            panel(steps, axis("log p(y) (nats)", -200, -40), profiles, "The heights", span=2),
        ],
        readouts,
    )


LAB = Lab(
    my_height_and_slopes,
    ("height", "length_slopes", "noise_slope"),
    cases,
    SLIPS,
    picture,
    data,
    tolerance=1e-3,  # so that chapter 7's jitter does no harm
)
