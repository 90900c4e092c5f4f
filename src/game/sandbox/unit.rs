//! The editor of the selected fighter's brain, skill, kit and tactics.

use bevy_egui::egui::{self, RichText, Ui};
use defilade_formats::document::Key;

use super::revisions::{Revision, is_soldier, set_brain, set_keys};
use crate::ai::{Skill, Soldier, tactics};
use crate::game::{Live, theme};
use crate::scenario::spec::GroupSpec;
use crate::world::SpawnRecord;

const BRAINS: [&str; 5] = ["soldier", "militia", "baseline", "sentry", "idle"];
const ARMOURS: [(&str, f64); 3] = [("none", 0.0), ("light", 40.0), ("heavy", 100.0)];

/// Gives the name that was clicked.
fn toggles<'a>(
    ui: &mut Ui,
    label: &str,
    names: impl IntoIterator<Item = &'a str>,
    is_on: impl Fn(&str) -> bool,
) -> Option<&'a str> {
    let row = ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(2.0, 2.0);
        ui.weak(RichText::new(label).size(12.0));
        let is_clicked =
            |name: &&str| ui.selectable_label(is_on(name), RichText::new(name.replace('_', " ")).size(12.0)).clicked();
        names.into_iter().filter(is_clicked).collect::<Vec<_>>().pop()
    });
    row.inner
}

/// One that is added comes first, so that a weapon is the one in hand.
fn toggled<'a>(names: &[&'a str], name: &'a str) -> Vec<&'a str> {
    let others = names.iter().copied().filter(|&other| other != name);
    (!names.contains(&name)).then_some(name).into_iter().chain(others).collect()
}

/// Tells whether it changed any.
fn show_keys(ui: &mut Ui, live: &Live, keys: &mut GroupSpec) -> Option<bool> {
    let (body_spec, soldier) = (&live.get::<SpawnRecord>(live.followed)?.body_spec, live.get::<Soldier>(live.followed));
    let own_brain = keys.brain.get().map_or("baseline", String::as_str).to_owned();
    let brain = toggles(ui, "Brain", BRAINS, |name| own_brain.eq_ignore_ascii_case(name));
    let arms: Vec<&str> = body_spec.kit.arms.iter().map(|arm| &*arm.weapon.name).collect();
    let weapon = toggles(ui, "Kit", live.cast.weapons.iter().map(String::as_str), |name| arms.contains(&name));
    let armour = toggles(ui, "Armour", ARMOURS.map(|(name, _)| name), |name| {
        ARMOURS.contains(&(name, body_spec.condition.armour))
    });
    if let Some(weapon) = weapon {
        let mut arms = toggled(&arms, weapon);
        arms.sort_by_key(|name| {
            live.history().and_then(|it| it.scenario.armoury.get(name, "").ok()).is_some_and(|it| it.is_thrown)
        });
        (keys.weapons, keys.ammo) = (arms.into_iter().collect(), Key::default());
    }
    ARMOURS.iter().filter(|(name, _)| Some(*name) == armour).for_each(|&(_, armour)| keys.armour = armour.into());
    let mut is_changed = brain.or(weapon).or(armour).is_some();
    if let Some(brief) = soldier.filter(|_| is_soldier(keys)).map(Soldier::brief) {
        let skill =
            toggles(ui, "Skill", Skill::ALL.map(|(name, _)| name), |name| Skill::ALL.contains(&(name, brief.skill)));
        let tactic = toggles(ui, "Tactics", tactics::optional_names(), |name| brief.tactics.contains(&name));
        skill.inspect(|&skill| keys.skill = skill.into());
        tactic.inspect(|tactic| keys.tactics = toggled(&brief.tactics, tactic).into_iter().collect());
        is_changed |= skill.or(tactic).is_some();
        if keys.route.get().is_some() && ui.button("Erase its route").clicked() {
            (keys.route, is_changed) = (Key::default(), true);
        }
    }
    brain.inspect(|brain| set_brain(keys, brain));
    Some(is_changed)
}

pub fn show(ui: &mut Ui, live: &Live) -> Option<Revision> {
    let header =
        egui::CollapsingHeader::new(RichText::new("Edit this unit").color(theme::ACCENT)).enabled(live.is_editable());
    let shown = header.show_unindented(ui, |ui| {
        let mut keys = live.keys_of(live.followed, &live.arrangement().ok()?)?;
        let is_changed = show_keys(ui, live, &mut keys)?;
        ui.weak(RichText::new("A change starts the match again from where all now stand.").size(12.0));
        is_changed.then(|| set_keys(keys))
    });
    shown.body_returned?
}
