//! What a body's eyes see: all that is there, whether the body has noticed it or not.

use defilade_formats::textures::Pattern;
use defilade_nav::collision::Mask;
use glam::{DVec3, Vec3};

use super::camera::Camera;
use super::material::Material;
use super::{Canvas, Label, Scenery};
use crate::physics::Props;
use crate::planning::visibility::OPAQUE_M;
use crate::world::{Body, BodyId, Grenades, Items, Simulation, Smoke, Team};

const FLASH_M: f64 = 0.2;
const MUZZLE_M: f64 = 1.1;
const FIRE: [u8; 3] = [255, 240, 170];

/// One body's view of a match.
pub struct View<'a> {
    pub simulation: &'a Simulation,
    pub scenery: &'a Scenery,
    pub viewer: BodyId,
    /// The width and height, each at least 1.
    pub size: [usize; 2],
    /// A shot from this tick on shows its flash.
    pub since_tick: u64,
    /// The centre and radius of each blast since then.
    pub blasts: &'a [(DVec3, f64)],
}

pub(super) fn label_of(team: Team, own: Team) -> Label {
    match team {
        Team::CIVILIAN => Label::Civilian,
        _ if team == own => Label::Friend,
        _ => Label::Enemy,
    }
}

impl View<'_> {
    /// From the eyes, 90° across.
    pub fn draw(&self, canvas: &mut Canvas) {
        let Self { simulation, scenery, viewer, size, .. } = *self;
        let (Some(own), world) = (simulation.get::<Body>(viewer), &simulation.world) else { return };
        canvas.begin(Camera::new(own.eye(), own.aim, 1.0, size), size);
        if own.condition.is_stunned() {
            let glare = Material::flat([255; 3], Label::Nothing);
            return canvas.fill_volume((canvas.camera.eye, 1.0), 0.1, glare, |_| true);
        }
        scenery.draw(simulation, canvas);
        self.draw_obstacles(canvas);
        world.resource::<Props>().0.iter().for_each(|prop| canvas.draw_prop(prop));
        world.resource::<Items>().lying().iter().for_each(|item| canvas.draw_item(item));
        for grenade in &world.resource::<Grenades>().0 {
            canvas.draw_small(grenade.loose.centre, [0.12; 3], [40, 70, 40]);
        }
        for (id, body) in simulation.bodies().filter(|(_, body)| !body.is_absent) {
            let label = label_of(body.team, own.team);
            if id != viewer {
                canvas.draw_body(body, label, simulation.tick());
            }
            if body.hands.fired_tick.is_some_and(|tick| tick >= self.since_tick) {
                // The shooter's own is at its hip, where it hides little.
                let drop_m = if id == viewer { 0.6 } else { 0.18 };
                let muzzle = body.eye() + body.aim.direction() * MUZZLE_M - DVec3::Z * drop_m;
                let flash = Material::flat(FIRE, if id == viewer { Label::Nothing } else { label });
                canvas.fill_volume((muzzle.as_vec3a(), FLASH_M as f32), FLASH_M as f32, flash, |_| true);
            }
        }
        self.draw_clouds(canvas);
    }

    fn draw_obstacles(&self, canvas: &mut Canvas) {
        let space = self.simulation.world_query().space();
        for brush in (self.simulation.stage().level.brush_infos.len()..space.brush_count()).map(|it| space.brush(it)) {
            if brush.mask.meets(Mask::SIGHT)
                && canvas.may_show([brush.bounds.min, brush.bounds.max].map(|it| it.as_vec3a()))
            {
                for face in brush.faces() {
                    let (outline, normal) =
                        (Vec::from_iter(face.outline.iter().map(|it| it.as_vec3a())), face.plane.normal.as_vec3());
                    let sacks = Material::flat([190, 168, 122], Label::Prop).patterned(Pattern::Sacks, normal);
                    canvas.fill(&outline, normal.into(), || sacks.lit(normal, false));
                }
            }
        }
    }

    /// Smoke hides what it hides from a bot, and neither it nor a blast passes a wall.
    fn draw_clouds(&self, canvas: &mut Canvas) {
        let (space, facing) = (self.simulation.world_query().space(), Vec3::from(-canvas.camera.ahead));
        let billows = |colour| Material::flat(colour, Label::Smoke).patterned(Pattern::Billows, facing);
        let smoke = self.simulation.world.resource::<Smoke>().as_it_is();
        let smoke = smoke.map(|cloud| (cloud.centre, cloud.radius_m, OPAQUE_M, billows([200; 3])));
        let fire = self.blasts.iter().map(|&(centre, radius_m)| (centre, radius_m / 4.0, 0.1, billows(FIRE)));
        for (centre, radius_m, opaque_m, mut material) in smoke.chain(fire) {
            material.axes = material.axes.map(|axis| axis / 4.0);
            let fills = |point: glam::Vec3A| space.is_clear(centre, point.as_dvec3(), Mask::BULLET);
            canvas.fill_volume((centre.as_vec3a(), radius_m as f32), opaque_m as f32, material, fills);
        }
    }
}
