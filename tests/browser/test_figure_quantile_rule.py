"""Work the figure on which quantile to state, and hold its losses to scikit-learn's."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mean_pinball_loss

from companion.figures import interactive
from companion.figures.interactive._script import run_scene
from companion.predictive import GaussianPredictive


def calibrated(n_rows):
    rng = np.random.default_rng(0)
    mean, std = rng.normal(50, 10, n_rows), rng.uniform(1, 5, n_rows)
    return rng.normal(mean, std), GaussianPredictive(mean, 0.6 * std, 0.8 * std)


def test_the_losses_follow_both_sliders(show):
    y, predictive = calibrated(60)
    reader = show(interactive.quantile_rule(y, predictive, cost_too_high=0.5, cost_too_low=0.2))
    assert reader.state["ratio"] == 2.5
    for name, share in [("Quantile to state", 0.2), ("Cost of too high ÷ cost of too low", 0.98)]:
        reader.slide(name, share)
        percent, ratio = reader.state["percent"], reader.state["ratio"]
        stated = stats.norm.ppf(percent / 100, predictive.mean, predictive.std)
        losses = [
            0.2 * (1 + ratio) * mean_pinball_loss(y, values, alpha=1 / (1 + ratio))
            for values in (stated, predictive.mean)
        ]
        expected = [*losses, 100 * np.mean(stated > y), 100 / (1 + ratio)]
        assert reader.numbers == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("ratio", "best"), [(1, 50), (3, 25), (9, 10)])
def test_a_calibrated_model_does_best_near_the_line(ratio, best):
    figure = interactive.quantile_rule(*calibrated(1500))
    low, middle, high = (
        figure.readouts(ratio=ratio, percent=percent)["Average loss"]
        for percent in (max(best - 10, 5), best, best + 10)
    )
    assert len(figure.given["y"]) == 1000 and middle < min(low, high) < 1.1 * middle


def test_one_unsure_row_is_drawn_at_the_edge_and_does_not_stretch_the_axes():
    y, std = np.linspace(0, 100, 11), np.append(np.ones(10), 1000)
    figure = interactive.quantile_rule(y, GaussianPredictive(y, std, np.zeros(11)))
    scene = run_scene("quantile_rule", figure.state | {"percent": 95}, figure.given)
    panel = scene["panels"][0]
    marks = {mark.get("label"): mark for mark in panel["marks"]}
    assert panel["x"]["range"] == panel["y"]["range"] == pytest.approx([-5, 105])
    assert marks["Off the scale, drawn at its edge"]["x"] == [100]
    assert len(marks["Too high"]["y"]) == 11 and 100 < marks["Too high"]["y"][-1] < 105
    loss = 3 * stats.norm.ppf(0.95) * std.mean()
    assert scene["readouts"][0]["value"] == pytest.approx(loss, rel=1e-4)


def test_it_has_data_of_its_own_and_names_bad_input():
    assert interactive.quantile_rule().readouts()["Best in theory"] == 25
    y, predictive = calibrated(5)
    with pytest.raises(ValueError, match="both y and predictive"):
        interactive.quantile_rule(y)
    with pytest.raises(ValueError, match="cost_too_low"):
        interactive.quantile_rule(y, predictive, cost_too_low=0)
