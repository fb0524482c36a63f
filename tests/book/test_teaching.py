"""The shape that every page must have if a newcomer is to learn from it."""

import ast
import builtins
import re
import symtable

import nbformat
import pytest

from tools.notebooks import chapters

PAGES = [path for path in chapters() if path.parent.name != "appendix"]
every_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)


def text(path):
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def boxes(path, opening):
    """The bodies of the directives that open so."""
    found = re.findall(rf"^(:{{3,}}|`{{3,}}){opening}\n(.*?)^\1$", text(path), re.M | re.S)
    return [body for _, body in found]


def code(path):
    """Each code cell's source, and whether it is shown, folded or hidden."""
    kinds = {"hide-input": "folded", "remove-input": "folded", "remove-cell": "hidden"}
    return [
        (cell.source, kinds.get(next(iter(cell.metadata.get("tags", [])), ""), "shown"))
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "code"
    ]


def global_names(source):
    """The names that a cell defines, and those that it takes from earlier cells."""
    top = symtable.symtable(source, "cell", "exec")
    defined = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    used, scopes = set(), [top]
    while scopes:
        scope = scopes.pop()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
        scopes += scope.get_children()
    return defined, used - defined - set(dir(builtins))


def taken_from(cells, user_kinds, owner_kinds):
    """The names that cells of some kinds take from cells of some other kinds."""
    owners, taken = {}, set()
    for source, kind in cells:
        defined, used = global_names(source)
        if kind in user_kinds:
            taken |= {name for name in used if owners.get(name) in owner_kinds}
        owners |= dict.fromkeys(defined, kind)
    return taken


def test_a_name_from_a_folded_cell_is_noticed():
    cells = [("a = b = 1", "folded"), ("b = 2", "shown"), ("def f():\n    return a + b", "shown")]
    assert taken_from(cells, {"shown"}, {"folded"}) == {"a"}


@every_page
def test_it_says_what_you_will_learn_and_need(path):
    (overview,) = boxes(path, r"\{admonition\}[^\n]*\n:class: overview")
    assert all(words in overview for words in ("**You will learn**", "**You need**", "**Time:**"))


@every_page
def test_each_quick_question_has_one_correct_choice_and_a_reason_for_each(path):
    questions = boxes(path, r"\{admonition\}[^\n]*\n:class: quiz")
    assert len(questions) >= 5
    for question in questions:
        verdicts = re.findall(r":class: dropdown\n\n\*\*(Correct|No)\.\*\*\s\S+\s\S+", question)
        assert len(verdicts) == question.count("{admonition}") >= 2, question
        assert verdicts.count("Correct") == 1, question


@every_page
def test_the_place_of_the_correct_choice_cannot_be_guessed(path):
    places = [
        re.findall(r":class: dropdown\n\n\*\*(Correct|No)\.", question).index("Correct")
        for question in boxes(path, r"\{admonition\}[^\n]*\n:class: quiz")
    ]
    assert max(map(places.count, places)) / len(places) <= 0.6, places


@every_page
def test_each_exercise_has_a_difficulty_and_a_hint(path):
    exercises = boxes(path, r"\{exercise\}[^\n]*")
    assert len(exercises) == text(path).count("{exercise") >= 3
    for exercise in exercises:
        assert re.search(r"^\*Difficulty: (easy|medium|hard)\.\*$", exercise, re.M), exercise
        assert "{hint}\n:class: dropdown" in exercise, exercise


@every_page
def test_assertions_run_but_are_not_shown(path):
    asserting = {
        kind
        for source, kind in code(path)
        if any(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(source)))
    }
    assert asserting == {"hidden"}


@every_page
def test_shown_code_takes_no_name_from_a_folded_or_hidden_cell(path):
    assert taken_from(code(path), {"shown"}, {"folded", "hidden"}) == set()


@every_page
def test_it_runs_without_its_hidden_cells(path):
    """The notebook that the site offers for download leaves them out."""
    kept = [(source, kind) for source, kind in code(path) if kind != "hidden"]
    known = set()
    for source, _ in kept:
        defined, used = global_names(source)
        assert used <= known
        known |= defined
