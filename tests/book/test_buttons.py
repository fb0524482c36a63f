"""One setting turns on Colab, "Edit this page" and the git install line; and the site has the PDF
whenever it has been built. The book here has three pages, and its repository is a local folder.
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.errors import ConfigError

from tests.book.fresh import Environment
from tools.notebooks import ROOT, for_saving
from tools.site import install, repository

pytestmark = pytest.mark.site

EXTENSIONS = ["pages", "theme", "install", "downloads", "repository", "pdf"]
PAGES = ["book/index.md", "book/part/page.ipynb", "book/manual/running.md"]
CONTENTS = "format: jb-book\nroot: book/index\nchapters:\n" + "".join(
    f"- file: {page}\n" for page in PAGES[1:]
)


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def local(root):
    return f"file://localhost{root}"  # older versions of pip insist on a host


def configure(root, url):
    config = yaml.safe_load((ROOT / "_config.yml").read_bytes())
    config["repository"]["url"] = url
    config["sphinx"]["local_extensions"] = {f"tools.site.{name}": str(ROOT) for name in EXTENSIONS}
    del config["bibtex_bibfiles"], config["sphinx"]["config"]["latex_additional_files"]
    (root / "_config.yml").write_text(yaml.safe_dump(config, sort_keys=False))


def small_book(root, url):
    """The project's own settings and page on running, around a companion of one line."""
    for name in "book/_static", "book/part", "book/manual", "companion":
        (root / name).mkdir(parents=True)
    for name in "pyproject.toml", "README.md", "LICENSE", "book/manual/running.md":
        shutil.copyfile(ROOT / name, root / name)
    configure(root, url)
    (root / "_toc.yml").write_text(CONTENTS)
    (root / "book" / "index.md").write_text("# Front\n\n- To read\n- To run\n\nThen:\n\n- More\n")
    (root / "companion" / "__init__.py").write_text("EDITION = 'built'\n")
    text = "# Page\n\n```{dropdown} Is 1 < 2?\nYes.\n```"
    page = new_notebook(cells=[new_markdown_cell(text), new_code_cell("print(6 * 7)")])
    nbformat.write(for_saving(page, page), root / PAGES[1])


def build(root):
    builder = Path(sys.executable).with_name("jupyter-book")
    subprocess.run([builder, "build", root, "--all", "--quiet"], check=True)


