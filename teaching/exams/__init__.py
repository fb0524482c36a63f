"""Exams for paper and a calculator, whose numbers come from the teacher's seed."""

from pathlib import Path

from teaching.documents import write_page
from teaching.exams.papers import EXAMS, papers, set_questions

__all__ = ["EXAMS", "build"]


def build(folder: Path, seed: int) -> None:
    """Write each paper into ``student/``, and its answers into ``teacher/``."""
    for name, exam in EXAMS.items():
        student, worked = papers(exam, set_questions(name, seed))
        write_page(folder / "student" / f"{name}.html", student)
        write_page(folder / "teacher" / f"{name}-answers.html", worked)
