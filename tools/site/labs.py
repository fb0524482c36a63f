"""Turn each chapter's lab into an editor that runs Python in the page.

A notebook holds its lab as two cells. The one tagged ``lab`` is the starter, which becomes the
editor. The one tagged ``lab-check`` is for Jupyter, and gives its place to the solution.
"""

import hashlib
import json
import shutil
import zipfile
from html import escape
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from companion import labs
from companion.figures.interactive._figure import stylesheet
from companion.figures.interactive._script import linked, module, to_json
from companion.labs._lab import load
from tools import lab_runtime
from tools.course import chapters
from tools.site.pages import parse

SCRIPTS = Path(__file__).parent / "lab"
_PACKAGE = Path(labs.__file__).parent
_ENTRY = "../../../tools/site/lab/start.js"  # from the live figures' folder


class LabList(SphinxDirective):
    """A link to every lab. The page's script adds the reader's progress."""

    def run(self) -> list[nodes.Node]:
        lines = [f"- {c.name}: {{ref}}`{_title(c.path)} <lab-{c.label}>`" for c in chapters()]
        listed = self.parse_text_to_nodes("\n".join(lines))
        return [nodes.container("", *listed, classes=["lab-list"])]


def _title(notebook: Path) -> str:
    cells = json.loads(notebook.read_bytes())["cells"]
    (task,) = (cell for cell in cells if cell["id"] == "lab-task")
    return task["source"][1].removeprefix("## Lab: ").strip()


def _name(docname: str) -> str:
    return next(chapter.label for chapter in chapters() if chapter.docname == docname)


def _add_solution(app: Sphinx, doctree: nodes.document) -> None:
    for cell in list(doctree.findall(nodes.container)):
        if "tag_lab-check" in cell["classes"]:
            source = labs.solution(_name(app.env.docname))
            title = nodes.title(text="Solution to the lab")
            code = nodes.literal_block(source, source, language="python")
            fold = nodes.admonition("", title, code, classes=["dropdown", "solution"])
            cell.parent.replace(cell, fold)


def _mark_starter(app: Sphinx, page: str, body: BeautifulSoup) -> None:
    for cell in body.select("div.cell.tag_lab"):
        cell["data-lab"] = _name(page)
        for links in body.select(".chapter-links"):
            links.append(parse(f' <a href="#lab-{escape(_name(page))}">Lab</a>'))
    for item, chapter in zip(body.select(".lab-list li"), chapters(), strict=False):
        item["data-progress"] = chapter.label


def write_assets(static: Path, runtime: Path = lab_runtime.FOLDER) -> None:
    """Write ``lab.js``, and the ``python`` folder that it loads if the runtime is there."""
    folder, files = static / "python", None
    shutil.rmtree(folder, ignore_errors=True)
    if lab_runtime.is_fetched(runtime):
        lab_runtime.unpack(folder, runtime)
        worker = shutil.copyfile(SCRIPTS / "worker.js", folder / "worker.js")
        archive = _write_archive(folder / "labs.zip")
        # A browser must not pair a new page with the checker that it has kept from an older one.
        version = hashlib.sha256(worker.read_bytes() + archive.read_bytes()).hexdigest()[:10]
        files = f"python/worker.js?numpy={lab_runtime.NUMPY.name}&v={version}"
    settings = json.dumps({"worker": files, "figureStyles": stylesheet()})
    script = f"(() => {{{linked(_ENTRY)}\n{module(_ENTRY)}.start({settings});}})();"
    (static / "lab.js").write_text(script, encoding="utf-8")


def _write_archive(path: Path) -> Path:
    """The checker and the data, without ``companion/__init__.py``, which needs SciPy."""
    files = {
        f"companion/labs/{source.relative_to(_PACKAGE).as_posix()}": source.read_bytes()
        for source in sorted(_PACKAGE.rglob("*.py"))
    }
    files |= {f"data/{name}.json": to_json(load(name).data()).encode() for name in labs.names()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in files.items():
            archive.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED)  # undated
    return path


def _write(app: Sphinx) -> None:
    """Before the pages, which name each script by its checksum."""
    if app.builder.format == "html":
        static = Path(app.outdir, "_static")
        static.mkdir(parents=True, exist_ok=True)
        write_assets(static)


def _load_script(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if any(mark in context.get("body", "") for mark in (" data-lab=", " data-progress=")):
        app.add_js_file("lab.js", loading_method="defer")


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("lab-list", LabList)
    app.add_css_file("lab.css", priority=900)
    app.connect("builder-inited", _write)
    app.connect("doctree-read", _add_solution)
    app.connect("book-page", _mark_starter, priority=600)
    app.connect("html-page-context", _load_script, priority=600)
    return {"parallel_read_safe": True}
