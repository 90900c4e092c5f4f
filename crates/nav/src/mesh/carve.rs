//! Carves dynamic obstacles out of the navmesh, and reconnects the resulting pieces.

use glam::{DVec2, DVec3};
use petgraph::Direction;
use rustc_hash::FxHashMap;

use super::build::{is_pinched, shared_edge};
use super::patch::Changed;
use super::{Action, Area, AreaId, Gateway, Landing, NavMesh, Place};
use crate::agent::AgentProfile;
use crate::collision::{Bounds, Brush, HalfPlane, Mask, Polygon, nearest_on_segment};

/// Extra clearance around an obstacle, beyond the agent's half width.
const MARGIN_M: f64 = 0.01;
/// The tolerance for points and edges to coincide.
const TOUCH_M: f64 = 1e-3;
/// The search radius around a hole. It exceeds the longest leap, and limits how far a place is moved to free floor.
const REACH_M: f64 = 6.0;

/// The region that a convex obstacle removes from the navmesh: its footprint, expanded by the agent's box.
#[derive(Debug, Clone)]
pub struct Hole {
    outline: Polygon,
    bounds: Bounds,
    /// Whether the obstacle is immovable, unlike a prop that can be pushed aside.
    pub is_firm: bool,
    /// The obstacle that makes the hole.
    pub filler: Filler,
}

/// The obstacle in a [`Hole`], which may also block sight and bullets.
#[derive(Debug, Clone)]
pub enum Filler {
    /// An obstacle or a prop. A prop's brush does not block movement.
    Solid(Brush),
    /// A door that stays closed, given by its mover id.
    LockedDoor(u32),
}

impl Hole {
    /// The hole for the convex hull of `corners`. It is firm unless `filler` is a brush that does not block movement.
    pub fn around(corners: &[DVec3], filler: Filler, agent: &AgentProfile) -> Self {
        let is_firm = !matches!(&filler, Filler::Solid(brush) if !brush.mask.meets(Mask::BODY));
        let half_m = agent.radius_m + MARGIN_M;
        let body = Polygon::rectangle(DVec2::splat(-half_m), DVec2::splat(half_m));
        let grown = corners.iter().flat_map(|corner| body.vertices().iter().map(|&offset| corner.truncate() + offset));
        let bounds = agent
            .hull()
            .grow(&Bounds::around(corners.iter().copied()))
            .padded(DVec3::new(MARGIN_M, MARGIN_M, -MARGIN_M));
        Self { outline: Polygon::hull(grown.collect()), bounds, is_firm, filler }
    }

    /// The hole for a convex solid of any shape.
    pub fn of(brush: Brush, agent: &AgentProfile) -> Self {
        Self::around(&brush.vertices(), Filler::Solid(brush), agent)
    }

    /// The obstacle's brush. A locked door has none, because its brushes belong to the level.
    #[inline]
    pub fn brush(&self) -> Option<&Brush> {
        if let Filler::Solid(brush) = &self.filler { Some(brush) } else { None }
    }

    /// Whether a foot position is inside the hole.
    #[inline]
    pub fn holds(&self, feet: DVec3) -> bool {
        self.bounds.touches(&Bounds::around([feet])) && self.outline.contains(feet.truncate())
    }

    /// Whether the segment between two foot positions passes through the hole.
    #[inline]
    pub fn is_crossed(&self, from: DVec3, to: DVec3) -> bool {
        self.bounds.clip(from, to - from).is_some_and(|(enter, exit)| {
            self.outline.clip_segment(from.lerp(to, enter).truncate(), from.lerp(to, exit).truncate()).is_some()
        })
    }

    fn cuts(&self, area: &Area) -> bool {
        let overlap = || area.outline.within(&self.outline.sides().collect::<Vec<_>>());
        self.bounds.touches(&area.bounds())
            && overlap().is_some_and(|overlap| self.bounds.touches(&Area { outline: overlap, ..*area }.bounds()))
    }

    fn is_on_rim(&self, point: DVec2) -> bool {
        self.outline.nearest(point).distance(point) < TOUCH_M
    }
}

/// The convex pieces that remain of an area, or `None` if no hole touches it.
fn pieces_of(area: &Area, holes: &[&Hole]) -> Option<Vec<Area>> {
    let mut outlines: Option<Vec<Polygon>> = None;
    for hole in holes.iter().filter(|hole| hole.cuts(area)) {
        let (sides, mut rest): (Vec<HalfPlane>, _) = (hole.outline.sides().collect(), Vec::new());
        outlines
            .unwrap_or_else(|| vec![area.outline.clone()])
            .into_iter()
            .for_each(|it| it.subtract(&sides, &mut rest));
        outlines = Some(rest);
    }
    let stout = outlines?.into_iter().filter(|outline| outline.thickness_m() > 5e-5);
    Some(stout.take(AreaId::MAX_PIECES).map(|outline| Area { outline, ..*area }).collect())
}

