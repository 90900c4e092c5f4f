//! The window's parts, without a window. The panels are driven through `egui_kittest`.

mod commanding;
mod editing;
mod menus;
mod sandbox;
mod settings;

use bevy_egui::egui::Ui;
use egui_kittest::Harness;

use super::screens::Choice;
use super::settings::Settings;
use super::{Live, theme};
use crate::testing::{Sketch, scenario};

/// A soldier leads three more past a house. An enemy who is out of their sight does nothing.
const SQUAD: &str = "
    [teams.blue]
    count = 4
    brain = 'soldier'
    briefing = 'everything'
    spawn = [5, 20, 0]
    facing_deg = 0
    objectives = [{ kind = 'reach', at = [9, 20, 0] }, { kind = 'eliminate' }]
    [teams.orange]
    brain = 'idle'
    spawn = [55, 40, 0]";

fn village() -> Sketch {
    let walls = [
        ([20.0, 24.0], [20.3, 34.0]),
        ([30.0, 24.0], [30.3, 34.0]),
        ([20.0, 24.0], [30.3, 24.3]),
        ([20.0, 33.7], [28.0, 34.0]),
    ];
    let sketch = walls
        .into_iter()
        .fold(Sketch::room(60.0), |sketch, ([x0, y0], [x1, y1])| sketch.with([x0, y0, 0.0], [x1, y1, 3.0]));
    sketch.with([20.0, 24.0, 3.0], [30.3, 34.0, 3.2])
}

fn live_at(tick: u64) -> Live {
    Live::of_match(scenario(&village().stage(), SQUAD), 1, None).unwrap().at_tick(tick).unwrap()
}

struct Desk {
    live: Live,
    settings: Settings,
    chosen: Option<Choice>,
}

fn harness(live: Live, mut show: impl FnMut(&mut Ui, &mut Desk) -> Option<Choice> + 'static) -> Harness<'static, Desk> {
    let show = move |ui: &mut Ui, desk: &mut Desk| desk.chosen = show(ui, desk).or(desk.chosen.take());
    let desk = Desk { live, settings: Settings::default(), chosen: None };
    let mut harness = Harness::builder().with_size([1280.0, 1400.0]).build_ui_state(show, desk);
    theme::dress(&harness.ctx);
    harness.run_steps(2);
    harness
}

fn click(harness: &mut Harness<Desk>, label: &str) {
    use egui_kittest::kittest::Queryable;
    harness.get_by_label(label).click();
    harness.run_steps(2);
}
