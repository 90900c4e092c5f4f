//! Turns a triangle mesh into brushes.
//!
//! Each closed convex part becomes one solid. The rest is welded, relieved of detail that is too fine to matter to an
//! agent, and merged into convex sheets, so that the builder's work follows the level's shape and not its tessellation.

mod detail;
mod polygons;
mod simplify;
mod solids;

use std::sync::Arc;

use glam::{DVec3, I64Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BrushInfo, Substance, limits};
use crate::collision::{Brush, Mask, Plane, Space};

/// Vertices snap to a grid with this many points to the metre, which undoes single-precision rounding.
const GRID_PER_M: f64 = 8192.0;
/// A sheet of water stands for the water down to the floor beneath it, or this far if there is none within the second depth.
const WATER_DEPTH_M: f64 = 4.0;
const MAX_WATER_DEPTH_M: f64 = 40.0;

/// What some triangles are made of.
#[derive(Debug, Clone)]
pub struct MeshMaterial {
    /// In lower case. Area costs refer to it.
    pub name: Arc<str>,
    /// What it blocks. With `None`, its triangles are left out.
    pub substance: Option<Substance>,
    /// Whether the back of a triangle is a floor too. Either side always blocks.
    pub is_two_sided: bool,
}

impl MeshMaterial {
    /// The substance follows from the name, as it does from a texture's: `glass`, `wood`, `nonsolid` and so on. `water`,
    /// `lava`, `slime`, `sky` and `fog` count only as the whole name. A suffix such as Blender's `.001` is dropped.
    pub fn named(name: &str) -> Self {
        let name = name.to_lowercase();
        let is_number = |suffix: &str| !suffix.is_empty() && suffix.bytes().all(|it| it.is_ascii_digit());
        let name = name.rsplit_once('.').filter(|(_, suffix)| is_number(suffix)).map_or(&*name, |(stem, _)| stem);
        let texture = match name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_') {
            "water" | "lava" | "slime" => format!("*{name}"),
            "sky" | "skybox" | "fog" => name.to_owned(),
            _ if name.starts_with("sky") || name.starts_with("fog") => format!("_{name}"),
            _ => name.to_owned(),
        };
        Self { substance: Substance::of_faces([(&*texture, 0)].into_iter()), name: name.into(), is_two_sided: false }
    }
}

/// Triangles in metres with Z up, counter-clockwise seen from the front. They need not enclose anything.
///
/// ```
/// use defilade_nav::level::{Draft, TriangleMesh};
/// use defilade_nav::mesh::NavMesh;
/// use glam::DVec3;
///
/// let corners = [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]].map(|[x, y]| DVec3::new(x, y, 0.0));
/// let mut draft = Draft::named("yard");
/// draft.brushes = TriangleMesh::new(corners.to_vec(), [[0, 1, 2], [0, 2, 3]]).brushes(0);
/// let nav = NavMesh::build(&draft.finish()?, &|_| {});
///
/// let [start, goal] = [1.0, 8.0].map(|x| nav.snap(DVec3::new(x, 4.0, 0.0)).expect("the floor is there"));
/// assert_eq!(nav.shortest_route(start, goal).map(|route| route.length_m()), Some(7.0));
/// # Ok::<(), defilade_nav::level::OutOfBounds>(())
/// ```
#[doc(alias("trimesh", "triangle_soup"))]
#[derive(Debug, Clone, Default)]
pub struct TriangleMesh {
    /// The vertices.
    pub vertices: Vec<DVec3>,
    /// Each triangle's vertices and its material, by their indices.
    pub triangles: Vec<([u32; 3], u32)>,
    /// The materials.
    pub materials: Vec<MeshMaterial>,
}

#[derive(Debug, Clone, Copy)]
struct Triangle {
    corners: [u32; 3],
    material: u32,
}

impl Triangle {
    fn points(&self, vertices: &[DVec3]) -> [DVec3; 3] {
        self.corners.map(|index| vertices[index as usize])
    }

    /// The normal, with a length of twice the area.
    fn across(&self, vertices: &[DVec3]) -> DVec3 {
        let [a, b, c] = self.points(vertices);
        (b - a).cross(c - a)
    }

