//! The shapes of people. The first two teams differ in outline as well as in colour.

use std::f32::consts::TAU;

use bevy::prelude::*;
use defilade_nav::agent::stance::Posture;

use super::shapes::Dye;
use super::skeleton::{BONES, Bearing, Bone, sprawled};
use super::weapons::Kind;
use super::{Coat, Rgb, Shapes, chance, team_colour};
use crate::world::{BodyId, Team};

/// A far figure's stride is shown in so many poses.
const STRIDE_POSES: u8 = 8;
const SKIN: Coat = Coat::dyed(Dye::Skin, 255);
const TINT: Coat = Coat::dyed(Dye::Tint, 255);
const LEATHER: Coat = Coat::of([46, 42, 40]);
const HAIR: Coat = Coat::of([58, 42, 32]);
/// Drab, so that no civilian is taken for one of a team.
const CLOTHES: [Rgb; 7] = [
    [228, 224, 212],
    [168, 152, 128],
    [156, 172, 148],
    [136, 124, 144],
    [200, 168, 164],
    [116, 120, 124],
    [212, 200, 160],
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Outfit {
    Helmet,
    Cap,
    Shirt,
    Coat,
}

/// A pose that is made once and used by many.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Still {
    Stand,
    Kneel,
    Prone,
    Fallen,
    Walk(u8),
    Run(u8),
}

impl Still {
    pub fn nearest(bearing: &Bearing) -> Self {
        let step = (bearing.stride_rad.rem_euclid(TAU) / TAU * f32::from(STRIDE_POSES)) as u8 % STRIDE_POSES;
        match (bearing.height_m, bearing.velocity_mps.length()) {
            (..0.8, _) => Self::Prone,
            (..1.4, _) => Self::Kneel,
            (_, ..0.3) => Self::Stand,
            (_, ..2.5) => Self::Walk(step),
            _ => Self::Run(step),
        }
    }
}

/// The tint's lowest bits choose the trousers and the skin.
pub fn dress(id: BodyId, team: Team) -> (Outfit, Rgb) {
    let pick = |draw, count: usize| (chance(id.0.into(), draw) * count as f32) as usize;
    let (outfit, [red, green, blue]) = match team {
        Team::CIVILIAN => ([Outfit::Shirt, Outfit::Coat][pick(0, 2)], CLOTHES[pick(1, CLOTHES.len())]),
        _ => ([Outfit::Helmet, Outfit::Cap][usize::from(team.0 % 2)], team_colour(team)),
    };
    (outfit, [red & !3 | pick(2, 4) as u8, green & !3 | pick(3, 4) as u8, blue])
}

impl Outfit {
    fn is_uniform(self) -> bool {
        matches!(self, Self::Helmet | Self::Cap)
    }

    fn legs(self) -> Coat {
        match self {
            Self::Helmet => Coat::of([78, 90, 104]),
            Self::Cap => Coat::of([112, 92, 70]),
            _ => Coat::dyed(Dye::Trousers, 255),
        }
    }
}

