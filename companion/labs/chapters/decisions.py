"""Chapter 23's lab: choose the next experiment by its expected improvement."""

import math

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Z95, Picture, axis, band, dots, line, panel, readout, reference
from companion.labs._processes import predict, squared_exponential

PRIOR_MEAN, NOISE_STD = 33.0, 0.5
START = (120, 170, 216)


def my_next_test(
    means: np.ndarray,
    observation_stds: np.ndarray,
    noise_std: float,
    tested: np.ndarray,
    normal_cdf: Function,
) -> tuple[float, np.ndarray, np.intp]:
    """The best value so far, each candidate's EI, and the position to test."""
    stds = np.sqrt(observation_stds**2 - noise_std**2)  # (M,)
    best = means[tested].max()

    lead = means - best  # (M,)
    z = lead / np.maximum(stds, 1e-12)  # (M,), and never 0 / 0
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)  # (M,)
    gains = lead * normal_cdf(z) + stds * density  # (M,)

    choice = gains.argmax()
    return best, gains, choice


SLIPS = {
    "noise included": Slip(
        "You use the standard deviation of a new observation. A lucky reading is not a better "
        "recipe, so s must be that of the function. Take the noise's variance away first.",
        {"np.sqrt(observation_stds**2 - noise_std**2)": "observation_stds"},
    ),
    "standard deviations subtracted": Slip(
        "You subtract one standard deviation from the other. It is the variances that add, so "
        "subtract the squares and then take the square root.",
        {"np.sqrt(observation_stds**2 - noise_std**2)": "observation_stds - noise_std"},
    ),
    "variance for standard deviation": Slip(
        "You use the function's variance as s. Take its square root.",
        {"np.sqrt(observation_stds**2 - noise_std**2)": "observation_stds**2 - noise_std**2"},
    ),
    "best of all the candidates": Slip(
        "You take b from all the candidates. It is what we would keep if we stopped now, so it is "
        "the largest mean among those that have been tested.",
        {"means[tested].max()": "means.max()"},
    ),
    "lead reversed": Slip(
        "You use b − m, which searches for a low value. We want a high one, so the lead is m − b.",
        {"means - best": "best - means"},
    ),
    "z reversed": Slip(
        "Your z has the wrong sign. It is (m − b)/s, so that F(z) is the probability of beating "
        "the best.",
        {"z = lead": "z = -lead"},
    ),
    "lead cut off at zero": Slip(
        "You raise a negative lead to zero, which treats a candidate that is behind as if it were "
        "level. The formula already allows for the outcomes that gain nothing, so leave m − b as "
        "it is.",
        {"means - best": "np.maximum(means - best, 0)"},
    ),
    "zero divided by zero": Slip(
        "At the best tested candidate, both the lead and s can be 0, and 0/0 gives `nan`. A value "
        "that is known to equal b gains nothing, so its EI is 0. Keep the divisor above zero.",
        {"np.maximum(stds, 1e-12)": "stds"},
    ),
    "tested candidates ruled out": Slip(
        "You give every tested candidate an EI of 0. That is right only where s is 0. A noisy test "
        "leaves some doubt about the function, so a second one can still gain something.",
        {"choice = ": "gains[tested] = 0\n    choice = "},
    ),
    "half missing from the density": Slip(
        "The exponent of your density is −z². That of the standard normal is −z²/2.",
        {"-(z**2) / 2": "-(z**2)"},
    ),
    "density not normalised": Slip(
        "Your density lacks its constant. Divide the exponential by √(2π), so that its area is 1.",
        {" / np.sqrt(2 * np.pi)": ""},
    ),
    "density of the belief": Slip(
        "You use the density of the belief about f, which is divided by s. The formula needs the "
        "standard normal density at z, whose constant is only √(2π).",
        {"np.sqrt(2 * np.pi)": "np.sqrt(2 * np.pi) / np.maximum(stds, 1e-12)"},
    ),
    "density not multiplied by s": Slip(
        "The second term of EI is s times the density φ(z), and you have left out the s. That "
        "factor is what makes an uncertain candidate worth exploring.",
        {"stds * density": "density"},
    ),
    "largest mean chosen": Slip(
        "You choose the candidate with the largest mean, which is the greedy rule. Choose the one "
        "with the largest expected improvement.",
        {"gains.argmax()": "means.argmax()"},
    ),
    "gain for position": Slip(
        "`choice` holds the largest expected improvement itself. We want its position, which "
        "`argmax` gives.",
        {"gains.argmax()": "gains.max()"},
    ),
}


