"""A sparse Gaussian process as a linear model plus a remainder, for the labs on the flights."""

from dataclasses import dataclass

import numpy as np

from companion.labs._processes import Kernel


@dataclass(frozen=True)
class Whitening:
    """The features that a kernel and some inducing points give, whose weights are whitened."""

    kernel: Kernel
    inducing: np.ndarray

    def features(self, inputs: np.ndarray) -> np.ndarray:
        factor = np.linalg.cholesky(self.kernel(self.inducing, self.inducing))
        return np.linalg.solve(factor, self.kernel(self.inducing, inputs)).T

    def predict(
        self, mean: np.ndarray, covariance: np.ndarray, inputs: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The function's mean and standard deviation at each input, under this q of the weights."""
        Phi = self.features(inputs)
        remainder = np.diag(self.kernel(inputs, inputs)) - np.sum(Phi**2, axis=1)
        return Phi @ mean, np.sqrt(np.sum(Phi @ covariance * Phi, axis=1) + remainder)
