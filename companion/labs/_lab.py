"""What a lab consists of, and where to find one."""

import ast
import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from companion.labs import chapters
from companion.labs._picture import Picture

Function = Callable[..., Any]
Arguments = dict[str, Any]
Data = dict[str, np.ndarray]


@dataclass(frozen=True)
class Slip:
    """A usual mistake: what to tell the reader, and the edits that put it into the solution.

    Each key of ``edits`` occurs once in the solution's source, and is replaced by its value.
    """

    message: str
    edits: dict[str, str]


@dataclass(frozen=True)
class Lab:
    """A function to write, the inputs that test it, and the picture that it draws.

    Attributes
    ----------
    solution : callable
        The function, under the name that the reader gives theirs. It has a docstring, and uses no
        global name but ``np``. Any random numbers that it needs are among its arguments.
    returns : tuple of str
        The names of its results, as in its ``return`` line.
    cases : callable
        Gives the arguments of each test, in order, under a phrase that describes them. The first
        is the chapter's example by hand, which "Run" also shows.
    slips : dict
        The mistakes that the check recognises by their results.
    picture : callable
        Makes the picture from the reader's function and the result of ``data``.
    data : callable
        Gives the picture's arrays. It never runs in the browser, so it may import the rest of the
        package, inside its body.
    tolerance : float
        The error that is allowed, as a share of the largest entry of the right result.
    """

    solution: Function
    returns: tuple[str, ...]
    cases: Callable[[], dict[str, Arguments]]
    slips: dict[str, Slip]
    picture: Callable[[Function, Data], Picture]
    data: Callable[[], Data] = dict
    tolerance: float = 1e-6

    @property
    def header(self) -> str:
        """The function's first line, without type annotations."""
        parameters = ", ".join(inspect.signature(self.solution).parameters)
        return f"def {self.solution.__name__}({parameters}):"

    @cached_property
    def source(self) -> str:
        """The solution as the reader sees it."""
        written = inspect.getsource(self.solution)
        (definition,) = ast.parse(written).body
        assert isinstance(definition, ast.FunctionDef)
        return "\n".join([self.header, *written.splitlines()[definition.body[0].lineno - 1 :]])

    def with_slips(self, names: tuple[str, ...]) -> Function | None:
        """The solution with these mistakes in it, or ``None`` if they edit the same code."""
        source = self.source
        for name in names:
            for right, wrong in self.slips[name].edits.items():
                if source.count(right) != 1:
                    return None
                source = source.replace(right, wrong)
        namespace: dict[str, Any] = {"np": np}
        exec(source, namespace)
        return namespace[self.solution.__name__]


def names() -> list[str]:
    """The names of all the labs, which are the labels of their chapters."""
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(chapters.__path__)]


def load(name: str) -> Lab:
    if name not in names():
        raise ValueError(f"There is no lab named {name!r}. The labs are {', '.join(names())}.")
    return import_module(f"{chapters.__name__}.{name.replace('-', '_')}").LAB
