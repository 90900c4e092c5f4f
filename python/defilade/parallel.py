"""The PettingZoo environment, in which several bodies learn at once."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import ArrayLike

from . import _native
from .tasks import ACTIONS, RENDER_METADATA, Batch, Observation, Options, check_reset_options, next_seed, row_of

_USUAL_AGENTS = {"duel-v1": ["blue", "orange"]}


class ParallelEnv(pettingzoo.ParallelEnv):  # type: ignore[misc]
    """``agents`` are the members that learn, or their teams. The keywords are those of :class:`tasks.Options`.

    An agent that is given no action is left to its built-in brain for that step, and so demonstrates.
    """

    def __init__(self, task: str = "squad-v1", agents: Iterable[str] | None = None, **options: Any) -> None:
        if agents is None and "scenario" in options:
            raise _native.Error("agents: name the members of the scenario that learn")
        self.metadata = RENDER_METADATA | {"name": "defilade_" + task.replace("-", "_")}
        self.render_mode = options.get("render_mode")
        named = [agents] if isinstance(agents, str) else agents or _USUAL_AGENTS.get(task, ["blue"])
        self._batch = Batch(task, named, 1, Options(**options))
        self.possible_agents = self._batch.native.names()
        self.agents: list[str] = []
        self.action_spaces = {agent: self._batch.action_space() for agent in self.possible_agents}
        self.observation_spaces = {agent: self._batch.observation_space() for agent in self.possible_agents}
        self._generator = seeding.np_random()[0]

    def action_space(self, agent: str) -> spaces.Box:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def _rows(self) -> dict[str, int]:
        return {agent: self.possible_agents.index(agent) for agent in self.agents}

    def _observe(self) -> dict[str, Observation]:
        observations = self._batch.observe()
        return {agent: row_of(observations, row) for agent, row in self._rows().items()}

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Observation], dict[str, Any]]:
        # PettingZoo's conformance test requires that {"options": 1} is accepted.
        check_reset_options(options, ["options"])
        if seed is not None:
            self._generator = seeding.np_random(seed)[0]
        self._batch.native.reset([next_seed(self._generator) if seed is None else seed])
        self.agents = list(self.possible_agents)
        return self._observe(), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, ArrayLike]) -> tuple[dict[str, Any], ...]:
        for agent in actions.keys() - self.possible_agents:
            raise _native.Error(f"actions: {agent!r} is not one of {', '.join(self.possible_agents)}")
        numbers = [actions.get(agent, np.zeros(len(ACTIONS))) for agent in self.possible_agents]
        steps = self._batch.step(numbers, [agent in actions for agent in self.possible_agents])
        observations, rows = self._observe(), self._rows()
        self.agents = [agent for agent, row in rows.items() if not (steps.terminated[row] or steps.truncated[row])]
        columns = steps.rewards, steps.terminated, steps.truncated
        by_agent = [{agent: column[row].item() for agent, row in rows.items()} for column in columns]
        return observations, *by_agent, {agent: steps.info(row) for agent, row in rows.items()}

    def render(self) -> Any:
        """The agents' views, side by side."""
        return np.hstack(tuple(self._batch.render())) if self.render_mode else None

    def snapshot(self) -> object:
        return self._batch.native.snapshot(), tuple(self.agents)

    def restore(self, snapshot: Any) -> dict[str, Observation]:
        self._batch.native.restore(snapshot[0])
        self.agents = list(snapshot[1])
        return self._observe()
