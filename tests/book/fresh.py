"""A new virtual environment with no companion, made without a network.

It sees the tested environment's copies of the packages asked for and of their dependencies, and of
nothing else. So a notebook that needs more than its first cell installs fails here too.
"""

import os
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def with_dependencies(requirements):
    """The installed distributions that pip would bring for these requirements, by name."""
    found, seen, waiting = {}, set(), [Requirement(line) for line in requirements]
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        for extra in {(name, extra) for extra in ("", *wanted.extras)} - seen:
            seen.add(extra)
            found[name] = distribution(name)
            needs = map(Requirement, found[name].requires or [])
            waiting += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra[1]})]
    return found


class Environment:
    def __init__(self, folder, requirements=()):
        venv.create(folder / "venv", symlinks=True)
        self.python = folder / "venv" / "bin" / "python"
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "venv"}))
        self.work, borrowed = folder / "work", folder / "borrowed"
        self.work.mkdir()
        borrowed.mkdir()
        for package in with_dependencies(
            ["ipykernel", "pip", "setuptools", *requirements]
        ).values():
            record = package.read_text("RECORD").splitlines()
            for top in {line.split(",")[0].split("/")[0] for line in record} - {
                "..",
                "__pycache__",
            }:
                if not (borrowed / top).is_symlink():
                    (borrowed / top).symlink_to(package.locate_file(top))
        (self.packages / "borrowed.pth").write_text(f"{borrowed}\n")
        self.variables = {
            k: v for k, v in os.environ.items() if not k.startswith(("PYTHONPATH", "PIP"))
        }
        self.variables |= {
            "IPYTHONDIR": str(folder / "ipython"),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_CACHE_DIR": "1",
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this backwards: 0 turns isolation off
        }

    def run_all(self, notebook):
        """Run a notebook in one kernel of this environment, and return what each cell printed."""
        manager = AsyncKernelManager(kernel_name="python3")
        manager.kernel_spec.argv = [str(self.python), "-m", "ipykernel", "-f", "{connection_file}"]
        client = NotebookClient(notebook, manager, timeout=600)
        client.execute(cwd=str(self.work), env=self.variables, cleanup_kc=True)
        return [printed(cell) for cell in notebook.cells if cell.cell_type == "code"]


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)
