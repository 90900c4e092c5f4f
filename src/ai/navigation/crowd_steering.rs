//! How a fighter joins a crowd: among friends or civilians it walks as they do, and it queues for lifts and ladders.

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::agent::controller::{Footing, Stride};
use defilade_nav::crowd::{
    Chokepoint, CrowdFollower, MoveIntent, Neighbourhood, Precedence, Rank, TrafficAccess, Walk, low_places,
};
use defilade_nav::path::{Follower, Progress, Route};
use glam::DVec2;
use serde::Serialize;

use super::Yielding;
use super::queue::{QueuedLink, is_in_shaft};
use crate::ai::Mind;
use crate::world::Team;

const COMPANY_M: f64 = 6.0;
const THINK_EVERY_TICKS: u64 = 3;
/// The route is followed exactly from this far before a jump, a low place, a pause or its end.
const EXACT_M: f64 = 0.6;
const MIN_WALK_M: f64 = 2.0;

/// It takes its turn at a window or a crawlway from this far, or else waits there.
const LOW_TURN_M: f64 = 2.5;

#[derive(Debug, Clone, Default, Serialize)]
pub struct CrowdSteering {
    loose: Option<Box<CrowdFollower>>,
    /// What it last chose, while it is not for the follower to steer.
    wish_mps: Option<DVec2>,
    /// The low places at which it has the turn, as it found them on taking it.
    turn: Vec<Chokepoint>,
    /// The lift, ladder or leap at which it has the turn.
    link: Option<QueuedLink>,
    is_queueing: bool,
    pub is_in_shaft: bool,
}

fn has_company(mind: Mind) -> bool {
    let mut found = false;
    mind.world_query.proximity.visit_beside(mind.id, mind.body.motion.feet, COMPANY_M, |other| {
        found |= other.team == mind.body.team || other.team == Team::CIVILIAN;
    });
    found
}

/// The step aside that one who is going nowhere takes for somebody who must get past.
pub fn giving_way(mind: Mind, yielding: Yielding) -> Option<DVec2> {
    const PRESSED_M: f64 = 1.5;
    if yielding == Yielding::Never {
        return None;
    }
    let (nav, feet, tick) = (mind.world_query.nav(), mind.body.motion.feet, mind.clock.tick);
    let (traffic, mut is_pressed) = (&mut mind.crowd_state.borrow_mut().traffic, false);
    mind.world_query.proximity.visit_beside(mind.id, feet, PRESSED_M, |other| {
        is_pressed |= other.team == mind.body.team && traffic.is_pressing(other.id.0, tick);
    });
    let place = nav.free_place(is_pressed.then(|| nav.snap(feet))??)?;
    let rank =
        if yielding == Yielding::AtChokepoints { Rank::new(Precedence::Urgent, u32::MAX) } else { Rank::default() };
    let neighbourhood = Neighbourhood::new(nav, mind.world_query.proximity, mind.id, place, tick);
    Some(neighbourhood.settle(MoveIntent { rank, ..MoveIntent::default() }, RUN_MPS, traffic))
        .filter(|&step| step != DVec2::ZERO)
}

impl CrowdSteering {
    pub fn passed(&self) -> Option<usize> {
        self.loose.as_ref().map(|loose| loose.passed())
    }

    pub fn needs_more_of(&self, route: &Route) -> bool {
        self.loose.as_ref().is_some_and(|loose| loose.needs_more_of(route))
    }

    pub fn catch_up(&mut self, route: &Route) {
        self.loose.iter_mut().for_each(|loose| loose.catch_up(route));
    }

    /// One who is already in a low place goes on whoever has the turn.
    fn waits_to_stoop(&mut self, route: &Route, passed: usize, mind: Mind) -> bool {
        let (nav, tick, traffic) =
            (&mind.world_query.stage.nav, mind.clock.tick, &mut mind.crowd_state.borrow_mut().traffic);
        let ahead = low_places(nav, route, passed, mind.body.motion.feet, LOW_TURN_M);
        let is_within = || nav.snap(mind.body.motion.feet).is_some_and(|place| nav.area(place.area).flags.is_low);
        if ahead.is_empty() {
            self.turn.clear();
        } else if self.turn.is_empty() && !traffic.ask(&ahead, tick) && !is_within() {
            return true;
        } else if self.turn.is_empty() {
            self.turn = ahead;
        }
        traffic.hold(&self.turn, true, tick);
        false
    }

