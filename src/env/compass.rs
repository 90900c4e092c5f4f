//! The way to a goal on foot, kept up as a body moves. Every body knows the map, so this gives nothing away.

use defilade_nav::mesh::{NavMesh, Place};
use glam::DVec3;

#[derive(Debug, Clone, Default)]
pub struct Compass {
    goal: Option<Place>,
    /// The corners still to pass, the last first.
    corners: Vec<DVec3>,
    pub left_m: f64,
    /// Where the whole way was last planned from.
    planned_at: Option<DVec3>,
}

impl Compass {
    pub fn next_corner(&self) -> Option<DVec3> {
        self.corners.last().copied()
    }

    pub fn goal(&self) -> Option<DVec3> {
        self.goal.map(|goal| goal.feet)
    }

    /// Gives how much nearer the goal is than it was; 0 if the goal is new. Off the walkable floor it keeps its reading.
    pub fn follow(&mut self, nav: &NavMesh, feet: DVec3, goal: Option<DVec3>) -> f64 {
        const PASSED_M: f64 = 0.3;
        const REPLANNED_M: f64 = 4.0;
        const MOVED_M: f64 = 2.0;
        let is_same = self.goal().zip(goal).is_some_and(|(known, goal)| known.distance(goal) < MOVED_M);
        if !is_same {
            *self = Self { goal: goal.and_then(|goal| nav.snap(goal)), ..Self::default() };
        }
        let Some((here, goal)) = nav.snap(feet).zip(self.goal) else { return 0.0 };
        let had_a_way = !self.corners.is_empty();
        while let [.., after, next] = self.corners[..]
            && (next.distance(here.feet) < PASSED_M || nav.is_walkable_line(here, after))
        {
            self.corners.pop();
        }
        if self.next_corner().is_none_or(|next| !nav.is_walkable_line(here, next.move_towards(here.feet, 0.05))) {
            // A body that has only stepped behind a corner needs just the short way back to its route.
            let is_near = self.planned_at.is_some_and(|feet| feet.distance(here.feet) < REPLANNED_M);
            let rejoined =
                self.next_corner().filter(|_| is_near).and_then(|next| nav.shortest_route(here, nav.snap(next)?));
            let Some(route) = rejoined.inspect(|_| _ = self.corners.pop()).or_else(|| {
                let whole = nav.shortest_route(here, goal)?;
                (self.corners, self.planned_at) = (Vec::new(), Some(here.feet));
                Some(whole)
            }) else {
                return 0.0;
            };
            self.corners.extend(Vec::from_iter(route.points()).into_iter().rev());
            while self.corners.len() > 1 && self.next_corner().is_some_and(|it| it.distance(here.feet) < PASSED_M) {
                self.corners.pop();
            }
        }
        let ways = self.corners.iter().zip(self.corners.iter().skip(1).chain([&here.feet]));
        let before_m = std::mem::replace(&mut self.left_m, ways.map(|(a, b)| a.distance(*b)).sum());
        if had_a_way { before_m - self.left_m } else { 0.0 }
    }
}
