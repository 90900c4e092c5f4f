"""The tools that researchers use beside the package."""

import importlib.metadata
import os
from pathlib import Path
from typing import Any

import gymnasium
import minari
import numpy as np
import pytest
from conftest import command_json

import defilade
from defilade import datasets
from defilade.parallel import ParallelEnv

pytestmark = pytest.mark.filterwarnings("ignore:.*is set to None")


@pytest.fixture(autouse=True)
def own_datasets(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))


@pytest.fixture
def ppo() -> Any:
    """PyTorch takes gigabytes, so only CI must have it."""
    if "DEFILADE_NEEDS_TRAINERS" not in os.environ:
        pytest.importorskip("stable_baselines3")
    return importlib.import_module("stable_baselines3").PPO


def check_reproduces(dataset: minari.MinariDataset, tolerance: float = 0) -> None:
    env = dataset.recover_environment()
    for episode, about in zip(
        dataset.iterate_episodes(), dataset.storage.get_episode_metadata(range(len(dataset))), strict=True
    ):
        first = env.reset(seed=int(about["seed"]), options=about.get("options"))[0]
        steps = [env.step(action) for action in episode.actions]
        assert np.abs([first, *(step[0] for step in steps)] - episode.observations).max() <= tolerance
        assert [step[1] for step in steps] == pytest.approx(episode.rewards)
        assert any(steps[-1][2:4])


def test_demonstrations_become_a_dataset_that_reproduces_them() -> None:
    dataset = datasets.from_demonstrations("duel/brain-v0", "duel-v2", range(3), maps="harbour", opponents="baseline")
    assert dataset.total_episodes == 3
    check_reproduces(dataset)


def test_an_environments_recordings_give_back_its_own_actions(tmp_path: Path) -> None:
    env, taken = defilade.Env("aim-v2", maps="harbour", record=tmp_path), []
    for seed in (1, 2):
        env.reset(seed=seed)
        taken.append([env.action_space.sample()])
        while not any(env.step(taken[-1][-1])[2:4]):
            taken[-1].append(env.action_space.sample())
    dataset = datasets.from_recordings("aim/random-v0", sorted(tmp_path.glob("*.replay")))
    assert [episode.actions.tolist() for episode in dataset] == taken
    check_reproduces(dataset)


def test_any_other_recording_is_transcribed_tick_by_tick_with_the_same_ending(tmp_path: Path) -> None:
    path = tmp_path / "bots.replay"
    (run,) = command_json("run", "squad-v2", "--set=maps=harbour", "--set=limits.time_s=40", f"--record={path}")["runs"]
    dataset = datasets.from_recordings("squad/bots-v0", path, agent="orange-2")
    check_reproduces(dataset)
    team = ParallelEnv(path, ["blue", "orange"])
    team.reset()
    totals = dict.fromkeys(["shots", "hits", "kills"], 0.0)
    while team.agents:
        for info in team.step({})[4].values():
            totals = {name: total + info["terms"][name] for name, total in totals.items()}
    assert totals == {name: sum(side[name] for side in run["teams"]) for name in totals}
    assert totals["hits"] > 5


def test_minaris_collector_keeps_the_infos() -> None:
    env = minari.DataCollector(gymnasium.make("defilade/Aim-v2", maps="harbour"), record_infos=True)
    env.reset(seed=1)
    while not any(env.step(env.action_space.sample())[2:4]):
        pass
    (episode,) = env.create_dataset("aim/collected-v0")
    assert episode.infos
    assert episode.infos["terms"]["seconds"].tolist()[:2] == pytest.approx([0, 0.1])


def test_supersuit_hands_a_team_to_stable_baselines(ppo: Any) -> None:
    supersuit = importlib.import_module("supersuit")
    team = supersuit.pettingzoo_env_to_vec_env_v1(
        ParallelEnv("squad-v2", maps="harbour", settings={"limits.time_s": 2})
    )
    model = ppo("MlpPolicy", supersuit.concat_vec_envs_v1(team, 2, base_class="stable_baselines3"), n_steps=32)
    assert model.learn(256).num_timesteps == 2 * 4 * 32


def test_stable_baselines_takes_each_image_for_one(ppo: Any) -> None:
    model = ppo(
        "MultiInputPolicy",
        defilade.Env("aim-v2", maps="harbour", observe=["rgb", "depth", "labels", "vector"]),
        n_steps=64,
    )
    kinds = {name: type(it).__name__ for name, it in model.learn(64).policy.features_extractor.extractors.items()}
    assert kinds == dict.fromkeys(["rgb", "depth", "labels"], "NatureCNN") | {"vector": "Flatten"}


def test_the_wheel_has_its_version_description_and_licences() -> None:
    about = importlib.metadata.metadata("defilade")
    assert about["Version"] == defilade.__version__
    assert "Gymnasium" in about["Description"]
    assert sorted(about.get_all("License-File", [])) == ["LICENSE-APACHE", "LICENSE-MIT"]
