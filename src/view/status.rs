//! The followed body's state in words.

use super::live::Live;
use crate::scenario::Referee;
use crate::sim::{Body, Items, Task};
use crate::soldier::seconds;

pub fn condition(live: &Live) -> String {
    let name = live.cast.name(live.followed);
    let Some(Body { condition, kit, stance, .. }) = live.body() else {
        return format!("{name}    health {}", live.pose(live.followed).map_or(0, |pose| pose.health));
    };
    let mut text = format!(
        "{name}    health {:.0}    armour {:.0}    {:?}",
        condition.health.ceil(),
        condition.armour,
        stance.posture
    )
    .to_lowercase();
    let feelings = [
        ("fatigue", condition.fatigue),
        ("pain", condition.pain),
        ("fear", condition.fear),
        ("suppressed", condition.suppression),
    ];
    let felt: Vec<String> = feelings
        .iter()
        .filter(|(_, level)| *level >= 0.1)
        .map(|(name, level)| format!("{name} {:.0}%", level * 100.0))
        .collect();
    if !felt.is_empty() {
        text += &format!("\n{}", felt.join("    "));
    }
    text += &format!("\nbandages {}    medkits {}", kit.bandages, kit.medkits);
    kit.trophies.iter().fold(text, |text, name| text + "    " + name)
}

pub fn weapon(live: &Live) -> Option<String> {
    let name = live.cast.weapons.get(live.pose(live.followed)?.weapon?)?.replace('_', " ");
    let Some((kit, arm)) = live.body().and_then(|body| Some((&body.kit, body.kit.held()?))) else { return Some(name) };
    let spare = if kit.has_endless_ammo { "∞".to_owned() } else { kit.spare_for(&arm.weapon).to_string() };
    let mode = if arm.weapon.modes.len() > 1 { format!("    {:?}", arm.mode).to_lowercase() } else { String::new() };
    Some(format!("{}  {name}    {} / {spare}{mode}", kit.selected + 1, arm.loaded))
}

/// What most needs the player's attention.
pub fn prompt(live: &Live) -> Option<String> {
    let body = live.body().filter(|body| live.is_played && body.is_in_play())?;
    let item = live.simulation()?.world.resource::<Items>().within_reach(
        None,
        body,
        &live.simulation()?.world.resource::<crate::sim::Terrain>().space,
    );
    let words = match body.hands.task() {
        _ if body.condition.is_collapsed => "exhausted",
        Some(Task::Reload) => "reloading",
        Some(Task::Unjam) => "clearing the jam",
        Some(Task::Bandage) => "bandaging",
        Some(Task::Heal) => "using the medkit",
        _ if body.kit.held().is_some_and(|arm| arm.is_jammed) => "jammed: press R",
        _ if item.is_some() => {
            return item.map(|item| format!("F: pick up {}", item.goods.label().1.replace('_', " ")));
        }
        _ if body.condition.bleeding_per_s > 0.0 => {
            if body.kit.bandages > 0 {
                "bleeding: press B"
            } else {
                "bleeding"
            }
        }
        _ if body.condition.is_gasping() => "gasping",
        _ => return None,
    };
    Some(words.to_owned())
}

pub fn objectives(live: &Live) -> Option<String> {
    let (simulation, team) = (live.simulation()?, usize::from(live.body()?.team.0));
    let (referee, score) = (simulation.world.resource::<Referee>(), simulation.score(live.followed)?);
    let mut text = format!("kills {}    deaths {}", score.kills, score.deaths);
    let left_s = seconds(referee.rules.time_limit_ticks.saturating_sub(live.tick)) as u64;
    if left_s < 6000 {
        text += &format!("    {}:{:02}", left_s / 60, left_s % 60);
    }
    for (objective, progress) in referee.rules.teams[team].objectives.iter().zip(&referee.progress[team]) {
        let share = 100 * progress.done / progress.needed.max(1);
        text += &format!(
            "\n{}: {}",
            objective.kind(),
            if progress.is_met { "done".to_owned() } else { format!("{share}%") }
        );
    }
    Some(text)
}
