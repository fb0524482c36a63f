"""The assignments' questions and tests, run directly, with no kernel and no otter."""

import ast
import json
import re
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from teaching.assignments import ASSIGNMENTS, build, building, files, notebooks, seeds
from teaching.assignments.cases import Function, IllPosed, Problem, answer, choice, clear_winner
from teaching.assignments.rehearsal import failures, run, score

each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda a: a.name)

# Between them, these draws take every branch of every notebook's source.
DRAWS = {1: [0, 4, 5], 2: [0, 1, 4], 3: [0, 1, 8], 4: [2, 5, 7], 5: [1, 2, 3], 6: [0, 3, 6]}


@cache
def editions(assignment):
    draws = DRAWS[assignment.number]
    problems = [seeds.draw(assignment, np.random.default_rng(i)) for i in draws]
    return [(p, notebooks.solution_notebook(assignment, p, "abc")) for p in problems]


def text_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


@each_assignment
def test_every_variant_of_the_solution_agrees_with_the_independent_answers(assignment):
    for problem, solution in editions(assignment):
        assert failures(run(solution, problem), problem) == []
        assert sum(case.points for case in problem.cases) == assignment.points

    source = (notebooks.HERE / assignment.name / "notebook.py").read_text(encoding="utf-8")
    for name in set(re.findall(r"#: if (\w+)", source)) - {"gap_ratio"}:
        branches = 1 + max(1, len(set(re.findall(rf'if {name} == "(\w+)"', source))))
        assert len({problem.values[name] for problem, _ in editions(assignment)}) == branches, name


@each_assignment
def test_the_solution_of_another_seed_earns_little(assignment):
    problems, solutions = zip(*editions(assignment), strict=True)
    marks = [score(solutions[i - 1], problems[i]) for i in range(len(problems))]
    assert np.mean(marks) <= 20


@each_assignment
def test_the_students_notebook_holds_no_line_of_a_solution(assignment):
    for problem, solution in editions(assignment):
        student = notebooks.student_notebook(solution, problem)
        seen = {line.strip() for line in text_of(student).splitlines()}
        names = {case.name for case in problem.cases}
        found = set()
        for cell in student.cells[3:]:
            for node in ast.parse(cell.source).body if cell.cell_type == "code" else []:
                if isinstance(node, ast.FunctionDef) and node.name in names:
                    assert [ast.unparse(line) for line in node.body[1:]] == ["..."]
                    found.add(node.name)
                elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in names:
                    assert ast.unparse(node.value) == "..."
                    found.add(ast.unparse(node.targets[0]))
        assert found == names
        returns = re.findall(r"(?m)^ +(return .*)", text_of(solution))
        assert seen & set(returns) <= {"return both[0], both[1]"}  # of the training loop we supply
        assert not re.search(r"Solution\.|seeded|<<|#:|noqa", text_of(student))


@each_assignment
def test_the_students_tests_hold_no_answer_and_no_hidden_case(assignment):
    problem, _ = editions(assignment)[0]
    hidden = {json.dumps(case["inputs"]) for case in cases_in(problem, True) if case["points"]}
    for case in cases_in(problem, hidden=False):
        assert case["points"] == 0 and not case["slips"] and not case["hint"]
        if case["inputs"]:
            assert json.dumps(case["inputs"]) not in hidden
        else:
            assert case["expected"] is None and case["absolute"] == 0


def cases_in(problem, hidden):
    for text in files.otter_tests(problem, hidden).values():
        yield from json.loads(ast.literal_eval(re.search(rb"json.loads\((.*)\)", text)[1].decode()))


@each_assignment
def test_every_number_in_the_solutions_code_is_given_in_the_questions(assignment):
    source = (notebooks.HERE / assignment.name / "notebook.py").read_text(encoding="utf-8")
    questions = "".join(re.findall(r'(?s)# %% \[markdown\]\nr"""(.*?)"""', source))
    printed = set(re.findall(r"\w+", " ".join(re.findall(r"<<.*?>>|#: .*", questions))))
    needed = set(re.findall(r"seeded\.(\w+)|#: if (\w+)", source))
    assert {a or b for a, b in needed} - printed <= {"gap_ratio"}


def test_the_posterior_of_the_battery_is_the_companions():
    from companion.linear import BayesianLinear

    problem, solution = editions(ASSIGNMENTS[1])[0]
    v = run(solution, problem)
    noise = np.sqrt(v["noise_variance"](v["repeats"]))
    model = BayesianLinear(
        prior_mean=v["prior_mean"],
        prior_cov=v["prior_cov"],
        noise_std=1.0,
        fit_intercept=False,
        standardize=False,
    ).fit(v["features"](v["cycles"]) / noise[:, None], v["loss"] / noise)
    (expected,) = [c.expected for c in problem.cases if c.name == "posterior_mean" and c.points]
    np.testing.assert_allclose(model.coef_, expected, rtol=1e-8)


