//! Planning in another Bevy game, which has its own entities, time and axes, and none of Defilade's simulation.
//!
//! ```sh
//! cargo run --release --example bevy_game
//! ```

use bevy::prelude::*;
use defilade::{Armoury, DVec3, MapSource, Planner, Risk, RiskSettings, Stage, Threat};

const STEP_M: f32 = 0.1;

#[derive(Resource)]
struct Town(Stage);

#[derive(Component)]
struct Sniper;

#[derive(Component)]
struct Goal(Vec3);

/// The points still to go by, the last first.
#[derive(Component)]
struct Path(Vec<Vec3>);

/// Bevy has Y up, and Defilade Z.
fn to_game(point: DVec3) -> Vec3 {
    DVec3::new(point.x, point.z, -point.y).as_vec3()
}

fn to_town(point: Vec3) -> DVec3 {
    Vec3::new(point.x, -point.z, point.y).as_dvec3()
}

fn populate(town: Res<Town>, mut commands: Commands) -> Result {
    let at = |name| town.0.place(name, "the example").map(|place| to_game(place.feet()));
    commands.spawn((Sniper, Transform::from_translation(at("square")?)));
    commands.spawn((Goal(at("chapel")?), Transform::from_translation(at("quay")?)));
    Ok(())
}

fn plan(
    town: Res<Town>,
    snipers: Query<&Transform, With<Sniper>>,
    couriers: Query<(Entity, &Transform, &Goal), Changed<Goal>>,
    mut commands: Commands,
) -> Result {
    for (courier, pose, goal) in &couriers {
        let weapon = Armoury::built_in().get("sniper", "the example")?;
        let threat = |pose: &Transform| Threat { feet: to_town(pose.translation), weapon: weapon.clone() };
        let threats: Vec<Threat> = snipers.iter().map(threat).collect();
        let risk = Risk::new(&town.0, &threats, RiskSettings::default());
        let [start, goal] =
            [pose.translation, goal.0].map(|point| town.0.snap(to_town(point)).ok_or("no floor is there"));
        let route = Planner::Optimal.plan(&risk, start?, goal?).ok_or("no way leads there")?;
        println!(
            "{:.0} m, with a {:.0}% chance of a hit",
            route.length_m(),
            100.0 * risk.forecast(&route).hit_probability
        );
        let mut points: Vec<Vec3> = route.points().map(to_game).collect();
        points.reverse();
        commands.entity(courier).insert(Path(points));
    }
    Ok(())
}

fn walk(mut couriers: Query<(&mut Transform, &mut Path)>, mut exit: MessageWriter<AppExit>) {
    for (mut pose, mut path) in &mut couriers {
        let Some(&next) = path.0.last() else {
            println!("arrived at {:.1}", pose.translation);
            exit.write(AppExit::Success);
            continue;
        };
        pose.translation = pose.translation.move_towards(next, STEP_M);
        path.0.pop_if(|next| *next == pose.translation);
    }
}

fn main() -> defilade::Result<()> {
    App::new()
        .add_plugins(MinimalPlugins)
        .insert_resource(Town(Stage::load(&MapSource::open("harbour")?)?))
        .add_systems(Startup, populate)
        .add_systems(Update, (plan, walk).chain())
        .run();
    Ok(())
}
