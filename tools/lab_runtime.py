"""Fetch the Python that the labs run in the browser: Pyodide, and NumPy's WebAssembly wheel.

    python -m tools.lab_runtime

npm and pip do the fetching, from whichever registries they are set to use. A file that is put into
the folder by other means does as well, since only its hash matters.
"""

import hashlib
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[1] / ".lab-runtime"


@dataclass(frozen=True)
class Download:
    name: str
    sha256: str
    command: tuple[str, ...]

    def is_in(self, folder: Path) -> bool:
        """Whether the file is there. Raises if it is there with other contents."""
        path = folder / self.name
        if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() != self.sha256:
            raise ValueError(
                f"{path} does not have the pinned SHA-256, so it is damaged or is another file. "
                "Delete it, and run `python -m tools.lab_runtime` again."
            )
        return path.exists()


PYODIDE = Download(
    "pyodide-314.0.7.tgz",
    "66b7949e5a0cba2250b586d7e368bf12fb482800748d182c4618254b685ffaa0",
    (shutil.which("npm") or "npm", "pack", "--silent", "--fetch-retries=1", "pyodide@314.0.7"),
)
NUMPY = Download(
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    (
        *(sys.executable, "-m", "pip", "download", "--quiet", "--retries=1", "--only-binary=:all:"),
        *("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14", "numpy==2.6.0"),
    ),
)
# What the browser loads, and package.json, which gives Pyodide's licence and the way to its source.
_SERVED = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
    "package.json",
)


def is_fetched(folder: Path = FOLDER) -> bool:
    return PYODIDE.is_in(folder) and NUMPY.is_in(folder)


def fetch(folder: Path = FOLDER) -> None:
    """Get what is missing. If that fails, say so and go on, since the book can do without."""
    folder.mkdir(exist_ok=True)
    for download in (PYODIDE, NUMPY):
        if not download.is_in(folder):
            try:
                subprocess.run(download.command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            except (FileNotFoundError, subprocess.CalledProcessError) as error:
                print(
                    f"The labs will not run in the page, because {download.name} could not be "
                    f"fetched: {error}\nFetching needs npm, which comes with Node.js, and a "
                    f"network. You can also put the file into {folder} yourself."
                )
            download.is_in(folder)


def unpack(target: Path, folder: Path = FOLDER) -> None:
    """Write the files that the site serves."""
    target.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(folder / NUMPY.name, target / NUMPY.name)
    with tarfile.open(folder / PYODIDE.name) as package:
        for name in _SERVED:
            member = package.extractfile(f"package/{name}")
            assert member is not None
            (target / name).write_bytes(member.read())


if __name__ == "__main__":
    fetch()