def normal_cdf(z: np.ndarray) -> np.ndarray:
    """F, the standard normal distribution function"""
    return np.vectorize(math.erfc)(-np.asarray(z) / math.sqrt(2)) / 2


def cases() -> dict[str, Arguments]:
    def belief(means: object, stds: object, noise_std: float, tested: list[int]) -> Arguments:
        return {
            "means": np.array(means, dtype=float),
            "observation_stds": np.hypot(np.array(stds), noise_std),
            "noise_std": noise_std,
            "tested": np.array(tested),
            "normal_cdf": normal_cdf,
        }

    rng, x = np.random.default_rng(23), np.arange(-1, 4)
    return {
        "the three points": belief(
            1 + 2 * x / 3, np.sqrt((6 - 6 * x + 4 * x**2) / 15), 1.0, [1, 2, 3]
        ),
        "a narrow belief and a wide one": belief([40, 35], [2.5, 10], 0.5, [0]),
        "tests without any noise": belief([30, 38, 40, 41], [0, 6, 0, 1], 0.0, [0, 2]),
        "twelve candidates, all below zero": belief(
            rng.normal(-10, 2, 12), rng.uniform(0.5, 4, 12), 2.0, [7, 2, 9]
        ),
    }


def data() -> Data:
    from companion import datasets

    concrete = datasets.concrete()
    samples, water = concrete.take(concrete.X[:, 7] == 28), np.linspace(125, 245, 241)
    nearness = squared_exponential(5, 1)(water, samples.X[:, 3])
    return {"water": water, "strength": nearness @ samples.y / nearness.sum(axis=1)}


def picture(next_test: Function, laboratory: Data) -> Picture:
    water, strength = laboratory["water"], laboratory["strength"]
    tested, panels, across = list(START), [], axis("Water (kg/m³)", 120, 250)
    for count in (3, 4, 5):
        above_prior, variance = predict(
            squared_exponential(12, 12),
            water[tested],
            strength[tested] - PRIOR_MEAN,
            water,
            NOISE_STD,
        )
        means, reach = PRIOR_MEAN + above_prior, Z95 * np.sqrt(variance)
        stds = np.sqrt(variance + NOISE_STD**2)
        _, gains, choice = next_test(means, stds, NOISE_STD, np.array(tested), normal_cdf)
        marker = line(water[int(choice)], [0, 72], "Next test", "red", 1.2)
        belief = [
            band(water, means - reach, means + reach, "95% band, no noise", opacity=0.15),
            reference(water, strength, "Truth"),
            line(water, means, "Posterior mean"),
            marker,
            dots(water[tested], strength[tested], "Results"),
        ]
        worth = [band(water, 0, gains, "EI", "green", 0.4), marker]
        panels += [
            panel(across, axis("Strength (MPa)", 0, 72), belief, f"Belief after {count} tests", 2),
            panel(across, axis("EI (MPa)", 0, 4), worth, f"EI after {count} tests", 2),
        ]
        tested.append(int(choice))
    return Picture(
        "Your search for the strongest concrete",
        "Your function should explore first, at the left edge, and then choose 136.5 and "
        "142 kg/m³. Those three tests should bring the regret down to 0.1 MPa.",
        panels,
        [
            readout("Water in the last test", water[tested[-1]], 1, "kg/m³"),
            readout("Regret", strength.max() - strength[tested].max(), 1, "MPa"),
        ],
    )


LAB = Lab(my_next_test, ("best", "gains", "choice"), cases, SLIPS, picture, data)
