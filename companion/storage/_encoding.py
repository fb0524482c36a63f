"""Models as plain JSON and a flat set of arrays, and back.

Reading builds only registered classes, and takes no code from the file.
"""

import copy
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from companion._core.seeds import as_generator
from companion.storage._registry import Declaration, State, declaration_named, declaration_of

Arrays: TypeAlias = dict[str, np.ndarray]

_BIT_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")


@dataclass
class Encoder:
    """Collects the arrays, each under the path that leads to it."""

    arrays: Arrays = field(default_factory=dict)

    def encode(self, value: Any, path: str, own: Mapping[str, Any] | None = None) -> Any:
        """JSON for ``value``. ``own`` holds the enclosing model's arguments that are modules."""
        torch = sys.modules.get("torch")  # a model that holds tensors has imported it
        if declaration := declaration_of(value):
            return self._record(declaration, value, path, own)
        if isinstance(value, np.generic):
            return self.encode(value.item(), path)
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | tuple | range):
            items = [self.encode(item, f"{path}/{at}", own) for at, item in enumerate(value)]
            return {"tuple": items} if isinstance(value, tuple) else items
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return {"dict": self._entries(value, path, own)}
        if isinstance(value, np.random.Generator | np.random.RandomState):
            state = as_generator(value).bit_generator.state
            return {"generator": self.encode(state, path)}
        if torch and isinstance(value, torch.device):
            return str(value)
        if torch and isinstance(value, torch.Tensor):
            return self.encode(value.detach().cpu().numpy(), path)
        if _is_module(value):
            return self._module(value, path, own)
        if hasattr(value, "__array__"):
            array = np.asarray(value, order="C")
            if array.dtype.kind in "OU":
                return {"labels": [array.dtype.str, self.encode(array.tolist(), path)]}
            self.arrays[path] = array
            return {"array": path}
        raise TypeError(
            f"A {type(value).__name__} cannot be saved in this format, which holds the companion's "
            "own models and transformers, PolynomialFeatures and Pipeline. Use pickle instead."
        )

    def _entries(
        self, values: Mapping[str, Any], path: str, own: Mapping[str, Any] | None
    ) -> State:
        return {key: self.encode(item, f"{path}/{key}", own) for key, item in values.items()}

    def _record(
        self, declaration: Declaration, value: Any, path: str, own: Mapping[str, Any] | None
    ) -> State:
        node: State = {"record": declaration.name}
        settings = {name: getattr(value, name) for name in declaration.settings or ()}
        modules = {name: item for name, item in settings.items() if _is_module(item)}
        if declaration.settings is not None:
            own = modules
            node["settings"] = self._entries(settings, f"{path}/settings", own)
        if _is_fitted(value):
            node["state"] = self._entries(declaration.state_of(value), f"{path}/state", own)
            if argument := next(iter(modules), None):
                rows = value._probe_rows()
                probe = {
                    "argument": argument,
                    "rows": rows,
                    "predictions": value._predictions(rows),
                }
                node["probe"] = self._entries(probe, f"{path}/probe", None)
        return node

    def _module(self, module: Any, path: str, own: Mapping[str, Any] | None) -> State:
        names = [name for name, given in (own or {}).items() if type(given) is type(module)]
        if not names:
            raise ValueError(
                "The likelihood, kernel or network was changed after the fit. Call fit again, or "
                "set it back."
            )
        parts = {
            "argument": names[0],
            "description": repr(module),
            "values": dict(module.state_dict()),
            "frozen": [name for name, part in module.named_parameters() if not part.requires_grad],
            "training": module.training,
        }
        return {"module": self._entries(parts, path, None)}


@dataclass
class Decoder:
    """The inverse of ``Encoder``. A torch module is a copy of a template, with the saved values."""

    arrays: Arrays
    templates: Mapping[str, Any]
    """What the user gave for each argument that may be a module."""
    descriptions: dict[str, str] = field(default_factory=dict)
    """For each template that was used, the saved module's ``repr``."""

    def decode(self, node: Any) -> Any:
        """The value of one node of the JSON."""
        match node:
            case list():
                return [self.decode(item) for item in node]
            case {"tuple": items}:
                return tuple(self.decode(items))
            case {"dict": items}:
                return self._entries(items)
            case {"array": key}:
                return self.arrays[key]
            case {"labels": [dtype, items]}:
                return np.array(items, dtype=dtype)
            case {"generator": {"dict": {"bit_generator": name}} as state} if (
                name in _BIT_GENERATORS
            ):
                bits = getattr(np.random, name)()
                bits.state = self.decode(state)
                return np.random.Generator(bits)
            case {"module": parts}:
                return self._module(**self._entries(parts))
            case {"record": str(name)}:
                return self._record(declaration_named(name), node)
            case dict():
                raise ValueError(f"The file holds an entry of an unknown kind: {str(node)[:60]}")
        return node

    def _entries(self, nodes: State) -> State:
        return {key: self.decode(item) for key, item in nodes.items()}

    def _record(self, declaration: Declaration, node: State) -> Any:
        settings = self._entries(node.get("settings", {}))
        state = self._entries(node["state"]) if "state" in node else None
        value = declaration.build(settings, state)
        if "probe" in node:
            self._check_predictions(value, **self._entries(node["probe"]))
        return value

    def _check_predictions(
        self, model: Any, argument: str, rows: np.ndarray, predictions: np.ndarray
    ) -> None:
        now = model._predictions(rows)
        if not np.allclose(now, predictions, rtol=1e-7, atol=1e-5 * np.ptp(predictions)):
            raise ValueError(
                f"This {argument} takes the saved values but predicts differently, so its "
                f"structure is not the saved one's, which was:\n{self.descriptions[argument]}"
            )

    def _module(
        self, argument: str, description: str, values: Arrays, frozen: list[str], training: bool
    ) -> Any:
        if not _is_module(template := self.templates.get(argument)):
            raise ValueError(
                f"This model has your own {argument}, and the file holds no code. Build one of the "
                f"same structure, and call load(path, {argument}=...). It was:\n{description}"
            )
        self.descriptions[argument] = description
        module: Any = copy.deepcopy(template)
        tensors = {name: import_module("torch").from_numpy(v) for name, v in values.items()}
        if floats := [value.dtype for value in tensors.values() if value.is_floating_point()]:
            module.to(max(floats, key=lambda dtype: dtype.itemsize))
        for buffer in module.buffers():  # a prior's broadcast parameter cannot be written to
            buffer.data = buffer.data.contiguous()
        try:
            module.cpu().load_state_dict(tensors)
        except RuntimeError as error:
            message = f"This is not the kernel or network that was saved. {error}"
            raise ValueError(message) from error
        for name, parameter in module.named_parameters():
            parameter.requires_grad_(name not in frozen)
        return module.train(training)


def _is_module(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def _is_fitted(value: Any) -> bool:
    """Whether there is a state to save. A wrapper may hold an estimator that was never fitted."""
    if isinstance(value, BaseEstimator):
        try:
            check_is_fitted(value)
        except NotFittedError:
            return False
    return True
