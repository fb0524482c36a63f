"""The briefs' code runs, what they say of the data is true, and the rubric adds up."""

import re

import numpy as np
import pytest
import yaml

from teaching import projects


def start(name):
    """The brief's text on one line, and the names that its code defines."""
    text, names = projects.PROJECTS[name].read_text("utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", text, re.S)[1], names)
    return " ".join(text.split()), names


def test_the_concrete_brief():
    text, names = start("concrete")
    data, recipe, is_test = names["data"], names["recipe"], names["is_test"]
    copies = len(data) - len(np.unique(np.column_stack([data.X, data.y]), axis=0))
    assert f"{len(data):,} samples" in text and f"{len(set(recipe))} different recipes" in text
    assert f"{np.sum(data.X[:, 7] == 28)} samples were tested at 28 days" in text
    assert f"{copies} rows are exact copies" in text
    assert f"error is about {names['scores']['rmse'].iloc[0]:.0f} MPa" in text
    assert not {*recipe[is_test]} & {*recipe[~is_test]}
    strong = names["test"].y[names["test"].X[:, 7] == 28] >= 30
    assert min(sum(strong), sum(~strong)) >= 20


def test_the_volcanoes_brief():
    text, names = start("volcanoes")
    data, line = names["data"], names["line"]
    assert f"{len(data)} volcanoes" in text
    assert f"from {data.y_std.min():g} to {data.y_std.max():g} million years" in text
    assert f"finds {names['speed']:.0f} mm a year, with {line.noise_std_:.1f} million" in text
    assert np.sum(data.y < line.noise_std_) == 7
    assert f"slope is about {line.coef_[0]:.3f}" in text
    assert abs(line.intercept_ / line.coef_[0]) == pytest.approx(200, rel=0.1)


def test_the_diamonds_brief():
    text, names = start("diamonds")
    data = names["datasets"].diamonds()
    assert f"{len(data):,} diamonds" in text and f"{len(names['large']):,} of the stones" in text
    assert f"above {data.y.max():,.0f} dollars" in text and round(data.x.max()) == 5
    assert np.mean(np.diff(data.y) >= 0) > 0.99
    assert "between 94% and 97%" in text and 0.94 < names["coverage"] < 0.97


def test_the_rubrics_weights_add_up_and_every_level_is_described(tmp_path):
    rubric = yaml.safe_load(projects.RUBRIC.read_bytes())
    assert sum(criterion["weight"] for criterion in rubric["criteria"]) == 100
    projects.build(tmp_path)
    page = (tmp_path / "rubric.html").read_text("utf-8")
    assert sum(map(int, re.findall(r"<td>Excellent</td>\s*<td>(\d+)<", page))) == 100
    for criterion in rubric["criteria"]:
        assert criterion.keys() == {"name", "weight", *rubric["levels"]}
    for name in projects.PROJECTS:
        brief = (tmp_path / f"{name}.html").read_text("utf-8")
        assert all(f"<td>{milestone.title()}</td>" in brief for milestone in projects.MILESTONES)
