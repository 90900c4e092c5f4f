//! Carries out lasting orders from outside, such as "go there" or "keep facing him", as one command a tick.

use std::collections::VecDeque;

use bevy::ecs::prelude::*;
use defilade_nav::agent::body::{RUN_MPS, SPRINT_MPS, WALK_MPS};
use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::{Actuators, SimpleBrain};
use crate::ai::fire_control::{Aiming, OrderedFire, targeting};
use crate::ai::navigation::ordered_trip::{Passage, Wariness};
use crate::ai::navigation::{MoveOrder, MoveRequest, MoveStatus};
use crate::ai::squad::Formation;
use crate::ai::squad::station::Station;
use crate::ai::{FireControl, Journal, Mind, NavAgent, TacticName};
use crate::combat::aim::Aim;
use crate::world::{Act, Body, BodyId, Command, Speech, Trigger};

/// One who moves towards a target stops this near it, and plans again when it has moved as far.
const ALONGSIDE_M: f64 = 1.5;
const MAX_QUEUED: usize = 16;

/// A lasting instruction. Moving, facing and attacking go on side by side, each until another order replaces it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Order {
    /// Goes to a point by the shortest route, at a speed in metres a second.
    MoveTo(DVec3, f64),
    /// Keeps moving towards where a body was last seen; `None` stops.
    MoveTarget(Option<BodyId>),
    /// Moves forwards, or backwards if negative, at this share of full speed.
    Thrust(f64),
    /// Moves to the left, or to the right if negative, at this share of full speed.
    SideStep(f64),
    /// Ends all movement.
    Brake,
    /// Turns left and up by these angles, in radians.
    TurnBy(f64, f64),
    /// Looks level and stops leaning.
    CentreView,
    /// Keeps facing a point.
    Face(DVec3),
    /// Turns to this yaw, in radians from +X towards +Y.
    FaceYaw(f64),
    /// Keeps facing where a body was last seen; `None` stops.
    FaceTarget(Option<BodyId>),
    /// Keeps the aim at which a shot would meet a body; `None` stops.
    LeadTarget(Option<BodyId>),
    /// Keeps firing with this trigger; [`Trigger::Off`] stops.
    Attack(Trigger),
    /// Keeps firing and runs at the target that it faces, or else straight ahead.
    Charge(Trigger),
    /// Stands, kneels or lies down.
    Posture(Posture),
    /// Leans, from -1 to 1; positive is to the left.
    Lean(f64),
    /// Sets what full speed is.
    Gait(Gait),
    /// Jumps once, or climbs the ledge ahead.
    Jump,
    /// Does something with the hands as soon as they are free. Up to 16 wait in turn.
    Act(Act),
    /// Speaks.
    Say(Speech),
    /// Goes to a point by a planner's route, round the enemies that it knows of, and plans again as it learns more.
    Travel(Passage),
    /// Keeps a place, counted from 1, in a formation about where a leader was last seen.
    KeepStation(BodyId, Formation, u8),
    /// Leaves legs, aim and hands to one of the soldier's tactics, perhaps against a point, until any order but `Say`.
    Tactic(TacticName, Option<DVec3>),
    /// Holds raw controls within a bot's limits: the aim turns at a person's speed, fire is automatic only at close range, and
    /// shots stray as they do in following the enemy who is nearest to the aim. It ends all other orders.
    Steer(Command),
}

/// How an [`Order::MoveTo`] or [`Order::MoveTarget`] stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trip {
    /// There is none.
    #[default]
    Idle,
    /// On the way.
    Going,
    /// There.
    Arrived,
    /// The point is on no area, no route leads to it, or the target's place is not known.
    NoRoute,
}

