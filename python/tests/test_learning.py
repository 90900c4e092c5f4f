"""Tasks as data, the sets of actions, teams, opponents, recordings and search."""

import pickle
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pytest

import defilade
from defilade.parallel import ParallelEnv
from defilade.tasks import LABELS, Terms

ONE_TOWN: dict[str, Any] = {"maps": "harbour"}
ALL_SETS = ["continuous", "discrete", "multi_discrete", "macro"]


def range_task(distance_m: float = 10, **blue: Any) -> dict[str, Any]:
    """A learner who faces a target that stands still and unarmed."""
    return {
        "map": "harbour",
        "limits": {"time_s": 20},
        "places": {
            "home": {"indoors": False},
            "target": {"from": "home", "distance_m": [distance_m, distance_m + 0.5], "in_view_of": "home"},
        },
        "teams": {
            "blue": {
                "brain": "idle",
                "spawn": "home",
                "faces": "target",
                "objectives": [{"kind": "eliminate"}],
                **blue,
            },
            "orange": {"brain": "idle", "spawn": "target", "weapons": []},
        },
    }


def pressing(env: Any, **controls: float) -> Any:
    return np.array([controls.get(name, 0) for name in env.action_names], np.float32)


def cell(env: Any, vector: Any, part: str, column: str) -> float:
    return float(vector[env.layout[part]][env.columns[part].index(column)])


def play_out(env: defilade.Env, seed: int = 1, most: int = 10_000) -> str:
    env.action_space.seed(seed)
    for _ in range(most):
        if any(env.step(env.action_space.sample())[2:4]):
            break
    return env.state_hash


def demonstrate(env: defilade.Env, seed: int) -> list[tuple[Any, ...]]:
    env.reset(seed=seed)
    steps = [env.demonstrate()]
    while not any(steps[-1][2:4]):
        steps.append(env.demonstrate())
    return steps


def test_a_task_may_be_a_file_that_run_takes_too(tmp_path: Path) -> None:
    path = tmp_path / "mine.toml"
    path.write_text(
        """maps = "test"
        places = { a = {}, b = { from = "a", walk_m = [20, 30] } }
        teams.blue = { spawn = "a", objectives = [{ kind = "reach", at = "b" }] }
        task = { observe = ["compass", "rays"], rays = 3, frame_skip = 12, reward = { seconds = -1 } }"""
    )
    env = defilade.Env(path)
    lengths_m = [100 * env.reset(seed=seed)[0]["compass"][3] for seed in range(8)]
    assert 20 <= min(lengths_m) < max(lengths_m) <= 30
    assert env.step(pressing(env))[1] == pytest.approx(-0.2)
    assert {run["outcome"] for run in defilade.run(path, runs=4)} == {"blue"}
    path.write_text(path.read_text().replace("rays = 3", "ray = 3"))
    with pytest.raises(defilade.Error, match=r"mine\.toml:4: unknown key `ray`"):
        defilade.Env(path)


def test_a_reward_can_use_any_event_and_the_true_state() -> None:
    def reward(terms: Terms) -> float:
        own, other = terms.bodies
        assert own["name"] == terms.agent
        shots = sum(event["event"] == "shot" for event in terms.events)
        return float(100 * shots + np.linalg.norm(np.subtract(own["position"], other["position"])))

    env = defilade.Env(range_task(), reward=reward)
    env.reset(seed=1)
    assert 110 <= env.step(pressing(env, fire=1))[1] <= 110.6


def test_a_curriculum_holds_until_it_is_changed() -> None:
    env = defilade.Env(range_task(), vector=["compass"])

    def distance_m(seed: int, options: Any = None) -> float:
        return float(100 * env.reset(seed=seed, options=options)[0][3])

    near = {"settings": {"places.target.distance_m": [2, 2.5]}}
    assert distance_m(1, near) < 9 > distance_m(2)
    assert distance_m(2, {"settings": {"limits.time_s": 5}}) < 9
    assert distance_m(2, {"settings": None}) > 9
    with pytest.raises(defilade.Error, match="spaces"):
        env.reset(options={"settings": {"task.frame_skip": 3}})


@pytest.mark.parametrize(("limits", "shots", "turn_rad"), [(True, 4, 0.15 * np.pi), (False, 20, 0.8)])
def test_a_learner_has_the_bots_limits_unless_they_are_lifted(limits: bool, shots: int, turn_rad: float) -> None:
    env = defilade.Env(range_task(), human_limits=limits)
    env.reset(seed=1)
    vector = env.step(pressing(env, turn_left=1))[0]
    assert np.arctan2(
        -cell(env, vector, "compass", "end_left"), cell(env, vector, "compass", "end_ahead")
    ) == pytest.approx(turn_rad, abs=0.01)
    assert sum(env.step(pressing(env, fire=1))[4]["terms"]["shots"] for _ in range(20)) == shots


