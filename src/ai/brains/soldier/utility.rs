//! Choosing a tactic, and keeping to it.

use defilade_nav::clock::ticks;
use serde::Serialize;

use super::Own;
use crate::ai::journal::Decision;
use crate::ai::squad::Call;
use crate::ai::tactics::{Afoot, Aside, Ending, Kind, Plan};
use crate::ai::{Intent, Journal, Knowledge};

/// Another tactic takes over only if it appeals this much more, and unless it is urgent only after this long.
const MARGIN: f64 = 0.05;
const MIN_S: f64 = 1.0;
const URGENT: f64 = 0.8;

/// There is one in each tick, so that no tick holds many searches.
pub struct Turn;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
enum Pick {
    BuiltIn(Kind),
    Own(usize),
}

#[derive(Debug, Clone, Serialize)]
struct Running {
    pick: Pick,
    /// `None` for a user's tactic, which keeps its own state.
    plan: Option<Plan>,
    appeal: f64,
    since_tick: u64,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct TacticSelector {
    running: Option<Running>,
    /// Something brief, after which the tactic goes on.
    aside: Option<(Kind, Aside)>,
    /// Those that are not to be tried again before these ticks.
    barred: Vec<(Pick, u64)>,
    own: Vec<Own>,
    /// It has had to leave a search for the next tick.
    pub is_waiting: bool,
}

impl TacticSelector {
    pub fn with(own: Vec<Own>) -> Self {
        Self { own, ..Self::default() }
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.running.as_ref()?.plan.as_ref()
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_none()
    }

    fn name_of(&self, pick: Pick) -> &str {
        match pick {
            Pick::BuiltIn(kind) => kind.name(),
            Pick::Own(index) => &self.own[index].name,
        }
    }

    /// What it is doing.
    pub fn name(&self) -> Option<&str> {
        let pick = self.aside.as_ref().map(|&(kind, _)| Pick::BuiltIn(kind));
        pick.or(self.running.as_ref().map(|running| running.pick)).map(|pick| self.name_of(pick))
    }

    /// After an order, all is weighed afresh.
    pub fn drop_plan(&mut self) {
        self.running = None;
        self.barred.retain(|(pick, _)| matches!(pick, Pick::BuiltIn(Kind::Retreat | Kind::Grenade | Kind::Smoke)));
    }

    fn bar(&mut self, pick: Pick, for_s: f64, knowledge: &Knowledge) {
        self.barred.push((pick, knowledge.tick() + ticks(for_s)));
    }

    /// The best first.
    fn weigh(&self, afoot: &Afoot, knowledge: &Knowledge) -> Vec<(Pick, f64, &'static str)> {
        let built_in = knowledge.brief.tactics.iter().chain(&Kind::ALWAYS).filter_map(|&kind| {
            let appeal = match &knowledge.brief.assignment {
                Some(assignment) if !matches!(kind, Kind::Dodge | Kind::March) => assignment.appeal(kind, knowledge),
                _ => kind.appeal(afoot, knowledge),
            };
            appeal.map(|(appeal, reason)| (Pick::BuiltIn(kind), appeal, reason))
        });
        let own = self
            .own
            .iter()
            .enumerate()
            .map(|(index, own)| (Pick::Own(index), own.tactic.appeal(knowledge), "it appeals most"));
        let mut options: Vec<_> = own.chain(built_in).filter(|(_, appeal, _)| *appeal > 0.0).collect();
        options.sort_by(|a, b| b.1.total_cmp(&a.1));
        options
    }

