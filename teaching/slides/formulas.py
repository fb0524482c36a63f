"""Take a display apart into the steps of its derivation, and lay it out for a wide slide."""

import re
from dataclasses import dataclass

_ENVIRONMENT = re.compile(r"\\begin\{(aligned|gathered)\}(.*)\\end\{\1\}[.,]?", re.S)
_TOKEN = re.compile(r"\\begin\{\w+\}|\\end\{\w+\}|\\\\(?:\[\d[\w.]*\])?|\\.|&&|[{}&]", re.S)
_RELATION = re.compile(r"(?:[=<>]|\\(?:propto|approx|leq?|geq?|to|sim)(?![a-zA-Z]))")
_INDENT = re.compile(r"\\q?quad\s*")


@dataclass
class Row:
    """One line of a display: ``left & right && reason``."""

    left: str
    right: str
    reason: str

    @property
    def tex(self) -> str:
        """After an indent, the empty braces make TeX space a sign as it does between two terms."""
        right = re.sub(r"^\\q?quad\b", r"\g<0>{}", self.right)
        reason = rf" && \class{{reason}}{{{self.reason}}}" if self.reason else ""
        return f"{self.left} & {right}{reason}"

    @property
    def continues(self) -> bool:
        """Whether it only carries on the expression of the line above."""
        rest = _INDENT.sub("", self.right, count=1)
        return (
            not self.left
            and bool(re.match(r"\\q?quad|[-+]", self.right))
            and not (_RELATION.match(rest))
        )

    @property
    def follows(self) -> bool:
        """Whether its left-hand side is the line above."""
        return not self.left and bool(_RELATION.match(_INDENT.sub("", self.right, count=1)))

    @property
    def is_head(self) -> bool:
        """Whether it is a left-hand side, on a line of its own."""
        return not self.left and not self.continues and not _RELATION.search(self.right)


def steps_of(tex: str) -> list[list[Row]]:
    """The lines of a display, grouped so that no expression is divided between two groups."""
    match = _ENVIRONMENT.fullmatch(tex.strip())
    if not match or r"\end{aligned}" in match[2]:
        return [[Row(tex.strip(), "", "")]]
    steps: list[list[Row]] = []
    for line in filter(str.strip, _split(match[2], "\\\\")):
        statement, *reason = _split(line, "&&")
        left, *right = _split(statement, "&")
        row = Row(left.strip(), "&".join(right).strip(), "&&".join(reason).strip())
        if steps and (row.continues or (steps[-1][0].is_head and _lacks_relation(steps[-1]))):
            steps[-1].append(row)
        else:
            steps.append([row])
    return steps


def lay_out(steps: list[list[Row]], join: bool) -> tuple[str, list[int]]:
    """The TeX of these steps, and for each of its lines the key press at which it may appear.

    With ``join``, lines that the book broke to fit a narrow page are put together again.
    """
    rows: list[Row] = []
    presses: list[int] = []
    for step in steps:
        for index, row in enumerate(step):
            above = rows[-1] if index else None
            if join and above and row.continues and not (row.reason and above.reason):
                right = f"{above.right} {_INDENT.sub('', row.right, count=1)}"
                rows[-1] = Row(above.left, right, above.reason or row.reason)
            elif join and above and above.is_head and row.follows and not above.reason:
                rows[-1] = Row(above.right, row.right, row.reason)
            else:
                together = above and (above.is_head or not row.reason)
                presses.append(presses[-1] + (not together) if presses else 0)
                cut_off = row.follows and not rows
                rows.append(Row(r"\cdots", row.right, row.reason) if cut_off else row)
    if not any(row.right or row.reason for row in rows):
        lines = r" \\ ".join(row.left for row in rows)
        return (rf"\begin{{gathered}}{lines}\end{{gathered}}" if rows[1:] else lines), presses
    lines = r" \\[0.2em] ".join(row.tex for row in rows)
    return rf"\begin{{aligned}}{lines}\end{{aligned}}", presses


def _lacks_relation(step: list[Row]) -> bool:
    return not any(row.follows for row in step)


def _split(tex: str, separator: str) -> list[str]:
    """Split at a separator, but not inside braces or a matrix."""
    pieces, start, depth = [], 0, 0
    for token in _TOKEN.finditer(tex):
        depth += token[0].startswith(("{", r"\begin")) - token[0].startswith(("}", r"\end"))
        if depth == 0 and token[0].partition("[")[0] == separator:
            pieces.append(tex[start : token.start()])
            start = token.end()
    return [*pieces, tex[start:]]
