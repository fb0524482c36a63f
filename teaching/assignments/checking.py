"""Compare one answer with what is expected. Every test file begins with a copy of this file."""

from collections.abc import Callable
from typing import Any

import numpy as np


def compare(notebook: dict[str, Any], case: dict[str, Any]) -> None:
    """Raise an AssertionError that says what is wrong, unless the notebook passes this case."""
    name, expression = case["name"], case["expression"]
    if notebook.get(name, ...) is ...:
        raise AssertionError(f"{name} has no value yet. Fill in its cell, and run it.")
    inputs = {key: np.array(v) if isinstance(v, list) else v for key, v in case["inputs"].items()}
    found = _returning(notebook[name], name) if inputs else notebook[name]
    got = eval(expression, {"np": np, name: found, **inputs})

    if case["options"]:
        got = got.item() if isinstance(got, np.generic) else got
        got = got.strip() if isinstance(got, str) else got
        if np.ndim(got) != 0 or not any(_same(got, option) for option in case["options"]):
            raise AssertionError(f"{name} should be one of {case['options']}, but it is {got!r}.")
        if case["expected"] is not None and not _same(got, case["expected"]):
            raise AssertionError(f"{name} = {got!r} is not right. A hint: {case['hint']}")
        return

    got = _numbers(got, expression, tuple(case["shape"]))
    if case["expected"] is None or _close(got, case["expected"], case):
        return
    if case["points"] == 0:
        given = ", ".join(f"{key} = {value}" for key, value in case["inputs"].items())
        raise AssertionError(
            f"With {given},\n{expression} should be\n{np.array(case['expected']).round(5)}\n"
            f"but yours is\n{got.round(5)}"
        )
    slips = [text for text, value in case["slips"].items() if _close(got, value, case)]
    reason = slips[0] if slips else f"A hint: {case['hint']}"
    raise AssertionError(f"{expression} is not right. {reason}")


def _returning(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        result = function(*arguments)
        if result is None or result is ...:
            raise AssertionError(f"{name} returns nothing yet. Does it end with `return`?")
        return result

    return call


def _numbers(got: Any, expression: str, shape: tuple[int, ...]) -> np.ndarray:
    wanted = f"an array of numbers with the shape {shape}" if shape else "a single number"
    try:
        array = np.asarray(got, dtype=float)
    except (TypeError, ValueError):
        raise AssertionError(f"{expression} should be {wanted}, but it is {got!r:.80}.") from None
    if array.shape != shape and (shape or array.size != 1):
        raise AssertionError(f"{expression} should be {wanted}, but its shape is {array.shape}.")
    if np.isnan(array).any():
        raise AssertionError(f"{expression} should be {wanted}, but it holds None or nan.")
    return array.reshape(shape)


def _same(got: Any, option: Any) -> bool:
    if isinstance(got, str) or isinstance(option, str):
        return str(got).lower() == str(option).lower()
    return got is not None and bool(np.isclose(got, option))


def _close(got: np.ndarray, expected: Any, case: dict[str, Any]) -> bool:
    return bool(np.allclose(got, expected, rtol=case["relative"], atol=case["absolute"]))
