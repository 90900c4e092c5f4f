//! What a user's own planner is given, and gives back.

use defilade_formats::Result;
use defilade_formats::document::point_text;
use defilade_nav::mesh::Place;
use defilade_nav::path::{Route, Via};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::planning::{Risk, Stage, Threat};

/// A way must begin and end this near the start and the goal, so that one made for another case is noticed.
const ENDS_M: f64 = 2.0;
const MAX_PAUSED_S: f64 = 600.0;
const MAX_STEPS: usize = 10_000;

/// A planner of your own, to be tried on the same cases and seeds as the built-in ones.
pub trait Planner: Sync {
    /// The way from the start to the goal, both included.
    ///
    /// The runner goes straight from step to step, or by the shortest route where something is in the way.
    fn plan(&self, case: &Case) -> Result<Vec<Step>>;

    /// Whether it can change while the program stays the same, as a script can.
    ///
    /// A resumed study then plans its finished cases again, and refuses to go on if a route differs.
    fn may_change(&self) -> bool {
        false
    }
}

/// One journey to plan.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Case<'a> {
    /// Counts from 0.
    pub number: u64,
    /// Which of the study's conditions it is under, from 0.
    pub condition: usize,
    /// The map.
    pub stage: &'a Stage,
    /// Where the runner starts.
    pub start: Place,
    /// Where it is to go.
    pub goal: Place,
    /// The enemies.
    pub threats: &'a [Threat],
    /// Their danger, with the study's settings.
    pub risk: Risk<'a>,
}

/// A point of a way.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The feet, in metres.
    pub feet: DVec3,
    /// Whether to crouch on the way to it.
    pub crouches: bool,
    /// How long to stand still there, up to a minute.
    pub pause_s: f64,
}

impl From<DVec3> for Step {
    fn from(feet: DVec3) -> Self {
        Self { feet, crouches: false, pause_s: 0.0 }
    }
}

/// The index of a step, and what is wrong with it.
pub(super) type Fault = (usize, String);

fn snapped(stage: &Stage, steps: &[Step]) -> std::result::Result<Vec<Via>, Fault> {
    let snap = |(index, &Step { feet, crouches, pause_s }): (usize, &Step)| {
        if !Via::PAUSES_S.contains(&pause_s) {
            return Err((index, format!("a pause is from 0 to {} s, and this is {pause_s}", Via::PAUSES_S.end())));
        }
        let place = Some(feet).filter(|feet| feet.is_finite()).and_then(|feet| stage.snap(feet));
        place.map(|place| Via { place, crouches, pause_s }).ok_or_else(|| {
            let why = if feet.is_finite() { stage.why_no_place(feet) } else { "is not a number" };
            (index, format!("the point {} {why}", point_text(feet)))
        })
    };
    steps.iter().enumerate().map(snap).collect()
}

pub(super) fn route_by(stage: &Stage, [start, goal]: [Place; 2], steps: &[Step]) -> std::result::Result<Route, Fault> {
    let places = snapped(stage, steps)?.into_iter().chain([goal.into()]);
    stage.nav.route_by(start, places).map_err(|index| match steps.get(index) {
        Some(step) => (index, format!("no way leads to {} from the point before", point_text(step.feet))),
        None => (index.saturating_sub(1), "no way leads from the last point to the goal".to_owned()),
    })
}

impl Case<'_> {
    /// The route that a runner would take by these steps, to ask [`Risk`] about; `None` if there is none.
    pub fn route_by(&self, steps: &[Step]) -> Option<Route> {
        route_by(self.stage, [self.start, self.goal], steps).ok()
    }

    /// The steps, put on the floor.
    pub(super) fn checked(&self, steps: &[Step]) -> std::result::Result<Vec<Step>, Fault> {
        if !(2..=MAX_STEPS).contains(&steps.len()) {
            return Err((0, format!("a route has from 2 to {MAX_STEPS} points, and this has {}", steps.len())));
        }
        let places = snapped(self.stage, steps)?;
        if steps.iter().map(|step| step.pause_s).sum::<f64>() > MAX_PAUSED_S {
            return Err((0, format!("the route's pauses come to more than the limit of {MAX_PAUSED_S} s")));
        }
        for (index, name, end) in [(0, "start", self.start), (steps.len() - 1, "goal", self.goal)] {
            if places[index].place.feet.distance(end.feet) > ENDS_M {
                let [given, wanted] = [steps[index].feet, end.feet].map(point_text);
                return Err((index, format!("the {name} of case {} is {wanted}, not {given}", self.number)));
            }
        }
        let steps: Vec<Step> = places
            .iter()
            .map(|&Via { place, crouches, pause_s }| Step { feet: place.feet, crouches, pause_s })
            .collect();
        route_by(self.stage, [self.start, self.goal], &steps).map(|_| steps)
    }
}