    pub fn is_queueing(&self) -> bool {
        self.is_queueing
    }

    fn waits_for_link(&mut self, route: &Route, passed: usize, mind: Mind) -> bool {
        let ask = |link: &QueuedLink| mind.crowd_state.borrow_mut().queues.ask(link, mind.id, mind.clock.tick);
        let Some(ahead) = QueuedLink::ahead(route, passed, mind) else {
            self.link = self.link.filter(|link| !link.is_cleared(mind) && ask(link));
            return false;
        };
        self.link = Some(ahead).filter(ask);
        (self.link.is_none() || ahead.awaits_platform(mind)) && !ahead.is_aboard(mind)
    }

    /// `None` if it is lost.
    fn think(
        &mut self,
        route: &Route,
        follower: &mut Follower,
        pace_mps: f64,
        delay_ticks: u64,
        mind: Mind,
    ) -> Option<()> {
        let (motion, tick, has_company) = (&mind.body.motion, mind.clock.tick, has_company(mind));
        let passed = self.passed().unwrap_or(follower.passed());
        self.is_queueing = self.waits_for_link(route, passed, mind);
        self.is_in_shaft = is_in_shaft(mind);
        let waits = (self.is_queueing || self.waits_to_stoop(route, passed, mind)) && !follower.is_under_way();
        if motion.footing != Footing::Floor {
            return Some(());
        }
        self.wish_mps = None;
        if !(has_company || waits || self.loose.is_some()) {
            return Some(());
        }
        let nav = mind.world_query.nav();
        let Some(place) = nav.snap(motion.feet).and_then(|place| nav.free_place(place)) else {
            return self.loose.is_none().then_some(());
        };
        let (neighbourhood, traffic) = (
            Neighbourhood::new(nav, mind.world_query.proximity, mind.id, place, tick),
            &mut mind.crowd_state.borrow_mut().traffic,
        );
        if waits {
            (*follower, self.loose) = (Follower::having_passed(passed), None);
            self.wish_mps = Some(neighbourhood.settle(MoveIntent::default(), pace_mps, traffic));
            return Some(());
        } else if self.loose.is_none() {
            let loose = CrowdFollower::new(route, passed, motion.feet, true, tick);
            self.loose = (loose.left_m() > MIN_WALK_M).then(|| Box::new(loose));
        }
        let Some(loose) = &mut self.loose else {
            // It keeps to its line, but still has others make way.
            let standing = if self.link.is_some() { Precedence::Passing } else { Precedence::Urgent };
            let (heading, rank) = (follower.bearing(route, motion).unwrap_or_default(), Rank::new(standing, 0));
            neighbourhood.settle(
                MoveIntent { heading, rank, reach_m: 1.2, ..MoveIntent::default() },
                pace_mps,
                traffic,
            );
            return Some(());
        };
        let Walk::Going(velocity_mps) = loose.walk(pace_mps, delay_ticks, &neighbourhood, traffic) else {
            return None;
        };
        if loose.left_m() < EXACT_M || (!has_company && loose.is_in_line(place.feet)) {
            (*follower, self.loose) = (Follower::having_passed(loose.passed()), None);
        } else {
            self.wish_mps = Some(velocity_mps);
        }
        Some(())
    }

    /// `None` while it is for the follower to steer.
    pub fn steer(
        &mut self,
        route: &Route,
        follower: &mut Follower,
        pace_mps: f64,
        delay_ticks: u64,
        mind: Mind,
    ) -> Option<Progress> {
        let is_due = mind.clock.is_due(mind.id, THINK_EVERY_TICKS);
        if is_due && self.think(route, follower, pace_mps, delay_ticks, mind).is_none() {
            return Some(Progress::Lost);
        }
        self.wish_mps.map(|wish_mps| Progress::Going(Stride { wish_mps, minds_edges: true, ..Stride::default() }))
    }
}
