"""Find the notebook in what a student handed in."""

import json
import re
import zipfile
from pathlib import Path, PurePath
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from teaching.assignments.notebooks import KERNEL


class Unmarkable(Exception):
    """A submission cannot be marked, for the reason given."""


def read_notebook(submission: Path) -> nbformat.NotebookNode:
    """The notebook that a file is, or that a folder or zip file holds, ready to be run here.

    Only the cells' text is kept. So it does not matter what the student's kernel was called.
    """
    try:
        content = _content(submission)
    except (OSError, RuntimeError, zipfile.BadZipFile) as error:
        raise Unmarkable(f"It could not be read: {error}") from None
    if not content.strip():
        raise Unmarkable("The file is empty.")
    makers = {"code": new_code_cell, "markdown": new_markdown_cell}
    try:
        cells = [
            makers[cell["cell_type"]]("".join(cell["source"]))
            for cell in json.loads(content)["cells"]
            if cell["cell_type"] in makers
        ]
    except (ValueError, KeyError, TypeError):
        raise Unmarkable("It is not a Jupyter notebook, or it is damaged.") from None
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def identify(notebook: nbformat.NotebookNode, about: dict[str, Any]) -> list[str]:
    """Refuse the notebook of another assignment, and remark on one of another edition."""
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    title = re.search(r"(?m)^# Assignment (\d+):", text)
    if title and int(title[1]) != about["number"]:
        raise Unmarkable(f"It is the notebook of assignment {title[1]}, not {about['number']}.")
    edition = re.search(r"Edition `(\w+)`", text)
    if edition is None:
        return ["The first cell, which names the edition, is missing."]
    if edition[1] != about["edition"]:
        return [f"It is edition {edition[1]}, but the autograder marks {about['edition']}."]
    return []


def _content(submission: Path) -> bytes:
    if submission.is_dir():
        names = [str(path.relative_to(submission)) for path in submission.rglob("*")]
        return (submission / _only_notebook(names)).read_bytes()
    if zipfile.is_zipfile(submission):
        with zipfile.ZipFile(submission) as archive:
            return archive.read(_only_notebook(archive.namelist()))
    return submission.read_bytes()


def _only_notebook(names: list[str]) -> str:
    # Jupyter and macOS both leave hidden copies of a notebook beside it.
    visible = [n for n in names if not any(part.startswith(".") for part in PurePath(n).parts)]
    found = sorted(name for name in visible if name.lower().endswith(".ipynb"))
    if not found:
        raise Unmarkable("It holds no .ipynb file.")
    if len(found) > 1:
        raise Unmarkable(f"It holds several notebooks: {', '.join(found)}.")
    return found[0]
