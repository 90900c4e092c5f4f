//! The enemies, smoke, doors and obstacles of a planning request, as a user describes them.

use std::sync::Arc;

use defilade_formats::document::{Point, point_text};
use defilade_formats::error::{check_range, option};
use defilade_formats::{Error, Result};
use defilade_nav::level::MoverKind;
use defilade_nav::mesh::{Obstacle, Place};
use glam::DVec3;
use serde::Deserialize;

use super::{Cloud, Ground, Risk, RiskSettings, Roamer, Situation, Stage, Threat};
use crate::combat::{Armoury, Weapon};

const MAX_ROAMERS: usize = 32;
const MAX_RADIUS_M: f64 = 200.0;
/// A door is picked by a point this near its centre.
const DOOR_REACH_M: f64 = 3.0;

/// An enemy, with what is known of where it is.
#[derive(Debug, Clone, Deserialize)]
pub struct Enemy<Whereabouts = Point> {
    /// A point, a [`Circle`], or the stops of a patrol.
    pub at: Whereabouts,
    /// The name of its weapon.
    pub weapon: String,
}

impl<Whereabouts> Enemy<Whereabouts> {
    /// One with a rifle.
    pub fn at(at: impl Into<Whereabouts>) -> Self {
        Self { at: at.into(), weapon: "rifle".to_owned() }
    }
}

/// A centre and a radius in metres.
pub type Circle = (Point, f64);

/// What a route is planned against. The default is an empty map.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Conditions {
    /// Enemies who stand at known points.
    pub enemies: Vec<Enemy>,
    /// Enemies who are anywhere within a walk of the radius from a point.
    pub enemies_near: Vec<Enemy<Circle>>,
    /// Enemies who walk round by some points.
    pub patrols: Vec<Enemy<Vec<Point>>>,
    /// Clouds of smoke.
    pub smoke: Vec<Circle>,
    /// Doors that are open, each by a point near it or by the name `all`. Others are shut until somebody comes to them.
    pub open_doors: Vec<Point>,
    /// Barricades, each by its two ends.
    pub barricades: Vec<[Point; 2]>,
    /// Vans, each with the degrees that it is turned from east towards north.
    pub vehicles: Vec<(Point, f64)>,
    /// Doors that cannot be opened, each by a point at it.
    pub locked_doors: Vec<Point>,
    /// The weapons that the enemies' names refer to.
    #[serde(skip)]
    pub armoury: Armoury,
}

/// [`Conditions`] that have been checked against a stage.
pub struct Battlefield<'a> {
    stage: &'a Stage,
    threats: Vec<Threat>,
    situation: Situation,
    /// The navmesh with the obstacles carved out, if there are any.
    ground: Option<Ground>,
}

impl Battlefield<'_> {
    /// The danger of the enemies, to plan by or to measure a route with.
    pub fn risk(&self, settings: RiskSettings) -> Risk<'_> {
        Risk::new(self.stage, &self.threats, settings).in_situation(&self.situation).on(self.ground.as_ref())
    }
}

impl Conditions {
    pub(crate) fn has_enemies(&self) -> bool {
        !(self.enemies.is_empty() && self.enemies_near.is_empty() && self.patrols.is_empty())
    }

    pub(super) fn has_obstacles(&self) -> bool {
        !(self.barricades.is_empty() && self.vehicles.is_empty() && self.locked_doors.is_empty())
    }

    /// Whether the thesis's planners can take all of it into account.
    pub(super) fn is_static(&self) -> bool {
        self.enemies_near.is_empty() && self.patrols.is_empty() && self.smoke.is_empty() && self.open_doors.is_empty()
    }

