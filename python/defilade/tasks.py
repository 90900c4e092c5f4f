"""The built-in tasks, and the keywords that every environment takes."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import gymnasium

from . import _native
from ._values import FilePath, Record, anchored, check_keywords, listed, plain

TASKS = tuple(_native.TASKS)
SUITE = tuple(task for task in TASKS if task.endswith("-v2"))
"""The graded tasks, from the easiest."""
TERMS = tuple(_native.TERMS)
"""What a reward can be made of. Each counts what happened in one step."""
LABELS = tuple(_native.LABELS)
ACTIONS = ("forward", "left", "turn_left", "turn_up", "fire", "crouch", "jump", "use")
"""The controls of the ``-v1`` tasks. Any environment has its own as ``action_names``."""

Task = FilePath | Mapping[str, Any]
"""A built-in name, a TOML file, a recording, or a dictionary of what such a file would hold."""
Observation = Any
"""An array, or a dictionary of arrays."""
Policy = Callable[[Observation], Any]
"""It is given observations with a row for each of some agents, and gives a row of actions."""
Opponent = str | Policy


class Terms(dict[str, float]):
    """One agent's terms in one step, as a reward function gets them. The truth is fetched only if it is asked for."""

    def __init__(self, values: Sequence[float], agent: str, truth: Callable[[bool], list[Record]]) -> None:
        super().__init__(zip(TERMS, values, strict=True))
        self.agent = agent
        self._truth = truth

    @property
    def events(self) -> list[Record]:
        """Everything that happened in the step, to anybody."""
        return self._truth(False)

    @property
    def bodies(self) -> list[Record]:
        """Every body as it really is, by id."""
        return self._truth(True)


Reward = Mapping[str, float] | Callable[[Terms], float]


@dataclass(frozen=True)
class Options:
    """What every environment takes by keyword. Those from ``observe`` to ``team_reward`` override the task's table."""

    observe: str | Sequence[str] | None = None
    """A list of parts gives a dictionary of them, and one name gives that array alone."""
    vector: Sequence[str] | None = None
    slots: Mapping[str, int] | None = None
    rays: int | None = None
    image: tuple[int, int] | None = None
    """The width and height."""
    actions: str | None = None
    """``continuous``, ``discrete``, ``multi_discrete`` or ``macro``."""
    controls: Sequence[str] | None = None
    human_limits: bool | None = None
    frame_skip: int | None = None
    """How many ticks a step lasts. A tick is a sixtieth of a second."""
    radio: Sequence[str] | None = None
    reward: Reward | None = None
    """Weights for the terms, or a function of them."""
    team_reward: float | None = None
    """The share of a reward that is the mean of the team's learners."""

    maps: FilePath | Sequence[FilePath] | None = None
    """``train``, the held-out ``test``, or any maps. Each episode draws one."""
    opponents: Opponent | Sequence[Opponent] | None = None
    """A brain, a policy, or a pool of them from which each episode draws one. A list may grow, unlike a tuple."""
    teammates: str | None = None
    """The brain of the first team, which is also what demonstrates."""
    scenario: FilePath | None = None
    """Any scenario, in place of the task's own. The task then gives only the spaces and the reward."""
    settings: Mapping[str, Any] | None = None
    """Changes to the scenario, as with ``--set``."""
    record: FilePath | None = None
    """A folder, which gets a recording of each episode."""
    render_mode: str | None = None
    """With ``rgb_array``, ``render()`` gives the learner's view in colour."""
    render_view: str = "eyes"
    """Or ``top_down``."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Options":
        check_keywords(keywords, [field.name for field in fields(cls)])
        options = cls(**keywords)
        if options.render_mode not in (None, "rgb_array"):
            raise _native.Error("render_mode: there is only 'rgb_array'")
        if options.render_view not in ("eyes", "top_down"):
            raise _native.Error("render_view: give 'eyes' or 'top_down'")
        if not (options.reward is None or isinstance(options.reward, Mapping) or callable(options.reward)):
            raise _native.Error("reward: give weights, such as {'won': 1}, or a function of the terms")
        if not options.pool() or not all(it is None or isinstance(it, str) or callable(it) for it in options.pool()):
            raise _native.Error("opponents: give a brain's name, a policy, or a list of them")
        return replace(
            options,
            scenario=anchored(options.scenario),
            maps=None if options.maps is None else [anchored(name) for name in listed(options.maps)],
            record=None if options.record is None else os.path.abspath(options.record),
        )

    def pool(self) -> Sequence[Opponent | None]:
        is_pool = isinstance(self.opponents, Sequence) and not isinstance(self.opponents, str)
        return self.opponents if is_pool else [self.opponents]  # type: ignore[return-value, list-item]

    def request(self, task: Task) -> Record:
        """The native settings, without the agents and the opponents."""
        names = [field.name for field in fields(self)]
        table = {name: getattr(self, name) for name in names[: names.index("maps")]}
        changes = {f"task.{name}": value for name, value in table.items() if not (value is None or callable(value))}
        changes |= {} if self.maps is None else {"maps": self.maps}
        for key in changes.keys() & (self.settings or {}).keys():
            raise _native.Error(f"settings: `{key}` is also given as `{key.removeprefix('task.')}=`; keep one of them")
        source = {"task": "task", "table": task} if isinstance(task, Mapping) else {"task": anchored(task)}
        request = {"scenario": self.scenario, "teammates": self.teammates, "keeps_events": callable(self.reward)}
        return dict(plain(source | request | {"changes": dict(self.settings or {}) | changes}))


def register() -> None:
    entry_points = {"entry_point": "defilade.envs:Env", "vector_entry_point": "defilade.envs:VectorEnv"}
    for task in TASKS:
        gymnasium.register(f"defilade/{task.capitalize()}", kwargs={"task": task}, **entry_points)  # type: ignore[arg-type]
    gymnasium.register("defilade/Task", **entry_points)  # type: ignore[arg-type]
