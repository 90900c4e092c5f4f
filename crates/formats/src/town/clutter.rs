//! What stands in streets, squares and yards: vehicles, trees, stalls, monuments and low cover.

use defilade_nav::collision::Polygon;
use glam::DVec2;
use rand::{Rng, RngExt};

use super::map_writer::{Frame, Skin};
use super::streets::Street;
use super::{KERB_M, Site, Style, pick};

const PAINTS: [&str; 4] = ["metal_red", "metal_blue", "metal_green", "metal_dark"];

/// Low cover fits within this distance of its centre.
const COVER_M: f64 = 1.5;

/// Finds a free spot of this radius inside `outline`, and adds its footprint to `taken`.
fn claim(outline: &Polygon, z: f64, radius_m: f64, taken: &mut Vec<Polygon>, rng: &mut impl Rng) -> Option<Frame> {
    let (min, max) = outline.extent();
    let is_free = |point: &DVec2| {
        outline.sides().all(|side| side.gap_m(*point) < -radius_m)
            && taken.iter().all(|other| other.nearest(*point).distance(*point) > radius_m + 1.0)
    };
    let point = (0..8).map(|_| min + (max - min) * DVec2::new(rng.random(), rng.random())).find(is_free)?;
    taken.push(Polygon::rectangle(point - radius_m, point + radius_m));
    Some(Frame::new(point.extend(z), DVec2::from_angle(rng.random_range(0.0..std::f64::consts::TAU))))
}

impl Site {
    fn vehicle(&mut self, frame: Frame) {
        let (paint, is_van) = (pick(&mut self.layout, &PAINTS), self.layout.random_bool(0.25));
        self.mason.block(frame, [-2.1, -0.85, 0.25], [2.1, 0.85, 0.9], paint);
        let cabin = if is_van {
            [[-2.1, 0.9], [1.5, 0.9], [0.9, 2.1], [-2.1, 2.1]]
        } else {
            [[-1.6, 0.9], [1.1, 0.9], [0.5, 1.45], [-1.1, 1.45]]
        };
        self.mason.profile(frame, &cabin, [-0.85, 0.85], if is_van { "plaster" } else { "metal_dark" });
        for x in [-1.3, 1.3] {
            self.mason.block(frame, [x - 0.3, -0.85, 0.0], [x + 0.3, 0.85, 0.25], "metal_dark");
        }
    }

    /// Parks vehicles along a street's sides, and puts low cover between them.
    pub(super) fn fill_street(&mut self, &Street { ends: [a, b], width_m }: &Street) {
        let (along, length_m) = (b - a).normalize_and_length();
        let at = |along_m: f64, aside_m: f64| (a + along * along_m + along.perp() * aside_m).extend(0.0);
        let (mut at_m, mut parked_m) = (self.layout.random_range(5.0..20.0), Vec::new());
        while width_m > 5.0 && at_m < length_m - 5.0 {
            let side = pick(&mut self.layout, &[-1.0, 1.0]);
            self.vehicle(Frame::new(at(at_m, side * (width_m / 2.0 - 1.2)), along * -side));
            parked_m.push(at_m);
            at_m += self.layout.random_range(6.0..30.0);
        }
        at_m = self.detail.random_range(6.0..14.0);
        while width_m > 5.0 && at_m < length_m - 6.0 {
            let aside_m = self.detail.random_range(-1.0..1.0) * (width_m / 2.0 - COVER_M - 0.3);
            let turn = DVec2::from_angle(self.detail.random_range(-0.4..0.4));
            if parked_m.iter().all(|other_m| (other_m - at_m).abs() > 5.5) {
                match self.detail.random_range(0..5) {
                    0 => self.wreck(Frame::new(at(at_m, aside_m), turn.rotate(along))),
                    1 => self.skip(Frame::new(at(at_m, aside_m), turn.rotate(along))),
                    2 => self.barrier(Frame::new(at(at_m, aside_m), turn.rotate(along.perp()))),
                    _ => self.sandbags(Frame::new(at(at_m, aside_m), turn.rotate(along.perp()))),
                }
            }
            at_m += self.detail.random_range(7.0..13.0);
        }
    }

    fn wreck(&mut self, frame: Frame) {
        self.mason.profile(
            frame,
            &[[-2.0, 0.0], [2.0, 0.0], [2.0, 0.6], [1.0, 0.75], [-2.0, 0.75]],
            [-0.85, 0.85],
            "rust_nonav",
        );
        let cabin = Skin::topped("rust_nonav", "metal_dark");
        self.mason.profile(frame, &[[-1.5, 0.75], [1.0, 0.75], [0.3, 1.2], [-1.1, 1.25]], [-0.78, 0.78], cabin);
    }

