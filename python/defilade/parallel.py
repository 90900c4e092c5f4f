"""The PettingZoo environment, in which several bodies learn at once."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import NDArray

from . import _native
from ._batch import ACTION, DEMONSTRATION, Batch, Described, Snapshot, Steps, next_seed
from ._values import listed
from .tasks import Observation, Options, Task


class ParallelEnv(Described, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """``agents`` are the members that learn, or their teams. The keywords are those of :class:`tasks.Options`.

    An agent that is given no action gets the one that its built-in brain chooses, and so demonstrates. One that is out
    of play stays in ``agents`` until the episode ends, so that the outcome reaches it.
    """

    def __init__(self, task: Task = "squad-v1", agents: Iterable[str] | None = None, **options: Any) -> None:
        if agents is None and options.get("scenario") is not None:
            raise _native.Error("agents: name the members of the scenario that learn")
        self._batch = batch = Batch(task, listed(agents or []), False, 1, 1, Options.of(options))
        self.metadata = batch.metadata() | {"name": "defilade_" + batch.task.name().replace("-", "_")}
        self.render_mode = options.get("render_mode")
        self.possible_agents = list(batch.names)
        self.agents: list[str] = []
        self.action_spaces = {agent: batch.spaces.action_space() for agent in batch.names}
        self.observation_spaces = {agent: batch.spaces.observation_space() for agent in batch.names}
        self.state_space = spaces.Box(-1.0, 1.0, (batch.task.state_size(),), np.float32)
        self._generator = seeding.np_random()[0]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def _seen(self, steps: Steps) -> tuple[dict[str, Any], ...]:
        self.agents = [] if self._batch.are_over[0] else list(self.possible_agents)
        transitions = [steps.of(row) for row in range(len(self.possible_agents))]
        if isinstance(space := self.action_spaces[self.possible_agents[0]], spaces.MultiDiscrete):
            # PettingZoo wants a mask as `sample` takes it.
            for *_, info in transitions:
                info["action_mask"] = tuple(np.split(info["action_mask"], np.cumsum(space.nvec)[:-1]))
        return tuple(dict(zip(self.possible_agents, column, strict=True)) for column in zip(*transitions, strict=True))

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Observation], dict[str, Any]]:
        # PettingZoo's conformance test requires that {"options": 1} is accepted.
        self._batch.choose([0], options, ["options"])
        if seed is not None:
            self._generator = seeding.np_random(int(seed))[0]
        observations, *_, infos = self._seen(
            self._batch.advance({0: next_seed(self._generator) if seed is None else seed})
        )
        return observations, infos

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        agents, own = self.possible_agents, self._batch.spaces
        for agent in actions.keys() - agents:
            raise _native.Error(f"actions: {agent!r} is not one of {', '.join(agents)}")
        numbers = np.stack([own.numbers(actions.get(agent, np.zeros(own.width)), (1,)) for agent in agents], 1)
        drivers = bytes(ACTION if agent in actions else DEMONSTRATION for agent in agents)
        return self._seen(self._batch.advance({}, (numbers, drivers)))

    def state(self) -> NDArray[np.float32]:
        """The true state, for a central critic."""
        return np.asarray(self._batch.states(self.state_space.shape[0])[0])

    def render(self) -> Any:
        """The agents' views, side by side."""
        return np.hstack(tuple(self._batch.render()[0])) if self.render_mode else None

    @property
    def state_hash(self) -> str:
        return f"{self._batch.native.state_hashes()[0]:016x}"

    def snapshot(self) -> Snapshot:
        return self._batch.snapshot()

    def restore(
        self, snapshot: Snapshot, seed: int | None = None, redraw_hidden: bool = False
    ) -> dict[str, Observation]:
        """As :meth:`defilade.Env.restore`."""
        return self._seen(self._batch.restore(snapshot, [seed], redraw_hidden))[0]
