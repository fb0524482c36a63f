"""The parts of a lab's picture, which the live figures' code draws."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

Color = Literal["blue", "red", "green", "pink", "orange", "sky", "ink", "grey"]
Mark = dict[str, Any]
Z95 = 1.959964


def axis(label: str, low: float, high: float, log: bool = False) -> dict[str, Any]:
    """An axis. Its range should not depend on the reader's results, which may be anything."""
    return {"label": label, "range": [float(low), float(high)], "log": log}


def panel(
    x: dict[str, Any], y: dict[str, Any], marks: list[Mark], title: str = "", span: int = 4
) -> dict[str, Any]:
    """Marks on a pair of axes, drawn in order. ``span`` is its share of a row, which holds 4."""
    return {"x": x, "y": y, "marks": marks, "title": title, "span": span}


def line(
    x: ArrayLike,
    y: ArrayLike,
    label: str = "",
    color: Color = "blue",
    size: float = 2,
    opacity: float = 1,
    dashed: bool = False,
) -> Mark:
    """A line, which NaN breaks. Marks with one label share one entry of the legend."""
    return _mark("line", x, y, label=label, color=color, size=size, opacity=opacity, dashed=dashed)


def reference(x: ArrayLike, y: ArrayLike, label: str) -> Mark:
    """The dashed line of whatever the reader's result is compared with."""
    return line(x, y, label, "ink", 1.2, dashed=True)


def dots(
    x: ArrayLike,
    y: ArrayLike,
    label: str = "",
    color: Color = "ink",
    size: float = 5,
    opacity: float = 1,
) -> Mark:
    return _mark("dots", x, y, label=label, color=color, size=size, opacity=opacity)


def band(
    x: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    label: str = "",
    color: Color = "blue",
    opacity: float = 0.25,
) -> Mark:
    """The area between two curves."""
    x, low, high = np.broadcast_arrays(x, low, high)
    outline = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
    return _mark("area", *outline, label=label, color=color, opacity=opacity)


def bands(
    x: ArrayLike, mean: np.ndarray, function_std: np.ndarray, observation_std: np.ndarray
) -> list[Mark]:
    """The 95% bands of a new observation and of the function, as the live figures show them."""
    outer, inner = Z95 * observation_std, Z95 * function_std
    return [
        band(x, mean - outer, mean + outer, "95%: new observation, with noise", opacity=0.15),
        band(x, mean - inner, mean + inner, "95%: function, no noise", opacity=0.3),
    ]


def bars(edges: ArrayLike, heights: ArrayLike, label: str = "", color: Color = "blue") -> Mark:
    """A histogram, which has one more edge than it has heights."""
    return band(np.repeat(edges, 2)[1:-1], 0, np.repeat(heights, 2), label, color, 0.45)


def sticks(
    x: ArrayLike, low: ArrayLike, high: ArrayLike, label: str = "", color: Color = "blue"
) -> Mark:
    """A vertical line at each x, as for residuals or intervals."""
    x, low, high, gap = np.broadcast_arrays(x, low, high, np.nan)
    return line(np.column_stack([x, x, gap]), np.column_stack([low, high, gap]), label, color, 1.2)


def ellipse(mean: np.ndarray, covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The x and the y of the curve that holds 95% of a Gaussian in the plane."""
    angles = np.linspace(0, 2 * np.pi, 73)
    circle = np.sqrt(-2 * np.log(0.05)) * np.array([np.cos(angles), np.sin(angles)])
    x, y = mean[:, None] + np.linalg.cholesky(covariance) @ circle
    return x, y


def readout(label: str, value: float, decimals: int = 2, unit: str = "") -> dict[str, Any]:
    """A number to be shown under the panels."""
    return {"label": label, "value": _numbers(value)[0], "decimals": decimals, "unit": unit}


@dataclass(frozen=True)
class Picture:
    """Panels and readouts. ``notice`` says what they show if the reader's function is right."""

    title: str
    notice: str
    panels: list[dict[str, Any]]
    readouts: list[dict[str, Any]] = field(default_factory=list)

    def specification(self) -> dict[str, Any]:
        """What the live figures' element needs in order to draw it."""
        return {
            "title": self.title,
            "description": "A picture drawn from the results of your function.",
            "notice": self.notice,
            "given": {"panels": self.panels, "readouts": self.readouts},
        }


def _numbers(values: ArrayLike) -> list[float | None]:
    """JSON has no NaN or infinity."""
    flat = np.asarray(values, dtype=float).ravel()
    return np.where(np.isfinite(flat), flat, None).tolist()  # type: ignore[call-overload]


def _mark(kind: str, x: ArrayLike, y: ArrayLike, **look: Any) -> Mark:
    x, y = np.broadcast_arrays(x, y)
    return {"kind": kind, "x": _numbers(x), "y": _numbers(y), **look}