/// The interval of a segment that lies inside a polygon or along its edge.
fn span_on(outline: &Polygon, [a, b]: [DVec2; 2]) -> Option<(f64, f64)> {
    let (mut low, mut high) = (0.0_f64, 1.0_f64);
    for [gap_a, gap_b] in outline.sides().map(|side| [side.gap_m(a), side.gap_m(b)]) {
        match (gap_a > 0.0, gap_b > 0.0) {
            _ if gap_a.abs().max(gap_b.abs()) < TOUCH_M => {}
            (true, true) => return None,
            (true, false) => low = low.max(gap_a / (gap_a - gap_b)),
            (false, true) => high = high.min(gap_a / (gap_a - gap_b)),
            (false, false) => {}
        }
    }
    (low < high).then_some((low, high))
}

/// An id for a new corner. It hashes the position, so that all gateways that end there agree on it.
fn corner_at(feet: DVec3) -> Option<u32> {
    let rounded = (feet * DVec3::new(200.0, 200.0, 2.0)).round().as_i64vec3().to_array();
    Some(xxhash_rust::xxh3::xxh3_64(rounded.map(i64::to_le_bytes).as_flattened()) as u32 | 1 << 31)
}

/// A carve in progress: the navmesh, and the new pieces of the affected areas.
struct Carving<'a> {
    nav: &'a NavMesh,
    holes: &'a [&'a Hole],
    fresh: FxHashMap<AreaId, Option<Vec<Area>>>,
}

impl Carving<'_> {
    fn pieces(&self, area: AreaId) -> Option<&[Area]> {
        self.fresh.get(&area).map_or_else(|| self.nav.patch.pieces(area), Option::as_deref)
    }

    fn spans(&self, area: AreaId, ends: [DVec2; 2]) -> Vec<(AreaId, (f64, f64))> {
        let Some(pieces) = self.pieces(area) else { return vec![(area, (0.0, 1.0))] };
        let span = |(index, piece): (usize, &Area)| Some((area.with_piece(index), span_on(&piece.outline, ends)?));
        pieces.iter().enumerate().filter_map(span).collect()
    }

    fn is_on_a_rim(&self, feet: DVec3) -> bool {
        let near = Bounds::around([feet]).padded(DVec3::splat(TOUCH_M));
        self.holes.iter().any(|hole| hole.bounds.touches(&near) && hole.is_on_rim(feet.truncate()))
    }

    /// Appends the parts of an original gateway that survive the carving.
    fn remains(&self, gateway: &Gateway, exits: &mut Vec<Gateway>) {
        let nudge = if gateway.landing == Landing::Inside { gateway.outward * TOUCH_M } else { DVec2::ZERO };
        let arrivals = self.spans(gateway.to, gateway.ends.map(|end| gateway.arrival(end) + nudge));
        for (from, leaving) in self.spans(gateway.from, gateway.ends) {
            for &(to, arriving) in &arrivals {
                let fractions = [leaving.0.max(arriving.0), leaving.1.min(arriving.1)];
                let min_m = if gateway.action.is_level() { TOUCH_M } else { 0.05 };
                if fractions != [0.0, 1.0] && (fractions[1] - fractions[0]) * gateway.width_m() < min_m {
                    continue;
                }
                let ends = fractions.map(|fraction| gateway.ends[0].lerp(gateway.ends[1], fraction));
                let corners = [0, 1].map(|end| {
                    let (feet, is_kept) =
                        (self.nav.place(gateway.from, ends[end]).feet, ends[end].distance(gateway.ends[end]) < TOUCH_M);
                    let is_new = (!is_kept && !gateway.is_open()) || self.is_on_a_rim(feet);
                    gateway.corners[end].filter(|_| is_kept).or_else(|| corner_at(feet).filter(|_| is_new))
                });
                exits.push(Gateway { from, to, ends, corners, ..gateway.clone() });
            }
        }
    }

    /// Whether a point on the outline of an original area has open floor beyond it.
    fn is_open_at(&self, area: AreaId, point: DVec2) -> bool {
        let flags = |id| self.nav.area(id).flags;
        self.nav.built_exits(area).any(|it| {
            let is_at_corner = (0..2).any(|end| it.corners[end].is_some() && it.ends[end].distance(point) < TOUCH_M);
            it.is_seam() && flags(it.from).is_as_cheap_as(flags(it.to)) && it.holds(point) && !is_at_corner
        })
    }

    fn seams_within(&self, area: AreaId, exits: &mut Vec<Gateway>) {
        let (pieces, whole) = (self.pieces(area).unwrap_or_default(), self.nav.area(area));
        let corner = |point: DVec2| {
            let is_inside = whole.outline.sides().all(|side| side.gap_m(point) < -TOUCH_M);
            let feet = whole.floor.lift(point);
            corner_at(feet).filter(|_| self.is_on_a_rim(feet) || !(is_inside || self.is_open_at(area, point)))
        };
        for (from, piece) in pieces.iter().enumerate() {
            for (to, other) in pieces.iter().enumerate().filter(|(to, _)| *to != from) {
                exits.extend(shared_edge(piece, other).map(|(ends, outward)| Gateway {
                    from: area.with_piece(from),
                    to: area.with_piece(to),
                    action: Action::Walk,
                    ends,
                    outward,
                    landing: Landing::Edge,
                    cost_m: 0.0,
                    time_s: 0.0,
                    lift: None,
                    corners: ends.map(corner),
                }));
            }
        }
    }

    /// The area's pieces and gateways after carving, or `None` if it is unchanged from the original.
    fn changed(&self, area: AreaId) -> Option<Changed> {
        let is_barred = |gateway: &Gateway| self.holes.iter().any(|hole| self.nav.flies_into(gateway, hole));
        let is_changed = |gateway: &Gateway| self.pieces(gateway.to).is_some() || is_barred(gateway);
        if self.pieces(area).is_none() && !self.nav.built_exits(area).any(is_changed) {
            return None;
        }
        let mut exits = Vec::new();
        self.nav.built_exits(area).filter(|it| !is_barred(it)).for_each(|gateway| self.remains(gateway, &mut exits));
        self.seams_within(area, &mut exits);
        exits.retain(|gateway| (gateway.from.piece(), gateway.to.piece()) == (None, None) || !is_pinched(gateway));
        Some(Changed { pieces: self.pieces(area).map(<[Area]>::to_vec), exits })
    }
}

