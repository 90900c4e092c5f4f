"""A task's description as Gymnasium's spaces, and native arrays as members of them."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _native
from .tasks import LABELS, Observation, Options

_SMOKE = LABELS.index("smoke")


def taken(observations: Observation, index: Any) -> Observation:
    if isinstance(observations, dict):
        return {name: rows[index] for name, rows in observations.items()}
    return observations[index]


class Spaces:
    """Those of one agent."""

    def __init__(self, task: _native.Task, options: Options) -> None:
        self.description = description = task.describe()
        self._shapes = {name: tuple(shape) for name, shape, _ in description["outputs"]}
        self._is_flat = description["has_flat_images"]
        self._is_bare = len(self._shapes) == 1 and (options.observe is None or isinstance(options.observe, str))
        self.action_names = tuple(description["action_names"])
        self.action_shape: tuple[int, ...] = self.action_space().shape or ()
        self.action_dtype = self.action_space().dtype
        # A fraction must not be cut to a whole number, and must act as it would from an array of the space.
        self._read_as = np.float32 if self.action_dtype == np.float32 else np.float64
        # Tools hand an `action_mask` to the space's `sample`, and a `Box` takes none.
        self.mask_key = "action_mask" if description["action_sizes"] else "control_mask"
        self.width = math.prod(self.action_shape)
        self.layout: dict[str, slice] = {}
        self.columns: dict[str, tuple[str, ...]] = {}
        start = 0
        for name, rows, columns in description["vector"]:
            self.layout[name], self.columns[name] = slice(start, start + rows * len(columns)), tuple(columns)
            start += rows * len(columns)

    def action_space(self) -> spaces.Space[Any]:
        kind, sizes = self.description["action_kind"], self.description["action_sizes"]
        if sizes:
            return spaces.MultiDiscrete(sizes) if kind == "multi_discrete" else spaces.Discrete(sizes[0])
        dtype: Any = np.float64 if kind == "commands" else np.float32
        least, most = np.array(self.description["action_bounds"], dtype).T
        return spaces.Box(least, most, dtype=dtype)

    def observation_space(self) -> spaces.Space[Observation]:
        parts: dict[str, spaces.Space[Any]] = {}
        for name, shape, holds_bytes in self.description["outputs"]:
            if self._is_flat and name == "labels":
                parts[name] = spaces.Box(0, _SMOKE - 1, shape[:2], np.uint8)
            elif self._is_flat and name == "range":
                parts["depth"] = spaces.Box(0.0, 1.0, shape[:2], np.float32)
            elif holds_bytes:
                # Stable-Baselines3 takes nothing but the whole range of a byte for an image.
                parts[name] = spaces.Box(0, 255, shape, np.uint8)
            else:
                parts[name] = spaces.Box(0.0 if name == "range" else -1.0, 1.0, shape, np.float32)
        return next(iter(parts.values())) if self._is_bare else spaces.Dict(parts)

    def observations(self, arrays: list[NDArray[Any]], rows: tuple[int, ...]) -> Observation:
        """The native arrays end with the mask, which is left out."""
        parts = {
            name: it.reshape(rows + shape) for (name, shape), it in zip(self._shapes.items(), arrays, strict=False)
        }
        if self._is_flat:
            labels = parts["labels"][..., 0]
            return {"vector": parts["vector"], "depth": parts["range"][..., 0], "labels": labels * (labels != _SMOKE)}
        return next(iter(parts.values())) if self._is_bare else parts

    def numbers(self, actions: Any, rows: tuple[int, ...]) -> NDArray[np.float64]:
        """Checks that there is an action for each row."""
        try:
            numbers = np.asarray(actions, self._read_as)
        except (TypeError, ValueError) as error:
            raise _native.Error(f"action: {error}") from None
        if numbers.size != math.prod(rows) * self.width or (self.width > 1 and numbers.shape[-1] != self.width):
            raise _native.Error(f"action: give {self.width} numbers for each of {math.prod(rows)}, not {numbers.shape}")
        return numbers.astype(np.float64).reshape(*rows, self.width)
