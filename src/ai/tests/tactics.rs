//! Each tactic on the study's random placements, and its fallbacks. `--nocapture` prints the counts.

use defilade_nav::agent::Posture;
use rayon::prelude::*;

use super::*;
use crate::experiments::tactics::{Design, Drill, TacticsStudy};
use crate::planning::MapSource;
use crate::testing::{Sketch, harbour, scenario};
use crate::world::{Percepts, Task};

/// Asks that `min_share` of what `judge` finds in 40 cases on harbour be so.
fn assert_mostly(what: &str, drill: Drill, weapons: &str, min_share: f64, judge: fn(&mut Simulation) -> Vec<bool>) {
    let (weapon, weapons) = ("rifle".to_owned(), (!weapons.is_empty()).then(|| weapons.to_owned()));
    let design = Design {
        cases: 40,
        runs: 1,
        seed: 1,
        tactics: vec![drill],
        briefing: crate::experiments::tactics::Briefing::Everything,
        weapon,
        weapons,
    };
    let study = TacticsStudy::new(design, MapSource::open("harbour").unwrap(), harbour());
    let case = |case| {
        judge(
            &mut study
                .scenario(case, drill, crate::experiments::tactics::Arm::Tactic)
                .unwrap()
                .start(study.seed_of(case, 0)),
        )
    };
    let findings: Vec<bool> = (0..40).into_par_iter().flat_map(case).collect();
    let (so, all) = (findings.iter().filter(|&&is_so| is_so).count(), findings.len());
    println!("{what}: {so} of {all}");
    assert!(all >= 15 && so as f64 >= min_share * all as f64, "{what}: {so} of {all}");
}

/// With these, fights last.
const WEAK: &str = "rifle = { damage = 3, magazine = 8 }";

#[test]
fn a_flankers_first_shot_comes_from_more_than_60_degrees_off() {
    // Where there is no way round, a flanker takes the best hidden post that there is.
    assert_mostly("flankers who open fire from over 60°", Drill::Flank, "", 0.7, |simulation| {
        let (mut has_fired, mut findings) = ([false; 2], Vec::new());
        play(simulation, 120.0, |now| {
            for id in (0..2).filter(|&id| fires(now, id) && !std::mem::replace(&mut has_fired[id as usize], true)) {
                let ahead = body(now, id).aim.direction();
                let in_line = |&target: &u32| ahead.angle_between(feet(now, target) - feet(now, id)).to_bits();
                let target = (2..4).min_by_key(in_line).unwrap();
                let off_rad = body(now, target)
                    .aim
                    .direction()
                    .truncate()
                    .angle_to((feet(now, id) - feet(now, target)).truncate());
                // One who is shot at on the way fires back from wherever it is.
                let is_found = body(now, id).condition.suppression > 0.1
                    || now.get::<Percepts>(BodyId(id)).unwrap().hurt.is_some();
                let opens_fire = soldier(now, id).tactic() == Some("flank") && !is_found;
                findings.extend(opens_fire.then_some(off_rad.abs() > 60f64.to_radians()));
            }
        });
        findings
    });
}

#[test]
fn a_scooter_next_fires_from_past_the_threshold() {
    assert_mostly("moves of over 5 m between volleys", Drill::Scoot, WEAK, 0.8, |simulation| {
        let (mut last, mut findings) = (None::<(DVec3, DVec3)>, Vec::new());
        play(simulation, 60.0, |now| {
            let post =
                now.world.resource::<crate::ai::squad::RadioNet>().status(BodyId(0)).and_then(|status| status.claim);
            if soldier(now, 0).tactic() != Some("scoot") {
                last = None;
            } else if let Some(post) = post.filter(|post| fires(now, 0) && post.distance(feet(now, 0)) < 0.5) {
                let moved = last.replace((post, feet(now, 0))).filter(|(before, _)| before.distance(post) > 1.5);
                findings.extend(moved.map(|(_, before)| before.distance(feet(now, 0)) > 5.0));
            }
        });
        findings
    });
}

#[test]
fn an_ambusher_is_unseen_until_it_fires() {
    assert_mostly("ambushers unnoticed until they fire", Drill::Ambush, "", 0.75, |simulation| {
        let mut finding = None;
        play(simulation, 120.0, |now| {
            let is_noticed = now.get::<Percepts>(BodyId(1)).unwrap().contact(BodyId(0)).is_some();
            if (is_noticed || fires(now, 0)) && finding.is_none() {
                finding = Some((soldier(now, 0).tactic() == Some("ambush")).then_some(!is_noticed));
            }
        });
        finding.flatten().into_iter().collect()
    });
}

#[test]
fn reloads_happen_hidden() {
    assert_mostly("reloads from cover that are hidden", Drill::Cover, WEAK, 0.85, |simulation| {
        let (mut reloading_ticks, mut findings) = (0, Vec::new());
        play(simulation, 60.0, |now| {
            reloading_ticks = if body(now, 0).hands.task() == Some(Task::Reload) { reloading_ticks + 1 } else { 0 };
            let is_judged = reloading_ticks == 30 && soldier(now, 0).tactic() == Some("cover");
            findings.extend(is_judged.then(|| !is_exposed(now, 0, 1)));
        });
        findings
    });
}

#[test]
fn on_a_bare_field_every_tactic_falls_back_and_wins() {
    let stage = Sketch::room(60.0).stage();
    for name in crate::ai::tactics::optional_names() {
        let text = format!(
            "teams.a = {{ count = 2, brain = 'soldier', tactics = '{name}', briefing = 'everything', spawn = [8, 8, 0] }}
             teams.b = {{ brain = 'idle', spawn = [50, 50, 0] }}"
        );
        let mut simulation = scenario(&stage, &text).start(1);
        play(&mut simulation, 90.0, |_| {});
        assert_eq!(simulation.outcome().map(|outcome| &*outcome.label), Some("a"), "{name}");
    }
}

