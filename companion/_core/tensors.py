"""What the models that use torch share. None of it touches torch's global state."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from tqdm import tqdm

from companion._core.arrays import Matrix


class UsesTorch:
    """Mixed in before the estimator base: autograd on and autocast off, whatever the caller's."""

    def _context(self) -> AbstractContextManager[Any]:
        return _autograd()


@contextmanager
def _autograd() -> Iterator[None]:
    with torch.inference_mode(False), torch.enable_grad(), _full_precision():
        yield


@contextmanager
def _full_precision() -> Iterator[None]:
    gpu = torch.autocast("cuda", enabled=False) if torch.cuda.is_available() else nullcontext()
    with torch.autocast("cpu", enabled=False), gpu:
        yield


def check_device(device: Any) -> torch.device:
    """The CPU or the CUDA device of that name, if this machine has it."""
    choices = f'device must be "cpu", "cuda" or "cuda:N"; got {device!r}'
    try:
        chosen = torch.device(device)
    except (RuntimeError, TypeError) as error:
        raise ValueError(f"{choices}.") from error
    if chosen.type == "cpu":
        return chosen
    if chosen.type != "cuda":
        raise ValueError(f'{choices}, which the models do not support. Use device="cpu".')
    if not torch.cuda.is_available():
        raise ValueError(f'{choices}, but torch finds no GPU here. Use device="cpu".')
    if not 0 <= (chosen.index or 0) < (count := torch.cuda.device_count()):
        raise ValueError(f'{choices}, but the last GPU that torch finds is "cuda:{count - 1}".')
    return chosen


def to_tensor(values: ArrayLike, device: Any = "cpu", dtype: torch.dtype = torch.float64) -> Tensor:
    """A contiguous copy, so that read-only and reversed arrays work and the input is safe."""
    # torch aligns its own memory, and a matrix product's rounding can depend on the alignment.
    tensor = torch.empty(np.shape(values), dtype=dtype, device="cpu")
    tensor.numpy()[...] = values
    return tensor.to(device)


def to_numpy(tensor: Tensor) -> Matrix:
    """The tensor's values as float64 on the CPU."""
    return tensor.detach().to("cpu", torch.float64).numpy()


def add_by_group(totals: Tensor, group: Tensor, values: Tensor) -> Tensor:
    """``totals`` plus the sum of each group's values, along the last axis, and always the same."""
    if totals.is_cpu:
        return totals.index_add(-1, group, values)
    # On a GPU, index_add sums in whatever order its threads finish, so its rounding varies.
    totals, values = totals.movedim(-1, 0).contiguous(), values.movedim(-1, 0)
    return totals.index_put((group,), values, accumulate=True).movedim(0, -1)


def generator(rng: np.random.Generator, device: Any = "cpu") -> torch.Generator:
    """A private torch generator, seeded from ``rng``."""
    return torch.Generator(device).manual_seed(int(rng.integers(2**63)))


def progress_bar(description: str, total: int | None, show: bool) -> tqdm:
    """A bar that appears after two seconds, and only in a terminal or a notebook."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    visible = show and (in_notebook or sys.stderr.isatty())
    return tqdm(desc=description, total=total, disable=not visible, delay=2, leave=False)
