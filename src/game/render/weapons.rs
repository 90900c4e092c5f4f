//! The shapes of weapons. Each points along X, with the firing hand at the origin.

use bevy::prelude::*;

use super::{Coat, Shapes};

const STEEL: Coat = Coat::of([62, 66, 74]);
const BLACK: Coat = Coat::of([36, 38, 42]);
const WOOD: Coat = Coat::of([150, 94, 52]);
const OLIVE: Coat = Coat::of([96, 110, 70]);
const SAND: Coat = Coat::of([176, 156, 116]);
const BEAD: Coat = Coat::of([255, 150, 40]);
/// The barrel's height above the hand.
const BORE_Z: f32 = 0.07;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Pistol,
    Smg,
    Rifle,
    Sniper,
    Shotgun,
    MachineGun,
    Launcher,
    Frag,
    Smoke,
}

impl Kind {
    /// By the first of these words in its name; a user's weapon with none of them looks like a rifle.
    pub fn named(name: &str) -> Self {
        use Kind::*;
        let words = [
            ("launcher", Launcher),
            ("smoke", Smoke),
            ("grenade", Frag),
            ("pistol", Pistol),
            ("smg", Smg),
            ("sniper", Sniper),
            ("shotgun", Shotgun),
            ("machine", MachineGun),
        ];
        words.into_iter().find(|(word, _)| name.contains(word)).map_or(Rifle, |(_, kind)| kind)
    }

    pub fn is_thrown(self) -> bool {
        matches!(self, Self::Frag | Self::Smoke)
    }

    /// How much nearer things look down its sights.
    pub fn zoom(self) -> f32 {
        match self {
            Self::Sniper => 5.0,
            Self::Rifle | Self::MachineGun => 1.7,
            Self::Frag | Self::Smoke => 1.0,
            _ => 1.3,
        }
    }

    /// From the chest to the firing hand.
    pub fn grip(self) -> Vec3 {
        if self == Self::Pistol { Vec3::new(0.46, -0.06, 0.06) } else { Vec3::new(0.25, -0.11, -0.01) }
    }

    pub fn fore_grip(self) -> Vec3 {
        match self {
            Self::Pistol => Vec3::new(0.0, 0.03, -0.03),
            Self::Frag | Self::Smoke => Vec3::new(-0.05, 0.25, -0.2),
            Self::Smg => Vec3::new(0.2, 0.0, 0.02),
            _ => Vec3::new(0.28, 0.0, 0.02),
        }
    }

    pub fn muzzle(self) -> Vec3 {
        Vec3::new([0.17, 0.38, 0.62, 0.86, 0.66, 0.76, 0.5, 0.0, 0.0][self as usize], 0.0, BORE_Z)
    }

    /// The height of the line through its sights.
    pub fn sights_z(self) -> f32 {
        [0.098, 0.135, 0.135, 0.15, 0.115, 0.15, 0.15, 0.0, 0.0][self as usize]
    }

    fn add_sights(self, shapes: &mut Shapes, rear_x: f32) {
        let (z, front_x) = (self.sights_z(), self.muzzle().x - 0.04);
        shapes.block([front_x, 0.0, (z + BORE_Z) / 2.0 - 0.003], [0.012, 0.005, z - BORE_Z - 0.006], BLACK);
        shapes.block([front_x, 0.0, z - 0.003], [0.012, 0.005, 0.006], BEAD);
        shapes.block([rear_x, 0.0, (z + BORE_Z) / 2.0 - 0.004], [0.014, 0.026, z - BORE_Z - 0.008], BLACK);
        for y in [-0.0105, 0.0105] {
            shapes.block([rear_x, y, z - 0.004], [0.01, 0.005, 0.012], BLACK);
        }
    }

    fn grenade(self, shapes: &mut Shapes) {
        let ring = |z, half| [z, 0.03, half, half];
        if self == Self::Frag {
            shapes.lathe(8, &[ring(0.0, 0.018), ring(0.025, 0.036), ring(0.065, 0.036), ring(0.09, 0.016)], OLIVE);
        } else {
            shapes.lathe(8, &[ring(-0.03, 0.03), ring(0.09, 0.03)], Coat::of([150, 158, 160]));
            shapes.lathe(8, &[ring(0.05, 0.031), ring(0.07, 0.031)], Coat::of([240, 240, 236]));
        }
        shapes.block([0.03, 0.0, 0.1], [0.022, 0.02, 0.03], STEEL);
        shapes.block([0.03, -0.036, 0.07], [0.014, 0.005, 0.08], STEEL);
    }

