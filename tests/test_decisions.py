"""``suggest`` against quadrature, brute force on grids, and draws of the models' functions."""

from functools import cache, partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from gpytorch.kernels import RBFKernel
from scipy import integrate, stats
from scipy.spatial.distance import pdist
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import companion
from companion import BNN, BayesianLinear, ExactGP, PolynomialFeatures, StochasticGP, suggest
from companion.bnn import Ensemble, Laplace
from companion.decisions import log_expected_improvement
from companion.decisions._belief import Belief
from companion.predictive import Warp
from companion.tables import TableEncoder
from companion.tables._base import Candidate

RULES = ["ei", "ucb", "thompson"]
RNG = np.random.default_rng(0)
X = RNG.uniform(100, 200, (40, 1))
F = np.sin((X[:, 0] - 100) / 100 * 2 * np.pi)  # highest at 125 and lowest at 175
Y, COUNTS = F + RNG.normal(0, 0.1, 40), RNG.poisson(np.exp(3 + F))
BOUNDS, GRID = [[100, 200]], np.linspace(100, 200, 501)[:, None]


def cubic(last):
    return make_pipeline(StandardScaler(), PolynomialFeatures(3), last)


MODELS = {
    "exact": lambda: ExactGP().fit(X, Y),
    "averaged": lambda: ExactGP(average=True, n_draws=16).fit(X, Y),
    "log warp": lambda: ExactGP(warp="log").fit(X, np.exp(Y)),
    "learned warp": lambda: ExactGP(warp="auto").fit(X, np.sinh(2 * Y)),
    "sparse": lambda: companion.SparseGP(inducing=8).fit(X, Y),
    "counts": lambda: StochasticGP(inducing=8, likelihood="poisson").fit(X, COUNTS),
    "linear": lambda: cubic(BayesianLinear()).fit(X, Y),
    "linear counts": lambda: cubic(BayesianLinear(likelihood="poisson")).fit(X, COUNTS),
    "search": lambda: GridSearchCV(
        cubic(companion.LeastSquares(fit_intercept=False)), {}, cv=2
    ).fit(X, Y),
    "ensemble": lambda: BNN(
        Ensemble(max_steps=700), (16,), activation="tanh", warp="log", random_state=0
    ).fit(X, np.exp(Y)),
    "laplace": lambda: BNN(Laplace(max_steps=700), (16,), activation="tanh", random_state=0).fit(
        X, Y
    ),
}


@cache
def fitted(name):
    return MODELS[name]()


@cache
def few_rows(warp=None):
    """A process that is still unsure where the best is."""
    rows, y = np.array([[105.0], [118], [140], [150], [190]]), np.array([1.0, 2.5, 3, 0.8, 0.5])
    kernel = RBFKernel().double()
    kernel.lengthscale = 12.0
    return ExactGP(kernel, 0.2, optimize=False, warp=warp).fit(rows, y), rows


def gaussian_gain(mean, std, best):
    z = (mean - best) / std
    return std * (z * stats.norm.cdf(z) + stats.norm.pdf(z))


@pytest.mark.parametrize("z", [30, 2, 0, -0.99, -1.01, -6, -50, -9e3, -2e4])
def test_log_expected_improvement_is_the_integral_far_into_the_tail(z):
    # The integral of t φ(t - z) over t > 0, with the density's largest value there taken out.
    scale, top = 1 / max(-z, 1), min(z, 0) ** 2 / 2
    exponent = (lambda t: -((t - z) ** 2) / 2) if z > 0 else (lambda t: t * z - t**2 / 2)
    area = integrate.quad(lambda t: t * np.exp(exponent(t)), 0, 60 * scale, epsabs=0)[0]
    expected = np.log(3 * area / np.sqrt(2 * np.pi)) - top
    found = log_expected_improvement(np.array([5 + 3.0 * z]), np.array([3.0]), 5.0)
    assert found == pytest.approx(expected, abs=1e-6, rel=1e-14)


def test_a_certain_value_improves_by_its_lead():
    found = log_expected_improvement(np.array([7.0, 5, 3]), np.zeros(3), 5.0)
    assert np.isfinite(found).all()
    np.testing.assert_allclose(np.exp(found), [2, 0, 0], atol=1e-200)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("warp", [Warp("log"), Warp("asinh", 2.0, 0.5)])
