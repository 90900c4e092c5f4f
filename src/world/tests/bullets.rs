use defilade_nav::agent::stance::Posture;
use defilade_nav::random;
use glam::DVec2;
use rand::RngExt;

use super::*;
use crate::combat::condition::Condition;
use crate::combat::{FireMode, ballistics};
use crate::testing::{at, block};

/// The drop and the time of a level shot, by Euler steps of a microsecond.
fn by_fine_steps(weapon: &Weapon, range_m: f64) -> (f64, f64) {
    const STEP_S: f64 = 1e-6;
    let (mut x, mut z, mut vx, mut vz, mut time_s) = (0.0, 0.0, weapon.muzzle_speed_mps, 0.0, 0.0);
    while x < range_m {
        let drag = weapon.drag_per_m * libm::hypot(vx, vz);
        (x, z, time_s) = (x + vx * STEP_S, z + vz * STEP_S, time_s + STEP_S);
        (vx, vz) = (vx - drag * vx * STEP_S, vz - (9.81 + drag * vz) * STEP_S);
    }
    (-z, time_s)
}

#[test]
fn drop_and_flight_time_agree_with_a_fine_integration() {
    let mut worst = DVec2::ZERO;
    for range_m in [10.0, 30.0, 100.0, 300.0] {
        // From a tower, through a clip brush, onto a wall.
        let sketch = Sketch::default()
            .with([-1.0, -1.0, 0.0], [1.0, 1.0, 50.0])
            .with([range_m, -9.0, -50.0], [range_m + 1.0, 9.0, 60.0]);
        let stage = sketch.with_brush(block([5.0, -9.0, 0.0], [6.0, 9.0, 60.0], "clip")).stage();
        for name in ["pistol", "smg", "rifle", "sniper", "shotgun", "machine_gun"] {
            let weapon = Arc::new(Weapon { pellet_spread_mrad: 0.0, ..(*true_weapon(name)).clone() });
            let mut simulation = Simulation::new(stage.clone(), 1, &[]);
            let id = simulation.spawn(armed(0, at(0.0, 0.0, 50.0), weapon.clone()), ());
            let muzzle_z = simulation.body(id).eye().z;
            let events = simulation.obey(id, firing(Aim::default()), 5.0);
            let Some(&Event::Impact { at, flight_s, .. }) =
                events.iter().find(|event| matches!(event, Event::Impact { .. }))
            else {
                panic!("the {name} did not reach {range_m} m")
            };
            let (drop_m, time_s) = by_fine_steps(&weapon, range_m);
            let error = (DVec2::new((muzzle_z - at.z) / drop_m, flight_s / time_s) - 1.0).abs();
            assert!(error.max_element() < 0.01, "{name} at {range_m} m is off by {error}");
            worst = worst.max(error);
        }
    }
    println!("worst error in drop and time: {worst}");
}

/// The share of shots at a standing body's chest that hit it.
fn hit_rate(name: &str, range_m: f64, shots: u32, prepare: impl Fn(&mut Body, &mut Command)) -> f64 {
    let quick =
        Weapon { damage: 0.0, recoil_mrad: 0.0, jam_chance: 0.0, cyclic_shots_per_s: 60.0, ..(*weapon(name)).clone() };
    let quick = Arc::new(Weapon { magazine: shots, spare_rounds: 0, modes: vec![FireMode::Auto], ..quick });
    let mut simulation = start(&Sketch::room(110.0));
    let (id, target) = (
        simulation.spawn(armed(0, at(2.0, 30.0, 0.0), quick.clone()), ()),
        simulation.add(1, at(2.0 + range_m, 30.0, 0.0)),
    );
    let mut count = 0;
    for tick in 0..shots + 180 {
        let aim = ballistics::lead(
            &quick,
            simulation.body(id).eye(),
            simulation.body(target).silhouette().chest(),
            DVec3::ZERO,
        );
        let mut command = if tick < 120 { aiming(aim) } else { firing(aim) };
        prepare(&mut simulation.get_mut::<Body>(id).unwrap(), &mut command);
        count += hits(&simulation.obey(id, command, 1.0 / 60.0));
    }
    count as f64 / f64::from(shots)
}

