"""How the mission and the operations go, with a built-in brain in the player's place."""

import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

from figure import Figure, Figures, group
from programs import defilade

LULL_S = 25.0
RUSHER = "--set teams.squad.members.you.brain=baseline"


class Played(NamedTuple):
    is_won: bool
    time_s: float
    lulls_s: float


def play(arguments: str) -> Played:
    story = defilade(f"run {arguments} --explain --threads 1")
    end_s = story[-1]["time_s"]
    contacts_s = [line["time_s"] for line in story if line["what"].startswith(("aim at", "hits", "dies"))]
    gaps_s = [later - earlier for earlier, later in pairwise([0.0, *contacts_s, end_s])]
    return Played(story[-1]["what"] == "the outcome is squad", end_s, sum(gap for gap in gaps_s if gap > LULL_S))


def row(name: str, scenarios: list[str]) -> Figure:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        played = list(pool.map(play, scenarios))
        rushed = list(pool.map(play, [f"{scenario} {RUSHER}" for scenario in scenarios]))
    return Figure(
        "playing.md",
        f"| {name} |" + " {} | {:.1f} min | {:.0%} | {} |",
        sum(each.is_won for each in played),
        statistics.median(each.time_s for each in played) / 60,
        sum(each.lulls_s for each in played) / sum(each.time_s for each in played),
        sum(each.is_won for each in rushed),
    )


@group
def mission() -> Figures:
    yield row("The mission, seeds 1 to 20", [f"mission --seed {seed}" for seed in range(1, 21)])


@group
def operations() -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        files = [defilade(f"operation --seed {seed} --to {folder}")["file"] for seed in range(201, 301)]
        yield row("Operations 201 to 300", files)
