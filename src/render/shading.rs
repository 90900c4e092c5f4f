//! Turns a canvas's visibility buffer into colours, ranges and labels.

use glam::{Vec3, Vec3A};
use wide::{f32x4, i32x4};

use super::canvas::{LANE_OFFSETS, LANES};
use super::material::{Material, NEUTRAL_TEXEL, TEXTURE_BITS, Texture};
use super::{Canvas, SUN, Scenery};

const HORIZON: Vec3 = Vec3::new(204.0, 220.0, 232.0);
const ZENITH: Vec3 = Vec3::new(110.0, 160.0, 220.0);
/// Texture coordinates are shifted by this, so that truncating them rounds down.
const POSITIVE_TEXELS: f32 = (1 << 18) as f32;
/// A point is looked up in the shadow map this many texels off its surface, or the surface would shadow itself.
const SHADOW_BIAS_TEXELS: f32 = 1.0;

/// A linear function of a point, along one row's rays: at a depth, it is `at_eye + depth × (first + across × column)`.
#[derive(Clone, Copy)]
struct Linear {
    at_eye: f32,
    first: f32,
    across: f32,
}

impl Linear {
    #[inline]
    fn of(axis: Vec3A, offset: f32, [eye, first, across]: [Vec3A; 3]) -> Self {
        Self { at_eye: axis.dot(eye) + offset, first: axis.dot(first), across: axis.dot(across) }
    }

    #[inline]
    fn at(self, columns: f32x4, depth: f32x4) -> f32x4 {
        (columns * self.across + self.first) * depth + self.at_eye
    }
}

/// Red, green and blue from 0 to 255, as the bytes of one number.
#[inline]
fn packed(channels: [f32x4; 3]) -> [i32; LANES] {
    let [red, green, blue] = channels.map(|it| it.fast_min(f32x4::splat(255.0)).fast_trunc_int());
    (red | green << 8_i32 | blue << 16_i32).to_array()
}

/// One row of a canvas. Each slice goes on for a group of pixels past its end.
struct Row<'a> {
    scenery: &'a Scenery,
    /// The eye, the first pixel's ray, and what a column adds to it.
    rays: [Vec3A; 3],
    focal_px: f32,
    /// The axes of the shadow map: a texel's column and row, and the height.
    shadow_axes: [(Vec3A, Linear); 3],
    nearness: &'a [f32],
    colours: &'a mut [i32],
}

impl Row<'_> {
    fn shade_sky(&mut self, pixels: std::ops::Range<usize>) {
        let [_, first, across] = self.rays;
        let up = (first + across * (pixels.start + pixels.end) as f32 / 2.0).z;
        let colour = HORIZON.lerp(ZENITH, (1.4 * up).clamp(0.0, 1.0)).as_ivec3();
        self.colours[pixels].fill(colour.x | colour.y << 8 | colour.z << 16);
    }

    /// The share of its colour that a material has at four pixels.
    #[inline]
    fn light(&self, material: &Material, biases: [f32; 3], columns: f32x4, depth: f32x4) -> f32x4 {
        let (shadows, ambient) = (&self.scenery.shadows, f32x4::splat(material.ambient));
        if material.sunlight == 0.0 {
            return ambient;
        }
        let [x, y, z] = [0, 1, 2].map(|axis| self.shadow_axes[axis].1.at(columns, depth) + biases[axis]);
        let last = f32x4::splat((shadows.side - 1) as f32);
        let [x, y] = [x, y].map(|it| it.fast_max(f32x4::ZERO).fast_min(last).fast_trunc_int().to_array());
        let heights = [0, 1, 2, 3].map(|lane| shadows.texels[y[lane] as usize * shadows.side + x[lane] as usize]);
        ambient + (z.simd_ge(f32x4::from_array(heights)) & f32x4::splat(material.sunlight))
    }

    /// It may write up to three pixels past the run, which the next run overwrites.
    fn shade(&mut self, material: &Material, pixels: std::ops::Range<usize>) {
        let bias = Vec3A::from(material.normal) * SHADOW_BIAS_TEXELS * self.scenery.shadows.texel_m as f32;
        let biases = self.shadow_axes.map(|(axis, _)| axis.dot(bias));
        let [u, v] = [0, 1].map(|it| Linear::of(material.axes[it].into(), material.offset[it] + POSITIVE_TEXELS, self.rays));
        let texture = &self.scenery.texture(material.texture).0[..];
        // The square of a pixel's width in texels is this times the depth squared, and more where the surface slants away.
        let density = material.axes[0].length_squared() / (self.focal_px * self.focal_px);
        let facing = Linear::of(material.normal.into(), 0.0, self.rays);
        let colour = (material.colour / NEUTRAL_TEXEL).to_array();
        for start in pixels.step_by(LANES) {
            let columns = LANE_OFFSETS + start as i32 as f32;
            let nearness: [f32; LANES] = self.nearness[start..start + LANES].try_into().unwrap_or_default();
            let depth = f32x4::ONE / f32x4::from_array(nearness).fast_max(f32x4::splat(1e-5));
            let light = self.light(material, biases, columns, depth);
            let texels = if material.is_plain() {
                [f32x4::splat(NEUTRAL_TEXEL); 3]
            } else {
                let (depth_m, cosine) = (depth.as_array()[0], (facing.first + facing.across * start as i32 as f32).abs());
                let footprint = density * depth_m * depth_m / (cosine + 0.01);
                // Half its exponent is the mipmap.
                let level = (((footprint.to_bits() >> 23) as i32 - 126) / 2).clamp(0, TEXTURE_BITS as i32);
                let (bits, first) = (TEXTURE_BITS as i32 - level, Texture::start_of(level as u32));
                let [u, v] = [u, v].map(|it| (it.at(columns, depth).fast_trunc_int() >> level) & i32x4::splat((1 << bits) - 1));
                let texels = i32x4::from_array((v << bits | u).to_array().map(|it| texture[first + it as usize] as i32));
                [0_i32, 8, 16].map(|shift| ((texels >> shift) & i32x4::splat(255)).round_float())
            };
            let shaded = packed([0, 1, 2].map(|channel| texels[channel] * light * colour[channel]));
            self.colours[start..start + LANES].copy_from_slice(&shaded);
        }
    }
}