def read(root, page):
    path = (root / "_build" / "html" / page).with_suffix(".html")
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Built with an address and no PDF. Afterwards the repository moves on by one commit."""
    root = tmp_path_factory.mktemp("host") / "OWNER" / "NAME"
    small_book(root, local(root))
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", ".")
    git(root, "commit", "--quiet", "--message", "Write")
    build(root)
    (root / "companion" / "__init__.py").write_text("EDITION = 'later'\n")
    git(root, "commit", "--quiet", "--all", "--message", "Change")
    return root


@pytest.fixture(scope="module")
def unpublished(tmp_path_factory):
    """Built with no address, after the PDF."""
    root = tmp_path_factory.mktemp("book")
    small_book(root, "")
    (root / "_build" / "latex").mkdir(parents=True)
    (root / "_build" / "latex" / "book.pdf").write_bytes(b"%PDF first")
    build(root)
    return root


def test_with_no_address_nothing_points_at_a_repository(unpublished):
    for page in PAGES:
        html = read(unpublished, page)
        assert not html.select(".dropdown-launch-buttons")
        assert not html.select(".btn-source-edit-button") and "git+" not in html.text
    assert not (unpublished / "_build" / "colab").exists()


@pytest.mark.parametrize("page", PAGES)
def test_edit_this_page_leads_to_the_pages_source(published, page):
    link = read(published, page).select_one("a.btn-source-edit-button")
    assert link.text.strip() == "Edit this page"
    assert link["href"] == f"{local(published)}/edit/main/{page}"


def test_the_manuals_git_line_installs_the_commit_that_was_built(published, tmp_path):
    (line,) = (pre.text for pre in read(published, PAGES[2]).select("pre") if "git+" in pre.text)
    fresh = Environment(tmp_path, install.libraries())
    place = {"cwd": fresh.work, "env": fresh.variables}
    subprocess.run([fresh.python, "-m", *shlex.split(line)], check=True, **place)
    show = [fresh.python, "-c", "import companion; print(companion.EDITION)"]
    assert subprocess.check_output(show, **place) == b"built\n"


def test_colab_opens_a_notebook_that_the_workflow_pushes_and_that_installs(published, tmp_path):
    workflow = yaml.safe_load((ROOT / ".github" / "workflows" / "book.yml").read_bytes())
    (upload,) = (step for step in workflow["jobs"]["test"]["steps"] if step.get("id") == "colab")
    artifact = shutil.copytree(published / upload["with"]["path"], tmp_path / "artifact")
    fresh = Environment(tmp_path, install.libraries())
    push = ["bash", "-ec", workflow["jobs"]["colab"]["steps"][-1]["run"]]
    variables = fresh.variables | {"REMOTE": local(published)}
    subprocess.run(push, cwd=artifact, env=variables, check=True)

    link = read(published, PAGES[1]).select_one(".dropdown-launch-buttons a")["href"]
    start, _, place = link.partition("/blob/")
    assert start == "https://colab.research.google.com/github/OWNER/NAME"
    notebook = nbformat.reads(git(published, "show", place.replace("/", ":", 1)), 4)
    assert f"git+{local(published)}@" in notebook.cells[0].source
    assert "<details><summary>Is 1 &lt; 2?</summary>\n\nYes." in notebook.cells[2].source
    assert notebook.cells[-1].outputs == []
    notebook.cells.append(new_code_cell("import companion; print(companion.EDITION)"))
    assert fresh.run_all(notebook)[1:] == ["42\n", "built\n"]


def test_a_download_needs_no_git_even_with_an_address(published):
    first = nbformat.read(published / "_build" / "html" / "_sources" / PAGES[1], 4).cells[0]
    assert first.cell_type == "code" and "git+" not in first.source


@pytest.mark.parametrize("ending", ["", "/", ".git"])
def test_outside_git_the_line_names_the_branch(tmp_path, ending):
    configure(tmp_path, f"https://github.com/OWNER/NAME{ending}")
    assert repository.git_address(tmp_path) == "git+https://github.com/OWNER/NAME@main"


@pytest.mark.parametrize(
    "url", ["git@github.com:OWNER/NAME.git", "https://github.com/OWNER", "A/B"]
)
def test_an_address_of_another_form_is_refused(tmp_path, url):
    configure(tmp_path, url)
    with pytest.raises(ConfigError, match="such as https"):
        repository.address(tmp_path)


def offered(root):
    """For each page, the contents of every PDF that it links to."""
    site = root / "_build" / "html"
    return [
        [((site / page).parent / a["href"]).read_bytes() for a in links]
        for page in PAGES
        for links in [read(root, page).select("a[href$='book.pdf']")]
    ]


def test_a_site_built_after_the_pdf_offers_it(unpublished):
    assert offered(unpublished) == [[b"%PDF first"] * count for count in (2, 1, 1)]
    front = read(unpublished, PAGES[0])
    assert front.select_one(".dropdown-download-buttons a[href$='book.pdf']")
    assert "as a PDF" in front.select("article ul")[0].text


def test_a_site_built_before_the_pdf_follows_it(published):
    def make_pdf():
        """All of `make pdf` that comes after TeX."""
        recipe = (ROOT / "Makefile").read_text(encoding="utf-8").partition("\npdf:")[2]
        arguments = recipe.partition('"$(BIN)/python"')[2].splitlines()[0].split()
        arguments[-1] = published / arguments[-1]
        subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True)

    assert offered(published) == [[], [], []]
    pdf = published / "_build" / "latex" / "book.pdf"
    pdf.parent.mkdir()
    for edition in b"%PDF first", b"%PDF second":
        pdf.write_bytes(edition)
        make_pdf()
        assert offered(published) == [[edition] * count for count in (2, 1, 1)]
    pdf.unlink()
    make_pdf()
    assert offered(published) == [[], [], []]
    assert not (published / "_build" / "html" / "book.pdf").exists()