def test_improvement_under_a_warp_is_in_the_units_of_y(warp, sign):
    def gain(z):
        return max(sign * (warp.mean(np.array(z), 0.3) - 2.5), 0) * stats.norm.pdf(z, 0.4, 0.7)

    belief = Belief(np.array([0.4]), np.array([0.7]), sign, warp, 0.3)
    expected = integrate.quad(gain, -6, 8, limit=200)[0]
    assert np.exp(belief.log_improvement(sign * 2.5)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("maximize", [True, False])
@pytest.mark.parametrize("warp", [None, "log"])
def test_the_choice_is_the_best_of_a_grid(warp, maximize):
    (gp, rows), sign = few_rows(warp), 1 if maximize else -1
    draws = sign * gp.sample_functions(GRID[::5], 40_000, random_state=0)
    gains = (draws - np.max(sign * gp.predict(rows))).clip(0).mean(axis=0)
    bounds = np.quantile(draws, 0.975, axis=0)
    for rule, worth in [("ei", gains), ("ucb", bounds)]:
        for where in ({"bounds": BOUNDS}, {"candidates": GRID}):
            at = suggest(gp, **where, maximize=maximize, acquisition=rule, random_state=0).item()
            assert np.interp(at, GRID[::5, 0], worth) > worth.max() - 0.02 * np.ptp(worth)


@pytest.mark.parametrize("best", [0.0, 3.5, 9.0])
def test_a_given_best_is_the_one_to_beat(best):
    gp = few_rows()[0]
    belief = gp.predict_dist(GRID)
    expected = GRID[gaussian_gain(belief.mean, belief.epistemic_std, best).argmax()]
    assert suggest(gp, candidates=GRID, best=best).item() == expected
    assert suggest(gp, BOUNDS, best=best, random_state=0).item() == pytest.approx(expected, abs=0.1)


def test_a_better_row_outside_the_bounds_is_not_the_one_to_beat():
    (gp, rows), bounds = few_rows(), [[145, 200]]
    inside = suggest(gp, bounds, best=gp.predict(rows[3:]).max(), random_state=0)
    np.testing.assert_allclose(suggest(gp, bounds, random_state=0), inside, atol=0.01)
    assert abs(suggest(gp, bounds, best=gp.predict(rows).max(), random_state=0) - inside) > 1


@pytest.mark.parametrize("rule", RULES)
def test_a_row_is_repeated_only_if_its_result_was_noisy(rule):
    rows, options = np.linspace(100, 200, 6)[:, None], {"acquisition": rule, "random_state": 0}
    noisy = ExactGP(noise_std=2.0).fit(rows, rows[:, 0])
    assert suggest(noisy, BOUNDS, **options).item() == 200
    errors = ExactGP(noise_std=0).fit(rows, rows[:, 0], y_std=2.0)
    assert suggest(errors, BOUNDS, **options).item() == 200
    for _ in range(2):
        batch = suggest(ExactGP(noise_std=0).fit(rows, rows[:, 0]), BOUNDS, n=2, **options)
        rows = np.vstack([rows, batch])
        assert pdist(rows).min() > 1 and batch[0, 0] > 185


def test_thompson_sampling_picks_each_row_as_often_as_it_is_the_best():
    gp, rows, rng = few_rows()[0], GRID[[125, 150, 175]], np.random.default_rng(0)
    chances = np.bincount(gp.sample_functions(rows, 40_000, 0).argmax(axis=1)) / 40_000
    picks = [suggest(gp, None, rows, acquisition="thompson", random_state=rng) for _ in range(120)]
    counts = (np.ravel(picks)[:, None] == rows.T).sum(axis=0)
    assert chances.max() < 0.7
    assert stats.chisquare(counts, 120 * chances).pvalue > 0.01


def test_each_row_of_a_batch_is_the_best_given_the_earlier_ones():
    gp, rows = few_rows()
    batch = suggest(gp, candidates=GRID, n=4)[:, 0]
    kernel = lambda a, b: np.exp(-(np.subtract.outer(a, b) ** 2) / (2 * 12**2))  # noqa: E731
    mean, best, grid = gp.predict(GRID), gp.predict(rows).max(), GRID[:, 0]
    scale = np.std([1.0, 2.5, 3, 0.8, 0.5])
    for step, found in enumerate(batch):
        known = np.append(rows, batch[:step])
        noise = np.diag(np.append(np.full(5, (0.2 / scale) ** 2), np.full(step, 1e-9)))
        cross = kernel(known, grid)
        variance = 1 - (cross * np.linalg.solve(kernel(known, known) + noise, cross)).sum(axis=0)
        gains = gaussian_gain(mean, scale * np.sqrt(variance.clip(1e-12)), best)
        gains[(abs(grid[:, None] - batch[:step]) < 5).any(axis=1)] = 0
        assert found == pytest.approx(grid[gains.argmax()], abs=0.21)
        best = max(best, mean[grid == found].item())
    np.testing.assert_allclose(suggest(gp, BOUNDS, n=4, random_state=0)[:, 0], batch, atol=0.5)


@pytest.mark.filterwarnings("ignore:Training was still improving")
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", MODELS)
def test_every_model_finds_the_peak_or_the_trough_and_spreads_a_batch(name, rule):
    options = {"acquisition": rule, "random_state": 0}
    high = suggest(fitted(name), [[110, 190]], n=2, **options)
    low = suggest(fitted(name), candidates=GRID[50:451:4], n=3, maximize=False, **options)
    assert (high.shape, low.shape) == ((2, 1), (3, 1))
    assert abs(high[0, 0] - 125) < 10 and abs(low[0, 0] - 175) < 10
    assert min(pdist(high).min(), pdist(low).min()) >= 0.05 * 80 - 1e-9


def test_a_large_batch_from_a_line_is_distinct_and_starts_at_the_corner():
    line = BayesianLinear().fit(X, 2 * X[:, 0] + Y)
    batch = suggest(line, BOUNDS, n=8, acquisition="thompson", random_state=0)
    assert batch[0, 0] == 200 and pdist(batch).min() >= 100 / 32 - 1e-9
    repeated = np.array([[100.0], [150], [150], [150.001], [200], [200]])
    found = suggest(line, candidates=repeated, n=4, random_state=0)[:, 0]
    assert sorted(found) == [100, 150, 150.001, 200]
    assert found[0] == 200 and round(found[-1]) == 150 and 100 in found[:3]  # the near-copy is last


def test_the_search_finds_an_optimum_among_twelve_columns():
    rng = np.random.default_rng(1)
    rows, peak = rng.uniform(0, 1, (300, 12)), np.linspace(-0.2, 0.9, 12)
    y = -((rows - peak) ** 2) @ np.geomspace(1, 30, 12) + rng.normal(0, 1e-4, 300)
    squares = FunctionTransformer(lambda rows: np.hstack([rows, rows**2]))
    model = make_pipeline(squares, BayesianLinear()).fit(rows, y)
    found = suggest(model, [[0, 1]] * 12, acquisition="ucb", random_state=0)
    np.testing.assert_allclose(found[0], peak.clip(0), atol=0.005)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e7, 1e-8), (1e-9, 1e9)])
