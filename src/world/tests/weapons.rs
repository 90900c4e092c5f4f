use super::*;
use crate::testing::at;
use crate::world::{Goods, Items};

fn alone(weapons: impl IntoIterator<Item = Arc<Weapon>>) -> (Simulation, BodyId) {
    let mut simulation = start(&Sketch::room(40.0));
    let id = simulation.spawn(BodySpec { kit: Kit::of(weapons), ..BodySpec::new(Team(0), at(2.0, 20.0, 0.0)) }, ());
    (simulation, id)
}

/// In the weapon, and spare.
fn rounds(simulation: &Simulation, id: BodyId) -> (u32, u32) {
    let kit = &simulation.body(id).kit;
    kit.held().map(|arm| (arm.loaded, kit.spare_for(&arm.weapon))).unwrap()
}

#[test]
fn a_held_trigger_gives_one_shot_a_stream_or_a_burst() {
    let (mut simulation, id) = alone([true_weapon("rifle")]);
    let mut pull = |trigger, next_mode: bool| {
        simulation.obey(id, Command { act: next_mode.then_some(Act::NextMode), ..Command::default() }, 0.5);
        shots(&simulation.obey(id, Command { trigger, ..Command::default() }, 0.8))
    };
    assert_eq!(
        [
            pull(Trigger::Normal, false),
            pull(Trigger::Alt, false),
            pull(Trigger::Normal, true),
            pull(Trigger::Normal, true)
        ],
        [1, 8, 8, 3]
    );
}

#[test]
fn an_empty_magazine_takes_time_to_fill_from_the_spare_rounds() {
    let (mut simulation, id) = alone([Arc::new(Weapon { spare_rounds: 12, ..(*true_weapon("smg")).clone() })]);
    assert_eq!(shots(&simulation.obey(id, firing(Aim::default()), 4.6)), 30);
    simulation.obey(id, Command::default(), 0.2);
    assert_eq!(rounds(&simulation, id), (12, 0));
    assert_eq!(shots(&simulation.obey(id, firing(Aim::default()), 10.0)), 12);
}

#[test]
fn automatic_fire_climbs_and_the_muzzle_settles_again() {
    let (mut simulation, id) = alone([Arc::new(Weapon { recoil_mrad: 9.0, ..(*true_weapon("machine_gun")).clone() })]);
    let mut heights = |seconds| {
        let events =
            [simulation.obey(id, firing(Aim::default()), seconds), simulation.obey(id, Command::default(), 1.5)]
                .concat();
        events
            .iter()
            .filter_map(|event| if let Event::Impact { at, .. } = event { Some(at.z) } else { None })
            .collect::<Vec<_>>()
    };
    let (first, second) = (heights(0.5), heights(0.05));
    assert!(
        first[0] + 0.1 < first[1] && first[1] < first[5] && (first[0] - second[0]).abs() < 1e-6,
        "{first:?} {second:?}"
    );
}

#[test]
fn a_jammed_weapon_is_silent_until_it_is_cleared() {
    let (mut simulation, id) = alone([Arc::new(Weapon { jam_chance: 1.0, ..(*true_weapon("smg")).clone() })]);
    for _ in 0..2 {
        let events = simulation.obey(id, firing(Aim::default()), 2.0);
        assert!(shots(&events) == 1 && events.contains(&Event::Jammed { by: id }));
        simulation.act(id, Act::Unjam, 1.6);
    }
}

#[test]
fn switching_breaks_off_a_reload_and_takes_time() {
    let (mut simulation, id) = alone([true_weapon("pistol"), true_weapon("smg")]);
    simulation.shoot_at(id, at(30.0, 20.0, 1.0));
    simulation.act(id, Act::Reload, 1.0);
    assert_eq!(shots(&simulation.obey(id, Command { act: Some(Act::Select(1)), ..firing(Aim::default()) }, 0.5)), 0);
    assert_eq!(shots(&simulation.run(0.05)), 1);
    simulation.act(id, Act::Select(0), 3.0);
    assert_eq!(rounds(&simulation, id), (14, 150));
}

#[test]
fn a_shotgun_sends_nine_pellets_for_one_round() {
    let (mut simulation, id) = alone([true_weapon("shotgun")]);
    let events = simulation.shoot_at(id, at(40.0, 20.0, 4.0));
    assert_eq!(
        (events.iter().filter(|event| matches!(event, Event::Impact { .. })).count(), rounds(&simulation, id).0),
        (9, 6)
    );
}

#[test]
fn a_thrown_weapon_lands_ahead_and_another_picks_it_up_as_it_was() {
    let (mut simulation, id) = alone([true_weapon("rifle")]);
    simulation.shoot_at(id, at(30.0, 20.0, 1.6));
    simulation.act(id, Act::Throw(1.0), 10.0);
    let item = simulation.world.resource::<Items>().lying()[0].clone();
    assert!(
        simulation.body(id).kit.arms.is_empty() && item.loose.is_none() && item.at.x > 6.0 && item.at.z < 0.1,
        "{item:?}"
    );
    simulation.act(id, Act::PickUp(None), 0.1);
    let finder = simulation.spawn(BodySpec::new(Team(1), item.at.with_z(0.0) + DVec3::Y), ());
    simulation.act(finder, Act::PickUp(None), 0.1);
    assert_eq!((simulation.body(id).kit.arms.len(), rounds(&simulation, finder)), (0, (29, 0)));
}

#[test]
fn items_are_not_taken_through_a_wall_and_come_back_if_they_respawn() {
    let mut simulation = start(&Sketch::room(20.0).with([5.0, 0.0, 0.0], [5.1, 20.0, 3.0]));
    let [beyond, beside] = [4.6, 6.5].map(|x| simulation.add(0, at(x, 5.0, 0.0)));
    simulation.world.resource_mut::<Items>().place(
        Goods::Ammo { kind: "rifle".into(), rounds: 7 },
        at(5.5, 5.0, 0.0),
        Some(2.0),
    );
    for (taker, spare) in [(beyond, 120), (beside, 127), (beside, 127), (beside, 134)] {
        simulation.act(taker, Act::PickUp(None), 1.1);
        assert_eq!(rounds(&simulation, taker).1, spare);
    }
}

#[test]
fn one_who_surrenders_drops_everything_and_does_no_more() {
    let (mut simulation, id) = alone([true_weapon("rifle"), true_weapon("pistol")]);
    assert_eq!(simulation.act(id, Act::Surrender, 0.1), [Event::Surrendered { body: id }]);
    let events = simulation.obey(
        id,
        Command { movement: glam::DVec2::X, act: Some(Act::PickUp(None)), ..firing(Aim::default()) },
        1.0,
    );
    assert!(
        events.is_empty()
            && simulation.body(id).motion.feet.x == 2.0
            && simulation.world.resource::<Items>().lying().len() == 2
    );
}