#[test]
fn hit_rates_agree_with_the_spread_model() {
    const SHOTS: u32 = 4000;
    for name in ["rifle", "sniper", "smg"] {
        for range_m in [10.0, 30.0, 100.0] {
            let (rate, expected) =
                (hit_rate(name, range_m, SHOTS, |_, _| {}), weapon(name).static_hit_probability(range_m));
            let standard_error = (expected * (1.0 - expected) / f64::from(SHOTS)).sqrt();
            println!("{name} at {range_m} m: {rate:.4} against {expected:.4} ± {standard_error:.4}");
            assert!((rate - expected).abs() <= 3.0 * standard_error + 1e-6);
        }
    }
}

#[test]
fn a_low_posture_steadies_and_every_stress_shakes() {
    let rate = |prepare: &dyn Fn(&mut Condition, &mut Command)| {
        hit_rate("rifle", 50.0, 2000, |body, command| prepare(&mut body.condition, command))
    };
    let [standing, kneeling, prone] =
        [Posture::Stand, Posture::Kneel, Posture::Prone].map(|posture| rate(&|_, command| command.posture = posture));
    assert!(standing + 0.05 < kneeling && kneeling + 0.05 < prone, "{standing} {kneeling} {prone}");
    for shaken in [
        rate(&|_, command| command.lean = 1.0),
        rate(&|condition, _| condition.fatigue = 0.7),
        rate(&|condition, _| condition.pain = 0.7),
        rate(&|condition, _| condition.fear = 0.7),
        rate(&|condition, _| condition.suppression = 0.7),
    ] {
        assert!(shaken < standing - 0.04, "{shaken} against {standing}");
    }
}

#[test]
fn a_led_shot_hits_a_runner_and_an_unled_one_misses() {
    for (lead_share, expected) in [(1.0, 1), (0.0, 0)] {
        let mut simulation = start(&Sketch::room(120.0));
        let [shooter, runner] = [2.0, 110.0].map(|x| simulation.add(0, at(x, 10.0, 0.0)));
        simulation.obey(runner, Command { movement: DVec2::Y, ..Command::default() }, 1.0);
        let (eye, target) = (simulation.body(shooter).eye(), simulation.body(runner));
        let aim = ballistics::lead(
            &weapon("rifle"),
            eye,
            target.silhouette().chest(),
            target.motion.velocity_mps * lead_share,
        );
        assert_eq!(hits(&simulation.obey(shooter, firing(aim), 0.3)), expected);
    }
}

#[test]
fn bullets_pass_glass_and_thin_wood_and_stop_in_concrete() {
    let damage = |name: &str, layers: &[(f64, f64, &str)]| {
        let add = |sketch: Sketch, &(x, depth_m, texture): &(f64, f64, &str)| {
            sketch.with_brush(block([x, 0.0, 0.0], [x + depth_m, 20.0, 3.0], texture))
        };
        let mut simulation = start(&layers.iter().fold(Sketch::room(20.0), add));
        let (shooter, target) = (
            simulation.spawn(armed(0, at(2.0, 5.0, 0.0), true_weapon(name)), ()),
            simulation.add(1, at(12.0, 5.0, 0.0)),
        );
        simulation.shoot_at(shooter, at(12.0, 5.0, 1.2));
        100.0 - simulation.body(target).condition.health
    };
    let (open, glass, plank) =
        (damage("rifle", &[]), damage("rifle", &[(6.0, 0.05, "glass")]), damage("rifle", &[(6.0, 0.15, "wood")]));
    assert!(open > glass && glass > plank && plank > 20.0, "{open} {glass} {plank}");
    assert_eq!(damage("pistol", &[(6.0, 0.15, "wood")]), 0.0);
    for layers in [
        &[(6.0, 0.01, "concrete")][..],
        &[(6.0, 0.5, "wood")],
        &[(4.0, 0.2, "wood"), (8.0, 0.2, "wood")],
        &[(6.0, 0.1, "wood"), (6.04, 0.02, "concrete")],
    ] {
        assert_eq!(damage("rifle", layers), 0.0, "{layers:?}");
    }
}

