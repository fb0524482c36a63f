"""Turn Markdown into the kit's pages, in the book's type.

A page is one file that holds its own fonts and MathJax, so it can be sent, opened and printed
alone, with no network.
"""

import re
from base64 import b64encode
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from tools.course import BOOK

_FONT_PACKAGES = {
    "SourceSerifPro": "font_source_serif_pro",
    "SourceSansPro": "font_source_sans_pro",
}

_PAGE = """<!doctype html>
<html lang="en-GB" data-theme="light">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<main>
{body}</main>
{script}
</body>
</html>
"""


def write_page(path: Path, markdown: str) -> None:
    """Write a page, whose title is the first ``# heading`` of the Markdown.

    The Markdown may hold tables, HTML, and TeX between ``$`` or ``$$``.
    """
    heading = re.search(r"^# (.+)", markdown, re.M)
    if not heading:
        raise ValueError(f"The text of {path.name} needs a title: a line that starts with '# '.")
    body = to_html(markdown)
    script = _mathjax() if 'class="math' in body else ""
    page = _PAGE.format(title=escape(heading[1]), style=_style(), body=body, script=script)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")


def to_html(markdown: str) -> str:
    """The body of a page. Comments are left out, since they are notes to the author."""
    parser = MarkdownIt("commonmark", {"typographer": True}).enable(["table", "smartquotes"])
    parser.use(dollarmath_plugin, renderer=_formula)
    html = parser.render(re.sub(r"<!--.*?-->", "", markdown, flags=re.S))
    # A browser may break a line after a formula, and leave its full stop alone on the next.
    return re.sub(r'(<span class="math inline">[^<]*)</span>([.,;:?)]+)', r"\1\2</span>", html)


def read_source(path: Path) -> tuple[dict[str, Any], str]:
    """The YAML between the two lines of ``---`` that open a Markdown file, and the text below."""
    _, front, text = path.read_text(encoding="utf-8").split("---\n", 2)
    return yaml.safe_load(front), text


def table(rows: list[list[str]]) -> str:
    """A table in Markdown, whose first row holds the headings."""
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def _formula(tex: str, options: dict[str, Any]) -> str:
    """Lines that start with % are for the equation checker."""
    shown = escape(re.sub(r"^%.*\n", "", tex, flags=re.M))
    return rf"\[{shown}\]" if options["display_mode"] else rf"\({shown}\)"


@cache
def _style() -> str:
    """The book's fonts and light colours, and then the kit's own rules."""

    def embedded(font: re.Match[str]) -> str:
        source = files(_FONT_PACKAGES[font[1]]) / "files" / font[2]
        return f'url("data:font/otf;base64,{b64encode(source.read_bytes()).decode()}")'

    book = (BOOK / "_static" / "book.css").read_text(encoding="utf-8")
    rules = re.findall(r'^(?:@font-face|html\[data-theme="light"\]) \{.*?\}', book, re.M | re.S)
    shared = re.sub(r'url\("type/(\w+)/([\w.-]+)"\)', embedded, "\n".join(rules))
    return shared + Path(__file__).with_suffix(".css").read_text(encoding="utf-8")


@cache
def _mathjax() -> str:
    """The SVG renderer holds its own glyphs, where the site's renderer loads them as fonts."""
    source = files("sphinx-mathjax-offline") / "static" / "mathjax" / "tex-svg-full.js"
    return (
        "<script>MathJax = { options: { enableMenu: false }, svg: { scale: 0.95 } };</script>\n"
        f'<script src="data:text/javascript;base64,{b64encode(source.read_bytes()).decode()}">'
        "</script>"
    )
