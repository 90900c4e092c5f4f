//! What can be drawn over the level to show how it is understood.
//! Only the slider for risk against time writes to the match.

mod bodies;
mod fields;
mod layers;
mod panel;
mod paths;
mod positions;
mod routes;
mod senses;
mod structure;

use bevy::prelude::*;
pub use layers::{Layers, Overlay};
pub use panel::show as show_layers;
pub use positions::pick as pick_position;
pub use routes::Routes;

use super::render::{Rgb, colour};
use super::settings::Settings;
use super::{Frame, Screen};

/// Lines that walls hide.
#[derive(Default, Reflect, GizmoConfigGroup)]
#[reflect(no_auto_register)]
struct Bold;

/// Lines that show through walls.
#[derive(Default, Reflect, GizmoConfigGroup)]
#[reflect(no_auto_register)]
struct Faint;

/// The overlays that are drawn in this frame.
#[derive(Resource, Default)]
struct Shown(Option<Layers>);

impl Shown {
    fn has(&self, overlay: Overlay) -> bool {
        self.0.is_some_and(|layers| layers.has(overlay))
    }
}

fn is_shown(overlay: Overlay) -> impl Fn(Res<Shown>) -> bool {
    move |shown| shown.has(overlay)
}

/// From the first colour at 0 to the last at 1.
fn ramp(colours: &[Rgb], share: f32) -> Rgb {
    let along = share.clamp(0.0, 1.0) * (colours.len() - 1) as f32;
    let [low, high] = [along.floor(), along.ceil()].map(|index| colours[index as usize]);
    [0, 1, 2].map(|part| f32::from(low[part]).lerp(high[part].into(), along.fract()) as u8)
}

fn above(point: glam::DVec3, by_m: f32) -> Vec3 {
    point.as_vec3() + Vec3::Z * by_m
}

fn ring(gizmos: &mut Gizmos<Faint>, centre: Vec3, radius_m: f32, rgb: Rgb) {
    gizmos.circle(Isometry3d::from_translation(centre), radius_m, colour(rgb)).resolution(if radius_m < 0.7 {
        10
    } else {
        24
    });
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Shown>().init_gizmo_group::<Bold>().init_gizmo_group::<Faint>();
    app.add_systems(Update, choose.in_set(Frame::Aim));
    app.add_plugins((fields::plugin, paths::plugin, positions::plugin, routes::plugin, senses::plugin, bodies::plugin));
}

fn choose(
    (settings, screen): (Res<Settings>, Res<State<Screen>>),
    (canvas, window): (Res<super::render::Canvas>, Single<&Window>),
    (mut shown, mut store): (ResMut<Shown>, ResMut<GizmoConfigStore>),
) {
    let is_wanted = **screen == Screen::Sandbox || **screen == Screen::Playing && settings.layers.shows_in_play;
    shown.0 = is_wanted.then_some(settings.layers);
    let scale = canvas.size_px.y as f32 / window.height().max(1.0);
    let config = |width: f32, depth_bias| GizmoConfig {
        line: GizmoLineConfig { width: (width * scale).max(1.0), ..default() },
        depth_bias,
        ..default()
    };
    *store.config_mut::<Bold>().0 = config(4.5, -0.0005);
    *store.config_mut::<Faint>().0 = config(1.8, -1.0);
}
