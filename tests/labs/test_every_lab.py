"""What holds of every lab. Each is compared with the companion in its own file in chapters/."""

import json

import numpy as np
import pytest

from companion import labs
from companion.figures.interactive._script import to_json
from companion.labs._lab import load
from companion.labs._page import respond
from tests.labs import reader
from tools import course

every_lab = pytest.mark.parametrize("name", labs.names())
every_slip = pytest.mark.parametrize(
    ("name", "slip"), [(name, slip) for name in labs.names() for slip in load(name).slips]
)


def data(name):
    return to_json(reader.data(name))


def press_check(name, code):
    return json.loads(respond(name, code, True, data(name), print))


def test_every_chapter_and_primer_has_one():
    assert sorted(chapter.label for chapter in course.chapters()) == sorted(labs.names())


@every_lab
def test_the_printed_solution_passes(name):
    code = labs.solution(name)
    assert labs.check(name, reader.function(name, code)).passed


@every_lab
def test_another_right_answer_passes_and_draws_the_same_picture(name):
    found = press_check(name, reader.answer(name))
    assert found["report"]["passed"], found["report"]
    shown = {r["label"]: r["value"] for r in found["picture"]["given"]["readouts"]}
    assert shown and shown == pytest.approx(reader.readouts(name), rel=1e-3, abs=1e-6)
    assert len(data(name)) < 300_000


@every_lab
def test_the_starter_fails_and_draws_nothing(name):
    found = press_check(name, reader.starter(name))
    assert found["report"]["headline"].startswith("Not started yet")
    assert not found["report"]["passed"] and "picture" not in found


@every_lab
def test_the_starter_has_the_solutions_first_and_last_lines(name):
    lab, starter = load(name), reader.starter(name)
    assert starter.startswith("import numpy as np\n") and lab.header in starter
    assert starter.endswith(f"return {', '.join(lab.returns)}")
    assert max(map(len, f"{starter}\n{lab.source}".splitlines())) <= 84


@every_lab
def test_the_notebook_checks_and_draws_that_function(name):
    (cell,) = reader.cells(name, "lab-check")
    arguments = f'("{name}", {load(name).solution.__name__})'
    assert f"labs.check{arguments}" in cell.source
    assert cell.source.endswith(f"labs.draw{arguments}")


@every_lab
def test_it_has_several_inputs_and_slips(name):
    lab = load(name)
    assert len(lab.cases()) >= 4 and len(lab.slips) >= 5
    assert sorted(reader.slips(name)) == sorted(lab.slips)
    for arguments in lab.cases().values():
        assert f"({', '.join(arguments)}):" in lab.header


@every_slip
def test_each_slip_gets_its_message(name, slip):
    """The slip is put into the other answer, so only its results can give it away."""
    report = labs.check(name, reader.function(name, reader.answer(name, slip)))
    assert not report.passed and report.slips == (slip,), report
    assert report.notes[0] == load(name).slips[slip].message


@every_lab
def test_an_answer_that_is_slightly_off_fails_without_a_slip_being_blamed(name):
    lab = load(name)
    for wrong in range(len(lab.returns)):

        def off(*arguments, wrong=wrong):
            returned = lab.solution(*arguments)
            results = list(returned) if len(lab.returns) > 1 else [returned]
            results[wrong] = 1.003 * np.asarray(results[wrong])
            return results if len(results) > 1 else results[0]

        report = labs.check(name, off)
        assert not report.passed and report.slips == ()
