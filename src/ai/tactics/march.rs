//! Going where orders or objectives say: leading, keeping a place in a formation, or flocking.

use defilade_nav::agent::body::{ELBOW_ROOM_M, WALK_MPS};
use defilade_nav::agent::stance::Gait;
use defilade_nav::clock::ticks;
use defilade_nav::crowd::{Neighbour, steering};
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::{Ending, Scheduling, Tactic};
use crate::ai::squad::{Directive, Formation, Status};
use crate::ai::{Duty, Goal, Intent, Knowledge, ground_by};
use crate::planning::{Positions, Tag, hides_from};
use crate::world::Act;

/// A leader keeps to this, so that its followers can catch up.
const LEADING_MPS: f64 = 3.8;
const FOLDED_S: f64 = 1.0;

#[derive(Debug, Clone, Default, Serialize)]
pub struct March {
    /// It keeps to the leader's steps until this tick.
    folded_tick: u64,
    /// The point that it was last ordered to, and its own place there.
    ordered: Option<(DVec3, Place)>,
}

fn appeal(knowledge: &Knowledge) -> f64 {
    match knowledge.directive {
        Directive::Move(_) if !knowledge.is_under_fire() => knowledge.because(0.68, "it is ordered to move"),
        _ if knowledge.is_leader() => knowledge.because(0.2, "nothing else presses"),
        _ => knowledge.because(0.2, "it is to follow its leader"),
    }
}

/// Cover near a place: hidden from the enemies that it knows of, or marked as cover by the mapper.
fn cover_near(centre: Place, knowledge: &Knowledge) -> Option<Place> {
    const NEAR_M: f64 = 3.0;
    let (nav, watchers) = (knowledge.nav(), knowledge.watchers());
    let mut rng = knowledge.mind.clock.stream("move", knowledge.id());
    let is_hidden = |place: Place| {
        knowledge.preference(Tag::Cover, place.feet) > 0.9 || hides_from(place, &watchers, knowledge.space())
    };
    let places = Positions::around(&knowledge.stage().nav, centre, [0.0, NEAR_M], 24, &mut rng)
        .keep("on this side of any wall", |place| nav.is_walkable_line(centre, place.feet))
        .keep("free of friends", |place| knowledge.room_m(place.feet) > 1.2)
        .keep("in cover", is_hidden)
        .score("near", 1.0, |place| 1.0 - place.feet.distance(centre.feet) / NEAR_M);
    knowledge.show(&places);
    places.best().map(|(place, _)| place)
}

/// Its own place when the squad is sent to a point.
fn place_near(point: DVec3, knowledge: &Knowledge) -> Option<Place> {
    const APART_M: f64 = 1.3;
    let (centre, rank) = (ground_by(knowledge.stage(), point)?, knowledge.squad.rank(knowledge.id()) as f64);
    let place = knowledge.nav().slide(centre, DVec2::from_angle(2.4 * rank) * APART_M * rank.sqrt(), |_| true);
    knowledge.brief.has_tactics().then(|| cover_near(place, knowledge)).flatten().or(Some(place))
}

fn to_place(place: Place, knowledge: &Knowledge) -> Option<Intent> {
    // One who is only passing through has not taken the place.
    let stands_there =
        |mate: &Status| mate.velocity_mps.length() < WALK_MPS && mate.feet.distance(place.feet) < 1.5 * ELBOW_ROOM_M;
    let is_taken = knowledge.mind.range_m(place.feet) < 1.5 && knowledge.mates().any(stands_there);
    if knowledge.mind.range_m(place.feet) < 0.3 || is_taken || knowledge.is_cut_off {
        return knowledge.end(Ending::Arrived);
    }
    Some(Intent { halts_to_fire: true, avoids_enemies: knowledge.brief.has_tactics(), ..Intent::going(place) })
}

fn leading(knowledge: &Knowledge) -> Intent {
    const GIVEN_UP_M: f64 = 50.0;
    let (squad, goal) = (knowledge.squad, knowledge.goal);
    let allowed_m = 6.0 + 1.8 * squad.members.len() as f64;
    let is_following =
        knowledge.squad_statuses().filter(|it| it.claim.is_none() && it.velocity_mps.length() > 0.5 || it.is_held_up);
    let lags = is_following.into_iter().any(|it| (allowed_m..GIVEN_UP_M).contains(&knowledge.mind.range_m(it.feet)));
    Intent {
        goal: goal.filter(|goal| !goal.is_reached(knowledge.mind)).map(|goal| goal.place),
        gait: knowledge.brief.gait,
        max_mps: (squad.members.len() > 1 && knowledge.is_leader()).then_some(if lags {
            WALK_MPS
        } else {
            LEADING_MPS
        }),
        act: goal
            .filter(|goal| knowledge.mind.range_m(goal.place.feet) < 2.0)
            .and_then(|goal| goal.fetch)
            .map(|item| Act::PickUp(Some(item))),
        halts_to_fire: true,
        avoids_enemies: knowledge.brief.has_tactics(),
        ..Intent::default()
    }
}

