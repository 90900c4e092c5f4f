//! Breaking off a fight that is being lost, and giving up one that cannot be left.

use std::sync::Arc;

use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::mesh::Place;
use serde::Serialize;

use super::{Scheduling, Tactic};
use crate::ai::squad::{DEMAND, Resolve};
use crate::ai::{Fire, Intent, Knowledge, Upkeep};
use crate::planning::{Positions, hides_from};
use crate::world::{Act, SoundKind};

const BADLY_HURT: f64 = 30.0;
const FURTHER_M: f64 = 5.0;
/// It stays hidden at least this long, and far longer with nothing to fight with.
const REST_S: f64 = 3.0;

#[derive(Debug, Clone, Serialize)]
struct Withdrawal {
    refuge: Place,
    course: Arc<[Place]>,
    arrived_tick: Option<u64>,
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    const NEAR_M: f64 = 25.0;
    let is_near = |feet| knowledge.mind.range_m(feet) < NEAR_M;
    knowledge.quarry().filter(|foe| !foe.is_briefed && knowledge.since_s(foe.tick) < 3.0)?;
    let foes = knowledge
        .enemies()
        .filter(|foe| foe.id.is_some() && knowledge.since_s(foe.tick) < 3.0 && is_near(foe.feet))
        .count();
    let friends = 1 + knowledge.mates().filter(|mate| is_near(mate.feet)).count();
    let reason = match knowledge.condition().health {
        _ if !knowledge.can_fight() => return Some(knowledge.because(0.85, "it has nothing to fight with")),
        _ if knowledge.resolve == Resolve::Routed => return Some(knowledge.because(0.85, "its nerve has gone")),
        _ if knowledge.resolve == Resolve::FallingBack => "its squad is beaten for now",
        ..BADLY_HURT if knowledge.condition().bleeding_per_s > 0.0 => "it is badly hurt",
        _ => (foes >= 4 * friends).then_some("it is far outnumbered")?,
    };
    knowledge.is_hidden().then(|| knowledge.because(0.78, reason))
}

/// Whether an enemy close by has just called on it to give up, at a moment when it could not fight back.
fn is_called_on(knowledge: &Knowledge) -> bool {
    const WITHIN_M: f64 = 12.0;
    const FRESH_S: f64 = 2.0;
    let (mind, condition) = (knowledge.mind, knowledge.condition());
    let demands =
        mind.percepts.messages.iter().filter(|it| {
            !it.is_radio && knowledge.since_s(it.tick) < FRESH_S && it.phrase.eq_ignore_ascii_case(DEMAND)
        });
    demands.filter(|it| knowledge.mates().all(|mate| mate.id != it.sender) && it.sender != mind.id).any(|demand| {
        let is_faced = knowledge.enemies().any(|foe| foe.id == Some(demand.sender) && foe.is_in_view);
        let is_near = mind.percepts.sounds.iter().any(|sound| {
            sound.kind == SoundKind::Voice && sound.tick == demand.tick && mind.range_m(sound.position) < WITHIN_M
        });
        let is_shaken = knowledge.resolve < Resolve::Steady || condition.health < 2.0 * BADLY_HURT;
        let is_off_guard = !is_faced && !knowledge.has_heard_fire() || mind.body.hands.task().is_some();
        is_near && (is_shaken || is_off_guard && knowledge.room_m(knowledge.here.feet) > 0.5 * WITHIN_M)
    })
}

fn surrender_appeal(knowledge: &Knowledge) -> Option<f64> {
    const COVERED_M: f64 = 20.0;
    let (condition, feet) = (knowledge.condition(), knowledge.here.feet);
    let covering = knowledge
        .enemies()
        .filter(|foe| foe.is_in_view && foe.feet.distance(feet) < COVERED_M && foe.cosine_to(feet) > 0.9);
    let is_broken = condition.health < BADLY_HURT && condition.fear > 0.7 && knowledge.room_m(feet) > COVERED_M;
    let is_cornered = knowledge.enemies().any(|foe| foe.is_in_view && foe.feet.distance(feet) < 0.4 * COVERED_M);
    match covering.count() {
        _ if is_called_on(knowledge) => {
            Some(knowledge.because(1.0, "it is called on to give up, and is in no state to fight"))
        }
        1.. if !knowledge.can_fight() => Some(knowledge.because(1.0, "it is covered, with nothing to fight with")),
        1.. if knowledge.resolve == Resolve::Routed && is_cornered => {
            Some(knowledge.because(1.0, "it is routed, and cornered"))
        }
        2.. if is_broken => Some(knowledge.because(1.0, "it is hurt, alone and covered by two")),
        _ => None,
    }
}

impl Withdrawal {
    fn begin(knowledge: &Knowledge) -> Option<Self> {
        let (foe, watchers) = (knowledge.quarry()?, knowledge.watchers());
        let (approach, range_m) = (knowledge.approach(&watchers, 250, |_| 0.0), knowledge.mind.range_m(foe.feet));
        let further =
            approach.along_walls(foe.feet).filter(|place| place.feet.distance(foe.feet) > range_m + FURTHER_M);
        let reach = |place| approach.reach(place).unwrap_or_default();
        let refuges = Positions::among(further.take(40))
            .keep("hidden from all", |place| hides_from(place, &watchers, approach.space))
            .keep("free of friends", |place| knowledge.room_m(place.feet) > 1.4)
            .score("safe to reach", 3.0, |place| 1.0 / (1.0 + reach(place).exposed_m / 2.0))
            .score("far from the enemy", 1.0, |place| (place.feet.distance(foe.feet) - range_m) / 15.0)
            .score("near friends", 1.0, |place| 6.0 / knowledge.room_m(place.feet));
        knowledge.show(&refuges);
        let (refuge, _) = refuges.best()?;
        Some(Self { refuge, course: approach.course(refuge).into(), arrived_tick: None })
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        if knowledge.mind.range_m(self.refuge.feet) < 0.4 {
            self.arrived_tick.get_or_insert(knowledge.tick());
        }
        let is_found = knowledge.enemies().any(|foe| foe.is_in_view);
        let is_routed = knowledge.resolve == Resolve::Routed;
        // One who is being escorted goes on as soon as the fight is over.
        let is_wanted = knowledge.can_fight() || !knowledge.hunts && !knowledge.is_in_contact();
        let rest_s = if is_wanted && !is_routed { REST_S } else { 10.0 * REST_S };
        match self.arrived_tick {
            None if knowledge.is_cut_off => None,
            None => {
                let (gait, fire) = if is_routed { (Gait::Sprint, Fire::Hold) } else { Default::default() };
                let course = Some(self.course.clone());
                Some(Intent { course, gait, fire, upkeep: Upkeep::Later, ..Intent::going(self.refuge) })
            }
            Some(tick)
                if is_found || knowledge.since_s(tick) > rest_s && knowledge.mind.body.hands.task().is_none() =>
            {
                None
            }
            Some(_) => Some(Intent { upkeep: Upkeep::Now, ..Intent::staying(Posture::Kneel) }),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Retreat(Option<Withdrawal>);

impl Tactic for Retreat {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = Withdrawal::begin(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { cooldown_s: 20.0, keeps_cooldown: true, ..Scheduling::SEARCHING }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Surrender;

impl Tactic for Surrender {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        surrender_appeal(knowledge).unwrap_or(0.0)
    }

    fn act(&mut self, _: &Knowledge) -> Option<Intent> {
        Some(Intent { act: Some(Act::Surrender), ..Intent::default() })
    }
}
