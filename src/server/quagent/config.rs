//! `quagent.config`: where items lie, and what each Quagent starts with.

use std::path::Path;

use defilade_formats::document::point_text;
use defilade_formats::error::excerpt;
use defilade_formats::{Error, Result, files};
use glam::DVec3;

use crate::control::quagent::UNITS_PER_M;
use crate::planning::Stage;
use crate::scenario::spec::ItemSpec;

const ITEMS: [&str; 7] = ["box", "gold", "tofu", "battery", "data", "kryptonite", "head"];
const KEYS: [&str; 9] = [
    "type",
    "lifetime",
    "initialwisdom",
    "initialenergy",
    "initialwealth",
    "initialhealth",
    "energylowthreshold",
    "agehighthreshold",
    "initiallocation",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Block {
    pub feet: Option<DVec3>,
    pub lifetime_s: f64,
    pub wisdom: f64,
    pub energy: f64,
    pub wealth: f64,
    pub health: f64,
    pub min_energy: f64,
}

impl Default for Block {
    fn default() -> Self {
        Self {
            feet: None,
            lifetime_s: f64::INFINITY,
            wisdom: 0.0,
            energy: 10_000.0,
            wealth: 0.0,
            health: 100.0,
            min_energy: 0.0,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct QuagentConfig {
    /// Each on the floor, in metres.
    items: Vec<(&'static str, DVec3)>,
    blocks: Vec<Block>,
}

struct Words<'a> {
    file: &'a str,
    stage: &'a Stage,
    /// Each with its line, the last first.
    left: Vec<(usize, String)>,
    line: usize,
}

impl Words<'_> {
    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.file, self.line, cause)
    }

    fn next(&mut self, wanted: &str) -> Result<String> {
        let (line, word) =
            self.left.pop().ok_or_else(|| self.error(format!("the file ends where {wanted} should be")))?;
        self.line = line;
        Ok(word)
    }

    fn number(&mut self, of: &str) -> Result<f64> {
        let (line, word) = (self.line, self.next("a number")?);
        let cause = format!("`{of}` needs a number where `{}` is", excerpt(&word));
        word.parse().ok().filter(|it: &f64| it.abs() < 1e9).ok_or_else(|| Error::at_line(self.file, line, cause))
    }

    /// What is put in the air falls to the floor.
    fn floor(&mut self, of: &str) -> Result<DVec3> {
        let (point, stage) =
            (DVec3::new(self.number(of)?, self.number(of)?, self.number(of)?) / UNITS_PER_M, self.stage);
        let place = stage.nav.drop_to_floor(&stage.level, point).or_else(|| stage.snap(point));
        place.map(|place| place.feet).ok_or_else(|| {
            let [given, nearest] =
                [point, stage.nearest_ground(point)].map(|it| point_text(it * UNITS_PER_M).replace(',', " "));
            self.error(format!("there is no floor of {} at {given}", stage.level.name)).with_remedy(format!(
                "the nearest is at {nearest}; set the scenario's `map` to the one that the file was written for"
            ))
        })
    }

    fn block(&mut self) -> Result<Block> {
        if self.next("`{`")? != "{" {
            return Err(self.error("`quagent` must be followed by `{`"));
        }
        let mut block = Block::default();
        loop {
            match self.next("`}`")?.as_str() {
                "}" => return Ok(block),
                "type" => _ = self.next("a name")?,
                key @ ("lifetime" | "agehighthreshold") => block.lifetime_s = block.lifetime_s.min(self.number(key)?),
                key @ "initialwisdom" => block.wisdom = self.number(key)?,
                key @ "initialenergy" => block.energy = self.number(key)?,
                key @ "initialwealth" => block.wealth = self.number(key)?,
                key @ "initialhealth" => {
                    let health = Some(self.number(key)?).filter(|health| (1.0..=100.0).contains(health));
                    block.health = health.ok_or_else(|| self.error("`initialhealth` is from 1 to 100"))?;
                }
                key @ "energylowthreshold" => block.min_energy = self.number(key)?,
                key @ "initiallocation" => block.feet = Some(self.floor(key)?),
                key => return Err(Error::unknown(format!("{}:{}", self.file, self.line), "key", key, KEYS)),
            }
        }
    }
}

impl QuagentConfig {
    pub fn read(path: &Path, stage: &Stage) -> Result<Self> {
        Self::parse(&path.display().to_string(), &files::decode(&files::read(path, 1)?), stage)
    }

    pub fn parse(file: &str, text: &str, stage: &Stage) -> Result<Self> {
        let mut left = Vec::new();
        for (line, text) in (1..).zip(text.lines()) {
            let spaced = text.split('#').next().unwrap_or("").to_lowercase().replace('{', " { ").replace('}', " } ");
            left.extend(spaced.split_whitespace().map(|word| (line, word.to_owned())));
        }
        left.reverse();
        let (mut words, mut config) = (Words { file, stage, left, line: 1 }, Self::default());
        while let Ok(word) = words.next("") {
            match ITEMS.into_iter().find(|item| *item == word) {
                Some(item) => config.items.push((item, words.floor(item)?)),
                None if word == "quagent" => config.blocks.push(words.block()?),
                None => {
                    let known = ITEMS.into_iter().chain(["quagent"]);
                    return Err(Error::unknown(format!("{file}:{}", words.line), "item", &word, known));
                }
            }
        }
        Ok(config)
    }

    pub(in crate::server) fn has_block(&self, number: usize) -> bool {
        number < self.blocks.len()
    }

    /// For the connection with this number, from 0. Past the last block there are only the defaults.
    pub(super) fn block(&self, number: usize) -> Block {
        self.blocks.get(number).copied().unwrap_or_default()
    }

    /// The items to lay out in place of the scenario's own.
    pub fn items(&self) -> Vec<ItemSpec> {
        self.items.iter().map(|&(name, at)| ItemSpec::objective(name, at)).collect()
    }
}
