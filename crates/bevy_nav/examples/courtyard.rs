//! A crowd files through a door and round a moving cart, while a thief keeps out of a guard's sight.

use bevy::color::palettes::css;
use bevy::prelude::*;
use defilade_bevy_nav::*;

/// The two points between which an agent goes to and fro.
#[derive(Component)]
struct Errand([Vec3; 2]);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, NavPlugin, NavGizmosPlugin))
        .add_systems(Startup, (spawn_level, spawn_agents))
        .add_systems(Update, (push_cart, face_the_way))
        .add_observer(turn_back)
        .add_observer(|link: On<LinkReached>| info!("{} takes a link: {:?}", link.entity, link.action))
        .run();
}

fn spawn_level(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((NavLevel, WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset("courtyard.gltf")))));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(3.5, 21.0, 18.0).looking_at(Vec3::new(0.5, 0.0, 1.5), Vec3::Y),
    ));
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(4.0, 10.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

fn spawn_agents(mut commands: Commands, assets: Res<AssetServer>) {
    let look = |mesh: Mesh, colour: Srgba| {
        (Mesh3d(assets.add(mesh)), MeshMaterial3d(assets.add(StandardMaterial::from_color(colour))))
    };
    let person = |colour| look(Cuboid::new(0.5, 1.7, 0.3).into(), colour);
    let going = |from: Vec3, to: Vec3| (Transform::from_translation(from), NavTarget::Point(to), Errand([from, to]));
    // A mesh's origin is at its middle, so the agent is told how far below that its feet are.
    let agent = NavAgent { origin_height_m: 0.85, ..default() };

    for index in 0..16 {
        let side = if index % 2 == 0 { 1.0 } else { -1.0 };
        let home = Vec3::new(13.0 * side, 0.85, index as f32 * 0.5 - 2.0);
        commands.spawn((agent.clone(), NavWalker, going(home, home.with_x(-home.x)), person(css::STEEL_BLUE)));
    }

    commands.spawn((
        Watcher { eye_height_m: 0.75, ..default() },
        Transform::from_xyz(-6.0, 0.85, 8.5),
        person(css::RED),
    ));
    let errand = going(Vec3::new(-12.0, 0.85, -5.5), Vec3::new(3.0, 0.85, 8.0));
    commands.spawn((agent.clone(), NavWalker, KeepHidden::default(), errand, person(css::GOLD)));

    let climber = NavAgent { profile: AgentProfile::HUMAN, ..agent };
    let errand = going(Vec3::new(14.0, 0.85, -3.0), Vec3::new(11.0, 2.05, -9.0));
    commands.spawn((climber, NavWalker, errand, person(css::WHITE)));

    let size = Vec3::new(1.2, 1.2, 2.4);
    commands.spawn((NavObstacle::cuboid(size), look(Cuboid::from_size(size).into(), css::SADDLE_BROWN)));
}

fn turn_back(arrived: On<Arrived>, mut agents: Query<(&mut Errand, &mut NavTarget)>) -> Result {
    let (mut errand, mut target) = agents.get_mut(arrived.entity)?;
    errand.0.reverse();
    *target = NavTarget::Point(errand.0[1]);
    Ok(())
}

fn push_cart(mut cart: Single<&mut Transform, With<NavObstacle>>, time: Res<Time>) {
    cart.translation = Vec3::new(7.5, 0.6, 3.0 + 4.0 * ops::sin(0.2 * time.elapsed_secs()));
}

/// A game with a character controller would leave `NavWalker` out, and give the controller this velocity.
fn face_the_way(mut agents: Query<(&mut Transform, &DesiredVelocity)>, time: Res<Time>) {
    for (mut transform, velocity) in &mut agents {
        if let Ok(heading) = Dir3::new(velocity.with_y(0.0)) {
            let wanted = Transform::IDENTITY.looking_to(heading, Vec3::Y).rotation;
            transform.rotation.smooth_nudge(&wanted, 8.0, time.delta_secs());
        }
    }
}
