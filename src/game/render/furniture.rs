//! Models for brushes whose front has a `furniture_*` texture. Each is fitted to its brush's box.

use bevy::prelude::*;
use defilade_formats::textures::Pattern;
use defilade_nav::collision::Brush;
use defilade_nav::level::BrushInfo;

use super::shapes::Dye;
use super::{Coat, Rgb, Shapes, chance};

const WOODS: [Rgb; 3] = [[150, 100, 62], [112, 74, 50], [190, 148, 98]];
const CLOTHS: [Rgb; 6] = [[64, 108, 122], [160, 72, 60], [92, 122, 84], [200, 156, 72], [84, 90, 130], [128, 120, 116]];
const LINEN: Coat = Coat::of([236, 232, 222]);
const STEEL: Coat = Coat::of([176, 180, 186]);
const BLACK: Coat = Coat::of([36, 38, 44]);
const BRASS: Coat = Coat::of([214, 174, 84]);

/// The name of a brush's model, and the way that its front faces.
pub fn model_of(info: &BrushInfo) -> Option<(&str, Vec3)> {
    let upright = info.textures.iter().filter(|(normal, _)| normal.z.abs() < 0.01);
    upright.into_iter().find_map(|(normal, texture)| Some((texture.strip_prefix("furniture_")?, normal.as_vec3())))
}

/// A piece while it is drawn. Its frame has the origin under the middle of its box, and its front towards -Y.
struct Piece<'a> {
    shapes: &'a mut Shapes,
    frame: Transform,
    /// Half its width, half its depth, and its height.
    x: f32,
    y: f32,
    z: f32,
    seed: u64,
    draws: usize,
}

fn shaded(coat: Coat, share: f32) -> Coat {
    Coat { colour: coat.colour.map(|part| (f32::from(part) * share) as u8), ..coat }
}

/// Divides a span into parts of about a length.
fn parts([start, end]: [f32; 2], about_m: f32) -> impl Iterator<Item = [f32; 2]> {
    let count = ((end - start) / about_m).round().clamp(1.0, 24.0);
    (0..count as usize).map(move |index| [index, index + 1].map(|edge| start + (end - start) * edge as f32 / count))
}

