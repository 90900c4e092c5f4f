//! Keeps the light volume about the camera, and hands it to the materials.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use glam::DVec3;

use super::Paints;
use super::lamps::{self, Lamp};
use super::light_volume::{self, CELLS, LightVolume};
use super::material::Paint;
use crate::game::Frame;
use crate::game::job::Job;
use crate::game::lens::Lens;
use crate::game::live::{Live, is_new_level};

/// The volume is baked again once the camera is this share of its size from its centre.
const DRIFT: f64 = 0.16;

#[derive(Resource, Default)]
pub struct Lamps {
    pub all: Arc<[Lamp]>,
}

#[derive(Resource, Default)]
pub struct Baking {
    cell_m: f64,
    centre: Option<DVec3>,
    job: Job<DVec3, LightVolume>,
}

pub fn plugin(app: &mut App) {
    let systems = (find_lamps.run_if(is_new_level), follow_camera).chain().after(super::material::follow_view);
    app.init_resource::<Lamps>().init_resource::<Baking>().add_systems(Update, systems.in_set(Frame::Draw));
}

pub fn find_lamps(live: Res<Live>, mut lamps: ResMut<Lamps>, mut baking: ResMut<Baking>) {
    lamps.all = lamps::of(&live.stage);
    *baking = Baking { cell_m: light_volume::cell_m(&live.stage), ..default() };
}

/// `texels` may be a single one, for a level that has no volume yet.
pub fn image_of(texels: Vec<u8>, cells: UVec3) -> Image {
    let size = Extent3d { width: cells.x, height: cells.y, depth_or_array_layers: cells.z };
    let image =
        Image::new(size, TextureDimension::D3, texels, TextureFormat::Rgba8Unorm, RenderAssetUsages::RENDER_WORLD);
    Image { sampler: ImageSampler::linear(), ..image }
}

fn follow_camera(
    (live, lens, lamps, paints): (Res<Live>, Res<Lens>, Res<Lamps>, Res<Paints>),
    (mut baking, mut images, mut materials): (ResMut<Baking>, ResMut<Assets<Image>>, ResMut<Assets<Paint>>),
) {
    // A view with the roofs cut away is lit evenly.
    if lens.cut_z.is_some() {
        return;
    }
    let (bounds, size_m) = (live.stage.level.space.bounds(), CELLS.as_dvec3() * baking.cell_m);
    let lowest = bounds.min.with_z((bounds.min.z + size_m.z / 2.0).min(bounds.max.z));
    let wanted = lens.transform.translation.as_dvec3().clamp(lowest, bounds.max);
    let is_first = baking.centre.is_none();
    let centre =
        baking.centre.filter(|centre| ((*centre - wanted).abs() / size_m).max_element() < DRIFT).unwrap_or(wanted);
    baking.centre = Some(centre);
    let (stage, lamps, cell_m) = (live.stage.clone(), lamps.all.clone(), baking.cell_m);
    if let Some(volume) =
        baking.job.poll(centre, is_first, move |centre| LightVolume::about(&stage, &lamps, centre, cell_m))
    {
        let frame = volume.origin.extend(volume.cell_m).as_vec4();
        paints.set_volume(images.add(image_of(volume.texels, CELLS.as_uvec3())), frame, &mut materials);
    }
}
