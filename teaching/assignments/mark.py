"""Mark a folder of submitted notebooks. This runs the students' code, with your permissions."""

import argparse
import csv
import io
import json
import re
import tempfile
import textwrap
import threading
import zipfile
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import psutil
from nbclient.exceptions import DeadKernelError
from otter.api import grade_submission

from teaching.assignments.files import ABOUT
from teaching.assignments.submissions import Unmarkable, identify, read_notebook

SECONDS = 180


@dataclass(frozen=True)
class Result:
    """The marks for each question, or none if the submission could not be marked."""

    notes: list[str]
    marks: list[float] = field(default_factory=list)
    feedback: str = ""


def mark(submission: Path, autograder: Path, seconds: float = SECONDS) -> Result:
    """Mark one submission. Whatever is wrong with it is put in the notes, and is not raised."""
    about = read_about(autograder)
    notes = []
    try:
        notebook = read_notebook(submission)
        if submission.suffix.lower() not in {".ipynb", ".zip"} and submission.is_file():
            notes.append("Its name does not end in .ipynb, but it is a notebook.")
        notes += identify(notebook, about)
        results = _run(notebook, autograder, seconds)
    except Unmarkable as cause:
        return Result([*notes, f"Not marked. {cause}"])

    outputs = [output for cell in results.notebook.cells for output in cell.get("outputs", [])]
    if errors := [output for output in outputs if output.output_type == "error"]:
        first = " ".join(f"{errors[0].ename}: {errors[0].evalue}".split())[:200]
        notes.append(f"Errors stopped {len(errors)} of its cells. The first was {first}")
    questions = _questions(about)
    if not set(questions) <= set(results.test_files):
        return Result([*notes, "Not marked. Its code kept the tests from running."])
    feedback = "\n\n".join(_feedback(results.get_result(name)) for name in questions)
    return Result(notes, [results.get_score(name) for name in questions], feedback)


def mark_folder(autograder: Path, submissions: Path, output: Path, seconds: float) -> None:
    """Write a row of `output` for each submission, and its feedback in a folder alongside."""
    questions = _questions(read_about(autograder))
    if not submissions.is_dir():
        raise ValueError(f"{submissions} is not a folder. Put the submissions in one.")
    entries = sorted(path for path in submissions.iterdir() if not path.name.startswith("."))
    if not entries:
        raise ValueError(f"{submissions} holds no submissions.")
    feedback = output.with_name(f"{output.stem}-feedback")
    for path in (output, feedback):
        if path.exists():
            raise ValueError(f"{path} already exists. Move it, or choose another --output.")

    feedback.mkdir(parents=True)
    # Without the signature, Excel misreads names that have accents.
    with output.open("w", newline="", encoding="utf-8-sig") as stream:
        writer = csv.writer(stream)
        writer.writerow(["submission", *questions, "total", "notes"])
        for entry in entries:
            result = mark(entry, autograder, seconds)
            total = sum(result.marks) if result.marks else ""
            notes = " ".join(result.notes)
            marks: list[Any] = result.marks or [None] * len(questions)
            writer.writerow([_as_text(entry.name), *marks, total, notes])
            stream.flush()
            report = f"{entry.name}: {total} {notes}".strip()
            text = f"{report}\n\n{result.feedback}\n"
            (feedback / f"{entry.name}.txt").write_text(text, encoding="utf-8", errors="replace")
            print(report)


def read_about(autograder: Path) -> dict[str, Any]:
    """The assignment's number, its edition and the marks of its questions."""
    try:
        with zipfile.ZipFile(autograder) as archive:
            return json.loads(archive.read(f"files/{ABOUT}"))
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise ValueError(f"{autograder} is not an assignment's autograder.zip: {error}") from None


def _run(notebook: nbformat.NotebookNode, autograder: Path, seconds: float) -> Any:
    """Otter's results. It sets no time limit, so a timer ends the kernel that it starts."""
    others = set(psutil.Process().children(recursive=True))
    late, finished = threading.Event(), threading.Event()

    def watch() -> None:
        # It keeps looking, because the time may run out before the kernel has even started.
        while not finished.wait(1 if late.is_set() else seconds):
            late.set()
            for process in set(psutil.Process().children(recursive=True)) - others:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    timer = threading.Thread(target=watch)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "submission.ipynb")
        nbformat.write(notebook, path)
        timer.start()
        try:
            with redirect_stdout(io.StringIO()):
                return grade_submission(str(path), str(autograder.resolve()))
        except Exception as error:
            if late.is_set():
                raise Unmarkable(f"It was still running after {seconds:g} seconds.") from None
            if isinstance(error, DeadKernelError):
                raise Unmarkable("It crashed Python, ran out of memory or called exit.") from None
            raise Unmarkable(f"Otter could not run it: {error!r}") from None
        finally:
            finished.set()
            timer.join()


def _feedback(question: Any) -> str:
    """A question's marks, and why each test failed, without the lines of otter's traceback."""
    lines = [f"Question {question.name[1:]}: {question.score:g} of {question.possible:g} marks"]
    failed = [result for result in question.test_case_results if not result.passed]
    reasons = [
        re.sub(r"(?s)^.*?CASES\[\d+\]\)\n(AssertionError: )?", "", r.message) for r in failed
    ]
    for result, reason in zip(failed, reasons, strict=True):
        if points := result.test_case.points:
            lines.append(textwrap.indent(f"{points:g} marks lost: {reason}", "  "))
        elif reasons.count(reason) == 1:
            lines.append(textwrap.indent(f"The check in your notebook fails: {reason}", "  "))
    return "\n".join(lines)


def _questions(about: dict[str, Any]) -> list[str]:
    return [f"q{number + 1}" for number in range(len(about["marks"]))]


def _as_text(name: str) -> str:
    """Keep a spreadsheet from taking a file's name for a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m teaching.assignments.mark", description=__doc__)
    parser.add_argument("autograder", type=Path, help="the assignment's autograder.zip")
    parser.add_argument("submissions", type=Path, help="a folder with one entry for each student")
    parser.add_argument("--output", type=Path, default=Path("marks.csv"), help="default: marks.csv")
    parser.add_argument(
        "--seconds", type=float, default=SECONDS, help=f"for each notebook; default: {SECONDS}"
    )
    given = parser.parse_args(arguments)
    if not 0 < given.seconds < 1e6:
        parser.error("--seconds must be above 0 and below a million.")
    try:
        mark_folder(given.autograder, given.submissions, given.output, given.seconds)
    except (ValueError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
