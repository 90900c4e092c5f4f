use super::*;
use crate::combat::lob;
use crate::physics::Props;
use crate::planning::{MapSource, Stage};
use crate::testing::{at, block};
use crate::world::Grenades;

fn blasts(events: &[Event]) -> Vec<DVec3> {
    events.iter().filter_map(|event| if let Event::Blast { at, .. } = event { Some(*at) } else { None }).collect()
}

/// Lets a grenade fall at `feet`, and takes the thrower away.
fn plant(simulation: &mut Simulation, name: &str, feet: DVec3) {
    let id = simulation.spawn(armed(9, feet, true_weapon(name)), ());
    simulation.act(id, Act::Throw(0.0), 0.5);
    simulation.get_mut::<Body>(id).unwrap().motion.feet = at(39.0, 39.0, 0.002);
}

#[test]
fn a_throw_comes_to_rest_near_where_it_was_predicted() {
    for (pitch_rad, strength) in [0.0, 0.3, 0.8].into_iter().flat_map(|pitch| [0.3, 0.6, 0.85].map(|it| (pitch, it))) {
        let mut simulation = start(&Sketch::hall(60.0, 20.0));
        let id = simulation.spawn(armed(0, at(3.0, 20.0, 0.0), true_weapon("frag_grenade")), ());
        simulation.get_mut::<Body>(id).unwrap().aim.pitch_rad = pitch_rad;
        simulation.act(id, Act::Throw(strength), 0.5);
        let loose = &simulation.world.resource::<Grenades>().0[0].loose;
        let predicted = lob::landing(loose.centre, loose.velocity_mps, 3.5, simulation.world_query().space());
        let mut rest = None;
        while rest.is_none() {
            simulation.step();
            rest = blasts(simulation.events()).pop();
        }
        let miss_m = (rest.unwrap() - predicted).truncate().length();
        assert!(miss_m < 0.3 + 0.06 * predicted.x, "{pitch_rad}, {strength}: {predicted} for {rest:?}");
    }
}

#[test]
fn a_throw_is_predicted_to_bounce_off_a_floor_with_no_thickness() {
    let corners = "v -30 0 -30\nv -30 0 30\nv 30 0 30\nv 30 0 -30\nf 1 2 3 4\n";
    let sheet = Stage::load(&MapSource::from_bytes("floor.obj", corners.as_bytes().to_vec())).unwrap();
    let rests = [&sheet, &Sketch::room(30.0).stage()]
        .map(|stage| lob::landing(at(2.0, 9.0, 1.6), at(12.0, 0.0, 0.0), 3.5, &stage.level.space));
    assert!(rests[0].distance(rests[1]) < 0.05, "{rests:?}");
}

#[test]
fn a_grenade_bounces_off_a_wall_and_the_floor_and_bursts_on_its_fuse() {
    let mut simulation = start(&Sketch::room(40.0));
    let id = simulation.spawn(armed(0, at(30.0, 20.0, 0.0), true_weapon("frag_grenade")), ());
    simulation.obey(id, firing(Aim { yaw_rad: 0.0, pitch_rad: 0.3 }), 0.45);
    let mut velocities = Vec::new();
    while let Some(grenade) = simulation.world.resource::<Grenades>().0.first() {
        velocities.push(grenade.loose.velocity_mps);
        simulation.step();
    }
    let reverses =
        |along: DVec3| velocities.windows(2).any(|pair| pair[0].dot(along) > 1.0 && pair[1].dot(along) < -0.5);
    assert!(reverses(DVec3::X) && reverses(DVec3::NEG_Z), "{velocities:?}");
    assert!((simulation.tick() as f64 / 60.0 - 3.9).abs() < 0.05 && blasts(simulation.events())[0].x < 39.0);
}

