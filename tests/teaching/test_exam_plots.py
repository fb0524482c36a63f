"""Whatever the seed, each plot shows plainly what its answer says that it shows."""

from random import Random

import numpy as np
import pytest
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import RidgeCV

from teaching.exams.question import module_of


@pytest.fixture
def plots(request):
    """The data of the plot in the question that the test's name starts with."""
    module = module_of(request.node.name.split("_")[1])
    return [module.simulate(Random(seed)) for seed in range(30)]


def test_spring_residuals_show_their_own_fault_and_no_other(plots):
    for shown in plots:
        r = shown.residuals
        bend = np.polyval(np.polyfit(shown.x, r, 2), shown.x)
        signs = {
            "curve": bend.var() > 0.6 * r.var(),
            "fan": np.median(abs(r[-25:])) > 2.5 * np.median(abs(r[:25] - np.median(r[:25]))),
            "outliers": np.sum(abs(r) > 2.5 * np.sort(abs(r))[-4]) == 3,
        }
        signs["fan"] &= not signs["curve"]
        assert [fault for fault, seen in signs.items() if seen] == [shown.fault]
    assert len({shown.fault for shown in plots}) == 3


def test_thermometers_best_penalty_is_scikit_learns(plots):
    for shown in plots:
        search = RidgeCV(10.0**shown.powers, fit_intercept=False).fit(shown.X, shown.y)
        assert search.alpha_ == pytest.approx(10.0**shown.best)
        assert (np.diff(shown.errors[0]) > 0).all()
        assert shown.powers[0] < shown.best < shown.powers[-1]
    assert len({shown.best for shown in plots}) >= 3


def test_parcels_ellipses_slope_as_the_answer_says(plots):
    for shown in plots:
        for design, correlation in {"apart": 0, "together": -0.9, "opposed": 0.9}.items():
            ellipse = shown.ellipses[shown.letters[design]]
            assert np.corrcoef(ellipse)[0, 1] == pytest.approx(correlation, abs=0.05)


def test_drift_panels_are_the_posteriors_of_their_settings(plots):
    for shown in plots[:10]:
        for name, setting in shown.settings.items():
            length, sigma = map(float, setting)
            process = GaussianProcessRegressor(RBF(length), alpha=sigma**2, optimizer=None)
            process.fit(shown.x[:, None], shown.y)
            expected = process.predict(shown.grid[:, None], return_std=True)
            np.testing.assert_allclose(shown.bands[shown.letters[name]], expected, atol=1e-8)


def test_wells_traces_creep_stick_or_stay_apart(plots):
    for shown in plots:
        small, large, modes = (shown.traces[shown.letters[n]] for n in ("small", "large", "modes"))
        assert np.mean(np.diff(small) != 0) > 0.9 and abs(np.diff(small)).max() < 0.25
        assert np.mean(np.diff(large) != 0) < 0.06
        assert modes[0].min() > 2 and modes[1].max() < -2


def test_backprop_idle_weights_are_those_that_cost_nothing(plots):
    for shown in plots:
        kl = (shown.m**2 + shown.s**2 - 1) / 2 - np.log(shown.s)
        assert list(np.flatnonzero(kl < 0.01) + 1) == shown.idle
        assert np.sum(kl > 1) == 8 - len(shown.idle)


def test_deliveries_histogram_has_the_shape_of_its_fault(plots):
    for shown in plots:
        first, middle, last = shown.counts[[0, 5, -1]]
        shapes = {
            "narrow": min(first, last) > 2 * middle,
            "wide": max(first, last) < middle / 2,
            "low": first < middle < last,
            "high": first > middle > last,
        }
        assert [fault for fault, seen in shapes.items() if seen] == [shown.fault]
        assert stats.chisquare(shown.counts).pvalue < 1e-6
    assert len({shown.fault for shown in plots}) == 4
