//! Navmesh raycasts: following a straight line across portals.

use glam::{DVec2, DVec3};

use super::{AreaId, Gateway, GatewayId, NavMesh, Place};

impl NavMesh {
    /// Follows a straight line from a place to `to`, keeping clear of corners. Returns the area in which it ends, or
    /// `None` if it is blocked.
    ///
    /// `on_segment` receives each area crossed, the segment within it, and the gateway by which the line leaves it.
    pub fn walk_straight(
        &self,
        from: Place,
        to: DVec2,
        mut on_segment: impl FnMut(AreaId, [DVec2; 2], Option<GatewayId>),
    ) -> Option<AreaId> {
        const LEEWAY_M: f64 = 1e-6;
        const MAX_AREAS: usize = 4096;
        let (mut area, mut here) = (from.area, from.feet.truncate());
        for _ in 0..MAX_AREAS {
            let way = to - here;
            let exit = self.exits(area).filter(|(_, gateway)| gateway.is_seam()).find_map(|(id, gateway)| {
                let (room_m, approach_m) = (gateway.outward.dot(gateway.ends[0] - here), gateway.outward.dot(way));
                if approach_m <= room_m.max(0.0) + LEEWAY_M {
                    return None;
                }
                let (point, along) = (here + way * room_m.max(0.0) / approach_m, gateway.outward.perp());
                let is_between =
                    |[right, left]: [DVec2; 2]| along.dot(point - right).min(along.dot(left - point)) > -LEEWAY_M;
                (is_between(gateway.ends) && is_between(gateway.clear_ends())).then_some((id, gateway.to, point))
            });
            let Some((id, next, point)) = exit else {
                let is_there = self.area(area).outline.nearest(to).distance_squared(to) < 1e-10;
                return is_there.then(|| on_segment(area, [here, to], None)).map(|()| area);
            };
            on_segment(area, [here, point], Some(id));
            (area, here) = (next, point);
        }
        None
    }

    /// Moves by `way` across the portals that `may_pass` accepts, stopping at any other edge. Returns the place reached
    /// and, if an edge stopped the move, its outward normal.
    #[doc(alias = "raycast")]
    pub fn advance(
        &self,
        from: Place,
        way: DVec2,
        mut may_pass: impl FnMut(GatewayId, DVec2) -> bool,
    ) -> (Place, Option<DVec2>) {
        const MEET_M: f64 = 1e-3;
        const GRAZE_M: f64 = 1e-7;
        const MAX_AREAS: usize = 256;
        let is_cut = self.patch.pieces(from.area).is_some();
        let Some(from) = (if is_cut { self.free_place(from) } else { Some(from) }) else {
            return (from, Some(way.normalize_or_zero()));
        };
        let (start, mut area, mut done) = (from.feet.truncate(), from.area, 0.0_f64);
        for _ in 0..MAX_AREAS {
            let (vertices, mut exit) = (self.area(area).outline.vertices(), (1.0, DVec2::ZERO));
            let mut last = vertices[vertices.len() - 1];
            for &vertex in vertices {
                let outward = (last - vertex).perp();
                let (room, approach) = (outward.dot(vertex - start), outward.dot(way));
                // A ray along an edge must not be stopped by rounding, since shortest routes run along walls.
                let leaves = || approach - room > GRAZE_M * outward.abs().element_sum();
                if approach > 0.0 && room < exit.0 * approach && leaves() {
                    exit = (room / approach, outward);
                }
                last = vertex;
            }
            done = done.max(exit.0);
            let point = start + way * done;
            if exit.1 == DVec2::ZERO {
                return (self.place(area, point), None);
            }
            let mut seams = self.exits(area).filter(|(_, it)| {
                let (along, [right, left]) = (it.outward.perp(), it.ends);
                it.outward.dot(point - right).abs() < MEET_M
                    && it.outward.dot(way) > 0.0
                    && along.dot(point - right).min(along.dot(left - point)) > -1e-7
                    && it.is_seam()
            });
            // Beside a vertex, a portal on the next edge is as near. It serves only if the edge that was hit has none.
            let is_on_edge =
                |(_, it): &(_, &Gateway)| it.outward.perp_dot(exit.1).abs() < 1e-3 * it.outward.dot(exit.1);
            let seam = seams
                .next()
                .map(|first| if is_on_edge(&first) { first } else { seams.find(is_on_edge).unwrap_or(first) });
            match seam.filter(|&(id, _)| may_pass(id, point)) {
                Some((_, seam)) => area = seam.to,
                None => return (self.place(area, point), Some(exit.1.normalize())),
            }
        }
        (self.place(area, start + way * done), Some(way.normalize_or_zero()))
    }

    /// The distance that the navmesh extends from a place along `way`, up to the length of `way`.
    #[inline]
    pub fn room_m(&self, from: Place, way: DVec2) -> f64 {
        (self.advance(from, way, |_, _| true).0.feet - from.feet).truncate().length()
    }

    /// Whether an agent can walk in a straight line from a place to a point.
    #[inline]
    pub fn is_walkable_line(&self, from: Place, to: DVec3) -> bool {
        self.raycast(from, to, |_, _| true).is_some()
    }

    /// Casts a ray along the navmesh through the portals that `may_pass` accepts. Returns the place at `to`, or `None`
    /// if the ray is blocked or ends on a floor at another height.
    pub fn raycast(&self, from: Place, to: DVec3, may_pass: impl FnMut(GatewayId, DVec2) -> bool) -> Option<Place> {
        let reached = self.advance(from, (to - from.feet).truncate(), may_pass).0;
        ((reached.feet - to).truncate().length_squared() < 1e-5
            && (reached.feet.z - to.z).abs() < self.agent().step_m + 0.1)
            .then_some(reached)
    }

    /// Like [`Self::advance`], but slides along the edges that it hits.
    #[doc(alias = "move_along_surface")]
    pub fn slide(&self, mut place: Place, wanted: DVec2, may_pass: impl Fn(&Gateway) -> bool) -> Place {
        let mut way = wanted;
        for _ in 0..3 {
            let (reached, edge) = self.advance(place, way, |id, _| may_pass(self.gateway(id)));
            let Some(edge) = edge else { return reached };
            way -= (reached.feet - place.feet).truncate();
            // Steer slightly away from the edge, or rounding would hit it again at once.
            way -= edge * (way.dot(edge) + 0.01 * way.length());
            place = reached;
            if way.dot(wanted) <= 0.0 {
                break;
            }
        }
        place
    }
}
