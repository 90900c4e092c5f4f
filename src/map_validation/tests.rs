use super::{ProblemKind, inspect, walk};
use crate::testing::{Sketch, at};

#[test]
fn a_levels_faults_are_told_with_their_lines() {
    // A high floor with a pit at its end, a spawn in the rock, and a spawn walled in.
    let sketch = Sketch::default()
        .with([0.0, 0.0, -1.0], [20.0, 10.0, 3.0])
        .with([20.0, 0.0, -1.0], [24.0, 10.0, 0.0])
        .with([40.0, 0.0, -1.0], [44.0, 4.0, 0.0])
        .placing("info_player_start", at(2.0, 2.0, 3.8))
        .placing("info_player_start", at(9.0, 5.0, 0.0))
        .placing("info_player_start", at(42.0, 2.0, 0.8));
    let (stage, text) = (sketch.stage(), sketch.text());
    let problems = inspect(&stage, &walk(&stage, 0, 1, || {}));
    let lines_of = |start: &str| {
        (1..)
            .zip(text.lines())
            .filter(|(_, line)| line.starts_with(start))
            .map(|(number, _)| number - 1)
            .collect::<Vec<usize>>()
    };
    let (spawns, faces) = (lines_of("\"classname\" \"info_player"), lines_of("("));
    let expected = [
        (ProblemKind::SpawnOnNoArea, spawns[1]),
        (ProblemKind::CutOff, spawns[2]),
        (ProblemKind::CutOff, faces[12]),
        (ProblemKind::NoWayOut, faces[6]),
    ];
    assert_eq!(problems.iter().map(|problem| (problem.kind, problem.line)).collect::<Vec<_>>(), expected);
}

#[test]
fn a_teleporter_into_a_wall_and_an_objective_in_the_void_are_told() {
    use crate::testing::{block, entity};
    let trigger = entity("trigger_teleport", &[("target", "t")], &block([4.0, 4.0, 0.0], [5.0, 5.0, 2.0], "trigger"));
    let sketch = Sketch::room(12.0)
        .with_entity(trigger + &entity("info_target", &[("targetname", "t"), ("origin", "-16 160 64")], ""));
    let stage = sketch.placing("objective_hold", at(40.0, 5.0, 0.0)).stage();
    let kinds: Vec<ProblemKind> =
        inspect(&stage, &walk(&stage, 0, 1, || {})).iter().map(|problem| problem.kind).collect();
    assert_eq!(kinds, [ProblemKind::Misplaced, ProblemKind::NoWayThrough]);
}
