//! The one material, in its few finishes.

use bevy::asset::{RenderAssetUsages, uuid_handle};
use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Extent3d, RenderPipelineDescriptor, ShaderType, SpecializedMeshPipelineError, TextureDimension,
    TextureFormat,
};
use bevy::shader::ShaderRef;
use defilade_formats::textures::{Pattern, SIDE_PX};
use rayon::prelude::*;

use super::daylight::Daylight;
use super::{Canvas, Quality};
use crate::game::Frame;
use crate::game::lens::Lens;
use crate::game::live::{Live, is_new_level};
use crate::render::SUN;

const SHADER: Handle<Shader> = uuid_handle!("5c1f0b52-8d0e-4f7a-9a53-0d3f6b1e7a21");

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Finish {
    /// Lit, with a pattern.
    Masonry,
    /// Lit, with one of a mesh's own images.
    Textured,
    Plain,
    /// Lit as if in the open, whatever is about it.
    Distant,
    Glass,
    /// A soft puff that faces the camera; and the same, unlit.
    Smoke,
    Flame,
    /// Unlit and seen through.
    Glow,
    /// The same, and behind everything else that is seen through.
    Cloud,
    Sky,
}

impl Finish {
    const ALL: [Self; 10] = [
        Self::Masonry,
        Self::Textured,
        Self::Plain,
        Self::Distant,
        Self::Glass,
        Self::Smoke,
        Self::Flame,
        Self::Glow,
        Self::Cloud,
        Self::Sky,
    ];

    pub fn casts_shadows(self) -> bool {
        matches!(self, Self::Masonry | Self::Textured | Self::Plain)
    }

    fn shader_names(self) -> &'static [&'static str] {
        match self {
            Self::Masonry => &["LIT", "PATTERNED"],
            Self::Textured => &["LIT", "TEXTURED"],
            Self::Plain => &["LIT"],
            Self::Distant => &["LIT", "DISTANT"],
            Self::Smoke => &["PUFF", "SMOKE"],
            Self::Flame => &["PUFF"],
            Self::Glass => &["LIT", "DISTANT", "GLOSSY"],
            Self::Glow | Self::Cloud => &[],
            Self::Sky => &["SKY"],
        }
    }
}

/// As `material.wgsl` describes it.
#[derive(ShaderType, Clone, Default, PartialEq)]
struct Light {
    sun: Vec4,
    sun_frame: Vec4,
    roof_frame: Vec4,
    metres: Vec4,
    volume_frame: Vec4,
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
#[bind_group_data(Variant)]
pub struct Paint {
    #[uniform(0)]
    light: Light,
    #[texture(1, dimension = "2d_array")]
    #[sampler(2)]
    patterns: Handle<Image>,
    #[texture(3, sample_type = "float", filterable = false)]
    sun_heights: Handle<Image>,
    #[texture(4, sample_type = "float", filterable = false)]
    roof_heights: Handle<Image>,
    #[texture(5)]
    #[sampler(6)]
    skyline: Handle<Image>,
    #[texture(7, dimension = "3d")]
    volume: Handle<Image>,
    finish: Finish,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    finish: Finish,
    has_live_shadows: bool,
}

impl From<&Paint> for Variant {
    fn from(paint: &Paint) -> Self {
        Self { finish: paint.finish, has_live_shadows: paint.finish.casts_shadows() && paint.light.metres.w > 0.0 }
    }
}

impl Material for Paint {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        let is_clear =
            matches!(self.finish, Finish::Glass | Finish::Smoke | Finish::Flame | Finish::Glow | Finish::Cloud);
        if is_clear { AlphaMode::Blend } else { AlphaMode::Opaque }
    }

    /// The clouds' mesh is centred on the camera, and would otherwise be sorted as the nearest.
    fn depth_bias(&self) -> f32 {
        if self.finish == Finish::Cloud { -super::backdrop::SKY_M } else { 0.0 }
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let Variant { finish, has_live_shadows } = key.bind_group_data;
        let names = finish.shader_names().iter().copied().chain(has_live_shadows.then_some("LIVE_SHADOWS"));
        descriptor.vertex.shader_defs.extend(names.clone().map(Into::into));
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.extend(names.map(Into::into));
        }
        if matches!(finish, Finish::Glow | Finish::Cloud) {
            descriptor.primitive.cull_mode = None;
        }
        Ok(())
    }
}

#[derive(Resource)]
pub struct Paints {
    by_finish: [Handle<Paint>; Finish::ALL.len()],
    /// Filtered cheaply, smoothly, and so as to stay sharp at a slant.
    patterns: [Handle<Image>; 3],
}

impl Paints {
    /// `frame` is the light volume's origin and the side of its cells.
    pub fn set_volume(&self, volume: Handle<Image>, frame: Vec4, materials: &mut Assets<Paint>) {
        for handle in &self.by_finish {
            if let Some(mut paint) = materials.get_mut(handle) {
                (paint.volume, paint.light.volume_frame) = (volume.clone(), frame);
            }
        }
    }

