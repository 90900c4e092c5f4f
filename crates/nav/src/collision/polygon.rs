//! Convex polygons in the XY plane, with clipping, subtraction and merging.

use glam::DVec2;

/// A vertex this close to a clipping line counts as on it.
const ON_LINE_M: f64 = 1e-7;

/// The points with `normal · p ≤ offset_m`; the normal has unit length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HalfPlane {
    /// The unit normal, which points outside.
    pub normal: DVec2,
    /// The signed distance from the origin to the boundary, along the normal.
    pub offset_m: f64,
}

impl HalfPlane {
    /// Everything to the left of the line from `a` to `b`.
    #[inline]
    pub fn left_of(a: DVec2, b: DVec2) -> Self {
        let normal = -(b - a).normalize_or_zero().perp();
        Self { normal, offset_m: normal.dot(a) }
    }

    /// The signed distance from the boundary to `point`, positive outside.
    #[inline]
    pub fn gap_m(&self, point: DVec2) -> f64 {
        self.normal.dot(point) - self.offset_m
    }

    /// The half-plane on the other side of the same boundary.
    #[inline]
    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, offset_m: -self.offset_m }
    }
}

/// The point of the segment from `a` to `b` that is closest to `point`. The segment may have zero length.
#[inline]
pub fn nearest_on_segment(a: DVec2, b: DVec2, point: DVec2) -> DVec2 {
    let along = b - a;
    if along == DVec2::ZERO { a } else { a + along * ((point - a).dot(along) / along.length_squared()).clamp(0.0, 1.0) }
}

/// A convex polygon with counter-clockwise vertices.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Polygon {
    vertices: Vertices,
}

/// Nearly every polygon has so few, and a build makes and drops millions of them.
type Vertices = smallvec::SmallVec<[DVec2; 6]>;

impl Polygon {
    /// The axis-aligned rectangle between two opposite corners.
    pub fn rectangle(min: DVec2, max: DVec2) -> Self {
        Self { vertices: smallvec::smallvec![min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)] }
    }

    /// Keeps the vertices as given. Returns `None` unless they form a simple convex polygon, counter-clockwise.
    pub fn convex(vertices: Vec<DVec2>) -> Option<Self> {
        let (hull_m2, polygon) = (Self::hull(vertices.clone()).area_m2(), Self { vertices: vertices.into() });
        let is_convex = polygon
            .sides()
            .all(|side| side.normal != DVec2::ZERO && polygon.vertices.iter().all(|&vertex| side.gap_m(vertex) < 1e-3));
        (is_convex && hull_m2 > 0.0 && (polygon.area_m2() - hull_m2).abs() < 1e-3).then_some(polygon)
    }

    /// The convex hull of the points, without collinear vertices.
    pub fn hull(mut points: Vec<DVec2>) -> Self {
        points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let mut vertices = Vertices::new();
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

    /// The vertices, counter-clockwise.
    #[inline]
    pub fn vertices(&self) -> &[DVec2] {
        &self.vertices
    }

    /// The start and end of each edge, including the edge that closes the polygon.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> + '_ {
        self.vertices.iter().copied().zip(self.vertices.iter().copied().cycle().skip(1))
    }

    /// The half-plane of each edge. The polygon is their intersection.
    #[inline]
    pub fn sides(&self) -> impl Iterator<Item = HalfPlane> + '_ {
        self.edges().map(|(a, b)| HalfPlane::left_of(a, b))
    }

    /// A triangle fan, with the area of each triangle.
    #[inline]
    pub fn triangles(&self) -> impl Iterator<Item = ([DVec2; 3], f64)> + '_ {
        self.vertices.windows(2).skip(1).map(|pair| {
            let apex = self.vertices[0];
            ([apex, pair[0], pair[1]], (pair[0] - apex).perp_dot(pair[1] - apex) / 2.0)
        })
    }

    /// The enclosed area in the XY plane.
    #[inline]
    pub fn area_m2(&self) -> f64 {
        self.triangles().map(|(_, area_m2)| area_m2).sum()
    }

    /// The centre of mass, which is undefined for a polygon with no area.
    #[inline]
    pub fn centroid(&self) -> DVec2 {
        let weighted: DVec2 = self.triangles().map(|([a, b, c], area_m2)| (b - a + c - a) * area_m2).sum();
        self.vertices[0] + weighted / (3.0 * self.area_m2())
    }

    /// The minimum and maximum corners of the bounding rectangle.
    #[inline]
    pub fn extent(&self) -> (DVec2, DVec2) {
        self.vertices
            .iter()
            .fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(min, max), &vertex| (min.min(vertex), max.max(vertex)))
    }

    /// A cheap estimate of the polygon's least width: its area divided by the diagonal of its bounding rectangle.
    #[inline]
    pub fn thickness_m(&self) -> f64 {
        let (min, max) = self.extent();
        self.area_m2() / min.distance(max)
    }

    /// Whether the point is inside or on the boundary.
    #[inline]
    pub fn contains(&self, point: DVec2) -> bool {
        self.edges().all(|(a, b)| (b - a).perp_dot(point - a) >= 0.0)
    }

    /// The closest point of the polygon, which is `point` itself if that is inside.
    #[inline]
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
        let mut vertices = Vertices::new();
        let (&first, rest) = self.vertices.split_first()?;
        let (mut b, mut gap_b) = (first, side.gap_m(first));
        for &next in rest.iter().chain([&first]) {
            let (a, gap_a) = (b, gap_b);
            (b, gap_b) = (next, side.gap_m(next));
            if gap_a <= ON_LINE_M {
                vertices.push(a);
            }
            if gap_a.min(gap_b) < -ON_LINE_M && gap_a.max(gap_b) > ON_LINE_M {
                vertices.push(a + (b - a) * (gap_a / (gap_a - gap_b)));
            }
        }
        (vertices.len() >= 3).then_some(Self { vertices })
    }

    /// Whether one of `sides` leaves all of it out.
    #[inline]
    pub fn is_outside(&self, sides: &[HalfPlane]) -> bool {
        sides.iter().any(|side| !self.reaches_past(&side.flipped()))
    }

    /// The part inside all of `sides`, if there is any.
    pub fn within(&self, sides: &[HalfPlane]) -> Option<Self> {
        if self.is_outside(sides) {
            return None;
        }
        let mut rest = None::<Self>;
        for side in sides {
            if let Some(polygon) = Some(rest.as_ref().unwrap_or(self)).filter(|it| it.reaches_past(side)) {
                rest = Some(polygon.clipped(side)?);
            }
        }
        rest.or_else(|| Some(self.clone()))
    }

    /// Subtracts the convex region `hole`, and appends the remainder to `pieces` as convex polygons.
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
        // Cutting off the largest piece first gives fewer pieces and fewer slivers.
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

    /// The fractions at which the segment from `a` to `b` enters and leaves the polygon.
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
