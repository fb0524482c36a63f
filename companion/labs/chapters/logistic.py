"""Chapter 10's lab: Newton's method and the Laplace approximation, from counts of labels."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._level_curves import joined, trace
from companion.labs._picture import Picture, axis, dots, ellipse, line, panel, readout


def my_laplace(
    features: np.ndarray, ones: np.ndarray, zeros: np.ndarray, prior_std: float, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weights after some Newton steps, and the covariance there."""
    P = features.shape[1]
    alpha = 1 / prior_std**2
    counts = ones + zeros  # (N,)

    w = np.zeros(P)  # (P,)
    for step in range(steps + 1):  # the last round only finds the Hessian
        m = 1 / (1 + np.exp(-features @ w))  # (N,)
        slopes = counts * m - ones  # (N,)
        C = np.diag(counts * m * (1 - m))  # (N, N)
        gradient = features.T @ slopes + alpha * w  # (P,)
        hessian = features.T @ C @ features + alpha * np.eye(P)  # (P, P)
        if step < steps:
            w = w - np.linalg.solve(hessian, gradient)

    covariance = np.linalg.inv(hessian)  # (P, P)
    return w, covariance


SLIPS = {
    "hessian returned": Slip(
        "You return the Hessian, which is the Gaussian's precision. The covariance is its inverse.",
        {"np.linalg.inv(hessian)": "hessian"},
    ),
    "hessian inverted by entry": Slip(
        "`1 / hessian` inverts each entry on its own. The covariance is the inverse of the "
        "matrix, `np.linalg.inv(hessian)`.",
        {"np.linalg.inv(hessian)": "1 / hessian"},
    ),
    "sign in the sigmoid": Slip(
        "Your sigmoid falls as the log odds rise, so it gives the probability of a 0. The "
        "exponent needs a minus sign: m = 1/(1 + exp(−f)).",
        {"np.exp(-features": "np.exp(features"},
    ),
    "prior not squared": Slip(
        "You take one over the prior's standard deviation as α. A precision is one over a "
        "variance, so α is `1 / prior_std**2`.",
        {"1 / prior_std**2": "1 / prior_std"},
    ),
    "variance for precision": Slip(
        "You take the prior's variance as α, so a wider prior pulls harder. The precision α is "
        "`1 / prior_std**2`.",
        {"1 / prior_std**2": "prior_std**2"},
    ),
    "standard deviation for precision": Slip(
        "You take `prior_std` itself as α. The precision α is one over the prior's variance, `1 / "
        "prior_std**2`.",
        {"1 / prior_std**2": "prior_std"},
    ),
    "prior left out of the gradient": Slip(
        "The gradient lacks the prior's term αw, so your steps head for the maximum of the "
        "likelihood, and not for the posterior's mode.",
        {" + alpha * w": ""},
    ),
    "prior left out of the hessian": Slip(
        "The Hessian lacks the prior's term αI. The prior adds its precision to that of the data.",
        {" + alpha * np.eye(P)": ""},
    ),
    "prior on every entry": Slip(
        "You add α to every entry of the Hessian. It belongs on the diagonal alone, so multiply "
        "it by `np.eye(P)`.",
        {"alpha * np.eye(P)": "alpha"},
    ),
    "each row counted once": Slip(
        "Each row counts as one label, however many it holds. Its slope and its curvature are "
        "sums over its labels, so both grow with `ones + zeros`.",
        {"counts * m - ones": "m - ones / counts", "counts * m * (1 - m)": "m * (1 - m)"},
    ),
    "counts left out of the gradient": Slip(
        "A row's slope is m − `ones` only if the row holds one label. Every label adds m, so "
        "multiply m by `ones + zeros`.",
        {"counts * m - ones": "m - ones"},
    ),
    "counts left out of the hessian": Slip(
        "Your Hessian gives each row the curvature of one label. Every label adds m(1 − m), so "
        "multiply that by `ones + zeros`.",
        {"counts * m * (1 - m)": "m * (1 - m)"},
    ),
    "curvature of one": Slip(
        "Your Hessian gives every label a curvature of 1, as least squares would. A label's "
        "curvature is m(1 − m), which changes with every step.",
        {"counts * m * (1 - m)": "counts"},
    ),
    "curvature incomplete": Slip(
        "You take m as a label's curvature. The slope of the sigmoid is m(1 − m).",
        {" * (1 - m)": ""},
    ),
    "step uphill": Slip(
        "Your steps go uphill, away from the mode. The gradient of E holds the predictions minus "
        "the labels, and each step subtracts Λ⁻¹g from the weights.",
        {"w - np.linalg.solve": "w + np.linalg.solve"},
    ),
    "hessian out of date": Slip(
        "Your covariance comes from the Hessian before the last step. Work the Hessian out once "
        "more, at the final weights.",
        {"range(steps + 1)": "range(steps)"},
    ),
}

