"""Minari datasets of demonstrations and of recordings. Their actions reproduce their episodes."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, cast

import gymnasium
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer

from . import _native
from ._values import FilePath, listed, plain
from .envs import Env
from .tasks import Task


def _stacked(steps: list[Any]) -> Any:
    if isinstance(steps[0], dict):
        return {name: _stacked([step[name] for step in steps]) for name in steps[0]}
    return np.array(steps)


def _demonstration(env: Env, seed: int, options: dict[str, Any] | None) -> EpisodeBuffer:
    (first, first_info), steps = env.reset(seed=seed, options=options), [env.demonstrate()]
    while not any(steps[-1][2:4]):
        steps.append(env.demonstrate())
    observations, rewards, terminations, truncations, infos = map(list, zip(*steps, strict=True))
    return EpisodeBuffer(
        seed=seed,
        options=options,
        observations=_stacked([first, *observations]),
        actions=_stacked([info["action"] for info in infos]),
        rewards=rewards,
        terminations=terminations,
        truncations=truncations,
        infos=_stacked([first_info, *infos]),
    )


def _create(
    dataset_id: str, keywords: dict[str, Any], resets: list[tuple[int, Any]], source: str
) -> minari.MinariDataset:
    if not resets:
        raise _native.Error("there is no episode to put in the dataset")
    for name, value in keywords.items():
        if any(map(callable, listed(value))):
            raise _native.Error(f"{name}: a dataset describes its environment in JSON, which cannot hold a function")
    env = gymnasium.make("defilade/Task", **plain(keywords))
    own = cast(Env, env.unwrapped)
    episodes: Iterator[EpisodeBuffer] = (_demonstration(own, *reset) for reset in resets)
    dataset = minari.create_dataset_from_buffers(
        dataset_id,
        [next(episodes)],
        env,
        eval_env=env,
        algorithm_name=source,
        jpeg_encoding=False,
        description=f"Defilade {_native.VERSION}, simulation {_native.SIMULATION_VERSION}",
        requirements=["defilade"],
    )
    try:
        for episode in episodes:
            dataset.update_dataset_from_buffer([episode])
    except BaseException:
        minari.delete_dataset(dataset_id)
        raise
    env.close()
    return dataset


def from_demonstrations(dataset_id: str, task: Task, seeds: Iterable[int], **options: Any) -> minari.MinariDataset:
    """An episode for each seed, played by the learner's built-in brain. The keywords are those of :class:`Env`."""
    return _create(dataset_id, {"task": task, **options}, [(int(seed), None) for seed in seeds], "the built-in brain")


def from_recordings(dataset_id: str, recordings: Iterable[FilePath] | FilePath, **options: Any) -> minari.MinariDataset:
    """An episode for each recording, of the body that was played, or else of ``agent``."""
    paths = [os.path.abspath(path) for path in listed(recordings)]
    return _create(
        dataset_id,
        {"task": paths[:1] and paths[0], **options},
        [(0, {"recording": it}) for it in paths],
        "recorded play",
    )
