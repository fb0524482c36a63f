"""The four colleagues' runs of assignment 4, and the tests of the two questions about them."""

from typing import Any

import numpy as np
from scipy import signal, stats

from teaching.assignments.cases import Array, Case, Function, answer, between, choice, pick, require

RUNS = "ABCD"


def draw_runs(
    rng: np.random.Generator, values: dict[str, Any]
) -> tuple[dict[str, Array], list[list[Case]]]:
    """The table of draws, and the two questions' cases. It adds the warm-up to `values`."""
    warm_up = 20 * between(rng, 5, 15)
    values.update(warm_up=warm_up)

    def split_r_hat(chains: Array) -> float:
        halves = [half for chain in chains for half in np.split(chain[warm_up:], 2)]
        # The F statistic of an analysis of variance is S V / W.
        return np.sqrt(1 + (stats.f_oneway(*halves).statistic - 1) / len(halves[0]))

    def wander(rho: float) -> Array:
        return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], rng.normal(size=(4, 1000)))

    time, stray = np.arange(1000), int(rng.integers(4))
    starts = np.outer(rng.permutation([-9, -5, 5, 9]), np.exp(-time / 15))
    runs = {
        "healthy": wander(0.4),
        "stray": wander(0.4) + (np.arange(4) == stray)[:, None] * pick(rng, -1, 1) * 2.5,
        "slow": wander(0.99),
        "drifting": wander(0.4) + pick(rng, -1, 1) * rng.uniform(2.5, 4) * (time / 1000 - 0.5),
    }
    kinds = [str(kind) for kind in rng.permutation(list(runs))]
    draws = np.array([(2.5 + 0.1 * (runs[kind] + starts)).round(3) for kind in kinds])
    r_hats = np.array([split_r_hat(run) for run in draws])
    healthy = kinds.index("healthy")
    require(r_hats[healthy] < 1.005 and np.delete(r_hats, healthy).min() > 1.05)
    letter = {kind: RUNS[i] for i, kind in enumerate(kinds)}

    ramp = np.arange(warm_up, warm_up + 4) % 3 + np.array([[0], [1]])
    short = rng.normal(size=(3, warm_up + 16)).round(1)
    r_hat = Function(split_r_hat)
    # A failed example prints its inputs, so the expression adds the long warm-up.
    padded = Function(
        split_r_hat, f"split_r_hat(np.hstack([np.zeros((2, {warm_up})), kept]))", ["kept"]
    )
    questions = [
        padded.example(ramp)
        + r_hat.trial(4, "Drop the warm-up, and use ddof=1.", short + np.arange(3)[:, None])
        + r_hat.trial(
            4, "Cut each chain in half, and use ddof=1.", short + np.arange(warm_up + 16) / 4
        ),
        answer(
            "r_hats", r_hats, 5, "Pass each run with its warm-up. This needs a right split_r_hat."
        )
        + choice("healthy_run", letter["healthy"], RUNS, 2, "Its R-hat is below 1.01.")
        + choice("drifting_run", letter["drifting"], RUNS, 3, "Its chains all slope one way.")
        + choice(
            "stray_chain",
            f"{letter['stray']}{stray}",
            [f"{run}{chain}" for run in RUNS for chain in range(4)],
            4,
            "It mixes well, but at a different height from its three companions.",
        ),
    ]
    return {f"{RUNS[i]}{j}": draws[i, j] for i in range(4) for j in range(4)}, questions
