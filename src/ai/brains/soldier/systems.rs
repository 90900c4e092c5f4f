//! The soldiers' systems, in the order that they run: report, update the occupancy maps, command, think and transmit.

use bevy::ecs::prelude::*;
use defilade_formats::document::point_text;
use defilade_nav::clock::ticks;

use super::Soldier;
use super::selector::SearchTurn;
use super::state::Shared;
use crate::ai::brains::Actuators;
use crate::ai::memory::occupancy::{Lead, SURVEY_EVERY_TICKS};
use crate::ai::squad::command::share_out;
use crate::ai::squad::{Call, Casualty, RadioNet};
use crate::ai::{Decision, Driven, EnemyMemory, FireControl, Minds, NavAgent, OccupancyMap, Pilot};
use crate::world::{Body, BodyId, Clock, Command, Percepts, Roster, Team, Terrain};

/// Whether the soldier's brain runs the body: nobody drives it, or whoever does has left it to a tactic.
fn is_in_charge((is_driven, pilot): (bool, Option<&Pilot>)) -> bool {
    !is_driven || pilot.is_some_and(|pilot| pilot.feedback.tactic.is_some())
}

type Driver = (Has<Driven>, Option<&'static Pilot>);
type Parts = (&'static mut Soldier, &'static mut EnemyMemory, &'static mut NavAgent, &'static mut FireControl);

/// Puts each soldier's status on the radio net.
pub fn report(
    (clock, roster, terrain, mut net): (Res<Clock>, Res<Roster>, Res<Terrain>, ResMut<RadioNet>),
    mut soldiers: Query<(&BodyId, &Body, &Percepts, Parts, Driver)>,
) {
    if soldiers.is_empty() {
        return;
    }
    let mut in_order = soldiers.iter_many_mut(&roster.soldiers);
    let next_status = || loop {
        let (&id, body, percepts, (mut soldier, mut memory, mut nav, mut fire), driver) = in_order.fetch_next()?;
        if !body.is_in_play() {
            soldier.forget(&mut memory, Actuators { nav: &mut nav, fire: &mut fire });
            continue;
        }
        let is_in_charge = is_in_charge(driver);
        if !is_in_charge {
            soldier.stand_by();
        }
        return Some(soldier.status(id, body, percepts, is_in_charge && nav.is_held_up(clock.tick)));
    };
    net.call_roll(std::iter::from_fn(next_status), clock.tick);
    for squad in net.squads.iter_mut().filter(|squad| squad.members.len() > 1) {
        if let Ok((_, leader, _, (soldier, ..), _)) = soldiers.get(roster.all[squad.members[0].index()])
            && let Some(place) = terrain.stage.snap_from(soldier.here(), leader.motion.feet)
        {
            squad.note_step(place, leader.aim.yaw_rad);
        }
    }
}

/// Adds what each soldier has learnt, and what it has in view, to its team's occupancy map.
pub fn update_occupancy(
    mut minds: Minds,
    mut net: ResMut<RadioNet>,
    mut soldiers: Query<(&Soldier, &mut EnemyMemory)>,
) {
    minds.visit(&mut soldiers, |mind, (soldier, mut memory), _| {
        let is_new = |casualty: &&Casualty| casualty.tick == mind.clock.tick && casualty.team == mind.body.team;
        let is_unexplained = memory.foes.is_empty();
        let fallen = net.casualties.iter().filter(is_new).filter(|_| is_unexplained);
        memory.leads.extend(fallen.filter_map(|it| mind.world_query.stage.snap(it.feet)).map(Lead::Fell));
        let has_news = memory.leads.iter().any(|lead| lead.starts_a_search());
        if !mind.body.is_in_play() || !has_news && !mind.clock.is_due(mind.id, SURVEY_EVERY_TICKS) {
            return;
        }
        let (team, leads) = (mind.body.team.0, std::mem::take(&mut memory.leads));
        let is_corrected = !leads.is_empty() && net.occupancy.contains_key(&team);
        let Some(here) = soldier.here_if_searching(mind, &memory, &net, has_news || is_corrected) else { return };
        let map =
            net.occupancy.entry(team).or_insert_with(|| OccupancyMap::new(here, &soldier.brief().enemy_homes, mind));
        leads.into_iter().for_each(|lead| map.follow(lead, here, mind));
        map.spread(mind.clock.tick);
        map.survey(here, mind);
    });
}

/// In a team of several free squads, the leader of the first shares the work among them every few seconds.
pub fn command(
    mut minds: Minds,
    mut net: ResMut<RadioNet>,
    mut soldiers: Query<(&Soldier, &EnemyMemory)>,
    clock: Res<Clock>,
) {
    const EVERY_S: f64 = 3.0;
    if !clock.tick.is_multiple_of(ticks(EVERY_S)) {
        return;
    }
    let mut leaders: Vec<(Team, usize, BodyId)> = Vec::new();
    minds.visit(&mut soldiers, |mind, (soldier, _), _| {
        let leads = net.squads.get(soldier.squad()).is_some_and(|squad| squad.members.first() == Some(&mind.id));
        leaders.extend((leads && soldier.brief().takes_tasks()).then_some((mind.body.team, soldier.squad(), mind.id)));
    });
    minds.visit(&mut soldiers, |mind, (soldier, memory), journal| {
        let own = || leaders.iter().filter(|(team, ..)| *team == mind.body.team);
        if own().next().is_none_or(|&(.., id)| id != mind.id) {
            return;
        } else if own().count() == 1 {
            net.squads[soldier.squad()].task = None;
            return;
        }
        let squads = own().map(|&(_, squad, _)| squad).collect();
        for (squad, task, reason) in share_out(squads, &soldier.knowledge(mind, memory, &net)) {
            let last = std::mem::replace(&mut net.squads[squad].task, task);
            if let Some(task) = task.filter(|&task| last.is_none_or(|last| !last.is_like(task))) {
                let leader = net.squads[squad].members[0].0;
                let choice = || format!("send the squad of body {leader} to {}", point_text(task.at));
                journal.record(mind, || Decision { choice: choice(), reason, options: Vec::new() });
            }
        }
    });
}

/// All listen before any leads, and all lead before any fights. A body that is driven from outside still reports what it sees.
pub fn think(mut minds: Minds, net: Res<RadioNet>, mut soldiers: Query<(Parts, Driver, &mut Command)>) {
    minds.visit(&mut soldiers, |mind, ((mut soldier, mut memory, ..), ..), journal| {
        if mind.body.is_in_play() {
            soldier.listen(mind, &mut memory, &net, journal);
        }
    });
    minds.visit(&mut soldiers, |mind, ((mut soldier, mut memory, ..), driver, _), journal| {
        if mind.body.is_in_play() && is_in_charge(driver) && soldier.brief().assignment.is_none() {
            soldier.review_morale(mind, &memory, &net, journal);
            soldier.lead(mind, &mut memory, &net, journal);
        }
    });
    let mut turn = Some(SearchTurn);
    minds.visit(&mut soldiers, |mind, ((mut soldier, mut memory, mut nav, mut fire), driver, mut command), journal| {
        if mind.body.is_in_play() && is_in_charge(driver) {
            let controls = Actuators { nav: &mut nav, fire: &mut fire };
            let new = soldier.fight(mind, &mut memory, controls, Shared { net: &net, turn: &mut turn, journal });
            // A pilot may have something to say.
            *command = Command { say: command.say.take().filter(|_| driver.0), ..new };
        }
    });
}

pub fn transmit(roster: Res<Roster>, mut net: ResMut<RadioNet>, mut soldiers: Query<(&mut Soldier, &mut Command)>) {
    let RadioNet { statuses, squads, .. } = &mut *net;
    for status in statuses {
        let Ok((mut soldier, mut command)) = soldiers.get_mut(roster.all[status.id.index()]) else { continue };
        match &command.say {
            None => command.say = soldier.next_speech(),
            Some(speech) if Call::parse(&speech.phrase).and_then(Call::addressee).is_some() => {
                squads[status.squad].hand_command_to(status.id);
            }
            Some(_) => {}
        }
    }
}
