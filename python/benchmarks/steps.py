"""Steps a second with random actions and resets: of one environment on one core, and of a vector on one and two."""

import os
import time
from typing import Any

import numpy as np

import defilade

STEPS, VECTOR = 10_000, 64
PIXELS: dict[str, Any] = {"observe": ["rgb", "depth", "labels"], "image": (160, 120)}
CASES: dict[str, dict[str, Any]] = {
    "squad-v1": {"task": "squad-v1"},
    "squad-v1 with pixels": {"task": "squad-v1", **PIXELS},
    "duel-v2": {"task": "duel-v2"},
    "duel-v2 with pixels": {"task": "duel-v2", **PIXELS},
}


def alone(**options: Any) -> tuple[float, float]:
    """Also gives the share of the time that resets take."""
    env = defilade.Env(**options)
    env.action_space.seed(1)
    actions, began, resetting_s = [env.action_space.sample() for _ in range(STEPS)], time.perf_counter(), 0.0
    env.reset(seed=1)
    for action in actions:
        if any(env.step(action)[2:4]):
            resetting_s -= time.perf_counter()
            env.reset()
            resetting_s += time.perf_counter()
    return STEPS / (time.perf_counter() - began), resetting_s / (time.perf_counter() - began)


def in_a_vector(threads: int, **options: Any) -> float:
    envs = defilade.VectorEnv(VECTOR, threads=threads, **options)
    actions = np.random.default_rng(1).uniform(-1, 1, (2 * STEPS // VECTOR, VECTOR, len(envs.action_names)))
    began = time.perf_counter()
    envs.reset(seed=1)
    for row in actions:
        envs.step(row)
    return len(actions) * VECTOR / (time.perf_counter() - began)


if __name__ == "__main__":
    cores = os.sched_getaffinity(0)
    for name, options in CASES.items():
        # The first run also fills the towns' caches, which the others would otherwise have alone.
        _, one, two = (in_a_vector(threads, **options) for threads in (2, 1, 2))
        os.sched_setaffinity(0, {min(cores)})
        rate, resetting = alone(**options)
        os.sched_setaffinity(0, cores)
        print(
            f"{name}: {rate:.0f} alone, {resetting:.1%} resets, {one:.0f} on one thread, {two:.0f} on two", flush=True
        )
