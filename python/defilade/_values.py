"""Python values as the native side reads them."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._native import Error

Record = dict[str, Any]
FilePath = str | os.PathLike[str]
Point = str | Iterable[float]
"""The feet in metres, or an entity's targetname."""


def plain(value: Any) -> Any:
    """With NumPy's arrays and numbers, paths and any iterable turned into lists, numbers and strings."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        raise Error(f"{value} is not a finite number")
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"a {type(value).__name__} is not a number, a string, a path, a list or a dictionary")