    pub fn of(&self, finish: Finish) -> MeshMaterial3d<Paint> {
        MeshMaterial3d(self.by_finish[finish as usize].clone())
    }
}

/// One pattern's brightness, with the smaller copies that keep it from shimmering far away.
fn pattern_bytes(pattern: Pattern) -> Vec<u8> {
    let mut level: Vec<f32> =
        (0..SIDE_PX * SIDE_PX).map(|index| pattern.brightness(index % SIDE_PX, index / SIDE_PX)).collect();
    let (mut bytes, mut side) = (Vec::new(), SIDE_PX as usize);
    while side > 0 {
        bytes.extend(level.iter().map(|brightness| (brightness / 1.4 * 255.0).round() as u8));
        let half = side / 2;
        let corner = |index: usize| 2 * (index / half * side + index % half);
        level = (0..half * half)
            .map(|index| [0, 1, side, side + 1].iter().map(|offset| level[corner(index) + offset]).sum::<f32>() / 4.0)
            .collect();
        side = half;
    }
    bytes
}

impl FromWorld for Paints {
    fn from_world(world: &mut World) -> Self {
        let size = Extent3d { width: SIDE_PX, height: SIDE_PX, depth_or_array_layers: Pattern::ALL.len() as u32 };
        let mut image =
            Image::new_uninit(size, TextureDimension::D2, TextureFormat::R8Unorm, RenderAssetUsages::RENDER_WORLD);
        image.data = Some(Pattern::ALL.into_par_iter().flat_map_iter(pattern_bytes).collect());
        image.texture_descriptor.mip_level_count = SIDE_PX.ilog2() + 1;
        let patterns = [(1, ImageFilterMode::Nearest), (1, ImageFilterMode::Linear), (8, ImageFilterMode::Linear)];
        let patterns = patterns.map(|(anisotropy_clamp, mipmap_filter)| {
            let mut sampler =
                ImageSamplerDescriptor { anisotropy_clamp, mipmap_filter, ..ImageSamplerDescriptor::linear() };
            sampler.set_address_mode(ImageAddressMode::Repeat);
            world.add_asset(Image { sampler: ImageSampler::Descriptor(sampler), ..image.clone() })
        });
        Self { by_finish: Finish::ALL.map(|_| world.resource::<Assets<Paint>>().reserve_handle()), patterns }
    }
}

pub fn plugin(app: &mut App) {
    let shader = Shader::from_wgsl(include_str!("material.wgsl"), "material.wgsl");
    _ = app.world_mut().resource_mut::<Assets<Shader>>().insert(&SHADER, shader);
    app.add_plugins(MaterialPlugin::<Paint>::default()).init_resource::<Paints>();
    app.add_systems(Update, (light_level.run_if(is_new_level), follow_view).chain().in_set(Frame::Draw));
}

fn light_level(
    (live, paints): (Res<Live>, Res<Paints>),
    (mut images, mut materials): (ResMut<Assets<Image>>, ResMut<Assets<Paint>>),
) {
    const HAZE_M: f32 = 1100.0;
    let Daylight { sun, roofs, skyline, heights_m } = Daylight::of(&live.stage);
    let haze_m = HAZE_M.max(1.5 * live.stage.level.space.bounds().size().length() as f32);
    let paint = Paint {
        light: Light {
            sun: SUN.normalize().as_vec3().extend(1.0),
            sun_frame: sun.frame,
            roof_frame: roofs.frame,
            metres: heights_m.extend(haze_m).extend(0.0),
            volume_frame: Vec4::W * 1e-6,
        },
        volume: images.add(super::lighting::image_of(vec![0; 4], UVec3::ONE)),
        patterns: paints.patterns[0].clone(),
        sun_heights: images.add(sun.image),
        roof_heights: images.add(roofs.image),
        skyline: images.add(skyline),
        finish: Finish::Plain,
    };
    for (handle, finish) in paints.by_finish.iter().zip(Finish::ALL) {
        let model = live.stage.model.as_deref().filter(|_| finish == Finish::Textured);
        let patterns = model.map_or(paint.patterns.clone(), |model| images.add(super::mesh_level::images(model)));
        _ = materials.insert(handle, Paint { finish, patterns, ..paint.clone() });
    }
}

pub fn follow_view(paints: Res<Paints>, canvas: Res<Canvas>, lens: Res<Lens>, mut materials: ResMut<Assets<Paint>>) {
    // In software, filtering at a slant takes minutes a frame.
    let patterns =
        &paints.patterns[if canvas.quality == Quality::Low { 0 } else { 2 - usize::from(canvas.is_software) }];
    for handle in &paints.by_finish {
        let Some(paint) = materials.get(handle) else { continue };
        let (mut light, patterns) =
            (paint.light.clone(), if paint.finish == Finish::Textured { &paint.patterns } else { patterns });
        (light.sun.w, light.metres.w) = (f32::from(lens.cut_z.is_none()), canvas.quality.shadows_m());
        if light != paint.light || paint.patterns != *patterns {
            let paint = Paint { light, patterns: patterns.clone(), ..paint.clone() };
            _ = materials.insert(handle, paint);
        }
    }
}
