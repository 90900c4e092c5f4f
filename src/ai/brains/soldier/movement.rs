//! Getting a soldier to where its tactic wants it.

use defilade_nav::agent::body::{ELBOW_ROOM_M, WALK_MPS, eye};
use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::clock::ticks;
use defilade_nav::collision::Mask;
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::ai::navigation::agent::{MoveRequest, MoveStatus, NavAgent};
use crate::ai::{Intent, Journal, Knowledge, Prediction, giving_way};
use crate::combat::perception::{QUIETEST_DB, WALL_DB, heard_db, step_db};
use crate::world::Command;

/// Within these of a goal in plain reach it needs no route: one that stays, and one that moves.
const STEP_M: f64 = 1.5;
const CHASE_M: f64 = 10.0;
const THERE_M: f64 = 0.04;
const HEADWAY_M: f64 = 0.4;
/// With no headway for these times, it asks friends for room and gives the goal up.
const HELD_UP_S: f64 = 0.7;
const GIVE_UP_S: f64 = 8.0;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Movement {
    nav_agent: NavAgent,
    /// The goal of the route that it follows.
    bound_for: Option<Place>,
    /// The goal that it was last given.
    asked: Option<DVec3>,
    /// Where and when it last made headway, or wanted none.
    mark: (DVec3, u64),
    /// Until these ticks it goes by a route even where the way is straight, and at a walk.
    routed_tick: u64,
    quiet_tick: u64,
    pub is_held_up: bool,
    pub is_cut_off: bool,
}

fn would_be_heard(knowledge: &Knowledge, speed_mps: f64) -> bool {
    const MARGIN_DB: f64 = 2.0;
    let feet = knowledge.here.feet + DVec3::Z * 0.3;
    knowledge.enemies().filter(|foe| !foe.is_lost).any(|foe| {
        let expected = foe.itinerary.as_ref().and_then(|_| Prediction::of(foe, knowledge)?.in_s(0.0));
        let ear = expected.map_or(foe.eye, eye);
        let spare_db = heard_db(step_db(speed_mps), ear.distance(feet)) + MARGIN_DB - QUIETEST_DB;
        spare_db > 0.0 && spare_db > WALL_DB * f64::from(knowledge.space().walls_between(feet, ear, Mask::BULLET, 2))
    })
}

/// The way to step for a friend who cannot get past.
fn making_way(knowledge: &Knowledge) -> Option<DVec2> {
    let feet = knowledge.mind.body.motion.feet;
    let mate = knowledge.mates().find(|mate| mate.is_held_up && mate.feet.distance(feet) < 2.0 * ELBOW_ROOM_M)?;
    let away = (feet - mate.feet).truncate().normalize_or(DVec2::X);
    let ways = [1.0, -1.0, 0.0].map(|turn_rad| DVec2::from_angle(turn_rad).rotate(away));
    Some(ways.into_iter().find(|&way| knowledge.nav().room_m(knowledge.here, way) > 0.6).unwrap_or(away) * WALK_MPS)
}

/// Bends a velocity round whoever is just ahead.
fn round_others(velocity_mps: DVec2, knowledge: &Knowledge) -> DVec2 {
    const ROOM_M: f64 = 1.1;
    let (mind, (heading, speed_mps)) = (knowledge.mind, velocity_mps.normalize_and_length());
    let mut aside = 0.0;
    mind.world_query.proximity.visit_beside(mind.id, mind.body.motion.feet, ROOM_M, |other| {
        let offset = (other.feet - mind.body.motion.feet).truncate();
        if offset.dot(heading) > 0.0 && heading.perp_dot(offset).abs() < ELBOW_ROOM_M {
            aside -= heading.perp_dot(offset).signum() * 2.0 * (1.0 - offset.length() / ROOM_M);
        }
    });
    (heading + heading.perp() * aside).normalize_or_zero() * speed_mps
}

