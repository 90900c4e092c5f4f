"""Maps, and planning on them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._values import FilePath, Point, Record, check_keywords, listed, number, plain, point, whole


@dataclass(frozen=True)
class Tradeoff:
    """A route, and the risk weight at which it was planned."""

    points: NDArray[np.float64]
    """The feet, a row for each point from the start to the goal."""
    postures: list[str]
    pauses_s: list[float]
    length_m: float
    time_s: float
    forecast: float
    """The predicted chance of being hit."""
    forecast_time_s: float
    risk: float


@dataclass(frozen=True)
class Route(Tradeoff):
    planner: str
    hit_probability: float
    """The thesis's total over checkpoints."""
    checkpoints: list[Record]
    crossings: list[Record]
    """Each jump, ladder, lift and so on, with its ``action`` and where it is ``at``."""
    frontier: list[Tradeoff] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    is_partial: bool = False
    """Whether it ends short of the goal."""


class Agent(TypedDict, total=False):
    """The agent that a navmesh is built for. What is left out is as for a human."""

    radius_m: float
    height_m: float
    crouch_height_m: float
    step_m: float
    slope_deg: float
    climb_m: float
    drop_m: float
    leap_m: float
    climbs_ladders: bool
    swims: bool


class Armed(NamedTuple):
    """An enemy with a weapon of its own. ``at`` is whatever its list would otherwise hold."""

    at: Any
    weapon: str


class Conditions(TypedDict, total=False):
    """What a route is planned against, besides the enemies who stand still."""

    enemies_near: Iterable[tuple[Point, float] | Armed]
    """Each is anywhere within a walk of so many metres from a point."""
    patrols: Iterable[Iterable[Point] | Armed]
    """Each walks round by some points."""
    smoke: Iterable[tuple[Point, float]]
    """Clouds, each with its radius in metres."""
    open_doors: Iterable[Point]
    """A point at each, or ``"all"``."""
    barricades: Iterable[tuple[Point, Point]]
    vehicles: Iterable[tuple[Point, float]]
    """Vans, each with the degrees that it is turned from east towards north."""
    locked_doors: Iterable[Point]
    weapons: FilePath
    """A file that changes or adds weapons."""


def _post(name: str, at: Any) -> Any:
    """Where one entry of ``enemies``, ``enemies_near`` or ``patrols`` is."""
    if name == "enemies":
        return point(name, at)
    parts = listed(at)
    if len(parts) < 2 or (name == "enemies_near" and len(parts) > 2):
        shape = "a list of points" if name == "patrols" else "a point and a distance"
        raise _native.Error(f"{name}: each must be {shape}, and {at!r} is not")
    return (
        [point(name, stop) for stop in parts] if name == "patrols" else [point(name, parts[0]), number(name, parts[1])]
    )


def _conditions(enemies: Iterable[Point | Armed], weapon: str, others: Conditions) -> tuple[Record, FilePath | None]:
    check_keywords(others, Conditions.__annotations__)
    given: Record = {"enemies": enemies, **others}
    weapons = given.pop("weapons", None)
    _native.check_weapon(weapon, weapons)
    given = {name: [items] if isinstance(items, Armed) else listed(items) for name, items in given.items()}
    for name in {"enemies", "enemies_near", "patrols"} & given.keys():
        armed = (each if isinstance(each, Armed) else Armed(each, weapon) for each in given[name])
        given[name] = [{"at": _post(name, each.at), "weapon": each.weapon} for each in armed]
    return plain(given), weapons


def _sides(team: str, friends: Iterable[Point], enemies: Iterable[Point]) -> Record:
    sides = {"friends": friends, "enemies": enemies}
    return {"team": team, **{name: [point(name, at) for at in listed(points)] for name, points in sides.items()}}


def _output(to: FilePath, force: bool, *inputs: FilePath | None) -> Record:
    return {"path": os.fspath(to), "force": force, "inputs": [os.fspath(path) for path in inputs if path]}


def _with_array(route: Record) -> Record:
    return {**route, "points": np.array(route["points"])}


