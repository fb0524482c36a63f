import numpy as np
import pytest
from numpy.testing import assert_allclose

from companion import linear
from companion.labs.chapters.gaussian import cases, my_conditional
from tests.labs.reader import picture, readouts

ANSWER = """
def my_conditional(mu, Sigma, xa):
    a, b = np.split(np.arange(len(mu)), [xa.size])
    A, B = Sigma[np.ix_(a, a)], Sigma[np.ix_(b, b)]
    C = Sigma[np.ix_(a, b)]
    G = np.linalg.solve(A, C)
    r = xa - mu[a]
    m = mu[b] + r.dot(G)
    S = B - G.T.dot(C)
    return m, S
"""
SLIPS = {
    "observed not centred": {"xa - mu[a]": "xa"},
    "deviation reversed": {"xa - mu[a]": "mu[a] - xa"},
    "old mean left out": {"mu[b] + ": ""},
    "wrong mean shifted": {"mu[b] + ": "mu[a] + "},
    "covariance grows": {"B - G": "B + G"},
    "marginal covariance": {" - G.T.dot(C)": ""},
    "explained part returned": {"B - G": "G"},
    "products by entry": {
        "np.linalg.solve(A, C)": "C.T * np.linalg.inv(A)",
        "r.dot(G)": "G * r",
        "G.T.dot(C)": "G * C",
    },
    "inverse left out": {"np.linalg.solve(A, C)": "A.dot(C)"},
    "inverted by entry": {"np.linalg.solve(A, C)": "(A**-1).dot(C)"},
    "wrong block inverted": {"solve(A, C)": "solve(B, C)"},
    "blocks swapped": {"np.ix_(a, b)": "np.ix_(b, a)"},
    "transpose missing": {"G.T.dot(C)": "G.T.dot(C.T)"},
    "order reversed": {"solve(A, C)": "solve(A, C.T).T"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companions_posterior_for_exact_readings(case):
    mean, covariance, observed = arguments = cases()[case].values()
    n = len(observed)
    expected = linear.posterior(
        linear.Gaussian(mean, covariance), np.eye(len(mean))[:n], observed, 1e-6
    )
    new_mean, new_cov = my_conditional(*arguments)
    assert_allclose(new_mean, expected.mean[n:], atol=1e-7)
    assert_allclose(new_cov, expected.cov[n:, n:], atol=1e-7)


def test_the_picture_shows_what_its_words_say():
    assert list(readouts("gaussian").values()) == pytest.approx([23, 4, 0.65], abs=0.005)
    band, outline, centre, _ = picture("gaussian").panels[1]["marks"]
    low, high = np.split(np.array(band["y"]), 2)
    assert np.ptp(high[::-1] - low) < 1e-9
    assert_allclose(np.diff(centre["y"], 2), 0, atol=1e-9)
    for end in (np.argmin(outline["x"]), np.argmax(outline["x"])):
        on_line = np.interp(outline["x"][end], centre["x"], centre["y"])
        assert on_line == pytest.approx(outline["y"][end])


def test_without_covariances_an_observation_says_nothing():
    def independent(mean, covariance, observed):
        return my_conditional(mean, covariance * np.eye(len(mean)), observed)

    marginal, conditional = picture("gaussian", independent).panels[0]["marks"]
    assert_allclose(conditional["y"], marginal["y"])
    assert readouts("gaussian", independent)["Slope of the child's mean"] == 0
