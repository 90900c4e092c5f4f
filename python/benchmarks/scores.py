"""The team's win rate in each task, on the held-out towns, for four simple policies and for the built-in brain.

    python scores.py [--episodes N] [TASK ...]

The policies see and do only what the task lets a learner.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import defilade

Floats = NDArray[Any]
Controls = dict[str, Any]
TURN_RAD = 0.15 * np.pi
"""The most that a learner turns to the side in one step."""
SLOW_TASKS = {"battle-v2": 0.2}
"""The share of the episodes that these are given."""


class Senses:
    """Reads the first row of a part by its columns' names. What the task does not observe is 0."""

    def __init__(self, env: defilade.ParallelVectorEnv, vector: Floats) -> None:
        self.env, self.vector = env, vector

    def __call__(self, part: str, column: str, row: int = 0) -> Floats:
        if part not in self.env.layout:
            return np.zeros(self.vector.shape[:-1])
        columns = self.env.columns[part]
        return self.vector[..., self.env.layout[part]][..., row * len(columns) + columns.index(column)]

    def bearing(self, part: str, prefix: str = "") -> Floats:
        return np.arctan2(self(part, prefix + "left"), self(part, prefix + "ahead"))


def turn(angle_rad: Floats, most_rad: float = TURN_RAD) -> Floats:
    return np.sign(angle_rad) * np.sqrt(np.minimum(np.abs(angle_rad) / most_rad, 1))


def do_nothing(_: Senses) -> Controls:
    return {}


def shoot(senses: Senses, idle_rad: Any = 0.0) -> Controls:
    """Fires as fast as it may at the nearest enemy in view, or else turns to a wound or a sound."""
    sees, left, up = (senses("enemies", column) for column in ("in_view", "aim_left", "aim_up"))
    left_rad, up_rad = np.pi * left * np.abs(left), np.pi / 2 * up * np.abs(up)
    is_hurt = np.hypot(senses("body", "wound_ahead"), senses("body", "wound_left")) > 0.3
    alarm_rad = np.select(
        [is_hurt, senses("sound", "volume") > 0], [senses.bearing("body", "wound_"), senses.bearing("sound")], idle_rad
    )
    return {
        "turn_left": turn(np.where(sees, left_rad, alarm_rad)),
        "turn_up": turn(np.where(sees, up_rad, -np.pi / 2 * senses("body", "pitch")), 0.4 * TURN_RAD),
        "fire": sees * (np.abs(left_rad) < TURN_RAD),
        "auto_fire": sees * (np.abs(left_rad) < TURN_RAD),
    }


def wait_and_shoot(senses: Senses) -> Controls:
    return shoot(senses) | {"crouch": 1}


def rush(senses: Senses) -> Controls:
    """Runs along the compass, or else at the objective or straight on, and shoots as it goes."""
    way_rad = np.where(senses("compass", "known"), senses.bearing("compass"), senses.bearing("objective"))
    if "compass" not in senses.env.layout and "rays" in senses.env.layout:
        rays = senses.vector[..., senses.env.layout["rays"]]
        angles_rad = np.angle(np.exp(2j * np.pi * np.arange(rays.shape[-1]) / rays.shape[-1]))
        room = np.minimum(np.minimum(rays, np.roll(rays, 1, -1)), np.roll(rays, -1, -1))
        way_rad = angles_rad[np.argmax(np.minimum(room, 0.2) * (1.5 + np.cos(angles_rad - way_rad[..., None])), -1)]
    return shoot(senses, way_rad) | {"forward": np.cos(way_rad), "left": np.sin(way_rad)}


def script(senses: Senses) -> Controls:
    """Rushes, but stops and kneels to shoot, and reloads in a lull."""
    controls, sees = rush(senses), senses("enemies", "in_view") * senses("kit", "primary")
    return controls | {
        "forward": controls["forward"] * (1 - sees),
        "left": controls["left"] * (1 - sees),
        "crouch": sees * (senses("enemies", "range") > 0.1),
        "use": (1 - sees) * (senses("body", "loaded") < 0.4),
    }


POLICIES: dict[str, Callable[[Senses], Controls] | None] = {
    "nothing": do_nothing,
    "wait": wait_and_shoot,
    "rush": rush,
    "script": script,
    "demonstration": None,
}


def win_rate(task: str, policy: Callable[[Senses], Controls] | None, episodes: int) -> float:
    """Over the seeds from 0. With no policy, the built-in brain chooses the actions."""
    agents = ["blue"] if "duel" in task else None
    env = defilade.ParallelVectorEnv(
        min(episodes, 8), task, agents, maps="test", actions="continuous", autoreset_mode="Disabled"
    )
    seeds = np.arange(env.num_envs)
    (vector, _), wins, ended = env.reset(seed=seeds.tolist()), 0, 0
    while ended < episodes:
        if policy is None:
            vector, _, terminated, truncated, info = env.demonstrate()
        else:
            controls, still = policy(Senses(env, vector)), np.zeros(vector.shape[:-1])
            actions = np.stack([still + controls.get(name, 0) for name in env.action_names], -1)
            vector, _, terminated, truncated, info = env.step(actions)
        if (are_over := terminated | truncated).any():
            counts = are_over & (seeds < episodes)
            wins, ended = wins + info["is_success"][counts, 0].sum(), ended + counts.sum()
            seeds[are_over] = seeds.max() + 1 + np.arange(are_over.sum())
            vector, _ = env.reset(seed=seeds.tolist(), options={"reset_mask": are_over})
    return float(wins / episodes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=defilade.tasks.SUITE)
    parser.add_argument("--episodes", type=int, default=100)
    flags = parser.parse_args()
    for task in flags.tasks:
        episodes = round(flags.episodes * SLOW_TASKS.get(task, 1))
        rates = {name: win_rate(task, policy, episodes) for name, policy in POLICIES.items()}
        runs = defilade.run(task, runs=episodes, seed=0, settings={"maps": "test"})
        rates["brain"] = sum(run["outcome"] == "blue" for run in runs) / episodes
        print(task, *(f"{name} {rate:.2f}" for name, rate in rates.items()), flush=True)
