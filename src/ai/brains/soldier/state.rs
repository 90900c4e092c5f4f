//! One soldier's state, and what it does in each stage of a tick.

use std::collections::VecDeque;
use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use super::corners::Corners;
use super::footwork::Footwork;
use super::lookout::Lookout;
use super::movement::Movement;
use super::orders::Orders;
use super::selector::{SearchTurn, TacticSelector};
use super::{Brief, TacticName, shooting};
use crate::ai::brains::Actuators;
use crate::ai::fire_control::targeting;
use crate::ai::memory::occupancy::Lead;
use crate::ai::squad::{Call, Directive, Element, Formation, GoCode, Leading, RadioNet, Status};
use crate::ai::tactics::repertoire::AnyTactic;
use crate::ai::tactics::{self, Ending, Stand};
use crate::ai::{
    Decision, Duty, EnemyMemory, Fire, FireControl, Intent, Journal, Knowledge, Mind, NavAgent, Remark, ground_by,
};
use crate::combat::perception::LOOK_EVERY_TICKS;
use crate::world::{Body, BodyId, Command, Percepts, Speech};

const MAX_CALLS: usize = 16;

#[derive(Component, Debug, Clone, Serialize)]
#[require(EnemyMemory, NavAgent, FireControl)]
pub struct Soldier {
    orders: Orders,
    selector: TacticSelector,
    leading: Leading,
    movement: Movement,
    lookout: Lookout,
    corners: Corners,
    footwork: Footwork,
    outbox: VecDeque<Call>,
    /// Messages from before this have been taken in.
    heard_tick: u64,
    /// It has done nothing since it was made, or last set aside.
    is_fresh: bool,
    /// Where the body was when `here` was last looked up.
    #[serde(skip)]
    snapped_feet: Option<DVec3>,
}

impl Soldier {
    /// A soldier, and a memory that holds what its brief says of the enemy.
    pub fn briefed(brief: Brief) -> (Self, EnemyMemory) {
        let memory = EnemyMemory::of(&brief.foes);
        (Self::new(brief.into()), memory)
    }

    pub(super) fn new(brief: Arc<Brief>) -> Self {
        let tactics = brief.own_tactics.iter().cloned().chain(tactics::built_in(&brief.tactics)).collect();
        Self {
            orders: Orders::new(brief),
            selector: TacticSelector::new(tactics),
            leading: Leading::default(),
            movement: Movement::default(),
            lookout: Lookout::default(),
            corners: Corners::default(),
            footwork: Footwork::default(),
            outbox: VecDeque::new(),
            heard_tick: 0,
            is_fresh: true,
            snapped_feet: None,
        }
    }

    pub fn tactic(&self) -> Option<&str> {
        self.selector.name()
    }

    pub fn directive(&self) -> Directive {
        self.orders.directive
    }

