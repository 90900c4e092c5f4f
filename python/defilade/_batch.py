"""Episodes of one task that step together. Every array has an axis of episodes, and then one of learners."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._spaces import Spaces, taken
from ._values import Record, check_keywords, number, plain, whole
from .tasks import TERMS, Observation, Options, Task, Terms

RENDER_SIZE = (320, 240)
ACTION, DEMONSTRATION, BRAIN = range(3)
"""What drives an agent in a step."""
RESET_OPTIONS = ("maps", "opponents", "teammates", "settings", "recording")
_IN_PLAY, _TERMINATED, _TRUNCATED, _REWARD, _ACTION = range(len(TERMS), len(TERMS) + 5)
_WON = TERMS.index("won")
_MAX_VARIANTS = 64


@dataclass(frozen=True)
class Snapshot:
    """Episodes at one step. It pickles, and any environment of the same task and agents can restore it."""

    episodes: tuple[_native.Saved, ...]
    opponents: tuple[int, ...]
    """Which of the pool each episode plays against."""
    generators: tuple[np.random.Generator, ...] = ()
    """Those that a vector draws its next seeds from."""


@dataclass(slots=True)
class Steps:
    """What one step, reset or restore brought."""

    observations: Observation
    masks: NDArray[np.int8]
    results: NDArray[np.float64]
    spaces: Spaces

    def rewards(self) -> NDArray[np.float64]:
        return self.results[..., _REWARD].copy()

    def ends(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Whether each episode is terminated, and truncated."""
        return self.results[:, 0, _TERMINATED] > 0, self.results[:, 0, _TRUNCATED] > 0

    def _info(self, index: Any, columns: Any, actions: Any) -> dict[str, Any]:
        return {
            "terms": dict(zip(TERMS, columns, strict=False)),
            "action": actions,
            self.spaces.mask_key: self.masks[index],
            "in_play": columns[_IN_PLAY] > 0,
            "is_success": columns[_WON] > 0,
        }

    def infos(self, index: Any) -> dict[str, Any]:
        """Of several learners, as arrays."""
        rows = self.results[index]
        actions = (
            rows[..., _ACTION:].astype(self.spaces.action_dtype).reshape(rows.shape[:-1] + self.spaces.action_shape)
        )
        return self._info(index, np.moveaxis(rows, -1, 0), actions)

    def of(self, learner: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Of one learner of the first episode. A list is quicker than NumPy at so few numbers."""
        row, spaces = self.results[0, learner].tolist(), self.spaces
        action = np.array(row[_ACTION:], spaces.action_dtype) if spaces.action_shape else np.int64(row[_ACTION])
        ends = row[_TERMINATED] > 0, row[_TRUNCATED] > 0
        return taken(self.observations, (0, learner)), row[_REWARD], *ends, self._info((0, learner), row, action)

    def replace_episodes(self, indices: list[int], others: "Steps") -> None:
        """Takes what some episodes now observe and can do from others."""
        own, new = (
            it.observations if isinstance(it.observations, dict) else {"": it.observations} for it in (self, others)
        )
        for name, array in own.items():
            array[indices] = new[name][indices]
        self.masks[indices] = others.masks[indices]
        self.results[indices, :, _IN_PLAY] = others.results[indices, :, _IN_PLAY]


class Batch:
    def __init__(
        self, task: Task, agents: Iterable[str], is_single: bool, count: int, threads: int, options: Options
    ) -> None:
        self._request = options.request(task) | {"agents": list(agents), "is_single": is_single}
        self._request["has_rivals"] = isinstance(options.opponents, list) or any(map(callable, options.pool()))
        self.count, self._threads, self.options = count, whole("threads", threads), options
        self._chosen = [options] * count
        """The options of each episode's next start."""
        self._recordings: list[str | None] = [None] * count
        self._load()

    def _load(self) -> None:
        self._variants: dict[str, _native.Task] = {}
        self.task = self._task(self.options, self.options.pool()[0], None)
        self.spaces = Spaces(self.task, self.options)
        members, learners = self.task.members()
        self.names, self._agents = [name for name, _ in members[:learners]], len(members)
        self._check_pool(self.options, None)
        teams = np.array([team for _, team in members[:learners]])
        mates, share = (teams[:, None] == teams).astype(float), self.spaces.description["team_reward"]
        self._mix = (1 - share) * np.eye(learners) + share * mates / mates.sum(0) if share and learners > 1 else None
        self.native = _native.Batch(self.task, self.count, self._threads, self.options.record)
        self._opponents = [0] * self.count
        self._rival_observations: Observation = None
        self.are_over = [False] * self.count
        self.has_begun = False
        self.masks: NDArray[np.int8] = np.zeros((self.count, learners, 0), np.int8)

    def __getstate__(self) -> Record:
        kept = {
            name: vars(self)[name] for name in ("_request", "count", "_threads", "options", "_chosen", "_recordings")
        }
        return kept | {"snapshot": self.snapshot() if self.has_begun else None}

    def __setstate__(self, state: Record) -> None:
        vars(self).update(state)
        snapshot = vars(self).pop("snapshot")
        self._load()
        if snapshot:
            self.restore(snapshot, [None] * self.count, False)

    def _task(self, options: Options, opponent: object, recording: str | None) -> _native.Task:
        """The task with an episode's own options. Those that were used lately stay loaded."""
        request = self._request | {"opponents": opponent if isinstance(opponent, str) else None}
        if options is not self.options:
            request |= {key: options.request("")[key] for key in ("changes", "teammates")}
        request |= {} if recording is None else {"task": recording}
        key = json.dumps(request)
        task = self._variants.pop(key, None)
        if task is None:
            try:
                task = _native.Task(request)
            except _native.Error as error:
                # The keywords reach the task as settings.
                raise _native.Error(str(error).replace("the option `settings` task.", "")) from None
            if self._variants:
                self._check_variant(task, recording)
        self._variants[key] = task
        if len(self._variants) > _MAX_VARIANTS:
            del self._variants[next(iter(self._variants))]
        return task

    def _check_variant(self, task: _native.Task, recording: str | None) -> None:
        ignored: Record = {"phrases": []} if recording else {}
        own, other = (len(it.members()[0]) if recording else it.members() for it in (self.task, task))
        if task.describe() | ignored != self.task.describe() | ignored:
            raise _native.Error(f"{recording or 'options'}: the spaces or the reward would differ from the first ones")
        if own != other:
            raise _native.Error(f"{recording or 'options'}: other bodies would take actions than at first")

    def _check_pool(self, options: Options, recording: str | None) -> None:
        for opponent in options.pool():
            if callable(opponent) and not self._request["has_rivals"]:
                raise _native.Error("opponents: there can be a policy only if the constructor had one, or a list")
            self._task(options, opponent, recording)

    def choose(self, indices: Iterable[int], given: Mapping[str, Any] | None, own: Sequence[str] = ()) -> None:
        """Takes the options of a reset. Each holds for these episodes until it is given again."""
        try:
            check_keywords(given or {}, [*RESET_OPTIONS, *own])
        except _native.Error as error:
            raise _native.Error(f"options: {error}") from None
        given = {key: value for key, value in (given or {}).items() if key not in own}
        settings = given.pop("settings", {})
        recording = plain(given.pop("recording", None))
        if recording is not None and not str(self._request["task"]).lower().endswith(".replay"):
            raise _native.Error("options: only an environment of a recording can go to another")
        for index in indices if given or recording or settings != {} else ():
            merged = self.options.settings if settings is None else {**(self._chosen[index].settings or {}), **settings}
            chosen = Options.of(vars(replace(self._chosen[index], **given, settings=merged)))
            self._check_pool(chosen, recording or self._recordings[index])
            self._chosen[index], self._recordings[index] = chosen, recording or self._recordings[index]

    def _restart(self, index: int, seed: int) -> tuple[int, int, _native.Task]:
        options, seed = self._chosen[index], whole("seed", seed)
        pool = options.pool()
        self._opponents[index] = int(np.random.default_rng(seed).integers(len(pool))) if len(pool) > 1 else 0
        opponent = pool[self._opponents[index]]
        if callable(opponent) and not self._request["has_rivals"]:
            self._check_pool(options, None)
        return index, seed, self._task(options, opponent, self._recordings[index])

    def _with_rivals(self, numbers: NDArray[np.float64], drivers: bytes) -> tuple[NDArray[np.float64], bytes]:
        """Each policy is called once, for all the episodes that it plays."""
        learners, rivals = len(self.names), self._agents - len(self.names)
        numbers = np.concatenate([numbers, np.zeros((self.count, rivals, self.spaces.width))], 1)
        all_drivers = np.full((self.count, self._agents), BRAIN, np.uint8)
        all_drivers[:, :learners] = np.frombuffer(drivers, np.uint8).reshape(self.count, learners)
        played: dict[int, tuple[Any, list[int]]] = {}
        for index, (options, drawn) in enumerate(zip(self._chosen, self._opponents, strict=True)):
            opponent = options.pool()[drawn % len(options.pool())]
            if callable(opponent) and not self.are_over[index]:
                played.setdefault(id(opponent), (opponent, []))[1].append(index)
        for policy, indices in played.values():
            rows = np.repeat(indices, rivals), np.tile(np.arange(rivals), len(indices))
            actions = policy(taken(self._rival_observations, rows))
            numbers[indices, learners:] = self.spaces.numbers(actions, (len(indices), rivals))
            all_drivers[indices, learners:] = ACTION
        return numbers, all_drivers.tobytes()

    def _pay(self, results: NDArray[np.float64], restarted: Mapping[int, int]) -> None:
        """Puts a function's rewards in place of the weights', and shares them within each team."""
        if callable(reward := self.options.reward):
            for index in (index for index in range(self.count) if index not in restarted):
                truth, rows = cache(partial(self.native.truth, index)), results[index, :, : len(TERMS)].tolist()
                results[index, :, _REWARD] = [
                    number("reward", reward(Terms(*it, truth))) for it in zip(rows, self.names, strict=True)
                ]
        if self._mix is not None:
            results[..., _REWARD] = results[..., _REWARD] @ self._mix

    def advance(
        self,
        seeds: Mapping[int, int],
        actions: tuple[NDArray[np.float64], bytes] | None = None,
        observes_all: bool = True,
    ) -> Steps:
        """Each episode that has a seed begins anew. With actions, and what drives each learner, the others step."""
        learners, rows = len(self.names), (self.count, self._agents)
        if actions and self._agents > learners and self.has_begun:
            actions = self._with_rivals(*actions)
        elif actions and not self.has_begun:
            raise _native.Error("step: call reset() first")
        restarts = [self._restart(index, seed) for index, seed in seeds.items()]
        results, arrays, self.are_over = self.native.advance(
            actions and (actions[0].ravel(), actions[1]), restarts, observes_all
        )
        results, masks = results.reshape(*rows, -1), arrays[-1].view(np.int8).reshape(*rows, -1)
        observations = self.spaces.observations(arrays, rows)
        if self._agents > learners:
            self._keep_rivals(taken(observations, np.s_[:, learners:]), None if observes_all else list(seeds))
            own = np.s_[:, :learners]
            observations, results, masks = taken(observations, own), results[own], masks[own]
        self.has_begun = True
        if actions:
            self._pay(results, seeds)
        self.masks = masks
        return Steps(observations, masks, results, self.spaces)

    def _keep_rivals(self, observations: Observation, indices: list[int] | None) -> None:
        if indices is None:
            self._rival_observations = observations
        elif isinstance(observations, dict):
            for name, array in observations.items():
                self._rival_observations[name][indices] = array[indices]
        else:
            self._rival_observations[indices] = observations[indices]

    def render(self) -> NDArray[np.uint8]:
        pixels = self.native.render(RENDER_SIZE, self.options.render_view == "top_down")
        return pixels.reshape(self.count, len(self.names), *RENDER_SIZE[::-1], 3)

    def metadata(self) -> Record:
        return {"render_modes": ["rgb_array"], "render_fps": 60 / self.spaces.description["frame_skip"]}

    def states(self, size: int) -> NDArray[np.float32]:
        """An episode with fewer fighters than the task's own has zeros for the rest."""
        states = np.zeros((self.count, size), np.float32)
        for row, state in zip(states, self.native.states(), strict=True):
            if len(state) > size:
                raise _native.Error("state: the episode has too many fighters; make the environment with the most")
            row[: len(state)] = state
        return states

    def snapshot(self) -> Snapshot:
        return Snapshot(tuple(self.native.snapshot()), tuple(self._opponents))

    def restore(self, snapshot: Snapshot, seeds: Sequence[int | None], redraws_hidden: bool) -> Steps:
        """A snapshot of one episode is spread over all."""
        if not isinstance(snapshot, Snapshot) or len(snapshot.episodes) not in (1, self.count):
            raise _native.Error(f"snapshot: give one that snapshot() took, of 1 or {self.count} episodes")
        if redraws_hidden and None in seeds:
            raise _native.Error("redraw_hidden: it needs a seed")
        times = self.count // len(snapshot.episodes)
        seeds = [None if seed is None else whole("seed", seed) for seed in seeds]
        pairs = zip(snapshot.episodes * times, seeds, strict=True)
        self.native.restore([(saved, seed, seed if redraws_hidden else None) for saved, seed in pairs])
        self._opponents = list(snapshot.opponents * times)
        return self.advance({})


class Described:
    """What every environment tells of its spaces."""

    _batch: Batch

    @property
    def action_names(self) -> tuple[str, ...]:
        """Of an action's numbers; or of the actions, if each is one number."""
        return self._batch.spaces.action_names

    @property
    def layout(self) -> Mapping[str, slice]:
        """Where each part lies in ``vector``."""
        return self._batch.spaces.layout

    @property
    def columns(self) -> Mapping[str, tuple[str, ...]]:
        """The names of the numbers in one row of each of those parts."""
        return self._batch.spaces.columns

    @property
    def phrases(self) -> tuple[str, ...]:
        """What a learner can say."""
        return tuple(self._batch.spaces.description["phrases"])

    def close(self) -> None:
        """Marks any recordings as whole."""
        if hasattr(self, "_batch"):
            self._batch.native.close()


def next_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**63))
