"""Chapter 14's lab: the sparse GP's prediction, with its whole covariance, for any kernel."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Z95, Picture, axis, band, dots, line, panel, readout, reference
from companion.labs._processes import Kernel, line_kernel, predict, squared_exponential

KERNEL, NOISE_STD = squared_exponential(0.6, 0.5), 0.12
SIZES = np.linspace(0.1, 2.7, 66)


def my_sparse_gp(
    kernel: Kernel,
    inputs: np.ndarray,
    targets: np.ndarray,
    inducing: np.ndarray,
    new_inputs: np.ndarray,
    noise_std: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The function's mean and covariance at the new inputs, without noise."""
    L = np.linalg.cholesky(kernel(inducing, inducing))  # (M, M)
    Phi = np.linalg.solve(L, kernel(inducing, inputs)).T  # (N, M)
    Phi_new = np.linalg.solve(L, kernel(inducing, new_inputs)).T  # (N_new, M)

    beta = 1 / noise_std**2
    precision = np.eye(len(inducing)) + beta * Phi.T @ Phi  # (M, M)
    Sigma_q = np.linalg.inv(precision)  # (M, M)
    m = beta * Sigma_q @ (Phi.T @ targets)  # (M,)

    mean = Phi_new @ m  # (N_new,)
    from_weights = Phi_new @ Sigma_q @ Phi_new.T  # (N_new, N_new)
    remainder = kernel(new_inputs, new_inputs) - Phi_new @ Phi_new.T
    covariance = from_weights + remainder  # (N_new, N_new)
    return mean, covariance


