//! Convex polygons in the ground plan, and cutting and joining them.

use glam::DVec2;

/// A vertex this near a cutting line is on it.
const ON_LINE_M: f64 = 1e-7;

/// The points with `normal · p ≤ offset_m`; the normal has unit length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HalfPlane {
    pub normal: DVec2,
    pub offset_m: f64,
}

impl HalfPlane {
    /// Everything to the left of the line from `a` to `b`.
    pub fn left_of(a: DVec2, b: DVec2) -> Self {
        let normal = -(b - a).normalize_or_zero().perp();
        Self { normal, offset_m: normal.dot(a) }
    }

    /// Positive outside.
    pub fn gap_m(&self, point: DVec2) -> f64 {
        self.normal.dot(point) - self.offset_m
    }

    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, offset_m: -self.offset_m }
    }
}

pub fn nearest_on_segment(a: DVec2, b: DVec2, point: DVec2) -> DVec2 {
    let along = b - a;
    if along == DVec2::ZERO { a } else { a + along * ((point - a).dot(along) / along.length_squared()).clamp(0.0, 1.0) }
}

/// A convex polygon with counter-clockwise vertices.
#[derive(Debug, Clone, PartialEq)]
pub struct Polygon {
    vertices: Vec<DVec2>,
}

impl Polygon {
    pub fn rectangle(min: DVec2, max: DVec2) -> Self {
        Self { vertices: vec![min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)] }
    }

    /// With the vertices as given; `None` unless they go once round a convex outline, counter-clockwise.
    pub fn convex(vertices: Vec<DVec2>) -> Option<Self> {
        let (hull_m2, polygon) = (Self::hull(vertices.clone()).area_m2(), Self { vertices });
        let is_convex = polygon
            .sides()
            .all(|side| side.normal != DVec2::ZERO && polygon.vertices.iter().all(|&vertex| side.gap_m(vertex) < 1e-3));
        (is_convex && hull_m2 > 0.0 && (polygon.area_m2() - hull_m2).abs() < 1e-3).then_some(polygon)
    }

    /// The convex hull, without vertices that lie in line with their neighbours.
    pub fn hull(mut points: Vec<DVec2>) -> Self {
        points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let mut vertices: Vec<DVec2> = Vec::with_capacity(points.len());
        for _half in 0..2 {
            let kept = vertices.len();
            for &point in &points {
                while let [.., a, b] = vertices[kept..]
                    && (b - a).perp_dot(point - a) <= 0.0
                {
                    vertices.pop();
                }
                vertices.push(point);
            }
            vertices.pop();
            points.reverse();
        }
        let mut index = 0;
        while index < vertices.len() && vertices.len() > 3 {
            let count = vertices.len();
            let (before, after) = (vertices[(index + count - 1) % count], vertices[(index + 1) % count]);
            if nearest_on_segment(before, after, vertices[index]).distance(vertices[index]) < 10.0 * ON_LINE_M {
                vertices.remove(index);
            } else {
                index += 1;
            }
        }
        Self { vertices }
    }

    pub fn vertices(&self) -> &[DVec2] {
        &self.vertices
    }

    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> + '_ {
        self.vertices.iter().copied().zip(self.vertices.iter().copied().cycle().skip(1))
    }

    pub fn sides(&self) -> impl Iterator<Item = HalfPlane> + '_ {
        self.edges().map(|(a, b)| HalfPlane::left_of(a, b))
    }

    /// A fan of triangles with their areas.
    pub fn triangles(&self) -> impl Iterator<Item = ([DVec2; 3], f64)> + '_ {
        self.vertices.windows(2).skip(1).map(|pair| {
            let apex = self.vertices[0];
            ([apex, pair[0], pair[1]], (pair[0] - apex).perp_dot(pair[1] - apex) / 2.0)
        })
    }

    pub fn area_m2(&self) -> f64 {
        self.triangles().map(|(_, area_m2)| area_m2).sum()
    }

    pub fn centroid(&self) -> DVec2 {
        let weighted: DVec2 = self.triangles().map(|([a, b, c], area_m2)| (b - a + c - a) * area_m2).sum();
        self.vertices[0] + weighted / (3.0 * self.area_m2())
    }

    /// The lowest and highest corner.
    pub fn extent(&self) -> (DVec2, DVec2) {
        self.vertices
            .iter()
            .fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(min, max), &vertex| (min.min(vertex), max.max(vertex)))
    }

    /// Area over diameter: between half the least width and all of it.
    pub fn thickness_m(&self) -> f64 {
        let (min, max) = self.extent();
        self.area_m2() / min.distance(max)
    }

    pub fn contains(&self, point: DVec2) -> bool {
        self.edges().all(|(a, b)| (b - a).perp_dot(point - a) >= 0.0)
    }

    /// `point` itself where it is inside.
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        if self.contains(point) {
            return point;
        }
        let on_edges = self.edges().map(|(a, b)| nearest_on_segment(a, b, point));
        on_edges.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
    }

    fn reaches_past(&self, side: &HalfPlane) -> bool {
        self.vertices.iter().any(|&vertex| side.gap_m(vertex) > ON_LINE_M)
    }

    /// The part inside `side`, if there is any.
    pub fn clipped(&self, side: &HalfPlane) -> Option<Self> {
        if !self.reaches_past(&side.flipped()) {
            return None;
        }
        let mut vertices = Vec::with_capacity(self.vertices.len() + 1);
        for (a, b) in self.edges() {
            let (gap_a, gap_b) = (side.gap_m(a), side.gap_m(b));
            if gap_a <= ON_LINE_M {
                vertices.push(a);
            }
            if gap_a.min(gap_b) < -ON_LINE_M && gap_a.max(gap_b) > ON_LINE_M {
                vertices.push(a + (b - a) * (gap_a / (gap_a - gap_b)));
            }
        }
        (vertices.len() >= 3).then_some(Self { vertices })
    }

    /// The part inside all of `sides`, if there is any.
    pub fn within(&self, sides: &[HalfPlane]) -> Option<Self> {
        if sides.iter().any(|side| !self.reaches_past(&side.flipped())) {
            return None;
        }
        sides
            .iter()
            .try_fold(self.clone(), |rest, side| if rest.reaches_past(side) { rest.clipped(side) } else { Some(rest) })
    }

    /// Adds to `pieces` convex polygons that cover what is left once the inside of `hole` is taken away.
    pub fn subtract(self, hole: &[HalfPlane], pieces: &mut Vec<Self>) {
        let Some(overlap) = self.within(hole) else {
            pieces.push(self);
            return;
        };
        let borders_overlap = |side: &&HalfPlane| {
            overlap.vertices.iter().filter(|&&vertex| side.gap_m(vertex).abs() < 10.0 * ON_LINE_M).count() >= 2
        };
        let mut cuts: Vec<&HalfPlane> = hole.iter().filter(borders_overlap).collect();
        let mut rest = self;
        // Taking the largest piece first leaves few and stout pieces.
        while let Some((index, piece)) = (cuts.iter().enumerate())
            .filter_map(|(index, side)| Some((index, rest.clipped(&side.flipped())?)))
            .max_by(|(_, a), (_, b)| a.area_m2().total_cmp(&b.area_m2()))
        {
            pieces.push(piece);
            let Some(inner) = rest.clipped(cuts.swap_remove(index)) else { return };
            rest = inner;
        }
    }

    /// The union of two polygons that do not overlap, if it is convex.
    pub fn joined(&self, other: &Self) -> Option<Self> {
        let shared = self.vertices.iter().filter(|a| other.vertices.iter().any(|b| a.abs_diff_eq(*b, 1e-5))).count();
        if shared < 2 {
            return None;
        }
        let hull = Self::hull([&self.vertices[..], &other.vertices[..]].concat());
        (hull.vertices.len() >= 3 && hull.area_m2() - self.area_m2() - other.area_m2() < 1e-6).then_some(hull)
    }

    /// The fractions of the segment from `a` to `b` that lie inside.
    pub fn clip_segment(&self, a: DVec2, b: DVec2) -> Option<(f64, f64)> {
        let (mut enter, mut exit) = (0.0_f64, 1.0_f64);
        for side in self.sides() {
            let (gap_a, gap_b) = (side.gap_m(a), side.gap_m(b));
            match (gap_a > 0.0, gap_b > 0.0) {
                (true, true) => return None,
                (true, false) => enter = enter.max(gap_a / (gap_a - gap_b)),
                (false, true) => exit = exit.min(gap_a / (gap_a - gap_b)),
                (false, false) => {}
            }
        }
        (enter < exit).then_some((enter, exit))
    }
}
