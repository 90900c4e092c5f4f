//! The elements of the navmesh: areas, the gateways between them, and places on them.

use glam::{DVec2, DVec3};
use petgraph::graph::{EdgeIndex, NodeIndex};
use serde::Serialize;

use crate::agent::body::{CROUCH_MPS, RUN_MPS, SWIM_MPS};
use crate::agent::stance::Posture;
use crate::collision::{Bounds, Floor, HalfPlane, Polygon};

/// Identifies an [`Area`]. If obstacles have carved the area into pieces, the top byte numbers the piece from 1.
#[doc(alias("poly_ref", "poly_id"))]
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize)]
pub struct AreaId(pub u32);

/// Identifies a [`Gateway`]. Ids of gateways that carving created are valid only until the next change.
#[doc(alias = "link_id")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize)]
pub struct GatewayId(pub u32);

impl AreaId {
    const PIECE_SHIFT: u32 = 24;
    pub(crate) const MAX_PIECES: usize = 255;

    /// The index into per-area tables. A carved piece has the index of its original area, and so shares its data.
    #[inline]
    pub fn index(self) -> usize {
        self.whole().0 as usize
    }

    /// The id of the original area, before any carving.
    #[inline]
    pub fn whole(self) -> Self {
        Self(self.0 & ((1 << Self::PIECE_SHIFT) - 1))
    }

    #[inline]
    pub(crate) fn piece(self) -> Option<usize> {
        (self.0 >> Self::PIECE_SHIFT).checked_sub(1).map(|piece| piece as usize)
    }

    pub(crate) fn with_piece(self, piece: usize) -> Self {
        Self(self.whole().0 | (piece as u32 + 1) << Self::PIECE_SHIFT)
    }

    #[inline]
    pub(crate) fn node(self) -> NodeIndex {
        NodeIndex::new(self.index())
    }
}

impl GatewayId {
    #[inline]
    pub(crate) fn edge(self) -> EdgeIndex {
        EdgeIndex::new(self.0 as usize)
    }
}

/// A convex, planar navmesh polygon. An agent fits with its feet anywhere on it.
#[doc(alias("polygon", "poly"))]
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Area {
    /// The polygon's shape in XY.
    pub outline: Polygon,
    /// The plane that gives its height.
    pub floor: Floor,
    /// The conditions for crossing it.
    pub flags: AreaFlags,
}

/// The conditions for crossing an area.
#[doc(alias = "poly_flags")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, serde::Deserialize)]
pub struct AreaFlags {
    /// Whether there is only enough headroom to crouch.
    pub is_low: bool,
    /// The id of the door that covers this area when it is closed.
    pub door: Option<u32>,
    /// Whether a breakable stands on it until it is destroyed.
    pub is_breakable: bool,
    /// Whether it is the plane at which a swimmer floats.
    pub is_afloat: bool,
    /// Whether it is the bottom of water that is too deep to wade.
    pub is_submerged: bool,
    /// The index in [`BuildSettings::surfaces`](super::BuildSettings::surfaces) of the first that it belongs to.
    #[doc(alias("area_id", "area_type"))]
    pub surface: Option<u8>,
}

impl AreaFlags {
    /// Whether entering either area from the other costs nothing extra, so that no route turns to avoid it.
    #[inline]
    pub(crate) fn is_as_cheap_as(self, other: Self) -> bool {
        (self.is_low, self.is_breakable) == (other.is_low, other.is_breakable)
    }

    /// The speed that route timings assume on it.
    #[inline]
    pub fn pace_mps(self) -> f64 {
        match (self.is_afloat, self.is_low) {
            (true, _) => SWIM_MPS,
            (_, true) => CROUCH_MPS,
            _ => RUN_MPS,
        }
    }

    /// The tallest posture that fits.
    #[inline]
    pub fn posture(self) -> Posture {
        if self.is_low { Posture::Kneel } else { Posture::Stand }
    }
}

impl Area {
    /// The centroid, at floor height.
    #[inline]
    pub fn centre(&self) -> DVec3 {
        self.floor.lift(self.outline.centroid())
    }

    /// The distance from an interior point to the nearest edge. It is 0 outside the area and on sloped areas.
    #[inline]
    pub fn leeway_m(&self, point: DVec2) -> f64 {
        let sides = self.outline.sides().map(|side| -side.gap_m(point));
        if self.floor.slope == DVec2::ZERO { sides.fold(f64::MAX, f64::min).max(0.0) } else { 0.0 }
    }

    /// The vertices at floor height, counter-clockwise from above.
    #[inline]
    pub fn corners(&self) -> impl Iterator<Item = DVec3> + '_ {
        self.outline.vertices().iter().map(|&vertex| self.floor.lift(vertex))
    }

    /// The bounding box of the floor surface.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.corners())
    }
}