#[test]
fn a_blast_falls_off_with_range_and_cover_stops_it() {
    let sketch =
        Sketch::room(40.0).with([18.5, 18.0, 0.0], [18.7, 22.0, 2.0]).placing("prop_crate", at(21.5, 21.5, 0.0));
    let mut simulation = start(&sketch);
    let bodies = [at(22.0, 20.0, 0.0), at(20.0, 15.0, 0.0), at(20.0, 30.0, 0.0), at(18.0, 20.0, 0.0)]
        .map(|feet| simulation.add(0, feet));
    plant(&mut simulation, "frag_grenade", at(20.0, 20.0, 0.0));
    assert_eq!(blasts(&simulation.run(4.0)).len(), 1);
    let [near, middling, far, covered] = bodies.map(|id| simulation.body(id).condition);
    assert!(near.health == 0.0 && (30.0..70.0).contains(&middling.health) && far.health == 100.0, "{middling:?}");
    assert!(
        covered.health == 100.0
            && covered.suppression > 0.5
            && simulation.world.resource::<Props>().0[0].loose.centre.x > 22.0
    );
}

#[test]
fn a_launched_grenade_bursts_where_it_is_aimed_but_not_at_arms_length() {
    let mut simulation = start(&Sketch::room(90.0));
    let [far, near] = [(2.0, 20.0), (88.0, 60.0)]
        .map(|(x, y)| simulation.spawn(armed(0, at(x, y, 0.0), true_weapon("grenade_launcher")), ()));
    let target = at(90.0, 20.0, 3.0);
    let events = [simulation.shoot_at(far, target), simulation.run(1.0)].concat();
    assert!(blasts(&events)[0].distance(target) < 0.6, "{:?}", blasts(&events));
    let events = [simulation.shoot_at(near, at(90.0, 61.0, 2.0)), simulation.run(9.0)].concat();
    assert!(blasts(&events)[0].distance(at(90.0, 61.0, 2.0)) > 3.0);
}

#[test]
fn smoke_blocks_sight_for_a_while_but_not_beyond_a_wall() {
    let mut simulation = start(&Sketch::room(40.0).with([0.0, 21.0, 0.0], [30.0, 21.3, 8.0]));
    let pairs = [20.0, 22.0].map(|y| (simulation.add(0, at(5.0, y, 0.0)), simulation.add(0, at(25.0, y, 0.0))));
    plant(&mut simulation, "smoke_grenade", at(15.0, 19.0, 0.0));
    for (seconds, expected) in [(1.0, [true, true]), (3.0, [false, true]), (19.0, [false, true]), (5.0, [true, true])] {
        simulation.run(seconds);
        assert_eq!(
            pairs.map(|(watcher, other)| simulation.percepts(watcher).contact(other).unwrap().is_in_view),
            expected
        );
    }
}

#[test]
fn a_blast_is_stopped_by_what_stops_bullets_even_if_it_can_be_seen_through() {
    let mut simulation = start(&Sketch::room(40.0).with_brush(block([18.5, 18.0, 0.0], [18.7, 22.0, 2.0], "weapclip")));
    let bodies = [at(18.0, 20.0, 0.0), at(22.0, 20.0, 0.0)].map(|feet| simulation.add(0, feet));
    plant(&mut simulation, "frag_grenade", at(20.0, 20.0, 0.0));
    simulation.run(4.0);
    assert_eq!(bodies.map(|id| simulation.body(id).condition.health), [100.0, 0.0]);
}

#[test]
fn a_stun_grenade_blinds_those_in_its_view_for_seconds_and_hurts_nobody() {
    let mut simulation = start(&Sketch::room(40.0).with([18.5, 18.0, 0.0], [18.7, 22.0, 3.0]));
    let bodies = [at(22.0, 20.0, 0.0), at(20.0, 35.0, 0.0), at(18.0, 20.0, 0.0)].map(|feet| simulation.add(0, feet));
    plant(&mut simulation, "stun_grenade", at(20.0, 20.0, 0.0));
    assert_eq!(blasts(&simulation.run(2.5)).len(), 1);
    let conditions = bodies.map(|id| simulation.body(id).condition);
    assert_eq!(conditions.map(|it| (it.is_stunned(), it.health)), [(true, 100.0), (false, 100.0), (false, 100.0)]);
    simulation.run(7.0);
    assert_eq!(simulation.body(bodies[0]).condition.stun, 0.0);
}