class Map:
    """A map file, ``FILE.pk3:NAME``, or a built-in name such as ``harbour``. Space is in metres with Z up."""

    def __init__(
        self, source: FilePath, units_per_metre: float | None = None, up: str | None = None, agent: Agent | None = None
    ) -> None:
        self.source = os.fspath(source)
        self._map = _native.Map(self.source, None, units_per_metre, up, plain(agent))
        self.warnings = self._map.warnings()

    @classmethod
    def generate(cls, to: FilePath, size_m: float, style: str = "market", seed: int = 1, force: bool = False) -> "Map":
        """Writes a random city as a ``.map`` file, and loads it. ``force`` replaces a file of yours."""
        _native.generate(style.lower(), size_m, whole("seed", seed), _output(to, force))
        return cls(to)

    def export(self, to: FilePath, force: bool = False) -> None:
        """Writes areas as ``.xml``, solid faces as ``.obj`` or a plan view as ``.svg``."""
        self._map.export(_output(to, force, self.source))

    def bake(self, to: FilePath, force: bool = False) -> None:
        """Writes a ``.nav`` file: the map with all that is derived from it, which opens at once."""
        self._map.bake(_output(to, force, self.source))

    def place(self, point: Point) -> NDArray[np.float64]:
        """Where a body would stand. The error for a point on no floor says why."""
        return np.array(self._map.place(plain(point)))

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
        enemies: Iterable[Point | Armed] = (),
        weapon: str = "rifle",
        risk: float = 10,
        *,
        max_length_ratio: float | None = None,
        frontier: bool = False,
        words: bool = False,
        avoid: Iterable[str] = (),
        costs: Mapping[str, float] | None = None,
        partial: bool = False,
        checkpoint_m: float = 1,
        grid_m: float = 1,
        refinements: int = 400,
        **conditions: Unpack[Conditions],
    ) -> Route | None:
        """As ``defilade plan``, with the same default planner. ``None`` where no way leads to the goal."""
        against, weapons = _conditions(enemies, weapon, conditions)
        request = {
            "planner": planner,
            "max_length_ratio": max_length_ratio,
            "frontier": frontier,
            "words": words,
            "avoid": listed(avoid),
            "partial": partial,
            "settings": {
                "risk_vs_time": number("risk", risk),
                "checkpoint_m": checkpoint_m,
                "grid_m": grid_m,
                "refinements": refinements,
            },
            "conditions": against,
        }
        # A cost may be infinite, which no other number may.
        request = {**plain(request), "costs": {name: float(cost) for name, cost in (costs or {}).items()}}
        found = self._map.plan([point("start", start), point("goal", goal)], request, weapons)
        if found is None:
            return None
        tradeoffs = [Tradeoff(**_with_array(route)) for route in found.pop("frontier", [])]
        return Route(**_with_array(found), frontier=tradeoffs)

    def exposure(
        self,
        enemies: Iterable[Point | Armed] = (),
        weapon: str = "rifle",
        cell_m: float = 0.5,
        **conditions: Unpack[Conditions],
    ) -> NDArray[np.float64]:
        """A row for each cell of the ground: x, y, z, and the expected hits a second when running and crouching."""
        return np.array(self._map.exposure(*_conditions(enemies, weapon, conditions), cell_m)).reshape(-1, 5)

    def export_exposure(
        self,
        to: FilePath,
        enemies: Iterable[Point | Armed] = (),
        weapon: str = "rifle",
        cell_m: float = 0.5,
        force: bool = False,
        **conditions: Unpack[Conditions],
    ) -> None:
        """Writes :meth:`exposure` as an ``.svg`` picture or a ``.csv`` table."""
        against, weapons = _conditions(enemies, weapon, conditions)
        self._map.export_exposure(against, weapons, cell_m, _output(to, force, self.source, weapons))

    def regions(self, friends: Iterable[Point] = (), enemies: Iterable[Point] = (), team: str = "blue") -> Record:
        """Quartz's ``regions``, the ``points`` of its visibility graph and the tagged ``spots``."""
        return self._map.regions(_sides(team, friends, enemies))

    def export_regions(
        self,
        to: FilePath,
        friends: Iterable[Point] = (),
        enemies: Iterable[Point] = (),
        team: str = "blue",
        level: int = 0,
        storey: int = 0,
        force: bool = False,
    ) -> None:
        """Draws the regions of one level as an ``.svg`` picture. Level 0 is the base."""
        sides = _sides(team, friends, enemies)
        self._map.export_regions(sides, whole("level", level), whole("storey", storey), _output(to, force, self.source))

    def check(self, walk: int = 0, seed: int = 1) -> Record:
        """As ``defilade map check``: counts, and ``problems``. ``walk`` sends a simulated body on so many trips."""
        return self._map.check(whole("walk", walk), whole("seed", seed))
