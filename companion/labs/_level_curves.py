"""Contours as the backdrop of a picture. They are traced in ``data``, and drawn in the page."""

import numpy as np
from numpy.typing import ArrayLike


def trace(x: np.ndarray, y: np.ndarray, heights: np.ndarray, levels: ArrayLike) -> np.ndarray:
    """A row for each point of the contours: its x, its y and the number of its curve.

    ``heights`` has a row for each y and a column for each x.
    """
    from matplotlib.figure import Figure

    found = Figure().add_subplot().contour(x, y, heights, levels)
    curves = [curve for level in found.allsegs for curve in level]
    return np.vstack([np.insert(curve, 2, n, axis=1) for n, curve in enumerate(curves)]).round(4)


def joined(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The x and the y of one line through the result of ``trace``, with NaN between its curves."""
    starts = np.flatnonzero(np.diff(points[:, 2])) + 1
    x, y, _ = np.insert(points, starts, np.nan, axis=0).T
    return x, y
