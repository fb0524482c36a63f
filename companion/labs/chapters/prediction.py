"""Chapter 5's lab: the posterior predictive distribution at several new inputs."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Z95, Picture, axis, bands, dots, line, panel, readout


def my_predictive(
    mean: np.ndarray, covariance: np.ndarray, new_features: np.ndarray, noise_std: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The predictive's mean, its epistemic part, and its covariance."""
    n_new = len(new_features)
    centres = new_features @ mean  # (n_new,)

    epistemic_cov = new_features @ covariance @ new_features.T  # (n_new, n_new)
    epistemic_stds = np.sqrt(np.diag(epistemic_cov))  # (n_new,)

    noise_cov = noise_std**2 * np.eye(n_new)  # (n_new, n_new)
    new_cov = epistemic_cov + noise_cov  # (n_new, n_new)
    return centres, epistemic_stds, new_cov


_STDS, _SUM = "np.sqrt(np.diag(epistemic_cov))", "epistemic_cov + noise_cov"

SLIPS = {
    "noise left out": Slip(
        "Your `new_cov` leaves out the noise, so it describes the function's heights and not the "
        "new targets. Add the noise's variance along its diagonal.",
        {_SUM: "epistemic_cov"},
    ),
    "plug-in": Slip(
        "Your `new_cov` holds the noise alone, as the plug-in prediction does. Add the covariance "
        "of the heights, which comes from our uncertainty about the weights.",
        {_SUM: "noise_cov"},
    ),
    "noise not squared": Slip(
        "You add the noise's standard deviation σ to a covariance. It is variances that add, so "
        "add σ².",
        {"noise_std**2": "noise_std"},
    ),
    "precision for variance": Slip(
        "You add the noise's precision β, so that noisier data give narrower bands. The formula "
        "has β⁻¹, which is the variance σ².",
        {"noise_std**2": "noise_std**-2"},
    ),
    "noise in every entry": Slip(
        "You add the noise's variance to every entry, as if all the new targets shared one draw "
        "of noise. Each has its own, so add it to the diagonal alone, with `np.eye`.",
        {" * np.eye(n_new)": ""},
    ),
    "identity of the wrong size": Slip(
        "Your identity matrix has a row for each weight. Each new target has its own noise, so it "
        "needs a row for each new input, and `len(new_features)` counts those.",
        {"np.eye(n_new)": "np.eye(len(mean))"},
    ),
    "targets independent": Slip(
        "Your `new_cov` is zero off its diagonal. The new targets have separate noise, but they "
        "share the weights, so keep the whole covariance matrix of the heights.",
        {_SUM: "np.diag(epistemic_stds**2) + noise_cov"},
    ),
    "variances added as a row": Slip(
        "You add the vector of epistemic variances to a matrix, so NumPy adds it to every row. Add "
        "the whole covariance matrix of the heights instead.",
        {"epistemic_cov + noise_cov": "epistemic_stds**2 + noise_cov"},
    ),
    "variances returned": Slip(
        "Your `epistemic_stds` holds variances. Take their square roots.",
        {_STDS: "np.diag(epistemic_cov)"},
    ),
    "noise counted as epistemic": Slip(
        "Your `epistemic_stds` includes the noise, which is the aleatoric part. Take the diagonal "
        "before the noise is added.",
        {_STDS: "np.sqrt(np.diag(epistemic_cov) + noise_std**2)"},
    ),
    "weights' stds returned": Slip(
        "Your `epistemic_stds` holds the standard deviations of the weights, from the diagonal "
        "of Σ. We want those of the heights, with one for each new input.",
        {_STDS: "np.sqrt(np.diag(covariance))"},
    ),
    "covariance inverted": Slip(
        "You put the precision Λ between the features. The argument `covariance` is already Σ, "
        "so do not invert it.",
        {"@ covariance @": "@ np.linalg.inv(covariance) @"},
    ),
    "transpose misplaced": Slip(
        "The transpose is on the first factor, as in the formula for one column of features. "
        "Here the features are rows, so it belongs on the last factor.",
        {"new_features @ cov": "new_features.T @ cov", "@ new_features.T": "@ new_features"},
    ),
    "transpose missing": Slip(
        "A transpose is missing. Σ is multiplied by the new features on its left, and by their "
        "transpose on its right.",
        {"new_features.T": "new_features"},
    ),
}

