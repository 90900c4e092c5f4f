import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).parents[2]
YARD = str(ROOT / "maps" / "courtyard.xml")


class Server:
    def __init__(self, folder: Path, *flags: str) -> None:
        command = [sys.executable, "-m", "defilade", "serve", *flags, "--port=0", "--quagent-port=0", "--json"]
        self.process = subprocess.Popen([*command, f"--shm={folder / 'shm'}"], stdout=subprocess.PIPE, cwd=folder)
        self.addresses = self.next_report()

    def next_report(self) -> dict[str, Any]:
        assert self.process.stdout
        return dict(json.loads(self.process.stdout.readline()))


Serve = Callable[..., Server]


@pytest.fixture
def serve(tmp_path: Path) -> Iterator[Serve]:
    servers: list[Server] = []

    def start(*flags: str) -> Server:
        servers.append(Server(tmp_path, *flags))
        return servers[-1]

    yield start
    for server in servers:
        server.process.kill()
        server.process.communicate()


def command_json(*words: str, program: str | None = None) -> dict[str, Any]:
    command = [program] if program else [sys.executable, "-m", "defilade"]
    return dict(json.loads(subprocess.run([*command, *words, "--json"], check=True, stdout=subprocess.PIPE).stdout))
