//! Getting to a place: planning, following the route, giving way to others, and planning again.

use glam::DVec2;
use rand::RngExt;
use serde::Serialize;

use super::journal::Decision;
use super::{Journal, Mind};
use crate::nav::{Follower, Place, Progress};
use crate::planning::{Journey, Planner, Risk, RiskSettings};
use crate::sim::{Command, Contact};
use crate::soldier::body::ELBOW_ROOM_M;
use crate::soldier::locomotion::{Footing, Stride};
use crate::soldier::stance::{Gait, Posture};
use crate::soldier::{seconds, ticks};

const RETRY_S: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Travel {
    Going,
    Arrived,
    NoRoute,
}

#[derive(Debug, Clone, Serialize)]
enum Leg {
    /// To plan as soon as it can, for this reason.
    Unplanned(&'static str),
    Following(Journey, Follower),
    /// Stepping this way, until this tick.
    GivingWay(DVec2, u64),
    /// To try again at this tick.
    CutOff(u64),
    Arrived,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Traveller(Option<(Place, Leg)>);

/// Where to go, and how.
pub struct Way<'a> {
    pub goal: Place,
    pub planner: Planner,
    pub risk: Risk<'a>,
    pub pace_mps: f64,
}

impl<'a> Way<'a> {
    pub fn shortest(goal: Place, mind: Mind<'a>, pace_mps: f64) -> Self {
        Self {
            goal,
            planner: Planner::Shortest,
            risk: Risk::new(mind.outlook.stage, &[], RiskSettings::default()),
            pace_mps,
        }
    }

    fn plan(&self, reason: &'static str, mind: Mind, journal: &mut Journal) -> Leg {
        let Self { goal, planner, risk, .. } = self;
        let start = risk.stage.snap(mind.body.motion.feet);
        let journey = start.and_then(|start| Journey::begin(*planner, risk, start, *goal));
        if journey.is_none() || *planner != Planner::Shortest {
            journal.record(mind, || {
                let mut risk = *risk;
                risk.settings.refinements = 0;
                let risk = &risk;
                let risk_of = |planner: Planner| {
                    Some((
                        format!("{planner} route's hit probability"),
                        risk.along(&planner.plan(risk, start?, *goal)?),
                    ))
                };
                let choice = if journey.is_some() {
                    format!("take the {planner} route")
                } else {
                    "wait, since no route leads to the goal".to_owned()
                };
                Decision { choice, reason, options: Planner::ALL.into_iter().filter_map(risk_of).collect() }
            });
        }
        journey.map_or(Leg::CutOff(mind.clock.tick + ticks(RETRY_S)), |journey| {
            Leg::Following(journey, Follower::default())
        })
    }
}

/// Hangs back behind a body that is going the same way, and goes round one that is not.
fn among_others(stride: Stride, heading: DVec2, mind: Mind) -> Stride {
    const FOLLOWING_M: f64 = 1.8;
    const PASSING_M: f64 = 1.0;
    let offset_of = |contact: &Contact| {
        (contact.feet + contact.velocity_mps * seconds(mind.clock.tick - contact.seen_tick) - mind.body.motion.feet)
            .truncate()
    };
    let is_ahead = |contact: &&Contact| {
        let offset = offset_of(contact);
        contact.health > 0.0
            && mind.range_m(contact.feet) < FOLLOWING_M + 0.5
            && offset.dot(heading) > 0.0
            && heading.perp_dot(offset).abs() < ELBOW_ROOM_M + 0.05
    };
    let ahead = mind.percepts.contacts.iter().filter(|contact| contact.is_in_view).filter(is_ahead);
    let Some(other) = ahead.min_by(|a, b| offset_of(a).length().total_cmp(&offset_of(b).length())) else {
        return stride;
    };
    let (offset, its_mps, speed_mps) =
        (offset_of(other), other.velocity_mps.truncate().dot(heading), stride.wish_mps.length());
    let wish_mps = if its_mps > 0.6 * speed_mps {
        stride.wish_mps * (0.7 + 0.3 * offset.length() / FOLLOWING_M).min(1.0)
    } else if offset.length() < PASSING_M {
        let aside = offset.normalize_or(heading).perp() * if heading.perp_dot(offset) < -0.02 { 1.0 } else { -1.0 };
        (aside + heading * 0.5).normalize_or_zero() * speed_mps
    } else {
        stride.wish_mps
    };
    Stride { wish_mps, jump: false, ..stride }
}

/// Two who hold each other up step back for random times, so that one of them goes first.
fn after_being_held_up(mind: Mind) -> Leg {
    let in_the_way =
        mind.percepts.contacts.iter().find(|contact| {
            contact.is_in_view && contact.health > 0.0 && mind.range_m(contact.feet) < ELBOW_ROOM_M + 0.2
        });
    let Some(other) = in_the_way else { return Leg::Unplanned("it lost its route") };
    let mut rng = mind.clock.stream("give way", mind.id);
    let away = (mind.body.motion.feet - other.feet).truncate().normalize_or(DVec2::X);
    Leg::GivingWay(
        DVec2::from_angle(rng.random_range(-1.2..1.2)).rotate(away),
        mind.clock.tick + ticks(rng.random_range(0.2..1.2)),
    )
}

impl Traveller {
    /// Starts on a journey that is already planned.
    pub fn on(journey: Journey, goal: Place) -> Self {
        Self(Some((goal, Leg::Following(journey, Follower::default()))))
    }

