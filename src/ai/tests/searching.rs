//! The occupancy map, and what soldiers do with it: searching, clearing, opening corners and keeping out of sight.

use std::sync::Arc;

use defilade_nav::mesh::Sampler;
use defilade_nav::random;
use rayon::prelude::*;

use super::*;
use crate::ai::squad::RadioNet;
use crate::control::Input;
use crate::planning::Stage;
use crate::testing::{Sketch, harbour, scenario};
use crate::world::{Command, Medium, Percepts, Speech, Team, Trigger};

/// A roofed house of two rooms. The first has a door to the yard, and the second only one from the first.
pub fn house() -> Arc<Stage> {
    let wall = |sketch: Sketch, [x0, y0, x1, y1]: [f64; 4]| sketch.with([x0, y0, 0.0], [x1, y1, 3.0]);
    let mut sketch = [[14.0, 12.0, 26.3, 12.3], [14.0, 19.0, 26.3, 19.3], [26.0, 12.3, 26.3, 19.0]]
        .into_iter()
        .fold(Sketch::room(32.0), wall)
        .with([14.0, 12.0, 3.0], [26.3, 19.3, 3.3]);
    for x in [14.0, 20.0] {
        sketch = [[x, 12.3, x + 0.3, 15.0], [x, 16.2, x + 0.3, 19.0]].into_iter().fold(sketch, wall);
        sketch = sketch.with([x, 15.0, 2.2], [x + 0.3, 16.2, 3.0]);
    }
    sketch.stage()
}

pub fn corners() -> Vec<[f64; 2]> {
    [14.8, 19.5, 20.8, 25.5].into_iter().flat_map(|x| [[x, 12.8], [x, 18.5]]).collect()
}

fn is_won(scenario: &Scenario, seed: u64, max_s: f64) -> bool {
    let mut simulation = scenario.start(seed);
    play(&mut simulation, max_s, |_| {});
    simulation.outcome().is_some_and(|outcome| outcome.winner == Some(Team(0)))
}

#[test]
fn the_cells_cover_the_ground_and_are_linked_as_its_areas_are() {
    let stage = harbour();
    let (nav, graph, mut rng) = (&stage.nav, stage.tactical_graph(), random::stream(1, "test", [0, 0]));
    let area_m2: f64 = graph.cells().iter().map(|cell| f64::from(cell.area_m2)).sum();
    assert!((area_m2 / nav.ground_m2() - 1.0).abs() < 1e-4, "{area_m2}");
    let ground = Sampler::new(nav, nav.largest_component());
    let reached: Vec<u32> =
        graph.outwards(graph.cell_at(ground.draw(&mut rng)).unwrap()).map(|(cell, _)| cell).collect();
    for place in (0..500).map(|_| ground.draw(&mut rng)) {
        let cell = graph.cell_at(place).unwrap();
        assert!(graph.cell(cell).place.feet.distance(place.feet) < 3.0 && reached.contains(&cell), "{place:?}");
        assert!(graph.around(place.feet, 0.1).any(|near| near == cell));
    }
}

#[test]
fn the_baked_sight_holds_the_cells_that_a_raycast_sees() {
    use defilade_nav::agent::stance::Posture;
    let stage = harbour();
    let (graph, mut rng) = (stage.tactical_graph(), random::stream(2, "test", [0, 0]));
    let ground = Sampler::new(&stage.nav, stage.nav.largest_component());
    for posture in [Posture::Stand, Posture::Kneel, Posture::Prone].repeat(5) {
        let place = ground.draw(&mut rng);
        let (row, feet) =
            (stage.seen_from(place, posture).unwrap(), graph.cell(graph.cell_at(place).unwrap()).place.feet);
        for (number, cell) in (0..).zip(graph.cells()) {
            let (eye, chest) = (defilade_nav::agent::body::eye(feet), crate::planning::chest(cell.place.feet, posture));
            let is_seen = cell.place.feet.distance(feet) < 45.0 && stage.has_line_of_sight(eye, chest);
            assert_eq!(row.contains(number), is_seen, "{feet} to {chest}");
        }
    }
}

