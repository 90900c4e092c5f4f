//! Areas, the gateways between them, and places on them.

use glam::{DVec2, DVec3};
use petgraph::graph::{EdgeIndex, NodeIndex};
use serde::Serialize;

use crate::agent::stance::Posture;
use crate::collision::{Bounds, Floor, HalfPlane, Polygon};

/// Where obstacles have cut an area up, the highest byte counts its pieces from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct AreaId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct GatewayId(pub u32);

impl AreaId {
    const PIECE_SHIFT: u32 = 24;
    pub(crate) const MAX_PIECES: usize = 255;

    /// A piece has the index of its whole, and so shares what is known of that.
    pub fn index(self) -> usize {
        self.whole().0 as usize
    }

    pub fn whole(self) -> Self {
        Self(self.0 & ((1 << Self::PIECE_SHIFT) - 1))
    }

    pub(crate) fn piece(self) -> Option<usize> {
        (self.0 >> Self::PIECE_SHIFT).checked_sub(1).map(|piece| piece as usize)
    }

    pub(crate) fn with_piece(self, piece: usize) -> Self {
        Self(self.whole().0 | (piece as u32 + 1) << Self::PIECE_SHIFT)
    }

    pub(crate) fn node(self) -> NodeIndex {
        NodeIndex::new(self.index())
    }
}

impl GatewayId {
    pub(crate) fn edge(self) -> EdgeIndex {
        EdgeIndex::new(self.0 as usize)
    }
}

/// A convex, flat piece of floor, anywhere on which a body's feet can be.
#[derive(Debug, Clone)]
pub struct Area {
    pub outline: Polygon,
    pub floor: Floor,
    pub flags: AreaFlags,
}

/// What it takes to be on an area.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct AreaFlags {
    /// There is room only to crouch.
    pub is_low: bool,
    /// The mover that stands here when it is closed.
    pub door: Option<u32>,
}

impl AreaFlags {
    /// The highest that there is room for.
    pub fn posture(self) -> Posture {
        if self.is_low { Posture::Kneel } else { Posture::Stand }
    }
}

impl Area {
    pub fn centre(&self) -> DVec3 {
        self.floor.lift(self.outline.centroid())
    }

    /// How far it is from a point to the nearest edge; 0 on a slope.
    pub fn leeway_m(&self, point: DVec2) -> f64 {
        let sides = self.outline.sides().map(|side| -side.gap_m(point));
        if self.floor.slope == DVec2::ZERO { sides.fold(f64::MAX, f64::min).max(0.0) } else { 0.0 }
    }

    pub fn corners(&self) -> impl Iterator<Item = DVec3> + '_ {
        self.outline.vertices().iter().map(|&vertex| self.floor.lift(vertex))
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.corners())
    }
}

/// What a body does to pass a gateway.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Walk,
    /// Walk into a place that is too low to stand in.
    Crouch,
    /// Walk into a doorway, once its door has opened.
    Door,
    /// Up onto a ledge.
    Jump,
    Fall,
    /// Across a gap.
    Leap,
    Ladder,
    Lift,
    Teleport,
    /// Be thrown by a jump pad.
    Pad,
}

impl Action {
    pub const ALL: [(&str, Self); 10] = [
        ("walk", Self::Walk),
        ("crouch", Self::Crouch),
        ("door", Self::Door),
        ("jump", Self::Jump),
        ("fall", Self::Fall),
        ("leap", Self::Leap),
        ("ladder", Self::Ladder),
        ("lift", Self::Lift),
        ("teleport", Self::Teleport),
        ("pad", Self::Pad),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// Whether the body just walks on.
    pub fn is_level(self) -> bool {
        matches!(self, Self::Walk | Self::Crouch | Self::Door)
    }
}

/// Where a gateway comes out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Landing {
    /// On an edge of the other area, level with the gateway or straight above or below.
    Edge,
    /// Straight below, within the other area, as from a balcony.
    Inside,
    /// At this point. Both ends of the gateway are then the one point from which it is taken.
    At(DVec2),
}

/// A way from one area to another, in that direction only.
#[derive(Debug, Clone)]
pub struct Gateway {
    pub from: AreaId,
    pub to: AreaId,
    pub action: Action,
    /// On the outline of `from`: the right end, then the left, for one who leaves.
    pub ends: [DVec2; 2],
    pub outward: DVec2,
    pub landing: Landing,
    /// What passing costs a search beyond the distance in plan: the height climbed or dropped, and more to stoop or leap.
    pub cost_m: f64,
    /// How long passing takes, beyond walking to it and on from it.
    pub time_s: f64,
    pub lift: Option<u32>,
    /// For each end at which a shortest route may turn, a number shared by all gateways that end there.
    pub corners: [Option<u32>; 2],
}

impl Gateway {
    /// One that is taken from one point and comes out at another.
    pub fn link(
        action: Action,
        (from, start): (AreaId, DVec3),
        (to, end): (AreaId, DVec3),
        outward: DVec2,
        time_s: f64,
    ) -> Self {
        let cost_m = if action.is_level() || action == Action::Teleport { 0.0 } else { (end.z - start.z).abs() };
        Self {
            from,
            to,
            action,
            ends: [start.truncate(); 2],
            outward,
            landing: Landing::At(end.truncate()),
            cost_m,
            time_s,
            lift: None,
            corners: [None; 2],
        }
    }

    /// What passing from `point` adds to a route's length.
    pub fn length_m(&self, point: DVec2) -> f64 {
        self.cost_m + if self.action == Action::Teleport { 0.0 } else { point.distance(self.arrival(point)) }
    }

    pub fn centre(&self) -> DVec2 {
        self.ends[0].midpoint(self.ends[1])
    }

    pub fn width_m(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    pub fn holds(&self, point: DVec2) -> bool {
        crate::collision::nearest_on_segment(self.ends[0], self.ends[1], point).distance(point) < 1e-5
    }

    /// Where a body that sets out at `point` arrives.
    pub fn arrival(&self, point: DVec2) -> DVec2 {
        if let Landing::At(landing) = self.landing { landing } else { point }
    }

    /// The side of the gateway's line on which `from` lies.
    pub(crate) fn near_side(&self) -> HalfPlane {
        HalfPlane { normal: self.outward, offset_m: self.outward.dot(self.ends[0]) }
    }

    /// A seam that costs nothing to pass.
    pub fn is_open(&self) -> bool {
        self.is_seam() && self.cost_m == 0.0
    }

    /// Two areas that meet here are as one floor.
    pub fn is_seam(&self) -> bool {
        self.action.is_level() && self.landing == Landing::Edge
    }
}

/// A point for the feet, on an area.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Place {
    pub area: AreaId,
    pub feet: DVec3,
}

impl Place {
    /// On its area as that was built, and not on a piece that an obstacle has left.
    pub fn whole(self) -> Self {
        Self { area: self.area.whole(), ..self }
    }

    /// In metres, Z up.
    pub fn feet(&self) -> DVec3 {
        self.feet
    }
}
