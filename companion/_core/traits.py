"""What a fitted model declares about itself, to code that takes models of every kind."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Traits:
    """A model gives its own from ``_traits()``. Another library's model has the defaults."""

    counts: bool = False
    """Its function is a rate of counts."""
    several_outputs: bool = False
    process: bool = False
    """It is a Gaussian process, with ``_function_covariance`` and ``_training_inputs``."""
    raw_tables: bool = False
    """It takes text and dates, and draws its functions with ``_sample_functions``."""