/// What the squad says after an order to clear the house, and whether the enemy is then alive.
fn reports(enemy: [f64; 2], more: &str) -> (Vec<String>, bool) {
    let text = format!(
        "{more}
         teams.a = {{ count = 3, brain = 'soldier', tactics = 'cover', briefing = 'nothing', spawn = [4, 4, 0] }}
         teams.b = {{ brain = 'idle', posture = 'kneel', spawn = [{}, {}, 0] }}",
        enemy[0], enemy[1]
    );
    let stage = house();
    let (mut simulation, mut said) = (scenario(&stage, &text).start(1), Vec::new());
    let say = Some(Speech { phrase: "all clear 20,15,0".into(), to: None, medium: Medium::Radio });
    simulation.apply(Input::Command(BodyId(0), Command { say, ..Command::default() }));
    simulation.step();
    simulation.apply(Input::Command(BodyId(0), Command::default()));
    play(&mut simulation, 90.0, |now| {
        let heard = now.get::<Percepts>(BodyId(0)).unwrap().messages.iter().map(|it| it.phrase.to_string());
        said.extend(heard.filter(|phrase| phrase.starts_with("building") || phrase.starts_with("cannot")));
        if said.iter().any(|phrase| phrase == "building clear") {
            let map = &now.world.resource::<RadioNet>().occupancy[&0];
            let mut left = (0..).zip(stage.tactical_graph().cells()).filter(|&(number, _)| map.is_unsearched(number));
            assert!(left.all(|(_, cell)| stage.building_of(cell.place.area).is_none()), "a cell was given up");
        }
    });
    said.dedup();
    (said, body(&simulation, 3).is_alive())
}

#[test]
fn a_building_is_called_clear_only_when_it_is() {
    corners().into_par_iter().for_each(|corner| assert_eq!(reports(corner, ""), (vec![], false), "{corner:?}"));
    assert_eq!(reports([30.0, 21.0], ""), (vec!["building clear".to_owned()], true));
    let barred = "obstacles = [{ kind = 'barricade', at = [[19.6, 12.7, 0], [19.6, 18.6, 0]] }]";
    assert_eq!(reports([20.8, 12.8], barred), (vec!["cannot reach every room".to_owned()], true));
}

#[test]
fn searchers_find_one_who_hides_sooner_than_those_who_roam() {
    let found = |tactics: &str| {
        let text = format!(
            "teams.a = {{ count = 4, brain = 'soldier', tactics = {tactics}, briefing = 'nothing' }}
             teams.b = {{ brain = 'idle', posture = 'kneel', spawn = 'random' }}"
        );
        let scenario = scenario(&harbour(), &text);
        (1..=20).into_par_iter().filter(|&seed| is_won(&scenario, seed, 150.0)).count()
    };
    let [searching, roaming] = ["'search'", "[]"].map(found);
    assert!(searching >= 17 && searching >= roaming + 4, "{searching} and {roaming} of 20");
}

#[test]
fn one_who_opens_corners_mostly_beats_a_guard_who_waits_in_one() {
    let stage = house();
    let wins = |tactics: &str| {
        let is_taken = |&[x, y]: &[f64; 2]| {
            let text = format!(
                "teams.a = {{ brain = 'soldier', tactics = {tactics}, spawn = [4, 4, 0] }}
                 teams.b = {{ brain = 'soldier', tactics = [], guard_m = 1, briefing = 'nothing', spawn = [{x}, {y}, 0] }}"
            );
            let scenario = scenario(&stage, &text);
            (1..=4).filter(|&seed| is_won(&scenario, seed, 120.0)).count()
        };
        corners().par_iter().map(is_taken).sum::<usize>()
    };
    let [careful, rushing] = ["'search'", "[]"].map(wins);
    assert!(careful > 16 && careful >= rushing + 8, "{careful} and {rushing} of 32");
}

#[test]
fn a_soldier_on_an_errand_goes_round_the_view_of_an_enemy_that_it_knows_of() {
    let stage = Sketch::room(60.0).with([8.0, 14.0, 0.0], [52.0, 14.4, 4.0]);
    let stage =
        [8.0, 51.6].into_iter().fold(stage, |sketch, x| sketch.with([x, 17.0, 0.0], [x + 0.4, 60.0, 4.0])).stage();
    let is_seen = |briefing: &str| {
        let text = format!(
            "teams.b = {{ brain = 'idle', spawn = [30, 30, 0] }}
             [teams.a]
             brain = 'soldier'
             briefing = '{briefing}'
             spawn = [4, 16, 0]
             objectives = [{{ kind = 'reach', at = [56, 16, 0] }}]"
        );
        let (mut simulation, mut is_seen) = (scenario(&stage, &text).start(1), false);
        play(&mut simulation, 40.0, |now| is_seen |= (10.0..50.0).contains(&feet(now, 1).x) && feet(now, 1).y > 14.4);
        is_seen
    };
    assert_eq!(["everything", "nothing"].map(is_seen), [false, true]);
}