/// A formation behind a leader who has arrived would leave the others outside the objective.
fn has_halted_by_goal(leader: &Status, knowledge: &Knowledge) -> bool {
    const NEAR_M: f64 = 6.0;
    let is_near = |goal: Goal| leader.feet.distance(goal.place.feet) < goal.within_m + NEAR_M;
    !knowledge.hunts && leader.velocity_mps.length() < 1.0 && knowledge.goal.is_some_and(is_near)
}

/// `None` where a wall is between it and the leader, or it has fallen behind.
fn flocking(leader: &Status, knowledge: &Knowledge) -> Option<DVec2> {
    const NEAR_M: f64 = 7.0;
    let (feet, pace_mps) = (knowledge.here.feet, leader.velocity_mps.length().max(WALK_MPS) * 1.3);
    let neighbour = |status: &Status| Neighbour {
        id: status.id.0,
        offset: (status.feet - feet).truncate(),
        velocity_mps: status.velocity_mps.truncate(),
        min_distance_m: ELBOW_ROOM_M,
        extra_m: 0.0,
    };
    let is_near = |status: &&Status| status.id != knowledge.id() && status.feet.distance(feet) < NEAR_M;
    let mates: Vec<Neighbour> = knowledge.squad_statuses().filter(is_near).map(neighbour).collect();
    let herd = if leader.velocity_mps.length() > 0.3 { 0.25 * steering::flock(&mates) } else { DVec2::ZERO };
    let wish = steering::follow(&neighbour(leader), pace_mps) + herd + 1.5 * steering::separate(&mates);
    (is_near(&leader) && knowledge.nav().is_walkable_line(knowledge.here, leader.feet))
        .then(|| wish.clamp_length_max(1.0) * pace_mps)
}

impl March {
    fn following(&mut self, leader: &Status, at: Place, knowledge: &Knowledge) -> Intent {
        let (squad, nav, tick) = (knowledge.squad, knowledge.nav(), knowledge.tick());
        let (rank, is_flock) = (squad.rank(knowledge.id()), knowledge.formation == Formation::Flock);
        if let Some(wish_mps) = is_flock.then(|| flocking(leader, knowledge)).flatten() {
            return Intent { drift_mps: Some(wish_mps), halts_to_fire: true, ..Intent::going(knowledge.here) };
        }
        let offset_m = knowledge.formation.offset_m(rank);
        let slot = squad.slot(at, offset_m, nav).filter(|_| !is_flock);
        if slot.is_none() {
            self.folded_tick = tick + ticks(FOLDED_S);
        }
        let goal = slot.filter(|_| tick >= self.folded_tick).unwrap_or_else(|| squad.in_file(at, rank, nav));
        let (way, left_m) = (goal.feet - knowledge.here.feet).truncate().normalize_and_length();
        // Round a corner the leader's way is not yet its own.
        let ahead = if offset_m.x < 0.0 { squad.heading_behind(goal.feet) } else { squad.heading };
        let drift_mps = ahead * leader.velocity_mps.truncate().length();
        let is_behind = left_m > 5.0 && way.dot(drift_mps) > 2.0;
        Intent {
            drift_mps: Some(drift_mps),
            gait: if is_behind { Gait::Sprint } else { Gait::Run },
            sector: squad.heading.rotate(offset_m + DVec2::X).try_normalize(),
            halts_to_fire: true,
            ..Intent::going(goal)
        }
    }
}

impl Tactic for March {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge)
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let leader = knowledge.squad_statuses().next().filter(|_| !knowledge.is_leader());
        match (knowledge.directive, leader.zip(knowledge.squad.trail.front())) {
            (Directive::Move(point), _) => {
                self.ordered = self.ordered.filter(|(known, _)| *known == point);
                self.ordered = self.ordered.or_else(|| Some((point, place_near(point, knowledge)?)));
                self.ordered.map_or_else(|| knowledge.end(Ending::Arrived), |(_, place)| to_place(place, knowledge))
            }
            _ if knowledge.is_holding() => Some(Intent::default()),
            _ if knowledge.brief.duties.iter().all(|duty| matches!(duty, Duty::BeEscorted(..)))
                && knowledge.goal.is_some()
                && !knowledge.hunts =>
            {
                Some(leading(knowledge))
            }
            (_, Some((leader, _))) if has_halted_by_goal(leader, knowledge) => Some(leading(knowledge)),
            (_, Some((leader, &crumb))) => {
                let at = knowledge.nav().slide(crumb, (leader.feet - crumb.feet).truncate(), |_| true);
                Some(self.following(leader, at, knowledge))
            }
            _ => Some(leading(knowledge)),
        }
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { is_open_ended: true, ..Scheduling::DEFAULT }
    }
}
