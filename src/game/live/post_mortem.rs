//! "See why": the last seconds before a death, shown again from behind the killer.

use defilade_nav::clock::ticks;
use glam::DVec3;

use super::Live;
use crate::replay::recording::Mark;
use crate::world::BodyId;

pub const LEAD_S: f64 = 5.0;

#[derive(Debug, Clone, Copy)]
pub struct PostMortem {
    /// The match pauses here.
    pub tick: u64,
    pub victim: BodyId,
    pub killer: Option<BodyId>,
    /// From the killer or the blast to the wound; `None` for one who bled to death or fell.
    pub path: Option<[DVec3; 2]>,
}

impl Live {
    /// The followed body's last death, or else the last on its side.
    fn last_loss(&self) -> Option<PostMortem> {
        let deaths = || {
            self.moments().iter().rev().filter_map(|(tick, mark)| match *mark {
                Mark::Died { body, by } => Some(PostMortem { tick: *tick, victim: body, killer: by, path: None }),
                _ => None,
            })
        };
        let is_own_side = |death: &PostMortem| self.cast.team(death.victim) == self.cast.team(self.followed);
        deaths().find(|death| death.victim == self.followed).or_else(|| deaths().find(is_own_side))
    }

    /// Call it at the tick of the death.
    fn fatal_path(&self, PostMortem { victim, killer, .. }: PostMortem) -> Option<[DVec3; 2]> {
        let marks = || self.recent_within(0.1).map(|(_, mark)| mark);
        let wound = marks().find_map(|mark| match *mark {
            Mark::Hit { target, at, .. } if target == victim => Some(at),
            _ => None,
        });
        let blast = marks().find_map(|mark| if let Mark::Blast { at, .. } = *mark { Some(at) } else { None });
        let muzzle = || {
            let shots = &self.history()?.trace.tracks.get(killer?.index())?.shots;
            shots.iter().rfind(|(tick, _)| *tick <= self.tick).map(|(_, [eye, _])| eye.as_dvec3())
        };
        Some([blast.or_else(muzzle)?, wound.or(blast.and(self.pose(victim)).map(|pose| pose.feet + DVec3::Z))?])
    }

    /// Winds back to before the last loss, and follows the killer. Tells whether there was one.
    pub fn show_last_loss(&mut self) -> bool {
        let Some(death) = self.last_loss() else { return false };
        self.seek(death.tick);
        self.post_mortem = Some(PostMortem { path: self.fatal_path(death), ..death });
        self.seek(death.tick.saturating_sub(ticks(LEAD_S)));
        (self.followed, self.is_paused, self.speed) = (death.killer.unwrap_or(death.victim), false, 1.0);
        true
    }

    /// The death that is being shown, while the match is within its last seconds.
    pub fn shown_death(&self) -> Option<PostMortem> {
        self.post_mortem.filter(|death| (self.tick..=self.tick + ticks(LEAD_S)).contains(&death.tick))
    }
}