/// The state of a body's orders.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Feedback {
    /// How the last order to go somewhere stands.
    pub trip: Trip,
    /// The body that it moves towards.
    pub move_target: Option<BodyId>,
    /// The body that it faces.
    pub face_target: Option<BodyId>,
    /// The body that it leads.
    pub lead_target: Option<BodyId>,
    /// The trigger that it attacks with.
    pub attack: Trigger,
    /// Whether the attack is a charge.
    pub is_charging: bool,
    /// Forwards, or backwards if negative.
    pub thrust: f64,
    /// Left, or right if negative.
    pub side_step: f64,
    /// The turn still to make: left and up.
    #[schemars(with = "[f64; 2]")]
    pub turn_rad: DVec2,
    /// The leader about whom it keeps its place.
    pub leader: Option<BodyId>,
    /// How far it is from its place in the formation.
    pub off_station_m: Option<f64>,
    /// The tactic that it was ordered to use.
    pub tactic: Option<TacticName>,
    /// Whether it is using that tactic. It waits while it knows of no enemy or the ground offers no position.
    pub is_tactic_running: bool,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
enum Facing {
    /// The way that a trip goes.
    #[default]
    Ahead,
    Aim(Aim),
    Point(DVec3),
}

#[derive(Component, Debug, Clone, Default, Serialize)]
#[require(NavAgent, FireControl)]
pub struct Pilot {
    pub feedback: Feedback,
    /// The point of a trip as it was asked for, and its speed.
    destination: Option<(DVec3, f64)>,
    wariness: Option<Wariness>,
    station: Option<Station>,
    facing: Facing,
    /// The gait, posture and lean, and a jump that is still to make.
    held: Command,
    acts: VecDeque<Act>,
    speeches: VecDeque<Speech>,
    /// It holds the movement and aim of an [`Order::Steer`].
    is_steered: bool,
    /// An order has ended the last trip, whose route is still to be forgotten.
    has_stopped: bool,
    /// In this tick it has asked to go to its destination, and to turn as it was ordered.
    is_going: bool,
    is_turning: bool,
}

impl Pilot {
    pub fn taking_over(body: &Body) -> Self {
        Self { held: Command { posture: body.stance.posture, ..Command::default() }, ..Self::default() }
    }

    fn stop(&mut self) {
        let Feedback { face_target, lead_target, attack, turn_rad, .. } = self.feedback;
        self.feedback = Feedback { face_target, lead_target, attack, turn_rad, ..Feedback::default() };
        (self.destination, self.wariness, self.station) = Default::default();
        self.has_stopped = true;
    }

    fn face(&mut self, facing: Facing) {
        (self.facing, self.feedback.face_target, self.feedback.lead_target) = (facing, None, None);
    }

