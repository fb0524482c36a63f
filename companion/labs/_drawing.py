"""Make a lab's picture from the reader's function, which may be wrong in any way."""

from typing import Any

import numpy as np

from companion.labs._calling import call
from companion.labs._errors import Problem
from companion.labs._lab import Data, Function, Lab
from companion.labs._picture import Picture


class NoPicture(Exception):
    """The reader's function gives nothing that can be drawn."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(f"There is no picture yet. {problem.message}\n{problem.details}".strip())
        self.problem = problem


def picture_of(lab: Lab, function: Function, data: Data) -> Picture:
    def guarded(*arguments: Any) -> Any:
        outcome = call(lab, function, arguments)
        if outcome.problem:
            raise NoPicture(outcome.problem)
        if len(outcome.results) < len(lab.returns):
            raise NoPicture(Problem("It appears once every `...` has been filled in."))
        results = tuple(result[()] for result in outcome.results.values())
        return results if len(results) > 1 else results[0]

    try:
        with np.errstate(all="ignore"):
            return lab.picture(guarded, data)
    except (ArithmeticError, IndexError, TypeError, ValueError) as error:
        message = "Your function's results cannot be drawn, and the check will say what is wrong."
        raise NoPicture(Problem(message)) from error
