"""Chapter 11's lab: the Metropolis algorithm, from a log density and with a warm-up."""

from collections.abc import Callable

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Picture, axis, dots, ellipse, line, panel, readout, reference


def my_metropolis(
    log_density: Callable[[np.ndarray], float],
    start: np.ndarray,
    step_size: float,
    normals: np.ndarray,
    uniforms: np.ndarray,
    warmup: int,
) -> tuple[np.ndarray, float]:
    """The states after the warm-up, and the acceptance rate of those moves."""
    w = start  # (P,)
    current = log_density(w)
    states, decisions = [], []
    for normal, uniform in zip(normals, uniforms, strict=True):
        proposal = w + step_size * normal  # (P,)
        proposed = log_density(proposal)
        accepted = uniform < np.exp(proposed - current)
        if accepted:
            w, current = proposal, proposed
        states.append(w)  # whether or not we moved
        decisions.append(accepted)

    draws = np.array(states[warmup:])  # (moves - warmup, P)
    acceptance_rate = np.mean(decisions[warmup:])
    return draws, acceptance_rate


SLIPS = {
    "log density taken for energy": Slip(
        "Your chain prefers improbable places. The log density is minus the energy, so the "
        "exponent is the proposal's log density minus the present one.",
        {"proposed - current": "current - proposed"},
    ),
    "logarithms divided": Slip(
        "You divide one log density by the other. The ratio of two densities is the exponential "
        "of the difference of their logarithms.",
        {"np.exp(proposed - current)": "proposed / current"},
    ),
    "exponential left out": Slip(
        "You compare the uniform number with the difference of the log densities, so you never "
        "accept a less probable proposal. Take the exponential of the difference first.",
        {"np.exp(proposed - current)": "proposed - current"},
    ),
    "too small to store": Slip(
        "You take the exponential of each log density, and then divide. For one input both are "
        "too small to store, which gives 0/0. Subtract first, and take one exponential.",
        {"np.exp(proposed - current)": "np.exp(proposed) / np.exp(current)"},
    ),
    "comparison reversed": Slip(
        "You accept when the uniform number is above the ratio, so a more probable proposal is "
        "always rejected. Accept when it is below.",
        {"uniform < ": "uniform > "},
    ),
    "step size left out": Slip(
        "The step size is left out. Multiply each row of `normals` by it.",
        {"step_size * normal": "normal"},
    ),
    "proposal from the start": Slip(
        "Every proposal is a step from `start`, so the chain cannot travel. Step from the present "
        "state.",
        {"proposal = w + ": "proposal = start + "},
    ),
    "log density not updated": Slip(
        "You compare every proposal with the start. When you accept, update the present log "
        "density as well as the state.",
        {"w, current = proposal, proposed": "w = proposal"},
    ),
    "state changed in place": Slip(
        "All your draws are the final state. `w += ...` changes the one array that your list "
        "holds many times over. Make a new array, with `w = w + ...`.",
        {"w, current = proposal, proposed": "w += step_size * normal; current = proposed"},
    ),
    "rejections dropped": Slip(
        "You record a state only when you accept. After a rejection, the present state counts "
        "again: that is how probable places come to be counted more often.",
        {"states.append(w)": "states += [w] if accepted else []"},
    ),
    "proposals recorded": Slip(
        "You record each proposal, even one that you reject. Record the state after the decision.",
        {"states.append(w)": "states.append(proposal)"},
    ),
    "start recorded": Slip(
        "You record the start, so you have one draw too many. Each move gives one state, and the "
        "start is not counted.",
        {"states, decisions = [], []": "states, decisions = [start], []"},
    ),
    "warm-up kept": Slip(
        "The warm-up is still among your draws. Leave out the first `warmup` states.",
        {"states[warmup:]": "states"},
    ),
    "warm-up counted in the rate": Slip(
        "Your acceptance rate includes the warm-up. Count only the moves whose states you keep.",
        {"decisions[warmup:]": "decisions"},
    ),
    "warm-up among the acceptances": Slip(
        "You count the acceptances of the warm-up too, but divide by the number of later moves. "
        "Count only the moves whose states you keep.",
        {"np.mean(decisions[warmup:])": "np.sum(decisions) / (len(uniforms) - warmup)"},
    ),
    "divided by all the moves": Slip(
        "You count the acceptances after the warm-up, but divide by the number of all the moves. "
        "Divide by the number that you keep.",
        {"np.mean(decisions[warmup:])": "np.sum(decisions[warmup:]) / len(uniforms)"},
    ),
}

