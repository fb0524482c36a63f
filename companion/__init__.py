"""Regression with honest uncertainty, from least squares to Bayesian neural networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from companion import datasets, metrics, storage
from companion.evaluation.comparison import compare
from companion.evaluation.conformal import Conformal
from companion.evaluation.pipelines import predict_dist
from companion.evaluation.summaries import summary
from companion.linear import (
    BayesianLinear,
    BayesianLogistic,
    LeastSquares,
    PolynomialFeatures,
    RadialBasisFeatures,
    Ridge,
)
from companion.predictive import Predictive
from companion.storage import load, save

if TYPE_CHECKING:
    from companion import labs, likelihoods, mcmc
    from companion.bnn import BNN, BNNClassifier, PostHocLaplace
    from companion.decisions import suggest
    from companion.gp import ExactGP, GPClassifier, MultiOutputGP, SparseGP, StochasticGP
    from companion.tables.classifier import TableClassifier
    from companion.tables.regressor import TableRegressor

# Imported on first use, so that the linear models load without torch.
_LAZY = {
    "BNN": "bnn",
    "BNNClassifier": "bnn",
    "ExactGP": "gp",
    "GPClassifier": "gp",
    "MultiOutputGP": "gp",
    "PostHocLaplace": "bnn",
    "SparseGP": "gp",
    "StochasticGP": "gp",
    "TableClassifier": "tables.classifier",
    "TableRegressor": "tables.regressor",
}
storage.register_on_import(
    {name: f"companion.{module}" for name, module in (_LAZY | {"TableEncoder": "tables"}).items()}
)

__all__ = [
    "BNN",
    "BNNClassifier",
    "BayesianLinear",
    "BayesianLogistic",
    "Conformal",
    "ExactGP",
    "GPClassifier",
    "LeastSquares",
    "MultiOutputGP",
    "PolynomialFeatures",
    "PostHocLaplace",
    "Predictive",
    "RadialBasisFeatures",
    "Ridge",
    "SparseGP",
    "StochasticGP",
    "TableClassifier",
    "TableRegressor",
    "compare",
    "datasets",
    "labs",
    "likelihoods",
    "load",
    "mcmc",
    "metrics",
    "predict_dist",
    "save",
    "suggest",
    "summary",
]


def __getattr__(name: str) -> Any:
    if name in ("labs", "likelihoods", "mcmc"):
        return import_module(f"companion.{name}")
    if name == "suggest":
        return import_module("companion.decisions").suggest
    if name not in _LAZY:
        raise AttributeError(f"module 'companion' has no attribute {name!r}")
    return getattr(import_module(f"companion.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
