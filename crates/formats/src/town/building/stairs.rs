//! Staircases of two flights and a half landing. A flight is a ramp, on which the window draws steps: that makes one
//! navmesh polygon instead of nine.

use super::plan::Rect;
use super::{SLAB_M, STOREY_M};
use crate::town::map_writer::{Frame, Mason, Skin};

const RUN_M: f64 = 2.25;
const LANDING_M: f64 = 1.25;
pub const DEPTH_M: f64 = RUN_M + LANDING_M;

pub struct Staircase {
    /// X runs from the foot of the stairs to the back wall, and Y across them from 0 to `width_m`.
    frame: Frame,
    width_m: f64,
    treads: &'static str,
    landing: &'static str,
    paint: &'static str,
}

impl Staircase {
    /// At the back of a hall's clear floor.
    pub fn at_back_of(hall: &Rect, frame: Frame, is_wooden: bool, paint: &'static str) -> Self {
        let (treads, landing) =
            if is_wooden { ("stairs_boards", "floor_boards") } else { ("stairs_stone", "floor_stone") };
        Self {
            frame: frame.moved([hall.max.x, hall.max.y - DEPTH_M, 0.0], 1),
            width_m: hall.size().x,
            treads,
            landing,
            paint,
        }
    }

    /// The way up from one storey.
    pub fn build(&self, storey: u8, mason: &mut Mason) {
        let (floor_z, middle) = (f64::from(storey) * STOREY_M, self.width_m / 2.0);
        let (half_z, top_z) = (floor_z + STOREY_M / 2.0, floor_z + STOREY_M);
        for (end_z, across, rail_y) in [(floor_z, [0.0, middle], -0.03), (top_z, [middle, self.width_m], 0.03)] {
            let outline = [[0.0, end_z - SLAB_M], [RUN_M, half_z - SLAB_M], [RUN_M, half_z], [0.0, end_z]];
            mason.profile(self.frame, &outline, across, Skin::topped(self.treads, "ceiling"));
            mason.railing(self.frame, [[0.0, end_z], [RUN_M, half_z]], middle + rail_y);
        }
        let landing = Skin::topped(self.landing, "ceiling");
        mason.block(self.frame, [RUN_M, 0.0, half_z - SLAB_M], [DEPTH_M, self.width_m, half_z], landing);
        if storey == 0 {
            // A cupboard fills what would be a crawl space.
            const CUPBOARD_M: f64 = 0.6;
            let under_z = |x: f64| top_z - SLAB_M - x / RUN_M * STOREY_M / 2.0;
            let outline = [[CUPBOARD_M, 0.0], [RUN_M, 0.0], [RUN_M, under_z(RUN_M)], [CUPBOARD_M, under_z(CUPBOARD_M)]];
            mason.profile(self.frame, &outline, [middle, self.width_m], self.paint);
            let outline = [[0.3, 0.0], [DEPTH_M, 0.0], [DEPTH_M, half_z - SLAB_M], [RUN_M, half_z - SLAB_M]];
            mason.profile(self.frame, &outline, [0.0, middle], self.paint);
            mason.block(self.frame, [RUN_M, middle, 0.0], [DEPTH_M, self.width_m, half_z - SLAB_M], self.paint);
        }
    }

    /// Guards the well on the top floor, where no flight goes on.
    pub fn close(&self, floor_z: f64, mason: &mut Mason) {
        mason.railing(self.frame.moved([0.0; 3], 1), [[0.0, floor_z], [self.width_m / 2.0, floor_z]], 0.03);
    }

    /// The hut in which the stairs come out on a roof terrace.
    pub fn head(&self, floor_z: f64, skin: Skin, mason: &mut Mason) {
        const THICK_M: f64 = 0.16;
        let (width_m, top_z) = (self.width_m, floor_z + 2.6);
        let outer = skin.front;
        for (min, max, skin) in [
            ([0.0, -THICK_M, floor_z], [DEPTH_M, 0.0, top_z], skin),
            (
                [0.0, width_m, floor_z],
                [DEPTH_M, width_m + THICK_M, top_z],
                Skin { front: skin.back, back: outer, ..skin },
            ),
            ([DEPTH_M, -THICK_M, floor_z + 1.0], [DEPTH_M + 0.3, width_m + THICK_M, top_z], outer.into()),
            ([-THICK_M, -THICK_M, floor_z], [0.0, width_m / 2.0, top_z], outer.into()),
            ([-THICK_M, width_m, floor_z], [0.0, width_m + THICK_M, top_z], outer.into()),
            ([-THICK_M, width_m / 2.0, floor_z + 2.2], [0.0, width_m, top_z], outer.into()),
        ] {
            mason.block(self.frame, min, max, skin);
        }
        let roof = Skin { bottom: "ceiling", ..Skin::topped("concrete_nonav", "plaster") };
        mason.block(self.frame, [-0.3, -0.25, top_z], [DEPTH_M + 0.3, width_m + 0.25, top_z + 0.15], roof);
    }
}
