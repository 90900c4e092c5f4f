use proptest::prelude::*;

use super::*;
use crate::testing::seeded;
use crate::world::BodyId;

const FULL: &str = "version = 1
[limits]
time_s = 20
[weapons.carbine]
like = 'rifle'
magazine = 20
[teams.blue]
count = 2
weapons = ['carbine', 'frag_grenade']
ammo = { carbine = 45 }
spawn = [3, 3, 0]
objectives = [{ kind = 'hold', at = '10,10,0', time_s = 5 }]
[[teams.blue.members]]
name = 'scout'
weapons = 'sniper'
[teams.red]
route = [[15, 15, 0], [15, 5, 0]]
[[items]]
kind = 'ammo'
name = 'pistol'
at = [5, 5, 0]
";

fn refusal(source: ScenarioSource) -> String {
    let error = Scenario::load(source).err().unwrap();
    format!("{error}; {}", error.remedy().unwrap_or_default())
}

#[test]
fn members_take_what_they_do_not_say_from_their_team_and_settings_overrule_both() {
    let settings = [
        "teams.blue.members.scout.armour=30",
        "teams.red.gait=run",
        "weapons.carbine.magazine = 25",
        "items.1.amount=9",
    ];
    let scenario =
        Scenario::load(settings.into_iter().fold(source(&Sketch::room(20.0), FULL), ScenarioSource::with_setting))
            .unwrap();
    let simulation = scenario.start(1);
    let [scout, second] = ["scout", "blue-2"].map(|name| simulation.observe(scenario.body(name).unwrap()).unwrap());
    assert_eq!((&*scout.agent.weapons[0].name, scout.agent.condition.armour, scout.game.bodies), ("sniper", 30.0, 4));
    assert_eq!(
        (&*second.agent.weapons[0].name, second.agent.weapons[0].loaded, second.agent.pack[0].quantity),
        ("carbine", 25, 45)
    );
    assert_eq!((&*scout.items[0].name, scout.items[0].quantity), ("9mm", 9));
    assert!(scout.agent.position.distance(second.agent.position) >= 1.2 && simulation.observe(BodyId(4)).is_none());
}

