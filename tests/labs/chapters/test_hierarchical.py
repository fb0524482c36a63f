import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from companion import linear
from companion.labs.chapters.hierarchical import cases, my_pooling
from tests.labs.reader import data, picture, readouts

ANSWER = """
def my_pooling(ybar, n, mu0, sigma, taus):
    p, m, v = [], [], []
    for tau in taus:
        s = np.hypot(tau, sigma / np.sqrt(n))
        densities = np.exp(-0.5 * ((ybar - mu0) / s) ** 2) / (s * np.sqrt(2 * np.pi))
        p.append(np.prod(densities))
        imaginary = (sigma / tau) ** 2
        m.append((n * ybar + imaginary * mu0) / (n + imaginary))
        v.append((sigma * tau) ** 2 / (sigma**2 + n * tau**2))
    p = np.array(p) / sum(p)
    shares = p
    mean = sum(share * each for share, each in zip(shares, m))
    variance = np.dot(shares, np.square(m) + v) - mean**2
    return p, mean, variance**0.5
"""
SLIPS = {
    "noise left out of the score": {"np.hypot(tau, sigma / np.sqrt(n))": "tau"},
    "counts left out of the score": {"sigma / np.sqrt(n)": "sigma"},
    "brackets left out": {"mu0) / s)": "mu0) * s)"},
    "normalising factor left out": {" / (s * np.sqrt(2 * np.pi))": ""},
    "logarithms divided": {"np.prod(densities)": "np.log(densities).sum()"},
    "ratio upside down": {"(sigma / tau)": "(tau / sigma)"},
    "ratio not squared": {"(sigma / tau) ** 2": "sigma / tau"},
    "shares swapped": {"n * ybar + imaginary * mu0": "imaginary * ybar + n * mu0"},
    "shrunk towards zero": {" + imaginary * mu0": ""},
    "best tau alone": {"shares = p": "shares = p == p.max()"},
    "equal shares": {"shares = p": "shares = np.full(len(p), 1 / len(p))"},
    "precision for variance": {"+ v)": "+ np.reciprocal(v))"},
    "disagreement left out": {"np.square(m) + v) - mean**2": "v)"},
    "standard deviations averaged": {"variance**0.5": "np.dot(shares, np.sqrt(v))"},
    "variances returned": {"variance**0.5": "variance"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companions_linear_model(case):
    """Each group is a weight, which its average measures once."""
    averages, counts, common_mean, noise_std, taus = arguments = cases()[case].values()
    identity = np.eye(len(counts))
    priors = [linear.Gaussian(np.full(len(counts), common_mean), t**2 * identity) for t in taus]
    observed = identity, averages, noise_std / np.sqrt(counts)
    shares = special.softmax([linear.log_evidence(prior, *observed) for prior in priors])
    posteriors = [linear.posterior(prior, *observed) for prior in priors]
    probabilities, estimates, stds = my_pooling(*arguments)
    assert_allclose(probabilities, shares)
    assert_allclose(estimates, shares @ [each.mean for each in posteriors])
    assert_allclose(estimates**2 + stds**2, shares @ [p.mean**2 + p.std**2 for p in posteriors])


def test_the_first_input_gives_the_numbers_of_the_task():
    found = np.hstack(my_pooling(**cases()["the three groups"]))
    assert_allclose(found, [1, 2.5, 4.667, 6, 0.5, 0.577, 0.707], atol=0.0005)


def shares_moved(function=None):
    """How far each county has gone from its own average towards the common mean."""
    marks = picture("hierarchical", function).panels[0]["marks"]
    averages, estimates = np.array([marks[2]["y"], marks[3]["y"]])
    return (averages - estimates) / (averages - 1.31)


def test_the_picture_shows_what_its_words_say():
    radon, (curve, _) = data("hierarchical"), picture("hierarchical").panels[1]["marks"]
    assert curve["x"][np.argmax(curve["y"])] == pytest.approx(0.3)
    moved, counts = shares_moved(), radon["counts"]
    assert moved[counts <= 3].min() > 0.65 and moved[counts > 100].max() < 0.07
    _, estimate, std, _ = readouts("hierarchical").values()
    assert_allclose([radon["averages"][35], estimate, std], [2.60, 1.61, 0.28], atol=0.005)


def test_too_little_noise_gives_no_pooling():
    def alike(averages, counts, common_mean, _, taus):
        return my_pooling(averages, counts, common_mean, 0.1, taus)

    assert round(readouts("hierarchical", alike)["Posterior mean of τ"], 1) == 0.5
    assert shares_moved(alike).max() < 0.05
