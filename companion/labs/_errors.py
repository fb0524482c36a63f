"""Explain an exception by the line of the reader's own code that led to it."""

import linecache
import re
import traceback
from dataclasses import dataclass
from types import FrameType

import numpy as np

_ADVICE = {
    "'ellipsis'": "A `...` marks a gap that you have still to fill in.",
    r"matmul: Input operand|not aligned": "In `A @ B`, the last axis of `A` must be as long as the "
    "first axis of `B`. Is a transpose, `.T`, missing, or is the order reversed?",
    "could not be broadcast": "The operators `+`, `-`, `*` and `/` work entry by entry, so the "
    "shapes must match. The matrix product is `@`.",
    "bitwise_xor|for \\^": "In Python a power is written `**`, and not `^`.",
    "truth value of an array": "`if`, `max` and `min` compare single numbers. For whole arrays, "
    "use `np.where`, `np.maximum` or `np.minimum`.",
    "name 'np' is not defined": "Keep the line `import numpy as np` at the top.",
    "invalid (non-printable )?character": "That character may have come with a pasted formula. "
    "Type it again from the keyboard.",
}


@dataclass(frozen=True)
class Problem:
    """Why there is no result: in words, and as text to be shown exactly as it is."""

    message: str
    details: str = ""
    line: int | None = None


def explain(error: BaseException, filename: str) -> Problem:
    """Describe an exception that was raised by the code in this file, or by something it called."""
    if isinstance(error, SyntaxError) and error.filename == filename:
        said, line, shapes = f"{type(error).__name__}: {error.msg}", error.lineno, ""
    else:
        # Unlike str(error), this includes Python's "Did you mean" for a misspelt name.
        said = "".join(traceback.TracebackException.from_exception(error).format_exception_only())
        own = [
            (frame, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename == filename
        ]
        line, shapes = (own[-1][1], _shapes(*own[-1])) if own else (None, "")
    advice = [words for pattern, words in _ADVICE.items() if re.search(pattern, said)]
    place = f" at line {line}" if line else ""
    source = linecache.getline(filename, line or 0).strip()
    details = "\n".join(filter(None, [source and f"Line {line}: {source}", said.strip(), shapes]))
    return Problem(" ".join([f"Python stopped with an error{place}.", *advice]), details, line)


def _shapes(frame: FrameType, line: int) -> str:
    """The shapes of the arrays that a line mentions."""
    words = dict.fromkeys(re.findall(r"\w+", linecache.getline(frame.f_code.co_filename, line)))
    values = {word: frame.f_locals.get(word) for word in words}
    return "\n".join(
        f"{word} has shape {value.shape}"
        for word, value in values.items()
        if isinstance(value, np.ndarray)
    )
