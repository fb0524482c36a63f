"""Chapter 24's lab: from a stack of models to the value that the bank writes down."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Picture, axis, bars, dots, line, panel, readout, reference

COST_TOO_HIGH, COST_TOO_LOW = 0.03, 0.01
STEP = 10_000
PRICES = STEP * np.arange(1.0, 71.0)


def my_valuation(
    prices: np.ndarray,
    probabilities: np.ndarray,
    shares: np.ndarray,
    cost_too_high: float,
    cost_too_low: float,
) -> tuple[np.ndarray, np.ndarray, float]:
    """The stacked probabilities, each value's expected loss, and the best value."""
    mixture = shares @ probabilities  # (M,)

    # A row for each value that we could write down, and a column for each price.
    excess = prices[:, None] - prices  # (M, M)
    too_high, too_low = np.maximum(excess, 0), np.maximum(-excess, 0)
    losses = cost_too_high * too_high + cost_too_low * too_low  # (M, M)
    expected_losses = losses @ mixture  # (M,)

    value = prices[expected_losses.argmin()]
    return mixture, expected_losses, value


SLIPS = {
    "shares ignored": Slip(
        "You give every model the same share. Multiply each model's probabilities by its own "
        "share, and add the results.",
        {"shares @ probabilities": "probabilities.mean(axis=0)"},
    ),
    "one winner": Slip(
        "You keep only the model with the largest share. Stacking keeps them all, each multiplied "
        "by its share.",
        {"shares @ probabilities": "probabilities[shares.argmax()]"},
    ),
    "shares matched with the prices": Slip(
        "You match the shares with the columns of `probabilities`, which are the prices. They "
        "belong to its rows, which are the models: `shares @ probabilities`.",
        {"shares @ probabilities": "probabilities @ shares"},
    ),
    "shares laid along a row": Slip(
        "`shares * probabilities` matches the shares with the columns, which are the prices. They "
        "belong to the rows, which are the models, so make them a column with `shares[:, None]`.",
        {"shares @ probabilities": "(shares * probabilities).sum(axis=0)"},
    ),
    "models averaged twice": Slip(
        "You multiply the models' probabilities by their shares and then take the mean. The shares "
        "already add up to 1, so take the sum.",
        {"shares @ probabilities": "shares @ probabilities / len(shares)"},
    ),
    "costs swapped": Slip(
        "The two costs have changed places. We are too high when the value that we write down is "
        "above the price. Check the order of your subtraction, and that you average over the "
        "prices and not over the values.",
        {"prices[:, None] - prices": "prices - prices[:, None]"},
    ),
    "too low counted as a gain": Slip(
        "Your loss is negative when the value is too low, so the lowest value always wins. That "
        "mistake costs money too: multiply its cost by the price minus the value.",
        {"np.maximum(-excess, 0)": "np.minimum(excess, 0)"},
    ),
    "size of the mistake ignored": Slip(
        "You charge each cost once, however large the mistake. It is a cost for each dollar, so "
        "multiply it by the number of dollars.",
        {"np.maximum(excess, 0)": "excess > 0", "np.maximum(-excess, 0)": "excess < 0"},
    ),
    "probabilities ignored": Slip(
        "You take the plain average of the losses, which is right only if all the prices are "
        "equally likely. Multiply each loss by the probability of its price, and add.",
        {"losses @ mixture": "losses.mean(axis=1)"},
    ),
    "averaged twice": Slip(
        "You multiply the losses by the probabilities and then take the mean. The probabilities "
        "already add up to 1, so take the sum.",
        {"losses @ mixture": "losses @ mixture / len(prices)"},
    ),
    "position for value": Slip(
        "`value` holds the position of the smallest expected loss. We want the entry of `prices` "
        "at that position.",
        {"prices[expected_losses.argmin()]": "expected_losses.argmin()"},
    ),
    "loss for value": Slip(
        "`value` holds the smallest expected loss itself. We want the entry of `prices` that has "
        "this loss.",
        {"prices[expected_losses.argmin()]": "expected_losses.min()"},
    ),
    "largest loss chosen": Slip(
        "You choose the value with the largest expected loss. A loss is a cost, so use `argmin`.",
        {"argmin()": "argmax()"},
    ),
    "mean stated": Slip(
        "You write down the mean price, which is best under squared loss. Under the bank's loss, "
        "write down the value whose expected loss is smallest.",
        {"prices[expected_losses.argmin()]": "prices @ mixture"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(24)
    three_prices = {
        "prices": np.array([100_000.0, 200_000.0, 300_000.0]),
        "probabilities": np.full((1, 3), 1 / 3),
        "shares": np.ones(1),
        "cost_too_high": COST_TOO_HIGH,
        "cost_too_low": COST_TOO_LOW,
    }
    # With as many models as prices, a lost transpose gives numbers and not an error.
    three_models = {
        "probabilities": np.array([[0.1, 0.8, 0.1], [0.4, 0.3, 0.3], [0.0, 0.4, 0.6]]),
        "shares": np.array([0.5, 0.3, 0.2]),
    }
    insurer = {"cost_too_high": 0.01, "cost_too_low": 0.04}
    return {
        "the three equally likely prices": three_prices,
        "a stack of three models": three_prices | three_models,
        "the same stack and an insurer's costs": three_prices | three_models | insurer,
        "two models and eight prices": {
            "prices": 1000 * np.array([40.0, 60, 90, 110, 150, 200, 280, 400]),
            "probabilities": rng.dirichlet(np.full(8, 3), size=2),
            "shares": np.array([0.25, 0.75]),
            "cost_too_high": 0.05,
            "cost_too_low": 0.03,
        },
    }


def data() -> Data:
    """Lines for the price and for its logarithm, stacked on the latest of the training rows."""
    from sklearn.pipeline import make_pipeline

    from companion import datasets
    from companion.evaluation.pipelines import predict_dist
    from companion.linear import BayesianLinear
    from companion.predictive import Predictive
    from companion.tables import TableEncoder
    from companion.tables._held_out import stacking_weights

    sales = datasets.house_sales().query("Date >= '2009-01-01'").sort_values(["Date", "Address"])
    sales = sales.head(-3).drop_duplicates(["Address", "Date"])
    sales = sales.replace({"Bedrooms": {0: np.nan}, "Baths": {0: np.nan}})
    X = sales[["Date", "Bedrooms", "Baths", "SquareFeet", "LotSize", "YearBuilt"]]
    y = sales["SalePrice"].to_numpy()

    def forecasts(fitted: int, end: int) -> list[Predictive]:
        models = [make_pipeline(TableEncoder(), BayesianLinear(warp=w)) for w in (None, "log")]
        return [predict_dist(m.fit(X[:fitted], y[:fitted]), X[fitted:end]) for m in models]

    train = int((X["Date"] <= X["Date"].quantile(0.75)).sum())
    early = 3 * train // 4
    scores = np.array([forecast.log_prob(y[early:train]) for forecast in forecasts(early, train)])
    # Each price stands for all those that are nearest to it, so the two ends take the tails.
    below = [[f.cdf(price + STEP / 2) for price in PRICES[:-1]] for f in forecasts(train, len(y))]
    probabilities = np.diff(np.transpose(below, (2, 0, 1)), prepend=0, append=1)
    return {
        "probabilities": probabilities.round(6),
        "shares": stacking_weights(scores),
        "sold_for": y[train:],
    }


def picture(valuation: Function, houses: Data) -> Picture:
    found = [
        valuation(PRICES, probabilities, houses["shares"], COST_TOO_HIGH, COST_TOO_LOW)
        for probabilities in houses["probabilities"]
    ]
    mixtures, expected_losses, values = map(np.array, zip(*found, strict=True))
    sold_for, thousands = houses["sold_for"], PRICES / 1000
    too_high = values > sold_for

    def paid(stated: np.ndarray) -> float:
        excess = stated - sold_for
        return np.maximum(COST_TOO_HIGH * excess, -COST_TOO_LOW * excess).mean()

    marker = line(values[0] / 1000, [0, 5000], "Your value", "green")
    belief = [bars(np.append(thousands - 5, thousands[-1] + 5), 100 * mixtures[0], "Stack"), marker]
    outcomes = [
        reference([0, 650], [0, 650], "Value equals price"),
        dots(values[~too_high] / 1000, sold_for[~too_high] / 1000, "Not too high", size=4),
        dots(values[too_high] / 1000, sold_for[too_high] / 1000, "Too high", "red"),
    ]
    price, value = "Price (1,000 dollars)", "Value (1,000 dollars)"
    return Picture(
        "Your values for the houses",
        "For the first test house, the lowest expected loss should lie to the left of the "
        "distribution's centre. Of the 118 test houses, about a quarter should be valued too "
        "high, and your values should lose less than the means do.",
        [
            panel(axis(price, 0, 400), axis("Probability (%)", 0, 12), belief, "One house", 2),
            panel(
                axis(value, 0, 400),
                axis("Expected loss (dollars)", 0, 5000),
                [line(thousands, expected_losses[0], "Expected loss", "orange"), marker],
                "Its expected loss",
                span=2,
            ),
            panel(axis(value, 0, 720), axis(price, 0, 650), outcomes, "All the test houses"),
        ],
        [
            readout("Valued too high", 100 * too_high.mean(), 0, "%"),
            readout("Average loss of your values", paid(values), 0, "dollars"),
            readout("Average loss of the means", paid(mixtures @ PRICES), 0, "dollars"),
        ],
    )


LAB = Lab(my_valuation, ("mixture", "expected_losses", "value"), cases, SLIPS, picture, data)
