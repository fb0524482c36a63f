"""Call the reader's function, and turn whatever comes back into arrays or a reason."""

import contextlib
import copy
import inspect
import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from companion.labs._errors import Problem, explain
from companion.labs._lab import Function, Lab

MOST_PRINTED = 10_000


class Printed(io.StringIO):
    """Keeps the start of what is printed, so that an endless loop cannot fill the memory."""

    def write(self, text: str) -> int:
        room = MOST_PRINTED - self.tell()
        if text and room > 0:
            cut = f"\n… Only the first {MOST_PRINTED:,} characters are shown.\n"
            self.keep(text if len(text) < room else text[:room] + cut)
        return len(text)

    def keep(self, text: str) -> None:
        super().write(text)


@dataclass(frozen=True)
class Outcome:
    """The results by name, without those that are still ``...``; or else the problem."""

    results: dict[str, np.ndarray]
    problem: Problem | None = None
    printed: str = ""


def call(
    lab: Lab, function: Function, arguments: Iterable[Any], printed: Printed | None = None
) -> Outcome:
    """The function gets copies of the arguments, so it may change them."""
    printed = printed or Printed()
    try:
        with np.errstate(all="ignore"), contextlib.redirect_stdout(printed):
            returned = function(*map(copy.copy, arguments))
    except (Exception, SystemExit) as error:
        return Outcome({}, _explain(lab, function, error), printed.getvalue())
    results = _as_arrays(lab, returned)
    if isinstance(results, Problem):
        return Outcome({}, results, printed.getvalue())
    return Outcome(results, None, printed.getvalue())


def as_text(values: dict[str, Any]) -> str:
    """Each value under its name, rounded, and abridged if it is long."""
    lines = []
    for name, value in values.items():
        if callable(value):
            shown = (inspect.getdoc(value) or "a function").splitlines()[0]
        else:
            shown = np.array2string(
                np.asarray(value),
                max_line_width=64,
                precision=4,
                suppress_small=True,
                threshold=30,
                separator=", ",
                prefix=f"{name} = ",
            )
        lines.append(f"{name} = {shown}")
    return "\n".join(lines)


def _explain(lab: Lab, function: Function, error: BaseException) -> Problem:
    code = getattr(function, "__code__", None)
    problem = explain(error, code.co_filename if code else "")
    if problem.line is None and isinstance(error, TypeError):  # it was never entered
        return Problem(f"The function must start with `{lab.header}`", problem.details)
    return problem


def _as_arrays(lab: Lab, returned: Any) -> dict[str, np.ndarray] | Problem:
    ending = f"It should end with `return {', '.join(lab.returns)}`."
    if returned is None:
        return Problem(f"Your function returns nothing. {ending}")
    several = len(lab.returns) > 1
    parts = returned if several and isinstance(returned, tuple | list) else [returned]
    if len(parts) != len(lab.returns):
        count = "one result" if len(parts) == 1 else f"{len(parts)} results"
        return Problem(f"Your function returns {count}. {ending}")
    results = {}
    for name, part in zip(lab.returns, parts, strict=True):
        if part is ...:
            continue
        try:
            results[name] = np.asarray(part).astype(float, casting="same_kind")
        except (TypeError, ValueError):
            return Problem(
                f"`{name}` should be a real number or an array of them. {ending}",
                f"{name} = {part!r:.300}",
            )
    return results
