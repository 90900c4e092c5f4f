//! `defilade run --explain`: one match as its bots' decisions, and what came of them.

use defilade_formats::document::point_text;
use defilade_nav::clock::seconds;
use serde::Serialize;

use crate::ai::Journal;
use crate::scenario::Scenario;
use crate::world::{Body, BodyId, Event, Simulation};

#[derive(Serialize)]
pub struct Line {
    time_s: f64,
    member: String,
    at: glam::DVec3,
    what: String,
    why: Option<&'static str>,
    /// Each with its cost; the least wins.
    options: Vec<(String, f64)>,
}

impl Line {
    fn of(simulation: &Simulation, id: BodyId, what: String) -> Self {
        let at = simulation.get::<Body>(id).map(|body| body.motion.feet).unwrap_or_default();
        Self {
            time_s: seconds(simulation.tick()),
            member: simulation.name(id).to_owned(),
            at,
            what,
            why: None,
            options: Vec::new(),
        }
    }

    pub fn text(&self) -> String {
        let why = self.why.map(|why| format!(", as {why}")).unwrap_or_default();
        format!("{:6.2} s  {} at {}: {}{why}\n", self.time_s, self.member, point_text(self.at), self.what)
    }
}

pub fn story(scenario: &Scenario, seed: u64) -> Vec<Line> {
    let (mut simulation, mut lines) = (scenario.start(seed), Vec::new());
    simulation.watch_decisions();
    while simulation.outcome().is_none() {
        simulation.step();
        for (_, id, decision) in std::mem::take(&mut simulation.world.resource_mut::<Journal>().entries) {
            let target = decision.choice.strip_prefix("fire at body ").and_then(|id| id.parse().ok());
            let what = target.map_or(decision.choice, |id| format!("aim at {}", simulation.name(BodyId(id))));
            lines.push(Line {
                why: Some(decision.reason),
                options: decision.options,
                ..Line::of(&simulation, id, what)
            });
        }
        lines.extend(simulation.events().iter().filter_map(|event| {
            let (id, what) = match *event {
                Event::Hit { by, target, damage, .. } => {
                    (by, format!("hits {} for {damage:.0}", simulation.name(target)))
                }
                Event::Died { body, .. } => (body, "dies".to_owned()),
                Event::Surrendered { body } => (body, "surrenders".to_owned()),
                _ => return None,
            };
            Some(Line::of(&simulation, id, what))
        }));
    }
    let outcome = simulation.outcome().map_or("", |outcome| &outcome.label);
    lines.push(Line::of(&simulation, BodyId(0), format!("the outcome is {outcome}")));
    lines
}
