//! Where a soldier's orders send it next.

use std::sync::Arc;

use defilade_nav::clock::ticks;
use defilade_nav::collision::Mask;
use defilade_nav::mesh::{AreaId, Place};
use glam::DVec3;
use rand::RngExt;
use serde::Serialize;

use crate::ai::{Errand, Mind};
use crate::world::{BodyId, Goods, Item, ItemId, SoundKind};

/// A place has been visited once the body is this near it.
const VISITED_M: f64 = 1.5;
/// An escort keeps within this of its charge.
const ESCORT_M: f64 = 4.0;
/// One who is further above or below a goal is on the stairs to it, or on another storey.
const HEIGHT_TOLERANCE_M: f64 = 1.0;
/// A goal is given up for a fresher lead no more often than this.
const LEAD_EVERY_S: f64 = 4.0;

#[derive(Debug, Clone, Serialize)]
pub enum Duty {
    Hunt,
    Patrol(Errand),
    /// Be in a circle, where this many are needed.
    Occupy(Circle, usize),
    Escort {
        charge: BodyId,
        to: Circle,
        /// Where a captive is held, until it has been seen to be free.
        held_at: Option<Place>,
        /// The charge keeps behind its escorts, so waiting for it would never end.
        is_led: bool,
    },
    /// Get to a circle, behind the escort who is at this place, if there is one.
    BeEscorted(Circle, Option<Place>),
    /// Find items of this name, said to lie at these places, and perhaps bring them to a circle.
    Collect {
        name: Arc<str>,
        sites: Vec<Place>,
        to: Option<Circle>,
    },
}

/// The circle of an objective.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Circle {
    pub centre: Place,
    pub radius_m: f64,
}

impl Circle {
    /// The storeys above and below are not in it.
    pub fn contains(&self, feet: DVec3) -> bool {
        let offset = feet - self.centre.feet;
        offset.truncate().length() <= self.radius_m && offset.z.abs() <= 2.0
    }
}

/// What a duty asks for now.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Goal {
    pub place: Place,
    pub within_m: f64,
    /// It is to stay where it is for now, however far off the place is.
    pub waits: bool,
    pub reason: &'static str,
    pub fetch: Option<ItemId>,
}

impl Goal {
    pub fn fetching(item: &Item, mind: Mind, reason: &'static str) -> Option<Self> {
        Some(Self { fetch: Some(item.id), ..Self::near(mind.world_query.stage.snap(item.at)?, 0.5, reason) })
    }

    pub fn is_reached(&self, mind: Mind) -> bool {
        let height_m = (mind.body.motion.feet.z - self.place.feet.z).abs();
        self.waits || (mind.range_m(self.place.feet) <= self.within_m && height_m <= HEIGHT_TOLERANCE_M)
    }

    /// With a margin, so that a push from a neighbour does not move the soldier out of the circle.
    fn inside(circle: Circle, reason: &'static str) -> Self {
        Self::near(circle.centre, 0.7 * circle.radius_m, reason)
    }

    fn near(place: Place, within_m: f64, reason: &'static str) -> Self {
        Self { place, within_m, waits: false, reason, fetch: None }
    }
}

/// The search for an enemy, from the freshest lead.
#[derive(Debug, Clone, Default, Serialize)]
pub struct SearchProgress {
    /// Where the enemy is said to start; the last is tried first.
    unvisited: Vec<Place>,
    goal: Option<Goal>,
    /// Leads older than this have been followed.
    lead_tick: u64,
}

impl SearchProgress {
    pub fn from(unvisited: Vec<Place>) -> Self {
        Self { unvisited, ..Self::default() }
    }

    fn lead(&self, mind: Mind) -> Option<Goal> {
        let stage = mind.world_query.stage;
        let seen = mind.enemies().filter(|enemy| enemy.seen_tick > self.lead_tick).max_by_key(|enemy| enemy.seen_tick);
        let seen =
            seen.and_then(|enemy| Some(Goal::near(stage.snap(enemy.feet)?, VISITED_M, "an enemy was last seen there")));
        seen.or_else(|| {
            let mut shots =
                mind.percepts.sounds.iter().rev().filter(|sound| sound.kind == SoundKind::Shot && !sound.is_friendly);
            let place = shots.find_map(|shot| stage.snap(shot.position).filter(|_| shot.tick > self.lead_tick))?;
            Some(Goal::near(place, 2.0 * VISITED_M, "a shot was heard there"))
        })
    }

    fn goal(&mut self, mind: Mind, is_cut_off: bool) -> Option<Goal> {
        self.goal.take_if(|goal| is_cut_off || goal.is_reached(mind));
        if (self.goal.is_none() || mind.clock.tick >= self.lead_tick + ticks(LEAD_EVERY_S))
            && let Some(lead) = self.lead(mind)
        {
            (self.goal, self.lead_tick) = (Some(lead), mind.clock.tick);
        }
        self.goal = self
            .goal
            .or_else(|| Some(Goal::near(self.unvisited.pop()?, VISITED_M, "the enemy is said to start there")));
        self.goal = self.goal.or_else(|| Some(Goal::near(anywhere(mind)?, VISITED_M, "nothing is known of the enemy")));
        self.goal
    }
}