impl NavMesh {
    fn flies_into(&self, gateway: &Gateway, hole: &Hole) -> bool {
        let Landing::At(landing) = gateway.landing else { return false };
        gateway.action != Action::Teleport
            && hole.is_crossed(self.place(gateway.from, gateway.ends[0]).feet, self.place(gateway.to, landing).feet)
    }

    /// Recarves the areas touched by the hole `at`, which was added or removed, and returns them. `holes` must be all
    /// the current holes. [`DynamicNavMesh`](crate::quartz::DynamicNavMesh) keeps that list, and repairs regions too.
    pub fn carve<'a>(&mut self, at: &Hole, holes: impl Iterator<Item = &'a Hole>) -> Vec<AreaId> {
        let is_touched =
            |id: &AreaId| at.cuts(self.area(*id)) || self.built_exits(*id).any(|it| self.flies_into(it, at));
        let touched: Vec<AreaId> =
            self.areas_near(&at.bounds.padded(DVec3::splat(REACH_M))).filter(is_touched).collect();
        let before = touched.iter().flat_map(|id| self.graph().neighbors_directed(id.node(), Direction::Incoming));
        let mut changing: Vec<AreaId> = before.map(|node| AreaId(node.index() as u32)).chain(touched.clone()).collect();
        changing.sort_unstable();
        changing.dedup();
        let around = changing.iter().fold(Bounds::EMPTY, |all, &id| all.union(self.area(id).bounds()));
        let holes: Vec<&Hole> =
            holes.filter(|hole| hole.bounds.touches(&around.padded(DVec3::splat(REACH_M)))).collect();
        let fresh = touched.iter().map(|&id| (id, pieces_of(self.area(id), &holes))).collect();
        let carving = Carving { nav: self, holes: &holes, fresh };
        let changes: Vec<_> = changing.into_iter().map(|id| (id, carving.changed(id))).collect();
        changes.into_iter().for_each(|(id, changed)| self.patch.set(id, changed));
        touched
    }

    /// The pieces that an area has been carved into, or the area itself if it is intact.
    #[inline]
    pub fn parts(&self, area: AreaId) -> impl Iterator<Item = AreaId> + use<> {
        let count = self.patch.pieces(area).map(<[Area]>::len);
        (0..count.unwrap_or(1)).map(move |piece| if count.is_some() { area.with_piece(piece) } else { area.whole() })
    }

    /// Resolves a place on the carved navmesh. A place under an obstacle moves to the nearest free point that is
    /// connected by portals, so it never passes through a wall. Returns `None` if there is none within 6 m.
    pub fn free_place(&self, place: Place) -> Option<Place> {
        if self.patch.pieces(place.area).is_none() {
            return Some(place.whole());
        }
        let (point, mut areas, mut best) = (place.feet.truncate(), vec![place.area.whole()], (REACH_M, None));
        for index in 0.. {
            let Some(&area) = areas.get(index) else { break };
            for part in self.parts(area) {
                let nearest = self.area(part).outline.nearest(point);
                if nearest.distance(point) < best.0 {
                    best = (nearest.distance(point), Some(self.place(part, nearest)));
                }
            }
            for seam in self.built_exits(area).filter(|gateway| gateway.is_seam()) {
                let seam_m = nearest_on_segment(seam.ends[0], seam.ends[1], point).distance(point);
                if seam_m + TOUCH_M < best.0 && !areas.contains(&seam.to) {
                    areas.push(seam.to);
                }
            }
        }
        best.1
    }
}
