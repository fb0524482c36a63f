"""Exact arithmetic for the answers, and the TeX in which a paper shows a number."""

from collections.abc import Iterable
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np

Values = SimpleNamespace
"""A question's numbers, under the names by which its text calls them."""

REACH = 1.96
"""The standard deviations to each side of a Gaussian's mean that hold 95% of it."""


def exact(entries: Any) -> np.ndarray:
    """A vector or a matrix of fractions."""
    return np.frompyfunc(Fraction, 1, 1)(np.array(entries, dtype=object))


def determinant(matrix: np.ndarray) -> Fraction:
    (a, b), (c, d) = matrix
    return a * d - b * c


def adjugate(matrix: np.ndarray) -> np.ndarray:
    """The inverse of a 2 × 2 matrix, before it is divided by the determinant."""
    (a, b), (c, d) = matrix
    return exact([[d, -b], [-c, a]])


def inverse(matrix: np.ndarray) -> np.ndarray:
    return adjugate(matrix) / determinant(matrix)


def are_short(numbers: Iterable[Fraction], places: int = 2) -> bool:
    """Whether so many decimal places write all of these numbers exactly."""
    return all(10**places % Fraction(number).denominator == 0 for number in numbers)


def tex(value: Any) -> str:
    """Fractions are shown exactly, floats to three places, and vectors as columns."""
    if isinstance(value, np.ndarray):
        rows = (" & ".join(map(tex, row)) for row in value.reshape(len(value), -1))
        return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}"
    if isinstance(value, float):
        return f"{value:z.3f}"
    if not isinstance(value, Fraction) or value.denominator == 1:
        return str(value)
    if are_short([value], places=4):
        return f"{float(value):.4f}".rstrip("0")
    return rf"{'-' if value < 0 else ''}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"


def bracketed(value: Any) -> str:
    """A number that is to follow an operator or be squared."""
    return f"({tex(value)})" if value < 0 else tex(value)


def signed(value: Any) -> str:
    """A term of a sum, with its sign."""
    return f"{'-' if value < 0 else '+'} {tex(abs(value))}"


def result(value: Fraction) -> str:
    """A final answer: exact, and also in decimals if it is shown as a fraction."""
    return tex(value) if are_short([value], 4) else rf"{tex(value)} \approx {tex(float(value))}"


def row(values: Iterable[Any]) -> str:
    return f"({', '.join(map(tex, values))})"


def cells(values: Iterable[Any]) -> str:
    """The cells of one row of a Markdown table."""
    return " | ".join(f"${tex(value)}$" for value in values)
