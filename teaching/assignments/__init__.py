"""Six assignments that mark themselves. book/appendix/teachers.md is the teacher's guide."""

from pathlib import Path

from teaching.assignments.catalogue import ASSIGNMENTS, Assignment

__all__ = ["ASSIGNMENTS", "Assignment", "build"]


def build(folder: Path, seed: int) -> None:
    """Write all six assignments into `folder`, with data and numbers that come from `seed`."""
    # Imported here, so that reading ASSIGNMENTS needs nothing but the standard library.
    from teaching.assignments.building import build_assignment

    for assignment in ASSIGNMENTS:
        build_assignment(assignment, folder, seed)