impl Canvas {
    /// Copies a row of a buffer to the start of a longer one.
    fn unpack(&self, buffer: &[f32x4], row: usize, to: &mut [f32]) {
        let groups = to.as_chunks_mut::<LANES>().0.iter_mut().zip(&buffer[row * self.stride..][..self.stride]);
        groups.for_each(|(to, from)| *to = from.to_array());
    }

    /// Three bytes for each pixel, in rows from the top.
    pub fn write_colours(&self, scenery: &Scenery, rgb: &mut [u8]) {
        let ([width, _], [first, across, down], padded) = (self.size, self.rays, (self.stride + 1) * LANES);
        let (mut nearness, mut indices, mut colours) = (vec![0.0; padded], vec![0.0; padded], vec![0; padded]);
        let (shadows, shear) = (&scenery.shadows, (SUN.truncate() / SUN.z).as_vec2());
        let (per_m, origin) = (1.0 / shadows.texel_m as f32, shadows.origin.as_vec2());
        let shadow_axes = [
            (Vec3A::new(1.0, 0.0, -shear.x) * per_m, -origin.x * per_m),
            (Vec3A::new(0.0, 1.0, -shear.y) * per_m, -origin.y * per_m),
            (Vec3A::Z, 0.02),
        ];
        for (number, rgb) in rgb.chunks_exact_mut(3 * width).enumerate() {
            self.unpack(&self.nearness, number, &mut nearness);
            self.unpack(&self.indices, number, &mut indices);
            let rays = [self.camera.eye, first + down * number as f32, across];
            let shadow_axes = shadow_axes.map(|(axis, offset)| (axis, Linear::of(axis, offset, rays)));
            let mut row =
                Row { scenery, rays, focal_px: self.camera.focal_px, shadow_axes, nearness: &nearness, colours: &mut colours };
            let mut start = 0;
            for run in indices[..width].chunk_by(|a, b| a.to_bits() == b.to_bits()) {
                match run[0] as i32 as usize {
                    0 => row.shade_sky(start..start + run.len()),
                    index => row.shade(&self.materials[index], start..start + run.len()),
                }
                start += run.len();
            }
            for (pixel, colour) in rgb.as_chunks_mut::<3>().0.iter_mut().zip(&colours) {
                let [red, green, blue, _] = colour.to_le_bytes();
                *pixel = [red, green, blue];
            }
        }
    }

    /// Writes what `encode` makes of each pixel's distance from the eye in metres, which is infinite for the sky.
    pub fn write_ranges<T: Copy + Default>(&self, pixels: &mut [T], encode: impl Fn(f32x4) -> [T; LANES]) {
        let ([first, across, down], mut encoded) = (self.rays, vec![[T::default(); LANES]; self.stride]);
        for (number, pixels) in pixels.chunks_exact_mut(self.size[0]).enumerate() {
            let (start, mut columns) = (first + down * number as f32, LANE_OFFSETS);
            let square = [across.length_squared(), 2.0 * start.dot(across), start.length_squared()];
            for (encoded, &nearness) in encoded.iter_mut().zip(&self.nearness[number * self.stride..]) {
                *encoded = encode(((columns * square[0] + square[1]) * columns + square[2]).sqrt() / nearness);
                columns += LANES as f32;
            }
            pixels.copy_from_slice(&encoded.as_flattened()[..pixels.len()]);
        }
    }

    pub fn write_labels(&self, labels: &mut [u8]) {
        let known: Vec<u8> = self.materials.iter().map(|material| material.label as u8).collect();
        let mut row = vec![[0; LANES]; self.stride];
        for (labels, indices) in labels.chunks_exact_mut(self.size[0]).zip(self.indices.chunks(self.stride)) {
            for (group, indices) in row.iter_mut().zip(indices) {
                *group = indices.fast_trunc_int().to_array().map(|index| known[index as usize]);
            }
            labels.copy_from_slice(&row.as_flattened()[..labels.len()]);
        }
    }
}
