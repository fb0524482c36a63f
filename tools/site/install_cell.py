# @title Run this cell first. It installs what the notebook needs, if anything is missing.
# The notebook imports `companion`, the book's own package, which is not on PyPI. This cell uses pip
# to put it, and the libraries that it needs, into the Python that is running the notebook.

import base64
import hashlib
import importlib
import importlib.metadata
import importlib.util
import site
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.requirements import Requirement  # Jupyter's kernel depends on it


class InstallError(Exception):
    def _render_traceback_(self) -> list[str]:
        """Jupyter then shows the message alone."""
        return [f"The notebook cannot run yet. {self}"]


def digest_of(package: Path) -> str:
    """Tell two copies of the companion apart, even if they have the same version number."""
    files = {
        path.relative_to(package).as_posix(): path.read_bytes().replace(b"\r\n", b"\n")
        for path in package.rglob("[!.]*.*")
        if path.is_file() and path.suffix != ".pyc"
    }
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]


def _version(name: str) -> str:
    return next((found.version for found in importlib.metadata.distributions(name=name)), "")


def _is_met(requirement: str) -> bool:
    wanted = Requirement(requirement)
    version = _version(wanted.name)
    return bool(version) and wanted.specifier.contains(version, prereleases=True)


def _has_companion(digest: str) -> bool:
    """Whether `import companion` gives the right one. Raises if installing could not help."""
    spec = importlib.util.find_spec("companion")
    file = Path(spec.origin).resolve() if spec and spec.origin else None
    if file and file.name == "__init__.py" and digest_of(file.parent) == digest:
        return True
    if _version("companion"):
        raise InstallError(
            "An unrelated package called companion is installed, and the book's would overwrite "
            "it. Remove it with `%pip uninstall -y companion`, or use a new virtual environment."
        )
    if file is None:
        return False
    project = file.parents[1] / "pyproject.toml"
    if project.exists() and b'name = "lse-to-bayes"' in project.read_bytes():
        print(f"Using your own copy of the companion, {file.parent}. It differs from the book's.")
        return True
    ours = importlib.metadata.distributions(name="lse-to-bayes")
    if file not in [Path(str(d.locate_file("companion/__init__.py"))).resolve() for d in ours]:
        raise InstallError(
            f"`import companion` finds {file}, which hides the book's package. "
            "Move or rename it, restart the kernel, and run this cell again."
        )
    return False


def _run_module(*arguments: str) -> None:
    """Run `python -m ...`, showing its latest line while it works, and more if it fails."""
    lines = []
    with subprocess.Popen(
        [sys.executable, "-m", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            lines.append(line)
            print(f"\r{line.strip():79.79}", end="", flush=True)
    print(f"\r{'':79}\r", end="")
    if process.returncode:
        raise InstallError(
            f"{arguments[0]} failed, and its last words are below. It needs a network, and a "
            f"Python that you may install into, such as a virtual environment's. This one is "
            f"{sys.executable}.\n\n{''.join(lines[-20:])}"
        )


def _pip_install(*arguments: str) -> None:
    if importlib.util.find_spec("pip") is None:  # uv makes environments without it
        _run_module("ensurepip")
    _run_module("pip", "install", "--disable-pip-version-check", *arguments)
    if site.ENABLE_USER_SITE:  # on a shared machine, pip may have only just made this folder
        site.addsitedir(site.getusersitepackages())
    importlib.invalidate_caches()


def _install_libraries(requirements: list[str]) -> None:
    print("Installing the libraries that the book uses. This can take some minutes.")
    if sys.platform == "linux" and not _version("torch"):
        print("On Linux, torch brings several gigabytes of GPU libraries with it.")
    owners = importlib.metadata.packages_distributions()
    # Python itself imports a private module of setuptools, which torch often has to upgrade.
    imported = [module for module in [*sys.modules] if not module.startswith("_")]
    in_use = {name: _version(name) for module in imported for name in owners.get(module, [])}
    _pip_install(*requirements)  # pip keeps whatever is already recent enough
    if changed := [name for name, version in in_use.items() if _version(name) != version]:
        raise InstallError(
            f"pip had to replace {', '.join(sorted(changed))}, which this kernel had already "
            "imported. Restart the kernel, and run the notebook again."
        )


def install_companion(source: str, digest: str, requirements: list[str], wheel: str = "") -> None:
    """Install from `source`, which is a git address, or else the file name of `wheel`."""
    if sys.version_info < (3, 11):  # noqa: UP036
        raise InstallError(f"It needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    has_companion = _has_companion(digest)
    if not all(map(_is_met, requirements)):
        _install_libraries(requirements)
    if not has_companion:
        print("Installing the companion.")
        with tempfile.TemporaryDirectory() as folder:
            if wheel:
                source = str(Path(folder, source))
                Path(source).write_bytes(base64.b64decode(wheel))
            _pip_install("--force-reinstall", "--no-deps", source)
        for name in [name for name in sys.modules if name.partition(".")[0] == "companion"]:
            del sys.modules[name]  # an older copy may have been imported
        if not _has_companion(digest):
            raise InstallError(
                "The companion that Python now finds is not the one that this notebook was "
                "written for. Restart the kernel, or get the notebook from the site again."
            )
    print("Ready.")