    pub fn shapes(self) -> Shapes {
        let mut shapes = Shapes::default();
        if self.is_thrown() {
            self.grenade(&mut shapes);
            return shapes;
        }
        let tube = |shapes: &mut Shapes, [from, to]: [f32; 2], z: f32, radius, coat| {
            shapes.rod([Vec3::new(from, 0.0, z), Vec3::new(to, 0.0, z)], radius, coat);
        };
        let raked = |shapes: &mut Shapes, x: f32, rake_rad: f32, [long, wide, high]: [f32; 3], coat| {
            let frame = Transform::from_xyz(x, 0.0, 0.05).with_rotation(Quat::from_rotation_y(rake_rad));
            shapes.block_in(frame, [0.0, 0.0, -high / 2.0], [long, wide, high], coat);
        };
        let furniture = [BLACK, BLACK, SAND, OLIVE, WOOD, BLACK, OLIVE][self as usize];
        raked(&mut shapes, 0.01, 0.3, [0.04, 0.03, 0.11], furniture);
        shapes.block([0.055, 0.0, 0.012], [0.06, 0.008, 0.006], BLACK);
        let bore_m = [0.008, 0.01, 0.009, 0.01, 0.013, 0.013, 0.03][self as usize];
        tube(&mut shapes, [0.1, self.muzzle().x], BORE_Z, bore_m, BLACK);
        if self == Self::Pistol {
            shapes.block([0.065, 0.0, 0.07], [0.19, 0.026, 0.032], STEEL);
            shapes.block([0.06, 0.0, 0.045], [0.17, 0.024, 0.022], BLACK);
            self.add_sights(&mut shapes, -0.02);
            return shapes;
        }
        let fore_x = self.fore_grip().x;
        shapes.block([0.07, 0.0, 0.068], [0.26, 0.042, 0.062], STEEL);
        shapes.block([0.08, 0.0, 0.102], [0.2, 0.02, 0.008], BLACK);
        shapes.block([0.1, 0.0, 0.075], [0.06, 0.046, 0.018], BLACK);
        tube(&mut shapes, [0.19, fore_x + 0.11], 0.062, if self == Self::Launcher { 0.04 } else { 0.026 }, furniture);
        tube(&mut shapes, [self.muzzle().x - 0.05, self.muzzle().x], BORE_Z, bore_m + 0.005, STEEL);
        tube(&mut shapes, [-0.2, -0.05], 0.065, 0.016, BLACK);
        shapes.block([-0.21, 0.0, 0.04], [0.13, 0.034, 0.1], furniture);
        match self {
            Self::Smg => raked(&mut shapes, 0.12, 0.0, [0.032, 0.022, 0.19], STEEL),
            Self::Rifle => raked(&mut shapes, 0.13, -0.22, [0.062, 0.026, 0.17], BLACK),
            Self::Shotgun => tube(&mut shapes, [0.2, 0.58], 0.042, 0.012, STEEL),
            Self::MachineGun => {
                shapes.block([0.13, 0.03, -0.01], [0.11, 0.13, 0.11], OLIVE);
                shapes.block([0.1, 0.0, 0.108], [0.2, 0.056, 0.026], STEEL);
                for y in [-0.018, 0.018] {
                    shapes.rod([Vec3::new(0.64, y, 0.05), Vec3::new(0.42, y, 0.025)], 0.006, STEEL);
                }
            }
            Self::Launcher => tube(&mut shapes, [0.08, 0.2], 0.04, 0.062, STEEL),
            _ => {
                tube(&mut shapes, [-0.02, 0.26], self.sights_z(), 0.017, BLACK);
                tube(&mut shapes, [0.21, 0.29], self.sights_z(), 0.026, STEEL);
                shapes.block([0.1, 0.0, 0.12], [0.1, 0.016, 0.04], STEEL);
                return shapes;
            }
        }
        self.add_sights(&mut shapes, 0.0);
        shapes
    }
}
