//! Choosing a tactic by its appeal, and keeping to it.

use std::sync::Arc;

use defilade_nav::clock::{seconds, ticks};
use serde::Serialize;

use crate::ai::tactics::repertoire::AnyTactic;
use crate::ai::tactics::{Ending, Notes};
use crate::ai::{Decision, Intent, Journal, Knowledge, NamedTactic, Remark, Weighing};

/// Another tactic takes over only if it appeals this much more, and unless it is urgent only after this long.
const MARGIN: f64 = 0.05;
const MIN_S: f64 = 1.0;
const URGENT: f64 = 0.8;
/// What it takes to cut an interruption short.
const EMERGENCY: f64 = 0.9;

/// The right to search the map. There is one in each tick, so that no tick holds many searches.
pub struct SearchTurn;

#[derive(Debug, Clone, Copy, Serialize)]
struct Running {
    /// In the selector's list.
    index: usize,
    appeal: f64,
    since_tick: u64,
}

struct Candidate {
    index: usize,
    appeal: f64,
    reason: &'static str,
}

#[derive(Debug, Clone, Serialize)]
pub struct TacticSelector {
    #[serde(skip)]
    tactics: Arc<[NamedTactic]>,
    /// The state of those that have been begun, each with its index. The others are as their prototypes.
    states: Vec<(usize, Box<dyn AnyTactic>)>,
    running: Option<Running>,
    /// Something brief, after which the running tactic goes on.
    interruption: Option<Running>,
    /// Those that are not to be tried again before these ticks.
    cooldowns: Vec<(usize, u64)>,
    /// It has had to leave a search for the next tick.
    pub is_waiting: bool,
}

impl TacticSelector {
    pub fn new(tactics: Arc<[NamedTactic]>) -> Self {
        Self {
            tactics,
            states: Vec::new(),
            running: None,
            interruption: None,
            cooldowns: Vec::new(),
            is_waiting: false,
        }
    }

    fn get(&self, index: usize) -> &dyn AnyTactic {
        let begun = self.states.iter().find(|(own, _)| *own == index);
        begun.map_or(&*self.tactics[index].prototype, |(_, state)| &**state)
    }

    fn get_mut(&mut self, index: usize) -> &mut dyn AnyTactic {
        let slot = self.states.iter().position(|(own, _)| *own == index).unwrap_or(self.states.len());
        if slot == self.states.len() {
            self.states.push((index, self.tactics[index].prototype.copy()));
        }
        &mut *self.states[slot].1
    }

    /// Drops the state of the built-in tactics that are not in use, which snapshots would otherwise carry.
    fn forget_unused(&mut self) {
        let is_in_use = |index| [self.running, self.interruption].iter().flatten().any(|it| it.index == index);
        self.states.retain(|&(index, _)| !self.tactics[index].is_built_in || is_in_use(index));
    }

    /// The tactic that is running, whether or not it is interrupted.
    pub fn running(&self) -> Option<&dyn AnyTactic> {
        Some(self.get(self.running?.index))
    }

    /// Whether it has nothing to do but follow orders and objectives, or leaves those to a user's tactic.
    pub fn is_marching(&self) -> bool {
        self.running.map(|it| &self.tactics[it.index]).is_none_or(|it| !it.is_built_in || &*it.name == "march")
    }

    /// What it is doing.
    pub fn name(&self) -> Option<&str> {
        Some(&self.tactics[self.interruption.or(self.running)?.index].name)
    }

    /// After an order, all is weighed afresh.
    pub fn drop_running(&mut self) {
        self.running = None;
        self.cooldowns.retain(|&(index, _)| self.tactics[index].prototype.scheduling().keeps_cooldown);
        self.forget_unused();
    }

    /// The best first.
    fn weigh(&self, knowledge: &Knowledge, journal: &mut Journal) -> Vec<Candidate> {
        let notes = Notes::default();
        let knowledge = Knowledge { notes: Some(&notes), ..*knowledge };
        let candidates = self.tactics.iter().enumerate().map(|(index, tactic)| {
            let assigned = knowledge.brief.assignment.as_ref().and_then(|it| it.appeal(&tactic.name, &knowledge));
            let appeal = assigned.unwrap_or_else(|| self.get(index).appeal(&knowledge));
            let reason = notes.reason.take().unwrap_or("it appeals most");
            Candidate { index, appeal, reason: if appeal > 0.0 { reason } else { tactic.needs } }
        });
        let mut candidates: Vec<Candidate> = candidates.collect();
        let weighing = |&Candidate { index, appeal, reason }: &Candidate| {
            let until_tick = self.cooldowns.iter().find(|(own, _)| *own == index).map_or(0, |&(_, tick)| tick);
            let cooldown_s = seconds(until_tick.saturating_sub(knowledge.tick()));
            Weighing { tactic: self.tactics[index].name.clone(), appeal, reason, cooldown_s }
        };
        journal.keep_weighings(knowledge.mind, candidates.iter().map(weighing));
        candidates.retain(|candidate| candidate.appeal > 0.0);
        candidates.sort_by(|a, b| b.appeal.total_cmp(&a.appeal));
        candidates
    }

