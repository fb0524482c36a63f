import numpy as np
import pytest
from numpy.testing import assert_allclose

from companion import linear
from companion.labs.chapters.prediction import cases, my_predictive
from tests.labs.reader import picture, readouts

ANSWER = """
def my_predictive(mu, Sigma, Phi, sigma):
    C = np.einsum("ij,jk,lk->il", Phi, Sigma, Phi)
    s = C.diagonal() ** 0.5
    for i in range(len(C)):
        C[i, i] += sigma * sigma
    return [phi.dot(mu) for phi in Phi], s, C
"""
SLIPS = {
    "noise left out": {"sigma * sigma": "0"},
    "plug-in": {"    for i in": "    C *= 0\n    for i in"},
    "noise not squared": {"sigma * sigma": "sigma"},
    "precision for variance": {"sigma * sigma": "1 / sigma / sigma"},
    "noise in every entry": {"C[i, i]": "C[i]"},
    "identity of the wrong size": {
        "C[i, i] += sigma * sigma": "C = C + np.identity(len(mu)) * sigma * sigma / len(Phi)"
    },
    "targets independent": {"s, C": "s, np.tril(np.triu(C))"},
    "variances added as a row": {"    for i in": "    C[:] = s * s\n    for i in"},
    "variances returned": {" ** 0.5": " ** 1.0"},
    "noise counted as epistemic": {"s, C": "np.hypot(s, sigma), C"},
    "weights' stds returned": {"C.diagonal()": "Sigma.diagonal()"},
    "covariance inverted": {"Phi, Sigma, Phi)": "Phi, np.linalg.pinv(Sigma), Phi)"},
    "transpose misplaced": {
        'np.einsum("ij,jk,lk->il", Phi, Sigma, Phi)': "Phi.T.dot(Sigma).dot(Phi)"
    },
    "transpose missing": {'np.einsum("ij,jk,lk->il", Phi, Sigma, Phi)': "Phi.dot(Sigma).dot(Phi)"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    mean, covariance, new_features, noise_std = arguments = cases()[case].values()
    weights = linear.Gaussian(mean, covariance)
    centres, epistemic_stds, new_cov = my_predictive(*arguments)
    expected = linear.predictive(weights, new_features, noise_std)
    assert_allclose(centres, expected.mean)
    assert_allclose(epistemic_stds, expected.epistemic_std)
    assert_allclose(np.diag(new_cov), expected.std**2)
    # The variances of the differences between targets fix the entries off the diagonal.
    for i, j in zip(*np.triu_indices(len(centres), 1), strict=True):
        gap = linear.predictive(weights, new_features[[i]] - new_features[[j]], 2**0.5 * noise_std)
        assert_allclose(
            new_cov[i, i] + new_cov[j, j] - 2 * new_cov[[i, j], [j, i]], gap.std[0] ** 2
        )


def widths(function=None):
    """For each panel, the widths of the bands with and without the noise, at 0 to 60 ms."""
    panels = picture("prediction", function).panels
    outlines = np.array([[mark["y"] for mark in panel["marks"][:2]] for panel in panels])
    return outlines[..., :60:-1] - outlines[..., :61]


def test_the_picture_shows_what_its_words_say():
    epistemic, total, coverage = readouts("prediction").values()
    assert (round(epistemic, 1), round(total, 1), round(coverage)) == (6.0, 23.8, 98)
    ten, (observation, function) = widths()
    assert (ten[:, [5, 55]] > 2 * ten[:, [20, 35]]).all()
    assert observation.min() > 90 and (function[5:46] < observation[5:46] / 2).all()


def test_the_plug_in_band_is_equally_wide_everywhere_and_holds_fewer_readings():
    def plug_in(mean, covariance, *rest):
        return my_predictive(mean, 0 * covariance, *rest)

    found = widths(plug_in)
    assert (found[:, 0].round() == 90).all() and not found[:, 1].any()
    assert np.median(widths()[1, 0]) < 1.1 * 90
    assert round(readouts("prediction", plug_in)["Coverage of the 123 not yet seen"]) == 90
