//! What an entity's class and keys make of its brushes: doors, lifts, teleporters, jump pads and the rest.

use std::collections::HashMap;

use glam::{DVec2, DVec3};

use super::syntax::RawEntity;
use crate::geometry::{Bounds, GRAVITY_MPS2};
use crate::map::{MoverKind, Substance};

/// In units a second squared.
const QUAKE_GRAVITY: f64 = 800.0;
/// What stays showing of an open door or a lowered lift, in units.
const LIP: f64 = 8.0;
const LEAST_PLATFORM_M: f64 = 1.5;
const LONGEST_DOOR_S: f64 = 4.0;
const LONGEST_LIFT_S: f64 = 20.0;
/// The first spawn flag: a hurt volume starts off, a door starts open, or a Quake 3 teleporter is for spectators.
const FIRST_FLAG: u32 = 1;

pub enum Role {
    AsTextured,
    All(Substance),
    LeftOut,
    /// Stands this far from where it was built.
    Displaced(DVec3),
    /// Rests, for planning, this far from where it was built, and takes this long to go back.
    Moves(MoverKind, DVec3, f64),
}

pub struct Casting<'a> {
    pub units_per_metre: f64,
    pub by_targetname: HashMap<&'a str, &'a RawEntity<'a>>,
}

/// The way in which a door opens or a trigger pushes.
fn direction(entity: &RawEntity) -> DVec3 {
    match entity.number("angle").or_else(|| Some(entity.vector("angles")?.y)) {
        Some(-1.0) => DVec3::Z,
        Some(-2.0) => DVec3::NEG_Z,
        _ => {
            let (down, level) = entity.vector("angles").map_or(0.0, |angles| angles.x).to_radians().sin_cos();
            (DVec2::from_angle(entity.yaw_rad()) * level)
                .extend(-down)
                .map(|part| if part.abs() < 1e-9 { 0.0 } else { part })
        }
    }
}

impl<'a> Casting<'a> {
    fn target(&self, entity: &RawEntity) -> Option<&'a RawEntity<'a>> {
        self.by_targetname.get(entity.get("target")?).copied()
    }

    fn metres(&self, entity: &RawEntity, key: &str, default_units: f64) -> f64 {
        entity.number(key).filter(|&units| units != 0.0 || key == "lip").unwrap_or(default_units) / self.units_per_metre
    }

    /// `bounds` are those of the entity's brushes. An error is why it cannot work.
    pub fn role(&self, classname: &str, entity: &RawEntity, bounds: Bounds) -> Result<Role, &'static str> {
        let is_flagged = entity.number("spawnflags").is_some_and(|flags| flags as u32 & FIRST_FLAG != 0);
        let relayed = self.target(entity).and_then(|target| target.get("classname"));
        Ok(match classname {
            // The games deal `dmg` once a second or faster, 5 if it is not given.
            "trigger_hurt" => match entity.number("dmg").filter(|&dmg| dmg != 0.0).unwrap_or(5.0) {
                damage_per_s if damage_per_s > 0.0 && !is_flagged => Role::All(Substance::Harm { damage_per_s }),
                _ => Role::LeftOut,
            },
            "trigger_teleport" if entity.get("targetname").is_some() => {
                return Err("its `targetname` makes it wait for a switch, and nothing works switches");
            }
            "trigger_teleport" if is_flagged && relayed != Some("info_teleport_destination") => Role::LeftOut,
            "trigger_teleport" | "misc_teleporter" => self.teleporter(entity)?,
            "trigger_multiple" if relayed == Some("target_teleporter") => self.teleporter(entity)?,
            "trigger_push" => Role::All(Substance::Pad { velocity_mps: self.throw(entity, bounds)? }),
            "func_ladder" => Role::All(Substance::Ladder { is_solid: false }),
            "func_illusionary" | "func_detail_illusionary" => Role::All(Substance::Scenery),
            "func_water" => Role::All(Substance::Water),
            "func_areaportal" | "func_buyzone" | "func_bomb_target" | "func_episodegate" => Role::LeftOut,
            "func_door" => {
                let way = direction(entity);
                let opening = way * (way.abs().dot(bounds.size()) - self.metres(entity, "lip", LIP));
                let time_s = (opening.length() / self.metres(entity, "speed", 200.0).abs()).clamp(0.1, LONGEST_DOOR_S);
                // A broad slab that sinks is how Quake builds a lift that a button works.
                let kind = if way == DVec3::NEG_Z && bounds.size().truncate().min_element() >= LEAST_PLATFORM_M {
                    MoverKind::Lift
                } else {
                    MoverKind::Door
                };
                if is_flagged { Role::Displaced(opening) } else { Role::Moves(kind, opening, time_s) }
            }
            // Nothing here swings, so these sink into the floor.
            "func_door_rotating" | "func_door_secret" => {
                Role::Moves(MoverKind::Door, DVec3::NEG_Z * bounds.size().z, 0.5)
            }
            "func_plat" => {
                let built_units = (bounds.size().z - self.metres(entity, "lip", LIP)) * self.units_per_metre;
                let height_m = self.metres(entity, "height", built_units).abs();
                let time_s = (height_m / self.metres(entity, "speed", 150.0).abs()).clamp(0.1, LONGEST_LIFT_S);
                Role::Moves(MoverKind::Lift, DVec3::NEG_Z * height_m, time_s)
            }
            _ if classname.starts_with("trigger_") => Role::LeftOut,
            _ => Role::AsTextured,
        })
    }

    fn teleporter(&self, entity: &RawEntity) -> Result<Role, &'static str> {
        let target = self.target(entity).ok_or("its `target` names no entity")?;
        let is_relay = entity.get("classname") == Some("trigger_multiple");
        let end = self.target(target).filter(|_| is_relay).unwrap_or(target);
        let to = end.vector("origin").ok_or("its target has no origin")? / self.units_per_metre;
        Ok(Role::All(Substance::Teleporter { to, yaw_rad: end.yaw_rad() }))
    }

    /// The velocity that gives, under our gravity, the flight that the games give under theirs.
    fn throw(&self, entity: &RawEntity, bounds: Bounds) -> Result<DVec3, &'static str> {
        const FASTEST_MPS: f64 = 100.0;
        let velocity_mps = if entity.get("target").is_some() {
            let apex =
                self.target(entity).and_then(|target| target.vector("origin")).ok_or("its `target` names no point")?;
            let way = apex / self.units_per_metre - bounds.centre();
            let rise_s = Some((2.0 * way.z / GRAVITY_MPS2).sqrt())
                .filter(|&rise_s| rise_s > 0.01)
                .ok_or("its target is not above it")?;
            (way.truncate() / rise_s).extend(GRAVITY_MPS2 * rise_s)
        } else {
            let slowing = (GRAVITY_MPS2 * self.units_per_metre / QUAKE_GRAVITY).sqrt();
            direction(entity) * 10.0 * self.metres(entity, "speed", 1000.0) * slowing
        };
        Ok(velocity_mps.clamp_length_max(FASTEST_MPS))
    }
}
