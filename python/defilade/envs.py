"""The Gymnasium environment, and vectors of them that step in native threads."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from . import _native
from ._batch import ACTION, DEMONSTRATION, Batch, Described, Snapshot, Steps, next_seed
from ._spaces import taken
from ._values import listed
from .tasks import Observation, Options, Task

Info = dict[str, Any]
Transition = tuple[Observation, float, bool, bool, Info]
Transitions = tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Info]
Seeds = int | Sequence[int | None] | None


def _one_learner(task: Task, agent: str | None, count: int, threads: int, options: Options) -> Batch:
    batch = Batch(task, [agent] if agent else [], True, count, threads, options)
    if len(batch.names) != 1:
        raise _native.Error(f"agent: {agent!r} is a team of several; name one member, or use ParallelEnv")
    return batch


class Env(Described, gymnasium.Env[Observation, Any]):
    """One learner in a task. The keywords are those of :class:`tasks.Options`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, task: Task = "reach-v1", agent: str | None = None, **options: Any) -> None:
        self._batch = _one_learner(task, agent, 1, 1, Options.of(options))
        self.metadata = self._batch.metadata()
        self.render_mode = options.get("render_mode")
        self.action_space = self._batch.spaces.action_space()
        self.observation_space = self._batch.spaces.observation_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        """``maps``, ``opponents``, ``teammates`` and ``settings`` are options that hold until given again."""
        self._batch.choose([0], options)
        super().reset(seed=seed)
        observation, *_, info = self._batch.advance({0: next_seed(self.np_random) if seed is None else seed}).of(0)
        return observation, info

    def _step(self, action: Any, driver: int) -> Transition:
        return self._batch.advance({}, (self._batch.spaces.numbers(action, (1, 1)), bytes([driver]))).of(0)

    def step(self, action: Any) -> Transition:
        return self._step(action, ACTION)

    def demonstrate(self) -> Transition:
        """A step with the action that the body's built-in brain chooses, which is ``info["action"]``."""
        return self._step(np.zeros(self._batch.spaces.width), DEMONSTRATION)

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask as it now is, which is how ``MaskablePPO`` asks for it."""
        return np.asarray(self._batch.masks[0, 0] > 0)

    def render(self) -> Any:
        return self._batch.render()[0, 0] if self.render_mode else None

    @property
    def state_hash(self) -> str:
        return f"{self._batch.native.state_hashes()[0]:016x}"

    def snapshot(self) -> Snapshot:
        return self._batch.snapshot()

    def restore(self, snapshot: Snapshot, seed: int | None = None, redraw_hidden: bool = False) -> Observation:
        """A seed gives other luck. ``redraw_hidden`` also draws unseen enemies from the team's beliefs."""
        return self._batch.restore(snapshot, [seed], redraw_hidden).of(0)[0]


