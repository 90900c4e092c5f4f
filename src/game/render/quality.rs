//! The presets, and the image that the scene is drawn into. It may be smaller than the window.

use bevy::camera::RenderTarget;
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::image::ImageSampler;
use bevy::light::cluster::{ClusterConfig, GlobalClusterSettings};
use bevy::light::{CascadeShadowConfig, CascadeShadowConfigBuilder};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::render::view::NoIndirectDrawing;
use bevy_egui::{EguiTextureHandle, EguiUserTextures, PrimaryEguiContext, egui};

use crate::game::Frame;
use crate::game::settings::Settings;
use crate::render::SUN;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quality {
    Low,
    Medium,
    High,
}

impl Quality {
    pub const ALL: [(&str, Self); 3] = [("low", Self::Low), ("medium", Self::Medium), ("high", Self::High)];

    /// How far moving things cast shadows. The level's own shadows are drawn at every distance.
    pub fn shadows_m(self) -> f32 {
        [0.0, 40.0, 120.0][self as usize]
    }

    /// Trim and stairs are left out where a metre fills less than this share of the window's height.
    pub fn min_detail(self) -> f32 {
        [0.02, 0.004, 0.002][self as usize]
    }

    /// The same for furniture and whatever else is under a roof.
    pub fn min_interior_detail(self) -> f32 {
        [0.04, 0.018, 0.012][self as usize]
    }

    /// So many of the nearest people have moving joints.
    pub fn jointed_figures(self) -> usize {
        [16, 40, 64][self as usize]
    }

    fn size_px(self, window_px: UVec2) -> UVec2 {
        let max_rows = [360, 1080, 2160][self as usize];
        (window_px * max_rows.min(window_px.y) / window_px.y.max(1)).max(UVec2::ONE)
    }
}

#[derive(Resource)]
pub struct Canvas {
    pub quality: Quality,
    /// One that is given for this run alone.
    pub forced: Option<Quality>,
    /// There is no GPU.
    pub is_software: bool,
    pub texture: egui::TextureId,
    pub size_px: UVec2,
    image: Handle<Image>,
}

impl Canvas {
    pub fn new(forced: Option<Quality>) -> Self {
        Self {
            quality: Quality::Low,
            forced,
            is_software: false,
            texture: default(),
            size_px: UVec2::ZERO,
            image: default(),
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_cameras).add_systems(Update, fit.in_set(Frame::Input));
}

fn spawn_cameras(mut commands: Commands, mut clusters: ResMut<GlobalClusterSettings>) {
    // There is no light but the sun to sort into clusters.
    clusters.gpu_clustering = None;
    let plain = (Tonemapping::None, DebandDither::Disabled, Msaa::Off);
    // A level is many walls deep, and shading them all is slow without a GPU.
    commands.spawn((Camera3d::default(), plain, DepthPrepass, ClusterConfig::Single, NoIndirectDrawing));
    commands.spawn((Camera2d, Camera { order: 1, ..default() }, plain, PrimaryEguiContext));
    commands.spawn((
        DirectionalLight { shadow_normal_bias: 3.0, ..default() },
        Transform::default().looking_to(-SUN.as_vec3(), Vec3::Z),
    ));
}

fn fit(
    (settings, adapter, window): (Res<Settings>, Res<RenderAdapterInfo>, Single<&Window>),
    (mut canvas, mut images, mut textures): (ResMut<Canvas>, ResMut<Assets<Image>>, ResMut<EguiUserTextures>),
    mut camera: Single<(&mut RenderTarget, &mut Msaa), With<Camera3d>>,
    mut sun: Single<(&mut DirectionalLight, &mut CascadeShadowConfig)>,
) {
    // Bevy does not pass on the name of the type.
    let suited = match format!("{:?}", adapter.device_type).as_str() {
        "Cpu" => Quality::Low,
        "DiscreteGpu" => Quality::High,
        _ => Quality::Medium,
    };
    let quality = canvas.forced.or(settings.quality).unwrap_or(suited);
    let size_px = quality.size_px(window.physical_size());
    if (quality, size_px) == (canvas.quality, canvas.size_px) {
        return;
    }
    textures.remove_image(&canvas.image);
    let image = Image::new_target_texture(size_px.x, size_px.y, TextureFormat::Rgba8UnormSrgb, None);
    let image = images.add(Image { sampler: ImageSampler::linear(), ..image });
    let texture = textures.add_image(EguiTextureHandle::Strong(image.clone()));
    *camera.0 = RenderTarget::Image(image.clone().into());
    *camera.1 = if quality == Quality::Low { Msaa::Off } else { Msaa::Sample4 };
    *canvas = Canvas { quality, forced: canvas.forced, is_software: suited == Quality::Low, texture, size_px, image };
    sun.0.shadow_maps_enabled = quality != Quality::Low;
    *sun.1 = CascadeShadowConfigBuilder {
        num_cascades: quality as usize + 1,
        first_cascade_far_bound: 12.0,
        maximum_distance: quality.shadows_m().max(20.0),
        ..default()
    }
    .build();
}
