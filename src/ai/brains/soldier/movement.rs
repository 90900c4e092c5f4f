//! Turns a tactic's intent into a request to the soldier's agent: the pace, and whether it takes a route or a straight line.

use defilade_nav::agent::body::{ELBOW_ROOM_M, WALK_MPS, eye};
use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::clock::ticks;
use defilade_nav::collision::Mask;
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::route_risk;
use crate::ai::navigation::{MoveOrder, MoveRequest, MoveStatus, NavAgent, Yielding};
use crate::ai::{Fire, Intent, Knowledge, Prediction};
use crate::combat::perception::{QUIETEST_DB, WALL_DB, heard_db, step_db};
use crate::world::Command;

/// Within these of a goal in plain reach it needs no route: one that stays, and one that moves.
const STEP_M: f64 = 1.5;
const CHASE_M: f64 = 10.0;
const THERE_M: f64 = 0.04;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Movement {
    /// The goal that it was last given.
    asked: Option<DVec3>,
    /// Until these ticks it goes by a route even where the way is straight, and at a walk.
    routed_tick: u64,
    quiet_tick: u64,
    /// Until this tick it sprints, since its route crosses an enemy's view.
    dash_tick: u64,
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

impl Movement {
    /// Forgets that the last goal could not be reached.
    pub fn start_afresh(&mut self, nav: &mut NavAgent, tick: u64) {
        self.is_cut_off = false;
        nav.restart_stuck_timer(tick);
    }

    /// Takes in how the last tick's request went.
    pub fn review(&mut self, nav: &mut NavAgent, tick: u64) {
        self.is_cut_off |= nav.status() == MoveStatus::NoRoute || nav.is_stuck(tick);
        if nav.status() == MoveStatus::Arrived {
            nav.stop();
            self.routed_tick = 0;
        }
        if nav.is_held_up(tick) {
            self.routed_tick = tick + ticks(1.5);
        }
    }

    /// The intent, at a sprint where a route that is planned by risk crosses an enemy's view. The plan counts on getting
    /// across before being noticed, which one who goes sideways to watch the enemy does not.
    pub fn dash(&mut self, intent: Intent, nav: &NavAgent, knowledge: &Knowledge) -> Intent {
        const DASH_S: f64 = 0.4;
        if !intent.avoids_enemies || knowledge.hunts {
            return intent;
        }
        if knowledge.is_looking() && route_risk::is_exposed_ahead(nav, knowledge) {
            self.dash_tick = knowledge.tick() + ticks(DASH_S);
        }
        let is_dashing = knowledge.tick() < self.dash_tick && !knowledge.is_under_fire() && intent.goal.is_some();
        if is_dashing { Intent { gait: Gait::Sprint, max_mps: None, fire: Fire::Hold, ..intent } } else { intent }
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
        command.gait.speed_mps().min(intent.max_mps.unwrap_or(f64::MAX))
    }

    /// `None` where it takes a route to get there.
    fn straight(&self, goal: Place, intent: &Intent, knowledge: &Knowledge) -> Option<DVec2> {
        const CLOSING_PER_S: [f64; 2] = [8.0, 1.5];
        let (nav, offset) = (knowledge.nav(), (goal.feet - knowledge.mind.body.motion.feet).truncate());
        let fits = |id, _| intent.posture != Posture::Stand || !nav.area(nav.gateway(id).to).flags.is_low;
        let is_near = offset.length() < if intent.drift_mps.is_some() { CHASE_M } else { STEP_M };
        if !is_near || knowledge.tick() < self.routed_tick {
            return None;
        }
        nav.raycast(nav.free_place(knowledge.here)?, goal.feet, fits)?;
        Some(match intent.drift_mps {
            Some(drift_mps) if drift_mps.length() < 0.2 && offset.length() < 0.4 => DVec2::ZERO,
            Some(drift_mps) => drift_mps + offset * CLOSING_PER_S[1],
            None if offset.length() < THERE_M => DVec2::ZERO,
            None => offset * CLOSING_PER_S[0],
        })
    }

    /// With `halts`, it stands still to fire.
    pub fn go(
        &mut self,
        intent: &Intent,
        halts: bool,
        knowledge: &Knowledge,
        nav: &mut NavAgent,
        command: &mut Command,
    ) {
        let pace_mps = self.pace_mps(intent, knowledge, command);
        let asked = intent.goal.map(|goal| goal.feet);
        if std::mem::replace(&mut self.asked, asked).zip(asked).is_some_and(|(last, now)| last.distance(now) > 1.0) {
            self.start_afresh(nav, knowledge.tick());
        }
        let goal = if nav.is_committed() { nav.goal() } else { intent.goal.filter(|_| !halts) };
        let straight = goal.filter(|_| !nav.is_committed()).and_then(|goal| self.straight(goal, intent, knowledge));
        if let (None, Some(goal)) = (straight, goal) {
            // A goal that moves is chased by one route for a while.
            let kept = nav.goal().filter(|old| intent.drift_mps.is_some() && old.feet.distance(goal.feet) < 3.0);
            let request = MoveRequest::shortest(kept.unwrap_or(goal.whole()), pace_mps);
            let wary_planner = intent.avoids_enemies.then(|| route_risk::review(goal.feet, nav, knowledge)).flatten();
            nav.danger.take_if(|_| !intent.avoids_enemies);
            let planner = wary_planner.unwrap_or_else(|| knowledge.planner_to(request.goal));
            nav.motion = MoveOrder::GoTo(MoveRequest { via: intent.course.clone(), planner, ..request });
            return;
        }
        let wanted_mps = straight.unwrap_or_default();
        let is_at_post = wanted_mps.length() < 2.0 * WALK_MPS && !halts;
        let aside_mps = is_at_post.then(|| making_way(knowledge)).flatten();
        let velocity_mps = aside_mps.unwrap_or(wanted_mps).clamp_length_max(pace_mps);
        if velocity_mps != DVec2::ZERO {
            nav.stop();
        }
        nav.motion = MoveOrder::Steer {
            velocity_mps,
            avoids_others: aside_mps.is_none() && intent.drift_mps.is_some(),
            yielding: if is_at_post { Yielding::AtChokepoints } else { Yielding::Never },
            expects_progress: wanted_mps.length() > 1.0,
        };
    }
}
