"""A downloaded chapter reads like the site, in any notebook viewer."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup

from tests.browser.conftest import SITE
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
    assert len(folds) == len(re.findall(r":class: dropdown|\{dropdown\}", original))
    assert text.count("Solution to") == sum(c.source.startswith("Solution to") for c in folds) >= 3
    assert 2 * text.count(r"\begin{equation*}") == original.count("$$")
    for number in range(1, 1 + sum("mystnb" in cell.metadata for cell in source.cells)):
        assert f"Fig. {chapter.number}.{number} " in text


def test_the_front_page_and_its_menu_offer_the_pdf_if_the_site_has_it():
    front = BeautifulSoup((SITE / "book" / "index.html").read_text("utf-8"), "html.parser")
    for place in "article", ".dropdown-download-buttons":
        assert len(front.select(f"{place} a[href='../book.pdf']")) == (SITE / "book.pdf").exists()
