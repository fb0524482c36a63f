"""On a GPU, every model gives what it gives on the CPU. Without a GPU, all of this is skipped."""

import copy
import pickle

import gpytorch
import numpy as np
import pytest
import torch
from gpytorch import kernels, priors
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from torch import nn

import companion as c
from companion.bnn import HMC, VI, Dropout, Ensemble, Laplace
from companion.bnn._inference import Problem

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]

rng = np.random.default_rng(0)
X, NEW = rng.uniform(-2, 2, (5000, 4)), rng.uniform(-2, 2, (30, 4))
f = np.sin(2 * X[:, 0]) + X[:, 1] / 2
y, ERRORS = f + rng.normal(0, 0.3, len(X)), rng.uniform(0.5, 2, len(X))
COUNTS, LABELS = rng.poisson(3 * ERRORS * np.exp(f)), np.digitize(y, [-0.5, 0.5])
OTHER = f + rng.normal(0, 0.3, len(X))  # two outputs that were equal would have no best fit
ROWS = {
    "plain": {"X": X, "y": y},
    "errors": {"X": X, "y": y, "y_std": ERRORS / 10},
    "skewed": {"X": X, "y": np.exp(y)},
    "counts": {"X": X, "y": COUNTS, "exposure": ERRORS},
    "far": {"X": X + 1e6 * (X > 1.5) * [1, 0, 0, 0], "y": y},
    "collinear": {"X": X[:, :1] + X / 100, "y": y},
    "outputs": {"X": X, "y": np.column_stack([np.exp(y), np.where(X[:, 2] > 0, OTHER, np.nan)])},
    "two labels": {"X": X, "y": y > 0},
    "labels": {"X": X, "y": LABELS},
}


def own_kernel():
    for_each = priors.LogNormalPrior(torch.zeros(2), 1.0)
    smooth = kernels.RBFKernel(ard_num_dims=2, active_dims=[0, 1], lengthscale_prior=for_each)
    bounded = kernels.MaternKernel(lengthscale_prior=priors.UniformPrior(0.5, 5.0))
    return kernels.ScaleKernel(smooth * bounded) + kernels.LinearKernel(active_dims=[1])


class Layers(nn.Module):
    """A user's network, with a first layer of this kind. Four columns are two steps of two."""

    def __init__(self, kind, outputs=1):
        super().__init__()
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.kind, self.first = kind, FIRST_LAYERS[kind]()
            self.last = nn.Sequential(nn.Flatten(), nn.Tanh(), nn.Dropout(), nn.Linear(4, outputs))

    def forward(self, x):
        units = self.first(x if self.kind in ("cell", "frozen") else x.view(-1, 2, 2))
        return self.last(units[0] if isinstance(units, tuple) else units)


FIRST_LAYERS = {
    "lstm": lambda: nn.LSTM(2, 2, num_layers=2, dropout=0.5, batch_first=True),
    "cell": lambda: nn.GRUCell(4, 4),
    "batch norm": lambda: nn.Sequential(nn.Conv1d(2, 2, 3, padding=1), nn.BatchNorm1d(2)),
    # With its usual eps, a layer norm of two numbers is almost a step, which magnifies rounding.
    "attention": lambda: nn.TransformerEncoderLayer(
        2, 1, 4, layer_norm_eps=1.0, batch_first=True, norm_first=True
    ),
    "frozen": lambda: nn.Linear(4, 4).requires_grad_(False),
}
EXACT, SPARSE = c.ExactGP(), c.SparseGP(inducing=12, max_iter=5)
STOCHASTIC, CLASSIFIER = (
    Model(inducing=12, max_steps=8) for Model in (c.StochasticGP, c.GPClassifier)
)
METHODS = {
    "vi": VI(warmup=5, steps=5, draws=8),
    "dropout": Dropout(steps=10, draws=8),
    "laplace": Laplace(steps=5, draws=8),
    "ensemble": Ensemble(steps=10, members=3),
    "hmc": HMC(chains=2, warmup=2, draws=4, leapfrog_steps=2),
}
NOISES = {
    "student-t": ({"likelihood": "student-t"}, "plain"),
    "poisson": ({"likelihood": "poisson"}, "counts"),
    "negative binomial": ({"likelihood": "negative-binomial"}, "counts"),
    "heteroscedastic": ({"heteroscedastic": True}, "errors"),
}
COMMON = {
    "plain": ({}, "plain"),
    "known errors": ({}, "errors"),
    "log warp": ({"warp": "log"}, "skewed"),
    "learned warp": ({"warp": "auto"}, "skewed"),
}
KERNELS = {"own kernel": ({"kernel": own_kernel()}, "plain"), "far rows": ({}, "far")} | {
    name: ({"kernel": name}, "plain") for name in ("matern12", "matern32", "rbf")
}


