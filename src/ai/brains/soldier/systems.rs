//! The soldiers' systems, in the order that they run: report, think and transmit.

use std::cell::RefCell;

use bevy::ecs::prelude::*;
use bevy::ecs::system::SystemParam;

use super::Soldier;
use super::utility::Turn;
use crate::ai::squad::{Call, RadioNet};
use crate::ai::{CrowdState, Driven, Journal, Mind, Pilot, ThinkContext};
use crate::world::{Body, BodyId, Clock, Command, Percepts, Roster, Terrain};

/// Whether whoever drives the body has left it to a tactic.
fn is_assigned(pilot: Option<&Pilot>) -> bool {
    pilot.is_some_and(|pilot| pilot.feedback.tactic.is_some())
}

type Reporter = (&'static BodyId, &'static Body, &'static mut Soldier, Has<Driven>, Option<&'static Pilot>);

pub fn report(
    (clock, roster, terrain, mut net): (Res<Clock>, Res<Roster>, Res<Terrain>, ResMut<RadioNet>),
    mut soldiers: Query<Reporter>,
) {
    if soldiers.is_empty() {
        return;
    }
    net.statuses.clear();
    let mut in_order = soldiers.iter_many_mut(&roster.soldiers);
    while let Some((&id, body, mut soldier, is_driven, pilot)) = in_order.fetch_next() {
        if is_driven && !is_assigned(pilot) || !body.is_in_play() {
            soldier.rest(!body.is_in_play(), clock.tick);
        }
        net.statuses.extend(body.is_in_play().then(|| soldier.status(id, body)));
    }
    net.call_roll();
    for squad in net.squads.iter_mut().filter(|squad| squad.members.len() > 1) {
        if let Ok((_, leader, ..)) = soldiers.get(roster.all[squad.members[0].index()])
            && let Some(place) = terrain.stage.snap(leader.motion.feet)
        {
            squad.note_step(place, leader.aim.yaw_rad);
        }
    }
}

type Member =
    (&'static Body, &'static Percepts, &'static mut Soldier, &'static mut Command, Has<Driven>, Option<&'static Pilot>);

#[derive(SystemParam)]
pub struct Troops<'w, 's> {
    context: ThinkContext<'w>,
    net: Res<'w, RadioNet>,
    journal: ResMut<'w, Journal>,
    crowd_state: ResMut<'w, CrowdState>,
    members: Query<'w, 's, Member>,
}

impl Troops<'_, '_> {
    /// Those in play, by id. `work` may give a command.
    fn visit(
        &mut self,
        with_driven: bool,
        mut work: impl FnMut(&mut Soldier, Mind, &RadioNet, &mut Journal) -> Option<Command>,
    ) {
        if self.net.statuses.is_empty() {
            return;
        }
        let (ThinkContext { clock, roster, sensors }, crowd_state) =
            (&self.context, RefCell::new(std::mem::take(&mut *self.crowd_state)));
        for id in self.net.statuses.iter().map(|status| status.id) {
            let Ok((body, percepts, mut soldier, mut command, is_driven, pilot)) =
                self.members.get_mut(roster.all[id.index()])
            else {
                continue;
            };
            let mind =
                Mind { id, body, percepts, world_query: sensors.world_query(), clock, crowd_state: &crowd_state };
            if let Some(new) = (with_driven || !is_driven || is_assigned(pilot))
                .then(|| work(&mut soldier, mind, &self.net, &mut self.journal))
                .flatten()
            {
                *command = Command { say: command.say.take().filter(|_| is_driven).or(new.say), ..new };
            }
        }
        *self.crowd_state = crowd_state.into_inner();
    }
}

/// All learn before any leads, and all lead before any fights. A body that is driven from outside still reports what it sees.
pub fn think(mut troops: Troops) {
    troops.visit(true, |soldier, mind, net, _| {
        soldier.learn(mind, net);
        None
    });
    troops.visit(false, |soldier, mind, net, journal| {
        if soldier.brief().assignment.is_none() {
            soldier.lead(mind, net, journal);
        }
        None
    });
    let mut turn = Some(Turn);
    troops.visit(false, |soldier, mind, net, journal| Some(soldier.fight(mind, net, &mut turn, journal)));
}

pub fn transmit(roster: Res<Roster>, mut net: ResMut<RadioNet>, mut soldiers: Query<(&mut Soldier, &mut Command)>) {
    let RadioNet { statuses, squads } = &mut *net;
    for status in statuses {
        let Ok((mut soldier, mut command)) = soldiers.get_mut(roster.all[status.id.index()]) else { continue };
        match &command.say {
            None => command.say = soldier.next_speech(),
            Some(speech) if matches!(Call::parse(&speech.phrase), Some(Call::Order(..))) => {
                squads[status.squad].commander = Some(status.id);
            }
            Some(_) => {}
        }
    }
}
