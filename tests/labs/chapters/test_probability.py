import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from companion.figures import interactive
from companion.labs.chapters.probability import cases, my_bayes
from tests.labs.reader import data, picture, readouts

ANSWER = """
import math

def my_bayes(p, w, n, m):
    like = np.ones(len(w))
    for j in range(len(w)):
        like[j] = math.prod([w[j]] * n) * math.prod([1 - w[j]] * m)
    post = like * p / np.dot(like, p)
    centre = np.dot(w, post)
    spread = math.sqrt(np.dot(np.square(w - centre), post))
    return like, post, centre, spread
"""
SPREAD = "math.sqrt(np.dot(np.square(w - centre), post))"
SLIPS = {
    "sides swapped": {"p, w, n, m": "p, w, m, n"},
    "counts multiplied": {"prod([w[j]]": "fsum([w[j]]", "prod([1 -": "fsum([1 -"},
    "factors added": {"* math.prod": "+ math.prod"},
    "bracket misplaced": {"math.prod([1 - w[j]] * m)": "(1 - w[j] ** m)"},
    "brackets left out": {"math.prod([1 - w[j]] * m)": "1 - w[j] ** m"},
    "orders counted": {"like[j] = ": "like[j] = math.comb(n + m, n) * "},
    "prior left out": {"like * p / np.dot(like, p)": "like / sum(like)"},
    "not normalised": {" / np.dot(like, p)": ""},
    "divided by the likelihoods": {"np.dot(like, p)": "sum(like)"},
    "mean divided again": {"np.dot(w, post)": "np.dot(w, post) / len(w)"},
    "mean of the probabilities": {"np.dot(w, post)": "post.mean()"},
    "peak for mean": {"np.dot(w, post)": "w[list(post).index(max(post))]"},
    "variance not weighted": {"np.dot(np.square(w - centre), post)": "sum(np.square(w - centre))"},
    "variance returned": {"math.sqrt": "float"},
    "spread of the probabilities": {SPREAD: "post.std()"},
}


def test_the_solution_agrees_with_the_companions_live_figure():
    shown = interactive.bayes_grid(7, 3, prior="fair", points=21).readouts()
    given = cases()["seven heads in ten under the near-fair prior"]
    above_half = my_bayes(**given)[1][given["grid"] > 0.5].sum()
    assert shown["Posterior probability that w > 0.5"] == pytest.approx(above_half)


@pytest.mark.parametrize(("heads", "tails"), [(2, 1), (7, 3), (40, 160)])
def test_on_a_fine_grid_it_gives_the_beta_distribution(heads, tails):
    grid, exact = np.linspace(0, 1, 1001), stats.beta(heads + 1, tails + 1)
    likelihood, posterior, *moments = my_bayes(np.full(1001, 1 / 1001), grid, heads, tails)
    tosses = np.repeat([1, 0], [heads, tails])[:, None]
    assert_allclose(likelihood, stats.bernoulli.pmf(tosses, grid).prod(axis=0), atol=1e-100)
    assert_allclose(1000 * posterior, exact.pdf(grid), atol=1e-4)
    assert_allclose(moments, [exact.mean(), exact.std()], rtol=1e-4)


def densities(function=None):
    marks = picture("probability", function).panels[1]["marks"][1:]
    return np.array(marks[0]["x"]), np.array([mark["y"] for mark in marks])


def test_the_picture_shows_what_its_words_say():
    coin = picture("probability").panels[0]["marks"]
    heights = [max(mark["y"]) for mark in coin if mark["label"] == "Posterior"]
    assert_allclose(heights, [0, 0.15, 0.40, 0.45, 0])
    assert readouts("probability")["The coin's mean"] == pytest.approx(0.575)
    _, curves = densities()
    peaks = curves.max(axis=1)
    widths = np.sum(curves > peaks[:, None] / 2, axis=1)
    assert_allclose([peaks[1:] / peaks[:-1], widths[:-1] / widths[1:]], 3, atol=0.6)


def test_a_prior_that_rules_out_the_truth_is_never_overcome():
    def stubborn(prior, grid, *counts):
        return my_bayes(prior * (grid > 0.3), grid, *counts)

    assert data("probability")["fraction"].round(2) == 0.24
    grid, curves = densities(stubborn)
    assert not curves[:, grid <= 0.3].any()
    assert_allclose(grid[curves.argmax(axis=1)], 0.302)
    assert (np.diff(curves.max(axis=1)) > 0).all()
