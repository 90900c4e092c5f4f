"""Learns the first rung, ``aim-v2``, from pixels with Stable-Baselines3's PPO, for three seeds.

    pip install stable-baselines3 matplotlib
    python pixels.py

It writes pixels.png, with the win rate on the held-out towns, and records some episodes in pixels-replays.
"""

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
SEEING: dict[str, Any] = {"observe": "rgb", "image": (64, 36)}


def win_rate(model: Any, episodes: int, **options: Any) -> float:
    env, wins = defilade.Env("aim-v2", maps="test", **SEEING, **options), 0
    for seed in range(episodes):
        (image, info), is_over = env.reset(seed=seed), False
        while not is_over:
            image, _, terminated, truncated, info = env.step(model.predict(image)[0])
            is_over = terminated or truncated
        wins += info["is_success"]
    return wins / episodes


def learn(seed: int) -> list[tuple[int, float]]:
    torch.set_num_threads(1)
    envs = DummyVecEnv([lambda: defilade.Env("aim-v2", **SEEING)] * 16)
    model = PPO(
        "CnnPolicy",
        envs,
        n_steps=32,
        batch_size=128,
        n_epochs=4,
        learning_rate=5e-4,
        gamma=0.8,
        gae_lambda=0.7,
        ent_coef=0.01,
        seed=seed,
    )
    curve = [(0, win_rate(model, 100))]
    for _ in range(ROUNDS):
        model.learn(STEPS_A_ROUND, reset_num_timesteps=False)
        curve.append((model.num_timesteps, win_rate(model, 100)))
        print(f"seed {seed}: {curve[-1][1]:.2f} after {curve[-1][0]} steps", flush=True)
    win_rate(model, 1, record="pixels-replays")
    return curve


def plot(curves: list[list[tuple[int, float]]], path: str) -> None:
    _, axes = plt.subplots(figsize=(4.4, 3.0), layout="constrained")
    for seed, curve in zip(SEEDS, curves, strict=True):
        axes.plot([steps / 1000 for steps, _ in curve], [rate for _, rate in curve], marker=".", label=f"seed {seed}")
    axes.set(
        xlabel="thousands of steps",
        ylabel="win rate on held-out towns",
        title="PPO from pixels on aim-v2",
        ylim=(0, 1.02),
    )
    axes.legend()
    plt.savefig(path)


if __name__ == "__main__":
    began = time.perf_counter()
    with ProcessPoolExecutor(len(SEEDS)) as pool:
        plot(list(pool.map(learn, SEEDS)), "pixels.png")
    print(f"{time.perf_counter() - began:.0f} s in all")
