//! The match from its start to now, with what happened marked on it.

use bevy_egui::egui::{self, Color32, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};
use defilade_nav::clock::seconds;

use super::transport::{self, SPEEDS};
use crate::game::screens::Choice;
use crate::game::{Live, theme, wording};
use crate::replay::recording::Mark;
use crate::world::{Body, Team};

/// A click this near a marked event goes to it.
const SNAP: f32 = 4.0;
const DECISION: Color32 = Color32::from_rgb(150, 160, 176);

struct Moment {
    tick: u64,
    /// From 0 at the top of the strip.
    lane: u8,
    colour: Color32,
    what: What,
}

enum What {
    Marked(usize),
    Met(Team, usize),
}

fn moments(live: &Live) -> Vec<Moment> {
    let marked = live.moments().iter().enumerate().map(|(index, (tick, mark))| {
        let (lane, colour) = match *mark {
            Mark::Died { body, .. } | Mark::Surrendered { body } => (0, theme::of_team(live.cast.team(body))),
            Mark::Blast { .. } => (1, theme::BAD),
            _ => (1, theme::GOOD),
        };
        Moment { tick: *tick, lane, colour, what: What::Marked(index) }
    });
    let progress = (0..).map(Team).zip(live.referee().into_iter().flat_map(|referee| &referee.progress));
    let met = progress.flat_map(|(team, all)| {
        let met = all.iter().enumerate().filter_map(|(index, progress)| Some((index, progress.met_tick?)));
        met.map(move |(index, tick)| Moment { tick, lane: 1, colour: theme::ACCENT, what: What::Met(team, index) })
    });
    marked.chain(met).collect()
}

fn words(live: &Live, moment: &Moment) -> Option<String> {
    let name = |id| live.cast.name(id);
    Some(match moment.what {
        What::Met(team, index) => {
            format!("met: {}", live.referee()?.rules.teams[usize::from(team.0)].stories[index].title)
        }
        What::Marked(index) => match live.moments()[index].1 {
            Mark::Died { body, by: Some(by) } => format!("{} killed {}", name(by), name(body)),
            Mark::Died { body, by: None } => format!("{} died", name(body)),
            Mark::Surrendered { body } => format!("{} surrendered", name(body)),
            Mark::Said { by, ref phrase } => format!("{}: {}", name(by), wording::sentence(phrase, live)),
            _ => "a blast".to_owned(),
        },
    })
}

/// `indent` lines it up with the rows.
fn show_strip(ui: &mut Ui, live: &mut Live, indent: f32) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 34.0), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::slider(true, live.tick as f64, "timeline"));
    let (painter, span, inner) = (ui.painter(), live.end().max(1) as f32, rect.shrink2(vec2(6.0, 0.0)));
    let inner = inner.with_min_x(inner.left().max(rect.left() + indent));
    let x_of = |tick: u64| inner.left() + inner.width() * tick as f32 / span;
    painter.rect_filled(rect, 4.0, Color32::from_rgb(30, 36, 46));
    painter.rect_filled(rect.with_max_x(x_of(live.tick)), 4.0, Color32::from_rgb(46, 55, 70));
    let own =
        live.history().into_iter().flat_map(|history| history.decisions()).filter(|(_, id, _)| *id == live.followed);
    for x in own.take(400).map(|(tick, ..)| x_of(*tick)) {
        painter.rect_filled(
            Rect::from_min_max(pos2(x, rect.bottom() - 8.0), pos2(x + 1.0, rect.bottom() - 2.0)),
            0.0,
            DECISION,
        );
    }
    let moments = moments(live);
    for moment in &moments {
        theme::diamond(
            painter,
            pos2(x_of(moment.tick), rect.top() + 7.0 + 11.0 * f32::from(moment.lane)),
            5.0,
            moment.colour,
        );
    }
    painter.vline(x_of(live.tick), rect.y_range(), Stroke::new(2.0, theme::PAPER));
    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    let gap = |moment: &&Moment| (x_of(moment.tick) - pointer.x).abs();
    let near = moments.iter().filter(|moment| gap(moment) < SNAP).min_by(|a, b| gap(a).total_cmp(&gap(b)));
    let pointed = (((pointer.x - inner.left()) / inner.width()).clamp(0.0, 1.0) * span).round() as u64;
    let tick = near.filter(|_| !response.dragged()).map_or(pointed, |moment| moment.tick);
    let words = near.and_then(|moment| words(live, moment)).unwrap_or_default();
    if (response.clicked() || response.dragged()) && tick != live.tick {
        live.is_paused = true;
        live.seek(tick);
    }
    response.on_hover_text_at_pointer(format!("{}  {words}", theme::clock(seconds(tick))));
}

pub fn show(ui: &mut Ui, live: &mut Live) -> Option<Choice> {
    let (mut choice, key) = (None, ui.id().with("rows"));
    let mut has_rows = ui.data(|data| data.get_temp(key)).unwrap_or(ui.ctx().viewport_rect().height() > 700.0);
    ui.horizontal(|ui| {
        if ui.button("Back").on_hover_text("One tick back: comma. Five seconds: left arrow").clicked() {
            transport::step(live, -1);
        }
        if ui
            .add_sized([54.0, 18.0], egui::Button::new(if live.is_paused { "Play" } else { "Pause" }))
            .on_hover_text("Space")
            .clicked()
        {
            transport::toggle_pause(live);
        }
        if ui.button("Step").on_hover_text("One tick on: full stop. Five seconds: right arrow").clicked() {
            transport::step(live, 1);
        }
        SPEEDS.into_iter().for_each(|speed| _ = ui.selectable_value(&mut live.speed, speed, format!("{speed}×")));
        ui.checkbox(&mut has_rows, "Rows")
            .on_hover_text("A row for each fighter. The wheel zooms, and a right drag pans");
        ui.separator();
        ui.label(
            RichText::new(format!("{} · tick {} of {}", theme::clock(seconds(live.tick)), live.tick, live.end()))
                .monospace(),
        );
        live.outcome().inspect(|outcome| _ = ui.colored_label(theme::ACCENT, format!("outcome: {outcome}")));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let is_playable = live.body().is_some_and(|body: &Body| body.is_in_play() && body.team != Team::CIVILIAN);
            let take_over = ui
                .add_enabled(is_playable, egui::Button::new(RichText::new("Take over from here").color(theme::ACCENT)));
            if take_over.on_hover_text("Drop what came after, and play the selected body").clicked() {
                choice = Some(Choice::TakeOver(Some(live.followed)));
            }
            let branch =
                ui.add_enabled(live.history().is_some() && !live.is_editable(), egui::Button::new("Branch here"));
            if branch.on_hover_text("Drop what came after, so that you can edit").clicked() {
                live.take_over(live.played);
            }
            for (colour, meaning) in [
                (DECISION, "decision"),
                (theme::ACCENT, "objective"),
                (theme::GOOD, "order"),
                (theme::BAD, "blast"),
                (theme::of_team(Team(0)), "death"),
            ] {
                if ui.available_width() > 70.0 {
                    theme::key(ui, colour, meaning);
                }
            }
        });
    });
    show_strip(ui, live, if has_rows { super::rows::NAMES } else { 0.0 });
    has_rows.then(|| super::rows::show(ui, live));
    ui.data_mut(|data| data.insert_temp(key, has_rows));
    live.caveat.as_ref().inspect(|caveat| _ = ui.colored_label(theme::BAD, *caveat));
    choice
}
