use rayon::prelude::*;

use super::*;
use crate::scenario::Objective;
use crate::world::Team;

fn small(seed: u64) -> Operation {
    Operation { seed, size: OperationSize::Small, ..Operation::default() }
}

#[test]
fn every_member_and_objective_of_an_operation_can_be_walked_to_and_nobody_starts_beside_the_squad() {
    (1..=4).into_par_iter().for_each(|seed| {
        let scenario = small(seed).load().unwrap();
        let (simulation, stage, side) = (scenario.start(1), scenario.stage(), &scenario.rules.teams[0]);
        let start = stage.snap(simulation.fighters().next().unwrap().1.motion.feet).unwrap();
        assert_eq!(side.objectives.len(), 2);
        let spots = side.objectives.iter().filter_map(Objective::circle).map(|circle| circle.centre.feet);
        for feet in simulation.fighters().map(|(_, body)| body.motion.feet).chain(spots) {
            assert!(stage.nav.shortest_route(start, stage.snap(feet).unwrap()).is_some(), "seed {seed}: {feet}");
        }
        let mut enemies = simulation.fighters().filter(|(_, body)| body.team == Team(1) && body.is_in_play());
        assert!(enemies.all(|(_, body)| body.motion.feet.distance(start.feet) > 15.0), "seed {seed}");
    });
}

#[test]
fn the_difficulty_and_the_kit_leave_the_town_and_its_defenders_as_they_are() {
    let (plain, other) = (small(5), Operation { difficulty: Difficulty::Hard, kit: SquadKit::Entry, ..small(5) });
    assert_eq!(plain.town().bytes, other.town().bytes);
    let stage = Stage::load(&plain.town()).unwrap();
    let [plain, other] =
        [plain, other].map(|operation| toml::Table::try_from(operation.spec(&stage).unwrap()).unwrap());
    assert_eq!(plain["teams"]["militia"], other["teams"]["militia"]);
    assert_eq!(plain["teams"]["squad"]["objectives"], other["teams"]["squad"]["objectives"]);
    assert_ne!(plain["teams"]["squad"]["members"], other["teams"]["squad"]["members"]);
}
