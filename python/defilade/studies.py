"""Trials and series of matches, as lists of records that ``pandas.DataFrame`` takes."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from . import _native
from ._text import FilePath, Record, changes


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


def _flag(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if not isinstance(value, str) and isinstance(value, Iterable):
        if name in ("routes", "set", "merge", "weapons"):
            return [f"{flag}={each}" for each in value]
        value = ",".join(map(str, value))
    return [f"{flag}={value}"]


def _adapted(planner: Planner) -> Callable[..., object]:
    def plan(number: int, start: list[float], goal: list[float], enemies: list[tuple[list[float], str]]) -> object:
        way = planner(Case(number, start, goal, [feet for feet, _ in enemies], [weapon for _, weapon in enemies]))
        steps = (step if isinstance(step, Step) else Step(step) for step in way)
        return [([float(part) for part in feet], bool(crouches), pause_s) for feet, crouches, pause_s in steps]

    return plan


def answer(
    command: Sequence[str],
    flags: Mapping[str, Any],
    subject: FilePath | None = None,
    own: Mapping[str, Planner] | None = None,
) -> Record:
    """What a command prints with ``--json``. A flag's name has ``_`` for ``-``."""
    arguments = [*command, *(word for name, value in flags.items() for word in _flag(name, value))]
    arguments += [] if subject is None else ["--", os.fspath(subject)]
    planners = [(name, _adapted(planner)) for name, planner in (own or {}).items()]
    return dict(json.loads(_native.answer(arguments, planners)))


def trial(map: FilePath = "harbour", *, own: Mapping[str, Planner] | None = None, **flags: Any) -> list[Record]:
    """The rows of ``defilade trial``, whose flags it takes: ``trial("market", cases=20, planners=["grid"])``.

    ``own`` are planners of your own, by name, to run on the same cases and seeds. With ``out``, a study resumes
    only if they still give the routes that the folder holds; ``restart=True`` runs it all again.
    """
    if own and flags.get("study") not in (None, "routes", "thesis"):
        raise _native.Error(f"own: the {flags['study']} study takes no planners")
    return list(answer(["trial"], flags, None if flags.get("merge") else map, own).get("rows", []))


def run(scenario: FilePath, *, settings: Mapping[str, Any] | None = None, **flags: Any) -> list[Record]:
    """The runs of ``defilade run``: ``run("skirmish", runs=100, settings={"teams.blue.count": 5})``."""
    return list(answer(["run", *(f"--set={change}" for change in changes(settings))], flags, scenario)["runs"])
