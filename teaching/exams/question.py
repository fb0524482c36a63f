"""Set one question: draw its numbers, solve it, and fill in its text.

A question is two files in ``questions/``. The Python module has

- ``draw(rng)``, which proposes the numbers that the student is given;
- ``solve(given)``, which returns every number of the worked answer;
- ``suits(given, answers)``, which says whether they are well posed and pleasant by hand;
- and, if there is a plot, ``simulate(rng)`` for its data and ``plot(figure, shown)``.

The Markdown file gives the title and the chapters, then an introduction, and then each part as
``## Part (4 marks)``, with ``### Answer``, ``### Marks`` and ``### Slips`` beneath it. It is a
Jinja template, written with ``<< value >>`` and ``<% block %>`` because TeX needs the braces.
"""

import io
import re
from dataclasses import dataclass
from html import escape
from importlib import import_module
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

import jinja2
import matplotlib.style
from matplotlib.figure import Figure

from teaching.documents import read_source
from teaching.exams import numbers
from teaching.exams.numbers import Values
from tools.course import BOOK

TEMPLATES = jinja2.Environment(
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
    undefined=jinja2.StrictUndefined,
    finalize=numbers.tex,
)
TEMPLATES.filters |= {
    "b": numbers.bracketed,
    "signed": numbers.signed,
    "result": numbers.result,
    "row": numbers.row,
    "cells": numbers.cells,
}

_PART = re.compile(
    r"\((?P<marks>\d+) marks?\)\n(?P<task>.+)^### Answer\n(?P<answer>.+)"
    r"^### Marks\n(?P<steps>.+)^### Slips\n(?P<slips>.+)",
    re.M | re.S,
)
_PLOT_STYLE: list[Any] = [
    BOOK.parent / "companion" / "figures" / "book.mplstyle",
    {"svg.fonttype": "none", "svg.hashsalt": "exam", "figure.figsize": (7.2, 2.3)},
]


@dataclass(frozen=True)
class Part:
    """One lettered part. ``steps`` holds the marks for each step, and what earns them."""

    marks: int
    task: str
    answer: str
    steps: list[tuple[int, str]]
    slips: str


@dataclass(frozen=True)
class Question:
    title: str
    chapters: tuple[str, ...]
    introduction: str
    parts: list[Part]

    @property
    def marks(self) -> int:
        return sum(part.marks for part in self.parts)


def module_of(name: str) -> ModuleType:
    return import_module(f"{__package__}.questions.{name}")


def source_of(name: str) -> tuple[dict[str, Any], str]:
    return read_source(Path(__file__).parent / "questions" / f"{name}.md")


def chapters_of(name: str) -> tuple[str, ...]:
    return tuple(map(str, source_of(name)[0]["chapters"]))


def choose_numbers(name: str, rng: Random) -> tuple[Values, Values]:
    """The first proposal that suits, and its answers."""
    module = module_of(name)
    while True:
        given = module.draw(rng)
        answers = module.solve(given)
        if module.suits(given, answers):
            return given, answers


def set_question(name: str, rng: Random) -> Question:
    """The question with numbers from ``rng``."""
    front, text = source_of(name)
    given, answers = choose_numbers(name, rng)
    values = dict(**vars(given), **vars(answers))
    if "plot" in front:
        values["shown"] = module_of(name).simulate(rng)
        values["plot"] = _svg(module_of(name), values["shown"], front["plot"])
    introduction, *parts = TEMPLATES.from_string(text).render(values).split("\n## Part ")
    read = [read_part(part, name) for part in parts]
    return Question(front["title"], chapters_of(name), introduction.strip(), read)


def read_part(text: str, name: str) -> Part:
    """Read what follows ``## Part`` in the question of this name."""
    found = _PART.fullmatch(text)
    if not found:
        raise ValueError(
            f"In {name}.md, each part needs its marks, as in '## Part (4 marks)', and then the "
            "sections Answer, Marks and Slips, in that order."
        )
    steps = [
        (int(marks), " ".join(earned.split()))
        for marks, earned in re.findall(r"^- (\d+): (.+(?:\n  .+)*)", found["steps"], re.M)
    ]
    stated, total = int(found["marks"]), sum(marks for marks, _ in steps)
    if stated != total:
        raise ValueError(f"In {name}.md, a part has {stated} marks, but its steps give {total}.")
    task, answer, slips = (found[key].strip() for key in ("task", "answer", "slips"))
    return Part(stated, task, answer, steps, slips)


def _svg(module: ModuleType, shown: Values, description: str) -> str:
    """The plot on one line, with its words left as text so that they take the page's type."""
    drawing = io.StringIO()
    with matplotlib.style.context(_PLOT_STYLE):
        figure = Figure()
        module.plot(figure, shown)
        figure.savefig(drawing, format="svg", transparent=True)
    svg = " ".join(drawing.getvalue().split())
    svg = re.sub(r"^.*?(?=<svg)|<metadata>.*?</metadata>|<style.*?</style>", "", svg)
    svg = re.sub(r"'DejaVu Sans'[^;\"]*", "'Source Sans Pro', sans-serif", svg)
    return f'<figure role="img" aria-label="{escape(description)}">{svg}</figure>'
