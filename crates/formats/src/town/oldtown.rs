//! The style `oldtown`: terraces up a slope, each cut by narrow lanes into blocks of joined houses round courtyards.

use defilade_nav::collision::Polygon;
use glam::DVec2;
use rand::RngExt;

use super::building::{Balconies, Building, Column, Kind, PLINTH_M, Rect, Roof, STOREY_M, Wall, divided};
use super::map_writer::{Frame, Skin};
use super::{Site, pick};

/// The lane inside the town wall.
pub const MARGIN_M: f64 = 4.0;
const TERRACE_M: f64 = 33.0;
/// The height of one terrace over the next, and how many rise before the ground falls again.
const RISE_M: f64 = 2.0;
const RISES: usize = 4;
/// The lanes below and above a terrace's retaining wall. These are the town's long views.
const PROMENADE_M: f64 = 3.8;
const MAX_BLOCK_M: f64 = 38.0;
const ARCADE_M: f64 = 2.6;
const MIN_DEPTH_M: f64 = 7.4;
const MIN_YARD_M: f64 = 3.5;
const CLADDINGS: [&str; 8] =
    ["plaster", "plaster_ochre", "plaster_ochre", "plaster_red", "plaster_blue", "plaster_peach", "stone", "brick"];

/// The ground climbs to a ridge and falls again, so that a large town is not a mountain.
fn terrace_z(index: usize) -> f64 {
    RISE_M * (RISES - RISES.abs_diff(index % (2 * RISES))) as f64
}

impl Site {
    /// Returns the height of the highest terrace, and of the last.
    pub(super) fn lay_out_oldtown(&mut self, size_m: f64) -> [f64; 2] {
        let count = (size_m / TERRACE_M).round().max(1.0) as usize;
        let mut blocks = Vec::new();
        for (index, [south, north]) in divided([0.0, size_m], count).enumerate() {
            let z = terrace_z(index);
            if z > 0.0 {
                self.mason.block(Frame::WORLD, [0.0, south, 0.0], [size_m, north, z], Skin::topped("cobble", "stone"));
            }
            if index > 0 {
                self.retaining_wall(south, [terrace_z(index - 1), z], size_m);
            }
            let [below, above] =
                [index == 0, index + 1 == count].map(|is_edge| if is_edge { MARGIN_M } else { PROMENADE_M });
            self.cut_lanes(Rect::new([MARGIN_M, size_m - MARGIN_M], [south + below, north - above]), z, &mut blocks);
        }
        let from_middle_m = |(block, _): &(Rect, f64)| block.centre().distance(DVec2::splat(size_m / 2.0));
        let square = blocks.iter().copied().min_by(|a, b| from_middle_m(a).total_cmp(&from_middle_m(b)));
        for &(block, z) in &blocks {
            if blocks.len() > 3 && Some((block, z)) == square {
                self.piazza(block, z)
            } else {
                self.oldtown_block(block, z)
            }
        }
        [terrace_z((count - 1).min(RISES)), terrace_z(count - 1)]
    }

    /// Each cut is made on its own, so that lanes end at house fronts instead of crossing.
    fn cut_lanes(&mut self, quarter: Rect, z: f64, blocks: &mut Vec<(Rect, f64)>) {
        let axis = quarter.size().max_position();
        let ([start, end], across) = (quarter.span(axis), quarter.span(1 - axis));
        if end - start <= MAX_BLOCK_M {
            return blocks.push((quarter, z));
        }
        let middle = start + (end - start) * self.layout.random_range(0.36..0.64);
        let half_m = self.layout.random_range(1.0..2.0);
        for span in [[start, middle - half_m], [middle + half_m, end]] {
            self.cut_lanes(Rect::along(axis, span, across), z, blocks);
        }
        // Something to crouch behind, where the lane is wide enough to pass it.
        let along_m = self.layout.random_range(across[0] + 3.0..across[1] - 3.0);
        if half_m > 1.45 {
            let at = Rect::along(axis, [middle; 2], [along_m; 2]).centre();
            let frame = Frame::new(at.extend(z), DVec2::AXES[1 - axis]);
            if self.layout.random() { self.planter(frame) } else { self.sandbags(frame) }
        }
    }

