//! Cuts roofs and upper storeys out of the views from above.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use defilade_nav::collision::{HalfPlane, Mask, Polygon};
use defilade_nav::level::{Substance, is_drawn};
use glam::DVec3;

use super::lens::Lens;
use super::render::{Coat, Finish, Paints, Shapes};
use super::{Frame, Live};
use crate::planning::Stage;

#[derive(Resource)]
pub struct Cutaway {
    /// Nothing above this height is drawn.
    pub z: f64,
    pub range: std::ops::RangeInclusive<f64>,
}

impl Cutaway {
    /// Where no height is given, a level that is largely roofed is cut just above most of its floors.
    pub fn of(stage: &Stage, given_z: Option<f64>) -> Self {
        let (nav, level) = (&stage.nav, &stage.level);
        let bounds = level.space.bounds();
        let mut floors: Vec<(DVec3, f64)> =
            nav.ground().map(|id| (nav.area(id).centre(), nav.area(id).outline.area_m2())).collect();
        floors.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
        let is_roofed = |floor: DVec3| {
            let roof = level.space.first_hit(floor + DVec3::Z, floor.with_z(bounds.max.z + 1.0), Mask::SIGHT);
            roof.is_some_and(|roof| level.brush_infos[roof.brush].substance != Substance::Sky)
        };
        let total_m2: f64 = floors.iter().map(|floor| floor.1).sum();
        let roofed_m2: f64 = floors.iter().filter(|floor| is_roofed(floor.0)).map(|floor| floor.1).sum();
        let mut below_m2 = 0.0;
        let high_floor = floors.iter().find(|floor| {
            below_m2 += floor.1;
            below_m2 >= 0.85 * total_m2
        });
        let suited_z = high_floor.filter(|_| roofed_m2 > 0.4 * total_m2).map_or(bounds.max.z, |floor| floor.0.z + 1.5);
        Self { z: given_z.unwrap_or(suited_z), range: bounds.min.z..=bounds.max.z }
    }

    pub fn is_set(&self) -> bool {
        self.z < *self.range.end()
    }
}

/// The faces that the cut leaves, which would otherwise show walls as hollow.
#[derive(Component)]
struct Section(f32);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, draw_section.in_set(Frame::Draw));
}

fn section(stage: &Stage, z: f64) -> Shapes {
    let mut shapes = Shapes::default();
    for (brush, piece) in stage.level.space.brushes().iter().zip(&stage.level.brush_infos) {
        let is_solid = brush.mask.meets(Mask::SIGHT) && piece.mover.is_none() && is_drawn(piece.texture(DVec3::X));
        if !is_solid || !(brush.bounds.min.z..brush.bounds.max.z).contains(&z) {
            continue;
        }
        let sides = brush.oblique_faces().iter().filter_map(|plane| {
            let (normal, length) = plane.normal.truncate().normalize_and_length();
            (length > 1e-6).then(|| HalfPlane { normal, offset_m: (plane.offset_m - plane.normal.z * z) / length })
        });
        let outline = Polygon::rectangle(brush.bounds.min.truncate(), brush.bounds.max.truncate());
        if let Some(outline) = outline.within(&sides.collect::<Vec<_>>()) {
            shapes.facing(outline.vertices().iter().map(|it| it.extend(z).as_vec3()), Vec3::Z, Coat::of([44, 48, 58]));
        }
    }
    shapes
}

fn draw_section(
    mut commands: Commands,
    (live, lens, paints, mut meshes): (Res<Live>, Res<Lens>, Res<Paints>, ResMut<Assets<Mesh>>),
    drawn: Query<(Entity, &Section)>,
) {
    if drawn.iter().next().map(|(_, section)| section.0) != lens.cut_z || live.has_jumped {
        drawn.iter().for_each(|(entity, _)| commands.entity(entity).despawn());
        let Some(cut_z) = lens.cut_z else { return };
        let mut entity = commands.spawn(Section(cut_z));
        if let Some(mesh) = section(&live.stage, f64::from(cut_z) - 0.03).into_mesh() {
            entity.insert((Mesh3d(meshes.add(mesh)), paints.of(Finish::Distant), NotShadowCaster));
        }
    }
}
