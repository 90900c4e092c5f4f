//! The overlay's exposure map: where the followed body's enemies could hit it from where they now stand.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use glam::DVec3;

use super::live::Live;
use super::mesh::Polygons;
use super::panel::Overlay;
use super::{Frame, Layers};
use crate::planning::{Risk, RiskSettings, Situation, Threat};
use crate::sim::{Body, BodyId, Smoke};
use crate::soldier::ticks;
use crate::{Armoury, export};

const LEAST_CELL_M: f64 = 0.5;
/// A large map gets larger cells, and a large battle only the nearest enemies.
const MOST_CELLS: f64 = 60_000.0;
const MOST_ENEMIES: usize = 16;
const REDRAW_S: f64 = 0.5;

#[derive(Component)]
struct Drawn {
    danger: (Vec<Threat>, Situation),
    tick: u64,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, redraw.in_set(Frame::Draw));
}

/// A recording's track does not hold weapons, so there everybody has a rifle.
fn danger(live: &Live) -> (Vec<Threat>, Situation) {
    let (bodies, own) =
        (live.scene.poses.iter().zip(&live.cast.bodies).take(live.cast.soldiers()), live.followed.index());
    let enemies = (0..)
        .map(BodyId)
        .zip(bodies)
        .filter(|(_, (pose, (_, team)))| pose.health > 0 && *team != live.cast.bodies[own].1);
    let rifle = live.recording().and_then(|_| Armoury::built_in().get("rifle", "").ok());
    let held = |id| Some(live.simulation()?.get::<Body>(id)?.kit.held()?.weapon.clone());
    let mut threats: Vec<Threat> = enemies
        .filter_map(|(id, (pose, _))| Some(Threat { feet: pose.feet, weapon: held(id).or(rifle.clone())? }))
        .collect();
    if threats.len() > MOST_ENEMIES {
        threats.sort_by_key(|threat| threat.feet.distance(live.scene.poses[own].feet).to_bits());
        threats.truncate(MOST_ENEMIES);
    }
    let mut situation = Situation::default();
    if let Some(simulation) = live.simulation() {
        situation.smoke = simulation.world.resource::<Smoke>().as_it_is().collect();
        let astir = simulation.world.resource::<crate::sim::Movers>().astir().filter(|&(_, shift)| shift < 0.5);
        let doors = astir.map(|(id, _)| &live.stage.level.movers[id as usize]);
        situation.open_doors = doors.map(|door| door.bounds.centre() + door.travel).collect();
    }
    (threats, situation)
}

fn polygons(live: &Live, (threats, situation): &(Vec<Threat>, Situation)) -> Polygons {
    let (nav, mut polygons) = (&live.stage.nav, Polygons::default());
    let cell_m = (nav.ground_m2() / MOST_CELLS).sqrt().max(LEAST_CELL_M);
    let risk = Risk::new(&live.stage, threats, RiskSettings::default()).in_situation(situation);
    for (feet, hazard) in risk.exposure_map(cell_m) {
        if let Some([red, green, blue]) = export::shade(hazard) {
            let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
            let corners = corners.map(|(x, y)| feet + DVec3::new(x * cell_m / 2.0, y * cell_m / 2.0, 0.05));
            polygons.add(corners, DVec3::Z, Color::srgba_u8(red, green, blue, 200));
        }
    }
    polygons
}

fn redraw(
    mut commands: Commands,
    (live, overlay, layers): (Res<Live>, Res<Overlay>, Res<Layers>),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    drawn: Query<(Entity, &Drawn)>,
) {
    let wanted = (overlay.is_open && layers.exposure).then(|| danger(&live));
    if let Ok((entity, Drawn { danger, tick })) = drawn.single() {
        if wanted
            .as_ref()
            .is_some_and(|wanted| wanted == danger || (live.tick.abs_diff(*tick) < ticks(REDRAW_S) && !live.is_paused))
        {
            return;
        }
        commands.entity(entity).despawn();
    }
    let Some(danger) = wanted else { return };
    let mesh = polygons(&live, &danger).into_mesh();
    let mut entity = commands.spawn(Drawn { danger, tick: live.tick });
    if let Some(mesh) = mesh {
        let material = materials.add(StandardMaterial { unlit: true, alpha_mode: AlphaMode::Blend, ..default() });
        entity.insert((Mesh3d(meshes.add(mesh)), MeshMaterial3d(material), NotShadowCaster));
    }
}
