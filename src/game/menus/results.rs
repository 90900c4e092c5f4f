//! After a match: how it ended, the score, and a map of what happened.

use bevy_egui::egui::{self, RichText, Ui};
use defilade_nav::clock::seconds;

use crate::game::chart::Chart;
use crate::game::play::kills;
use crate::game::screens::Choice;
use crate::game::settings::Settings;
use crate::game::{Live, Screen, theme};
use crate::scenario::Reason;
use crate::scenario::score::{debrief, total};
use crate::world::{Body, BodyId};

const WIDTH: f32 = 420.0;

/// The name under which a best score is kept.
pub fn score_name(scenario: &str, difficulty: Option<&str>) -> String {
    difficulty.map_or(scenario.to_owned(), |difficulty| format!("{scenario}, {difficulty}"))
}

/// Every fighter's trail, shots and death, up to the end of the match.
fn show_map(ui: &mut Ui, live: &Live, chart: &Chart) {
    /// Of one fighter's shots at most so many are drawn, spread over the match.
    const MAX_SHOTS: usize = 120;
    let Some(trace) = live.history().map(|history| &history.trace) else { return };
    let end = live.simulation().and_then(|it| it.outcome()).map_or(live.tick, |outcome| outcome.ticks.min(live.tick));
    let tracks =
        || (0..).map(BodyId).zip(&trace.tracks).map(|(id, track)| (id, theme::of_team(live.cast.team(id)), track));
    let is_friend = |id| live.cast.team(id) == live.cast.team(live.followed);
    let trodden =
        tracks().filter(|&(id, ..)| is_friend(id)).flat_map(|(.., track)| &track.trail).filter_map(|(_, feet)| *feet);
    let deaths = tracks().flat_map(|(.., track)| &track.deaths).map(|&(_, feet)| feet);
    let (rect, _) = ui.allocate_exact_size(egui::Vec2::splat(WIDTH + 30.0), egui::Sense::hover());
    let view = chart.view_of(ui.painter(), rect, trodden.map(|feet| feet.as_dvec3()).chain(deaths)).dimmed();
    for (_, colour, track) in tracks() {
        let shots = &track.shots[..track.shots.partition_point(|&(tick, _)| tick <= end)];
        for (_, ends) in shots.iter().step_by(shots.len().div_ceil(MAX_SHOTS).max(1)) {
            view.line(
                ends.map(|end| end.as_dvec3()),
                0.7,
                colour.lerp_to_gamma(theme::PAPER, 0.5).gamma_multiply(0.16),
            );
        }
    }
    for (id, colour, track) in tracks().collect::<Vec<_>>().into_iter().rev() {
        let (width, colour) = if id == live.followed { (2.2, theme::PAPER) } else { (1.3, colour.gamma_multiply(0.8)) };
        track.lines(0..=end).for_each(|line| view.line(line.iter().map(|feet| feet.as_dvec3()), width, colour));
    }
    // The team's own losses are drawn last, since the enemy's are many and would cover them.
    for is_own in [false, true] {
        for (_, colour, track) in tracks().filter(|&(id, ..)| is_friend(id) == is_own) {
            track.deaths.iter().filter(|&&(tick, _)| tick <= end).for_each(|&(_, feet)| view.cross(feet, colour));
        }
    }
    ui.horizontal_wrapped(|ui| {
        theme::key(ui, theme::PAPER, "you");
        kills(live)
            .into_iter()
            .for_each(|(team, name, kills)| theme::key(ui, theme::of_team(team), &format!("{name}, killed {kills}")));
    });
    ui.weak("Thick lines are trails, faint ones are shots, and crosses are deaths.");
}

pub fn show(ui: &mut Ui, live: &Live, settings: &mut Settings, chart: &Chart) -> Option<Choice> {
    let columns = ui.horizontal_top(|ui| {
        let choice = ui.vertical(|ui| show_score(ui, live, settings)).inner;
        ui.add_space(14.0);
        ui.vertical(|ui| show_map(ui, live, chart));
        choice
    });
    columns.inner
}

fn show_score(ui: &mut Ui, live: &Live, settings: &mut Settings) -> Option<Choice> {
    let (simulation, rules, team) = (live.simulation()?, &live.referee()?.rules, live.cast.team(live.followed));
    let (outcome, items) = (simulation.outcome(), debrief(simulation, team, live.retries));
    let is_won = outcome.is_some_and(|outcome| outcome.winner == Some(team));
    let (verdict, why) = match outcome {
        None => ("So far", "The match is not over."),
        Some(_) if is_won => ("Victory", "Your side has won."),
        Some(outcome) if outcome.winner.is_none() && rules.teams.len() > 1 => {
            ("Draw", if outcome.reason == Reason::Time { "The time ran out." } else { "Neither side came first." })
        }
        Some(outcome) if outcome.reason == Reason::Kills => ("Defeat", "The other side made its kills first."),
        Some(_) if !live.body().is_some_and(Body::is_in_play) => ("Defeat", "You are out of the fight."),
        Some(outcome) if outcome.reason == Reason::Time => ("Defeat", "The time ran out."),
        Some(outcome) if outcome.reason == Reason::LastStanding => ("Defeat", "Somebody whom you needed has fallen."),
        Some(_) => ("Defeat", "The other side was first."),
    };
    ui.set_width(WIDTH);
    theme::heading(ui, &score_name(&rules.name, rules.difficulty.as_deref()));
    ui.label(RichText::new(verdict).size(36.0).color(if is_won {
        theme::GOOD
    } else if verdict == "Defeat" {
        theme::BAD
    } else {
        theme::PAPER
    }));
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
        // A generated scenario's name is shared by many maps.
        let on_map = live.history()?.scenario.source.is_generated().then(|| format!(" on {}", live.stage.level.name));
        let name = rules.name.clone() + &on_map.unwrap_or_default();
        let best = settings.best_scores.entry(score_name(&name, rules.difficulty.as_deref())).or_default();
        *best = total(&items).max(*best);
        ui.weak(format!("Your best is {best}."));
    }
    ui.add_space(12.0);
    let is_retry = live.checkpoint().is_some() && !is_won;
    let again = if is_retry { "Retry from the checkpoint" } else { "Play again" };
    let mut choice = theme::main_button(ui, again, WIDTH).then_some(Choice::Retry);
    ui.horizontal(|ui| {
        let offers =
            [("Start again", Choice::Restart), ("See why", Choice::SeeWhy), ("Main menu", Choice::Go(Screen::Menu))];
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