_FEATURES, _TARGETS = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 3.0, 2.0])


def _three_points(w: np.ndarray) -> float:
    """minus the energy of the three points"""
    errors = _TARGETS - _FEATURES @ w
    return -(errors @ errors + w @ w) / 2


def _lowered(w: np.ndarray) -> float:
    """minus the energy of the three points, minus 1000"""
    return _three_points(w) - 1000


def _two_modes(w: np.ndarray) -> float:
    """-2 * (4 - w[0]**2)**2 - w[0]**2 / 2"""
    return -2 * (4 - w[0] ** 2) ** 2 - w[0] ** 2 / 2


def _random_numbers(moves: int, weights: int, seed: int) -> Arguments:
    """In the order in which the chapter's function draws them, so that its seeds carry over."""
    rng = np.random.default_rng(seed)
    table = np.array([[*rng.standard_normal(weights), rng.uniform()] for _ in range(moves)])
    return {"normals": table[:, :-1], "uniforms": table[:, -1]}


def cases() -> dict[str, Arguments]:
    by_hand = {
        "log_density": _three_points,
        "start": np.zeros(2),
        "step_size": 1.0,
        "normals": np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [-1.0, 0.0]]),
        "uniforms": np.array([0.9, 0.4, 0.62, 0.21]),
        "warmup": 0,
    }
    longer = by_hand | {"step_size": 0.6} | _random_numbers(12, 2, seed=0)
    one_weight = {"log_density": _two_modes, "start": np.ones(1), "step_size": 0.3, "warmup": 5}
    return {
        "the four moves by hand": by_hand,
        "the four moves with a warm-up of two": by_hand | {"warmup": 2},
        "twelve shorter moves": longer,
        "a density that is too small to store": longer | {"log_density": _lowered},
        "one weight with two modes": by_hand | one_weight | _random_numbers(25, 1, seed=1),
    }


def data() -> Data:
    return _random_numbers(2200, 2, seed=1)


def picture(metropolis: Function, numbers: Data) -> Picture:
    start, normals, uniforms = np.array([-3.0, -2.0]), numbers["normals"], numbers["uniforms"]
    early, _ = metropolis(_three_points, start, 0.6, normals[:60], uniforms[:60], 0)
    draws, acceptance_rate = metropolis(_three_points, start, 0.6, normals, uniforms, 200)
    covariance = np.linalg.inv(np.eye(2) + _FEATURES.T @ _FEATURES)
    exact = reference(*ellipse(covariance @ _FEATURES.T @ _TARGETS, covariance), "Exact 95% region")
    intercepts, slopes = np.vstack([start, early]).T
    path = [
        line(intercepts, slopes, size=1),
        dots(intercepts, slopes, color="blue", size=4),
        dots(start[0], start[1], "Start", "red", 8),
    ]
    cloud = dots(draws[:, 0], draws[:, 1], "Your draws", "blue", 3, 0.4)
    across, up = axis("Intercept", -3.5, 3.5), axis("Slope", -2.7, 2.7)
    return Picture(
        "Your chain for the three points",
        "The chain should find the ellipse within its first 60 moves, and its later draws should "
        "fill it. Just under half of the proposals should be accepted. The slope's mean and "
        "variance should be near the exact 0.67 and 0.27.",
        [
            panel(across, up, [*path, exact], "The first 60 moves", span=2),
            panel(across, up, [cloud, exact], "2,000 later moves", span=2),
        ],
        [
            readout("Accepted", 100 * acceptance_rate, 0, "%"),
            readout("Slope's mean", draws[:, 1].mean()),
            readout("Slope's variance", draws[:, 1].var()),
        ],
    )


LAB = Lab(my_metropolis, ("draws", "acceptance_rate"), cases, SLIPS, picture, data)
