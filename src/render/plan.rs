//! The top-down view: the storey that a body is on, cut at its chest, with those whom it knows of.

use std::f64::consts::{FRAC_PI_2, TAU};

use defilade_formats::textures::look_of;
use defilade_nav::agent::body::{MIN_FLOOR_NORMAL_Z, STEP_M};
use defilade_nav::collision::{Bounds, Brush, Mask, Polygon};
use glam::{DVec2, DVec3, Vec2, Vec3A};

use super::camera::Camera;
use super::figures::colour_of;
use super::material::Material;
use super::view::label_of;
use super::{Canvas, Label, View};
use crate::combat::Aim;
use crate::physics::Props;
use crate::scenario::Referee;
use crate::world::{Body, Percepts};

/// How much ground the image's width covers.
const ACROSS_M: f64 = 40.0;
/// From this far above, the view is nearly orthographic.
const HEIGHT_M: f64 = 500.0;
const CUT_M: f64 = 1.3;
const WALL: [u8; 3] = [40, 40, 46];
const LOW_COVER: [u8; 3] = [104, 96, 92];
/// No wall is drawn thinner than twice this, or it would fall between the pixels.
const MIN_HALF_WIDTH_M: f64 = 0.15;

/// A solid seen from above.
pub struct Footprint {
    outline: Vec<Vec2>,
    /// It slopes, and can be walked up.
    is_ramp: bool,
}

impl Footprint {
    fn of(brush: &Brush) -> Self {
        let is_thin = (0..2).any(|axis| brush.bounds.size()[axis] < 2.0 * MIN_HALF_WIDTH_M) || brush.is_sheet();
        let pads =
            [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| way * f64::from(is_thin) * MIN_HALF_WIDTH_M);
        let corners = brush.vertices().into_iter().flat_map(|corner| pads.map(|pad| corner.truncate() + pad));
        Self {
            outline: Polygon::hull(corners.collect()).vertices().iter().map(|corner| corner.as_vec2()).collect(),
            is_ramp: brush.oblique_faces().iter().any(|it| (MIN_FLOOR_NORMAL_Z..0.999).contains(&it.normal.z)),
        }
    }
}

impl Canvas {
    fn fill_level(&mut self, outline: impl Iterator<Item = Vec2>, z: f64, colour: impl FnOnce() -> [u8; 3]) {
        let outline: smallvec::SmallVec<[Vec3A; 16]> = outline.map(|corner| corner.extend(z as f32).into()).collect();
        if outline.len() > 2 {
            self.fill(&outline, Vec3A::Z, || Material::flat(colour(), Label::Nothing));
        }
    }

    fn fill_disc(&mut self, centre: DVec3, radius_m: f64, colour: [u8; 3]) {
        let corner = |step| (centre.truncate() + DVec2::from_angle(TAU * f64::from(step) / 12.0) * radius_m).as_vec2();
        self.fill_level((0..12).map(corner), centre.z, || colour);
    }
}

impl View<'_> {
    fn draw_storey(&self, feet: DVec3, canvas: &mut Canvas) {
        let (level, space) = (&self.simulation.stage().level, self.simulation.world_query().space());
        let is_solid = |brush: &&Brush| brush.mask.meets(Mask::BODY);
        let footprints = self.scenery.footprints.get_or_init(|| {
            level.space.brushes().iter().map(|it| Some(it).filter(is_solid).map(Footprint::of)).collect()
        });
        let reach_m = ACROSS_M / 2.0 * libm::hypot(1.0, self.size[1] as f64 / self.size[0] as f64);
        let (cut_z, reach) = (feet.z + CUT_M, DVec3::new(reach_m, reach_m, 0.0));
        let region =
            Bounds { min: (feet - reach).with_z(level.space.bounds().min.z), max: (feet + reach).with_z(cut_z) };
        for index in space.indices_near(&region, Mask::BODY) {
            // Doors are drawn as the map has them, since their state is known only where they are seen.
            let (brush, info) =
                (level.space.brushes().get(index).unwrap_or_else(|| space.brush(index)), level.brush_infos.get(index));
            let added = info.is_none().then(|| Footprint::of(brush));
            let Some(footprint) =
                added.as_ref().or_else(|| footprints[index].as_ref()).filter(|_| brush.bounds.min.z < cut_z)
            else {
                continue;
            };
            let top_z = brush.bounds.max.z;
            let colour = || match info {
                _ if !footprint.is_ramp && top_z > cut_z => WALL,
                Some(info) if footprint.is_ramp || top_z <= feet.z + STEP_M => {
                    let (_, [red, green, blue, _]) = look_of(info.texture(DVec3::Z));
                    [red, green, blue].map(|part| part / 2 + 110)
                }
                _ => LOW_COVER,
            };
            canvas.fill_level(
                footprint.outline.iter().copied(),
                top_z.min(cut_z - f64::from(footprint.is_ramp)),
                colour,
            );
        }
    }

    /// The body is in the middle and faces up the image. With `shows_all`, everybody is drawn where it really is.
    pub fn draw_from_above(&self, shows_all: bool, canvas: &mut Canvas) {
        let Self { simulation, viewer, size, .. } = *self;
        let Some((own, percepts)) = simulation.get::<Body>(viewer).zip(simulation.get::<Percepts>(viewer)) else {
            return;
        };
        let (feet, down) = (own.motion.feet, Aim { pitch_rad: -FRAC_PI_2, ..own.aim });
        canvas.begin(Camera::new(feet + DVec3::Z * HEIGHT_M, down, (2.0 * HEIGHT_M / ACROSS_M) as f32, size), size);
        self.draw_storey(feet, canvas);
        let (pixel_m, above) = (ACROSS_M / size[0] as f64, |point: DVec3, layer: f64| point.with_z(feet.z + layer));
        for (objective, ..) in simulation.world.resource::<Referee>().open(own.team) {
            objective.circle().inspect(|it| canvas.fill_disc(above(it.centre.feet, 1.0), it.radius_m, [250, 236, 110]));
        }
        for prop in simulation.world.resource::<Props>().0.iter().filter(|it| (it.foot().z - feet.z).abs() < CUT_M) {
            canvas.fill_disc(above(prop.loose.centre, 1.5), prop.kind.half_size_m().0, LOW_COVER);
        }
        for item in simulation.world_query().items(own, |_| true) {
            canvas.fill_disc(above(item.at, 2.0), pixel_m.max(0.25), colour_of(Label::Item));
        }
        let present = simulation.bodies().filter(|(_, it)| it.is_alive() && (shows_all || it.team == own.team));
        let present = present.map(|(_, it)| (it.motion.feet, it.aim, it.team, true));
        let known = percepts.contacts.iter().filter(|it| !shows_all && it.team != own.team && it.health > 0.0);
        for (at, aim, team, is_fresh) in present.chain(known.map(|it| (it.feet, it.aim, it.team, it.is_in_view))) {
            let colour = colour_of(label_of(team, own.team)).map(|part| if is_fresh { part } else { part / 3 * 2 });
            let (radius_m, facing) = ((1.2 * pixel_m).max(0.45), DVec2::from_angle(aim.yaw_rad));
            canvas.fill_disc(above(at, 3.0), radius_m, colour);
            let nose =
                [facing.perp(), -facing.perp(), 2.5 * facing].map(|way| (at.truncate() + way * radius_m).as_vec2());
            canvas.fill_level(nose.into_iter(), feet.z + 3.0, || colour);
        }
    }
}
