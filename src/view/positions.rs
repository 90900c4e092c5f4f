//! The positions that a soldier last scored, and where it takes its enemies to be.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::live::Live;
use super::panel::Overlay;
use super::{Frame, Layers};
use crate::ai::{Journal, Soldier};
use crate::planning::Positions;

pub const KEYS: [(&str, Color); 4] = [
    ("best", Color::srgb(1.0, 0.9, 0.1)),
    ("worst", Color::srgb(0.15, 0.3, 1.0)),
    ("rejected", Color::srgb(0.55, 0.55, 0.55)),
    ("believed enemy", Color::srgb(1.0, 0.2, 0.7)),
];

pub fn plugin(app: &mut App) {
    let is_shown = |overlay: Res<Overlay>, layers: Res<Layers>| overlay.is_open && layers.positions;
    app.add_systems(Update, draw_positions.in_set(Frame::Draw).run_if(is_shown));
}

/// The followed body's; a player scores none, and sees the latest of its team's.
fn scored(live: &Live) -> Option<&Positions> {
    let (kept, team) = (&live.simulation()?.world.resource::<Journal>().positions, live.body()?.team);
    let friends = kept.iter().filter(|(id, _)| live.cast.bodies[id.index()].1 == team);
    let own = kept.get(&live.followed).filter(|_| !live.is_played);
    own.or(friends.map(|(_, kept)| kept).max_by_key(|(tick, _)| *tick)).map(|(_, positions)| positions)
}

fn draw_positions(live: Res<Live>, mut gizmos: Gizmos<super::routes::Faint>) {
    let [best, worst, rejected, believed] = KEYS.map(|(_, colour)| colour);
    let mut pin = |feet: glam::DVec3, height_m: f32, radius_m: f32, colour: Color| {
        let foot = feet.as_vec3() + Vec3::Z * 0.05;
        gizmos.line(foot, foot + Vec3::Z * height_m, colour);
        gizmos.circle(Isometry3d::from_translation(foot), radius_m, colour);
    };
    if let Some(positions) = scored(&live) {
        let (least, most) = positions.totals().flatten().fold((1.0, 0.0), |(a, b), it| (it.min(a), it.max(b)));
        for (position, total) in positions.candidates.iter().zip(positions.totals()) {
            let share = total.map(|total| ((total - least) / (most - least).max(1e-9)) as f32);
            let colour = share.map_or(rejected, |share| worst.mix(&best, share));
            let radius_m = if total == Some(most) { 0.6 } else { 0.25 };
            pin(position.place.feet, 2.0 * share.unwrap_or(0.0), radius_m, colour);
        }
    }
    let soldier = live.simulation().and_then(|simulation| simulation.get::<Soldier>(live.followed));
    for foe in soldier.iter().flat_map(|soldier| &soldier.intel().foes) {
        pin(foe.feet, 2.5, 0.5 + foe.doubt_m as f32, believed);
    }
}

/// The best position's score by each criterion.
pub fn show_scores(ui: &mut Ui, live: &Live) {
    let Some(positions) = scored(live) else { return };
    let totals = positions.candidates.iter().zip(positions.totals());
    let best = totals.filter_map(|(position, total)| Some((position, total?))).max_by(|a, b| a.1.total_cmp(&b.1));
    for ((name, weight), score) in positions.criteria.iter().zip(best.iter().flat_map(|(best, _)| &best.scores)) {
        ui.weak(format!("{score:.2} × {weight}  {name}"));
    }
}
