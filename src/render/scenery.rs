//! A level as the software renderer draws it: polygons in a BVH, which is walked from near to far and culled by occlusion.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use defilade_formats::mesh::Model;
use defilade_formats::textures::{Pattern, look_of};
use defilade_nav::agent::body::MIN_FLOOR_NORMAL_Z;
use defilade_nav::collision::Mask;
use defilade_nav::level::{Substance, is_drawn};
use glam::{Mat2, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};
use smallvec::SmallVec;

use super::material::{Material, PATTERNS, TEXTURE_PX, Texture};
use super::plan::Footprint;
use super::{Canvas, Label, Raster, SUN, glows, heights, images, is_buried, textured_faces};
use crate::planning::Stage;
use crate::world::{BrokenPanes, Movers, Simulation};

const SHADOW_TEXEL_M: f64 = 0.14;
const LEAF_POLYGONS: usize = 12;
/// A polygon that spans more than this share of a node stays in it, since it would make a child as large.
const LARGE_SHARE: f32 = 0.6;
const HIGHEST_ROOF_M: f64 = 30.0;

/// What a polygon belongs to, if that can move or go.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Level,
    Mover(u32),
    Breakable(u32),
}

struct Surface {
    outline: Vec<Vec3A>,
    /// Round all of its travel.
    bounds: [Vec3A; 2],
    material: Material,
    owner: Owner,
}

struct Polygon {
    normal: Vec3A,
    corners: Range<u32>,
    owner: Owner,
}

struct Node {
    bounds: [Vec3A; 2],
    polygons: Range<u32>,
    /// The children, the lower one first, and the plane between them: its axis and its coordinate.
    split: Option<([u32; 2], usize, f32)>,
}

pub struct Scenery {
    nodes: Vec<Node>,
    polygons: Vec<Polygon>,
    /// One for each polygon.
    materials: Vec<Material>,
    corners: Vec<Vec3A>,
    images: Vec<Texture>,
    pub(super) shadows: Raster<f32>,
    pub(super) footprints: OnceLock<Vec<Option<Footprint>>>,
}

fn around(points: impl IntoIterator<Item = Vec3A>) -> [Vec3A; 2] {
    points.into_iter().fold([Vec3A::MAX, Vec3A::MIN], |[min, max], point| [min.min(point), max.max(point)])
}

impl Surface {
    fn of(outline: Vec<Vec3A>, normal: Vec3, material: Material, stage: &Stage) -> Self {
        let before = (outline.iter().sum::<Vec3A>() / outline.len() as f32).as_dvec3() + normal.as_dvec3() * 0.05;
        let roof = stage.level.space.first_hit(before, before + glam::DVec3::Z * HIGHEST_ROOF_M, Mask::SIGHT);
        let is_roofed = roof.is_some_and(|hit| stage.level.brush_infos[hit.brush].substance != Substance::Sky);
        let label = if f64::from(normal.z) >= MIN_FLOOR_NORMAL_Z { Label::Floor } else { Label::Wall };
        let material = Material { label, ..material.lit(normal, is_roofed) };
        Self { bounds: around(outline.iter().copied()), outline, material, owner: Owner::Level }
    }
}

/// `None` for what is seen through.
fn named_material(texture: &str, normal: Vec3) -> Option<Material> {
    let (pattern, [red, green, blue, alpha]) = look_of(texture);
    (alpha > 127).then(|| Material::flat([red, green, blue], Label::Wall).patterned(pattern, normal))
}

fn brush_surfaces(stage: &Stage) -> Vec<Surface> {
    let mut surfaces = Vec::new();
    for (index, (brush, info)) in (0..).zip(stage.level.space.brushes().iter().zip(&stage.level.brush_infos)) {
        for (face, texture) in textured_faces(brush, info) {
            let normal = face.plane.normal.as_vec3();
            let Some(material) = named_material(texture, normal) else { continue };
            if info.mover.is_none() && is_buried(stage, &face) {
                continue;
            }
            let mut surface =
                Surface::of(face.outline.iter().map(|it| it.as_vec3a()).collect(), normal, material, stage);
            if glows(texture) {
                (surface.material.ambient, surface.material.sunlight) = (1.0, 0.0);
            }
            if let Some(mover) = info.mover {
                let travel = stage.level.movers[mover as usize].travel.as_vec3a();
                surface.bounds = around(surface.bounds.into_iter().flat_map(|it| [it, it + travel]));
                surface.owner = Owner::Mover(mover);
                if surface.material.label == Label::Wall {
                    surface.material.label = Label::Door;
                }
            } else if brush.mask.meets(Mask::BREAKABLE) {
                surface.owner = Owner::Breakable(index);
            }
            surfaces.push(surface);
        }
    }
    surfaces
}

