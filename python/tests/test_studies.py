import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import ray
from conftest import ROOT, YARD, command_json

import defilade
from defilade import cluster


def test_a_route_is_the_commands_and_as_long_as_its_points() -> None:
    route = defilade.Map("harbour").plan("quay", "chapel")
    assert route
    told = command_json("plan", "harbour", "--from=quay", "--to=chapel")
    assert route.points == pytest.approx(np.array(told["points"]), abs=1e-3)
    from_above_m, climbed_m = np.linalg.norm(np.diff(route.points[:, :2], axis=0), axis=1).sum(), 1.0
    assert route.length_m == pytest.approx(from_above_m + climbed_m)


def test_budgets_patrols_smoke_and_obstacles_give_the_commands_routes() -> None:
    harbour = defilade.Map("harbour")
    route = harbour.plan(
        "quay",
        "chapel",
        enemies=[defilade.Armed("square", "sniper")],
        patrols=[["square", "chapel"]],
        smoke=[("quay", 4)],
        vehicles=[(np.array([36, 36, 1]), 90)],
        max_length_ratio=1.3,
        frontier=True,
        words=True,
    )
    flags = "--enemy=square:sniper --patrol=square/chapel --smoke=quay/4 --vehicle=36,36,1/90 --max-length-ratio=1.3"
    told = command_json("plan", "harbour", "--from=quay", "--to=chapel", "--frontier", "--words", *flags.split())
    assert route
    assert (route.points.tolist(), route.forecast, route.words) == (told["points"], told["forecast"], told["words"])
    assert [other.length_m for other in route.frontier] == [other["length_m"] for other in told["frontier"]]
    with pytest.raises(defilade.Error, match=r"`smoke`.*from 0 to 200"):
        harbour.plan("quay", "chapel", smoke=[("quay", 1e3)])


def test_agents_costs_partial_routes_and_bakes_are_the_commands(tmp_path: Path) -> None:
    defilade.Map("harbour", agent={"radius_m": 0.45}).bake(tmp_path / "wide.nav")
    wide = defilade.Map(tmp_path / "wide.nav")
    route = wide.plan("quay", "chapel", avoid=["jump"], costs={"cobble": 3})
    flags = "plan harbour --from=quay --to=chapel --radius-m=0.45 --avoid=jump --cost=cobble=3"
    assert route
    assert route.points.tolist() == command_json(*flags.split())["points"]
    short = wide.plan("quay", (36, 36, 60), partial=True)
    assert short
    assert short.is_partial
    with pytest.raises(defilade.Error, match="radius_m"):
        defilade.Map("harbour", agent={"radius_m": 9})


def test_a_mesh_may_have_z_up(tmp_path: Path) -> None:
    (tmp_path / "floor.obj").write_text("v 0 0 2\nv 9 0 2\nv 9 9 2\nv 0 9 2\nf 1 2 3 4\n")
    assert defilade.Map(tmp_path / "floor.obj", up="z").place((4, 4, 2.2)) == pytest.approx([4, 4, 2], abs=0.01)


def test_exposure_regions_and_the_check_are_the_commands(tmp_path: Path) -> None:
    harbour = defilade.Map("harbour")
    command_json("map", "exposure", "harbour", "--enemy=square", "--cell-m=2", f"--to={tmp_path / 'cells.csv'}")
    assert harbour.exposure(["square"], cell_m=2) == pytest.approx(pd.read_csv(tmp_path / "cells.csv").values, abs=1e-3)
    assert harbour.regions(friends=["quay"]) == command_json("map", "regions", "harbour", "--friend=quay")
    told = command_json("map", "check", "harbour", "--walk=5")
    assert {**harbour.check(walk=5), "build_s": 0} == {**told, "build_s": 0}


def test_a_recording_verifies_until_it_is_cut_short(tmp_path: Path) -> None:
    recording = tmp_path / "match.replay"
    (played,) = defilade.run("skirmish", record=recording, settings={"limits": {"time_s": 3}})
    assert defilade.verify(recording)["state_hash"] == played["state_hash"]
    recording.write_bytes(recording.read_bytes()[:-20])
    assert not defilade.verify(recording)["verified"]


def test_a_bad_option_is_named_as_python_gave_it() -> None:
    with pytest.raises(defilade.Error, match="`cases`") as refused:
        defilade.trial(cases=0)
    assert "--" not in str(refused.value)
    with pytest.raises(defilade.Error, match="csaes"):
        defilade.trial(csaes=3)  # type: ignore[call-arg]


