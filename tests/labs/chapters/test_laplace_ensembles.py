import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn

from companion import PostHocLaplace
from companion.labs.chapters import laplace_ensembles
from companion.labs.chapters.laplace_ensembles import cases, my_linearised, two_weights

ANSWER = """
def my_linearised(f, w, x, x_new, s0, sigma):
    def slopes(points):
        before, columns = f(points, w), []
        for j in range(w.size):
            v = np.array(w)
            v[j] = v[j] + 0.000001
            columns.append((f(points, v) - before) * 1e6)
        return np.array(columns).T

    centre = f(x_new, w)
    J, new = slopes(x), slopes(x_new)
    L = np.dot(J.T, J) / sigma**2 + np.diag(np.full(w.size, s0**-2))
    s2 = np.array([row @ np.linalg.solve(L, row) for row in new])
    return centre, s2**0.5, np.hypot(s2**0.5, sigma)
"""
SLIPS = {
    "nudges pile up": {"np.array(w)": "w"},
    "no change seen": {"np.array(w)": "w", "- before": "- f(points, w)"},
    "all weights nudged": {"v[j] = v[j]": "v = v"},
    "change for slope": {" * 1e6": ""},
    "mean without its constant": {"return centre": "return new.dot(w)"},
    "precision from the new inputs": {"np.dot(J.T, J)": "np.dot(new.T, new)"},
    "transpose misplaced": {"np.dot(J.T, J)": "np.inner(J, J)"},
    "prior not squared": {"s0**-2": "1 / s0"},
    "noise not squared": {"/ sigma**2": "/ sigma", "s2**0.5, sigma)": "s2**0.5, sigma**0.5)"},
    "variances for precisions": {"/ sigma**2": "* sigma**2", "s0**-2": "s0**2"},
    "noise left out of the precision": {" / sigma**2": ""},
    "precision not inverted": {"np.linalg.solve(L, row)": "L @ row"},
    "whole matrix": {
        "[row @ np.linalg.solve(L, row) for row in new]": "new @ np.linalg.solve(L, new.T)",
        "np.hypot(s2**0.5, sigma)": "(s2 + sigma * sigma) ** 0.5",
    },
    "noise left out": {"np.hypot(s2**0.5, sigma)": "s2**0.5"},
    "precision added": {"s2**0.5, sigma)": "s2**0.5, 1 / sigma)"},
    "standard deviations added": {"np.hypot(s2**0.5, sigma)": "sigma + s2**0.5"},
}


@pytest.mark.parametrize("case", cases())
def test_the_solution_agrees_with_the_companion(case):
    network, mode, inputs, new_inputs, prior_std, noise_std = arguments = cases()[case].values()
    width, bias = (1, False) if network is two_weights else (2, True)
    module = nn.Sequential(nn.Linear(1, width, bias), nn.ReLU(), nn.Linear(width, 1, bias)).double()
    nn.utils.vector_to_parameters(torch.tensor(mode), module.parameters())
    settings = {"weights": "all", "curvature": "full", "prior_std": prior_std}
    model = PostHocLaplace(module, "regression", noise_std=noise_std, **settings)
    expected = model.fit(inputs[:, None], network(inputs, mode)).predict_dist(new_inputs[:, None])
    assert_allclose(
        my_linearised(*arguments), [expected.mean, expected.epistemic_std, expected.std], rtol=1e-5
    )


def test_the_first_input_gives_the_chapters_numbers():
    found = my_linearised(*cases()["the three points"].values())
    assert_allclose(np.ravel(found), [3.6, 1.29, 1.63], atol=0.005)


def last_layer(network, mode, *others):
    return my_linearised(lambda x, w: network(x, np.append(mode[:40], w)), mode[40:], *others)


@pytest.mark.parametrize("seed", range(3))
def test_the_picture_and_the_experiment_show_what_their_words_say(seed):
    data = laplace_ensembles.data(seed)
    full, last = (laplace_ensembles.picture(f, data) for f in (my_linearised, last_layer))
    in_gap, at_readings = (shown["value"] for shown in full.readouts)
    assert 1.8 < in_gap / at_readings < 2.6
    assert 0.25 < last.readouts[0]["value"] / in_gap < 0.42
    assert last.readouts[0]["value"] < last.readouts[1]["value"] * 1.1
    _, inner, mean, _ = full.panels[0]["marks"]
    assert last.panels[0]["marks"][2] == mean
    steps = np.abs(np.diff(np.subtract(mean["y"], inner["y"][:121])))
    assert steps.max() > 10 * np.median(steps)
