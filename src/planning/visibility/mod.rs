//! What an eye can see: worked out once for the level's brushes and obstacles, with doors and smoke laid over it when asked.

mod screens;
#[cfg(test)]
mod tests;
mod viewshed;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use defilade_nav::agent::body::BOX;
use defilade_nav::collision::{Bounds, Brush, Mask, Space};
use defilade_nav::level::Level;
use defilade_nav::mesh::{Filler, Hole, NavMesh};
use glam::DVec3;
pub use screens::{Cloud, OPAQUE_M, Screens, is_smoked};
pub use viewshed::Viewshed;

/// Each takes about half a megabyte.
const MAX_KEPT: usize = 64;
/// No point of a body that planners ask about is lower than this.
const LOWEST_MARK_M: f64 = 0.5;

/// What all viewsheds of a stage are made from, and those that were last made.
#[derive(Debug)]
pub struct Visibility {
    /// The level with nobody about, and so with its doors shut, and the obstacles and resting props.
    at_rest: Space,
    locked_doors: Vec<u32>,
    /// Whether anything stops bullets that does not stop sight.
    pub has_glazing: bool,
    /// For each area, the box that holds every body on it.
    headroom: Vec<Bounds>,
    recent: Mutex<VecDeque<Arc<Viewshed>>>,
}

impl Visibility {
    pub fn new<'a>(level: &Level, nav: &NavMesh, holes: impl Iterator<Item = &'a Hole> + Clone) -> Self {
        let mut at_rest = level.space.clone();
        at_rest.set_added(holes.clone().filter_map(Hole::brush).cloned().collect());
        let locked_doors =
            holes.filter_map(|hole| if let Filler::LockedDoor(id) = hole.filler { Some(id) } else { None });
        for mover in &level.movers {
            mover.brushes.clone().for_each(|brush| at_rest.shift(brush, mover.travel * mover.resting_shift()));
        }
        let headroom = nav
            .area_ids()
            .map(|id| nav.area(id).bounds())
            .map(|floor| Bounds { min: BOX.at(floor.min).min + DVec3::Z * LOWEST_MARK_M, max: BOX.at(floor.max).max });
        let is_glazing = |brush: &Brush| brush.mask.meets(Mask::BULLET) && !brush.mask.meets(Mask::SIGHT);
        let has_glazing = level.space.brushes().iter().any(is_glazing);
        Self {
            at_rest,
            has_glazing,
            locked_doors: locked_doors.collect(),
            headroom: headroom.collect(),
            recent: Mutex::default(),
        }
    }

    /// Enemies move less often than routes are planned, so the last few are kept.
    pub fn viewshed(&self, level: &Level, eye: DVec3) -> Arc<Viewshed> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = recent().iter().find(|known| known.eye() == eye) {
            return known.clone();
        }
        let made = Arc::new(Viewshed::new(eye, self, level));
        let mut recent = recent();
        recent.truncate(MAX_KEPT - 1);
        recent.push_front(made.clone());
        made
    }
}