/// The axes and offsets that give each corner of a triangle its texture coordinates.
fn texture_frame([a, b, c]: [Vec3; 3], uvs: [Vec2; 3]) -> ([Vec3; 2], [f32; 2]) {
    let (first, second, uvs) = (b - a, c - a, uvs.map(|uv| uv * TEXTURE_PX as f32));
    let inverse =
        Mat2::from_cols_array(&[first.dot(first), first.dot(second), first.dot(second), second.dot(second)]).inverse();
    let axes = [0, 1].map(|axis| {
        let weights = inverse * Vec2::new(uvs[1][axis] - uvs[0][axis], uvs[2][axis] - uvs[0][axis]);
        first * weights.x + second * weights.y
    });
    (axes, [0, 1].map(|axis| (uvs[0][axis] - axes[axis].dot(a)).rem_euclid(TEXTURE_PX as f32)))
}

/// Its triangles from both sides, as each blocks from both. Each material's image is added to `images`.
fn mesh_surfaces(stage: &Stage, model: &Model, images: &mut Vec<Texture>) -> Vec<Surface> {
    let mut number_of = |file: &[u8]| {
        images.push(Texture::of(images::decoded(Some(file), TEXTURE_PX)));
        (Pattern::ALL.len() + images.len() - 1) as u32
    };
    let textures: Vec<Option<u32>> = model.looks.iter().map(|look| look.image.as_deref().map(&mut number_of)).collect();
    let mut surfaces = Vec::new();
    for (&(corners, number), &uvs) in model.mesh.triangles.iter().zip(&model.uvs) {
        let (kind, look) = (&model.mesh.materials[number as usize], &model.looks[number as usize]);
        let points = corners.map(|corner| model.mesh.vertices[corner as usize].as_vec3());
        let normal = (points[1] - points[0]).cross(points[2] - points[0]).try_normalize();
        let is_seen = is_drawn(&kind.name) || kind.substance == Some(Substance::Scenery);
        let Some((normal, named)) =
            normal.filter(|_| is_seen).and_then(|it| Some((it, named_material(&kind.name, it)?)))
        else {
            continue;
        };
        let tint = corners.map(|corner| model.colours[corner as usize]).iter().sum::<Vec4>() / 3.0;
        let colour = (tint * look.colour.unwrap_or(Vec4::ONE)).xyz().map(|linear| libm::powf(linear, 1.0 / 2.2));
        let plain = Material::flat([0; 3], Label::Wall);
        let material = match textures[number as usize] {
            Some(texture) => {
                let (axes, offset) = texture_frame(points, uvs);
                Material { colour: colour * super::material::NEUTRAL_TEXEL, texture, axes, offset, ..plain }
            }
            None if look.colour.is_none() && tint == Vec4::ONE => named,
            None => Material { colour: colour * 255.0, ..plain },
        };
        surfaces.extend([normal, -normal].map(|it| Surface::of(points.map(Vec3A::from).into(), it, material, stage)));
    }
    surfaces
}

impl Scenery {
    /// It is made once for as long as the stage is kept.
    pub fn of(stage: &Arc<Stage>) -> Arc<Self> {
        static MADE: Mutex<Vec<(Weak<Stage>, Arc<Scenery>)>> = Mutex::new(Vec::new());
        let made = || MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = made().iter().find(|(own, _)| own.as_ptr() == Arc::as_ptr(stage)) {
            return known.clone();
        }
        let (scenery, mut made) = (Arc::new(Self::new(stage)), made());
        made.retain(|(own, _)| own.strong_count() > 0);
        made.push((Arc::downgrade(stage), scenery.clone()));
        scenery
    }

