//! Dominance pruning for Polyanya: paths already found rule out longer ones.
//!
//! Every ledge and window starts intervals of its own, and pruning at corners removes few of them. An interval is
//! dropped if it is quicker to reach along the gateway from an endpoint, or across the area from its best entry point.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::collision::nearest_on_segment;
use crate::mesh::{AreaId, Gateway, GatewayId, Landing};

pub struct Dominance {
    /// A path must be longer by this much to be pruned.
    margin_m: f64,
    /// The shortest known path to each endpoint of a gateway.
    to_ends_m: FxHashMap<GatewayId, [f64; 2]>,
    /// For each area, the entry point with the shortest known path, and that path's length.
    into_area: FxHashMap<AreaId, (DVec2, f64)>,
}

impl Dominance {
    pub fn new(margin_m: f64) -> Self {
        Self { margin_m, to_ends_m: FxHashMap::default(), into_area: FxHashMap::default() }
    }

    /// Whether known paths reach all of the interval `part` sooner than a path through `root`, which costs `length_m`
    /// to reach. It also records any improvement that this path makes.
    pub fn beats(&mut self, id: GatewayId, gateway: &Gateway, part: [DVec2; 2], root: DVec2, length_m: f64) -> bool {
        let nearest = nearest_on_segment(part[0], part[1], root);
        let nearest_m = length_m + root.distance(nearest);
        let (entered, entered_m) = self.into_area.entry(gateway.to).or_insert((nearest, nearest_m));
        if part.iter().all(|&end| *entered_m + entered.distance(end) + self.margin_m < nearest_m) {
            return true;
        } else if nearest_m < *entered_m {
            (*entered, *entered_m) = (nearest, nearest_m);
        }
        if matches!(gateway.landing, Landing::At(_)) {
            return false;
        }
        let by_m = part.map(|point| length_m + root.distance(point));
        let mut is_beaten = false;
        for (known_m, end) in self.to_ends_m.entry(id).or_insert([f64::INFINITY; 2]).iter_mut().zip(gateway.ends) {
            let along_m = part.map(|point| point.distance(end));
            is_beaten |= (0..2).all(|side| *known_m + along_m[side] + self.margin_m < by_m[side]);
            *known_m = known_m.min(by_m[0] + along_m[0]).min(by_m[1] + along_m[1]);
        }
        is_beaten
    }
}
