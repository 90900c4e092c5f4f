//! The overlays of what bodies see, hear and believe.

use bevy::prelude::*;
use defilade_nav::collision::Mask;

use super::{Faint, Overlay, above, is_shown, ramp, ring};
use crate::ai::squad::RadioNet;
use crate::game::inspector::beliefs;
use crate::game::render::{Rgb, colour, team_colour};
use crate::game::{Frame, Live};
use crate::world::{Body, Percepts, SoundKind};

pub const BELIEF_KEYS: [(&str, Rgb); 2] =
    [("believed, with its doubt", [255, 60, 180]), ("line to the truth", [255, 255, 255])];
pub const OCCUPANCY_KEYS: [(&str, Rgb); 2] = [("unsearched", [90, 140, 255]), ("likeliest", [255, 60, 60])];
pub const SOUND_KEYS: [(&str, Rgb); 4] = [
    ("step", [120, 240, 160]),
    ("shot or blast", [255, 100, 60]),
    ("passing bullet", [255, 230, 80]),
    ("other", [170, 190, 255]),
];
/// Others' cones are cut off at this range, and only so many are drawn.
const SHORT_CONE_M: f64 = 8.0;
const MAX_CONES: usize = 64;

pub fn plugin(app: &mut App) {
    let systems = (
        draw_beliefs.run_if(is_shown(Overlay::Beliefs)),
        draw_occupancy.run_if(is_shown(Overlay::Occupancy)),
        draw_cones.run_if(is_shown(Overlay::Sight)),
        draw_sounds.run_if(is_shown(Overlay::Sounds)),
    );
    app.add_systems(Update, systems.in_set(Frame::Draw));
}

pub fn pin(gizmos: &mut Gizmos<Faint>, feet: glam::DVec3, [height_m, radius_m]: [f32; 2], rgb: Rgb) {
    gizmos.line(above(feet, 0.05), above(feet, 0.05 + height_m), colour(rgb));
    ring(gizmos, above(feet, 0.05), radius_m, rgb);
}

fn draw_beliefs(live: Res<Live>, mut gizmos: Gizmos<Faint>) {
    for belief in beliefs::of(&live, live.followed) {
        pin(&mut gizmos, belief.feet, [2.2, 0.7 + belief.doubt_m as f32], BELIEF_KEYS[0].1);
        belief
            .truth
            .inspect(|&truth| gizmos.line(above(belief.feet, 0.1), above(truth, 0.1), colour(BELIEF_KEYS[1].1)));
    }
}

/// That of the followed body's team, near that body, by the belief in each square metre.
fn draw_occupancy(live: Res<Live>, mut gizmos: Gizmos<Faint>) {
    const SHOWN_M: f64 = 80.0;
    let Some((simulation, body)) = live.simulation().zip(live.body()) else { return };
    let Some(map) = simulation.world.resource::<RadioNet>().occupancy.get(&body.team.0) else { return };
    let graph = simulation.stage().tactical_graph();
    let shown = || graph.around(body.motion.feet, SHOWN_M).filter(|&cell| map.is_unsearched(cell));
    let density = |cell: u32| map.share(cell) as f32 / graph.cell(cell).area_m2;
    let most = shown().map(density).fold(f32::MIN_POSITIVE, f32::max);
    for cell in shown() {
        let [a, b, c, d] = graph.cell(cell).corners.map(|corner| above(corner.as_dvec3(), 0.08));
        let tint = colour(ramp(&OCCUPANCY_KEYS.map(|(_, rgb)| rgb), density(cell) / most));
        gizmos.line(a, b, tint);
        gizmos.line(c, d, tint);
    }
}

/// Each is cut where its rays, level with the eyes, meet a wall.
fn draw_cones(live: Res<Live>, mut gizmos: Gizmos<Faint>) {
    let Some(space) = live.simulation().map(|simulation| simulation.world_query().space()) else { return };
    let others = live.fighters().map(|(id, ..)| id).filter(|&id| id != live.followed).take(MAX_CONES);
    for (id, body) in
        others.chain([live.followed]).filter_map(|id| Some((id, live.get::<Body>(id).filter(|it| it.is_alive())?)))
    {
        let (eye, half_rad, tint) = (body.eye(), body.eyesight.half_angle_rad(), colour(team_colour(body.team)));
        let (rays, max_m) = if id == live.followed { (90, f64::MAX) } else { (12, SHORT_CONE_M) };
        let end = |ray: i32| {
            let way = glam::DVec2::from_angle(body.aim.yaw_rad + half_rad * f64::from(ray) / f64::from(rays));
            let far = eye + way.extend(0.0) * body.eyesight.range_m.min(max_m);
            eye.lerp(far, space.free_share(eye, far, Mask::SIGHT)).as_vec3()
        };
        let rim: Vec<Vec3> = (-rays..=rays).map(end).collect();
        gizmos.linestrip([eye.as_vec3()].into_iter().chain(rim.iter().copied()).chain([eye.as_vec3()]), tint);
        if id == live.followed {
            rim.iter().for_each(|&end| gizmos.line(eye.as_vec3(), end, tint.with_alpha(0.22)));
            let seen = live.get::<Percepts>(id).into_iter().flat_map(|it| &it.contacts).filter(|it| it.is_in_view);
            seen.for_each(|contact| gizmos.line(eye.as_vec3(), contact.visible_point.as_vec3(), Color::WHITE));
        }
    }
}

/// Where each seemed to come from, with a ring for its loudness.
fn draw_sounds(live: Res<Live>, mut gizmos: Gizmos<Faint>) {
    let Some((percepts, body)) = live.get::<Percepts>(live.followed).zip(live.body()) else { return };
    for sound in &percepts.sounds {
        let kind = match sound.kind {
            SoundKind::Step => 0,
            SoundKind::Shot | SoundKind::Blast => 1,
            SoundKind::Crack => 2,
            _ => 3,
        };
        ring(
            &mut gizmos,
            sound.position.as_vec3(),
            (sound.volume_db as f32 - 20.0).max(10.0) / 40.0,
            SOUND_KEYS[kind].1,
        );
        let fading = colour(SOUND_KEYS[kind].1).with_alpha(0.6 - 0.18 * live.age_s(sound.tick));
        gizmos.line(body.eye().as_vec3(), sound.position.as_vec3(), fading);
    }
}