    fn new(stage: &Stage) -> Self {
        let mut scenery = Self {
            nodes: Vec::new(),
            polygons: Vec::new(),
            materials: Vec::new(),
            corners: Vec::new(),
            images: Vec::new(),
            shadows: heights(stage, SUN, SHADOW_TEXEL_M),
            footprints: OnceLock::new(),
        };
        let surfaces = match &stage.model {
            Some(model) => mesh_surfaces(stage, model, &mut scenery.images),
            None => brush_surfaces(stage),
        };
        scenery.add_node(surfaces);
        scenery
    }

    fn add_node(&mut self, surfaces: Vec<Surface>) -> u32 {
        let bounds @ [min, max] = around(surfaces.iter().flat_map(|surface| surface.bounds));
        let (axis, is_leaf) = ((max - min).max_position(), surfaces.len() <= LEAF_POLYGONS);
        let is_kept = |it: &Surface| is_leaf || (it.bounds[1] - it.bounds[0])[axis] > LARGE_SHARE * (max - min)[axis];
        let (kept, mut rest): (Vec<Surface>, Vec<Surface>) = surfaces.into_iter().partition(is_kept);
        let (index, first) = (self.nodes.len(), self.polygons.len() as u32);
        for Surface { outline, material, owner, .. } in kept {
            let start = self.corners.len() as u32;
            self.corners.extend(outline);
            self.polygons.push(Polygon {
                normal: material.normal.into(),
                corners: start..self.corners.len() as u32,
                owner,
            });
            self.materials.push(material);
        }
        self.nodes.push(Node { bounds, polygons: first..self.polygons.len() as u32, split: None });
        if !rest.is_empty() {
            let middle = |it: &Surface| it.bounds[0][axis].midpoint(it.bounds[1][axis]);
            rest.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
            let upper = rest.split_off(rest.len() / 2);
            let between = middle(&upper[0]);
            self.nodes[index].split = Some(([rest, upper].map(|half| self.add_node(half)), axis, between));
        }
        index as u32
    }

    pub(super) fn texture(&self, number: u32) -> &Texture {
        PATTERNS.get(number as usize).unwrap_or_else(|| &self.images[number as usize - PATTERNS.len()])
    }

    pub(super) fn draw(&self, simulation: &Simulation, canvas: &mut Canvas) {
        let (movers, broken) = (simulation.world.resource::<Movers>(), simulation.world.resource::<BrokenPanes>());
        let shift =
            |mover: u32| simulation.stage().level.movers[mover as usize].travel * movers.states[mover as usize].shift;
        self.draw_node(0, canvas, &|number, canvas| {
            let Polygon { normal, ref corners, owner } = self.polygons[number];
            let (outline, material) =
                (&self.corners[corners.start as usize..corners.end as usize], || self.materials[number]);
            match owner {
                Owner::Breakable(brush) if broken.0.contains(&brush) => {}
                Owner::Mover(mover) => {
                    let moved: SmallVec<[Vec3A; 8]> = outline.iter().map(|&it| it + shift(mover).as_vec3a()).collect();
                    canvas.fill(&moved, normal, material);
                }
                _ => canvas.fill(outline, normal, material),
            }
        });
    }

    /// A node's own polygons span both of its children, so they come after the nearer and before the further.
    fn draw_node(&self, index: u32, canvas: &mut Canvas, draw: &impl Fn(usize, &mut Canvas)) {
        let Node { bounds, polygons, split } = &self.nodes[index as usize];
        if polygons.is_empty() && split.is_none() || !canvas.may_show(*bounds) {
            return;
        }
        let children = split.map(
            |([lower, upper], axis, between)| {
                if canvas.camera.eye[axis] < between { [lower, upper] } else { [upper, lower] }
            },
        );
        let is_inside = canvas.camera.eye.clamp(bounds[0], bounds[1]) == canvas.camera.eye;
        let own =
            |canvas: &mut Canvas| (polygons.start as usize..polygons.end as usize).for_each(|it| draw(it, canvas));
        // Round the eye, the large ones are the walls that hide most.
        if is_inside {
            own(canvas);
        }
        children.inspect(|[nearer, _]| self.draw_node(*nearer, canvas, draw));
        if !is_inside {
            own(canvas);
        }
        children.inspect(|[_, further]| self.draw_node(*further, canvas, draw));
    }
}