def test_a_design_matrix_that_is_a_list_of_rows_loses_nothing():
    problem, solution = editions(ASSIGNMENTS[0])[0]
    v = run(solution, problem)
    assert failures(v | {"features": lambda t, n: v["features"](t, n).tolist()}, problem) == []


@pytest.mark.parametrize(
    ("number", "name", "slip", "message"),
    [
        (1, "log_likelihoods", lambda x: np.add(x, 120 * 0.918939), "left out the constant"),
        (1, "drift_error", np.square, "Take its square root"),
        (1, "validation_errors", np.square, "Take their square roots"),
        (2, "prior_cov", lambda x: x * (1.281552 / 0.841621) ** 2, "20% in one tail"),
        (2, "chance_above_claim", lambda x: 100 * x, "a percentage"),
        (2, "extra_loss_std", np.square, "Take its square root"),
    ],
)
def test_a_usual_slip_about_the_star_or_the_battery_is_named(number, name, slip, message):
    drawn = editions(ASSIGNMENTS[number - 1])
    problem, solution = next(pair for pair in drawn if pair[0].values.get("stated", 80) == 80)
    v = run(solution, problem)
    ((_, told),) = failures(v | {name: slip(v[name])}, problem)
    assert message in told


def halves(x):
    return x / 2, x.sum()


TOY = Problem(
    {},
    {},
    [
        answer("variance", 2.6, 4, "Add the two parts.", {"You left out the noise.": 1.6}),
        choice("run", "B", "ABC", 2, "Look at the trace."),
        Function(halves).example([2.0]) + Function(halves).trial(3, "Halve.", [1.0, 3.0], part=0),
    ],
)
RIGHT = {"variance": 2.6, "run": "B", "halves": halves}


@pytest.mark.parametrize(
    "given",
    [{"variance": np.array([[2.6004]])}, {"run": " b"}, {"halves": lambda x: [list(x * 0.5), 2]}],
)
def test_a_right_answer_is_accepted_in_any_reasonable_form(given):
    assert failures(RIGHT | given, TOY) == []


@pytest.mark.parametrize(
    ("given", "lost", "message"),
    [
        ({"variance": ...}, 4, "has no value yet"),
        ({"variance": 1.6}, 4, "You left out the noise."),
        ({"variance": 2.61}, 4, "Add the two parts."),
        ({"variance": [2.6, 2.6]}, 4, "should be a single number"),
        ({"variance": None}, 4, "None or nan"),
        ({"variance": "large"}, 4, "but it is 'large'"),
        ({"run": "A"}, 2, "Look at the trace."),
        ({"run": ["A", "B", "C"]}, 2, "should be one of"),
        ({"halves": lambda x: None}, 3, "returns nothing yet"),
        ({"halves": lambda x: (np.ones(len(x)), 2)}, 3, "Halve."),
        ({"halves": lambda x: (x / 2, 7)}, 0, "should be\n2.0\nbut yours is\n7.0"),
    ],
)
def test_a_wrong_answer_loses_only_its_own_marks_and_is_told_why(given, lost, message):
    failed = failures(RIGHT | given, TOY)
    assert sum(points for points, _ in failed) == lost
    assert message in failed[-1][1]


def test_a_near_tie_is_drawn_again():
    assert clear_winner([1.0, 3.0, 2.0], 0.5) == 1
    with pytest.raises(IllPosed):
        clear_winner([1.0, 3.0, 2.9], 0.5)


@pytest.mark.parametrize("seed", [0, 2026, 999_999_999, -(10**12)])
def test_a_guessable_seed_is_refused_before_anything_is_written(seed, tmp_path):
    with pytest.raises(ValueError, match="too easy to guess"):
        build(tmp_path, seed)
    assert list(tmp_path.iterdir()) == []


def test_the_catalogue_is_cheap_to_import():
    code = "import sys, teaching.assignments; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=notebooks.HERE.parents[1])


def test_a_solution_that_is_wrong_stops_the_build():
    from nbclient.exceptions import CellExecutionError
    from nbformat.v4 import new_code_cell, new_notebook

    solution = new_notebook(cells=[new_code_cell("variance = 1.6")])
    with pytest.raises(CellExecutionError, match="You left out the noise"):
        building._execute(solution, TOY, {})
