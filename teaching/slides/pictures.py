"""Cut some panels out of a figure, so that they can be shown larger."""

import numpy as np
from PIL import Image

from .deck import DeckError, Reference


def crop(picture: Image.Image, reference: Reference) -> Image.Image:
    """Apply ``rows 1-2 of 4`` and ``columns 1 of 2``. Each cut runs through a blank gap."""
    for option in ("rows", "columns"):
        if option not in reference.options:
            continue
        count = int(reference.options[option].split()[-1])
        span = reference.span(option, count)
        pixels = np.asarray(picture.convert("L"))
        blank = pixels.min(axis=1 if option == "rows" else 0) > 245
        start, stop = (_cut(blank, panel, count) for panel in (span.start, span.stop))
        width, height = picture.size
        box = (0, start, width, stop) if option == "rows" else (start, 0, stop, height)
        picture = picture.crop(box)
    return picture


def _cut(blank: np.ndarray, panel: int, count: int) -> int:
    """The middle of the gap before this panel: a wide one, near where equal panels would meet."""
    even = len(blank) * panel // count
    if panel in (0, count):
        return even
    edges = np.flatnonzero(np.diff(blank, prepend=False, append=False)).reshape(-1, 2)
    middles, widths = edges.mean(axis=1), edges[:, 1] - edges[:, 0]
    away = np.abs(middles - even) / (len(blank) / count)
    if not (away < 0.3).any():
        raise DeckError(f"the figure has no blank gap after panel {panel} of {count}.")
    return int(middles[np.argmax(np.where(away < 0.3, widths * (1 - 2.5 * away), -1))])
