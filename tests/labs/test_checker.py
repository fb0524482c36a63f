"""What the check says about mistakes that no lab lists, and what a run in the page gives."""

import json
import subprocess
import sys

import pytest

from companion import labs
from companion.figures.interactive._script import to_json
from companion.labs._calling import MOST_PRINTED
from companion.labs._page import respond
from tests.labs import reader

NAME = "posterior"
RETURN = "return mean, np.linalg.inv(L)"


def press(code, checking=True):
    printed = []
    found = json.loads(respond(NAME, code, checking, to_json(reader.data(NAME)), printed.append))
    return found | {"printed": "".join(printed), "said": " ".join(found["report"]["notes"])}


def ending(line):
    return reader.answer(NAME).replace(RETURN, line)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("pass", "returns nothing. It should end with `return mean, covariance`"),
        ("return mean", "returns one result"),
        ("return mean, L, beta", "returns 3 results"),
        ("return np.linalg.inv(L), mean", "`mean` is the right `covariance`"),
        ("return mean, ...", "`mean` is right on every input. The result `covariance`"),
        ("return mean, ... * 2", "A `...` marks a gap"),
        ("return mean, None", "`covariance` should be a real number"),
        ("return mean, [1, [2]]", "`covariance` should be a real number"),
        ("return mean * 1j, L", "`mean` should be a real number"),
        ("return -mean, np.linalg.inv(L)", "`mean` has the wrong sign"),
        ("return mean, 2 * np.linalg.inv(L)", "`covariance` is twice the right one"),
        ("return mean[:, None], np.linalg.inv(L)", "shape (2,) for the input below, but it is"),
        ("return mean / 0, np.linalg.inv(L)", "`mean` holds `nan` or `inf`"),
        ("return mean + 1, np.linalg.inv(L)", "`mean` is wrong for the input below"),
        ("return mean ^ 2, L", "a power is written `**`"),
        ("return mean * Phi.T, L", "The matrix product is `@`"),
        ("return [1, 2] * beta, L", "`np.array` makes an array of a list"),
        ("return mean, np.linalg.inv(Phi)", "Only a square matrix"),
        ("return mean, np.linalg.inv(0 * L)", "A matrix has no inverse"),
        ("return mean, np.column_stack([y, mean])", "the same number of rows"),
        ("return mean, np.column_stack(y, y)", "Put the arrays in one list"),
        ("return mean, L + np.eye(2)", "`mean` is right on every input that gave no error"),
        ("import no_such_library", "NumPy and Python's standard library"),
        ("return Phi @ beta, L", "`@` needs two arrays"),
        ("return range(beta), L", "A whole number is needed"),
        ("return beta(mean), L", "To multiply write `*`"),
        ("return Phi @ y, L", "A transpose, `.T`, may be missing"),
        ("return mean − 1, L", "pasted formula"),
        ("raise SystemExit", "Python stopped with an error at line 8"),
    ],
)
def test_a_mistake_that_is_not_listed_is_described(line, said):
    found = press(ending(line))
    assert said in found["said"]
    assert not found["report"]["passed"] and found["report"]["slips"] == []


def test_two_slips_at_once_are_both_named():
    both = ["noise not squared", "prior mean left out"]
    assert press(reader.answer(NAME, *both))["report"]["slips"] == both


def test_an_unfinished_answer_is_not_called_wrong():
    report = press(ending("return mean, ..."))["report"]
    assert report["headline"] == "Right so far." and not report["cases"]


def test_a_slip_is_named_before_the_other_result_is_written():
    code = reader.answer(NAME, "noise not squared").replace("return mean", "return ...")
    assert press(code)["report"]["slips"] == ["noise not squared"]


def test_an_answer_that_only_knows_the_example_fails():
    report = press(ending("return [1, 2 / 3], np.array([[6, -3], [-3, 4]]) / 15"))["report"]
    assert list(report["cases"].values()) == [True, False, False, False, False]


def test_lists_and_changes_to_the_arguments_are_allowed():
    found = press(ending("Phi *= 0; y *= 0; return [mean.tolist(), np.linalg.inv(L).tolist()]"))
    assert found["report"]["passed"]
    shown = [readout["value"] for readout in found["picture"]["given"]["readouts"]]
    assert shown == pytest.approx(list(reader.readouts(NAME).values()))


@pytest.mark.parametrize("code", ["def other(): pass", "def my_posterior(one): pass"])
def test_a_changed_first_line_is_given_back(code):
    assert "def my_posterior(features, targets, prior_mean, prior_cov" in press(code)["said"]


def test_an_error_shows_the_innermost_line_that_the_reader_wrote():
    helper = "\ndef invert(matrix):\n    return np.linalg.inv(0 * matrix)\n"
    report = press(ending("return mean, invert(L)") + helper)["report"]
    assert report["line"] == 11
    assert "Line 11: return np.linalg.inv(0 * matrix)" in report["details"]
    assert "Singular matrix" in report["details"] and "matrix has shape (2, 2)" in report["details"]


def test_a_print_shows_once_and_not_for_every_call():
    code = ending("print('rows', len(y)); return mean + (len(y) == 20), np.linalg.inv(L)")
    assert press(code, checking=False)["printed"] == "rows 3\n"
    checked = press(code)
    assert checked["printed"] == "" and checked["report"]["details"].count("rows 20") == 1


def test_printing_is_cut_short():
    printed = press("for n in range(10**5): print(n)")["printed"]
    assert printed.startswith("0\n1\n") and len(printed) < MOST_PRINTED + 100
    assert printed.count("Only the first") == 1


def test_a_failure_in_the_picture_alone_is_explained():
    found = press(ending(f"assert len(y) < 50; {RETURN}"))
    assert found["report"]["passed"] and found["obstacle"]["line"] == 8
    assert "cannot be drawn" in press(ending("return mean, -L"), False)["obstacle"]["message"]


def test_in_a_notebook_it_reports_and_draws(capsys):
    right, wrong = (
        reader.function(NAME, reader.answer(NAME, *slips)) for slips in ([], ["noise left out"])
    )
    assert labs.check(NAME, right) and not labs.check(NAME, wrong)
    assert "The noise is left out." in repr(labs.check(NAME, wrong))
    figure = labs.draw(NAME, right)
    assert figure.readouts() == pytest.approx(reader.readouts(NAME))
    assert figure.to_png() != labs.draw(NAME, wrong).to_png()
    assert labs.draw(NAME, reader.function(NAME, reader.starter(NAME))) is None
    assert "no picture yet" in capsys.readouterr().out


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match=r"no lab named 'posterier'.* posterior"):
        labs.check("posterier", print)
    with pytest.raises(TypeError, match="without the brackets"):
        labs.draw(NAME, (1, 2))


ONLY_NUMPY = """
import sys, types
sys.modules["companion"] = package = types.ModuleType("companion")
package.__path__ = [sys.argv[1]]
before = set(sys.modules)
from companion.labs import _page, check, names
for name in names():
    assert check(name, _page.load(name).solution)
loaded = {".".join(name.split(".")[: 1 + name.startswith("companion")]) for name in sys.modules
          if name not in before and hasattr(sys.modules[name], "__file__")}
print(*sorted(loaded - sys.stdlib_module_names))
"""


def test_the_checker_imports_nothing_that_the_browser_lacks():
    folder = labs.__path__[0].removesuffix("labs")
    loaded = subprocess.check_output([sys.executable, "-c", ONLY_NUMPY, folder], text=True)
    assert loaded.split() == ["companion.labs", "numpy"]
