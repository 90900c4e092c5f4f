//! The thesis's hit probability: at a point, and totalled over checkpoints (sections 5.6 to 5.10).

use std::ops::RangeInclusive;
use std::sync::Arc;

use defilade_formats::Result;
use defilade_formats::error::check_range;
use defilade_nav::mesh::{NavMesh, Place};
use defilade_nav::path::Route;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::visibility::Screens;
use super::{Ground, Situation, Stage};
use crate::combat::Weapon;
use crate::combat::silhouette::Silhouette;

/// The thesis takes a moving body to be hit this share as often as one that stands still.
const DYNAMIC_RATIO: f64 = 0.25;

/// An enemy whose place and weapon the planner knows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Threat {
    /// Where it stands.
    pub feet: DVec3,
    /// What it shoots with.
    pub weapon: Arc<Weapon>,
}

/// How risk is measured and how much it matters.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RiskSettings {
    /// The thesis's RiskVsTime: a stretch on which a hit is certain costs `1 + risk_vs_time` times its length.
    pub risk_vs_time: f64,
    /// The distance between checkpoints; at least 0.01.
    pub checkpoint_m: f64,
    /// The spacing of the Grid planner's points; at least 0.1.
    pub grid_m: f64,
    /// How many changes the `optimal` planner tries on a route that is still dangerous. Each costs a forecast.
    /// At 0 it does not consult the forecast at all.
    pub refinements: u32,
}

impl Default for RiskSettings {
    fn default() -> Self {
        Self { risk_vs_time: 10.0, checkpoint_m: 1.0, grid_m: 1.0, refinements: 400 }
    }
}

impl RiskSettings {
    pub(crate) const RISKS: RangeInclusive<f64> = 0.0..=1e6;
    pub(crate) const CHECKPOINTS_M: RangeInclusive<f64> = 0.01..=1000.0;
    pub(crate) const GRIDS_M: RangeInclusive<f64> = 0.1..=1000.0;
    pub(crate) const REFINEMENTS: RangeInclusive<u32> = 0..=10_000;

    /// Refuses a setting that is out of its range.
    pub(crate) fn checked(self) -> Result<Self> {
        Ok(Self {
            risk_vs_time: check_range("risk", self.risk_vs_time, Self::RISKS)?,
            checkpoint_m: check_range("checkpoint_m", self.checkpoint_m, Self::CHECKPOINTS_M)?,
            grid_m: check_range("grid_m", self.grid_m, Self::GRIDS_M)?,
            refinements: check_range("refinements", self.refinements, Self::REFINEMENTS)?,
        })
    }
}

/// A point of a route at which risk is measured.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Checkpoint {
    /// The place of the feet.
    pub at: DVec3,
    /// The chance of being hit there by any enemy.
    pub hit_probability: f64,
}

/// The danger that some enemies pose on a stage.
#[derive(Debug, Clone, Copy)]
pub struct Risk<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) threats: &'a [Threat],
    pub(crate) settings: RiskSettings,
    situation: &'a Situation,
    /// As obstacles have left it, if there are any.
    pub(crate) ground: Option<&'a Ground>,
    /// What routes are planned on. Props alone leave it as it was built, since a body kicks them aside.
    pub(super) nav: &'a NavMesh,
    /// Given for a civilian, whose ground is the pavement.
    pub(crate) crowding: Option<&'a super::Crowding>,
}

/// The chance that at least one of some independent things happens.
pub(super) fn any_of(chances: impl IntoIterator<Item = f64>) -> f64 {
    1.0 - chances.into_iter().map(|chance| 1.0 - chance).product::<f64>()
}

/// Points every `spacing_m` from the start of some stretches, and their end.
fn spaced(stretches: impl Iterator<Item = (DVec3, DVec3, f64)>, start: DVec3, spacing_m: f64) -> Vec<DVec3> {
    let (mut points, mut passed_m, mut end) = (vec![start], 0.0, start);
    for (from, to, length_m) in stretches {
        while points.len() as f64 * spacing_m < passed_m + length_m - 1e-6 {
            points.push(from.lerp(to, ((points.len() as f64 * spacing_m - passed_m) / length_m).max(0.0)));
        }
        (passed_m, end) = (passed_m + length_m, to);
    }
    if passed_m > 0.0 {
        points.push(end);
    }
    points
}

impl<'a> Risk<'a> {
    /// Settings below their least values are raised to them.
    pub fn new(stage: &'a Stage, threats: &'a [Threat], settings: RiskSettings) -> Self {
        let settings = RiskSettings {
            risk_vs_time: settings.risk_vs_time.max(0.0),
            checkpoint_m: settings.checkpoint_m.max(*RiskSettings::CHECKPOINTS_M.start()),
            grid_m: settings.grid_m.max(*RiskSettings::GRIDS_M.start()),
            ..settings
        };
        static PLAIN: Situation = Situation { roamers: Vec::new(), smoke: Vec::new(), open_doors: Vec::new() };
        Self { stage, threats, settings, situation: &PLAIN, ground: None, nav: &stage.nav, crowding: None }
    }

    /// The same with roaming enemies, smoke or open doors as well.
    pub fn in_situation(self, situation: &'a Situation) -> Self {
        Self { situation, ..self }
    }

