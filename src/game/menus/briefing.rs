//! Before a match: what has happened, what is to be done, and where.

use std::path::Path;

use bevy_egui::egui::{RichText, Sense, Ui, Vec2};
use defilade_nav::clock::seconds;

use crate::game::chart::Chart;
use crate::game::play::waypoint;
use crate::game::screens::Choice;
use crate::game::{Live, Screen, theme, wording};

const WIDTH: f32 = 420.0;

pub fn show(ui: &mut Ui, live: &Live, chart: &Chart) -> Option<Choice> {
    let (rules, mut choice) = (&live.referee()?.rules, None);
    let side = rules.teams.get(usize::from(live.cast.team(live.followed).0));
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            ui.set_width(WIDTH);
            theme::heading(ui, "Briefing");
            ui.label(RichText::new(wording::capitalised(&rules.name)).size(30.0));
            let limit = Some(seconds(rules.time_limit_ticks)).filter(|&limit_s| limit_s < 6000.0);
            let facts = [
                Path::new(&live.stage.level.name).file_stem().map(|name| name.to_string_lossy().into_owned()),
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
        ui.vertical(|ui| {
            let (rect, _) = ui.allocate_exact_size(Vec2::splat(WIDTH), Sense::hover());
            let view = chart.view_of(ui.painter(), rect, []);
            chart.draw_routes(&view);
            let mut marked = Vec::new();
            for (number, objective) in (1..).zip(side.iter().flat_map(|side| &side.objectives)) {
                // Once a captive's place has its number, the next objective about it is marked where it leads.
                let point = waypoint(live, objective).filter(|point| !marked.contains(point));
                marked.extend(
                    point
                        .or(objective.circle().map(|circle| circle.centre.feet))
                        .inspect(|&point| view.numbered(point, number, theme::ACCENT)),
                );
            }
            view.body(live, live.followed, theme::of_team(live.cast.team(live.followed)));
            chart.has_routes().then(|| theme::key(ui, theme::BAD, "the enemy's route"));
        });
    });
    choice
}
