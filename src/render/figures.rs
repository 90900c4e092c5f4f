//! Bodies and loose things, as a few boxes each.

use defilade_formats::textures::Pattern;
use defilade_nav::clock::seconds;
use defilade_nav::level::PropKind;
use glam::{Affine3A, DVec3, Quat, Vec3, Vec3A};

use super::material::Material;
use super::{Canvas, Label};
use crate::combat::silhouette::SPAN_M;
use crate::physics::Prop;
use crate::world::{Body, Goods, Item};

const SKIN: [u8; 3] = [226, 180, 146];
const TROUSERS: [u8; 3] = [58, 62, 72];
const STEEL: [u8; 3] = [30, 30, 34];
const STRIDES_PER_S: f64 = 1.6;

/// A team has the same colour in every view that it is a friend in, so that a policy can play either side.
pub fn colour_of(label: Label) -> [u8; 3] {
    match label {
        Label::Friend => [47, 127, 224],
        Label::Enemy => [250, 104, 24],
        Label::Civilian => [64, 176, 96],
        Label::Item => [255, 215, 0],
        _ => [176, 136, 64],
    }
}

pub fn ball(centre: DVec3, radius_m: f64) -> [Vec3A; 2] {
    [centre - radius_m, centre + radius_m].map(|corner| corner.as_vec3a())
}

impl Canvas {
    /// A box, by its middle and its size along the axes of a rigid frame.
    fn block(&mut self, frame: Affine3A, centre: [f32; 3], size: [f32; 3], material: Material) {
        let (centre, axes) = (frame.transform_point3a(centre.into()), [frame.x_axis, frame.y_axis, frame.z_axis]);
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [out, a, b] = [0, 1, 2].map(|turn| axes[(axis + turn) % 3] * size[(axis + turn) % 3] / 2.0);
            let (middle, normal) = (centre + out * sign, axes[axis] * sign);
            let shaded = || {
                let pattern = Pattern::ALL[material.texture as usize];
                material.patterned(pattern, normal.into()).lit(normal.into(), false)
            };
            self.fill(&[middle - a - b, middle + a - b, middle + a + b, middle - a + b], normal, shaded);
        }
    }

    /// The head, trunk and legs are where bullets meet them.
    pub(super) fn draw_body(&mut self, body: &Body, kind: Label, tick: u64) {
        if !self.may_show(ball(body.motion.feet + DVec3::Z * 0.8, SPAN_M + 0.2)) {
            return;
        }
        let paint = |colour| Material::flat(colour, if body.is_alive() { kind } else { Label::Prop });
        let uniform = paint(colour_of(kind).map(|part| if body.is_alive() { part } else { part / 2 }));
        let (outline, turn) = (body.silhouette(), Quat::from_rotation_z(body.aim.yaw_rad as f32));
        let [head, trunk, thighs, shins] =
            outline.centres().map(|it| Affine3A::from_rotation_translation(turn, it.as_vec3()));
        let [head_m, trunk_m, thighs_m, shins_m] = outline.slabs().map(|it| (it.top_m - it.bottom_m) as f32);
        // The lower it is, the further its parts stretch along the ground.
        let lying = (1.0 - trunk_m / 0.5).max(0.0) / 0.36;
        self.block(
            head,
            [-0.02, 0.0, 0.0],
            [0.2, 0.22, head_m],
            if kind == Label::Civilian { paint(TROUSERS) } else { uniform },
        );
        self.block(head, [0.09, 0.0, -0.03], [0.04, 0.17, 0.15], paint(SKIN));
        self.block(trunk, [0.0; 3], [0.32 + 0.3 * lying, 0.48, trunk_m], uniform);
        let pace = (body.motion.velocity_mps.truncate().length() / 5.0).min(1.0);
        let stride_m = (0.22 * pace * libm::sin(std::f64::consts::TAU * STRIDES_PER_S * seconds(tick))) as f32;
        for side in [-1.0, 1.0] {
            let length_m = 0.22 + 0.26 * lying;
            self.block(thighs, [side * stride_m / 2.0, side * 0.11, 0.0], [length_m, 0.19, thighs_m], paint(TROUSERS));
            self.block(shins, [side * stride_m, side * 0.1, 0.0], [length_m - 0.04, 0.15, shins_m], paint(TROUSERS));
            if body.has_surrendered {
                self.block(head, [0.0, side * 0.25, 0.05], [0.1, 0.1, 0.5], paint(SKIN));
            }
        }
        if let Some(arm) = body.kit.held().filter(|_| body.is_in_play()) {
            let tilt = turn * Quat::from_rotation_y(-body.aim.pitch_rad as f32);
            let sights = Affine3A::from_rotation_translation(tilt, body.eye().as_vec3());
            let length_m =
                if arm.weapon.is_thrown { 0.1 } else { (arm.weapon.muzzle_speed_mps as f32 / 1000.0).max(0.25) };
            self.block(sights, [0.28, -0.12, -0.27], [0.36, 0.12, 0.1], uniform);
            self.block(sights, [0.25 + length_m / 2.0, -0.08, -0.18], [length_m, 0.06, 0.09], paint(STEEL));
        }
    }

    pub(super) fn draw_prop(&mut self, prop: &Prop) {
        if !self.may_show([prop.bounds.min, prop.bounds.max].map(|corner| corner.as_vec3a())) {
            return;
        }
        // Both kinds stand along their own Y axis.
        let frame = Affine3A::from_rotation_translation(prop.loose.rotation.as_quat(), prop.loose.centre.as_vec3());
        let [width_m, height_m] = <[f64; 2]>::from(prop.kind.half_size_m()).map(|half_m| 2.0 * half_m as f32);
        if prop.kind == PropKind::Crate {
            let planks = Material::flat([196, 156, 100], Label::Prop).patterned(Pattern::Planks, Vec3::Z);
            return self.block(frame, [0.0; 3], [width_m, height_m, width_m], planks);
        }
        // Three slabs make a hexagonal prism.
        for turn in [0.0, 1.0, 2.0].map(|third| Affine3A::from_rotation_y(third * std::f32::consts::FRAC_PI_3)) {
            let size = [0.91 * width_m, height_m, 0.525 * width_m];
            self.block(frame * turn, [0.0; 3], size, Material::flat([128, 80, 56], Label::Prop));
        }
    }

    pub(super) fn draw_item(&mut self, item: &Item) {
        let (size, colour) = match &item.goods {
            Goods::Weapon { arm, .. } if !arm.weapon.is_thrown => ([0.7, 0.1, 0.1], STEEL),
            Goods::Weapon { .. } | Goods::Ammo { .. } => ([0.3, 0.2, 0.16], [84, 104, 60]),
            Goods::Bandages(_) | Goods::Medkits(_) => ([0.3, 0.24, 0.14], [250, 250, 250]),
            Goods::Armour(_) => ([0.45, 0.4, 0.14], [70, 84, 120]),
            Goods::Trophy(_) => ([0.3; 3], colour_of(Label::Item)),
        };
        self.draw_small(item.at + DVec3::Z * f64::from(size[2]) / 2.0, size, colour);
    }

    pub(super) fn draw_small(&mut self, centre: DVec3, size: [f32; 3], colour: [u8; 3]) {
        if self.may_show(ball(centre, f64::from(size[0]) / 2.0)) {
            self.block(Affine3A::IDENTITY, centre.as_vec3().into(), size, Material::flat(colour, Label::Item));
        }
    }
}