    pub(crate) fn on(self, ground: Option<&'a Ground>) -> Self {
        let obstructed = ground.filter(|ground| ground.is_obstructed());
        Self { ground, nav: obstructed.map_or(&self.stage.nav, |ground| &ground.nav), ..self }
    }

    /// Whether obstacles have cut the mesh on which routes are planned.
    pub(super) fn is_obstructed(&self) -> bool {
        !std::ptr::eq(self.nav, &self.stage.nav)
    }

    /// Whether there is anybody to keep out of the sight of.
    pub(crate) fn is_wary(&self) -> bool {
        self.enemies().next().is_some() && self.settings.risk_vs_time > 0.0
    }

    /// A route's ends, each beside any obstacle that covers it; `None` if obstacles leave no way between them.
    pub(super) fn free_ends(&self, start: Place, goal: Place) -> Option<[Place; 2]> {
        // The regions tell at once what a search of the areas would find only by exhausting them.
        if self.is_obstructed() {
            self.ground().rough_route(start, goal, None)?;
        }
        Some([self.nav.free_place(start)?, self.nav.free_place(goal)?])
    }

    pub(super) fn ground(&self) -> &'a Ground {
        self.ground.unwrap_or_else(|| self.stage.ground())
    }

    /// The eyes of an enemy. One who is said to be where an obstacle stands has stepped aside, as it does in a match.
    pub(super) fn eye_of(&self, feet: DVec3) -> DVec3 {
        let is_covered = self.is_obstructed() && self.ground().holes_since(0).any(|it| it.is_firm && it.holds(feet));
        let beside = is_covered.then(|| self.nav.free_place(self.stage.snap(feet)?)).flatten();
        self.stage.eye_at(beside.map_or(feet, |place| place.feet))
    }

    /// Each enemy's weapon, and where it may be with what chance.
    pub(crate) fn enemies(&self) -> impl Iterator<Item = (&'a Weapon, Vec<(DVec3, f64)>)> + use<'a> {
        let posted = self.threats.iter().map(|threat| (&*threat.weapon, vec![(threat.feet, 1.0)]));
        posted.chain(self.situation.roamers.iter().map(|roamer| (&*roamer.weapon, roamer.places.clone())))
    }

    pub(super) fn screens(&self) -> Screens<'a> {
        let Situation { smoke, open_doors, .. } = self.situation;
        Screens {
            level: &self.stage.level,
            visibility: self.ground.map_or_else(|| self.stage.visibility(), |it| it.visibility(&self.stage.level)),
            smoke,
            open_doors,
            passing: None,
            time_s: 0.0,
        }
    }

    /// The chance that a moving body is hit at one checkpoint.
    pub fn at(&self, feet: DVec3) -> f64 {
        // What is in view takes long to work out for a map, and with no enemy does not matter.
        if self.threats.is_empty() && self.situation.roamers.is_empty() {
            return 0.0;
        }
        let (body, screens) = (Silhouette::standing(feet), self.screens());
        let chance = |feet: DVec3, weapon: &Weapon| {
            let (eye, mut suspect) = (self.eye_of(feet), None);
            let (target, _) = body.marks(eye).into_iter().find(|&(mark, _)| {
                !screens.is_walled(eye, mark, &mut suspect)
                    && (!screens.visibility.has_glazing
                        || screens.lets_through(eye, mark, weapon.penetration_m, &mut None))
            })?;
            Some(DYNAMIC_RATIO * weapon.static_hit_probability(eye.distance(target)))
        };
        let roaming = self.situation.roamers.iter().map(|roamer| {
            roamer.places.iter().filter_map(|&(feet, share)| Some(share * chance(feet, &roamer.weapon)?)).sum()
        });
        any_of(self.threats.iter().filter_map(|threat| chance(threat.feet, &threat.weapon)).chain(roaming))
    }

    /// The checkpoints of a route, its start and goal among them.
    pub fn checkpoints(&self, route: &Route) -> Vec<Checkpoint> {
        let points = spaced(route.stretches(), route.points().next().unwrap_or_default(), self.settings.checkpoint_m);
        points.into_iter().map(|at| Checkpoint { at, hit_probability: self.at(at) }).collect()
    }

    /// The chance of being hit at any checkpoint of a route.
    pub fn along(&self, route: &Route) -> f64 {
        any_of(self.checkpoints(route).iter().map(|checkpoint| checkpoint.hit_probability))
    }

    /// The factor by which a hit probability lengthens a stretch.
    pub(super) fn meta_weight(&self, hit_probability: f64) -> f64 {
        hit_probability * self.settings.risk_vs_time + 1.0
    }

    /// The length of a line through `points`, times its meta-weight.
    pub(super) fn weight(&self, points: &[DVec3], spacing_m: f64) -> f64 {
        let length_m: f64 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        if self.settings.risk_vs_time == 0.0 {
            return length_m;
        }
        length_m * self.meta_weight(self.along_line(points, spacing_m))
    }

    pub(super) fn along_line(&self, points: &[DVec3], spacing_m: f64) -> f64 {
        let stretches = points.windows(2).map(|pair| (pair[0], pair[1], pair[0].distance(pair[1])));
        any_of(spaced(stretches, points[0], spacing_m).into_iter().map(|point| self.at(point)))
    }
}
