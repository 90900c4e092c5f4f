//! A soldier follows its route exactly, but among friends or civilians it walks as they do.

use glam::DVec2;
use serde::Serialize;

use super::around::Around;
use super::walker::{Walk, Walker};
use crate::ai::Mind;
use crate::nav::{Follower, Progress, Route};
use crate::sim::Team;
use crate::soldier::locomotion::{Footing, Stride};

const COMPANY_M: f64 = 6.0;
const THINK_EVERY_TICKS: u64 = 3;
/// The route is followed exactly from this far before a jump, a low place, a pause or its end.
const EXACT_M: f64 = 0.6;
const LEAST_WALK_M: f64 = 2.0;

/// The walker, while there is one, and its last wish.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Company(Option<Box<(Walker, DVec2)>>);

fn has_company(mind: Mind) -> bool {
    let mut found = false;
    mind.outlook.throng.visit_beside(mind.id, mind.body.motion.feet, COMPANY_M, |other| {
        found |= other.team == mind.body.team || other.team == Team::CIVILIAN;
    });
    found
}

impl Company {
    pub fn passed(&self) -> Option<usize> {
        self.0.as_ref().map(|walking| walking.0.passed())
    }

    pub fn needs_more_of(&mut self, route: &Route) -> bool {
        self.0.as_deref_mut().is_some_and(|(walker, _)| {
            walker.catch_up(route);
            walker.needs_more_of(route)
        })
    }

    /// `None` while it is for the follower to steer.
    pub fn steer(&mut self, route: &Route, follower: &mut Follower, pace_mps: f64, mind: Mind) -> Option<Progress> {
        let (motion, tick) = (&mind.body.motion, mind.clock.tick);
        if (tick + u64::from(mind.id.0)).is_multiple_of(THINK_EVERY_TICKS) && motion.footing == Footing::Floor {
            let has_company = has_company(mind);
            if self.0.is_none() && has_company {
                let walker = Walker::new(route, follower.passed(), motion.feet, true, tick);
                self.0 = (walker.left_m() > LEAST_WALK_M).then(|| Box::new((walker, DVec2::ZERO)));
            }
            let (walker, wish_mps) = self.0.as_deref_mut()?;
            let nav = mind.outlook.ground().map_or(&mind.outlook.stage.nav, |ground| &ground.nav);
            let Some(place) = nav.snap(motion.feet).and_then(|place| nav.free_place(place)) else {
                return Some(Progress::Lost);
            };
            let around = Around::new(nav, mind.outlook.throng, mind.id, place, tick);
            match walker.walk(pace_mps, &around, &mut mind.street.borrow_mut()) {
                Walk::Going(velocity_mps) => *wish_mps = velocity_mps,
                Walk::Lost => return Some(Progress::Lost),
            }
            if walker.left_m() < EXACT_M || (!has_company && walker.is_in_line(place.feet)) {
                (*follower, self.0) = (Follower::having_passed(walker.passed()), None);
            }
        }
        self.0
            .as_ref()
            .map(|walking| Progress::Going(Stride { wish_mps: walking.1, minds_edges: true, ..Stride::default() }))
    }
}
