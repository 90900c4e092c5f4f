"""An agent for ``defilade serve``: it leads its squad to a point, and takes cover when it sees an enemy.

defilade serve skirmish --set teams.blue.brain=soldier
python agent.py
"""

import sys
from typing import Any

from defilade.client import Client

GOAL = [36, 36, 1]


def play(client: Client, goal: list[int] = GOAL) -> None:
    doing = None
    for percepts in client:
        own = percepts["agent"]
        others = [it for it in percepts["entities"] if it["team"] not in (own["team"], "civilians")]
        is_in_danger = any(it["health"] > 0 and it["age_s"] < 5 for it in others)
        wanted: dict[str, Any] = {"do": "tactic", "tactic": "cover"}
        if not is_in_danger:
            wanted = {"do": "move_to", "to": goal, "planner": "grid", "speed_mps": 3}
        order = "all engage" if is_in_danger else "all follow wedge"
        # Lasting actions go on by themselves, so it speaks only when it changes its mind.
        if wanted != doing:
            client.act(wanted, {"do": "say", "phrase": order})
            doing = wanted


if __name__ == "__main__":
    with Client(*sys.argv[1:2]) as client:
        play(client)
        print(client.end)
