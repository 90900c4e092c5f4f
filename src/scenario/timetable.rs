//! A scenario's `[[obstacles]]`, and when each of them stands.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_formats::Result;
use defilade_formats::document::Node;
use defilade_nav::clock::ticks;
use defilade_nav::mesh::Obstacle;
use serde::Serialize;

use super::load::{read_place, read_places};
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

fn read_obstacle(node: &Node, stage: &Stage) -> Result<Obstacle> {
    const KINDS: [(&str, &[&str]); 3] = [("barricade", &[]), ("vehicle", &["facing_deg"]), ("locked_door", &[])];
    node.allow(&["kind", "at", "facing_deg", "from_s", "until_s", "every_s"])?;
    let (kind, own_keys) = node.require("kind")?.choice("kind of obstacle", &KINDS.map(|kind| (kind.0, kind)))?;
    let at = node.allow(&[&["kind", "at", "from_s", "until_s", "every_s"], own_keys].concat())?.require("at")?;
    let obstacle = match kind {
        "vehicle" => Obstacle::Vehicle(
            read_place(at, stage)?.feet,
            node.number_or("facing_deg", -360.0..=360.0, 0.0)?.to_radians(),
        ),
        "locked_door" => Obstacle::LockedDoor(read_place(at, stage)?.feet),
        _ => match read_places(at, stage)?[..] {
            [from, to] => Obstacle::Barricade([from.feet, to.feet]),
            _ => return Err(at.error("must be a barricade's two ends").with_remedy("give [[X, Y, Z], [X, Y, Z]]")),
        },
    };
    obstacle.fault(&stage.level).map_or(Ok(obstacle), |fault| Err(at.error(fault)))
}

fn read_entry(node: &Node, stage: &Stage) -> Result<Entry> {
    let (obstacle, from_s) = (read_obstacle(node, stage)?, node.number_or("from_s", 0.0..=LONGEST_S, 0.0)?);
    let until_s = node.optional("until_s", |until| until.number(from_s + 0.1..=LONGEST_S))?;
    let every_s = node.optional("every_s", |every| match until_s {
        Some(until_s) => every.number(until_s - from_s + 0.1..=LONGEST_S),
        None => Err(every.error("has no effect without `until_s`")),
    })?;
    let [until_tick, every_ticks] = [until_s, every_s].map(|time_s| time_s.map_or(u64::MAX, ticks));
    Ok(Entry { obstacle, stands: ticks(from_s)..until_tick, every_ticks })
}

impl Timetable {
    pub fn read(nodes: &[Node], stage: &Stage) -> Result<Self> {
        if let Some(extra) = nodes.get(Obstacles::MOST) {
            return Err(extra.error(format!("is past the limit of {} obstacles", Obstacles::MOST)));
        }
        nodes.iter().map(|node| read_entry(node, stage)).collect::<Result<_>>().map(|entries| Self { entries })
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
