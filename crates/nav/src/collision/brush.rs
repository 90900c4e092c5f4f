//! Brushes: convex solids defined by their planes.

use glam::DVec3;

use super::{Bounds, Plane};

/// Half the side of the square from which each face is clipped. A brush that extends this far is unbounded.
const FAR_M: f64 = 1e8;
/// A brush thinner than this has no volume.
const THINNEST_M: f64 = 1e-5;

/// A set of collision layers. A query considers only the brushes whose mask shares a layer with its own.
#[doc(alias("collision_layers", "contents"))]
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Mask(u16);

impl Mask {
    /// No layers, so no query matches.
    pub const NONE: Self = Self(0);
    /// Blocks movement.
    pub const BODY: Self = Self(1);
    /// Blocks line of sight.
    pub const SIGHT: Self = Self(2);
    /// Blocks projectiles.
    pub const BULLET: Self = Self(4);
    /// Damages an agent that overlaps it.
    pub const HARM: Self = Self(8);
    /// Can be climbed as a ladder.
    pub const LADDER: Self = Self(16);
    /// Teleporters and jump pads.
    pub const TRIGGER: Self = Self(32);
    /// Excluded from the navmesh by the level designer, although it blocks nothing.
    pub const NO_GO: Self = Self(64);
    /// Can be swum in, where it is deep.
    pub const WATER: Self = Self(128);
    /// The plane in deep water on which a swimmer's feet rest.
    pub const FLOAT: Self = Self(256);
    /// Can be destroyed, so that routes may lead through it at a cost.
    pub const BREAKABLE: Self = Self(512);
    /// Blocks movement, sight and projectiles.
    pub const SOLID: Self = Self::BODY.or(Self::SIGHT).or(Self::BULLET);

    /// The union of the two sets of layers.
    #[inline]
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the masks share at least one layer.
    #[inline]
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// One flat side of a brush; the outline is counter-clockwise from outside.
#[derive(Debug, Clone)]
pub struct Face {
    /// The plane of the face, with its normal pointing out of the brush.
    pub plane: Plane,
    /// The vertices of the face.
    pub outline: Vec<DVec3>,
}

/// The reason that a set of planes does not form a brush.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BadBrush {
    /// The half-spaces have no common volume.
    #[error("its faces enclose no volume")]
    Empty,
    /// The intersection of the half-spaces is unbounded.
    #[error("its faces leave it open on one side")]
    Open,
}

/// A convex solid, stored as its bounding box and any oblique planes that cut it.
#[doc(alias = "convex_hull")]
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Brush {
    /// The tight bounding box, which also supplies the axis-aligned faces.
    pub bounds: Bounds,
    /// The collision layers that the brush belongs to.
    pub mask: Mask,
    /// The oblique faces, followed by the bevels: extra planes that bound the brush when it is expanded by a box.
    oblique: Vec<Plane>,
    oblique_faces: u32,
    /// How many of those faces are the rim of a sheet. They come first, and bound no expanded brush.
    rim_faces: u32,
}

impl Brush {
    /// An axis-aligned box as a brush.
    pub fn cuboid(bounds: Bounds, mask: Mask) -> Self {
        Self { bounds, mask, oblique: Vec::new(), oblique_faces: 0, rim_faces: 0 }
    }

    /// Builds the intersection of the half-spaces behind `planes`. Redundant planes are dropped.
    pub fn from_planes(planes: &[Plane], mask: Mask) -> Result<Self, BadBrush> {
        // A coarse pass locates the brush. A second pass clips from squares that just cover it, for precision.
        let rough = corners(&cut_faces(planes, DVec3::ZERO, FAR_M));
        if rough.iter().any(|corner| corner.abs().max_element() > FAR_M / 2.0) {
            return Err(BadBrush::Open);
        }
        let around = Bounds::around(rough.iter().copied());
        let faces = if rough.is_empty() {
            Vec::new()
        } else {
            cut_faces(planes, around.centre(), around.size().length() + 1.0)
        };
        let vertices = corners(&faces);
        let has_depth = |face: &Face| vertices.iter().any(|&vertex| face.plane.gap_m(vertex) < -THINNEST_M);
        if faces.len() < 4 || !faces.iter().all(has_depth) {
            return Err(BadBrush::Empty);
        }
        let mut brush = Self::cuboid(Bounds::around(vertices.iter().copied()), mask);
        for Face { plane, .. } in &faces {
            let axis = plane.normal.abs().max_position();
            if !plane.is_axial() {
                brush.oblique.push(*plane);
            } else if plane.normal[axis] > 0.0 {
                brush.bounds.max[axis] = plane.offset_m;
            } else {
                brush.bounds.min[axis] = -plane.offset_m;
            }
        }
        brush.oblique_faces = brush.oblique.len() as u32;
        if brush.oblique_faces > 0 {
            brush.add_bevels(&faces, &vertices);
        }
        Ok(brush)
    }