    fn skip(&mut self, frame: Frame) {
        let skin = Skin::topped("rock_nonav", pick(&mut self.detail, &["metal_yellow", "metal_green"]));
        self.mason.profile(frame, &[[-0.9, 0.0], [0.9, 0.0], [1.3, 1.15], [-1.3, 1.15]], [-0.7, 0.7], skin);
    }

    fn barrier(&mut self, frame: Frame) {
        let outline = [[-0.3, 0.0], [0.3, 0.0], [0.12, 1.05], [-0.12, 1.05]];
        self.mason.profile(frame.moved([0.0; 3], 1), &outline, [-1.4, 1.4], "concrete_nonav");
    }

    pub(super) fn sandbags(&mut self, frame: Frame) {
        let outline = [[-0.36, 0.0], [0.36, 0.0], [0.26, 0.95], [0.12, 1.05], [-0.12, 1.05], [-0.26, 0.95]];
        self.mason.profile(frame.moved([0.0; 3], 1), &outline, [-1.2, 1.2], "sandbags_nonav");
    }

    /// Its box stops bullets, and its hedge only hides.
    pub(super) fn planter(&mut self, frame: Frame) {
        self.mason.block(frame, [-1.1, -0.35, 0.0], [1.1, 0.35, 0.7], "brick_nonav");
        self.mason.profile(
            frame.moved([0.0; 3], 1),
            &[[-0.3, 0.7], [0.3, 0.7], [0.33, 1.1], [0.15, 1.3], [-0.15, 1.3], [-0.33, 1.1]],
            [-1.03, 1.03],
            "hedge_nonav",
        );
    }

    fn kiosk(&mut self, frame: Frame) {
        let paint = pick(&mut self.detail, &["metal_green", "metal_red", "metal_blue"]);
        self.mason.block(
            frame,
            [-1.0, -0.8, 0.0],
            [1.0, 0.8, 2.4],
            Skin { front: "furniture_kiosk", ..Skin::topped("metal_nonav", paint) },
        );
        let roof = [[-1.25, 2.4], [1.0, 2.4], [0.0, 2.85]];
        self.mason.profile(
            frame.moved([0.0; 3], 1),
            &roof,
            [-1.15, 1.15],
            Skin::topped("roof_slate_nonav", "paint_white"),
        );
    }

    /// Scatters up to `per_m2` pieces of low cover per square metre over the parts of a plot that are not `taken`.
    pub(super) fn scatter_cover(&mut self, plot: &Polygon, z: f64, taken: &mut Vec<Polygon>, per_m2: f64) {
        for _ in 0..(plot.area_m2() * per_m2).ceil() as usize {
            let Some(frame) = claim(plot, z, COVER_M + 0.2, taken, &mut self.detail) else { continue };
            match self.detail.random_range(0..9) {
                0 | 1 => self.mason.block(frame, [-1.4, -0.2, 0.0], [1.4, 0.2, 1.1], "stone"),
                2..=4 => self.planter(frame),
                5 => self.skip(frame),
                6 => self.kiosk(frame),
                7 => self.tree(frame),
                _ => self.sandbags(frame),
            }
        }
    }

    pub(super) fn tree(&mut self, frame: Frame) {
        self.mason.block(frame, [-0.2, -0.2, 0.0], [0.2, 0.2, 2.8], "bark_nonav");
        for turned in [frame, frame.moved([0.0; 3], 1)] {
            self.mason.profile(
                turned,
                &[[-1.0, 2.6], [1.0, 2.6], [1.8, 3.6], [0.0, 6.0], [-1.8, 3.6]],
                [-0.7, 0.7],
                "leaves_nonav",
            );
        }
    }

    fn stall(&mut self, frame: Frame) {
        let awning = pick(&mut self.layout, &["plaster_red_nonav", "plaster_blue_nonav", "plaster_ochre_nonav"]);
        self.mason.block(frame, [-1.3, -0.45, 0.0], [1.3, 0.45, 0.95], "crate");
        for x in [-1.3, 1.2] {
            self.mason.block(frame, [x, -0.05, 0.95], [x + 0.1, 0.05, 2.8], "wood_nonav");
        }
        self.mason.profile(frame.moved([0.0; 3], 1), &[[-1.2, 2.75], [1.2, 2.75], [0.0, 3.2]], [-1.5, 1.5], awning);
    }

