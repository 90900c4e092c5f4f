//! One body: its state, what it perceives and believes, and what it chose and why.

use bevy_egui::egui::{self, Color32, RichText, Sense, Ui};
use defilade_formats::document::parse_point;

use super::beliefs;
use crate::ai::{Civilian, Decision, Driven, Journal, Rifleman, Runner, Sentry, Soldier};
use crate::control::Edit;
use crate::game::screens::Choice;
use crate::game::theme::gauge;
use crate::game::{Live, theme, wording};
use crate::world::{Body, Percepts, Team};

const MAX_ROWS: usize = 6;

fn brain(live: &Live) -> String {
    let id = live.followed;
    let kinds = [
        (live.get::<Driven>(id).is_some() || live.played == Some(id), "played"),
        (live.get::<Soldier>(id).is_some(), "soldier"),
        (live.get::<Runner>(id).is_some(), "runner"),
        (live.get::<Rifleman>(id).is_some(), "rifleman"),
        (live.get::<Sentry>(id).is_some(), "sentry"),
        (live.get::<Civilian>(id).is_some(), "civilian"),
    ];
    kinds.iter().find(|(is_so, _)| *is_so).map_or("no brain", |(_, name)| name).to_owned()
}

/// Brains know bodies by number and places by their coordinates, and give orders in the radio's words.
fn in_words(text: &str, live: &Live) -> String {
    if let Some(phrase) = text.strip_prefix("order ") {
        return format!("order: {}", wording::sentence(phrase.trim_matches('"'), live));
    }
    if let Some((goal, pose)) = text.strip_prefix("go to ").and_then(parse_point).zip(live.pose(live.followed)) {
        return format!("make for a place now {:.0} m away", goal.distance(pose.feet));
    }
    let named = |(before, id): (&str, &str)| {
        Some(format!("{before}{}", live.cast.name(crate::world::BodyId(id.parse().ok()?))))
    };
    text.rsplit_once("body ").and_then(named).unwrap_or_else(|| text.to_owned())
}

fn row(ui: &mut Ui, left: &str, right: &str, colour: Color32) {
    egui::Sides::new().shrink_left().truncate().height(14.0).show(
        ui,
        |ui| ui.label(RichText::new(left).size(12.0)),
        |ui| ui.label(RichText::new(right).size(12.0).color(colour)),
    );
}

fn show_condition(ui: &mut Ui, live: &mut Live, body: &Body) {
    let (mut condition, id) = (body.condition, live.followed);
    let weapon = body.kit.held().map_or("unarmed".to_owned(), |arm| format!("{} {}", arm.weapon.name, arm.loaded));
    gauge(
        ui,
        &format!("health {:.0}", condition.health.max(0.0).ceil()),
        &weapon,
        condition.health as f32 / 100.0,
        theme::GOOD,
    );
    ui.add_enabled_ui(live.is_editable() && body.is_alive(), |ui| {
        for (value, name, edit) in [
            (&mut condition.fatigue, "fatigue", Edit::Fatigue as fn(_, _) -> _),
            (&mut condition.fear, "fear", Edit::Fear),
        ] {
            let slider =
                egui::Slider::new(value, 0.0..=1.0).clamping(egui::SliderClamping::Edits).max_decimals(2).text(name);
            if ui.add(slider).changed() {
                live.edit(edit(id, *value));
            }
        }
    });
}

