"""A deck of slides for each chapter, made from the chapter's own figures and checked equations.

`deck` reads the writer's file, and `chapter` finds what it refers to. `parts` draws each of those,
with `markup`, `formulas` and `pictures`, and `pages` puts the slides together. `faults` inspects
the result, and `preview` is the writer's command. book/manual/slides.md explains the format.
"""

from pathlib import Path

from tools.course import chapters

from .deck import deck_path
from .pages import copy_assets, write_deck, write_index


def build(folder: Path) -> None:
    """Write every deck and an index into ``folder``, which then works from a file, offline."""
    written = [chapter for chapter in chapters() if deck_path(chapter).exists()]
    copy_assets(folder)
    write_index(folder, {chapter: write_deck(folder, chapter) for chapter in written})
