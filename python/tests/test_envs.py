import functools
import multiprocessing
import sys
import threading
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import defilade
from defilade.parallel import ParallelEnv
from defilade.tasks import ACTIONS, LABELS, TASKS

STILL = np.zeros(len(ACTIONS), np.float32)


def actions(*shape: int) -> Any:
    return np.random.default_rng(1).uniform(-1, 1, (*shape, len(ACTIONS))).astype(np.float32)


def demonstrated(env: defilade.Env, seed: int) -> list[tuple[Any, ...]]:
    env.reset(seed=seed)
    steps = [env.demonstrate()]
    while not any(steps[-1][2:4]):
        steps.append(env.demonstrate())
    return steps


@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize("task", TASKS)
def test_gymnasium_accepts_each_task(task: str) -> None:
    check_env(gymnasium.make(f"defilade/{task.capitalize()}").unwrapped, skip_render_check=True)


@pytest.mark.parametrize("task", [task for task in TASKS if task.endswith("-v1")])
def test_the_first_tasks_keep_their_spaces(task: str) -> None:
    box, env = gymnasium.spaces.Box, defilade.Env(task, image=(16, 12))
    flat: dict[str, Any] = {"depth": box(0, 1, (12, 16), np.float32), "labels": box(0, 8, (12, 16), np.uint8)}
    assert env.observation_space == gymnasium.spaces.Dict({"vector": box(-1, 1, (104,), np.float32), **flat})
    assert (env.action_space, env.action_names) == (box(-1, 1, (8,), np.float32), ACTIONS)
    assert [part.start for part in env.layout.values()] == [0, 12, 18, 54, 66, 82, 85, 88]
    assert env.reset(seed=1)[0] in env.observation_space


@pytest.mark.parametrize(
    ("task", "actions"), [("duel-v1", None), ("squad-v1", None), ("hold-v2", "multi_discrete"), ("clear-v2", "macro")]
)
def test_pettingzoo_accepts_the_parallel_environment(task: str, actions: str | None) -> None:
    parallel_api_test(ParallelEnv(task, actions=actions), num_cycles=1300)
    parallel_seed_test(lambda: ParallelEnv(task, actions=actions))


def test_a_vector_plays_the_episodes_of_single_environments_through_their_ends() -> None:
    options: dict[str, Any] = {"task": "duel-v1", "settings": {"limits.time_s": 2}}
    vector, singles = defilade.VectorEnv(3, **options), [defilade.Env(**options) for _ in range(3)]
    assert np.array_equal(vector.reset(seed=7)[0], [env.reset(seed=7 + at)[0] for at, env in enumerate(singles)])
    is_over, ends = [False] * 3, 0
    for row in actions(70, 3):
        observations, rewards, terminated, truncated, _ = vector.step(row)
        for at, env in enumerate(singles):
            alone = (env.reset()[0], 0.0, False, False) if is_over[at] else env.step(row[at])[:4]
            assert np.array_equal(observations[at], alone[0])
            assert (rewards[at], terminated[at], truncated[at]) == pytest.approx(alone[1:])
            is_over[at] = alone[2] or alone[3]
            ends += is_over[at]
    assert ends >= 9


def test_python_runs_while_a_vector_steps() -> None:
    vector, go, has_run = defilade.VectorEnv(16, "squad-v1", threads=1), threading.Event(), threading.Event()
    vector.reset(seed=1)
    numbers, native = actions(16).ravel().astype(float), vector._batch.native
    other = threading.Thread(target=lambda: has_run.set() if go.wait() else None)
    usual_s = sys.getswitchinterval()
    # With so long a turn, the other thread runs only if the GIL is given up.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(10):
            native.advance((numbers, bytes(16)), [], True)
        assert has_run.is_set()
    finally:
        sys.setswitchinterval(usual_s)