/// Gives the tick of an earlier decision that was clicked.
fn show_decisions(ui: &mut Ui, live: &Live) -> Option<u64> {
    let own = live.history()?.decisions().filter(|(_, id, _)| *id == live.followed);
    let own: Vec<(u64, &Decision)> = own.map(|(tick, _, decision)| (*tick, decision)).take(40).collect();
    theme::heading(ui, "Why");
    if let Some(soldier) = live.get::<Soldier>(live.followed) {
        ui.label(format!("Tactic: {}   Order: {}", soldier.tactic().unwrap_or("none"), soldier.directive().name()));
    }
    // A change of tactic tells more than the changes of target and route within it.
    let is_tactic =
        |(_, it): &&(u64, &Decision)| live.get::<Soldier>(live.followed).and_then(Soldier::tactic) == Some(&it.choice);
    let Some((tick, last)) = own.iter().find(is_tactic).or(own.first()) else {
        ui.weak("It has made no decision.");
        return None;
    };
    ui.label(
        RichText::new(format!(
            "{:.1} s ago it chose \"{}\", as {}.",
            live.age_s(*tick),
            in_words(&last.choice, live),
            last.reason
        ))
        .color(theme::ACCENT),
    );
    let most = last.options.iter().map(|(_, cost)| *cost).filter(|cost| cost.is_finite()).fold(1e-9, f64::max);
    // A soldier's options are its tactics, which are shown as they stand now.
    for (option, cost) in last.options.iter().take(if is_tactic(&&(*tick, *last)) { 0 } else { MAX_ROWS }) {
        let colour = if last.choice.contains(option.as_str()) { theme::ACCENT } else { theme::MUTED };
        gauge(ui, &in_words(option, live), &format!("cost {cost:.2}"), (cost / most) as f32, colour);
    }
    let mut clicked = None;
    for (tick, decision) in own.iter().take(5) {
        let line = RichText::new(format!(
            "{:.1} s  {}",
            defilade_nav::clock::seconds(*tick),
            in_words(&decision.choice, live)
        ))
        .size(12.0)
        .color(theme::MUTED);
        let response = ui.add(egui::Label::new(line).truncate().sense(Sense::click()));
        clicked = clicked.or(response
            .on_hover_text(format!("As {}. Click to go there.", decision.reason))
            .clicked()
            .then_some(tick + 1));
    }
    clicked
}

/// Each tactic's appeal when the soldier last weighed them, which it does several times a second.
fn show_tactics(ui: &mut Ui, live: &Live) -> Option<()> {
    let running = live.get::<Soldier>(live.followed)?.tactic()?;
    let mut weighings: Vec<_> =
        live.simulation()?.world.resource::<Journal>().weighings.get(&live.followed)?.iter().collect();
    weighings.sort_by(|a, b| b.appeal.total_cmp(&a.appeal));
    theme::heading(ui, "Tactics, by appeal");
    let (offered, others) = weighings.split_at(weighings.partition_point(|it| it.appeal > 0.0));
    for it in offered {
        let (is_running, is_resting) = (&*it.tactic == running, it.cooldown_s > 0.0);
        let label = if is_resting && !is_running {
            format!("{}, again in {:.0} s", it.tactic, it.cooldown_s.ceil())
        } else {
            it.tactic.to_string()
        };
        gauge(
            ui,
            &label,
            &format!("{:.2}", it.appeal),
            it.appeal as f32,
            if is_running { theme::ACCENT } else { theme::MUTED },
        );
    }
    egui::CollapsingHeader::new(format!("Not on offer: {}", others.len())).id_salt("not on offer").show_unindented(
        ui,
        |ui| {
            others.iter().for_each(|it| _ = ui.weak(RichText::new(format!("{}: {}", it.tactic, it.reason)).size(12.0)));
        },
    );
    Some(())
}

fn show_beliefs(ui: &mut Ui, live: &Live) {
    theme::heading(ui, "Beliefs against the truth");
    let (beliefs, team) = (beliefs::of(live, live.followed), live.cast.team(live.followed));
    for belief in beliefs.iter().take(MAX_ROWS) {
        let learnt = belief.tick.map_or("briefed".to_owned(), |tick| format!("{:.0} s ago", live.age_s(tick)));
        let off_m = belief.truth.map(|truth| truth.distance(belief.feet));
        let colour = if off_m.is_some_and(|off_m| off_m < 2.0) { theme::GOOD } else { theme::BAD };
        let name = belief.id.map_or("somebody", |id| live.cast.name(id));
        row(
            ui,
            &format!("{name}, {learnt}"),
            &off_m.map_or("is dead".to_owned(), |off_m| format!("off by {off_m:.1} m")),
            colour,
        );
    }
    let unknown = live.fighters().filter(|&(id, side, _)| side != team && beliefs.iter().all(|it| it.id != Some(id)));
    ui.weak(format!("Enemies that it has not made out: {}", unknown.count()));
}

