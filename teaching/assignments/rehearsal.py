"""Run the solutions under many seeds, without Jupyter or otter, and report what they score.

Each solution is marked against its own seed, where it must earn everything, and against the next
seed, as if a student had copied it from another class.
"""

import argparse
import contextlib
import io
import json
import tempfile
import warnings
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import numpy as np
from nbformat import NotebookNode

from teaching.assignments import checking, files, notebooks, seeds
from teaching.assignments.cases import Problem
from teaching.assignments.catalogue import ASSIGNMENTS


def run(notebook: NotebookNode, problem: Problem) -> dict[str, Any]:
    """The notebook's variables after it has run on the problem's data, with no pictures drawn.

    As in marking, an error stops only its own cell.
    """
    plt = MagicMock()
    plt.subplots = lambda rows, columns, **_: (plt, [plt] * rows * columns)
    variables: dict[str, Any] = {"np": np, "plt": plt}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        files.write(Path(), files.data_files(problem))
        for cell in notebook.cells:
            setup = cell.source == notebooks.IMPORTS or notebooks.OTTER_TAG in cell.metadata.tags
            if cell.cell_type == "code" and not setup:
                with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                    exec(cell.source, variables)
    return variables


def failures(variables: dict[str, Any], problem: Problem) -> list[tuple[int, str]]:
    """The points and the message of each case that these variables fail."""
    failed = []
    for case in json.loads(files.to_json(problem.cases)):
        try:
            checking.compare(variables, case)
        except Exception as error:
            failed.append((case["points"], f"{case['name']}: {error}"))
    return failed


def score(notebook: NotebookNode, problem: Problem) -> int:
    """The marks that the notebook earns on this problem."""
    lost = sum(points for points, _ in failures(run(notebook, problem), problem))
    return sum(case.points for case in problem.cases) - lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many seeds to try")
    parser.add_argument("numbers", type=int, nargs="*", help="which assignments; default: all")
    given = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)  # copied code may well divide by zero
    for assignment in ASSIGNMENTS:
        if given.numbers and assignment.number not in given.numbers:
            continue
        problems = [seeds.draw(assignment, np.random.default_rng(i)) for i in range(given.count)]
        right, copied = 0, []
        for i, problem in enumerate(problems):
            solution = notebooks.solution_notebook(assignment, problem, "")
            failed = failures(run(solution, problem), problem)
            right += not failed
            for _, message in failed:
                print(f"  draw {i}: {message}")
            copied.append(score(solution, problems[(i + 1) % given.count]))
        print(
            f"{assignment.name}: full marks under {right} of {given.count} seeds. Another seed's "
            f"solution earns {np.mean(copied):.1f} on average, and at most {max(copied)}."
        )


if __name__ == "__main__":
    main()
