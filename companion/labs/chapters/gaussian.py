"""Primer B's lab: the conditional distribution of a Gaussian, in any number of variables."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import (
    Z95,
    Picture,
    axis,
    band,
    dots,
    ellipse,
    line,
    panel,
    readout,
    reference,
)


def my_conditional(
    mean: np.ndarray, covariance: np.ndarray, observed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of the other variables, given the first few."""
    n = len(observed)
    mean_a, mean_b = mean[:n], mean[n:]  # (n,) and (D - n,)
    cov_aa = covariance[:n, :n]  # (n, n)
    cov_ba = covariance[n:, :n]  # (D - n, n)
    cov_bb = covariance[n:, n:]  # (D - n, D - n)

    slopes = cov_ba @ np.linalg.inv(cov_aa)  # (D - n, n)
    new_mean = mean_b + slopes @ (observed - mean_a)  # (D - n,)
    new_cov = cov_bb - slopes @ cov_ba.T  # (D - n, D - n)
    return new_mean, new_cov


SLIPS = {
    "observed not centred": Slip(
        "You use the observed values themselves. What moves the mean is how far they lie from "
        "their own means, so subtract those first.",
        {"(observed - mean_a)": "observed"},
    ),
    "deviation reversed": Slip(
        "The mean moves the wrong way. A deviation is the observed value minus its mean, so that "
        "a warm hill raises our guess for the coast.",
        {"(observed - mean_a)": "(mean_a - observed)"},
    ),
    "old mean left out": Slip(
        "You return only the shift in the mean. Add it to the old mean of the unobserved "
        "variables.",
        {"mean_b + slopes": "slopes"},
    ),
    "wrong mean shifted": Slip(
        "You add the shift to the mean of the observed variables. The mean that moves is that of "
        "the unobserved ones, `mean[n:]`.",
        {"mean_b + slopes": "mean_a + slopes"},
    ),
    "covariance grows": Slip(
        "You add to the covariance. An observation explains part of the variance, so that part "
        "is subtracted.",
        {"cov_bb - slopes": "cov_bb + slopes"},
    ),
    "marginal covariance": Slip(
        "You return the old covariance of the unobserved variables, which is right when we "
        "ignore the others. Observing them makes it smaller, so subtract the part that they "
        "explain.",
        {"cov_bb - slopes @ cov_ba.T": "cov_bb"},
    ),
    "explained part returned": Slip(
        "You return the part of the covariance that the observations explain. We want what is "
        "left when that is subtracted from the old covariance.",
        {"cov_bb - slopes": "slopes"},
    ),
    "products by entry": Slip(
        "You multiply the blocks with `*`, which works entry by entry. The formulas need matrix "
        "products, which are written `@`.",
        {"cov_ba @ np": "cov_ba * np", "slopes @ (": "slopes * (", "slopes @ cov": "slopes * cov"},
    ),
    "inverse left out": Slip(
        "You multiply by the covariance of the observed variables. With one of them we divided "
        "by its variance, so with several we multiply by the inverse, from `np.linalg.inv`.",
        {"np.linalg.inv(cov_aa)": "cov_aa"},
    ),
    "inverted by entry": Slip(
        "`1 / block` and `block**-1` invert each entry on its own, which is right only for a "
        "1 × 1 block. The inverse of a matrix is `np.linalg.inv(block)`.",
        {"np.linalg.inv(cov_aa)": "(1 / cov_aa)"},
    ),
    "wrong block inverted": Slip(
        "You invert the block of the unobserved variables. The block to invert is that of the "
        "observed ones, at the top left.",
        {"np.linalg.inv(cov_aa)": "np.linalg.inv(cov_bb)"},
    ),
    "blocks swapped": Slip(
        "The two blocks off the diagonal have changed places. The one that comes first has a row "
        "for each unobserved variable and a column for each observed one, so it is at the bottom "
        "left.",
        {"covariance[n:, :n]": "covariance[:n, n:]"},
    ),
    "transpose missing": Slip(
        "The new covariance uses the bottom left block twice. Its last factor should be the top "
        "right block, which is the transpose of that one.",
        {"cov_ba.T": "cov_ba"},
    ),
    "order reversed": Slip(
        "The inverse stands first in your product, and with matrices the order matters. The "
        "bottom left block comes first, and then the inverse.",
        {"cov_ba @ np.linalg.inv(cov_aa)": "np.linalg.inv(cov_aa) @ cov_ba"},
    ),
}