_FACTOR = "np.linalg.cholesky(kernel(inducing, inducing))"
SLIPS = {
    "remainder left out": Slip(
        "The remainder is missing from the covariance. Without it, the model is certain wherever "
        "its features have faded. Add the kernel among the new inputs, less the part that the "
        "features account for.",
        {"from_weights + remainder": "from_weights"},
    ),
    "weights left out": Slip(
        "Your covariance is the remainder's alone, as if the weights were known exactly. Add the "
        "doubt about the weights, which comes from the covariance of q.",
        {"from_weights + remainder": "remainder"},
    ),
    "whole prior added": Slip(
        "You add the whole kernel among the new inputs, so the variance is never below the "
        "prior's. The remainder is only what the features leave open: subtract "
        "`Phi_new @ Phi_new.T`.",
        {" - Phi_new @ Phi_new.T": ""},
    ),
    "noise added": Slip(
        "You add the noise, which gives the covariance of new observations. The function's own "
        "covariance is wanted here.",
        {"+ remainder": "+ remainder + np.eye(len(mean)) / beta"},
    ),
    "precision for covariance": Slip(
        "The weights' part of the covariance uses the precision of q, so more rows widen the "
        "band. It needs the covariance of q, which is the inverse.",
        {"Phi_new @ Sigma_q": "Phi_new @ precision"},
    ),
    "prior left out": Slip(
        "The prior is missing from the precision of q. The whitened weights have the prior "
        "precision I, so the precision is I + βΦᵀΦ.",
        {"np.eye(len(inducing)) + ": ""},
    ),
    "noise not squared": Slip(
        "You take 1/σ as the noise precision. A precision is one over a variance, so β = 1/σ².",
        {"1 / noise_std**2": "1 / noise_std"},
    ),
    "variance for precision": Slip(
        "You take the noise's variance as β, so noisier data count for more. The noise precision "
        "is β = 1/σ².",
        {"1 / noise_std**2": "noise_std**2"},
    ),
    "noise left out of the mean": Slip(
        "The noise precision β is missing from the mean of q. It multiplies Φᵀy as well as ΦᵀΦ.",
        {"beta * Sigma_q": "Sigma_q"},
    ),
    "factor transposed": Slip(
        "You multiply the rows of kernel values by L⁻¹, where they need its transpose. Only "
        "then is ΦΦᵀ the Nyström approximation. With one inducing point the two are the same.",
        {_FACTOR: f"{_FACTOR}.T"},
    ),
    "not whitened": Slip(
        "You use the kernel's values themselves as the features. Whiten them with L⁻¹ first, or "
        "the weights do not have the prior precision I.",
        {_FACTOR: "np.eye(len(inducing))"},
    ),
    "matrix for its factor": Slip(
        "You whiten with the inverse of the inducing points' kernel matrix. Use the inverse of "
        "its Cholesky factor L, as you would divide by a standard deviation and not a variance.",
        {_FACTOR: "kernel(inducing, inducing)"},
    ),
    "root by entry": Slip(
        "`np.sqrt` takes the root of each entry on its own. The matrix L with LLᵀ equal to the "
        "kernel matrix comes from `np.linalg.cholesky`.",
        {"np.linalg.cholesky": "np.sqrt"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(14)
    three_points = {
        "kernel": line_kernel,
        "inputs": np.array([0.0, 1.0, 2.0]),
        "targets": np.array([1.0, 3.0, 2.0]),
        "inducing": np.array([1.0]),
        "new_inputs": np.array([3.0]),
        "noise_std": 1.0,
    }
    two_new = three_points | {"new_inputs": np.array([-1.0, 3.0])}
    return {
        "the three points": three_points,
        "two new inputs and more noise": two_new | {"noise_std": 2.0},
        "two inducing points": two_new
        | {"kernel": squared_exponential(1.5, 1), "inducing": np.array([0.0, 2.0])},
        # Every matrix is square here, so a lost transpose gives numbers and not an error.
        "three inducing points": three_points
        | {
            "kernel": squared_exponential(1, 2),
            "inducing": np.array([-0.5, 0.8, 2.5]),
            "new_inputs": np.array([0.5, 1.5, 4.0]),
            "noise_std": 0.5,
        },
        "thirty rows and four inducing points": {
            "kernel": squared_exponential(0.8, 1.5),
            "inputs": rng.uniform(0, 4, 30),
            "targets": rng.normal(size=30),
            "inducing": np.array([0.5, 1.5, 2.5, 3.5]),
            "new_inputs": np.linspace(-1, 5, 5),
            "noise_std": 0.7,
        },
    }


def data() -> Data:
    from companion import datasets

    train, _ = datasets.diamonds().split()
    small = train.take(train.x < 2.6)
    carats, targets = small.x[:1000], np.log10(small.y[:1000]) - 3.4
    exact_mean, _ = predict(KERNEL, carats, targets, SIZES, NOISE_STD)
    return {"carats": carats, "targets": targets, "exact_mean": exact_mean}


def picture(sparse_gp: Function, diamonds: Data) -> Picture:
    carats, targets, exact_mean = (diamonds[name] for name in ("carats", "targets", "exact_mean"))
    normals = np.random.default_rng(0).normal(size=(len(SIZES), 5))
    panels, readouts = [], []
    for inducing in (np.array([0.3, 0.7, 1.1]), np.linspace(0.2, 2.5, 8)):
        mean, covariance = sparse_gp(KERNEL, carats, targets, inducing, SIZES, NOISE_STD)
        reach = Z95 * np.sqrt(np.diag(covariance))
        # The covariance is singular, so it has a symmetric square root but no Cholesky factor.
        variances, axes = np.linalg.eigh(covariance)
        draws = mean + normals.T @ (axes * np.sqrt(variances.clip(0))) @ axes.T
        marks = [
            dots(carats, targets, "Diamonds", "grey", 2, 0.5),
            band(SIZES, mean - reach, mean + reach, "95%: function, no noise"),
            *(line(SIZES, drawn, "Drawn functions", "sky", 1) for drawn in draws),
            line(SIZES, mean, "Your mean"),
            reference(SIZES, exact_mean, "Exact mean"),
            dots(inducing, -1.12, "Inducing points", "red", 7),
        ]
        x, y = axis("Size (carats)", 0.1, 2.7), axis("log₁₀(price) − 3.4", -1.2, 1.4)
        panels.append(panel(x, y, marks, f"{len(inducing)} inducing points", span=2))
        miss = np.max(np.abs(mean - exact_mean))
        readouts.append(readout(f"Furthest from the exact mean, with {len(inducing)}", miss, 3))
    return Picture(
        "Your sparse GP for a thousand diamonds",
        "To the right of the three bunched inducing points, the mean should sink back to zero, "
        "and the band should widen until it is the prior's. With eight, the mean should lie almost "
        "on the exact one.",
        panels,
        readouts,
    )


# The tolerance leaves room for a little jitter.
LAB = Lab(my_sparse_gp, ("mean", "covariance"), cases, SLIPS, picture, data, tolerance=1e-4)