def test_a_restored_snapshot_goes_the_same_way_again() -> None:
    env = defilade.Env("squad-v1")
    env.reset(seed=3)
    seen = [env.step(action)[0] for action in actions(40)][-1]
    snapshot = env.snapshot()
    first = [env.step(action)[0] for action in actions(30)], env.state_hash
    env.reset(seed=4)
    assert np.array_equal(env.restore(snapshot), seen)
    assert np.array_equal([env.step(action)[0] for action in actions(30)], first[0])
    assert env.state_hash == first[1]


def test_running_out_of_time_truncates_and_arriving_terminates() -> None:
    peaceful = {"teams.orange.brain": "idle"}
    env = defilade.Env("reach-v1", settings=peaceful)
    env.reset(seed=1)
    assert [env.step(STILL)[2:4] for _ in range(400)] == [(False, False)] * 399 + [(False, True)]
    steps = demonstrated(env, 1)
    assert steps[-1][2:4] == (True, False)
    # The way's whole length is a progress of 1, and arriving adds 1.
    assert sum(step[1] for step in steps) == pytest.approx(2, abs=0.1)


def test_rewards_can_be_replaced_by_weights_or_a_function() -> None:
    timed = demonstrated(defilade.Env("reach-v1", reward={"seconds": -2}), 2)
    assert [step[1] for step in timed[:-1]] == pytest.approx([-0.2] * (len(timed) - 1))
    own = demonstrated(defilade.Env("reach-v1", reward=lambda terms: 3 * terms["progress"]), 2)
    assert [step[1] for step in own] == pytest.approx([3 * step[4]["terms"]["progress"] for step in timed])


def test_the_held_out_cities_are_not_those_of_training() -> None:
    train, test = defilade.Env(), defilade.Env(maps="test")
    assert not any(np.array_equal(train.reset(seed=seed)[0], test.reset(seed=seed)[0]) for seed in range(10))


def test_the_image_has_the_floor_at_the_depth_that_geometry_gives() -> None:
    env = defilade.Env("reach-v1", image=(33, 33))
    images = [env.reset(seed=seed)[0] for seed in range(9)]
    assert sum(LABELS[image["labels"][-1, 16]] == "floor" for image in images) > 4
    down = 16 / 16.5
    assert np.median([image["depth"][-1, 16] for image in images]) * 50 == pytest.approx(
        1.6 * np.hypot(1, down) / down, abs=0.02
    )


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"task": "raech-v1"}, "reach-v1"),
        ({"reward": {"glory": 1}}, "term `glory`"),
        ({"task": "duel-v1", "opponents": "solider"}, "soldier"),
        ({"image": (0, 5)}, "image"),
        ({"image": (32, 24, 3)}, "a width and a height"),
        ({"rays": 9999}, "rays"),
        ({"rays": -1}, "rays"),
        ({"reward": "won"}, "weights"),
        ({"render_mode": "human"}, "rgb_array"),
        ({"task": "forage-v1", "opponents": "idle"}, "has none"),
        ({"scenario": "skirmish", "maps": "market"}, "beside `maps`"),
        ({"obsrve": "rgb"}, "nearest is `observe`"),
        ({"observe": ["rbg"]}, "nearest is `rgb`"),
        ({"observe": "vector", "image": (8, 8)}, "no image is observed"),
        ({"actions": "macro", "controls": ["fire"]}, "no effect"),
        ({"maps": "train", "settings": {"maps": "test"}}, "also given"),
        ({"task": "duel-v2", "slots": {"items": 7}}, "not observed"),
        ({"radio": ["a", "a"]}, "twice"),
        ({"frame_skip": 0}, "^frame_skip=0"),
        ({"controls": ["radio"]}, "no phrases"),
        ({"settings": {"places.away.walk_m": [5000, 6000]}}, "no place for `away`"),
        ({"task": "squad-v1", "agent": "blue"}, "team of several"),
        ({"maps": "nowhere.map"}, "nowhere.map"),
        ({"agent": "nobody"}, "nobody"),
    ],
)
def test_a_wrong_option_is_named(options: dict[str, Any], told: str) -> None:
    with pytest.raises(defilade.Error, match=told):
        defilade.Env(**options)