    /// Finds every point on the navmesh, and carves out the obstacles.
    pub fn on<'a>(&self, stage: &'a Stage) -> Result<Battlefield<'a>> {
        let threat = |enemy: &Enemy| {
            let weapon = self.weapon(enemy, "enemies")?;
            Ok(Threat { feet: stage.place_of(&enemy.at, &option("enemies"))?.feet, weapon })
        };
        let threats = self.enemies.iter().map(threat).collect::<Result<_>>()?;
        Ok(Battlefield { stage, threats, situation: self.situation(stage)?, ground: self.ground(stage)? })
    }

    fn weapon<T>(&self, enemy: &Enemy<T>, name: &str) -> Result<Arc<Weapon>> {
        self.armoury.get(&enemy.weapon, &option(name))
    }

    fn situation(&self, stage: &Stage) -> Result<Situation> {
        if self.enemies_near.len() + self.patrols.len() > MAX_ROAMERS {
            let both = format!("{} and {}", option("patrols"), option("enemies_near"));
            return Err(Error::new(both, format!("there are more than the limit of {MAX_ROAMERS}")));
        }
        let circle = |(centre, radius_m): &Circle, name| -> Result<(Place, f64)> {
            Ok((stage.place_of(centre, &option(name))?, check_range(name, *radius_m, 0.0..=MAX_RADIUS_M)?))
        };
        let mut situation = Situation::default();
        for enemy in &self.enemies_near {
            let (centre, radius_m) = circle(&enemy.at, "enemies_near")?;
            situation.roamers.push(Roamer::around(stage, centre, radius_m, self.weapon(enemy, "enemies_near")?));
        }
        for enemy in &self.patrols {
            let stops = enemy.at.iter().map(|stop| stage.place_of(stop, &option("patrols")));
            let roamer = Roamer::patrolling(stage, &stops.collect::<Result<Vec<_>>>()?, self.weapon(enemy, "patrols")?);
            let no_round = || Error::new(option("patrols"), "no way leads round by these points and back to the first");
            situation.roamers.push(roamer.ok_or_else(no_round)?);
        }
        for cloud in &self.smoke {
            let (centre, radius_m) = circle(cloud, "smoke")?;
            // A smoke grenade lies just above the floor.
            situation.smoke.push(Cloud { centre: centre.feet + DVec3::Z * 0.5, radius_m });
        }
        for point in &self.open_doors {
            let doors = stage.level.movers.iter().filter(|mover| mover.kind == MoverKind::Door);
            let mut centres = doors.map(|door| door.bounds.centre() + door.travel);
            if matches!(point, Point::Named(name) if name.eq_ignore_ascii_case("all")) {
                situation.open_doors.extend(centres);
                continue;
            }
            let feet = stage.place_of(point, &option("open_doors"))?.feet;
            situation.open_doors.push(centres.find(|centre| centre.distance(feet) < DOOR_REACH_M).ok_or_else(
                || {
                    Error::new(
                        option("open_doors"),
                        format!("there is no door within {DOOR_REACH_M} m of {}", point_text(feet)),
                    )
                },
            )?);
        }
        Ok(situation)
    }

    fn ground(&self, stage: &Stage) -> Result<Option<Ground>> {
        let feet = |point, name| stage.place_of(point, &option(name)).map(|place| place.feet);
        let mut holes = Vec::new();
        let mut add = |name, obstacle: Obstacle| {
            match obstacle.fault(&stage.level) {
                Some(fault) => return Err(Error::new(option(name), format!("it {fault}"))),
                None => holes.push(obstacle.hole(&stage.level, stage.nav.agent())),
            }
            Ok(())
        };
        for [from, to] in &self.barricades {
            add("barricades", Obstacle::Barricade([feet(from, "barricades")?, feet(to, "barricades")?]))?;
        }
        for (at, facing_deg) in &self.vehicles {
            let yaw_rad = check_range("vehicles", *facing_deg, -360.0..=360.0)?.to_radians();
            add("vehicles", Obstacle::Vehicle(feet(at, "vehicles")?, yaw_rad))?;
        }
        for at in &self.locked_doors {
            add("locked_doors", Obstacle::LockedDoor(feet(at, "locked_doors")?))?;
        }
        Ok(self.has_obstacles().then(|| {
            let mut ground = stage.ground().clone();
            ground.change((0..).zip(holes.into_iter().chain(stage.resting_props().iter().cloned().map(Some))));
            ground
        }))
    }
}
