//! A scenario whose matches may each have a map and places of their own.

use std::sync::{Arc, OnceLock};

use defilade_formats::document::Located;
use defilade_formats::{Error, Result};
use defilade_nav::mesh::Place;
use defilade_nav::random;
use rand::RngExt;

use super::arena::Arena;
use super::places::{Draw, PlaceRule};
use super::spec::ScenarioSpec;
use super::{Scenario, ScenarioSource};
use crate::combat::Armoury;
use crate::planning::{MapSource, Stage};
use crate::world::Snapshot;

const MAX_MAPS: usize = 1000;
/// How often all the places are drawn again, on any of the maps, when one of them is not found.
const MAX_ATTEMPTS: usize = 500;

/// The scenario for each seed.
pub enum Distribution {
    Fixed(Box<Scenario>),
    Random(Box<Template>),
}

pub struct Template {
    source: ScenarioSource,
    spec: ScenarioSpec,
    armoury: Armoury,
    rules: Vec<PlaceRule>,
    /// Each with its level as every match on it begins.
    arenas: Vec<(Arc<Arena>, OnceLock<Arc<Snapshot>>)>,
}

type Build<'a> = &'a dyn Fn(&MapSource) -> Result<Arc<Stage>>;

fn arenas_of(source: &mut ScenarioSource, spec: &ScenarioSpec, build: Build) -> Result<Vec<Arc<Arena>>> {
    let load = |map: MapSource| build(&map).and_then(|stage| Arena::of(map, stage)).map(|arena| vec![arena]);
    if spec.maps.get().is_none() || source.map.is_some() {
        return load(source.map(spec)?.clone());
    }
    if let Some(key) = spec.map.given().or(spec.units_per_metre.given()).or(spec.up.given()) {
        return Err(key.error("cannot be given beside `maps`"));
    } else if !(1..=MAX_MAPS).contains(&spec.maps.items().len()) {
        return Err(spec.maps.error(format!("must name from 1 to {MAX_MAPS} maps")));
    }
    let named = |Located { value: name, origin }: &Located<String>| {
        Arena::towns(name).unwrap_or_else(|| load(source.open_map(name, origin)?))
    };
    Ok(spec.maps.items().iter().map(named).collect::<Result<Vec<_>>>()?.concat())
}

impl Template {
    /// An arena's index and the places on it, or else the rule that most often found none.
    fn draw_places(&self, rng: &mut impl rand::Rng) -> std::result::Result<(usize, Vec<Vec<Place>>), &PlaceRule> {
        let mut failures = vec![0; self.rules.len()];
        for _ in 0..MAX_ATTEMPTS {
            let (index, mut places) = (rng.random_range(0..self.arenas.len()), Vec::new());
            while let Some(next) =
                self.rules.get(places.len()).and_then(|it| it.draw(&places, &self.arenas[index].0, rng))
            {
                places.push(next);
            }
            match failures.get_mut(places.len()) {
                Some(count) => *count += 1,
                None => return Ok((index, places)),
            }
        }
        Err(&self.rules[(0..failures.len()).max_by_key(|&index| failures[index]).unwrap_or(0)])
    }

    fn draw(&self, seed: u64) -> Result<Scenario> {
        let mut rng = random::stream(seed, "task", [0, 0]);
        let (index, places) = self.draw_places(&mut rng).map_err(|rule| {
            let on = if let [(arena, _)] = &self.arenas[..] { &arena.map.name } else { "any of the maps" };
            Error::new(&rule.origin.place, format!("no place for `{}` was found on {on}", rule.origin.key))
                .with_remedy("loosen its conditions, or use a larger map")
        })?;
        let named = |(rule, places): (&PlaceRule, Vec<Place>)| {
            (rule.origin.key.clone(), places.into_iter().map(|place| place.feet).collect())
        };
        let draw = Draw { places: self.rules.iter().zip(places).map(named).collect(), item_seed: rng.random() };
        let ((arena, level), spec) = (&self.arenas[index], draw.settle(self.spec.clone())?);
        let mut source = self.source.clone().with_map(arena.map.clone());
        source.draw = Some(draw);
        // A scenario's own props may stand on drawn places.
        let level = if spec.props.items().is_empty() { level } else { &OnceLock::new() };
        Scenario::assemble(source, spec, self.armoury.clone(), arena.stage.clone(), level)
    }
}

impl Distribution {
    /// Loads every map, and tries one seed so that a mistake shows now.
    pub fn load(mut source: ScenarioSource, build: impl Fn(&MapSource) -> Result<Arc<Stage>>) -> Result<Self> {
        let spec = source.spec()?;
        spec.teams.require()?;
        let armoury = source.weapon_changes(&spec)?.iter().try_fold(Armoury::built_in(), Armoury::with_changes)?;
        if !spec.is_random() {
            let map = source.map(&spec)?;
            let stage = map.check_for_matches().and_then(|()| build(map))?;
            let scenario = Scenario::assemble(source, spec, armoury, stage, &OnceLock::new())?;
            return scenario.check_room().map(|()| Self::Fixed(scenario.into()));
        }
        let rules = PlaceRule::read_all(spec.places.entries())?;
        let arenas = arenas_of(&mut source, &spec, &build)?.into_iter().map(|it| (it, OnceLock::new())).collect();
        let template = Template { source, spec, armoury, rules, arenas };
        template.draw(1)?.check_room().map(|()| Self::Random(template.into()))
    }

    /// Does some work with the scenario for a seed.
    pub fn with<T>(&self, seed: u64, work: impl FnOnce(&Scenario) -> Result<T>) -> Result<T> {
        match self {
            Self::Fixed(scenario) => work(scenario),
            Self::Random(template) => work(&template.draw(seed)?),
        }
    }

    pub fn into_scenario(self, seed: u64) -> Result<Scenario> {
        match self {
            Self::Fixed(scenario) => Ok(*scenario),
            Self::Random(template) => template.draw(seed),
        }
    }

    pub fn stages(&self) -> Vec<&Arc<Stage>> {
        match self {
            Self::Fixed(scenario) => vec![&scenario.stage],
            Self::Random(template) => template.arenas.iter().map(|(arena, _)| &arena.stage).collect(),
        }
    }
}
