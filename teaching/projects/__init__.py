"""Three project briefs, and the rubric that they share."""

from pathlib import Path

import yaml

from teaching.documents import read_source, table, write_page

PROJECTS = {
    name: Path(__file__).with_name(f"{name}.md") for name in ("concrete", "volcanoes", "diamonds")
}
MILESTONES = {"proposal": 2, "baseline": 4, "model": 6, "report": 6}
"""Each project's milestones in order, with the hours that are allowed for each."""

RUBRIC = Path(__file__).with_name("rubric.yml")


def build(folder: Path) -> None:
    """Write each brief, and the rubric. All are for students."""
    shared = Path(__file__).with_name("handing-in.md").read_text(encoding="utf-8")
    for name, path in PROJECTS.items():
        front, text = read_source(path)
        write_page(folder / f"{name}.html", "\n\n".join([text, _milestones(front), shared]))
    write_page(folder / "rubric.html", _rubric())


def chapters_by_milestone(name: str) -> dict[str, list[str]]:
    """The chapters that each milestone of a project needs."""
    milestones = read_source(PROJECTS[name])[0]
    return {key: list(map(str, milestones[key]["chapters"])) for key in MILESTONES}


def _milestones(front: dict[str, dict]) -> str:
    rows = [
        [key.title(), front[key]["show"], ", ".join(map(str, front[key]["chapters"])), str(hours)]
        for key, hours in MILESTONES.items()
    ]
    headings = ["Milestone", "What to show", "Chapters needed", "Hours"]
    return f"## Milestones\n\nThe schedule says when each is due.\n\n{table([headings, *rows])}"


def _rubric() -> str:
    rubric = yaml.safe_load(RUBRIC.read_bytes())
    parts = ["# The rubric for projects", rubric["about"]]
    for criterion in rubric["criteria"]:
        rows = [
            [level, f"{criterion['weight'] * percent / 100:g}", criterion[level]]
            for level, percent in rubric["levels"].items()
        ]
        heading = f'## {criterion["name"]} <span class="marks">{criterion["weight"]} marks</span>'
        levels = table([["Level", "Marks", "The work"], *rows])
        parts.append(f'<div class="part">\n\n{heading}\n\n{levels}\n\n</div>')
    return "\n\n".join(parts)
