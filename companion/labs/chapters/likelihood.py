"""Chapter 2's lab: the log-likelihood under unequal noise, and the weights that maximise it."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Color, Picture, axis, dots, line, panel, readout, sticks


def my_likelihood(
    features: np.ndarray, targets: np.ndarray, y_std: np.ndarray, trial_weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The log-likelihood of the trial weights, and the most likely weights."""
    variances = y_std**2  # (N,)
    misses = targets - features @ trial_weights  # (N,)
    log_fronts = -0.5 * np.log(2 * np.pi * variances)  # (N,)
    exponents = -0.5 * misses**2 / variances  # (N,)
    log_likelihood = np.sum(log_fronts + exponents)

    precisions = 1 / variances  # (N,)
    weighted = features * precisions[:, None]  # (N, P)
    left_side = weighted.T @ features  # (P, P)
    right_side = weighted.T @ targets  # (P,)
    best_weights = np.linalg.solve(left_side, right_side)  # (P,)
    return log_likelihood, best_weights


_SUM = "np.sum(log_fronts + exponents)"

SLIPS = {
    "std for variance": Slip(
        "You use `y_std` as if it held variances. It holds standard deviations, so square it.",
        {"y_std**2": "y_std"},
    ),
    "first sum left out": Slip(
        "Your log-likelihood leaves out the first sum, of −½ log(2πσ²). It cannot change which "
        "weights are best, but it is needed to compare one noise level with another.",
        {"log_fronts + exponents": "exponents"},
    ),
    "std in the logarithm": Slip(
        "You take the logarithm of 2πσ. The fraction in front of a bell holds the variance, so "
        "it should be 2πσ².",
        {"np.pi * variances": "np.pi * y_std"},
    ),
    "first sum times N": Slip(
        "You multiply the first sum by N. That factor belongs to the formula for equal noise, "
        "where it stands in for the sum. Here each point adds its own −½ log(2πσ²), just once.",
        {"-0.5 * np.log": "-len(targets) / 2 * np.log"},
    ),
    "half left out": Slip(
        "The half is missing from the squared misses. A bell's exponent is the squared miss "
        "divided by 2σ², with a minus sign.",
        {"-0.5 * misses**2": "-(misses**2)"},
    ),
    "miss over std": Slip(
        "You divide each squared miss by its standard deviation σ. Divide it by the variance, σ².",
        {"misses**2 / variances": "misses**2 / y_std"},
    ),
    "brackets missing": Slip(
        "Your log-likelihood multiplies each squared miss by its variance, where it should "
        "divide. Python reads `a / 2 * b` as `(a / 2) * b`, so you may need brackets.",
        {"misses**2 / variances": "misses**2 * variances"},
    ),
    "logarithm not taken": Slip(
        "You return the likelihood itself. With many points it is too small to store, so add up "
        "the logarithms of the bells' heights.",
        {_SUM: f"np.exp({_SUM})"},
    ),
    "mean for sum": Slip(
        "You average the logarithms of the heights. The heights multiply, so their logarithms "
        "add up, with no division by N.",
        {"np.sum(": "np.mean("},
    ),
    "noise ignored": Slip(
        "Your weights are those of plain least squares, which is right only if all the points "
        "have the same noise. Multiply each point's terms by its precision, 1/σ².",
        {"features * precisions[:, None]": "features"},
    ),
    "precision not squared": Slip(
        "In your fit each point counts in proportion to 1/σ. A precision is one over a variance, "
        "so it should count in proportion to 1/σ².",
        {"1 / variances": "1 / y_std"},
    ),
    "variance for precision": Slip(
        "In your fit the noisiest points count for most. Divide each point's terms by its "
        "variance, and do not multiply by it.",
        {"1 / variances": "variances"},
    ),
    "precision used twice": Slip(
        "In your fit each point counts in proportion to 1/σ⁴. If you rescale both factors of a "
        "product, divide each by σ. If you divide by σ², do so to only one of them.",
        {"1 / variances": "1 / variances**2"},
    ),
    "right side not weighted": Slip(
        "The precisions are in the matrix, but not in the sum of features times targets. Both "
        "sides of the equations need them.",
        {"weighted.T @ targets": "features.T @ targets"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(2)
    three_points = {
        "features": np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]),
        "targets": np.array([1.0, 3.0, 2.0]),
        "y_std": np.array([1.0, 0.5, 1.0]),
        "trial_weights": np.array([1.5, 0.5]),
    }
    return {
        "the three points with unequal noise": three_points,
        "the three points with equal noise, and the level line": three_points
        | {"y_std": np.ones(3), "trial_weights": np.array([2.0, 0.0])},
        "the three points with a noisy last one": three_points | {"y_std": np.array([0.5, 1, 3])},
        "eight points and three weights": {
            "features": rng.normal(size=(8, 3)),
            "targets": rng.normal(size=8),
            "y_std": rng.uniform(0.5, 2, size=8),
            "trial_weights": rng.normal(size=3),
        },
    }


def data() -> Data:
    from companion import datasets

    hotspots = datasets.hotspots()
    return {"distance": hotspots.x / 1000, "age": hotspots.y, "error": np.array(hotspots.y_std)}


def picture(likelihood: Function, volcanoes: Data) -> Picture:
    features, targets, stated, trial = cases()["the three points with unequal noise"].values()
    distance, age, error = volcanoes["distance"], volcanoes["age"], volcanoes["error"]
    design = np.column_stack([np.ones(len(age)), distance])
    intercepts, ends = np.linspace(0, 3.5, 36), np.array([0.0, 5.0])
    scores, fits, slopes = [], [], []
    color: Color
    for name, color, three_stds, errors in (
        ("Equal noise", "red", np.ones(3), np.ones(len(age))),
        ("Unequal noise", "blue", stated, error),
    ):
        curve = [
            likelihood(features, targets, three_stds, np.array([intercept, 0.5]))[0]
            for intercept in intercepts
        ]
        best = likelihood(features, targets, three_stds, trial)[1]
        peak = likelihood(features, targets, three_stds, best)[0]
        scores += [line(intercepts, curve, name, color), dots(best[0], peak, name, color, 8)]
        w0, w1 = likelihood(design, age, errors, np.zeros(2))[1]
        fits.append(line(ends, w0 + w1 * ends, name, color))
        slopes.append(readout(f"Volcanoes' slope, {name.lower()}", w1))
    return Picture(
        "Your most likely lines",
        "In the first panel, each dot marks your best weights, and should sit on the peak of its "
        "curve: at the intercept 1.5 with equal noise, and at 2 when the middle point is measured "
        "twice as well. The volcanoes' stated errors should lower their slope from 12.99 to 11.92.",
        [
            panel(
                axis("Intercept, with the slope at 0.5", 0, 3.5),
                axis("Log-likelihood", -9, -3),
                scores,
                "The three points",
                span=2,
            ),
            panel(
                axis("Distance (1,000 km)", 0, 5),
                axis("Age (million years)", -5, 70),
                [
                    *fits,
                    sticks(distance, age - error, age + error, "± one stated error", "grey"),
                    dots(distance, age, "Volcanoes", size=3.5),
                ],
                "The volcanoes",
                span=2,
            ),
        ],
        [readout("Peak log-likelihood, unequal noise", peak), *slopes],
    )


LAB = Lab(my_likelihood, ("log_likelihood", "best_weights"), cases, SLIPS, picture, data)
