"""Figures that depend on the machine."""

import tempfile
from pathlib import Path

from figure import Figure, Figures, group, rounded
from programs import cost, defilade, numbers, python


@group
def queries() -> Figures:
    times = defilade("bench planning --threads 1")
    for row, key in [
        ("the three viewsheds", "optimal_ms"),
        ("The same, with cached viewsheds", "replan_ms"),
        ("A refined route, with cached viewsheds", "refined_ms"),
        ("per 100 m", "forecast_ms_per_100_m"),
    ]:
        yield Figure("planning.md", row + " | {} ms | {} ms |", rounded(times[key]["mean"]), rounded(times[key]["p50"]))


@group
def rebuild() -> Figures:
    times = defilade("bench rebuild --threads 1")
    yield Figure(
        "navigation.md",
        "takes {:.0f} ms, which is {:.1%} of a whole build. After 100 of them, 200 routes are within {:.2f} m",
        times["rebuild_ms"]["mean"],
        times["share"],
        times["max_length_difference_m"],
    )


@group
def ticks() -> Figures:
    times = defilade("bench match market --fighters 40 --ticks 18000 --threads 1")
    yield Figure(
        "tactics.md",
        "takes {:.1f} ms on average, and 99% take under {:.1f} ms",
        times["tick_ms_mean"],
        times["tick_ms_p99"],
    )
    for agents in (500, 5000):
        times = defilade(f"bench crowd metro --agents {agents} --ticks 7200 --threads 1")
        values = rounded(times["tick_ms_mean"]), rounded(times["tick_ms_p99"]), times["mean_speed_mps"]
        yield Figure("crowds.md", f"| {agents:,} |" + " {} ms | {} ms | {:.2f} m/s |", *values, after="| `--agents`")
    yield Figure("README.md", "civilians a tick takes {} ms", values[0])
    times = defilade("bench snapshot --threads 1")
    for row, key in [
        ("Snapshot and restore", "snapshot_restore_ms"),
        ("Snapshot, step and restore", "snapshot_step_restore_ms"),
        ("Fork and step", "fork_step_ms"),
    ]:
        yield Figure("recordings.md", row + " | {:.2f} ms | {:.2f} ms |", times[key]["p50"], times[key]["p99"])
    yield Figure("trials.md", "default trial takes {:.1f} s and {:.0f} MB", *cost("trial"))


@group
def cities() -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        for size_m in (316, 1000):
            path = f"{folder}/{size_m}.map"
            defilade(f"map generate --size-m {size_m} --style metro --to {path}")
            soldiers = " ".join(f"--set teams.{team}.brain=soldier" for team in ("blue", "orange"))
            time_s, memory_mb = cost(f"run {path} {soldiers} --set limits.time_s=0.1")
            brushes = Path(path).read_text(encoding="utf-8").count("{\n(")
            yield Figure(
                "mapping.md", f"| {size_m} |" + " {:,} | {} s | {:,.0f} MB |", brushes, rounded(time_s), memory_mb
            )
        times = defilade(f"bench quartz {path} --threads 1")
    leg, graph, mesh, repair = (times[key] for key in ("first_leg_ms", "flat_graph_ms", "flat_ms", "repair_ms"))
    yield Figure("quartz.md", "Building the regions | {:.1f} s |", times["build_ms"] / 1000)
    yield Figure("quartz.md", "its first leg | {:.1f} ms |", leg["mean"])
    yield Figure("quartz.md", "over the navmesh | {:.0f} ms; {:.0f} ms |", graph["mean"], mesh["mean"])
    yield Figure("quartz.md", "99th percentile | {:.1f} ms, {:.0f} ms |", repair["mean"], repair["p99"])


@group
def agents() -> Figures:
    printed = python("python/benchmarks/steps.py")
    for name in (line.partition(":")[0] for line in printed.splitlines()):
        alone, resets, one, two = numbers(printed, f"{name}:")
        task, space, rest = name.partition(" ")
        values = rounded(alone), f"{resets:.0f}", rounded(one), rounded(two)
        yield Figure(
            "learning.md", f"| `{task}`{space}{rest} |" + " {} | {}% | {} | {} |", *values, after="| | One env"
        )
    printed = python("python/benchmarks/transports.py")
    for row, said in [
        ("TCP", "TCP"),
        ("Shared memory", "shared memory"),
        ("`nodes`", "in process"),
        ("its reply", "Quagent"),
    ]:
        median, _, p99 = numbers(printed, said)
        yield Figure("serving.md", row + " | {} µs | {} µs |", rounded(median), rounded(p99), after="| Transport")
