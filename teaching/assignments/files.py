"""An assignment's data files, its test files in otter's format, and its zip files."""

import contextlib
import io
import json
import tempfile
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from teaching.assignments.cases import Case, Problem

Files = dict[str, bytes]

CHECKING = Path(__file__).with_name("checking.py")
ABOUT = "about.json"  # in the autograder: which assignment and edition it marks
FORM_ONLY = "It has the right form. Its value is checked only after you hand in."

TEST_FILE = """{checking}

import json

from otter.test_files import test_case

OK_FORMAT = False
name = "{name}"
CASES = json.loads({cases!r})
"""
TEST_CASE = """

@test_case(name={title!r}, points={points}, hidden={hidden}, success_message={passed!r})
def test_{index}(env):
    compare(env, CASES[{index}])
"""


def data_files(problem: Problem) -> Files:
    """One CSV file for each table."""
    files = {}
    for name, columns in problem.tables.items():
        text = io.StringIO()
        rows = np.column_stack(list(columns.values()))
        np.savetxt(text, rows, "%.10g", ",", header=",".join(columns), comments="")
        files[f"{name}.csv"] = text.getvalue().encode()
    return files


def to_json(cases: list[Case]) -> str:
    """The cases as `checking.compare` takes them."""
    text = json.dumps([asdict(case) for case in cases], default=lambda array: array.tolist())
    # Without their last digits, the numbers do not depend on how a machine rounds.
    return json.dumps(json.loads(text, parse_float=lambda number: float(f"{float(number):.9g}")))


def otter_tests(problem: Problem, hidden: bool) -> Files:
    """One test file for each question, with or without the cases that earn marks."""
    files = {}
    checking = CHECKING.read_text(encoding="utf-8")
    for number, question in enumerate(problem.questions, 1):
        cases = [case for case in question if hidden or not case.points]
        text = TEST_FILE.format(checking=checking, name=f"q{number}", cases=to_json(cases))
        for index, case in enumerate(cases):
            title = f"{case.name}, " + (f"{case.points} marks" if case.points else "public check")
            text += TEST_CASE.format(
                title=title,
                points=case.points,
                hidden=case.points > 0,
                index=index,
                passed=FORM_ONLY if case.expected is None and not hidden else None,
            )
        files[f"tests/q{number}.py"] = text.encode()
    return files


def autograder(problem: Problem, about: dict[str, Any]) -> bytes:
    """The zip file that otter and Gradescope mark with."""
    from otter.generate import main as generate

    data = data_files(problem) | {ABOUT: json.dumps(about).encode()}
    settings = {
        # Students see why they lost marks, but only once the marks are published.
        "otter_config.json": json.dumps({"show_hidden": True}).encode(),
        "requirements.txt": b"numpy>=2.0\n",  # Gradescope installs these
    }
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        write(Path(), data | settings | otter_tests(problem, hidden=True))
        generate(files=list(data), python_version="3.12")
        with zipfile.ZipFile("autograder.zip") as made:
            return zipped({name: made.read(name) for name in made.namelist()})


def zipped(files: Files) -> bytes:
    """A zip file with no dates in it, so that the same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if files[name].startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write(folder: Path, files: Files) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