def test_a_map_that_is_exported_gives_the_same_route(tmp_path: Path) -> None:
    harbour = defilade.Map("harbour")
    harbour.export(tmp_path / "my town.xml")
    ends = harbour.place("quay"), harbour.place("chapel")
    first, again = harbour.plan(*ends), defilade.Map(tmp_path / "my town.xml").plan(*ends)
    assert first
    assert again
    assert again.length_m == pytest.approx(first.length_m, rel=0.01)
    with pytest.raises(defilade.Error, match="floor"):
        harbour.place((1e4, 0, 0))


def test_a_trial_gives_the_commands_rows_ready_for_pandas() -> None:
    rows = defilade.trial("harbour", cases=4, runs=3, planners=["shortest", "grid"])
    assert rows == command_json("trial", "harbour", "--cases=4", "--runs=3", "--planners=shortest,grid")["rows"]
    assert pd.DataFrame(rows).groupby("planner").size().to_dict() == {"grid": 4, "shortest": 4}


def test_a_list_of_shards_merges_to_the_whole_trial(tmp_path: Path) -> None:
    parts = [tmp_path / "part,1", tmp_path / "part 2"]
    for number, part in enumerate(parts, start=1):
        defilade.trial(cases=3, runs=2, shard=f"{number}/2", out=part)
    assert defilade.trial(merge=parts) == defilade.trial(cases=3, runs=2)


def test_a_python_planner_that_copies_a_built_in_one_gets_its_lengths() -> None:
    harbour = defilade.Map("harbour")

    def copy(case: defilade.Case) -> list[list[float]]:
        route = harbour.plan(case.start, case.goal)
        assert route
        return list(route.points.tolist())

    rows = pd.DataFrame(defilade.trial(cases=4, runs=2, planners=["shortest"], own={"copy": copy}))
    lengths = rows.pivot(index="case", columns="planner", values="length_m")
    assert list(lengths["copy"]) == pytest.approx(list(lengths["shortest"]), rel=0.01)


def test_a_planners_own_exception_reaches_its_author() -> None:
    def broken(_: defilade.Case) -> list[defilade.Step]:
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        defilade.trial(cases=2, runs=1, own={"broken": broken})


def test_a_real_ray_gives_the_rows_of_a_local_run(tmp_path: Path) -> None:
    ray.init(num_cpus=2, include_dashboard=False, object_store_memory=100 << 20, _node_ip_address="127.0.0.1")
    try:
        assert cluster.trial(cases=7, runs=3, shards=3) == defilade.trial(cases=7, runs=3)
        own = {"straight": lambda case: [case.start, case.goal]}
        assert cluster.trial(YARD, own=own, cases=3, runs=2) == defilade.trial(YARD, own=own, cases=3, runs=2)
        assert cluster.trial(study="tactics", cases=2, runs=1) == defilade.trial(study="tactics", cases=2, runs=1)
        assert cluster.trial(study="forage", runs=3, shards=2) == defilade.trial(study="forage", runs=3)
        crowds = [study(study="crowd", civilians=[0, 20], runs=1) for study in (cluster.trial, defilade.trial)]
        assert [row["state_hash"] for row in crowds[0]] == [row["state_hash"] for row in crowds[1]]

        mended = tmp_path / "mended"

        def frail(case: defilade.Case) -> list[list[float]]:
            assert case.number != 1 or mended.exists()
            return [case.start, case.goal]

        with pytest.raises(cluster.IncompleteStudyError) as failed:
            cluster.trial(YARD, own={"straight": frail}, cases=3, runs=2, shards=3)
        assert {row["case"] for row in failed.value.rows} == {0, 2}
        mended.touch()
        assert failed.value.retry() == defilade.trial(YARD, own=own, cases=3, runs=2)
    finally:
        ray.shutdown()


def test_every_build_gives_one_hash_for_one_match() -> None:
    match = defilade.Match("skirmish", seed=4, settings={"teams.blue.brain": "soldier"})
    while match.outcome is None:
        match.step(600)
    assert (
        defilade.run("skirmish", seed=4, settings={"teams.blue.brain": "soldier"})[0]["state_hash"] == match.state_hash
    )
    programs = os.getenv("DEFILADE_PROGRAMS") or pytest.skip("DEFILADE_PROGRAMS names no other builds")
    for program in programs.split(os.pathsep):
        told = command_json("run", "skirmish", "--seed=4", "--set=teams.blue.brain=soldier", program=program)
        assert told["runs"][0]["state_hash"] == match.state_hash, program


