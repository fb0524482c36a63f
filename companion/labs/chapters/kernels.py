"""Chapter 8's lab: a kernel built from a straight trend, a fading season and wiggles."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Z95, Picture, axis, band, dots, line, panel, readout
from companion.labs._processes import predict


def my_kernel(
    first: np.ndarray,
    second: np.ndarray,
    trend_settings: tuple[float, float],
    season_settings: tuple[float, float, float, float],
    wiggle_settings: tuple[float, float],
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The kernel matrices of the three parts, and of the whole function."""
    intercept_std, slope_std = trend_settings
    season_amplitude, season_length, period, fading_length = season_settings
    wiggle_amplitude, wiggle_length = wiggle_settings
    column = first[:, None]  # (len(first), 1)
    lag = column - second  # (len(first), len(second)), like all that follow

    trend = intercept_std**2 + slope_std**2 * column * second

    sine = np.sin(np.pi * lag / period)
    periodic = np.exp(-2 * sine**2 / season_length**2)
    fading = np.exp(-(lag**2) / (2 * fading_length**2))
    season = season_amplitude**2 * periodic * fading

    distance = np.sqrt(3) * np.abs(lag) / wiggle_length
    wiggles = wiggle_amplitude**2 * (1 + distance) * np.exp(-distance)

    total = trend + season + wiggles
    return trend, season, wiggles, total


SLIPS = {
    "rows and columns swapped": Slip(
        "Your matrices have a row for each input in `second`. They need a row for each input in "
        "`first`, so make that one the column, with `first[:, None]`.",
        {"column = first[:, None]": "column, second = second[:, None], first"},
    ),
    "trend not squared": Slip(
        "The linear kernel has the two standard deviations as they are. It needs the weights' "
        "variances, s₀² and s₁².",
        {"intercept_std**2 + slope_std**2": "intercept_std + slope_std"},
    ),
    "trend from the lag": Slip(
        "Your trend uses the lag. The linear kernel is not stationary: it needs the product of "
        "the two inputs, xx′.",
        {"column * second": "lag"},
    ),
    "amplitudes not squared": Slip(
        "You multiply the season and the wiggles by their amplitudes. An amplitude is a standard "
        "deviation, and a kernel is a covariance, so square them.",
        {"season_amplitude**2": "season_amplitude", "wiggle_amplitude**2": "wiggle_amplitude"},
    ),
    "amplitudes left out": Slip(
        "The season and the wiggles lack their amplitudes, so they are correlations. Multiply "
        "each by the square of its amplitude to get covariances.",
        {"season_amplitude**2 * ": "", "wiggle_amplitude**2 * ": ""},
    ),
    "angle doubled": Slip(
        "Your angle is 2π times the lag over the period. The sine is squared, so it then repeats "
        "twice in each period. The angle needs only π.",
        {"np.pi * lag": "2 * np.pi * lag"},
    ),
    "periodic length not squared": Slip(
        "The periodic kernel's exponent is divided by ℓ. It should be divided by ℓ².",
        {"season_length**2": "season_length"},
    ),
    "half left out of the fading": Slip(
        "The squared-exponential kernel lacks its 2, so the season fades too quickly. Divide the "
        "squared lag by 2ℓ².",
        {"(2 * fading_length**2)": "fading_length**2"},
    ),
    "brackets left out": Slip(
        "Python reads `/ 2 * length**2` from left to right, so you multiply the squared lag by "
        "ℓ². To divide by 2ℓ², put brackets round it.",
        {"(2 * fading_length**2)": "2 * fading_length**2"},
    ),
    "one length for both": Slip(
        "Your two kernels for the season share one length scale. The squared-exponential has its "
        "own, which is the last entry of `season_settings`.",
        {"2 * fading_length": "2 * season_length"},
    ),
    "matrix product": Slip(
        "You take the matrix product of the periodic and the fading kernels. A product of kernels "
        "is taken entry by entry, with `*`.",
        {"periodic * fading": "periodic @ fading"},
    ),
    "fading added": Slip(
        "You add the fading kernel to the periodic one, which lays a slow curve on top of a "
        "season that never changes. To let the season fade, multiply them.",
        {"periodic * fading": "(periodic + fading)"},
    ),
    "fading left out": Slip(
        "Your season is the periodic kernel alone, so it repeats exactly for ever. Multiply it by "
        "the squared-exponential kernel.",
        {"periodic * fading": "periodic"},
    ),
    "lag for distance": Slip(
        "The Matérn kernel has the lag where it needs the distance, so your matrix is wrong "
        "wherever the lag is negative. Use `np.abs`.",
        {"np.abs(lag)": "lag"},
    ),
    "root of three left out": Slip(
        "The Matérn-3/2 kernel lacks its factor √3, both in the bracket and in the exponent.",
        {"np.sqrt(3) * ": ""},
    ),
    "parts multiplied": Slip(
        "You multiply the three parts. The function is a sum of independent parts, so their "
        "kernels add.",
        {"trend + season + wiggles": "trend * season * wiggles"},
    ),
}

