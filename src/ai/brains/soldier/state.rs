//! One soldier's state, and what it does in each stage of a tick.

use std::collections::VecDeque;
use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use super::Brief;
use super::movement::Movement;
use super::utility::{TacticSelector, Turn};
use crate::ai::brains::agenda::Agenda;
use crate::ai::fire_control::gunner::Gunner;
use crate::ai::fire_control::soldier;
use crate::ai::fire_control::watch::Sights;
use crate::ai::journal::Decision;
use crate::ai::memory::enemies::ground_by;
use crate::ai::squad::{Call, Directive, Element, Formation, Leading, RadioNet, Status};
use crate::ai::tactics::{Ending, Kind, Plan};
use crate::ai::{EnemyMemory, Fire, Intent, Journal, Knowledge, Mind};
use crate::combat::perception::LOOK_EVERY_TICKS;
use crate::world::{Body, BodyId, Command, Speech};

/// How far one who is told to hold, or to follow, may go for cover.
const HOLD_M: f64 = 5.0;
const FOLLOW_M: f64 = 12.0;
const MAX_CALLS: usize = 16;

/// What a soldier knows, as against what it is doing.
#[derive(Debug, Clone, Serialize)]
struct Memory {
    #[serde(skip)]
    brief: Arc<Brief>,
    intel: EnemyMemory,
    agenda: Agenda,
    here: Place,
    directive: Directive,
    formation: Formation,
    /// Where it was when it was told to hold.
    post: DVec3,
    threshold: Option<DVec3>,
    is_cut_off: bool,
}

impl Memory {
    fn knowledge<'a>(&'a self, mind: Mind<'a>, net: &'a RadioNet) -> Knowledge<'a> {
        let Self { brief, intel, agenda, here, directive, formation, post, threshold, is_cut_off } = self;
        let squad = &net.squads[brief.squad];
        let leader = squad.members.first().filter(|&&id| id != mind.id).and_then(|&id| net.status(id));
        let guarded = brief.guard_m.map(|radius_m| (brief.home.0.feet, radius_m));
        let leash = match *directive {
            Directive::Hold => Some((*post, HOLD_M)),
            Directive::Move(point) => Some((point, HOLD_M)).filter(|_| mind.range_m(point) < HOLD_M),
            Directive::Follow(_) => guarded.or(leader.map(|leader| (leader.feet, FOLLOW_M))).or(agenda.held(mind)),
            Directive::Engage => guarded.or(agenda.held(mind)),
            _ => None,
        };
        Knowledge {
            mind,
            brief,
            intel,
            net,
            squad,
            here: *here,
            directive: *directive,
            formation: *formation,
            leash,
            goal: agenda.goal,
            hunts: agenda.is_hunting(mind) && guarded.is_none(),
            threshold: *threshold,
            is_cut_off: *is_cut_off,
        }
    }
}

#[derive(Component, Debug, Clone, Serialize)]
pub struct Soldier {
    memory: Memory,
    selector: TacticSelector,
    leading: Leading,
    legs: Movement,
    sights: Sights,
    gunner: Gunner,
    outbox: VecDeque<Call>,
    /// It has done nothing since it was made, or last set aside.
    is_fresh: bool,
    /// Where the body was when `here` was last looked up.
    #[serde(skip)]
    snapped_feet: Option<DVec3>,
}

impl Soldier {
    pub fn new(brief: Arc<Brief>) -> Self {
        let memory = Memory {
            intel: EnemyMemory::of(&brief.foes),
            agenda: Agenda::new(brief.duties.clone(), brief.enemy_homes.clone()),
            here: brief.home.0,
            directive: Directive::Follow(None),
            formation: brief.formation,
            post: brief.home.0.feet,
            threshold: None,
            is_cut_off: false,
            brief: brief.clone(),
        };
        Self {
            memory,
            selector: TacticSelector::with(brief.own_tactics.clone()),
            leading: Leading::default(),
            legs: Movement::default(),
            sights: Sights::default(),
            gunner: Gunner::default(),
            outbox: VecDeque::new(),
            is_fresh: true,
            snapped_feet: None,
        }
    }

    pub fn tactic(&self) -> Option<&str> {
        self.selector.name()
    }

    pub fn directive(&self) -> Directive {
        self.memory.directive
    }

    pub fn formation(&self) -> Formation {
        self.memory.formation
    }

    pub fn squad(&self) -> usize {
        self.memory.brief.squad
    }

    pub fn intel(&self) -> &EnemyMemory {
        &self.memory.intel
    }

    pub fn brief(&self) -> &Brief {
        &self.memory.brief
    }

    pub(super) fn shared_brief(&self) -> Arc<Brief> {
        self.memory.brief.clone()
    }

