"""The mean return of random actions and of the built-in brains, on the held-out cities with seeds 0 to 199."""

import numpy as np

import defilade

EPISODES = 200


def episode_return(env: defilade.Env, seed: int, is_scripted: bool) -> float:
    env.reset(seed=seed)
    env.action_space.seed(seed)
    total, is_over = 0.0, False
    while not is_over:
        _, reward, terminated, truncated, _ = env.demonstrate() if is_scripted else env.step(env.action_space.sample())
        total, is_over = total + reward, terminated or truncated
    return total


if __name__ == "__main__":
    for task in defilade.tasks.REWARDS:
        env = defilade.Env(task, maps="test")
        for policy in ("random", "scripted"):
            returns = np.array([episode_return(env, seed, policy == "scripted") for seed in range(EPISODES)])
            print(f"{task:10} {policy:9} {returns.mean():6.2f} ± {1.96 * returns.std(ddof=1) / EPISODES**0.5:.2f}")
