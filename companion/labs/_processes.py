"""The pieces of a Gaussian process that several labs share. An input is one number."""

from collections.abc import Callable

import numpy as np

# From inputs of shapes (A,) and (B,) to their kernel matrix, of shape (A, B).
Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def squared_exponential(length_scale: float, amplitude: float) -> Kernel:
    """That kernel, with a docstring that gives its settings in a check's report."""

    def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        lags = np.subtract.outer(first, second)
        return amplitude**2 * np.exp(-(lags**2) / (2 * length_scale**2))

    kernel.__doc__ = f"squared-exponential, length scale {length_scale:g}, amplitude {amplitude:g}"
    return kernel


def line_kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """the kernel of a random line, 1 + xx′"""
    return 1 + np.multiply.outer(first, second)


def predict(
    kernel: Kernel,
    inputs: np.ndarray,
    targets: np.ndarray,
    new_inputs: np.ndarray,
    noise_std: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior mean and variance of the function at each new input, without noise."""
    cross = kernel(inputs, new_inputs)  # (N, N*)
    multipliers = np.linalg.solve(
        kernel(inputs, inputs) + noise_std**2 * np.eye(len(inputs)), cross
    )
    explained = np.sum(multipliers * cross, axis=0)
    return targets @ multipliers, np.diag(kernel(new_inputs, new_inputs)) - explained
