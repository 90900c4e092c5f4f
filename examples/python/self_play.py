"""Self-play on ``duel-v2`` with Stable-Baselines3's PPO, for three seeds, and a league of the results beside the bots.

    pip install stable-baselines3 matplotlib
    python self_play.py

The learner chooses a macro action each second, against a pool of its earlier selves. It meets no bot in training.
It writes self-play.png, with its win rate against ``baseline`` on the held-out towns, and records some episodes in
self-play-replays.
"""

import copy
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import matplotlib.pyplot as plt
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

import defilade

SEEDS = (1, 2, 3)
ROUNDS, STEPS_A_ROUND = 6, 8192
SPACES: dict[str, Any] = {"actions": "macro", "frame_skip": 60}


class Frozen:
    """A policy as it is now."""

    def __init__(self, policy: Any) -> None:
        self.layers = copy.deepcopy(torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net))

    def __call__(self, vectors: Any) -> Any:
        with torch.no_grad():
            return torch.multinomial(self.layers(torch.as_tensor(vectors)).softmax(-1), 1).numpy()


def win_rate(policy: Frozen, episodes: int, **options: Any) -> float:
    env, wins = defilade.Env("duel-v2", maps="test", opponents="baseline", **SPACES, **options), 0
    for seed in range(episodes):
        (vector, info), is_over = env.reset(seed=seed), False
        while not is_over:
            vector, _, terminated, truncated, info = env.step(policy(vector[None]))
            is_over = terminated or truncated
        wins += info["is_success"]
    return wins / episodes


def learn(seed: int) -> tuple[list[tuple[int, float]], list[Frozen]]:
    torch.set_num_threads(1)
    # Each episode draws its opponent from this list as it then is. The first is replaced before any step.
    pool: list[Any] = [lambda vectors: [0] * len(vectors)]
    envs = DummyVecEnv([lambda: defilade.Env("duel-v2", opponents=pool, **SPACES)] * 16)
    model = PPO(
        "MlpPolicy",
        envs,
        n_steps=64,
        batch_size=256,
        n_epochs=6,
        learning_rate=2e-3,
        gamma=0.95,
        gae_lambda=0.9,
        ent_coef=0.01,
        seed=seed,
    )
    pool[0] = Frozen(model.policy)
    curve = [(0, win_rate(pool[0], 100))]
    for _ in range(ROUNDS):
        model.learn(STEPS_A_ROUND, reset_num_timesteps=False)
        pool.append(Frozen(model.policy))
        curve.append((model.num_timesteps, win_rate(pool[-1], 100)))
        print(f"seed {seed}: {curve[-1][1]:.2f} after {curve[-1][0]} steps", flush=True)
    win_rate(pool[-1], 1, record="self-play-replays")
    return curve, pool


def plot(curves: list[list[tuple[int, float]]], path: str) -> None:
    _, axes = plt.subplots(figsize=(4.4, 3.0), layout="constrained")
    for seed, curve in zip(SEEDS, curves, strict=True):
        axes.plot([steps / 1000 for steps, _ in curve], [rate for _, rate in curve], marker=".", label=f"seed {seed}")
    axes.set(
        xlabel="thousands of steps", ylabel="win rate against baseline", title="Self-play on duel-v2", ylim=(0, 1.02)
    )
    axes.legend()
    plt.savefig(path)


if __name__ == "__main__":
    began = time.perf_counter()
    with ProcessPoolExecutor(len(SEEDS)) as workers:
        curves, pools = zip(*workers.map(learn, SEEDS), strict=True)
    plot(list(curves), "self-play.png")
    torch.set_num_threads(1)
    policies = {"untrained": pools[0][0]} | {f"seed-{seed}": pool[-1] for seed, pool in zip(SEEDS, pools, strict=True)}
    entrants = {name: defilade.Entrant(policy, "duel-v2", **SPACES) for name, policy in policies.items()}
    for row in defilade.league("soldier", "militia", "baseline", policies=entrants, task="duel-v2", seeds=3)["ratings"]:
        print(f"{row['name']:10} {row['rating']:.0f} ({row['interval_95'][0]:.0f} to {row['interval_95'][1]:.0f})")
    print(f"{time.perf_counter() - began:.0f} s in all")
