"""The Sphinx extensions that make the site and the PDF, one for each job."""

from typing import Any

from sphinx.application import Sphinx

_EXTENSIONS = (
    "pages",
    "theme",
    "checked",
    "execute",
    "numbering",
    "front_page",
    "schedules",
    "labs",
    "boxes",
    "glossary",
    "previews",
    "search",
    "install",
    "downloads",
    "repository",
    "pdf",
    "redirects",
    "small_screens",
)


def setup(app: Sphinx) -> dict[str, Any]:
    for name in _EXTENSIONS:
        app.setup_extension(f"{__name__}.{name}")
    return {"parallel_read_safe": False}
