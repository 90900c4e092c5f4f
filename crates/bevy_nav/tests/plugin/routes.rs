//! One agent on its way.

use super::*;

#[test]
fn following_the_desired_velocity_leads_through_the_gap_by_nearly_the_shortest_way() {
    let mut game = Game::walled(&[(8.0, 2.0)]);
    let goal = ground(10.0, 0.0);
    let agent = game.spawn((NavAgent::default(), Transform::from_xyz(-10.0, 0.0, 0.0), NavTarget::Point(goal)));
    game.0.add_systems(Update, |mut agents: Query<(&mut Transform, &DesiredVelocity)>, time: Res<Time>| {
        agents.iter_mut().for_each(|(mut transform, velocity)| transform.translation += **velocity * time.delta_secs());
    });
    let trail = game.trail(agent);
    let shortest_m = 2.0 * ops::hypot(9.5, 7.3) + 1.0;
    assert!((length_m(&trail) / shortest_m - 1.0).abs() < 0.03, "{}", length_m(&trail));
    assert!((7.25..8.75).contains(&crossing_z(&trail)));
    assert!(game.at(agent).distance(goal) < 0.2 && game.status(agent) == NavStatus::Arrived);
}

#[test]
fn each_size_of_agent_takes_the_nearest_gap_that_it_fits() {
    for (radius_m, gap_z) in [(0.1, 0.0), (0.3, 5.0), (1.0, 12.0)] {
        let mut game = Game::walled(&[(0.0, 0.5), (5.0, 1.2), (12.0, 3.0)]);
        game.spawn((NavAgent::default(), Transform::from_xyz(15.0, 0.0, -15.0)));
        let agent = game.walker(NavAgent::new(radius_m, 1.7), ground(-8.0, 0.0), ground(8.0, 0.0));
        assert!((crossing_z(&game.trail(agent)) - gap_z).abs() < 0.6, "{radius_m}");
    }
}

#[test]
fn a_cost_on_a_material_or_a_volume_turns_only_the_agents_that_have_it() {
    for is_volume in [false, true] {
        let mut game = Game::yard();
        if is_volume {
            game.spawn(NavVolume { name: "Mud".into(), size: Vec3::new(6.0, 2.0, 6.0) });
        } else {
            let mud = game.block([-3.0, 0.0, -3.0], [3.0, 0.05, 3.0]);
            game.insert(mud, NavMaterial("Mud".into()));
        }
        for (costs, is_in_mud) in [(vec![("mud".into(), 10.0)], false), (Vec::new(), true)] {
            let agent = game.walker(NavAgent { costs, ..default() }, ground(-10.0, 0.5), ground(10.0, 0.5));
            assert_eq!(game.trail(agent).iter().any(|at| at.xz().abs().max_element() < 2.7), is_in_mud);
            game.0.world_mut().despawn(agent);
        }
    }
}

#[derive(Resource, Default)]
struct Log(Vec<String>);

#[test]
fn an_agent_reports_each_link_in_order_and_then_its_arrival() {
    let mut game = Game::yard();
    game.block([0.0, 0.0, -3.0], [5.0, 1.2, 3.0]);
    game.block([30.0, 4.0, -3.0], [36.0, 5.0, 3.0]);
    let zip_line = game.spawn((NavLink::to(Vec3::new(28.0, 3.8, 0.0)), Transform::from_xyz(4.0, 1.2, 0.0)));
    game.0.init_resource::<Log>();
    game.0.add_observer(move |it: On<LinkReached>, mut log: ResMut<Log>| {
        log.0.push(format!("{:?} to {:.1} m, {}", it.action, it.to.y, it.link == Some(zip_line)));
    });
    game.0.add_observer(|it: On<LinkFinished>, mut log: ResMut<Log>| log.0.push(it.is_across.to_string()));
    game.0.add_observer(|_: On<Arrived>, mut log: ResMut<Log>| log.0.push("arrived".into()));
    let goal = Vec3::new(35.0, 5.0, 2.0);
    let agent = game.walker(NavAgent { profile: AgentProfile::HUMAN, ..default() }, ground(-8.0, 0.0), goal);
    game.trail(agent);
    let log = &game.0.world().resource::<Log>().0;
    assert_eq!(log, &["Jump to 1.2 m, false", "true", "Link to 5.0 m, true", "true", "arrived"]);
    assert!(game.at(agent).distance(goal) < 0.2);
}

#[test]
fn an_arrival_is_told_once_and_only_at_the_present_target() {
    let mut game = Game::yard();
    game.block([0.0, 0.0, -3.0], [5.0, 1.2, 3.0]);
    let agent = game.walker(
        NavAgent { profile: AgentProfile::HUMAN, ..default() },
        ground(-4.0, 0.0),
        Vec3::new(0.05, 1.2, 0.0),
    );
    game.0.init_resource::<Log>();
    game.0.add_observer(|_: On<LinkReached>, mut target: Single<&mut NavTarget>| {
        **target = NavTarget::Point(ground(-9.0, 0.0))
    });
    game.0.add_observer(|_: On<Arrived>, at: Single<&Transform, With<NavAgent>>, mut log: ResMut<Log>| {
        log.0.push(format!("{:.0}", at.translation.x));
    });
    game.trail(agent);
    game.block([10.0, 0.0, 10.0], [11.0, 1.0, 11.0]);
    for _ in 0..200 {
        game.frame();
        assert_eq!(game.status(agent), NavStatus::Arrived);
    }
    assert_eq!(game.0.world().resource::<Log>().0, ["-9"]);
}

