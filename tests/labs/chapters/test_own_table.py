import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mean_pinball_loss

from companion.labs.chapters.own_table import PRICES, STEP, cases, my_valuation
from companion.predictive import BlendPredictive, GaussianPredictive
from tests.labs.reader import picture, readouts

ANSWER = """
def my_valuation(y, table, w, over, under):
    p = sum(share * row for share, row in zip(w, table, strict=True))
    E = []
    for a in y:
        loss = np.where(a > y, over * (a - y), under * (y - a))
        E.append(np.sum(loss * p))
    return p, E, y[np.cumsum(p) >= under / (over + under)][0]
"""
QUANTILE = "y[np.cumsum(p) >= under / (over + under)][0]"
LOWEST = {QUANTILE: "y[E.index(min(E))]"}
SLIPS = {
    "shares ignored": {"share * row": "row / len(w)"},
    "one winner": {"share * row": "(share == max(w)) * row"},
    "shares matched with the prices": {"zip(w, table,": "zip(w, table.T,"},
    "shares laid along a row": {"share * row": "w * row"},
    "models averaged twice": {"share * row": "share * row / len(w)"} | LOWEST,
    "costs swapped": {"w, over, under": "w, under, over"},
    "too low counted as a gain": {"(y - a)": "(a - y)"} | LOWEST,
    "size of the mistake ignored": {" * (a - y)": "", "(y - a)": "(y > a)"} | LOWEST,
    "probabilities ignored": {"np.sum(loss * p)": "np.mean(loss)"} | LOWEST,
    "averaged twice": {"np.sum(loss * p)": "np.mean(loss * p)"},
    "position for value": {QUANTILE: "E.index(min(E))"},
    "loss for value": {QUANTILE: "min(E)"},
    "largest loss chosen": {QUANTILE: "y[E.index(max(E))]"},
    "mean stated": {QUANTILE: "np.sum(y * p)"},
}


@pytest.mark.parametrize(("over", "under"), [(0.03, 0.01), (0.01, 0.04), (0.02, 0.02)])
def test_the_solution_agrees_with_the_companions_quantile(over, under):
    parts = [
        GaussianPredictive(np.array([mean]), np.zeros(1), np.array([std]))
        for mean, std in [(250e3, 30e3), (370e3, 60e3)]
    ]
    edges, shares = np.append(STEP / 2, PRICES + STEP / 2), np.array([0.3, 0.7])
    table = np.diff([[part.cdf(edge)[0] for edge in edges] for part in parts])
    stack = BlendPredictive(parts, shares, np.arange(1), counts=False)
    mixture, _, value = my_valuation(PRICES, table, shares, over, under)
    assert_allclose(mixture @ PRICES, stack.mean, rtol=1e-5)
    assert abs(value - stack.quantile(under / (over + under))[0]) <= STEP / 2


@pytest.mark.parametrize("case", cases())
def test_the_expected_losses_are_scikit_learns_pinball_losses(case):
    prices, _, _, over, under = arguments = cases()[case].values()
    mixture, found, _ = my_valuation(*arguments)
    options = {"sample_weight": mixture, "alpha": under / (over + under)}
    expected = [mean_pinball_loss(prices, np.full_like(prices, a), **options) for a in prices]
    assert_allclose(found / (over + under), expected)


def test_the_first_input_gives_the_chapters_table():
    _, expected_losses, value = my_valuation(*next(iter(cases().values())).values())
    assert_allclose([*expected_losses, value], [1000, 1333, 3000, 100_000], atol=0.5)


def test_the_picture_shows_what_its_words_say():
    too_high, values, means = readouts("own-table").values()
    assert abs(too_high - 25) < 4 and values < 0.9 * means
    stack, marker = picture("own-table").panels[0]["marks"]
    assert marker["x"][0] < np.average(stack["x"], weights=stack["y"]) - 20


def test_equal_costs_give_the_median_and_lose_most_of_the_saving():
    def even(prices, probabilities, shares, over, under):
        return my_valuation(prices, probabilities, shares, under, under)

    _, best, means = readouts("own-table").values()
    too_high, values, _ = readouts("own-table", even).values()
    assert abs(too_high - 42) < 2 and values > (best + means) / 2
