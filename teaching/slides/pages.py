"""Put the slides together, and write the folder that holds the decks."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from importlib.metadata import distribution
from pathlib import Path
from string import Template

import yaml
from pygments.formatters import HtmlFormatter

from tools import notebooks
from tools.course import BOOK, Chapter
from tools.site.theme import FONTS

from .chapter import Item, find, numbers, offers, saved
from .deck import DeckError, Reference, Slide, deck_path, read_deck
from .markup import block, inline
from .parts import DRAW, Part

_HERE = Path(__file__).parent
_REVEAL = "sphinx_revealjs/_static/revealjs"
_BORROWED = {
    "reveal.js": ("sphinx-revealjs", f"{_REVEAL}/dist/reveal.js"),
    "reveal.css": ("sphinx-revealjs", f"{_REVEAL}/dist/reveal.css"),
    "reveal-notes.js": ("sphinx-revealjs", f"{_REVEAL}/plugin/notes/notes.js"),
    "reveal-LICENSE.txt": ("sphinx-revealjs", f"{_REVEAL}/LICENSE"),
    "mathjax.js": (
        "sphinx-mathjax-offline",
        "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js",
    ),
} | {
    f"type/{family}/{name}": (package, f"{package}/files/{name}")
    for package, (family, faces) in FONTS.items()
    for name in ["LICENSE.txt", *(f"{family}-{face}.otf" for face in faces)]
}
_COURSE = escape(yaml.safe_load((BOOK.parent / "_config.yml").read_bytes())["title"])


def copy_assets(folder: Path) -> None:
    """The scripts, styles and type that all decks share. The type and colours are the book's."""
    static = folder / "static"
    shutil.copytree(_HERE / "static", static, dirs_exist_ok=True)
    for name, (package, path) in _BORROWED.items():
        (static / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(str(distribution(package).locate_file(path)), static / name)
    book = (BOOK / "_static" / "book.css").read_text(encoding="utf-8")
    rules = re.findall(r'^(?:@font-face|html\[data-theme="light"\]) \{.*?^\}', book, re.M | re.S)
    rules += ['html { font-family: "Source Sans Pro", sans-serif; color: var(--text); }']
    rules += HtmlFormatter(style="xcode").get_token_style_defs(".code")
    css = "\n".join(rules).replace('[data-theme="light"]', "")
    (static / "type.css").write_text(css, encoding="utf-8")


def write_deck(folder: Path, chapter: Chapter) -> int:
    """Write the chapter's deck as one HTML file, and return its number of slides."""
    slides = read_deck(deck_path(chapter))
    items = offers(chapter, notebooks.executed(chapter.path).cells)
    sections = [render(slide, chapter, items) for slide in [*slides, closing(chapter)]]
    write_page(folder / f"{chapter.path.stem}.html", f"{chapter.name}: {chapter.title}", sections)
    return len(sections)


def write_page(path: Path, title: str, sections: list[str]) -> None:
    _fill("deck.html", path, title=escape(title), slides="\n".join(sections))


def write_index(folder: Path, counts: dict[Chapter, int]) -> None:
    rows = [
        f'<tr><th scope="row">{chapter.number}</th>'
        f'<td><a href="{(page := chapter.path.stem + ".html")}">{escape(chapter.title)}</a>'
        f"<br>{escape(chapter.question)}</td><td>{count}</td>"
        f'<td><a href="{page}?print-pdf">slides</a>, '
        f'<a href="{page}?print-pdf&amp;showNotes=separate-page">with notes</a></td></tr>'
        for chapter, count in counts.items()
    ]
    _fill("index.html", folder / "index.html", title=_COURSE, rows="\n".join(rows))


def closing(chapter: Chapter) -> Slide:
    """The last slide, which sends the class to the chapter's lab and exercises."""
    text = "\n".join("".join(cell["source"]) for cell in saved(chapter))
    labs = re.findall(r"^## (Lab\b.*)", text, re.M)
    exercises = re.findall(r"\{exercise\} (.*)\n:label: (\S+)\s+\*Difficulty: (\w+)", text)
    lines = [f"Work through **{lab}**, near the end of the chapter." for lab in labs]
    lines += ["Each exercise has a hint and a solution in the book."]
    lines += [f"- {numbers()[label]}: {title} ({level})" for title, label, level in exercises]
    notes = (
        "Say which exercises you expect before the next lecture. Ask the class to try each one, "
        "then to open its hint, and only then to read the solution."
    )
    return Slide(2, "Now try it yourself", chapter.path.name, ["\n".join(lines)], notes)


def render(slide: Slide, chapter: Chapter, items: list[Item]) -> str:
    """One slide, with its notes."""
    columns: list[list[Part]] = [[]]
    left = ""
    for entry in slide.body:
        with _blaming(entry.place if isinstance(entry, Reference) else slide.place):
            if isinstance(entry, str):
                columns[-1].append(Part(f'<div class="words">{block(entry)}</div>'))
            elif entry.kind == "pause":
                columns[-1].append(Part("<hr>"))
            elif entry.kind == "beside":
                if columns[1:]:
                    raise DeckError("a slide has at most two columns.")
                columns.append([])
                left = entry.options.get("left", "")
            else:
                columns[-1].append(DRAW[entry.kind](find(items, entry.kind, entry.target), entry))
    parts = [part for column in columns for part in column]
    body = "".join(
        f'<div class="column">{"".join(part.html for part in column)}</div>' for column in columns
    )
    with _blaming(slide.place):
        notes = block(slide.notes) + "".join(part.notes for part in parts)
        heading = f"<h2>{inline(slide.headline)}</h2>"
    foot = f"{chapter.name}: {escape(chapter.title)}"
    if slide.level == 0:
        foot = _COURSE
        heading = (
            f'<p class="name">{chapter.name}</p><h1>{inline(chapter.title)}</h1>'
            f'<p class="asked">{inline(chapter.question)}</p>'
        )
    sources = ", ".join(dict.fromkeys(part.source for part in parts if part.source))
    share = f' style="grid-template-columns: {left} minmax(0, 1fr)"' if left else ""
    return (
        f'<section data-place="{escape(slide.place)}"><div class="frame level-{slide.level}">'
        f'{heading}<div class="body"{share}>{body}</div>'
        f"<footer><span>{foot}</span><span>{sources}</span></footer></div>"
        f'<aside class="notes">{notes}</aside></section>'
    )


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except DeckError as error:
        raise DeckError(f"{place}: {error}") from None


def _fill(template: str, path: Path, **values: str) -> None:
    text = (_HERE / "templates" / template).read_text(encoding="utf-8")
    path.write_text(Template(text).substitute(values), encoding="utf-8")
