//! The player's orders to a squad. They are said over the radio, as a bot's are.

use bevy::prelude::*;

use super::Frame;
use super::controls::Controls;
use super::live::Live;
use crate::ai::Soldier;
use crate::ai::squad::{Call, Directive, Element, Formation, Net, Squad};
use crate::sim::{Body, BodyId};
use crate::soldier::aim::Aim;

pub const KEYS: &str = "T whom to order · F1 follow, then next formation · F2 hold · F3 move there · F4 base of fire · F5 flank · F6 clear · F7 engage";
const POINTED_M: f64 = 150.0;

#[derive(Resource, Default)]
pub struct Orders {
    whom: Element,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Orders>().add_systems(Update, give_orders.in_set(Frame::Input));
}

/// The followed body's squad, if it has company in it.
pub fn squad(live: &Live) -> Option<&Squad> {
    let simulation = live.simulation()?;
    let squad = simulation.world.resource::<Net>().squads.get(simulation.get::<Soldier>(live.followed)?.squad())?;
    squad.members.iter().any(|&id| id != live.followed).then_some(squad)
}

fn addressed(live: &Live, whom: Element) -> impl Iterator<Item = &Soldier> {
    let members = squad(live).into_iter().flat_map(move |squad| {
        squad
            .members
            .iter()
            .filter(move |&&id| id != live.followed && [Element::All, squad.element(id)].contains(&whom))
    });
    members.filter_map(|&id| live.simulation()?.get(id))
}

/// The ground under what the crosshair is on.
fn pointed_at(live: &Live) -> Option<glam::DVec3> {
    let (simulation, body) = (live.simulation()?, live.body()?);
    let ray = simulation.cast_rays(live.followed, [Aim { yaw_rad: 0.0, ..body.aim }], POINTED_M)?.pop()?;
    let before = ray.object.map(|_| ray.position.move_towards(body.eye(), 0.3))?;
    let below = before - glam::DVec3::Z * POINTED_M;
    let hit = live.stage.level.space.first_hit(before, below, crate::geometry::Mask::BULLET)?;
    Some(before.lerp(below, hit.enter))
}

fn give_orders(
    (keys, live): (Res<ButtonInput<KeyCode>>, Res<Live>),
    (mut orders, mut controls): (ResMut<Orders>, ResMut<Controls>),
) {
    if !controls.is_captured || squad(&live).is_none() {
        return;
    }
    for key in keys.get_just_pressed() {
        let directive = match key {
            KeyCode::KeyT => {
                orders.whom = Element::ALL[(orders.whom as usize + 1) % Element::ALL.len()].1;
                None
            }
            KeyCode::F1 => {
                let formations: Option<Vec<Formation>> = addressed(&live, orders.whom)
                    .map(|soldier| matches!(soldier.directive(), Directive::Follow(_)).then(|| soldier.formation()))
                    .collect();
                Some(Directive::Follow(formations.and_then(|formations| Some(formations.first()?.next()))))
            }
            KeyCode::F2 => Some(Directive::Hold),
            KeyCode::F3 => pointed_at(&live).map(Directive::Move),
            KeyCode::F4 => pointed_at(&live).map(Directive::BaseOfFire),
            KeyCode::F5 => pointed_at(&live).map(Directive::Flank),
            KeyCode::F6 => pointed_at(&live).map(Directive::Clear),
            KeyCode::F7 => Some(Directive::Engage),
            _ => None,
        };
        if let Some(directive) = directive {
            controls.speech = Some(Call::Order(orders.whom, directive).speech());
        }
    }
}

/// A line for each of the others: its pair, its health, its orders and what it is doing.
pub fn roll(live: &Live, orders: &Orders) -> Option<String> {
    let (squad, simulation) = (squad(live)?, live.simulation()?);
    let line = |&id: &BodyId| {
        let (soldier, body) = (simulation.get::<Soldier>(id)?, simulation.get::<Body>(id)?);
        let order = match soldier.directive() {
            Directive::Follow(_) => soldier.formation().name(),
            directive => directive.name(),
        };
        let (pair, name, health) = (squad.element(id).name(), live.cast.name(id), body.condition.health.ceil());
        Some(format!("{pair}  {name}  {health}    {order}: {}", soldier.tactic().unwrap_or("waits")))
    };
    let heading = live.is_played.then(|| format!("orders go to {}", orders.whom.name()));
    let lines = squad.members.iter().filter(|&&id| id != live.followed).take(12).filter_map(line);
    Some(heading.into_iter().chain(lines).collect::<Vec<_>>().join("\n"))
}
