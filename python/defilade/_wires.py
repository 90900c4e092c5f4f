"""The two transports of the agents' protocol, as streams of bytes."""

import mmap
import os
import socket
import struct
import time
import uuid
import zlib
from pathlib import Path

_HEADER = struct.Struct("<III")
_NUMBER = struct.Struct("<I")
_TO_SERVER, _TO_AGENT, _TAKEN, _CLOSED = 0, 64, 12, 80
_TO_SERVER_AT, _TO_SERVER_ROOM = 128, 128 << 10
_TO_AGENT_AT, _TO_AGENT_ROOM = _TO_SERVER_AT + _TO_SERVER_ROOM, 1 << 20
_EAGER_S, _NAP_S = 0.002, 0.0002


class Socket:
    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        self._socket = socket.create_connection((host.strip("[]"), int(port)))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, data: bytes) -> None:
        self._socket.setblocking(True)
        self._socket.sendall(data)

    def receive(self, waits: bool) -> bytes | None:
        """Empty at the end, and ``None`` if nothing has come and it is not to wait."""
        self._socket.setblocking(waits)
        try:
            return self._socket.recv(1 << 16)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""

    def close(self) -> None:
        self._socket.close()


class Mailbox:
    """A file in the server's folder, mapped into memory."""

    def __init__(self, folder: Path) -> None:
        import fcntl  # Windows has none, and can still use sockets.

        self._fcntl = fcntl
        if not (folder / "server").exists():
            raise ConnectionRefusedError(f"{folder} is neither HOST:PORT nor a folder that `serve --shm` has made")
        self._notice = (folder / "server").open("rb")
        if self._is_server_gone():
            raise ConnectionRefusedError(f"no server is using {folder}")
        path = folder / uuid.uuid4().hex
        self._file = path.open("x+b")
        self._file.truncate(_TO_AGENT_AT + _TO_AGENT_ROOM)
        fcntl.flock(self._file, fcntl.LOCK_EX)
        self._memory = mmap.mmap(self._file.fileno(), 0)
        path.rename(path.with_suffix(".agent"))
        self._sent = self._taken = 0

    def _is_server_gone(self) -> bool:
        try:
            self._fcntl.flock(self._notice, self._fcntl.LOCK_SH | self._fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        self._fcntl.flock(self._notice, self._fcntl.LOCK_UN)
        return True

    def _pause(self, began: float) -> bool:
        """Tells whether it is worth looking again."""
        if time.perf_counter() - began < _EAGER_S:
            os.sched_yield()
            return not self._memory[_CLOSED]
        time.sleep(_NAP_S)
        return not (self._memory[_CLOSED] or self._is_server_gone())

    def send(self, data: bytes) -> None:
        for start in range(0, len(data), _TO_SERVER_ROOM):
            began, frame = time.perf_counter(), data[start : start + _TO_SERVER_ROOM]
            while _NUMBER.unpack_from(self._memory, _TO_SERVER + _TAKEN)[0] != self._sent:
                if not self._pause(began):
                    raise BrokenPipeError("the server has closed the mailbox")
            self._sent = (self._sent + 1) % 2**32
            self._memory[_TO_SERVER_AT : _TO_SERVER_AT + len(frame)] = frame
            _HEADER.pack_into(self._memory, _TO_SERVER, self._sent, len(frame), zlib.crc32(frame, self._sent))

    def _take(self) -> bytes | None:
        number, length, checksum = _HEADER.unpack_from(self._memory, _TO_AGENT)
        if number != (self._taken + 1) % 2**32 or not 0 < length <= _TO_AGENT_ROOM:
            return None
        frame = self._memory[_TO_AGENT_AT : _TO_AGENT_AT + length]
        if zlib.crc32(frame, number) != checksum:
            return None
        self._taken = number
        _NUMBER.pack_into(self._memory, _TO_AGENT + _TAKEN, number)
        return frame

    def receive(self, waits: bool) -> bytes | None:
        """As :meth:`Socket.receive`."""
        began = time.perf_counter()
        while (frame := self._take()) is None and waits:
            if not self._pause(began):
                return self._take() or b""
        return frame

    def close(self) -> None:
        for handle in (self._memory, self._file, self._notice):
            handle.close()