    /// Scatters about `per_m2` trees, stalls and crates per square metre over the parts of a plot that are not `taken`.
    pub(super) fn plant(&mut self, plot: &Polygon, taken: &mut Vec<Polygon>, per_m2: f64, is_square: bool) {
        for _ in 0..(plot.area_m2() * per_m2).ceil() as usize {
            let Some(frame) = claim(plot, KERB_M, 1.7, taken, &mut self.layout) else { continue };
            match self.layout.random_range(0..6) {
                0..=2 if is_square && self.style == Style::Market => self.stall(frame),
                0 | 1 | 3 => self.tree(frame),
                4 => self.mason.block(frame, [-1.6, -0.2, 0.0], [1.6, 0.2, 1.1], "stone"),
                _ => {
                    self.mason.block(frame, [-0.6, -0.6, 0.0], [0.6, 0.6, 1.2], "crate");
                    if is_square {
                        self.mason.point("prop_barrel", frame.at([1.2, 0.0, 0.02]), &[]);
                    }
                }
            }
        }
    }

    /// Builds a crashed helicopter, with a snapped tail and drooping blades.
    pub(super) fn helicopter(&mut self, frame: Frame) {
        let hull = [[-3.0, 0.0], [3.2, 0.0], [4.6, 0.7], [3.0, 2.2], [-2.2, 2.6], [-3.4, 1.7]];
        self.mason.profile(frame, &hull, [-1.15, 1.15], "metal_green");
        self.mason.profile(frame, &[[3.1, 1.1], [4.2, 1.1], [3.05, 2.2], [2.2, 2.2]], [-1.18, 1.18], "metal_dark");
        self.mason.block(frame, [-1.2, -1.18, 0.4], [0.8, 1.18, 1.9], "metal_dark");
        self.mason.block(frame, [-1.6, -0.6, 2.3], [1.2, 0.6, 3.0], "metal_green");
        self.mason.block(frame, [-0.15, -0.15, 3.0], [0.15, 0.15, 3.6], "metal_dark");
        let tail = Frame::new(
            frame.at([-3.0, 0.0, 0.0]),
            (frame.at([-9.0, -1.8, 0.0]) - frame.at([-3.0, 0.0, 0.0])).truncate().normalize(),
        );
        self.mason.profile(tail, &[[0.0, 0.9], [6.0, 0.0], [6.0, 0.5], [0.0, 2.0]], [-0.3, 0.3], "metal_green");
        self.mason.profile(tail, &[[5.0, 0.5], [6.0, 0.3], [6.8, 2.6], [6.2, 2.6]], [-0.06, 0.06], "metal_green");
        for (quarter, (length_m, tip_z)) in (0..).zip([(6.0, 2.7), (2.2, 3.4), (5.5, 3.1), (5.0, 0.0)]) {
            let blade = Frame::new(
                frame.at([0.0; 3]),
                DVec2::from_angle(1.1 + f64::from(quarter) * std::f64::consts::FRAC_PI_2),
            );
            self.mason.profile(
                blade,
                &[[0.0, 3.5], [length_m, tip_z], [length_m, tip_z + 0.07], [0.0, 3.57]],
                [-0.22, 0.22],
                "metal_dark_nonav",
            );
        }
        for (at, size_m) in [([-1.0, 0.0, 2.9], "1.3"), ([-3.6, 1.2, 0.0], "0.8"), ([2.2, -2.4, 0.0], "0.5")] {
            self.mason.point("env_fire", frame.at(at), &[("size_m", size_m)]);
        }
        let rng = &mut self.detail;
        self.mason.entity("func_illusionary", &[], |mason| {
            for _ in 0..28 {
                let [way, along] = [0; 2].map(|_| DVec2::from_angle(rng.random_range(0.0..std::f64::consts::TAU)));
                let (at, size_m) =
                    (way * rng.random_range(2.0..5.5) * DVec2::new(1.5, 1.0), rng.random_range(0.15..0.6));
                let outline = [[-size_m, 0.0], [size_m, 0.0], [0.6 * size_m, rng.random_range(0.04..0.22)]];
                let texture = pick(rng, &["metal_green", "metal_dark", "rust"]);
                mason.profile(
                    Frame::new(frame.at([at.x - 1.5, at.y, 0.0]), along),
                    &outline,
                    [0.0, 0.7 * size_m],
                    texture,
                );
            }
        });
    }

    pub(super) fn monument(&mut self, frame: Frame) {
        for (half_m, height_m) in [(3.0, 0.4), (2.0, 0.8), (0.6, 11.0)] {
            self.mason.block(frame, [-half_m, -half_m, 0.0], [half_m, half_m, height_m], "stone");
        }
    }
}
