//! Generates off-mesh links between a lift's platform, whose area is at the bottom, and the landings at the top.

use glam::{DVec2, DVec3};

use super::Ground;
use crate::collision::{Bounds, Mask};
use crate::level::{Mover, MoverKind};
use crate::mesh::{Action, AreaId, Gateway};

/// A waiting agent stands this far clear of the platform's path.
const CLEAR_M: f64 = 0.1;
/// The time to start the lift and to step on or off.
const HANDLING_S: f64 = 1.5;

pub fn all(ground: Ground) -> Vec<Gateway> {
    let (level, step_m) = (ground.level, ground.agent.step_m);
    let lifts = (0..).zip(&level.movers).filter(|(_, mover)| mover.kind == MoverKind::Lift && mover.travel.z > step_m);
    lifts
        .flat_map(|(id, lift)| {
            of(lift, ground).into_iter().flatten().map(move |gateway| Gateway { lift: Some(id), ..gateway })
        })
        .collect()
}

fn of(lift: &Mover, Ground { areas, index, level, agent }: Ground) -> Option<Vec<Gateway>> {
    let (hull, step_m) = (agent.hull(), agent.step_m);
    let (space, area_under) = (&level.space, |feet| index.under(feet, |id: AreaId| &areas[id.index()]));
    let sweep =
        |from: DVec3, way: DVec3| space.nearby(hull, &Bounds::around([from, from + way]), Mask::BODY).sweep(from, way);
    let dropped = |from: DVec3, depth_m: f64| {
        let hit = sweep(from, DVec3::NEG_Z * depth_m).filter(|_| !space.overlaps(hull, from, Mask::BODY))?;
        let feet = from - DVec3::Z * depth_m * hit.fraction;
        Some((area_under(feet)?, feet))
    };
    // Find the platform's top, or the floor that the platform has sunk into.
    let above = lift.bounds.centre().with_z(lift.bounds.max.z + step_m);
    let bottom = dropped(above, lift.bounds.size().z + step_m)?;
    let deck = bottom.1.with_z(bottom.1.z.min(lift.bounds.max.z + 0.002)) + lift.travel;
    if sweep(bottom.1, deck - bottom.1).is_some() {
        return None;
    }
    let mut gateways = Vec::new();
    for outward in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
        let half = lift.bounds.size().truncate() / 2.0;
        let (out_m, aside_m) = (half.dot(outward.abs()) + hull.half_width_m + CLEAR_M, half.dot(outward.perp().abs()));
        let landing = [0.0, 0.5, -0.5].into_iter().find_map(|share| {
            let beside = deck + (outward * out_m + outward.perp() * aside_m * share).extend(0.0);
            let landing = [0.05, step_m - 0.05]
                .into_iter()
                .find_map(|up_m| dropped(beside + DVec3::Z * up_m, up_m + step_m - 0.05))?;
            let from = deck.with_z(deck.z.max(landing.1.z) + 0.01);
            sweep(from, (landing.1 - from).with_z(0.0)).is_none().then_some(landing)
        });
        if let Some(top) = landing {
            gateways.push(Gateway::link(Action::Lift, bottom, top, outward, lift.time_s + HANDLING_S));
            gateways.push(Gateway::link(Action::Lift, top, bottom, -outward, 2.0 * lift.time_s + 2.0 * HANDLING_S));
        }
    }
    Some(gateways)
}
