"""Put the PDF on the site if it has been built, and link to it only then.

    python -m tools.site.pdf _build

The site and the PDF can be built in either order, so this edits the finished pages. It runs after
each build of the site, and ``make pdf`` runs it too.
"""

import posixpath
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

_FRONT_PAGE = "book/index.html"
_OFFER = re.compile(r'<li class="whole-book">.*?</li>')
_END_OF_MENU = re.compile(r"btn-download-pdf-button.*?</li>", re.S)
_END_OF_FIRST_LIST = re.compile(r'<article.*?<ul class="simple">.*?(?=</ul>)', re.S)
_IN_MENU = (
    '<li class="whole-book"><a href="{address}" class="btn btn-sm dropdown-item" '
    'title="The whole book as a PDF, {size}" data-bs-placement="left" data-bs-toggle="tooltip">'
    '<span class="btn__icon-container"><i class="fas fa-book"></i></span> '
    '<span class="btn__text-container">Whole book (PDF)</span></a></li>'
)
_IN_LIST = (
    '<li class="whole-book"><p><strong>To print</strong> it, or to read it with no network, take '
    '<a class="reference" href="{address}">the whole book as a PDF</a> ({size}).</p></li>'
)


def offer(site: Path, pdf: Path) -> None:
    """Make the site's ``book.pdf``, and the links to it, agree with ``pdf``."""
    if not site.is_dir():
        return
    (site / "book.pdf").unlink(missing_ok=True)
    if pdf.exists():
        shutil.copyfile(pdf, site / "book.pdf")
    for path in site.glob("book/**/*.html"):
        page = path.relative_to(site).as_posix()
        html = _OFFER.sub("", path.read_text(encoding="utf-8"))
        if pdf.exists():
            link = {
                "address": posixpath.relpath("book.pdf", posixpath.dirname(page)),
                "size": f"{pdf.stat().st_size / 1e6:.0f} MB",
            }
            html = _END_OF_MENU.sub(r"\g<0>" + _IN_MENU.format(**link), html, count=1)
            if page == _FRONT_PAGE:
                html = _END_OF_FIRST_LIST.sub(r"\g<0>" + _IN_LIST.format(**link), html, count=1)
        path.write_text(html, encoding="utf-8")


def _after_build(app: Sphinx, error: Exception | None) -> None:
    if app.builder.format == "html" and not error:
        offer(Path(app.outdir), Path(app.outdir).parent / "latex" / "book.pdf")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("build-finished", _after_build)
    return {"parallel_read_safe": True}


if __name__ == "__main__":
    offer(Path(sys.argv[1], "html"), Path(sys.argv[1], "latex", "book.pdf"))
