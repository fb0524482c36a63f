"""The exams, and the Markdown of their papers."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from random import Random

from teaching.exams.formulas import formula_sheet
from teaching.exams.question import TEMPLATES, Question, chapters_of, set_question


@dataclass(frozen=True)
class Exam:
    """A paper. ``questions`` names files in ``questions/``."""

    title: str
    minutes: int
    questions: tuple[str, ...]

    @property
    def chapters(self) -> list[str]:
        return sorted({number for name in self.questions for number in chapters_of(name)}, key=int)


EXAMS = {
    "midterm": Exam("Midterm exam", 90, ("spring", "thermometers", "parcels", "drift")),
    "final": Exam(
        "Final exam",
        150,
        ("repeats", "wells", "mean_field", "network", "backprop", "deliveries"),
    ),
    "short-test": Exam("Short test", 45, ("parcels", "drift")),
}


def set_questions(name: str, seed: int) -> list[Question]:
    """Each question has a generator of its own, so that editing one leaves the others alone."""
    return [set_question(each, Random(f"{name} {each} {seed}")) for each in EXAMS[name].questions]


def papers(exam: Exam, questions: list[Question]) -> tuple[str, str]:
    """The student's paper, and the same with worked answers and a marking scheme.

    Both carry a version, made from what the student reads, by which a marker can pair them. The
    plots have no part in it, because their last digits may differ from one machine to another.
    """
    seen = [[each.introduction, *(part.task for part in each.parts)] for each in questions]
    words = re.sub("<figure.*?</figure>", "", repr(seen))
    template = TEMPLATES.from_string(Path(__file__).with_name("paper.md").read_text("utf-8"))
    values = {
        "exam": exam,
        "questions": questions,
        "version": sha256(words.encode()).hexdigest()[:6].upper(),
        "formulas": formula_sheet(exam.chapters),
    }
    return template.render(values, worked=False), template.render(values, worked=True)
