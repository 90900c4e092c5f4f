"""Learns reach-under-fire with Stable-Baselines3's PPO, for three seeds, and draws the curves.

    pip install stable-baselines3 matplotlib
    python learn.py [curves.png]

It trains on generated cities, rewarded for progress on the planner's wary way. It is scored by the task's own reward,
on cities that it has never seen.
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import gymnasium
import matplotlib.pyplot as plt
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import defilade

SEEDS = (1, 2, 3)
ROUNDS, STEPS_A_ROUND = 6, 20_480
REWARD = {"wary_progress": 1.0, "damage_taken": -0.0002}
DISCOUNT = 0.8
EPISODES = 100


def score(step: Callable[[defilade.Env, Any], tuple[Any, ...]]) -> float:
    env, total = defilade.Env("reach-v1", maps="test"), 0.0
    env.action_space.seed(0)
    for seed in range(EPISODES):
        (observation, _), is_over = env.reset(seed=seed), False
        while not is_over:
            observation, reward, terminated, truncated, _ = step(env, observation)
            total, is_over = total + reward, terminated or truncated
    return total / EPISODES


def learn(seed: int) -> list[float]:
    torch.set_num_threads(1)
    envs = DummyVecEnv([lambda: gymnasium.make("defilade/Reach-v1", reward=REWARD)] * 16)
    model = PPO(
        "MlpPolicy",
        VecNormalize(envs, norm_obs=False, gamma=DISCOUNT),
        n_steps=64,
        batch_size=256,
        n_epochs=4,
        learning_rate=1e-3,
        gamma=DISCOUNT,
        gae_lambda=0.7,
        seed=seed,
        policy_kwargs={"log_std_init": -0.7},
    )
    scores = []
    for done in range(ROUNDS + 1):
        if done:
            model.learn(STEPS_A_ROUND, reset_num_timesteps=False)
        scores.append(score(lambda env, observation: env.step(model.predict(observation)[0])))
    return scores


if __name__ == "__main__":
    began = time.perf_counter()
    with ProcessPoolExecutor(len(SEEDS)) as pool:
        curves = list(pool.map(learn, SEEDS))
    random, scripted = (
        score(lambda env, _: env.step(env.action_space.sample())),
        score(lambda env, _: env.demonstrate()),
    )
    _, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    for seed, curve in zip(SEEDS, curves, strict=True):
        axes.plot(np.arange(ROUNDS + 1) * STEPS_A_ROUND / 1000, curve, marker=".", label=f"seed {seed}")
        print(f"seed {seed}: {curve[-1]:.2f}, or {(curve[-1] - random) / (scripted - random):.0%} of the gap")
    for name, level, style in (
        ("scripted", scripted, "-"),
        ("half way", (random + scripted) / 2, ":"),
        ("random", random, "--"),
    ):
        axes.axhline(level, color="grey", linestyle=style, label=name)
    axes.set(xlabel="thousands of steps", ylabel="mean return on held-out cities", title="PPO on reach-v1")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    plt.savefig(sys.argv[1] if len(sys.argv) > 1 else "curves.png")
    print(f"random {random:.2f}, scripted {scripted:.2f}; {time.perf_counter() - began:.0f} s in all")