#[test]
fn a_grenade_finds_one_who_keeps_behind_a_wall() {
    let stage = Sketch::room(50.0)
        .with([10.0, 20.0, 0.0], [16.0, 20.4, 1.25])
        .with([10.0, 36.0, 0.0], [16.0, 36.4, 1.25])
        .stage();
    let scenario = scenario(
        &stage,
        "weapons.rifle.damage = 0.1
         teams.a = { brain = 'soldier', weapons = ['rifle', 'frag_grenade'], spawn = [13, 19, 0], guard_m = 3 }
         teams.b = { brain = 'sentry', spawn = [13, 38, 0], facing_deg = -90 }",
    );
    let misses_m = (1..=8).map(|seed| {
        let mut miss_m = None;
        play(&mut scenario.start(seed), 40.0, |now| {
            for event in now.events() {
                if let Event::Blast { at, .. } = event {
                    miss_m.get_or_insert(at.distance(feet(now, 1)));
                }
            }
        });
        miss_m
    });
    let misses_m: Vec<f64> = misses_m.flatten().collect();
    assert!(misses_m.iter().filter(|&&miss_m| miss_m < 4.0).count() >= 6, "{misses_m:?}");
}

#[test]
fn one_who_dodges_a_grenade_is_hurt_less() {
    let stage = Sketch::room(50.0).stage();
    let health = |tactics: &str| {
        let text = format!(
            "teams.a = {{ brain = 'soldier', tactics = [{tactics}], weapons = [], spawn = [22, 25, 0], facing_deg = 180, guard_m = 1 }}
             teams.b = {{ brain = 'idle', weapons = ['frag_grenade'], spawn = [10, 25, 0], facing_deg = 0 }}"
        );
        let mut simulation = scenario(&stage, &text).start(1);
        simulation
            .apply(crate::control::Input::Order(BodyId(1), crate::ai::Order::Act(crate::world::Act::Throw(0.65))));
        play(&mut simulation, 4.5, |_| {});
        body(&simulation, 0).condition.health
    };
    let [dodging, standing] = ["'dodge'", ""].map(health);
    assert!(dodging > 95.0 && standing < 80.0, "{dodging}, {standing}");
}

#[test]
fn one_who_dodges_a_grenade_does_not_run_into_a_second() {
    let stage = Sketch::room(50.0).stage();
    let text = "teams.a = { brain = 'soldier', tactics = ['dodge'], weapons = [], spawn = [25, 25, 0], facing_deg = 90, guard_m = 1 }
        teams.b = { brain = 'idle', members = [{ spawn = [21, 28, 0] }, { spawn = [31, 29, 0] }], weapons = ['frag_grenade'] }";
    let health = (1..=6).map(|seed| {
        let mut simulation = scenario(&stage, text).start(seed);
        for id in [1, 2] {
            let drop = crate::ai::Order::Act(crate::world::Act::Throw(0.0));
            simulation.apply(crate::control::Input::Order(BodyId(id), drop));
        }
        play(&mut simulation, 5.0, |_| {});
        body(&simulation, 0).condition.health
    });
    let health: Vec<f64> = health.collect();
    assert!(health.iter().all(|&health| health > 95.0), "{health:?}");
}

#[test]
fn smoke_goes_between_a_crossing_and_whoever_watches_it() {
    let stage =
        Sketch::room(60.0).with([0.0, 12.0, 0.0], [22.0, 12.4, 3.0]).with([34.0, 12.0, 0.0], [60.0, 12.4, 3.0]).stage();
    let text = "[teams.a]
        brain = 'soldier'
        weapons = ['rifle', 'smoke_grenade']
        briefing = 'everything'
        spawn = [5, 10, 0]
        objectives = [{ kind = 'reach', at = [55, 10, 0] }]
        [teams.b]
        brain = 'sentry'
        spawn = [28, 45, 0]
        facing_deg = -90";
    let (mut simulation, mut screened) = (scenario(&stage, text).start(1), Vec::new());
    play(&mut simulation, 40.0, |now| {
        let is_screened = !now.world_query().is_unscreened(body(now, 1).eye(), body(now, 0).eye());
        screened.extend((27.0..29.0).contains(&feet(now, 0).x).then_some(is_screened));
    });
    assert!(!screened.is_empty() && screened.iter().all(|&is_screened| is_screened), "{screened:?}");
}

#[test]
fn one_with_no_weapon_runs_where_it_can_and_surrenders_where_it_is_covered() {
    let stage = Sketch::room(60.0).with([44.0, 26.0, 0.0], [44.4, 29.0, 3.0]).stage();
    let ending = |x_m: u32| {
        let text = format!(
            "teams.a = {{ brain = 'soldier', weapons = [], spawn = [{x_m}, 30, 0], facing_deg = 180 }}
             teams.b = {{ brain = 'idle', spawn = [10, 30, 0], facing_deg = 0 }}"
        );
        let mut simulation = scenario(&stage, &text).start(1);
        play(&mut simulation, 9.0, |_| {});
        (body(&simulation, 0).has_surrendered, is_exposed(&simulation, 0, 1), body(&simulation, 0).stance.posture)
    };
    assert!(ending(20).0);
    assert_eq!(ending(38), (false, false, Posture::Kneel));
}
