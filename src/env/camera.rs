//! A small picture of depths and labels, by casting a ray for each pixel.

use defilade_nav::agent::body::MIN_FLOOR_NORMAL_Z;
use defilade_nav::collision::{Bounds, LineHit, Mask};
use glam::{DVec2, DVec3};

use crate::combat::silhouette::SPAN_M;
use crate::physics::Props;
use crate::world::{Body, Percepts, Simulation, Team, WorldQuery};

/// What each label's number means.
pub const LABELS: [&str; 9] = ["nothing", "floor", "wall", "door", "prop", "item", "friend", "enemy", "civilian"];
const RANGE_M: f64 = 50.0;
const ITEM_HALF_SIZE_M: f64 = 0.2;

#[derive(Clone, Copy)]
enum Label {
    Nothing,
    Floor,
    Wall,
    Door,
    Prop,
    Item,
    Friend,
    Enemy,
    Civilian,
}

fn surface(world_query: &WorldQuery, hit: LineHit, point: DVec3) -> Label {
    const ON_M: f64 = 0.01;
    let brush = world_query.space().brush(hit.brush);
    let is_on_slope =
        brush.oblique_faces().iter().any(|it| it.normal.z >= MIN_FLOOR_NORMAL_Z && it.gap_m(point) > -ON_M);
    match world_query.stage.level.brush_infos.get(hit.brush) {
        _ if is_on_slope || point.z > brush.bounds.max.z - ON_M => Label::Floor,
        Some(piece) if piece.mover.is_some() => Label::Door,
        _ => Label::Wall,
    }
}

/// Rows from the top, 90° across. A depth is the range along the ray, with 1 for 50 m or more.
///
/// It shows only the bodies that have been noticed, so that it tells no more than the other senses do.
pub fn draw(
    simulation: &Simulation,
    (body, percepts): (&Body, &Percepts),
    width: usize,
    depths: &mut [f32],
    labels: &mut [u8],
) {
    let (world_query, props, eye) = (simulation.world_query(), simulation.world.resource::<Props>(), body.eye());
    let (ahead, left) = (body.aim.direction(), DVec2::from_angle(body.aim.yaw_rad).perp().extend(0.0));
    let (up, half) = (ahead.cross(left), DVec2::new(width as f64, (depths.len() / width) as f64) / 2.0);
    let around = |centre: DVec3, half_m: f64| Bounds::around([centre]).padded(DVec3::splat(half_m));
    let items: Vec<Bounds> = world_query.items(body, |_| true).map(|item| around(item.at, ITEM_HALF_SIZE_M)).collect();
    let seen = percepts.contacts.iter().filter(|it| it.is_in_view && it.health > 0.0).map(|it| {
        let label = match it.team {
            Team::CIVILIAN => Label::Civilian,
            team if team == body.team => Label::Friend,
            _ => Label::Enemy,
        };
        (around(it.feet + DVec3::Z * 0.8, SPAN_M), it.silhouette(), label)
    });
    let bodies: Vec<_> = seen.collect();
    for (index, (depth, label)) in depths.iter_mut().zip(labels).enumerate() {
        let off = (half - DVec2::new((index % width) as f64, (index / width) as f64) - 0.5) / half.x;
        let ray = (ahead + left * off.x + up * off.y).normalize() * RANGE_M;
        let level = world_query.space().first_hit(eye, eye + ray, Mask::SIGHT);
        let (far, behind) =
            level.map_or((1.0, Label::Nothing), |hit| (hit.enter, surface(&world_query, hit, eye + ray * hit.enter)));
        let ray = ray * far;
        let near = bodies.iter().filter(|(bounds, ..)| bounds.clip(eye, ray).is_some());
        let (share, nearest) = (near.filter_map(|(_, shape, label)| Some((shape.struck_at(eye, ray)?.0, *label))))
            .chain(items.iter().filter_map(|bounds| Some((bounds.clip(eye, ray)?.0, Label::Item))))
            .chain(props.first_hit(eye, eye + ray).map(|(share, _)| (share, Label::Prop)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or((1.0, behind));
        (*depth, *label) = ((far * share).clamp(0.0, 1.0) as f32, nearest as u8);
    }
}
