//! Agents among each other.

use super::*;

/// The least gap between any two of the agents' circles.
fn least_gap_m(game: &Game, agents: &[Entity]) -> f32 {
    let radius_m = |it: Entity| game.0.world().get::<NavAgent>(it).unwrap().profile.radius_m as f32;
    let pairs = agents.iter().enumerate().flat_map(|(index, a)| agents[..index].iter().map(move |b| (*a, *b)));
    pairs.map(|(a, b)| game.at(a).distance(game.at(b)) - radius_m(a) - radius_m(b)).fold(f32::MAX, f32::min)
}

#[test]
fn two_crowds_take_turns_at_one_door_and_all_get_through() {
    let mut game = Game::walled(&[(0.0, 1.1)]);
    let place = |index: u16| {
        ground((6.0 + f32::from(index / 10)) * [1.0, -1.0][usize::from(index % 2)], f32::from(index % 10) - 5.0)
    };
    let goal = |index| place(index) * Vec3::new(-2.0, 1.0, 1.5);
    let agents: Vec<Entity> =
        (0..30).map(|index| game.walker(NavAgent::default(), place(index), goal(index))).collect();
    game.run(&agents, 60.0, |game| assert!(least_gap_m(game, &agents) > -0.1));
    assert!((0..).zip(&agents).all(|(index, &agent)| game.at(agent).distance(goal(index)) < 2.6));
}

#[test]
fn agents_of_three_sizes_swap_places_across_a_circle_without_touching() {
    let mut game = Game::yard();
    let start = |index: u16| Quat::from_rotation_y(f32::from(index) * std::f32::consts::TAU / 12.0) * Vec3::X * 14.0;
    let agent = |index: u16| NavAgent::new([0.15, 0.3, 1.0][usize::from(index % 3)], 1.7);
    let agents: Vec<Entity> = (0..12).map(|index| game.walker(agent(index), start(index), -start(index))).collect();
    game.run(&agents, 30.0, |game| assert!(least_gap_m(game, &agents) > -0.1));
    assert!((0..).zip(&agents).all(|(index, &agent)| game.at(agent).distance(-start(index)) < 0.3));
}

#[test]
fn twenty_who_share_a_target_settle_round_it() {
    let mut game = Game::yard();
    let agents: Vec<Entity> = (0..20_u16)
        .map(|index| game.walker(NavAgent::default(), ground(-12.0, f32::from(index) - 10.0), Vec3::ZERO))
        .collect();
    game.run(&agents, 30.0, |_| {});
    assert!(agents.iter().all(|&agent| game.at(agent).length() < 3.5));
}

#[test]
fn an_idle_agent_steps_out_of_a_doorway() {
    let mut game = Game::walled(&[(0.0, 1.0)]);
    game.spawn(NavWalker);
    let agent = game.walker(NavAgent::default(), ground(-6.0, 0.0), ground(6.0, 0.0));
    game.run(&[agent], 15.0, |_| {});
    assert!(game.at(agent).distance(ground(6.0, 0.0)) < 0.2);
}
