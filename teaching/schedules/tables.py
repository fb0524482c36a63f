"""A schedule as a table in Markdown, for both the site and the kit."""

from collections.abc import Callable

from teaching.documents import table
from teaching.exams import EXAMS
from teaching.schedules.schedule import CHAPTERS, Schedule, Week
from tools.course import Chapter

Link = Callable[[str, Chapter, str], str]
"""Makes a link from its text, a chapter, and a label in that chapter."""


def schedule_table(schedule: Schedule, link: Link) -> str:
    """Titles go beside the lectures or, if there are none, beside the reading."""
    taught = any(week.lectures for week in schedule.weeks)
    rows = [_row(schedule, week, link, taught) for week in schedule.weeks]
    return table([list(rows[0]), *(list(row.values()) for row in rows)])


def _row(schedule: Schedule, week: Week, link: Link, taught: bool) -> dict[str, str]:
    def links(numbers: tuple[str, ...], prefix: str = "") -> str:
        return ", ".join(link(n, CHAPTERS[n], prefix + CHAPTERS[n].label) for n in numbers)

    def titled(numbers: tuple[str, ...]) -> list[str]:
        return [
            f"{links((number,))}.\N{NO-BREAK SPACE}{CHAPTERS[number].title}" for number in numbers
        ]

    reading = links(week.reading) if taught else "; ".join(titled(week.reading))
    optional = f" (optional: {links(week.optional)})" if week.optional else ""
    work = [
        *(f"Assignment\N{NO-BREAK SPACE}{number} due" for number in week.due),
        *(f"Assignment\N{NO-BREAK SPACE}{number} set" for number in week.set),
        f"**{EXAMS[week.exam].title}**" if week.exam else "",
        f"Project {week.milestone} due" if week.milestone else "",
    ]
    lectures = "; ".join(filter(None, [*titled(week.lectures), week.activity]))
    return {
        schedule.unit: week.name,
        **({"Lectures": lectures} if taught else {}),
        "Reading": reading + optional,
        "Labs": links(week.reading, "lab-"),
        "Work": "; ".join(filter(None, work)),
        "Hours": f"{round(2 * schedule.hours(week)) / 2:g}",
    }