impl Piece<'_> {
    fn luck(&mut self) -> f32 {
        self.draws += 1;
        chance(self.seed, self.draws)
    }

    fn any(&mut self, colours: &[Rgb]) -> Coat {
        Coat::of(colours[(self.luck() * colours.len() as f32) as usize])
    }

    fn block(&mut self, [x0, x1]: [f32; 2], [y0, y1]: [f32; 2], [z0, z1]: [f32; 2], coat: Coat) {
        let (a, b) = (Vec3::new(x0, y0, z0), Vec3::new(x1, y1, z1));
        self.shapes.block_in(self.frame, a.midpoint(b).into(), (b - a).abs().into(), coat);
    }

    /// A block with its top edges bevelled.
    fn cushion(&mut self, [x0, x1]: [f32; 2], [y0, y1]: [f32; 2], [z0, z1]: [f32; 2], coat: Coat) {
        const BEVEL_M: f32 = 0.045;
        let (half_x, half_y) = ((x1 - x0).abs() / 2.0, (y1 - y0).abs() / 2.0);
        let frame = self.frame * Transform::from_xyz(x0.midpoint(x1), y0.midpoint(y1), 0.0);
        let rings = [
            [z0, 0.0, half_x, half_y],
            [z1 - BEVEL_M, 0.0, half_x, half_y],
            [z1, 0.0, half_x - BEVEL_M, half_y - BEVEL_M],
        ];
        self.shapes.lathe_in(frame, 4, &rings, coat);
    }

    /// A flat patch that faces the front.
    fn panel(&mut self, [x0, x1]: [f32; 2], y: f32, [z0, z1]: [f32; 2], coat: Coat) {
        self.shapes
            .polygon(&[[x0, z0], [x1, z0], [x1, z1], [x0, z1]].map(|[x, z]| self.frame * Vec3::new(x, y, z)), coat);
    }

    fn vase(&mut self, at: Vec3, height_m: f32) {
        let rings = [(0.0, 0.2), (0.4, 0.33), (0.8, 0.13), (1.0, 0.18)]
            .map(|(z, half)| [z * height_m, 0.0, half * height_m, half * height_m]);
        let coat = self.any(&CLOTHS);
        self.shapes.lathe_in(self.frame * Transform::from_translation(at), 6, &rings, coat);
    }

    fn doors(&mut self, span: [f32; 2], heights: [f32; 2], about_m: f32, coat: Coat, handle: Coat) {
        for (index, [x0, x1]) in parts(span, about_m).enumerate() {
            self.panel([x0 + 0.015, x1 - 0.015], -self.y - 0.004, heights, coat);
            self.panel(
                [x0 + 0.08, x1 - 0.08],
                -self.y - 0.008,
                [heights[0] + 0.07, heights[1] - 0.07],
                shaded(coat, 0.88),
            );
            let (x, z) = (if index % 2 == 0 { x1 - 0.06 } else { x0 + 0.035 }, (heights[1] - 0.22).min(1.0));
            self.panel([x, x + 0.025], -self.y - 0.02, [z, z + 0.12], handle);
        }
    }

    /// One that is tucked under a table, with its back at `y`.
    fn chair(&mut self, x: f32, y: f32, floor_z: f32, coat: Coat) {
        let (span, inward) = ([x - 0.2, x + 0.2], -y.signum());
        self.block(span, [y, y + 0.42 * inward], [floor_z + 0.42, floor_z + 0.46], coat);
        self.block(span, [y, y + 0.03 * inward], [floor_z + 0.66, floor_z + 0.9], coat);
        for x in [span[0], span[1] - 0.035] {
            self.block([x, x + 0.035], [y, y + 0.035 * inward], [floor_z, floor_z + 0.66], coat);
            self.block([x, x + 0.035], [y + 0.385 * inward, y + 0.42 * inward], [floor_z, floor_z + 0.42], coat);
        }
    }

    fn sofa(&mut self, [x, y, z]: [f32; 3]) {
        let cloth = self.any(&CLOTHS);
        self.block([-x, x], [-y + 0.03, y], [0.04, 0.3], shaded(cloth, 0.8));
        self.cushion([-x, x], [y - 0.2, y], [0.3, z], shaded(cloth, 0.9));
        for side in [-1.0, 1.0] {
            self.cushion([side * x, side * (x - 0.18)], [-y, y - 0.2], [0.04, 0.66], shaded(cloth, 0.9));
        }
        for span in parts([0.18 - x, x - 0.18], 0.7) {
            self.cushion(span, [-y, y - 0.2], [0.3, 0.48], cloth);
            self.cushion(span, [y - 0.36, y - 0.18], [0.48, z - 0.02], cloth);
        }
        if x > 0.6 {
            let rug = self.any(&CLOTHS).patterned(Pattern::Grain);
            self.block([-x, x], [-y - 1.0, -y - 0.1], [0.0, 0.008], shaded(rug, 1.25));
            self.block([0.1 - x, x - 0.1], [-y - 0.9, -y - 0.2], [0.0, 0.014], rug);
        }
    }

    fn bed(&mut self, [x, y, z]: [f32; 3], wood: Coat) {
        let cloth = self.any(&CLOTHS);
        self.block([-x, x], [y - 0.06, y], [0.0, z + 0.3], wood);
        self.block([-x, x], [-y, -y + 0.06], [0.0, z], wood);
        self.cushion([0.03 - x, x - 0.03], [0.06 - y, y - 0.06], [0.12, z - 0.1], LINEN);
        self.cushion([-x, x], [0.06 - y, y - 0.6], [0.2, z - 0.05], cloth);
        for span in parts([0.08 - x, x - 0.08], 0.65) {
            self.cushion([span[0] + 0.03, span[1] - 0.03], [y - 0.48, y - 0.1], [z - 0.1, z + 0.02], LINEN);
        }
    }

    /// Its brush may be only its top, which lets sight pass beneath.
    fn table(&mut self, [x, y, z]: [f32; 3], wood: Coat) {
        let floor_z = (z - 0.76).min(0.0);
        self.block([-x, x], [-y, y], [z - 0.04, z], wood);
        self.block([0.06 - x, x - 0.06], [0.06 - y, y - 0.06], [z - 0.12, z - 0.04], shaded(wood, 0.8));
        for (x, y) in
            [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(|(a, b)| (a * (x - 0.08), b * (y - 0.08)))
        {
            self.block([x - 0.03, x + 0.03], [y - 0.03, y + 0.03], [floor_z, z - 0.12], shaded(wood, 0.8));
        }
        for at in [-0.28, 0.28] {
            self.chair(at, -y - 0.08, floor_z, shaded(wood, 0.9));
        }
        if y > 0.35 {
            self.vase(Vec3::Z * z, 0.24);
        }
    }

    fn desk(&mut self, [x, y, z]: [f32; 3], wood: Coat) {
        self.block([-x, x], [-y, y], [z - 0.04, z], wood);
        self.block([-x, x], [y - 0.04, y], [0.0, z - 0.04], shaded(wood, 0.7));
        self.block([x - 0.04, x], [-y, y], [0.0, z - 0.04], shaded(wood, 0.8));
        self.block([-x, 0.45 - x], [-y, y], [0.0, z - 0.04], shaded(wood, 0.7));
        for [low, high] in parts([0.04, z - 0.05], 0.22) {
            self.panel([0.02 - x, 0.43 - x], -y - 0.004, [low + 0.01, high - 0.01], wood);
            self.panel([0.17 - x, 0.28 - x], -y - 0.01, [high - 0.09, high - 0.07], STEEL);
        }
        self.block([0.15, 0.25], [0.12, 0.2], [z, z + 0.14], BLACK);
        self.block([-0.08, 0.48], [0.09, 0.12], [z + 0.1, z + 0.44], BLACK);
        if self.luck() < 0.6 {
            self.panel([-0.06, 0.46], 0.086, [z + 0.12, z + 0.42], Coat { dye: Dye::Glow, ..Coat::of([96, 150, 190]) });
        }
        self.block([0.0, 0.42], [-0.2, -0.06], [z, z + 0.02], STEEL);
        self.block([-0.55, -0.33], [-0.15, 0.15], [z, z + 0.04], LINEN);
        self.chair(0.2, -y - 0.1, 0.0, BLACK);
    }

    fn shelves(&mut self, [x, y, z]: [f32; 3], wood: Coat) {
        self.block([-x, x], [y - 0.02, y], [0.0, z], shaded(wood, 0.55));
        self.block([-x, x], [-y, y], [z - 0.04, z], wood);
        for side in [-x, x - 0.04] {
            self.block([side, side + 0.04], [-y, y], [0.0, z - 0.04], wood);
        }
        let is_rack = y > 0.25;
        for [low, high] in parts([0.0, z - 0.04], if is_rack { 0.65 } else { 0.38 }) {
            self.block([0.04 - x, x - 0.04], [-y, y], [low, low + 0.04], wood);
            let mut start = 0.05 - x;
            while start < x - 0.25 {
                let end = (start + (0.6 + self.luck()) * if is_rack { 0.4 } else { 0.14 }).min(x - 0.05);
                let (coat, top) = (
                    self.any(if is_rack { &[[196, 156, 104], [176, 136, 90]] } else { &CLOTHS }),
                    high - (high - low) * (0.1 + 0.3 * self.luck()),
                );
                if self.luck() < 0.85 {
                    self.block([start, end - 0.012], [0.05 - y, y - 0.02], [low + 0.04, top], coat);
                }
                start = end;
            }
        }
    }

    fn counter(&mut self, [x, y, z]: [f32; 3]) {
        let paint = self.any(&[[226, 220, 204], [120, 150, 144], [110, 130, 160]]);
        self.block([-x, x], [-y, y], [0.0, z - 0.05], shaded(paint, 0.55));
        self.doors([-x, x], [0.1, z - 0.07], 0.55, paint, BLACK);
        self.block(
            [-x - 0.02, x + 0.02],
            [-y - 0.03, y],
            [z - 0.05, z],
            Coat::of([90, 88, 90]).patterned(Pattern::Asphalt),
        );
        self.block([0.25 - x, 0.85 - x], [0.1 - y, y - 0.14], [z, z + 0.01], STEEL);
        self.block([0.53 - x, 0.57 - x], [y - 0.12, y - 0.08], [z, z + 0.24], STEEL);
        self.block([0.53 - x, 0.57 - x], [y - 0.28, y - 0.08], [z + 0.21, z + 0.25], STEEL);
        self.vase(Vec3::new(x - 0.3, 0.1, z), 0.22);
        self.vase(Vec3::new(x - 0.55, 0.15, z), 0.16);
    }

    fn pallet(&mut self, [x, y, z]: [f32; 3]) {
        let boards = Coat::of([186, 150, 100]).patterned(Pattern::Planks);
        self.block([-x, x], [-y, y], [0.1, 0.14], boards);
        for at in [-y, -0.05, y - 0.1] {
            self.block([-x, x], [at, at + 0.1], [0.0, 0.1], shaded(boards, 0.7));
        }
        for (span, heights) in
            parts([-x, x], 0.6).flat_map(|span| parts([0.14, z], 0.5).map(move |heights| (span, heights)))
        {
            let (card, slip) = (shaded(Coat::of([204, 164, 112]), 0.8 + 0.25 * self.luck()), 0.04 * self.luck());
            self.block([span[0] + 0.012, span[1] - 0.012], [slip - y, y - slip], [heights[0], heights[1] - 0.01], card);
            self.panel([span[0] + 0.1, span[0] + 0.3], slip - y - 0.004, [heights[0] + 0.1, heights[0] + 0.22], LINEN);
        }
    }

    /// Its brush is drawn too.
    fn kiosk(&mut self, [x, y, z]: [f32; 3]) {
        self.panel([0.15 - x, x - 0.15], -y - 0.01, [1.0, z - 0.45], BLACK);
        self.block([-x, x], [-y - 0.2, -y], [0.94, 1.0], Coat::of(WOODS[2]));
        self.panel([0.15 - x, x - 0.15], -y - 0.01, [z - 0.36, z - 0.1], LINEN);
        for (span, low) in parts([0.2 - x, x - 0.2], 0.27).flat_map(|span| [(span, 1.08), (span, 1.5)]) {
            let cover = self.any(&CLOTHS);
            self.panel([span[0] + 0.02, span[1] - 0.02], -y - 0.02, [low, low + 0.3], shaded(cover, 1.25));
        }
    }

    fn draw(&mut self, name: &str) {
        let (size @ [x, y, z], wood) = ([self.x, self.y, self.z], self.any(&WOODS));
        match name {
            "sofa" => self.sofa(size),
            "bed" => self.bed(size, wood),
            "table" => self.table(size, wood),
            "desk" => self.desk(size, wood),
            "shelves" => self.shelves(size, wood),
            "counter" => self.counter(size),
            "pallet" => self.pallet(size),
            "kiosk" => self.kiosk(size),
            "lockers" => {
                let paint = self.any(&[[124, 140, 152], [116, 138, 120]]);
                self.block([-x, x], [-y, y], [0.0, z], shaded(paint, 0.75));
                self.doors([-x, x], [0.08, z - 0.04], 0.4, paint, BLACK);
            }
            "till" => {
                self.block([-x, x], [-y, y], [0.0, z - 0.05], shaded(wood, 0.7));
                self.doors([-x, x], [0.1, z - 0.1], 0.55, wood, wood);
                self.block([-x - 0.03, x + 0.03], [-y - 0.05, y], [z - 0.05, z], LINEN);
                self.cushion([x - 0.6, x - 0.2], [-0.15, 0.2], [z, z + 0.16], BLACK);
                self.block([x - 0.52, x - 0.28], [0.05, 0.1], [z + 0.16, z + 0.32], STEEL);
                [0.2, 0.4, 0.6].into_iter().for_each(|at| self.vase(Vec3::new(at - x, 0.0, z), 0.2));
            }
            "blackboard" => {
                self.block([-x, x], [-y, y], [0.0, z], wood);
                self.panel([0.05 - x, x - 0.05], -y - 0.004, [0.05, z - 0.05], Coat::of([44, 70, 58]));
                for [_, line_z] in parts([0.25, z - 0.2], 0.2) {
                    let end = 0.3 - x + x * 1.4 * self.luck();
                    self.panel([0.2 - x, end], -y - 0.008, [line_z - 0.015, line_z], LINEN);
                }
            }
            "pew" => {
                let wood = Coat::of(WOODS[1]).patterned(Pattern::Planks);
                self.block([0.1 - x, x - 0.1], [-y, y - 0.05], [0.4, 0.46], wood);
                self.block([0.1 - x, x - 0.1], [y - 0.05, y], [0.1, z - 0.05], wood);
                for side in [-x, x - 0.1] {
                    self.cushion([side, side + 0.1], [-y, y + 0.01], [0.0, z], Coat::of(WOODS[0]));
                }
            }
            "altar" => {
                self.block(
                    [0.1 - x, x - 0.1],
                    [0.05 - y, y],
                    [0.0, z - 0.1],
                    Coat::of([206, 198, 182]).patterned(Pattern::Blocks),
                );
                self.block([-x, x], [-y, y], [z - 0.1, z], LINEN);
                self.panel([-0.3, 0.3], -y - 0.005, [0.35, z], Coat::of(CLOTHS[1]));
                self.block([-0.06, 0.06], [y - 0.06, y], [z + 0.6, z + 2.4], BRASS);
                self.block([-0.5, 0.5], [y - 0.061, y], [z + 1.8, z + 1.92], BRASS);
                for at in [-0.7, 0.7] {
                    self.block([at - 0.025, at + 0.025], [0.0, 0.05], [z, z + 0.35], LINEN);
                    self.block(
                        [at - 0.015, at + 0.015],
                        [0.01, 0.04],
                        [z + 0.36, z + 0.43],
                        Coat { dye: Dye::Glow, ..BRASS },
                    );
                }
            }
            _ => {
                self.block([-x, x], [-y, y], [0.0, z - 0.04], shaded(wood, 0.7));
                self.block([-x - 0.02, x + 0.02], [-y - 0.02, y], [z - 0.04, z], wood);
                self.doors([0.02 - x, x - 0.02], [0.08, z - 0.08], 0.55, wood, BRASS);
                if z < 1.2 {
                    self.vase(Vec3::new(0.4 * x, 0.0, z), 0.3);
                }
            }
        }
    }
}

pub fn draw(brush: &Brush, info: &BrushInfo, shapes: &mut Shapes) {
    let Some((name, front)) = model_of(info) else { return };
    let foot = brush.bounds.centre().with_z(brush.bounds.min.z).as_vec3();
    let rotation = Quat::from_rotation_z(front.truncate().perp().to_angle());
    let local = |vertex: glam::DVec3| (rotation.inverse() * (vertex.as_vec3() - foot)).abs();
    let Vec3 { x, y, z } = brush.vertices().into_iter().map(local).fold(Vec3::ZERO, Vec3::max);
    let (frame, seed) =
        (Transform::from_translation(foot).with_rotation(rotation), foot.element_sum().to_bits().into());
    Piece { shapes, frame, x, y, z, seed, draws: 0 }.draw(name);
}
