"""Chapter 22's lab: split conformal intervals that keep a model's varying widths."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Picture, axis, dots, panel, readout, sticks

ASIDE, TESTED, SHOWN = 1000, 3000, 150


def my_conformal(
    targets: np.ndarray,
    means: np.ndarray,
    stds: np.ndarray,
    new_means: np.ndarray,
    new_stds: np.ndarray,
    level: float,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The threshold, and the two ends of each new row's interval."""
    scores = np.abs(targets - means) / stds  # (n,)
    n = len(scores)
    k = int(np.ceil((n + 1) * level))
    threshold = np.sort(scores)[k - 1] if k <= n else np.inf

    reach = threshold * new_stds  # (M,)
    low, high = new_means - reach, new_means + reach
    return threshold, low, high


SLIPS = {
    "signs kept": Slip(
        "Your scores keep the signs of the errors, so a target far below its mean counts as well "
        "predicted. Take the absolute value.",
        {"np.abs(targets - means)": "(targets - means)"},
    ),
    "scores not scaled": Slip(
        "Your scores are plain absolute errors. Divide each by its row's standard deviation, so "
        "that the threshold counts standard deviations.",
        {" / stds": ""},
    ),
    "divided by the variance": Slip(
        "You divide each error by its row's variance. Divide by the standard deviation, which has "
        "the same unit as the error.",
        {" / stds": " / stds**2"},
    ),
    "new row not counted": Slip(
        "You find k from n times the level. The new row is one of the group, so there are n + 1 "
        "places. If you count only n, the coverage can fall short of the level.",
        {"(n + 1) * level": "n * level"},
    ),
    "rounded down": Slip(
        "You round k down, as `int` does by itself. The coverage is k/(n + 1), so k must be "
        "rounded up for it to reach the level. Use `np.ceil` first.",
        {"np.ceil": "np.floor"},
    ),
    "rounded to the nearest": Slip(
        "You round k to the nearest whole number, which is sometimes down. The coverage is "
        "k/(n + 1), so always round up, with `np.ceil`.",
        {"np.ceil": "np.round"},
    ),
    "level split between two tails": Slip(
        "You raise the level to (1 + c)/2, as for the upper end of a central interval. An absolute "
        "error already counts the misses on both sides, so use the level c itself.",
        {"(n + 1) * level": "(n + 1) * (1 + level) / 2"},
    ),
    "counted from one": Slip(
        "You take the score after the right one. Python counts from 0, so the kth smallest has the "
        "position `k - 1`.",
        {"[k - 1]": "[k]"},
    ),
    "not sorted": Slip(
        "You take the score of the kth row, and not the kth smallest. `np.sort(scores)` returns a "
        "sorted copy, and leaves `scores` as it was.",
        {"np.sort(scores)": "scores"},
    ),
    "ordinary quantile": Slip(
        "You take the ordinary quantile of the scores, which does not count the new row and can "
        "lie between two scores. The guarantee needs the kth smallest score itself.",
        {"np.sort(scores)[k - 1] if k <= n else np.inf": "np.quantile(scores, level)"},
    ),
    "ordinary quantile when rows are enough": Slip(
        "When there are enough rows, you take the ordinary quantile of the scores, which can lie "
        "between two of them. The guarantee needs the kth smallest score itself.",
        {"np.sort(scores)[k - 1]": "np.quantile(scores, level)"},
    ),
    "largest score when rows are few": Slip(
        "When k is above n, you fall back on the largest score. That covers with the probability "
        "n/(n + 1), which is below the level. Only an infinite threshold keeps the promise.",
        {"np.inf": "scores.max()"},
    ),
    "infinite when rows are just enough": Slip(
        "Your threshold is infinite when there are just enough rows. If k equals n, the largest "
        "score will do. Round k up with `np.ceil`, and ask whether it is above n. Do not compare n "
        "with c/(1 − c), which the computer makes a little more than 4 at a level of 0.8.",
        {"k <= n": "k < n"},
    ),
    "widths not scaled": Slip(
        "You reach the threshold itself to each side of the mean. It counts standard deviations, "
        "so multiply it by each new row's own.",
        {"threshold * new_stds": "threshold"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(22)
    four_errors = {
        "targets": np.array([1.2, 1.0, 4.5, 7.0]),
        "means": np.array([1.0, 2.0, 4.0, 5.0]),
        "stds": np.ones(4),
        "new_means": np.array([3.0]),
        "new_stds": np.ones(1),
        "level": 0.8,
    }
    varying = {
        "stds": np.array([0.5, 0.4, 2.0, 4.0]),
        "new_means": np.array([3.0, 6.0]),
        "new_stds": np.array([0.5, 3.0]),
    }
    return {
        "the four errors": four_errors,
        "the four errors at a level of 45%": four_errors | {"level": 0.45},
        "the four errors with varying widths": four_errors | varying,
        "a level that needs more than four rows": four_errors | {"level": 0.95},
        "thirty calibration rows": {
            "targets": rng.normal(0, 2, size=30),
            "means": rng.normal(size=30),
            "stds": rng.uniform(0.5, 2, size=30),
            "new_means": rng.normal(size=3),
            "new_stds": rng.uniform(0.5, 2, size=3),
            "level": 0.67,
        },
    }


def data() -> Data:
    from companion import datasets
    from companion.linear import BayesianLinear, Ridge

    train, rest = datasets.diamonds().split(train_share=0.5)
    stones = rest.take(slice(ASIDE + TESTED))
    old, new = (np.column_stack([np.log(rows.x), rows.X[:, 1:]]) for rows in (train, stones))
    logs = BayesianLinear().fit(old, np.log(train.y)).predict_dist(new)
    return {
        "carats": stones.x,
        "price": stones.y,
        "ridge": Ridge().fit(train.X, train.y).predict(stones.X).round(1),
        "log_mean": logs.mean.round(5),
        "log_std": logs.std.round(6),
    }


def picture(conformal: Function, stones: Data) -> Picture:
    def ends(targets: np.ndarray, means: np.ndarray, stds: np.ndarray) -> np.ndarray:
        aside = targets[:ASIDE], means[:ASIDE], stds[:ASIDE]
        return np.array(conformal(*aside, means[ASIDE:], stds[ASIDE:], 0.9)[1:])

    prices = stones["price"]
    intervals = {
        "One width": ends(prices, stones["ridge"], np.ones(len(prices))),
        "The model's widths": np.exp(ends(np.log(prices), stones["log_mean"], stones["log_std"])),
    }
    carats, prices = stones["carats"][ASIDE:], prices[ASIDE:]
    shown = np.arange(TESTED) < SHOWN
    panels, readouts = [], []
    for title, (low, high) in intervals.items():
        inside = (low <= prices) & (prices <= high)
        marks = [
            sticks(carats[shown], low[shown], high[shown], "90% intervals, with noise", "sky"),
            dots(carats[shown & inside], prices[shown & inside], "Inside", size=4),
            dots(carats[shown & ~inside], prices[shown & ~inside], "Missed", "red", 7),
        ]
        x, y = axis("Weight (carats)", 0, 2.5), axis("Price (dollars)", -4000, 26000)
        panels.append(panel(x, y, marks, title, span=2))
        readouts += [
            readout(f"{title}: coverage", 100 * inside.mean(), 1, "%"),
            readout(f"{title}: mean width", np.mean(high - low), 0, "dollars"),
        ]
    return Picture(
        "Your conformal intervals for the diamonds",
        "The panels show 150 test stones, and the numbers are for 3,000. Both kinds of interval "
        "should cover about 90%. Those of one width should miss the heavy stones far more often "
        "than the light ones, and the model's own should be little more than half as wide on "
        "average.",
        panels,
        readouts,
    )


LAB = Lab(my_conformal, ("threshold", "low", "high"), cases, SLIPS, picture, data)
