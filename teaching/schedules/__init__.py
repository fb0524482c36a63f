"""Schedules for a term, a short course and self-study, from the YAML files in this folder."""

from pathlib import Path

from teaching.documents import write_page
from teaching.schedules.order import faults
from teaching.schedules.schedule import ASSIGNED, FILES, read_schedule
from teaching.schedules.tables import schedule_table
from tools.course import Chapter

_KEY = (
    "Numbers are chapters, and letters are primers. The hours are an estimate for all of a row's "
    "work, classes included, but not for optional reading or the chapters' exercises."
)


def build(folder: Path) -> None:
    """Write a page for each schedule, unless one of them takes something out of order."""
    schedules = {name: read_schedule(path) for name, path in FILES.items()}
    for name, schedule in schedules.items():
        if found := faults(schedule):
            raise ValueError("\n  ".join([f"{FILES[name].name} is out of order.", *found]))
    for name, schedule in schedules.items():
        assignments = "\n".join(
            f"- Assignment {number}: {ASSIGNED[number].title}"
            for week in schedule.weeks
            for number in week.set
        )
        parts = [f"# {schedule.title}", schedule.about, schedule_table(schedule, _link), _KEY]
        write_page(folder / f"{name}.html", "\n\n".join([*parts, assignments]))


def _link(text: str, chapter: Chapter, label: str) -> str:
    """From ``_build/teaching/schedules`` to the site in ``_build/html``."""
    return f"[{text}](../../html/{chapter.docname}.html#{label})"
