"""What a chapter offers to its deck, and the numbers that the book gives those things."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from tools.course import Chapter, chapters
from tools.equations.source import Display, read_page
from tools.equations.syntax.annotations import strip_annotations

from .deck import DeckError

DISPLAY = re.compile(r"^[ ]*\$\$(?P<tex>.*?)\$\$(?: *\((?P<label>[^)\s]+)\))?", re.M | re.S)
_PATTERNS = {
    "equation": DISPLAY.pattern,
    "question": r"^(:{4,})\{admonition\} [^\n]*\n:class: quiz\n(?P<text>.*?)^\1$",
    "theorem": r"^(:{3,})\{prf:\w+\} (?P<text>[^\n]*\n:label: (?P<label>\S+).*?)^\1$",
    "table": r"(?P<text>(?:^\|[^\n]*\n?){3,})",
    "objectives": r"^\*\*You will learn\*\* to\n\n(?P<text>.*?)\n\n\*\*",
    "summary": r"^## Summary\n.*?^(?P<text>(?:-|1\.) .*?)(?=\n\n[^-\d ]|\Z)",
}
_INCLUDE = re.compile(r"```\{include\} (\S+)\n:start-after: (.*)\n:end-before: (.*)\n```")
POINT = re.compile(r"^(?=(?:-|\d+\.) )", re.M)
_END = re.compile(r"^## (?:Lab\b|Exercises)", re.M)


@dataclass(frozen=True)
class Item:
    """Something that a deck can refer to, by its label or by a fragment of its text."""

    kind: str
    text: str
    label: str = ""
    cell: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def searched(self) -> str:
        """The text in which a fragment is looked for, on one line."""
        text = strip_annotations(self.text) if self.kind == "equation" else self.text
        if self.kind == "question":
            text = text.partition(":::")[0]
        return " ".join(re.sub(r"\\(?:begin|end)\{(?:aligned|gathered)\}", "", text).split())


def saved(chapter: Chapter) -> list[dict[str, Any]]:
    """The chapter's cells as they are saved, with printed outputs but no pictures."""
    return json.loads(chapter.path.read_bytes())["cells"]


def printed(cell: dict[str, Any]) -> str:
    return "".join("".join(output.get("text", "")) for output in cell.get("outputs", []))


def prose(cell: dict[str, Any], folder: Path) -> str:
    """A Markdown cell without its comments, and with the tables that it includes."""

    def include(match: re.Match[str]) -> str:
        text = (folder / match[1]).read_text(encoding="utf-8")
        return text.partition(match[2])[2].partition(match[3])[0]

    return re.sub(r"<!--.*?-->", "", _INCLUDE.sub(include, "".join(cell["source"])), flags=re.S)


def offers(chapter: Chapter, cells: list[dict[str, Any]]) -> list[Item]:
    """Everything before the lab and the exercises, in reading order."""
    items: list[Item] = []
    for cell in cells:
        if "remove-cell" in cell["metadata"].get("tags", []):
            continue
        if cell["cell_type"] == "code":
            items += _from_code(cell)
            continue
        text, *after = _END.split(prose(cell, chapter.path.parent))
        items += _from_prose(text)
        if after:
            break
    return list(dict.fromkeys(items))


def matching(items: list[Item], kind: str, target: str) -> list[Item]:
    """The items with this label or this whole text, or else those that contain it."""
    wanted = "".join(target.split())
    kind = "code" if kind == "output" else kind
    texts = [(item, item.searched.replace(" ", "")) for item in items if item.kind == kind]
    exact = [item for item, text in texts if wanted and wanted in (item.label, text)]
    return exact[:1] or [item for item, text in texts if wanted in text]


def find(items: list[Item], kind: str, target: str) -> Item:
    found = matching(items, kind, target)
    if not found:
        raise DeckError(
            f"the chapter has no {kind} '{target}'. The option --list shows what it has."
        )
    if len(found) > 1:
        choices = "".join(f"\n  @{kind} {name_of(item, items)}" for item in found)
        raise DeckError(f"'{target}' is ambiguous. Write one of these:{choices}")
    return found[0]


def name_of(item: Item, items: list[Item]) -> str:
    """The item's label, or else a short run of its words that no other item has."""
    if item.label or item.kind in ("objectives", "summary"):
        return item.label
    words = item.searched.split()
    others = [o.searched.replace(" ", "") for o in items if o.kind == item.kind and o != item]
    for length in range(6, len(words)):
        for start in range(len(words) - length + 1):
            run = words[start : start + length]
            if not any("".join(run) in other for other in others):
                return " ".join(run)
    return item.searched


@cache
def numbers() -> dict[str, str]:
    """What the book calls each label of the chapters: "(4.2)", "Figure 4.1", "Theorem 4.1"."""
    names = {}
    for chapter in chapters():
        cells = saved(chapter)
        text = "\n".join("".join(cell["source"]) for cell in cells)
        displays = [item for item in read_page(chapter.path) if isinstance(item, Display)]
        counted = {
            "({})": [display.label for display in displays if display.label],
            "Figure {}": [name for cell in cells if (name := _figure(cell).get("name"))],
        }
        for kind, label in re.findall(r"\{(?:prf:)?(\w+)\} .*\n:label: (\S+)", text):
            counted.setdefault(f"{kind.title()} {{}}", []).append(label)
        names[chapter.label] = chapter.name
        for form, labels in counted.items():
            for count, label in enumerate(labels, start=1):
                names[label] = form.format(f"{chapter.number}.{count}")
    return names


def _figure(cell: dict[str, Any]) -> dict[str, str]:
    return cell["metadata"].get("mystnb", {}).get("figure", {})


def _from_code(cell: dict[str, Any]) -> Iterator[Item]:
    if figure := _figure(cell):
        yield Item("figure", figure["caption"], figure["name"], cell)
    elif "remove-input" not in cell["metadata"].get("tags", []):
        yield Item("code", "".join(cell["source"]), cell=cell)
    for output in cell["outputs"]:
        plain = "".join(output.get("data", {}).get("text/plain", ""))
        if live := re.fullmatch("<Interactive figure: (.*)>", plain):
            yield Item("live", live[1], cell=cell)


def _from_prose(text: str) -> list[Item]:
    found = []
    for kind, pattern in _PATTERNS.items():
        for match in re.finditer(pattern, text, re.M | re.S):
            parts = match.groupdict("")
            body = parts.get("tex") or parts["text"]
            found.append((match.start(), Item(kind, body.strip(), parts.get("label", ""))))
    return [item for _, item in sorted(found, key=lambda pair: pair[0])]
