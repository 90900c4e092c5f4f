//! The runner brain: planning again as the danger moves, following a given path, and returning fire.

use defilade_nav::agent::stance::Posture;

use super::{load, run};
use crate::ai::Journal;
use crate::testing::{Sketch, prism};
use crate::world::{Body, BodyId};

const RUNNER: &str = "[teams.blue]\nbrain = 'runner'\nspawn = [2, 10, 0]\nroute = [[38, 10, 0]]\n";

#[test]
fn an_optimal_runner_keeps_off_a_patrols_beat_where_a_grid_runner_knows_only_its_start() {
    // Two lanes go round a block. The patrol starts off the north one, and its beat is the south.
    let sketch = Sketch::room(40.0)
        .with([4.0, 4.0, 0.0], [19.0, 36.0, 8.0])
        .with([21.0, 4.0, 0.0], [36.0, 36.0, 8.0])
        .with([19.0, 4.0, 0.0], [21.0, 16.0, 8.0]);
    let patrol = "[teams.red]\nspawn = [20, 18, 0]\nroute = [[8, 2, 0], [32, 2, 0]]\n";
    for (planner, goes_north) in [("grid", false), ("optimal", true)] {
        let mut simulation = load(&sketch, &format!("{RUNNER}planner = '{planner}'\n{patrol}")).unwrap().start(1);
        run(&mut simulation, 1.5);
        assert_eq!(simulation.get::<Body>(BodyId(0)).unwrap().motion.feet.y > 10.0, goes_north, "{planner}");
    }
}

#[test]
fn an_optimal_runner_plans_again_when_it_sees_an_enemy_move_and_not_otherwise() {
    for (enemy, moves) in [("brain = 'idle'", false), ("brain = 'runner'\nroute = [[38, 30, 0]]", true)] {
        let text =
            format!("{RUNNER}planner = 'optimal'\nfield_of_view_deg = 360\n[teams.red]\nspawn = [10, 30, 0]\n{enemy}");
        let mut simulation = load(&Sketch::room(40.0), &text).unwrap().start(1);
        simulation.watch_decisions();
        run(&mut simulation, 12.0);
        let decisions = &simulation.world.resource::<Journal>().entries;
        assert_eq!(decisions.iter().any(|(_, id, it)| id.0 == 0 && it.reason == "an enemy has moved"), moves);
        assert!(simulation.get::<Body>(BodyId(0)).unwrap().motion.feet.x > 37.5);
    }
}

#[test]
fn a_runner_follows_its_path_and_crouches_where_it_says() {
    let text = format!("{RUNNER}path = [[2, 20, 0], [12, 20, 0]]\ncrouch_to = [2]");
    let mut simulation = load(&Sketch::room(40.0), &text).unwrap().start(1);
    let seen = [1.0, 4.0, 12.0].map(|seconds| {
        run(&mut simulation, seconds);
        let body = simulation.get::<Body>(BodyId(0)).unwrap();
        (body.motion.feet.x < 2.1, body.motion.feet.y > 19.9, body.stance.posture)
    });
    assert_eq!(seen, [(true, false, Posture::Stand), (false, true, Posture::Kneel), (false, false, Posture::Stand)]);
}

#[test]
fn a_runner_fires_only_if_it_is_told_to_and_still_arrives() {
    for returns_fire in [false, true] {
        let text = format!("{RUNNER}returns_fire = {returns_fire}\n[teams.red]\nbrain = 'idle'\nspawn = [34, 12, 0]");
        let mut simulation = load(&Sketch::room(40.0), &text).unwrap().start(1);
        run(&mut simulation, 20.0);
        assert_eq!(simulation.score(BodyId(0)).unwrap().hits > 0, returns_fire);
        assert!(simulation.get::<Body>(BodyId(0)).unwrap().motion.feet.x > 37.5);
    }
}

#[test]
fn a_path_that_cannot_be_walked_is_refused() {
    let walled = Sketch::room(40.0).with([0.0, 30.0, 0.0], [40.0, 31.0, 8.0]);
    let error = load(&walled, &format!("{RUNNER}path = [[2, 20, 0], [2, 35, 0]]")).err().unwrap();
    assert!(error.to_string().starts_with("test.toml:5") && error.to_string().contains("point 1"), "{error}");
    let ledge = Sketch::room(40.0).with([0.0, 30.0, 0.0], [4.0, 34.0, 2.5]);
    let error = load(&ledge, &format!("{RUNNER}path = [[2, 32, 2.5]]")).err().unwrap();
    assert!(error.to_string().contains("begins where no way leads"), "{error}");
}

#[test]
fn runners_in_company_walk_up_a_strip_that_is_too_steep_to_stand_on() {
    let outline = [[20.0, 0.0], [20.5, 0.0], [20.5, 40.0], [20.0, 40.0]];
    let windscreen = prism(&outline, -1.0, |x, _| 1.1 * (x - 20.0), "concrete");
    let sketch = Sketch::room(40.0).with_brush(windscreen).with([20.5, 0.0, 0.0], [40.0, 40.0, 0.55]);
    let text = "teams.blue = { count = 3, brain = 'runner', spawn = [12, 10, 0], route = [[30, 10, 0.55]] }";
    let mut simulation = load(&sketch, text).unwrap().start(1);
    run(&mut simulation, 6.0);
    assert!((0..3).all(|id| simulation.get::<Body>(BodyId(id)).unwrap().motion.feet.x > 26.0));
}

#[test]
fn a_runner_in_company_gets_past_a_prisoner_who_stands_by_the_wall() {
    // From a few steps away, and from where it is already wedged.
    for y in [7.0, 10.0] {
        let runner = format!("{{ brain = 'runner', spawn = [0.31, {y}, 0], route = [[1, 38, 0]] }}");
        let text = format!(
            "teams.blue.members = [{runner}, {{ brain = 'idle', spawn = [3, 8, 0] }}]
            teams.red.members = [{{ captive = true, spawn = [0.82, 10.22, 0] }}, {{ brain = 'idle', spawn = [30, 5, 0] }}]"
        );
        let mut simulation = load(&Sketch::room(40.0), &text).unwrap().start(1);
        run(&mut simulation, 15.0);
        assert!(simulation.get::<Body>(BodyId(0)).unwrap().motion.feet.y > 37.0, "{y}");
    }
}
