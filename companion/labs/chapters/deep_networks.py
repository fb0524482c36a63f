"""Chapter 21's lab: temperature scaling, from a trained network's logits."""

import numpy as np

from companion.labs._lab import Arguments, Data, Function, Lab, Slip
from companion.labs._networks import climb
from companion.labs._picture import Picture, axis, dots, line, panel, readout, reference

ANGLES = (0, 15, 30, 45)


def my_temperature(
    logits: np.ndarray, labels: np.ndarray, temperatures: np.ndarray, new_logits: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """The log losses, the best temperature, and the new probabilities."""

    def softmax(table: np.ndarray) -> np.ndarray:
        gaps = table - table.max(axis=1, keepdims=True)  # (images, K)
        powers = np.exp(gaps)
        return powers / powers.sum(axis=1, keepdims=True)

    losses = np.zeros(len(temperatures))
    for at, temperature in enumerate(temperatures):
        scaled = softmax(logits / temperature)  # (N, K)
        of_true_class = scaled[range(len(labels)), labels]  # (N,)
        losses[at] = -np.log(of_true_class).mean()

    best = temperatures[losses.argmin()]
    probabilities = softmax(new_logits / best)  # (M, K)
    return losses, best, probabilities


SLIPS = {
    "overflow": Slip(
        "The exponential of a large logit is too large for the computer, and `inf / inf` gives "
        "`nan`. Subtract each image's largest logit first, which does not change its softmax.",
        {"table - table.max(axis=1, keepdims=True)": "table"},
    ),
    "one largest logit for all": Slip(
        "You subtract the largest logit of the whole table. For an image whose logits are all far "
        "below it, every exponential is rounded to 0, and 0/0 gives `nan`. Subtract each image's "
        "own largest logit, with `axis=1`.",
        {"table.max(axis=1, keepdims=True)": "table.max()"},
    ),
    "largest logits laid along a row": Slip(
        "The images' largest logits have lost an axis, so NumPy matches them with the classes and "
        "not with the images. Keep them as a column, with `keepdims=True`.",
        {"table.max(axis=1, keepdims=True)": "table.max(axis=1)"},
    ),
    "one total for all": Slip(
        "You divide by the total of the whole table. Each image's probabilities must add up to 1, "
        "so divide each row by its own total.",
        {"powers.sum(axis=1, keepdims=True)": "powers.sum()"},
    ),
    "totals laid along a row": Slip(
        "The images' totals have lost an axis, so NumPy matches them with the classes and not with "
        "the images. Keep them as a column, with `keepdims=True`.",
        {"powers.sum(axis=1, keepdims=True)": "powers.sum(axis=1)"},
    ),
    "multiplied by the temperature": Slip(
        "You multiply the logits by the temperature. Divide them, so that a temperature above 1 "
        "makes the network less sure.",
        {"logits / temperature": "logits * temperature", "new_logits / best": "new_logits * best"},
    ),
    "confidence for the true class": Slip(
        "Your loss uses each image's largest probability, so a mistake costs nothing and the "
        "lowest temperature always wins. Use the probability of the true class.",
        {"scaled[range(len(labels)), labels]": "scaled.max(axis=1)"},
    ),
    "whole columns picked": Slip(
        "`[:, labels]` picks a whole column for each label, and so scores every image against "
        "every label. Pick one entry from each row, with `[range(len(labels)), labels]`.",
        {"[range(len(labels)), labels]": "[:, labels]"},
    ),
    "minus sign missing": Slip(
        "The log loss is minus the logarithm of the probability. Without the minus sign, the "
        "lowest value belongs to the worst temperature.",
        {"-np.log": "np.log"},
    ),
    "losses added up": Slip(
        "You add up the images' losses. The log loss is their average.",
        {"(of_true_class).mean()": "(of_true_class).sum()"},
    ),
    "logarithm of the average": Slip(
        "You average the probabilities and then take the logarithm, which lets a confident mistake "
        "off lightly. Take each image's logarithm first.",
        {"(of_true_class).mean()": "(of_true_class.mean())"},
    ),
    "position for temperature": Slip(
        "`best` holds the position of the lowest loss. We want the entry of `temperatures` at that "
        "position.",
        {"temperatures[losses.argmin()]": "losses.argmin()"},
    ),
    "loss for temperature": Slip(
        "`best` holds the lowest loss itself. We want the temperature that gave it, so find its "
        "position with `np.argmin`.",
        {"temperatures[losses.argmin()]": "losses.min()"},
    ),
    "last temperature used": Slip(
        "You scale the new logits by the last temperature that you tried. Use the best one.",
        {"new_logits / best": "new_logits / temperature"},
    ),
    "new logits not scaled": Slip(
        "Your probabilities are the plain network's. Divide the new logits by the best temperature "
        "before the softmax.",
        {"new_logits / best": "new_logits"},
    ),
}


def cases() -> dict[str, Arguments]:
    rng = np.random.default_rng(21)
    # With as many images as classes, a lost axis gives numbers and not an error.
    square = {
        "logits": np.array([[0.0, 1.0, 2.0], [3.0, 0.0, -1.0], [2.0, 1.5, -2.0]]),
        "labels": np.array([2, 0, 1]),
        "temperatures": np.array([0.25, 0.7, 1.5, 3.0]),
        "new_logits": np.array([[0.0, 1.0, 2.0], [1.0, 1.0, 0.0], [4.0, 0.0, 1.0]]),
    }
    labels = rng.integers(5, size=30)
    return {
        "the four images with a lead of 4": {
            "logits": np.tile([0.0, 4.0], (4, 1)),
            "labels": np.array([1, 1, 1, 0]),
            "temperatures": np.array([1.0, 2.0, 3.64, 8.0]),
            "new_logits": np.array([[0.0, 4.0]]),
        },
        "three images and three classes": square,
        "a new image with very large logits": square
        | {"new_logits": np.array([[0.0, 1.0, 2.0], [1.0, 1.0, 0.0], [3001.0, 3000.0, 2999.0]])},
        "thirty images and five classes": {
            "logits": rng.normal(0, 3, size=(30, 5)) + 4 * np.eye(5)[labels],
            "labels": labels,
            "temperatures": np.array([0.5, 1.0, 1.5, 2.0, 3.0, 5.0]),
            "new_logits": rng.normal(0, 3, size=(2, 5)),
        },
    }


def trained(images: np.ndarray, labels: np.ndarray, seed: int) -> Function:
    """The logits of a network with one dense layer of 32 units, trained with no prior."""

    def layers(pixels: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden = np.maximum(0, pixels @ w[:2048].reshape(64, 32))
        return hidden, hidden @ w[2048:].reshape(32, 8)

    def gradient(w: np.ndarray) -> np.ndarray:
        hidden, logits = layers(images, w)
        powers = np.exp(logits - logits.max(axis=1, keepdims=True))
        pull = np.eye(8)[labels] - powers / powers.sum(axis=1, keepdims=True)
        hidden_pull = pull @ w[2048:].reshape(32, 8).T * (hidden > 0)
        return np.append(images.T @ hidden_pull, hidden.T @ pull)

    weights = climb(gradient, np.random.default_rng(seed).normal(0, 0.15, 2304), 100, 0.06)
    return lambda pixels: layers(pixels.reshape(-1, 64), weights)[1].round(2)


def data(seed: int = 0) -> Data:
    from scipy import ndimage

    from companion import datasets

    digits = datasets.digits()
    images, labels = digits.X[digits.y < 8] / 16, digits.y[digits.y < 8].astype(int)
    network, test = trained(images[:600], labels[:600], seed), images[900:].reshape(-1, 8, 8)
    turned = [
        ndimage.rotate(test, angle, (1, 2), reshape=False, order=1, mode="grid-constant")
        for angle in ANGLES
    ]
    return {
        "logits": network(images[600:900]),
        "labels": labels[600:900],
        "test_logits": network(np.array(turned)),
        "test_labels": labels[900:],
    }


def picture(scale: Function, digits: Data) -> Picture:
    temperatures, logits = np.arange(2, 26) / 5, digits["test_logits"]
    losses, best, probabilities = scale(digits["logits"], digits["labels"], temperatures, logits)

    def by_angle(values: np.ndarray) -> np.ndarray:
        return 100 * values.reshape(len(ANGLES), -1).mean(axis=1)

    accuracy = by_angle(logits.argmax(axis=1) == np.tile(digits["test_labels"], len(ANGLES)))
    plain = by_angle(1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1))
    scaled = by_angle(probabilities.max(axis=1))
    search = [
        line(temperatures, losses, "Log loss"),
        dots(best, np.interp(best, temperatures, losses), "Best temperature", "red", 8),
    ]
    shift = [
        reference(ANGLES, accuracy, "Accuracy"),
        line(ANGLES, plain, "Confidence, plain", "grey"),
        line(ANGLES, scaled, "Confidence, scaled", "orange"),
    ]
    return Picture(
        "Your temperature scaling for the digits",
        "The best temperature should be above 1. It should bring the mean confidence closer to the "
        "accuracy on the upright test images. At 45 degrees the confidence should still be far "
        "above the accuracy, because no validation image was turned.",
        [
            panel(
                axis("Temperature T", 0, 5),
                axis("Log loss (nats)", 0, 0.5),
                search,
                "Validation images",
                span=2,
            ),
            panel(
                axis("Angle (degrees)", 0, 45), axis("Per cent", 0, 100), shift, "Test images", 2
            ),
        ],
        [
            readout("Best temperature", best, 1),
            readout("Scaled confidence at 45 degrees", scaled[-1], 0, "%"),
            readout("Accuracy at 45 degrees", accuracy[-1], 0, "%"),
        ],
    )


LAB = Lab(my_temperature, ("losses", "best", "probabilities"), cases, SLIPS, picture, data)