def test_the_controls_reach_the_whole_kit_and_the_mask_follows() -> None:
    env = defilade.Env(
        range_task(30, weapons=["rifle", "pistol", "frag_grenade", "smoke_grenade"]), observe=["vector", "labels"]
    )

    def hold(steps: int, **controls: float) -> tuple[Any, dict[str, int]]:
        observation, *_, info = [env.step(pressing(env, **controls)) for _ in range(steps)][-1]
        return observation, dict(zip(env.action_names, info["control_mask"], strict=True))

    env.reset(seed=1)
    assert [hold(1)[1][name] for name in ("throw", "bandage", "use", "primary", "smoke")] == [0, 0, 0, 0, 1]
    assert cell(env, hold(15, prone=1)[0]["vector"], "body", "height") < 0.35
    assert cell(env, hold(20, lean=-1)[0]["vector"], "kit", "lean") == -1
    assert cell(env, hold(10, secondary=1)[0]["vector"], "kit", "secondary") == 1
    assert hold(12, smoke=1)[1]["throw"] == 1
    hold(1, throw=0.3)
    assert any(LABELS.index("smoke") in hold(1)[0]["labels"] for _ in range(70))
    env.reset(seed=1)
    assert cell(env, hold(8, forward=1, sprint=1)[0]["vector"], "body", "speed_ahead") > 0.9


def test_a_kill_pays_for_the_victims_health_and_no_more() -> None:
    env = defilade.Env(range_task(4, weapons="sniper"), settings={"teams.orange.health": 30}, teammates="sentry")
    assert sum(step[4]["terms"]["damage_dealt"] for step in demonstrate(env, 1)) == pytest.approx(30)


def test_an_enemy_in_plain_view_is_drawn_before_it_is_noticed() -> None:
    env = defilade.Env(range_task(), observe=["rgb", "depth", "labels", "enemies", "top_down"], image=(161, 121))
    seen = env.reset(seed=1)[0]
    is_enemy = seen["labels"][..., 0] == LABELS.index("enemy")
    assert not seen["enemies"].any()
    assert is_enemy.sum() > 10
    assert 100 * (np.median(seen["depth"][is_enemy]) / 255) ** 2 == pytest.approx(10, abs=0.6)
    red, _, blue = seen["top_down"][60, 80]
    assert blue > red


@pytest.mark.parametrize("actions", ALL_SETS)
def test_a_demonstrations_actions_reproduce_it_exactly_and_are_in_the_space(actions: str) -> None:
    env = defilade.Env("squad-v2", actions=actions, settings={"limits.time_s": 25}, **ONE_TOWN)
    shown, end = demonstrate(env, 2), env.state_hash
    env.reset(seed=2)
    for observation, reward, *_, info in shown:
        assert info["action"] in env.action_space
        assert actions not in ("discrete", "macro") or env.action_masks()[info["action"]]
        again = env.step(info["action"])
        assert (again[1], again[0].tolist()) == (reward, observation.tolist())
    assert env.state_hash == end


def test_a_macro_action_takes_the_body_to_its_goal_and_a_bad_one_changes_nothing() -> None:
    envs = defilade.VectorEnv(2, "walk-v2", actions="macro", frame_skip=600, **ONE_TOWN)
    envs.reset(seed=1)
    before = envs.state_hashes
    with pytest.raises(defilade.Error, match="whole number from 0 to 18"):
        envs.step([1, 19])
    assert envs.state_hashes == before
    assert envs.step([envs.action_names.index("advance"), 0])[4]["is_success"].tolist() == [True, False]


def test_the_outcome_and_the_teams_reward_reach_the_dead() -> None:
    env = ParallelEnv(
        "squad-v2", opponents="baseline", settings={"teams.blue.health": 1, "teams.orange.count": 8}, **ONE_TOWN
    )
    env.reset(seed=1)
    paid_when_dead, is_dead = 0.0, False
    while env.agents:
        _, rewards, _, _, infos = env.step({agent: pressing(env) for agent in env.agents})
        assert len(set(rewards.values())) == 1
        assert env.state() in env.state_space
        paid_when_dead += is_dead * rewards["blue-1"]
        is_dead = not all(info["in_play"] for info in infos.values())
    assert [info["terms"]["lost"] for info in infos.values()] == [1] * 4
    assert paid_when_dead < -0.9


