"""Build one deck, report its faults, and picture its slides, six to a sheet."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from tools.chromium import chromium
from tools.course import BOOK, Chapter, chapters
from tools.equations.syntax.annotations import read_annotations, strip_annotations

from .chapter import POINT, Item, name_of, numbers, offers, printed, saved
from .deck import DeckError, deck_path, read_deck
from .faults import SCREEN, screen_faults, unfounded_numbers
from .formulas import steps_of
from .pages import copy_assets, write_deck

_SHRINK, _GAP = 0.625, 8


def listing(chapter: Chapter) -> str:
    """A ready-made reference to each thing that the chapter offers, with a word about it."""
    items = offers(chapter, saved(chapter))
    return "\n".join(
        f"@{item.kind} {name_of(item, items)}".strip() + f"\n      {_about(item)}" for item in items
    )


def _about(item: Item) -> str:
    about = [numbers()[item.label]] if item.label else []
    if item.kind == "equation":
        steps = steps_of(strip_annotations(item.text))
        about.append(f"{len(steps)} steps in {sum(map(len, steps))} lines")
        about += ["UNCHECKED, so not allowed"] * bool(read_annotations(item.text).unchecked)
    elif item.kind == "code":
        lines, output = (len(text.splitlines()) for text in (item.text, printed(item.cell)))
        about.append(f"{lines} lines, prints {output}")
    elif item.kind == "table":
        about.append(f"{len(item.text.splitlines()) - 2} rows")
    elif item.kind == "summary":
        about.append(f"{len(POINT.findall(item.text))} points")
    return "; ".join([*about, item.searched[:110]])


def _photograph(page: Page, number: int) -> Image.Image:
    page.evaluate(f"Reveal.slide({number - 1}, 0, 999)")
    return Image.open(io.BytesIO(page.screenshot(type="jpeg", quality=92)))


def _contact_sheets(page: Page, count: int, folder: Path) -> None:
    width, height = (int(side * _SHRINK) for side in SCREEN)
    page.set_viewport_size({"width": width, "height": height})
    for old in folder.glob("sheet-*.png"):
        old.unlink()
    for first in range(0, count, 6):
        sheet = Image.new("RGB", (2 * width + _GAP, 3 * height + 2 * _GAP), "grey")
        for place in range(min(6, count - first)):
            corner = place % 2 * (width + _GAP), place // 2 * (height + _GAP)
            sheet.paste(_photograph(page, first + place + 1), corner)
        sheet.save(folder / f"sheet-{first // 6 + 1}.png", compress_level=1)


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("python -m teaching.slides.preview", description=__doc__)
    by_name = {chapter.path.stem: chapter for chapter in chapters()}
    parser.add_argument("deck", choices=by_name, metavar="DECK", help="such as 04-posterior")
    parser.add_argument("--list", action="store_true", help="list what the chapter offers")
    parser.add_argument(
        "--slides", type=int, nargs="*", help="picture only these slides, at full size"
    )
    parser.add_argument("--out", type=Path, default=BOOK.parent / "_build" / "slide-preview")
    options = parser.parse_args(arguments)
    chapter, folder = by_name[options.deck], options.out
    if options.list:
        print(listing(chapter))
        return 0
    try:
        faults = unfounded_numbers(chapter, read_deck(deck_path(chapter)))
        copy_assets(folder)
        count = write_deck(folder, chapter)
    except (DeckError, FileNotFoundError) as error:
        print(error, file=sys.stderr)
        return 1
    if any(not 1 <= number <= count for number in options.slides or []):
        parser.error(f"the slides run from 1 to {count}")
    with chromium() as browser:
        page = browser.new_page()
        faults += screen_faults(page, folder / f"{options.deck}.html")
        if options.slides is None:
            _contact_sheets(page, count, folder)
        for number in options.slides or []:
            _photograph(page, number).save(folder / f"slide-{number}.png")
    print(*faults, f"{count} slides, {len(faults)} faults. See {folder}", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
