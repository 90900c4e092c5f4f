//! What if? From one moment of a match, tries each posture for one soldier and plays every future to its end.
//!
//! `cargo run --release --example lookahead`

use defilade::{Event, Input, Order, Posture, Scenario, ScenarioSource, Trigger};

fn main() -> defilade::Result<()> {
    let mut simulation = Scenario::load(ScenarioSource::open("skirmish")?)?.start(1);
    let (shooter, victim) = loop {
        simulation.step();
        if let Some(&Event::Hit { by, target, .. }) =
            simulation.events().iter().find(|event| matches!(event, Event::Hit { .. }))
        {
            break (by, target);
        }
    };
    println!("first blood at tick {}", simulation.tick());

    let moment = simulation.snapshot();
    for posture in [Posture::Stand, Posture::Kneel, Posture::Prone] {
        simulation.restore(&moment);
        for order in [Order::Posture(posture), Order::LeadTarget(Some(shooter)), Order::Attack(Trigger::Normal)] {
            simulation.apply(Input::Order(victim, order));
        }
        let outcome = loop {
            match simulation.outcome() {
                Some(outcome) => break outcome,
                None => simulation.step(),
            }
        };
        println!("{posture:?}: {} at tick {}", outcome.label, outcome.ticks);
    }
    Ok(())
}
