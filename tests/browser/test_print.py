"""A chapter of the built site, printed on A4."""

import shutil
import subprocess

import pytest

from tests.browser.conftest import PAGES
from tests.browser.measures import SETTLE

pytestmark = pytest.mark.site

CHAPTER = next(name for name in PAGES if name.endswith("-sparse.html"))

STATE = """() => [
  document.documentElement.dataset.theme,
  document.querySelectorAll('details[open]').length,
  document.querySelector('article').offsetWidth,
  document.querySelectorAll('.formula-lines').length,
]"""


def test_a_phone_prints_the_whole_text_and_gets_its_page_back(tab, address, tmp_path):
    tab.emulate_media(color_scheme="dark")
    tab.goto(address + CHAPTER)
    tab.evaluate(SETTLE)
    before = tab.evaluate(STATE)
    code = "".join(tab.locator("article pre:visible").all_text_contents())
    tab.pdf(path=tmp_path / "page.pdf", format="A4")
    tab.evaluate(SETTLE)
    assert tab.evaluate(STATE) == before

    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is needed to read the printed page.")
    command = ["pdftotext", "-raw", tmp_path / "page.pdf", "-"]
    printed = "".join(subprocess.check_output(command, encoding="utf-8").split())
    assert [line for line in code.splitlines() if "".join(line.split()) not in printed] == []
