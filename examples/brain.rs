//! A whole brain of your own, against the built-in baseline.
//!
//! `cargo run --release --example brain`

use defilade::tactics::{Brain, Intent, Knowledge, Repertoire};
use defilade::{Place, Posture, Scenario, ScenarioSource};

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
    let repertoire = Repertoire::default().with_brain("lurker", Lurker::default());
    let source =
        ScenarioSource::open("skirmish")?.with_repertoire(repertoire).with_value("teams.blue.brain", "lurker")?;
    let scenario = Scenario::load(source)?;
    let is_won = |&seed: &u64| {
        let mut simulation = scenario.start(seed);
        while simulation.outcome().is_none() {
            simulation.step();
        }
        simulation.outcome().is_some_and(|outcome| outcome.label == "blue")
    };
    println!("the lurkers won {} of {MATCHES}", (1..=MATCHES).filter(is_won).count());
    Ok(())
}
