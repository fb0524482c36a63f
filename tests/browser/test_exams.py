"""The built exams, each opened from a copy of its one file, as it would be printed."""

import shutil
from pathlib import Path

import pytest

from teaching.exams import EXAMS
from tests.teaching.built import KIT

pytestmark = pytest.mark.site

A4 = {"width": 650, "height": 900}  # less its margins, it is 172 mm wide


@pytest.mark.parametrize("form", ["student/{}.html", "teacher/{}-answers.html"])
@pytest.mark.parametrize("name", EXAMS)
def test_a_paper_is_typeset_from_its_one_file_and_fits_a4(browser, name, form, tmp_path):
    address = Path(shutil.copy(KIT / "exams" / form.format(name), tmp_path)).as_uri()
    with browser.new_context(viewport=A4) as context:
        page, asked = context.new_page(), []
        page.set_default_timeout(120_000)
        page.emulate_media(media="print")
        page.on("request", lambda request: asked.append(request.url))
        page.goto(address)
        page.evaluate("MathJax.startup.promise")
        assert [url for url in asked if not url.startswith("data:")] == [address]
        assert page.locator(".math svg").count() >= page.locator(".math").count() > 50
        assert page.locator("[data-mjx-error], [data-mml-node=mtext][fill=red]").count() == 0
        assert "$" not in page.inner_text("main")
        too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).length"
        assert page.eval_on_selector_all("html, .math, .formula", too_wide) == 0
