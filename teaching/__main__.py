"""Build the teachers' kit.

python -m teaching [SEED] [--folder FOLDER] [--record FILE]
"""

import argparse
import secrets
from pathlib import Path

from teaching import assignments, documents, exams, projects, schedules, slides
from teaching.assignments.seeds import require_long

HERE = Path(__file__).parent


def choose_seed(given: int | None, record: Path) -> int:
    """The given seed, or else the last one used, or else a new one.

    The record keeps them all, outside ``_build``, so that whatever was handed out can be rebuilt.
    """
    used = record.read_text(encoding="utf-8-sig").split() if record.exists() else []
    if given is None:
        if used and not used[-1].isdecimal():
            raise ValueError(f"{record} must end with a seed, and it ends with {used[-1]!r}.")
        given = int(used[-1]) if used else 10**19 + secrets.randbelow(9 * 10**19)
    require_long(given)
    if used[-1:] != [str(given)]:
        record.parent.mkdir(parents=True, exist_ok=True)
        with record.open("a", encoding="utf-8") as file:
            file.write(f"\n{given}\n" if used else f"{given}\n")
    return given


def build(folder: Path, seed: int) -> None:
    schedules.build(folder / "schedules")  # first, since it is quick and refuses a bad order
    projects.build(folder / "projects")
    exams.build(folder / "exams", seed)
    assignments.build(folder / "assignments", seed)
    slides.build(folder / "slides")
    documents.write_page(folder / "index.html", (HERE / "index.md").read_text(encoding="utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser("python -m teaching", description="Build the teachers' kit.")
    parser.add_argument("seed", nargs="?", type=int, help="by default the last one, or a new one")
    parser.add_argument("--folder", type=Path, default=HERE.parent / "_build" / "teaching")
    parser.add_argument("--record", type=Path, default=HERE / "seeds.txt", help="the seeds so far")
    options = parser.parse_args()
    try:
        seed = choose_seed(options.seed, options.record)
    except ValueError as error:
        parser.error(str(error))
    build(options.folder, seed)
    print(f"The seed is the last line of {options.record}. Keep a copy of it, and keep it secret.")
    print(f"Open {options.folder / 'index.html'}")


if __name__ == "__main__":
    main()
