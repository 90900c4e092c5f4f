//! An agent of your own: it reads what one body observes, gives it orders, and records the match.
//!
//! `cargo run --release --example agent`, then `defilade replay agent.replay`.

use defilade::observation::Observation;
use defilade::{Act, BodyId, Input, Order, Posture, Recorder, Scenario, ScenarioSource, Trigger};

/// Kneels and fires at the nearest enemy in view; otherwise follows a friend.
fn decide(seen: &Observation) -> Vec<Order> {
    let nearest = |is_enemy: bool| -> Option<BodyId> {
        let living = seen.entities.iter().filter(|other| other.is_in_view && other.health > 0.0);
        let wanted = living.filter(|other| (other.team != seen.agent.team) == is_enemy);
        wanted.min_by(|a, b| a.bearing.range_m.total_cmp(&b.bearing.range_m)).map(|other| other.id)
    };
    let mut orders = match nearest(true) {
        enemy @ Some(_) => {
            vec![Order::Brake, Order::Posture(Posture::Kneel), Order::LeadTarget(enemy), Order::Attack(Trigger::Normal)]
        }
        None => vec![Order::Attack(Trigger::Off), Order::Posture(Posture::Stand), Order::LeadTarget(None)],
    };
    if nearest(true).is_none() && seen.feedback.move_target.is_none() {
        orders.push(Order::MoveTarget(nearest(false)));
    }
    if seen.agent.weapons.iter().any(|weapon| weapon.is_selected && weapon.is_jammed) {
        orders.push(Order::Act(Act::Unjam));
    }
    orders
}

fn main() -> defilade::Result<()> {
    let scenario = Scenario::load(ScenarioSource::open("skirmish")?)?;
    let (me, mut recorder) = (scenario.body("blue-1")?, Recorder::start(&scenario, 1, "agent.replay")?);
    while recorder.simulation().outcome().is_none() {
        let orders = recorder.simulation().observe(me).map(|seen| decide(&seen)).unwrap_or_default();
        orders.into_iter().for_each(|order| recorder.apply(Input::Order(me, order)));
        (0..6).try_for_each(|_| recorder.step())?;
    }
    let simulation = recorder.finish()?;
    println!("{:?}\n{:?}", simulation.outcome(), simulation.score(me));
    Ok(())
}
