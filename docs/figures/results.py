"""Figures that depend only on the code and its seeds, and are the same on every machine."""

import statistics
import tempfile
from typing import Any

from figure import Figure, Figures, group, rounded
from programs import defilade, example, numbers, python, test

STYLES = ["market", "metro", "oldtown"]
DRILLS = ["cover", "flank", "scoot", "ambush"]


def wins(arguments: str, team: str) -> tuple[int, float]:
    """How many matches a team won, and their mean length in seconds."""
    won = [each for each in defilade(f"run {arguments}")["outcomes"] if each["outcome"] == team]
    return (won[0]["runs"], won[0]["mean_time_s"] or 0.0) if won else (0, 0.0)


@group
def routes() -> Figures:
    arms = [("harbour", 200, 100), ("market", 100, 60)]
    for level, weapon, cases in [
        (m, w, a if w == "rifle" else b) for m, a, b in arms for w in ("rifle", "smg", "sniper")
    ]:
        study = defilade(f"trial {level} --cases {cases} --runs 100 --weapon {weapon} --planners shortest,grid,optimal")
        hit, fit = [arm["in_game"] for arm in study["summary"]], study["calibration"]
        errors = fit["all_forecast_error"], fit["all_out_game_error"]
        uncertain = fit["routes"] / fit["all_routes"], fit["forecast_error"], fit["out_game_error"]
        cells = "{:.3f} | {:.3f} | {:.3f} | {:.3f}, {:.2f} | {:.0%} | {:.3f}, {:.2f} |"
        yield Figure("trials.md", f"| `{level}` | {weapon} | {cases} | " + cells, *hit, *errors, *uncertain)
        if (level, weapon) == ("harbour", "rifle"):
            yield Figure("README.md", "hit in {:.0%} of runs on the shortest route, {:.0%} on", *hit[:2])
            yield Figure("README.md", "thesis.md) and {:.0%} on the `optimal`", hit[2])
            yield Figure("README.md", "error of {:.3f}, and the thesis's measure of {:.2f} (", *errors)
    study = defilade("trial harbour --cases 200 --planners grid,optimal-timed")
    grid, timed = (arm["in_game"] for arm in study["summary"])
    p = next(each["p"] for each in study["comparisons"] if each["measure"] == "in_game")
    yield Figure("trials.md", "less often: {:.3f} against {:.3f} on `harbour` (p = {:.0e}),", timed, grid, p)


@group
def thesis() -> Figures:
    for finding in defilade("trial --study thesis")["findings"]:
        claim = finding["claim"][0].upper() + finding["claim"][1:]
        row = f"| {finding['section']} | {claim} | {finding['thesis'] or 'a plot'} |"
        yield Figure("thesis.md", row + " {} | {} |", finding["ours"], "yes" if finding["reproduced"] else "**no**")


def drill_cell(arm: dict[str, Any]) -> str:
    def marked(share: float, p: float) -> str:
        return f"{share:.2f}{' †' * (p < 0.05)}, "

    if arm.get("cover_win_share") is None:
        return marked(arm["win_share"], arm["p"]) + f"{arm['baseline_win_share']:.2f}"
    return marked(arm["win_share"], arm["cover_p"]) + f"{arm['cover_win_share']:.2f}, {arm['baseline_win_share']:.2f}"


@group
def tactics() -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        defilade(f"map generate --size-m 120 --style metro --seed 3 --to {folder}/city.map")
        for briefing in ("starts", "everything"):
            gains = []
            for name, level, runs in [
                ("`harbour`", "harbour", 4),
                ("`market`", "market", 4),
                ("A city", f"{folder}/city.map", 2),
            ]:
                study = defilade(f"trial {level} --study tactics --briefing {briefing} --runs {runs}")
                arms = [next(arm for arm in study["summary"] if arm["tactic"] == drill) for drill in DRILLS]
                cells = map(drill_cell, arms)
                yield Figure("tactics.md", f"| {name} |" + " {} |" * 4, *cells, after=f"| `--briefing {briefing}`")
                gains += [100 * arm["gain"] for arm in arms if runs == 4]
            where = "which is the default" if briefing == "starts" else "each enemy's exact position"
            yield Figure("README.md", "by {:+.0f} to {:+.0f} points", min(gains), max(gains), after=where)


