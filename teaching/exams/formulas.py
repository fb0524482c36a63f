"""The formula sheet, whose equations are read from the chapters by their labels."""

import re
from collections.abc import Collection
from pathlib import Path

import yaml

from tools.course import chapters
from tools.equations.source import Display, read_page

_LAST_STOP = re.compile(r"[.,](?=\s*(\\end\{\w+\})?$)")


def formula_sheet(numbers: Collection[str]) -> list[tuple[str, str]]:
    """The caption and the TeX of each formula that ``formulas.yml`` lists for these chapters."""
    listed = yaml.safe_load(Path(__file__).with_name("formulas.yml").read_bytes())
    sheet = []
    for chapter in chapters():
        if chapter.number not in numbers:
            continue
        displays = (item for item in read_page(chapter.path) if isinstance(item, Display))
        printed = {display.label: display.tex for display in displays}
        for label, caption in listed.get(int(chapter.number), {}).items():
            if label not in printed:
                raise ValueError(f"formulas.yml asks for {label}, which {chapter.name} lacks.")
            sheet.append((caption, _LAST_STOP.sub("", printed[label].strip())))
    return sheet