def test_the_planner_example_runs() -> None:
    told = subprocess.check_output([sys.executable, ROOT / "examples/python/planner.py"], text=True)
    assert [line.split()[0] for line in told.splitlines()[2:]] == ["grid", "shortest", "timid"]


def test_the_stubs_match_the_extension(tmp_path: Path) -> None:
    assert subprocess.run([sys.executable, "-m", "mypy.stubtest", "defilade._native"], cwd=tmp_path).returncode == 0


def test_a_study_of_ones_own_planner_resumes_unless_its_routes_have_changed(tmp_path: Path) -> None:
    def study(pause_s: float) -> object:
        own = {"mine": lambda case: [defilade.Step(case.start), defilade.Step(case.goal, pause_s=pause_s)]}
        return defilade.trial(YARD, own=own, cases=2, runs=1, out=tmp_path)

    assert study(0) == study(0)
    with pytest.raises(defilade.Error, match="restart"):
        study(1)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize("call", ["trial(cases=100_000, runs=100)", "run('skirmish', runs=1_000_000)"])
def test_ctrl_c_stops_a_study(call: str) -> None:
    # A shell's background job ignores SIGINT, and the child would inherit that.
    program = (
        "import defilade, signal, threading; signal.signal(signal.SIGINT, signal.default_int_handler); "
        f"threading.Timer(1, print, ['begun']).start(); defilade.{call}"
    )
    with subprocess.Popen([sys.executable, "-uc", program], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            assert child.stdout
            assert child.stdout.readline()
            child.send_signal(signal.SIGINT)
            # The time only ends a test that has hung.
            assert b"KeyboardInterrupt" in child.communicate(timeout=120)[1]
        finally:
            child.kill()


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"risk": "x"}, "^risk: "),
        ({"enemies": (36, 36, 1)}, "^enemies: 36 is not a point"),
        ({"enemies_near": ["square"]}, "^enemies_near: each must be a point and a distance"),
        ({"patrols": ["square", "quay"]}, "^patrols: each must be a list of points"),
        ({"weapon": "rifel"}, "^weapon: .*nearest is `rifle`"),
        ({"smok": []}, "nearest is `smoke`"),
    ],
)
def test_a_bad_argument_is_named(keywords: dict[str, Any], expected: str) -> None:
    with pytest.raises(defilade.Error, match=expected):
        defilade.Map("harbour").plan("quay", "chapel", **keywords)


def test_the_manuals_planning_example_runs() -> None:
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    example = page.split("```python")[1].split("```")[0]
    names: dict[str, Any] = {}
    exec(example, names)
    assert names["route"].frontier
    assert (len(names["rows"]), len(names["runs"])) == (20, 10)


def test_a_league_rates_a_soldier_above_one_who_stands_idle() -> None:
    results = defilade.league("soldier", "idle", seeds=2, time_s=90, set=["count=2"])
    assert [entrant["name"] for entrant in results["ratings"]] == ["soldier", "idle"]
    assert len(results["rows"]) == 4
    with pytest.raises(defilade.Error, match="the entrant `x`"):
        defilade.league("soldier", "x=soldier skil=veteran")


QUITTER = """
import sys
from defilade.client import Client
with Client(sys.argv[-1]) as client:
    for percepts in client:
        if percepts["agent"]["condition"]["health"] <= 0 or sys.argv[1] == "early" and percepts["agent"]["tick"] > 30:
            break
"""


def test_a_program_may_leave_a_league_match_only_once_its_body_is_dead(tmp_path: Path) -> None:
    script = tmp_path / "quitter.py"
    script.write_text(QUITTER, encoding="utf-8")

    def play(when: str) -> list[Any]:
        programs = {"mine": shlex.join([sys.executable, str(script), when])}
        return list(defilade.league("soldier", programs=programs, seeds=1, set=["count=2"])["rows"])

    assert [row["winner"] for row in play("dead")] == ["soldier", "soldier"]
    with pytest.raises(defilade.Error, match="it left the match"):
        play("early")
