//! Where a figure's bones are for what it is doing. It stands at the origin and faces +X.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;
use defilade_nav::agent::stance::{Posture, Stance};

use super::weapons::Kind;
use crate::replay::recording::Chore;

/// The trunk and the head rise along Z from their joints; the limbs hang down from theirs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bone {
    Trunk,
    Head,
    UpperArm,
    Forearm,
    Thigh,
    Shin,
}

/// Each with its parent's index. The left limbs come first.
pub const BONES: [(Bone, usize); 10] = {
    use Bone::*;
    [
        (Trunk, 0),
        (Head, 0),
        (UpperArm, 0),
        (Forearm, 2),
        (UpperArm, 0),
        (Forearm, 4),
        (Thigh, 0),
        (Shin, 6),
        (Thigh, 0),
        (Shin, 8),
    ]
};

pub type Bones = [Transform; BONES.len()];

impl Bone {
    pub const fn length_m(self) -> f32 {
        [0.55, 0.24, 0.28, 0.31, 0.43, 0.47][self as usize]
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Bearing {
    pub height_m: f32,
    pub lean: f32,
    pub pitch_rad: f32,
    /// In the figure's own axes.
    pub velocity_mps: Vec2,
    /// A whole turn is two steps.
    pub stride_rad: f32,
    pub weapon: Option<Kind>,
    /// From 0 with the weapon at the shoulder to 1 with it held low.
    pub lowered: f32,
    pub chore: Option<Chore>,
    pub time_s: f32,
    pub has_hands_up: bool,
}

/// The two bones of a limb that reaches for a point, and bends towards `bend`.
pub fn limb(root: Vec3, target: Vec3, bend: Vec3, bones: [Bone; 2]) -> [Transform; 2] {
    let ([upper_m, lower_m], way) = (bones.map(Bone::length_m), (target - root).normalize_or(Vec3::NEG_Z));
    let reach_m = root.distance(target).clamp(0.08, upper_m + lower_m - 0.002);
    let along_m = (upper_m * upper_m - lower_m * lower_m + reach_m * reach_m) / (2.0 * reach_m);
    let hinge = bend.cross(way).normalize_or(way.any_orthonormal_vector());
    let joint = root + way * along_m + way.cross(hinge) * (upper_m * upper_m - along_m * along_m).max(0.0).sqrt();
    [(root, joint), (joint, root + way * reach_m)].map(|(from, to)| {
        let up = (from - to).normalize();
        Transform::from_translation(from).with_rotation(Quat::from_mat3(&Mat3::from_cols(hinge.cross(up), hinge, up)))
    })
}

fn assemble(trunk: Transform, head: Quat, hands: [(Vec3, Vec3); 2], feet: [(Vec3, Vec3); 2]) -> Bones {
    let [left_arm, right_arm] = [(1.0, hands[0]), (-1.0, hands[1])].map(|(side, (hand, bend))| {
        limb(trunk * Vec3::new(0.0, 0.215 * side, 0.48), hand, bend, [Bone::UpperArm, Bone::Forearm])
    });
    let [left_leg, right_leg] = [(1.0, feet[0]), (-1.0, feet[1])].map(|(side, (foot, bend))| {
        limb(trunk.translation + Vec3::Y * 0.1 * side, foot, bend, [Bone::Thigh, Bone::Shin])
    });
    let head = Transform::from_translation(trunk * (Vec3::Z * Bone::Trunk.length_m())).with_rotation(head);
    let limbs = [left_arm, right_arm, left_leg, right_leg];
    std::array::from_fn(|index| if index < 2 { [trunk, head][index] } else { limbs[index / 2 - 1][index % 2] })
}

/// One who has fallen.
pub fn sprawled() -> Bones {
    let trunk = Transform::from_xyz(-0.3, 0.0, 0.13).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let hands = [(Vec3::new(0.6, 0.4, 0.05), Vec3::Y), (Vec3::new(-0.3, -0.45, 0.05), Vec3::NEG_Y)];
    let feet = [(Vec3::new(-1.05, 0.25, 0.08), Vec3::Y), (Vec3::new(-1.19, -0.2, 0.1), Vec3::NEG_Z)];
    assemble(trunk, trunk.rotation * Quat::from_rotation_z(1.1), hands, feet)
}

impl Bearing {
    fn blend(&self, values: [Vec3; 3]) -> Vec3 {
        let stance = Stance { height_m: self.height_m.into(), ..Stance::of(Posture::Stand) };
        stance.blend(values, |from, to, share| from.lerp(to, share as f32))
    }

    fn feet(&self, moving: f32) -> [(Vec3, Vec3); 2] {
        let (way, speed_mps) = self.velocity_mps.normalize_and_length();
        let (reach_m, lift_m) = ((0.24 * speed_mps).min(0.3 + 0.04 * speed_mps), 0.05 + 0.055 * speed_mps);
        [1.0, -1.0].map(|side: f32| {
            let (rise, ahead) = libm::sincosf(self.stride_rad + if side > 0.0 { 0.0 } else { PI });
            let step = (way * -ahead * reach_m).extend(lift_m * rise.max(0.0) * moving);
            let poised = Vec3::new(if self.weapon.is_some() { 0.13 * side } else { 0.0 }, 0.12 * side, 0.0);
            let kneeling = Vec3::new(0.42 * side - 0.05, 0.13 * side, if side > 0.0 { 0.0 } else { 0.08 });
            let [upright, crouched] = [poised, kneeling].map(|still| still.lerp(Vec3::Y * 0.1 * side, moving) + step);
            let lying = Vec3::new(-1.4 + 0.3 * rise.max(0.0) * moving, 0.24 * side, 0.1);
            let knee = self.blend([Vec3::X, Vec3::new(1.0, 0.15 * side, 0.0), Vec3::new(0.0, side, -0.15)]);
            (self.blend([upright, crouched, lying]), knee)
        })
    }

    /// Where the weapon is, and the two hands.
    fn hands(&self, trunk: Transform, kind: Kind) -> (Transform, [Vec3; 2]) {
        let (chest, is_busy) = (trunk * Vec3::new(0.0, 0.0, 0.47), self.chore.is_some());
        let lowered = if is_busy { 1.0 } else { self.lowered } * self.blend([Vec3::X, Vec3::X, Vec3::ZERO]).x;
        let aim = Quat::from_rotation_y(-self.pitch_rad * (1.0 - lowered));
        let mut weapon =
            Transform::from_translation(chest + aim * kind.grip().lerp(Vec3::new(0.22, -0.12, -0.2), lowered))
                .with_rotation(aim * Quat::from_rotation_z(0.6 * lowered) * Quat::from_rotation_y(0.45 * lowered));
        let (belt, to_and_fro) = (trunk * Vec3::new(0.16, 0.14, 0.12), 0.5 + 0.5 * libm::sinf(6.0 * self.time_s));
        let left = match self.chore {
            Some(Chore::Reload) => {
                weapon.rotate_local_y(-0.9);
                belt.lerp(weapon * Vec3::new(0.12, 0.0, -0.1), to_and_fro)
            }
            Some(Chore::Tend) => belt + Vec3::new(0.1, -0.12 * to_and_fro, -0.1),
            Some(Chore::Throw) => {
                weapon.translation = chest + Vec3::new(-0.2, -0.3, 0.35);
                chest + Vec3::new(0.5, 0.15, 0.1)
            }
            Some(Chore::Draw) | None => weapon * kind.fore_grip(),
        };
        (weapon, [left, weapon.translation])
    }

    /// The bones, and the weapon's place.
    pub fn pose(&self) -> (Bones, Transform) {
        let speed_mps = self.velocity_mps.length();
        let (moving, running) = ((speed_mps / 0.6).min(1.0), (speed_mps / 5.0).min(1.2));
        let bob_m = moving * (0.025 + 0.045 * running + 0.02 * libm::cosf(2.0 * self.stride_rad));
        let standing = Vec3::new(0.0, 0.1 * self.lean, 0.885 - bob_m);
        let crouched = Vec3::new(-0.1, 0.1 * self.lean, 0.38 + 0.12 * moving);
        let hips = self.blend([standing, crouched, Vec3::new(-0.55, 0.0, 0.13)]);
        let twist_rad = if self.weapon.is_some() { -0.5 + 0.25 * self.lowered } else { 0.0 };
        let upright = Vec3::new(-0.55 * self.lean, 0.03 + 0.035 * self.velocity_mps.x.max(0.0), twist_rad);
        let turn = self.blend([upright, upright.with_y(0.35 + 0.4 * moving), Vec3::Y * 1.36]);
        let trunk =
            Transform::from_translation(hips).with_rotation(Quat::from_euler(EulerRot::XYZ, turn.x, turn.y, turn.z));
        let (weapon, hands) = match self.weapon {
            Some(kind) if !self.has_hands_up => self.hands(trunk, kind),
            _ => (
                trunk,
                [1.0, -1.0].map(|side: f32| {
                    let swing_m = side * libm::cosf(self.stride_rad) * moving * (0.16 + 0.1 * running);
                    let free = Vec3::new(0.03 + swing_m + 0.12 * running, 0.26 * side, -0.08 + 0.3 * running);
                    trunk * if self.has_hands_up { Vec3::new(0.05, 0.3 * side, 0.95) } else { free }
                }),
            ),
        };
        let elbow = |side: f32| {
            if self.weapon.is_some() { Vec3::new(-0.3, 0.6 * side, -1.0) } else { Vec3::new(-1.0, 0.2 * side, -0.3) }
        };
        let head = Quat::from_rotation_x(-0.25 * self.lean) * Quat::from_rotation_y(-0.7 * self.pitch_rad);
        (assemble(trunk, head, [(hands[0], elbow(1.0)), (hands[1], elbow(-1.0))], self.feet(moving)), weapon)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_is_as_tall_as_its_body_and_its_limbs_hold_together() {
        for (height_m, speed_mps, step) in [1.7, 1.4, 1.1, 0.5].into_iter().flat_map(|height_m| {
            [0.0, 0.5, 1.5].into_iter().flat_map(move |speed| (0..8).map(move |step| (height_m, speed, step)))
        }) {
            let (velocity_mps, stride_rad) = (Vec2::X * speed_mps, step as f32 * PI / 4.0);
            let (bones, _) =
                Bearing { height_m, velocity_mps, stride_rad, weapon: Some(Kind::Rifle), ..default() }.pose();
            let crown = bones[1] * (Vec3::Z * Bone::Head.length_m());
            assert!((crown.z - height_m).abs() < 0.1, "{height_m} m at {speed_mps} m/s: {crown}");
            for lower in [3, 5, 7, 9] {
                let end = bones[lower - 1] * (Vec3::NEG_Z * BONES[lower - 1].0.length_m());
                assert!(end.distance(bones[lower].translation) < 1e-3 && end.z > -0.12, "{height_m} m: {end}");
            }
        }
    }
}
