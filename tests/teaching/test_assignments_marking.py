"""The built assignments, marked by otter itself."""

import csv
import gc
import json
import shutil
import threading
import zipfile

import nbformat
import pytest

from teaching.assignments import ASSIGNMENTS
from tests.teaching.built import KIT

pytestmark = [
    pytest.mark.site,
    # Otter's own imports warn, and it leaves its logging socket open.
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
    pytest.mark.filterwarnings("ignore::ResourceWarning"),
]

BUILT = KIT / "assignments"
FIRST = BUILT / "assignment1"


@pytest.fixture
def marker():
    from teaching.assignments import mark

    yield mark
    # Otter's logging socket outlives a call. Its warning must not fail some later test.
    for thread in threading.enumerate():
        if "serve_until_stopped" in thread.name:
            thread.join()
    gc.collect()


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda a: a.name)
def test_the_solution_earns_full_marks_and_the_blank_none(assignment, marker):
    folder, name = BUILT / assignment.name, assignment.name
    autograder = folder / "autograder.zip"
    solution = marker.mark(folder / "solution" / f"{name}-solution.ipynb", autograder)
    assert solution.marks == marker.read_about(autograder)["marks"]
    assert sum(solution.marks) == assignment.points
    assert solution.notes == []

    blank = marker.mark(folder / f"{name}.zip", autograder)
    assert blank.marks == [0] * len(solution.marks)
    assert blank.notes == []  # the cells that we supply run before any answer is filled in


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda a: a.name)
def test_the_handout_holds_only_the_blank_the_data_and_public_tests(assignment):
    folder = BUILT / assignment.name
    with zipfile.ZipFile(folder / f"{assignment.name}.zip") as archive:
        handout = {name: archive.read(name) for name in archive.namelist()}
    assert handout == contents(folder / "student")
    cells = json.loads(handout.pop(f"{assignment.name}.ipynb"))["cells"]
    assert not any(cell.get("outputs") or "solution" in cell["metadata"]["tags"] for cell in cells)
    for name, content in handout.items():
        assert name.endswith(".csv") or (b"hidden=False" in content and name.startswith("tests/"))
        assert b"hidden=True" not in content


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_seed_always_gives_the_same_files_and_another_seed_destroys_nothing(tmp_path, capsys):
    from teaching.assignments.building import build_assignment

    seed, assignment = 7_305_918_264_551, ASSIGNMENTS[1]
    build_assignment(assignment, tmp_path, seed)
    first = contents(tmp_path / assignment.name)
    assert not any(str(seed).encode() in content for content in first.values())

    build_assignment(assignment, tmp_path, seed)
    assert contents(tmp_path / assignment.name) == first
    assert not (tmp_path / "earlier").exists()

    build_assignment(assignment, tmp_path, seed + 1)
    assert contents(tmp_path / "earlier" / "assignment2-1") == first
    assert contents(tmp_path / assignment.name)["autograder.zip"] != first["autograder.zip"]
    assert "assignment2-1" in capsys.readouterr().out


def notebook(path, *sources):
    path.parent.mkdir(exist_ok=True, parents=True)
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    metadata = {"kernelspec": {"name": "not-installed", "display_name": "Mine"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), path)


def test_every_submission_gets_a_row_and_none_stops_the_rest(tmp_path, marker):
    inbox = tmp_path / "inbox"
    solution = nbformat.read(FIRST / "solution" / "assignment1-solution.ipynb", 4)
    by_hand = next(c.source for c in solution.cells if "hand_weights =" in c.source)
    notebook(inbox / "a crash.ipynb", "import os; os._exit(1)")
    notebook(inbox / "b Zoë.ipynb.txt", "1 / 0", "import numpy as np", by_hand)
    notebook(inbox / "c two" / "one.ipynb")
    notebook(inbox / "c two" / "two.ipynb")
    notebook(inbox / "c two" / ".ipynb_checkpoints" / "one-checkpoint.ipynb")
    shutil.copy(BUILT / "assignment2" / "student" / "assignment2.ipynb", inbox / "d other.ipynb")
    (inbox / "e.pdf").write_bytes(b"%PDF-1.7\n\xff\xfe")
    (inbox / "f.ipynb").write_text('{"cells": [{"cell_ty')
    (inbox / "=g.ipynb").touch()

    marker.main(
        [str(FIRST / "autograder.zip"), str(inbox), "--output", str(tmp_path / "marks.csv")]
    )
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as stream:
        rows = {row.pop("submission"): row for row in csv.DictReader(stream)}

    partial = rows.pop("b Zoë.ipynb.txt")
    assert (partial["q1"], partial["q2"], partial["total"]) == ("12", "0", "12")
    assert "does not end in .ipynb" in partial["notes"] and "ZeroDivisionError" in partial["notes"]
    feedback = tmp_path / "marks-feedback" / "b Zoë.ipynb.txt.txt"
    assert (
        "Question 1: 12 of 12 marks\n\nQuestion 2: 0 of 10 marks\n"
        "  3 marks lost: features has no value yet"
    ) in feedback.read_text(encoding="utf-8")
    causes = {
        "'=g.ipynb": "is empty",
        "a crash.ipynb": "crashed Python",
        "c two": "several notebooks: one.ipynb, two.ipynb.",
        "d other.ipynb": "assignment 2, not 1",
        "e.pdf": "not a Jupyter notebook",
        "f.ipynb": "damaged",
    }
    assert list(rows) == list(causes)
    for name, cause in causes.items():
        assert cause in rows[name]["notes"] and rows[name]["total"] == ""


def test_an_endless_notebook_is_stopped(tmp_path, marker):
    import psutil

    notebook(tmp_path / "endless.ipynb", "import time\nwhile True: time.sleep(1)")
    before = set(psutil.Process().children(recursive=True))
    result = marker.mark(tmp_path / "endless.ipynb", FIRST / "autograder.zip", seconds=6)
    assert result.marks == [] and "still running after 6 seconds" in result.notes[-1]
    assert set(psutil.Process().children(recursive=True)) <= before


def test_a_notebook_of_another_edition_is_pointed_out():
    from teaching.assignments.submissions import identify, read_notebook

    blank = read_notebook(FIRST / "student")
    (note,) = identify(blank, {"number": 1, "edition": "older"})
    assert "but the autograder marks older" in note


def test_the_marker_refuses_wrong_arguments_and_overwrites_nothing(tmp_path, marker, capsys):
    marks = tmp_path / "marks.csv"
    marks.write_text("corrected by hand")
    for autograder, submissions, message in [
        (FIRST / "autograder.zip", FIRST / "student", "already exists"),
        (FIRST / "assignment1.zip", FIRST / "student", "not an assignment's autograder.zip"),
        (FIRST / "autograder.zip", tmp_path / "missing", "is not a folder"),
    ]:
        with pytest.raises(SystemExit):
            marker.main([str(autograder), str(submissions), "--output", str(marks)])
        assert message in capsys.readouterr().err
    assert marks.read_text() == "corrected by hand"
