"""What the site's worker does when the reader presses Run or Check."""

import contextlib
import json
import linecache
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from companion.labs._calling import Printed, as_text, call
from companion.labs._checking import Report, examine
from companion.labs._drawing import NoPicture, picture_of
from companion.labs._errors import Problem, explain
from companion.labs._lab import Function, Lab, load

_FILENAME = "<your code>"


class _Streamed(Printed):
    """Passes printed text on at once, so that it is seen even if the run never ends."""

    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self.show = show

    def keep(self, text: str) -> None:
        super().keep(text)
        self.show(text)


def respond(name: str, code: str, checking: bool, data: str, show: Callable[[str], None]) -> str:
    """Run the reader's code. ``data`` and the answer, a report and a picture, are JSON."""
    lab, printed = load(name), _Streamed(show)
    with contextlib.redirect_stderr(printed):
        function = _define(lab, code, printed)
        if isinstance(function, Problem):
            return json.dumps({"report": asdict(_stopped(function))})
        report = examine(lab, function) if checking else _example(lab, function, printed)
        answer: dict[str, Any] = {"report": asdict(report)}
        arrays = {key: np.array(value) for key, value in json.loads(data).items()}
        try:
            answer["picture"] = picture_of(lab, function, arrays).specification()
        except NoPicture as reason:
            # The example or the check has already said why, unless they found no fault.
            if report.passed or not (checking or report.notes):
                answer["obstacle"] = asdict(reason.problem)
    return json.dumps(answer)


def _define(lab: Lab, code: str, printed: Printed) -> Function | Problem:
    namespace: dict[str, Any] = {"__name__": "__main__"}
    linecache.cache[_FILENAME] = (len(code), None, code.splitlines(keepends=True), _FILENAME)
    try:
        with contextlib.redirect_stdout(printed):
            exec(compile(code, _FILENAME, "exec"), namespace)
    except BaseException as error:
        return explain(error, _FILENAME)
    function = namespace.get(lab.solution.__name__)
    if not callable(function):
        return Problem(f"Your code must define a function that starts with `{lab.header}`")
    return function


def _stopped(problem: Problem) -> Report:
    headline = "Your code did not run to the end."
    return Report(False, headline, [problem.message], details=problem.details, line=problem.line)


def _example(lab: Lab, function: Function, printed: Printed) -> Report:
    """The function's results on the first input, without a verdict."""
    case, arguments = next(iter(lab.cases().items()))
    outcome = call(lab, function, arguments.values(), printed)
    if outcome.problem:
        return _stopped(outcome.problem)
    details = as_text(outcome.results)
    if not details:
        return Report(False, "Your code ran.", ["Each `...` marks a gap for you to fill in."])
    return Report(False, f"Your code ran. For {case}, it returns:", details=details)