    /// A brush with no thickness: a convex polygon in `plane`, counter-clockwise about its normal. It blocks from both
    /// sides.
    #[doc(alias("triangle", "polygon"))]
    pub fn sheet(outline: &[DVec3], plane: Plane, mask: Mask) -> Self {
        let outline: Vec<DVec3> = outline.iter().map(|&corner| corner - plane.normal * plane.gap_m(corner)).collect();
        let mut brush = Self::cuboid(Bounds::around(outline.iter().copied()), mask);
        let ends = outline.iter().zip(outline.iter().cycle().skip(1));
        let edges = ends.filter_map(|(&from, &to)| Some((from, (to - from).try_normalize()?)));
        let rim = edges.clone().map(|(corner, along)| Plane::facing(along.cross(plane.normal), corner));
        // Neighbours overlap by a hair, so that no ray leaks between them.
        brush.oblique.extend(rim.filter(|it| !it.is_axial()).map(|it| Plane { offset_m: it.offset_m + 1e-7, ..it }));
        brush.rim_faces = brush.oblique.len() as u32;
        if plane.is_axial() {
            let axis = plane.normal.abs().max_position();
            brush.bounds.min[axis] = brush.bounds.max[axis];
        } else {
            brush.oblique.extend([plane, Plane { normal: -plane.normal, offset_m: -plane.offset_m }]);
        }
        brush.oblique_faces = brush.oblique.len() as u32;
        for (corner, along) in edges {
            for direction in DVec3::AXES.into_iter().filter_map(|axis| along.cross(axis).try_normalize()) {
                let outwardness = direction.dot(along.cross(plane.normal));
                let bevel = Plane::facing(direction * outwardness.signum(), corner);
                let is_known = |known: &Plane| known.normal.abs_diff_eq(bevel.normal, 1e-6);
                if outwardness.abs() > 1e-6 && !bevel.is_axial() && !brush.oblique_planes().iter().any(is_known) {
                    brush.oblique.push(bevel);
                }
            }
        }
        brush
    }

    /// The convex hull of some points, or `None` if they enclose no volume. It suits up to a few dozen points.
    pub fn convex_hull(points: &[DVec3], mask: Mask) -> Option<Self> {
        let mut planes: Vec<Plane> = Vec::new();
        for (first, &a) in points.iter().enumerate() {
            for (second, &b) in points.iter().enumerate().skip(first + 1) {
                for &c in &points[second + 1..] {
                    let bounds_all = |plane: &Plane| points.iter().all(|&point| plane.gap_m(point) < 1e-6);
                    let sides = [[a, b, c], [a, c, b]].into_iter().filter_map(Plane::through).filter(bounds_all);
                    for plane in sides {
                        if !planes.iter().any(|known| known.normal.abs_diff_eq(plane.normal, 1e-5)) {
                            planes.push(plane);
                        }
                    }
                }
            }
        }
        Self::from_planes(&planes, mask).ok()
    }

    /// Whether a brush that was read from a file can be queried.
    pub(crate) fn is_sound(&self) -> bool {
        let Bounds { min, max } = self.bounds;
        let is_sound = |plane: &Plane| plane.normal.is_finite() && plane.offset_m.is_finite();
        min.is_finite()
            && max.is_finite()
            && (max - min).min_element() > -THINNEST_M
            && self.rim_faces <= self.oblique_faces
            && self.oblique_faces as usize <= self.oblique.len()
            && self.oblique.iter().all(is_sound)
    }

    /// Whether it has no thickness.
    pub fn is_sheet(&self) -> bool {
        let faces = &self.oblique_faces()[self.rim_faces as usize..];
        self.bounds.size().min_element() == 0.0
            || matches!(faces, [front, back] if front.normal == -back.normal && front.offset_m == -back.offset_m)
    }

