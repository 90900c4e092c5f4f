//! A soldier's will to fight, from its squad's losses, its own fear, its isolation and the odds.

use serde::Serialize;

use super::radio_net::MOURNED_S;
use crate::ai::Knowledge;

/// That of a regular soldier who has met nobody. The scale runs from 0 to 1.
const FRESH: f64 = 0.68;
/// Friends and enemies count within this.
const NEAR_M: f64 = 25.0;
const LEADERLESS_S: f64 = 15.0;
/// The resolve changes only once the morale is this far past a threshold.
const HYSTERESIS: f64 = 0.04;

/// What a soldier's morale inclines it to do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub enum Resolve {
    /// It runs, and surrenders if it is cornered.
    Routed,
    /// It withdraws when it can do so unseen.
    FallingBack,
    /// It keeps its ground, and does not go after the enemy.
    Holding,
    /// It fights as usual.
    #[default]
    Steady,
    /// It takes more risk to finish the enemy.
    Pressing,
}

impl Resolve {
    fn of(morale: f64) -> Self {
        match morale {
            ..0.05 => Self::Routed,
            ..0.2 => Self::FallingBack,
            ..0.36 => Self::Holding,
            ..0.9 => Self::Steady,
            _ => Self::Pressing,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["rout", "fall back", "hold", "steady", "press"][self as usize]
    }

    /// The factor on RiskVsTime.
    pub(crate) fn caution(self) -> f64 {
        [2.0, 2.0, 1.5, 1.0, 0.5][self as usize]
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Morale {
    pub resolve: Resolve,
}

/// What raises or lowers a soldier's morale now, each with its reason.
fn influences(knowledge: &Knowledge) -> [(f64, &'static str); 6] {
    let (condition, squad) = (knowledge.condition(), knowledge.squad);
    let own = || knowledge.casualties().filter(|casualty| casualty.squad == knowledge.brief.squad);
    let freshness = |tick: u64| (1.0 - knowledge.since_s(tick) / MOURNED_S).max(0.0);
    let lost = own().map(|casualty| freshness(casualty.tick)).sum::<f64>() / squad.full_strength.max(1) as f64;
    let is_leaderless = own().any(|it| it.was_leader && knowledge.since_s(it.tick) < LEADERLESS_S);
    let friends = knowledge.mates().filter(|mate| knowledge.mind.range_m(mate.feet) < NEAR_M).count();
    let is_isolated = friends == 0 && squad.full_strength > 1 && knowledge.is_in_contact();
    let seen =
        knowledge.enemies().filter(|foe| foe.id.is_some() && !foe.is_briefed && knowledge.since_s(foe.tick) < 8.0);
    let odds = match seen.count() {
        0 => 0.0,
        enemies => libm::log2((friends + 1) as f64 / enemies as f64).clamp(-2.0, 2.0),
    };
    let downed: f64 = knowledge.memory.downed_ticks.iter().map(|&tick| freshness(tick)).sum();
    [
        (-0.6 * lost, "its squad has taken losses"),
        (-0.1 * f64::from(is_leaderless), "its leader has fallen"),
        (-0.15 * condition.fear - 0.1 * condition.suppression, "it is suppressed and afraid"),
        (-0.1 * f64::from(is_isolated), "it is alone"),
        (0.08 * odds, if odds > 0.0 { "it outnumbers the enemy" } else { "it is outnumbered" }),
        ((0.08 * downed).min(0.25), "the enemy has taken losses"),
    ]
}

impl Morale {
    /// If its resolve changes, gives the strongest reason, and every influence.
    pub fn review(&mut self, knowledge: &Knowledge) -> Option<(&'static str, [(f64, &'static str); 6])> {
        let influences = influences(knowledge);
        let training = 0.3 * (1.0 - knowledge.brief.skill.reaction);
        let morale = FRESH + training + influences.iter().map(|(by, _)| by).sum::<f64>();
        let resolve = self.resolve.clamp(Resolve::of(morale - HYSTERESIS), Resolve::of(morale + HYSTERESIS));
        let sign = match resolve.cmp(&std::mem::replace(&mut self.resolve, resolve)) {
            std::cmp::Ordering::Equal => return None,
            ordering => f64::from(ordering as i8),
        };
        let strongest = influences.into_iter().max_by(|a, b| (sign * a.0).total_cmp(&(sign * b.0)));
        let reason = strongest.filter(|(by, _)| sign * by > 0.0).map_or("time has passed", |(_, reason)| reason);
        Some((reason, influences))
    }
}
