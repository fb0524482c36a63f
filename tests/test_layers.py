"""Imports point one way: a part of the package imports only itself and the layers below it."""

import ast
from pathlib import Path

import pytest

import companion

PACKAGE = Path(companion.__file__).parent
LAYERS = [
    {"_core"},
    {"storage", "predictive"},
    {"estimator", "likelihoods"},
    {"linear", "mcmc"},
    {"bnn", "gp"},
    {"evaluation", "datasets"},
    {"tables", "decisions", "figures"},
    {"labs"},
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}
ALIASES = dict.fromkeys(["metrics", "comparison", "pipelines"], "evaluation")


def imported_modules(source):
    """Every module that is imported, inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "Imports are absolute."
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def wrong_imports(part, source):
    names = [name.split(".") for name in imported_modules(source)]
    others = {".".join(name[1:2]) for name in names if name[0] == "companion"}
    others = {ALIASES.get(other, other) for other in others} - {part}
    return {other for other in others if HEIGHT.get(other, len(LAYERS)) >= HEIGHT[part]}


def test_imports_point_one_way():
    wrong = {}
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if found := wrong_imports(ALIASES.get(part, part), path.read_text("utf-8")):
            wrong[str(path.relative_to(PACKAGE))] = found
    assert wrong == {}


@pytest.mark.parametrize(
    "source",
    [
        "from companion.bnn import BNN",
        "def later():\n    import companion.tables.encoder",
        "from companion import metrics",
        "from companion import Ridge",
        "import companion",
    ],
)
def test_an_import_upward_or_sideways_is_noticed(source):
    assert wrong_imports("gp", source)
