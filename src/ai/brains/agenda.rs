//! A soldier's duties, the supplies that it is short of, and the one goal that they come to.

use defilade_formats::document::point_text;
use defilade_nav::agent::body::REACH_M;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use super::duty::{Circle, Duty, Goal, SearchProgress};
use crate::ai::fire_control::upkeep;
use crate::ai::journal::Decision;
use crate::ai::{Journal, Mind};
use crate::world::{ItemId, Percepts};

#[derive(Debug, Clone, Serialize)]
pub struct Agenda {
    duties: Vec<Duty>,
    search: SearchProgress,
    pub goal: Option<Goal>,
    out_of_reach: Option<ItemId>,
    /// The duty that a commander has put before the others.
    pub assigned: Option<usize>,
}

impl Agenda {
    /// Duty `i` serves the team's objective `i`. It takes the first that is not met, and a patrol whatever is.
    pub fn new(duties: Vec<Duty>, enemy_homes: Vec<Place>) -> Self {
        Self { duties, search: SearchProgress::from(enemy_homes), goal: None, out_of_reach: None, assigned: None }
    }

    pub fn open(&self, percepts: &Percepts) -> Option<usize> {
        let is_open = |(index, duty): (usize, &Duty)| {
            matches!(duty, Duty::Patrol(_)) || percepts.objectives_met >> index & 1 == 0
        };
        let assigned = self.assigned.filter(|&index| self.duties.get(index).is_some_and(|duty| is_open((index, duty))));
        assigned.or_else(|| self.duties.iter().enumerate().position(is_open))
    }

    pub fn is_hunting(&self, mind: Mind) -> bool {
        self.open(mind.percepts).is_none_or(|index| matches!(self.duties[index], Duty::Hunt))
    }

    pub fn is_escorting(&self, percepts: &Percepts) -> bool {
        self.open(percepts).is_some_and(|index| matches!(self.duties[index], Duty::Escort { .. }))
    }

    /// If it is being escorted, it takes the nearest of its escorts to follow, and one who is ahead of it if any is.
    pub fn follow_escort(&mut self, escorts: impl Iterator<Item = DVec3> + Clone, mind: Mind) {
        for duty in &mut self.duties {
            let Duty::BeEscorted(Circle { centre: to, .. }, escort) = duty else { continue };
            let is_behind = |feet: &DVec3| feet.distance(to.feet) > mind.range_m(to.feet);
            let chosen = escorts.clone().min_by_key(|feet| (is_behind(feet), mind.range_m(*feet).to_bits()));
            *escort = chosen.and_then(|feet| mind.world_query.stage.snap(feet));
        }
    }

    /// The circle that it is to occupy, once it is there.
    pub fn held(&self, mind: Mind) -> Option<(DVec3, f64)> {
        let Duty::Occupy(Circle { centre, radius_m }, _) = self.duties[self.open(mind.percepts)?] else { return None };
        let is_there = Circle { centre, radius_m: 0.9 * radius_m }.contains(mind.body.motion.feet);
        is_there.then_some((centre.feet, 0.75 * radius_m))
    }

    /// The circle that it is to occupy, if it is there or near enough to be going round a building in it.
    pub fn occupied(&self, mind: Mind) -> Option<(DVec3, f64)> {
        const DETOUR_M: f64 = 15.0;
        let Duty::Occupy(Circle { centre, radius_m }, _) = self.duties[self.open(mind.percepts)?] else { return None };
        (mind.range_m(centre.feet) < radius_m + DETOUR_M).then_some((centre.feet, radius_m))
    }

    /// `is_cut_off` says that no route leads to the goal that it gave before.
    pub fn reconsider(&mut self, mind: Mind, journal: &mut Journal, is_cut_off: bool) {
        let mut hunt = Duty::Hunt;
        let duty = self.open(mind.percepts).map_or(&mut hunt, |index| &mut self.duties[index]);
        if is_cut_off {
            self.out_of_reach = self.goal.and_then(|goal| goal.fetch).or(self.out_of_reach);
        }
        // A charge that is sent out unarmed stays so.
        let takes_supplies = upkeep::is_lull(mind) && (!mind.body.kit.arms.is_empty() || matches!(duty, Duty::Hunt));
        let supply = takes_supplies
            .then(|| upkeep::wanted_item(mind))
            .flatten()
            .filter(|item| Some(item.id) != self.out_of_reach);
        let supply = supply.and_then(|item| Goal::fetching(item, mind, "it is short of what lies there"));
        let errand =
            self.goal.filter(|goal| goal.fetch.is_some() && !is_cut_off && mind.range_m(goal.place.feet) > REACH_M);
        let goal = errand.or(supply).or_else(|| duty.goal(mind, self.goal, is_cut_off, &mut self.search));
        if let Some(goal) = goal.filter(|goal| self.goal.is_none_or(|last| last.place != goal.place)) {
            journal.record(mind, || Decision {
                choice: format!("go to {}", point_text(goal.place.feet)),
                reason: goal.reason,
                options: Vec::new(),
            });
        }
        self.goal = goal;
    }
}
