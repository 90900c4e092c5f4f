//! Street furniture: vehicles, trees, stalls and monuments.

use defilade_nav::collision::Polygon;
use glam::DVec2;
use rand::RngExt;

use super::map_writer::Frame;
use super::streets::Street;
use super::{Site, Style};

const PAINTS: [&str; 4] = ["metal_red", "metal_blue", "metal_green", "metal_dark"];

impl Site {
    fn vehicle(&mut self, frame: Frame) {
        let (paint, is_van) = (self.pick(&PAINTS), self.rng.random_bool(0.25));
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

    pub(super) fn park_along(&mut self, Street { ends: [a, b], width_m }: &Street) {
        let (along, length_m) = (*b - *a).normalize_and_length();
        let mut at_m = self.rng.random_range(5.0..20.0);
        while *width_m > 5.0 && at_m < length_m - 5.0 {
            let side = self.pick(&[-1.0, 1.0]);
            self.vehicle(Frame::new(
                (*a + along * at_m + along.perp() * side * (width_m / 2.0 - 1.2)).extend(0.0),
                along * -side,
            ));
            at_m += self.rng.random_range(6.0..30.0);
        }
    }

    fn tree(&mut self, frame: Frame) {
        self.mason.block(frame, [-0.2, -0.2, 0.0], [0.2, 0.2, 2.8], "bark");
        for turned in [frame, frame.moved([0.0; 3], 1)] {
            self.mason.profile(
                turned,
                &[[-1.0, 2.6], [1.0, 2.6], [1.8, 3.6], [0.0, 6.0], [-1.8, 3.6]],
                [-0.7, 0.7],
                "leaves",
            );
        }
    }

    fn stall(&mut self, frame: Frame) {
        let awning = self.pick(&["plaster_red", "plaster_blue", "plaster_ochre"]);
        self.mason.block(frame, [-1.3, -0.45, 0.0], [1.3, 0.45, 0.95], "crate");
        for x in [-1.3, 1.2] {
            self.mason.block(frame, [x, -0.05, 0.95], [x + 0.1, 0.05, 2.8], "wood");
        }
        self.mason.profile(frame.moved([0.0; 3], 1), &[[-1.2, 2.75], [1.2, 2.75], [0.0, 3.2]], [-1.5, 1.5], awning);
    }

    /// Scatters about `per_m2` objects per square metre over the parts of a plot that are not `taken`.
    pub(super) fn furnish(&mut self, plot: &Polygon, taken: &mut Vec<Polygon>, per_m2: f64, is_square: bool) {
        for _ in 0..(plot.area_m2() * per_m2).ceil() as usize {
            let Some(frame) = self.claim(plot, 1.7, taken) else { continue };
            match self.rng.random_range(0..6) {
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
                "metal_dark",
            );
        }
    }

    pub(super) fn monument(&mut self, frame: Frame) {
        for (half_m, height_m) in [(3.0, 0.4), (2.0, 0.8), (0.6, 11.0)] {
            self.mason.block(frame, [-half_m, -half_m, 0.0], [half_m, half_m, height_m], "stone");
        }
    }
}
