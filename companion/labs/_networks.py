"""The small network that several labs share, which is chapter 17's, and the crash that it fits.

It has one input and one hidden layer of hinges. Its weights are listed in one vector: first the
input weights, then the biases, then the output weights, and last the output's bias.
"""

from collections.abc import Callable

import numpy as np

from companion.labs._lab import Data

WEIGHT_COUNT = 61  # for 20 hidden units
NOISE_STD = 23.0  # in g


def require_one_vector(w: np.ndarray) -> None:
    """Refuse a whole table of draws, which could otherwise give numbers that mean nothing."""
    if np.ndim(w) != 1:
        raise ValueError(
            f"The weights must be one vector, but they have the shape {np.shape(w)}. "
            "Loop over the draws, and pass one at a time."
        )


def network(inputs: np.ndarray, w: np.ndarray) -> np.ndarray:
    """the outputs of a network of hinges with the weights w"""
    require_one_vector(w)
    a, b, c = w[:-1].reshape(3, -1)
    return w[-1] + np.maximum(0, np.outer(inputs, a) + b) @ c


def slope_of_fit(w: np.ndarray, inputs: np.ndarray, targets: np.ndarray, beta: float) -> np.ndarray:
    """The gradient of these rows' log-likelihood, for the noise precision ``beta``."""
    require_one_vector(w)
    a, b, c = w[:-1].reshape(3, -1)
    hidden = np.maximum(0, inputs[:, None] * a + b)  # (N, J)
    pull = beta * (targets - w[-1] - hidden @ c)  # (N,)
    active = (hidden > 0).astype(float)
    for_a, for_b = c * ((pull * inputs) @ active), c * (pull @ active)
    return np.concatenate([for_a, for_b, pull @ hidden, [pull.sum()]])


def climb(
    gradient: Callable[[np.ndarray], np.ndarray], start: np.ndarray, steps: int, rate: float = 0.04
) -> np.ndarray:
    """Where Adam ends, going uphill with a learning rate that falls from ``rate`` to zero."""
    position, average, square = start, np.zeros_like(start), np.zeros_like(start)
    for step in range(1, steps + 1):
        slope = gradient(position)
        average = 0.9 * average + 0.1 * slope
        square = 0.99 * square + 0.01 * slope**2
        size = np.sqrt(square / (1 - 0.99**step)) + 1e-8
        position = position + rate * (1 - step / steps) / (1 - 0.9**step) * average / size
    return position


def standardise(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    return (values - like.mean()) / like.std()


def crash() -> Data:
    """The readings in ms and g, and those withheld from the gap. For use in a lab's ``data``."""
    from companion import datasets

    everything, kept = datasets.mcycle(), datasets.mcycle(gap=(20, 30))
    withheld = everything.take((everything.x > 20) & (everything.x < 30))
    return {"x": kept.x, "y": kept.y, "withheld_x": withheld.x, "withheld_y": withheld.y}


def standardised(readings: Data) -> tuple[np.ndarray, np.ndarray, float]:
    """The crash's inputs, its targets and its noise precision, on the network's scale."""
    x, y = readings["x"], readings["y"]
    return standardise(x, x), standardise(y, y), (y.std() / NOISE_STD) ** 2


def curve(readings: Data, times: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The network's outputs in g, at times in ms."""
    x, y = readings["x"], readings["y"]
    return y.mean() + y.std() * network(standardise(times, x), w)
