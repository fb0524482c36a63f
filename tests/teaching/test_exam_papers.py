"""The papers as they are printed: their marks, their mathematics, and what they keep secret."""

import re
from dataclasses import replace

import pytest

from teaching.documents import to_html, write_page
from teaching.exams import EXAMS
from teaching.exams.formulas import formula_sheet
from teaching.exams.papers import papers, set_questions
from teaching.exams.question import read_part
from tools.course import BOOK
from tools.equations.page import check_markdown

SEED = 31415926535897932384
TEACHERS = (BOOK / "appendix" / "teachers.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module", params=["midterm", "final"])
def sitting(request):
    return EXAMS[request.param], set_questions(request.param, SEED)


def worked_text(question):
    parts = (f"{part.task}\n\n{part.answer}" for part in question.parts)
    return "\n\n".join([question.introduction, *parts])


def sums_in(text):
    """Each step of an inline formula that has only numbers on both sides, as a display."""
    numbers = r"(?:[-+\d\s.,/^&(){}]|\\(?:\\|frac|times|sqrt|log|exp|pi|(?:begin|end)\{bmatrix\}))+"
    for formula in re.findall(r"\$([^$]+)\$", re.sub(r"\$\$.*?\$\$", "", text, flags=re.S)):
        pieces = re.split(r"(=|\\approx)", formula)
        for left, relation, right in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
            if re.fullmatch(numbers, left) and re.fullmatch(numbers, right):
                # Three decimal places are few for a small number.
                tolerance = max(1e-3, min(0.05, 2e-3 / abs(float(right)))) if relation != "=" else 0
                note = f"% tolerance {tolerance:.4f}\n" if tolerance else ""
                yield f"$$\n{note}{left}{relation}{right}\n$$"


def test_the_marks_add_up_to_what_the_teachers_page_says(sitting):
    exam, questions = sitting
    steps = [marks for each in questions for part in each.parts for marks, _ in part.steps]
    row = [exam.title, ", ".join(exam.chapters), len(questions), sum(steps), exam.minutes]
    assert f"| {' | '.join(map(str, row))} |" in TEACHERS
    student, worked = papers(exam, questions)
    assert sum(map(int, re.findall(r'"marks">\[(\d+)\]', student))) == sum(steps)
    assert f"There are {sum(steps)} marks" in student and f"**{sum(steps)}**" in worked
    assert {each.marks for each in questions} == {15}


def test_the_short_test_is_the_end_of_the_midterm():
    exam = EXAMS["short-test"]
    assert exam.questions == EXAMS["midterm"].questions[-2:]
    assert f"| {exam.title} | {', '.join(exam.chapters)} | 2 | 30 | {exam.minutes} |" in TEACHERS


def test_a_part_whose_steps_do_not_add_up_is_refused():
    part = "(3 marks)\nAdd.\n### Answer\nTwo.\n### Marks\n- 2: The sum.\n### Slips\nThree."
    with pytest.raises(ValueError, match=r"sums\.md, a part has 3 marks, but its steps give 2"):
        read_part(part, "sums")
    with pytest.raises(ValueError, match="Answer, Marks and Slips"):
        read_part(part.replace("### Slips", ""), "sums")


def test_every_derivation_passes_the_equation_checker(sitting):
    for question in sitting[1]:
        report = check_markdown(worked_text(question))
        assert report.failures == []
        assert report.count("checked") == worked_text(question).count("$$") / 2 > 0


def test_the_arithmetic_holds_as_it_is_printed(sitting):
    for question in sitting[1]:
        sums = list(sums_in(worked_text(question)))
        assert len(sums) >= 4
        assert check_markdown("\n\n".join(sums)).failures == []


def test_a_wrong_sum_would_be_noticed():
    for wrong in (r"$x = 2 \times 3 = 5$", r"$\sqrt{2} \approx 1.424$"):
        assert check_markdown(*sums_in(wrong)).failures


def test_the_students_paper_owes_nothing_to_the_answers_and_holds_no_seed(sitting):
    exam, questions = sitting
    blanked = [
        replace(each, parts=[replace(p, answer="", steps=[], slips="") for p in each.parts])
        for each in questions
    ]
    student, worked = papers(exam, questions)
    assert papers(exam, blanked)[0] == student
    assert str(SEED) not in student + worked
    assert "<!--" not in to_html(student) and "% companion" not in to_html(student)
    assert re.search(r"Version \w+", student)[0] in worked


def test_a_seed_gives_the_same_paper_again_and_another_seed_another(monkeypatch):
    monkeypatch.setitem(EXAMS, "quiz", exam := replace(EXAMS["final"], questions=("backprop",)))
    first, again, other = (papers(exam, set_questions("quiz", seed)) for seed in (1, 1, 2))
    assert first == again
    assert re.search(r"Version \w+", first[0])[0] not in other[0]


def test_the_formula_sheet_has_the_formulas_of_the_papers_chapters_alone():
    (caption, tex), *others = formula_sheet(["1"])
    assert (caption, others) == ("The normal equations", [])
    assert tex.endswith(r"\Phi^\top \Phi \, \hat{w} = \Phi^\top y")


def test_a_page_keeps_its_formulas_as_text_and_needs_a_title(tmp_path):
    assert r"\(a &lt;b\)" in to_html("Is $a <b$?")
    with pytest.raises(ValueError, match="needs a title"):
        write_page(tmp_path / "page.html", "Words alone.")
