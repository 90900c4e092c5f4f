//! Turns a canvas's visibility buffer into colours, ranges and labels.

use std::ops::Range;

use glam::{Mat3A, Vec3, Vec3A, Vec4};
use wide::{f32x4, i32x4};

use super::canvas::{LANE_OFFSETS, LANES};
use super::material::{Material, NEUTRAL_TEXEL, TEXTURE_BITS, Texture};
use super::{Canvas, Raster, SUN, Scenery};

const HORIZON: Vec3 = Vec3::new(204.0, 220.0, 232.0);
const ZENITH: Vec3 = Vec3::new(110.0, 160.0, 220.0);
/// Texture coordinates are shifted by this, so that truncating them rounds down.
const POSITIVE_TEXELS: f32 = (1 << 18) as f32;
/// A point is looked up in the shadow map this many texels off its surface, or the surface would shadow itself.
const SHADOW_BIAS_TEXELS: f32 = 1.0;

/// Three linear functions of a point, along the rays: at a depth, they are `at_eye + depth × (first + across × column + down × row)`.
#[derive(Clone, Copy)]
struct Linear {
    at_eye: Vec4,
    first: Vec4,
    across: Vec4,
    down: Vec4,
}

/// One of them along one row.
#[derive(Clone, Copy)]
struct Along {
    at_eye: f32,
    first: f32,
    across: f32,
}

impl Linear {
    fn of(axes: [Vec3; 3], offsets: Vec3, canvas: &Canvas) -> Self {
        let rows = Mat3A::from_cols(axes[0].into(), axes[1].into(), axes[2].into()).transpose();
        let [first, across, down] = canvas.rays;
        let apply = |way: Vec3A| Vec4::from((rows * way, 0.0));
        Self {
            at_eye: apply(canvas.camera.eye) + offsets.extend(0.0),
            first: apply(first),
            across: apply(across),
            down: apply(down),
        }
    }

    #[inline(always)]
    fn along(&self, row: f32, shift: Vec4) -> [Along; 3] {
        let (at_eye, first, across) = (self.at_eye + shift, self.first + self.down * row, self.across);
        let one = |axis: usize| Along { at_eye: at_eye[axis], first: first[axis], across: across[axis] };
        [one(0), one(1), one(2)]
    }
}

impl Along {
    #[inline(always)]
    fn at(self, columns: f32x4, depth: f32x4) -> f32x4 {
        (columns * self.across + self.first) * depth + self.at_eye
    }
}

/// A material as one camera sees it.
struct Shader<'a> {
    /// The two texture coordinates, and the normal.
    surface: Linear,
    texture: &'a Texture,
    /// The square of a pixel's width in texels is this times the depth squared, and more where the surface slants away.
    density: f32,
    colour: Vec3,
    ambient: f32,
    sunlight: f32,
    shadow_bias: Vec4,
}

/// What is the same for a whole image.
struct Lighting<'a> {
    shadows: &'a Raster<f32>,
    /// A point's column and row in the shadow map, and its height.
    in_shadows: Linear,
}

#[inline(always)]
fn byte(channel: f32x4) -> i32x4 {
    channel.fast_min(f32x4::splat(255.0)).fast_trunc_int()
}

impl Shader<'_> {
    /// Shades a run of pixels of one row. It may write up to three past the run, which the next run overwrites.
    #[inline(always)]
    fn shade(&self, lighting: &Lighting, (row, pixels): (f32, Range<usize>), depths: &[f32], colours: &mut [i32]) {
        let [u, v, facing] = self.surface.along(row, Vec4::ZERO);
        let ([x, y, z], shadows) = (lighting.in_shadows.along(row, self.shadow_bias), lighting.shadows);
        let (last, mut start) = (f32x4::splat((shadows.side - 1) as i32 as f32), pixels.start);
        while start < pixels.end {
            let Some(&depth) = depths[start..].first_chunk::<LANES>() else { return };
            let (column, depth_m, depth) = (start as i32 as f32, depth[0], f32x4::from_array(depth));
            let (columns, mut light) = (LANE_OFFSETS + column, f32x4::splat(self.ambient));
            if self.sunlight > 0.0 {
                let texel = |axis: Along| axis.at(columns, depth).fast_max(f32x4::ZERO).fast_min(last).fast_trunc_int();
                let [a, b, c, d] =
                    (texel(y).round_float() * (last + 1.0) + texel(x).round_float()).fast_trunc_int().to_array();
                let height = |index: i32| shadows.texels[index as usize];
                let heights = f32x4::from_array([height(a), height(b), height(c), height(d)]);
                light += z.at(columns, depth).simd_ge(heights) & f32x4::splat(self.sunlight);
            }
            let footprint = self.density * depth_m * depth_m / ((facing.first + facing.across * column).abs() + 0.01);
            // Half its exponent is the mipmap.
            let level = (((footprint.to_bits() >> 23) as i32 - 126) >> 1).clamp(0, TEXTURE_BITS as i32);
            let bits = TEXTURE_BITS as i32 - level;
            let texel =
                |axis: Along| (axis.at(columns, depth).fast_trunc_int() >> level) & i32x4::splat((1 << bits) - 1);
            let [a, b, c, d] =
                ((texel(v) << bits | texel(u)) + i32x4::splat(Texture::STARTS[level as usize])).to_array();
            let [red, green, blue] = match self.texture {
                Texture::Grey(texels) => {
                    let grey = |index: i32| i32::from(texels[index as usize]);
                    [light * i32x4::from_array([grey(a), grey(b), grey(c), grey(d)]).round_float(); 3]
                }
                Texture::Colour(texels) => {
                    let all = i32x4::from_array([a, b, c, d].map(|index| texels[index as usize] as i32));
                    [0_i32, 8, 16].map(|shift| light * ((all >> shift) & i32x4::splat(255)).round_float())
                }
            };
            let Vec3 { x: reds, y: greens, z: blues } = self.colour;
            let packed = byte(red * reds) | byte(green * greens) << 8_i32 | byte(blue * blues) << 16_i32;
            colours[start..start + LANES].copy_from_slice(packed.as_array());
            start += LANES;
        }
    }
}

