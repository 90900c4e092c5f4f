"""Ganzhorn and de Beaumont's wall follower as a Quagent client, with its rules in CLIPS: ``wall_follower.clp``.

pip install clipspy
defilade serve forage
python clips_wall_follower.py 127.0.0.1:33333
"""

import math
import re
import socket
import sys
from pathlib import Path

import clips

RULES = Path(__file__).with_name("wall_follower.clp")
PROBE_UNITS = 100


class Quagent:
    """Raises ``ConnectionError`` once its body has died."""

    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        self._socket = socket.create_connection((host, int(port)))
        self._lines = self._socket.makefile()

    def _until(self, *starts: str) -> list[str]:
        for line in self._lines:
            if line.startswith(starts):
                return re.split(r"[()\s]+", line.strip())
        raise ConnectionAbortedError("the server has closed the connection")

    def ask(self, command: str) -> list[str] | None:
        """The payload, or ``None`` for a refusal."""
        self._socket.sendall(command.encode() + b"\n")
        words = self._until("OK", "ERR")
        return [word for word in words[1 + len(command.split()) :] if word] if words[0] == "OK" else None

    def go(self, turn_deg: float, units: float) -> float:
        """Gives how far short it was stopped."""
        self.ask(f"do turnby {turn_deg}")
        self.ask(f"do walkby {units}")
        return units - float(self._until("TELL STOPPED")[2])

    def close(self) -> None:
        self._lines.close()
        self._socket.close()


def sense(bot: Quagent, engine: clips.Environment) -> None:
    heading_deg = float((bot.ask("do getwhere") or [])[4])
    near = (bot.ask(f"ask radius {PROBE_UNITS}") or [])[1:]
    for name, x, y in ((near[at], float(near[at + 1]), float(near[at + 2])) for at in range(0, len(near), 4)):
        if name != "player":
            turn_deg = math.degrees(math.atan2(y, x)) - heading_deg
            engine.find_template("item").assert_fact(name=name, turn=turn_deg, range=math.hypot(x, y))
    right = (bot.ask("ask rays 4") or [])[17:19]
    engine.find_template("right-wall").assert_fact(range=math.hypot(*map(float, right)))


def play(bot: Quagent, most_moves: int = sys.maxsize) -> list[str]:
    """Gives the items that it has picked up."""
    engine, carried = clips.Environment(), []
    engine.load(str(RULES))
    last = {"short": 0.0, "fetching": ""}
    try:
        for _ in range(most_moves):
            engine.reset()
            engine.find_template("last-move").assert_fact(**last)
            sense(bot, engine)
            engine.run()
            (move,) = (dict(fact) for fact in engine.find_template("move").facts())
            last = {"short": bot.go(move["turn"], move["walk"]), "fetching": move["fetch"]}
            if move["fetch"] and bot.ask(f"do pickup {move['fetch']}") is not None:
                carried.append(move["fetch"])
                last = {"short": 0.0, "fetching": ""}
    except ConnectionError:
        pass
    return carried


if __name__ == "__main__":
    moves = int(sys.argv[2]) if len(sys.argv) > 2 else sys.maxsize
    print("picked up:", *play(Quagent(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:33333"), moves))