    /// It keeps only what it knows of the enemy.
    pub(super) fn rebriefed(&self, brief: Arc<Brief>) -> Self {
        let mut fresh = Self::new(brief);
        fresh.memory.intel = self.memory.intel.clone();
        fresh
    }

    /// Where its duties send it.
    pub fn goal(&self) -> Option<Place> {
        self.memory.agenda.goal.map(|goal| goal.place)
    }

    /// Drops what it was doing; once out of play, also all that it has learnt.
    pub(super) fn rest(&mut self, forgets: bool, tick: u64) {
        if !self.is_fresh || forgets && self.memory.intel.heeded_tick > 0 {
            let mut fresh = Self::new(self.memory.brief.clone());
            if !forgets {
                (fresh.memory, fresh.outbox) = (self.memory.clone(), std::mem::take(&mut self.outbox));
            } else if tick > 0 {
                fresh.memory.intel.foes.clear();
            }
            *self = fresh;
        }
    }

    pub(super) fn status(&self, id: BodyId, body: &Body) -> Status {
        let plan = self.selector.plan();
        Status {
            id,
            team: body.team,
            squad: self.squad(),
            feet: body.motion.feet,
            velocity_mps: body.motion.velocity_mps,
            claim: plan.and_then(Plan::claim),
            is_going_round: plan.is_some_and(Plan::is_going_round),
            is_held_up: self.legs.is_held_up,
            fired_tick: body.hands.fired_tick,
        }
    }

    fn tell(&mut self, calls: impl IntoIterator<Item = Call>) {
        self.outbox.extend(calls.into_iter().take(MAX_CALLS.saturating_sub(self.outbox.len())));
    }

    pub(super) fn next_speech(&mut self) -> Option<Speech> {
        self.outbox.pop_front().map(Call::speech)
    }

    /// Tells whether the order makes sense.
    fn obey(&mut self, directive: Directive, mind: Mind) -> bool {
        let (memory, grounded) = (&mut self.memory, |point| Some(ground_by(mind.world_query.stage, point)?.feet));
        let Some(directive) = directive.with_point(grounded) else { return false };
        match directive {
            Directive::Follow(formation) => memory.formation = formation.unwrap_or(memory.formation),
            Directive::BaseOfFire(point) | Directive::Flank(point) => memory.intel.suspect(point, mind),
            _ => {}
        }
        // One who is fighting well from cover need not stop to be told to.
        if directive != Directive::Engage || !self.selector.plan().is_some_and(Plan::is_posted) {
            self.selector.drop_plan();
        }
        (memory.directive, memory.post) = (directive, memory.here.feet);
        true
    }

    fn heed_messages(&mut self, mind: Mind, net: &RadioNet, since_tick: u64) {
        let squad = &net.squads[self.squad()];
        for message in mind.percepts.messages.iter().filter(|message| message.is_radio && message.tick >= since_tick) {
            let is_of_squad = net.status(message.sender).is_none_or(|sender| sender.squad == self.squad());
            let is_named = |element| element == Element::All || element == squad.element(mind.id);
            let is_understood = match Call::parse(&message.phrase) {
                Some(Call::Order(..)) if self.brief().assignment.is_some() => true,
                Some(Call::Order(element, directive)) if is_of_squad && is_named(element) => self.obey(directive, mind),
                Some(Call::SayAgain) => !is_of_squad,
                Some(call) => {
                    self.memory.intel.be_told(call, mind);
                    true
                }
                None => true,
            };
            let answers =
                message.to.is_some() || squad.members.iter().find(|&&id| id != message.sender) == Some(&mind.id);
            self.tell((!is_understood && answers).then_some(Call::SayAgain));
        }
    }

    pub(super) fn learn(&mut self, mind: Mind, net: &RadioNet) {
        let feet = mind.body.motion.feet;
        if self.snapped_feet.replace(feet) != Some(feet) {
            self.memory.here = mind.world_query.stage.snap(feet).unwrap_or(self.memory.here);
        }
        if !mind.clock.is_due(mind.id, LOOK_EVERY_TICKS) {
            return;
        }
        let since_tick = self.memory.intel.heeded_tick;
        let calls = self.memory.intel.update(mind);
        if net.statuses.iter().any(|other| other.team == mind.body.team && other.id != mind.id) {
            self.tell(calls);
        }
        self.heed_messages(mind, net, since_tick);
        self.memory.intel.choose_quarry(mind, self.memory.directive.target());
        self.sights.threshold = self.sights.find_threshold(&self.memory.knowledge(mind, net));
        self.memory.threshold = self.sights.threshold;
    }

