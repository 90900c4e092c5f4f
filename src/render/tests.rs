//! The renderer against raycasts, which share none of its code.

use std::sync::Arc;

use defilade_nav::collision::Mask;
use defilade_nav::mesh::Sampler;
use defilade_nav::random;
use glam::{DVec2, DVec3};
use rand::RngExt;

use super::{Canvas, Label, Scenery, View};
use crate::combat::Aim;
use crate::planning::{MapSource, Stage};
use crate::testing::{self, Sketch};
use crate::world::{Body, BodyId, Simulation, Smoke};

/// An odd width leaves the last group of each row partly empty.
const SIZE: [usize; 2] = [61, 46];

struct Picture {
    ranges_m: Vec<f32>,
    labels: Vec<u8>,
    rgb: Vec<u8>,
}

fn picture(simulation: &Simulation) -> Picture {
    let (scenery, mut canvas, count) = (Scenery::of(simulation.stage()), Canvas::default(), SIZE[0] * SIZE[1]);
    View { simulation, scenery: &scenery, viewer: BodyId(0), size: SIZE, since_tick: 0, blasts: &[] }.draw(&mut canvas);
    let mut picture = Picture { ranges_m: vec![0.0; count], labels: vec![0; count], rgb: vec![0; 3 * count] };
    canvas.write_ranges(&mut picture.ranges_m, |ranges_m| ranges_m.to_array());
    canvas.write_labels(&mut picture.labels);
    canvas.write_colours(&scenery, &mut picture.rgb);
    picture
}

fn ray(aim: Aim, pixel: usize) -> DVec3 {
    let [width, height] = SIZE.map(|side| side as f64);
    let off = (DVec2::new(width, height) / 2.0 - DVec2::new((pixel % SIZE[0]) as f64, (pixel / SIZE[0]) as f64) - 0.5)
        / (width / 2.0);
    aim.off_by(off)
}

fn count(picture: &Picture, label: Label) -> usize {
    picture.labels.iter().filter(|&&it| it == label as u8).count()
}

#[test]
fn each_pixel_has_the_range_of_a_raycast_through_it() {
    let stage = testing::town();
    let mut simulation = testing::scenario(&stage, "map_props = false\nteams.a = {}").start(1);
    let (ground, mut rng) =
        (Sampler::new(&stage.nav, stage.nav.largest_component()), random::stream(1, "test", [0, 0]));
    let mut wrong = 0;
    for _ in 0..100 {
        let mut body = simulation.get_mut::<Body>(BodyId(0)).unwrap();
        body.motion.feet = ground.draw(&mut rng).feet;
        body.aim = Aim { yaw_rad: rng.random_range(-3.0..3.0), pitch_rad: rng.random_range(-0.8..0.8) };
        let (eye, aim) = (body.eye(), body.aim);
        for (pixel, &range_m) in picture(&simulation).ranges_m.iter().enumerate() {
            let share = simulation.world_query().space().free_share(eye, eye + ray(aim, pixel) * 500.0, Mask::SIGHT);
            wrong += usize::from((f64::from(range_m).min(500.0) / (500.0 * share) - 1.0).abs() > 0.01);
        }
    }
    // Lamps and leaves are drawn but stop no ray, and the two disagree on exact edges.
    assert!(wrong < SIZE[0] * SIZE[1] / 2, "{wrong} pixels of 100 pictures");
}

fn facing_an_enemy(keys: &str) -> Simulation {
    let text =
        format!("teams.a = {{ spawn = [10, 20, 0], facing_deg = 0 }}\nteams.b = {{ spawn = [13, 20, 0], {keys} }}");
    testing::scenario(&Sketch::room(40.0).stage(), &text).start(1)
}

#[test]
fn a_body_is_drawn_where_bullets_would_hit_it_and_shows_its_facing() {
    for posture in ["stand", "kneel", "prone"] {
        let simulation = facing_an_enemy(&format!("posture = '{posture}', facing_deg = 180, weapons = []"));
        let ([own, other], picture) =
            ([0, 1].map(|id| simulation.get::<Body>(BodyId(id)).unwrap()), picture(&simulation));
        let is_struck = |pixel: &usize| other.silhouette().struck_at(own.eye(), ray(own.aim, *pixel) * 9.0).is_some();
        let struck: Vec<usize> = (0..picture.labels.len()).filter(is_struck).collect();
        let both = struck.iter().filter(|&&pixel| picture.labels[pixel] == Label::Enemy as u8).count();
        assert!(
            3 * both > 2 * struck.len().max(count(&picture, Label::Enemy)),
            "{posture}: {both} of {}",
            struck.len()
        );
    }
    let [front, back] = ["facing_deg = 180", "facing_deg = 0"].map(|keys| picture(&facing_an_enemy(keys)).rgb);
    assert_ne!(front, back);
}

#[test]
fn smoke_hides_a_body_in_every_channel() {
    let mut simulation = facing_an_enemy("brain = 'idle'");
    simulation.apply(crate::control::Input::Command(BodyId(0), Default::default()));
    assert!(count(&picture(&simulation), Label::Enemy) > 20);
    simulation.world.resource_mut::<Smoke>().add(testing::at(11.5, 20.0, 1.0), 3.0, 60.0);
    (0..200).for_each(|_| simulation.step());
    let picture = picture(&simulation);
    assert_eq!(count(&picture, Label::Enemy), 0);
    assert!(picture.ranges_m[SIZE[1] / 2 * SIZE[0] + SIZE[0] / 2] < 2.0);
}

#[test]
fn a_mesh_level_has_its_own_colours() {
    let obj = "v -20 0 -20 0 1 0\nv -20 0 20 0 1 0\nv 20 0 20 0 1 0\nv 20 0 -20 0 1 0\nf 1 2 3 4\n";
    let stage = Arc::new(Stage::load(&MapSource::from_bytes("lawn.obj", obj.as_bytes())).unwrap());
    let picture = picture(&testing::scenario(&stage, "teams.a.spawn = [0, 0, 0]").start(1));
    let [.., red, green, blue] = picture.rgb[..] else { unreachable!() };
    assert!(green > 150 && red.max(blue) < 10 && picture.labels.last() == Some(&(Label::Floor as u8)));
}