    /// A parapet along the edge of a terrace, broken by flights of steps from the lane below.
    fn retaining_wall(&mut self, y: f64, [south_z, north_z]: [f64; 2], size_m: f64) {
        const RUN_M: f64 = 3.4;
        const WIDTH_M: f64 = 1.6;
        // The frame's -Y is the lower side.
        let (x, along) = if north_z > south_z { (0.0, DVec2::X) } else { (size_m, DVec2::NEG_X) };
        let frame = Frame::new(DVec2::new(x, y).extend(south_z.min(north_z)), along);
        let mut gaps = Vec::new();
        for [start, end] in divided([0.0, size_m], (size_m / 26.0) as usize) {
            let x = self.layout.random_range(start + 6.0..end - 6.0);
            self.mason.block(
                frame,
                [x - 1.0, -WIDTH_M, 0.0],
                [x + 1.0, 0.0, RISE_M],
                Skin::topped("floor_stone", "stone"),
            );
            self.mason.railing(frame, [[x - 1.0, RISE_M], [x + 1.0, RISE_M]], 0.04 - WIDTH_M);
            for side in [-1.0, 1.0] {
                let (top, foot) = (x + side, x + side * (1.0 + RUN_M));
                let flight = [[foot, 0.0], [top, 0.0], [top, RISE_M]];
                self.mason.profile(frame, &flight, [-WIDTH_M, 0.0], Skin::topped("stairs_stone", "stone"));
                self.mason.railing(frame, [[foot, 0.0], [top, RISE_M]], 0.04 - WIDTH_M);
            }
            gaps.push(Column { span: [x - 1.0, x + 1.0], openings: vec![[RISE_M, RISE_M + 1.0]] });
            self.planter(frame.moved([start + 2.0, 0.8, RISE_M], 0));
        }
        let parapet = Wall {
            frame,
            span: [0.0, size_m],
            across: [0.0, 0.4],
            heights: [RISE_M, RISE_M + 1.0],
            skin: "stone".into(),
        };
        parapet.build(&gaps, &mut self.mason);
    }

    fn piazza(&mut self, block: Rect, z: f64) {
        let (plot, centre) = (Polygon::rectangle(block.min, block.max), block.centre());
        self.mason.prism(plot.vertices(), z - 0.1, z + PLINTH_M, "floor_stone");
        let frame = Frame::new(centre.extend(z), DVec2::X);
        let basin: Vec<DVec2> =
            (0..8).map(|turn| DVec2::from_angle(f64::from(turn) * std::f64::consts::FRAC_PI_4)).collect();
        for (radius_m, [bottom_m, height_m], top) in [
            (2.2, [0.0, 0.8], "fountain_nonav"),
            (0.35, [0.8, 2.6], "stone_nonav"),
            (0.9, [1.65, 1.9], "fountain_nonav"),
        ] {
            let outline: Vec<DVec2> = basin.iter().map(|way| centre + *way * radius_m).collect();
            self.mason.prism(&outline, z + bottom_m, z + height_m, Skin::topped(top, "stone"));
        }
        self.mason.point("info_target", frame.at([0.0, -3.5, PLINTH_M]), &[("targetname", "square")]);
        let mut taken = vec![Polygon::rectangle(centre - 3.5, centre + 3.5)];
        self.scatter_cover(&plot, z + PLINTH_M, &mut taken, 0.04);
    }

    /// One row of houses along the block's length, or two with a courtyard between them.
    fn oldtown_block(&mut self, block: Rect, z: f64) {
        let axis = block.size().max_position();
        let (length_m, breadth_m) = (block.size()[axis], block.size()[1 - axis]);
        let corner = if axis == 0 { block.min } else { DVec2::new(block.max.x, block.min.y) };
        let mut frame = Frame::new(corner.extend(z), DVec2::AXES[axis]);
        if self.layout.random() {
            frame = frame.moved([length_m, breadth_m, 0.0], 2);
        }
        let rows = if breadth_m >= 2.0 * MIN_DEPTH_M + MIN_YARD_M { 2.0 } else { 1.0 };
        let spare_m = breadth_m - rows * MIN_DEPTH_M - MIN_YARD_M;
        let has_arcade = spare_m > ARCADE_M && self.layout.random_bool(0.5);
        let front_m = if has_arcade { ARCADE_M } else { 0.0 };
        let has_yard = spare_m >= 0.0;
        let depth_m = if has_yard { (MIN_DEPTH_M + (spare_m - front_m) / rows).min(10.0) } else { breadth_m };
        if has_arcade {
            self.arcade(frame, length_m);
        }
        self.row(frame.moved([0.0, front_m, 0.0], 0), DVec2::new(length_m, depth_m), has_arcade);
        if rows == 2.0 {
            self.row(frame.moved([length_m, breadth_m, 0.0], 2), DVec2::new(length_m, depth_m), false);
        }
        if has_yard {
            let yard = Rect::new([0.0, length_m], [front_m + depth_m, breadth_m - (rows - 1.0) * depth_m]);
            self.courtyard(frame, yard, z, rows == 1.0);
        }
    }

