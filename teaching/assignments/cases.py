"""What a seed decides about an assignment: its printed numbers, its data and its test cases."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

# Students are asked for four significant figures, which are right to within half of this.
RELATIVE_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Case:
    """One test of the variable or function `name`. It is public if it is worth no points."""

    name: str
    expression: str
    expected: Any
    points: int
    hint: str
    inputs: dict[str, Any] = field(default_factory=dict)
    shape: tuple[int, ...] = ()
    options: Sequence[Any] = ()
    slips: dict[str, Any] = field(default_factory=dict)
    relative: float = RELATIVE_TOLERANCE
    absolute: float = 0.0


@dataclass(frozen=True)
class Problem:
    """One assignment under one seed.

    `values` fill the gaps in the notebook's source, `tables` become CSV files, and `questions`
    holds the test cases of each question in turn.
    """

    values: dict[str, Any]
    tables: dict[str, dict[str, Array]]
    questions: list[list[Case]]

    @property
    def cases(self) -> list[Case]:
        return [case for question in self.questions for case in question]


class IllPosed(Exception):
    """These numbers would make a question unfair, so others must be drawn."""


def require(condition: bool | np.bool_) -> None:
    """Reject the numbers drawn so far, unless the condition holds."""
    if not condition:
        raise IllPosed


def clear_winner(scores: ArrayLike, margin: float) -> int:
    """The index of the highest score, which must lead all others by `margin`."""
    second, first = np.sort(np.ravel(scores))[-2:]
    require(first - second > margin)
    return int(np.argmax(scores))


def pick(rng: np.random.Generator, *options: Any) -> Any:
    """One of the options, at random."""
    return options[rng.integers(len(options))]


def between(rng: np.random.Generator, low: float, high: float, decimals: int = 0) -> Any:
    """A random number that can be printed in full: an int, if it has no decimals."""
    return round(rng.uniform(low, high), decimals or None)


def answer(
    name: str,
    expected: ArrayLike,
    points: int,
    hint: str,
    slips: dict[str, Any] | None = None,
    within: float | None = None,
) -> list[Case]:
    """A number or an array, with a public test of its shape alone.

    `slips` maps a message to the wrong value that it explains. `within` is an absolute tolerance,
    for answers that are estimated and not calculated.
    """
    case = Case(name, name, expected, points, hint, shape=np.shape(expected), slips=slips or {})
    if within is None:
        case = replace(case, absolute=_floor(expected))
    else:
        case = replace(case, relative=0.0, absolute=within)
    return [Case(name, name, None, 0, "", shape=case.shape), case]


def choice(name: str, expected: Any, options: Sequence[Any], points: int, hint: str) -> list[Case]:
    """One of several options, with a public test that it is among them."""
    return [
        Case(name, name, None, 0, "", options=list(options)),
        Case(name, name, expected, points, hint, options=list(options)),
    ]


class Function:
    """A function to be written, which must agree with `reference` and have its name.

    The tests call it with the reference's arguments, or evaluate `expression` if there is one.
    Only the inputs and the results go into the test files, and never the reference.
    """

    def __init__(
        self, reference: Callable[..., Any], expression: str = "", inputs: Sequence[str] = ()
    ) -> None:
        self.reference = reference
        self.name = reference.__name__
        self.inputs = inputs or list(inspect.signature(reference).parameters)
        self.expression = expression or f"{self.name}({', '.join(self.inputs)})"

    def example(self, *arguments: Any) -> list[Case]:
        """A public worked case, with one test for each result that the function returns."""
        result = self._evaluate(self.expression, arguments)
        parts = range(len(result)) if isinstance(result, tuple) else [None]
        return [case for part in parts for case in self.trial(0, "", *arguments, part=part)]

    def trial(self, points: int, hint: str, *arguments: Any, part: Any = None) -> list[Case]:
        """A hidden case. `part` is an index into the result, to give credit for that part."""
        expression = self.expression if part is None else f"{self.expression}[{part}]"
        expected = self._evaluate(expression, arguments)
        inputs = dict(zip(self.inputs, arguments, strict=True))
        case = Case(self.name, expression, expected, points, hint, inputs, np.shape(expected))
        return [replace(case, absolute=_floor(expected))]

    def _evaluate(self, expression: str, arguments: Sequence[Any]) -> Any:
        arrays = [np.array(value) if isinstance(value, list) else value for value in arguments]
        inputs = dict(zip(self.inputs, arrays, strict=True))
        return eval(expression, {"np": np, self.name: self.reference, **inputs})


def functions(*references: Callable[..., Any]) -> list[Function]:
    return [Function(reference) for reference in references]


def _floor(expected: ArrayLike) -> float:
    """An absolute tolerance, so that an entry near zero may carry the others' rounding errors."""
    sizes = np.abs(np.asarray(expected, dtype=float))
    return 1e-9 + 1e-5 * float(np.max(sizes, where=np.isfinite(sizes), initial=0))
