"""Primer C's lab: one step of Adam, with a gradient that the reader derives."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Color, Picture, axis, dots, line, panel, readout, reference


def my_adam_step(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    m: np.ndarray,
    s: np.ndarray,
    t: int,
    learning_rate: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The gradient, and Adam's two averages and the weights after step t."""
    powers = x[:, None] ** np.arange(len(weights))  # (N, P)
    residuals = y - powers @ weights  # (N,)
    gradient = -2 * residuals @ powers  # (P,)

    new_m = 0.9 * m + 0.1 * gradient  # (P,)
    new_s = 0.999 * s + 0.001 * gradient**2  # (P,)

    m_bar = new_m / (1 - 0.9**t)  # (P,)
    s_bar = new_s / (1 - 0.999**t)  # (P,)
    new_weights = weights - learning_rate * m_bar / (np.sqrt(s_bar) + 1e-8)  # (P,)
    return gradient, new_m, new_s, new_weights


SLIPS = {
    "gradient's sign": Slip(
        "Your gradient has the wrong sign. Raising a weight raises the prediction, and so lowers "
        "the residual. That is where the chain rule's minus sign comes from.",
        {"-2 * residuals": "2 * residuals"},
    ),
    "two left out": Slip(
        "Your gradient is half of the right one. The derivative of r² is 2r.",
        {"-2 * residuals": "-residuals"},
    ),
    "mean for sum": Slip(
        "You differentiate the mean of the squared residuals. Our loss is their sum, so do not "
        "divide by the number of points.",
        {"-2 * residuals": "-2 / len(x) * residuals"},
    ),
    "chain rule cut short": Slip(
        "Every entry of your gradient is the intercept's. For any other weight, multiply each "
        "residual by that weight's power of x before you add them up.",
        {"residuals @ powers": "np.sum(residuals) * np.ones(len(weights))"},
    ),
    "residuals of a line": Slip(
        "Your residuals use only the first two weights, which is right only for a line. The "
        "prediction needs a term `weights[j] * x**j` for every weight.",
        {"powers @ weights": "powers[:, :2] @ weights[:2]"},
    ),
    "shares swapped": Slip(
        "In your m, the new gradient has the share 0.9 and the old average has 0.1. It should be "
        "the other way round, so that m remembers the earlier gradients.",
        {"0.9 * m + 0.1 * gradient": "0.1 * m + 0.9 * gradient"},
    ),
    "one size for all": Slip(
        "You add up the squares of all the gradient's entries, so that every weight gets the same "
        "size. Adam keeps a size for each weight, so square entry by entry, with `**2`.",
        {"gradient**2": "(gradient @ gradient)"},
    ),
    "not corrected": Slip(
        "You step with the averages as they are. They started at zero, so they are too small: "
        "divide them by 1 − 0.9ᵗ and 1 − 0.999ᵗ first.",
        {" / (1 - 0.9**t)": "", " / (1 - 0.999**t)": ""},
    ),
    "always the first correction": Slip(
        "You correct the averages as if every step were the first. Raise 0.9 and 0.999 to the "
        "power t, so that the correction fades as the steps go by.",
        {"0.9**t": "0.9", "0.999**t": "0.999"},
    ),
    "multiplied by t": Slip(
        "In the corrections you multiply by t, where it should be a power: `0.9**t`, with two "
        "stars.",
        {"0.9**t": "0.9 * t", "0.999**t": "0.999 * t"},
    ),
    "one correction for both": Slip(
        "You correct both averages by 1 − 0.9ᵗ. The average of the squares fills up more slowly, "
        "so divide that one by 1 − 0.999ᵗ.",
        {"0.999**t": "0.9**t"},
    ),
    "step miscounted": Slip(
        "You correct the averages for step t + 1. The argument `t` already counts this step: it "
        "is 1 at the first.",
        {"0.9**t": "0.9 ** (t + 1)", "0.999**t": "0.999 ** (t + 1)"},
    ),
    "old averages corrected": Slip(
        "You step with the old averages, which have not seen this gradient, and which are zero at "
        "the first step. Correct `new_m` and `new_s`, and step with those.",
        {"= new_m /": "= m /", "= new_s /": "= s /", " + 1e-8": ""},
    ),
    "corrected averages returned": Slip(
        "You return the corrected averages, so the next step would correct them a second time. "
        "Use them to move the weights, but return the uncorrected ones.",
        {"return gradient, new_m, new_s": "return gradient, m_bar, s_bar"},
    ),
    "root left out": Slip(
        "You divide by the average of the squared gradients. The gradient's typical size is the "
        "square root of that average.",
        {"np.sqrt(s_bar)": "s_bar"},
    ),
    "uphill": Slip(
        "Your step goes uphill. The gradient points towards a higher loss, so subtract the step "
        "from the weights.",
        {"weights - learning_rate": "weights + learning_rate"},
    ),
}