impl Movement {
    /// The rest of its route, a point to each `step_m`.
    pub fn way_ahead(&self, feet: DVec3, step_m: f64) -> impl Iterator<Item = DVec3> + '_ {
        self.nav_agent.way_ahead(step_m).skip_while(move |point| point.distance(feet) > step_m)
    }

    /// Forgets that the last goal could not be reached.
    pub fn start_afresh(&mut self, tick: u64) {
        (self.is_cut_off, self.mark.1) = (false, tick);
    }

    fn pace_mps(&mut self, intent: &Intent, knowledge: &Knowledge, command: &mut Command) -> f64 {
        let tick = knowledge.tick();
        if intent.sneaks && tick.is_multiple_of(6) && would_be_heard(knowledge, intent.gait.speed_mps()) {
            self.quiet_tick = tick + ticks(0.7);
        }
        let is_spent = intent.gait == Gait::Sprint && knowledge.condition().fatigue > 0.7;
        command.gait = match intent.gait {
            _ if intent.sneaks && tick < self.quiet_tick && !knowledge.is_under_fire() => Gait::Walk,
            _ if is_spent => Gait::Run,
            gait => gait,
        };
        command.gait.speed_mps().min(intent.most_mps.unwrap_or(f64::MAX))
    }

    /// `None` where it takes a route to get there.
    fn straight(&self, goal: Place, intent: &Intent, knowledge: &Knowledge) -> Option<DVec2> {
        const CLOSING_PER_S: [f64; 2] = [8.0, 1.5];
        let (nav, offset) = (knowledge.nav(), (goal.feet - knowledge.mind.body.motion.feet).truncate());
        let fits = |id, _| intent.posture != Posture::Stand || !nav.area(nav.gateway(id).to).flags.is_low;
        let is_near = offset.length() < if intent.drift_mps.is_some() { CHASE_M } else { STEP_M };
        if !is_near || self.nav_agent.is_committed() || knowledge.tick() < self.routed_tick {
            return None;
        }
        nav.raycast(nav.free_place(knowledge.here)?, goal.feet, fits)?;
        Some(match intent.drift_mps {
            Some(drift_mps) if drift_mps.length() < 0.2 && offset.length() < 0.4 => DVec2::ZERO,
            Some(drift_mps) => round_others(drift_mps + offset * CLOSING_PER_S[1], knowledge),
            None if offset.length() < THERE_M => DVec2::ZERO,
            None => offset * CLOSING_PER_S[0],
        })
    }

    fn note_headway(&mut self, is_going: bool, knowledge: &Knowledge) {
        let (feet, tick) = (knowledge.mind.body.motion.feet, knowledge.tick());
        if !is_going
            || feet.distance(self.mark.0) > HEADWAY_M
            || self.nav_agent.is_committed()
            || self.nav_agent.is_queueing()
        {
            self.mark = (feet, tick);
        }
        self.is_held_up = knowledge.since_s(self.mark.1) > HELD_UP_S;
        self.is_cut_off |= knowledge.since_s(self.mark.1) > GIVE_UP_S;
        if self.is_held_up {
            self.routed_tick = tick + ticks(1.5);
        }
    }

    pub fn go(
        &mut self,
        intent: &Intent,
        halts: bool,
        knowledge: &Knowledge,
        journal: &mut Journal,
        command: &mut Command,
    ) {
        let (pace_mps, asked) = (self.pace_mps(intent, knowledge, command), intent.goal.map(|goal| goal.feet));
        if std::mem::replace(&mut self.asked, asked).zip(asked).is_some_and(|(last, now)| last.distance(now) > 1.0) {
            self.start_afresh(knowledge.tick());
        }
        let goal = if self.nav_agent.is_committed() { self.bound_for } else { intent.goal.filter(|_| !halts) };
        let straight = goal.map_or(Some(DVec2::ZERO), |goal| self.straight(goal, intent, knowledge));
        let is_going = match (straight, goal) {
            (None, Some(goal)) => {
                // A goal that moves is chased by one route for a while.
                let kept =
                    self.bound_for.filter(|old| intent.drift_mps.is_some() && old.feet.distance(goal.feet) < 3.0);
                let goal = *self.bound_for.insert(kept.unwrap_or(goal.whole()));
                let by = intent.course.as_deref().unwrap_or_default();
                let way = MoveRequest {
                    by,
                    planner: knowledge.planner_to(goal),
                    ..MoveRequest::shortest(goal, knowledge.mind, pace_mps)
                };
                let travel = self.nav_agent.go(&way, knowledge.mind, journal, command);
                self.is_cut_off |= travel == MoveStatus::NoRoute;
                if travel == MoveStatus::Arrived {
                    (self.nav_agent, self.bound_for, self.routed_tick) = (NavAgent::default(), None, 0);
                }
                true
            }
            _ => {
                let wanted_mps = straight.unwrap_or_default();
                let is_at_post = wanted_mps.length() < 2.0 * WALK_MPS && !halts;
                let wish_mps = is_at_post
                    .then(|| giving_way(knowledge.mind, true).or_else(|| making_way(knowledge)))
                    .flatten()
                    .unwrap_or(wanted_mps);
                if wish_mps != DVec2::ZERO && self.bound_for.take().is_some() {
                    self.nav_agent = NavAgent::default();
                }
                (command.movement, command.mind_edges) =
                    (wish_mps.clamp_length_max(pace_mps) / command.gait.speed_mps(), true);
                wanted_mps.length() > 1.0
            }
        };
        self.note_headway(is_going, knowledge);
    }
}
