use super::inspection::ProblemKind;
use super::{inspect, walk};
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
