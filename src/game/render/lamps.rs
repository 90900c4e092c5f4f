//! Finds a level's lamps: its light entities, or else one for each room.

use std::collections::BTreeMap;
use std::sync::Arc;

use defilade_nav::collision::Mask;
use defilade_nav::level::{MapEntity, Substance};
use glam::DVec3;

use crate::planning::Stage;

/// The `light` key of a lamp of strength 1, which is Quake's default.
const DEFAULT_LIGHT: f32 = 300.0;
/// A large room with no light entities gets a lamp in each square of this side.
const SPACING_M: f64 = 9.0;

#[derive(Debug, Clone, Copy)]
pub struct Lamp {
    pub at: DVec3,
    pub strength: f32,
    /// Whether it is drawn, as a shade that hangs from the ceiling.
    pub has_fitting: bool,
}

fn of_entity(entity: &MapEntity) -> Option<Lamp> {
    let light = entity.get("light").and_then(|value| value.parse().ok()).unwrap_or(DEFAULT_LIGHT);
    let is_lamp = entity.classname.starts_with("light") && entity.get("_sun").is_none() && light > 0.0;
    let strength = (light / DEFAULT_LIGHT).min(2.0);
    is_lamp.then(|| Lamp {
        at: entity.origin,
        strength: strength * strength,
        has_fitting: entity.classname == "light_lamp",
    })
}

/// Compiled levels have lost their light entities, and many maps never had any.
fn in_rooms(stage: &Stage) -> Vec<Lamp> {
    let mut largest = BTreeMap::<(u32, [i32; 2]), (f64, DVec3)>::new();
    for id in stage.nav.ground() {
        let (area, Some(room)) = (stage.nav.area(id), stage.buildings().room(id)) else { continue };
        let square = (area.centre().truncate() / SPACING_M).floor().as_ivec2().to_array();
        let best = largest.entry((room, square)).or_default();
        *best = if area.outline.area_m2() > best.0 { (area.outline.area_m2(), area.centre()) } else { *best };
    }
    let lamp = |(_, floor): (f64, DVec3)| {
        const HIGHEST_M: f64 = 4.0;
        let head_room_m = HIGHEST_M
            * stage.level.space.free_share(floor + DVec3::Z * 0.01, floor + DVec3::Z * HIGHEST_M, Mask::SIGHT);
        Lamp {
            at: floor + DVec3::Z * (head_room_m - 0.45),
            strength: 1.0,
            has_fitting: (2.5..HIGHEST_M).contains(&head_room_m),
        }
    };
    largest.into_values().filter(|&(size_m2, _)| size_m2 > 2.0).map(lamp).collect()
}

pub fn of(stage: &Stage) -> Arc<[Lamp]> {
    let level = &stage.level;
    let mut lamps: Vec<Lamp> = level.entities.iter().filter_map(of_entity).collect();
    if lamps.is_empty() {
        lamps = in_rooms(stage);
    }
    for (brush, info) in level.space.brushes().iter().zip(&level.brush_infos) {
        if matches!(info.substance, Substance::Harm { .. }) && info.texture(DVec3::Z).contains("lava") {
            let at = brush.bounds.centre().with_z(brush.bounds.max.z + 0.5);
            let strength = (brush.bounds.size().truncate().element_product() as f32 / 12.0).min(4.0);
            lamps.push(Lamp { at, strength, has_fitting: false });
        }
    }
    lamps.into()
}
