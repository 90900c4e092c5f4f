//! Finds the entities that make up the level, and notices when they change.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;
use defilade_nav::level::{MeshMaterial, TriangleMesh};

use crate::building::Builder;
use crate::{NavAgent, NavObstacle, to_nav};

/// Marks an entity and all its descendants as level geometry, such as the root of a glTF scene.
///
/// An entity's shape is its [`NavTriangles`], or else its Rapier collider, or else its `Mesh3d`. Adding, moving or despawning one
/// rebuilds the tiles that it touches. For something that moves often, use a [`NavObstacle`] instead.
#[derive(Component, Debug, Clone, Copy, Default)]
#[require(Transform)]
pub struct NavLevel;

/// Leaves an entity and its descendants out of the level. Agents and obstacles are always left out.
#[derive(Component, Debug, Clone, Copy, Default)]
pub struct NavIgnore;

/// Names what an entity and its descendants are made of, for [`NavAgent::costs`]. Case does not matter.
///
/// A name that contains `glass` does not block sight, and one that contains `nonsolid` blocks nothing.
#[derive(Component, Debug, Clone, PartialEq, Eq)]
pub struct NavMaterial(pub String);

/// Level geometry that is neither drawn nor a collider, as on a server.
#[derive(Component, Debug, Clone, Default)]
#[require(Transform)]
pub struct NavTriangles {
    /// The vertices, in the entity's own space.
    pub vertices: Vec<Vec3>,
    /// Each triangle's vertices, counter-clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
}

impl NavTriangles {
    /// A box of this size about the origin.
    pub fn cuboid(size: Vec3) -> Self {
        let corner = |bits: u32| (UVec3::new(bits & 1, bits >> 1 & 1, bits >> 2).as_vec3() - 0.5) * size;
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        Self { vertices: (0..8).map(corner).collect(), triangles }
    }

    fn placed(self, transform: Affine3A, material: &str) -> TriangleMesh {
        let vertices = self.vertices.into_iter().map(|vertex| to_nav(transform.transform_point3(vertex))).collect();
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let triangles = self.triangles.into_iter().map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        TriangleMesh { materials: vec![MeshMaterial::named(material)], ..TriangleMesh::new(vertices, triangles) }
    }
}

/// Where an entity's shape comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Source {
    Triangles,
    #[cfg(feature = "rapier")]
    Collider,
    #[cfg(feature = "mesh")]
    Mesh(AssetId<Mesh>),
}

/// What an entity was when it was last given to the builder.
pub struct Seen {
    source: Source,
    transform: Affine3A,
    material: String,
    frame: u64,
}

#[derive(SystemParam)]
pub struct Shapes<'w, 's> {
    triangles: Query<'w, 's, Ref<'static, NavTriangles>>,
    materials: Query<'w, 's, &'static NavMaterial>,
    #[cfg(feature = "rapier")]
    colliders: crate::colliders::Colliders<'w, 's>,
    #[cfg(feature = "mesh")]
    meshes: Query<'w, 's, &'static Mesh3d>,
    #[cfg(feature = "mesh")]
    assets: Option<Res<'w, Assets<Mesh>>>,
    #[cfg(feature = "mesh")]
    asset_events: Option<MessageReader<'w, 's, AssetEvent<Mesh>>>,
    #[cfg(feature = "gltf")]
    gltf_materials: Query<'w, 's, &'static bevy::gltf::GltfMaterialName>,
}

#[cfg(feature = "mesh")]
fn triangles_of(mesh: &Mesh) -> Result<NavTriangles, String> {
    use bevy::mesh::PrimitiveTopology;

    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(|error| error.to_string())?;
    let vertices: Vec<Vec3> = positions.as_float3().unwrap_or_default().iter().copied().map(Vec3::from).collect();
    let indices: Vec<u32> = match mesh.try_indices_option().map_err(|error| error.to_string())? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    let in_strip = |(index, &[a, b, c]): (usize, &[u32; 3])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] };
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => indices.array_windows().enumerate().map(in_strip).collect(),
        _ => Vec::new(),
    };
    Ok(NavTriangles { vertices, triangles })
}

