//! A cost that varies from point to point, such as for being seen, on top of the cost of the ground.

use glam::{DVec2, DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::QueryFilter;
use super::polyanya::Crossings;
use super::straighten::refracted;
use crate::mesh::{Area, Landing, NavMesh, Place};

/// The field is sampled at this spacing along a route, and once in each cube of this side.
const CELL_M: f64 = 0.4;
const SMOOTHING_ROUNDS: usize = 16;

pub struct CostField {
    per_m: Box<dyn Fn(DVec3) -> f64 + Send + Sync>,
    known: FxHashMap<IVec3, f64>,
}

impl CostField {
    pub fn new(per_m: impl Fn(DVec3) -> f64 + Send + Sync + 'static) -> Self {
        Self { per_m: Box::new(per_m), known: FxHashMap::default() }
    }

    /// What it adds to a straight walk across an area.
    pub fn along(&mut self, area: &Area, from: DVec2, to: DVec2) -> f64 {
        let length_m = from.distance(to);
        let count = (length_m / CELL_M).ceil().max(1.0);
        let samples = (0..count as u32).map(|index| area.floor.lift(from.lerp(to, (f64::from(index) + 0.5) / count)));
        let at = |feet: DVec3| {
            *self.known.entry((feet / CELL_M).floor().as_ivec3()).or_insert_with(|| (self.per_m)(feet).clamp(0.0, 1e6))
        };
        samples.map(at).sum::<f64>() * length_m / count
    }

    /// Slides each crossing towards the line between its neighbours, as far as that costs no more.
    pub fn smooth(
        &mut self,
        nav: &NavMesh,
        filter: &QueryFilter,
        [start, goal]: [Place; 2],
        crossings: &mut Crossings,
    ) {
        let count = crossings.len();
        for index in (0..SMOOTHING_ROUNDS).flat_map(|_| 0..count) {
            let (gateway, point) = (nav.gateway(crossings[index].0), crossings[index].1);
            if matches!(gateway.landing, Landing::At(_)) {
                continue;
            }
            let before =
                crossings[..index].last().map_or(start.feet.truncate(), |&(id, at)| nav.gateway(id).arrival(at));
            let after = crossings.get(index + 1).map_or(goal.feet.truncate(), |&(_, at)| at);
            let legs = [(before, gateway.from), (after, gateway.to)].map(|(end, id)| (end, nav.area(id)));
            let per_m = |area: &Area| filter.cost_on(area).min(1e9);
            let mut cost = |at: DVec2| {
                legs.iter().map(|&(end, area)| per_m(area) * end.distance(at) + self.along(area, end, at)).sum::<f64>()
            };
            let (straight, known) = (refracted(gateway.ends, legs.map(|(end, area)| (end, per_m(area)))), cost(point));
            let tried = [1.0, 0.5, 0.2].map(|share| point.lerp(straight, share));
            crossings[index].1 = tried.into_iter().find(|&at| cost(at) <= known).unwrap_or(point);
        }
    }
}
