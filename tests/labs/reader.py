"""What a reader might type into each lab: its starter, a right answer, and the usual slips."""

from functools import cache
from importlib import import_module

import nbformat

from companion.labs._drawing import picture_of
from companion.labs._lab import load
from tools import course


def _written(name):
    return import_module(f"tests.labs.chapters.test_{name.replace('-', '_')}")


def cells(name, tag):
    (chapter,) = (chapter for chapter in course.chapters() if chapter.label == name)
    return [c for c in nbformat.read(chapter.path, 4).cells if tag in c.metadata.get("tags", [])]


def starter(name):
    (cell,) = cells(name, "lab")
    return cell.source


def answer(name, *slips):
    """A right answer that is written differently from the solution, with these slips put in."""
    code = "import numpy as np\n" + _written(name).ANSWER
    for slip in slips:
        for right, wrong in _written(name).SLIPS[slip].items():
            assert code.count(right) == 1, (slip, right)
            code = code.replace(right, wrong)
    return code


def slips(name):
    return list(_written(name).SLIPS)


def function(name, code):
    namespace = {}
    exec(code, namespace)
    return namespace[load(name).solution.__name__]


@cache
def data(name):
    return load(name).data()


def picture(name, function=None):
    """The picture that this function draws, or else the solution."""
    return picture_of(load(name), function or load(name).solution, data(name))


def readouts(name, function=None):
    """The numbers under that picture, by label."""
    return {shown["label"]: shown["value"] for shown in picture(name, function).readouts}
