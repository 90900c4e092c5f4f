//! What a soldier has been told to do, from which its knowledge is put together in each tick.

use std::collections::VecDeque;
use std::sync::Arc;

use defilade_nav::clock::ticks;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use super::Brief;
use crate::ai::brains::agenda::Agenda;
use crate::ai::squad::{Directive, Formation, GoCode, Morale, RadioNet};
use crate::ai::{EnemyMemory, Knowledge, Mind};

/// How far one who is told to hold, or to follow, may go for cover.
const HOLD_M: f64 = 5.0;
const FOLLOW_M: f64 = 12.0;
const QUIET_S: f64 = 15.0;
const MAX_QUEUED: usize = 32;

/// What a soldier has been told to do, and where it is.
#[derive(Debug, Clone, Serialize)]
pub struct Orders {
    #[serde(skip)]
    pub brief: Arc<Brief>,
    pub agenda: Agenda,
    pub here: Place,
    pub directive: Directive,
    /// The orders that come next, each with the go-code that it still waits for.
    pub queue: VecDeque<(Option<GoCode>, Directive)>,
    pub holds_fire: bool,
    pub formation: Formation,
    pub morale: Morale,
    /// Where it was when it was told to hold.
    pub post: DVec3,
    pub threshold: Option<DVec3>,
    pub is_cut_off: bool,
}

impl Orders {
    pub fn new(brief: Arc<Brief>) -> Self {
        Self {
            agenda: Agenda::new(brief.duties.clone(), brief.enemy_homes.clone()),
            here: brief.home.0,
            directive: Directive::Follow(None),
            queue: VecDeque::new(),
            holds_fire: false,
            formation: brief.formation,
            morale: Morale::default(),
            post: brief.home.0.feet,
            threshold: None,
            is_cut_off: false,
            brief,
        }
    }

    /// Tells whether there was room for it.
    pub fn enqueue(&mut self, code: Option<GoCode>, directive: Directive) -> bool {
        let has_room = self.queue.len() < MAX_QUEUED;
        self.queue.extend(has_room.then_some((code, directive)));
        has_room
    }

    /// Frees the first order that waits for a go-code, even if others are still before it. It breaks off an attack.
    pub fn release(&mut self, code: GoCode) {
        if self.directive.target().is_some() && self.queue.front().is_some_and(|(awaited, _)| *awaited == Some(code)) {
            self.directive = Directive::Engage;
        }
        self.queue.iter_mut().find(|(awaited, _)| *awaited == Some(code)).into_iter().for_each(|next| next.0 = None);
    }

    /// The next order, once it is due. Going somewhere ends in an order to hold, and an attack ends with its target.
    pub fn take_next(&mut self, memory: &EnemyMemory) -> Option<Directive> {
        const TARGET_M: f64 = 10.0;
        let is_gone = |at: DVec3| memory.foes.iter().all(|foe| foe.is_lost || foe.feet.distance(at) > TARGET_M);
        let is_done = || self.directive.point().is_none() || self.directive.target().is_some_and(is_gone);
        let is_due = matches!(self.queue.front(), Some((None, _))) && is_done();
        is_due.then(|| self.queue.pop_front())?.map(|(_, directive)| directive)
    }

    /// Where those start whom its present objective is to eliminate.
    pub fn targets(&self, mind: Mind) -> &[Place] {
        self.agenda.open(mind.percepts).and_then(|index| self.brief.targets.get(index)).map_or(&[], Vec::as_slice)
    }

    pub fn knowledge<'a>(&'a self, mind: Mind<'a>, memory: &'a EnemyMemory, net: &'a RadioNet) -> Knowledge<'a> {
        let Self { brief, agenda, here, directive, formation, morale, post, threshold, is_cut_off, holds_fire, .. } =
            self;
        let squad = &net.squads[brief.squad];
        let leader = squad.members.first().filter(|&&id| id != mind.id).and_then(|&id| net.status(id));
        let guarded = brief.guard_m.map(|radius_m| (brief.home.0.feet, radius_m));
        // One hidden enemy keeps a place from being held, so once a fight there is over it looks for any.
        let is_quiet = memory.contact_tick.is_some_and(|tick| mind.clock.tick > tick + ticks(QUIET_S));
        let unsecured =
            (is_quiet && guarded.is_none() && brief.allows("search")).then(|| agenda.occupied(mind)).flatten();
        let held = || agenda.held(mind).filter(|_| unsecured.is_none());
        let leash = match *directive {
            Directive::Hold => Some((*post, HOLD_M)),
            Directive::Move(point) => Some((point, HOLD_M)).filter(|_| mind.range_m(point) < HOLD_M),
            Directive::Follow(_) => guarded.or(leader.map(|leader| (leader.feet, FOLLOW_M))).or_else(held),
            Directive::Engage => guarded.or_else(held),
            _ => None,
        };
        Knowledge {
            mind,
            brief,
            memory,
            net,
            squad,
            here: *here,
            directive: *directive,
            is_told_to_hold_fire: *holds_fire,
            formation: *formation,
            resolve: morale.resolve,
            leash,
            goal: agenda.goal,
            hunts: agenda.is_hunting(mind) && guarded.is_none(),
            unsecured,
            threshold: *threshold,
            is_cut_off: *is_cut_off,
            current_tactic: None,
            current_stand: None,
            path_ahead: &[],
            notes: None,
        }
    }
}
