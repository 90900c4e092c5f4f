//! The start menu's settings for an operation and for a skirmish.

use bevy_egui::egui::{self, RichText, Ui};

use crate::ai::Skill;
use crate::scenario::operation::{Difficulty, Operation, OperationSize, SquadKit};
use crate::scenario::{Skirmish, SkirmishMode};

const MAX_TEAM: u32 = 16;
/// Short enough to read out to a friend.
const SEEDS: u64 = 1_000_000;

/// A row of a grid. Each choice has its name, its value and what it means.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, label: &str, chosen: &mut T, choices: &[(&str, T, &str)]) {
    ui.weak(label);
    ui.horizontal(|ui| {
        for &(name, value, meaning) in choices {
            let response = ui.selectable_value(chosen, value, RichText::new(name).size(14.0));
            (!meaning.is_empty()).then(|| response.on_hover_text(meaning));
        }
    });
    ui.end_row();
}

pub fn any_seed() -> u64 {
    let now = std::time::SystemTime::now().duration_since(std::time::UNIX_EPOCH);
    now.unwrap_or_default().as_micros() as u64 % SEEDS
}

pub fn operation(ui: &mut Ui, operation: &mut Operation) {
    choice(ui, "Size", &mut operation.size, &OperationSize::ALL);
    choice(ui, "Difficulty", &mut operation.difficulty, &Difficulty::ALL);
    choice(ui, "Kit", &mut operation.kit, &SquadKit::ALL);
    ui.weak("Seed");
    ui.horizontal(|ui| {
        let mut text = operation.seed.to_string();
        let field = ui.add(egui::TextEdit::singleline(&mut text).desired_width(110.0));
        if field.on_hover_text("The same seed and size give the same operation on any machine").changed() {
            operation.seed = if text.trim().is_empty() { 0 } else { text.trim().parse().unwrap_or(operation.seed) };
        }
        if ui.button("Another").clicked() {
            operation.seed = any_seed();
        }
    });
    ui.end_row();
}

pub fn skirmish(ui: &mut Ui, skirmish: &mut Skirmish) {
    ui.weak("Teams");
    ui.horizontal(|ui| {
        let [first, second] = &mut skirmish.counts;
        ui.add(egui::DragValue::new(first).range(1..=MAX_TEAM).speed(0.1));
        ui.label("against");
        ui.add(egui::DragValue::new(second).range(1..=MAX_TEAM).speed(0.1));
        ui.checkbox(&mut skirmish.respawns, "Respawn");
    });
    ui.end_row();
    choice(ui, "Skill", &mut skirmish.skill, &Skill::ALL.map(|(name, _)| (name, name, "")));
    let weapons = [
        ("rifle", "rifle"),
        ("smg", "smg"),
        ("shotgun", "shotgun"),
        ("sniper", "sniper"),
        ("machine gun", "machine_gun"),
    ];
    choice(ui, "Weapon", &mut skirmish.weapon, &weapons.map(|(label, name)| (label, name, "")));
    let modes = [
        ("the map's", SkirmishMode::OfTheMap, "The map's own objectives, or a deathmatch if it has none"),
        (
            "deathmatch",
            SkirmishMode::Eliminate,
            "Make the most kills, or without respawning, be the last side standing",
        ),
        ("hold the middle", SkirmishMode::Hold, "Keep the middle of the map clear of the enemy for long enough"),
    ];
    choice(ui, "Mode", &mut skirmish.mode, &modes);
}
