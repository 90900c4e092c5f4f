//! Walking in a straight line from area to area.

use glam::DVec2;

use super::{AreaId, GatewayId, NavMesh, Place};

impl NavMesh {
    /// Goes straight from a place towards `to`, and gives the area in which that ends; `None` if it is stopped.
    ///
    /// `on_piece` is told each area, the way through it, and the gateway by which it is left.
    pub fn walk_straight(
        &self,
        from: Place,
        to: DVec2,
        mut on_piece: impl FnMut(AreaId, [DVec2; 2], Option<GatewayId>),
    ) -> Option<AreaId> {
        const LEEWAY_M: f64 = 1e-6;
        const MOST_AREAS: usize = 4096;
        let (mut area, mut here) = (from.area, from.feet.truncate());
        for _ in 0..MOST_AREAS {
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
                return is_there.then(|| on_piece(area, [here, to], None)).map(|()| area);
            };
            on_piece(area, [here, point], Some(id));
            (area, here) = (next, point);
        }
        None
    }
}
