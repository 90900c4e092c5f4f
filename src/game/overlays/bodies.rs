//! The overlays of what moves: names and goals, bullets, formation slots and Rapier's bodies.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Shape, Stroke, vec2};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};

use super::{Faint, Overlay, above, is_shown, ring};
use crate::ai::Soldier;
use crate::ai::squad::{Formation, RadioNet};
use crate::game::camera::Viewpoint;
use crate::game::lens::Lens;
use crate::game::render::{Rgb, Tumbling, colour};
use crate::game::{Frame, Layer, Live, theme};
use crate::physics::Physics;
use crate::replay::recording::Mark;

pub const BULLET_KEYS: [(&str, Rgb); 3] =
    [("flight, last 3 s", [255, 220, 60]), ("impact", [255, 255, 255]), ("wound", [255, 40, 60])];
pub const SLOT_KEYS: [(&str, Rgb); 3] =
    [("slot", [90, 255, 170]), ("folded into file", [255, 180, 60]), ("leader's steps", [255, 255, 255])];
pub const PHYSICS_KEYS: [(&str, Rgb); 3] =
    [("awake", [255, 220, 60]), ("asleep", [70, 220, 255]), ("only drawn", [255, 110, 220])];
const BULLETS_S: f32 = 3.0;

pub fn plugin(app: &mut App) {
    let systems = (
        draw_bullets.run_if(is_shown(Overlay::Bullets)),
        draw_slots.run_if(is_shown(Overlay::Slots)),
        draw_physics.run_if(is_shown(Overlay::Physics)),
    );
    app.add_systems(Update, systems.in_set(Frame::Draw));
    app.add_systems(EguiPrimaryContextPass, draw_names.in_set(Layer::Hud).run_if(is_shown(Overlay::Bodies)));
}

/// A name that would cover another is left out.
fn draw_names(mut contexts: EguiContexts, live: Res<Live>, lens: Res<Lens>, viewpoint: Res<Viewpoint>) -> Result {
    let (painter, mut taken) =
        (&contexts.ctx_mut()?.layer_painter(egui::LayerId::background()), Vec::<egui::Rect>::new());
    let mut fighters: Vec<_> =
        live.fighters().filter(|(id, ..)| *id != live.followed || *viewpoint != Viewpoint::Player).collect();
    fighters.sort_by_key(|(id, ..)| *id != live.followed);
    for (id, team, pose) in fighters {
        if let Some(foot) =
            live.simulation().and_then(|it| it.goal_of(id)).and_then(|goal| lens.project(goal.feet.as_vec3()))
        {
            painter.line_segment([foot, foot - vec2(0.0, 24.0)], Stroke::new(2.0, theme::PAPER));
            let flag = [vec2(0.0, -24.0), vec2(15.0, -19.0), vec2(0.0, -13.0)].map(|corner| foot + corner);
            painter.add(Shape::convex_polygon(flag.into(), theme::of_team(team), Stroke::new(1.0, theme::INK)));
        }
        let Some(feet) = lens.project(pose.feet.as_vec3()) else { continue };
        if lens.share_of_view(pose.feet.as_vec3(), 1.7, 0.0).is_some_and(|share| share < 0.04) || lens.plan_m.is_some()
        {
            let ahead =
                lens.project(pose.feet.as_vec3() + pose.aim.direction().with_z(0.0).as_vec3()).unwrap_or(feet) - feet;
            painter.line_segment([feet, feet + ahead.normalized() * 11.0], Stroke::new(2.0, theme::INK));
            painter.circle(feet, 4.5, theme::of_team(team), Stroke::new(1.5, theme::INK));
        }
        let head = lens.project(above(pose.feet, pose.height_m as f32)).unwrap_or(feet);
        let tactic =
            live.get::<Soldier>(id).and_then(Soldier::tactic).map(|tactic| format!(" · {tactic}")).unwrap_or_default();
        let (text, at) = (format!("{}{tactic}", live.cast.name(id)), head - vec2(0.0, 10.0));
        let room = Align2::CENTER_BOTTOM.anchor_size(at, vec2(5.6 * text.len() as f32, 15.0));
        if taken.iter().all(|other| !other.intersects(room)) {
            taken.push(theme::plate(painter, at, Align2::CENTER_BOTTOM, &text, 11.5, theme::of_team(team)));
        }
    }
    Ok(())
}

fn draw_bullets(live: Res<Live>, mut gizmos: Gizmos<Faint>) {
    let [flight, impact, wound] = BULLET_KEYS.map(|(_, rgb)| colour(rgb));
    for (age_s, mark) in live.recent_within(BULLETS_S) {
        match *mark {
            Mark::Flight { from, to } => {
                gizmos.line(from.as_vec3(), to.as_vec3(), flight.with_alpha(1.0 - age_s / BULLETS_S))
            }
            Mark::Impact { at, .. } => gizmos.cross(Isometry3d::from_translation(at.as_vec3()), 0.15, impact),
            Mark::Hit { at, .. } => gizmos.cross(Isometry3d::from_translation(at.as_vec3()), 0.45, wound),
            _ => {}
        }
    }
}

fn draw_slots(live: Res<Live>, mut gizmos: Gizmos<Faint>) {
    let (Some(simulation), [slot, folded, trail]) = (live.simulation(), SLOT_KEYS.map(|(_, rgb)| rgb)) else { return };
    for squad in simulation.world.resource::<RadioNet>().squads.iter().filter(|squad| squad.members.len() > 1) {
        let Some(leader) = live.pose(squad.members[0]).and_then(|pose| live.stage.snap(pose.feet)) else { continue };
        gizmos.linestrip(squad.trail.iter().map(|step| above(step.feet, 0.05)), colour(trail).with_alpha(0.6));
        for (rank, &id) in squad.members.iter().enumerate().skip(1) {
            let Some((soldier, pose)) = live.get::<Soldier>(id).zip(live.pose(id)) else { continue };
            let own = squad.slot(leader, soldier.formation().offset_m(rank), &live.stage.nav);
            let (place, rgb) =
                own.map_or_else(|| (squad.in_file(leader, rank, &live.stage.nav), folded), |own| (own, slot));
            if soldier.formation() != Formation::Flock {
                ring(&mut gizmos, above(place.feet, 0.05), 0.5, rgb);
                gizmos.line(above(place.feet, 0.05), above(pose.feet, 0.05), colour(rgb));
            }
        }
    }
}

fn draw_physics(live: Res<Live>, drawn: Query<(&Transform, &Tumbling)>, mut gizmos: Gizmos<Faint>) {
    let [awake, asleep, only_drawn] = PHYSICS_KEYS.map(|(_, rgb)| colour(rgb));
    for (centre, rotation, size, is_awake) in
        live.simulation().into_iter().flat_map(|it| it.world.resource::<Physics>().bodies())
    {
        let frame = Transform::from_translation(centre.as_vec3()).with_rotation(rotation.as_quat());
        gizmos.cube(frame.with_scale(size.as_vec3()), if is_awake { awake } else { asleep });
    }
    drawn.iter().for_each(|(frame, tumbling)| gizmos.cube(frame.with_scale(2.0 * tumbling.half_size), only_drawn));
}
