//! Getting to a place: planning, following the route, giving way to others, and planning again.

use defilade_nav::agent::body::ELBOW_ROOM_M;
use defilade_nav::agent::controller::{Footing, Stride};
use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::clock::{seconds, ticks};
use defilade_nav::mesh::Place;
use defilade_nav::path::{Follower, Progress};
use defilade_nav::search::stats;
use glam::DVec2;
use rand::RngExt;
use serde::Serialize;

use crate::ai::journal::Decision;
use crate::ai::{CrowdSteering, Journal, Mind};
use crate::planning::{Invalidation, PathCorridor, Planner, Risk, RiskSettings};
use crate::world::{Command, Contact, Medium, Speech};

const RETRY_S: f64 = 0.5;
const NO_WAY_LEFT: &str = "No way is left to my goal.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MoveStatus {
    Going,
    Arrived,
    NoRoute,
}

#[derive(Debug, Clone, Serialize)]
enum Leg {
    /// To plan as soon as it can, for this reason.
    Unplanned(&'static str),
    Following(Box<Underway>),
    /// Stepping this way, until this tick.
    GivingWay(DVec2, u64),
    /// To try again at this tick.
    CutOff(u64),
    /// On this revision of the ground; perhaps only beside an obstacle that covers the goal.
    Arrived(u32),
}

#[derive(Debug, Clone, Serialize)]
struct Underway {
    corridor: PathCorridor,
    follower: Follower,
    crowd_steering: CrowdSteering,
}

impl From<PathCorridor> for Leg {
    fn from(corridor: PathCorridor) -> Self {
        Self::Following(Box::new(Underway {
            corridor,
            follower: Follower::default(),
            crowd_steering: CrowdSteering::default(),
        }))
    }
}

fn revision(mind: Mind) -> u32 {
    mind.world_query.ground().map_or(0, |ground| ground.revision)
}

fn counted<T>(mind: Mind, work: impl FnOnce() -> T) -> T {
    let (result, steps) = stats::counted(work);
    mind.crowd_state.borrow_mut().soldiers_steps += steps;
    result
}

impl Underway {
    /// Plans again only the legs, if the rough route still holds. Tells whether it could.
    fn resume(&mut self, mind: Mind) -> bool {
        (self.follower, self.crowd_steering) = Default::default();
        let here =
            mind.world_query.stage.snap(mind.body.motion.feet).filter(|_| mind.body.motion.footing == Footing::Floor);
        here.is_some_and(|here| self.corridor.resume_from(here))
    }

    fn extend(&mut self, way: &MoveRequest, mind: Mind) -> Result<(), Leg> {
        let (last, end) = (self.corridor.route().points().len() - 1, self.corridor.route().end().feet);
        let is_open = counted(mind, || self.corridor.extend(&way.risk.on(mind.world_query.ground())));
        // What goes straight on moves the last waypoint, which the body has then not passed after all.
        if self.follower.passed() == last
            && self.corridor.route().points().nth(last).is_some_and(|now| now.distance(end) > 1e-3)
        {
            self.follower = Follower::having_passed(last.saturating_sub(1));
        }
        is_open.then_some(()).ok_or(Leg::Unplanned("its way is barred"))
    }

    /// The error is what to do instead.
    fn stride(&mut self, way: &MoveRequest, mind: Mind) -> Result<Stride, Leg> {
        let passed = || self.crowd_steering.passed().unwrap_or(self.follower.passed());
        let ground = mind.world_query.ground().filter(|_| !self.follower.is_under_way());
        if way.seeks_cover() && ground.is_some_and(|ground| self.corridor.predates_obstacles_of(ground)) {
            return Err(Leg::Unplanned("an obstacle has changed what its enemies see"));
        }
        match ground.and_then(|ground| self.corridor.invalidation_by(ground, passed)) {
            Some(Invalidation::Leg) if self.resume(mind) => {}
            Some(Invalidation::Leg) => return Err(Leg::Unplanned("an obstacle lies across its route")),
            Some(Invalidation::RoughRoute) => return Err(Leg::Unplanned("a region on its way has changed")),
            None => {}
        }
        while self.crowd_steering.needs_more_of(self.corridor.route()) && !self.corridor.is_planned_to_goal() {
            self.extend(way, mind)?;
        }
        loop {
            let Self { corridor, follower, crowd_steering } = self;
            let (route, shifts) = (corridor.route(), |mover| mind.world_query.shift(mover));
            match crowd_steering.steer(route, follower, way.pace_mps, mind) {
                Some(Progress::Going(stride)) => return Ok(stride),
                Some(_) => return self.resume(mind).then(Stride::default).ok_or(Leg::Unplanned("it lost its route")),
                None => {}
            }
            match follower.steer(route, &mind.body.motion, way.pace_mps, !corridor.is_planned_to_goal(), &shifts) {
                Progress::Going(stride) => {
                    return Ok(follower.heading(route).map_or(stride, |heading| among_others(stride, heading, mind)));
                }
                Progress::Lost => return Err(after_being_held_up(mind)),
                Progress::Arrived if corridor.is_planned_to_goal() => return Err(Leg::Arrived(revision(mind))),
                Progress::Arrived => self.extend(way, mind)?,
            }
        }
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct NavAgent {
    trip: Option<(Place, Leg)>,
    /// It has said that no way is left, and has found none since.
    has_told: bool,
}

/// Where to go, and how.
pub struct MoveRequest<'a> {
    pub goal: Place,
    /// Places to go by on the way.
    pub by: &'a [Place],
    pub planner: Planner,
    pub risk: Risk<'a>,
    pub pace_mps: f64,
    /// Whether the journal sets its route beside the other planners'.
    pub is_weighed: bool,
}

impl<'a> MoveRequest<'a> {
    pub fn shortest(goal: Place, mind: Mind<'a>, pace_mps: f64) -> Self {
        Self {
            goal,
            by: &[],
            planner: Planner::Shortest,
            risk: Risk::new(mind.world_query.stage, &[], RiskSettings::default()),
            pace_mps,
            is_weighed: false,
        }
    }