_X, _Y = np.array([0.0, 1.0, 2.0]), np.array([1.0, 3.0, 2.0])
_STEPS = 100


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(0)
    zeros = np.zeros(2)
    first = {"x": _X, "y": _Y, "weights": zeros, "m": zeros, "s": zeros, "t": 1}
    first |= {"learning_rate": 0.1}
    return {
        "the first step on the three points": first,
        "the second step on the three points": first
        | {
            "weights": np.array([0.1, 0.1]),
            "m": np.array([-1.2, -1.4]),
            "s": np.array([0.144, 0.196]),
            "t": 2,
        },
        "the first step for a parabola": first
        | {"weights": np.array([2.0, -1.0, 1.0]), "m": np.zeros(3), "s": np.zeros(3)},
        "the tenth step for eight points and four weights": {
            "x": rng.uniform(-2, 2, 8),
            "y": rng.normal(size=8),
            "weights": rng.normal(size=4),
            "m": rng.normal(size=4),
            "s": rng.uniform(1, 5, 4),
            "t": 10,
            "learning_rate": 0.5,
        },
    }


def _contour(loss: float) -> tuple[np.ndarray, np.ndarray]:
    """The intercepts and the slopes of the lines that have this loss on the three points."""
    angles = np.linspace(0, 2 * np.pi, 73)
    stretch = np.linalg.cholesky((loss - 1.5) * np.linalg.inv([[3, 3], [3, 5]]))
    across, up = stretch @ np.array([np.cos(angles), np.sin(angles)])
    return 1.5 + across, 0.5 + up


def _losses(path: np.ndarray) -> np.ndarray:
    return np.sum((_Y - path[:, :1] - path[:, 1:] * _X) ** 2, axis=1)


def picture(step: Function, _: Data) -> Picture:
    adam, plain = np.zeros((2, _STEPS + 1, 2))
    m = s = zeros = np.zeros(2)
    for t in range(1, _STEPS + 1):
        m, s, adam[t] = step(_X, _Y, adam[t - 1], m, s, t, 0.1)[1:]
        plain[t] = plain[t - 1] - 0.1 * step(_X, _Y, plain[t - 1], zeros, zeros, 1, 0.1)[0]
    plain[np.abs(plain) > 1e3] = np.nan  # far outside the panel
    paths = [line(*_contour(loss), "", "grey", 0.8) for loss in (2, 4, 9, 14, 25)]
    losses = [reference([0, _STEPS], 1.5, "Smallest loss")]
    color: Color
    for path, label, color in ((plain, "Gradient descent", "red"), (adam, "Adam", "blue")):
        w0, w1 = path.T
        paths += [line(w0, w1, label, color, 1.2), dots(w0[:30], w1[:30], label, color, 3.5)]
        losses.append(line(np.arange(_STEPS + 1), _losses(path), label, color))
    return Picture(
        "Your optimiser on the three points",
        "Both methods use your gradient, with a learning rate of 0.1, and dots mark their first "
        "thirty places. Adam should set off along the diagonal in steps of about 0.1, overshoot "
        "the valley's floor, and curl back. Both should end close to (1.5, 0.5), with a loss of "
        "1.5.",
        [
            panel(
                axis("Intercept", -0.3, 2.1),
                axis("Slope", -0.4, 1.9),
                [*paths, dots(1.5, 0.5, "Best line", "green", 8)],
                "Contours of the loss",
                span=2,
            ),
            panel(axis("Step", 0, _STEPS), axis("Loss", 0, 15), losses, "The loss", span=2),
        ],
        [
            readout("Adam's last intercept", adam[-1, 0]),
            readout("Its last slope", adam[-1, 1]),
            readout("Its last loss", _losses(adam)[-1], 3),
        ],
    )


LAB = Lab(my_adam_step, ("gradient", "new_m", "new_s", "new_weights"), cases, SLIPS, picture)
