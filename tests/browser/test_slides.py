"""The built decks, opened from their files: every slide fits, and can be presented and printed."""

import os
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

from teaching.slides.chapter import numbers
from teaching.slides.faults import screen_faults
from tests.teaching.built import KIT
from tools.course import chapters

pytestmark = pytest.mark.site

BUILD = Path(__file__).parents[2] / "_build"
SLIDES = Path(os.environ.get("BOOK_SLIDES", KIT / "slides"))
SITE = Path(os.environ.get("BOOK_SITE", BUILD / "html"))
MODEL = SLIDES / "04-posterior.html"


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1600, "height": 900}) as context:
        yield context.new_page()


def show(page, query=""):
    page.goto(MODEL.as_uri() + query)
    page.wait_for_selector(".reveal.ready")


def go_to(page, selector):
    page.evaluate(
        "(css) => Reveal.slide(Reveal.getSlides().findIndex((s) => s.querySelector(css)), 0, -1)",
        selector,
    )
    return page.locator("section.present")


@pytest.mark.parametrize("name", [c.path.stem for c in chapters()])
def test_every_slide_fits_and_is_legible(page, name):
    assert screen_faults(page, SLIDES / f"{name}.html") == []


def test_the_inspection_finds_each_kind_of_fault(page, tmp_path):
    spoilers = {
        "overflows: too tall": "<p>A line.</p>" * 40,
        "overflows: too wide": f"<pre>{'x' * 300}</pre>",
        "too small: words": "<p>A line.</p>" * 17,
        "too small: a figure": '<div class="figure"><img src="wide.png"></div>',
        "MathJax: Undefined control sequence": r'<p>\(\nonsense\)</p><img src="../outside.png">',
    }
    slides = "".join(
        f'<section><div class="frame"><h2>A</h2><div class="body"><div class="column">{html}'
        "</div></div><footer></footer></div></section>"
        for html in spoilers.values()
    )
    Image.new("L", (3000, 100)).save(tmp_path / "wide.png")
    shutil.copytree(SLIDES / "static", tmp_path / "static")
    deck = re.sub("<section.*</section>", lambda _: slides, MODEL.read_text("utf-8"), flags=re.S)
    (tmp_path / "bad.html").write_text(deck, "utf-8")
    faults = "\n".join(screen_faults(page, tmp_path / "bad.html"))
    for number, fault in enumerate(spoilers, start=1):
        assert f"(slide {number}): {fault}" in faults
    assert f"asks for {(tmp_path.parent / 'outside.png').as_uri()}" in faults


def test_answers_and_lines_wait_for_a_key_and_the_speaker_sees_the_notes(page):
    show(page)
    lines = go_to(page, "[data-presses]").locator("[data-presses] [data-mml-node=mtr]")
    for shown in (1, 2, 3):
        assert sum(line.is_visible() for line in lines.all()) == shown
        page.keyboard.press("Space")
    answer = go_to(page, ".question").locator(".answer")
    assert not answer.is_visible()
    page.keyboard.press("Space")
    assert answer.is_visible()
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.get_by_text("Why not A?").wait_for()


def test_a_live_figure_keeps_its_keys_and_follows_the_pointer(page):
    show(page)
    live = go_to(page, ".live").frame_locator("iframe")
    here = page.evaluate("Reveal.getIndices().h")
    handle = live.locator(".handle").last
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 60)
    page.mouse.up()
    assert handle.bounding_box()["y"] == pytest.approx(box["y"] - 60, abs=3)
    page.keyboard.press("ArrowRight")
    assert handle.bounding_box()["x"] > box["x"] + 3
    assert page.evaluate("Reveal.getIndices().h") == here
    page.keyboard.press("PageDown")
    assert page.evaluate("Reveal.getIndices().h") == here + 1


def test_printing_gives_a_page_for_each_slide_and_one_for_its_notes(page):
    show(page, "?print-pdf&showNotes=separate-page")
    page.wait_for_selector(".pdf-page")
    pages = re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))
    assert len(pages) == 2 * MODEL.read_text("utf-8").count("<section")


def test_the_numbers_are_those_of_the_site():
    printed = {}
    for chapter in chapters():
        html = (SITE / f"{chapter.docname}.html").read_text("utf-8")
        printed |= re.findall(r'id="equation-(eq-[^"]+)">\s*<span class="eqno">([^<]+)', html)
        caption = r'id="((?:fig|thm|def|ex)-[^"]+)">.*?"caption-number">([^<]+?) *<'
        printed |= re.findall(caption, html.replace(">Fig. ", ">Figure "), re.S)
    assert len(printed) > 500
    assert {label: numbers()[label] for label in printed} == printed