_SEEN, _NOISE_STD = (10, 133), 23.0


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(5)
    # With as many new inputs as weights, a misplaced transpose gives numbers and not an error.
    three_points = {
        "mean": np.array([1, 2 / 3]),
        "covariance": np.array([[6, -3], [-3, 4]]) / 15,
        "new_features": np.array([[1.0, 3.0], [1.0, 4.0]]),
        "noise_std": 1.0,
    }
    return {
        "the three points' posterior, at x = 3 and x = 4": three_points,
        "the same posterior and inputs, with more noise": three_points | {"noise_std": 2.0},
        "one new input": three_points | {"new_features": np.array([[1.0, 6.0]])},
        "five new inputs and three weights": {
            "mean": rng.normal(size=3),
            "covariance": np.eye(3) + 0.5,
            "new_features": rng.normal(size=(5, 3)),
            "noise_std": 0.7,
        },
    }


def _bumps(times: np.ndarray) -> np.ndarray:
    return np.exp(-((times[:, None] - np.linspace(0, 60, 13)) ** 2) / (2 * 5**2))


def data() -> Data:
    from companion import datasets, linear

    crash = datasets.mcycle().take(np.random.default_rng(0).permutation(133))
    prior = linear.Gaussian(np.zeros(13), 60**2 * np.eye(13))
    posteriors = [
        linear.posterior(prior, _bumps(crash.x[:seen]), crash.y[:seen], _NOISE_STD)
        for seen in _SEEN
    ]
    return {
        "times": crash.x,
        "readings": crash.y,
        "means": np.array([posterior.mean for posterior in posteriors]),
        "covariances": np.array([posterior.cov for posterior in posteriors]),
    }


def picture(predictive: Function, crash: Data) -> Picture:
    def predict(stage: int, times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        centres, epistemic_stds, new_cov = predictive(
            crash["means"][stage], crash["covariances"][stage], _bumps(times), _NOISE_STD
        )
        return centres, epistemic_stds, np.sqrt(np.diag(new_cov))

    times, readings, grid = crash["times"], crash["readings"], np.linspace(0, 60, 61)
    panels = []
    for stage, seen in enumerate(_SEEN):
        centres, epistemic_stds, stds = predict(stage, grid)
        marks = [
            *bands(grid, centres, epistemic_stds, stds),
            line(grid, centres, "Mean"),
            dots(times[seen:], readings[seen:], "Not yet seen", "grey", 3, 0.7),
            dots(times[:seen], readings[:seen], "Readings", size=3.5),
        ]
        axes = axis("Time (ms)", 0, 60), axis("Acceleration (g)", -200, 200)
        panels.append(panel(*axes, marks, f"{seen} readings", span=2))
    forecasts, _, spreads = predict(0, times[10:])
    inside = np.abs(readings[10:] - forecasts) < Z95 * spreads
    return Picture(
        "Your predictive for the crash",
        "With ten readings, both bands should swell where there are none. With all 133, the band "
        "for the function should be narrow among the data, while the band for a new observation "
        "stays at least 90 g wide. At 30 ms the two standard deviations should then be 6.0 g and "
        "23.8 g.",
        panels,
        [
            readout("Epistemic std at 30 ms, 133 readings", epistemic_stds[30], 1, "g"),
            readout("With the noise", stds[30], 1, "g"),
            readout("Coverage of the 123 not yet seen", 100 * inside.mean(), 0, "%"),
        ],
    )


LAB = Lab(my_predictive, ("centres", "epistemic_stds", "new_cov"), cases, SLIPS, picture, data)