    /// A sheet as a slab 2 mm thick, for whatever needs a volume. Any other brush is unchanged.
    pub fn with_volume(&self) -> std::borrow::Cow<'_, Self> {
        let slab = self.is_sheet().then(|| {
            let planes = Self::axial_planes(&self.bounds).into_iter().chain(self.oblique_faces().iter().copied());
            let planes: Vec<Plane> = planes.map(|it| Plane { offset_m: it.offset_m + 1e-3, ..it }).collect();
            Self::from_planes(&planes, self.mask).ok()
        });
        slab.flatten().map_or(std::borrow::Cow::Borrowed(self), std::borrow::Cow::Owned)
    }

    /// Adds the planes of the Minkowski sum with a box that arise from an edge of the brush and an edge of the box.
    fn add_bevels(&mut self, faces: &[Face], vertices: &[DVec3]) {
        for face in faces {
            for (index, &corner) in face.outline.iter().enumerate() {
                let edge = face.outline[(index + 1) % face.outline.len()] - corner;
                // The neighbouring face has this edge reversed, so it supplies the opposite normals.
                for direction in DVec3::AXES.map(|axis| edge.normalize_or_zero().cross(axis)) {
                    if direction.length() < 1e-6 {
                        continue;
                    }
                    let bevel = Plane::facing(direction, corner);
                    if !bevel.is_axial()
                        && vertices.iter().all(|&vertex| bevel.gap_m(vertex) < 1e-6)
                        && !self.oblique.iter().any(|known| known.normal.abs_diff_eq(bevel.normal, 1e-6))
                    {
                        self.oblique.push(bevel);
                    }
                }
            }
        }
    }

    /// A copy translated by `by`.
    pub fn shifted(&self, by: DVec3) -> Self {
        let oblique = self
            .oblique
            .iter()
            .map(|plane| Plane { offset_m: plane.offset_m + plane.normal.dot(by), ..*plane })
            .collect();
        Self { bounds: Bounds { min: self.bounds.min + by, max: self.bounds.max + by }, oblique, ..*self }
    }

    /// Whether the brush is exactly its bounding box.
    #[inline]
    pub fn is_cuboid(&self) -> bool {
        self.oblique.is_empty()
    }

    /// The planes of the faces that are not axis-aligned, without bevels.
    #[inline]
    pub fn oblique_faces(&self) -> &[Plane] {
        &self.oblique[..self.oblique_faces as usize]
    }

    #[inline]
    pub(super) fn oblique_planes(&self) -> &[Plane] {
        &self.oblique[self.rim_faces as usize..]
    }

    /// The outward planes of a box, in the order +Z, -Z, +X, -X, +Y, -Y.
    pub fn axial_planes(bounds: &Bounds) -> [Plane; 6] {
        let Bounds { min, max } = *bounds;
        [
            (DVec3::Z, max.z),
            (DVec3::NEG_Z, -min.z),
            (DVec3::X, max.x),
            (DVec3::NEG_X, -min.x),
            (DVec3::Y, max.y),
            (DVec3::NEG_Y, -min.y),
        ]
        .map(|(normal, offset_m)| Plane { normal, offset_m })
    }

    /// Computes the face polygons. They are not cached.
    pub fn faces(&self) -> Vec<Face> {
        let planes = [&Self::axial_planes(&self.bounds)[..], self.oblique_faces()].concat();
        cut_faces(&planes, self.bounds.centre(), self.bounds.size().length() + 1.0)
    }

    /// Computes the distinct vertices. They are not cached.
    pub fn vertices(&self) -> Vec<DVec3> {
        corners(&self.faces())
    }
}

fn corners(faces: &[Face]) -> Vec<DVec3> {
    let mut distinct: Vec<DVec3> = Vec::new();
    for &corner in faces.iter().flat_map(|face| &face.outline) {
        if !distinct.iter().any(|known| known.abs_diff_eq(corner, 1e-6)) {
            distinct.push(corner);
        }
    }
    distinct
}

/// Clips each plane's face from a square of half side `reach_m` near `centre`. Redundant planes produce no face.
fn cut_faces(planes: &[Plane], centre: DVec3, reach_m: f64) -> Vec<Face> {
    let alike =
        |a: &Plane, b: &Plane| a.normal.abs_diff_eq(b.normal, 1e-7) && (a.gap_m(centre) - b.gap_m(centre)).abs() < 1e-6;
    let face_of = |(index, plane): (usize, &Plane)| {
        if planes[..index].iter().any(|earlier| alike(earlier, plane)) {
            return None;
        }
        let middle = centre - plane.normal * plane.gap_m(centre);
        let across = plane.normal.any_orthonormal_vector() * reach_m;
        let up = plane.normal.cross(across);
        let mut outline = vec![middle - across - up, middle + across - up, middle + across + up, middle - across + up];
        for other in planes.iter().filter(|other| !alike(other, plane)) {
            if outline.iter().any(|&corner| other.gap_m(corner) > 0.0) {
                outline = other.clip(&outline);
            }
        }
        let doubled_area: DVec3 =
            outline.windows(2).map(|pair| (pair[0] - outline[0]).cross(pair[1] - outline[0])).sum();
        (doubled_area.length() > 1e-9).then_some(Face { plane: *plane, outline })
    };
    planes.iter().enumerate().filter_map(face_of).collect()
}