@group
def fights() -> Figures:
    outnumbered = "skirmish --runs 200 --set teams.blue.brain=soldier --set teams.orange.count=6"
    for row, rifles in [("Rifles as issued", ""), ("Single shots only", "--set weapons.rifle.modes=single")]:
        shares = [
            wins(f"{outnumbered} {rifles} {none}", "blue")[0] / 200 for none in ("", "--set teams.blue.tactics=[]")
        ]
        yield Figure("tactics.md", f"| {row} |" + " {:.2f} |" * 2, *shares)
    equal = "skirmish --runs 200 --set teams.blue.brain=soldier --set teams.orange.brain=soldier"
    sides = [("quay", "chapel"), ("chapel", "quay")]
    counts = [wins(f"{equal} --set teams.blue.spawn={a} --set teams.orange.spawn={b}", "blue")[0] for a, b in sides]
    yield Figure("tactics.md", "blue wins {} of 200 from the quay and {} from", *counts)
    printed = example("tactic")
    won = [numbers(printed, f"tactics = {names}:")[0] for names in ('["go_round"]', "[]", '["flank", "suppress"]')]
    yield Figure("tactics.md", "win {:.0f} of 200 matches with it, {:.0f} with no tactic, and {:.0f} with", *won)


@group
def league() -> Figures:
    for entrant in defilade("league")["ratings"]:
        passage = f"| `{entrant['name']}` |" + " {:.0f} | {:.0f} to {:.0f} |"
        yield Figure("league.md", passage, entrant["rating"], *entrant["interval_95"], after="## Figures")
    kept = '["cover","snipe","defend","search","retreat","surrender","grenade","dodge","smoke","breach"]'
    (pair,) = defilade(f"league soldier 'plain=soldier tactics={kept}' --seeds 100")["pairs"]
    yield Figure("league.md", "the soldier wins {} of 200", pair["wins"])
    scores = {each["tactic"]: each["score"] for each in defilade("league soldier --ablate all")["ablation"]}
    yield Figure("league.md", "only `ambush` ({:.2f})", scores["ambush"])


@group
def behaviour() -> Figures:
    printed = test("ai::tests", "bullets::", "exhaustive")
    for row, said in [
        ("off its target's facing", "from over 60°:"),
        ("over 5 m from its last", "between volleys:"),
        ("unnoticed until it fires", "until they fire:"),
        ("open fire within a second", "with one volley:"),
        ("not counting props", "that are hidden:"),
    ]:
        yield Figure("tactics.md", row + " | {:.0f} of {:.0f} |", *numbers(printed, said))
    undone, bunched, staring, on_friends = numbers(printed, "hits on friends:")
    yield Figure("tactics.md", "undone within a second | {:.1f} a minute |", undone)
    yield Figure("tactics.md", "1.5 m ahead | {:.1%}; {:.1%} |", bunched, staring)
    yield Figure("tactics.md", "hit on an enemy | {:.3f} |", on_friends)
    mean, median, *_ = numbers(printed, "cost over the oracle's:")
    yield Figure("planning.md", "exhaustive search | {:.1%} | {:.1%} |", mean - 1, median - 1)
    yield Figure("weapons.md", "within {:.2%} and {:.2%} of an", *numbers(printed, "worst error in drop and time:"))
    for weapon in ("rifle", "sniper", "smg"):
        rates = [rate for range_m in (10, 30, 100) for rate in numbers(printed, f"{weapon} at {range_m} m:")[:2]]
        yield Figure("weapons.md", f"| `{weapon}` |" + " {:.3f} ({:.3f}) |" * 3, *rates, after="| 10 m | 30 m")


