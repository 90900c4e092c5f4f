"""Steps a second of one environment with random actions, resets included. Pin it to a core with ``taskset -c 0``."""

import time
from typing import Any

import numpy as np

import defilade

STEPS = 30_000
RESPAWNING = {
    f"teams.{team}.{key}": value for team in ("blue", "orange") for key, value in [("respawn_s", 3), ("objectives", [])]
}
CASES: dict[str, dict[str, Any]] = {
    "squad-v1": {},
    "squad-v1, every bot a soldier": {"opponents": "soldier"},
    "the same on harbour, all respawning": {"opponents": "soldier", "maps": "harbour", "settings": RESPAWNING},
    "squad-v1, image 32 x 24": {"image": (32, 24)},
    "squad-v1, image 160 x 120": {"image": (160, 120)},
}


def steps_per_s(steps: int, **options: Any) -> float:
    env = defilade.Env("squad-v1", **options)
    actions = np.random.default_rng(1).uniform(-1, 1, (steps, len(defilade.tasks.ACTIONS))).astype(np.float32)
    began = time.perf_counter()
    env.reset(seed=1)
    for action in actions:
        if any(env.step(action)[2:4]):
            env.reset()
    return steps / (time.perf_counter() - began)


if __name__ == "__main__":
    for name, options in CASES.items():
        print(f"{name:36} {steps_per_s(STEPS // 10 if 'image' in options else STEPS, **options):7.0f}")
