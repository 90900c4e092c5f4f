//! The flags that put obstacles on a map.

use clap::Args;
use defilade_formats::{Error, Result};
use defilade_nav::mesh::Obstacle;

use super::flags::between;
use crate::planning::{Ground, Stage};

#[derive(Args)]
pub struct Obstacles {
    /// A barricade between two points; repeat for more
    #[arg(long, value_name = "POINT/POINT", allow_hyphen_values = true)]
    barricade: Vec<String>,
    /// A van at a point, turned this far from east towards north
    #[arg(long, value_name = "POINT[/DEGREES]", allow_hyphen_values = true)]
    vehicle: Vec<String>,
    /// The door at this point cannot be opened
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    locked_door: Vec<String>,
}

impl Obstacles {
    pub fn is_empty(&self) -> bool {
        self.barricade.is_empty() && self.vehicle.is_empty() && self.locked_door.is_empty()
    }

    /// The ground as they leave it, if there are any.
    pub fn ground(&self, stage: &Stage) -> Result<Option<Ground>> {
        let mut obstacles = Vec::new();
        for (flag, text) in self.barricade.iter().map(|text| ("--barricade", text)) {
            let (from, to) = text.split_once('/').ok_or_else(|| {
                Error::new(flag, "the second end is missing").with_remedy("give both, as in 10,4,0/10,12,0")
            })?;
            obstacles.push((flag, Obstacle::Barricade([stage.place(from, flag)?.feet, stage.place(to, flag)?.feet])));
        }
        for (flag, text) in self.vehicle.iter().map(|text| ("--vehicle", text)) {
            let (point, facing) = text.split_once('/').unwrap_or((text, "0"));
            let facing_deg = between(-360.0, 360.0)(facing)
                .map_err(|remedy| Error::new(flag, "the angle is not valid").with_remedy(remedy))?;
            obstacles.push((flag, Obstacle::Vehicle(stage.place(point, flag)?.feet, facing_deg.to_radians())));
        }
        for (flag, text) in self.locked_door.iter().map(|text| ("--locked-door", text)) {
            obstacles.push((flag, Obstacle::LockedDoor(stage.place(text, flag)?.feet)));
        }
        if let Some((flag, fault)) = obstacles.iter().find_map(|(flag, it)| Some((flag, it.fault(&stage.level)?))) {
            return Err(Error::new(flag, format!("it {fault}")));
        }
        Ok((!obstacles.is_empty()).then(|| {
            let mut ground = stage.ground().clone();
            let holes = obstacles.iter().map(|(_, obstacle)| obstacle.hole(&stage.level));
            ground.change((0..).zip(holes.chain(stage.resting_props().iter().cloned().map(Some))));
            ground
        }))
    }
}
