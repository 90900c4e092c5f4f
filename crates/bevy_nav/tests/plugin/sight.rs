//! Sight lines, cover and routes that keep out of view.

use super::*;

const EYE: Vec3 = Vec3::new(0.0, 1.6, 10.0);

/// A wall from X = -6 to 6 along Z = 0.
fn screened() -> (Game, Entity) {
    let mut game = Game::yard();
    let wall = game.block([-6.0, 0.0, -0.1], [6.0, 3.0, 0.1]);
    (game, wall)
}

/// Whether a point is behind that wall from the eye, by similar triangles.
fn is_in_shadow(at: Vec3) -> bool {
    at.z < 0.0 && at.x.abs() < 6.0 * (EYE.z - at.z) / (EYE.z - 0.1)
}

#[test]
fn walls_and_obstacles_block_sight_and_glass_does_not() {
    let ((mut game, wall), behind) = (screened(), Vec3::new(0.0, 1.0, -5.0));
    let is_seen = |game: &mut Game| {
        game.queries();
        game.navigation().is_in_sight(EYE, behind)
    };
    assert!(!is_seen(&mut game));
    game.insert(wall, NavMaterial("Frosted Glass".into()));
    assert!(is_seen(&mut game));
    let watcher = Watcher { field_of_view_deg: 90.0, ..default() };
    for (facing, is_watched) in [(Vec3::NEG_Z, true), (Vec3::X, false)] {
        let transform = Transform::from_xyz(0.0, 0.0, 10.0).looking_to(facing, Vec3::Y).into();
        assert_eq!(game.navigation().is_watched(behind, &watcher, &transform), is_watched);
    }
    game.spawn((NavObstacle::cuboid(Vec3::splat(4.0)), Transform::from_xyz(0.0, 0.0, 4.0)));
    assert!(!is_seen(&mut game));
}

#[test]
fn cover_is_the_near_edge_of_the_shadow() {
    let (mut game, _) = screened();
    let (queries, from) = (game.queries(), ground(12.0, -3.0));
    let cover = queries.cover(from, &[EYE], 10.0).unwrap();
    // The shadow's edge is 3.5 m off, and a body needs 0.6 m more.
    assert!(is_in_shadow(cover + Vec3::X * 0.3) && (4.0..4.8).contains(&cover.distance(from)), "{cover}");
    assert_eq!(queries.cover(from, &[EYE], 3.0), None);
    assert_eq!(queries.cover(from, &[EYE, Vec3::new(0.0, 1.6, -15.0)], 6.0), None);
}

#[test]
fn an_agent_that_keeps_hidden_is_never_seen_where_the_shortest_way_is_in_full_view() {
    for keeps_hidden in [false, true] {
        // A wall with a wide gap before the watcher, and a second wall behind the gap.
        let mut game = Game::yard();
        for side in [-1.0_f32, 1.0] {
            let [near, far] = [4.0 * side, 14.0 * side];
            game.block([near.min(far), 0.0, 3.9], [near.max(far), 3.0, 4.1]);
        }
        game.block([-7.5, 0.0, -0.1], [7.5, 3.0, 0.1]);
        game.spawn((Watcher::default(), Transform::from_translation(EYE.with_y(0.0))));
        let agent = game.walker(NavAgent::default(), ground(-11.0, 2.0), ground(11.0, 2.0));
        if keeps_hidden {
            game.insert(agent, KeepHidden::default());
        }
        let trail = game.trail(agent);
        let seen_count = trail.iter().filter(|&&at| game.navigation().is_in_sight(EYE, at + Vec3::Y * 1.6)).count();
        assert_eq!(seen_count == 0, keeps_hidden, "{seen_count}");
        assert!(length_m(&trail) < 25.5 && game.status(agent) == NavStatus::Arrived, "{}", length_m(&trail));
    }
}