    /// An order with something that is not a number in it is ignored.
    pub fn take(&mut self, order: Order, aim: Aim) {
        let (aim, Feedback { thrust, side_step, .. }) =
            (if let Facing::Aim(wanted) = self.facing { wanted } else { aim }, self.feedback);
        let tactic = self.feedback.tactic;
        self.feedback.tactic = tactic.filter(|_| matches!(order, Order::Say(_)));
        if !matches!(order, Order::Say(_)) && std::mem::take(&mut self.is_steered) {
            (self.held.movement, self.facing, self.feedback.attack) = Default::default();
        }
        match order {
            Order::Steer(Command {
                aim: wanted,
                trigger,
                act,
                say,
                movement,
                gait,
                posture,
                lean,
                jump,
                mind_edges,
            }) => {
                self.stop();
                self.face(Facing::Aim(wanted.filter(|it| (it.yaw_rad + it.pitch_rad).is_finite()).unwrap_or(aim)));
                self.held = Command { movement, gait, posture, lean, jump, mind_edges, ..Command::default() };
                (self.feedback.attack, self.is_steered) = (trigger, true);
                (self.acts, self.speeches) = (act.into_iter().collect(), say.into_iter().collect());
            }
            Order::Travel(passage) if passage.to.is_finite() && passage.speed_mps > 0.0 => {
                self.take(Order::MoveTo(passage.to, passage.speed_mps), aim);
                self.wariness = Some(Wariness::of(passage));
            }
            Order::KeepStation(leader, formation, rank) => {
                self.stop();
                (self.station, self.feedback.leader) = (Some(Station::new(leader, formation, rank)), Some(leader));
            }
            Order::Tactic(name, _) => {
                *self = Self { speeches: std::mem::take(&mut self.speeches), ..Self::default() };
                self.feedback.tactic = Some(name);
            }
            Order::MoveTo(point, speed_mps) if point.is_finite() && speed_mps > 0.0 => {
                self.stop();
                (self.destination, self.feedback.trip) = (Some((point, speed_mps.min(SPRINT_MPS))), Trip::Going);
            }
            Order::MoveTarget(target) => {
                self.stop();
                self.feedback.move_target = target;
            }
            Order::Thrust(share) if share.is_finite() => {
                self.stop();
                (self.feedback.thrust, self.feedback.side_step) = (share.clamp(-1.0, 1.0), side_step);
            }
            Order::SideStep(share) if share.is_finite() => {
                self.stop();
                (self.feedback.thrust, self.feedback.side_step) = (thrust, share.clamp(-1.0, 1.0));
            }
            Order::Brake => self.stop(),
            Order::TurnBy(left_rad, up_rad) if (left_rad + up_rad).is_finite() => {
                self.face(Facing::Aim(aim.turned(DVec2::new(left_rad, up_rad))))
            }
            Order::CentreView => {
                self.face(Facing::Aim(Aim { pitch_rad: 0.0, ..aim }));
                self.held.lean = 0.0;
            }
            Order::Face(point) if point.length_squared().is_finite() => self.face(Facing::Point(point)),
            Order::FaceYaw(yaw_rad) if yaw_rad.is_finite() => self.face(Facing::Aim(Aim { yaw_rad, ..aim })),
            Order::FaceTarget(target) => {
                self.face(Facing::Ahead);
                self.feedback.face_target = target;
            }
            Order::LeadTarget(target) => {
                self.face(Facing::Ahead);
                self.feedback.lead_target = target;
            }
            Order::Attack(trigger) => (self.feedback.attack, self.feedback.is_charging) = (trigger, false),
            Order::Charge(trigger) => {
                self.stop();
                (self.feedback.attack, self.feedback.is_charging) = (trigger, trigger != Trigger::Off);
            }
            Order::Posture(posture) => self.held.posture = posture,
            Order::Lean(lean) if lean.is_finite() => self.held.lean = lean,
            Order::Gait(gait) => self.held.gait = gait,
            Order::Jump => self.held.jump = true,
            Order::Act(act) if self.acts.len() < MAX_QUEUED => self.acts.push_back(act),
            Order::Say(speech) if self.speeches.len() < MAX_QUEUED => self.speeches.push_back(speech),
            _ => self.feedback.tactic = tactic,
        }
    }

    /// The place to make for in this tick, if it is on a trip.
    fn goal(&mut self, mind: Mind) -> Option<Place> {
        let Feedback { move_target, face_target, lead_target, is_charging, .. } = self.feedback;
        if let Some(id) = move_target.or(lead_target.or(face_target).filter(|_| is_charging)) {
            let known = mind.percepts.contact(id).map(|contact| contact.feet);
            if known.is_some_and(|feet| mind.range_m(feet) < ALONGSIDE_M) {
                self.feedback.trip = Trip::Arrived;
                self.destination = None;
                return None;
            }
            let kept =
                self.destination.filter(|(point, _)| known.is_some_and(|feet| feet.distance(*point) < ALONGSIDE_M));
            self.destination = kept.or(known.map(|feet| (feet, self.held.gait.speed_mps())));
            self.feedback.trip = Trip::NoRoute;
        }
        let place = mind.world_query.stage.snap(self.destination?.0);
        self.feedback.trip = if place.is_some() { self.feedback.trip } else { Trip::NoRoute };
        place
    }

