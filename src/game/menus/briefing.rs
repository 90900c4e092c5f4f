//! Before a match: what has happened, what is to be done, and where.

use bevy_egui::egui::{RichText, Sense, Ui, Vec2};
use defilade_nav::clock::seconds;

use crate::game::play::{Chart, waypoint};
use crate::game::screens::Choice;
use crate::game::{Live, Screen, theme};

const WIDTH: f32 = 420.0;

pub fn show(ui: &mut Ui, live: &Live, chart: &Chart) -> Option<Choice> {
    let (rules, mut choice) = (&live.referee()?.rules, None);
    let side = rules.teams.get(usize::from(live.cast.team(live.followed).0));
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            ui.set_width(WIDTH);
            theme::heading(ui, "Briefing");
            ui.label(RichText::new(&rules.name).size(30.0));
            let limit = Some(seconds(rules.time_limit_ticks)).filter(|&limit_s| limit_s < 6000.0);
            let facts = [
                Some(live.stage.level.name.clone()),
                rules.difficulty.clone(),
                limit.map(|it| format!("{} on the clock", theme::clock(it))),
            ];
            ui.weak(facts.into_iter().flatten().collect::<Vec<_>>().join("  ·  "));
            ui.add_space(6.0);
            ui.label(RichText::new(&rules.description).size(14.5));
            for (number, story) in (1..).zip(side.iter().flat_map(|side| &side.stories)) {
                ui.add_space(8.0);
                ui.label(RichText::new(format!("{number}  {}", story.title)).size(17.0).color(theme::ACCENT));
                ui.label(RichText::new(&story.hint).size(13.5).color(theme::MUTED));
            }
            ui.add_space(18.0);
            ui.horizontal(|ui| {
                let (begins, leaves) =
                    (theme::main_button(ui, "Begin", WIDTH - 128.0), theme::button(ui, "Menu", 120.0));
                choice = begins.then_some(Choice::Go(Screen::Playing)).or(leaves.then_some(Choice::Go(Screen::Menu)));
            });
        });
        ui.add_space(18.0);
        let marks: Vec<_> =
            side.iter().flat_map(|side| &side.objectives).map(|objective| waypoint(live, objective)).collect();
        let (rect, _) = ui.allocate_exact_size(Vec2::splat(WIDTH), Sense::hover());
        chart.draw_whole(ui.painter(), rect, live, &marks);
    });
    choice
}
