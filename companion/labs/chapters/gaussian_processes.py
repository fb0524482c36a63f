"""Chapter 7's lab: a Gaussian process's prediction, with a prior mean and with both its bands."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Picture, axis, bands, dots, line, panel, readout
from companion.labs._processes import Kernel, line_kernel, squared_exponential


def my_gp_prediction(
    kernel: Kernel,
    inputs: np.ndarray,
    targets: np.ndarray,
    new_inputs: np.ndarray,
    noise_std: float,
    prior_mean: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, and the standard deviations without and with the noise."""
    noise_covariance = noise_std**2 * np.eye(len(inputs))  # (N, N)
    Sigma_y = kernel(inputs, inputs) + noise_covariance  # (N, N)
    K_star = kernel(new_inputs, inputs)  # (N*, N)
    multipliers = np.linalg.solve(Sigma_y, K_star.T).T  # (N*, N)

    mean = prior_mean + multipliers @ (targets - prior_mean)  # (N*,)

    prior_variance = np.diag(kernel(new_inputs, new_inputs))  # (N*,)
    explained = np.diag(multipliers @ K_star.T)  # (N*,)
    variance = prior_variance - explained  # (N*,)
    function_std = np.sqrt(variance)
    observation_std = np.sqrt(variance + noise_std**2)
    return mean, function_std, observation_std


SLIPS = {
    "noise left out": Slip(
        "You solve with K alone, which treats the targets as exact values of the function. Their "
        "covariance is K + σ²I.",
        {" + noise_covariance": ""},
    ),
    "noise not squared": Slip(
        "You add σ to the diagonal of K. A covariance matrix holds variances, so add σ².",
        {"noise_std**2 * np.eye": "noise_std * np.eye"},
    ),
    "noise on every entry": Slip(
        "You add σ² to every entry of K, which says that all the targets share one noise. Each "
        "has its own, so multiply σ² by `np.eye(len(inputs))`.",
        {" * np.eye(len(inputs))": ""},
    ),
    "inverted by entry": Slip(
        "Dividing by a matrix, or raising it to the power −1, works on each entry alone. Use "
        "`np.linalg.solve` or `np.linalg.inv`.",
        {"np.linalg.solve(Sigma_y, K_star.T).T": "K_star @ (1 / Sigma_y)"},
    ),
    "arguments swapped": Slip(
        "Your K* has a row for each observed input. It needs a row for each new input, so it is "
        "`kernel(new_inputs, inputs)`.",
        {"kernel(new_inputs, inputs)": "kernel(inputs, new_inputs)"},
    ),
    "prior mean not subtracted": Slip(
        "The prior mean is not subtracted from the targets. The theorem is for a mean of zero, so "
        "it applies to what is left after the subtraction.",
        {"(targets - prior_mean)": "targets"},
    ),
    "prior mean not added back": Slip(
        "The prior mean is not added to the prediction, so far from the data your curve returns "
        "to zero.",
        {"prior_mean + ": ""},
    ),
    "prior variance of one": Slip(
        "You take the prior variance at a new input to be 1. It is k(x*, x*), which depends on "
        "the kernel.",
        {"np.diag(kernel(new_inputs, new_inputs))": "1"},
    ),
    "explained part added": Slip(
        "You add the part that the data explain to the prior variance. Data can only reduce a "
        "Gaussian's variance, so subtract it.",
        {"prior_variance - explained": "prior_variance + explained"},
    ),
    "variances returned": Slip(
        "You return variances. The standard deviations are their square roots.",
        {"np.sqrt(variance)": "variance", "np.sqrt(variance + ": "(variance + "},
    ),
    "standard deviations added": Slip(
        "You add the noise's standard deviation to the function's. It is variances that add, so "
        "add σ² before you take the square root.",
        {"np.sqrt(variance + noise_std**2)": "function_std + noise_std"},
    ),
    "noise not squared in the observation": Slip(
        "For a new observation, you add σ to the function's variance. The noise's variance is σ².",
        {"variance + noise_std**2": "variance + noise_std"},
    ),
    "noise left out of the observation": Slip(
        "Your two standard deviations are the same. A new observation has noise of its own, "
        "which adds σ² to the function's variance.",
        {"np.sqrt(variance + noise_std**2)": "function_std"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(7)
    three_points = {
        "kernel": line_kernel,
        "inputs": np.array([0.0, 1.0, 2.0]),
        "targets": np.array([1.0, 3.0, 2.0]),
        "new_inputs": np.array([3.0]),
        "noise_std": 1.0,
        "prior_mean": 0.0,
    }
    # With as many new inputs as old ones, a lost transpose gives numbers and not an error.
    smooth = {"kernel": squared_exponential(1, 2), "new_inputs": np.array([0.5, 3.0, 8.0])}
    return {
        "the three points": three_points,
        "the three points with more noise": three_points | {"noise_std": 2.0},
        "a smooth curve and three new inputs": three_points | smooth | {"noise_std": 0.5},
        "the same curve with a prior mean": three_points | smooth | {"prior_mean": 5.0},
        "eight points in no order": {
            "kernel": squared_exponential(0.8, 3),
            "inputs": rng.permutation(8).astype(float),
            "targets": rng.normal(20, 3, size=8),
            "new_inputs": np.array([6.5, -1.0, 2.4, 9.0, 0.5]),
            "noise_std": 0.7,
            "prior_mean": 20.0,
        },
    }


def data() -> Data:
    from companion import datasets

    crash = datasets.mcycle()
    return {"time": crash.x, "acceleration": crash.y}


def picture(predict: Function, crash: Data) -> Picture:
    time, acceleration = crash["time"], crash["acceleration"]
    new_times = np.arange(91.0)
    mean, function_std, observation_std = predict(
        squared_exponential(5, 50), time, acceleration, new_times, 23.0, 0.0
    )
    marks = [
        *bands(new_times, mean, function_std, observation_std),
        line(new_times, mean, "Mean"),
        dots(time, acceleration, "Readings", size=4),
    ]
    return Picture(
        "Your Gaussian process for the crash",
        "At 20 ms the function should be −115.2 ± 5.9 g. After the last reading the mean should "
        "return to zero, and the bands should widen and then level off, where the function's "
        "standard deviation reaches the amplitude of 50 g.",
        [panel(axis("Time (ms)", 0, 90), axis("Acceleration (g)", -175, 185), marks)],
        [
            readout("Mean at 20 ms", mean[20], 1, "g"),
            readout("Function's std at 20 ms", function_std[20], 1, "g"),
            readout("Mean at 80 ms", mean[80], 1, "g"),
            readout("Function's std at 80 ms", function_std[80], 1, "g"),
        ],
    )


LAB = Lab(
    my_gp_prediction,
    ("mean", "function_std", "observation_std"),
    cases,
    SLIPS,
    picture,
    data,
    tolerance=1e-4,  # so that the chapter's jitter does no harm
)
