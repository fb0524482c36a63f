"""Chapter 19's lab: Monte Carlo dropout's prediction, from a trained network's hidden units."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._networks import climb, slope_of_fit
from companion.labs._picture import Picture, axis, bands, dots, line, panel, readout

RATE, NOISE_STD = 0.1, 0.2
COPIES = {"The ten points": 1, "A thousand copies of each": 1000}


def my_mc_dropout(
    units: np.ndarray,
    weights: np.ndarray,
    bias: float,
    rate: float,
    uniforms: np.ndarray,
    noise_std: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, and the standard deviation without and with the noise."""
    coins = uniforms >= rate  # (S, J)
    masks = coins / (1 - rate)  # (S, J)
    outputs = (masks * weights) @ units.T + bias  # (S, N)

    mean = outputs.mean(axis=0)  # (N,)
    variance = outputs.var(axis=0)  # (N,)
    function_std = np.sqrt(variance)
    observation_std = np.sqrt(variance + noise_std**2)
    return mean, function_std, observation_std


SLIPS = {
    "coins reversed": Slip(
        "You keep a unit when its number is below the rate. The rate δ is the probability of being "
        "dropped, so keep the units whose numbers are at least δ.",
        {"uniforms >= rate": "uniforms < rate"},
    ),
    "survivors not scaled": Slip(
        "The units that survive are not scaled up, so the outputs shrink as the rate rises. Divide "
        "the coins by 1 − δ, which gives each entry of the mask a mean of 1.",
        {"coins / (1 - rate)": "coins"},
    ),
    "divided by the rate": Slip(
        "You divide the coins by the rate δ. Divide by the probability of being kept, 1 − δ. The "
        "two agree only at a rate of one half.",
        {"coins / (1 - rate)": "coins / rate"},
    ),
    "survivors scaled down": Slip(
        "You multiply the coins by 1 − δ. The survivors have to make up for the missing units, so "
        "divide by it.",
        {"coins / (1 - rate)": "coins * (1 - rate)"},
    ),
    "brackets missing": Slip(
        "You compare the numbers with δ/(1 − δ), because Python divides before it compares. Put "
        "brackets round the comparison, and divide its result by 1 − δ.",
        {"uniforms >= rate": "uniforms >= rate / (1 - rate)", "coins / (1 - rate)": "coins"},
    ),
    "bias left out": Slip(
        "The output's bias is left out. Dropout never touches it, so add it to every output.",
        {" + bias": ""},
    ),
    "bias added for each unit": Slip(
        "You add the bias once for each unit. It belongs to the output, so add up the units first, "
        "and then add it once.",
        {" + bias": " + len(weights) * bias"},
    ),
    "transpose missing": Slip(
        "A transpose is missing. `units` has a row for each input, so your product adds up over "
        "the inputs, where it should add up over the units. Use `units.T`.",
        {"units.T": "units"},
    ),
    "averaged over the inputs": Slip(
        "You average over the inputs, and get one result for each mask. Average over the masks, "
        "which is the other axis, to get one result for each input.",
        {"mean(axis=0)": "mean(axis=1)", "var(axis=0)": "var(axis=1)"},
    ),
    "divided by S − 1": Slip(
        "You divide the squared distances by S − 1. The mixture gives each of its S outputs the "
        "probability 1/S, so its variance divides by S.",
        {"var(axis=0)": "var(axis=0, ddof=1)"},
    ),
    "error of the mean": Slip(
        "You divide the outputs' variance by S, which gives the Monte Carlo error of their mean. "
        "We want the spread of the outputs themselves, and more masks do not shrink that.",
        {"var(axis=0)": "var(axis=0) / len(masks)"},
    ),
    "noise left out": Slip(
        "The noise is left out of `observation_std`. The masked outputs are values of the "
        "function, and a new target has the noise's variance as well.",
        {" + noise_std**2": ""},
    ),
    "noise not squared": Slip(
        "You add the noise's standard deviation to a variance. Square it first.",
        {"noise_std**2": "noise_std"},
    ),
    "standard deviations added": Slip(
        "You add the two standard deviations. It is the variances of independent terms that add, "
        "so add the squares and then take the square root.",
        {"np.sqrt(variance + noise_std**2)": "function_std + noise_std"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(19)
    four_masks = {
        "units": np.array([[1.0, 3.0]]),
        "weights": np.array([1, 2 / 3]),
        "bias": 0.0,
        "rate": 0.5,
        "uniforms": np.array([[0.1, 0.3], [0.7, 0.4], [0.15, 0.9], [0.6, 0.8]]),
        "noise_std": 1.0,
    }
    # With as many inputs as units, a lost transpose gives numbers and not an error.
    two_inputs = {"units": np.array([[1.0, 3.0], [1.0, 0.5]]), "bias": 10.0, "noise_std": 2.0}
    return {
        "the two units and four masks": four_masks,
        "the same units at a lower rate": four_masks | {"rate": 0.2},
        "two inputs, a bias and more noise": four_masks | two_inputs,
        "five inputs, six units and forty masks": {
            "units": np.maximum(0, rng.normal(0.5, 1, size=(5, 6))),
            "weights": rng.normal(size=6),
            "bias": -1.5,
            "rate": 0.3,
            "uniforms": rng.random((40, 6)),
            "noise_std": 0.4,
        },
    }


def trained(x: np.ndarray, y: np.ndarray, copies: int, seed: int) -> np.ndarray:
    """The weights of 16 units, trained on the exact average over the masks, with α = 1."""
    beta = copies / NOISE_STD**2

    def gradient(w: np.ndarray) -> np.ndarray:
        a, b, c = w[:-1].reshape(3, -1)
        units = np.maximum(0, np.outer(x, a) + b)
        penalty = np.r_[c**2 * (x @ units), c**2 * units.sum(0), c * (units**2).sum(0), 0]
        return slope_of_fit(w, x, y, beta) - beta * RATE / (1 - RATE) * penalty - w

    return climb(gradient, np.random.default_rng(seed).normal(0, 0.5, 49), 600)


def data(seed: int = 0) -> Data:
    from companion.figures import interactive

    x, y = np.transpose(interactive.dropout_rate().state["points"])
    return {"x": x, "y": y, "weights": np.array([trained(x, y, n, seed) for n in COPIES.values()])}


def picture(predict: Function, given: Data) -> Picture:
    grid = np.linspace(-3, 3, 41)
    uniforms = np.random.default_rng(0).random((200, 16))
    panels, readouts = [], []
    for (title, copies), w in zip(COPIES.items(), given["weights"], strict=True):
        a, b, c = w[:-1].reshape(3, -1)
        units = np.maximum(0, np.outer(grid, a) + b)
        mean, function_std, observation_std = predict(units, c, w[-1], RATE, uniforms, NOISE_STD)
        marks = [
            *bands(grid, mean, function_std, observation_std),
            line(grid, mean, "Mean"),
            dots(given["x"], given["y"], "Points"),
        ]
        panels.append(panel(axis("Input x", -3, 3), axis("Target y", -3, 3), marks, title, span=2))
        at_points = np.interp(given["x"], grid, function_std).mean()
        readouts.append(readout(f"Dropout's std at the points, {10 * copies:,} rows", at_points))
    return Picture(
        "Your Monte Carlo dropout, for networks trained at a rate of 0.1",
        "The inner band should stay open when there are a thousand copies of each point, although "
        "a posterior's would close. In both panels it should be narrowest in the gap, where there "
        "are no data at all.",
        panels,
        readouts,
    )


LAB = Lab(my_mc_dropout, ("mean", "function_std", "observation_std"), cases, SLIPS, picture, data)
