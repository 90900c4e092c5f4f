"""The Gymnasium environment, and a vector of them that steps in native threads."""

import copy
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _native
from .tasks import (
    ACTIONS,
    RENDER_METADATA,
    TERMS,
    Observation,
    Options,
    check_reset_options,
    next_seed,
    one_learner,
    row_of,
)

Info = dict[str, Any]
Transition = tuple[Observation, float, bool, bool, Info]
Transitions = tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Info]


class Env(gymnasium.Env[Observation, ArrayLike]):
    """One learner in a task. A step is a tenth of a second. The keywords are those of :class:`tasks.Options`."""

    metadata = RENDER_METADATA

    def __init__(self, task: str = "reach-v1", agent: str | None = None, **options: Any) -> None:
        self._batch = one_learner(task, agent, 1, Options(**options))
        self.render_mode = options.get("render_mode")
        self.action_space = self._batch.action_space()
        self.observation_space = self._batch.observation_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        check_reset_options(options)
        super().reset(seed=seed)
        self._batch.native.reset([next_seed(self.np_random) if seed is None else seed])
        return row_of(self._batch.observe(), 0), {}

    def _step(self, action: ArrayLike, is_driven: bool) -> Transition:
        steps = self._batch.step(action, [is_driven])
        ends = bool(steps.terminated[0]), bool(steps.truncated[0])
        return row_of(self._batch.observe(), 0), float(steps.rewards[0]), *ends, steps.info(0)

    def step(self, action: ArrayLike) -> Transition:
        return self._step(action, True)

    def demonstrate(self) -> Transition:
        """A step by the body's built-in brain. ``info["action"]`` is the action nearest to what it did."""
        return self._step(np.zeros(len(ACTIONS)), False)

    def render(self) -> Any:
        return self._batch.render()[0] if self.render_mode else None

    @property
    def state_hash(self) -> str:
        return f"{self._batch.native.state_hashes()[0]:016x}"

    def snapshot(self) -> _native.Saved:
        return self._batch.native.snapshot()

    def restore(self, snapshot: _native.Saved) -> Observation:
        self._batch.native.restore(snapshot)
        return row_of(self._batch.observe(), 0)


class VectorEnv(gymnasium.vector.VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """Episodes that step together without the GIL. One that has ended starts anew in the next step.

    With ``reset(seed=s)``, number ``i`` plays the episodes of an :class:`Env` that was reset with ``s + i``.
    """

    def __init__(
        self, num_envs: int, task: str = "reach-v1", agent: str | None = None, threads: int = 0, **options: Any
    ) -> None:
        if num_envs < 1:
            raise _native.Error("num_envs: there must be at least 1")
        self.metadata = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.render_mode = options.get("render_mode")
        self.num_envs = num_envs
        self._batch = one_learner(task, agent, threads, Options(**options))
        self.single_action_space = self._batch.action_space()
        self.single_observation_space = self._batch.observation_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._generators = [seeding.np_random()[0] for _ in range(num_envs)]
        self._is_over = [False] * num_envs

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """With ``options={"reset_mask": mask}``, only the episodes for which the mask is true begin anew."""
        check_reset_options(options, ["reset_mask"])
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise _native.Error(f"reset_mask: give {self.num_envs} booleans")
        indices = range(self.num_envs)
        given = seed if isinstance(seed, Sequence) else [None if seed is None else seed + index for index in indices]
        if len(given) != self.num_envs:
            raise _native.Error(f"seed: give one, or a list of {self.num_envs}")
        seeds = {index: self._seed_of(index, given[index]) for index in indices if mask[index]}
        if mask.all():
            self._batch.native.reset(list(seeds.values()))
        else:
            self._batch.native.reset_some([seeds.get(index) for index in indices])
        self._is_over = [is_over and index not in seeds for index, is_over in enumerate(self._is_over)]
        return self._batch.observe(), {}

    def _seed_of(self, index: int, given: int | None) -> int:
        if given is None:
            return next_seed(self._generators[index])
        self._generators[index] = seeding.np_random(given)[0]
        return given

    def _step(self, actions: ArrayLike, is_driven: bool) -> Transitions:
        over = zip(self._generators, self._is_over, strict=True)
        restarts = [next_seed(generator) if is_over else None for generator, is_over in over]
        steps = self._batch.step(actions, [is_driven] * self.num_envs, restarts)
        has_stepped = ~np.array(self._is_over)
        self._is_over = (steps.terminated | steps.truncated).tolist()
        terms = dict(zip(TERMS, steps.terms.T, strict=True)) | {f"_{name}": has_stepped for name in TERMS}
        info = {"terms": terms, "_terms": has_stepped, "action": steps.actions, "_action": has_stepped}
        return self._batch.observe(), steps.rewards * has_stepped, steps.terminated, steps.truncated, info

    def step(self, actions: ArrayLike) -> Transitions:
        return self._step(actions, True)

    def demonstrate(self) -> Transitions:
        """As :meth:`Env.demonstrate`."""
        return self._step(np.zeros((self.num_envs, len(ACTIONS))), False)

    def render(self) -> Any:
        return tuple(self._batch.render()) if self.render_mode else None

    def snapshot(self) -> object:
        return self._batch.native.snapshot(), copy.deepcopy((self._generators, self._is_over))

    def restore(self, snapshot: Any) -> Observation:
        self._batch.native.restore(snapshot[0])
        self._generators, self._is_over = copy.deepcopy(snapshot[1])
        return self._batch.observe()