def variants(prefix, model, table, n_rows=80):
    """By name: a model, and the arguments of its fit."""
    return {
        f"{prefix}, {name}": (
            clone(model).set_params(**options),
            {key: values[:n_rows] for key, values in ROWS[rows].items()},
        )
        for name, (options, rows) in table.items()
    }


REGRESSORS = (
    variants("exact", EXACT, COMMON | KERNELS)
    | variants("sparse", SPARSE, COMMON | KERNELS)
    | variants("stochastic", STOCHASTIC, COMMON | KERNELS | NOISES)
    | variants("exact, many rows", EXACT, {"plain": ({}, "plain")}, 3100)
    | variants("sparse, many rows", SPARSE, {"float32": ({"inducing": 130}, "plain")}, 5000)
    | variants("outputs", c.MultiOutputGP(warp=["log", None]), {"named": ({}, "outputs")})
    | variants("outputs", c.MultiOutputGP(own_kernel()), {"own kernel": ({}, "outputs")})
)
LIKELIHOOD = {"likelihood": gpytorch.likelihoods.LaplaceLikelihood()}
PROCESSES = (
    REGRESSORS
    | variants("average", c.ExactGP(average=True, n_draws=32), COMMON | KERNELS, 25)
    | variants("stochastic", STOCHASTIC, {"own likelihood": (LIKELIHOOD, "plain")})
    | variants(
        "classifier",
        CLASSIFIER,
        {
            "two classes": ({}, "two labels"),
            "separate kernels": ({"shared_kernel": False}, "labels"),
            "own kernel": ({"kernel": own_kernel()}, "labels"),
        },
    )
)
NETWORKS = {}
for name, method in METHODS.items():
    own = {kind: ({"network": Layers(kind)}, "plain") for kind in FIRST_LAYERS}
    table = COMMON | NOISES | own | {"collinear": ({"hidden": (4, 4)}, "collinear")}
    NETWORKS |= variants(name, c.BNN(method, (8,), random_state=0), table)
    table = {
        "labels": ({}, "labels"),
        "labels, own": ({"network": Layers("batch norm", 3)}, "labels"),
    }
    NETWORKS |= variants(name, c.BNNClassifier(method, (8,), random_state=0), table)
MODELS = PROCESSES | NETWORKS


def fit(name, device):
    model, rows = MODELS[name]
    before = allocations()
    model = clone(model).set_params(device=device).fit(**rows)
    assert (allocations() > before) == (device == "cuda")
    return model


def allocations():
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0)


def answers(model, rows=NEW):
    if is_classifier(model):
        return model.predict_proba(rows)
    found = model.predict_dist(rows)
    return np.array([[p.mean, p.std] for p in (found if isinstance(found, list) else [found])])


def modules(model):
    """The arguments that ``load`` needs again, here on the GPU."""
    found = model.get_params(deep=False).items()
    return {
        key: copy.deepcopy(value).cuda() for key, value in found if isinstance(value, nn.Module)
    }


