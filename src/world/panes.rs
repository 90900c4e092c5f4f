//! Window panes shatter when a bullet, a grenade or a blast strikes them. Breakables go once they have taken enough damage,
//! or a body has pushed against them for long enough.

use std::collections::BTreeMap;

use bevy::ecs::prelude::*;
use defilade_nav::agent::body::FORCING_S;
use defilade_nav::clock::TICK_S;
use defilade_nav::collision::{Bounds, Mask, Space};
use defilade_nav::level::{Level, Substance};
use glam::DVec3;
use serde::Serialize;

use super::events::Events;
use super::{Body, Command, Consequences, Event, Phase, Roster, Simulation, Terrain};

/// The brushes of the panes and breakables that have gone, in that order.
#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct BrokenPanes(pub Vec<u32>);

/// The share of its health that each group of breakable brushes has lost.
#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Wear(BTreeMap<u32, f64>);

impl Wear {
    /// `share` gives the share that is lost, from the brush's health.
    fn add(&mut self, brush: usize, share: impl FnOnce(f64) -> f64, level: &Level, events: &mut Events) {
        let substance = |info: &defilade_nav::level::BrushInfo| match info.substance {
            Substance::Breakable { group, health, .. } => Some((group, health)),
            _ => None,
        };
        let Some((group, health)) = level.brush_infos.get(brush).and_then(substance) else { return };
        let worn = self.0.entry(group).or_default();
        let was_whole = *worn < 1.0;
        *worn += share(health);
        if was_whole && *worn >= 1.0 {
            let own = (0..).zip(&level.brush_infos).filter(|(_, info)| substance(info).is_some_and(|it| it.0 == group));
            events.0.extend(own.map(|(pane, _)| Event::Shattered { pane }));
        }
    }

    /// Damages a brush, if it is a breakable.
    pub fn damage(&mut self, brush: usize, damage: f64, level: &Level, events: &mut Events) {
        self.add(brush, |health| damage / health, level, events);
    }

    /// A blast destroys the breakables within half its radius.
    fn blast(&mut self, at: DVec3, radius_m: f64, level: &Level, space: &Space, events: &mut Events) {
        for brush in space.indices_near(&Bounds::around([at]).padded(DVec3::splat(radius_m / 2.0)), Mask::BREAKABLE) {
            let nearest = at.clamp(space.brush(brush).bounds.min, space.brush(brush).bounds.max);
            if space
                .first_hit(at, nearest, Mask::BULLET)
                .is_none_or(|hit| space.brush(hit.brush).mask.meets(Mask::BREAKABLE))
            {
                self.add(brush, |_| 1.0, level, events);
            }
        }
    }
}

/// Wears down the breakables that blasts reach, and the one that each body is pushing against.
fn force(
    (terrain, roster): (Res<Terrain>, Res<Roster>),
    (mut wear, mut events): (ResMut<Wear>, ResMut<Events>),
    bodies: Query<(&Body, &Command)>,
) {
    const REACH_M: f64 = 0.1;
    if !terrain.space.has_any(Mask::BREAKABLE) {
        return;
    }
    let blast =
        |event: &Event| if let Event::Blast { at, radius_m, .. } = *event { Some((at, radius_m)) } else { None };
    for (at, radius_m) in Vec::from_iter(events.0.iter().filter_map(blast)) {
        wear.blast(at, radius_m, &terrain.stage.level, &terrain.space, &mut events);
    }
    for (body, command) in bodies.iter_many(&roster.soldiers).filter(|(body, _)| body.can_act()) {
        let Some(way) = command.movement.try_normalize() else { continue };
        let (hull, mut pushed) = (terrain.stage.nav.agent().hull_like(body.stance.hull()), None);
        let ahead = body.motion.feet + (way * REACH_M).extend(0.01);
        terrain.space.visit_overlaps(hull, ahead, Mask::BREAKABLE, |brush| pushed = pushed.or(Some(brush)));
        pushed.into_iter().for_each(|brush| wear.add(brush, |_| TICK_S / FORCING_S, &terrain.stage.level, &mut events));
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Wear::default());
    simulation.add_state_resource(BrokenPanes::default());
    simulation.add_systems(Phase::Judge, (force, remove).chain().before(Consequences));
}

impl Events {
    /// Shatters a brush at the end of the tick, if it is a pane. Returns whether it is.
    pub fn strike(&mut self, brush: usize, level: &Level) -> bool {
        let is_pane =
            level.brush_infos.get(brush).is_some_and(|it| it.substance == Substance::Pane && it.mover.is_none());
        if is_pane && !self.0.contains(&Event::Shattered { pane: brush as u32 }) {
            self.0.push(Event::Shattered { pane: brush as u32 });
        }
        is_pane
    }

    /// Shatters the panes that a blast reaches.
    pub fn blow_out(&mut self, at: DVec3, radius_m: f64, level: &Level, space: &Space) {
        for brush in space.indices_near(&Bounds::around([at]).padded(DVec3::splat(radius_m)), Mask::BULLET) {
            let centre = space.brush(brush).bounds.centre();
            if centre.distance(at) < radius_m && space.is_clear(at, centre, Mask::SIGHT) {
                self.strike(brush, level);
            }
        }
    }
}

fn remove(events: Res<Events>, mut terrain: ResMut<Terrain>, mut broken: ResMut<BrokenPanes>) {
    for event in &events.0 {
        if let Event::Shattered { pane } = *event {
            terrain.space.remove(pane as usize);
            terrain.cover.remove(pane as usize);
            broken.0.push(pane);
        }
    }
}
