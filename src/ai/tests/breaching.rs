//! Entering rooms: grenades first, and none that kills where a bystander may be.

use rayon::prelude::*;

use super::searching::{corners, house};
use super::*;
use crate::testing::scenario;
use crate::world::Team;

const SEEDS: u64 = 40;

#[derive(Default)]
struct Assault {
    is_won: bool,
    deaths: usize,
    blasts: usize,
    was_guard_stunned: bool,
    was_attacker_stunned: bool,
    /// The most attackers who were at their places by one door at once.
    party: usize,
}

fn share(assaults: &[Assault], is_counted: impl Fn(&Assault) -> bool) -> f64 {
    assaults.iter().filter(|it| is_counted(it)).count() as f64 / assaults.len() as f64
}

fn is_in_house(point: DVec3) -> bool {
    (14.3..26.0).contains(&point.x) && (12.3..19.0).contains(&point.y)
}

/// Three take the house from a guard in each corner in turn, with each of several seeds.
fn assaults(weapons: &str, more: &str) -> Vec<Assault> {
    let stage = house();
    let assault = |(seed, [x, y]): (u64, [f64; 2])| {
        let text = format!(
            "{more}
             teams.a = {{ count = 3, brain = 'soldier', weapons = [{weapons}], briefing = 'nothing', spawn = [9, 9, 0] }}
             teams.b = {{ brain = 'soldier', tactics = [], guard_m = 1, briefing = 'nothing', spawn = [{x}, {y}, 0] }}"
        );
        let (mut simulation, mut found) = (scenario(&stage, &text).start(seed), Assault::default());
        play(&mut simulation, 150.0, |now| {
            found.blasts += now
                .events()
                .iter()
                .filter(|event| matches!(event, Event::Blast { at, .. } if is_in_house(*at)))
                .count();
            found.was_guard_stunned |= body(now, 3).condition.is_stunned();
            found.was_attacker_stunned |= (0..3).any(|id| body(now, id).condition.is_stunned());
            found.party = found.party.max((0..3).filter(|&id| soldier(now, id).tactic() == Some("breach")).count());
        });
        found.is_won = simulation.outcome().is_some_and(|outcome| outcome.winner == Some(Team(0)));
        found.deaths = (0..3).filter(|&id| !body(&simulation, id).is_alive()).count();
        found
    };
    let cases: Vec<_> = (1..=SEEDS).flat_map(|seed| corners().into_iter().map(move |at| (seed, at))).collect();
    cases.into_par_iter().map(assault).collect()
}

#[test]
fn a_grenade_goes_in_first_unless_a_civilian_may_be_inside() {
    let (weapons, crowd) =
        ("'rifle', 'frag_grenade'", "crowds = [{ count = 1, activity = 'stand', near = [3, 29, 0], radius_m = 1 }]");
    let [alone, among_civilians] = ["", crowd].map(|more| assaults(weapons, more));
    let [won, with_blast] = [share(&alone, |it| it.is_won), share(&alone, |it| it.blasts > 0)];
    assert!(won >= 0.95 && with_blast >= 0.75, "{won} won, {with_blast} after a blast");
    assert_eq!(share(&among_civilians, |it| it.blasts > 0), 0.0);
}

#[test]
fn a_squad_gathers_and_runs_in_behind_a_stun_grenade() {
    let found = assaults("'rifle', 'stun_grenade'", "");
    let guards = share(&found, |it| it.was_guard_stunned && it.party > 1);
    let attackers = share(&found, |it| it.was_attacker_stunned);
    assert!(guards >= 0.75 && attackers <= 0.1, "{guards} stunned the guard, {attackers} an attacker");
    let deaths = |assaults: &[Assault]| assaults.iter().map(|it| it.deaths).sum::<usize>();
    let [with, without] = [deaths(&found), deaths(&assaults("'rifle'", ""))];
    assert!(with < without, "{with} deaths with it, {without} without");
}

#[test]
fn a_grenadier_holds_fire_while_a_captive_is_said_to_be_near_its_target() {
    let stage = crate::testing::Sketch::room(50.0).with([27.0, 27.0, 0.0], [27.3, 31.0, 3.0]).stage();
    let fires_with_captive_at = |y_m: u32| {
        let text = format!(
            "teams.b = {{ brain = 'idle', spawn = [30, 25, 0] }}
             teams.a.members = [{{ brain = 'soldier', weapons = ['grenade_launcher'], guard_m = 1, spawn = [10, 25, 0], facing_deg = 0 }},
                                {{ captive = true, spawn = [29, {y_m}, 0] }}]"
        );
        let mut has_fired = false;
        play(&mut scenario(&stage, &text).start(1), 8.0, |now| has_fired |= fires(now, 1));
        has_fired
    };
    assert_eq!([29, 45].map(fires_with_captive_at), [false, true]);
}