    fn row(&mut self, frame: Frame, size_m: DVec2, has_arcade: bool) {
        const MIN_WIDTH_M: f64 = 6.8;
        let (mut start_m, mut needs_passage) = (0.0, true);
        while start_m < size_m.x {
            let mut width_m = if self.layout.random_bool(0.3) {
                self.layout.random_range(13.0..15.0)
            } else {
                self.layout.random_range(MIN_WIDTH_M..11.0)
            };
            let is_last = size_m.x - start_m - width_m < MIN_WIDTH_M;
            width_m = if is_last { size_m.x - start_m } else { width_m };
            // Each front stands back a little from the lane, which breaks up the row.
            let setback_m = if has_arcade { 0.0 } else { pick(&mut self.layout, &[0.0, 0.2, 0.4]) };
            let (rng, own_m) = (&mut self.layout, DVec2::new(width_m, size_m.y - setback_m));
            let balconies = pick(rng, &[Balconies::None, Balconies::None, Balconies::Hung]);
            let building = Building {
                kind: Kind::House,
                size_m: own_m,
                storeys: pick(rng, &[2, 2, 2, 3, 3]),
                cladding: pick(rng, &CLADDINGS),
                roof: pick(
                    rng,
                    &[
                        Roof::Terrace,
                        Roof::Pitched("roof_nonav"),
                        Roof::Pitched("roof_nonav"),
                        Roof::Pitched("roof_slate_nonav"),
                    ],
                ),
                balconies: if has_arcade { Balconies::OverArcade } else { balconies },
                has_windows: [true, is_last, true, start_m == 0.0],
                glazing: 0.4,
                exit_side: 2,
                has_leaves: [rng.random_bool(0.5), rng.random_bool(0.3)],
                has_passage: needs_passage && width_m >= MIN_WIDTH_M + 3.0 && !is_last,
                proportion: rng.random(),
            };
            let kind = if has_arcade {
                Kind::Shop
            } else {
                self.kind_for(own_m, &[Kind::House, Kind::House, Kind::Shop, Kind::Flats])
            };
            let building = building.of_kind(kind);
            needs_passage &= !building.has_passage;
            building.build(frame.moved([start_m, setback_m, 0.0], 0), self.detail.random(), &mut self.mason);
            start_m = if is_last { size_m.x } else { start_m + width_m };
        }
    }

    /// A covered walk before a row of shops, whose roof is their balcony.
    fn arcade(&mut self, frame: Frame, length_m: f64) {
        let (roof_z, arch_z) = (PLINTH_M + STOREY_M, 2.6);
        let wall = Wall {
            frame,
            span: [0.0, length_m],
            across: [0.0, 0.4],
            heights: [0.0, roof_z - 0.2],
            skin: "stone".into(),
        };
        let bays = divided([0.25, length_m - 0.25], (length_m / 2.8) as usize);
        let columns: Vec<Column> = bays
            .map(|[start, end]| Column { span: [start + 0.25, end - 0.25], openings: vec![[0.0, arch_z]] })
            .collect();
        wall.build(&columns, &mut self.mason);
        columns.iter().for_each(|column| wall.arch(column.span, arch_z, &mut self.mason));
        let slab = Skin { bottom: "ceiling", ..Skin::topped("floor_terracotta", "plaster") };
        self.mason.block(frame, [0.0, -0.1, roof_z - 0.2], [length_m, ARCADE_M, roof_z], slab);
        self.mason.railing(frame, [[0.0, roof_z], [length_m, roof_z]], 0.0);
        for x in [0.04, length_m - 0.04] {
            self.mason.railing(frame.moved([x, 0.0, 0.0], 1), [[0.0, roof_z], [ARCADE_M, roof_z]], 0.0);
        }
    }

    /// Walls a yard in, with an archway through each wall.
    fn courtyard(&mut self, frame: Frame, yard: Rect, z: f64, is_open_behind: bool) {
        let (length_m, breadth_m) = yard.size().into();
        let ends = [0.3, length_m].map(|x| (frame.moved([x, yard.min.y, 0.0], 1), breadth_m));
        let behind = is_open_behind.then(|| (frame.moved([0.3, yard.max.y - 0.3, 0.0], 0), length_m - 0.6));
        for (frame, length_m) in ends.into_iter().chain(behind) {
            let wall = Wall {
                frame,
                span: [0.0, length_m],
                across: [0.0, 0.3],
                heights: [0.0, 2.9],
                skin: Skin::topped("stone_nonav", "stone"),
            };
            let start_m = self.layout.random_range(0.6..length_m - 2.3);
            let gate = Column { span: [start_m, start_m + 1.7], openings: vec![[0.0, 2.4]] };
            wall.arch(gate.span, 2.4, &mut self.mason);
            wall.build(&[gate], &mut self.mason);
        }
        let plot = frame.outline(yard.min + DVec2::new(1.2, 0.8), yard.max - DVec2::new(1.2, 0.8));
        self.scatter_cover(&plot, z, &mut Vec::new(), 0.03);
    }
}
