//! Keeping an ordered place in a formation, from what is seen of the leader.

use defilade_nav::agent::stance::Gait;
use defilade_nav::clock::seconds;
use glam::DVec2;
use serde::Serialize;

use super::Formation;
use crate::ai::Mind;
use crate::ai::navigation::{MoveOrder, MoveRequest, NavAgent};
use crate::combat::aim::Aim;
use crate::world::{BodyId, Command};

/// Each metre off its place adds this much speed.
const CLOSING_PER_S: f64 = 2.5;
const SETTLED_M: f64 = 0.2;
/// A route to its place is kept until the place has moved this far.
const DRIFT_M: f64 = 2.0;
/// It keeps the leader within this angle of where it looks.
const GLANCE_RAD: f64 = 1.0;

#[derive(Debug, Clone, Serialize)]
pub struct Station {
    leader: BodyId,
    offset_m: DVec2,
    /// The way that the leader last went.
    heading: Option<DVec2>,
}

impl Station {
    pub fn new(leader: BodyId, formation: Formation, rank: u8) -> Self {
        Self { leader, offset_m: formation.offset_m(rank.max(1).into()), heading: None }
    }

    /// Gives how far it is from its place, if it knows where that is.
    pub fn keep(&mut self, nav_agent: &mut NavAgent, mind: Mind, command: &mut Command) -> Option<f64> {
        let (leader, nav) = (mind.percepts.contact(self.leader)?, mind.world_query.nav());
        let drift_mps = if leader.is_in_view { leader.velocity_mps.truncate() } else { DVec2::ZERO };
        let going = drift_mps.try_normalize().filter(|_| drift_mps.length() > 0.5);
        let heading = *self.heading.insert(going.or(self.heading).unwrap_or(DVec2::from_angle(leader.aim.yaw_rad)));
        let now = nav.slide(nav.snap(leader.feet)?, drift_mps * seconds(mind.clock.tick - leader.seen_tick), |_| true);
        // Out of sight, it makes for where the leader was, from where it may see the leader again.
        let offset_m = if leader.is_in_view { heading.rotate(self.offset_m) } else { DVec2::ZERO };
        let slot = nav.advance(now, offset_m, |_, _| true).0.whole();
        let off = (slot.feet - mind.body.motion.feet).truncate();
        let is_open = nav.snap(mind.body.motion.feet).is_some_and(|here| nav.is_walkable_line(here, slot.feet));
        command.gait = if off.length() > DRIFT_M && drift_mps.length() > 3.0 { Gait::Sprint } else { Gait::Run };
        if is_open && !nav_agent.is_committed() {
            let closing_mps = if off.length() > SETTLED_M { off * CLOSING_PER_S } else { DVec2::ZERO };
            (command.movement, command.mind_edges) = ((drift_mps + closing_mps) / command.gait.speed_mps(), true);
            nav_agent.stop();
        } else {
            let kept = nav_agent.goal().filter(|goal| goal.feet.distance(slot.feet) < DRIFT_M.min(0.5 * off.length()));
            nav_agent.motion = MoveOrder::GoTo(MoveRequest::shortest(kept.unwrap_or(slot), command.gait.speed_mps()));
        }
        Some(off.length())
    }

    /// As near the leader's heading as still has the leader in view.
    pub fn aim(&self, mind: Mind) -> Option<Aim> {
        let to_leader =
            (mind.percepts.contact(self.leader)?.feet - mind.body.motion.feet).truncate().try_normalize()?;
        let yaw_rad = to_leader.to_angle() + to_leader.angle_to(self.heading?).clamp(-GLANCE_RAD, GLANCE_RAD);
        Some(Aim { yaw_rad, pitch_rad: 0.0 })
    }
}
