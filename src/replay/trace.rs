//! What a watched match leaves behind for maps and timelines: trails, shots, deaths, tactics and remarks.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::ai::{Remark, Soldier};
use crate::world::{Body, BodyId, Event, Simulation, Team};

const TRAIL_EVERY_TICKS: u64 = 30;
/// A shot is drawn up to whatever it would strike, or this far.
const SHOT_M: f64 = 60.0;

/// What one fighter did. Each list is in order of ticks.
#[derive(Debug, Clone, Default)]
pub struct Track {
    /// `None` where it was out of play, which breaks the line.
    pub trail: Vec<(u64, Option<Vec3>)>,
    /// Each tactic, from the tick at which it took over.
    pub tactics: Vec<(u64, Option<Arc<str>>)>,
    pub shots: Vec<(u64, [Vec3; 2])>,
    pub deaths: Vec<(u64, DVec3)>,
}

#[derive(Debug, Clone, Default)]
pub struct Trace {
    /// By body id. A civilian's is empty.
    pub tracks: Vec<Track>,
    pub remarks: Vec<(u64, BodyId, Remark)>,
}

impl Track {
    fn follow(&mut self, id: BodyId, body: &Body, simulation: &Simulation) {
        let (tick, feet) = (simulation.tick(), body.is_in_play().then(|| body.motion.feet.as_vec3()));
        let last = self.trail.last().and_then(|&(_, feet)| feet);
        if feet.is_some() != last.is_some() || tick.is_multiple_of(TRAIL_EVERY_TICKS) && feet != last {
            self.trail.push((tick, feet));
        }
        let tactic = simulation.get::<Soldier>(id).and_then(Soldier::tactic);
        if tactic != self.tactics.last().and_then(|(_, name)| name.as_deref()) {
            self.tactics.push((tick, tactic.map(Arc::from)));
        }
    }

    /// The unbroken stretches of its trail between two ticks.
    pub fn lines(&self, ticks: std::ops::RangeInclusive<u64>) -> impl Iterator<Item = Vec<Vec3>> + '_ {
        let index = |tick: u64| self.trail.partition_point(|&(own, _)| own < tick);
        let stretches = self.trail[index(*ticks.start())..index(ticks.end() + 1)].split(|(_, feet)| feet.is_none());
        stretches.map(|stretch| stretch.iter().filter_map(|&(_, feet)| feet).collect())
    }
}

impl Trace {
    fn track(&mut self, id: BodyId) -> &mut Track {
        self.tracks.resize_with(self.tracks.len().max(id.index() + 1), Track::default);
        &mut self.tracks[id.index()]
    }

    /// Call it once for each new tick.
    pub(super) fn follow(&mut self, simulation: &Simulation, remarks: Vec<(BodyId, Remark)>) {
        let tick = simulation.tick();
        self.remarks.extend(remarks.into_iter().map(|(id, remark)| (tick, id, remark)));
        for (id, body) in simulation.fighters() {
            self.track(id).follow(id, body, simulation);
        }
        for event in simulation.events() {
            let (Event::Shot { by: id } | Event::Died { body: id, .. }) = *event else { continue };
            let Some(body) = simulation.get::<Body>(id).filter(|body| body.team != Team::CIVILIAN) else { continue };
            if let Event::Shot { .. } = event {
                let (eye, far) = (body.eye(), body.eye() + body.aim.direction() * SHOT_M);
                let share =
                    simulation.world_query().space().free_share(eye, far, defilade_nav::collision::Mask::BULLET);
                self.track(id).shots.push((tick, [eye.as_vec3(), eye.lerp(far, share).as_vec3()]));
            } else {
                self.track(id).deaths.push((tick, body.motion.feet));
            }
        }
    }

    /// Forgets all that comes after a tick.
    pub(super) fn cut(&mut self, last: u64) {
        self.remarks.retain(|&(tick, ..)| tick <= last);
        for Track { trail, tactics, shots, deaths } in &mut self.tracks {
            trail.retain(|&(tick, _)| tick <= last);
            tactics.retain(|&(tick, _)| tick <= last);
            shots.retain(|&(tick, _)| tick <= last);
            deaths.retain(|&(tick, _)| tick <= last);
        }
    }
}
