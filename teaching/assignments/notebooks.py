"""Turn an assignment's `notebook.py` into the student's notebook and the solution.

The source is in Jupytext's percent format, and its first cell is there only for the linter.
`<<name>>` in the text and `seeded.name` in the code stand for the problem's values, and a line
that starts with `#:` is a Jinja statement. A code cell that defines a tested name is an answer:
the student sees only those names, and the functions' docstrings. Cells tagged `solution` are left
out of the student's notebook.
"""

import ast
import re
from pathlib import Path
from typing import Any

import jinja2
import jupytext
import numpy as np
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from teaching.assignments.cases import Problem
from teaching.assignments.catalogue import Assignment

HERE = Path(__file__).parent
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
OTTER_TAG = "otter"  # on the cells that only set up or call the checks

seeded: Any = None  # what the sources import, so that the linter knows the name

COLAB = """\
# This cell does nothing unless you are in Google Colab.
import sys

if "google.colab" in sys.modules:
    %pip install --quiet otter-grader
    !unzip -n -q {name}.zip"""
IMPORTS = "import matplotlib.pyplot as plt\nimport numpy as np"
GRADER = "import otter\n\ngrader = otter.Notebook()"


def solution_notebook(assignment: Assignment, problem: Problem, edition: str) -> NotebookNode:
    """The whole notebook, with every answer and its explanation."""
    opening = _fill(HERE / "opening.md", {"assignment": assignment, "edition": edition})
    source = _fill(HERE / assignment.name / "notebook.py", problem.values)
    source = re.sub(r"\bseeded\.(\w+)", lambda m: _literal(problem.values[m[1]]), source)
    source = re.sub(r" +# noqa.*", "", source)
    body = jupytext.reads(source, "py:percent").cells[1:]

    for number, question in enumerate(problem.questions, 1):
        names = {case.name for case in question}
        last = max(i for i, cell in enumerate(body) if _answers(cell, names))
        body.insert(last + 1, _otter_cell(f'grader.check("q{number}")'))
        marks = sum(case.points for case in question)
        for cell in body:
            heading = rf"(?m)^### Question {number}\. .*"
            cell.source = re.sub(heading, rf"\g<0> ({marks} marks)", cell.source)

    cells = [
        new_markdown_cell(opening),
        _otter_cell(COLAB.format(name=assignment.name)),
        _otter_cell(GRADER),
        new_code_cell(IMPORTS),
        *body,
        new_markdown_cell(_fill(HERE / "closing.md", {"assignment": assignment})),
    ]
    return _notebook(cells)


def student_notebook(solution: NotebookNode, problem: Problem) -> NotebookNode:
    """The solution without its explanations, and with a blank for each answer."""
    names = {case.name for case in problem.cases}
    cells = []
    for cell in solution.cells:
        if blanks := _answers(cell, names):
            cells.append(new_code_cell("\n".join(blanks).strip()))
        elif "solution" not in cell.metadata.get("tags", []):
            cells.append(cell)
    return _notebook(cells)


def _answers(cell: NotebookNode, names: set[str]) -> list[str]:
    """A blank for each of the names that the cell defines."""
    if cell.cell_type != "code" or OTTER_TAG in cell.metadata.get("tags", []):
        return []
    blanks = []
    lines = cell.source.splitlines()
    for node in ast.parse(cell.source).body:
        if isinstance(node, ast.FunctionDef) and node.name in names:
            if ast.get_docstring(node) is None:
                raise ValueError(f"{node.name} needs a docstring, which is all that students see.")
            head = lines[node.lineno - 1 : node.body[0].end_lineno]
            blanks.append("\n".join([*head, "    ...", "", ""]))
        elif isinstance(node, ast.Assign):
            targets = [n.id for n in ast.walk(node.targets[0]) if isinstance(n, ast.Name)]
            blanks += [f"{target} = ..." for target in targets if target in names]
    return blanks


def _notebook(cells: list[NotebookNode]) -> NotebookNode:
    """A notebook of fresh cells, whose ids are the same at every build."""
    makers = {"code": new_code_cell, "markdown": new_markdown_cell}
    fresh = [
        makers[cell.cell_type](
            cell.source, id=f"cell-{i}", metadata={"tags": list(cell.metadata.get("tags", []))}
        )
        for i, cell in enumerate(cells)
    ]
    return new_notebook(cells=fresh, metadata={"kernelspec": KERNEL})


def _otter_cell(source: str) -> NotebookNode:
    return new_code_cell(source, metadata={"tags": [OTTER_TAG]})


def _fill(path: Path, values: dict[str, Any]) -> str:
    # Jinja's own line statements would swallow the blank line that ends a paragraph, and its usual
    # braces would clash with those of the formulas.
    template = jinja2.Template(
        re.sub(r"(?m)^ *#: (.*)\n", r"{% \1 %}", path.read_text(encoding="utf-8")),
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        undefined=jinja2.StrictUndefined,
        finalize=_printed,
    )
    return template.render(values)


def _printed(value: Any) -> Any:
    if isinstance(value, list | np.ndarray):
        return ", ".join(str(_printed(entry)) for entry in value)
    return f"{value:g}" if isinstance(value, float) else value


def _literal(value: Any) -> str:
    return repr(np.asarray(value).tolist())
