"""A client of ``defilade serve``, over TCP or shared memory."""

import contextlib
import json
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from ._values import FilePath, Record, plain
from ._wires import Mailbox, Socket

VERSION = 1
_ENCODED_PERCEPTS = b'{"type":"percepts"'


class ServerError(RuntimeError):
    """An ``error`` message of the server."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class Client:
    """One body in a served match. ``address`` is ``HOST:PORT``, or the folder that ``--shm`` names.

    ::

        with Client("127.0.0.1:33334", team="blue") as client:
            for percepts in client:
                client.act({"do": "thrust", "share": 1})
    """

    def __init__(
        self,
        address: FilePath = "127.0.0.1:33334",
        *,
        body: str | None = None,
        team: str | None = None,
        token: str | None = None,
        map: bool = True,
        nodes: bool = True,
        rays: Iterable[tuple[float, float]] = (),
    ) -> None:
        is_socket = isinstance(address, str) and address.rpartition(":")[2].isdigit()
        self._wire = Socket(str(address)) if is_socket else Mailbox(Path(address))
        self._lines: deque[bytes] = deque()
        self._rest = bytearray()
        self._unanswered: int | None = None
        self.map: Record | None = None
        """The static percepts: ``xml`` and ``regions``."""
        self.welcome: Record = {}
        self.end: Record | None = None
        """How the match that was last iterated over ended."""
        fan = [{"yaw_rad": yaw_rad, "pitch_rad": pitch_rad} for yaw_rad, pitch_rad in rays]
        wishes = {"body": body, "team": team, "map": map, "nodes": nodes, "rays": fan}
        try:
            self._send({"type": "join", "version": VERSION, "token": token or os.getenv("DEFILADE_TOKEN"), **wishes})
            while not self.welcome:
                if self._receive() is None:
                    raise ConnectionResetError("the server closed the connection")
        except BaseException:
            self.close()
            raise

    def _send(self, message: Mapping[str, Any]) -> None:
        line = json.dumps(plain(message), ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
        # Why the server has gone is among the lines that are still to be read.
        with contextlib.suppress(ConnectionError):
            self._wire.send(line)

    def _read(self, waits: bool) -> bool:
        data = self._wire.receive(waits)
        self._rest += data or b""
        if data and b"\n" in data:
            *lines, rest = bytes(self._rest).split(b"\n")
            self._lines.extend(lines)
            self._rest = bytearray(rest)
        return bool(data)

    def _receive(self) -> Record | None:
        while not self._lines:
            if not self._read(waits=True):
                return None
        while not self.welcome.get("is_lockstep", True) and self._read(waits=False):
            pass
        # In real time an answer to any but the latest percepts would be late.
        while len(self._lines) > 1 and all(self._lines[index].startswith(_ENCODED_PERCEPTS) for index in (0, 1)):
            self._lines.popleft()
        message: Record = json.loads(self._lines.popleft())
        if message["type"] == "error":
            raise ServerError(message["code"], message["message"])
        if message["type"] in ("map", "welcome", "end"):
            setattr(self, message["type"], message)
        return message

    def __iter__(self) -> Iterator[Record]:
        """The percepts of one match. Those that you give no action for are answered with none."""
        self.end = None
        while self.end is None:
            if self._unanswered is not None:
                self.act()
            if (message := self._receive()) is None:
                raise ConnectionResetError("the server closed the connection before the match had ended")
            if message["type"] == "percepts":
                self._unanswered = message["tick"]
                yield message

    def act(self, *actions: Mapping[str, Any]) -> None:
        """Answers the latest percepts, once."""
        if self._unanswered is None:
            raise RuntimeError("these percepts have been answered; give act() all the actions at once")
        self._send({"type": "act", "tick": self._unanswered, "actions": actions})
        self._unanswered = None

    def close(self) -> None:
        """Gives the body back to its built-in brain."""
        self._wire.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