def test_a_lone_learner_who_dies_is_still_told_how_its_team_did() -> None:
    env = defilade.Env("squad-v1", settings={"teams.blue.health": 1, "teams.orange.count": 8}, **ONE_TOWN)
    last = demonstrate(env, 1)[-1]
    assert last[2]
    assert last[4]["terms"]["lost"] == 1


def test_a_message_reaches_the_team_in_the_next_observation() -> None:
    env = ParallelEnv(
        "squad-v2", ["blue-1", "blue-2", "orange-1"], observe=["messages"], actions="discrete", **ONE_TOWN
    )
    env.reset(seed=1)
    second = [index for index, name in enumerate(env.action_names) if name.startswith("radio")][1]
    heard = env.step({"blue-1": second, "blue-2": 0, "orange-1": 0})[0]
    assert [heard[agent]["messages"][:, 0].tolist() for agent in env.agents] == [[0] * 4, [0, 1, 0, 0], [0] * 4]
    assert not env.step(dict.fromkeys(env.agents, 0))[0]["blue-2"]["messages"].any()


def test_a_vector_of_teams_plays_what_the_parallel_environment_does() -> None:
    many, one = defilade.ParallelVectorEnv(3, "hold-v2", **ONE_TOWN), ParallelEnv("hold-v2", **ONE_TOWN)
    assert many.reset(seed=5)[0] in many.observation_space
    one.reset(seed=6)
    many.action_space.seed(1)
    for actions in (many.action_space.sample() for _ in range(30)):
        vectors, alone = many.step(actions)[0], one.step(dict(zip(one.agents, actions[1], strict=True)))[0]
    assert np.array_equal(vectors[1], list(alone.values()))
    assert np.array_equal(many.state()[1], one.state())


def shoot_ahead(vectors: Any) -> Any:
    return np.tile([0, 1], (len(vectors), 1))


def test_opponents_may_be_a_pool_of_policies_and_brains() -> None:
    task = range_task(3)
    task["teams"]["orange"] |= {"weapons": "shotgun", "faces": "home", "objectives": [{"kind": "eliminate"}]}
    envs = defilade.VectorEnv(12, task, controls=["turn_left", "fire"], opponents=[shoot_ahead, "idle"])
    envs.reset(seed=1)
    are_hurt = np.any([envs.step(np.zeros((12, 2)))[4]["terms"]["damage_taken"] for _ in range(3)], 0)
    assert 2 < are_hurt.sum() < 10


def test_a_league_rates_a_policy_beside_the_bots() -> None:
    def advance(vectors: Any) -> Any:
        return np.ones(len(vectors), int)

    entrant = defilade.Entrant(advance, "duel-v2", actions="macro", **ONE_TOWN)
    results = defilade.league("idle", policies={"mine": entrant}, task="duel-v2", maps="harbour", seeds=3)
    assert [(pair["a"], pair["wins"], pair["losses"]) for pair in results["pairs"]] == [("idle", 0, 6)]
    with pytest.raises(ZeroDivisionError):
        defilade.league("idle", policies={"mine": lambda _: 1 / 0}, task="duel-v2", maps="harbour", seeds=1)


def test_every_kind_of_environment_records_what_verifies(tmp_path: Path) -> None:
    options: dict[str, Any] = {"task": "duel-v2", "record": tmp_path, "settings": {"limits.time_s": 3}, **ONE_TOWN}
    env, many, team = defilade.Env(**options), defilade.VectorEnv(2, **options), ParallelEnv(**options)
    match = defilade.Match("duel-v2", 1, {"maps": "harbour"}, record=tmp_path)
    for each in (env, many, team):
        each.reset(seed=1)
    snapshot, first = env.snapshot(), play_out(env)
    env.restore(snapshot, seed=2, redraw_hidden=True)
    many.demonstrate()
    team.step({})
    match.act("blue-1", {"do": "jump"})
    match.step(70)
    hashes = [first, play_out(env, most=5), *many.state_hashes, team.state_hash, match.state_hash]
    for closed in (env, many, team, match):
        closed.close()
    verdicts = [defilade.verify(path) for path in tmp_path.glob("*.replay")]
    assert all(verdict["verified"] for verdict in verdicts)
    assert sorted(verdict["state_hash"] for verdict in verdicts) == sorted(hashes)