# The settings of the trend, the season and the wiggles, for the carbon dioxide.
_SETTINGS = (5.0, 1.0), (2.0, 1.0, 1.0, 100.0), (0.5, 0.5)
_ORIGIN, _NOISE_STD = 1987, 0.2


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(8)
    three_points = {
        "first": np.array([0.0, 1.0, 2.0]),
        "second": np.array([0.0, 1.0, 2.0]),
        "trend_settings": (1.0, 1.0),
        "season_settings": (1.0, 1.0, 2.0, 1.0),
        "wiggle_settings": (1.0, 1.0),
    }
    other_settings = three_points | {
        "trend_settings": (2.0, 0.5),
        "season_settings": (3.0, 0.7, 2.5, 4.0),
        "wiggle_settings": (1.5, 2.0),
    }
    scattered = {"first": rng.uniform(-4, 4, 4).round(1), "second": rng.uniform(-4, 4, 6).round(1)}
    return {
        "the three points": three_points,
        "the three points with other settings": other_settings,
        "three old inputs and three new": other_settings | {"second": np.array([0.5, 3.0, -1.0])},
        "three old inputs and one new": other_settings | {"second": np.array([3.0])},
        "four inputs against six": other_settings | scattered,
    }


def data() -> Data:
    from companion import datasets

    co2 = datasets.mauna_loa()
    return {"year": co2.x[co2.x > 1982], "ppm": co2.y[co2.x > 1982]}


def picture(parts: Function, co2: Data) -> Picture:
    def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return parts(first - _ORIGIN, second - _ORIGIN, *_SETTINGS)[3]

    year, ppm = co2["year"], co2["ppm"]
    past, future = year < 1992, year > 1992
    level = ppm[past].mean()
    mean, variance = predict(kernel, year[past], ppm[past] - level, year[future], _NOISE_STD)
    forecast, half = level + mean, Z95 * np.sqrt(variance + _NOISE_STD**2)
    errors = ppm[future] - forecast
    record = [
        band(year[future], forecast - half, forecast + half, "95% band, with noise"),
        line(year[future], forecast, "Forecast", size=1.2),
        dots(year[past], ppm[past], "Training", size=3),
        dots(year[future], ppm[future], "Held out", "red", 3),
    ]
    x = np.linspace(-2, 2, 161)
    matrices = parts(x, np.ones(1), *_SETTINGS)
    shapes = [
        panel(
            axis("Input x (years)", -2, 2),
            axis("k(x, 1)", low, high),
            [line(x, matrix[:, 0], color="green")],
            title,
            span,
        )
        for matrix, (title, low, high, span) in zip(
            matrices[:3],
            [("Trend", 22, 28, 1), ("Season", 0, 4.2, 2), ("Wiggles", 0, 0.3, 1)],
            strict=True,
        )
    ]
    return Picture(
        "Your kernel for carbon dioxide",
        "The forecast should continue both the rise and the yearly cycle, with an RMSE of 1.2 "
        "ppm. The small panels show each part's covariance with the value at x′ = 1. They should "
        "be a straight line, a peak in every year, and a single peak at x = 1.",
        [panel(axis("Year", 1980, 2003), axis("CO₂ (ppm)", 335, 380), record), *shapes],
        [
            readout("RMSE, held out", np.sqrt(np.mean(errors**2)), 1, "ppm"),
            readout("Coverage, held out", 100 * np.mean(np.abs(errors) < half), 0, "%"),
        ],
    )


LAB = Lab(my_kernel, ("trend", "season", "wiggles", "total"), cases, SLIPS, picture, data)