def cases() -> dict[str, Arguments]:
    # With two variables in each part, a misplaced block gives numbers and not an error.
    four = {
        "mean": np.array([1.0, 2.0, 3.0, 4.0]),
        "covariance": np.array(
            [[4.0, 1.0, 2.0, 1.0], [1.0, 3.0, 0.0, 2.0], [2.0, 0.0, 5.0, 1.0], [1.0, 2.0, 1.0, 6.0]]
        ),
    }
    return {
        "a day with 15 °C on the hill": {
            "mean": np.array([10.0, 20.0]),
            "covariance": np.array([[25.0, 15.0], [15.0, 25.0]]),
            "observed": np.array([15.0]),
        },
        "two variables with a negative covariance": {
            "mean": np.array([3.0, -1.0]),
            "covariance": np.array([[2.0, -3.0], [-3.0, 9.0]]),
            "observed": np.array([5.0]),
        },
        "two observed variables out of four": four | {"observed": np.array([3.0, -1.0])},
        "one observed variable out of four": four | {"observed": np.array([3.0])},
        "three observed variables out of four": four | {"observed": np.array([3.0, -1.0, 5.0])},
    }


def data() -> Data:
    from companion import datasets

    galton = datasets.galton()
    heights, groups = np.column_stack([galton.x, galton.y]), np.unique(galton.x)
    return {
        "mean": heights.mean(axis=0),
        "covariance": np.cov(heights.T),
        "groups": groups,
        "averages": np.array([galton.y[galton.x == group].mean() for group in groups]),
    }


def _bell(values: np.ndarray, mean: float, std: float) -> np.ndarray:
    return np.exp(-(((values - mean) / std) ** 2) / 2) / (np.sqrt(2 * np.pi) * std)


def picture(conditional: Function, galton: Data) -> Picture:
    def centre_and_std(*arguments: np.ndarray) -> tuple[float, float]:
        mean, covariance = conditional(*arguments)
        return mean.item(), np.sqrt(covariance.item())

    coast, coast_std = centre_and_std(*cases()["a day with 15 °C on the hill"].values())
    degrees = np.linspace(3, 37, 137)
    heights, parents = (galton["mean"], galton["covariance"]), np.linspace(62, 75, 14)
    child, child_std = np.transpose([centre_and_std(*heights, np.array([x])) for x in parents])
    return Picture(
        "Your conditional distributions",
        "A hill at 15 °C should move the coast from 20 ± 5 °C to 23 ± 4 °C. For Galton's heights, "
        "the conditional mean should be a straight line from the ellipse's leftmost point to its "
        "rightmost, and the band round it should be equally wide everywhere.",
        [
            panel(
                axis("Coast (°C)", 3, 37),
                axis("Density", 0, 0.11),
                [
                    reference(degrees, _bell(degrees, 20, 5), "Marginal"),
                    line(degrees, _bell(degrees, coast, coast_std), "Conditional", "red"),
                ],
                "The coast, given the hill",
                span=2,
            ),
            panel(
                axis("Parents' average height (inches)", 62, 75),
                axis("Child's height (inches)", 59, 77),
                [
                    band(
                        parents,
                        child - Z95 * child_std,
                        child + Z95 * child_std,
                        "95% of a slice's children",
                        "red",
                        0.15,
                    ),
                    line(*ellipse(*heights), "95% ellipse"),
                    line(parents, child, "Conditional mean", "red"),
                    dots(galton["groups"], galton["averages"], "Average of a real slice"),
                ],
                "A child, given the parents",
                span=2,
            ),
        ],
        [
            readout("The coast's mean", coast, 1, "°C"),
            readout("Its standard deviation", coast_std, 1, "°C"),
            readout("Slope of the child's mean", child[1] - child[0]),
        ],
    )


LAB = Lab(my_conditional, ("new_mean", "new_cov"), cases, SLIPS, picture, data)
