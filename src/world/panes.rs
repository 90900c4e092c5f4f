//! Window panes shatter when a bullet, a grenade or a blast strikes them.

use bevy::ecs::prelude::*;
use defilade_nav::collision::{Bounds, Mask, Space};
use defilade_nav::level::{Level, Substance};
use glam::DVec3;
use serde::Serialize;

use super::events::Events;
use super::{Consequences, Event, Phase, Simulation, Terrain};

/// The brushes of the panes that have shattered, in that order.
#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct BrokenPanes(pub Vec<u32>);

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(BrokenPanes::default());
    simulation.add_systems(Phase::Judge, remove.before(Consequences));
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
