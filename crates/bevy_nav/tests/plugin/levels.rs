//! Where the geometry comes from, and changes to it.

use super::*;

/// The length of the path from 8 m west of the origin to 8 m east.
fn way_across_m(game: &mut Game) -> f32 {
    let path = game.queries().path(ground(-8.0, 0.0), ground(8.0, 0.0)).unwrap();
    assert!(!path.is_partial);
    path.length_m
}

/// That length round a wall at the origin that is 1 m thick and so long, for an agent 0.6 m wide.
fn assert_goes_round(game: &mut Game, wall_m: f32) {
    let (found_m, expected_m) = (way_across_m(game), 2.0 * ops::hypot(7.2, wall_m / 2.0 + 0.3) + 1.6);
    assert!((found_m - expected_m).abs() < 0.15, "{found_m} for {expected_m}");
}

#[test]
fn the_navmesh_follows_a_wall_that_is_added_changed_ignored_and_despawned() {
    let mut game = Game::yard();
    assert_eq!(way_across_m(&mut game), 16.0);
    let wall = game.block([-0.5, 0.0, -4.0], [0.5, 3.0, 4.0]);
    assert_goes_round(&mut game, 8.0);
    game.insert(wall, Transform::from_xyz(0.0, 1.5, 0.0).with_scale(Vec3::new(-1.0, 1.0, 2.0)));
    assert_goes_round(&mut game, 16.0);
    game.insert(wall, NavIgnore);
    assert_eq!(way_across_m(&mut game), 16.0);
    game.0.world_mut().entity_mut(wall).remove::<NavIgnore>();
    assert_goes_round(&mut game, 16.0);
    game.0.world_mut().despawn(wall);
    assert_eq!(way_across_m(&mut game), 16.0);
}

#[test]
fn an_agent_walks_on_while_the_ground_streams_in_ahead_and_out_behind() {
    let mut game = Game::empty();
    let chunk = |game: &mut Game, index: u16| {
        game.block([f32::from(index) * 20.0, -1.0, -5.0], [f32::from(index + 1) * 20.0, 0.0, 5.0])
    };
    let mut chunks = vec![chunk(&mut game, 0)];
    let agent = game.walker(NavAgent::default(), ground(2.0, 0.0), ground(95.0, 0.0));
    game.run(&[agent], 40.0, |game| {
        if chunks.len() < 5 && game.at(agent).x > chunks.len() as f32 * 20.0 - 10.0 {
            chunks.push(chunk(game, chunks.len() as u16));
            chunks.iter().rev().nth(2).into_iter().for_each(|&old| assert!(game.0.world_mut().despawn(old)));
        }
    });
    assert!(game.at(agent).distance(ground(95.0, 0.0)) < 0.2);
    assert_eq!(game.queries().nearest_point(ground(10.0, 0.0), 5.0), None);
}

#[test]
fn an_entity_beyond_the_limits_is_left_out_and_a_world_may_move_on_past_them() {
    let mut game = Game::empty();
    let floor = game.block([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]);
    assert_eq!(way_across_m(&mut game), 16.0);
    let stray = game.block([0.0, -9000.0, 0.0], [1.0, -8999.0, 1.0]);
    assert_eq!(way_across_m(&mut game), 16.0);
    game.0.world_mut().despawn(stray);
    game.insert(floor, Transform::from_xyz(6000.0, -0.5, 0.0));
    assert_eq!(game.queries().path(ground(5992.0, 0.0), ground(6008.0, 0.0)).unwrap().length_m, 16.0);
}

#[test]
fn builds_go_on_while_geometry_is_spawned_on_every_frame() {
    let mut game = Game::yard();
    game.0.world_mut().resource_mut::<Navigation>().prepare(&NavAgent::default()).unwrap();
    let is_built = |_| {
        game.spawn((NavLevel, NavTriangles::default()));
        game.0.update();
        std::thread::sleep(Duration::from_millis(5));
        game.navigation().for_agent(&NavAgent::default()).is_some()
    };
    assert!((0..5000).any(is_built));
}

#[test]
fn one_who_only_walks_takes_stairs_and_keeps_its_centre_over_a_bent_bridge() {
    let mut game = Game::yard();
    for step in (1..=15_u16).map(f32::from) {
        game.block([0.28 * step - 4.48, 0.0, -1.0], [0.0, 0.2 * step, 1.0]);
    }
    game.block([0.0, 2.8, -1.0], [8.0, 3.0, 1.0]);
    game.block([6.0, 2.8, 1.0], [8.0, 3.0, 9.0]);
    let agent = game.walker(NavAgent::default(), ground(-9.0, 5.0), Vec3::new(7.0, 3.0, 8.0));
    let is_over_it = |at: &Vec3| at.x < 0.0 || (at.z.abs() < 1.021 && at.x < 8.0) || (5.979..8.0).contains(&at.x);
    assert!(game.trail(agent).iter().all(is_over_it) && game.status(agent) == NavStatus::Arrived);
}

#[test]
fn points_are_found_only_on_the_near_side_of_a_whole_wall() {
    let mut game = Game::walled(&[]);
    let (queries, here) = (game.queries(), ground(-8.0, 3.0));
    assert!((0..50).all(|seed| queries.random_reachable_point(here, seed).unwrap().x < -0.49));
    assert!(queries.raycast(here, ground(8.0, 3.0)).unwrap().distance(ground(-0.5, 3.0)) < 0.02);
    let path = queries.path(here, ground(8.0, -5.0)).unwrap();
    assert!(path.is_partial && path.points.last().unwrap().distance(ground(-0.5, -5.0)) < 0.1);
}

#[cfg(feature = "mesh")]
#[test]
fn the_meshes_of_descendants_count_and_so_does_an_edit_of_the_asset() {
    let mut game = Game::empty();
    game.0.add_plugins(AssetPlugin::default()).init_asset::<Mesh>();
    let mut meshes = game.0.world_mut().resource_mut::<Assets<Mesh>>();
    let floor = meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(20.0)));
    let wall = meshes.add(Mesh::from(Cuboid::new(8.0, 3.0, 1.0)).with_duplicated_vertices());
    let turned = Transform::from_xyz(0.0, 1.5, 0.0).with_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    game.spawn((NavLevel, children![Mesh3d(floor), (turned, children![Mesh3d(wall.clone())])]));
    assert_goes_round(&mut game, 8.0);
    game.0.world_mut().resource_mut::<Assets<Mesh>>().insert(&wall, Cuboid::new(14.0, 3.0, 1.0).into()).unwrap();
    assert_goes_round(&mut game, 14.0);
}

#[cfg(feature = "rapier")]
#[test]
fn colliders_count_with_their_scale_and_sensors_do_not() {
    use bevy_rapier3d::prelude::*;

    let mut game = Game::empty();
    game.0.add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    game.spawn((NavLevel, Collider::heightfield(vec![0.0; 16], 4, 4, Vec3::new(40.0, 1.0, 40.0))));
    let half = |z: f32| (Vec3::new(0.0, 1.5, z), Quat::IDENTITY, Collider::cuboid(0.5, 1.5, 1.0));
    let wall = Collider::compound(vec![half(-1.0), half(1.0)]);
    game.spawn((NavLevel, wall, Transform::from_scale(Vec3::new(1.0, 1.0, 2.0))));
    game.spawn((NavLevel, Collider::ball(6.0), Sensor));
    assert_goes_round(&mut game, 8.0);
}
