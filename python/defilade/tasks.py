"""The versioned tasks, and what the environments over them share."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _native
from ._values import FilePath, plain

TERMS = tuple(_native.TERMS)
"""What a reward can be made of. Each counts what happened in one step."""
ACTIONS = ("forward", "left", "turn_left", "turn_up", "fire", "crouch", "jump", "use")
LABELS = tuple(_native.LABELS)
RENDER_METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 10}
_RENDER_SIZE = (320, 240)
_COLOURS = np.frombuffer(bytes.fromhex("a8c8e8 8a8578 d8cfbc 8b5a2b b08840 ffd700 2f7fe0 f07020 40b060"), np.uint8)

_FIGHTING = {"damage_dealt": 0.005, "damage_taken": -0.0025, "civilians_killed": -1.0, "won": 1.0, "lost": -1.0}
REWARDS: Mapping[str, Mapping[str, float]] = {
    "reach-v1": {"progress": 1.0, "damage_taken": -0.005, "won": 1.0},
    "duel-v1": _FIGHTING,
    "squad-v1": _FIGHTING,
    "forage-v1": {"items": 1.0},
}
"""Each task's usual weight for each term."""

Reward = Mapping[str, float] | Callable[[dict[str, float]], float]
Observation = Any
"""An array, or with an image a dictionary of arrays."""


def register() -> None:
    for task in REWARDS:
        gymnasium.register(
            f"defilade/{task.capitalize()}",
            entry_point="defilade.envs:Env",
            vector_entry_point="defilade.envs:VectorEnv",
            kwargs={"task": task},
        )


@dataclass(frozen=True)
class Options:
    """What every environment takes by keyword."""

    maps: FilePath | Sequence[FilePath] | None = None
    """``train`` (the default), the held-out ``test``, or any maps. Each episode draws one."""
    opponents: str | None = None
    """The enemy's brain in a fight; ``baseline`` by default."""
    teammates: str | None = None
    """The brain of the learner's side, which is also what demonstrates in a fight; ``soldier`` by default."""
    reward: Reward | None = None
    """Weights for the terms, or a function of them."""
    rays: int = 16
    image: tuple[int, int] | None = None
    """The width and height of a picture of depths and labels."""
    scenario: FilePath | None = None
    """Any scenario, in place of the task's own. The task then gives only the reward."""
    settings: Mapping[str, Any] | None = None
    """Changes to the scenario, as with ``--set``."""
    render_mode: str | None = None
    """With ``rgb_array``, ``render()`` gives the learner's view in colour."""

    def check(self, task: str) -> None:
        if task not in REWARDS:
            raise _native.Error(f"task: there is no {task!r}; the choices are {', '.join(REWARDS)}")
        if self.render_mode not in (None, *RENDER_METADATA["render_modes"]):
            raise _native.Error("render_mode: there is only 'rgb_array'")
        if not (self.reward is None or isinstance(self.reward, Mapping) or callable(self.reward)):
            raise _native.Error("reward: give weights, such as {'won': 1}, or a function of the terms")
        if self.rays < 0:
            raise _native.Error("rays: there cannot be fewer than 0")
        if self.image is not None and (np.shape(self.image) != (2,) or min(self.image) < 1):
            raise _native.Error("image: give a width and a height, each of 1 or more")
        unused = [] if REWARDS[task] is _FIGHTING else ["opponents", "teammates"]
        for key in ["maps", "opponents", "teammates"] if self.scenario else unused:
            if getattr(self, key) is not None:
                raise _native.Error(f"{key}: {self.scenario or task} has its own; change them with `settings`")


@dataclass(frozen=True)
class Steps:
    """What one step brought, with a row for each agent of each episode."""

    terms: NDArray[np.float64]
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    actions: NDArray[np.float32]

    def info(self, row: int) -> dict[str, Any]:
        return {"terms": dict(zip(TERMS, self.terms[row].tolist(), strict=True)), "action": self.actions[row]}


