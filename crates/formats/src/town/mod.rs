//! A seeded town generator, whose output is ordinary `.map` text.

mod building;
mod furniture;
mod map_writer;
mod streets;

use defilade_nav::collision::{HalfPlane, Polygon};
use defilade_nav::random;
use glam::{DVec2, DVec3};
use map_writer::{Frame, Mason};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

/// The side lengths that [`generate`] supports. It does not check them itself.
pub const SIZES_M: std::ops::RangeInclusive<f64> = 40.0..=1200.0;
/// The width of the ring road around the town.
const RING_M: f64 = 7.0;
const KERB_M: f64 = 0.125;
const PAVEMENT_M: f64 = 1.5;
const MIN_ALLEY_M: f64 = 1.5;

/// The kind of town.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// Low houses with roof terraces, stalls, and a crashed helicopter in the main square
    Market,
    /// Tall blocks with glazed windows
    Metro,
}

/// The generator's state.
struct Site {
    mason: Mason,
    rng: ChaCha8Rng,
    style: Style,
}

fn inset(outline: &Polygon, by_m: f64) -> Option<Polygon> {
    outline
        .within(&outline.sides().map(|side| HalfPlane { offset_m: side.offset_m - by_m, ..side }).collect::<Vec<_>>())
}

impl Site {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(0..choices.len())]
    }

    /// Finds a free spot of this radius inside `outline`, and adds its footprint to `taken`.
    fn claim(&mut self, outline: &Polygon, radius_m: f64, taken: &mut Vec<Polygon>) -> Option<Frame> {
        let (min, max) = outline.extent();
        let is_free = |point: &DVec2| {
            outline.sides().all(|side| side.gap_m(*point) < -radius_m)
                && taken.iter().all(|other| other.nearest(*point).distance(*point) > radius_m + 1.0)
        };
        let point =
            (0..8).map(|_| min + (max - min) * DVec2::new(self.rng.random(), self.rng.random())).find(is_free)?;
        taken.push(Polygon::rectangle(point - radius_m, point + radius_m));
        Some(Frame::new(point.extend(KERB_M), DVec2::from_angle(self.rng.random_range(0.0..std::f64::consts::TAU))))
    }

    /// Houses along each side, with alleys or walls between them and a yard behind.
    fn build_on(&mut self, plot: &Polygon) {
        let mut taken: Vec<Polygon> = Vec::new();
        for (a, b) in plot.edges() {
            let (along, length_m) = (b - a).normalize_and_length();
            let (mut start_m, mut last_end_m) = (0.0, None);
            while start_m + building::MIN_SIZE_M.x < length_m {
                let max_m = if self.style == Style::Metro { DVec2::new(24.0, 14.0) } else { DVec2::new(16.0, 11.0) };
                let size_m = building::MIN_SIZE_M
                    + (max_m - building::MIN_SIZE_M) * DVec2::new(self.rng.random(), self.rng.random());
                let (size_m, frame) = (
                    size_m.with_x(size_m.x.min(length_m - start_m)),
                    Frame::new((a + along * start_m).extend(KERB_M), along),
                );
                let (footprint, with_alleys) = (
                    frame.outline(DVec2::ZERO, size_m),
                    frame.outline(DVec2::splat(-MIN_ALLEY_M), size_m + MIN_ALLEY_M),
                );
                let fits = footprint.vertices().iter().all(|&corner| plot.nearest(corner).distance(corner) < 0.01);
                if !fits || taken.iter().any(|other| other.within(&with_alleys.sides().collect::<Vec<_>>()).is_some()) {
                    (start_m, last_end_m) = (start_m + 1.0, None);
                    continue;
                }
                self.building(frame, size_m);
                if let Some(last_end_m) = last_end_m.filter(|_| self.rng.random_bool(0.35)) {
                    let height_m = self.pick(&[1.1, 2.2]);
                    self.mason.block(
                        frame,
                        [last_end_m - start_m - 0.1, 0.4, 0.0],
                        [0.1, 0.7, height_m],
                        "concrete_block",
                    );
                }
                taken.push(footprint);
                (last_end_m, start_m) =
                    (Some(start_m + size_m.x), start_m + size_m.x + MIN_ALLEY_M + self.rng.random_range(0.1..2.5));
            }
        }
        self.furnish(plot, &mut taken, 0.004, false);
    }

    fn block(&mut self, outline: &Polygon, is_main_square: bool) {
        let is_square = is_main_square || self.rng.random_bool(0.08);
        let Some(plot) = inset(outline, PAVEMENT_M) else { return };
        self.mason.prism(outline.vertices(), -0.25, KERB_M, if is_square { "cobble" } else { "concrete" });
        if !is_square {
            return self.build_on(&plot);
        }
        let (centre, mut taken) = (plot.centroid(), Vec::new());
        if is_main_square {
            let frame = Frame::new(centre.extend(KERB_M), DVec2::from_angle(0.6));
            if self.style == Style::Market {
                self.helicopter(frame)
            } else {
                self.monument(frame)
            }
            self.mason.point("info_target", frame.at([0.0, 5.0, 0.0]), &[("targetname", "square")]);
            taken.push(frame.outline(DVec2::new(-10.0, -6.0), DVec2::new(6.0, 6.0)));
        }
        self.furnish(&plot, &mut taken, 0.014, true);
    }
}

/// A square city from (0, 0) to (`size_m`, `size_m`). The same arguments give the same text.
pub fn generate(style: Style, size_m: f64, seed: u64) -> String {
    let mut site = Site { mason: Mason::default(), rng: random::stream(seed, "city", [style as u64, 0]), style };
    let (whole, far) = (Frame::new(DVec3::ZERO, DVec2::X), size_m + 1.0);
    site.mason.block(
        whole,
        [-1.0, -1.0, -1.0],
        [far, far, 0.0],
        if style == Style::Market { "sand" } else { "asphalt" },
    );
    for (min, max) in [
        ([-1.0, -1.0], [0.0, far]),
        ([size_m, -1.0], [far, far]),
        ([0.0, -1.0], [size_m, 0.0]),
        ([0.0, size_m], [size_m, far]),
    ] {
        site.mason.block(whole, [min[0], min[1], 0.0], [max[0], max[1], 5.0], "stone");
    }
    let town = Polygon::rectangle(DVec2::splat(RING_M), DVec2::splat(size_m - RING_M));
    let (blocks, streets) = streets::lay_out(town, if style == Style::Market { 56.0 } else { 68.0 }, &mut site.rng);
    let from_middle_m = |block: &Polygon| block.centroid().distance(DVec2::splat(size_m / 2.0));
    let roomy = blocks.iter().filter(|block| blocks.len() > 1 && block.thickness_m() > 14.0);
    let main_square = roomy.min_by(|a, b| from_middle_m(a).total_cmp(&from_middle_m(b)));
    blocks.iter().for_each(|block| site.block(block, Some(block) == main_square));
    streets.iter().for_each(|street| site.park_along(street));
    for (team, name, corner_m, angle) in
        [("blue", "south-west", RING_M / 2.0, "0"), ("orange", "north-east", size_m - RING_M / 2.0, "180")]
    {
        site.mason.point(
            "team_spawn",
            DVec3::new(corner_m, corner_m, 0.75),
            &[("team", team), ("targetname", name), ("angle", angle)],
        );
    }
    site.mason.finish()
}