def assert_close(found, expected, share):
    assert_allclose(found, expected, rtol=0, atol=share * np.std(expected), equal_nan=False)


@pytest.fixture
def same_random_numbers(monkeypatch):
    """A GPU has its own generator. Here a network's fit takes the CPU's numbers on both."""

    def drawn_on_the_cpu(fill):
        return lambda x, *limits, **options: x.copy_(fill(x.cpu(), *limits, **options))

    shuffle = torch.randperm
    monkeypatch.setattr(Problem, "generator", lambda _: torch.Generator().manual_seed(0))
    monkeypatch.setattr(torch, "randperm", lambda n, device, **rest: shuffle(n, **rest).to(device))
    for name in ("normal_", "uniform_"):
        monkeypatch.setattr(torch.Tensor, name, drawn_on_the_cpu(getattr(torch.Tensor, name)))


@pytest.mark.parametrize("name", MODELS)
def test_the_fit_is_the_cpus(name, same_random_numbers):
    cpu, gpu = fit(name, "cpu"), fit(name, "cuda")
    share = 0.02 if name in NETWORKS or "float32" in name else 1e-4
    assert_close(answers(gpu), answers(cpu), share)
    if not is_classifier(cpu):
        assert_close(*(m.sample_functions(NEW, 3, random_state=0) for m in (gpu, cpu)), share)
    if hasattr(cpu, "leave_one_out"):
        assert_close(gpu.leave_one_out().mean, cpu.leave_one_out().mean, share)
    if hasattr(cpu, "partial_fit") and "many" not in name:
        rows = {key: values[:5] for key, values in MODELS[name][1].items()}
        assert_close(answers(gpu.partial_fit(**rows)), answers(cpu.partial_fit(**rows)), share)


@pytest.mark.parametrize("name", MODELS)
def test_a_fit_is_saved_pickled_and_repeated(name, tmp_path):
    generator = torch.cuda.get_rng_state()
    expected = answers(model := fit(name, "cuda"))
    model.save(tmp_path / "model")
    assert_close(answers(c.load(tmp_path / "model", **modules(model))), expected, 1e-6)
    assert_close(answers(pickle.loads(pickle.dumps(model))), expected, 1e-9)
    assert torch.equal(torch.cuda.get_rng_state(), generator)
    with torch.inference_mode(), torch.autocast("cuda"):
        again = clone(model).set_params(**modules(model)).fit(**MODELS[name][1])
    own_network = "network" in modules(model)  # cuDNN may sum in another order each time
    assert_close(answers(again), expected, 0.02 if own_network else 0)


@pytest.mark.parametrize("method", ["vi", "laplace", "hmc"])
def test_a_linear_network_finds_the_closed_form(method):
    """With the GPU's own random numbers. The columns are all but orthogonal, as VI needs."""
    features = np.column_stack([X[:400], np.ones(400)])
    cov = np.linalg.inv(features.T @ features / 0.25 + np.eye(5))
    mean, std = cov @ features.T @ y[:400] / 0.25, np.sqrt(cov.diagonal())
    long = {"vi": VI(), "laplace": Laplace(), "hmc": HMC(draws=150, leapfrog_steps=8)}[method]
    model = c.BNN(long, (), None, 1.0, 0.5, standardize=False, random_state=0, device="cuda")
    weights = model.fit(X[:400], y[:400]).weights_
    assert_allclose((weights.mean(axis=0) - mean) / std, 0, atol=0.4)
    assert_allclose(weights.std(axis=0), std, rtol=0.25)


@pytest.mark.parametrize("name", [name for name in REGRESSORS if "many" not in name])
def test_exports_and_suggestions_are_the_cpus(name):
    found = []
    for device in ("cuda", "cpu"):
        model, rows = fit(name, device), torch.tensor(NEW, device=device, requires_grad=True)
        posterior = model.to_botorch().posterior(rows)
        (slope,) = torch.autograd.grad(posterior.mean.sum(), rows)
        parts = [posterior.mean, posterior.variance, slope]
        found.append([part.numpy(force=True) for part in parts])
        if not name.startswith("outputs"):
            found[-1].append(c.suggest(model, candidates=NEW, n=3, random_state=0))
    for gpu, cpu in zip(*found, strict=True):
        assert_close(gpu, cpu, 1e-3)