fn head(outfit: Outfit, shapes: &mut Shapes) {
    shapes.lathe(6, &[[-0.03, 0.0, 0.05, 0.05], [0.04, 0.0, 0.05, 0.05]], SKIN);
    shapes.lathe(8, &[[0.02, 0.02, 0.055, 0.05], [0.09, 0.01, 0.092, 0.08], [0.2, 0.005, 0.092, 0.082]], SKIN);
    let crown = |shapes: &mut Shapes, low_z: f32, half: f32, top_z: f32, coat| {
        let rings = [
            [low_z, -0.005, half, half * 0.92],
            [top_z - 0.04, 0.0, half * 0.92, half * 0.85],
            [top_z, 0.0, 0.06, 0.055],
        ];
        shapes.lathe(8, &rings, coat);
    };
    match outfit {
        Outfit::Helmet => {
            crown(shapes, 0.155, 0.128, 0.275, TINT);
            shapes.block([-0.05, 0.0, 0.13], [0.14, 0.225, 0.08], TINT);
            shapes.block([0.088, 0.0, 0.132], [0.04, 0.15, 0.036], LEATHER);
        }
        Outfit::Cap => {
            crown(shapes, 0.17, 0.104, 0.25, TINT);
            shapes.block([0.13, 0.0, 0.178], [0.12, 0.16, 0.016], Coat::dyed(Dye::Tint, 200));
            shapes.lathe(8, &[[-0.02, 0.02, 0.09, 0.095], [0.1, 0.012, 0.1, 0.088]], Coat::of([226, 218, 200]));
        }
        Outfit::Shirt | Outfit::Coat => {
            crown(shapes, 0.17, 0.102, 0.245, HAIR);
            let length_m = if outfit == Outfit::Coat { 0.2 } else { 0.1 };
            shapes.block([-0.055, 0.0, 0.19 - length_m / 2.0], [0.1, 0.176, length_m], HAIR);
        }
    }
    for y in [-0.033, 0.033].into_iter().filter(|_| outfit != Outfit::Helmet) {
        shapes.block([0.097, y, 0.135], [0.01, 0.018, 0.02], LEATHER);
    }
}

fn trunk(outfit: Outfit, shapes: &mut Shapes) {
    shapes.lathe(8, &[[-0.09, 0.0, 0.1, 0.165], [0.08, 0.0, 0.105, 0.16]], outfit.legs());
    shapes.lathe(8, &[[0.06, 0.0, 0.11, 0.165], [0.42, 0.0, 0.12, 0.195], [0.54, 0.0, 0.07, 0.15]], TINT);
    let webbing = Coat::of(if outfit == Outfit::Helmet { [44, 56, 76] } else { [72, 56, 42] });
    match outfit {
        Outfit::Helmet => {
            shapes.lathe(8, &[[0.12, 0.005, 0.135, 0.18], [0.4, 0.005, 0.145, 0.2], [0.48, 0.0, 0.11, 0.14]], webbing);
            shapes.block([-0.18, 0.0, 0.32], [0.14, 0.27, 0.32], Coat::dyed(Dye::Tint, 215));
        }
        Outfit::Cap => {
            let strap = Transform::from_xyz(0.0, 0.0, 0.32).with_rotation(Quat::from_rotation_x(0.62));
            shapes.block_in(strap, [0.0; 3], [0.255, 0.07, 0.46], webbing);
            shapes.lathe(8, &[[0.04, 0.0, 0.12, 0.175], [0.1, 0.0, 0.12, 0.175]], webbing);
        }
        Outfit::Coat => shapes.lathe(8, &[[-0.3, 0.0, 0.17, 0.215], [0.08, 0.0, 0.115, 0.17]], TINT),
        Outfit::Shirt => {}
    }
    for y in [-0.09, 0.0, 0.09].into_iter().filter(|_| outfit.is_uniform()) {
        shapes.block([0.145, y, 0.18], [0.06, 0.07, 0.12], Coat::of([124, 116, 92]));
    }
}