_PRIOR_STD = 3.0
_DEGREES = np.arange(28.0, 85.0)


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(10)
    three_points = {
        "features": np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]),
        "ones": np.array([0, 1, 1]),
        "zeros": np.array([1, 0, 0]),
        "prior_std": 1.0,
        "steps": 1,
    }
    several = {"ones": np.array([1, 2, 4]), "zeros": np.array([3, 2, 1])}
    return {
        "one step on the three points": three_points,
        "three steps on the three points": three_points | {"steps": 3},
        "two steps under a wider prior": three_points | {"prior_std": 2.0, "steps": 2},
        "three inputs with several labels each": three_points | several,
        "the flights with one shared log odds": {
            "features": np.ones((1, 1)),
            "ones": np.array([7]),
            "zeros": np.array([16]),
            "prior_std": 3.0,
            "steps": 2,
        },
        "eight rows and three weights": {
            "features": rng.normal(size=(8, 3)),
            "ones": rng.integers(0, 4, size=8),
            "zeros": rng.integers(1, 4, size=8),
            "prior_std": 2.0,
            "steps": 2,
        },
    }


def _features(degrees: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(degrees)), (degrees - 70) / 10])


def _sigmoid(f: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-f))


def data() -> Data:
    """The flights, counted by temperature, and their exact posterior on a grid."""
    from companion import datasets

    flights = datasets.shuttle()
    intercepts, slopes = np.linspace(-6, 3, 91), np.linspace(-11, 3, 141)
    grid = np.stack(np.meshgrid(intercepts, slopes), axis=-1)
    f = grid @ _features(flights.x).T
    losses = np.logaddexp(0, f) - flights.y * f
    exact = np.exp(-losses.sum(axis=2) - (grid**2).sum(axis=2) / (2 * _PRIOR_STD**2))
    exact /= exact.sum()
    ranked = np.sort(exact, axis=None)[::-1]
    degrees, row = np.unique(flights.x, return_inverse=True)
    return {
        "degrees": degrees,
        "ones": np.bincount(row, flights.y),
        "zeros": np.bincount(row, 1 - flights.y),
        "region": trace(intercepts, slopes, exact, [ranked[ranked.cumsum().searchsorted(0.95)]]),
        "average": np.tensordot(exact, _sigmoid(grid @ _features(_DEGREES).T)),
    }


def picture(laplace: Function, flights: Data) -> Picture:
    # The counts are integers, as in the cases, so that a reader can loop over the labels.
    ones, zeros = flights["ones"].astype(int), flights["zeros"].astype(int)
    degrees = flights["degrees"]
    mode, covariance = laplace(_features(degrees), ones, zeros, _PRIOR_STD, 10)
    shown, z = _features(_DEGREES), np.linspace(-6, 6, 61)
    means, stds = shown @ mode, np.sqrt(np.sum(shown @ covariance * shown, axis=1))
    average = np.average(_sigmoid(means + np.outer(z, stds)), 0, np.exp(-(z**2) / 2))
    regions = [
        line(*joined(flights["region"]), "Exact"),
        line(*ellipse(mode, covariance), "Laplace approximation", "red", dashed=True),
        dots(mode[0], mode[1], "Mode", "green", 7),
    ]
    curves = [
        line(_DEGREES, flights["average"], "Exact"),
        line(_DEGREES, average, "Laplace approximation", "red", dashed=True),
        line(_DEGREES, _sigmoid(means), "Plug-in", "green", 1.2),
        dots(degrees[ones > 0], 1, "Flights", size=4),
        dots(degrees[zeros > 0], 0, "Flights", size=4),
    ]
    return Picture(
        "Your Laplace approximation for the shuttle",
        "The slope should be −2.05 ± 0.93. Your ellipse should cover most of the exact region, "
        "which reaches further towards steep slopes. At 31 °F your averaged probability of damage "
        "should be 0.96, a little below the exact 0.98.",
        [
            panel(axis("Intercept", -3.5, 1), axis("Slope", -6.5, 1.5), regions, "95% regions", 2),
            panel(
                axis("Temperature at launch (°F)", 28, 84),
                axis("Probability of damage", -0.04, 1.04),
                curves,
                "Predictions",
                span=2,
            ),
        ],
        [
            readout("Slope", mode[1]),
            readout("Its standard deviation", np.sqrt(covariance[1, 1])),
            readout("Probability of damage at 31 °F", np.interp(31, _DEGREES, average), 3),
        ],
    )


LAB = Lab(my_laplace, ("w", "covariance"), cases, SLIPS, picture, data)
