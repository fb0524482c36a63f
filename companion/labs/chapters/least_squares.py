"""Chapter 1's lab: fit by the normal equations, and predict at new inputs."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._picture import Color, Picture, axis, dots, line, panel, readout, sticks


def my_least_squares(
    inputs: np.ndarray, targets: np.ndarray, new_inputs: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """The weights, their RMSE on the training data, and the new predictions."""
    design = np.column_stack([np.ones(len(inputs)), inputs])  # (N, P)
    left_side = design.T @ design  # (P, P)
    right_side = design.T @ targets  # (P,)
    weights = np.linalg.solve(left_side, right_side)  # (P,)

    residuals = targets - design @ weights  # (N,)
    training_rmse = np.sqrt(np.mean(residuals**2))

    new_design = np.column_stack([np.ones(len(new_inputs)), new_inputs])
    predictions = new_design @ weights  # one for each new row
    return weights, training_rmse, predictions


_OLD, _NEW = "[np.ones(len(inputs)), inputs]", "[np.ones(len(new_inputs)), new_inputs]"
_SOLVE, _RMSE = "np.linalg.solve(left_side, right_side)", "np.sqrt(np.mean(residuals**2))"

SLIPS = {
    "no intercept": Slip(
        "Your design matrix has no column of ones, so the model has no intercept, and its line "
        "must pass through the origin. Put a column of ones before the inputs.",
        {_OLD: "[inputs]", _NEW: "[new_inputs]"},
    ),
    "intercept last": Slip(
        "Your fit is right, but its intercept is the last weight. Put the column of ones first, "
        "so that the weights come in the book's order.",
        {_OLD: "[inputs, np.ones(len(inputs))]", _NEW: "[new_inputs, np.ones(len(new_inputs))]"},
    ),
    "product by entry": Slip(
        "You form ΦᵀΦ with `*`, which multiplies entry by entry. The matrix product is `@`.",
        {"design.T @ design": "design.T * design"},
    ),
    "transpose misplaced": Slip(
        "You form ΦΦᵀ, which has a row for each data point. The normal equations need ΦᵀΦ, which "
        "has a row for each weight.",
        {"design.T @ design": "design @ design.T"},
    ),
    "transpose missing": Slip(
        "The right side of your equations is Φy. It should be Φᵀy, which holds the dot product of "
        "each column with the targets.",
        {"design.T @ targets": "design @ targets"},
    ),
    "multiplied and not solved": Slip(
        "You multiply Φᵀy by ΦᵀΦ, where its inverse is needed. The weights are the unknowns in "
        "the normal equations, and `np.linalg.solve` finds them.",
        {_SOLVE: "left_side @ right_side"},
    ),
    "inverted by entry": Slip(
        "`1 / A` and `A**-1` invert each entry on its own, which does not give the inverse of the "
        "matrix. Use `np.linalg.solve`, or `np.linalg.inv`.",
        {_SOLVE: "(1 / left_side) @ right_side"},
    ),
    "root left out": Slip(
        "You return the mean squared error, which is in the target's units squared. The RMSE is "
        "its square root.",
        {_RMSE: "np.mean(residuals**2)"},
    ),
    "sum for mean": Slip(
        "You take the root of the sum of the squared residuals, which grows with the number of "
        "data points. Divide that sum by N first.",
        {"np.mean(": "np.sum("},
    ),
    "averaged before squaring": Slip(
        "You average the residuals before you square them, so the misses above and below cancel "
        "and leave zero. Square each residual first.",
        {"np.mean(residuals**2)": "np.mean(residuals) ** 2"},
    ),
    "root before the mean": Slip(
        "You average the sizes of the residuals, which is what comes of taking each square root "
        "too early. Average the squares first, and take the root last.",
        {"np.sqrt(np.mean(residuals**2))": "np.mean(np.sqrt(residuals**2))"},
    ),
    "old inputs predicted": Slip(
        "You return the fitted values, which are the predictions at the training inputs. Build a "
        "second design matrix from `new_inputs`, and multiply that by the weights.",
        {"new_design @ weights": "design @ weights"},
    ),
    "intercept not added": Slip(
        "The intercept is missing from your predictions. The new rows need their column of ones "
        "too.",
        {"new_design @ weights": "new_inputs @ weights[1:]"},
    ),
    "predictions of a line": Slip(
        "You predict with one slope times `new_inputs`, which gives a table, and cannot use a "
        "second feature. Give the new rows a design matrix, and multiply it by the weights with "
        "`@`.",
        {"new_design @ weights": "weights[0] + weights[1] * new_inputs"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(1)
    three_points = {
        "inputs": np.array([[0.0], [1.0], [2.0]]),
        "targets": np.array([1.0, 3.0, 2.0]),
        "new_inputs": np.array([[3.0]]),
    }
    return {
        "the three points": three_points,
        "four points and two new inputs": {
            "inputs": np.array([[0.0], [1.0], [2.0], [1.0]]),
            "targets": np.array([1.0, 3.0, 2.0, 6.0]),
            "new_inputs": np.array([[-1.0], [3.0]]),
        },
        # With as many points as weights, a misplaced transpose gives numbers and not an error.
        "a line through two points": three_points
        | {"inputs": np.array([[-1.0], [2.0]]), "targets": np.array([1.0, 4.0])},
        "ten points with three inputs each": {
            "inputs": rng.normal(1, 1, size=(10, 3)).round(1),
            "targets": rng.normal(size=10).round(1),
            "new_inputs": rng.normal(size=(2, 3)).round(1),
        },
    }


def data() -> Data:
    from companion import datasets

    cars = datasets.cars()
    return {"speed": cars.x, "distance": cars.y, "order": np.random.default_rng(3).permutation(50)}


def _powers(speeds: np.ndarray, degree: int) -> np.ndarray:
    """Powers of the roughly standardised speed, for which the normal equations are accurate."""
    return ((speeds[:, None] - 15) / 5) ** np.arange(1, degree + 1)


def picture(least_squares: Function, cars: Data) -> Picture:
    speed, distance = cars["speed"], cars["distance"]
    weights, rmse, fitted = least_squares(speed[:, None] / 10, distance, speed[:, None] / 10)
    train, test = cars["order"][:15], cars["order"][15:]
    grid = np.linspace(3, 26, 231)
    curves, errors = [], []
    color: Color
    for degree, color in ((1, "blue"), (7, "red")):
        _, error, curve = least_squares(
            _powers(speed[train], degree), distance[train], _powers(grid, degree)
        )
        curves.append(line(grid, curve, f"Degree {degree}", color))
        errors.append(readout(f"Training RMSE, degree {degree}", error, 1, "ft"))
    axes = axis("Speed (mph)", 3, 26), axis("Distance (ft)", -40, 150)
    return Picture(
        "Your fits to the cars",
        "The line through all fifty cars should have a slope of 39.3 ft per 10 mph, and an RMSE "
        "of 15.1 ft. On fifteen cars, degree 7 should have a smaller training error than the "
        "line, and yet miss the slowest and the fastest test cars by far more.",
        [
            panel(
                *axes,
                [
                    sticks(speed, fitted, distance, "Residuals", "orange"),
                    line(speed, fitted, "Degree 1"),
                    dots(speed, distance, "Training car", size=4),
                ],
                "All fifty cars",
                span=2,
            ),
            panel(
                *axes,
                [
                    dots(speed[test], distance[test], "Test car", "grey", 4, 0.6),
                    *curves,
                    dots(speed[train], distance[train], "Training car", size=4),
                ],
                "The first split",
                span=2,
            ),
        ],
        [
            readout("Slope, fifty cars", weights[1], 1),
            readout("RMSE, fifty cars", rmse, 1, "ft"),
            *errors,
        ],
    )


LAB = Lab(
    my_least_squares, ("weights", "training_rmse", "predictions"), cases, SLIPS, picture, data
)
