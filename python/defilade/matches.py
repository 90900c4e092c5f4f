"""A match in this process, with the percepts and actions of the agents' protocol."""

from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._values import FilePath, Record, plain

Body = str | int
"""A name or an id."""


class Match:
    """A scenario at tick 0. Bodies keep their built-in brains until they are given an action."""

    def __init__(self, scenario: FilePath, seed: int = 1, settings: Mapping[str, Any] | None = None) -> None:
        if not 0 <= seed < 2**64:
            raise _native.Error("seed: give a whole number from 0 to 2**64 - 1")
        self._match = _native.Match(scenario, plain(settings or {}), seed)
        self.bodies = self._match.names()
        """Every body's name, by id."""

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
        self._match.act(self._id(body), plain(actions))

    def step(self, ticks: int = 6) -> None:
        """A tick is a sixtieth of a second. It stops at the end of the match."""
        self._match.step(ticks)

    def score(self, body: Body) -> Record:
        return self._match.score(self._id(body))

    def snapshot(self) -> _native.Snapshot:
        return self._match.snapshot()

    def restore(self, snapshot: _native.Snapshot, seed: int | None = None) -> None:
        """With a seed, the luck from here on is new."""
        self._match.restore(snapshot)
        self.bodies = self._match.names()
        if seed is not None:
            self._match.reseed(seed)


def verify(recording: FilePath) -> Record:
    """Runs a recorded match again and compares every tick, as ``defilade replay --verify`` does.

    The record has ``verified``, ``ticks``, ``state_hash``, ``first_difference`` and ``reason``.
    """
    return _native.verify(recording)
