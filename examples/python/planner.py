"""A planner of your own beside the built-in ones, on the same cases and seeds. It needs pandas."""

import pandas as pd

import defilade

harbour = defilade.Map("harbour")


def timid(case: defilade.Case) -> list[defilade.Step]:
    """The grid planner's route, crouching wherever an enemy could see it stand."""
    route = harbour.plan(case.start, case.goal, "grid", case.enemies)
    assert route, "a trial's places are always connected"
    eyes = [(x, y, z + 1.6) for x, y, z in case.enemies]
    return [
        defilade.Step(feet, crouches=any(harbour.has_line_of_sight(eye, feet + (0, 0, 1.5)) for eye in eyes))  # noqa: RUF005
        for feet in route.points
    ]


if __name__ == "__main__":
    rows = pd.DataFrame(defilade.trial("harbour", cases=20, planners=["shortest", "grid"], own={"timid": timid}))
    print(rows.groupby("planner")[["hits", "length_m", "mean_time_s"]].mean())