#[test]
fn a_target_under_an_obstacle_is_not_arrived_at() {
    let mut game = Game::yard();
    game.spawn(NavObstacle::cuboid(Vec3::splat(4.0)));
    let agent = game.walker(NavAgent::default(), ground(-9.0, 0.0), ground(-0.5, 0.0));
    game.trail(agent);
    assert!(game.status(agent) == NavStatus::Blocked && (game.at(agent).x + 2.4).abs() < 0.2);
}

#[test]
fn a_query_has_no_answer_until_its_costs_are_built() {
    let mut game = Game::yard();
    game.spawn(NavVolume { name: "fire".into(), size: Vec3::splat(6.0) });
    game.queries();
    let wary = NavAgent { costs: vec![("Fire".into(), f32::INFINITY)], ..default() };
    assert!(game.navigation().for_agent(&wary).is_none());
    game.0.world_mut().resource_mut::<Navigation>().prepare(&wary).unwrap();
    game.frame();
    let path = game.navigation().for_agent(&wary).unwrap().path(ground(-7.0, 0.0), ground(7.0, 0.0)).unwrap();
    assert!((path.length_m - 16.0).abs() < 0.1, "{}", path.length_m);
}

#[test]
fn an_agent_crouches_only_under_the_low_part_of_its_way() {
    let mut game = Game::walled(&[(0.0, 2.0)]);
    game.block([-1.0, 1.3, -1.0], [1.0, 3.0, 1.0]);
    let agent =
        game.walker(NavAgent { profile: AgentProfile::HUMAN, ..default() }, ground(-8.0, 3.0), ground(8.0, 3.0));
    game.run(&[agent], 30.0, |game| {
        let (off_m, is_crouching) = (game.at(agent).x.abs(), game.status(agent) == NavStatus::Crouching);
        assert!(if is_crouching { off_m < 1.8 } else { off_m > 1.1 }, "{off_m}");
    });
    assert_eq!(game.status(agent), NavStatus::Arrived);
}

#[test]
fn a_walker_crosses_a_strip_that_is_too_steep_to_stand_on() {
    let (mut game, rise) = (Game::yard(), Vec2::new(0.5, 0.55));
    game.block([rise.x, 0.0, -20.0], [20.0, rise.y, 20.0]);
    let slab = Transform::from_translation((rise / 2.0 - rise.normalize().perp() * 0.1).extend(0.0));
    let slab = slab.with_rotation(Quat::from_rotation_z(rise.to_angle()));
    game.spawn((NavLevel, NavTriangles::cuboid(Vec3::new(rise.length(), 0.2, 40.0)), slab));
    let goal = Vec3::new(6.0, rise.y, 0.0);
    let agent = game.walker(NavAgent { profile: AgentProfile::HUMAN, ..default() }, ground(-6.0, 0.0), goal);
    game.run(&[agent], 10.0, |game| assert!(!matches!(game.status(agent), NavStatus::OnLink(_))));
    assert!(game.at(agent).distance(goal) < 0.2, "{}", game.at(agent));
}

#[test]
fn an_obstacle_in_the_only_gap_blocks_an_agent_until_it_moves_away() {
    let mut game = Game::walled(&[(0.0, 2.0)]);
    let cart = game.spawn((NavObstacle::cylinder(1.0, 2.0), Transform::from_xyz(0.0, 1.0, 9.0)));
    let agent = game.walker(NavAgent::default(), ground(-10.0, 0.0), ground(10.0, 0.0));
    (0..60).for_each(|_| game.frame());
    game.insert(cart, Transform::from_xyz(0.0, 1.0, 0.0));
    assert!(game.trail(agent).iter().all(|at| at.x < 0.0 && at.length() > 1.25));
    assert_eq!(game.status(agent), NavStatus::Blocked);

    game.insert(cart, Transform::from_xyz(0.0, 1.0, 9.0));
    (0..150).for_each(|_| game.frame());
    game.trail(agent);
    assert!(game.at(agent).distance(ground(10.0, 0.0)) < 0.2);
}

#[test]
fn an_agent_catches_an_entity_that_moves() {
    let mut game = Game::walled(&[(-5.0, 2.0)]);
    let prey = game.spawn(Transform::from_xyz(5.0, 1.0, -10.0));
    let agent = game.walker(NavAgent::default(), ground(-10.0, 0.0), Vec3::ZERO);
    game.insert(agent, NavTarget::Entity(prey));
    game.run(&[agent], 30.0, |game| {
        game.insert(
            prey,
            Transform::from_translation(game.at(prey).move_towards(Vec3::new(5.0, 1.0, 10.0), 2.0 * FRAME_S)),
        );
    });
    assert!(game.at(agent).xz().distance(game.at(prey).xz()) < 0.5);
}

#[test]
fn nonsense_leaves_an_agent_standing() {
    let mut game = Game::yard();
    let gone = game.spawn(());
    game.0.world_mut().despawn(gone);
    let agents = [
        (game.walker(NavAgent::default(), ground(1.0, 0.0), Vec3::NAN), NavStatus::Blocked),
        (game.walker(NavAgent::new(f32::NAN, 1.0), ground(5.0, 0.0), Vec3::ZERO), NavStatus::Waiting),
        (game.walker(NavAgent::default(), ground(500.0, 0.0), Vec3::ZERO), NavStatus::OffNavMesh),
        (game.walker(NavAgent::default(), Vec3::INFINITY, Vec3::ZERO), NavStatus::Waiting),
        (game.spawn((NavWalker, NavTarget::Entity(gone))), NavStatus::Idle),
    ];
    (0..10).for_each(|_| game.frame());
    for (agent, status) in agents {
        assert_eq!((game.status(agent), game.0.world().get(agent)), (status, Some(&DesiredVelocity::default())));
    }
}
