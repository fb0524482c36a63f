"""Build each assignment's folder, and keep any other edition that is already there."""

import hashlib
import itertools
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from teaching.assignments import files, notebooks, seeds
from teaching.assignments.cases import Problem
from teaching.assignments.catalogue import Assignment

PROOF = """
import json, runpy
for _case in json.loads({cases!r}):
    runpy.run_path({checking!r})["compare"](globals(), _case)
"""


def build_assignment(assignment: Assignment, folder: Path, seed: int) -> None:
    """Write the student's folder and zip file, the solution and the autograder."""
    problem = seeds.draw(assignment, seeds.generator(assignment, seed))
    edition = _edition(problem)
    solution = notebooks.solution_notebook(assignment, problem, edition)
    student = notebooks.student_notebook(solution, problem)
    beside = files.data_files(problem) | files.otter_tests(problem, hidden=False)
    _execute(solution, problem, beside)

    name = assignment.name
    handout = beside | {f"{name}.ipynb": nbformat.writes(student).encode()}
    worked = beside | {f"{name}-solution.ipynb": nbformat.writes(solution).encode()}
    marks = [sum(case.points for case in question) for question in problem.questions]
    about = {"number": assignment.number, "edition": edition, "marks": marks}
    built = {
        **{f"student/{path}": content for path, content in handout.items()},
        **{f"solution/{path}": content for path, content in worked.items()},
        f"{name}.zip": files.zipped(handout),
        "autograder.zip": files.autograder(problem, about),
    }
    _keep_earlier(folder / name, built)
    files.write(folder / name, built)


def _edition(problem: Problem) -> str:
    """A short name for these data and tests, from which the seed cannot be worked out."""
    content = b"".join(files.data_files(problem).values()) + files.to_json(problem.cases).encode()
    return hashlib.sha256(content).hexdigest()[:6]


def _execute(solution: nbformat.NotebookNode, problem: Problem, beside: files.Files) -> None:
    """Fill in the solution's outputs, and raise an error unless it passes every test."""
    proof = PROOF.format(cases=files.to_json(problem.cases), checking=str(files.CHECKING))
    solution.cells.append(nbformat.v4.new_code_cell(proof))
    with tempfile.TemporaryDirectory() as scratch:
        files.write(Path(scratch), beside)
        client = NotebookClient(
            solution,
            skip_cells_with_tag=notebooks.OTTER_TAG,
            record_timing=False,
            coalesce_streams=True,
            extra_arguments=["--log-level=ERROR"],
        )
        client.execute(cwd=scratch)
    solution.cells.pop()


def _keep_earlier(target: Path, built: files.Files) -> None:
    """Move the folder aside if writing would change any file in it."""
    paths = {target / name: content for name, content in built.items()}
    if all(path.read_bytes() == content for path, content in paths.items() if path.exists()):
        return
    places = (target.parent / "earlier" / f"{target.name}-{n}" for n in itertools.count(1))
    place = next(place for place in places if not place.exists())
    place.parent.mkdir(exist_ok=True)
    target.rename(place)
    print(
        f"{target} held a different build, which is now in {place}. "
        "If you handed that one out, mark with the autograder there."
    )
