"""Turn Markdown, the deck's or the book's, into HTML."""

import re
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_role import myst_role_plugin
from pybtex.database import parse_file
from pylatexenc.latex2text import LatexNodes2Text

from tools.course import BOOK

from .chapter import numbers
from .deck import DeckError


def block(text: str) -> str:
    return _parser().render(text)


def inline(text: str) -> str:
    return _parser().renderInline(text)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    parser.enable(["table", "smartquotes"]).disable("link")
    parser.use(myst_role_plugin).use(dollarmath_plugin)
    parser.add_render_rule("myst_role", _role)
    parser.add_render_rule("math_inline", _formula)
    return parser


def _formula(renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    """The stop after a formula moves inside its span, so that no line begins with it."""
    stop = ""
    if tokens[index + 1 :] and (after := tokens[index + 1]).type == "text":
        rest = after.content.lstrip(".,;:?)")
        stop, after.content = after.content.removesuffix(rest), rest
    return rf'<span class="math">\({escape(tokens[index].content)}\){stop}</span>'


def _role(renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    """A cross-reference becomes the words or the number that the book shows for it."""
    role, target = tokens[index].meta["name"], tokens[index].content
    if worded := re.fullmatch(r"(.+?)\s*<.+>", target, re.S):
        return escape(worded[1])
    if role.startswith("py:"):
        return f"<code>{escape(target.rpartition('.')[2] if target[0] == '~' else target)}</code>"
    if role.startswith("cite:"):
        cited = [_citations().get(key.strip()) for key in target.split(",")]
        form = "{} ({})" if role == "cite:t" else "({}, {})"
        if all(cited):
            return escape("; ".join(form.format(*source) for source in cited if source))
    elif target in numbers():
        return numbers()[target]
    raise DeckError(f"no chapter has the label '{target}', which {{{role}}} refers to.")


@cache
def _citations() -> dict[str, tuple[str, str]]:
    citations, plain = {}, LatexNodes2Text().latex_to_text
    for key, entry in parse_file(BOOK / "references.bib").entries.items():
        people = entry.persons.get("author", [])
        names = [plain(" ".join(one.prelast_names + one.last_names)) for one in people]
        authors = f"{names[0]} et al." if names[2:] else " and ".join(names)
        citations[key] = authors, entry.fields.get("year", "")
    return citations