impl Shapes<'_, '_> {
    /// With whether its component has changed. A mesh that is still loading gives `None`.
    fn source(&self, entity: Entity) -> Option<(Source, bool)> {
        if let Ok(triangles) = self.triangles.get(entity) {
            return Some((Source::Triangles, triangles.is_changed()));
        }
        #[cfg(feature = "rapier")]
        if let Ok((collider, is_sensor, is_disabled)) = self.colliders.get(entity) {
            return (!is_sensor && !is_disabled).then(|| (Source::Collider, collider.is_changed()));
        }
        #[cfg(feature = "mesh")]
        if let Ok(mesh) = self.meshes.get(entity) {
            return self.assets.as_ref()?.contains(mesh).then(|| (Source::Mesh(mesh.id()), false));
        }
        None
    }

    /// The assets that were changed since the last frame.
    fn edited(&mut self) -> Vec<Source> {
        #[cfg(feature = "mesh")]
        if let Some(events) = &mut self.asset_events {
            let edit = |event: &AssetEvent<Mesh>| match *event {
                AssetEvent::Modified { id } => Some(Source::Mesh(id)),
                _ => None,
            };
            return events.read().filter_map(edit).collect();
        }
        Vec::new()
    }

    fn read(&self, entity: Entity, source: Source) -> Option<Result<NavTriangles, String>> {
        match source {
            Source::Triangles => Some(Ok(self.triangles.get(entity).ok()?.into_inner().clone())),
            #[cfg(feature = "rapier")]
            Source::Collider => Some(crate::colliders::triangles_of(&self.colliders.get(entity).ok()?.0)),
            #[cfg(feature = "mesh")]
            Source::Mesh(id) => self.assets.as_ref()?.get(id).map(triangles_of),
        }
    }

    /// A [`NavMaterial`] on it or on an ancestor goes before the name in a file.
    fn material<'a>(&'a self, _entity: Entity, given: Option<&'a str>) -> &'a str {
        #[cfg(feature = "gltf")]
        let given = given.or_else(|| Some(&self.gltf_materials.get(_entity).ok()?.0));
        given.unwrap_or("mesh")
    }
}

type Included = (Without<NavIgnore>, Without<NavAgent>, Without<NavObstacle>);

/// Tells the builder of each part of the level that has appeared, changed or gone.
pub fn gather(
    roots: Query<Entity, With<NavLevel>>,
    tree: Query<(Option<Ref<GlobalTransform>>, Option<&Children>), Included>,
    parents: Query<&ChildOf>,
    mut shapes: Shapes,
    mut builder: ResMut<Builder>,
    mut seen: Local<bevy::ecs::entity::EntityHashMap<Seen>>,
    mut frame: Local<u64>,
) {
    *frame += 1;
    let edited = shapes.edited();
    let is_topmost = |root: &Entity| !parents.iter_ancestors(*root).any(|above| roots.contains(above));
    let mut open: Vec<(Entity, Option<&str>)> = roots.iter().filter(is_topmost).map(|root| (root, None)).collect();
    while let Some((entity, inherited)) = open.pop() {
        let Ok((transform, children)) = tree.get(entity) else { continue };
        let given = shapes.materials.get(entity).map(|material| material.0.as_str()).ok().or(inherited);
        open.extend(children.into_iter().flatten().map(|&child| (child, given)));
        // The transform of an entity that has just been spawned may not have been propagated yet.
        let (Some(transform), Some((source, has_changed))) = (transform, shapes.source(entity)) else { continue };
        if transform.is_added() {
            builder.postpone();
            continue;
        }
        let (transform, material) = (transform.affine(), shapes.material(entity, given));
        let is_same = |it: &&mut Seen| (it.source, it.transform, &*it.material) == (source, transform, material);
        if let Some(known) = seen.get_mut(&entity).filter(is_same).filter(|_| !has_changed && !edited.contains(&source))
        {
            known.frame = *frame;
            continue;
        }
        seen.insert(entity, Seen { source, transform, material: material.to_owned(), frame: *frame });
        let shape = shapes.read(entity, source).and_then(|shape| {
            shape.inspect_err(|cause| log::error!("{entity} is left out of the navmesh: {cause}")).ok()
        });
        builder.set_part(entity, shape.map(|shape| Arc::new(shape.placed(transform, material))));
    }
    for (entity, _) in seen.extract_if(|_, known| known.frame != *frame) {
        builder.set_part(entity, None);
    }
}
