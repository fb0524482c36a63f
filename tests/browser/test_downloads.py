"""A downloaded chapter reads like the site, in any notebook viewer."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient

from tests.browser.conftest import SITE
from tests.labs import reader
from tools import course

pytestmark = pytest.mark.site


@pytest.mark.parametrize("chapter", course.chapters(), ids=lambda chapter: chapter.path.stem)
def test_it_has_numbers_captions_and_folds_and_no_raw_labels(chapter):
    download = nbformat.read(SITE / "_sources" / f"{chapter.docname}.ipynb", 4)
    source = nbformat.read(chapter.path, 4)
    text, original = (
        "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        for notebook in (download, source)
    )
    assert not re.findall(r"\{[a-z:-]+\}`|^(?::::|```)\{|<!--|^% ", text, re.M)
    folds = [c for c in download.cells if c.cell_type == "markdown" and c.metadata.get("jupyter")]
    written = re.findall(r":class: dropdown|\{dropdown\}", original)
    assert len(folds) == len(written) + 1  # the site adds the lab's solution
    assert text.count("Solution to") == sum(c.source.startswith("Solution to") for c in folds) >= 3
    assert 2 * text.count(r"\begin{equation*}") == original.count("$$")
    for number in range(1, 1 + sum("mystnb" in cell.metadata for cell in source.cells)):
        assert f"Fig. {chapter.number}.{number} " in text


def test_every_lab_runs_in_a_notebook_without_the_rest_of_its_chapter():
    cells = []
    for chapter in course.chapters():
        download = nbformat.read(SITE / "_sources" / f"{chapter.docname}.ipynb", 4)
        at = [cell.source for cell in download.cells].index(reader.starter(chapter.label))
        sources = reader.answer(chapter.label), download.cells[at + 1].source
        cells += map(nbformat.v4.new_code_cell, sources)
    notebook = NotebookClient(
        nbformat.v4.new_notebook(cells=cells), coalesce_streams=True
    ).execute()
    for cell in notebook.cells[1::2]:
        report, picture = cell.outputs
        assert report.text.startswith("Passed.") and {"text/html", "image/png"} <= set(picture.data)


def test_the_front_page_and_its_menu_offer_the_pdf_if_the_site_has_it():
    front = BeautifulSoup((SITE / "book" / "index.html").read_text("utf-8"), "html.parser")
    for place in "article", ".dropdown-download-buttons":
        assert len(front.select(f"{place} a[href='../book.pdf']")) == (SITE / "book.pdf").exists()
