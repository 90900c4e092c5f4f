//! Operations: a town and a chain of objectives in it, all drawn from one seed.

mod plot;
mod sites;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use defilade_formats::Result;
use defilade_formats::town::{self, Style};
use defilade_nav::random;
use rand::seq::IndexedRandom;

use super::spec::ScenarioSpec;
use super::{Scenario, ScenarioSource};
use crate::planning::{MapSource, Stage};

/// How large the town is, and so how many objectives and enemies it holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum OperationSize {
    Small,
    #[default]
    Medium,
    Large,
}

/// The militia's skill, toughness and weapons.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Difficulty {
    Easy,
    #[default]
    Normal,
    Hard,
}

/// What the squad carries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SquadKit {
    /// Rifles, with fragmentation, stun and smoke grenades.
    #[default]
    Rifles,
    /// Submachine guns and more stun grenades, for rooms.
    Entry,
    /// Rifles, a machine gun, and a sniper rifle for the player.
    Support,
}

impl OperationSize {
    pub(crate) const ALL: [(&str, Self, &str); 3] = [
        ("small", Self::Small, "Two objectives in a town of 100 m"),
        ("medium", Self::Medium, "Three or four objectives in a town of 130 m"),
        ("large", Self::Large, "Four objectives and more enemies, in a town of 170 m"),
    ];
}

impl Difficulty {
    pub(crate) const ALL: [(&str, Self, &str); 3] = [
        ("easy", Self::Easy, "The militia are frail and short-sighted"),
        ("normal", Self::Normal, "The militia are novices with worn weapons"),
        ("hard", Self::Hard, "The militia are regulars in armour"),
    ];
}

impl SquadKit {
    pub(crate) const ALL: [(&str, Self, &str); 3] = [
        ("rifles", Self::Rifles, "Rifles, with fragmentation, stun and smoke grenades"),
        ("entry", Self::Entry, "Submachine guns and more stun grenades, for rooms"),
        ("support", Self::Support, "Rifles, a machine gun, and a sniper rifle for you"),
    ];
}

/// One operation. The town and the objectives depend on the seed and the size alone.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Operation {
    /// Draws everything.
    pub seed: u64,
    /// Of the town and of the task.
    pub size: OperationSize,
    /// The scenario holds all three, and this is the one that it names.
    pub difficulty: Difficulty,
    /// The squad's.
    pub kit: SquadKit,
}

impl Operation {
    /// The name of its files, without an extension. No two towns share one.
    pub(crate) fn stem(&self) -> String {
        match self.size {
            OperationSize::Medium => format!("operation-{}", self.seed),
            size => format!("operation-{}-{}", self.seed, OperationSize::ALL[size as usize].0),
        }
    }

    pub(crate) fn town(&self) -> MapSource {
        let styles = [Style::Market, Style::Oldtown, Style::Market, Style::Oldtown, Style::Metro];
        let style = *styles.choose(&mut random::stream(self.seed, "operation", [0, 0])).unwrap_or(&Style::Market);
        let text = town::generate(style, [100.0, 130.0, 170.0][self.size as usize], self.seed);
        MapSource::from_bytes(format!("{}.map", self.stem()), text.into_bytes())
    }

    /// `stage` is its town.
    pub(crate) fn spec(&self, stage: &Stage) -> Result<ScenarioSpec> {
        let shared =
            ScenarioSource::from_text("an operation", include_str!("../../../assets/operation.toml")).spec()?;
        let spec = plot::draw(self, stage, shared)?;
        Ok(ScenarioSpec {
            map: format!("{}.map", self.stem()).into(),
            difficulty: Difficulty::ALL[self.difficulty as usize].0.into(),
            ..spec
        })
    }

    /// Draws it, and gives it ready to play. Its first team is the player's.
    pub fn load(&self) -> Result<Scenario> {
        let map = self.town();
        let stage = Arc::new(Stage::load(&map)?);
        let source = ScenarioSource::from_spec(self.stem(), &self.spec(&stage)?);
        Scenario::load_with(source.with_map(map), |_| Ok(stage.clone()))
    }
}
