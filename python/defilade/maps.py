"""Maps, and planning on them."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._text import FilePath, Point, point_text
from .studies import answer


@dataclass(frozen=True)
class Route:
    points: NDArray[np.float64]
    """The feet, a row for each point from the start to the goal."""
    postures: list[str]
    pauses_s: list[float]
    length_m: float
    time_s: float
    hit_probability: float
    """The thesis's total over checkpoints."""
    forecast: float
    """The predicted chance of being hit."""


class Map:
    """A map file, ``FILE.pk3:NAME``, or ``harbour``, ``market`` or ``metro``. Space is in metres with Z up."""

    def __init__(self, source: FilePath, units_per_metre: float | None = None) -> None:
        self.source = os.fspath(source)
        self._units_per_metre = units_per_metre
        self._map = _native.Map(self.source, units_per_metre)
        self.warnings = self._map.warnings()

    @classmethod
    def generate(cls, to: FilePath, size_m: float, style: str = "market", seed: int = 1, force: bool = False) -> "Map":
        """Writes a random city as a ``.map`` file, and loads it. ``force`` replaces a file of yours."""
        answer(["map", "generate"], {"to": to, "size_m": size_m, "style": style, "seed": seed, "force": force})
        return cls(to)

    def export(self, to: FilePath, force: bool = False) -> None:
        """Writes areas as ``.xml``, solid faces as ``.obj`` or a plan view as ``.svg``."""
        answer(["map", "export"], {"to": to, "units_per_metre": self._units_per_metre, "force": force}, self.source)

    def place(self, point: Point) -> NDArray[np.float64]:
        """Where a body would stand. The error for a point on no floor says why."""
        return np.array(self._map.place(point_text(point)))

    def snap(self, point: Iterable[float]) -> NDArray[np.float64] | None:
        """The nearest place to stand within 1 m sideways, 0.6 m up or 2 m down."""
        feet = self._map.snap(list(point))
        return None if feet is None else np.array(feet)

    def has_line_of_sight(self, start: Iterable[float], end: Iterable[float]) -> bool:
        """Between exactly these points: eyes are 1.6 m above the feet."""
        return self._map.has_line_of_sight(list(start), list(end))

    def plan(
        self,
        start: Point,
        goal: Point,
        planner: str | None = None,
        enemies: Iterable[Point] = (),
        weapon: str = "rifle",
        risk: float = 10,
    ) -> Route | None:
        """``None`` where no way leads to the goal. The usual planner is ``shortest``, or with enemies ``grid``."""
        if isinstance(enemies, str):
            enemies = [enemies]
        threats = [(point_text(enemy), weapon) for enemy in enemies]
        planner = planner or ("grid" if threats else "shortest")
        found = json.loads(self._map.plan([point_text(start), point_text(goal)], planner, threats, risk))
        return None if found is None else Route(**{**found, "points": np.array(found["points"])})
