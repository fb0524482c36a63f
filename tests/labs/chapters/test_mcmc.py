import numpy as np
import pytest
from matplotlib.path import Path

from companion import linear, mcmc
from companion.labs._drawing import picture_of
from companion.labs.chapters.mcmc import LAB, cases, my_metropolis
from tests.labs.reader import data

ANSWER = """
def my_metropolis(f, start, h, z, u, warmup):
    chain, tried = [start], []
    for s in range(len(u)):
        old = chain[-1]
        new = old + z[s] * h
        tried.append(new)
        ratio = np.exp(min(0, f(new) - f(old)))
        chain.append(new if ratio > u[s] else old)
    moved = np.diff(chain, axis=0).any(axis=1)
    states = np.array(chain[1:])
    return states[warmup:], sum(moved[warmup:]) / (len(u) - warmup)
"""
_RATIO = "np.exp(min(0, f(new) - f(old)))"
SLIPS = {
    "log density taken for energy": {"f(new) - f(old)": "f(old) - f(new)"},
    "logarithms divided": {_RATIO: "min(1, f(new) / f(old))"},
    "exponential left out": {_RATIO: "f(new) - f(old)"},
    "too small to store": {_RATIO: "np.exp(f(new)) / np.exp(f(old))"},
    "comparison reversed": {"ratio > u[s]": "ratio < u[s]"},
    "step size left out": {"z[s] * h": "z[s]"},
    "proposal from the start": {"old + z": "start + z"},
    "log density not updated": {"f(old)": "f(start)"},
    "state changed in place": {"chain[1:]": "[chain[-1]] * len(u)"},
    "rejections dropped": {"states[warmup:]": "states[moved][warmup:]"},
    "proposals recorded": {"chain[1:]": "tried"},
    "start recorded": {"chain[1:]": "chain"},
    "warm-up kept": {"states[warmup:]": "states"},
    "warm-up counted in the rate": {"sum(moved[warmup:]) / (len(u) - warmup)": "moved.mean()"},
    "warm-up among the acceptances": {"moved[warmup:]": "moved"},
    "divided by all the moves": {"(len(u) - warmup)": "len(u)"},
}
BY_HAND = cases()["the four moves by hand"]


def numbers(seed, moves):
    rng = np.random.default_rng(seed)
    return {"normals": rng.normal(size=(moves, 2)), "uniforms": rng.uniform(size=moves)}


def test_the_first_input_gives_the_moves_by_hand():
    draws, acceptance_rate = my_metropolis(**BY_HAND)
    assert draws.tolist() == [[1, 0], [1, 1], [1, 1], [0, 1]] and acceptance_rate == 0.75


def test_the_solution_samples_the_companions_posterior():
    features, targets = np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([1.0, 3, 2])
    exact = linear.posterior(linear.Gaussian(np.zeros(2), np.eye(2)), features, targets, 1.0)
    settings = BY_HAND | {"step_size": 0.8, "warmup": 200}
    chains = np.array([my_metropolis(**settings | numbers(seed, 4000))[0] for seed in range(4)])
    draws, errors = chains.reshape(-1, 2), exact.std / np.sqrt(mcmc.effective_sample_size(chains))
    assert np.all(np.abs(draws.mean(axis=0) - exact.mean) < 3 * errors)
    assert np.cov(draws.T) == pytest.approx(exact.cov, rel=0.1)


def summary(function, seed):
    """Whether the early moves reach the ellipse, the share of it that the later ones visit, and
    the readouts. A seed of None gives the picture that the reader sees."""
    shown = picture_of(LAB, function, data("mcmc") if seed is None else numbers(seed, 2200))
    (path, *_), (cloud, outline) = (
        [np.column_stack([mark["x"], mark["y"]]) for mark in panel["marks"]]
        for panel in shown.panels
    )
    grid = np.mgrid[-1:3:15j, -1:2:12j].reshape(2, -1).T
    inside = grid[Path(outline).contains_points(grid)]
    visited = np.linalg.norm(inside[:, None] - cloud, axis=2).min(axis=1) < 0.15
    values = [readout["value"] for readout in shown.readouts]
    return Path(outline).contains_points(path).any(), visited.mean(), *values


@pytest.mark.parametrize("seed", [None, 0, 1, 2])
def test_the_picture_shows_what_its_words_say(seed):
    reached, visited, accepted, mean, variance = summary(my_metropolis, seed)
    assert reached and visited > 0.95 and 42 < accepted < 50
    assert (mean, variance) == pytest.approx((2 / 3, 4 / 15), abs=0.1)


@pytest.mark.parametrize("seed", [None, 0, 1, 2])
def test_short_steps_are_accepted_and_get_nowhere(seed):
    def crawling(log_density, start, _, *others):
        return my_metropolis(log_density, start, 0.05, *others)

    reached, visited, accepted, *_ = summary(crawling, seed)
    assert not reached and visited < 0.8 and 87 < accepted < 96
