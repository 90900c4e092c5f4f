//! A seeded town generator, whose output is ordinary `.map` text.

mod building;
mod clutter;
mod detached;
mod map_writer;
mod oldtown;
mod streets;

use building::Kind;
use defilade_nav::random;
use glam::{DVec2, DVec3};
use map_writer::{Frame, Mason};
use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt};

/// The side lengths that [`generate`] supports. It does not check them itself.
pub const SIZES_M: std::ops::RangeInclusive<f64> = 40.0..=1200.0;
const KERB_M: f64 = 0.125;

/// The kind of town.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// Low houses with roof terraces, stalls, and a crashed helicopter in the main square
    Market,
    /// Tall blocks with glazed windows
    Metro,
    /// Joined houses on narrow lanes, with courtyards, arcades and terraces up a slope
    Oldtown,
}

/// The generator's state.
struct Site {
    mason: Mason,
    style: Style,
    /// Draws the streets and what stands where.
    layout: ChaCha8Rng,
    /// Draws interiors and clutter, so that a change to those moves no street.
    detail: ChaCha8Rng,
    /// How many plots have been large enough for a public building.
    large_plots: usize,
}

fn pick<T: Copy>(rng: &mut impl Rng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())]
}

impl Site {
    /// Some large plots get a public building, in turn, so that a town has one of each before it has two.
    fn kind_for(&mut self, size_m: DVec2, usual: &[Kind]) -> Kind {
        let is_large = size_m.x >= 13.0 && size_m.y >= 7.8;
        self.large_plots += usize::from(is_large);
        match self.large_plots % 30 {
            2 if is_large => Kind::Chapel,
            4 | 18 if is_large => Kind::Warehouse,
            3 if is_large => Kind::School,
            _ => pick(&mut self.detail, usual),
        }
    }
}

/// A square city from (0, 0) to (`size_m`, `size_m`). The same arguments give the same text.
pub fn generate(style: Style, size_m: f64, seed: u64) -> String {
    let [layout, detail] = [0, 1].map(|part| random::stream(seed, "city", [style as u64, part]));
    let mut site = Site { mason: Mason::default(), style, layout, detail, large_plots: 0 };
    let far = size_m + 1.0;
    site.mason.block(Frame::WORLD, [-1.0, -1.0, -1.0], [far, far, 0.0], ["sand", "asphalt", "cobble"][style as usize]);
    // The height of the highest ground, and of the ground in the far corner.
    let (margin_m, [top_z, far_z]) = if style == Style::Oldtown {
        (oldtown::MARGIN_M, site.lay_out_oldtown(size_m))
    } else {
        site.lay_out_detached(size_m);
        (detached::RING_M, [0.0; 2])
    };
    for (min, max) in [
        ([-1.0, -1.0], [0.0, far]),
        ([size_m, -1.0], [far, far]),
        ([0.0, -1.0], [size_m, 0.0]),
        ([0.0, size_m], [size_m, far]),
    ] {
        site.mason.block(Frame::WORLD, [min[0], min[1], 0.0], [max[0], max[1], top_z + 5.0], "stone_nonav");
    }
    for (team, name, corner_m, z, angle) in [
        ("blue", "south-west", margin_m / 2.0, 0.0, "0"),
        ("orange", "north-east", size_m - margin_m / 2.0, far_z, "180"),
    ] {
        let keys = [("team", team), ("targetname", name), ("angle", angle)];
        site.mason.point("team_spawn", DVec3::new(corner_m, corner_m, z + 0.75), &keys);
    }
    site.mason.finish()
}
