//! The flags that describe a danger: enemies, smoke and doors.

use std::sync::Arc;

use clap::Args;
use defilade_formats::{Error, Result};
use defilade_nav::level::MoverKind;

use super::flags::{WeaponFile, between};
use crate::combat::{Armoury, Weapon};
use crate::planning::{Cloud, Roamer, Situation, Stage, Threat};

const MOST_ROAMERS: usize = 32;

#[derive(Args)]
pub struct Enemies {
    /// An enemy, with a rifle unless another weapon is named; repeat for more
    #[arg(long, value_name = "POINT[:WEAPON]", allow_hyphen_values = true)]
    enemy: Vec<String>,
    /// An enemy who is anywhere within a walk of this many metres from a point
    #[arg(long, value_name = "POINT/METRES[:WEAPON]", allow_hyphen_values = true)]
    enemy_near: Vec<String>,
    /// An enemy who walks round by these points
    #[arg(long, value_name = "POINT/POINT...[:WEAPON]", allow_hyphen_values = true)]
    patrol: Vec<String>,
    /// A cloud of smoke of this radius
    #[arg(long, value_name = "POINT/METRES", allow_hyphen_values = true)]
    smoke: Vec<String>,
    /// Take the door at this point, or `all`, to be open; others are shut until somebody comes to them
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    open_door: Vec<String>,
    #[command(flatten)]
    pub weapons: WeaponFile,
}

/// What stands before the weapon, and the weapon. A targetname may itself hold a colon.
fn armed<'a>(text: &'a str, flag: &str, stage: &Stage, armoury: &Armoury) -> Result<(&'a str, Arc<Weapon>)> {
    let is_named = |text: &str| stage.place(text, "").is_ok();
    let ends_in_a_name = is_named(text) || text.rsplit_once('/').is_some_and(|(_, last)| is_named(last));
    let (rest, weapon) =
        text.rsplit_once(':').filter(|(_, last)| !ends_in_a_name && !last.contains('/')).unwrap_or((text, "rifle"));
    Ok((rest, armoury.get(weapon, flag)?))
}

fn ball(text: &str, flag: &str, stage: &Stage) -> Result<(defilade_nav::mesh::Place, f64)> {
    let (point, radius) = text
        .rsplit_once('/')
        .ok_or_else(|| Error::new(flag, "the radius is missing").with_remedy("add it in metres, as in 12,30,0/5"))?;
    Ok((
        stage.place(point, flag)?,
        between(0.0, 200.0)(radius)
            .map_err(|remedy| Error::new(flag, "the radius is not valid").with_remedy(remedy))?,
    ))
}

impl Enemies {
    pub fn is_nobody(&self) -> bool {
        self.enemy.is_empty() && self.enemy_near.is_empty() && self.patrol.is_empty()
    }

    /// Whether the thesis's planners can heed all of it.
    pub fn is_plain(&self) -> bool {
        [&self.enemy_near, &self.patrol, &self.smoke, &self.open_door].iter().all(|given| given.is_empty())
    }

    pub fn read(&self, stage: &Stage) -> Result<(Vec<Threat>, Situation)> {
        if self.enemy_near.len() + self.patrol.len() > MOST_ROAMERS {
            return Err(Error::new(
                "--patrol and --enemy-near",
                format!("there are more than the limit of {MOST_ROAMERS}"),
            ));
        }
        let (armoury, mut threats, mut situation) = (self.weapons.armoury()?, Vec::new(), Situation::default());
        for text in &self.enemy {
            let (point, weapon) = armed(text, "--enemy", stage, &armoury)?;
            threats.push(Threat { feet: stage.place(point, "--enemy")?.feet, weapon });
        }
        for text in &self.enemy_near {
            let (rest, weapon) = armed(text, "--enemy-near", stage, &armoury)?;
            let (centre, radius_m) = ball(rest, "--enemy-near", stage)?;
            situation.roamers.push(Roamer::around(stage, centre, radius_m, weapon));
        }
        for text in &self.patrol {
            let (points, weapon) = armed(text, "--patrol", stage, &armoury)?;
            let stops = points.split('/').map(|point| stage.place(point, "--patrol")).collect::<Result<Vec<_>>>()?;
            let no_round = || Error::new("--patrol", "no way leads round by these points and back to the first");
            situation.roamers.push(Roamer::patrolling(stage, &stops, weapon).ok_or_else(no_round)?);
        }
        for text in &self.smoke {
            // A smoke grenade lies just above the floor.
            let (centre, radius_m) = ball(text, "--smoke", stage)?;
            situation.smoke.push(Cloud { centre: centre.feet + glam::DVec3::Z * 0.5, radius_m });
        }
        for text in &self.open_door {
            let doors = stage.level.movers.iter().filter(|mover| mover.kind == MoverKind::Door);
            let mut centres = doors.map(|door| door.bounds.centre() + door.travel);
            if text.eq_ignore_ascii_case("all") {
                situation.open_doors.extend(centres);
            } else {
                let feet = stage.place(text, "--open-door")?.feet;
                let no_door = || {
                    Error::new(
                        "--open-door",
                        format!("there is no door within 3 m of {}", defilade_formats::document::point_text(feet)),
                    )
                };
                situation.open_doors.push(centres.find(|centre| centre.distance(feet) < 3.0).ok_or_else(no_door)?);
            }
        }
        Ok((threats, situation))
    }
}