    fn seeks_cover(&self) -> bool {
        !matches!(self.planner, Planner::Shortest | Planner::Flat) && self.risk.is_wary()
    }

    /// Whether it is obstacles, and not the level, that leave no way.
    fn is_barred(&self, mind: Mind) -> bool {
        let nav = &mind.world_query.stage.nav;
        let here = mind.world_query.ground().and_then(|_| nav.snap(mind.body.motion.feet));
        here.is_some_and(|here| nav.reaches(here.area, self.goal.area))
    }

    fn plan(&self, reason: &'static str, mind: Mind, journal: &mut Journal) -> Leg {
        let (Self { goal, planner, .. }, risk) = (self, &self.risk.on(mind.world_query.ground()));
        let start = risk.stage.snap(mind.body.motion.feet);
        let corridor = start.and_then(|start| {
            counted(mind, || {
                PathCorridor::by(risk, start, self.by, *goal)
                    .or_else(|| PathCorridor::begin(*planner, risk, start, *goal))
            })
        });
        if corridor.is_none() || self.is_weighed {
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
                let choice = if corridor.is_some() {
                    format!("take the {planner} route")
                } else {
                    "wait, since no route leads to the goal".to_owned()
                };
                Decision { choice, reason, options: planner.rivals().filter_map(risk_of).collect() }
            });
        }
        corridor.map_or(Leg::CutOff(mind.clock.tick + ticks(RETRY_S)), Leg::from)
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

impl NavAgent {
    /// Starts on a journey that is already planned.
    pub fn on(corridor: PathCorridor, goal: Place) -> Self {
        Self { trip: Some((goal, corridor.into())), has_told: false }
    }

    pub fn replan(&mut self, reason: &'static str) {
        if let Some((_, leg)) = &mut self.trip {
            *leg = Leg::Unplanned(reason);
        }
    }

    /// The rest of what it has planned, a point to each `step_m`.
    pub fn way_ahead(&self, step_m: f64) -> impl Iterator<Item = glam::DVec3> + '_ {
        let underway =
            self.trip.iter().filter_map(|(_, leg)| if let Leg::Following(it) = leg { Some(it) } else { None });
        underway.flat_map(move |it| {
            it.corridor.route().samples_after(it.crowd_steering.passed().unwrap_or(it.follower.passed()), step_m)
        })
    }

    /// In the middle of a jump, a ladder or a ride, or on a lift, where stopping would end badly.
    pub fn is_committed(&self) -> bool {
        matches!(&self.trip, Some((_, Leg::Following(it))) if it.follower.is_under_way() || it.crowd_steering.is_in_shaft)
    }

    /// It stands in line for a lift or a ladder.
    pub fn is_queueing(&self) -> bool {
        matches!(&self.trip, Some((_, Leg::Following(underway))) if underway.crowd_steering.is_queueing())
    }

    /// Sets the command's movement for this tick, in the gait that the command has.
    pub fn go(&mut self, way: &MoveRequest, mind: Mind, journal: &mut Journal, command: &mut Command) -> MoveStatus {
        let is_committed = self.is_committed();
        self.trip.take_if(|(goal, _)| *goal != way.goal && !is_committed);
        let (_, leg) = self.trip.get_or_insert((way.goal, Leg::Unplanned("it has a new goal")));
        let (motion, tick) = (&mind.body.motion, mind.clock.tick);
        match *leg {
            Leg::Unplanned(reason) if motion.footing == Footing::Floor => {
                *leg = way.plan(reason, mind, journal);
                if matches!(leg, Leg::CutOff(_)) && way.is_barred(mind) && !std::mem::replace(&mut self.has_told, true)
                {
                    command.say = Some(Speech { phrase: NO_WAY_LEFT.into(), to: None, medium: Medium::Radio });
                }
            }
            Leg::CutOff(retry_tick) if tick >= retry_tick => *leg = way.plan("it found no route before", mind, journal),
            Leg::Arrived(then)
                if then != revision(mind) && mind.range_m(way.goal.feet) > defilade_nav::path::ARRIVED_M =>
            {
                *leg = Leg::Unplanned("its goal may be free now")
            }
            Leg::GivingWay(_, until_tick) if tick >= until_tick => *leg = Leg::Unplanned("it gave way"),
            _ => {}
        }
        self.has_told &= !matches!(leg, Leg::Following(_));
        let stride = loop {
            match leg {
                Leg::Following(underway) => match underway.stride(way, mind) {
                    Ok(stride) => break stride,
                    Err(next) => *leg = next,
                },
                Leg::GivingWay(aside, _) => {
                    break Stride { wish_mps: *aside * 2.0, minds_edges: true, ..Stride::default() };
                }
                Leg::Unplanned(_) => break Stride::default(),
                Leg::CutOff(_) => return MoveStatus::NoRoute,
                Leg::Arrived(_) => return MoveStatus::Arrived,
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
        MoveStatus::Going
    }
}
