//! A flanking tactic, written against the public API, and a trial of it against having no tactic.
//!
//! `cargo run --release --example tactic`

use defilade::tactics::{Fire, Intent, Knowledge, Manner, Positions, Repertoire, Scheduling, Stand, Tactic};
use defilade::{DVec3, Scenario, ScenarioSource};
use rayon::prelude::*;

/// A post is wanted where the cosine of its angle off the enemy's facing is below this: 80°.
const SIDE_COSINE: f64 = 0.17;

/// Goes by a concealed route to the enemy's side or rear, and holds fire until it is there.
#[derive(Debug, Clone, Default)]
struct GoRound {
    stand: Option<Stand>,
}

impl Tactic for GoRound {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        match knowledge.quarry() {
            Some(foe) if foe.is_placed(knowledge) && !foe.is_in_view && !knowledge.is_under_fire() => {
                knowledge.because(0.7, "it knows where an enemy is, and is out of its sight")
            }
            _ => 0.0,
        }
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        let Some(foe) = knowledge.quarry() else { return false };
        let [_, far_m] = knowledge.ranges_m();

        // The first watcher is the quarry. Telling the search which way it faces makes the ground behind it cheap.
        let mut watchers = knowledge.watchers();
        watchers[0].facing = foe.facing;
        let left_m = |feet: DVec3| {
            let range_m = feet.distance(foe.feet);
            2.0 * ((range_m - far_m).max(0.0) + (foe.cosine_to(feet) - SIDE_COSINE).max(0.0) * range_m.min(far_m))
        };
        let approach = knowledge.approach(&watchers, 1100, left_m);

        // A position query: generate posts, score them, and take the best that no friend has claimed.
        let is_beside =
            |feet: DVec3| (4.0..1.3 * far_m).contains(&feet.distance(foe.feet)) && foe.cosine_to(feet) < SIDE_COSINE;
        let covered = approach.posts(foe.eye, 200, is_beside);
        let posts = Positions::among(covered.kept().chain(approach.open_posts(foe.eye, is_beside).take(12)))
            .for_a_fight(&approach, [8.0, 0.7 * far_m], 1.0)
            .score("behind it", 2.0, |post| 0.5 - foe.cosine_to(post.place.feet()));
        self.stand = Stand::at_best(posts, &approach, knowledge);
        self.stand.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let stand = self.stand.as_mut()?;
        let is_noticed = knowledge.is_under_fire() || knowledge.has_heard_fire();
        let mut manner = Manner::default();
        manner.fire = if is_noticed || stand.has_arrived() { Fire::AtWill } else { Fire::Hold };
        let mut intent = stand.act(manner, knowledge)?;
        intent.sneaks = !is_noticed;
        Some(intent)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling::SEARCHING
    }

    /// This also claims the post, so that a friend picks another.
    fn stand(&self) -> Option<&Stand> {
        self.stand.as_ref()
    }

    fn is_flanking(&self) -> bool {
        self.stand.as_ref().is_some_and(|stand| !stand.has_arrived())
    }
}

/// Two soldiers attack two guards. Each seed draws other places for both. The attackers are told where the guards stand
/// and which way they face, since nobody can flank an enemy whose place is unknown.
const SCENARIO: &str = r#"
    map = "harbour"
    limits.time_s = 120

    [teams.attackers]
    count = 2
    brain = "soldier"
    briefing = "everything"
    spawn = "random"
    objectives = [{ kind = "eliminate" }]

    [teams.guards]
    count = 2
    brain = "soldier"
    spawn = "random"
    guard_m = 8
"#;

fn main() -> defilade::Result<()> {
    const MATCHES: u64 = 200;
    let repertoire = Repertoire::default().with_tactic("go_round", GoRound::default());
    for tactics in [vec![], vec!["go_round"], vec!["flank", "suppress"]] {
        let source = ScenarioSource::from_text("the flanking trial", SCENARIO).with_repertoire(repertoire.clone());
        let scenario = Scenario::load(source.with_value("teams.attackers.tactics", &tactics)?)?;
        let is_won = |&seed: &u64| {
            let mut simulation = scenario.start(seed);
            while simulation.outcome().is_none() {
                simulation.step();
            }
            simulation.outcome().is_some_and(|outcome| outcome.label == "attackers")
        };
        println!("tactics = {tactics:?}: {} of {MATCHES} won", (1..=MATCHES).into_par_iter().filter(is_won).count());
    }
    Ok(())
}
