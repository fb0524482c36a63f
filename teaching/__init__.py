"""The teachers' kit. ``python -m teaching`` builds it."""
