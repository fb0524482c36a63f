"""The same fits on one thread, on all of the CPU's threads, and on a GPU.

Each time covers a fit and the predictions for the test rows. Those are NumPy arrays, so the GPU
has finished when the clock is read. A small fit comes first, and is not timed.
"""

import statistics
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from benchmarks._tools import parser, print_table, timed, uci
from companion import BNN, ExactGP, GPClassifier, SparseGP, StochasticGP
from companion.bnn import HMC, VI, Dropout, Ensemble, Laplace
from companion.datasets import Dataset

THREADS = torch.get_num_threads()
PLACES = {"one": ("cpu", 1), "all": ("cpu", THREADS), "gpu": ("cuda", 1)}
REPEATS, PATIENCE = 3, 4.0  # a fit is not repeated once its runs have taken this many seconds


@dataclass(frozen=True)
class Case:
    name: str
    model: Any
    data: str
    rows: int | None = None
    places: tuple[str, ...] = tuple(PLACES)

    def split(self, folder: Path) -> tuple[Dataset, Dataset]:
        """Split 0. A classifier is asked whether the target is above its median."""
        train, test = uci(folder, self.data, 0)
        if is_classifier(self.model):
            middle = np.median(train.y)
            train, test = (replace(part, y=part.y > middle) for part in (train, test))
        return train.take(np.random.default_rng(0).permutation(len(train.y))[: self.rows]), test


# A network takes a fixed number of steps, so that every device does the same work.
WIDE, LARGE = (512, 512), ("all", "gpu")
SAMPLER = HMC(warmup=20, draws=20, leapfrog_steps=50)
CASES = [
    Case("`ExactGP`", ExactGP(), "yacht"),
    Case("`ExactGP`", ExactGP(), "concrete"),
    Case("`ExactGP`", ExactGP(), "kin8nm", 2500),
    Case("`ExactGP`", ExactGP(), "kin8nm", places=LARGE),
    Case("`ExactGP`", ExactGP(max_rows=20_000), "protein", 20_000, places=("gpu",)),
    Case("`SparseGP`, 512 points", SparseGP(), "kin8nm"),
    Case("`StochasticGP`, 128 points", StochasticGP(inducing=128), "protein"),
    Case("`StochasticGP`, 512 points", StochasticGP(), "protein"),
    Case("`StochasticGP`, 2,048 points", StochasticGP(inducing=2048), "protein", places=LARGE),
    Case("`GPClassifier`, 128 points", GPClassifier(), "protein"),
    Case("VI, 50 units", BNN(VI(steps=1000)), "concrete"),
    Case("Dropout, 50 units", BNN(Dropout(steps=1000)), "concrete"),
    Case("Laplace, 50 units", BNN(Laplace(steps=1000)), "concrete"),
    Case("Ensemble, 50 units", BNN(Ensemble(steps=1000)), "concrete"),
    Case("HMC, 50 units", BNN(SAMPLER), "concrete"),
    Case("HMC, 50 units", BNN(SAMPLER), "protein", places=LARGE),
    Case("Ensemble, 2 × 512 units", BNN(Ensemble(steps=500), WIDE), "protein", places=LARGE),
]


def score(model: Any, train: Dataset, test: Dataset) -> float:
    """Fit, and give the test log-likelihood for each row."""
    model.fit(train.X, train.y)
    if is_classifier(model):
        return -log_loss(test.y, model.predict_proba(test.X))
    return model.predict_dist(test.X).log_prob(test.y).mean()


def warm_up(model: Any, train: Dataset) -> None:
    """The first call of each of a GPU's routines loads it."""
    brief, few = clone(model), train.take(np.arange(200))
    if isinstance(method := getattr(model, "inference", None), HMC):
        brief.inference = replace(method, warmup=2, draws=4, leapfrog_steps=2)
    elif method is not None:
        brief.inference = replace(method, steps=10)
    score(brief, few, few)


def measure(model: Any, place: str, train: Dataset, test: Dataset) -> tuple[float, float]:
    """The median seconds, and the test log-likelihood."""
    device, threads = PLACES[place]
    model = clone(model).set_params(device=device, random_state=0, progress=False)
    torch.set_num_threads(threads)
    with threadpool_limits(threads):
        warm_up(model, train)
        times: list[float] = []
        while len(times) < REPEATS and sum(times) < PATIENCE:
            if device == "cuda":
                torch.cuda.synchronize()
            found, seconds = timed(partial(score, model, train, test))
            times.append(seconds)
    return statistics.median(times), found


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--places", nargs="+", choices=PLACES, default=list(PLACES))
    arguments.add_argument("--only", default="", help="the cases whose name holds this text")
    options = arguments.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)  # HMC's runs are too short to mix
    table = []
    for case in (case for case in CASES if options.only in case.name):
        train, test = case.split(options.data)
        places = [place for place in case.places if place in options.places]
        found = {place: measure(case.model, place, train, test) for place in places}
        cells = [f"{found[p][0]:.2f} s, {found[p][1]:.3f}" if p in found else "" for p in PLACES]
        table.append([case.name, f"{case.data}, {len(train.y):,}", *cells])
        print(*table[-1], sep=" | ", flush=True)
    print_table(["Model", "Data and rows", "1 thread", f"{THREADS} threads", "GPU"], table)
    card = torch.cuda.get_device_name() if "gpu" in options.places else "no GPU"
    print(f"torch {torch.__version__}, {card}")


if __name__ == "__main__":
    main()
