"""Six assignments that mark themselves."""

from teaching.assignments.catalogue import ASSIGNMENTS, Assignment

__all__ = ["ASSIGNMENTS", "Assignment"]
