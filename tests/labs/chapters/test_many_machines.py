import numpy as np
import pytest
from numpy.testing import assert_allclose

from companion import linear
from companion.labs.chapters.many_machines import cases, my_merge
from tests.labs.reader import picture, readouts

# It multiplies the workers' densities, and divides by the spare priors.
ANSWER = """
def my_merge(ms, Ss, m0, S0):
    Ls, L0 = np.linalg.inv(Ss), np.linalg.inv(S0)
    spare = len(ms) - 1
    total = Ls.sum(axis=0) - spare * L0
    pull = np.einsum("hjk,hk->j", Ls, ms) - spare * L0.dot(m0)
    m, S = np.linalg.solve(total, pull), np.linalg.inv(total)
    return m, S
"""
SLIPS = {
    "means averaged": {"return m, S": "return sum(ms) / len(ms), S"},
    "posteriors averaged": {"return m, S": "return sum(ms) / len(ms), sum(Ss) / len(Ss)"},
    "prior counted by every worker": {"len(ms) - 1": "0"},
    "prior added once more": {"len(ms) - 1": "-1"},
    "prior never put back": {"len(ms) - 1": "len(ms)"},
    "one copy removed": {"len(ms) - 1": "1"},
    "statistics averaged": {"len(ms) - 1": "0", "return m, S": "return m, len(ms) * S"},
    "prior mean kept": {" - spare * L0.dot(m0)": ""},
    "prior mean not taken out": {"- spare * L0.dot(m0)": "+ L0.dot(m0)"},
    "prior mean never put back": {"spare * L0.dot(m0)": "len(ms) * L0.dot(m0)"},
    "prior mean not weighted": {"L0.dot(m0)": "m0"},
    "means not weighted": {'np.einsum("hjk,hk->j", Ls, ms)': "sum(ms)"},
    "prior not inverted": {"np.linalg.inv(S0)": "S0"},
    "standard prior assumed": {"np.linalg.inv(S0)": "np.eye(m0.size)", " - spare * L0.dot(m0)": ""},
    "last worker only": {"return m, S": "return ms[-1], Ss[-1]"},
    "precision returned": {"np.linalg.inv(total)": "total"},
}


@pytest.mark.parametrize("cuts", [[], [12], [1, 4, 25]])
def test_merging_the_companions_posteriors_gives_its_posterior_for_all_the_rows(cuts):
    rng = np.random.default_rng(0)
    features, targets = rng.normal(size=(30, 3)), rng.normal(size=30)
    prior = linear.Gaussian(rng.normal(size=3), np.eye(3) + 0.5)
    shards = np.split(np.arange(30), cuts)
    own = [linear.posterior(prior, features[rows], targets[rows], 0.7) for rows in shards]
    means, covariances = np.array([q.mean for q in own]), np.array([q.cov for q in own])
    mean, covariance = my_merge(means, covariances, prior.mean, prior.cov)
    expected = linear.posterior(prior, features, targets, 0.7)
    assert_allclose(mean, expected.mean)
    assert_allclose(covariance, expected.cov)


def test_the_first_input_is_the_example_by_hand():
    sent = cases()["the three points and two workers"]
    assert_allclose(sent["means"], [[1, 1], [1 / 3, 2 / 3]])
    mean, covariance = my_merge(**sent)
    assert_allclose(mean, [1, 2 / 3])
    assert_allclose(15 * covariance, [[6, -3], [-3, 4]])


def test_the_picture_shows_what_its_words_say():
    assert_allclose(list(readouts("many-machines").values()), 25.1, atol=0.05)
    for panel in picture("many-machines").panels:
        _, first_worker, *_, merged, one_machine = panel["marks"]
        assert_allclose(merged["y"], one_machine["y"], atol=1e-8)
        assert_allclose(first_worker["y"][250:], 7, atol=0.1)


def test_averaging_is_worse_with_more_workers():
    def averaged(means, *rest):
        return means.mean(axis=0), my_merge(means, *rest)[1]

    assert_allclose(list(readouts("many-machines", averaged).values()), [15.9, 9.7], atol=0.05)
