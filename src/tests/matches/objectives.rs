use super::*;
use crate::scenario::{Outcome, Reason};
use crate::world::{Body, BodyId};

/// A yard with a long wall down its middle.
fn yard() -> Sketch {
    Sketch::room(40.0).with([19.0, 0.0, 0.0], [20.0, 32.0, 8.0])
}

fn play(text: &str) -> (Simulation, Outcome) {
    let mut simulation = load(&yard(), text).unwrap().start(1);
    loop {
        simulation.step();
        if let Some(outcome) = simulation.outcome().cloned() {
            return (simulation, outcome);
        }
    }
}

fn ending(text: &str) -> (String, Reason) {
    let (_, outcome) = play(text);
    (outcome.label, outcome.reason)
}

const BLUE: &str = "limits.time_s = 90\n[teams.blue]\nspawn = [3, 3, 0]\n";
const BYSTANDER: &str = "\n[teams.red]\nbrain = 'idle'\nspawn = [35, 3, 0]\n";

#[test]
fn a_baseline_bot_hunts_down_an_enemy_that_it_cannot_see() {
    assert_eq!(
        ending(&format!("{BLUE}objectives = {{ kind = 'eliminate' }}{BYSTANDER}")),
        ("blue".into(), Reason::Objectives)
    );
    assert_eq!(ending(&format!("{BLUE}{BYSTANDER}")), ("blue".into(), Reason::LastStanding));
}

#[test]
fn every_weapon_that_wounds_can_win_a_match() {
    for weapon in ["pistol", "smg", "sniper", "shotgun", "machine_gun", "grenade_launcher"] {
        assert_eq!(ending(&format!("{BLUE}weapons = '{weapon}'{BYSTANDER}")).0, "blue", "{weapon}");
    }
}

#[test]
fn reaching_takes_as_many_as_the_count_says_and_objectives_are_done_in_turn() {
    let (simulation, outcome) = play(&format!(
        "{BLUE}count = 4\nobjectives = [{{ kind = 'reach', at = [3, 36, 0], count = 4 }}, {{ kind = 'reach', at = [35, 3, 0], radius_m = 2, count = 3 }}]"
    ));
    let there =
        simulation.bodies().filter(|(_, body)| body.motion.feet.distance([35.0, 3.0, 0.0].into()) <= 2.0).count();
    assert!(
        outcome.label == "blue"
            && there >= 3
            && simulation.bodies().all(|(_, body)| body.motion.feet.z < 0.01)
            && outcome.ticks > ticks(14.0),
        "{outcome:?}"
    );
}

#[test]
fn holding_counts_only_while_no_enemy_is_there() {
    let hold = format!("{BLUE}brain = 'idle'\nobjectives = {{ kind = 'hold', at = [3, 3, 0], time_s = 10 }}");
    assert_eq!(play(&format!("{hold}{BYSTANDER}")).1.ticks, 600);
    assert_eq!(ending(&format!("{hold}{}", BYSTANDER.replace("35", "4"))), ("timeout".into(), Reason::Time));
}

#[test]
fn an_escort_keeps_near_its_charge_and_fails_if_the_charge_dies() {
    let escort = format!(
        "{BLUE}count = 2\nobjectives = {{ kind = 'escort', member = 'envoy', at = [35, 20, 0] }}\n\
         members = {{ name = 'envoy', weapons = [], gait = 'walk', count = 1 }}"
    );
    let scenario = load(&yard(), &escort).unwrap();
    let mut simulation = scenario.start(1);
    while simulation.outcome().is_none() {
        simulation.step();
        let [charge, guard] = [0, 1].map(|id| simulation.get::<Body>(BodyId(id)).unwrap().motion.feet);
        assert!(charge.distance(guard) < 12.0, "at tick {}", simulation.tick());
    }
    assert_eq!(simulation.outcome().unwrap().label, "blue");
    let mut simulation = scenario.start(1);
    simulation.get_mut::<Body>(BodyId(0)).unwrap().condition.health = 0.0;
    simulation.step();
    assert_eq!(simulation.outcome().unwrap().label, "defeat");
}

#[test]
fn items_are_collected_and_brought_home() {
    let items = "items = { kind = 'objective', name = 'case', at = [[35, 3, 0], [10, 30, 0], [35, 35, 0]] }\n";
    let [kept, delivered] = ["", ", at = [3, 3, 0]"].map(|home| {
        play(&format!("{items}{}objectives = {{ kind = 'collect', item = 'case'{home} }}", BLUE.replace("90", "200")))
    });
    let carried = |simulation: &Simulation| simulation.get::<Body>(BodyId(0)).unwrap().kit.trophies.len();
    assert_eq!((&*kept.1.label, carried(&kept.0), &*delivered.1.label, carried(&delivered.0)), ("blue", 3, "blue", 0));
    assert!(delivered.1.ticks > kept.1.ticks);
}

#[test]
fn respawning_teams_play_to_the_limit_on_kills() {
    let (simulation, outcome) = play(&format!("limits.kills = 3\n{BLUE}{BYSTANDER}respawn_s = 2"));
    let [blue, red] = [0, 1].map(|id| simulation.score(BodyId(id)).unwrap());
    assert_eq!((outcome.reason, blue.kills, red.deaths), (Reason::Kills, 3, 3));
}

#[test]
fn a_defender_can_win_on_time() {
    assert_eq!(
        ending(&format!("limits.winner_on_time = 'red'\n{BLUE}brain = 'sentry'{BYSTANDER}")),
        ("red".into(), Reason::Time)
    );
}

#[test]
fn a_patrol_goes_round_its_route() {
    let stops = [[10.0, 3.0, 0.0], [10.0, 12.0, 0.0], [3.0, 12.0, 0.0]];
    let mut simulation = load(&yard(), &format!("{BLUE}route = {stops:?}")).unwrap().start(1);
    let mut visits = Vec::new();
    for _ in 0..ticks(36.0) {
        simulation.step();
        let feet = simulation.get::<Body>(BodyId(0)).unwrap().motion.feet;
        visits.extend(stops.iter().position(|&stop| feet.distance(stop.into()) < 1.6));
    }
    visits.dedup();
    assert_eq!(visits[..5], [0, 1, 2, 0, 1]);
}

#[test]
fn bots_whose_first_weapon_is_explosive_still_finish_a_fight_at_close_quarters() {
    for weapons in ["['frag_grenade', 'rifle']", "['grenade_launcher', 'pistol']", "'grenade_launcher'"] {
        let (_, outcome) =
            play(&format!("{BLUE}weapons = {weapons}\n[teams.red]\nspawn = [6, 3, 0]\nweapons = {weapons}"));
        assert_ne!(outcome.reason, Reason::Time, "{weapons}");
    }
}

#[test]
fn a_bot_picks_up_what_it_is_short_of() {
    let items = "items = [{ kind = 'weapon', name = 'smg', at = [6, 9, 0] }, { kind = 'armour', at = [9, 16, 0] }]\n";
    let (simulation, outcome) = play(&format!("{items}{BLUE}weapons = []{BYSTANDER}"));
    assert_eq!((&*outcome.label, simulation.get::<Body>(BodyId(0)).unwrap().condition.armour), ("blue", 50.0));
}
