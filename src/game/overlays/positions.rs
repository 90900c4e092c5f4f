//! The candidates of a position query, and why each scored as it did or was rejected.

use bevy::prelude::*;
use bevy_egui::egui::{self, Painter, Response, RichText, Stroke, Ui};
use glam::DVec3;

use super::senses::pin;
use super::{Faint, Overlay, is_shown, ramp};
use crate::ai::Journal;
use crate::game::lens::Lens;
use crate::game::render::Rgb;
use crate::game::{Frame, Live, theme};
use crate::planning::Positions;

pub const KEYS: [(&str, Rgb); 3] = [("best", [255, 230, 30]), ("worst", [50, 90, 255]), ("rejected", [150, 150, 150])];
/// The pointer means a candidate within this many points of it.
const GRIP: f32 = 12.0;
/// Under this, egui keeps the place of the one that was last clicked.
const PICKED: &str = "picked position";

pub fn plugin(app: &mut App) {
    app.add_systems(Update, draw_positions.run_if(is_shown(Overlay::Positions)).in_set(Frame::Draw));
}

/// The followed body's; if it has scored none, the latest of its team's.
fn scored(live: &Live) -> Option<&Positions> {
    let (kept, team) = (&live.simulation()?.world.resource::<Journal>().positions, live.cast.team(live.followed));
    let friends = kept.iter().filter(|(id, _)| live.cast.team(**id) == team).map(|(_, kept)| kept);
    kept.get(&live.followed).or(friends.max_by_key(|(tick, _)| *tick)).map(|(_, positions)| &**positions)
}

fn draw_positions(live: Res<Live>, mut gizmos: Gizmos<Faint>) {
    let (Some(positions), [best, worst, rejected]) = (scored(&live), KEYS.map(|(_, rgb)| rgb)) else { return };
    let (least, most) = positions.totals().flatten().fold((1.0, 0.0), |(a, b), it| (it.min(a), it.max(b)));
    for (position, total) in positions.candidates.iter().zip(positions.totals()) {
        let share = total.map(|total| ((total - least) / (most - least).max(1e-9)) as f32);
        let size_m = [2.0 * share.unwrap_or(0.0), if total == Some(most) { 0.8 } else { 0.25 }];
        pin(&mut gizmos, position.place.feet, size_m, share.map_or(rejected, |share| ramp(&[worst, best], share)));
    }
}

/// The index of the one that was clicked, or else of the best.
fn picked(positions: &Positions, context: &egui::Context) -> Option<usize> {
    let feet: Option<DVec3> = context.data(|data| data.get_temp(PICKED.into()));
    let totals = positions.totals().enumerate().filter_map(|(index, total)| Some((index, total?)));
    let best = totals.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
    positions.candidates.iter().position(|it| Some(it.place.feet) == feet).or(best)
}

fn explain(ui: &mut Ui, positions: &Positions, index: usize) {
    let (candidate, small) = (&positions.candidates[index], |text: String| RichText::new(text).size(12.0));
    let Some(total) = positions.totals().nth(index).flatten() else {
        ui.label(small(format!("Rejected by the filter: {}", candidate.rejected_by.unwrap_or_default())));
        return;
    };
    let rank = 1 + positions.totals().flatten().filter(|&other| other > total).count();
    ui.label(small(format!("Scored {total:.2}: number {rank} of {}", positions.totals().flatten().count())));
    for ((name, weight), score) in positions.criteria.iter().zip(&candidate.scores) {
        ui.weak(small(format!("{score:.2} × {weight:.1}  {name}")));
    }
}

pub fn show_scores(ui: &mut Ui, live: &Live) {
    match scored(live).and_then(|positions| Some((positions, picked(positions, ui.ctx())?))) {
        Some((positions, index)) => explain(ui, positions, index),
        None => _ = ui.weak("Nobody on this team has scored any yet."),
    }
}

/// Explains the candidate under the pointer, and has a click keep it in the panel.
pub fn pick(scene: &Response, painter: &Painter, live: &Live, lens: &Lens) -> Option<()> {
    let positions = scored(live)?;
    let seen = |index: usize| lens.project(positions.candidates[index].place.feet.as_vec3());
    picked(positions, &scene.ctx)
        .and_then(seen)
        .inspect(|&at| _ = painter.circle_stroke(at, 8.0, Stroke::new(2.0, theme::PAPER)));
    let pointer = scene.hover_pos()?;
    let gaps = (0..positions.candidates.len()).filter_map(|index| Some((index, seen(index)?.distance(pointer))));
    let (index, _) = gaps.filter(|(_, gap)| *gap < GRIP).min_by(|a, b| a.1.total_cmp(&b.1))?;
    if scene.clicked() {
        scene.ctx.data_mut(|data| data.insert_temp(PICKED.into(), positions.candidates[index].place.feet));
    }
    scene.clone().on_hover_ui_at_pointer(|ui| explain(ui, positions, index));
    Some(())
}
