//! The timeline's row for each fighter, with its tactics as spans. The wheel zooms, and a right drag pans.

use bevy_egui::egui::{self, Align2, Color32, Rect, Sense, Stroke, Ui, vec2};
use defilade_nav::clock::seconds;

use crate::ai::tactics;
use crate::game::{Live, theme};
use crate::replay::Track;
use crate::world::BodyId;

const ROW: f32 = 16.0;
pub const NAMES: f32 = 84.0;
const SHOWN_ROWS: f32 = 6.5;
const SHORTEST_TICKS: f32 = 60.0;

/// The first tick that is shown and how many are; `None` is the whole match.
#[derive(Clone, Copy, Default)]
struct Window(Option<(f32, f32)>);

fn colour(tactic: &str) -> Color32 {
    let index = tactics::optional_names().chain(tactics::fallback_names()).position(|name| name == tactic);
    let hue = index.map_or(0.0, |index| (index as f32 * 0.382).fract());
    egui::ecolor::Hsva::new(hue, if tactic == "march" { 0.1 } else { 0.75 }, 0.16, 1.0).into()
}

/// Each tactic with its first tick and its last.
fn spans(track: &Track, end: u64) -> impl Iterator<Item = (&str, u64, u64)> {
    let ends = track.tactics.iter().skip(1).map(|(tick, _)| *tick).chain([end]);
    track.tactics.iter().zip(ends).filter_map(|((from, tactic), to)| Some((tactic.as_deref()?, *from, to)))
}

/// Gives the row and the tick that were clicked.
fn show_rows(ui: &mut Ui, live: &Live, window: &mut Window) -> Option<(BodyId, Option<u64>)> {
    let tracks = (0..).map(BodyId).zip(&live.history()?.trace.tracks).filter(|(_, track)| !track.trail.is_empty());
    let (tracks, end) = (tracks.collect::<Vec<_>>(), live.end().max(1) as f32);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW * tracks.len() as f32), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "tactics by fighter"));
    let (lanes, (first, count)) =
        (rect.with_min_x(rect.left() + NAMES).with_max_x(rect.right() - 6.0), window.0.unwrap_or((0.0, end)));
    let x_of = |tick: u64| lanes.left() + lanes.width() * (tick as f32 - first) / count;
    let painter = ui.painter_at(lanes);
    for (row, &(id, track)) in tracks.iter().enumerate() {
        let lane = Rect::from_min_size(rect.min + vec2(0.0, ROW * row as f32), vec2(rect.width(), ROW - 1.0));
        let tint = if id == live.followed { theme::ACCENT } else { theme::of_team(live.cast.team(id)) };
        theme::write(
            &ui.painter_at(lane.with_max_x(lanes.left() - 4.0)),
            lane.left_center(),
            Align2::LEFT_CENTER,
            live.cast.name(id),
            11.5,
            tint,
        );
        for (tactic, from, to) in spans(track, live.end()).filter(|_| ui.is_rect_visible(lane)) {
            let span = lane.with_min_x(x_of(from).max(lanes.left())).with_max_x(x_of(to) - 0.5);
            span.is_positive().then(|| painter.rect_filled(span, 2.0, colour(tactic)));
            if span.width() > 6.5 * tactic.len() as f32 {
                theme::write(
                    &painter,
                    span.left_center() + vec2(3.0, 0.0),
                    Align2::LEFT_CENTER,
                    tactic,
                    11.0,
                    theme::PAPER,
                );
            }
        }
        track
            .deaths
            .iter()
            .for_each(|&(tick, _)| theme::diamond(&painter, egui::pos2(x_of(tick), lane.center().y), 5.0, theme::BAD));
    }
    painter.vline(x_of(live.tick), lanes.y_range(), Stroke::new(1.5, theme::PAPER));

    let pointer = response.hover_pos().or(response.interact_pointer_pos())?;
    let &(id, track) = tracks.get(((pointer.y - rect.top()) / ROW) as usize)?;
    if pointer.x < lanes.left() {
        return response.clicked().then_some((id, None));
    }
    let share = (pointer.x - lanes.left()) / lanes.width();
    // Taken from the list, which scrolls by the wheel over the names.
    let scrolled = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
    let dragged = if response.dragged_by(egui::PointerButton::Secondary) { response.drag_delta().x } else { 0.0 };
    let shown = (count * libm::expf(-0.005 * scrolled)).max(SHORTEST_TICKS);
    let from = first + share * (count - shown) - dragged / lanes.width() * count;
    window.0 = (shown < end).then(|| (from.clamp(0.0, end - shown), shown));
    let tick = (first + share * count).round() as u64;
    let tactic =
        spans(track, live.end()).find(|&(_, from, to)| (from..to).contains(&tick)).map_or("", |(tactic, ..)| tactic);
    response
        .on_hover_text_at_pointer(format!("{}  {tactic}", theme::clock(seconds(tick))))
        .clicked()
        .then_some((id, Some(tick)))
}

pub fn show(ui: &mut Ui, live: &mut Live) {
    let key = ui.id().with("window");
    let mut window: Window = ui.data(|data| data.get_temp(key)).unwrap_or_default();
    window.0.take_if(|(first, _)| *first > live.end() as f32);
    let scroll = egui::ScrollArea::vertical().max_height(SHOWN_ROWS * ROW).min_scrolled_height(SHOWN_ROWS * ROW);
    if let Some((id, tick)) = scroll.show(ui, |ui| show_rows(ui, live, &mut window)).inner {
        (live.followed, live.is_paused) = (id, live.is_paused || tick.is_some());
        tick.inspect(|&tick| live.seek(tick));
    }
    ui.data_mut(|data| data.insert_temp(key, window));
}