/// How an agent traverses a gateway.
#[doc(alias = "link_type")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Walk across, including up or down a step.
    Walk,
    /// Walk into an area that is too low to stand in.
    Crouch,
    /// Walk into a doorway, once its door has opened.
    Door,
    /// Climb onto a ledge.
    Jump,
    /// Drop off a ledge.
    Fall,
    /// Jump across a gap.
    Leap,
    /// Climb up or down a ladder.
    Ladder,
    /// Wait for a lift and ride it.
    Lift,
    /// Walk into a teleporter.
    Teleport,
    /// Be launched by a jump pad.
    Pad,
    /// Dive to the bottom of deep water, or swim up from it.
    Swim,
    /// Walk into the place of a breakable, once it has been destroyed.
    Break,
    /// Cross one of [`BuildSettings::links`](super::BuildSettings::links), in whatever way its maker means.
    Link,
}

impl Action {
    /// Every action with its name in files, in declaration order.
    pub const ALL: [(&str, Self); 13] = [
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
        ("swim", Self::Swim),
        ("break", Self::Break),
        ("link", Self::Link),
    ];

    /// The lower-case name used in files.
    #[inline]
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// Whether the agent keeps walking, with no special manoeuvre.
    #[inline]
    pub fn is_level(self) -> bool {
        matches!(self, Self::Walk | Self::Crouch | Self::Door | Self::Break)
    }
}

/// Where an agent arrives after a gateway.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Landing {
    /// On an edge of the destination area, level with the gateway or directly above or below it.
    Edge,
    /// Directly below, inside the destination area, as in a drop from a balcony.
    Inside,
    /// At this point, as for a point-to-point off-mesh link. Both of the gateway's `ends` are then its start point.
    At(DVec2),
}

/// A one-way connection between two areas: a portal or an off-mesh link.
#[doc(alias("portal", "off_mesh_link", "off_mesh_connection", "nav_link"))]
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Gateway {
    /// The source area.
    pub from: AreaId,
    /// The destination area.
    pub to: AreaId,
    /// How an agent traverses it.
    pub action: Action,
    /// The endpoints on the outline of `from`: right, then left, as seen when leaving.
    pub ends: [DVec2; 2],
    /// The unit direction in which an agent leaves `from`.
    pub outward: DVec2,
    /// Where the agent arrives on `to`.
    pub landing: Landing,
    /// The search cost beyond the horizontal distance: the height climbed or dropped, plus a penalty to crouch, leap or break.
    pub cost_m: f64,
    /// The traversal time, excluding the walks to and from the gateway.
    pub time_s: f64,
    /// The id of the lift, if the gateway rides one.
    pub lift: Option<u32>,
    /// For each endpoint at which a shortest route may turn, a corner id shared by all the gateways that end there.
    pub corners: [Option<u32>; 2],
}

impl Gateway {
    /// Creates a point-to-point off-mesh link. Its cost is the height difference, except for walks and teleports.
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

    /// The length that traversing from `point` adds to a route, including `cost_m`.
    #[inline]
    pub fn length_m(&self, point: DVec2) -> f64 {
        self.cost_m + if self.action == Action::Teleport { 0.0 } else { point.distance(self.arrival(point)) }
    }

    /// The midpoint between the endpoints.
    #[inline]
    pub fn centre(&self) -> DVec2 {
        self.ends[0].midpoint(self.ends[1])
    }

    /// The distance between the endpoints, which is 0 for a point-to-point link.
    #[inline]
    pub fn width_m(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    /// Whether `point` lies on the segment between the endpoints.
    #[inline]
    pub fn holds(&self, point: DVec2) -> bool {
        crate::collision::nearest_on_segment(self.ends[0], self.ends[1], point).distance(point) < 1e-5
    }

    /// Where an agent that leaves from `point` arrives.
    #[inline]
    pub fn arrival(&self, point: DVec2) -> DVec2 {
        if let Landing::At(landing) = self.landing { landing } else { point }
    }

    /// The side of the gateway's line on which `from` lies.
    pub(crate) fn near_side(&self) -> HalfPlane {
        HalfPlane { normal: self.outward, offset_m: self.outward.dot(self.ends[0]) }
    }

    /// Whether this is a portal with no extra cost.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.is_seam() && self.cost_m == 0.0
    }

    /// Whether this is a portal: a shared edge that an agent simply walks across.
    #[doc(alias = "is_portal")]
    #[inline]
    pub fn is_seam(&self) -> bool {
        self.action.is_level() && self.landing == Landing::Edge
    }
}

/// A position on the navmesh, together with the area that contains it.
#[doc(alias("nav_point", "poly_ref", "nav_location"))]
#[derive(Debug, Clone, Copy, PartialEq, Serialize, serde::Deserialize)]
pub struct Place {
    /// The area that contains the position.
    pub area: AreaId,
    /// The position on the floor.
    pub feet: DVec3,
}

impl Place {
    /// The same position on the original area, instead of on a piece carved from it.
    #[inline]
    pub fn whole(self) -> Self {
        Self { area: self.area.whole(), ..self }
    }

    /// The position in metres, with Z up.
    #[inline]
    pub fn feet(&self) -> DVec3 {
        self.feet
    }
}
