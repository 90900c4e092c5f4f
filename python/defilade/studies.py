"""Trials, leagues and series of matches, as lists of records that ``pandas.DataFrame`` takes."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from . import _native
from ._spaces import Spaces
from ._values import FilePath, Record, check_keywords, number, plain, whole
from .tasks import Options, Policy, Task


class Case(NamedTuple):
    """One journey to plan."""

    number: int
    start: list[float]
    goal: list[float]
    enemies: list[list[float]]
    weapons: list[str]
    """One for each enemy."""


class Step(NamedTuple):
    """A point of a way, with whether to crouch on the way to it and how long to wait there."""

    feet: Iterable[float]
    crouches: bool = False
    pause_s: float = 0.0


Planner = Callable[[Case], Iterable[Step | Iterable[float]]]
"""Gives the way from the start to the goal, both included. It may be called from several threads."""


class TrialOptions(TypedDict, total=False):
    """The flags of ``defilade trial``. A list may also be given as the flag takes it, such as ``"shortest,grid"``."""

    study: Literal["routes", "thesis", "crowd", "tactics", "forage"]
    cases: int
    runs: int
    seed: int
    enemies: int
    weapon: str
    weapons: FilePath
    planners: Iterable[str]
    risk: float
    checkpoint_m: float
    grid_m: float
    refinements: int
    routes: Mapping[str, FilePath] | Iterable[str]
    """Files of your own routes by name, or each as ``"NAME=FILE"``."""
    export_cases: FilePath
    civilians: Iterable[int] | int
    tactics: Iterable[str]
    briefing: Literal["starts", "everything"]
    units_per_metre: float
    up: str
    out: FilePath
    restart: bool
    force: bool
    shard: str
    merge: Iterable[FilePath]
    threads: int


class RunOptions(TypedDict, total=False):
    """The flags of ``defilade run``."""

    runs: int
    seed: int
    record: FilePath
    force: bool
    set: Iterable[str]
    weapons: FilePath
    units_per_metre: float
    up: str
    threads: int


class LeagueOptions(TypedDict, total=False):
    """The flags of ``defilade league``."""

    maps: Iterable[FilePath] | FilePath
    task: FilePath
    seeds: int
    seed: int
    time_s: float
    set: Iterable[str]
    ablate: Iterable[str]
    out: FilePath
    restart: bool
    force: bool
    shard: str
    threads: int


def _given(options: Mapping[str, Any]) -> Record:
    return {name: plain(value, name) for name, value in options.items() if value is not None}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _trial_request(map: FilePath, options: Record) -> Record:
    request = {"map": plain(map), **options}
    for name in {"planners", "tactics", "civilians"} & request.keys():
        request[name] = request[name].split(",") if isinstance(request[name], str) else _listed(request[name])
    if "civilians" in request:
        request["civilians"] = [int(count) if str(count).isdigit() else count for count in request["civilians"]]
    if "merge" in request:
        request["merge"] = _listed(request["merge"])
    if isinstance(routes := request.get("routes"), dict):
        request["routes"] = list(routes.items())
    elif routes is not None:
        request["routes"] = [named.split("=", 1) for named in _listed(routes)]
    if "risk" in request:
        number("risk", request["risk"])
    keys = {"risk": "risk_vs_time", "checkpoint_m": "checkpoint_m", "grid_m": "grid_m", "refinements": "refinements"}
    settings = {key: request.pop(name) for name, key in keys.items() if name in request}
    return {"settings": settings, **request}


def _adapted(planner: Planner) -> Callable[..., object]:
    def plan(number: int, start: list[float], goal: list[float], enemies: list[tuple[list[float], str]]) -> object:
        way = planner(Case(number, start, goal, [feet for feet, _ in enemies], [weapon for _, weapon in enemies]))
        steps = (step if isinstance(step, Step) else Step(step) for step in way)
        return [([float(part) for part in feet], bool(crouches), pause_s) for feet, crouches, pause_s in steps]

    return plan


def trial_by_case(
    map: FilePath, own: Mapping[str, Planner] | None, options: Mapping[str, Any]
) -> dict[int, list[Record]]:
    """The rows of each case, by its number."""
    if own and options.get("study") not in (None, "routes", "thesis"):
        raise _native.Error(f"own: the {options['study']} study takes no planners")
    check_keywords(options, TrialOptions.__annotations__)
    given = _given(options)
    threads = whole("threads", given.pop("threads", 0))
    planners = [(name, _adapted(planner)) for name, planner in (own or {}).items()]
    results, cases = _native.trial(_trial_request(map, given), planners, threads)
    rows = results.get("rows", [])
    size = len(rows) // max(len(cases), 1)
    return {case: rows[index * size : (index + 1) * size] for index, case in enumerate(cases)}


def trial(
    map: FilePath = "harbour", *, own: Mapping[str, Planner] | None = None, **options: Unpack[TrialOptions]
) -> list[Record]:
    """The rows of ``defilade trial``, whose flags it takes: ``trial("market", cases=20, planners=["grid"])``.

    ``own`` are planners of your own, by name, to run on the same cases and seeds. With ``out``, a study resumes
    only if they still give the routes that the folder holds; ``restart=True`` runs it all again.
    """
    return [row for rows in trial_by_case(map, own, options).values() for row in rows]


def run(
    scenario: FilePath, *, settings: Mapping[str, Any] | None = None, **options: Unpack[RunOptions]
) -> list[Record]:
    """The runs of ``defilade run``: ``run("skirmish", runs=100, settings={"teams.blue.count": 5})``."""
    check_keywords(options, RunOptions.__annotations__)
    request = _given(options)
    threads = whole("threads", request.pop("threads", 0))
    played = {
        "scenario": plain(scenario),
        "settings": plain(settings or {}),
        "set": _listed(request.pop("set", [])),
        "weapons": request.pop("weapons", None),
        "units_per_metre": request.pop("units_per_metre", None),
        "up": request.pop("up", None),
    }
    return list(_native.run({"scenario": played, **request}, threads)["runs"])


class Entrant:
    """A policy for a league, with the task and the keywords that it was trained with."""

    def __init__(self, policy: Policy, task: Task, **options: Any) -> None:
        self._policy, chosen = policy, Options.of(options)
        self.task = _native.Task(chosen.request(task))
        self._spaces = Spaces(self.task, chosen)

    def __call__(self, agents: int, arrays: list[Any]) -> Any:
        actions = self._policy(self._spaces.observations(arrays, (agents,)))
        return self._spaces.numbers(actions, (agents,)).ravel().tolist()


def league(
    *entrants: str,
    programs: Mapping[str, str] | None = None,
    policies: Mapping[str, Policy | Entrant] | None = None,
    **options: Unpack[LeagueOptions],
) -> Record:
    """The ``ratings``, ``pairs``, ``ablation`` and ``rows`` of ``defilade league``: ``league("soldier", "militia")``.

    ``programs`` are the commands of outside programs, and ``policies`` are trained ones, by their entrants' names.
    A policy that is no :class:`Entrant` has the spaces of the league's ``task``.
    """
    check_keywords(options, LeagueOptions.__annotations__)
    request = _given(options)
    threads = whole("threads", request.pop("threads", 0))
    request |= {name: _listed(request[name]) for name in {"maps", "set", "ablate"} & request.keys()}
    commands = [f"{name}={command}" for name, command in (programs or {}).items()]
    trained: list[tuple[str, _native.Task, Callable[..., object]]] = []
    for name, policy in (policies or {}).items():
        if not isinstance(policy, Entrant):
            if "task" not in request:
                raise _native.Error(f"policies: give the league a `task`, or give {name!r} as an Entrant")
            policy = Entrant(policy, request["task"])
        trained.append((name, policy.task, policy))
    return _native.league({"entrants": list(entrants), **request}, commands, trained, threads)
