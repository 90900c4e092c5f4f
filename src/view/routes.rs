//! Each planner's route between the two ends of a runner's errand, and rings round bodies.

use bevy::prelude::*;

use super::live::Live;
use super::panel::Overlay;
use super::workshop::team_colour;
use super::{Frame, Layers};
use crate::ai::Runner;
use crate::nav::{Place, Route};
use crate::planning::{Planner, Risk, RiskSettings, Threat};
use crate::sim::BodyId;

pub struct Shown {
    pub planner: Planner,
    pub route: Route,
    pub hit_probability: f64,
    pub forecast: f64,
}

#[derive(Resource, Default)]
pub struct Routes {
    pub shown: Vec<Shown>,
    planned_for: Option<([Place; 2], Vec<Threat>, RiskSettings)>,
}

/// Lines that walls hide.
#[derive(Default, Reflect, GizmoConfigGroup)]
#[reflect(no_auto_register)]
struct Bold;

/// Lines that show through walls.
#[derive(Default, Reflect, GizmoConfigGroup)]
#[reflect(no_auto_register)]
pub struct Faint;

pub fn planner_colour(planner: Planner) -> Color {
    match planner {
        Planner::Shortest => Color::srgb(1.0, 0.15, 0.2),
        Planner::Area => Color::srgb(1.0, 0.85, 0.1),
        Planner::Grid => Color::srgb(0.1, 0.45, 1.0),
        Planner::Quartz => Color::srgb(0.85, 0.4, 1.0),
        Planner::Flat => Color::srgb(0.95, 0.95, 0.95),
        Planner::Optimal => Color::srgb(0.1, 0.9, 0.6),
    }
}

pub fn plugin(app: &mut App) {
    let config =
        |width, depth_bias| GizmoConfig { line: GizmoLineConfig { width, ..default() }, depth_bias, ..default() };
    app.init_resource::<Routes>()
        .insert_gizmo_config(Bold, config(5.0, -0.002))
        .insert_gizmo_config(Faint, config(2.0, -1.0));
    app.add_systems(
        Update,
        (plan_routes, draw_routes).chain().in_set(Frame::Draw).run_if(|overlay: Res<Overlay>| overlay.is_open),
    );
}

/// The first body with the `runner` brain.
pub fn runner(live: &Live) -> Option<(BodyId, &Runner)> {
    let simulation = live.simulation()?;
    simulation.bodies().find_map(|(id, _)| Some((id, simulation.get(id)?)))
}

fn plan_routes(live: Res<Live>, mut routes: ResMut<Routes>) {
    let Some((id, Runner { briefing, errand, .. })) = runner(&live) else { return };
    let spawn = || live.stage.snap(live.simulation()?.get::<crate::sim::Enlistment>(id)?.recruit.feet);
    let (goal, threats) = (&errand.goal(), &briefing.threats);
    let start = &Some(errand.last_stop()).filter(|stop| stop != goal).or_else(spawn).unwrap_or(*goal);
    let wanted = Some(([*start, *goal], threats.clone(), briefing.settings));
    if routes.planned_for != wanted {
        let risk = Risk::new(&live.stage, threats, briefing.settings);
        let plan = |planner: Planner| {
            planner.plan(&risk, *start, *goal).map(|route| Shown {
                planner,
                hit_probability: risk.along(&route),
                forecast: risk.forecast(&route).hit_probability,
                route,
            })
        };
        *routes = Routes { shown: briefing.planner.rivals().filter_map(plan).collect(), planned_for: wanted };
    }
}

fn draw_routes(
    live: Res<Live>,
    routes: Res<Routes>,
    layers: Res<Layers>,
    mut bold: Gizmos<Bold>,
    mut faint: Gizmos<Faint>,
) {
    for (index, shown) in routes.shown.iter().enumerate().filter(|_| layers.routes) {
        // Each at its own height, so that routes which share a stretch all show.
        let points = || shown.route.points().map(|point| point.as_vec3() + Vec3::Z * (0.1 + 0.12 * index as f32));
        bold.linestrip(points(), planner_colour(shown.planner));
        faint.linestrip(points(), planner_colour(shown.planner).with_alpha(0.7));
    }
    for (pose, (_, team)) in live
        .scene
        .poses
        .iter()
        .zip(&live.cast.bodies)
        .take(live.cast.soldiers())
        .filter(|(pose, _)| layers.bodies && pose.health > 0)
    {
        let feet = pose.feet.as_vec3();
        for radius_m in [0.8, 0.95, 1.1] {
            faint.circle(Isometry3d::from_translation(feet + Vec3::Z * 0.1), radius_m, team_colour(*team));
        }
    }
}