class _Vector(Described, gymnasium.vector.VectorEnv[Observation, Any, NDArray[Any]]):
    _learners: Any
    """What is taken of the axis of learners."""

    def _set_up(self, autoreset_mode: AutoresetMode | str) -> None:
        batch = self._batch
        self.num_envs, self.render_mode = batch.count, batch.options.render_mode
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            raise _native.Error(f"autoreset_mode: give one of {', '.join(it.value for it in AutoresetMode)}") from None
        self.metadata = batch.metadata() | {"autoreset_mode": self.autoreset_mode}
        self.action_space = batch_space(self.single_action_space, batch.count)
        self.observation_space = batch_space(self.single_observation_space, batch.count)
        self._generators = [seeding.np_random()[0] for _ in range(batch.count)]

    def _each(self, seed: Seeds) -> Sequence[int | None]:
        if not isinstance(seed, Iterable):
            return [None if seed is None else seed + index for index in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise _native.Error(f"seed: give one, or a list of {self.num_envs}")
        return seed

    def _seed_of(self, index: int, given: int | None = None) -> int:
        if given is None:
            return next_seed(self._generators[index])
        self._generators[index] = seeding.np_random(int(given))[0]
        return given

    def _seen(self, steps: Steps, is_news: NDArray[np.bool_]) -> tuple[Observation, Info]:
        """Gymnasium pairs each key of an info with one that says which episodes have it."""
        index = np.s_[:, self._learners]
        info = steps.infos(index)
        info["terms"] |= {f"_{name}": is_news for name in info["terms"]}
        info |= {f"_{name}": is_news for name in info} | {f"_{steps.spaces.mask_key}": np.ones(self.num_envs, bool)}
        return taken(steps.observations, index), info

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Observation, Info]:
        """The options are those of :meth:`Env.reset`. With ``reset_mask``, only some episodes begin anew."""
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise _native.Error(f"reset_mask: give {self.num_envs} booleans")
        indices, given = np.flatnonzero(mask).tolist(), self._each(seed)
        self._batch.choose(indices, options, ["reset_mask"])
        return self._seen(self._batch.advance({index: self._seed_of(index, given[index]) for index in indices}), mask)

    def _next_seeds(self) -> dict[int, int]:
        return {index: self._seed_of(index) for index, is_over in enumerate(self._batch.are_over) if is_over}

    def _step(self, actions: Any, driver: int) -> Transitions:
        batch, has_stepped = self._batch, ~np.array(self._batch.are_over)
        rows = self.num_envs, len(batch.names)
        numbers = batch.spaces.numbers(actions, rows)
        seeds = self._next_seeds() if self.autoreset_mode == AutoresetMode.NEXT_STEP else {}
        steps = batch.advance(seeds, (numbers, bytes([driver]) * (rows[0] * rows[1])))
        final: Info = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and any(batch.are_over):
            are_over, seeds = np.array(batch.are_over), self._next_seeds()
            observations, info = self._seen(replace(steps, masks=steps.masks.copy()), are_over)
            last = np.full(self.num_envs, None, object)
            for index in seeds:
                last[index] = copy.deepcopy(taken(observations, index))
            final = {"final_obs": last, "_final_obs": are_over, "final_info": info, "_final_info": are_over}
            steps.replace_episodes(list(seeds), batch.advance(seeds, observes_all=False))
            batch.masks = steps.masks
        observations, info = self._seen(steps, has_stepped)
        return observations, steps.rewards()[:, self._learners], *steps.ends(), info | final

    def step(self, actions: Any) -> Transitions:
        return self._step(actions, ACTION)

    def demonstrate(self) -> Transitions:
        """As :meth:`Env.demonstrate`."""
        return self._step(np.zeros((self.num_envs, len(self._batch.names), self._batch.spaces.width)), DEMONSTRATION)

    def action_masks(self) -> NDArray[np.bool_]:
        """The masks as they now are, after a restore too."""
        return self._batch.masks[:, self._learners] > 0

    def render(self) -> Any:
        """For each episode, its learners' views side by side."""
        return tuple(np.hstack(tuple(views)) for views in self._batch.render()) if self.render_mode else None

    @property
    def state_hashes(self) -> list[str]:
        return [f"{number:016x}" for number in self._batch.native.state_hashes()]

    def snapshot(self) -> Snapshot:
        return replace(self._batch.snapshot(), generators=copy.deepcopy(tuple(self._generators)))

    def restore(self, snapshot: Snapshot, seed: Seeds = None, redraw_hidden: bool = False) -> Observation:
        """As :meth:`Env.restore`, with seeds as in a reset. A snapshot of one episode is spread over all of them."""
        steps = self._batch.restore(snapshot, self._each(seed), redraw_hidden)
        if len(snapshot.generators) == self.num_envs:
            self._generators = copy.deepcopy(list(snapshot.generators))
        return taken(steps.observations, np.s_[:, self._learners])

    def close(self, **keywords: Any) -> None:
        Described.close(self)
        self.closed = True


def _counted(num_envs: int) -> int:
    if not 1 <= num_envs <= 100_000:
        raise _native.Error("num_envs: there must be at least 1, and at most 100,000")
    return num_envs


class VectorEnv(_Vector):
    """Episodes that step together without the GIL. By default, one that has ended starts anew in the next step.

    With ``reset(seed=s)``, number ``i`` plays the episodes of an :class:`Env` that was reset with ``s + i``.
    """

    _learners = 0

    def __init__(
        self,
        num_envs: int,
        task: Task = "reach-v1",
        agent: str | None = None,
        threads: int = 0,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self._batch = _one_learner(task, agent, _counted(num_envs), threads, Options.of(options))
        self.single_action_space = self._batch.spaces.action_space()
        self.single_observation_space = self._batch.spaces.observation_space()
        self._set_up(autoreset_mode)


class ParallelVectorEnv(_Vector):
    """As :class:`VectorEnv`, with several learners in each episode, who are the second axis of every array.

    An episode ends for all of them at once, so ``terminated`` and ``truncated`` have only the first axis.
    """

    _learners = slice(None)

    def __init__(
        self,
        num_envs: int,
        task: Task = "squad-v2",
        agents: Iterable[str] | None = None,
        threads: int = 0,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self._batch = batch = Batch(task, listed(agents or []), False, _counted(num_envs), threads, Options.of(options))
        self.agents = batch.names
        self.agent_action_space = batch.spaces.action_space()
        self.agent_observation_space = batch.spaces.observation_space()
        self.single_action_space = batch_space(self.agent_action_space, len(self.agents))
        self.single_observation_space = batch_space(self.agent_observation_space, len(self.agents))
        self.state_space = gymnasium.spaces.Box(-1.0, 1.0, (batch.task.state_size(),), np.float32)
        self._set_up(autoreset_mode)

    def state(self) -> NDArray[np.float32]:
        """The true state of each episode, for a central critic."""
        return self._batch.states(self.state_space.shape[0])