def test_botorch_optimises_on_the_gpu():
    from botorch.acquisition import LogExpectedImprovement
    from botorch.optim import optimize_acqf

    model, limits = fit("exact, plain", "cuda"), np.array([[-2.0, 2]] * 4)
    rule = LogExpectedImprovement(model.to_botorch(), best_f=1.5)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        value = optimize_acqf(rule, torch.tensor(limits.T).cuda(), 1, 8, 128)[1]
    ours = c.suggest(model, limits, best=1.5, random_state=0)
    assert rule(torch.tensor(ours).cuda()).item() > value.item() - 0.05  # its peak may be local


@pytest.mark.parametrize("name", ["classifier, two classes", "classifier, separate kernels"])
def test_a_classifier_is_exported_to_the_gpu(name):
    gpu, cpu = (
        fit(name, device).to_gpytorch()(torch.tensor(NEW, device=device)).mean.numpy(force=True)
        for device in ("cuda", "cpu")
    )
    assert_close(gpu, cpu, 1e-4)


def test_every_model_takes_tensors_that_are_on_the_gpu(case):
    rows, targets = (torch.tensor(part).cuda() for part in case.table)
    model = case.brief().fit(rows, targets)
    assert_array_equal(case.answers(model, rows), case.expected)
    if hasattr(model, "predict_dist"):
        found = model.predict_dist(rows)
        assert_array_equal(found.log_prob(targets), found.log_prob(case.table[1]))


@pytest.mark.parametrize("name", ["exact, plain", "vi, plain", "classifier, two classes"])
def test_conformal_takes_tensors_that_are_on_the_gpu(name):
    model = fit(name, "cuda")
    rows = X[-200:], (y[-200:] > 0) if is_classifier(model) else y[-200:]
    found = []
    for given in (lambda part: torch.tensor(part).cuda(), np.asarray):
        conformal = c.Conformal(model).fit(*map(given, rows))
        method = conformal.predict_set if is_classifier(model) else conformal.interval
        found.append(method(given(NEW)))
    assert_array_equal(*found)


@pytest.mark.filterwarnings("ignore:The network predicts these rows far worse")
@pytest.mark.filterwarnings("ignore:There is a performance drop.*attention_for_cpu")  # after load
@pytest.mark.parametrize("kind", FIRST_LAYERS)
@pytest.mark.parametrize("weights", ["last_layer", "all"])
@pytest.mark.parametrize(
    ("curvature", "outputs", "dtype", "held_out"),
    [
        ("kronecker", 3, torch.float32, False),
        ("kronecker", 1, torch.float32, True),
        ("diagonal", 3, torch.float64, True),
        ("full", 1, torch.float64, False),
    ],
)
def test_laplace_after_training(kind, weights, curvature, outputs, dtype, held_out, tmp_path):
    task, targets = ("regression", y) if outputs == 1 else ("classification", LABELS)
    found = []
    for device in ("cpu", "cuda"):
        network = Layers(kind, outputs).to(device, dtype)
        rows = [torch.tensor(part[:60], device=device) for part in (X, targets)]
        model = c.PostHocLaplace(
            network, task, weights=weights, curvature=curvature, random_state=0
        )
        model.fit(*rows, held_out=(X[-40:], targets[-40:]) if held_out else None)
        found.append(answers(model))
    model.save(tmp_path / "model")
    found += map(answers, [c.load(tmp_path / "model", network=network), copy.deepcopy(model)])
    for other in found[1:]:
        assert_close(other, found[0], 0.02 if dtype == torch.float32 else 1e-4)