    fn steer(&mut self, mind: Mind, nav: &mut NavAgent, command: &mut Command) {
        if std::mem::take(&mut self.has_stopped) {
            *nav = NavAgent::default();
        }
        if let Some(station) = &mut self.station {
            self.feedback.off_station_m = station.keep(nav, mind, command);
        } else if let Some((goal, (_, speed_mps))) = self.goal(mind).zip(self.destination) {
            command.gait = match speed_mps {
                ..=WALK_MPS => Gait::Walk,
                ..=RUN_MPS => Gait::Run,
                _ => Gait::Sprint,
            };
            let mut request = MoveRequest::shortest(goal, speed_mps);
            if let Some(wariness) = &mut self.wariness {
                request.planner = wariness.planner();
                if !nav.is_committed() && wariness.review(mind) {
                    nav.danger = Some(wariness.danger().into());
                    nav.replan("it has learnt more of its enemies");
                }
            }
            nav.motion = MoveOrder::GoTo(request);
            self.is_going = true;
        } else if self.feedback.trip == Trip::Idle && !self.is_steered {
            let thrust = if self.feedback.is_charging { 1.0 } else { self.feedback.thrust };
            command.movement =
                DVec2::from_angle(mind.body.aim.yaw_rad).rotate(DVec2::new(thrust, self.feedback.side_step));
        }
    }

    fn aim_and_fire(&mut self, mind: Mind, fire: &mut FireControl) {
        let eye = mind.body.eye();
        let Feedback { face_target, lead_target, attack, .. } = self.feedback;
        let known = |id: Option<BodyId>| mind.percepts.contact(id?);
        let ordered = match (known(lead_target), known(face_target), self.facing) {
            (Some(target), ..) => Some(targeting::solution(target, mind)),
            (_, Some(target), _) => Some(Aim::along(target.visible_point - eye)),
            (.., Facing::Point(point)) => Some(Aim::along(point - eye)),
            (.., Facing::Aim(aim)) => Some(aim),
            (.., Facing::Ahead) => None,
        };
        self.is_turning = ordered.is_some();
        let idle = if self.is_going { Aiming::Ahead } else { Aiming::Keep };
        fire.aiming = ordered.or_else(|| self.station.as_ref()?.aim(mind)).map_or(idle, Aiming::Turn);
        let aimed_at = ordered.filter(|_| self.is_steered).and_then(|aim| targeting::aimed_at(aim, mind));
        let tracks = lead_target.or(face_target).or(aimed_at.map(|enemy| enemy.id));
        fire.ordered_fire =
            OrderedFire { trigger: attack, tracks, awaits_turn: self.is_turning, is_disciplined: self.is_steered };
    }
}

impl SimpleBrain for Pilot {
    fn think(&mut self, mind: Mind, Actuators { nav, fire }: Actuators, _: &mut Journal) -> Command {
        let mut command = Command { say: self.speeches.pop_front(), ..self.held.clone() };
        self.held.jump = false;
        if mind.body.hands.task().is_none() {
            command.act = self.acts.pop_front();
        }
        self.steer(mind, nav, &mut command);
        self.aim_and_fire(mind, fire);
        command
    }

    fn rest(&mut self) {
        *self = Self::default();
    }
}

/// Puts what navigation and fire control have made of each pilot's orders into its feedback.
pub fn report(mut pilots: Query<(&mut Pilot, &NavAgent, &FireControl)>) {
    for (mut pilot, nav, fire) in &mut pilots {
        if std::mem::take(&mut pilot.is_going) {
            pilot.feedback.trip = match nav.status() {
                MoveStatus::Idle | MoveStatus::Going => Trip::Going,
                MoveStatus::Arrived => Trip::Arrived,
                MoveStatus::NoRoute => Trip::NoRoute,
            };
        }
        let is_turning = std::mem::take(&mut pilot.is_turning);
        pilot.feedback.turn_rad = if is_turning { fire.turn_left_rad() } else { DVec2::ZERO };
        let has_turned = is_turning && pilot.feedback.turn_rad == DVec2::ZERO;
        if has_turned && !pilot.is_steered && matches!(pilot.facing, Facing::Aim(_)) {
            pilot.facing = Facing::Ahead;
        }
    }
}
