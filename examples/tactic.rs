//! A tactic and a whole brain of your own, against the built-in ones.
//!
//! `cargo run --release --example tactic`

use defilade::tactics::{Brain, Intent, Knowledge, Repertoire, Tactic};
use defilade::{Place, Posture, Scenario, ScenarioSource};

/// Drops flat and fires back when it is caught in the open at long range.
#[derive(Debug, Clone, Default)]
struct HitTheDirt {
    since_tick: u64,
}

impl Tactic for HitTheDirt {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        let far = knowledge.quarry().filter(|foe| foe.is_in_view && foe.feet.distance(knowledge.here().feet()) > 25.0);
        if far.is_some() && knowledge.is_under_fire() { 0.7 } else { 0.0 }
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.since_tick = knowledge.tick();
        true
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let foe = knowledge.quarry().filter(|foe| foe.is_in_view || knowledge.tick() < self.since_tick + 120)?;
        Some(Intent::staying(Posture::Prone).watching(foe.eye))
    }
}

/// Kneels where it starts until it sees an enemy. Then it chases whoever it knows of, or with no friend near takes cover.
#[derive(Debug, Clone, Default)]
struct Lurker {
    is_roused: bool,
    refuge: Option<Place>,
}

impl Brain for Lurker {
    fn think(&mut self, knowledge: &Knowledge) -> Intent {
        if let Some(foe) = knowledge.enemies().find(|foe| foe.is_in_view && !self.is_roused) {
            let is_alone = knowledge.friends().all(|(_, feet)| feet.distance(knowledge.here().feet()) > 15.0);
            self.refuge = is_alone.then(|| knowledge.cover_from(foe)).flatten().map(|[_, firing]| firing);
            self.is_roused = true;
        }
        if let Some(refuge) = self.refuge {
            return Intent::going(refuge);
        }
        let unseen = knowledge.quarry().filter(|foe| self.is_roused && !foe.is_in_view);
        unseen.and_then(|foe| knowledge.stage().snap(foe.feet)).map_or(Intent::staying(Posture::Kneel), Intent::going)
    }
}

fn main() -> defilade::Result<()> {
    const MATCHES: u64 = 20;
    let repertoire = Repertoire::default()
        .with_tactic("hit_the_dirt", HitTheDirt::default())
        .with_brain("lurker", Lurker::default());
    for (brain, tactics) in [("soldier", "'all'"), ("soldier", "['all', 'hit_the_dirt']"), ("lurker", "[]")] {
        let source = ScenarioSource::open("skirmish")?
            .with_repertoire(repertoire.clone())
            .with_setting(format!("teams.blue.brain={brain}"))
            .with_setting(format!("teams.blue.tactics={tactics}"));
        let scenario = Scenario::load(source)?;
        let is_won = |&seed: &u64| {
            let mut simulation = scenario.start(seed);
            while simulation.outcome().is_none() {
                simulation.step();
            }
            simulation.outcome().is_some_and(|outcome| outcome.label == "blue")
        };
        println!("{brain} with {tactics}: {} of {MATCHES} won", (1..=MATCHES).filter(is_won).count());
    }
    Ok(())
}
