use defilade_nav::collision::Mask;

use super::*;
use crate::testing::{at, block};
use crate::world::{BrokenPanes, Terrain};

/// Two panes across the room at x = 20, one at y = 10 and one at y = 30.
fn glazed() -> Sketch {
    [9.0, 29.0]
        .into_iter()
        .fold(Sketch::room(40.0), |all, y| all.with_brush(block([20.0, y, 0.0], [20.02, y + 2.0, 3.0], "glass_pane")))
}

fn are_whole(simulation: &Simulation) -> [bool; 2] {
    let space = &simulation.world.resource::<Terrain>().space;
    [10.0, 30.0].map(|y| !space.is_clear(at(19.0, y, 1.0), at(21.0, y, 1.0), Mask::BODY))
}

#[test]
fn a_bullet_shatters_a_pane_and_flies_on_and_a_snapshot_mends_it() {
    let mut simulation = start(&glazed());
    let [shooter, _] = [(0, 15.0), (1, 25.0)].map(|(team, x)| simulation.add(team, at(x, 10.0, 0.0)));
    let before = simulation.snapshot();
    assert_eq!(hits(&simulation.shoot_at(shooter, at(25.0, 10.0, 1.2))), 1);
    assert_eq!((are_whole(&simulation), simulation.world.resource::<BrokenPanes>().0.len()), ([false, true], 1));

    let forwards = Command { movement: glam::DVec2::X, ..Command::default() };
    simulation.obey(shooter, forwards.clone(), 1.6);
    assert!(simulation.body(shooter).motion.feet.x > 21.0);
    simulation.restore(&before);
    simulation.obey(shooter, forwards, 1.6);
    assert!(simulation.body(shooter).motion.feet.x < 20.0 && are_whole(&simulation) == [true; 2]);
}

#[test]
fn a_grenade_goes_through_a_pane_and_a_blast_breaks_one_in_its_reach() {
    let mut simulation = start(&glazed());
    let id = simulation.spawn(armed(0, at(17.0, 10.0, 0.0), true_weapon("frag_grenade")), ());
    let events =
        [simulation.obey(id, firing(Aim { yaw_rad: 0.0, pitch_rad: 0.0 }), 0.45), simulation.run(4.0)].concat();
    assert!(events.iter().any(|event| matches!(event, Event::Blast { at, .. } if at.x > 21.0)));
    assert_eq!(are_whole(&simulation), [false, true]);

    let id = simulation.spawn(armed(0, at(17.0, 30.0, 0.0), true_weapon("frag_grenade")), ());
    simulation.act(id, Act::Throw(0.0), 0.6);
    assert_eq!(are_whole(&simulation), [false, true]);
    simulation.run(4.0);
    assert_eq!(are_whole(&simulation), [false; 2]);
}

#[test]
fn a_sofa_only_conceals_and_a_stone_counter_covers() {
    let hits_through = |texture| {
        let mut simulation =
            start(&Sketch::room(40.0).with_brush(block([20.0, 9.0, 0.0], [20.85, 11.0, 2.0], texture)));
        let [shooter, _] = [(0, 15.0), (1, 25.0)].map(|(team, x)| simulation.add(team, at(x, 10.0, 0.0)));
        hits(&simulation.shoot_at(shooter, at(25.0, 10.0, 1.2)))
    };
    assert_eq!(["fabric_nonav", "stone_nonav"].map(hits_through), [1, 0]);
}
