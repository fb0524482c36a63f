"""Join the JavaScript modules into one script, and run a scene without a browser."""

import json
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).resolve().parent
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?:const|class) (\w+)", re.MULTILINE)
_COMMENT = re.compile(r"^ *(//.*|/\*\*(?s:.*?)\*/)\n", re.MULTILINE)


def to_json(value: Any) -> str:
    """Compact JSON, of arrays too."""
    return json.dumps(
        value,
        default=lambda array: np.asarray(array).tolist(),
        allow_nan=False,
        ensure_ascii=False,
        separators=(",", ":"),
    )


def module(path: str) -> str:
    """How a linked script names the exports of the file at this path, relative to ``FOLDER``."""
    return f"modules[{json.dumps(path)}]"


@cache
def linked(*entries: str) -> str:
    """A script that defines ``module(path)`` for these files and all that they import.

    A page opened from a file may not import modules, so each becomes a function's body.
    """
    bodies: dict[Path, str] = {}

    def add(path: Path) -> str:
        name = module(Path(os.path.relpath(path, FOLDER)).as_posix())
        if path not in bodies:
            source = path.read_text(encoding="utf-8")
            exports = ", ".join(_EXPORT.findall(source))
            source = _IMPORT.sub(
                lambda found: f"const {found[1]} = {add((path.parent / found[2]).resolve())};",
                _COMMENT.sub("", source),
            )
            source = _EXPORT.sub(lambda found: found[0].removeprefix("export "), source)
            bodies[path] = f"{name} = (() => {{{source}return {{{exports}}};}})();"
        return name

    for entry in entries:
        add((FOLDER / entry).resolve())
    return "\n".join(['"use strict";', "const modules = {};", *bodies.values()])


def run_scene(name: str, state: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The panels, legend and readouts that the browser would show in this state."""
    try:
        import quickjs
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "Interactive figures need QuickJS to draw their stills. Run: pip install quickjs-ng"
        ) from error
    formatter, path = "core/format.js", f"scenes/{name}.js"
    scene = f"{module(path)}.scene({to_json(state)}, {to_json(given)})"
    printed = f"{linked(formatter, path)}\nJSON.stringify({module(formatter)}.forPrint({scene}))"
    return json.loads(quickjs.Context().eval(printed))
