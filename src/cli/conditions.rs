//! The flags that describe enemies, smoke, doors and obstacles.

use clap::Args;
use defilade_formats::document::Point;
use defilade_formats::{Error, Result};

use super::flags::WeaponFile;
use crate::planning::{Circle, Conditions, Enemy, Stage};

#[derive(Args)]
pub struct ConditionFlags {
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
    /// A barricade between two points; repeat for more
    #[arg(long, value_name = "POINT/POINT", allow_hyphen_values = true)]
    barricade: Vec<String>,
    /// A van at a point, turned this far from east towards north
    #[arg(long, value_name = "POINT[/DEGREES]", allow_hyphen_values = true)]
    vehicle: Vec<String>,
    /// The door at this point cannot be opened
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    locked_door: Vec<String>,
    #[command(flatten)]
    pub weapons: WeaponFile,
}

/// Each of these flags gives one element of a list, and so is the singular of the library's option.
pub fn with_flag_names(error: Error) -> Error {
    error.with_options_spelled(|option| {
        Some(match option {
            "enemies" => "--enemy".to_owned(),
            "enemies_near" => "--enemy-near".to_owned(),
            "friends" | "patrols" | "open_doors" | "barricades" | "vehicles" | "locked_doors" => {
                format!("--{}", option.trim_end_matches('s').replace('_', "-"))
            }
            _ => return None,
        })
    })
}

/// Splits off the weapon. A targetname may itself hold a colon.
fn enemy<T>(text: &str, stage: &Stage, whereabouts: impl FnOnce(&str) -> Result<T>) -> Result<Enemy<T>> {
    let is_named = |text: &str| stage.place(text, "").is_ok();
    let ends_in_a_name = is_named(text) || text.rsplit_once('/').is_some_and(|(_, last)| is_named(last));
    match text.rsplit_once(':').filter(|(_, last)| !ends_in_a_name && !last.contains('/')) {
        Some((rest, weapon)) => Ok(Enemy { at: whereabouts(rest)?, weapon: weapon.to_owned() }),
        None => whereabouts(text).map(Enemy::at),
    }
}

fn number(text: &str, flag: &str, what: &str) -> Result<f64> {
    text.trim().parse().map_err(|_| Error::new(flag, format!("the {what} is not valid")).with_remedy("give a number"))
}

fn circle(text: &str, flag: &str) -> Result<Circle> {
    let missing = || Error::new(flag, "the radius is missing").with_remedy("add it in metres, as in 12,30,0/5");
    let (point, radius) = text.rsplit_once('/').ok_or_else(missing)?;
    Ok((point.into(), number(radius, flag, "radius")?))
}

fn barricade(text: &str) -> Result<[Point; 2]> {
    let missing =
        || Error::new("--barricade", "the second end is missing").with_remedy("give both, as in 10,4,0/10,12,0");
    text.split_once('/').map(|(from, to)| [from.into(), to.into()]).ok_or_else(missing)
}

fn vehicle(text: &str) -> Result<(Point, f64)> {
    let (point, facing) = text.split_once('/').unwrap_or((text, "0"));
    Ok((point.into(), number(facing, "--vehicle", "angle")?))
}

fn each<T>(texts: &[String], parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    texts.iter().map(|text| parse(text)).collect()
}

impl ConditionFlags {
    pub fn parse(&self, stage: &Stage) -> Result<Conditions> {
        let point = |text: &str| Ok(Point::from(text));
        let stops = |text: &str| Ok(text.split('/').map(Point::from).collect());
        Ok(Conditions {
            enemies: each(&self.enemy, |text| enemy(text, stage, point))?,
            enemies_near: each(&self.enemy_near, |text| enemy(text, stage, |rest| circle(rest, "--enemy-near")))?,
            patrols: each(&self.patrol, |text| enemy(text, stage, stops))?,
            smoke: each(&self.smoke, |text| circle(text, "--smoke"))?,
            open_doors: each(&self.open_door, point)?,
            barricades: each(&self.barricade, barricade)?,
            vehicles: each(&self.vehicle, vehicle)?,
            locked_doors: each(&self.locked_door, point)?,
            armoury: self.weapons.armoury()?,
        })
    }
}
