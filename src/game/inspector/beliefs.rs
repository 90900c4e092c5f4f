//! Where a body takes its enemies to be, beside where they are.

use glam::DVec3;

use crate::ai::{EnemyMemory, Runner};
use crate::game::Live;
use crate::world::{BodyId, Percepts};

pub struct Belief {
    /// `None` for one who was only heard, or guessed at.
    pub id: Option<BodyId>,
    pub feet: DVec3,
    pub doubt_m: f64,
    /// When it was learnt; `None` if in the briefing.
    pub tick: Option<u64>,
    /// Where that enemy really is, or for an unnamed one the nearest; `None` if it is dead.
    pub truth: Option<DVec3>,
}

pub fn of(live: &Live, own: BodyId) -> Vec<Belief> {
    let team = live.cast.team(own);
    let belief = |id: Option<BodyId>, feet: DVec3, doubt_m, tick| {
        let meant = live.fighters().filter(|&(other, side, _)| side != team && id.is_none_or(|id| id == other));
        let truth = meant.map(|(.., pose)| pose.feet).min_by_key(|truth| truth.distance(feet).to_bits());
        Belief { id, feet, doubt_m, tick, truth }
    };
    if let Some(memory) = live.get::<EnemyMemory>(own) {
        let foes = memory.foes.iter();
        return foes.map(|foe| belief(foe.id, foe.feet, foe.doubt_m, (!foe.is_briefed).then_some(foe.tick))).collect();
    }
    let contacts = live.get::<Percepts>(own).into_iter().flat_map(|percepts| &percepts.contacts);
    let seen = contacts.filter(|it| it.is_enemy_of(team));
    let mut all: Vec<Belief> = seen.map(|it| belief(Some(it.id), it.feet, 0.0, Some(it.seen_tick))).collect();
    for (&id, threat) in
        live.get::<Runner>(own).iter().flat_map(|it| it.briefing.enemies.iter().zip(&it.briefing.threats))
    {
        all.extend(all.iter().all(|known| known.id != Some(id)).then(|| belief(Some(id), threat.feet, 0.0, None)));
    }
    all
}
