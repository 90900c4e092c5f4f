"""A match in this process, with the percepts and actions of the agents' protocol."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from . import _native
from ._values import FilePath, Record, anchored, plain, whole

Body = str | int
"""A name or an id."""


_Move = tuple[str, tuple[Any, ...]]
"""A method of the native match, and its arguments."""


@dataclass(frozen=True)
class MatchSnapshot:
    """A match at one tick. A pickle holds how it got there, which is played again when it is restored."""

    start: tuple[str, Record, int]
    moves: tuple[_Move, ...]
    state: _native.Snapshot | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return MatchSnapshot, (self.start, self.moves)


class Match:
    """A scenario at tick 0. Bodies keep their built-in brains until they are given an action.

    ``record`` is a folder for its recording, which is whole at the end of the match or by :meth:`close`.
    """

    def __init__(
        self,
        scenario: FilePath,
        seed: int = 1,
        settings: Mapping[str, Any] | None = None,
        record: FilePath | None = None,
    ) -> None:
        if not 0 <= seed < 2**64:
            raise _native.Error("seed: give a whole number from 0 to 2**64 - 1")
        self._record = record
        self._play(MatchSnapshot((anchored(os.fspath(scenario)), plain(settings or {}), seed), ()))

    def _play(self, snapshot: MatchSnapshot) -> None:
        self._match = _native.Match(*snapshot.start, self._record)
        self._start, self._moves = snapshot.start, list[_Move]()
        for method, arguments in snapshot.moves:
            self._do(method, *arguments)
        self.bodies = self._match.names()
        """Every body's name, by id."""

    def _do(self, method: str, *arguments: Any) -> None:
        getattr(self._match, method)(*arguments)
        self._moves.append((method, arguments))

    def __getstate__(self) -> tuple[FilePath | None, MatchSnapshot]:
        return self._record, self.snapshot()

    def __setstate__(self, state: tuple[FilePath | None, MatchSnapshot]) -> None:
        self._record = state[0]
        self._play(state[1])

    def _id(self, body: Body) -> int:
        if isinstance(body, str) and body in self.bodies:
            return self.bodies.index(body)
        if not isinstance(body, str) and 0 <= body < len(self.bodies):
            return body
        raise _native.Error(f"body: there is no {body!r}; the first are {', '.join(self.bodies[:16])}")

    @property
    def tick(self) -> int:
        return self._match.tick()

    @property
    def outcome(self) -> str | None:
        """The winner's name, ``timeout``, ``draw`` or ``defeat``, once the match is over."""
        return self._match.outcome()

    @property
    def state_hash(self) -> str:
        return f"{self._match.state_hash():016x}"

    def observe(self, body: Body) -> Record:
        """All that the body knows now."""
        return self._match.observe(self._id(body))

    def cast_rays(self, body: Body, fan: Iterable[tuple[float, float]], range_m: float = 100) -> list[Record]:
        """From the eyes, each turned left from the body's yaw and up from level, in radians."""
        return self._match.cast_rays(self._id(body), [(yaw, up) for yaw, up in fan], range_m)

    def act(self, body: Body, *actions: Mapping[str, Any]) -> None:
        """Each is as in the protocol, such as ``{"do": "move_to", "to": [30, 40, 0]}``."""
        self._do("act", self._id(body), plain(actions))

    def step(self, ticks: int = 6) -> None:
        """A tick is a sixtieth of a second. It stops at the end of the match."""
        before = self.tick
        try:
            self._match.step(ticks)
        finally:
            self._moves.append(("step", (self.tick - before,)))

    def score(self, body: Body) -> Record:
        return self._match.score(self._id(body))

    def snapshot(self) -> MatchSnapshot:
        return MatchSnapshot(self._start, tuple(self._moves), self._match.snapshot())

    def restore(self, snapshot: MatchSnapshot, seed: int | None = None) -> None:
        """With a seed, the luck from here on is new. A recording ends, and another begins."""
        if snapshot.state is None or self._record is not None:
            self.close()
            self._play(snapshot)
        else:
            self._match.restore(snapshot.state)
            self._start, self._moves, self.bodies = snapshot.start, list(snapshot.moves), self._match.names()
        if seed is not None:
            self._do("reseed", whole("seed", seed))

    def close(self) -> None:
        """Marks any recording as whole."""
        self._match.close()


def verify(recording: FilePath) -> Record:
    """Runs a recorded match again and compares every tick, as ``defilade replay --verify`` does.

    The record has ``verified``, ``ticks``, ``state_hash``, ``first_difference`` and ``reason``.
    """
    return _native.verify(recording)
