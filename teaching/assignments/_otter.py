"""The two calls that we make to otter-grader."""

import sys
from pathlib import Path
from types import ModuleType


def _resource_filename(module: str, resource: str) -> str:
    return str(Path(str(sys.modules[module].__file__)).parent / resource)


# Otter 5 finds its templates with this one function of pkg_resources, which setuptools no longer
# ships. It is lent for the length of the import. Otter 7 does not ask for it.
_stand_in = ModuleType("pkg_resources")
vars(_stand_in)["resource_filename"] = _resource_filename
sys.modules["pkg_resources"] = _stand_in
try:
    from otter.api import grade_submission
    from otter.generate import main as generate
finally:
    del sys.modules["pkg_resources"]

__all__ = ["generate", "grade_submission"]