    /// The orders that come after that one, each with the go-code that it waits for.
    pub fn queued(&self) -> impl Iterator<Item = (Option<GoCode>, Directive)> + '_ {
        self.orders.queue.iter().copied()
    }

    pub fn holds_fire(&self) -> bool {
        self.orders.holds_fire
    }

    pub fn formation(&self) -> Formation {
        self.orders.formation
    }

    pub fn squad(&self) -> usize {
        self.orders.brief.squad
    }

    pub fn brief(&self) -> &Brief {
        &self.orders.brief
    }

    pub(super) fn shared_brief(&self) -> Arc<Brief> {
        self.orders.brief.clone()
    }

    pub(super) fn here(&self) -> Place {
        self.orders.here
    }

    /// Where its duties send it.
    pub fn goal(&self) -> Option<Place> {
        self.orders.agenda.goal.map(|goal| goal.place)
    }

    /// Drops what it was doing, while somebody else drives the body.
    pub(super) fn stand_by(&mut self) {
        if !self.is_fresh {
            let fresh = Self::new(self.shared_brief());
            let outbox = std::mem::take(&mut self.outbox);
            *self = Self { orders: self.orders.clone(), outbox, heard_tick: self.heard_tick, ..fresh };
        }
    }

    /// Once out of play, it drops its orders and all that it has learnt. One who is absent from the start keeps its briefing.
    pub(super) fn forget(&mut self, memory: &mut EnemyMemory, controls: Actuators) {
        if !self.is_fresh || memory.heeded_tick > 0 {
            *self = Self::new(self.shared_brief());
            *memory = EnemyMemory::default();
            controls.reset();
        }
    }

    pub(super) fn status(&self, id: BodyId, body: &Body, percepts: &Percepts, is_held_up: bool) -> Status {
        let tactic = self.selector.running();
        Status {
            id,
            team: body.team,
            squad: self.squad(),
            feet: body.motion.feet,
            velocity_mps: body.motion.velocity_mps,
            claim: tactic.and_then(AnyTactic::claim),
            is_flanking: tactic.is_some_and(AnyTactic::is_flanking),
            has_grenade: tactics::throw::has_grenade(&body.kit),
            entry: tactic.and_then(AnyTactic::entry),
            is_escorting: self.orders.agenda.is_escorting(percepts)
                && self.brief().guard_m.is_none()
                && !body.kit.arms.is_empty(),
            is_escorted: self.brief().duties.iter().any(|duty| matches!(duty, Duty::BeEscorted(..))),
            is_held_up,
            fired_tick: body.hands.fired_tick,
        }
    }

    /// Where it stands, if it has a use for an occupancy map and is not busy with a known enemy.
    pub(super) fn here_if_searching(
        &self,
        mind: Mind,
        memory: &EnemyMemory,
        net: &RadioNet,
        has_leads: bool,
    ) -> Option<Place> {
        let knowledge = self.orders.knowledge(mind, memory, net);
        let is_due = has_leads
            || match knowledge.quarry() {
                Some(_) => {
                    (self.corners.is_quiet || matches!(self.tactic(), Some("search" | "breach")))
                        && knowledge.occupancy().is_some()
                }
                None => memory.foes.is_empty() || knowledge.occupancy().is_some() || knowledge.unsecured.is_some(),
            };
        let clears = knowledge.directive.clears();
        (clears || knowledge.searches() && is_due).then_some(self.orders.here)
    }

    pub(super) fn knowledge<'a>(&'a self, mind: Mind<'a>, memory: &'a EnemyMemory, net: &'a RadioNet) -> Knowledge<'a> {
        self.orders.knowledge(mind, memory, net)
    }

    pub(super) fn review_morale(&mut self, mind: Mind, memory: &EnemyMemory, net: &RadioNet, journal: &mut Journal) {
        if !mind.clock.is_due(mind.id, 5 * LOOK_EVERY_TICKS) || !self.brief().has_tactics() {
            return;
        }
        let mut morale = self.orders.morale;
        if let Some((reason, influences)) = morale.review(&self.orders.knowledge(mind, memory, net)) {
            journal.remark(mind, Remark::Morale(morale.resolve));
            let options = || influences.iter().filter(|(by, _)| *by != 0.0).map(|&(by, why)| (why.to_owned(), by));
            journal.record(mind, || Decision {
                choice: format!("morale: {}", morale.resolve.name()),
                reason,
                options: options().collect(),
            });
        }
        self.orders.morale = morale;
    }

    fn tell(&mut self, calls: impl IntoIterator<Item = Call>) {
        self.outbox.extend(calls.into_iter().take(MAX_CALLS.saturating_sub(self.outbox.len())));
    }

    pub(super) fn next_speech(&mut self) -> Option<Speech> {
        self.outbox.pop_front().map(Call::speech)
    }

    /// Tells whether the order makes sense.
    fn obey(&mut self, directive: Directive, mind: Mind, memory: &mut EnemyMemory) -> bool {
        let grounded = |point| Some(ground_by(mind.world_query.stage, point)?.feet);
        let Some(directive) = directive.with_point(grounded) else { return false };
        match directive {
            Directive::Follow(formation) => self.orders.formation = formation.unwrap_or(self.orders.formation),
            Directive::BaseOfFire(point) | Directive::Flank(point) => memory.suspect(point, mind),
            Directive::Clear(point) | Directive::Enter(point, _) => {
                memory.leads.extend(tactics::clear::building_at(mind.world_query.stage, point).map(Lead::Building));
            }
            _ => {}
        }
        // One who is fighting well from cover need not stop to be told to.
        let is_posted = self.selector.running().and_then(AnyTactic::stand).is_some_and(Stand::has_arrived);
        if directive != Directive::Engage || !is_posted {
            self.selector.drop_running();
        }
        self.orders.directive = directive;
        self.orders.post = self.orders.here.feet;
        true
    }

    /// Takes an order of any kind that is meant for it, and gives its answer if the order makes sense.
    fn take_order(&mut self, call: Call, mind: Mind, memory: &mut EnemyMemory) -> Option<Remark> {
        match call {
            Call::Order(_, directive) => {
                self.obey(directive, mind, memory).then(|| self.orders.queue.clear())?;
                return Some(Remark::Obeys(directive));
            }
            Call::Then(_, code, directive) => {
                directive.with_point(|point| Some(ground_by(mind.world_query.stage, point)?.feet))?;
                self.orders.enqueue(code, directive).then_some(())?;
            }
            Call::Go(code) => self.orders.release(code),
            _ => self.orders.holds_fire = matches!(call, Call::HoldFire(_)),
        }
        Some(Remark::Understood)
    }

    fn read_messages(&mut self, mind: Mind, memory: &mut EnemyMemory, net: &RadioNet, journal: &mut Journal) {
        let squad = &net.squads[self.squad()];
        let since_tick = std::mem::replace(&mut self.heard_tick, mind.clock.tick);
        for message in mind.percepts.messages.iter().filter(|message| message.is_radio && message.tick >= since_tick) {
            let is_of_squad = net.status(message.sender).is_none_or(|sender| sender.squad == self.squad());
            let is_named = |element| element == Element::All || element == squad.element(mind.id);
            let is_understood = match Call::parse(&message.phrase) {
                Some(call)
                    if call.addressee().is_some_and(is_named) && is_of_squad && self.brief().assignment.is_none() =>
                {
                    self.take_order(call, mind, memory).map(|answer| journal.remark(mind, answer)).is_some()
                }
                Some(Call::SayAgain) => !is_of_squad,
                Some(call) => {
                    memory.be_told(call, mind);
                    true
                }
                None => true,
            };
            let answers =
                message.to.is_some() || squad.members.iter().find(|&&id| id != message.sender) == Some(&mind.id);
            self.tell((!is_understood && answers).then_some(Call::SayAgain));
        }
    }

    /// Passes on what its memory has just learnt, reads the radio, and chooses the enemy that matters most.
    pub(super) fn listen(&mut self, mind: Mind, memory: &mut EnemyMemory, net: &RadioNet, journal: &mut Journal) {
        let feet = mind.body.motion.feet;
        if self.snapped_feet.replace(feet) != Some(feet) {
            self.orders.here = mind.world_query.stage.snap_from(self.orders.here, feet).unwrap_or(self.orders.here);
        }
        if !mind.clock.is_due(mind.id, LOOK_EVERY_TICKS) {
            if self.is_fresh {
                memory.choose_quarry(mind, None, self.orders.targets(mind));
            }
            return;
        }
        let news = std::mem::take(&mut memory.news);
        if net.statuses.iter().any(|other| other.team == mind.body.team && other.id != mind.id) {
            self.tell(news);
        }
        self.read_messages(mind, memory, net, journal);
        if let Some(next) = self.orders.take_next(memory) {
            self.obey(next, mind, memory);
        }
        let task = net.squads[self.squad()].task;
        self.orders.agenda.assigned = task.map(|task| task.objective);
        memory.choose_quarry(
            mind,
            self.orders.directive.target().or(task.map(|task| task.at)),
            self.orders.targets(mind),
        );
        self.lookout.threshold = self.lookout.find_threshold(&self.orders.knowledge(mind, memory, net));
        self.orders.threshold = self.lookout.threshold;
    }

    pub(super) fn lead(&mut self, mind: Mind, memory: &mut EnemyMemory, net: &RadioNet, journal: &mut Journal) {
        let knowledge = self.orders.knowledge(mind, memory, net);
        let is_due = mind.clock.is_due(mind.id, 5 * LOOK_EVERY_TICKS) || self.is_fresh;
        let review = (is_due && knowledge.is_leader()).then(|| self.leading.review(&knowledge));
        let Some((orders, reason)) = review.flatten() else { return };
        let own = knowledge.squad.element(mind.id);
        let is_alone = knowledge.squad.members.len() == 1;
        for (element, directive) in orders {
            if element == Element::All || element == own {
                self.obey(directive, mind, memory);
            }
            if !is_alone {
                let call = Call::Order(element, directive);
                journal.record(mind, || Decision { choice: format!("order \"{call}\""), reason, options: Vec::new() });
                self.outbox.push_front(call);
            }
        }
    }

    fn conclude(&mut self, ending: Ending, memory: &mut EnemyMemory) {
        let was_a_room = matches!(self.orders.directive, Directive::Enter(..));
        match ending {
            Ending::Done => {}
            Ending::Lost(key) => memory.foe_mut(key).into_iter().for_each(|foe| foe.is_lost = !foe.is_in_view),
            Ending::Gone(key) => memory.give_up(|foe| foe.key == key && !foe.is_in_view),
            Ending::Exhausted => memory.leads.push(Lead::Exhausted),
            Ending::NoShow => memory.stop_expecting(),
            Ending::Arrived | Ending::Cleared | Ending::Barred => {
                self.orders.directive = Directive::Hold;
                self.orders.post = self.orders.here.feet;
                self.tell((ending == Ending::Cleared).then_some(if was_a_room {
                    Call::RoomCleared
                } else {
                    Call::Cleared
                }));
                self.tell((ending == Ending::Barred).then_some(Call::Barred));
            }
        }
    }

    fn intend(&mut self, mind: Mind, memory: &mut EnemyMemory, nav: &mut NavAgent, shared: &mut Shared) -> Intent {
        const SMOKED_POINTS: usize = 18;
        const POINT_EVERY_M: f64 = 1.5;
        let tick = mind.clock.tick;
        self.orders.is_cut_off = self.movement.is_cut_off;
        if (self.is_fresh || mind.clock.is_due(mind.id, 2 * LOOK_EVERY_TICKS)) && self.selector.is_marching() {
            // With one tactic lent to it, it has no errands of its own.
            if self.brief().assignment.is_none() {
                let escorts = shared.net.statuses.iter().filter(|it| it.is_escorting && it.team == mind.body.team);
                self.orders.agenda.follow_escort(escorts.map(|escort| escort.feet), mind);
                self.orders.agenda.reconsider(mind, shared.journal, self.movement.is_cut_off);
            }
            if self.movement.is_cut_off {
                self.movement.start_afresh(nav, tick);
            }
        }
        let knowledge = self.orders.knowledge(mind, memory, shared.net);
        let is_due = mind.clock.is_due(mind.id, LOOK_EVERY_TICKS) && !knowledge.is_startled();
        if is_due || self.selector.running().is_none() || self.selector.is_waiting {
            let ahead =
                nav.path_ahead(POINT_EVERY_M).skip_while(|point| point.distance(knowledge.here.feet) > POINT_EVERY_M);
            let path_ahead: &Vec<DVec3> = &ahead.take(SMOKED_POINTS).collect();
            if self.selector.choose(shared.turn, &Knowledge { path_ahead, ..knowledge }, shared.journal) {
                self.movement.start_afresh(nav, tick);
            }
        }
        let acted = self.selector.act(&Knowledge { is_cut_off: self.movement.is_cut_off, ..knowledge }, shared.journal);
        acted.unwrap_or_else(|ending| {
            match (ending, self.orders.queue.front()) {
                (Ending::Arrived, _) if self.movement.is_cut_off => shared.journal.remark(mind, Remark::NoWay),
                (Ending::Arrived, None) => shared.journal.remark(mind, Remark::InPosition(None)),
                (Ending::Arrived, Some(&(Some(code), _))) => {
                    shared.journal.remark(mind, Remark::InPosition(Some(code)))
                }
                _ => {}
            }
            self.conclude(ending, memory);
            self.movement.start_afresh(nav, tick);
            Intent::staying(mind.body.stance.posture)
        })
    }

    pub(super) fn fight(
        &mut self,
        mind: Mind,
        memory: &mut EnemyMemory,
        Actuators { nav, fire }: Actuators,
        mut shared: Shared,
    ) -> Command {
        if let Some(assignment) = self.brief().assignment.clone().filter(|_| self.is_fresh) {
            memory.update(mind);
            assignment.at.filter(|_| assignment.tactic != TacticName::Clear).inspect(|&at| memory.suspect(at, mind));
            self.obey(assignment.directive(self.orders.here.feet), mind, memory);
            memory.choose_quarry(mind, assignment.at, &[]);
        }
        if self.is_fresh {
            self.movement.start_afresh(nav, mind.clock.tick);
        }
        self.movement.review(nav, mind.clock.tick);
        let intent = self.intend(mind, memory, nav, &mut shared);
        self.is_fresh = false;
        let knowledge = &self.orders.knowledge(mind, memory, shared.net);
        let intent = if knowledge.holds_fire() { Intent { fire: Fire::Hold, ..intent } } else { intent };
        let intent = self.corners.open(intent, nav, knowledge);
        let intent = self.movement.dash(intent, nav, knowledge);
        let target = fire.choose_deadliest(mind, shared.journal).filter(|_| intent.throwing.is_none());
        let may_fire = intent.fire != Fire::Hold && !knowledge.holds_fire() && !knowledge.is_startled();
        let fires = may_fire
            && target.is_some_and(|it| targeting::has_a_shot(it, mind) && shooting::spares_captives(it, knowledge));
        let engaged = target.filter(|_| fires && !nav.is_committed());
        let intent = self.footwork.adjust(intent, engaged, fire.idle_s(mind), knowledge);
        let act = shooting::next_act(&intent, knowledge);
        let mut command = Command { posture: intent.posture, lean: intent.lean, act, ..Command::default() };
        self.movement.go(&intent, fires && intent.halts_to_fire, knowledge, nav, &mut command);
        fire.aiming = shooting::aiming(&intent, target, fires, self.lookout.wanted(&intent, knowledge), knowledge);
        command
    }
}

/// What all soldiers share in one tick.
pub(super) struct Shared<'a> {
    pub net: &'a RadioNet,
    pub turn: &'a mut Option<SearchTurn>,
    pub journal: &'a mut Journal,
}