#[test]
fn a_shot_that_is_heard_raises_the_belief_where_it_came_from() {
    let stage = Sketch::room(60.0).with([20.0, 0.0, 0.0], [20.4, 55.0, 4.0]).stage();
    let text = "teams.a = { brain = 'soldier', tactics = 'search', briefing = 'nothing', spawn = [10, 10, 0] }
        teams.b = { brain = 'idle', spawn = [30, 10, 0], facing_deg = 0 }";
    let share_by_the_enemy = |trigger| {
        let mut simulation = scenario(&stage, text).start(1);
        play(&mut simulation, 1.0, |_| {});
        simulation.apply(Input::Command(BodyId(1), Command { trigger, ..Command::default() }));
        play(&mut simulation, 1.0, |_| {});
        let map = &simulation.world.resource::<crate::ai::squad::RadioNet>().occupancy[&0];
        stage.tactical_graph().around(feet(&simulation, 1), 4.0).map(|cell| map.share(cell)).sum::<f64>()
    };
    let [heard, silent] = [Trigger::Normal, Trigger::Off].map(share_by_the_enemy);
    assert!(heard > 5.0 * silent && silent > 0.0, "{heard} and {silent}");
}

#[test]
fn one_who_must_cross_an_enemys_view_sprints_there_and_nowhere_else() {
    let stage =
        Sketch::room(60.0).with([0.0, 12.0, 0.0], [26.0, 12.4, 3.0]).with([30.0, 12.0, 0.0], [60.0, 12.4, 3.0]).stage();
    let text = "teams.b = { brain = 'idle', spawn = [28, 45, 0] }
        [teams.a]
        brain = 'soldier'
        tactics = 'dodge'
        briefing = 'everything'
        spawn = [5, 10, 0]
        objectives = [{ kind = 'reach', at = [55, 10, 0] }]";
    let mut sprinted_at = Vec::new();
    play(&mut scenario(&stage, text).start(1), 30.0, |now| {
        let is_sprinting = body(now, 1).motion.velocity_mps.length() > defilade_nav::agent::body::RUN_MPS + 0.5;
        sprinted_at.extend(is_sprinting.then(|| feet(now, 1).x));
    });
    assert!(!sprinted_at.is_empty() && sprinted_at.iter().all(|x_m| (20.0..38.0).contains(x_m)), "{sprinted_at:?}");
}

#[test]
fn holders_look_for_a_hidden_enemy_who_contests_their_circle() {
    let closet = [[[24.0, 24.0], [24.2, 28.0]], [[24.0, 24.0], [28.0, 24.2]], [[27.8, 24.0], [28.0, 28.0]]];
    let stage =
        closet.iter().fold(Sketch::room(40.0), |it, [[a, b], [c, d]]| it.with([*a, *b, 0.0], [*c, *d, 3.0])).stage();
    let text = "limits.time_s = 120
        teams.b.members = [{ brain = 'idle', spawn = [18, 18, 0] }, { brain = 'idle', spawn = [26, 25, 0] }]
        [teams.a]
        count = 2
        brain = 'soldier'
        briefing = 'nothing'
        spawn = [5, 5, 0]
        facing_deg = 45
        objectives = [{ kind = 'hold', at = [20, 20, 0], radius_m = 10, time_s = 20 }]";
    let mut simulation = scenario(&stage, text).start(1);
    play(&mut simulation, 120.0, |_| {});
    assert_eq!(simulation.outcome().map(|it| &*it.label), Some("a"));
}

#[test]
fn one_with_no_weapon_hides_from_an_enemy_instead_of_facing_it() {
    let stage = Sketch::room(40.0).with([8.0, 22.0, 0.0], [8.4, 26.0, 3.0]).stage();
    let text = "teams.a = { brain = 'soldier', tactics = 'retreat', weapons = [], spawn = [16, 20, 0], facing_deg = 0 }
        teams.b = { brain = 'idle', spawn = [30, 20, 0] }";
    let (mut simulation, mut has_hidden) = (scenario(&stage, text).start(1), false);
    play(&mut simulation, 8.0, |now| {
        assert_ne!(soldier(now, 0).tactic(), Some("assault"));
        has_hidden |= !stage.has_line_of_sight(body(now, 1).eye(), body(now, 0).eye());
    });
    assert!(has_hidden);
}
