"""Primer A's lab: Bayes's rule on a grid, from the counts of heads and tails."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import (
    Color,
    Picture,
    axis,
    bars,
    dots,
    line,
    panel,
    readout,
    reference,
)


def my_bayes(
    prior: np.ndarray, grid: np.ndarray, heads: int, tails: int
) -> tuple[np.ndarray, np.ndarray, float, float]:
    """The likelihood, the posterior, and its mean and standard deviation."""
    likelihood = grid**heads * (1 - grid) ** tails  # one for each grid value

    product = likelihood * prior  # one for each grid value
    posterior = product / np.sum(product)  # these add up to 1

    mean = np.sum(grid * posterior)
    variance = np.sum((grid - mean) ** 2 * posterior)
    std = np.sqrt(variance)
    return likelihood, posterior, mean, std


_SEQUENCE = "grid**heads * (1 - grid) ** tails"
_ORDERS = "np.prod(1 + tails / np.arange(1, heads + 1))"

SLIPS = {
    "sides swapped": Slip(
        "Heads and tails have changed places. A head has the probability w, and a tail has the "
        "probability 1 − w.",
        {_SEQUENCE: "grid**tails * (1 - grid) ** heads"},
    ),
    "counts multiplied": Slip(
        "You multiply by the counts, where they should be powers. Two heads have the probability "
        "w × w, which is `grid**2` and not `grid * 2`.",
        {_SEQUENCE: "grid * heads * (1 - grid) * tails"},
    ),
    "factors added": Slip(
        "You add the probability of the heads to that of the tails. Both happened, and the tosses "
        "are independent given w, so their probabilities multiply.",
        {_SEQUENCE: "grid**heads + (1 - grid) ** tails"},
    ),
    "bracket misplaced": Slip(
        "Python takes a power before it subtracts, so `1 - grid**tails` raises only w to the "
        "power. Put brackets round 1 − w.",
        {"(1 - grid) ** tails": "(1 - grid**tails)"},
    ),
    "brackets left out": Slip(
        "Without brackets, Python subtracts last of all, so your likelihood is one power of w "
        "minus another. Put brackets round 1 − w.",
        {"(1 - grid) ** tails": "1 - grid**tails"},
    ),
    "orders counted": Slip(
        "Your likelihood includes the number of possible orders, as the binomial distribution "
        "does. That leaves the posterior right, but this lab asks for the likelihood of one "
        "particular sequence, so leave that factor out.",
        {_SEQUENCE: f"{_ORDERS} * {_SEQUENCE}"},
    ),
    "prior left out": Slip(
        "The prior is left out, which does no harm only when it is flat. Multiply the likelihood "
        "by the prior before you normalise.",
        {"likelihood * prior": "likelihood"},
    ),
    "not normalised": Slip(
        "Your posterior is likelihood times prior, which does not add up to 1. Divide these "
        "products by their sum.",
        {"product / np.sum(product)": "product"},
    ),
    "divided by the likelihoods": Slip(
        "You divide by the sum of the likelihoods. The normalising constant is the sum of "
        "likelihood times prior.",
        {"np.sum(product)": "np.sum(likelihood)"},
    ),
    "mean divided again": Slip(
        "`np.mean` divides by the number of grid values. The probabilities already add up to 1, "
        "so there is nothing to divide by, and `np.sum` is what you need.",
        {"np.sum(grid * posterior)": "np.mean(grid * posterior)"},
    ),
    "mean of the probabilities": Slip(
        "`np.mean(posterior)` is the average of the probabilities. We want the average of w, so "
        "multiply each grid value by its probability, and add up.",
        {"np.sum(grid * posterior)": "np.mean(posterior)"},
    ),
    "peak for mean": Slip(
        "You give the most probable value of w. The mean is an average of all the values, each "
        "counted in proportion to its probability.",
        {"np.sum(grid * posterior)": "grid[np.argmax(posterior)]"},
    ),
    "variance not weighted": Slip(
        "Your variance counts every grid value alike. Multiply each squared distance by that "
        "value's posterior probability before you add them up.",
        {" ** 2 * posterior": " ** 2"},
    ),
    "variance returned": Slip(
        "You return the variance. The standard deviation is its square root.",
        {"np.sqrt(variance)": "variance"},
    ),
    "spread of the probabilities": Slip(
        "`np.std(posterior)` says how much the probabilities differ from each other. We want the "
        "typical distance of w from its mean, so start from `grid - mean`.",
        {"np.sqrt(variance)": "np.std(posterior)"},
    ),
}


def cases() -> dict[str, Arguments]:
    by_hand = {"prior": np.full(5, 0.2), "grid": np.linspace(0, 1, 5), "heads": 2, "tails": 1}
    fine = np.linspace(0, 1, 21)
    hump = fine**4 * (1 - fine) ** 4
    return {
        "heads, heads, tails on five values": by_hand,
        "one head and three tails under an uneven prior": by_hand
        | {"prior": np.array([0.1, 0.2, 0.4, 0.2, 0.1]), "heads": 1, "tails": 3},
        "one head from the bag of coins": {
            "prior": np.array([0.8, 0.2]),
            "grid": np.array([0.5, 0.75]),
            "heads": 1,
            "tails": 0,
        },
        "seven heads in ten under the near-fair prior": {
            "prior": hump / hump.sum(),
            "grid": fine,
            "heads": 7,
            "tails": 3,
        },
    }


def data() -> Data:
    from companion import datasets

    late = datasets.flights().y > 15
    picked = np.random.default_rng(1).choice(late, size=1000)
    return {"picked": picked.astype(int), "fraction": np.array([late.mean()])}


def picture(bayes: Function, flights: Data) -> Picture:
    five, flat = np.linspace(0, 1, 5), np.full(5, 0.2)
    likelihood, posterior, coin_mean, _ = bayes(flat, five, 2, 1)
    coin = []
    for value, before, after in zip(five, flat, posterior, strict=True):
        coin.append(bars([value - 0.09, value], [before], "Prior", "grey"))
        coin.append(bars([value, value + 0.09], [after], "Posterior"))
    coin.append(dots(five, likelihood, "Likelihood", "orange", 7))

    grid, spacing = np.linspace(0, 1, 501, retstep=True)
    densities = [reference(flights["fraction"], [0, 35], "True fraction")]
    color: Color
    for seen, color in ((10, "red"), (100, "green"), (1000, "blue")):
        late = int(flights["picked"][:seen].sum())
        _, posterior, mean, std = bayes(np.full(501, 1 / 501), grid, late, seen - late)
        densities.append(line(grid, posterior / spacing, f"{seen:,} flights", color))
    return Picture(
        "Your posteriors for the coin and the flights",
        "The coin's posterior should be 0.15, 0.40 and 0.45 at the three middle values, as in the "
        "table. Ten times as many flights should give a density that is about three times as "
        "narrow, and so three times as tall. As we found earlier, these 1,000 flights are an "
        "unlucky sample, which leaves the true fraction in the posterior's tail.",
        [
            panel(
                axis("Chance of heads, w", -0.12, 1.12),
                axis("Probability", 0, 0.6),
                coin,
                "Heads, heads, tails",
                span=2,
            ),
            panel(
                axis("Fraction that are late, w", 0, 0.7),
                axis("Probability per unit of w", 0, 35),
                densities,
                "Late flights",
                span=2,
            ),
        ],
        [
            readout("The coin's mean", coin_mean, 3),
            readout("Mean after 1,000 flights", mean, 3),
            readout("Its standard deviation", std, 3),
        ],
    )


LAB = Lab(my_bayes, ("likelihood", "posterior", "mean", "std"), cases, SLIPS, picture, data)