#[test]
fn a_mistake_gets_its_line_and_the_nearest_name() {
    for (right, wrong, expected) in [
        ("time_s = 20", "time = 20", "test.toml:3: unknown key `time`; the nearest is `time_s`"),
        ("[limits]", "[limit]", "test.toml:2: unknown key `limit`; the nearest is `limits`"),
        ("magazine", "magazin", "test.toml:6: unknown key `magazin`; the nearest is `magazine`"),
        ("like = 'rifle'", "", "test.toml:4: unknown weapon `carbine`"),
        ("like = 'rifle'", "like = 'carbine'", "test.toml:5: `like` leads in a circle"),
        ("count = 2", "count = 2.5", "test.toml:8: `count` is 2.5, but must be a whole number"),
        ("count = 2", "count = 300", "test.toml:8: `count` is 300, but must be a number from 0 to 256"),
        ("'frag_grenade'", "“frag_grenade”", "with text in straight quotes"),
        ("count = 2", "count = ", "test.toml:8: "),
        (
            "'frag_grenade'",
            "'frag_granade'",
            "test.toml:9: unknown weapon `frag_granade`; the nearest is `frag_grenade`",
        ),
        ("[3, 3, 0]", "[3, 3]", "test.toml:11: `spawn` is a list, but must be one point"),
        ("[3, 3, 0]", "[3, 3, 30]", "test.toml:11: the point 3,3,30 has no floor"),
        ("'hold'", "'hodl'", "test.toml:12: unknown kind of objective `hodl`; the nearest is `hold`"),
        (", time_s = 5", "", "test.toml:12: the table lacks the key `time_s`"),
        ("'scout'", "'blue-2'", "two members are called `blue-2`"),
        ("teams.red", "teams.draw", "test.toml:16: `draw` cannot be a team's name"),
        ("time_s = 20", "time_s = nan", "test.toml:3: `time_s` is NaN, but must be a number"),
        ("version = 1", "version = 2", "test.toml:1: `version` is newer than 1"),
    ] {
        let message = refusal(source(&Sketch::room(20.0), &FULL.replace(right, wrong)));
        assert!(message.contains(expected), "{message}");
    }
    for (setting, expected) in [
        ("teams.blue.cuont=3", "the option `settings` teams.blue.cuont=3: unknown key `cuont`; the nearest is `count`"),
        ("teams.bleu.count=3", "the nearest is `blue`"),
        ("teams.bleu.ammo={rifle=60}", "the nearest is `blue`"),
        ("items.2.amount=3", "`items` has no element `2`"),
        ("count", "the option `settings` count: this is not KEY=VALUE"),
    ] {
        let message = refusal(source(&Sketch::room(20.0), FULL).with_setting(setting));
        assert!(message.contains(expected), "{message}");
    }
    assert!(refusal(source(&Sketch::room(2.0), "teams.blue.count = 50")).contains("there is no room for `blue-"));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_match() {
    let hash = |text: String| {
        let mut simulation = load(&Sketch::room(20.0), &text).unwrap().start(1);
        run(&mut simulation, 1.0);
        simulation.state_hash()
    };
    for saved in [
        FULL.replace("'rifle'", "' Rifle'"),
        FULL.replace("time_s", "Time-S")
            .replace("count = 2", "count = '2'")
            .replace("'frag_grenade'", "'Frag Grenade'"),
    ] {
        assert_eq!(hash(saved), hash(FULL.to_owned()));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_scenario_runs_or_is_refused_by_name(
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"{}[]'=,.\n 0159-e".to_vec())), 1..3),
    ) {
        let mut bytes = FULL.as_bytes().to_vec();
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        match load(&Sketch::room(20.0), &String::from_utf8(bytes).unwrap()) {
            Ok(scenario) => run(&mut scenario.start(1), 0.5),
            Err(error) => prop_assert!(error.to_string().starts_with("test.toml"), "{}", error),
        }
    }
}

#[test]
fn a_misspelt_team_in_a_difficulty_is_refused() {
    let text = "difficulty = 'hard'\ndifficulties.hard.teams.ornage.armour = 70\nteams = { blue = {}, orange = {} }";
    let told = refusal(source(&Sketch::room(20.0), text));
    assert!(told.contains("ornage") && told.contains("`orange`"), "{told}");
}

#[test]
fn a_built_in_weapon_can_be_made_like_another() {
    let simulation = load(&Sketch::room(20.0), "weapons.rifle.like = 'sniper'\nteams.a = {}").unwrap().start(1);
    let held = simulation.bodies().next().unwrap().1.kit.held().unwrap().weapon.clone();
    let sniper = crate::combat::Armoury::built_in().get("sniper", "").unwrap();
    assert_eq!((held.damage, held.magazine), (sniper.damage, sniper.magazine));
}

#[test]
fn neither_of_two_equal_teams_always_chooses_its_spawn_or_looks_first() {
    let scenario = load(&Sketch::room(60.0), "teams = { a.spawn = 'random', b.spawn = 'random' }").unwrap();
    let starts: Vec<_> = (0..400).map(|seed| scenario.start(seed)).collect();
    let off_centre_m = |body: &crate::world::Body| body.motion.feet.distance(glam::DVec3::new(30.0, 30.0, 0.0));
    let is_first_further = |it: &&Simulation| it.bodies().map(|(_, body)| off_centre_m(body)).is_sorted();
    let looks_first = |it: &&Simulation| {
        let clock = *it.world.resource::<crate::world::Clock>();
        let first_tick = |id| (0..).find(|&tick| crate::world::Clock { tick, ..clock }.is_due(BodyId(id), 600));
        first_tick(0) < first_tick(1)
    };
    for count in [starts.iter().filter(is_first_further).count(), starts.iter().filter(looks_first).count()] {
        assert!((170..230).contains(&count), "{count}");
    }
}
