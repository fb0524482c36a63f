"""Read a schedule from its file, and add up the hours that it asks of a student."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from teaching.assignments import ASSIGNMENTS
from teaching.exams import EXAMS
from teaching.projects import MILESTONES, PROJECTS
from tools.course import chapters

FILES = {
    name: Path(__file__).with_name(f"{name}.yml") for name in ("term", "short-course", "self-study")
}
CHAPTERS = {chapter.number: chapter for chapter in chapters()}
ASSIGNED = {str(assignment.number): assignment for assignment in ASSIGNMENTS}
LAB_HOURS = 0.5

_NUMBERS = {"an": 1, "one": 1, "two": 2, "two and a half": 2.5, "three": 3}


@dataclass(frozen=True)
class Week:
    """A week or a meeting.

    ``lectures``, ``reading`` and ``optional`` list chapters and primers, in the order in which they
    are taken. Each that is in ``reading`` comes with its lab. ``set`` and ``due`` list assignments.
    ``activity`` is what the class does besides lectures, and ``revision`` is in hours.
    """

    name: str
    meets: bool = True
    lectures: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    set: tuple[str, ...] = ()
    due: tuple[str, ...] = ()
    activity: str = ""
    exam: str = ""
    revision: float = 0
    milestone: str = ""


@dataclass(frozen=True)
class Schedule:
    """``unit`` is what a row is called, and ``projects`` are those that a student may choose."""

    title: str
    unit: str
    class_hours: float
    projects: list[str]
    about: str
    weeks: list[Week]

    def hours(self, week: Week) -> float:
        """A student's time. Work counts in the week when it is due, and exams are sat in class."""
        exam = EXAMS[week.exam].minutes / 60 if week.exam else 0
        return (
            max(self.class_hours * week.meets, exam)
            + sum(reading_hours(number) + LAB_HOURS for number in week.reading)
            + sum(ASSIGNED[number].hours for number in week.due)
            + MILESTONES.get(week.milestone, 0)
            + week.revision
        )


def read_schedule(path: Path) -> Schedule:
    """Rows without a ``name`` are numbered from 1."""
    fields = yaml.safe_load(path.read_bytes())
    _require_known(fields["projects"], PROJECTS, f"{path.name}, under 'projects'")
    numbers = iter(range(1, len(fields["weeks"]) + 1))
    weeks = [
        _week({"name": row.get("name") or next(numbers)} | row, path) for row in fields["weeks"]
    ]
    return Schedule(**fields | {"weeks": weeks})


@cache
def reading_hours(number: str) -> float:
    """The time that a chapter states for itself, without its exercises and optional sections."""
    opening = "".join(json.loads(CHAPTERS[number].path.read_bytes())["cells"][1]["source"])
    stated = re.search(
        rf"\*\*Time:\*\* (?:(\w+) sittings of )?"
        rf"about (?:(\d+) minutes|({'|'.join(_NUMBERS)}) hour)",
        " ".join(opening.split()),
    )
    if not stated:
        raise ValueError(f"{CHAPTERS[number].name} must give its time, as in 'about 90 minutes'.")
    sittings, minutes, hours = stated.groups()
    return _NUMBERS[sittings or "one"] * (int(minutes) / 60 if minutes else _NUMBERS[hours])


def _week(row: dict[str, Any], path: Path) -> Week:
    place = f"{path.name}, row {row['name']}"
    _require_known(list(row), Week.__annotations__, place)
    for key in ("lectures", "reading", "optional", "set", "due"):
        known = ASSIGNED if key in ("set", "due") else CHAPTERS
        if not isinstance(row.get(key, []), list):
            raise ValueError(f"In {place}, '{key}' must be a list, such as [1, 2].")
        row[key] = tuple(map(str, row.get(key, [])))
        _require_known(row[key], known, f"{place}, under '{key}'")
    for key, names in (("exam", EXAMS), ("milestone", MILESTONES)):
        _require_known([row[key]] if key in row else [], names, f"{place}, under '{key}'")
    return Week(str(row.pop("name")), **row)


def _require_known(names: Iterable[str], known: Collection[str], place: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"In {place}, '{name}' is not one of {', '.join(known)}.")
