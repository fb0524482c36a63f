"""The book's labs, in which you write a chapter's central algorithm and have it checked.

A lab is named by its chapter's label. The site runs this same code in the browser, where NumPy is
the only library, so nothing here imports another until it is asked to draw or to load data.
"""

from typing import TYPE_CHECKING

from companion.labs._checking import Report, examine
from companion.labs._drawing import NoPicture, picture_of
from companion.labs._lab import Function, load, names

if TYPE_CHECKING:
    from companion.figures.interactive import Figure

__all__ = ["Report", "check", "draw", "names", "solution"]


def check(name: str, function: Function) -> Report:
    """Run your function on several inputs, and say what is wrong with its results, if anything.

    Parameters
    ----------
    name : str
        The lab, which is one of :func:`names`.
    function : callable
        Your function itself, without the brackets that would call it.
    """
    return examine(load(name), _callable(function))


def draw(name: str, function: Function) -> "Figure | None":
    """The chapter's picture, drawn from your function's results, whether or not they are right.

    If there is nothing to draw yet, it prints the reason and returns ``None``.
    """
    from companion.figures.interactive import Figure

    lab = load(name)
    try:
        picture = picture_of(lab, _callable(function), lab.data())
    except NoPicture as reason:
        print(reason)
        return None
    return Figure(scene="lab_picture", try_="", state={}, **picture.specification())


def solution(name: str) -> str:
    """The source code of one solution to the lab, which runs as it stands."""
    return f"import numpy as np\n\n\n{load(name).source}"


def _callable(function: Function) -> Function:
    if not callable(function):
        raise TypeError(
            "Pass your function itself, without the brackets that would call it. "
            f"Got a value of type {type(function).__name__}."
        )
    return function