    fn appeal_to_beat(&self, candidates: &[Candidate], knowledge: &Knowledge) -> f64 {
        if let Some(interruption) = self.interruption {
            return EMERGENCY.max(interruption.appeal + MARGIN);
        }
        let Some(Running { index, appeal, since_tick }) = self.running else { return 0.0 };
        let now =
            candidates.iter().find(|candidate| candidate.index == index).map_or(0.0, |candidate| candidate.appeal);
        let held = if self.get(index).scheduling().is_open_ended { now } else { appeal.max(now) };
        let is_new = knowledge.since_s(since_tick) < MIN_S && held > 0.3;
        MARGIN + if is_new { held.max(URGENT - 2.0 * MARGIN) } else { held }
    }

    /// Tells whether it has begun something new. It takes `turn` if it searches for positions, and waits if that has gone.
    pub fn choose(&mut self, turn: &mut Option<SearchTurn>, knowledge: &Knowledge, journal: &mut Journal) -> bool {
        let tick = knowledge.tick();
        self.cooldowns.retain(|(_, until_tick)| tick < *until_tick);
        self.is_waiting = false;
        let name = self.running.map(|running| self.tactics[running.index].name.clone());
        let stand = self.running().and_then(AnyTactic::stand).cloned();
        let knowledge = Knowledge { current_tactic: name.as_deref(), current_stand: stand.as_ref(), ..*knowledge };
        let candidates = self.weigh(&knowledge, journal);
        let to_beat = self.appeal_to_beat(&candidates, &knowledge);
        for &Candidate { index, appeal, reason } in candidates.iter().take_while(|candidate| candidate.appeal > to_beat)
        {
            let is_in_use = [self.running, self.interruption].iter().flatten().any(|it| it.index == index);
            if is_in_use || self.cooldowns.iter().any(|(own, _)| *own == index) {
                continue;
            }
            let scheduling = self.get(index).scheduling();
            if scheduling.searches && turn.take().is_none() {
                self.is_waiting = true;
                return false;
            }
            let notes = Notes::default();
            let has_begun = self.get_mut(index).begin(&Knowledge { notes: Some(&notes), ..knowledge });
            let running = Some(Running { index, appeal, since_tick: tick });
            match has_begun {
                true if scheduling.interrupts => self.interruption = running,
                true => self.running = running,
                false => self.cooldowns.push((index, tick + ticks(scheduling.retry_s))),
            }
            self.forget_unused();
            journal.keep_positions(knowledge.mind, notes.positions.take());
            journal.record(knowledge.mind, || Decision {
                choice: format!("{}{}", if has_begun { "" } else { "no " }, self.tactics[index].name),
                reason: if has_begun { reason } else { "the ground offers no position for it" },
                options: candidates
                    .iter()
                    .map(|it| (self.tactics[it.index].name.to_string(), 1.0 - it.appeal))
                    .collect(),
            });
            if has_begun {
                return true;
            } else if &*self.tactics[index].name == "cover" && knowledge.is_shot_at() {
                journal.remark(knowledge.mind, Remark::NoCover);
            }
        }
        false
    }

    fn end(&mut self, index: usize, min_cooldown_s: f64, knowledge: &Knowledge) {
        let cooldown_s = self.get(index).scheduling().cooldown_s.max(min_cooldown_s);
        self.cooldowns.push((index, knowledge.tick() + ticks(cooldown_s)));
        self.forget_unused();
    }

    /// The error tells how the running tactic has ended.
    pub fn act(&mut self, knowledge: &Knowledge, journal: &mut Journal) -> Result<Intent, Ending> {
        if let Some(Running { index, .. }) = self.interruption {
            if let Some(intent) = self.get_mut(index).act(knowledge) {
                return Ok(intent);
            }
            self.interruption = None;
            self.end(index, 0.0, knowledge);
        }
        let Running { index, since_tick, .. } = self.running.ok_or(Ending::Done)?;
        let notes = Notes::default();
        let intent = self.get_mut(index).act(&Knowledge { notes: Some(&notes), ..*knowledge });
        journal.keep_positions(knowledge.mind, notes.positions.take());
        intent.ok_or_else(|| {
            self.running = None;
            // What ends as soon as it begins would otherwise begin again and again.
            let is_futile = knowledge.since_s(since_tick) < MIN_S || knowledge.is_cut_off;
            self.end(index, if is_futile { MIN_S } else { 0.0 }, knowledge);
            notes.ending.get()
        })
    }
}
