//! A team's commander, who shares the open objectives and the known enemies among its squads by an influence map.

use std::collections::BTreeMap;

use defilade_nav::quartz::RegionId;
use glam::DVec3;
use serde::Serialize;

use crate::ai::{Duty, Knowledge};
use crate::planning::Stage;

/// Influence falls by this factor from a region to the next, over this many.
const FALLOFF: f64 = 0.5;
const MAX_HOPS: u32 = 2;
/// Enemies this near each other are one target.
const GROUP_M: f64 = 20.0;
/// The detour that a squad makes to a target that lacks one soldier.
const SHORTFALL_M: f64 = 40.0;
/// The share of its cost by which a squad prefers the task that it has.
const LOYALTY: f64 = 0.25;

/// What a squad is to do.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Task {
    /// The index of the team's objective.
    pub objective: usize,
    /// Where the objective lies, or the enemies that the squad is to fight for it.
    pub at: DVec3,
}

/// How many bodies are in each base region of Quartz, with a share of those nearby.
#[derive(Debug, Default)]
pub struct InfluenceMap(BTreeMap<RegionId, f64>);

fn region_at(stage: &Stage, feet: DVec3) -> Option<RegionId> {
    Some(stage.ground().quartz.base_region(stage.snap(feet)?.area))
}

impl InfluenceMap {
    pub fn of(stage: &Stage, bodies: impl Iterator<Item = DVec3>) -> Self {
        let (quartz, mut map) = (&stage.ground().quartz, Self::default());
        for source in bodies.filter_map(|feet| region_at(stage, feet)) {
            let (mut reached, mut strength) = (BTreeMap::from([(source, 1.0)]), 1.0);
            for _ in 0..MAX_HOPS {
                strength *= FALLOFF;
                for region in reached.keys().flat_map(|&region| quartz.beside(region)).collect::<Vec<_>>() {
                    reached.entry(region).or_insert(strength);
                }
            }
            reached.into_iter().for_each(|(region, strength)| *map.0.entry(region).or_default() += strength);
        }
        map
    }

    pub fn at(&self, stage: &Stage, feet: DVec3) -> f64 {
        region_at(stage, feet).and_then(|region| self.0.get(&region)).copied().unwrap_or(0.0)
    }
}

/// Each objective that can be worked on now. One to eliminate the enemy gives a task for each known group.
fn open_tasks(knowledge: &Knowledge) -> Vec<Task> {
    let (brief, mut tasks) = (knowledge.brief, Vec::<Task>::new());
    let open =
        brief.duties.iter().enumerate().filter(|(index, _)| knowledge.mind.percepts.objectives_met >> index & 1 == 0);
    for (objective, duty) in open.take(if brief.are_duties_in_order { 1 } else { usize::MAX }) {
        tasks.extend(duty.place().map(|place| Task { objective, at: place.feet }));
        for foe in knowledge.enemies().filter(|foe| matches!(duty, Duty::Hunt) && !foe.is_lost) {
            if !tasks.iter().any(|task| task.objective == objective && task.at.distance(foe.feet) < GROUP_M) {
                tasks.push(Task { objective, at: foe.feet });
            }
        }
    }
    tasks
}

/// Gives each of some squads a task, with the reason. The cheapest pair of a squad and a task is settled first, and a
/// task is the cheaper the more soldiers it lacks: those that it needs, and the enemy's influence there.
pub fn share_out(mut squads: Vec<usize>, knowledge: &Knowledge) -> Vec<(usize, Option<Task>, &'static str)> {
    let (stage, net, tasks) = (knowledge.stage(), knowledge.net, open_tasks(knowledge));
    let enemy = InfluenceMap::of(stage, knowledge.enemies().filter(|foe| !foe.is_lost).map(|foe| foe.feet));
    let needed = |task: usize| match knowledge.brief.duties[tasks[task].objective] {
        Duty::Occupy(.., count) => count,
        _ => 1,
    };
    let mut sent = vec![0; tasks.len()];
    let mut given = Vec::new();
    while !squads.is_empty() {
        let shortfall = |task: usize| needed(task) as f64 + enemy.at(stage, tasks[task].at) - sent[task] as f64;
        // Too few at each of two places would finish neither.
        let begun = (0..tasks.len()).find(|&task| (1..needed(task)).contains(&sent[task]));
        let open = begun.map_or(0..tasks.len(), |task| task..task + 1);
        let cost_m = |&(slot, task): &(usize, usize)| {
            let squad = &net.squads[squads[slot]];
            let range_m = net.status(squad.members[0]).map_or(0.0, |leader| leader.feet.distance(tasks[task].at));
            let is_same = squad.task.is_some_and(|own| own.is_like(tasks[task]));
            range_m * (1.0 - LOYALTY * f64::from(is_same)) - SHORTFALL_M * shortfall(task)
        };
        let pairs = (0..squads.len()).flat_map(|slot| open.clone().map(move |task| (slot, task)));
        let Some((slot, task)) = pairs.min_by(|a, b| cost_m(a).total_cmp(&cost_m(b))) else { break };
        let reason = if shortfall(task) > 0.0 { "too few are there" } else { "it is the nearest" };
        let squad = squads.remove(slot);
        sent[task] += net.squads[squad].members.len();
        given.push((squad, Some(tasks[task]), reason));
    }
    given.into_iter().chain(squads.into_iter().map(|squad| (squad, None, "nothing is known"))).collect()
}

impl Task {
    pub fn is_like(self, other: Self) -> bool {
        self.objective == other.objective && self.at.distance(other.at) < GROUP_M
    }
}
