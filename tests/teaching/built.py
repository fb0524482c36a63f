"""The kit that `make test-site` builds from a fixed seed, apart from any teacher's own."""

from pathlib import Path

KIT = Path(__file__).parents[2] / "_build" / "tested-kit"
