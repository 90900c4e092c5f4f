"""Python values as the native side reads them."""

import difflib
import math
import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from ._native import Error

Record = dict[str, Any]
FilePath = str | os.PathLike[str]
Point = str | Iterable[float]
"""The feet in metres, or an entity's targetname."""


def plain(value: Any, name: str = "value") -> Any:
    """With NumPy's arrays and numbers, paths and any iterable turned into lists, numbers and strings."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        raise Error(f"{name}: {value} is not a finite number")
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: plain(item, key) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(item, name) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{name}: a {type(value).__name__} is not a number, a string, a path, a list or a dictionary")


def whole(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) < 2**64:
        raise Error(f"{name}: {value!r} is not a whole number of 0 or more")
    return int(value)


def number(name: str, value: Any) -> float:
    value = value.item() if getattr(value, "size", None) == 1 else value
    if not isinstance(value, Real) or not math.isfinite(value):
        raise Error(f"{name}: {value!r} is not a finite number")
    return float(value)


def point(name: str, value: Any) -> str | list[float]:
    value = plain(value, name)
    if isinstance(value, str):
        return value
    if not isinstance(value, list) or len(value) != 3:
        raise Error(f"{name}: {value!r} is not a point; give x, y and z, or a targetname")
    return [number(name, part) for part in value]


def listed(value: Any) -> list[Any]:
    """A lone name stands for a list of one."""
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)


def check_keywords(given: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in (name for name in given if name not in known):
        nearest = difflib.get_close_matches(name, known, 1, 0)[0]
        raise Error(f"unknown keyword `{name}`; the nearest is `{nearest}`; the choices are {', '.join(known)}")


def anchored(path: Any) -> Any:
    """A file's whole path, so that a pickle finds it from any folder."""
    is_file = isinstance(path, str | os.PathLike) and os.path.splitext(path)[1] and os.path.isfile(path)
    return os.path.abspath(path) if is_file else path
