//! The system in which civilians think: in batches, on several threads.
//!
//! Everyone reads the crowd's state as the tick found it, and the batches' reports are applied in order afterwards. The
//! batches depend only on the size of the crowd, so any number of threads gives the same result.

use bevy::ecs::prelude::*;
use defilade_nav::clock::ticks;
use defilade_nav::crowd::Neighbourhood;
use rayon::prelude::*;

use super::Civilian;
use crate::ai::navigation::crowd_state::Reports;
use crate::ai::navigation::{Budget, NavAgent, PedestrianContext, THINK_EVERY_TICKS};
use crate::ai::{CrowdState, Driven, Mind, ThinkContext};
use crate::world::{Body, BodyId, Command, Pedestrian, Percepts};

/// The most civilians in one batch.
const BATCH: usize = 256;
/// The batches share this many search steps in a tick, but each has at least the second figure.
const STEPS_A_TICK: u64 = 32_000;
const MIN_STEPS_A_BATCH: u64 = 4_000;

type Parts = (
    &'static BodyId,
    &'static Body,
    &'static Percepts,
    &'static Pedestrian,
    &'static mut Civilian,
    &'static mut NavAgent,
    &'static mut Command,
);

pub(in crate::ai) fn think(
    context: ThinkContext,
    mut crowd_state: ResMut<CrowdState>,
    mut civilians: Query<Parts, Without<Driven>>,
) {
    let (world_query, clock) = (context.sensors.world_query(), &*context.clock);
    if clock.tick.is_multiple_of(ticks(1.0)) {
        crowd_state.traffic.signals.forget_unused(clock.tick);
        crowd_state.crowding.tally();
    }
    let Some(pedestrian_mesh) = world_query.pedestrian_mesh() else { return };
    let is_due = |id: &BodyId| u64::from(id.0) % THINK_EVERY_TICKS == clock.tick % THINK_EVERY_TICKS;
    let mut due: Vec<_> = civilians.iter_mut().filter(|(id, ..)| is_due(id)).collect();
    if due.is_empty() {
        return;
    }
    due.sort_by_key(|(id, ..)| **id);
    // The first in each batch get its budget, so the line starts somewhere else each time.
    let (count, batches) = (due.len(), due.len().div_ceil(BATCH));
    due.rotate_left(((clock.tick / THINK_EVERY_TICKS).wrapping_mul(7919) % count as u64) as usize);
    let shared = &*crowd_state;
    let reports = due.par_chunks_mut(count.div_ceil(batches)).map(|batch| {
        let budget = Budget::of((STEPS_A_TICK / batches as u64).max(MIN_STEPS_A_BATCH));
        let mut reports =
            Reports { notices: Vec::with_capacity(2 * batch.len()), fears: Vec::new(), delays: Vec::new(), budget };
        for (id, body, percepts, pedestrian, civilian, agent, command) in
            batch.iter_mut().filter(|it| it.1.is_in_play())
        {
            let mind = Mind { id: **id, body, percepts, world_query, clock, crowd_state: shared };
            let neighbourhood =
                Neighbourhood::new(&pedestrian_mesh.nav, world_query.proximity, **id, pedestrian.place, clock.tick);
            let mut context = PedestrianContext { mind, pedestrian_mesh, neighbourhood, reports: &mut reports };
            **command = civilian.think(agent, &mut context);
        }
        reports
    });
    reports.collect::<Vec<_>>().into_iter().for_each(|reports| crowd_state.apply(reports));
}
