//! The part of a route that is plain walking, measured along its length.

use glam::DVec3;
use serde::Serialize;

use crate::agent::body::STEP_M;
use crate::collision::nearest_on_segment;
use crate::path::Route;

#[derive(Debug, Clone, Serialize)]
pub struct Polyline {
    /// The route's waypoint at which it starts.
    first: usize,
    /// Each with the length up to it; never empty.
    points: Vec<(DVec3, f64)>,
    length_m: f64,
}

impl Polyline {
    pub fn new(route: &Route, first: usize) -> Self {
        let start = route.plain_points(first).next().unwrap_or(route.end().feet);
        let mut path = Self { first, points: vec![(start, 0.0)], length_m: 0.0 };
        path.catch_up(route);
        path
    }

    /// Takes in what has been added to the route, which may have moved its last point straight on.
    pub fn catch_up(&mut self, route: &Route) {
        self.points.truncate((self.points.len() - 1).max(1));
        for point in route.plain_points(self.first + self.points.len() - 1).skip(1) {
            let (last, length_m) = self.points[self.points.len() - 1];
            self.points.push((point, length_m + (point - last).truncate().length()));
        }
        self.length_m = self.points[self.points.len() - 1].1;
    }

    pub fn is_all_of(&self, route: &Route) -> bool {
        self.first + self.points.len() == route.points().len()
    }

    pub fn length_m(&self) -> f64 {
        self.length_m
    }

    fn stretch(&self, along_m: f64) -> usize {
        self.points.partition_point(|&(_, length_m)| length_m <= along_m).saturating_sub(1)
    }

    /// The route's last waypoint up to here.
    pub fn waypoint(&self, along_m: f64) -> usize {
        self.first + self.stretch(along_m)
    }

    pub fn at(&self, along_m: f64) -> DVec3 {
        match self.points[self.stretch(along_m)..] {
            [(from, from_m), (to, to_m), ..] => {
                from.lerp(to, ((along_m - from_m) / (to_m - from_m).max(1e-9)).max(0.0))
            }
            _ => self.points[self.points.len() - 1].0,
        }
    }

    /// How far along the next point is, or else the end.
    pub fn next_turn_m(&self, along_m: f64) -> f64 {
        self.points.get(self.stretch(along_m) + 1).map_or(self.length_m(), |&(_, length_m)| length_m)
    }

    pub fn last_turn_m(&self, along_m: f64) -> f64 {
        self.points[self.stretch(along_m - 1e-6)].1
    }

    /// Whether these feet are on the straight stretch that leads up to here.
    pub fn is_on_stretch_to(&self, along_m: f64, feet: DVec3) -> bool {
        const BESIDE_M: f64 = 0.1;
        let (from, to) = (self.points[self.stretch(along_m - 1e-6)].0, self.at(along_m));
        nearest_on_segment(from.truncate(), to.truncate(), feet.truncate()).distance(feet.truncate()) < BESIDE_M
            && (from.z.min(to.z) - STEP_M..from.z.max(to.z) + STEP_M).contains(&feet.z)
    }
}
