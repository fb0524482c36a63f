"""A Gaussian process with the kernel of a random walk, and what the hyper-parameters do."""

from random import Random

import numpy as np
from matplotlib.figure import Figure

from teaching.exams.numbers import Values, adjugate, are_short, determinant, exact, inverse

# The length scale and the noise's standard deviation.
SETTINGS = {"plain": (1.5, 0.1), "short": (0.3, 0.1), "noisy": (1.5, 0.8)}


def draw(rng: Random) -> Values:
    first, between, last = sorted(rng.sample(range(1, 9), 3))
    return Values(
        x=exact([first, last]),
        y=exact(rng.sample([-6, -4, -3, -2, 2, 3, 4, 5, 6, 8], 2)),
        new=between,
        rate=rng.randint(2, 3),
        noise=rng.randint(2, 4),
        rows=rng.choice([1000, 2000, 3000]),
        seconds=rng.choice([2, 3, 5]),
        growth=rng.choice([4, 5, 10, 20]),
    )


def solve(given: Values) -> Values:
    K = given.rate * np.minimum.outer(given.x, given.x)
    Sigma_y = K + given.noise * exact([[1, 0], [0, 1]])
    k = given.rate * np.minimum(given.x, given.new)
    shares = inverse(Sigma_y) @ k
    return Values(
        K=K,
        Sigma_y=Sigma_y,
        k=k,
        prior=given.rate * given.new,
        det=determinant(Sigma_y),
        adjugate=adjugate(Sigma_y),
        shares=shares,
        mean=shares @ given.y,
        explained=shares @ k,
        variance=given.rate * given.new - shares @ k,
        more_rows=given.rows * given.growth,
        more_seconds=given.seconds * given.growth**3,
        more_memory=given.growth**2,
    )


def suits(given: Values, answers: Values) -> bool:
    return are_short(answers.shares, places=3) and answers.mean != 0


def simulate(rng: Random) -> Values:
    """The posterior of a squared-exponential process under each of three settings."""
    x, grid = np.array([1, 2.2, 3.4, 6, 7.2]), np.linspace(0, 8, 161)
    y = 1.4 * np.sin(0.8 * x + rng.uniform(0, 6))
    letters = dict(zip(SETTINGS, rng.sample("ABC", 3), strict=True))
    bands = {}
    for name, (length, sigma) in SETTINGS.items():
        K, K_star = (np.exp(-((at[:, None] - x) ** 2) / (2 * length**2)) for at in (x, grid))
        shares = np.linalg.solve(K + sigma**2 * np.eye(len(x)), K_star.T).T
        bands[letters[name]] = shares @ y, np.sqrt(1 - np.sum(shares * K_star, axis=1))
    settings = {name: [f"{value:g}" for value in pair] for name, pair in SETTINGS.items()}
    return Values(x=x, y=y, grid=grid, letters=letters, bands=bands, settings=settings)


def plot(figure: Figure, shown: Values) -> None:
    for axes, letter in zip(figure.subplots(1, 3, sharey=True), "ABC", strict=True):
        mean, std = shown.bands[letter]
        axes.fill_between(shown.grid, mean - 1.96 * std, mean + 1.96 * std, color="0.85")
        axes.plot(shown.grid, mean)
        axes.plot(shown.x, shown.y, "ko")
        axes.set(title=letter, xlabel="x")
