//! After a match: how it ended, and the score.

use bevy_egui::egui::{self, RichText, Ui};
use defilade_nav::clock::seconds;

use crate::game::screens::Choice;
use crate::game::settings::Settings;
use crate::game::{Live, Screen, theme};
use crate::scenario::Reason;
use crate::scenario::score::{debrief, total};
use crate::world::Body;

const WIDTH: f32 = 420.0;

/// The name under which a best score is kept.
pub fn score_name(scenario: &str, difficulty: Option<&str>) -> String {
    difficulty.map_or(scenario.to_owned(), |difficulty| format!("{scenario}, {difficulty}"))
}

pub fn show(ui: &mut Ui, live: &Live, settings: &mut Settings) -> Option<Choice> {
    let (simulation, rules, team) = (live.simulation()?, &live.referee()?.rules, live.cast.team(live.followed));
    let (outcome, items) = (simulation.outcome(), debrief(simulation, team, live.retries));
    let is_won = outcome.is_some_and(|outcome| outcome.winner == Some(team));
    let (verdict, why) = match outcome {
        None => ("So far", "The match is not over."),
        Some(_) if is_won => ("Victory", "Your side has won."),
        Some(_) if !live.body().is_some_and(Body::is_in_play) => ("Defeat", "You are out of the fight."),
        Some(outcome) if outcome.reason == Reason::Time => ("Defeat", "The time ran out."),
        Some(outcome) if outcome.reason == Reason::LastStanding => ("Defeat", "Somebody whom you needed has fallen."),
        Some(_) => ("Defeat", "The other side was first."),
    };
    ui.set_width(WIDTH);
    theme::heading(ui, &score_name(&rules.name, rules.difficulty.as_deref()));
    ui.label(RichText::new(verdict).size(36.0).color(if is_won { theme::GOOD } else { theme::BAD }));
    ui.weak(format!("{why}  {} played.", theme::clock(seconds(outcome.map_or(live.tick, |outcome| outcome.ticks)))));
    ui.add_space(10.0);
    let row = |ui: &mut Ui, [what, count, points]: [String; 3], size: f32, colour| {
        let text = |text: String| RichText::new(text).size(size).color(colour);
        egui::Sides::new().show(ui, |ui| ui.label(text(format!("{what}   {count}"))), |ui| ui.label(text(points)));
    };
    for item in &items {
        let colour = if item.count == 0 { theme::MUTED } else { theme::PAPER };
        row(
            ui,
            [item.what.to_owned(), item.count.to_string(), (item.count * item.points_each).to_string()],
            15.0,
            colour,
        );
    }
    ui.separator();
    row(ui, ["Score".to_owned(), String::new(), total(&items).to_string()], 24.0, theme::ACCENT);
    if live.is_practice() {
        ui.weak("A match that was edited, or played from two sides, sets no best score.");
    } else if is_won {
        let best = settings.best_scores.entry(score_name(&rules.name, rules.difficulty.as_deref())).or_default();
        *best = total(&items).max(*best);
        ui.weak(format!("Your best is {best}."));
    }
    ui.add_space(12.0);
    let is_retry = live.checkpoint().is_some() && !is_won;
    let again = if is_retry { "Retry from the checkpoint" } else { "Play again" };
    let mut choice = theme::main_button(ui, again, WIDTH).then_some(Choice::Retry);
    ui.horizontal(|ui| {
        let offers = [
            ("Start again", Choice::Restart),
            ("See why", Choice::Go(Screen::Sandbox)),
            ("Main menu", Choice::Go(Screen::Menu)),
        ];
        let offers = &offers[usize::from(!is_retry)..];
        for (text, own) in offers.iter().cloned() {
            choice = if theme::button(ui, text, (WIDTH + 8.0) / offers.len() as f32 - 8.0) {
                Some(own)
            } else {
                choice.take()
            };
        }
    });
    choice
}