def test_wild_actions_do_no_harm_and_misshapen_ones_are_refused() -> None:
    env = defilade.Env("duel-v1")
    with pytest.raises(defilade.Error, match="reset"):
        env.step(STILL)
    env.reset(seed=1)
    assert all(env.step(STILL + wild)[0] in env.observation_space for wild in (np.inf, -1e30))
    with pytest.raises(defilade.Error, match="NaN"):
        env.step(STILL + np.nan)
    with pytest.raises(defilade.Error, match="8 numbers"):
        env.step([0, 1])


def test_a_team_stands_for_its_members_and_each_is_rendered_with_sky_above_floor() -> None:
    env = ParallelEnv("squad-v2", "orange", settings={"teams.orange.count": 2}, render_mode="rgb_array")
    assert list(env.reset(seed=1)[0]) == ["orange-1", "orange-2"]
    picture = env.render()
    assert picture.shape == (240, 640, 3)
    red, _, blue = np.moveaxis(picture.astype(int), -1, 0)
    assert np.mean(blue[0] > red[0] + 50) > np.mean(blue[-1] > red[-1] + 50)


def test_a_snapshot_of_another_task_is_refused() -> None:
    reach, forage = defilade.Env("reach-v1"), defilade.Env("forage-v1")
    for env in (reach, forage):
        env.reset(seed=1)
    with pytest.raises(defilade.Error, match="another task"):
        forage.restore(reach.snapshot())


def test_following_the_wary_way_draws_far_less_fire_than_following_the_shortest() -> None:
    env = defilade.Env("reach-v1")

    def damage(direction: int, term: str) -> float:
        won, taken = 0, 0.0
        for seed in range(20):
            (observation, _), is_over, gained = env.reset(seed=seed), False, 0.0
            while not is_over:
                assert isinstance(observation, np.ndarray)
                ahead, left = observation[direction : direction + 2]
                is_held_up = np.hypot(*observation[2:4]) < 0.25
                action = np.array(
                    [ahead, left, left, 0, 0, is_held_up and observation[88] < 0.05, is_held_up, 0], np.float32
                )
                observation, _, terminated, truncated, info = env.step(action)
                is_over, gained = terminated or truncated, gained + info["terms"][term]
                taken += info["terms"]["damage_taken"]
            won += int(info["terms"]["won"])
            assert gained > 0.85 or not info["terms"]["won"]
        assert won >= 5
        return taken

    assert damage(85, "wary_progress") < damage(13, "progress") / 2


def test_a_reset_mask_leaves_the_other_episodes_running() -> None:
    envs = defilade.VectorEnv(2)
    first: Any = envs.reset(seed=1)[0]
    for _ in range(5):
        stepped: Any = envs.demonstrate()[0]
    masked: Any = envs.reset(seed=1, options={"reset_mask": np.array([True, False])})[0]
    assert not np.array_equal(first[0], stepped[0])
    assert np.array_equal(masked, [first[0], stepped[1]])


def test_options_that_would_do_nothing_are_refused() -> None:
    with pytest.raises(defilade.Error, match="options"):
        defilade.Env().reset(options={"map": "market"})
    with pytest.raises(defilade.Error, match="map"):
        defilade.Env(settings={"map": "market"})
    with pytest.raises(defilade.Error, match="maps"):
        defilade.Env(scenario="skirmish", agent="blue-1", maps="test")


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("kind", ["vector", "one thread with a crowd", "match with a crowd"])
def test_stepping_goes_on_in_a_forked_process(kind: str) -> None:
    crowd = {"crowds": [{"count": 600}]}
    step: Callable[[], object]
    if kind == "match with a crowd":
        step = functools.partial(defilade.Match("skirmish", settings=crowd).step, 6)
    else:
        envs = defilade.VectorEnv(4) if kind == "vector" else defilade.VectorEnv(1, threads=1, settings=crowd)
        envs.reset(seed=1)
        step = envs.demonstrate
    step()
    child = multiprocessing.get_context("fork").Process(target=step, daemon=True)
    child.start()
    # The time only ends a test that has hung.
    child.join(120)
    assert child.exitcode == 0
