"""Chapter 17's lab: the Monte Carlo predictive of some drawn networks."""

from collections.abc import Callable

import numpy as np

from companion.labs import _networks
from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._network_draws import posterior_draws
from companion.labs._networks import NOISE_STD, crash, curve
from companion.labs._picture import Picture, axis, bands, dots, line, panel, readout


def my_predictive(
    network: Callable[[np.ndarray, np.ndarray], np.ndarray],
    draws: np.ndarray,
    inputs: np.ndarray,
    targets: np.ndarray,
    noise_std: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The predictive's mean, its variance, and its density at each target."""
    outputs = np.array([network(inputs, w) for w in draws])  # (S, N)
    mean = outputs.mean(axis=0)  # (N,)

    epistemic = np.mean((outputs - mean) ** 2, axis=0)  # (N,)
    variance = epistemic + noise_std**2  # (N,)

    exponents = -((targets - outputs) ** 2) / (2 * noise_std**2)  # (S, N)
    bells = np.exp(exponents) / np.sqrt(2 * np.pi * noise_std**2)  # (S, N)
    density = bells.mean(axis=0)  # (N,)
    return mean, variance, density


SLIPS = {
    "weights averaged": Slip(
        "You run one network, with the average of the drawn weights. A network is not linear in "
        "its weights, so that is not the average of the networks. Average their outputs.",
        {"for w in draws": "for w in [draws.mean(axis=0)]"},
    ),
    "wrong axis": Slip(
        "You average over the inputs, which leaves one number for each draw. Average over the "
        "draws, to get one for each input. If each draw has a row, that is `axis=0`.",
        {
            "outputs.mean(axis=0)": "outputs.mean(axis=1)",
            "np.mean((outputs - mean) ** 2, axis=0)": "outputs.var(axis=1)",
            "bells.mean(axis=0)": "bells.mean(axis=1)",
        },
    ),
    "noise left out": Slip(
        "Your `variance` is only the epistemic part, the variance of the outputs. A new target "
        "also has noise, so add σ².",
        {"epistemic + noise_std**2": "epistemic"},
    ),
    "noise not squared": Slip(
        "You add the noise's standard deviation to a variance. Square it first.",
        {"epistemic + noise_std**2": "epistemic + noise_std"},
    ),
    "stds added": Slip(
        "You add the two standard deviations, and square the total. For independent parts it is "
        "the variances that add.",
        {"epistemic + noise_std**2": "(np.sqrt(epistemic) + noise_std)**2"},
    ),
    "std of the outputs": Slip(
        "You add σ² to the standard deviation of the outputs. It must be added to their variance.",
        {"epistemic + noise_std**2": "np.sqrt(epistemic) + noise_std**2"},
    ),
    "divided by one less": Slip(
        "You divide the squared distances by S − 1, as when estimating a variance from a sample. "
        "The mixture gives each of its S bells the share 1/S, so its own variance divides by S.",
        {"np.mean((outputs - mean) ** 2, axis=0)": "outputs.var(axis=0, ddof=1)"},
    ),
    "one wide bell": Slip(
        "Your `density` is that of one Gaussian with the predictive's mean and variance. The "
        "predictive is a mixture, which can be lopsided or have several peaks. Give each draw "
        "its own bell, and average their heights.",
        {
            "bells.mean(axis=0)": "np.exp(-(targets - mean)**2 / (2 * variance))"
            " / np.sqrt(2 * np.pi * variance)"
        },
    ),
    "bells too wide": Slip(
        "You give each draw's bell the predictive's whole variance. The bells' centres already "
        "differ, so that counts the epistemic part twice. Each bell has only the noise's variance, "
        "σ².",
        {"(2 * noise_std**2)": "(2 * variance)", "np.pi * noise_std**2": "np.pi * variance"},
    ),
    "logarithms averaged": Slip(
        "You average the bells' logarithms, or their exponents, and so one bad draw can ruin the "
        "result. Take the exponential first, and average the heights themselves.",
        {"bells.mean(axis=0)": "np.exp(np.log(bells).mean(axis=0))"},
    ),
    "bells added": Slip(
        "You add up the bells, so your density has the area S. Divide by the number of draws.",
        {"bells.mean(axis=0)": "bells.sum(axis=0)"},
    ),
    "bells not normalised": Slip(
        "Your bells all have the height 1 at their centres. Divide by √(2πσ²), so that each has "
        "the area 1.",
        {" / np.sqrt(2 * np.pi * noise_std**2)": ""},
    ),
    "constant not squared": Slip(
        "You divide the bells by √(2πσ). It is the variance that goes under the root, so divide by "
        "√(2πσ²).",
        {"np.pi * noise_std**2": "np.pi * noise_std"},
    ),
    "half left out": Slip(
        "The ½ is missing from the bells' exponent, which is −(y − f)²/(2σ²).",
        {"/ (2 * noise_std**2)": "/ noise_std**2"},
    ),
    "brackets missing": Slip(
        "Your exponent is multiplied by σ², where it should be divided by it. Python reads `a / 2 "
        "* b` as `(a / 2) * b`, so put brackets round all of 2σ².",
        {"/ (2 * noise_std**2)": "/ 2 * noise_std**2"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(17)
    curve_a, curve_b = [1, 1, 0, -1.0, 2, -3, 1], [1, 1, 0, -1.5, 2, -6, 1]
    four = {
        "network": _networks.network,
        "draws": np.array([curve_a, curve_a, curve_a, curve_b]),
        "inputs": np.array([3.0]),
        "targets": np.array([1.0]),
        "noise_std": 1.0,
    }
    return {
        "three copies of curve A and one of B": four,
        "the same curves with less noise": four | {"noise_std": 0.5},
        "the same curves at four inputs": four
        | {"inputs": np.array([1.0, 1.5, 2.5, 3.0]), "targets": np.array([3.0, 3.5, 1.0, -2.0])},
        "curve A and its copy with the units swapped": four
        | {
            "draws": np.array([curve_a, [1, 1, -1, 0, -3, 2, 1]]),
            "inputs": np.array([0.0, 1.0, 2.0]),
            "targets": np.array([1.0, 3.0, 2.0]),
        },
        "ten networks of three units": four
        | {
            "draws": rng.normal(size=(10, 10)),
            "inputs": np.linspace(-2, 2, 5),
            "targets": rng.normal(size=5),
            "noise_std": 1.5,
        },
    }


def data() -> Data:
    return crash() | {"draws": posterior_draws().round(6)}


def picture(predictive: Function, given: Data) -> Picture:
    def network(times: np.ndarray, w: np.ndarray) -> np.ndarray:
        return curve(given, times, w)

    draws, times = given["draws"], np.arange(61.0)
    withheld = given["withheld_x"], given["withheld_y"]
    mean, variance, _ = predictive(network, draws, times, np.zeros(61), NOISE_STD)
    *_, density = predictive(network, draws, *withheld, NOISE_STD)
    epistemic_std = np.sqrt(np.maximum(variance - NOISE_STD**2, 0))
    return Picture(
        f"Your prediction for the crash, from {len(draws)} networks drawn by HMC",
        "The mean should follow the dive, and the function's band should be more than twice as "
        "wide in the middle of the gap as at 40 ms. The withheld readings should get a log score "
        "between −5.6 and −4.9. The grey curves are six of the networks.",
        [
            panel(
                axis("Time after impact (ms)", 0, 60),
                axis("Acceleration (g)", -160, 110),
                [
                    *bands(times, mean, epistemic_std, np.sqrt(variance)),
                    *(line(times, network(times, w), "Draws", "grey", 0.7) for w in draws[::25]),
                    line(times, mean, "Your mean"),
                    dots(given["x"], given["y"], "Readings", size=4),
                    dots(*withheld, "Withheld", "red", 4),
                ],
            )
        ],
        [
            readout("Function's standard deviation at 25 ms", epistemic_std[25], 0, "g"),
            readout("At 40 ms", epistemic_std[40], 0, "g"),
            readout("Log score in the gap", np.mean(np.log(density)), 1, "nats"),
        ],
    )


LAB = Lab(my_predictive, ("mean", "variance", "density"), cases, SLIPS, picture, data)
