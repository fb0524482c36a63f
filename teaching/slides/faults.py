"""Find what is wrong with a deck: in its own words, and on the screen."""

import re
from pathlib import Path

from playwright.sync_api import Page

from tools.course import Chapter

from .chapter import printed, prose, saved
from .deck import Slide

SCREEN = (1280, 720)
_NUMBER = re.compile(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
# These are about the course and the lecture, and are not results.
_EXEMPT = re.compile(
    r"\bchapters?\s+\d+(?:(?:,|\s+and|\s+to)\s+\d+)*|\d+\s+minutes|\}`[^`]*`", re.I
)


def unfounded_numbers(chapter: Chapter, slides: list[Slide]) -> list[str]:
    """The numbers of two digits or more that the deck's own words have, and the chapter has not."""
    known: set[str] = set()
    for cell in saved(chapter):
        if "remove-cell" not in cell["metadata"].get("tags", []):
            caption = str(cell["metadata"].get("mystnb", ""))
            known.update(_numbers(f"{prose(cell, chapter.path.parent)} {printed(cell)} {caption}"))
    return [
        f"{slide.place}: the number {number} is not in the chapter"
        for slide in slides
        for number in _numbers(_EXEMPT.sub("", slide.words))
        if len(number) > 1 and number not in known
    ]


def screen_faults(page: Page, deck: Path) -> list[str]:
    """Open a built deck from its file, and visit every slide with all of it showing."""
    faults: list[str] = []
    inside = (f"{deck.parent.resolve().as_uri()}/", "data:", "about:")
    page.set_viewport_size({"width": SCREEN[0], "height": SCREEN[1]})
    page.set_default_timeout(120_000)
    page.context.set_offline(True)
    page.on("pageerror", lambda error: faults.append(f"a script failed: {error}"))
    page.on("console", lambda note: faults.append(note.text) if note.type == "error" else None)
    page.on(
        "request",
        lambda sent: None if sent.url.startswith(inside) else faults.append(f"asks for {sent.url}"),
    )
    page.goto(deck.resolve().as_uri())
    page.wait_for_selector(".reveal.ready")
    found = page.evaluate((Path(__file__).parent / "inspect.js").read_text(encoding="utf-8"))
    return [*(f"{deck.name}: {fault}" for fault in faults), *found]


def _numbers(text: str) -> list[str]:
    return [number.replace(",", "") for number in _NUMBER.findall(text.replace("{,}", ","))]
