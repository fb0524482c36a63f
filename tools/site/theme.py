"""The look of the site, and what it needs beyond Jupyter Book's settings."""

import re
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

FONTS = {
    "font_source_serif_pro": ("SourceSerifPro", ("Regular", "It", "Semibold")),
    "font_source_sans_pro": ("SourceSansPro", ("Regular", "Semibold")),
}


def _copy_fonts(app: Sphinx, error: Exception | None) -> None:
    """The site serves its own type, with the licence that must go with it."""
    if app.builder.format != "html" or error:
        return
    for package, (family, faces) in FONTS.items():
        folder = Path(app.outdir, "_static", "type", family)
        folder.mkdir(parents=True, exist_ok=True)
        for name in ["LICENSE.txt", *(f"{family}-{face}.otf" for face in faces)]:
            shutil.copyfile(str(files(package) / "files" / name), folder / name)


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book loads Thebe even when it is off, and it raises an error on every page."""
    for key in ("script_files", "css_files"):
        context[key][:] = [
            asset
            for asset in context.get(key, [])
            if "thebe" not in f"{asset.filename} {asset.attributes.get('body')}".lower()
        ]


def _mend_roles(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Mend two things that mislead a screen reader, from MyST-NB and from docutils."""
    if "body" in context:
        # A folded cell's spoken name must be the one on the screen, and a list must hold items.
        body = context["body"].replace(' aria-label="Toggle hidden content"', "")
        context["body"] = body.replace('role="doc-biblioentry"', 'role="listitem"')


def _keep_stops_with_formulas(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """A browser may break a line after a formula, and leave its full stop alone on the next."""
    if "body" in context:
        short_formula = r'<span class="math[^>]*>[^<]{1,60}</span>[.,;:?)]+'
        context["body"] = re.sub(
            short_formula, r'<span class="whole">\g<0></span>', context["body"]
        )


def _mend_links_to_docs(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """A source listing assumes that all its objects are documented under one package's name."""
    if not page.startswith("_modules/"):
        return
    documented = app.env.domaindata["py"]["objects"]
    package = ".".join(page.split("/")[1:3])

    def mended(link: re.Match[str]) -> str:
        name = link[3] if link[3] in documented else f"{package}.{link[2]}"
        return link[1] + name

    block = r'(id="([\w.]+)">\s*<a class="viewcode-back" href="[^#"]+#)([\w.]+)'
    context["body"] = re.sub(block, mended, context["body"])


def _mark_east_asian_text(app: Sphinx, error: Exception | None) -> None:
    """The PDF's main font has no Chinese or Korean."""
    if app.builder.name == "latex" and not error:
        path = Path(app.outdir) / "book.tex"
        runs = re.compile("[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]+")
        path.write_text(runs.sub(r"{\\eastasianfont \g<0>}", path.read_text("utf-8")), "utf-8")


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_css_file("book.css", priority=900)
    app.add_js_file("folds.js")
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("html-page-context", _mend_roles)
    app.connect("html-page-context", _keep_stops_with_formulas, priority=600)
    app.connect("html-page-context", _mend_links_to_docs)
    app.connect("build-finished", _copy_fonts)
    app.connect("build-finished", _mark_east_asian_text)
    return {"parallel_read_safe": True}
