"""One match of four kinds of mind: a Python leader, a Soar follower, a CLIPS Quagent, and built-in bots on both sides.

    python mixed_match.py [--record mixed.replay] [more flags of `defilade serve`]

Each outside mind uses another transport: shared memory, TCP and the Quagent protocol.
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import agent
import clips_wall_follower
import soar_follower
from defilade.client import Client

SETTINGS = ["teams.blue.brain=soldier", "teams.blue.spawn=quay", "teams.orange.spawn=chapel", "limits.time_s=90"]


def play(flags: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "defilade", "serve", "skirmish", *(f"--set={it}" for it in SETTINGS)]
        command += ["--port=0", "--quagent-port=0", f"--shm={folder}/shm", "--agents=3", "--runs=1", "--json", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server, ThreadPoolExecutor() as pool:
            assert server.stdout
            try:
                addresses = json.loads(server.stdout.readline())
                with (
                    Client(addresses["shm"], body="blue-1") as leader,
                    Client(addresses["agents"], body="blue-2") as soar,
                ):
                    quagent = clips_wall_follower.Quagent(addresses["quagent"])
                    leading, foraging = pool.submit(agent.play, leader), pool.submit(clips_wall_follower.play, quagent)
                    soar_follower.play(soar, rank=1)
                    leading.result()
                    foraging.result()
                    quagent.close()
                return dict(json.loads(server.stdout.readline()))
            finally:
                server.terminate()


if __name__ == "__main__":
    print(play(sys.argv[1:]))
