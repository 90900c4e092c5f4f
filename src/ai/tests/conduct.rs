//! What holds of the whole brain in any fight.

use rayon::prelude::*;

use super::*;
use crate::testing::{Sketch, harbour, scenario};
use crate::world::Team;

fn mirror() -> Scenario {
    let team = "{ count = 4, brain = 'soldier', spawn = 'random', weapons = ['rifle', 'frag_grenade', 'smoke_grenade'], armour = 40 }";
    scenario(&harbour(), &format!("teams.a = {team}\nteams.b = {team}"))
}

#[test]
fn it_does_not_fire_through_a_friend_or_a_civilian() {
    let stage = Sketch::room(40.0).stage();
    let shots = |friend_y_m: u32, civilian_y_m: u32| {
        let text = format!(
            "crowds = [{{ count = 1, activity = 'stand', near = [12, {civilian_y_m}, 0], radius_m = 0.6 }}]
             teams.a.members = [{{ brain = 'soldier', tactics = [], guard_m = 1, spawn = [5, 20, 0], facing_deg = 0 }},
                                {{ brain = 'idle', spawn = [12, {friend_y_m}, 0] }}]
             teams.b = {{ brain = 'idle', spawn = [25, 20, 0] }}"
        );
        let mut shots = 0;
        play(&mut scenario(&stage, &text).start(1), 4.0, |now| shots += u32::from(fires(now, 0)));
        shots
    };
    assert!(shots(5, 35) > 0);
    assert_eq!([shots(20, 35), shots(5, 20)], [0, 0]);
}

/// `--nocapture` prints the rates.
#[test]
fn it_seldom_dithers_bunches_stares_at_a_wall_or_hits_a_friend() {
    let scenario = mirror();
    let tally = |seed| {
        let (mut counts, mut doing) = ([0u32; 6], [const { [(None::<String>, 0), (None, 0)] }; 8]);
        play(&mut scenario.start(seed), 120.0, |now| {
            for id in (0..8).filter(|&id| body(now, id).is_in_play()) {
                let (own, [before, last]) = (body(now, id), &mut doing[id as usize]);
                let tactic = soldier(now, id).tactic().map(str::to_owned);
                if tactic.is_some() && tactic != last.0 {
                    counts[1] += u32::from(tactic == before.0 && now.tick() < last.1 + ticks(1.0));
                    *before = std::mem::replace(last, (tactic.clone(), now.tick()));
                }
                let is_beside = |other: u32| {
                    other != id && body(now, other).is_in_play() && feet(now, other).distance(own.motion.feet) < 0.8
                };
                let is_idle =
                    own.motion.velocity_mps.length() < 0.1 && matches!(tactic.as_deref(), Some("march" | "defend"));
                counts[0] += 1;
                counts[2] += u32::from((0..8).any(is_beside));
                counts[3] += u32::from(
                    is_idle && !now.stage().has_line_of_sight(own.eye(), own.eye() + own.aim.direction() * 1.5),
                );
            }
            for event in now.events() {
                if let Event::Hit { by, target, .. } = *event {
                    counts[4 + usize::from(body(now, by.0).team == body(now, target.0).team)] += 1;
                }
            }
        });
        counts
    };
    let all: Vec<[u32; 6]> = (1..=24).into_par_iter().map(tally).collect();
    let [lived, reversals, bunched, staring, hits, on_friends] =
        std::array::from_fn(|index| all.iter().map(|counts| f64::from(counts[index])).sum::<f64>());
    let rates = [reversals / lived * 3600.0, bunched / lived, staring / lived, on_friends / hits];
    println!(
        "changes of mind undone within 1 s, a minute; shares of time bunched and staring; hits on friends: {rates:.3?}"
    );
    assert!(rates.iter().zip([2.0, 0.06, 0.02, 0.02]).all(|(&rate, most)| rate < most), "{rates:?}");
}

#[test]
fn a_fork_in_a_fight_ends_as_the_original_does_watched_or_not() {
    let scenario = mirror();
    (1..=8).into_par_iter().for_each(|seed| {
        let mut original = scenario.start(seed);
        play(&mut original, 3.0 * seed as f64, |_| {});
        let mut fork = original.fork();
        fork.watch_decisions();
        [&mut original, &mut fork].into_iter().for_each(|simulation| play(simulation, 20.0, |_| {}));
        assert!(original.state_hash() == fork.state_hash() && fork.is_finite(), "seed {seed}");
    });
}

#[test]
fn the_first_team_of_each_built_in_scenario_mostly_wins_it() {
    for name in ["flank", "shoot-and-scoot", "ambush", "patrol", "rescue"] {
        let scenario = built_in(name);
        let is_won = |&seed: &u64| {
            let mut simulation = scenario.start(seed);
            play(&mut simulation, 420.0, |_| {});
            simulation.outcome().is_some_and(|outcome| outcome.winner == Some(Team(0)))
        };
        assert!((1..=6).into_par_iter().filter(is_won).count() >= 3, "{name}");
    }
}

#[test]
fn an_escort_goes_round_a_wall_to_a_captive_who_is_just_behind_it() {
    let stage = Sketch::room(40.0).with([19.9, 0.0, 0.0], [20.1, 30.0, 4.0]).stage();
    let text = "teams.b = { brain = 'idle', spawn = [2, 38, 0] }
         [teams.a]
         brain = 'soldier'
         members = [{ spawn = [19.5, 10, 0] }, { name = 'held', captive = true, weapons = [], spawn = [20.5, 10, 0] }]
         objectives = [{ kind = 'escort', member = 'held', at = [35, 5, 0] }]";
    let scenario = scenario(&stage, text);
    let mut simulation = scenario.start(1);
    play(&mut simulation, 60.0, |_| {});
    assert!(body(&simulation, scenario.body("held").unwrap().0).is_in_play());
}

#[test]
fn a_captive_is_freed_by_a_friend_only_once_its_guard_has_gone() {
    let stage = Sketch::room(40.0).stage();
    let is_freed = |friend_x_m: u32, guard_x_m: u32| {
        let text = format!(
            "teams.b = {{ brain = 'idle', spawn = [{guard_x_m}, 20, 0] }}
             [teams.a]
             brain = 'idle'
             members = [{{ name = 'held', captive = true, spawn = [20, 20, 0] }}, {{ spawn = [{friend_x_m}, 20, 0] }}]
             objectives = [{{ kind = 'escort', member = 'held', at = [2, 2, 0] }}]"
        );
        let scenario = scenario(&stage, &text);
        let mut simulation = scenario.start(1);
        play(&mut simulation, 1.0, |now| assert!(now.outcome().is_none()));
        body(&simulation, scenario.body("held").unwrap().0).is_in_play()
    };
    assert_eq!([is_freed(18, 35), is_freed(18, 25), is_freed(10, 35)], [true, false, false]);
}
