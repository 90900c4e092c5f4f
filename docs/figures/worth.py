"""What each tactic is worth: a scenario that suits it is played with and without it, on the same seeds."""

import statistics
import tomllib
from collections.abc import Callable
from typing import Any

from figure import ROOT, Figure, Figures, group
from programs import defilade

ALL = [
    "cover",
    "scoot",
    "ambush",
    "flank",
    "snipe",
    "defend",
    "suppress",
    "search",
    "retreat",
    "surrender",
    "grenade",
    "dodge",
    "smoke",
    "breach",
    "bound",
]
FOLDER = "examples/scenarios/worth"


def wins(run: dict[str, Any]) -> float:
    return float(run["outcome"] == "us")


def lives(run: dict[str, Any]) -> float:
    return float(run["outcome"] != "them")


def deaths(run: dict[str, Any]) -> float:
    return float(run["teams"][0]["deaths"])


TRIALS: list[tuple[str, int, Callable[[dict[str, Any]], float]]] = [
    ("snipe", 100, wins),
    ("suppress", 100, wins),
    ("search", 50, wins),
    ("smoke", 100, wins),
    ("bound", 100, wins),
    ("defend", 200, wins),
    ("grenade", 200, wins),
    ("dodge", 100, deaths),
    ("breach", 100, deaths),
    ("retreat", 200, lives),
    ("surrender", 50, deaths),
]


@group
def ablation() -> Figures:
    for tactic, runs, measure in TRIALS:
        path = f"{FOLDER}/{tactic}.toml"
        had = tomllib.loads((ROOT / path).read_text(encoding="utf-8"))["teams"]["us"].get("tactics", ALL)
        kept = ",".join(f'"{name}"' for name in had if name != tactic)
        full, ablated = (
            [measure(run) for run in defilade(f"run {path} --runs {runs} {setting}")["runs"]]
            for setting in ("", f"--set 'teams.us.tactics=[{kept}]'")
        )
        gains = [a - b for a, b in zip(full, ablated, strict=True)]
        margin = 1.96 * statistics.stdev(gains) / runs**0.5
        values = runs, statistics.mean(full), statistics.mean(ablated), statistics.mean(gains), margin
        yield Figure("league.md", "| {:,} | {:.2f} | {:.2f} | {:+.2f} ± {:.2f} |", *values, after=f"| `{tactic}` |")


@group
def hunts() -> Figures:
    for level in ("harbour", "oldtown"):
        runs = defilade(f"run {FOLDER}/search.toml --runs 50 --set map={level} --set limits.time_s=300")["runs"]
        median_s = statistics.median(run["ticks"] for run in runs) / 60
        yield Figure(
            "tactics.md",
            "in {:.0f} of 50 matches on `" + level + "`, with a median of {:.0f} s",
            sum(map(wins, runs)),
            median_s,
        )
