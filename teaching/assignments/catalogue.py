"""What the six assignments are: all that a schedule needs to know about them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Assignment:
    """One assignment. `hours` is an estimate of a student's time, and has not been measured."""

    number: int
    title: str
    chapters: tuple[str, ...]
    points: int = 100
    hours: float = 4

    @property
    def name(self) -> str:
        """The name of its folder and of its notebook."""
        return f"assignment{self.number}"


ASSIGNMENTS = (
    Assignment(1, "Least squares, maximum likelihood and ridge", ("1", "2", "3"), hours=3),
    Assignment(2, "The posterior and the predictive distribution", ("4", "5"), hours=3),
    Assignment(3, "Gaussian processes and their hyper-parameters", ("7", "9")),
    Assignment(4, "MCMC and variational inference", ("11", "13")),
    Assignment(5, "Bayesian neural networks", ("17", "18", "19")),
    Assignment(6, "Calibration and conformal prediction", ("22",), hours=3),
)
