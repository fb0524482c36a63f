"""Chapter 20's lab: the linearised predictive, with the Jacobian found by nudging each weight."""

import numpy as np

from companion.labs import _networks
from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Picture, axis, bands, dots, line, panel, readout


def my_linearised(
    network: Function,
    mode: np.ndarray,
    inputs: np.ndarray,
    new_inputs: np.ndarray,
    prior_std: float,
    noise_std: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, and the standard deviation without and with the noise."""
    both = np.concatenate([inputs, new_inputs])  # (N + M,)
    outputs = network(both, mode)  # (N + M,)
    jacobian = np.zeros((len(both), len(mode)))  # (N + M, P)
    for j in range(len(mode)):
        nudged = mode.copy()
        nudged[j] += 1e-6
        jacobian[:, j] = (network(both, nudged) - outputs) / 1e-6
    Phi, Phi_new = jacobian[: len(inputs)], jacobian[len(inputs) :]

    alpha, beta = 1 / prior_std**2, 1 / noise_std**2
    precision = alpha * np.eye(len(mode)) + beta * Phi.T @ Phi  # (P, P)
    variance = np.sum(Phi_new @ np.linalg.inv(precision) * Phi_new, axis=1)  # (M,)

    mean = outputs[len(inputs) :]  # (M,)
    function_std, observation_std = np.sqrt(variance), np.sqrt(variance + 1 / beta)
    return mean, function_std, observation_std


SLIPS = {
    "nudges pile up": Slip(
        "Each nudge stays in place when you make the next, so a column of your Jacobian also holds "
        "the columns before it. `nudged = mode` is only a second name for the same array. Start "
        "from `mode.copy()` for each weight.",
        {"mode.copy()": "mode"},
    ),
    "no change seen": Slip(
        "Your Jacobian is all zeros. The usual cause is `nudged = mode`, which is only a second "
        "name for the same array, so that the nudge moves `mode` too. Start from `mode.copy()` for "
        "each weight.",
        {"nudged) - outputs": "nudged) - network(both, nudged)"},
    ),
    "all weights nudged": Slip(
        "You nudge all the weights at once, so every column of your Jacobian is the same. For "
        "column j, nudge weight j alone.",
        {"nudged[j] +=": "nudged +="},
    ),
    "change for slope": Slip(
        "Your Jacobian holds the changes in the outputs, which are tiny. A slope is that change "
        "divided by the size of the nudge.",
        {" / 1e-6": ""},
    ),
    "mean without its constant": Slip(
        "You take the features times the weights as the mean, as for a linear model. The tangent "
        "multiplies the features by w − ŵ, whose mean is zero. So the mean is the trained "
        "network's own output.",
        {"outputs[len(inputs) :]": "Phi_new @ mode"},
    ),
    "precision from the new inputs": Slip(
        "You build the precision from the Jacobian at the new inputs. Only the training rows have "
        "taught us anything, so Λ needs the Jacobian at `inputs`.",
        {"Phi.T @ Phi": "Phi_new.T @ Phi_new"},
    ),
    "transpose misplaced": Slip(
        "You form ΦΦᵀ, which has a row for each data point. The precision needs ΦᵀΦ, which has a "
        "row for each weight.",
        {"Phi.T @ Phi": "Phi @ Phi.T"},
    ),
    "prior not squared": Slip(
        "You take one over `prior_std` as the prior's precision. A precision is one over a "
        "variance, so square the standard deviation first.",
        {"prior_std**2": "prior_std"},
    ),
    "noise not squared": Slip(
        "You take one over `noise_std` as β. A precision is one over a variance, so square the "
        "standard deviation first.",
        {"noise_std**2": "noise_std"},
    ),
    "variances for precisions": Slip(
        "You build Λ from the variances of the prior and the noise. It needs their precisions, α "
        "and β, which are one over the variances.",
        {"alpha * np": "1 / alpha * np", "+ beta * ": "+ 1 / beta * "},
    ),
    "noise left out of the precision": Slip(
        "The noise precision β is missing from Λ. The Gauss–Newton matrix is βΦᵀΦ, so that noisy "
        "rows teach less.",
        {"+ beta * ": "+ "},
    ),
    "precision not inverted": Slip(
        "You put the precision Λ between the features, so more data would widen your band. The "
        "variance needs the covariance, Λ⁻¹.",
        {"np.linalg.inv(precision)": "precision"},
    ),
    "whole matrix": Slip(
        "You return a matrix, which has an entry for each pair of new inputs. The variances are on "
        "its diagonal, which `np.diag` picks out.",
        {"np.sum(Phi_new @": "(Phi_new @", "* Phi_new, axis=1)": "@ Phi_new.T)"},
    ),
    "noise left out": Slip(
        "The noise is left out of `observation_std`. Add its variance to that of the function.",
        {"variance + 1 / beta": "variance"},
    ),
    "precision added": Slip(
        "You add the noise's precision β to the function's variance. The noise's variance is 1/β.",
        {"variance + 1 / beta": "variance + beta"},
    ),
    "standard deviations added": Slip(
        "You add the standard deviations of the function and the noise. Add their variances, and "
        "then take the square root.",
        {"np.sqrt(variance + 1 / beta)": "np.sqrt(variance) + noise_std"},
    ),
}


def two_weights(inputs: np.ndarray, w: np.ndarray) -> np.ndarray:
    """the outputs c max(0, ax) of the network with w = (a, c)"""
    return w[1] * np.maximum(0, w[0] * inputs)


def cases() -> dict[str, Arguments]:
    three_points = {
        "network": two_weights,
        "mode": np.full(2, np.sqrt(1.2)),
        "inputs": np.array([0.0, 1.0, 2.0]),
        "new_inputs": np.array([3.0]),
        "prior_std": 1.0,
        "noise_std": 1.0,
    }
    # With as many points as weights, a misplaced transpose gives numbers and not an error.
    square = {
        "mode": np.array([0.5, 2.0]),
        "inputs": np.array([1.0, 3.0]),
        "new_inputs": np.array([2.0, 5.0]),
    }
    return {
        "the three points": three_points,
        "another prior and more noise": three_points | {"prior_std": 0.5, "noise_std": 3.0},
        "two points and two unequal weights": three_points | square,
        "eight points and two hidden units": {
            "network": _networks.network,
            "mode": np.array([1.0, -0.8, 0.3, 0.5, 1.5, -1.2, 0.4]),
            "inputs": np.array([-2.0, -1.5, -1.0, 0.0, 0.2, 1.0, 1.5, 2.0]),
            "new_inputs": np.array([-3.0, 0.5, 4.0]),
            "prior_std": 2.0,
            "noise_std": 0.5,
        },
    }


def data(seed: int = 0) -> Data:
    readings = _networks.crash()
    x, y, beta = _networks.standardised(readings)
    start = np.random.default_rng(seed).normal(0, 0.5, _networks.WEIGHT_COUNT)
    mode = _networks.climb(lambda w: _networks.slope_of_fit(w, x, y, beta) - w, start, 1000, 0.05)
    return readings | {"mode": mode}


def picture(predict: Function, crash: Data) -> Picture:
    times = np.linspace(0, 60, 121)
    x, _, beta = _networks.standardised(crash)
    new_x, scale = _networks.standardise(times, crash["x"]), crash["y"].std()
    results = predict(_networks.network, crash["mode"], x, new_x, 1.0, beta**-0.5)
    mean, function_std, observation_std = (scale * result for result in results)
    mean = mean + crash["y"].mean()
    marks = [
        *bands(times, mean, function_std, observation_std),
        line(times, mean, "The trained network"),
        dots(crash["x"], crash["y"], "Readings", size=4),
    ]
    return Picture(
        "Your linearised predictive for the crash",
        "The inner band should open between 20 and 30 ms, where the readings were withheld. At "
        "25 ms the function's standard deviation should be about twice its average at the "
        "readings. The band should jump at the network's bends, because the features do.",
        [panel(axis("Time (ms)", 0, 60), axis("Acceleration (g)", -200, 130), marks)],
        [
            readout("Function's std at 25 ms", function_std[50], 1, "g"),
            readout(
                "Its average at the readings",
                np.interp(crash["x"], times, function_std).mean(),
                1,
                "g",
            ),
        ],
    )


LAB = Lab(
    my_linearised, ("mean", "function_std", "observation_std"), cases, SLIPS, picture, data, 1e-4
)
