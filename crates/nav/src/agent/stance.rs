//! Posture, leaning and gait, and their effect on an agent's size, speed and accuracy.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::body::{BOX, CROUCH_MPS, EYE_M, RUN_MPS, SPRINT_MPS, WALK_MPS};
use crate::clock::TICK_S;
use crate::collision::{Mask, Space, Upright};

/// How far a full lean moves the head sideways.
pub const LEAN_M: f64 = 0.4;
const LEAN_PER_S: f64 = 4.0;
/// The minimum distance between the eyes and a wall while leaning.
const HEAD_ROOM_M: f64 = 0.2;
/// How far a prone agent's legs extend behind its collision box.
const LEGS_M: f64 = 1.05;

/// How a body holds itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Posture {
    /// 1.7 m high.
    #[default]
    Stand,
    /// Kneeling, or crouching along: 1.1 m high.
    Kneel,
    /// 0.5 m high.
    Prone,
}

impl Posture {
    /// The height of the collision box in this posture.
    #[inline]
    pub const fn height_m(self) -> f64 {
        match self {
            Self::Stand => BOX.height_m,
            Self::Kneel => 1.1,
            Self::Prone => 0.5,
        }
    }
}

/// How fast a body goes at most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Gait {
    /// 1.5 m/s, and quiet.
    Walk,
    /// 5 m/s.
    #[default]
    Run,
    /// 7 m/s, forwards and not firing. It exhausts.
    Sprint,
}

impl Gait {
    /// The top speed of an upright agent that moves forwards in this gait.
    #[inline]
    pub fn speed_mps(self) -> f64 {
        match self {
            Self::Walk => WALK_MPS,
            Self::Run => RUN_MPS,
            Self::Sprint => SPRINT_MPS,
        }
    }
}

/// An agent's posture and lean, which change gradually from tick to tick.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Stance {
    /// The posture that the agent is in or is changing to.
    pub posture: Posture,
    /// The current height of the collision box, which is between two postures' heights during a change.
    pub height_m: f64,
    /// The sideways lean, from -1 (right) to 1 (left).
    pub lean: f64,
    /// The fraction of their length to which a prone agent's legs have room to extend.
    pub stretch: f64,
}

impl Stance {
    /// Fully in `posture`, with no lean.
    #[inline]
    pub const fn of(posture: Posture) -> Self {
        Self { posture, height_m: posture.height_m(), lean: 0.0, stretch: 1.0 }
    }

    /// The collision box at the current height.
    #[inline]
    pub fn hull(&self) -> Upright {
        Upright { height_m: self.height_m, ..BOX }
    }

    /// Returns this stance, or a kneeling one if there is not enough headroom at `feet`.
    #[inline]
    pub fn fitted(self, feet: DVec3, space: &Space) -> Self {
        let is_cramped = self.height_m > Posture::Kneel.height_m() && space.overlaps(self.hull(), feet, Mask::BODY);
        if is_cramped { Self::of(Posture::Kneel) } else { self }
    }

    /// Interpolates between values for standing, kneeling and prone, according to the current height.
    pub fn blend<T>(&self, [stand, kneel, prone]: [T; 3], mix: impl Fn(T, T, f64) -> T) -> T {
        let above_kneeling = (self.height_m - Posture::Kneel.height_m()) / (BOX.height_m - Posture::Kneel.height_m());
        mix(kneel, if above_kneeling >= 0.0 { stand } else { prone }, above_kneeling.abs())
    }

    #[inline]
    fn blend_number(&self, values: [f64; 3]) -> f64 {
        self.blend(values, |from, to, share| from + (to - from) * share)
    }

    /// The offset from the feet to the eyes, including the lean.
    #[inline]
    pub fn eye_offset(&self, yaw_rad: f64) -> DVec3 {
        let aside = if self.lean == 0.0 { DVec2::ZERO } else { DVec2::from_angle(yaw_rad).perp() * self.lean * LEAN_M };
        aside.extend(self.height_m - (BOX.height_m - EYE_M) - self.lean_drop_m())
    }

    /// How far the current lean lowers the head.
    #[inline]
    pub fn lean_drop_m(&self) -> f64 {
        0.08 * self.lean.abs()
    }

    /// The top speed in a direction, where `forwardness` is the cosine of its angle to the facing.
    pub fn top_speed_mps(&self, forwardness: f64) -> f64 {
        let upright_mps = match forwardness {
            0.85.. => SPRINT_MPS,
            0.7.. => RUN_MPS,
            0.0.. => 3.5 + (RUN_MPS - 3.5) * forwardness / 0.7,
            _ => 3.5 + forwardness,
        };
        let posture_mps =
            self.blend_number([upright_mps, CROUCH_MPS - 0.3 * (1.0 - forwardness), 0.5 + 0.1 * forwardness]);
        posture_mps + (posture_mps.min(WALK_MPS) * 0.7 - posture_mps) * self.lean.abs()
    }

    /// The multiplier on throwing speed, which is lower when kneeling or prone.
    #[inline]
    pub fn swing(&self) -> f64 {
        self.blend_number([1.0, 0.85, 0.6])
    }

    /// The multiplier on a weapon's spread, from posture, lean and speed.
    #[inline]
    pub fn unsteadiness(&self, speed_mps: f64) -> f64 {
        self.blend_number([1.0, 0.75, 0.55]) * (1.0 + 0.25 * self.lean.abs()) * (1.0 + 0.3 * speed_mps)
    }

    /// Advances one tick towards a posture, without checking for headroom.
    #[inline]
    pub fn move_towards(&mut self, posture: Posture) {
        let step_m = if self.height_m > Posture::Kneel.height_m() { 1.5 } else { 0.9 } * TICK_S;
        (self.posture, self.height_m) =
            (posture, posture.height_m().clamp(self.height_m - step_m, self.height_m + step_m));
    }

    /// Advances one tick towards a posture and a lean, as far as walls and ceilings allow.
    pub fn shift(&mut self, posture: Posture, lean: f64, (feet, yaw_rad): (DVec3, f64), space: &Space) {
        let fits =
            |height_m: f64| height_m <= self.height_m || !space.overlaps(Upright { height_m, ..BOX }, feet, Mask::BODY);
        let lower = [posture, Posture::Kneel].into_iter().filter(|other| other.height_m() <= posture.height_m());
        self.move_towards(lower.clone().find(|other| fits(other.height_m())).unwrap_or(Posture::Prone));

        let room_m =
            |from: DVec3, way: DVec2| space.free_share(from, from + way.extend(0.0), Mask::BODY) * way.length();
        let wanted = if self.posture == Posture::Prone { 0.0 } else { lean };
        self.lean = wanted.clamp(self.lean - LEAN_PER_S * TICK_S, self.lean + LEAN_PER_S * TICK_S);
        if self.lean != 0.0 {
            let aside = DVec2::from_angle(yaw_rad).perp() * self.lean.signum() * (LEAN_M + HEAD_ROOM_M);
            let most = (room_m(feet + DVec3::Z * self.eye_offset(yaw_rad).z, aside) - HEAD_ROOM_M).max(0.0) / LEAN_M;
            self.lean = self.lean.clamp(-most - 1e-9, most + 1e-9);
        }
        if self.height_m < Posture::Kneel.height_m() {
            let behind = -DVec2::from_angle(yaw_rad) * (BOX.half_width_m + LEGS_M);
            self.stretch = ((room_m(feet + DVec3::Z * 0.2, behind) - BOX.half_width_m) / LEGS_M).clamp(0.0, 1.0);
        }
    }
}