    fn edges(&self) -> [[u32; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }
}

/// Joins the vertices that coincide, and drops the triangles that then have no area or repeat another.
fn weld(vertices: &[DVec3], triangles: Vec<Triangle>) -> (Vec<DVec3>, Vec<Triangle>) {
    let (mut numbers, mut welded) = (FxHashMap::<I64Vec3, u32>::default(), Vec::new());
    let (mut known, mut kept) = (FxHashSet::default(), Vec::with_capacity(triangles.len()));
    for triangle in triangles {
        let mut corners = triangle.points(vertices).map(|point| {
            let node = (point * GRID_PER_M).round();
            *numbers.entry(node.as_i64vec3()).or_insert_with(|| {
                welded.push(node / GRID_PER_M);
                welded.len() as u32 - 1
            })
        });
        let least = (0..3).min_by_key(|&index| corners[index]).unwrap_or(0);
        corners.rotate_left(least);
        let triangle = Triangle { corners, ..triangle };
        if triangle.across(&welded).length() > 1e-9 && known.insert((corners, triangle.material)) {
            kept.push(triangle);
        }
    }
    (welded, kept)
}

/// The volume beneath a level surface of water.
fn body_of_water(outline: &[DVec3], solids: &Space) -> Option<Brush> {
    let (centre, down) = (outline.iter().sum::<DVec3>() / outline.len() as f64, DVec3::NEG_Z * MAX_WATER_DEPTH_M);
    let spokes =
        [0.0, 0.3, 0.6, 0.9].into_iter().flat_map(|share| outline.iter().map(move |&it| centre.lerp(it, share)));
    let depths_m =
        spokes.filter_map(|point| Some(solids.first_hit(point, point + down, Mask::BODY)?.enter * MAX_WATER_DEPTH_M));
    let depth_m = depths_m.reduce(f64::max).unwrap_or(WATER_DEPTH_M);
    let mut plan = crate::collision::Polygon::hull(outline.iter().map(|corner| corner.truncate()).collect())
        .sides()
        .collect::<Vec<_>>();
    plan.retain(|side| side.normal != glam::DVec2::ZERO);
    let sides = plan.iter().map(|side| Plane { normal: side.normal.extend(0.0), offset_m: side.offset_m });
    let ends = [Plane::facing(DVec3::Z, outline[0]), Plane::facing(DVec3::NEG_Z, outline[0] - DVec3::Z * depth_m)];
    Brush::from_planes(&sides.chain(ends).collect::<Vec<_>>(), Mask::WATER).ok()
}

impl TriangleMesh {
    /// A mesh of plain masonry.
    pub fn new(vertices: Vec<DVec3>, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        let triangles = triangles.into_iter().map(|corners| (corners, 0)).collect();
        Self { vertices, triangles, materials: vec![MeshMaterial::named("mesh")] }
    }

    /// The brushes to put in a level, each with `line` as its [`BrushInfo::line`]. A triangle is left out if it has no
    /// area, refers to a vertex or material that is missing, or has a corner that is not a place.
    pub fn brushes(&self, line: usize) -> Vec<(Brush, BrushInfo)> {
        let is_placed = |&index: &u32| {
            self.vertices
                .get(index as usize)
                .is_some_and(|it| it.abs().cmplt(DVec3::splat(1e3 * limits::REACH_M)).all())
        };
        let blocks = |material: u32| {
            self.materials.get(material as usize).and_then(|it| it.substance).is_some_and(|it| it.mask() != Mask::NONE)
        };
        let sound =
            self.triangles.iter().filter(|(corners, material)| corners.iter().all(is_placed) && blocks(*material));
        let triangles = sound.map(|&(corners, material)| Triangle { corners, material }).collect();

        // Solids that touch are told apart by their own vertices, so those are tried before welding.
        let mut found = Vec::new();
        let triangles = solids::take(&self.vertices, triangles, &mut found);
        let (vertices, triangles) = weld(&self.vertices, triangles);
        let triangles = solids::take(&vertices, triangles, &mut found);
        let (vertices, triangles) = weld(&detail::clustered(&vertices, &triangles), triangles);
        let mut brushes: Vec<_> = found.into_iter().map(|(brush, material)| self.part(brush, material, line)).collect();

        let mut waters = Vec::new();
        for (outline, plane, material) in polygons::merged(&vertices, &simplify::simplified(&vertices, triangles)) {
            let own = &self.materials[material as usize];
            let (brush, info) = self.part(Brush::sheet(&outline, plane, Mask::NONE), material, line);
            if own.substance == Some(Substance::Water) && plane.normal.z > 0.999 {
                waters.push((brushes.len(), outline));
            }
            brushes.push((brush, BrushInfo { faces_down: plane.normal.z < -0.1 && !own.is_two_sided, ..info }));
        }
        if !waters.is_empty() {
            let solids = Space::new(brushes.iter().map(|(brush, _)| brush.clone()).collect(), &[]);
            for (index, water) in
                waters.into_iter().filter_map(|(index, it)| Some((index, body_of_water(&it, &solids)?)))
            {
                brushes[index].0 = water;
            }
        }
        brushes
    }

    fn part(&self, mut brush: Brush, material: u32, line: usize) -> (Brush, BrushInfo) {
        let material = &self.materials[material as usize];
        let substance = material.substance.unwrap_or(Substance::Scenery);
        brush.mask = substance.mask();
        (brush, BrushInfo::new(substance, line, vec![(DVec3::Z, material.name.clone())]))
    }
}
