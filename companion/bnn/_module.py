"""The user's own ``torch.nn.Module``, behind the same face as the built-in network."""

import copy
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from companion.bnn._batch_norm import Statistics, learning_layers, neutralize
from companion.bnn._network import Network, Shape
from companion.storage import Field, register

_CHANNEL_DROPOUT = nn.Dropout1d, nn.Dropout2d, nn.Dropout3d
_DRAW_NUMBERS = 2**18  # the most inputs, counted once for each vector of weights, in one call


@register("OwnNetwork")
@dataclass(frozen=True)
class UserNetwork(Network):
    """A private copy of a module, in evaluation mode. Frozen parameters stay as they are.

    To run a module at other weights is to change it for a while. So the one that a model keeps is
    never run: each fit and each prediction takes its own ``working_copy``.
    """

    module: nn.Module
    mask_shapes: Sequence[Shape] = ()
    vectorized: bool = False
    input_shape: Shape | None = None
    reference: Sequence[Tensor] = ()
    drops_channels: bool = False
    fixed_statistics: bool = False

    _state: ClassVar = {
        "module": Field("Your own network, for its structure and frozen weights.", "module"),
        "mask_shapes": Field("The shape of the units at each dropout layer.", "mask_shapes"),
        "vectorized": Field("Whether `torch.vmap` can run it.", "vectorized"),
        "input_shape": Field("The shape of a row, if it is not flat.", "input_shape", True),
        "reference": Field(
            "For batch normalisation, a list that holds the scaled training rows on which its "
            "statistics are taken.",
            "reference",
            optional=True,
            tensor=True,
        ),
        "drops_channels": Field("Whether dropout also acts on channels.", "drops_channels", True),
    }

    @classmethod
    def checked(
        cls,
        module: nn.Module,
        X: Tensor,
        outputs: tuple[int, str],
        input_shape: Shape | None,
        reference: Callable[[], Tensor],
    ) -> Self:
        """Try the module on a few rows, and refuse one that cannot have a posterior.

        ``outputs`` gives their number, and their meaning in words. ``reference`` gives the rows for
        any batch normalisation.
        """
        if not isinstance(module, nn.Module):
            raise ValueError(f"network must be a torch.nn.Module; got {module!r}.")
        if any(map(nn.parameter.is_lazy, module.parameters())):
            raise ValueError("network has lazy layers. Call it once, so that they get their size.")
        network = cls(
            private_copy(module).cpu().eval(), input_shape=input_shape, drops_channels=True
        )
        if learning_layers(module):
            network = replace(network, reference=[reference()])
        if not network.shapes:
            raise ValueError("network has no parameters that require a gradient.")

        rows, weights = X[[0, -1, 0]].double().cpu(), network._given()
        trial, seen = network.working_copy(), list[Shape]()
        count, meaning = outputs
        shape = ", ".join(map(str, input_shape or X.shape[1:]))
        try:
            with torch.random.fork_rng(devices=[]):
                together = trial._run(weights, rows, lambda _, shape: seen.append(shape))
                alone = [trial._run(weights, row[None], lambda *_: None) for row in rows]
        except (RuntimeError, TypeError, ValueError, IndexError) as error:
            advice = " Make any new tensor like the input, as in x.new_zeros(...)."
            raise ValueError(
                f"network failed on a float64 tensor of shape (rows, {shape}): {error}"
                + (advice if "dtype" in str(error) else "")
            ) from error
        if together.shape != (3, count):
            raise ValueError(
                f"network must return {meaning}, with shape (rows, {count}); for 3 rows it "
                f"returned shape {tuple(together.shape)}."
            )
        if not torch.allclose(together, torch.cat(alone), equal_nan=True):
            raise ValueError(
                "network's output for a row is random, or depends on the other rows, even in "
                "evaluation mode. For dropout, use torch.nn.Dropout layers. Give a recurrent layer "
                "batch_first=True and an input of shape (rows, steps, features)."
            )
        network = replace(network, mask_shapes=seen)
        try:
            with warnings.catch_warnings(action="error"):
                replace(trial, vectorized=True)(weights.expand(2, -1), rows)
        except (RuntimeError, UserWarning):
            return network
        return replace(network, vectorized=True)

    def working_copy(self) -> Self:
        module = runnable_copy(self.module)
        for layer in learning_layers(module):
            neutralize(layer)
        return replace(self, module=module)

    def with_fixed_statistics(self) -> Self:
        return replace(self, fixed_statistics=True)

    @property
    def shapes(self) -> dict[str, Shape]:
        return {name: tuple(p.shape) for name, p in self._free().items()}

    def initial(self, count: int, rng: np.random.Generator) -> Tensor:
        # Shuffling within each tensor is a new draw from whatever scheme initialised the module.
        given = self._given()
        parts = [part.numpy() for part in given.split(self.sizes)]
        others = [np.concatenate([rng.permutation(p) for p in parts]) for _ in range(count - 1)]
        return torch.stack([given, *map(torch.from_numpy, others)])

    def __call__(self, weights: Tensor, X: Tensor, masks: Sequence[Tensor] = ()) -> Tensor:
        def one(vector: Tensor, *own_masks: Tensor) -> Tensor:
            waiting = iter(own_masks)
            return self._run(vector, X, lambda units, _: units * next(waiting) if masks else None)

        if self.vectorized and len(weights) > 1:
            large = self.input_shape or self.reference  # images take far more room than their rows
            numbers = X.numel() + sum(rows.numel() for rows in self.reference)
            size = max(1, _DRAW_NUMBERS // numbers) if large else None
            return torch.vmap(one, chunk_size=size)(weights, *masks)
        return torch.stack([one(*draw) for draw in zip(weights, *masks, strict=True)])

    def _free(self) -> dict[str, nn.Parameter]:
        return {name: p for name, p in self.module.named_parameters() if p.requires_grad}

    def _given(self) -> Tensor:
        return torch.cat([p.detach().double().flatten() for p in self._free().values()])

    def _run(
        self, vector: Tensor, X: Tensor, drop: Callable[[Tensor, Shape], Tensor | None]
    ) -> Tensor:
        """One weight vector's outputs.

        ``drop`` is given a dropout layer's output and the shape of a row's mask. What it returns
        replaces that output.
        """
        free = dict(zip(map(id, self._free().values()), self.split(vector), strict=True))
        state = {}
        # Each layer comes once, under however many names it is registered. If torch is given two
        # names for one place, it does not put the layer's own tensor back afterwards.
        for prefix, layer in self.module.named_modules():
            for name, own in _own_tensors(layer, prefix):
                fixed = X.dtype if own.is_floating_point() else None
                value = free[id(own)] if id(own) in free else own.to(X.device, fixed)
                # cuDNN moves a recurrent layer's weights in place, which a view does not allow.
                state[name] = value.clone() if isinstance(layer, nn.RNNBase) else value

        def call(rows: Tensor) -> Any:
            shaped = rows.reshape(len(rows), *self.input_shape) if self.input_shape else rows
            return torch.func.functional_call(self.module, state, shaped.clone(), tie_weights=False)

        def dropped(layer: nn.Module, _: Any, units: Tensor) -> Tensor | None:
            own = 1 if isinstance(layer, _CHANNEL_DROPOUT) else units.ndim - 1
            return drop(units, (*units.shape[1 : 1 + own], *[1] * (units.ndim - 1 - own)))

        with ExitStack() as hooks:
            for rows in self.reference:
                statistics = Statistics()
                for layer in learning_layers(self.module):
                    hooks.enter_context(layer.register_forward_pre_hook(statistics.normalize))
                with torch.no_grad() if self.fixed_statistics else nullcontext():
                    call(rows.to(X))
                statistics.measuring = False
            kinds = (nn.Dropout, *_CHANNEL_DROPOUT) if self.drops_channels else nn.Dropout
            for layer in self.module.modules():
                if isinstance(layer, kinds):
                    hooks.enter_context(layer.register_forward_hook(dropped))
            outputs = call(X)
        if not isinstance(outputs, Tensor):
            raise TypeError(f"it returned a {type(outputs).__name__}, not one tensor.")
        # A final squeeze() takes away the axis of outputs, or that of a lone row, or both.
        if outputs.ndim < 2:
            return outputs.reshape(1, -1) if len(X) == 1 else outputs.reshape(-1, 1)
        return outputs


def _own_tensors(layer: nn.Module, prefix: str) -> Iterator[tuple[str, Tensor]]:
    """The parameters and buffers of a layer, but not of its children, under each of their names."""
    yield from layer.named_parameters(prefix, recurse=False, remove_duplicate=False)
    yield from layer.named_buffers(prefix, recurse=False, remove_duplicate=False)


def runnable_copy(module: nn.Module) -> nn.Module:
    """A copy of a module in evaluation mode, with the same weights, to hook and differentiate."""
    module = private_copy(module, shared=module.parameters())
    for layer in module.modules():
        if isinstance(layer, nn.RNNBase):
            # cuDNN has no gradient in evaluation mode. Without dropout, the modes are the same.
            layer.training, layer.dropout = True, 0.0
    return module


def private_copy(module: nn.Module, shared: Iterable[Tensor] = ()) -> nn.Module:
    """A deep copy, but for the ``shared`` tensors. A recurrent layer on a GPU shares none."""
    memo = {id(tensor): tensor for tensor in shared}
    for layer in module.modules():
        for tensor in layer.parameters() if isinstance(layer, nn.RNNBase) else ():
            if tensor.is_cuda:
                memo.pop(id(tensor), None)
    # torch refuses to copy a computed tensor, such as an output that a layer has kept.
    for layer in module.modules():
        for value in vars(layer).values():
            if isinstance(value, Tensor) and not value.is_leaf:
                memo[id(value)] = value.detach().clone()
    copied = copy.deepcopy(module, memo)
    for layer in copied.modules():
        if isinstance(layer, nn.RNNBase):
            layer.flatten_parameters()  # cuDNN wants them in one block, which a copy splits up
    return copied
