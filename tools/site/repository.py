"""All that ``repository.url`` in ``_config.yml`` turns on: the buttons, and the git install line.

Colab opens notebooks from GitHub, where a chapter's source would show raw labels and could not
install the companion. So its button opens a copy of the download, which the workflow publishes
from ``_build/colab`` on a branch of its own.
"""

import copy
import re
import shutil
import subprocess
from html import escape
from pathlib import Path
from typing import Any

import nbformat
import yaml
from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError
from sphinx.util.docutils import SphinxDirective

from tools.site import install

_COLAB = "https://colab.research.google.com"
_COLAB_BRANCH = "colab-notebooks"  # .github/workflows/book.yml pushes it


def address(root: Path) -> str:
    """The repository's address, or "" if none is set."""
    url = (_settings(root)["url"] or "").strip().rstrip("/").removesuffix(".git")
    if url and not re.fullmatch(r"(https?|file)://[\w.:-]*(/[\w.%~-]+){2,}", url):
        raise ConfigError(
            "repository.url in _config.yml must be the address of the repository's page, "
            f"such as https://github.com/OWNER/NAME, and it is {url!r}."
        )
    return url


def git_address(root: Path) -> str:
    """What pip installs from: the commit that is being built, or in an archive its branch."""
    revision = _settings(root)["branch"]
    if (root / ".git").exists():
        revision = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=root, text=True)
    return f"git+{address(root)}@{revision.strip()}"


def _settings(root: Path) -> dict[str, str]:
    # Our theme options replace Jupyter Book's, so its copy of the address never arrives.
    return yaml.safe_load((root / "_config.yml").read_bytes())["repository"]


class GitInstallLine(SphinxDirective):
    """The directive's content and then the command, or nothing while there is no address."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        root = Path(self.env.srcdir)
        self.env.note_reread()  # the commit can change when the page has not
        if not address(root):
            return []
        line = f'pip install "{install.NAME} @ {git_address(root)}"'
        return [*self.parse_content_to_nodes(), nodes.literal_block(line, line, language="bash")]


def _turn_on_buttons(app: Sphinx, config: Config) -> None:
    if url := address(Path(app.srcdir)):
        config.html_theme_options.update(
            repository_url=url,
            repository_branch=_settings(Path(app.srcdir))["branch"],
            repository_provider="github",  # the theme cannot tell this from a local address
            use_repository_button=True,
            use_source_button=True,
            use_edit_page_button=True,
            launch_buttons={"colab_url": _COLAB},
        )


def _mend_buttons(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    for group in context["header_buttons"]:
        for button in group.get("buttons", []):
            if button.get("label") == "source-edit-button":
                button["text"] = button["tooltip"] = "Edit this page"
            elif button.get("url", "").startswith(_COLAB):
                name = f"{context['github_user']}/{context['github_repo']}"
                button["url"] = f"{_COLAB}/github/{name}/blob/{_COLAB_BRANCH}/{page}.ipynb"


def _for_colab(download: NotebookNode, first: NotebookNode) -> NotebookNode:
    """Colab folds cells in its own way. Outputs are left out, since every clone gets the branch."""
    notebook = copy.deepcopy(download)
    for cell in notebook.cells:
        folded = cell.metadata.get("jupyter", {}).get("source_hidden")
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
            if folded:
                cell.metadata.cellView = "form"
        elif folded:
            title, _, text = cell.source.partition("\n\n")
            summary = f"<summary>{escape(title, quote=False)}</summary>"
            cell.source, cell.metadata = f"<details>{summary}\n\n{text}\n\n</details>", {}
    notebook.cells.insert(0, first)
    return notebook


def _write_for_colab(app: Sphinx, downloads: dict[str, NotebookNode]) -> None:
    root, folder = Path(app.srcdir), Path(app.outdir).with_name("colab")
    shutil.rmtree(folder, ignore_errors=True)
    if address(root):
        first = install.first_cell(install.built_wheel(app), git_address(root))
        for page, download in downloads.items():
            path = folder / f"{page}.ipynb"
            path.parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(_for_colab(download, first), path)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("git-install-line", GitInstallLine)
    app.connect("config-inited", _turn_on_buttons)
    app.connect("html-page-context", _mend_buttons, priority=600)
    app.connect("book-downloads", _write_for_colab)
    return {"parallel_read_safe": True}