fn show_percepts(ui: &mut Ui, live: &Live, body: &Body, percepts: &Percepts) {
    theme::heading(ui, "Percepts");
    let range = |point: glam::DVec3| format!("{:.0} m", point.distance(body.motion.feet));
    let (civilians, mut seen): (Vec<_>, Vec<_>) =
        percepts.contacts.iter().filter(|it| it.is_in_view).partition(|it| it.team == Team::CIVILIAN);
    seen.sort_by_key(|contact| (contact.team == body.team, contact.health <= 0.0));
    for contact in seen.iter().take(MAX_ROWS) {
        let state = if contact.health > 0.0 {
            format!("{:.0}% in view", 100.0 * contact.visible_share)
        } else {
            "dead".to_owned()
        };
        row(
            ui,
            &format!("sees {}, {state}", live.cast.name(contact.id)),
            &range(contact.feet),
            theme::of_team(contact.team),
        );
    }
    if !civilians.is_empty() {
        row(ui, "sees civilians", &civilians.len().to_string(), theme::MUTED);
    }
    for sound in percepts.sounds.iter().rev().filter(|sound| !sound.is_friendly).take(3) {
        row(
            ui,
            &format!("hears a {}, {:.0} dB", format!("{:?}", sound.kind).to_lowercase(), sound.volume_db),
            &range(sound.position),
            theme::MUTED,
        );
    }
    for message in percepts.messages.iter().rev().take(2) {
        row(ui, &wording::sentence(&message.phrase, live), live.cast.name(message.sender), theme::MUTED);
    }
    percepts.hurt.inspect(|hurt| row(ui, "was wounded", &format!("{:.0} s ago", live.age_s(hurt.tick)), theme::BAD));
}

/// `show_editor` goes under its name.
pub fn show(ui: &mut Ui, live: &mut Live, show_editor: impl FnOnce(&mut Ui, &Live)) -> Option<Choice> {
    let (id, team) = (live.followed, live.cast.team(live.followed));
    let sign =
        wording::given_sign(live, id).filter(|_| live.played.is_some_and(|played| live.cast.team(played) == team));
    let name = live.cast.name(id).to_owned() + &sign.map(|sign| format!(", {sign}")).unwrap_or_default();
    ui.label(RichText::new(name).size(20.0).color(theme::of_team(team)));
    let body = live.body()?.clone();
    if body.is_absent {
        ui.weak("It is not on the map. Click another.");
        return None;
    }
    let mut choice = None;
    ui.horizontal(|ui| {
        ui.weak(format!(
            "{} · {}",
            live.cast.teams.get(usize::from(team.0)).map_or("no side", String::as_str),
            brain(live)
        ));
        let is_played = live.played == Some(id);
        let button = egui::Button::new(if is_played { "Let go" } else { "Possess" });
        if ui
            .add_enabled(live.is_editable() && team != Team::CIVILIAN && (is_played || body.is_in_play()), button)
            .clicked()
        {
            choice = Some(Choice::TakeOver((!is_played).then_some(id)));
        }
    });
    if team != Team::CIVILIAN {
        show_editor(ui, live);
    }
    show_condition(ui, live, &body);
    if let Some(tick) = show_decisions(ui, live) {
        live.is_paused = true;
        live.seek(tick);
    }
    show_tactics(ui, live);
    if team != Team::CIVILIAN {
        show_beliefs(ui, live);
    }
    live.get::<Percepts>(id).inspect(|percepts| show_percepts(ui, live, &body, percepts));
    choice
}
