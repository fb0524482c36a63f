"""The companion's wheel, and the first cell of a notebook that must run away from the repository.

The cell is the text of ``install_cell.py``, followed by one call.
"""

import base64
import json
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from packaging.requirements import Requirement
from sphinx.application import Sphinx

from tools.notebooks import ROOT, wheel_name
from tools.site import install_cell

_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
_FOLDER = Path("_build", "wheel")
NAME = _PROJECT["name"]


def built_wheel(app: Sphinx) -> Path:
    return Path(app.srcdir, _FOLDER, wheel_name())


def libraries() -> list[str]:
    """What the first cell installs beside the companion: its dependencies, and the extra
    ``notebook``. They are spelt out, so that pip never looks for this project by name."""

    def of_extra(extra: str) -> list[str]:
        found = []
        for line in _PROJECT["optional-dependencies"][extra]:
            if (requirement := Requirement(line)).name == NAME:
                found += [inner for name in sorted(requirement.extras) for inner in of_extra(name)]
            else:
                found.append(line)
        return found

    return [*_PROJECT["dependencies"], *of_extra("notebook")]


def first_cell(wheel: Path, git_address: str | None = None) -> NotebookNode:
    """A collapsed cell that installs the companion which ``wheel`` holds.

    It fetches the companion from ``git_address``, or without one carries the wheel inside itself.
    """
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
        digest = install_cell.digest_of(Path(folder, "companion"))
    # The wheel is one very long line. It comes first, so that no traceback of the call shows it.
    arguments = {
        "wheel": "" if git_address else base64.b64encode(wheel.read_bytes()).decode(),
        "source": git_address or wheel.name,
        "digest": digest,
        "requirements": libraries(),
    }
    lines = [
        Path(install_cell.__file__).read_text(encoding="utf-8"),
        "",
        *(f"_{name} = {json.dumps(value, indent=4)}" for name, value in arguments.items()),
        "install_companion(_source, _digest, _requirements, _wheel)",
    ]
    collapsed = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # the second is Colab's
    return new_code_cell("\n".join(lines), id="install", metadata=collapsed)


def _build_wheel(app: Sphinx) -> None:
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", str(_FOLDER)]
    subprocess.run(command, cwd=app.srcdir, check=True, stdout=subprocess.DEVNULL)


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("builder-inited", _build_wheel)
    return {"parallel_read_safe": True}
