//! What a listener hears of what happens: which sound, how loud, from where and how late.

use glam::DVec3;

use super::synth::Voice;
use crate::game::Live;
use crate::game::render::WeaponKind;
use crate::replay::recording::Mark;

const SOUND_MPS: f64 = 343.0;
/// From beyond this, a shot has lost its edge.
const DULL_M: f64 = 70.0;
const CRACK_M: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cue {
    pub voice: Voice,
    pub gain: f32,
    /// From the listener, of length 1 or 0.
    pub way: DVec3,
    pub delay_s: f32,
}

impl Cue {
    /// `carries_m` is how far off it is half as loud. `None` if it is too faint to matter.
    pub fn heard(voice: Voice, at: DVec3, carries_m: f64, ear: DVec3, live: &Live) -> Option<Self> {
        let range_m = at.distance(ear);
        let open = carries_m / (carries_m + range_m) * (1.0 - range_m / (14.0 * carries_m));
        let is_walled = open > 0.0 && range_m > 1.5 && !live.stage.has_line_of_sight(ear, at.move_towards(ear, 0.2));
        let voice =
            if matches!(voice, Voice::Shot(_)) && (is_walled || range_m > DULL_M) { Voice::Thud } else { voice };
        let way = if range_m > 0.8 { (at - ear) / range_m } else { DVec3::ZERO };
        let gain = (open * if is_walled { 0.5 } else { 1.0 }) as f32;
        (gain > 0.02).then_some(Self { voice, gain, way, delay_s: (range_m / SOUND_MPS) as f32 })
    }

    pub fn of(mark: &Mark, ear: DVec3, live: &Live) -> Option<Self> {
        let head = |id| live.pose(id).map(|pose| pose.feet + DVec3::Z * (pose.height_m - 0.1));
        let (voice, at, carries_m) = match *mark {
            Mark::Shot { by } => {
                let weapon = live.pose(by)?.weapon.and_then(|index| live.cast.weapons.get(index));
                let kind = weapon.map_or(WeaponKind::Frag, |name| WeaponKind::named(name));
                (Voice::Shot(kind), head(by)?, if kind.is_thrown() { 1.0 } else { 25.0 })
            }
            Mark::Flight { from, to } => {
                let share = (ear - from).dot(to - from) / from.distance_squared(to);
                let is_passing = (0.0..1.0).contains(&share) && from.distance(ear) > 1.5;
                (Voice::Crack, Some(from.lerp(to, share)).filter(|at| is_passing && at.distance(ear) < CRACK_M)?, 2.0)
            }
            Mark::Impact { at, .. } => (Voice::Impact, at, 2.0),
            Mark::Shattered { pane } => {
                (Voice::Glass, live.stage.level.space.brushes().get(pane as usize)?.bounds.centre(), 8.0)
            }
            Mark::Hit { at, .. } => (Voice::Wound, at, 3.0),
            Mark::Blast { at, radius_m } => (Voice::Blast, at + DVec3::Z * 0.3, 4.0 + 6.0 * radius_m),
            Mark::Said { by, .. } if mark.is_notable() && live.cast.team(by) == live.cast.team(live.followed) => {
                return Some(Self { voice: Voice::Radio, gain: 0.25, way: DVec3::ZERO, delay_s: 0.0 });
            }
            _ => return None,
        };
        Self::heard(voice, at, carries_m, ear, live)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Sketch, at, scenario};
    use crate::world::BodyId;

    #[test]
    fn a_shot_comes_from_its_shooter_later_and_fainter_with_range_and_dull_through_a_wall() {
        let stage = Sketch::room(60.0).with([20.0, 0.0, 0.0], [20.3, 8.0, 8.0]).stage();
        let live =
            Live::of_match(scenario(&stage, "teams.a = { brain = 'idle', spawn = [10, 5, 0] }"), 1, None).unwrap();
        let [near, far, walled] = [at(10.0, 15.0, 1.6), at(10.0, 39.3, 1.6), at(30.0, 5.0, 1.6)]
            .map(|ear| Cue::of(&Mark::Shot { by: BodyId(0) }, ear, &live).unwrap());
        assert!(near.way.distance(DVec3::NEG_Y) < 0.01 && walled.way.distance(DVec3::NEG_X) < 0.01);
        assert!((far.delay_s - 0.1).abs() < 1e-3 && far.gain < near.gain && walled.gain < far.gain);
        assert_eq!([near.voice, walled.voice], [Voice::Shot(WeaponKind::Rifle), Voice::Thud]);
    }
}