class Batch:
    """Episodes of one task."""

    def __init__(self, task: str, agents: Iterable[str], threads: int, options: Options) -> None:
        options.check(task)
        self._reward = REWARDS[task] if options.reward is None else options.reward
        weights = self._reward if isinstance(self._reward, Mapping) else {}
        for name in weights.keys() - TERMS:
            raise _native.Error(f"reward: there is no term {name!r}; the choices are {', '.join(TERMS)}")
        self._weights = np.array([weights.get(name, 0.0) for name in TERMS])
        maps = "train" if options.maps is None else options.maps
        settings = {
            "task": options.scenario or task,
            "is_scenario": options.scenario is not None,
            "maps": [maps] if isinstance(maps, str | os.PathLike) else maps,
            "agents": list(agents),
            "changes": options.settings or {},
            "opponents": "baseline" if options.opponents is None else options.opponents,
            "teammates": "soldier" if options.teammates is None else options.teammates,
            "rays": options.rays,
            "image": options.image,
        }
        self._shape = None if options.image is None else (options.image[1], options.image[0])
        self.native = _native.Batch(plain(settings), threads)
        self._features = self.native.features()

    def action_space(self) -> spaces.Box:
        return spaces.Box(-1.0, 1.0, (len(ACTIONS),), np.float32)

    def observation_space(self) -> spaces.Space[Observation]:
        vector = spaces.Box(-1.0, 1.0, (self._features,), np.float32)
        if self._shape is None:
            return vector
        depth, labels = (
            spaces.Box(0.0, 1.0, self._shape, np.float32),
            spaces.Box(0, len(LABELS) - 1, self._shape, np.uint8),
        )
        return spaces.Dict({"vector": vector, "depth": depth, "labels": labels})

    def observe(self) -> Observation:
        vector = self.native.observe().reshape(-1, self._features)
        if self._shape is None:
            return vector
        depth, labels = (pixels.reshape(-1, *self._shape) for pixels in self.native.draw(self._shape[::-1]))
        return {"vector": vector, "depth": depth, "labels": labels}

    def render(self) -> NDArray[np.uint8]:
        """For each row, the labels' colours, darker with depth."""
        depth, labels = (pixels.reshape(-1, *_RENDER_SIZE[::-1]) for pixels in self.native.draw(_RENDER_SIZE))
        light = np.where(labels == LABELS.index("nothing"), 1.0, 1.0 - 0.8 * np.sqrt(depth))
        return np.asarray(_COLOURS.reshape(-1, 3)[labels.astype(int)] * light[..., None], np.uint8)

    def step(self, actions: Any, driven: list[bool], restarts: Sequence[int | None] = ()) -> Steps:
        numbers = np.ascontiguousarray(actions, np.float32)
        if numbers.shape[-1:] != (len(ACTIONS),) or numbers.size != len(driven) * len(ACTIONS):
            raise _native.Error(f"action: give {len(ACTIONS)} numbers for each of {len(driven)}, not {numbers.shape}")
        rows = self.native.step(numbers.ravel(), driven, restarts).reshape(len(driven), -1)
        terms, ends = rows[:, : len(TERMS)], rows[:, len(TERMS) : len(TERMS) + 2] > 0
        if callable(self._reward):
            rewards = np.array([self._reward(dict(zip(TERMS, row, strict=True))) for row in terms.tolist()], float)
        else:
            rewards = terms @ self._weights
        return Steps(terms, rewards, ends[:, 0], ends[:, 1], rows[:, len(TERMS) + 2 :].astype(np.float32))


def one_learner(task: str, agent: str | None, threads: int, options: Options) -> Batch:
    batch = Batch(task, [agent] if agent else [], threads, options)
    if len(batch.native.names()) != 1:
        raise _native.Error(f"agent: {agent!r} is a team of several; name one member, or use ParallelEnv")
    return batch


def check_reset_options(options: Mapping[str, Any] | None, known: Iterable[str] = ()) -> None:
    for key in (options or {}).keys() - known:
        raise _native.Error(f"options: reset has no option {key!r}; give a task's settings to the constructor")


def row_of(observations: Observation, row: int) -> Observation:
    if isinstance(observations, dict):
        return {key: rows[row] for key, rows in observations.items()}
    return observations[row]


def next_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**63))
