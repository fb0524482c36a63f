"""Explain an exception by the line of the reader's own code that led to it."""

import linecache
import re
import traceback
from dataclasses import dataclass
from types import FrameType

import numpy as np

_ADVICE = {
    "'ellipsis'": "A `...` marks a gap that you have still to fill in.",
    "No module named": "In the page you can import NumPy and Python's standard library, and "
    "nothing else.",
    "does not have enough dimensions": "`@` needs two arrays, and one of these is a number.",
    "cannot be interpreted as an integer": "A whole number is needed here, and `int(a)` makes one.",
    "object is not callable": "Round brackets call a function. To multiply write `*`, and to take "
    "an entry use square brackets.",
    "mismatch in its core dimension|not aligned": "In `A @ B`, the last axis of `A` must be as long as the "
    "first axis of `B`. A transpose, `.T`, may be missing, or a column, or the order reversed.",
    "could not be broadcast": "The operators `+`, `-`, `*` and `/` work entry by entry, so the "
    "shapes must match. The matrix product is `@`, and `a[:, None]` makes a column of a vector, "
    "with one number for each row of a table.",
    "can't multiply sequence|'(list|tuple)' and '": "Arithmetic needs an array, and this is a list "
    "or a pair. `np.array` makes an array of a list, and `[1]` takes the second of a pair.",
    "Singular matrix|not positive definite": "A matrix has no inverse, or no Cholesky factor. Look "
    "for a missing term on its diagonal, or a product whose transpose is on the wrong side.",
    "must be square": "Only a square matrix can be inverted, factorised or solved with.",
    "must match exactly": "Arrays that are stacked side by side need the same number of rows.",
    r"stack\(\) takes": "Put the arrays in one list, as in `np.column_stack([a, b])`.",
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
        summary = traceback.TracebackException.from_exception(error)
        summary.__notes__ = None  # Pyodide's would offer packages that the site does not have
        said = "".join(summary.format_exception_only())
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
