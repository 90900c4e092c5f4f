//! Draws hidden enemies anew from a team's beliefs, so that a search from a snapshot cannot use their true places.

use std::f64::consts::PI;

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::clock::seconds;
use defilade_nav::random;
use glam::DVec3;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Edit;
use crate::ai::squad::RadioNet;
use crate::ai::{EnemyMemory, Foe, Soldier, ground_by};
use crate::combat::silhouette::Silhouette;
use crate::world::{Body, BodyId, Command, Percepts, Simulation, SpawnRecord, Team};

/// An enemy may be this far from where it was last known, even if no time has passed.
const DOUBT_M: f64 = 2.0;
/// The share of the belief that ground keeps once the team's occupancy map has cleared it, since an enemy may come back.
const SEARCHED_SHARE: f64 = 0.1;

/// What a team knows.
struct Knowledge<'a> {
    simulation: &'a Simulation,
    team: Team,
    members: Vec<(BodyId, &'a Body, &'a Percepts)>,
}

impl Knowledge<'_> {
    /// Whether any of a body would show to any of the team, noticed or not, since images show that too.
    fn has_in_view(&self, outline: Silhouette) -> bool {
        let world_query = self.simulation.world_query();
        self.members.iter().any(|(_, body, _)| {
            outline.marks(body.eye()).into_iter().any(|(point, _)| world_query.sees(body, point, f64::INFINITY))
        })
    }

    fn foes(&self, enemy: BodyId) -> impl Iterator<Item = &Foe> {
        let memories = self.members.iter().filter_map(|&(id, ..)| self.simulation.get::<EnemyMemory>(id));
        memories.flat_map(|memory| &memory.foes).filter(move |foe| foe.id == Some(enemy))
    }

    /// Where it stands and the way that it faces, if the briefing says that it stays there and nothing else is known.
    fn post_of(&self, enemy: BodyId) -> Option<(DVec3, f64)> {
        let foe = self.foes(enemy).max_by_key(|foe| foe.tick)?;
        (foe.is_briefed && !foe.is_lost && foe.itinerary.is_none()).then_some((foe.feet, foe.facing?.to_angle()))
    }

    /// Where and when it was last seen or reported; or else where the briefing has it start.
    fn last_known(&self, enemy: BodyId) -> Option<(DVec3, u64)> {
        let simulation = self.simulation;
        let seen = self.members.iter().filter_map(|(.., it)| it.contact(enemy)).map(|it| (it.feet, it.seen_tick));
        let remembered = self.foes(enemy).map(|foe| (foe.feet, foe.tick));
        let is_briefed = |&(id, ..): &(BodyId, _, _)| {
            simulation.get::<Soldier>(id).is_none_or(|soldier| !soldier.brief().enemy_homes.is_empty())
        };
        let start = simulation.get::<SpawnRecord>(enemy).filter(|_| self.members.iter().any(is_briefed));
        seen.chain(remembered).max_by_key(|&(_, tick)| tick).or(start.map(|it| (it.body_spec.feet, 0)))
    }

    /// The places that it could have got to and that nobody has in view, each with its weight.
    fn belief(&self, enemy: BodyId) -> Option<Vec<(DVec3, f64)>> {
        let stage = self.simulation.stage();
        let (from, reach_m) = match self.last_known(enemy) {
            Some((feet, tick)) => (feet, DOUBT_M + RUN_MPS * seconds(self.simulation.tick() - tick)),
            None => (self.members.first()?.1.motion.feet, f64::INFINITY),
        };
        let (graph, net) = (stage.tactical_graph(), self.simulation.world.resource::<RadioNet>());
        let is_hidden = |feet: DVec3| {
            self.members.iter().all(|(_, body, _)| body.motion.feet.distance(feet) > DOUBT_M)
                && !self.has_in_view(Silhouette::standing(feet))
        };
        let weighed = |(number, _): (u32, f64)| {
            let (cell, is_searched) =
                (graph.cell(number), net.occupancy.get(&self.team.0).is_some_and(|map| !map.is_unsearched(number)));
            (cell.place.feet, f64::from(cell.area_m2) * if is_searched { SEARCHED_SHARE } else { 1.0 })
        };
        let reached = graph.outwards(graph.cell_at(ground_by(stage, from)?)?).filter(|&(_, walk_m)| walk_m <= reach_m);
        let belief: Vec<_> = reached.map(weighed).filter(|&(feet, _)| is_hidden(feet)).collect();
        Some(if belief.is_empty() { vec![(from, 1.0)] } else { belief })
    }
}

impl Simulation {
    /// The team's own percepts stay as they are. Each enemy that is moved faces a random way, and starts its plans afresh.
    pub(super) fn redraw_hidden(&mut self, team: Team, seed: u64) {
        let members = self.fighters().filter(|(_, body)| body.team == team && body.is_in_play());
        let members = members.filter_map(|(id, body)| Some((id, body, self.get::<Percepts>(id)?))).collect();
        let knowledge = Knowledge { simulation: self, team, members };
        let hidden = self
            .fighters()
            .filter(|&(_, body)| body.team != team && body.is_in_play() && !knowledge.has_in_view(body.silhouette()));
        let moves = hidden.filter_map(|(id, _)| {
            if let Some((feet, yaw_rad)) = knowledge.post_of(id) {
                return Some((id, feet, yaw_rad));
            }
            let mut rng = random::stream(seed, "redraw", [id.0.into(), 0]);
            let &(feet, _) = knowledge.belief(id)?.choose_weighted(&mut rng, |&(_, weight)| weight).ok()?;
            Some((id, feet, rng.random_range(-PI..PI)))
        });
        let moves: Vec<(BodyId, DVec3, f64)> = moves.collect();
        let own = self.fighters().filter(|(_, body)| body.team == team);
        let percepts: Vec<(BodyId, Option<Percepts>)> = own.map(|(id, _)| (id, self.get(id).cloned())).collect();
        for (id, feet, yaw_rad) in moves {
            let spec = self.get::<SpawnRecord>(id).map(|it| it.body_spec.clone());
            self.edit(Edit::Move(id, feet, yaw_rad));
            self.set_command(id, Command::default());
            // Its spawn is what the briefing says, which a second draw needs too.
            self.get_mut::<SpawnRecord>(id).zip(spec).into_iter().for_each(|(mut it, spec)| it.body_spec = spec);
        }
        for (id, kept) in percepts {
            self.get_mut::<Percepts>(id).zip(kept).into_iter().for_each(|(mut now, kept)| *now = kept);
        }
    }
}