@group
def crowds() -> Figures:
    rows = defilade("trial metro --study crowd --civilians 0,228,1000,5000 --runs 1")["rows"]

    def both(count: int, key: str) -> list[Any]:
        return [
            next(row[key] for row in rows if (row["civilians"], row["planner"]) == (count, planner))
            for planner in ("quartz", "flat")
        ]

    yield Figure("crowds.md", "| 0 | {:.0f} s | {:.0f} s |", *both(0, "arrival_s"))
    for count in (228, 1000, 5000):
        steps = [rounded(each, 3) for each in both(count, "civilian_steps_per_s")]
        times = ["never" if each is None else f"{each:.0f} s" for each in both(count, "arrival_s")]
        yield Figure("crowds.md", f"| {count:,} |" + " {} |" * 4, *times, *steps, after="| Civilians |")
    yield Figure("crowds.md", "takes {:.1f} million steps with `flat`", both(0, "squad_steps")[1] / 1e6)
    printed = test("two_crowds_of_fifty", "the_soak_on_metro")
    quickest, _, _, _, slowest, _ = numbers(printed, "quickest")
    yield Figure("crowds.md", "100 seeds, in {:.0f} to {:.0f} s.", quickest, slowest)
    stuck = [numbers(printed, f"{count} civilians:")[0] for count in (1000, 5000)]
    yield Figure("crowds.md", "happens {:.0f} times among 1,000 civilians, and {:.0f} times", *stuck)


@group
def forage() -> Figures:
    for agent in defilade("trial harbour --study forage")["agents"]:
        passage, name = "| {:.1f}, {:.1f} to {:.1f} |", f"| `{agent['agent']}` |"
        yield Figure("serving.md", passage, agent["mean_items"], *agent["interval_95"], after=name)


@group
def trips() -> Figures:
    for level in ("harbour", *STYLES):
        report = defilade(f"map check {level} --walk 10000")
        values = report["areas"], report["rooms"], report["indoors_m2"] / report["rooms"], report["walk"]["arrived"]
        cells = " {:,} | {:,} | {:.0f} m² | {:,} of 10,000 |"
        yield Figure("mapping.md", f"| `{level}` |" + cells, *values, after="## Figures")
        print(*(f"{level}: {problem['message']}\n" for problem in report["problems"]), end="")
    reports = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, 21):
            path = f"{folder}/{seed}.map"
            defilade(f"map generate --size-m 80 --style {STYLES[seed % len(STYLES)]} --seed {seed} --to {path}")
            reports.append(defilade(f"map check {path} --walk 10000"))
            print(*(f"{seed}: {problem['message']}\n" for problem in reports[-1]["problems"]), end="")
    room_m2 = max(report["indoors_m2"] / report["rooms"] for report in reports)
    arrived = sum(report["walk"]["arrived"] for report in reports)
    yield Figure("mapping.md", "| at most {:.0f} m² | {:,} of 200,000 |", room_m2, arrived)


@group
def quartz() -> Figures:
    detours = []
    for level in ("harbour", "market"):
        rows = defilade(f"trial {level} --cases 300 --runs 1 --enemies 0 --planners shortest,quartz")["rows"]
        lengths_m = [[row["length_m"] for row in rows if row["planner"] == name] for name in ("quartz", "shortest")]
        detours.append([own_m / least_m - 1 for own_m, least_m in zip(*lengths_m, strict=True)])
    passage = "are {:.1%} longer than the shortest on `harbour` and {:.1%} on `market`, and at worst {:.0%} and {:.0%}."
    yield Figure("quartz.md", passage, *map(statistics.mean, detours), *map(max, detours))
    regions = defilade("map regions metro")["regions"]
    levels = [region["level"] for region in regions]
    yield Figure("quartz.md", "has {:,} base regions, in {} levels", levels.count(0), max(levels) + 1)


@group
def tasks() -> Figures:
    for task, *words in map(str.split, python("python/benchmarks/scores.py").splitlines()):
        yield Figure("learning.md", "|" + " {} |" * 6 + "\n", *words[1::2], after=f"| `{task}` |")
