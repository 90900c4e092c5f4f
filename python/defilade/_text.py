"""Python values as the native side reads them."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

Record = dict[str, Any]
FilePath = str | os.PathLike[str]
Point = str | Iterable[float]
"""The feet in metres, or an entity's targetname."""


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"{type(value).__name__} cannot be sent as JSON")


def as_json(value: Any) -> str:
    """NumPy's arrays and numbers are taken too."""
    return json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False, separators=(",", ":"))


def point_text(point: Point) -> str:
    return point if isinstance(point, str) else ",".join(repr(float(part)) for part in point)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{as_json(key)}={_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_toml, value)) + "]"
    return as_json(value)


def changes(settings: Mapping[str, Any] | None) -> list[str]:
    """As ``--set`` takes them."""
    return [f"{key}={_toml(value)}" for key, value in (settings or {}).items()]
