"""Find whatever a schedule asks for before the chapters that it needs."""

from collections.abc import Iterable, Iterator

from teaching.exams import EXAMS
from teaching.exams.question import chapters_of
from teaching.projects import MILESTONES, chapters_by_milestone
from teaching.schedules.schedule import ASSIGNED, CHAPTERS, Schedule, Week


def prerequisites(number: str) -> set[str]:
    """All that a chapter needs, directly or not, and the primers that help with any of it."""
    chapter = CHAPTERS[number]
    direct = {*chapter.needs, *(other for other in chapter.helps if not other.isdigit())}
    return direct.union(*map(prerequisites, direct))


def faults(schedule: Schedule) -> list[str]:
    """One sentence for each fault, and none if the order is sound.

    An assignment may be set in the week of its last chapter. An exam, and anything that is handed
    in, needs its chapters from earlier weeks. Nothing but optional reading may rest on optional
    reading.
    """
    return [
        f"{schedule.unit} {week.name}: {fault}."
        for index, week in enumerate(schedule.weeks)
        for fault in _faults(week, schedule.weeks[:index], schedule.projects)
    ]


def _faults(week: Week, earlier: list[Week], projects: list[str]) -> Iterator[str]:
    read = {number for each in earlier for number in each.reading}
    offered = {number for each in earlier for number in each.optional}
    read_now = read | {*week.reading}
    for what, numbers, known in (
        ("the lecture on", week.lectures, read | ({*week.reading} - {*week.lectures})),
        ("the reading of", week.reading, read),
        ("the optional reading of", week.optional, read_now | offered),
    ):
        for index, number in enumerate(numbers):
            name = f"{what} {CHAPTERS[number].name.replace('Chapter', 'chapter')}"
            yield from _lacks(name, prerequisites(number), known | {*numbers[:index]})
    for number in week.set:
        yield from _lacks(f"assignment {number}", ASSIGNED[number].chapters, read_now)
    for number in week.due:
        if not any(number in each.set for each in earlier):
            yield f"assignment {number} is due, but no earlier row sets it"
    for question in EXAMS[week.exam].questions if week.exam else ():
        yield from _lacks(f"the exam's question '{question}'", chapters_of(question), read)
    if week.milestone:
        for project in projects:
            needed = chapters_by_milestone(project)[week.milestone]
            yield from _lacks(f"the {week.milestone} of the project '{project}'", needed, read)
        for before in list(MILESTONES)[: list(MILESTONES).index(week.milestone)]:
            if not any(each.milestone == before for each in earlier):
                yield f"the project's {week.milestone} comes before its {before}"


def _lacks(what: str, needed: Iterable[str], known: set[str]) -> Iterator[str]:
    if missing := [number for number in CHAPTERS if number in {*needed} - known]:
        yield f"{what} needs {', '.join(missing)} first"
