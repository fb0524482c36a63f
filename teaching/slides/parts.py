"""Draw each kind of thing that a deck takes from its chapter."""

import base64
import io
import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from html import escape, unescape

from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from tools.equations.syntax.annotations import read_annotations, strip_annotations

from .chapter import DISPLAY, POINT, Item, numbers, printed
from .deck import DeckError, Reference
from .formulas import lay_out, steps_of
from .markup import block, inline
from .pictures import crop

_CHOICE = re.compile(r"^:::\{admonition\} ([^\n]*)\n:class: dropdown\n(.*?)^:::$", re.M | re.S)
_WHOLE = Reference("equation", {}, "", "")


@dataclass(frozen=True)
class Part:
    """HTML for the slide, HTML for the speaker's notes, and a source for the slide's foot."""

    html: str
    notes: str = ""
    source: str = ""


def equation(item: Item, reference: Reference) -> Part:
    annotations = read_annotations(item.text)
    if annotations.unchecked:
        raise DeckError(f"the checker does not check this display ({annotations.unchecked}).")
    steps = steps_of(strip_annotations(item.text))
    tex, presses = lay_out(steps[reference.span("steps", len(steps))], "join" in reference.options)
    stepwise = f' data-presses="{presses}"' if "stepwise" in reference.options else ""
    mark = (
        '<span class="tick" role="img" aria-label="Checked numerically"></span>'
        if annotations.checked
        else ""
    )
    number = numbers()[item.label] if item.label else ""
    return Part(
        f'<div class="equation"{stepwise}><div class="math">\\[{escape(tex)}\\]</div>'
        f'<span class="number">{number}{mark}</span></div>'
    )


def figure(item: Item, reference: Reference) -> Part:
    encoded = _data(item)["image/png"]
    picture: Image.Image = Image.open(io.BytesIO(base64.b64decode(encoded)))
    name, alt = numbers()[item.label], item.cell["metadata"]["mystnb"]["image"]["alt"]
    if reference.options:
        picture, file = crop(picture, reference), io.BytesIO()
        picture.save(file, "PNG")
        encoded = base64.b64encode(file.getvalue()).decode()
        shown = ", ".join(f"{option} {value}" for option, value in reference.options.items())
        alt = f"Part of a figure ({shown}). The whole figure: {alt}"
    return Part(
        f'<div class="figure" style="--height: {picture.height}px">'
        f'<img alt="{escape(alt)}" src="data:image/png;base64,{encoded}"></div>',
        block(f"**{name}.** {item.text}"),
        f"Part of {name}" if reference.options else name,
    )


def live(item: Item, reference: Reference) -> Part:
    """In a frame, its keys stay its own, and the slide's scale does not upset a click."""
    html = re.sub(r'<img alt="[^"]*" width[^>]*>', "", _data(item)["text/html"], count=1)
    words = json.loads(unescape(html.partition('data-figure="')[2].partition('"')[0]))
    page = (
        '<!doctype html><html lang="en"><link rel="stylesheet" href="static/type.css">'
        f'<body style="margin: 0">{html}<script src="static/live.js"></script></html>'
    )
    title = escape(f"{words['title']}. {words['description']}")
    return Part(
        f'<div class="live"><iframe title="{title}" width="900" srcdoc="{escape(page)}">'
        "</iframe></div>",
        f"<p><b>Try.</b> {escape(words['try'])}</p><p><b>Notice.</b> {escape(words['notice'])}</p>",
        f"Live figure: {escape(words['title'])}",
    )


def question(item: Item, reference: Reference) -> Part:
    choices, answer, notes = "", "", ""
    for letter, (choice, reason) in zip("ABCDEFGH", _CHOICE.findall(item.text), strict=False):
        reason = reason.strip()
        right = reason.startswith("**Correct.**")
        choices += f'<li class="{"right" if right else "wrong"}">{inline(choice)}</li>'
        if right:
            answer += _passage(reason.replace("**Correct.**", f"**{letter} is correct.**"))
        else:
            notes += _passage(reason.replace("**No.**", f"**Why not {letter}?**"))
    return Part(
        f'<div class="question">{_passage(item.text.partition(":::")[0])}<ol>{choices}</ol>'
        f'<div class="answer" data-press>{answer}</div></div>',
        notes,
        "Quick question",
    )


def theorem(item: Item, reference: Reference) -> Part:
    title, _, statement = item.text.split("\n", 2)
    heading = f'<p class="name">{numbers()[item.label]}: {inline(title)}</p>'
    statement = re.sub(r"^In code:.*", "", statement, flags=re.M | re.S)
    return Part(f'<div class="theorem">{heading}{_passage(statement)}</div>')


def code(item: Item, reference: Reference) -> Part:
    html = highlight(_lines(item.text, reference), PythonLexer(), HtmlFormatter(cssclass="code"))
    if printed(item.cell) and "silent" not in reference.options:
        html += output(item, _WHOLE).html
    return Part(f'<div class="cell">{html}</div>')


def output(item: Item, reference: Reference) -> Part:
    if not printed(item.cell):
        raise DeckError("this cell prints nothing.")
    return Part(f'<pre class="output">{escape(_lines(printed(item.cell), reference))}</pre>')


def table(item: Item, reference: Reference) -> Part:
    head, rule, *rows = item.text.splitlines()
    html = block("\n".join([head, rule, *rows[reference.span("rows", len(rows))]]))
    if "stepwise" in reference.options:
        top, _, body = html.partition("<tbody>")
        html = f"{top}<tbody>{body.replace('<tr>', '<tr data-press>')}"
    return Part(html)


def points(item: Item, reference: Reference) -> Part:
    every = POINT.split(item.text)[1:]
    html = block("".join(every[reference.span("points", len(every))]))
    if "stepwise" in reference.options:
        html = html.replace("<li>", "<li data-press>")
    return Part("<p>You will learn to</p>" * (item.kind == "objectives") + html)


DRAW: dict[str, Callable[[Item, Reference], Part]] = {
    **{draw.__name__: draw for draw in (equation, figure, live, question, theorem)},
    **{draw.__name__: draw for draw in (code, output, table)},
    "objectives": points,
    "summary": points,
}


def _data(item: Item) -> dict[str, str]:
    return next(shown["data"] for shown in item.cell["outputs"] if "data" in shown)


def _lines(text: str, reference: Reference) -> str:
    lines = text.splitlines()
    return textwrap.dedent("\n".join(lines[reference.span("lines", len(lines))]))


def _passage(text: str) -> str:
    """Some of the book's prose, whose displays are held to the same rule as any other."""
    before, *rest = DISPLAY.split(text)
    html = block(before)
    for tex, label, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        joined = Reference("equation", {"join": ""}, "", "")
        html += equation(Item("equation", tex, label or ""), joined).html + block(after)
    return html