pub fn part(outfit: Outfit, bone: Bone) -> Shapes {
    let (mut shapes, end_z) = (Shapes::default(), -bone.length_m());
    let tube = |[low_z, low]: [f32; 2], [high_z, high]: [f32; 2]| [[low_z, 0.0, low, low], [high_z, 0.0, high, high]];
    match bone {
        Bone::Trunk => trunk(outfit, &mut shapes),
        Bone::Head => head(outfit, &mut shapes),
        Bone::UpperArm => shapes.lathe(6, &tube([end_z - 0.02, 0.046], [0.04, 0.06]), TINT),
        Bone::Forearm => {
            let sleeve = [outfit.legs(), outfit.legs(), SKIN, TINT][outfit as usize];
            shapes.lathe(6, &tube([end_z + 0.05, 0.034], [0.02, 0.046]), sleeve);
            shapes.block(
                [0.0, 0.0, end_z + 0.01],
                [0.07, 0.06, 0.09],
                if outfit == Outfit::Helmet { LEATHER } else { SKIN },
            );
        }
        Bone::Thigh => shapes.lathe(6, &tube([end_z - 0.03, 0.064], [0.03, 0.088]), outfit.legs()),
        Bone::Shin => {
            shapes.lathe(6, &tube([end_z + 0.1, 0.048], [0.02, 0.064]), outfit.legs());
            let boot =
                [[end_z, 0.045, 0.125, 0.052], [end_z + 0.05, 0.045, 0.12, 0.052], [end_z + 0.13, 0.0, 0.055, 0.05]];
            shapes.lathe(4, &boot, LEATHER);
        }
    }
    shapes
}

/// The player's hand is at the origin, and the elbow up along Z.
pub fn own_arm() -> Shapes {
    let (mut shapes, ring) = (Shapes::default(), |z, half| [z, 0.0, half, half]);
    shapes.lathe(
        8,
        &[ring(-0.045, 0.022), ring(-0.02, 0.036), ring(0.035, 0.036), ring(0.06, 0.027)],
        Coat::of([70, 64, 58]),
    );
    shapes.lathe(8, &[ring(0.05, 0.027), ring(0.09, 0.029)], SKIN);
    shapes.lathe(8, &[ring(0.085, 0.037), ring(0.12, 0.04)], Coat::dyed(Dye::Tint, 230));
    shapes.lathe(8, &[ring(0.12, 0.036), ring(0.3, 0.05), ring(0.7, 0.06)], Outfit::Helmet.legs());
    shapes
}

/// With a box for each bone.
pub fn whole(outfit: Outfit, still: Still) -> Shapes {
    let (posture, speed_mps, step) = match still {
        Still::Kneel => (Posture::Kneel, 0.0, 0),
        Still::Prone | Still::Fallen => (Posture::Prone, 0.0, 0),
        Still::Stand => (Posture::Stand, 0.0, 0),
        Still::Walk(step) => (Posture::Stand, 1.4, step),
        Still::Run(step) => (Posture::Stand, 4.5, step),
    };
    let bearing = Bearing {
        height_m: posture.height_m() as f32,
        velocity_mps: Vec2::X * speed_mps,
        stride_rad: TAU * f32::from(step) / f32::from(STRIDE_POSES),
        weapon: (outfit.is_uniform() && still != Still::Fallen).then_some(Kind::Rifle),
        ..default()
    };
    let ((bones, weapon), mut shapes) = (bearing.pose(), Shapes::default());
    for (frame, (bone, _)) in if still == Still::Fallen { sprawled() } else { bones }.into_iter().zip(BONES) {
        let (width_m, length_m) = ([0.36, 0.17, 0.11, 0.09, 0.16, 0.12][bone as usize], bone.length_m());
        match bone {
            Bone::Trunk => shapes.block_in(frame, [0.0, 0.0, 0.25], [0.23, width_m, length_m + 0.04], TINT),
            Bone::Head => {
                shapes.block_in(frame, [0.0, 0.0, 0.08], [width_m; 3], SKIN);
                shapes.block_in(
                    frame,
                    [-0.01, 0.0, 0.2],
                    [0.21, 0.2, 0.1],
                    if outfit.is_uniform() { TINT } else { HAIR },
                );
            }
            _ => {
                let coat = if matches!(bone, Bone::Thigh | Bone::Shin) { outfit.legs() } else { TINT };
                shapes.block_in(frame, [0.0, 0.0, -length_m / 2.0], [width_m, width_m, length_m], coat);
            }
        }
    }
    bearing.weapon.inspect(|_| shapes.block_in(weapon, [0.2, 0.0, 0.05], [0.85, 0.05, 0.09], LEATHER));
    shapes
}
