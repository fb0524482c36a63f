"""What nbval cannot see: that it has something to compare, and that each chapter is whole."""

import copy
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from companion.figures import interactive
from tools import course, notebooks

every_notebook = pytest.mark.parametrize("path", notebooks.chapters(), ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


@every_notebook
def test_nbval_compares_every_cell(path):
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for cell in code:
        assert "nbval" not in f"{cell.source} {cell.metadata}".lower()
        for output in cell.outputs:
            assert output.get("name") == "stdout" or set(output.data) == {"text/plain"}


@every_notebook
def test_the_first_cell_names_the_current_wheel(path):
    assert f'pip install "./{notebooks.wheel_name()}' in cells(path, "markdown")[0].source


@every_notebook
def test_every_figure_has_a_caption_and_alt_text(path):
    for cell in cells(path, "code"):
        if "<Figure" in str(cell.outputs):
            assert len(cell.metadata.mystnb.image.alt.split()) >= 10
            assert len(cell.metadata.mystnb.figure.caption.split()) >= 10


@pytest.mark.parametrize("chapter", course.chapters(), ids=lambda chapter: chapter.path.stem)
def test_each_exercise_has_a_folded_solution(chapter):
    path = chapter.path
    text = "\n".join(cell.source for cell in cells(path, "markdown"))
    exercises = re.findall(r"\{exercise(?:-start)?\}.*\n:label: (\S+)", text)
    assert len(exercises) >= (5 if chapter.number.isdigit() else 3)
    assert re.findall(r"\{solution(?:-start)?\} (\S+)\n:class: dropdown", text) == exercises


def printing(source, text):
    output = new_output("stream", name="stdout", text=text)
    return new_notebook(cells=[new_code_cell(source, outputs=[output], execution_count=1)])


def test_nbval_rejects_a_changed_number_and_masks_an_approximate_one(tmp_path):
    notebook = printing("print('slope 3.9')", "slope 3.8\n")
    notebook.cells += printing("print('time ≈ 12.5 s')", "time ≈  9.1 s\n").cells
    nbformat.write(notebook, tmp_path / "page.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "-c", "pyproject.toml", str(tmp_path)]
    report = subprocess.run(command, cwd=notebooks.ROOT, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in report
    assert re.search("FAILED .*Cell 0", report)


def test_the_cache_follows_the_code_and_the_companion_but_not_the_prose(tmp_path):
    notebook, module = printing("print(1)", "1\n"), tmp_path / "model.py"
    module.write_text("a = 1")
    before = notebooks.fingerprint(notebook, tmp_path)
    notebook.cells.append(new_markdown_cell("More words."))
    assert notebooks.fingerprint(notebook, tmp_path) == before
    assert notebooks.fingerprint(printing("print(2)", "1\n"), tmp_path) != before
    module.write_text("a = 2")
    assert notebooks.fingerprint(notebook, tmp_path) != before


@pytest.fixture
def rerun_after_editing(tmp_path, monkeypatch):
    """Edit a file in a copy of the live figures, and name the notebooks whose cache is stale."""
    folder = shutil.copytree(interactive.__path__[0], tmp_path / "figures" / "interactive")
    monkeypatch.setattr(notebooks, "distributions", list)  # slow to read, and the same throughout

    def rerun(file, books):
        before = {name: notebooks.fingerprint(book, tmp_path) for name, book in books.items()}
        (folder / file).write_bytes((folder / file).read_bytes() + b"\n")
        return [
            n for n, book in books.items() if notebooks.fingerprint(book, tmp_path) != before[n]
        ]

    return rerun


def test_editing_a_figure_reruns_only_the_chapter_that_shows_it(rerun_after_editing):
    books = {path.stem: nbformat.read(path, 4) for path in notebooks.chapters()}
    assert rerun_after_editing("_posterior.py", books) == ["04-posterior"]
    assert rerun_after_editing("_sparse.py", books) == ["14-sparse"]
    assert rerun_after_editing("scenes/occam.js", books) == ["06-evidence"]
    for shared in ["_figure.py", "core/linalg.js"]:
        assert rerun_after_editing(shared, books) == list(books)


def test_editing_a_lab_reruns_only_its_chapter(tmp_path):
    lab = tmp_path / "labs" / "chapters" / "least_squares.py"
    lab.parent.mkdir(parents=True)
    books = [printing(f'labs.check("{name}", f)', "") for name in ("least-squares", "posterior")]
    digests = []
    for text in ("a = 1", "a = 2"):
        lab.write_text(text)
        digests.append([notebooks.fingerprint(book, tmp_path) for book in books])
    assert [before == after for before, after in zip(*digests, strict=True)] == [False, True]


def test_a_figure_reached_under_another_name_still_counts(rerun_after_editing):
    sources = {
        "direct": "from companion.figures.interactive import occam\noccam()",
        "alias": "from companion.figures import interactive as live\nlive.occam()",
        "sibling": "from companion.figures import interactive\ninteractive.evidence()",
        "other": "from companion.figures import interactive\ninteractive.ridge()",
    }
    books = {name: printing(source, "") for name, source in sources.items()}
    assert rerun_after_editing("scenes/occam.js", books) == ["direct", "alias"]
    assert rerun_after_editing("_evidence.py", books) == ["direct", "alias", "sibling"]


@pytest.mark.parametrize(
    ("fresh", "kept"), [("n = 3 in ≈ 2.5 s", "n = 3 in ≈ 1.0 s"), ("n = 4 in ≈ 2.5 s",) * 2]
)
def test_refreshing_rewrites_only_real_changes(fresh, kept):
    saved = printing("run()", "n = 3 in ≈ 1.0 s")
    rerun = copy.deepcopy(saved)
    rerun.cells[0].outputs[0].text = fresh
    assert notebooks.for_saving(rerun, saved).cells[-1].outputs[0].text == kept