/// A random place from which the body can come back.
fn anywhere(mind: Mind) -> Option<Place> {
    const MIN_M2: f64 = 1.0;
    let (nav, mut rng) = (&mind.world_query.stage.nav, mind.clock.stream("roam", mind.id));
    let here = nav.snap(mind.body.motion.feet)?.area;
    let mut drawn = (0..8).map(|_| AreaId(rng.random_range(0..nav.graph().node_count() as u32)));
    let id =
        drawn.find(|&id| nav.area(id).outline.area_m2() > MIN_M2 && nav.reaches(id, here) && nav.reaches(here, id))?;
    Some(nav.place(id, nav.area(id).outline.centroid()))
}

impl Duty {
    /// Where it is done, if that is one place.
    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Hunt | Self::Patrol(_) => None,
            Self::Occupy(circle, _) | Self::BeEscorted(circle, _) => Some(circle.centre),
            Self::Escort { to, held_at, .. } => held_at.or(Some(to.centre)),
            Self::Collect { sites, to, .. } => sites.first().copied().or(to.map(|circle| circle.centre)),
        }
    }

    /// `current` is the goal that it gave before, and `is_cut_off` says that no route leads there.
    pub(super) fn goal(
        &mut self,
        mind: Mind,
        current: Option<Goal>,
        is_cut_off: bool,
        search: &mut SearchProgress,
    ) -> Option<Goal> {
        match self {
            Self::Hunt => search.goal(mind, is_cut_off),
            Self::Patrol(errand) => {
                if is_cut_off || mind.range_m(errand.goal().feet) <= VISITED_M {
                    errand.pass_on();
                }
                Some(Goal::near(errand.goal(), VISITED_M, "it is next on the patrol"))
            }
            Self::Occupy(circle, _) => Some(Goal::inside(*circle, "the objective is there")),
            Self::BeEscorted(to, escort) => Some(match *escort {
                Some(escort) if escort.feet.distance(to.centre.feet) > to.radius_m + 2.0 * ESCORT_M => {
                    let kept =
                        current.map(|goal| goal.place).filter(|last| last.feet.distance(escort.feet) < VISITED_M);
                    Goal::near(kept.unwrap_or(escort), 0.7 * ESCORT_M, "its escort is there")
                }
                _ => Goal::inside(*to, "the objective is there"),
            }),
            Self::Escort { charge, to: Circle { centre: to, radius_m }, held_at, is_led } => {
                let is_free = mind.percepts.contact(*charge).map(|charge| !charge.has_surrendered);
                // The other side of a wall is as near, and frees nobody.
                let is_open_to = |place: Place| {
                    mind.world_query.space().is_clear(mind.body.eye(), place.feet + DVec3::Z, Mask::SIGHT)
                };
                held_at.take_if(|it| is_free.unwrap_or_else(|| mind.range_m(it.feet) < VISITED_M && is_open_to(*it)));
                if let Some(place) = *held_at {
                    let within_m = if is_open_to(place) { 0.8 * VISITED_M } else { 0.0 };
                    return Some(Goal::near(place, within_m, "its charge is held there"));
                }
                // An escort that has run ahead waits; one that lags makes for the goal, and so catches up.
                let charge = mind.percepts.contact(*charge).filter(|charge| charge.health > 0.0);
                let is_ahead = charge.is_some_and(|it| mind.range_m(to.feet) < it.feet.distance(to.feet) - ESCORT_M);
                // Escorts who halted short of the objective would bar the way into it.
                let within_m = ESCORT_M.min(0.6 * *radius_m);
                Some(Goal { waits: is_ahead && !*is_led, ..Goal::near(*to, within_m, "its charge is bound there") })
            }
            Self::Collect { name, sites, to } => {
                if let Some(circle) = to.filter(|_| mind.body.kit.trophies.contains(name)) {
                    return Some(Goal::inside(circle, "it carries an objective item"));
                }
                let in_view = mind
                    .world_query
                    .items(mind.body, |item| matches!(&item.goods, Goods::Trophy(known) if known == name));
                let nearest =
                    in_view.min_by(|a, b| mind.range_m(a.at).total_cmp(&mind.range_m(b.at))).filter(|_| !is_cut_off);
                let fetch = nearest.and_then(|item| Goal::fetching(item, mind, "an objective item lies there"));
                let is_done = |place: &Place| {
                    mind.range_m(place.feet) <= VISITED_M
                        || (is_cut_off && current.is_some_and(|goal| goal.place == *place))
                };
                sites.retain(|site| !is_done(site));
                let site = sites.iter().min_by(|a, b| mind.range_m(a.feet).total_cmp(&mind.range_m(b.feet)));
                let kept = current
                    .filter(|goal| (goal.fetch.is_some() || sites.contains(&goal.place)) && !is_done(&goal.place));
                let site = site.map(|&site| Goal::near(site, 0.5, "an objective item is said to lie there"));
                kept.filter(|goal| goal.fetch.is_some())
                    .or(fetch)
                    .or(kept)
                    .or(site)
                    .or_else(|| search.goal(mind, is_cut_off))
            }
        }
    }
}
