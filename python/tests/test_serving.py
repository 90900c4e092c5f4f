import json
import math
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jsonschema
import pytest
from conftest import ROOT, Serve, command_json

import clips_wall_follower
import defilade
import mixed_match
import soar_follower
from defilade.client import Client, ServerError

SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/agent-protocol.schema.json").read_text()))
PATIENT = ("--lockstep", "--timeout-s=120")


def wander(tick: int) -> list[dict[str, Any]]:
    return [{"do": "thrust", "share": 1}, {"do": "turn_by", "left_rad": math.sin(tick)}]


def test_tcp_shared_memory_and_this_process_give_the_same_percepts(serve: Serve) -> None:
    server, seen = serve("skirmish", "--set=limits.time_s=5", "--runs=1", *PATIENT), []
    for transport in ("agents", "shm"):
        with Client(server.addresses[transport], body="blue-1") as client:
            seen.append([client.act(*wander(it["tick"])) or it for it in client])  # type: ignore[func-returns-value]
        server.process.wait()
        server = serve("skirmish", "--set=limits.time_s=5", "--runs=1", *PATIENT)
    assert seen[0] == seen[1]
    assert len(seen[0]) == 50
    match = defilade.Match("skirmish", settings={"limits.time_s": 5})
    for percepts in seen[0]:
        assert match.observe("blue-1")["agent"] == percepts["agent"]
        match.act("blue-1", *wander(match.tick))
        match.step()


def test_all_that_is_said_in_a_fight_fits_the_published_schema(serve: Serve) -> None:
    host, port = serve("skirmish", "--runs=1", *PATIENT).addresses["agents"].split(":")
    kinds = set()
    with socket.create_connection((host, int(port))) as wire, wire.makefile() as lines:

        def say(message: dict[str, Any]) -> None:
            SCHEMA.validate(message)
            wire.sendall(json.dumps(message).encode() + b"\n")

        wire.sendall(b"nonsense\n")
        say({"type": "join", "version": 1, "rays": [{"yaw_rad": 0, "pitch_rad": 0}]})
        for message in map(json.loads, lines):
            kinds.add(message["type"])
            if message.get("tick", 0) % 60 == 0:
                SCHEMA.validate(message)
            if message["type"] == "percepts":
                say({"type": "act", "tick": message["tick"], "actions": [{"do": "release"}]})
    assert kinds == {"error", "map", "welcome", "percepts", "end"}
    assert not SCHEMA.is_valid({"type": "act", "actions": [{"do": "fly"}]})


def test_a_refusal_is_raised_with_its_code(serve: Serve) -> None:
    address = serve("skirmish", "--token=sesame-seed").addresses["agents"]
    with pytest.raises(ServerError, match="refused"):
        Client(address, token="open-up!")
    with pytest.raises(ServerError, match="no_seat"):
        Client(address, token="sesame-seed", body="nobody")


def test_soar_keeps_its_place_and_obeys_orders(serve: Serve) -> None:
    peace = ["--set=teams.blue.spawn=quay", "--set=teams.orange.spawn=chapel", "--set=teams.orange.brain=idle"]
    flags = [*peace, "--set=teams.blue.count=2", "--set=limits.time_s=40", "--agents=2", "--runs=1", *PATIENT]
    address, own_track = serve("skirmish", *flags).addresses["agents"], {}
    route = defilade.Map("harbour").plan("quay", "chapel")
    assert route
    far = next(point for point in route.points if math.dist(point, route.points[0]) > 25)
    start = route.points[0]
    script: dict[int, list[dict[str, Any]]] = {
        0: [{"do": "say", "phrase": "all follow column"}, {"do": "move_to", "to": far, "speed_mps": 2}],
        12: [{"do": "say", "phrase": "all hold"}],
        20: [{"do": "say", "phrase": "all move {},{},{}".format(*start)}],
    }

    class Watched(Client):
        def __iter__(self) -> Any:
            for percepts in super().__iter__():
                own_track[percepts["tick"] / 60] = percepts["agent"]
                yield percepts

    with (
        Client(address, body="blue-1") as leader,
        Watched(address, body="blue-2") as soar,
        ThreadPoolExecutor() as pool,
    ):
        follower, lead_track = pool.submit(soar_follower.play, soar, 1), {}
        for percepts in leader:
            lead_track[percepts["tick"] / 60] = percepts["agent"]["position"]
            leader.act(*script.get(percepts["tick"] / 60, []))
        follower.result()
    assert math.dist(lead_track[12], lead_track[0]) > 12
    assert all(math.dist(own_track[time_s]["position"], lead_track[time_s]) < 6 for time_s in range(6, 13))
    assert own_track[19]["posture"] == "kneel"
    assert math.dist(own_track[14]["position"], own_track[19]["position"]) < 0.1
    assert math.dist(own_track[39]["position"], start) < 1.5


def test_the_clips_wall_follower_finds_items(serve: Serve) -> None:
    address = serve("forage", "--speed=30", "--set=items.1.count=400").addresses["quagent"]
    bot = clips_wall_follower.Quagent(address)
    carried = clips_wall_follower.play(bot, most_moves=150)
    assert len(carried) >= 3
    assert sorted(bot.ask("do getinventory") or []) == sorted(carried)
    bot.close()


def test_soar_clips_python_and_bots_share_a_match_that_replays_without_them(tmp_path: Path) -> None:
    record = tmp_path / "mixed.replay"
    report = mixed_match.play([f"--record={record}", "--speed=10", *PATIENT])
    assert set(report["late"]) == {"blue-1", "blue-2"}
    assert report["outcome"] != "stopped"
    verdict = command_json("replay", str(record), "--verify")
    assert (verdict["verified"], verdict["state_hash"]) == (True, report["state_hash"])
