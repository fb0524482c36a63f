"""Write the notebooks that the site offers for download, so that they read like the site.

A chapter's source refers to other pages by label, and keeps its captions in metadata, and
JupyterLab can show neither. So the text of a download is the built page, turned back into plain
Markdown, around the chapter's own code cells and their outputs.

A fold becomes a collapsed cell, because JupyterLab's MyST extension lays ``<details>`` open.
The event ``book-downloads`` gets the notebooks by page, before their first cell is added.
"""

import copy
import re
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import nbformat
from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx

from tools.notebooks import executed
from tools.site import install
from tools.site.pages import READ, classes

_FOR_THE_SITE_ALONE = ".headerlink, .checked-mark, .chapter-links, .plot-note, script, style"
_COLLAPSED = {"jupyter": {"source_hidden": True}}


class PlainMarkdown(MarkdownConverter):
    """The site's HTML as Markdown that any notebook viewer can show."""

    def __init__(self) -> None:
        super().__init__(heading_style="ATX", bullets="-")

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Other pages are not beside the download, so only links to the web are kept."""
        address = str(el.get("href"))
        return f"[{text}]({address})" if address.startswith("http") else text

    def convert_span(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"${' '.join(el.text[2:-2].split())}$" if "math" in classes(el) else text

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "math" in classes(el):
            number, _, tex = el.text.strip().removesuffix(r"\]").partition(r"\[")
            tex = re.sub(r"\\(begin|end)\{split\}", "", tex).strip()
            tag = rf" \tag{{{number.strip()[1:-1]}}}" if number.strip() else ""
            # Between dollar signs, the MyST extension would add numbers of its own.
            return f"\n\n\\begin{{equation*}}\n{tex}{tag}\n\\end{{equation*}}\n\n"
        if "admonition" in classes(el) and not el.find("next-cell"):
            text = re.sub("^", "> ", re.sub(r"\n{3,}", "\n\n", text.strip()), flags=re.M)
        return f"\n\n{text.strip()}\n\n"

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        text = text.strip()
        return f"\n\n**{text}**\n\n" if "admonition-title" in classes(el) else f"\n\n{text}\n\n"

    def convert_summary(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """The first line of a collapsed cell is all that shows of it."""
        return f"{' '.join(text.split())}\n\n"

    def convert_next_cell(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\0{el['data-number']}\0"


def readable(notebook: NotebookNode, page: BeautifulSoup) -> NotebookNode:
    """An executed notebook with the words of its built page, and without its hidden checks."""
    body, markdown = copy.copy(page), PlainMarkdown()
    set_aside: list[NotebookNode] = []

    def place_for(cell: NotebookNode) -> Tag:
        set_aside.append(cell)
        return body.new_tag("next-cell", attrs={"data-number": str(len(set_aside) - 1)})

    for extra in body.select(_FOR_THE_SITE_ALONE):
        extra.decompose()
    lab_check = [cell for cell in notebook.cells if "lab-check" in cell.metadata.get("tags", [])]
    for cell, element in zip(_shown_code(notebook), body.select("div.cell"), strict=True):
        if element.find_parent("details"):  # a cell cannot be inside a fold, so it becomes text
            _inline(element, cell)
        elif "tag_lab" in classes(element):  # the page has buttons in place of the second cell
            element.replace_with(*map(place_for, [cell, *lab_check]))
        else:
            caption = [paragraph.extract() for paragraph in element.select("figcaption p")]
            element.replace_with(place_for(cell), *caption)
    for quiz in body.select(".quiz"):
        _list_choices(quiz, body)
    for fold in body.select("details"):
        text = markdown.convert(str(fold)).strip()
        fold.replace_with(place_for(new_markdown_cell(text, metadata=_COLLAPSED)))

    cells = []
    for index, piece in enumerate(markdown.convert_soup(body).split("\0")):
        if index % 2:
            cells.append(set_aside[int(piece)])
        elif piece.strip():
            cells.append(new_markdown_cell(piece.strip()))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return nbformat.v4.new_notebook(cells=cells, metadata=notebook.metadata)


def _shown_code(notebook: NotebookNode) -> list[NotebookNode]:
    """The code cells that the page has a place for. Those that only draw are collapsed."""
    shown = []
    for cell in notebook.cells:
        tags = set(cell.metadata.get("tags", []))
        if cell.cell_type == "code" and not tags & {"remove-cell", "lab-check"}:
            cell.metadata = _COLLAPSED if tags & {"hide-input", "remove-input"} else {}
            shown.append(cell)
    return shown


def _inline(element: Tag, cell: NotebookNode) -> None:
    """Make a cell's HTML stand alone, with its code unfolded and its pictures embedded."""
    for fold in element.select("details"):
        fold.select("summary")[0].decompose()
        fold.unwrap()
    pictures = [out.data["image/png"] for out in cell.outputs if "image/png" in out.get("data", {})]
    for image, picture in zip(element.select("img"), pictures, strict=True):
        image["src"] = f"data:image/png;base64,{picture.strip()}"


def _list_choices(quiz: Tag, body: BeautifulSoup) -> None:
    """Show all the choices first, and then a fold for each one's reason."""
    choices = quiz.select(".choice")
    for letter, choice in zip(ascii_lowercase, choices, strict=False):
        summary, line = choice.select("summary")[0], body.new_tag("p", string=f"({letter}) ")
        line.extend(list(summary.contents))
        choices[0].insert_before(line)
        summary.string = f"If you chose ({letter})"


def setup(app: Sphinx) -> dict[str, Any]:
    downloads: dict[str, NotebookNode] = {}

    def collect(app: Sphinx, page: str, body: BeautifulSoup) -> None:
        if (source := Path(app.env.doc2path(page))).suffix == ".ipynb":
            downloads[page] = readable(executed(source), body)

    def write(app: Sphinx, error: Exception | None) -> None:
        if app.builder.format != "html" or error:
            return
        app.emit("book-downloads", downloads)
        first = install.first_cell(install.built_wheel(app))
        for page, notebook in downloads.items():
            notebook.cells.insert(0, first)
            nbformat.write(notebook, Path(app.outdir, "_sources", f"{page}.ipynb"))

    app.add_event("book-downloads")
    app.connect("book-page", collect, priority=READ)
    app.connect("build-finished", write)
    return {"parallel_read_safe": True}