def test_environments_maps_matches_and_snapshots_pickle() -> None:
    env = defilade.Env("duel-v2", **ONE_TOWN)
    env.reset(seed=3)
    for _ in range(20):
        env.demonstrate()
    copy, other = pickle.loads(pickle.dumps(env)), defilade.Env("duel-v2", observe="rgb")
    other.restore(pickle.loads(pickle.dumps(env.snapshot())))
    assert play_out(env) == play_out(copy) == play_out(other)
    assert np.array_equal(env.reset()[0], copy.reset()[0])

    small = defilade.Map("harbour", agent={"radius_m": 0.1})
    lengths_m = [it.plan("quay", "chapel", "shortest").length_m for it in (small, pickle.loads(pickle.dumps(small)))]  # type: ignore[union-attr]
    assert lengths_m[0] == lengths_m[1]

    match, fresh = defilade.Match("skirmish"), defilade.Match("patrol")
    match.act("blue-1", {"do": "thrust", "share": 1})
    match.step(50)
    fresh.restore(pickle.loads(pickle.dumps(match.snapshot())))
    assert match.state_hash == fresh.state_hash == pickle.loads(pickle.dumps(match)).state_hash


def test_a_snapshot_spreads_over_a_vector_and_hidden_enemies_are_drawn_anew() -> None:
    env, many = defilade.Env("seek-v2", **ONE_TOWN), defilade.ParallelVectorEnv(8, "seek-v2", **ONE_TOWN)
    seen = env.reset(seed=1)[0]
    many.restore(env.snapshot(), seed=1)
    assert len(set(many.state_hashes)) == 8
    assert len(np.unique(many.state(), axis=0)) == 1
    assert (many.restore(env.snapshot(), seed=1, redraw_hidden=True) == seen).all()
    assert len(np.unique(many.state(), axis=0)) == 8


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_each_autoreset_mode_does_what_gymnasiums_own_vector_does(mode: gymnasium.vector.AutoresetMode) -> None:
    ours = gymnasium.make_vec("defilade/Aim-v2", 3, autoreset_mode=mode, **ONE_TOWN)
    theirs = gymnasium.make_vec("defilade/Aim-v2", 3, "sync", {"autoreset_mode": mode}, **ONE_TOWN)
    assert np.array_equal(ours.reset(seed=1)[0], theirs.reset(seed=1)[0])
    ours.action_space.seed(1)
    ends = 0
    for actions in (ours.action_space.sample() for _ in range(90)):
        own, other = ours.step(actions), theirs.step(actions)
        assert all(np.array_equal(*pair) for pair in zip(own[:4], other[:4], strict=True))
        assert np.array_equal(own[4]["action_mask"], other[4]["action_mask"])
        are_over = own[2] | own[3]
        ends += are_over.sum()
        if are_over.any() and mode == mode.SAME_STEP:
            assert np.array_equal(np.stack(own[4]["final_obs"][are_over]), np.stack(other[4]["final_obs"][are_over]))
        elif are_over.any() and mode == mode.DISABLED:
            assert np.array_equal(*(it.reset(options={"reset_mask": are_over})[0] for it in (ours, theirs)))
    assert ends >= 6


def test_the_manuals_examples_run() -> None:
    page, names = (Path(__file__).parents[2] / "docs/learning.md").read_text(encoding="utf-8"), dict[str, Any]()
    for block in page.split("```python")[1:]:
        exec(block.split("```")[0], names)
    assert {row["name"] for row in names["ratings"]} == {"baseline", "mine"}


@pytest.mark.parametrize(("distance_m", "is_automatic"), [(8, True), (25, False)])
def test_automatic_fire_is_for_close_range_as_a_bots_is(distance_m: float, is_automatic: bool) -> None:
    env = defilade.Env(range_task(distance_m), settings={"weapons.rifle.damage": 0.01})
    env.reset(seed=1)
    shots = [env.step(pressing(env, auto_fire=1))[4]["terms"]["shots"] for _ in range(30)]
    assert sum(shots[-10:]) == (10 if is_automatic else 2)


def test_redrawing_leaves_those_who_are_in_view_or_known_to_stay_put() -> None:
    for env in (ParallelEnv(range_task()), ParallelEnv("cross-v2", **ONE_TOWN)):
        env.reset(seed=1)
        for _ in range(3 if env.metadata["name"] == "defilade_task" else 50):
            env.step({"blue-1": pressing(env)})
        before = env.state()
        env.restore(env.snapshot(), seed=1, redraw_hidden=True)
        assert env.state() == pytest.approx(before, abs=0.01)


def test_a_list_of_bots_may_gain_a_policy_and_a_snapshot_may_gain_a_compass() -> None:
    pool: list[Any] = ["idle"]
    blind, guided = (defilade.Env("duel-v2", observe=it, opponents=pool, **ONE_TOWN) for it in ("rays", "compass"))
    blind.reset(seed=1)
    assert np.array_equal(guided.restore(blind.snapshot()), guided.reset(seed=1)[0])
    pool[0] = lambda rays: [pressing(blind, fire=1)]
    blind.reset(seed=1)
    blind.step(pressing(blind))
    assert blind.state_hash != guided.state_hash
