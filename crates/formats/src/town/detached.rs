//! The styles `market` and `metro`: blocks of detached buildings round yards, between skewed streets.
//!
//! Scenarios refer to their streets and footprints by coordinates, so the draws from `Site::layout` must keep their order.

use defilade_nav::collision::{HalfPlane, Polygon};
use glam::DVec2;
use rand::RngExt;

use super::building::{Balconies, Building, Kind, Roof};
use super::map_writer::Frame;
use super::{KERB_M, Site, Style, pick, streets};

/// The width of the ring road around the town.
pub const RING_M: f64 = 7.0;
const PAVEMENT_M: f64 = 1.5;
const MIN_ALLEY_M: f64 = 1.5;
const MIN_SIZE_M: DVec2 = DVec2::new(10.0, 8.0);

fn inset(outline: &Polygon, by_m: f64) -> Option<Polygon> {
    outline
        .within(&outline.sides().map(|side| HalfPlane { offset_m: side.offset_m - by_m, ..side }).collect::<Vec<_>>())
}

impl Site {
    pub(super) fn lay_out_detached(&mut self, size_m: f64) {
        let town = Polygon::rectangle(DVec2::splat(RING_M), DVec2::splat(size_m - RING_M));
        let (blocks, streets) =
            streets::lay_out(town, if self.style == Style::Market { 56.0 } else { 68.0 }, &mut self.layout);
        let from_middle_m = |block: &Polygon| block.centroid().distance(DVec2::splat(size_m / 2.0));
        let roomy = blocks.iter().filter(|block| blocks.len() > 1 && block.thickness_m() > 14.0);
        let main_square = roomy.min_by(|a, b| from_middle_m(a).total_cmp(&from_middle_m(b)));
        blocks.iter().for_each(|block| self.block(block, Some(block) == main_square));
        streets.iter().for_each(|street| self.fill_street(street));
    }

    fn detached_building(&mut self, size_m: DVec2) -> Building {
        let (rng, is_metro) = (&mut self.layout, self.style == Style::Metro);
        let storeys = pick(rng, if is_metro { &[3, 3, 4, 5, 6] } else { &[1, 1, 2, 2, 3] });
        let claddings: &[&str] = if is_metro {
            &["brick", "brick", "concrete_block", "stone", "plaster"]
        } else {
            &["plaster", "plaster", "plaster_ochre", "plaster_ochre", "plaster_red", "plaster_blue"]
        };
        let cladding = pick(rng, claddings);
        let has_terrace = rng.random_bool(0.85);
        let has_front_leaf = rng.random_bool(0.4);
        let has_right_windows = rng.random_range(0..=1_usize) == 1;
        let has_back_door = rng.random_bool(0.6);
        let has_back_leaf = has_back_door && rng.random_bool(0.4);
        let has_left_windows = rng.random_range(0..=1_usize) == 1;
        let proportion = rng.random();
        let tiles = ["roof_nonav", "roof_nonav", "roof_slate_nonav"];
        let roof = if has_terrace { Roof::Terrace } else { Roof::Pitched(pick(rng, &tiles)) };

        let kinds: &[Kind] = match (is_metro, storeys) {
            (true, _) => &[Kind::Flats, Kind::Flats, Kind::Shop, Kind::Offices, Kind::Offices],
            (_, 3) => &[Kind::Flats, Kind::Shop, Kind::Offices],
            _ => &[Kind::House, Kind::House, Kind::Shop],
        };
        let building = Building {
            kind: Kind::House,
            size_m,
            storeys,
            cladding,
            roof,
            balconies: if self.detail.random_bool(0.5) { Balconies::Hung } else { Balconies::None },
            has_windows: [true, has_right_windows, true, has_left_windows],
            glazing: if is_metro { 1.0 } else { 0.4 },
            exit_side: if has_back_door { 2 } else { 3 },
            has_leaves: [has_front_leaf, has_back_leaf],
            has_passage: false,
            proportion,
        };
        building.of_kind(self.kind_for(size_m, kinds))
    }

    /// Houses along each side, with alleys or walls between them and a yard behind.
    fn build_on(&mut self, plot: &Polygon) {
        let mut taken: Vec<Polygon> = Vec::new();
        for (a, b) in plot.edges() {
            let (along, length_m) = (b - a).normalize_and_length();
            let (mut start_m, mut last_end_m) = (0.0, None);
            while start_m + MIN_SIZE_M.x < length_m {
                let max_m = if self.style == Style::Metro { DVec2::new(24.0, 14.0) } else { DVec2::new(16.0, 11.0) };
                let size_m = MIN_SIZE_M + (max_m - MIN_SIZE_M) * DVec2::new(self.layout.random(), self.layout.random());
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
                self.detached_building(size_m).build(frame, self.detail.random(), &mut self.mason);
                if let Some(last_end_m) = last_end_m.filter(|_| self.layout.random_bool(0.35)) {
                    let height_m = pick(&mut self.layout, &[1.1, 2.2]);
                    self.mason.block(
                        frame,
                        [last_end_m - start_m - 0.1, 0.4, 0.0],
                        [0.1, 0.7, height_m],
                        "concrete_block",
                    );
                }
                taken.push(footprint);
                (last_end_m, start_m) =
                    (Some(start_m + size_m.x), start_m + size_m.x + MIN_ALLEY_M + self.layout.random_range(0.1..2.5));
            }
        }
        self.plant(plot, &mut taken, 0.004, false);
        self.scatter_cover(plot, KERB_M, &mut taken, 0.012);
    }

    fn block(&mut self, outline: &Polygon, is_main_square: bool) {
        let is_square = is_main_square || self.layout.random_bool(0.08);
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
        self.plant(&plot, &mut taken, 0.014, true);
        self.scatter_cover(&plot, KERB_M, &mut taken, 0.014);
    }
}
