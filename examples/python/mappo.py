"""MAPPO, for three seeds: two learners who share a policy, and a central critic that sees the true state.

    pip install torch matplotlib
    python mappo.py

The task is ``squad-v2``, cut down to two against three ``baseline`` bots. They choose a macro action each second.
It writes mappo.png, with the win rate on the held-out towns, and records some episodes in mappo-replays.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import torch
from torch import nn

import defilade

SEEDS = (1, 2, 3)
TASK: dict[str, Any] = {
    "task": "squad-v2",
    "opponents": "baseline",
    "settings": {"teams.blue.count": 2, "teams.orange.count": 3, "limits.time_s": 40},
    "actions": "macro",
    "frame_skip": 60,
    "threads": 1,
}
ROUNDS, UPDATES_A_ROUND, ENVS, HORIZON = 5, 8, 32, 32
DISCOUNT, TRACE, CLIP, EPOCHS, BATCHES = 0.95, 0.9, 0.2, 4, 4


def network(inputs: int, outputs: int) -> Any:
    layers = nn.Sequential(nn.Linear(inputs, 128), nn.Tanh(), nn.Linear(128, 64), nn.Tanh(), nn.Linear(64, outputs))
    layers[-1].weight.data *= 0.01
    return layers


def choices(actor: Any, vectors: Any, masks: Any) -> Any:
    logits = actor(torch.as_tensor(vectors)).masked_fill(torch.as_tensor(masks) == 0, -1e9)
    return torch.distributions.Categorical(logits=logits, validate_args=False)


def win_rate(actor: Any, episodes: int, **options: Any) -> float:
    envs = defilade.ParallelVectorEnv(episodes, maps="test", **TASK, **options)
    (vectors, info), results = envs.reset(seed=0), np.full(episodes, np.nan)
    while np.isnan(results).any():
        with torch.no_grad():
            vectors, _, terminated, truncated, info = envs.step(
                choices(actor, vectors, info["action_mask"]).sample().numpy()
            )
        results = np.where(np.isnan(results) & (terminated | truncated), info["is_success"][:, 0], results)
    envs.close()
    return float(results.mean())


def central(envs: defilade.ParallelVectorEnv, vectors: Any) -> Any:
    """What the critic sees: the true state, and all that the learners do."""
    return np.hstack([envs.state(), vectors.reshape(ENVS, -1)])


def update(actor: Any, critic: Any, optimiser: Any, steps: list[tuple[Any, ...]], last_state: Any) -> None:
    vectors, masks, in_play, states, actions, rewards, ends = (
        torch.as_tensor(np.array(it)) for it in zip(*steps, strict=True)
    )
    with torch.no_grad():
        values = critic(torch.cat([states, torch.as_tensor(last_state)[None]]))[..., 0]
        before, advantages = choices(actor, vectors, masks).log_prob(actions), torch.zeros(HORIZON + 1, ENVS)
        for step in reversed(range(HORIZON)):
            later = DISCOUNT * ~ends[step] * (values[step + 1] + TRACE * advantages[step + 1])
            advantages[step] = rewards[step] + later - values[step]
    returns, advantages = (advantages + values)[:-1], advantages[:-1]
    advantages = (advantages - advantages.mean()) / advantages.std()
    for envs in (envs for _ in range(EPOCHS) for envs in torch.randperm(ENVS).chunk(BATCHES)):
        now = choices(actor, vectors[:, envs], masks[:, envs])
        ratios, gains = (now.log_prob(actions[:, envs]) - before[:, envs]).exp(), advantages[:, envs, None]
        gain = torch.min(ratios * gains, ratios.clamp(1 - CLIP, 1 + CLIP) * gains) + 0.01 * now.entropy()
        error = critic(states[:, envs])[..., 0] - returns[:, envs]
        optimiser.zero_grad()
        (error.square().mean() - gain[in_play[:, envs]].mean()).backward()
        optimiser.step()


def learn(seed: int) -> list[tuple[int, float]]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    envs = defilade.ParallelVectorEnv(ENVS, autoreset_mode="SameStep", **TASK)
    vectors, info = envs.reset(seed=1000 * seed)
    actor, critic = network(vectors.shape[-1], len(envs.action_names)), network(central(envs, vectors).shape[-1], 1)
    optimiser, curve = torch.optim.Adam([*actor.parameters(), *critic.parameters()], 2e-3), [(0, win_rate(actor, 100))]
    for done in range(1, ROUNDS * UPDATES_A_ROUND + 1):
        steps = []
        for _ in range(HORIZON):
            seen = vectors, info["action_mask"], info["in_play"], central(envs, vectors)
            with torch.no_grad():
                actions = choices(actor, *seen[:2]).sample().numpy()
            vectors, rewards, terminated, truncated, info = envs.step(actions)
            # The reward is the team's, and so the same for both.
            steps.append((*seen, actions, rewards[:, 0].astype(np.float32), terminated | truncated))
        update(actor, critic, optimiser, steps, central(envs, vectors))
        if done % UPDATES_A_ROUND == 0:
            curve.append((done * ENVS * HORIZON, win_rate(actor, 100)))
            print(f"seed {seed}: {curve[-1][1]:.2f} after {curve[-1][0]} steps", flush=True)
    win_rate(actor, 1, record="mappo-replays")
    return curve


def plot(curves: list[list[tuple[int, float]]], path: str) -> None:
    _, axes = plt.subplots(figsize=(4.4, 3.0), layout="constrained")
    for seed, curve in zip(SEEDS, curves, strict=True):
        axes.plot([steps / 1000 for steps, _ in curve], [rate for _, rate in curve], marker=".", label=f"seed {seed}")
    axes.set(
        xlabel="thousands of steps",
        ylabel="win rate on held-out towns",
        title="MAPPO, two against three",
        ylim=(0, 1.02),
    )
    axes.legend()
    plt.savefig(path)


if __name__ == "__main__":
    began = time.perf_counter()
    with ProcessPoolExecutor(len(SEEDS)) as pool:
        plot(list(pool.map(learn, SEEDS)), "mappo.png")
    print(f"{time.perf_counter() - began:.0f} s in all")
