//! The overlays, and which of them are on.

use defilade_formats::Error;
use defilade_formats::document::is_same_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Overlay {
    Brushes,
    Cells,
    Areas,
    Gateways,
    Visibility,
    Rooms,
    Regions,
    Tags,
    Exposure,
    Paths,
    Routes,
    Frontier,
    Positions,
    Bodies,
    Beliefs,
    Occupancy,
    Sight,
    Sounds,
    Bullets,
    Slots,
    Physics,
}

impl Overlay {
    /// Each with its name for `--overlay`, and its label.
    pub const ALL: [(&str, Self, &str); 21] = [
        ("brushes", Self::Brushes, "Brushes"),
        ("cells", Self::Cells, "Index cells"),
        ("areas", Self::Areas, "Areas"),
        ("gateways", Self::Gateways, "Gateways"),
        ("visibility", Self::Visibility, "Visibility graph"),
        ("rooms", Self::Rooms, "Rooms"),
        ("regions", Self::Regions, "Quartz regions"),
        ("tags", Self::Tags, "Tactical tags"),
        ("exposure", Self::Exposure, "Exposure"),
        ("paths", Self::Paths, "Paths and trails"),
        ("routes", Self::Routes, "Planners' routes"),
        ("frontier", Self::Frontier, "Time against risk"),
        ("positions", Self::Positions, "Scored positions"),
        ("bodies", Self::Bodies, "Names and goals"),
        ("beliefs", Self::Beliefs, "Beliefs"),
        ("occupancy", Self::Occupancy, "Occupancy map"),
        ("sight", Self::Sight, "Sight cones"),
        ("sounds", Self::Sounds, "Heard sounds"),
        ("bullets", Self::Bullets, "Bullet paths"),
        ("slots", Self::Slots, "Formation slots"),
        ("physics", Self::Physics, "Rapier bodies"),
    ];
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Layers {
    /// A bit for each overlay.
    on: u32,
    pub region_level: u32,
    pub shows_in_play: bool,
}

impl Default for Layers {
    fn default() -> Self {
        Self::of(&[Overlay::Paths, Overlay::Bodies, Overlay::Beliefs])
    }
}

impl Layers {
    fn of(overlays: &[Overlay]) -> Self {
        Self {
            on: overlays.iter().fold(0, |on, &overlay| on | 1 << overlay as u32),
            region_level: 0,
            shows_in_play: false,
        }
    }

    /// `all` is those that can be read together. `place` is where the names were given.
    pub fn named(names: &[String], place: &str) -> defilade_formats::Result<Self> {
        use Overlay::*;
        let mut overlays = Vec::new();
        for name in names {
            match Overlay::ALL.iter().find(|(known, ..)| is_same_name(known, name)) {
                Some(&(_, overlay, _)) => overlays.push(overlay),
                None if is_same_name(name, "all") => {
                    overlays.extend([Areas, Gateways, Routes, Bodies, Exposure, Positions, Beliefs])
                }
                None if is_same_name(name, "none") => {}
                None => {
                    return Err(Error::unknown(
                        place,
                        "overlay",
                        name,
                        Overlay::ALL.map(|it| it.0).into_iter().chain(["all", "none"]),
                    ));
                }
            }
        }
        Ok(Self::of(&overlays))
    }

    pub fn names(self) -> Vec<&'static str> {
        Overlay::ALL.iter().filter(|&&(_, overlay, _)| self.has(overlay)).map(|&(name, ..)| name).collect()
    }

    pub fn has(self, overlay: Overlay) -> bool {
        self.on >> overlay as u32 & 1 == 1
    }

    pub fn toggle(&mut self, overlay: Overlay) {
        self.on ^= 1 << overlay as u32;
    }
}
