"""Round trips for each transport, and a hundred clients at once in real time."""

import contextlib
import itertools
import json
import selectors
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import defilade
from defilade.client import Client

TRIPS = 5000
CLIENTS, CROWDED_S = 100, 20


@contextlib.contextmanager
def served(*flags: str) -> Iterator[dict[str, str]]:
    command = [sys.executable, "-m", "defilade", "serve", *flags, "--port=0", "--quagent-port=0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        yield json.loads(server.stdout.readline())
        server.terminate()


def show(name: str, stamps: list[float]) -> None:
    trips_us = sorted(1e6 * (later - earlier) for earlier, later in itertools.pairwise(stamps))
    print(f"{name:14} median {statistics.median(trips_us):5.0f} µs, 99% {trips_us[len(trips_us) * 99 // 100]:5.0f} µs")


def round_trips() -> None:
    """From one percept to the next in lockstep, with one tick between them, parsing included."""
    with tempfile.TemporaryDirectory() as folder:
        for name, key in (("TCP", "agents"), ("shared memory", "shm")):
            flags = ("forage", "--lockstep", "--every-ticks=1", f"--shm={folder}/shm")
            with served(*flags) as addresses, Client(addresses[key], nodes=False) as client:
                show(name, [time.perf_counter() for _ in zip(range(TRIPS), client, strict=False)])
    match, stamps = defilade.Match("forage"), []
    for _ in range(TRIPS):
        match.observe(0)
        match.step(1)
        stamps.append(time.perf_counter())
    show("in process", stamps)  # Unlike the others', its percepts have the nodes.
    with served("forage") as addresses, socket.create_connection(("127.0.0.1", port(addresses["quagent"]))) as wire:
        lines, stamps = wire.makefile(), []
        for _ in range(TRIPS // 10):
            time.sleep(0.002)
            began = time.perf_counter()
            wire.sendall(b"do getwhere\n")
            lines.readline()
            stamps.append((stamps[-1] if stamps else 0) + time.perf_counter() - began)
        show("Quagent", stamps)


def port(address: str) -> int:
    return int(address.rpartition(":")[2])


def crowd() -> None:
    """Fifty a side; each walks and turns. One process answers for all, without parsing more than the tick."""
    counts = [f"--set=teams.{team}.count={CLIENTS // 2}" for team in ("blue", "orange")]
    flags = ("skirmish", *counts, f"--set=limits.time_s={CROWDED_S}", f"--agents={CLIENTS}", "--runs=1")
    with served(*flags) as addresses, selectors.DefaultSelector() as selector:
        for _ in range(CLIENTS):
            wire = socket.create_connection(("127.0.0.1", port(addresses["agents"])))
            wire.sendall(b'{"type":"join","version":1,"map":false,"nodes":false}\n')
            selector.register(wire, selectors.EVENT_READ, (wire, bytearray()))
        began, answers, late = time.perf_counter(), 0, 0
        while selector.get_map():
            for key, _ in selector.select():
                wire, unread = key.data
                *lines, unread[:] = (unread + wire.recv(1 << 20)).split(b"\n")
                for line in lines:
                    if line.startswith(b'{"type":"percepts"'):
                        actions = b'[{"do":"thrust","share":0.5},{"do":"turn_by","left_rad":0.1}]'
                        wire.sendall(b'{"type":"act",%s,"actions":%s}\n' % (line.split(b",", 2)[1], actions))
                        answers += 1
                    elif line.startswith(b'{"type":"end"'):
                        late += json.loads(line)["late"]
                        selector.unregister(wire)
        print(f"{CLIENTS} clients: {CROWDED_S} s took {time.perf_counter() - began:.1f} s; {late} of {answers} late")


if __name__ == "__main__":
    round_trips()
    crowd()
