//! Where an enemy is expected to go, and when it will be there.

use std::sync::Arc;

use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::ai::{Foe, Knowledge, ground_by};
use crate::planning::{Planner, Risk, RiskSettings, Stage};

pub const STEP_M: f64 = 2.5;
const MAX_STEPS: usize = 160;

/// The way that an enemy is said to take, a point to each step.
#[derive(Debug, Clone, Serialize)]
pub struct Itinerary {
    points: Arc<[DVec3]>,
    /// A round goes on from here after its last point.
    again_from: usize,
    pub pace_mps: f64,
}

impl Itinerary {
    /// Two or more stops make a round.
    pub fn by(stage: &Stage, start: Place, stops: &[Place], pace_mps: f64) -> Option<Self> {
        let (nav, (&first, rest)) = (&stage.nav, stops.split_first()?);
        let route =
            Planner::for_distance(start, first).plan(&Risk::new(stage, &[], RiskSettings::default()), start, first)?;
        let mut points: Vec<DVec3> = route.samples(STEP_M).collect();
        let again_from = points.len();
        if !rest.is_empty() {
            points.extend(
                nav.route_by(first, rest.iter().chain([&first]).map(|&stop| stop.into())).ok()?.samples(STEP_M),
            );
        }
        Some(Self { points: points.into(), again_from, pace_mps })
    }

    #[cfg(feature = "view")]
    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    pub fn end(&self) -> Option<DVec3> {
        self.points.last().copied()
    }

    /// `None` for one who has left it.
    fn onward(&self, foe: &Foe) -> Option<impl Iterator<Item = DVec3> + '_> {
        let off_m = |step: usize| {
            let way = self.points.get(step + 1).map_or(DVec3::ZERO, |next| *next - self.points[step]);
            self.points[step].distance(foe.feet) + STEP_M * f64::from(foe.velocity_mps.dot(way.truncate()) < 0.0)
        };
        let nearest = || (0..self.points.len()).min_by_key(|&step| off_m(step).to_bits());
        let step = if foe.is_briefed { 0 } else { nearest().filter(|&step| off_m(step) < 3.0 * STEP_M)? };
        Some(self.points[step..].iter().chain(self.points[self.again_from..].iter().cycle()).copied())
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub feet: DVec3,
    pub velocity_mps: DVec2,
    /// From now.
    pub in_s: f64,
}

pub struct Prediction(pub Vec<Step>);

impl Prediction {
    /// By its itinerary, or else straight on.
    pub fn of(foe: &Foe, knowledge: &Knowledge) -> Option<Self> {
        const STRAIGHT_ON_STEPS: usize = 16;
        let gone_s = knowledge.since_s(foe.tick);
        if let Some((onward, pace_mps)) = foe.itinerary.as_ref().and_then(|it| Some((it.onward(foe)?, it.pace_mps))) {
            return Some(Self::along(onward, pace_mps, gone_s));
        }
        let (nav, (heading, pace_mps)) = (knowledge.nav(), foe.velocity_mps.normalize_and_length());
        let next = |&place: &Place| {
            Some(nav.slide(place, heading * STEP_M, |_| true)).filter(|it| it.feet.distance(place.feet) > 0.8 * STEP_M)
        };
        let places = std::iter::successors(ground_by(knowledge.stage(), foe.feet), next).take(STRAIGHT_ON_STEPS);
        (pace_mps > 0.5).then(|| Self::along(places.map(|place| place.feet), pace_mps, gone_s))
    }

    fn along(points: impl Iterator<Item = DVec3>, pace_mps: f64, gone_s: f64) -> Self {
        let steps = points.scan(None, |last: &mut Option<Step>, feet| {
            let way = last.map_or(DVec3::ZERO, |last| feet - last.feet);
            let in_s = last.map_or(-gone_s, |last| last.in_s + way.length().max(0.1) / pace_mps);
            Some(*last.insert(Step { feet, velocity_mps: way.truncate().normalize_or_zero() * pace_mps, in_s }))
        });
        Self(steps.skip_while(|step| step.in_s < 0.0).take(MAX_STEPS).collect())
    }

    /// Where it should be in so long.
    pub fn in_s(&self, time_s: f64) -> Option<DVec3> {
        self.0.iter().find(|step| step.in_s >= time_s).map(|step| step.feet)
    }
}