    pub fn replan(&mut self, reason: &'static str) {
        if let Some((_, leg)) = &mut self.0 {
            *leg = Leg::Unplanned(reason);
        }
    }

    /// In the middle of a jump, a ladder or a ride, where stopping would end badly.
    pub fn is_committed(&self) -> bool {
        matches!(&self.0, Some((_, Leg::Following(_, follower))) if follower.is_under_way())
    }

    /// Sets the command's movement for this tick, in the gait that the command has.
    pub fn go(&mut self, way: &Way, mind: Mind, journal: &mut Journal, command: &mut Command) -> Travel {
        let is_committed = self.is_committed();
        self.0.take_if(|(goal, _)| *goal != way.goal && !is_committed);
        let (_, leg) = self.0.get_or_insert((way.goal, Leg::Unplanned("it has a new goal")));
        let (motion, tick) = (&mind.body.motion, mind.clock.tick);
        match *leg {
            Leg::Unplanned(reason) if motion.footing == Footing::Floor => *leg = way.plan(reason, mind, journal),
            Leg::CutOff(retry_tick) if tick >= retry_tick => *leg = way.plan("it found no route before", mind, journal),
            Leg::GivingWay(_, until_tick) if tick >= until_tick => *leg = Leg::Unplanned("it gave way"),
            _ => {}
        }
        let stride = loop {
            match leg {
                Leg::Following(journey, follower) => {
                    match follower.steer(
                        journey.route(),
                        motion,
                        way.pace_mps,
                        !journey.is_planned_to_goal(),
                        &|mover| mind.outlook.shift(mover),
                    ) {
                        Progress::Going(stride) => {
                            break follower
                                .heading(journey.route())
                                .map_or(stride, |heading| among_others(stride, heading, mind));
                        }
                        Progress::Lost => *leg = after_being_held_up(mind),
                        Progress::Arrived if journey.is_planned_to_goal() => *leg = Leg::Arrived,
                        Progress::Arrived => journey.extend(&way.risk),
                    }
                }
                Leg::GivingWay(aside, _) => {
                    break Stride { wish_mps: *aside * 2.0, minds_edges: true, ..Stride::default() };
                }
                Leg::Unplanned(_) => break Stride::default(),
                Leg::CutOff(_) => return Travel::NoRoute,
                Leg::Arrived => return Travel::Arrived,
            }
        };
        if stride.wish_mps.length() > command.gait.speed_mps() + 0.01 {
            command.gait = Gait::Run;
        }
        if stride.crouches && command.posture == Posture::Stand {
            command.posture = Posture::Kneel;
        }
        command.movement = stride.wish_mps / command.gait.speed_mps();
        (command.jump, command.mind_edges) = (stride.jump, stride.minds_edges);
        Travel::Going
    }
}
