//! Where a soldier looks while it has nobody to aim at.

use std::f64::consts::TAU;

use defilade_nav::agent::body;
use defilade_nav::agent::stance::Gait;
use defilade_nav::clock::ticks;
use defilade_nav::collision::Mask;
use glam::{DVec2, DVec3};
use rand::RngExt;
use serde::Serialize;

use crate::ai::memory::enemies::ground_by;
use crate::ai::{Foe, Intent, Knowledge};
use crate::combat::aim::Aim;

/// An enemy further off than this is not watched for.
const WATCHED_M: f64 = 55.0;
const GLANCE_S: f64 = 2.5;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Lookout {
    /// Where the quarry would first be seen.
    pub threshold: Option<DVec3>,
    /// The first points of the way to the quarry; between where, and when, it was planned.
    way: Vec<DVec3>,
    planned: Option<([DVec3; 2], u64)>,
    /// The way that it has been moving, smoothed.
    heading: DVec2,
    glance: Option<(DVec2, u64)>,
    /// It watches the threshold as it goes, and not its step.
    is_sidling: bool,
}

impl Lookout {
    fn plan_way(&mut self, foe: &Foe, knowledge: &Knowledge) {
        const LOOKED_ALONG_M: f64 = 18.0;
        let ends = [knowledge.here.feet, foe.feet];
        let has_moved = |(then, now): (DVec3, DVec3)| then.distance(now) > 4.0 + 0.1 * ends[0].distance(now);
        let is_stale = |(then, tick): ([DVec3; 2], u64)| {
            knowledge.since_s(tick) > 1.5 && then.into_iter().zip(ends).any(has_moved)
        };
        if self.planned.is_none_or(is_stale) {
            let way = ground_by(knowledge.stage(), foe.feet)
                .and_then(|end| knowledge.way([knowledge.here, end], LOOKED_ALONG_M, 1.5));
            (self.way, self.planned) = (way.unwrap_or_default(), Some((ends, knowledge.tick())));
        }
    }

    /// Where the quarry was if that is in view, or else the furthest point in view on the way to it.
    pub fn find_threshold(&mut self, knowledge: &Knowledge) -> Option<DVec3> {
        let foe = knowledge.foe(knowledge.memory.quarry?)?;
        let eye = knowledge.stage().eye_at(knowledge.here.feet);
        let gaze = knowledge.space().gaze(eye);
        let is_in_view = |point: &DVec3| gaze.sees(*point);
        if foe.is_in_view
            || is_in_view(&foe.eye)
            || knowledge.space().is_clear(knowledge.mind.body.eye(), foe.eye, Mask::SIGHT)
        {
            return Some(foe.eye);
        } else if knowledge.mind.range_m(foe.feet) > WATCHED_M {
            return None;
        }
        self.plan_way(foe, knowledge);
        let points = self.way.iter().rev().map(|&feet| body::eye(feet));
        points.filter(|point| point.distance(eye) > 1.5).find(is_in_view)
    }

    /// A long view about its sector, and after a while another.
    fn glance(&mut self, sector: DVec2, knowledge: &Knowledge) -> DVec2 {
        const FAR_M: f64 = 20.0;
        const WAYS: u32 = 16;
        if let Some((way, _)) = self.glance.filter(|(_, until_tick)| knowledge.tick() < *until_tick) {
            return way;
        }
        let (eye, mut rng) = (knowledge.mind.body.eye(), knowledge.mind.clock.stream("glance", knowledge.id()));
        let merits = (0..WAYS).map(|turn| {
            let way = DVec2::from_angle(TAU * f64::from(turn) / f64::from(WAYS)).rotate(sector);
            let open = knowledge.space().free_share(eye, eye + way.extend(0.0) * FAR_M, Mask::SIGHT);
            (way, open.sqrt() * (1.5 + way.dot(sector) + rng.random_range(0.0..0.5)))
        });
        let way = merits.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(sector, |(way, _)| way);
        self.glance = Some((way, knowledge.tick() + ticks(GLANCE_S * rng.random_range(0.7..1.3))));
        way
    }

    pub fn wanted(&mut self, intent: &Intent, knowledge: &Knowledge) -> Aim {
        const SMOOTHING: f64 = 0.12;
        let (body, eye) = (knowledge.mind.body, knowledge.mind.body.eye());
        self.heading = self.heading.lerp(body.motion.velocity_mps.truncate(), SMOOTHING);
        let is_moving = self.heading.length() > 0.8;
        let is_alarmed = knowledge.quarry().is_some_and(|foe| {
            let is_near = knowledge.mind.range_m(foe.feet) < 20.0 || knowledge.is_under_fire();
            is_near && !foe.is_briefed && knowledge.since_s(foe.tick) < 1.5
        });
        let cosine = |point: DVec3| self.heading.normalize_or_zero().dot((point - eye).truncate().normalize_or_zero());
        let least = if self.is_sidling { 0.2 } else { 0.5 };
        self.is_sidling =
            intent.gait != Gait::Sprint && self.threshold.is_some_and(|point| cosine(point) > least || is_alarmed);
        let watched = intent.look.or(self.threshold.filter(|_| !is_moving || self.is_sidling));
        if watched.is_some() || is_moving {
            self.glance = None;
        }
        match watched.filter(|point| (*point - eye).truncate().length() > 0.5) {
            Some(point) => Aim::along(point - eye),
            None if is_moving => Aim::along(self.heading.extend(0.0)),
            None => {
                let sector = intent.sector.unwrap_or(DVec2::from_angle(body.aim.yaw_rad));
                Aim::along(self.glance(sector, knowledge).extend(0.0))
            }
        }
    }
}
