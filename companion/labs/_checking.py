"""Compare the reader's results with the solution's, and name the mistake if it is a usual one."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from operator import itemgetter

import numpy as np

from companion.labs._calling import Outcome, as_text, call
from companion.labs._lab import Arguments, Function, Lab

# How a wrong result may be related to the right one, where no slip explains it.
_RELATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "has the wrong sign": np.negative,
    "is the transpose of the right one": np.transpose,
    "is twice the right one": lambda right: 2 * right,
    "is half of the right one": lambda right: right / 2,
    "is the square of the right one": np.square,
    "is the square root of the right one": np.sqrt,
    "is the logarithm of the right one": np.log,
    "is the exponential of the right one": np.exp,
}


@dataclass(frozen=True, repr=False)
class Report:
    """What a check found. Print it to read it.

    Attributes
    ----------
    passed : bool
        Whether every result was right on every input.
    headline : str
        The verdict, in a sentence.
    notes : list of str
        What is wrong, in words.
    slips : tuple of str
        The short names of the usual mistakes that were recognised.
    cases : dict
        For the description of each input, whether the results were right.
    details : str
        The first input that failed, with your results and the right ones, or with the error.
    line : int or None
        The line of your code that raised an error.
    """

    passed: bool
    headline: str
    notes: list[str] = field(default_factory=list)
    slips: tuple[str, ...] = ()
    cases: dict[str, bool] = field(default_factory=dict)
    details: str = ""
    line: int | None = None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        words = [textwrap.fill(words, 80) for words in (self.headline, *self.notes)]
        cases = [f"{'right' if right else 'wrong'}: {case}" for case, right in self.cases.items()]
        return "\n\n".join(filter(None, [*words, "\n".join(cases), self.details]))


def examine(lab: Lab, function: Function) -> Report:
    return _Examination(lab, function).report()


class _Examination:
    def __init__(self, lab: Lab, function: Function) -> None:
        self.lab, self.cases = lab, lab.cases()
        self.right, self.yours = self._outcomes(lab.solution), self._outcomes(function)
        # The results that the reader has written so far.
        self.written = [n for n in lab.returns if any(n in o.results for o in self.yours.values())]

    def report(self) -> Report:
        if not self.written and not any(outcome.problem for outcome in self.yours.values()):
            return Report(False, "Not started yet: each `...` marks a gap for you to fill in.")
        verdicts = {
            case: self._same(self.yours[case], self.right[case], self.lab.returns)
            for case in self.cases
        }
        count = len(verdicts)
        if all(verdicts.values()):
            return Report(
                True, f"Passed. Your function is right on all {count} inputs.", cases=verdicts
            )
        case = next(case for case, right in verdicts.items() if not right)
        if all(self._same(self.yours[case], self.right[case], self.written) for case in self.cases):
            return Report(False, "Right so far.", list(self._observations(case, explained=False)))
        slips, problem = self._slips(), self.yours[case].problem
        notes = [self.lab.slips[name].message for name in slips]
        if problem:
            notes.append(problem.message)
        else:
            notes += self._observations(case, explained=bool(slips))
            if not slips:
                notes.append("To find the place, print each of your steps, and check again.")
        return Report(
            False,
            f"Not yet. Your function is right on {sum(verdicts.values())} of the {count} inputs.",
            notes,
            slips,
            verdicts,
            _details(case, self.cases[case], self.yours[case], self.right[case]),
            problem.line if problem else None,
        )

    def _outcomes(self, function: Function) -> dict[str, Outcome]:
        return {
            case: call(self.lab, function, given.values()) for case, given in self.cases.items()
        }

    def _close(self, found: np.ndarray | None, wanted: np.ndarray | None) -> bool:
        if found is None or wanted is None or found.shape != wanted.shape:
            return False
        size = np.max(np.abs(wanted), where=np.isfinite(wanted), initial=0)
        allowed = max(self.lab.tolerance * size, 1e-12)
        return np.allclose(found, wanted, rtol=0, atol=allowed, equal_nan=True)

    def _same(self, one: Outcome, other: Outcome, names: tuple[str, ...] | list[str]) -> bool:
        if one.problem or other.problem:
            return bool(one.problem and other.problem)
        return all(self._close(one.results.get(name), other.results.get(name)) for name in names)

    def _slips(self) -> tuple[str, ...]:
        """The one slip, or else the one pair of slips, that gives the reader's results throughout.

        An error alone is no evidence, since any mistake may cause one: some numbers must be wrong.
        """
        if all(
            outcome.problem or self._same(outcome, self.right[case], self.written)
            for case, outcome in self.yours.items()
        ):
            return ()
        for size in (1, 2):
            found = [names for names in combinations(self.lab.slips, size) if self._explains(names)]
            if found:
                return found[0] if len(found) == 1 else ()
        return ()

    def _explains(self, slips: tuple[str, ...]) -> bool:
        mistaken = self.lab.with_slips(slips)
        return mistaken is not None and all(
            self._same(self.yours[case], call(self.lab, mistaken, given.values()), self.written)
            for case, given in self.cases.items()
        )

    def _always(self, name: str, wanted: Callable[[dict[str, np.ndarray]], np.ndarray]) -> bool:
        """Whether a result is this function of the right ones, wherever the function ran."""
        with np.errstate(all="ignore"):
            return all(
                self._close(self.yours[case].results.get(name), wanted(right.results))
                for case, right in self.right.items()
                if not self.yours[case].problem
            )

    def _observations(self, case: str, explained: bool) -> Iterator[str]:
        for name in self.lab.returns:
            if name not in self.yours[case].results:
                yield f"The result `{name}` is still `...`, which marks a gap for you to fill in."
            elif self._always(name, itemgetter(name)):
                ran = not any(outcome.problem for outcome in self.yours.values())
                where = "on every input" if ran else "on every input that gave no error"
                yield f"The result `{name}` is right {where}."
            elif not explained:
                yield f"The result `{name}` {self._fault(name, case)}."

    def _fault(self, name: str, case: str) -> str:
        found, wanted = self.yours[case].results[name], self.right[case].results[name]
        for other in self.lab.returns:
            if self._always(name, itemgetter(other)):
                return f"is the right `{other}`. Check the order of the results after `return`"
        for words, relation in _RELATIONS.items():
            if self._always(name, lambda right, relation=relation: relation(right[name])):  # type: ignore[misc]
                return words
        if found.shape != wanted.shape:
            return f"should be {_shape(wanted)} for the input below, but it is {_shape(found)}"
        if not np.isfinite(found[np.isfinite(wanted)]).all():
            return (
                "holds `nan` or `inf`. Look for a division by zero, the logarithm or square root "
                "of a negative number, or the exponential of a large one"
            )
        if self._close(found, wanted):
            return "is right for the input below, but not for every input"
        return "is wrong for the input below"


def _shape(array: np.ndarray) -> str:
    return f"an array of shape {array.shape}" if array.shape else "a single number"


def _details(case: str, arguments: Arguments, yours: Outcome, right: Outcome) -> str:
    parts = {
        f"For {case}, the arguments are": as_text(arguments),
        "Your function printed": yours.printed.rstrip(),
        "The error is" if yours.problem else "Your function returns": (
            yours.problem.details if yours.problem else as_text(yours.results)
        ),
        "It should return": as_text(right.results),
    }
    return "\n\n".join(
        f"{heading}\n{textwrap.indent(text, '  ')}" for heading, text in parts.items() if text
    )
