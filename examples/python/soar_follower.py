"""A Soar agent that keeps its place in a formation and obeys orders by radio. Its rules are in ``follower.soar``.

pip install soar-sml
python soar_follower.py 127.0.0.1:33334 blue-2 1
"""

import sys
from pathlib import Path
from typing import Any

import soar_sml

from defilade.client import Client

RULES = Path(__file__).with_name("follower.soar")


def _facts(percepts: dict[str, Any], rank: int) -> dict[str, Any]:
    """What goes on the input link. A list is several values of one attribute."""
    own, feedback = percepts["agent"], percepts["feedback"]
    others = [it for it in percepts["entities"] if it["team"] not in (own["team"], "civilians")]
    enemies = sorted(
        (it for it in others if it["is_in_view"] and it["health"] > 0), key=lambda it: it["bearing"]["range_m"]
    )
    orders = []
    for message in percepts["messages"]:
        words = message["phrase"].lower().split()
        if message["is_radio"] and words[:1] == ["all"]:
            orders.append(
                {
                    "sender": message["sender"],
                    "tick": message["tick"],
                    **dict(zip(("verb", "detail"), words[1:], strict=False)),
                }
            )
    held = next((it for it in own["weapons"] if it["is_selected"]), None)
    target = feedback["lead_target"]
    self = {"rank": rank, "loaded": held["loaded"] if held else -1, "target": "none" if target is None else target}
    self["hands"] = "busy" if own["task"] else "free"
    return {"self": self, "enemy": [{"id": it["id"]} for it in enemies[:1]], "order": orders[-1:]}


def _write(parent: Any, facts: dict[str, Any]) -> None:
    for attribute, values in facts.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, dict):
                _write(parent.CreateIdWME(attribute), value)
            elif isinstance(value, int):
                parent.CreateIntWME(attribute, value)
            else:
                parent.CreateStringWME(attribute, value)


def _action(command: Any) -> dict[str, Any]:
    """A command on the output link has the name and the keys of one of the protocol's actions."""
    action = {"do": command.GetCommandName()}
    for child in map(command.GetChild, range(command.GetNumberChildren())):
        key, text = child.GetAttribute(), child.GetValueAsString()
        if key == "to":
            action[key] = [float(part) for part in text.split(",")]
        else:
            action[key] = int(text) if child.GetValueType() == "int" else None if text == "none" else text
    command.AddStatusComplete()
    return action


def play(client: Client, rank: int) -> None:
    kernel = soar_sml.Kernel.CreateKernelInCurrentThread(True, soar_sml.Kernel.kSuppressListener)
    try:
        agent = kernel.CreateAgent("follower")
        if not agent.LoadProductions(str(RULES)):
            raise SyntaxError(agent.GetLastErrorDescription())
        world = None
        for percepts in client:
            if world is not None:
                world.DestroyWME()
            world = agent.GetInputLink().CreateIdWME("world")
            _write(world, _facts(percepts, rank))
            agent.RunSelf(1)
            client.act(*(_action(agent.GetCommand(index)) for index in range(agent.GetNumberCommands())))
    finally:
        kernel.Shutdown()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    address, body, rank = sys.argv[1:]
    with Client(address, body=body, map=False, nodes=False) as client:
        play(client, int(rank))
        print(client.end)
