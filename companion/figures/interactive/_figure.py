"""A figure as a notebook shows it: live in HTML, and still in PNG."""

import base64
import hashlib
import html
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from companion.figures.interactive._controls import Control
from companion.figures.interactive._script import FOLDER, linked, module, run_scene, to_json
from companion.figures.interactive._still import COLORS, still

# In dark mode the book's theme puts HTML outputs on a light card, which this one does not need.
_PAGE_STYLE = (
    ".text_html:has(> .interactive-figure)"
    "{background:none!important;color:inherit!important;padding:0!important}"
)


def stylesheet() -> str:
    """The styles of a figure's shadow root, with the book's colours for light and dark pages."""
    palette = "".join(
        f"--{name}:light-dark({color},color-mix(in oklab,{color} 75%,white));"
        for name, color in COLORS.items()
        if name != "ink"
    )
    return f":host{{{palette}}}" + (FOLDER / "core/figure.css").read_text(encoding="utf-8")


@dataclass(frozen=True, repr=False, eq=False)
class Figure:
    """An interactive figure. To change its words, use ``dataclasses.replace``.

    Attributes
    ----------
    scene : str
        The name of the JavaScript file in ``scenes/`` that draws it.
    title, try_, notice : str
        Its heading, what to try, and what to notice. All text is shown as written. With nothing
        to try, it has no Reset button.
    description : str
        What it looks like, for readers who cannot see it.
    state : dict
        What the reader can change, as it is at the start.
    given : dict
        The data and the fixed settings.
    controls : list
        The sliders, menus and checkboxes, each of which sets one key of ``state``.
    """

    scene: str
    title: str
    description: str
    try_: str
    notice: str
    given: dict[str, Any]
    state: dict[str, Any]
    controls: list[Control] = field(default_factory=list)

    def __post_init__(self) -> None:
        for control in self.controls:
            control.text_of(self.state[control.key])

    def readouts(self, **changes: Any) -> dict[str, float]:
        """The numbers shown, by label and unrounded, after these changes to ``state``."""
        if unknown := changes.keys() - self.state.keys():
            raise ValueError(f"The state has {', '.join(self.state)}; got {', '.join(unknown)}.")
        scene = run_scene(self.scene, self.state | changes, self.given)
        return {readout["label"]: readout["value"] for readout in scene["readouts"]}

    def to_html(self) -> str:
        """A fragment that works in any page. Where scripts are off, it shows the still."""
        css = stylesheet()
        element, scene = "core/element.js", f"scenes/{self.scene}.js"
        code = linked(element, scene)
        # A tag cannot be redefined, so figures from two versions on one page need two names.
        tag = f"figure-{hashlib.sha256((code + css).encode()).hexdigest()[:10]}"
        specification = {
            "title": self.title,
            "description": self.description,
            "try": self.try_,
            "notice": self.notice,
            "controls": [asdict(control) for control in self.controls],
            "state": self.state,
            "given": self.given,
        }
        # JupyterLab leaves the keys alone inside an element that suppresses its shortcuts.
        return (
            f'<{tag} class="interactive-figure" data-lm-suppress-shortcuts '
            f'data-figure="{html.escape(to_json(specification))}">'
            f'<img alt="{html.escape(self.description)}" width="720" '
            f'src="data:image/png;base64,{self._encoded}"></{tag}>'
            f"<style>{_PAGE_STYLE}</style><script>(() => {{{code}\n"
            f'{module(element)}.define("{tag}", {json.dumps(css)}, {module(scene)}.scene);'
            "})();</script>"
        )

    def to_png(self) -> bytes:
        """A picture of the starting state, with the settings and the readouts beneath it."""
        settings = [f"{c.label}: {c.text_of(self.state[c.key])}" for c in self.controls]
        return still(run_scene(self.scene, self.state, self.given), settings)

    @cached_property
    def _encoded(self) -> str:
        return base64.b64encode(self.to_png()).decode()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": self.to_html(), "image/png": self._encoded}

    def __repr__(self) -> str:
        return f"<Interactive figure: {self.title}>"
