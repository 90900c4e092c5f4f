// The one shader: a colour, lit by the sun and the sky, seen through haze. `material.rs` sets its variants.

#import bevy_pbr::{
    forward_io::Vertex,
    mesh_functions,
    mesh_view_bindings::view,
    view_transformations::{position_world_to_clip, position_world_to_view, position_ndc_to_world, frag_coord_to_ndc},
}
#ifdef PUFF
#import bevy_pbr::prepass_utils
#endif
#ifdef LIVE_SHADOWS
#import bevy_pbr::shadows::fetch_directional_shadow
#endif

struct Light {
    // Towards the sun; and 1 where roofs count, or 0 where they are cut away.
    sun: vec4<f32>,
    sun_frame: vec4<f32>,
    roof_frame: vec4<f32>,
    // The skyline's least height and its span; the haze's reach; how far live shadows go.
    metres: vec4<f32>,
    // The light volume's origin, and the side of its cells.
    volume_frame: vec4<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> light: Light;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var patterns: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var pattern_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(3) var sun_heights: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var roof_heights: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var skyline: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(6) var skyline_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(7) var volume: texture_3d<f32>;

const SUNLIGHT = vec3(0.98, 0.82, 0.6);
const SKYLIGHT = vec3(0.3, 0.38, 0.54);
const BOUNCED = vec3(0.4, 0.33, 0.28);
const GLOOM = vec3(0.05, 0.05, 0.058);
const WINDOW_LIGHT = vec3(0.72, 0.75, 0.82);
const LAMPLIGHT = vec3(1.0, 0.74, 0.44);
// The daylight and lamplight of a roofed place beyond the light volume.
const UNBAKED = vec2(0.12, 0.16);
const HORIZON = vec3(0.76, 0.80, 0.82);
const ZENITH = vec3(0.13, 0.36, 0.78);

struct Painted {
    // Worked out just as in Bevy's depth prepass, which is not `@invariant`, so that the two depths agree.
    @builtin(position) clip: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv_and_pattern: vec3<f32>,
    @location(3) colour: vec4<f32>,
    // 1 for what gives its own light. For a puff, its radius.
    @location(4) glow: f32,
}

// A mesh's tag holds its tint and its transparency. The tint's lowest bits also pick its trousers and its skin.
fn dye(number: f32, tag: u32) -> vec3<f32> {
    var trousers = array(vec3(0.05, 0.07, 0.12), vec3(0.2, 0.15, 0.1), vec3(0.06, 0.06, 0.06), vec3(0.33, 0.3, 0.23));
    var skins = array(vec3(0.72, 0.46, 0.32), vec3(0.52, 0.29, 0.17), vec3(0.24, 0.12, 0.07), vec3(0.8, 0.56, 0.43));
    switch u32(number) {
        case 1u: { return pow(unpack4x8unorm(tag).rgb, vec3(2.2)); }
        case 2u: { return trousers[tag & 3u]; }
        case 3u: { return skins[(tag >> 8u) & 3u]; }
        default: { return vec3(1.0); }
    }
}

@vertex
fn vertex(in: Vertex) -> Painted {
    let tag = mesh_functions::get_tag(in.instance_index);
    let placed = mesh_functions::get_world_from_local(in.instance_index);
    var out: Painted;
    out.position = mesh_functions::mesh_position_local_to_world(placed, vec4(in.position, 1.0)).xyz;
    out.normal = mesh_functions::mesh_normal_local_to_world(in.normal, in.instance_index);
    out.glow = step(3.5, in.uv_b.y);
#ifdef PUFF
    out.glow = length(placed[0].xyz);
    out.position = placed[3].xyz + (view.world_from_view[0].xyz * in.uv.x + view.world_from_view[1].xyz * in.uv.y) * out.glow;
#endif
    out.clip = position_world_to_clip(out.position);
    out.uv_and_pattern = vec3(in.uv, in.uv_b.x);
    out.colour = in.color * vec4(dye(in.uv_b.y, tag), 1.0 - unpack4x8unorm(tag).a);
    return out;
}

fn sky(way: vec3<f32>) -> vec3<f32> {
    let up = saturate(way.z);
    let glare = saturate(dot(way, light.sun.xyz));
    return mix(HORIZON, ZENITH, up / (0.72 * up + 0.28)) + vec3(0.2, 0.13, 0.03) * glare * glare * glare * glare;
}

// The share of the four texels about a point that are no higher than it.
fn clearance(heights: texture_2d<f32>, frame: vec4<f32>, point: vec3<f32>) -> f32 {
    let at = clamp((point.xy - frame.xy) * frame.z - 0.5, vec2(0.0), vec2(frame.w - 1.001));
    let texel = vec2<i32>(at);
    let around = vec4(
        textureLoad(heights, texel, 0).r,
        textureLoad(heights, texel + vec2(1, 0), 0).r,
        textureLoad(heights, texel + vec2(0, 1), 0).r,
        textureLoad(heights, texel + vec2(1, 1), 0).r,
    );
    let clear = step(around, vec4(point.z));
    let rows = mix(clear.xz, clear.yw, fract(at.x));
    return mix(rows.x, rows.y, fract(at.y));
}

fn sunlit(in: Painted, normal: vec3<f32>) -> f32 {
#ifdef LIVE_SHADOWS
    let depth = position_world_to_view(in.position).z;
    if -depth < light.metres.w {
        return fetch_directional_shadow(0u, vec4(in.position, 1.0), normal, depth, in.clip.xy);
    }
#endif
    let point = in.position + (1.3 * normal + light.sun.xyz) / light.sun_frame.z;
    return clearance(sun_heights, light.sun_frame, vec3(point.xy - light.sun.xy * point.z / light.sun.z, point.z));
}

// The colour of the light at a roofed point; and whether, by the light volume, the point may be in the open instead.
fn indoor_light(point: vec3<f32>) -> vec4<f32> {
    let size = vec3<f32>(textureDimensions(volume));
    let cell = (point - light.volume_frame.xyz) / light.volume_frame.w;
    let texel = textureSampleLevel(volume, skyline_sampler, cell / size, 0.0);
    let within = min(cell, size - cell) / vec3(24.0, 24.0, 4.0);
    let share = saturate(min(within.x, min(within.y, within.z)));
    let baked = mix(UNBAKED, texel.rg / max(texel.b, 0.01), share);
    let lamplight = LAMPLIGHT * baked.y * (0.45 + baked.y) * (1.0 - 0.8 * baked.x);
    let may_be_open = max(smoothstep(0.25, 0.45, baked.x), step(share, 0.999));
    return vec4(GLOOM + WINDOW_LIGHT * min(baked.x, 0.62) + lamplight, may_be_open);
}

fn lighting(in: Painted, normal: vec3<f32>) -> vec3<f32> {
    // Walls that face different ways differ in shade too.
    let turn = 1.0 + 0.16 * dot(normal.xy, vec2(0.35, -0.94));
    let ambient = mix(BOUNCED, SKYLIGHT, 0.55 + 0.45 * normal.z) * turn;
    // The sun fades out on a wall that it only grazes, where shadows would break into stripes.
    let facing = dot(normal, light.sun.xyz);
    let sun = SUNLIGHT * facing * smoothstep(0.08, 0.22, facing);
#ifdef DISTANT
    return ambient + sun;
#else
    let point = in.position + normal * (0.1 + 1.5 / light.roof_frame.z);
#ifdef LIVE_SHADOWS
    let open = clearance(roof_heights, light.roof_frame, point + vec3(0.0, 0.0, 0.12));
#else
    let texel = clamp((point.xy - light.roof_frame.xy) * light.roof_frame.z, vec2(0.0), vec2(light.roof_frame.w - 1.0));
    let open = step(textureLoad(roof_heights, vec2<i32>(texel), 0).r, point.z + 0.12);
#endif
    let at = (point.xy + 0.6 * normal.xy - light.roof_frame.xy) * light.roof_frame.z / light.roof_frame.w;
    let share = dot(textureSampleLevel(skyline, skyline_sampler, at, 0.0).rg, vec2(1.0, 1.0 / 256.0));
    let hemmed = max(light.metres.x + light.metres.y * share - point.z, 0.0);
    let outdoors = ambient * (1.0 - 0.5 * hemmed / (hemmed + 2.2));
    let baked = indoor_light(in.position + normal * 0.95 * light.volume_frame.w);
    let indoors = baked.rgb * turn * (0.95 + 0.1 * normal.z);
    let lit = mix(indoors, outdoors, open * baked.a) + sun * sunlit(in, normal);
    return mix(ambient + 0.8 * sun, lit, light.sun.w);
#endif
}

@fragment
fn fragment(in: Painted) -> @location(0) vec4<f32> {
    let offset = in.position - view.world_position;
    let range = length(offset);
    let way = offset / range;
    var colour = in.colour;
#ifdef SKY
    let glare = dot(way, light.sun.xyz);
    let sun = 0.35 * smoothstep(0.985, 1.0, glare) + smoothstep(0.9991, 0.9994, glare);
    colour = vec4(sky(way) + vec3(1.0, 0.9, 0.7) * sun, 1.0);
#endif
#ifdef PATTERNED
    let grey = 1.4 * textureSample(patterns, pattern_sampler, in.uv_and_pattern.xy, i32(in.uv_and_pattern.z + 0.5)).r;
    colour = vec4(colour.rgb * grey * grey, colour.a);
#endif
#ifdef TEXTURED
    let texel = textureSample(patterns, pattern_sampler, in.uv_and_pattern.xy, i32(in.uv_and_pattern.z + 0.5));
    colour = vec4(colour.rgb * texel.rgb, colour.a);
#endif
#ifdef PUFF
    let at = in.uv_and_pattern.xy;
    let billow = 1.4 * textureSample(patterns, pattern_sampler, 0.3 * at + 3.0 * in.normal.xy, i32(in.uv_and_pattern.z + 0.5)).r - 0.9;
    colour.a *= (1.0 - smoothstep(0.3, 0.9, length(at) - 0.7 * billow)) * (1.0 - smoothstep(0.85, 1.0, length(at)));
#ifdef DEPTH_PREPASS
    // It thins out where it meets a surface, which would otherwise cut it off along a line.
    let behind = position_ndc_to_world(frag_coord_to_ndc(vec4(in.clip.xy, max(prepass_utils::prepass_depth(in.clip, 0u), 1e-6), 1.0)));
    colour.a *= saturate(distance(behind, in.position) / min(0.3 * in.glow, 0.5));
#endif
#ifdef SMOKE
    let texel = clamp((in.position.xy - light.roof_frame.xy) * light.roof_frame.z, vec2(0.0), vec2(light.roof_frame.w - 1.0));
    let open = max(smoothstep(-1.5, 0.0, in.position.z - textureLoad(roof_heights, vec2<i32>(texel), 0).r), 1.0 - light.sun.w);
    let lit = mix(1.3 * indoor_light(view.world_position).rgb, SKYLIGHT + 0.5 * SUNLIGHT, max(open, saturate(range / 12.0)));
    colour = vec4(colour.rgb * lit * (0.95 + 0.2 * at.y + 0.5 * billow), colour.a);
#endif
#endif
#ifdef LIT
    let normal = normalize(in.normal);
    var lit = colour.rgb * mix(lighting(in, normal), vec3(1.1), in.glow);
#ifdef GLOSSY
    let graze = 1.0 - abs(dot(way, normal));
    let sheen = 0.12 + 0.6 * graze * graze * graze;
    lit = mix(lit, sky(reflect(way, normal)), sheen);
    colour.a = mix(colour.a, 1.0, sheen);
#endif
    // The brightest colours roll off instead of clipping.
    lit = min(lit, vec3(0.7)) + 0.3 * (1.0 - exp(-max(lit - 0.7, vec3(0.0)) / 0.3));
    // Haze lies low, so a view from above stays clear.
    let depth = range / light.metres.z * (1.0 - 0.85 * abs(way.z));
    colour = vec4(mix(lit, sky(vec3(way.xy, 0.03)), 1.0 - exp(-depth)), colour.a);
#endif
    return colour;
}