    pub(super) fn lead(&mut self, mind: Mind, net: &RadioNet, journal: &mut Journal) {
        let knowledge = self.memory.knowledge(mind, net);
        let is_due = mind.clock.is_due(mind.id, 5 * LOOK_EVERY_TICKS) || self.is_fresh;
        let Some((orders, reason)) =
            (is_due && knowledge.is_leader()).then(|| self.leading.review(&knowledge)).flatten()
        else {
            return;
        };
        let (own, is_alone) = (knowledge.squad.element(mind.id), knowledge.squad.members.len() == 1);
        for (element, directive) in orders {
            if element == Element::All || element == own {
                self.obey(directive, mind);
            }
            if !is_alone {
                let call = Call::Order(element, directive);
                journal.record(mind, || Decision { choice: format!("order \"{call}\""), reason, options: Vec::new() });
                self.outbox.push_front(call);
            }
        }
    }

    fn conclude(&mut self, ending: Ending, mind: Mind) {
        let Memory { intel, directive, post, here, .. } = &mut self.memory;
        match ending {
            Ending::Done => {}
            Ending::Lost(key) => intel.foe_mut(key).into_iter().for_each(|foe| foe.is_lost = !foe.is_in_view),
            Ending::Gone(key) => intel.foes.retain(|foe| foe.key != key || foe.is_in_view),
            Ending::NoShow => intel.stop_expecting(),
            Ending::Arrived | Ending::Cleared => (*directive, *post) = (Directive::Hold, here.feet),
        }
        self.legs.start_afresh(mind.clock.tick);
    }

    fn intend(&mut self, mind: Mind, net: &RadioNet, turn: &mut Option<Turn>, journal: &mut Journal) -> Intent {
        const SMOKED_POINTS: usize = 18;
        self.memory.is_cut_off = self.legs.is_cut_off;
        if mind.clock.is_due(mind.id, 2 * LOOK_EVERY_TICKS) {
            // With one tactic lent to it, it has no errands of its own.
            if self.selector.plan().is_none_or(Plan::is_march) && self.brief().assignment.is_none() {
                self.memory.agenda.reconsider(mind, journal, self.legs.is_cut_off);
            }
            if self.legs.is_cut_off && self.selector.plan().is_none_or(Plan::is_march) {
                self.legs.start_afresh(mind.clock.tick);
            }
        }
        let knowledge = self.memory.knowledge(mind, net);
        if mind.clock.is_due(mind.id, LOOK_EVERY_TICKS) && !knowledge.is_startled()
            || self.selector.is_idle()
            || self.selector.is_waiting
        {
            let way_ahead: Vec<DVec3> = self.legs.way_ahead(knowledge.here.feet, 1.5).take(SMOKED_POINTS).collect();
            if self.selector.choose(&way_ahead, turn, &knowledge, journal) {
                self.legs.start_afresh(mind.clock.tick);
            }
        }
        let (mut calls, knowledge) = (Vec::new(), Knowledge { is_cut_off: self.legs.is_cut_off, ..knowledge });
        let acted = self.selector.act(&knowledge, journal, &mut calls);
        self.tell(calls);
        acted.unwrap_or_else(|ending| {
            self.conclude(ending, mind);
            Intent::staying(mind.body.stance.posture)
        })
    }

    pub(super) fn fight(
        &mut self,
        mind: Mind,
        net: &RadioNet,
        turn: &mut Option<Turn>,
        journal: &mut Journal,
    ) -> Command {
        if let Some(assignment) = self.brief().assignment.clone().filter(|_| self.is_fresh) {
            self.memory.intel.update(mind);
            assignment.at.filter(|_| assignment.kind != Kind::Clear).inspect(|&at| self.memory.intel.suspect(at, mind));
            self.obey(assignment.directive(self.memory.here.feet), mind);
            self.memory.intel.choose_quarry(mind, assignment.at);
        }
        self.is_fresh = false;
        let intent = self.intend(mind, net, turn, journal);
        let knowledge = &self.memory.knowledge(mind, net);
        let act = soldier::next_act(&intent, knowledge);
        let mut command = Command { posture: intent.posture, lean: intent.lean, act, ..Command::default() };
        let target = self.gunner.choose(mind, journal).filter(|_| intent.throwing.is_none());
        let fires = intent.fire != Fire::Hold
            && !knowledge.is_startled()
            && target.is_some_and(|target| soldier::has_a_shot(target, knowledge));
        self.legs.go(&intent, fires && intent.halts_to_fire, knowledge, journal, &mut command);
        let idle_aim = self.sights.wanted(&intent, knowledge);
        // One who sprints for its life looks where it is going.
        match target.filter(|_| intent.gait != defilade_nav::agent::Gait::Sprint || intent.fire != Fire::Hold) {
            Some(target) => soldier::engage(&mut self.gunner, target, fires, knowledge, &mut command),
            None if soldier::rake(&mut self.gunner, &intent, knowledge, &mut command) => {}
            None => _ = self.gunner.turn_towards(intent.throwing.unwrap_or(idle_aim), mind, &mut command),
        }
        command
    }
}
