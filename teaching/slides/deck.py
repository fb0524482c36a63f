"""Read the text file in which a deck is written."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tools.course import Chapter

DECKS = Path(__file__).parent / "decks"

# Each kind of line that starts with @, and the options that it takes.
_SPAN = r"[1-9]\d*(-[1-9]\d*)?"
OPTIONS = {
    "equation": {"stepwise": "", "join": "", "steps": _SPAN},
    "figure": {"rows": _SPAN + r" of [1-9]\d*", "columns": _SPAN + r" of [1-9]\d*"},
    "code": {"lines": _SPAN, "silent": ""},
    "output": {"lines": _SPAN},
    "table": {"rows": _SPAN, "stepwise": ""},
    "summary": {"points": _SPAN, "stepwise": ""},
    "objectives": {},
    "theorem": {},
    "question": {},
    "live": {},
    "pause": {},
    "beside": {"left": r"[2-8]\d%"},
}
_REFERENCE = re.compile(r"@(\w+)(?:\[(.*?)\])?(?: +(.*))?")
_OWN_DISPLAY = re.compile(
    r"\$\$|(?<!\\)\\\[|\\begin\{(?![bp]matrix)|\\displaystyle|^\$[^$]*=[^$]*\$[.,]?$"
)


class DeckError(ValueError):
    """A deck cannot be built as it is written."""


@dataclass(frozen=True)
class Reference:
    """A line such as ``@equation[stepwise] eq-posterior-square``."""

    kind: str
    options: dict[str, str]
    target: str
    place: str

    def span(self, option: str, count: int) -> slice:
        """The part of ``count`` things that an option such as ``lines 2-5`` asks for."""
        if option not in self.options:
            return slice(0, count)
        ends = [int(end) for end in self.options[option].split()[0].split("-")]
        if not ends[0] <= ends[-1] <= count:
            asked = self.options[option]
            raise DeckError(f"it asks for {option} {asked}, but they run from 1 to {count}.")
        return slice(ends[0] - 1, ends[-1])


@dataclass
class Slide:
    """The title slide has level 0, a slide that opens a part level 1, and the others level 2."""

    level: int
    headline: str
    place: str
    body: list[str | Reference] = field(default_factory=list)
    notes: str = ""

    @property
    def words(self) -> str:
        """All that the writer wrote, as opposed to what comes from the chapter."""
        texts = [part for part in self.body if isinstance(part, str)]
        return "\n".join([self.headline, *texts, self.notes])


def deck_path(chapter: Chapter) -> Path:
    return DECKS / f"{chapter.path.stem}.md"


def read_deck(path: Path) -> list[Slide]:
    """The slides of a deck. What stands before the first headline belongs to the title slide."""
    slides, in_notes = [Slide(0, "", f"{path.name}:1")], False
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        place, slide, line = f"{path.name}:{number}", slides[-1], line.rstrip()
        if heading := re.fullmatch(r"(##?) (.+)", line):
            slides.append(Slide(len(heading[1]), heading[2], place))
            in_notes = False
        elif line.startswith("@"):
            if in_notes or slide.level < 2:
                raise DeckError(f"{place}: an @ line belongs between a ## headline and its Notes.")
            slide.body.append(_reference(line, place))
        elif in_notes or line.startswith("Notes:"):
            slide.notes += line.removeprefix("Notes:").removeprefix(" " * (not in_notes)) + "\n"
            in_notes = True
        elif slide.body and isinstance(slide.body[-1], str):
            slide.body[-1] += f"\n{line}"
        elif line:
            slide.body.append(line)
        if not line.startswith("@"):
            _refuse_own_material(line, place, in_notes)
    for slide in slides:
        if not slide.notes.strip():
            raise DeckError(f"{slide.place}: the slide needs speaker's notes, after 'Notes:'.")
    return slides


def _refuse_own_material(line: str, place: str, in_notes: bool) -> None:
    # In the notes, a formula may be alone on a line merely because the paragraph was wrapped.
    if _OWN_DISPLAY.search(f" {line}" if in_notes else line):
        raise DeckError(f"{place}: a deck has no displays of its own. Use @equation.")
    if line.lstrip().startswith("```") or "![" in line:
        raise DeckError(
            f"{place}: a deck has no code or pictures of its own. Use @code or @figure."
        )


def _reference(line: str, place: str) -> Reference:
    match = _REFERENCE.fullmatch(line)
    if not match or match[1] not in OPTIONS:
        raise DeckError(f"{place}: cannot read '{line}'. The kinds are @{', @'.join(OPTIONS)}.")
    kind, options = match[1], {}
    for option in filter(None, map(str.strip, (match[2] or "").split(","))):
        name, _, value = option.partition(" ")
        if name not in OPTIONS[kind] or not re.fullmatch(OPTIONS[kind][name], value):
            known = ", ".join(OPTIONS[kind]) or "none"
            raise DeckError(f"{place}: cannot read the option '{option}'. @{kind} takes: {known}.")
        options[name] = value
    return Reference(kind, options, match[3] or "", place)