def test_units_do_not_matter(x_unit, y_unit):
    plain = suggest(ExactGP().fit(X[:8], Y[:8]), BOUNDS, n=2, random_state=0)
    model = ExactGP().fit(x_unit * X[:8], y_unit * Y[:8])
    scaled = suggest(model, x_unit * np.array(BOUNDS), n=2, random_state=0)
    np.testing.assert_allclose(scaled / x_unit, plain, atol=0.05)


@pytest.mark.parametrize("rule", RULES)
def test_a_loaded_model_and_a_seed_give_the_same_rows(rule, tmp_path):
    model = make_pipeline(PolynomialFeatures(1), ExactGP()).fit(X[:8], Y[:8])
    companion.save(model, tmp_path / "model")
    first, again = (
        suggest(own, BOUNDS, acquisition=rule, random_state=3)
        for own in (model, companion.load(tmp_path / "model"))
    )
    np.testing.assert_allclose(first, again, atol=1e-3)


@cache
def named():
    frame = pd.DataFrame({"heat": X[:, 0], "time": np.resize([1.0, 2, 3], 40)})
    return ExactGP().fit(frame, Y + frame["time"]), frame


def test_bounds_may_name_the_columns_in_any_order():
    gp, limits = named()[0], {"time": (2, 2), "heat": (100, 200)}
    expected = suggest(gp, [[100, 200], [2, 2]], random_state=0)
    assert list(expected) == ["heat", "time"] and expected["time"].item() == 2
    assert abs(expected["heat"].item() - 125) < 5
    for bounds in (limits, pd.DataFrame(limits), pd.DataFrame(limits).T):
        pd.testing.assert_frame_equal(suggest(gp, bounds, random_state=0), expected)


def test_bounds_reach_a_pipeline_that_encodes_a_table():
    frame = named()[1]
    model = make_pipeline(TableEncoder(), ExactGP()).fit(frame, Y + frame["time"])
    found = suggest(model, {"time": (1, 3), "heat": (100, 200)}, random_state=0)
    assert found["time"].item() == 3 and abs(found["heat"].item() - 125) < 5


