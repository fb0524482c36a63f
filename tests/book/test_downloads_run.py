"""A chapter downloaded from the built site runs from its first cell, where no companion is."""

import subprocess
import sys

import nbformat
import pytest

from tests.book.fresh import Environment
from tests.browser.conftest import SITE
from tools import notebooks
from tools.site import install

pytestmark = pytest.mark.site

DOWNLOADS = [SITE / "_sources" / path.relative_to(notebooks.ROOT) for path in notebooks.chapters()]


def test_two_downloads_run_one_after_the_other(tmp_path):
    """Chapter 16 installs the companion, which its subprocesses need too. The next finds it."""
    fresh, said, outputs = Environment(tmp_path, install.libraries()), [], []
    for name in "scale/16-many-machines", "appendix/slips":
        notebook = nbformat.read(SITE / "_sources" / "book" / f"{name}.ipynb", 4)
        notebook.cells.append(nbformat.v4.new_code_cell("import companion; print(companion)"))
        printed = fresh.run_all(notebook)
        said.append(printed[0])
        assert str(fresh.packages) in printed[-1]
        outputs += [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert said[0].startswith("Installing the companion.") and said[1] == "Ready.\n"


def test_no_download_uses_a_name_from_a_cell_that_it_leaves_out(tmp_path):
    first = nbformat.read(DOWNLOADS[0], 4).cells[0]
    for path in DOWNLOADS:
        notebook = nbformat.read(path, 4)
        assert notebook.cells.pop(0) == first
        nbformat.write(notebook, tmp_path / path.name)
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", "F821"]
    subprocess.run([*ruff, tmp_path], check=True)
