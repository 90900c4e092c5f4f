//! Rapier's colliders as triangles.

use bevy::prelude::*;
use bevy_rapier3d::geometry::{Collider, ColliderDisabled, Sensor};
use bevy_rapier3d::parry::shape::{Shape, TypedShape};

use crate::NavTriangles;

/// A round shape has this many sides.
const SIDES: u32 = 12;

pub type Colliders<'w, 's> = Query<'w, 's, (Ref<'static, Collider>, Has<Sensor>, Has<ColliderDisabled>)>;

fn outline(shape: &dyn Shape) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), String> {
    // A rounded shape is its core, with each face moved out by about the radius.
    let rounded = |core: &dyn Shape, radius_m: f32| {
        let (bounds, (vertices, triangles)) = (core.compute_local_aabb(), outline(core)?);
        let growth = 1.0 + radius_m / bounds.half_extents().max(Vec3::splat(1e-6));
        Ok((vertices.into_iter().map(|it| bounds.center() + (it - bounds.center()) * growth).collect(), triangles))
    };
    Ok(match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.to_trimesh(SIDES, SIDES / 2),
        TypedShape::Capsule(capsule) => capsule.to_trimesh(SIDES, SIDES / 2),
        TypedShape::Cone(cone) => cone.to_trimesh(SIDES),
        TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
        TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(SIDES),
        TypedShape::HeightField(field) => field.to_trimesh(),
        TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), mesh.indices().to_vec()),
        TypedShape::Triangle(triangle) => (triangle.vertices().to_vec(), vec![[0, 1, 2]]),
        TypedShape::Voxels(voxels) => voxels.to_trimesh(),
        TypedShape::RoundCone(it) => return rounded(&it.inner_shape, it.border_radius),
        TypedShape::RoundConvexPolyhedron(it) => return rounded(&it.inner_shape, it.border_radius),
        TypedShape::RoundCuboid(it) => return rounded(&it.inner_shape, it.border_radius),
        TypedShape::RoundCylinder(it) => return rounded(&it.inner_shape, it.border_radius),
        TypedShape::RoundTriangle(it) => return rounded(&it.inner_shape, it.border_radius),
        TypedShape::Compound(compound) => {
            let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
            for (pose, part) in compound.shapes() {
                let (first, (own_vertices, own_triangles)) = (vertices.len() as u32, outline(&**part)?);
                triangles.extend(own_triangles.into_iter().map(|corners| corners.map(|index| first + index)));
                vertices.extend(own_vertices.into_iter().map(|vertex| pose * vertex));
            }
            (vertices, triangles)
        }
        _ => return Err(format!("a {:?} collider has no triangles; use a cuboid or a mesh", shape.shape_type())),
    })
}

/// In the entity's own space, so without the scale that Rapier has applied.
pub fn triangles_of(collider: &Collider) -> Result<NavTriangles, String> {
    let (vertices, triangles) = outline(&*collider.raw)?;
    let (scale, is_mirrored) = (collider.scale(), collider.scale().element_product() < 0.0);
    let is_mesh = collider.raw.as_trimesh().is_some();
    Ok(NavTriangles {
        vertices: vertices.into_iter().map(|vertex| vertex / scale).collect(),
        // Only a mesh keeps the order of its corners when it is mirrored.
        triangles: triangles
            .into_iter()
            .map(|[a, b, c]| if is_mirrored && !is_mesh { [a, c, b] } else { [a, b, c] })
            .collect(),
    })
}