def test_candidates_come_back_as_they_were_given():
    gp, frame = named()
    table = frame[["time", "heat"]].assign(note="untried").set_axis(range(900, 940))
    found = suggest(gp, candidates=table, n=2)
    pd.testing.assert_frame_equal(found, table.loc[found.index])
    assert found["time"].iloc[0] == 3 and abs(found["heat"].iloc[0] - 125) < 10
    other = suggest(gp, candidates=pl.DataFrame(table.to_dict("list")), n=2)
    assert other.to_dict(as_series=False) == found.to_dict("list")


def test_a_table_model_chooses_among_raw_rows(monkeypatch):
    def two_models(trials):  # the usual eight take long to fit
        trials.run(Candidate("GP", "compact", ExactGP))
        trials.run(Candidate("Warped GP", "compact", partial(ExactGP, "rbf", warp="log")))

    monkeypatch.setattr("companion.tables.regressor._try_numbers", two_models)
    kinds = np.resize(["oak", "ash"], 40)
    table = pd.DataFrame({"heat": X[:, 0], "wood": kinds})
    model = companion.TableRegressor().fit(table, 3 + Y + (kinds == "ash"))
    offered = pd.DataFrame({"heat": np.repeat(np.arange(105, 196), 2), "wood": ["oak", "ash"] * 91})
    for rule in RULES:
        found = suggest(model, candidates=offered, n=3, acquisition=rule, random_state=0)
        assert found["wood"].iloc[0] == "ash" and abs(found["heat"].iloc[0] - 125) < 12
        assert all(pdist(own[["heat"]]).min(initial=9) > 4.5 for _, own in found.groupby("wood"))
    gaps = pd.DataFrame({"heat": [125, np.nan, 175], "wood": "oak"})
    with pytest.warns(UserWarning, match="has gaps"):
        draws, belief = model._sample_functions(gaps, 4000, 0), model.predict_dist(gaps)
    assert (abs(draws.mean(axis=0) - belief.mean) < 0.1 * belief.epistemic_std).all()
    np.testing.assert_allclose(draws.std(axis=0), belief.epistemic_std, rtol=0.1)
    with pytest.raises(ValueError, match="as candidates"):
        suggest(model, [[100, 200], [0, 1]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one"),
        ({"bounds": BOUNDS, "candidates": GRID}, "exactly one"),
        ({"bounds": [[100], [200]]}, r"shape \(1, 2\).*transpose"),
        ({"bounds": [[200, 100]]}, "column 0 must be finite, with the lower one first"),
        ({"bounds": [[0, np.inf]]}, "must be finite"),
        ({"bounds": [[5, 5]]}, "every column fixed"),
        ({"bounds": [["low", "high"]]}, "pair of numbers"),
        ({"bounds": {"heat": (0, 1)}}, "without column names"),
        ({"bounds": BOUNDS, "n": 0}, "n must be"),
        ({"bounds": BOUNDS, "acquisition": "pi"}, "acquisition must be"),
        ({"bounds": BOUNDS, "maximize": "min"}, "True or False"),
        ({"bounds": BOUNDS, "best": np.nan}, "best must be"),
        ({"bounds": BOUNDS, "best": 1, "acquisition": "ucb"}, "uses best"),
        ({"candidates": GRID[:, 0]}, "reshape"),
        ({"candidates": GRID[:0]}, "no rows"),
        ({"candidates": [[1.0], [1.0]], "n": 2}, "only 1 different"),
        ({"candidates": [[1.0], [1.0], [np.nan]]}, "row 2"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        suggest(fitted("exact"), **options)


def test_unsuitable_models_and_missing_columns_are_named():
    with pytest.raises(NotFittedError):
        suggest(ExactGP(), BOUNDS)
    for model, y, message in [
        (companion.Ridge(), Y, "no predictive distribution"),
        (companion.BayesianLogistic(), Y > 0, "predicts labels"),
        (companion.MultiOutputGP(), np.column_stack([Y, F]), "to_botorch"),
    ]:
        with pytest.raises(TypeError, match=message):
            suggest(model.fit(X[:10], y[:10]), BOUNDS)
    with pytest.raises(ValueError, match=r"lacks .*\['time'\]"):
        suggest(named()[0], candidates={"heat": [1, 2]})
    with pytest.raises(ValueError, match="must name the model's columns"):
        suggest(named()[0], {"heat": (1, 2)})
