"""Execute the chapters, and keep their saved outputs current.

    python -m tools.notebooks [NOTEBOOK ...]

A saved chapter holds text outputs, which nbval compares, and no pictures. The site's pictures come
from a fresh execution, cached until the chapter's code, the companion or the environment changes.
The files of one live figure, or of one lab, count only for the chapters that use them.
"""

import ast
import copy
import hashlib
import json
import os
import re
import sys
import time
import tomllib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbval.plugin import get_sanitize_patterns

ROOT = Path(__file__).parents[1]
_CACHE = ROOT / "_build" / "executed"
_MASKS = ROOT / "tests" / "book" / "nbval-masks.cfg"
_NARROW_PLOTS = ROOT / "tools" / "narrow_plots.py"
_IMPORT_FIGURES = re.compile(r"^from companion\.figures import [\w, ]*interactive$", re.MULTILINE)
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}

# The first cell of each notebook, which the site leaves out.
_INSTALL = (
    "*This is the page's source. Away from the book's repository, use the notebook that the site "
    "offers for download, which installs what it needs. Or put the wheel from the site's page "
    '"Running the chapters" in this folder, and run:* '
    '`pip install "./{wheel}[chapters]"`'
)


def wheel_name() -> str:
    """The file name of the companion's wheel."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return f"{project['name'].replace('-', '_')}-{project['version']}-py3-none-any.whl"


def chapters() -> list[Path]:
    """Every notebook of the book."""
    return sorted((ROOT / "book").glob("*/*.ipynb"))


def executed(path: Path) -> NotebookNode:
    """The notebook with all its outputs. Raises if a cell fails."""
    notebook = nbformat.read(path, 4)
    cached = _cache_file(path, notebook)
    if not cached.exists():
        start = time.perf_counter()
        outputs = _run(copy.deepcopy(notebook), path.parent)
        print(f"Executed {path.name} in {time.perf_counter() - start:.0f} s", flush=True)
        remember(path, notebook, outputs)
    results = zip(_code_cells(notebook), json.loads(cached.read_text()), strict=True)
    for count, (cell, outputs) in enumerate(results, start=1):
        cell.execution_count, cell.outputs = count, nbformat.from_dict(outputs)
        for output in cell.outputs:
            if output.output_type == "execute_result":
                output.execution_count = count
    return notebook


def remember(path: Path, notebook: NotebookNode, outputs: list[Any]) -> None:
    """Cache the outputs of each of the notebook's code cells, in place of any earlier ones."""
    _CACHE.mkdir(parents=True, exist_ok=True)
    for stale in _CACHE.glob(f"{path.stem}-*.json"):
        stale.unlink()
    _cache_file(path, notebook).write_text(json.dumps(outputs))


def execute_all(paths: Sequence[Path]) -> dict[Path, NotebookNode]:
    """Execute notebooks side by side, one on each core."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return dict(zip(paths, pool.map(executed, paths), strict=True))


def fingerprint(notebook: NotebookNode, package: Path = ROOT / "companion") -> str:
    """A digest of everything that a notebook's outputs depend on."""
    code = [cell.source for cell in _code_cells(notebook)]
    unused = _unused_figure_files("\n".join(code), package / "figures" / "interactive")
    unused |= _unused_lab_files("\n".join(code), package / "labs" / "chapters")
    sources = [path for path in sorted(set(package.rglob("*.*")) - unused) if path.suffix != ".pyc"]
    parts = [
        code,
        [path.read_bytes() for path in (*sources, _NARROW_PLOTS)],
        _installed(),
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def for_saving(fresh: NotebookNode, saved: NotebookNode) -> NotebookNode:
    """``fresh`` with text outputs only, under a cell that says how to install.

    Where it differs from ``saved`` only in masked numbers, such as timings, the saved ones stay,
    so that refreshing an unchanged chapter changes no byte.
    """
    notebook = copy.deepcopy(fresh)
    notebook.metadata.update(_METADATA)
    install = new_markdown_cell(
        _INSTALL.format(wheel=wheel_name()), id="install", metadata={"tags": ["remove-cell"]}
    )
    notebook.cells = [install, *(cell for cell in notebook.cells if cell.id != "install")]
    for cell, before in zip(_code_cells(notebook), _code_cells(saved), strict=True):
        for output in cell.outputs:
            if "data" in output:
                output.data, output.metadata = {"text/plain": output.data["text/plain"]}, {}
        if _masked(cell.outputs) == _masked(before.outputs):
            cell.outputs = before.outputs
    return notebook


@cache
def _installed() -> list[str]:
    return sorted({f"{package.name}=={package.version}" for package in distributions()})


def _unused_figure_files(code: str, folder: Path) -> set[Path]:
    """The Python files and scenes that belong only to live figures which the code does not show."""
    if not folder.is_dir():
        return set()
    files = {
        alias.name: {folder / f"{node.module.rpartition('.')[2]}.py", scene}
        for node in ast.parse((folder / "__init__.py").read_bytes()).body
        if isinstance(node, ast.ImportFrom) and node.module
        for alias in node.names
        if (scene := folder / "scenes" / f"{alias.name}.js").exists()
    }
    shown = set(re.findall(r"\binteractive\b(?:\.(\w+))?", _IMPORT_FIGURES.sub("", code)))
    if not shown <= files.keys():  # any use but `interactive.NAME` could reach every figure
        return set()
    used = {path for name in shown for path in files[name]}
    return {path for paths in files.values() for path in paths} - used


def _unused_lab_files(code: str, folder: Path) -> set[Path]:
    """The files of the labs that the code does not name."""
    return {path for path in folder.glob("*.py") if f'"{path.stem.replace("_", "-")}"' not in code}


def _cache_file(path: Path, notebook: NotebookNode) -> Path:
    return _CACHE / f"{path.stem}-{fingerprint(notebook)}.json"


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _run(notebook: NotebookNode, folder: Path) -> list[Any]:
    client = NotebookClient(notebook, kernel_name="python3", timeout=600, coalesce_streams=True)
    extension = f"--IPKernelApp.extra_extensions=tools.{_NARROW_PLOTS.stem}"
    client.extra_arguments = ["--log-level=ERROR", extension]
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
    client.execute(cwd=str(folder), env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": path})
    return [cell.outputs for cell in _code_cells(notebook)]


def _masked(outputs: list[NotebookNode]) -> list[NotebookNode]:
    masked = copy.deepcopy(outputs)
    for pattern, replacement in get_sanitize_patterns(_MASKS.read_text(encoding="utf-8")):
        for output in masked:
            if "text" in output:
                output.text = re.sub(pattern, replacement, output.text)
    return masked


def main(arguments: Sequence[str]) -> None:
    for path, fresh in execute_all([Path(name) for name in arguments] or chapters()).items():
        nbformat.write(for_saving(fresh, nbformat.read(path, 4)), path)


if __name__ == "__main__":
    main(sys.argv[1:])