#[test]
fn nothing_fired_or_thrown_leaves_a_cell_with_walls_a_centimetre_thick() {
    let (low, high) = (-0.01, 6.01);
    let sides = (0..3).flat_map(|axis| [(low, 0.0), (6.0, high)].map(|(from, to)| (axis, from, to)));
    let cell = sides.fold(Sketch::default(), |sketch, (axis, from, to)| {
        let (mut min, mut max) = ([low; 3], [high; 3]);
        (min[axis], max[axis]) = (from, to);
        sketch.with(min, max)
    });
    let mut rng = random::stream(1, "test", [0, 0]);
    for name in ["sniper", "shotgun", "grenade_launcher", "frag_grenade"] {
        let harmless = Weapon {
            damage: 0.0,
            reload_s: 0.0,
            spare_rounds: 1000,
            jam_chance: 0.0,
            cyclic_shots_per_s: 10.0,
            ..(*weapon(name)).clone()
        };
        let mut simulation = start(&cell);
        let id = simulation.spawn(armed(0, at(0.31, 0.31, 0.0), Arc::new(harmless)), ());
        let mut events = Vec::new();
        for _ in 0..100 {
            let aim = Aim { yaw_rad: rng.random_range(-3.2..3.2), pitch_rad: rng.random_range(-1.6..1.6) };
            events.extend([simulation.obey(id, firing(aim), 0.4), simulation.obey(id, aiming(aim), 0.1)].concat());
        }
        let ends = events.iter().filter_map(|event| {
            if let Event::Flight { to: at, .. } | Event::Blast { at, .. } = event { Some(*at) } else { None }
        });
        let ends: Vec<DVec3> = ends.collect();
        assert!(
            ends.len() >= 40 && ends.iter().all(|end| end.min_element() > -1e-6 && end.max_element() < 6.0 + 1e-6),
            "{name}: {ends:?}"
        );
    }
}

#[test]
fn an_enemys_near_miss_suppresses_for_a_while() {
    for (team, miss_m, is_suppressed) in [(1, 0.6, true), (1, 2.5, false), (0, 0.6, false)] {
        let mut simulation = start(&Sketch::room(40.0));
        let (shooter, target) = (simulation.add(0, at(2.0, 5.0, 0.0)), simulation.add(team, at(30.0, 5.0, 0.0)));
        simulation.shoot_at(shooter, at(30.0, 5.0 + miss_m, 1.2));
        let condition = simulation.body(target).condition;
        assert_eq!(
            (condition.suppression > 0.1, condition.fear > 0.0, condition.health),
            (is_suppressed, is_suppressed, 100.0)
        );
        simulation.run(2.0);
        assert_eq!(simulation.body(target).condition.suppression, 0.0);
    }
}

#[test]
fn bullets_knock_a_barrel_over() {
    let mut simulation = start(&Sketch::room(20.0).placing("prop_barrel", at(8.0, 5.0, 0.0)));
    let id = simulation.add(0, at(3.0, 5.0, 0.0));
    let barrel = |simulation: &Simulation| simulation.world.resource::<crate::physics::Props>().0[0].loose;
    assert!((barrel(&simulation).rotation * DVec3::Y).z > 0.999);
    (0..8).for_each(|_| _ = simulation.shoot_at(id, at(8.0, 5.0, 0.8)));
    assert!((barrel(&simulation).rotation * DVec3::Y).z.abs() < 0.1 && barrel(&simulation).centre.x > 8.3);
}
