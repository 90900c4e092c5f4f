//! Which overlays are on, and the ones that never change: areas and gateways.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use glam::{DVec2, DVec3};

use super::Frame;
use super::live::Live;
use super::mesh::Polygons;
use super::panel::Overlay;
use crate::Error;
use crate::geometry::HalfPlane;
use crate::nav::{Action, NavMesh};

#[derive(Resource, Debug, Clone, Copy, Default, PartialEq)]
pub struct Layers {
    pub areas: bool,
    pub gateways: bool,
    pub routes: bool,
    pub bodies: bool,
    pub exposure: bool,
    pub positions: bool,
    pub regions: bool,
    pub region_level: u32,
}

impl Layers {
    /// Without the regions, which would lie under the areas.
    pub const ALL: Self = Self {
        areas: true,
        gateways: true,
        routes: true,
        bodies: true,
        exposure: true,
        positions: true,
        regions: false,
        region_level: 0,
    };

    pub fn named(names: &[String]) -> crate::Result<Self> {
        let mut layers = Self::default();
        for name in names {
            match name.trim() {
                "areas" => layers.areas = true,
                "gateways" => layers.gateways = true,
                "routes" => layers.routes = true,
                "bodies" => layers.bodies = true,
                "exposure" => layers.exposure = true,
                "positions" => layers.positions = true,
                "regions" => layers.regions = true,
                "all" => layers = Self { regions: layers.regions, ..Self::ALL },
                other => {
                    return Err(Error::unknown(
                        "--overlay",
                        "layer",
                        other,
                        ["areas", "gateways", "routes", "bodies", "exposure", "positions", "regions", "all"],
                    ));
                }
            }
        }
        Ok(layers)
    }

    pub fn any(self) -> bool {
        self != Self::default()
    }
}

pub fn gateway_colour(action: Action) -> Color {
    match action {
        Action::Walk => Color::srgba(1.0, 1.0, 1.0, 0.75),
        Action::Jump => Color::srgb(0.2, 0.95, 0.4),
        Action::Fall => Color::srgb(0.65, 0.4, 1.0),
        Action::Crouch => Color::srgb(1.0, 0.6, 0.9),
        Action::Door => Color::srgb(0.85, 0.5, 0.2),
        Action::Leap => Color::srgb(1.0, 0.25, 0.4),
        Action::Ladder => Color::srgb(0.8, 0.8, 0.3),
        Action::Lift => Color::srgb(0.1, 0.8, 0.85),
        Action::Teleport => Color::srgb(0.3, 0.5, 1.0),
        Action::Pad => Color::srgb(1.0, 0.85, 0.0),
    }
}

/// Tells whether this mesh's layer is on.
#[derive(Component)]
struct Layer(fn(&Layers) -> bool);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_layers).add_systems(Update, show_layers.in_set(Frame::Draw));
}

/// Cool out of doors, and warm indoors.
fn area_polygons(stage: &crate::Stage) -> Polygons {
    let nav = &stage.nav;
    const INSET_M: f64 = 0.06;
    let mut polygons = Polygons::default();
    for id in nav.ground() {
        let area = nav.area(id);
        let inset: Vec<HalfPlane> =
            area.outline.sides().map(|side| HalfPlane { offset_m: side.offset_m - INSET_M, ..side }).collect();
        let outline = area.outline.within(&inset).unwrap_or_else(|| area.outline.clone());
        let colour = Color::hsla(
            if stage.survey().indoors(id).is_some() { 0.0 } else { 165.0 } + (id.0 * 37 % 70) as f32,
            0.8,
            0.5,
            0.26,
        );
        polygons.add(
            outline.vertices().iter().map(|&vertex| area.floor.lift(vertex) + DVec3::Z * 0.02),
            DVec3::Z,
            colour,
        );
    }
    polygons
}

/// Each gateway is a strip on the side from which it is taken.
fn gateway_polygons(nav: &NavMesh) -> Polygons {
    let mut polygons = Polygons::default();
    for (_, gateway) in nav.ground().flat_map(|id| nav.exits(id)) {
        let along: DVec2 = gateway.outward.perp() * if gateway.width_m() == 0.0 { 0.08 } else { 0.0 };
        let (right, left) = (gateway.ends[0] - along, gateway.ends[1] + along);
        let inward = gateway.outward * if gateway.action == Action::Walk { -0.03 } else { -0.12 };
        let corners = [right, left, left + inward, right + inward]
            .map(|point| nav.area(gateway.from).floor.lift(point) + DVec3::Z * 0.03);
        polygons.add(corners, DVec3::Z, gateway_colour(gateway.action));
    }
    polygons
}

fn spawn_layers(
    mut commands: Commands,
    live: Res<Live>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let nav = &live.stage.nav;
    let material = materials.add(StandardMaterial { unlit: true, alpha_mode: AlphaMode::Blend, ..default() });
    for (polygons, layer) in [
        (area_polygons(&live.stage), Layer(|layers| layers.areas)),
        (gateway_polygons(nav), Layer(|layers| layers.gateways)),
    ] {
        if let Some(mesh) = polygons.into_mesh() {
            commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(material.clone()), NotShadowCaster, layer));
        }
    }
}

fn show_layers(overlay: Res<Overlay>, layers: Res<Layers>, mut meshes: Query<(&Layer, &mut Visibility)>) {
    for (layer, mut visibility) in &mut meshes {
        visibility.set_if_neq(super::workshop::shown_if(overlay.is_open && layer.0(&layers)));
    }
}