impl Canvas {
    /// The end of the run of pixels that have the material of the one at `start`.
    #[inline(always)]
    fn run_end(indices: &[f32], start: usize) -> usize {
        let (own, mut end) = (f32x4::splat(indices[start]), start + 1);
        while let Some(&next) = indices[end..].first_chunk::<LANES>() {
            match f32x4::from_array(next).simd_ne(own).to_bitmask() {
                0 => end += LANES,
                differing => return end + differing.trailing_zeros() as usize,
            }
        }
        end
    }

    fn shader<'a>(&self, material: &Material, scenery: &'a Scenery, shadow_axes: [Vec3; 3]) -> Shader<'a> {
        let (bias, [u, v]) = (material.normal * SHADOW_BIAS_TEXELS * scenery.shadows.texel_m as f32, material.offset);
        Shader {
            surface: Linear::of(
                [material.axes[0], material.axes[1], material.normal],
                Vec3::new(u, v, 0.0) + POSITIVE_TEXELS,
                self,
            ),
            texture: scenery.texture(material.texture),
            density: material.axes[0].length_squared() / (self.camera.focal_px * self.camera.focal_px),
            colour: material.colour / NEUTRAL_TEXEL,
            ambient: material.ambient,
            sunlight: material.sunlight,
            shadow_bias: Vec4::new(shadow_axes[0].dot(bias), shadow_axes[1].dot(bias), bias.z, 0.0),
        }
    }

    /// Three bytes for each pixel, in rows from the top.
    pub fn write_colours(&self, scenery: &Scenery, rgb: &mut [u8]) {
        let ([width, _], [first, across, down], shadows) = (self.size, self.rays, &scenery.shadows);
        let (shear, per_m) = ((SUN.truncate() / SUN.z).as_vec2(), 1.0 / shadows.texel_m as f32);
        let shadow_axes = [Vec3::new(1.0, 0.0, -shear.x) * per_m, Vec3::new(0.0, 1.0, -shear.y) * per_m, Vec3::Z];
        let lighting = Lighting {
            shadows,
            in_shadows: Linear::of(shadow_axes, (-shadows.origin.as_vec2() * per_m).extend(0.02), self),
        };
        let shaders: Vec<Shader> =
            self.materials.iter().map(|material| self.shader(material, scenery, shadow_axes)).collect();
        // Each row goes on for a group of pixels past its end.
        let (mut depths, mut indices) = (vec![[0.0; LANES]; self.stride + 1], vec![[0.0; LANES]; self.stride + 1]);
        let mut colours = vec![0; (self.stride + 1) * LANES];
        let rows = self.nearness.chunks(self.stride).zip(self.indices.chunks(self.stride));
        for (number, (rgb, (nearness, own))) in (0..).zip(rgb.chunks_exact_mut(3 * width).zip(rows)) {
            depths
                .iter_mut()
                .zip(nearness)
                .for_each(|(to, from)| *to = (f32x4::ONE / from.fast_max(f32x4::splat(1e-5))).to_array());
            indices.iter_mut().zip(own).for_each(|(to, from)| *to = from.to_array());
            let (indices, row, mut start) = (indices.as_flattened_mut(), number as f32, 0);
            indices[width..].fill(-1.0);
            while start < width {
                let pixels = start..Self::run_end(indices, start);
                let index = indices[std::mem::replace(&mut start, pixels.end)] as i32 as usize;
                if index == 0 {
                    let up = (first + down * row + across * self.camera.centre_px.x).z;
                    let sky = HORIZON.lerp(ZENITH, (1.4 * up).clamp(0.0, 1.0)).as_ivec3();
                    colours[pixels].fill(sky.x | sky.y << 8 | sky.z << 16);
                } else {
                    shaders[index].shade(&lighting, (row, pixels), depths.as_flattened(), &mut colours);
                }
            }
            let (groups, rest) = rgb.as_chunks_mut::<{ 3 * LANES }>();
            for (group, &[a, b, c, d]) in groups.iter_mut().zip(colours.as_chunks::<LANES>().0) {
                let packed = a as u128 | (b as u128) << 24 | (c as u128) << 48 | (d as u128) << 72;
                group.copy_from_slice(&packed.to_le_bytes()[..3 * LANES]);
            }
            for (pixel, colour) in rest.chunks_mut(3).zip(&colours[width / LANES * LANES..]) {
                pixel.copy_from_slice(&colour.to_le_bytes()[..3]);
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
                let [a, b, c, d] = indices.fast_trunc_int().to_array();
                *group = [known[a as usize], known[b as usize], known[c as usize], known[d as usize]];
            }
            labels.copy_from_slice(&row.as_flattened()[..labels.len()]);
        }
    }
}
