//! Debug drawing.

use bevy::color::palettes::css;
use bevy::math::DVec3;
use bevy::prelude::*;
use defilade_nav::mesh::{Area, NavMesh};

use crate::{DesiredVelocity, NavAgent, NavRoute, Navigation, from_nav};

/// Lines float this far above the floor, so that it does not hide them.
const LIFT_M: f32 = 0.03;

/// Draws the navmeshes with their obstacles carved, their links, and each agent's size, route and desired velocity.
#[derive(Debug, Default)]
pub struct NavGizmosPlugin;

/// The gizmo group of [`NavGizmosPlugin`]. Change it, or turn it off, in the [`GizmoConfigStore`].
#[derive(GizmoConfigGroup, Reflect, Debug, Clone)]
#[reflect(no_auto_register)]
pub struct NavGizmos {
    /// Whether to draw the navmeshes.
    pub navmeshes: bool,
    /// Whether to draw the agents and their routes.
    pub agents: bool,
}

impl Default for NavGizmos {
    fn default() -> Self {
        Self { navmeshes: true, agents: true }
    }
}

impl Plugin for NavGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<NavGizmos>()
            .add_systems(PostUpdate, (draw_navmeshes, draw_agents).after(TransformSystems::Propagate));
    }
}

fn lifted(point: DVec3) -> Vec3 {
    from_nav(point) + Vec3::Y * LIFT_M
}

fn draw_navmesh(nav: &NavMesh, hue_deg: f32, gizmos: &mut Gizmos<NavGizmos>) {
    let outline = |area: &Area| area.corners().chain(area.corners().take(1)).map(lifted).collect::<Vec<_>>();
    for id in nav.area_ids().flat_map(|id| nav.parts(id)) {
        gizmos.linestrip(outline(nav.area(id)), Color::hsla(hue_deg, 0.9, 0.55, 0.5));
        for (_, link) in nav.exits(id).filter(|(_, gateway)| !gateway.action.is_level()) {
            let (from, to) = (nav.place(link.from, link.centre()), nav.place(link.to, link.arrival(link.centre())));
            gizmos.arrow(lifted(from.feet), lifted(to.feet), css::ORANGE).with_tip_length(0.2);
        }
    }
}

fn draw_navmeshes(navigation: Res<Navigation>, mut gizmos: Gizmos<NavGizmos>) {
    if gizmos.config.enabled && gizmos.config_ext.navmeshes {
        for (index, layer) in navigation.layers.iter().enumerate() {
            draw_navmesh(&layer.nav, (190.0 + 110.0 * index as f32) % 360.0, &mut gizmos);
        }
    }
}

fn draw_agents(
    agents: Query<(&NavAgent, &NavRoute, &DesiredVelocity, &GlobalTransform)>,
    mut gizmos: Gizmos<NavGizmos>,
) {
    let is_drawn = gizmos.config_ext.agents;
    for (agent, route, velocity, transform) in agents.iter().filter(|_| is_drawn) {
        let (lift, flat) = (Vec3::Y * 2.0 * LIFT_M, Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
        let feet = transform.translation() - Vec3::Y * agent.origin_height_m + lift;
        gizmos.circle(Isometry3d::new(feet, flat), agent.profile.radius_m as f32, css::WHITE);
        gizmos.linestrip([feet].into_iter().chain(route.points_ahead().map(|point| point + lift)), css::YELLOW);
        gizmos.line(feet, feet + **velocity * 0.4, css::LIME);
    }
}