    /// Tells whether it has begun something new. It takes `turn` if it searches for positions, and waits if that has gone.
    pub fn choose(
        &mut self,
        way_ahead: &[glam::DVec3],
        turn: &mut Option<Turn>,
        knowledge: &Knowledge,
        journal: &mut Journal,
    ) -> bool {
        const RETRY_S: f64 = 2.0;
        let (tick, mind) = (knowledge.tick(), knowledge.mind);
        self.barred.retain(|(_, until_tick)| tick < *until_tick);
        self.is_waiting = false;
        let before = self.plan().cloned();
        let afoot = Afoot { plan: before.as_ref(), way_ahead };
        let options = self.weigh(&afoot, knowledge);
        let to_beat = self.running.as_ref().map_or(0.0, |Running { pick, plan, appeal, since_tick }| {
            let now = options.iter().find(|option| option.0 == *pick).map_or(0.0, |option| option.1);
            let held = if plan.as_ref().is_some_and(Plan::is_open_ended) { now } else { appeal.max(now) };
            if knowledge.since_s(*since_tick) < MIN_S && held > 0.3 {
                held.max(URGENT - 2.0 * MARGIN) + MARGIN
            } else {
                held + MARGIN
            }
        });
        let to_beat = self.aside.as_ref().map_or(to_beat, |&(kind, _)| if kind == Kind::Dodge { 1.0 } else { 0.9 });
        for &(pick, appeal, reason) in options.iter().take_while(|(_, appeal, _)| *appeal > to_beat) {
            if self.barred.iter().any(|(barred, _)| *barred == pick)
                || self.running.as_ref().is_some_and(|it| it.pick == pick)
            {
                continue;
            }
            if matches!(pick, Pick::BuiltIn(kind) if kind.searches()) && turn.take().is_none() {
                self.is_waiting = true;
                return false;
            }
            let mut weighed = None;
            let has_begun = match pick {
                Pick::BuiltIn(kind) if kind.is_aside() => {
                    Aside::begin(kind, &afoot, knowledge).map(|it| self.aside = Some((kind, it)))
                }
                Pick::BuiltIn(kind) => Plan::begin(kind, &afoot, knowledge, &mut weighed)
                    .map(|plan| self.running = Some(Running { pick, plan: Some(plan), appeal, since_tick: tick })),
                Pick::Own(index) => (self.own[index].tactic.begin(knowledge))
                    .then(|| self.running = Some(Running { pick, plan: None, appeal, since_tick: tick })),
            };
            journal.keep_positions(mind, weighed);
            journal.record(mind, || Decision {
                choice: if has_begun.is_some() {
                    self.name_of(pick).to_owned()
                } else {
                    format!("no {}", self.name_of(pick))
                },
                reason: if has_begun.is_some() { reason } else { "the ground offers no position for it" },
                options: options
                    .iter()
                    .map(|&(pick, appeal, _)| (self.name_of(pick).to_owned(), 1.0 - appeal))
                    .collect(),
            });
            if has_begun.is_some() {
                return true;
            }
            self.bar(pick, if pick == Pick::BuiltIn(Kind::Flank) { 6.0 * RETRY_S } else { RETRY_S }, knowledge);
        }
        false
    }

    /// The error tells how the tactic has ended.
    pub fn act(
        &mut self,
        knowledge: &Knowledge,
        journal: &mut Journal,
        calls: &mut Vec<Call>,
    ) -> Result<Intent, Ending> {
        if let Some((kind, aside)) = &mut self.aside {
            let kind = *kind;
            if let Some(intent) = aside.act(knowledge) {
                return Ok(intent);
            }
            self.aside = None;
            self.bar(Pick::BuiltIn(kind), kind.rest_s(), knowledge);
        }
        let Running { pick, plan, since_tick, .. } = self.running.as_mut().ok_or(Ending::Done)?;
        let (pick, lasted_s, mut weighed) = (*pick, knowledge.since_s(*since_tick), None);
        let acted = match (plan, pick) {
            (Some(plan), _) => plan.act(knowledge, &mut weighed),
            (None, Pick::Own(index)) => self.own[index].tactic.act(knowledge).ok_or(Ending::Done),
            (None, Pick::BuiltIn(_)) => Err(Ending::Done),
        };
        journal.keep_positions(knowledge.mind, weighed);
        if let Err(ending) = acted {
            calls.extend((ending == Ending::Cleared).then_some(Call::Cleared));
            self.running = None;
            // What ends as soon as it begins would otherwise begin again and again.
            let least_s = if lasted_s < MIN_S || knowledge.is_cut_off { MIN_S } else { 0.0 };
            self.bar(
                pick,
                if let Pick::BuiltIn(kind) = pick { kind.rest_s().max(least_s) } else { least_s },
                knowledge,
            );
        }
        acted
    }
}
