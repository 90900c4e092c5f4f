//! A scenario's `[[obstacles]]`, and when each of them stands.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_formats::Result;
use defilade_formats::document::Located;
use defilade_nav::clock::ticks;
use defilade_nav::mesh::Obstacle;
use serde::Serialize;

use super::spec::{ObstacleKind, ObstacleSpec};
use crate::planning::Stage;
use crate::world::{Clock, Obstacles, Phase, Simulation};

const LONGEST_S: f64 = 1e6;

#[derive(Debug, Clone)]
struct Entry {
    obstacle: Obstacle,
    stands: std::ops::Range<u64>,
    every_ticks: u64,
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Timetable {
    #[serde(skip)]
    entries: Arc<[Entry]>,
}

fn read_obstacle(spec: &ObstacleSpec, stage: &Stage) -> Result<Obstacle> {
    let kind = *spec.kind.require()?;
    if kind != ObstacleKind::Vehicle {
        spec.facing_deg.refuse("has no effect, since only a vehicle has one")?;
    }
    let obstacle = match (kind, &stage.read_places(&spec.at)?[..]) {
        (ObstacleKind::Vehicle, [at]) => {
            Obstacle::Vehicle(at.feet, spec.facing_deg.within(-360.0..=360.0)?.unwrap_or(0.0).to_radians())
        }
        (ObstacleKind::LockedDoor, [at]) => Obstacle::LockedDoor(at.feet),
        (ObstacleKind::Barricade, [from, to]) => Obstacle::Barricade([from.feet, to.feet]),
        (ObstacleKind::Sandbags, [from, to]) => Obstacle::Sandbags([from.feet, to.feet]),
        (ObstacleKind::Barricade | ObstacleKind::Sandbags, _) => {
            return Err(spec.at.error("must be the wall's two ends").with_remedy("give [[X, Y, Z], [X, Y, Z]]"));
        }
        _ => return Err(spec.at.error("must be one point")),
    };
    obstacle.fault(&stage.level).map_or(Ok(obstacle), |fault| Err(spec.at.error(fault)))
}

fn read_entry(spec: &ObstacleSpec, stage: &Stage) -> Result<Entry> {
    let obstacle = read_obstacle(spec, stage)?;
    let from_s = spec.from_s.within(0.0..=LONGEST_S)?.unwrap_or(0.0);
    let until_s = spec.until_s.within(from_s + 0.1..=LONGEST_S)?;
    let every_s = spec.every_s.read(|&every_s, origin| match until_s {
        Some(until_s) => origin.within(every_s, until_s - from_s + 0.1..=LONGEST_S),
        None => Err(origin.error("has no effect without `until_s`")),
    })?;
    let [until_tick, every_ticks] = [until_s, every_s].map(|time_s| time_s.map_or(u64::MAX, ticks));
    Ok(Entry { obstacle, stands: ticks(from_s)..until_tick, every_ticks })
}

impl Timetable {
    pub fn read(specs: &[Located<ObstacleSpec>], stage: &Stage) -> Result<Self> {
        if let Some(extra) = specs.get(Obstacles::MAX_COUNT) {
            return Err(extra.error(format!("is past the limit of {} obstacles", Obstacles::MAX_COUNT)));
        }
        specs.iter().map(|spec| read_entry(&spec.value, stage)).collect::<Result<_>>().map(|entries| Self { entries })
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Orders what is to come or go at a tick.
    pub fn order(&self, tick: u64, obstacles: &mut Obstacles) {
        for (number, Entry { obstacle, stands, every_ticks }) in (1..).zip(self.entries.iter()) {
            match tick.checked_sub(stands.start).map(|since| since % every_ticks) {
                Some(0) => obstacles.order(number, Some(*obstacle)),
                Some(since) if since == stands.end - stands.start => obstacles.order(number, None),
                _ => {}
            }
        }
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Timetable::default());
    simulation.add_systems(
        Phase::Judge,
        |timetable: Res<Timetable>, clock: Res<Clock>, mut obstacles: ResMut<Obstacles>| {
            timetable.order(clock.tick + 1, &mut obstacles)
        },
    );
}
