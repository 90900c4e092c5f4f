//! What each soldier's radio tells its own team without words: where it is, where it is bound, and what it has searched.

use std::collections::{BTreeMap, VecDeque};

use bevy::ecs::resource::Resource;
use defilade_nav::clock::ticks;
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::{Element, Task};
use crate::ai::OccupancyMap;
use crate::ai::tactics::{Breached, RoomEntry};
use crate::world::{BodyId, Team};

pub const MOURNED_S: f64 = 45.0;
const CRUMB_M: f64 = 0.5;
const MAX_CRUMBS: usize = 80;
/// The leader's heading is that of this many of its last steps.
const HEADING_CRUMBS: usize = 6;

/// What a soldier reports to its team in each tick.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// Its body.
    pub id: BodyId,
    pub(crate) team: Team,
    pub(crate) squad: usize,
    /// Where it stands.
    pub feet: DVec3,
    /// How it moves.
    pub velocity_mps: DVec3,
    /// The post that it has taken or is making for.
    pub claim: Option<DVec3>,
    /// It is going round the enemy, and is not yet in place.
    pub is_flanking: bool,
    /// The room that it is about to enter with others.
    pub entry: Option<RoomEntry>,
    pub(crate) has_grenade: bool,
    pub(crate) is_escorting: bool,
    pub(crate) is_escorted: bool,
    /// Somebody or something is in its way.
    pub is_held_up: bool,
    /// When it last fired.
    pub fired_tick: Option<u64>,
}

/// A soldier whose radio has fallen silent.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Casualty {
    pub team: Team,
    pub squad: usize,
    pub feet: DVec3,
    pub tick: u64,
    pub was_leader: bool,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Squad {
    /// Those in play, the leader first.
    pub members: Vec<BodyId>,
    /// Whoever last gave an order leads.
    pub commander: Option<BodyId>,
    /// Fixed while that one is in play, so that a loss puts nobody into the other pair's plan.
    alpha: Option<Vec<BodyId>>,
    /// The leader's steps, the newest first.
    pub trail: VecDeque<Place>,
    pub heading: DVec2,
    /// The most members that it has had.
    pub full_strength: usize,
    /// What its team's commander has given it to do.
    pub task: Option<Task>,
}

impl Squad {
    pub fn rank(&self, id: BodyId) -> usize {
        self.members.iter().position(|&member| member == id).unwrap_or(0)
    }

    /// The leader goes with bravo.
    pub fn element(&self, id: BodyId) -> Element {
        let by_rank = || (1..=self.members.len() / 2).contains(&self.rank(id));
        if self.alpha.as_ref().map_or_else(by_rank, |alpha| alpha.contains(&id)) {
            Element::Alpha
        } else {
            Element::Bravo
        }
    }

    /// For a member that is driven from outside, once it gives an order.
    pub fn hand_command_to(&mut self, id: BodyId) {
        if self.commander.replace(id) != Some(id) || self.alpha.is_none() {
            self.alpha =
                Some(self.members.iter().copied().filter(|&other| other != id).take(self.members.len() / 2).collect());
        }
    }

    pub fn note_step(&mut self, place: Place, yaw_rad: f64) {
        const JUMP_M: f64 = 3.0;
        let gone_m = self.trail.front().map_or(f64::MAX, |last| last.feet.distance(place.feet));
        if gone_m > JUMP_M {
            (self.trail, self.heading) = (VecDeque::from([place]), DVec2::from_angle(yaw_rad));
        } else if gone_m > CRUMB_M {
            self.trail.truncate(MAX_CRUMBS - 1);
            self.trail.push_front(place);
            let behind = self.trail[HEADING_CRUMBS.min(self.trail.len() - 1)];
            self.heading = (place.feet - behind.feet).truncate().normalize_or(self.heading);
        }
    }
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct RadioNet {
    /// Of those in play, by id.
    pub statuses: Vec<Status>,
    pub squads: Vec<Squad>,
    /// Each team's, from when it first has to search.
    pub occupancy: BTreeMap<u8, OccupancyMap>,
    /// Those of the last [`MOURNED_S`], the oldest first.
    pub casualties: Vec<Casualty>,
    /// The rooms that each team has lately dealt with.
    pub breaches: Vec<(Team, Breached)>,
}

impl RadioNet {
    pub fn status(&self, id: BodyId) -> Option<&Status> {
        self.statuses.binary_search_by_key(&id, |status| status.id).ok().map(|index| &self.statuses[index])
    }

    /// Takes in this tick's statuses, and notes who has dropped out since the last.
    pub fn call_roll(&mut self, statuses: impl Iterator<Item = Status>, tick: u64) {
        let count = self.statuses.len();
        self.statuses.extend(statuses);
        let (before, now) = self.statuses.split_at(count);
        for gone in before.iter().filter(|old| now.binary_search_by_key(&old.id, |new| new.id).is_err()) {
            let (Status { team, squad, feet, .. }, was_leader) = (*gone, self.squads[gone.squad].rank(gone.id) == 0);
            self.casualties.push(Casualty { team, squad, feet, tick, was_leader });
        }
        self.statuses.drain(..count);
        for new in self.statuses.iter().filter_map(|status| Some((status.team, status.entry?.breached()?))) {
            self.breaches.extend(Some(new).filter(|new| !self.breaches.contains(new)));
        }
        self.breaches.retain(|(_, breached)| tick < breached.tick + ticks(2.0 * MOURNED_S));
        self.casualties.retain(|casualty| tick < casualty.tick + ticks(MOURNED_S));
        self.squads.iter_mut().for_each(|squad| squad.members.clear());
        // One who is escorted follows the others, and so cannot lead them unless it takes command.
        let of_kind = |is_escorted| self.statuses.iter().filter(move |status| status.is_escorted == is_escorted);
        for status in of_kind(false).chain(of_kind(true)) {
            self.squads.resize_with(self.squads.len().max(status.squad + 1), Squad::default);
            let Squad { members, commander, full_strength, .. } = &mut self.squads[status.squad];
            members.insert(if *commander == Some(status.id) { 0 } else { members.len() }, status.id);
            *full_strength = members.len().max(*full_strength);
        }
        for squad in &mut self.squads {
            squad.alpha.take_if(|_| squad.members.first().copied() != squad.commander);
        }
    }
}
