//! Interprets brush entities by their class and keys: doors, lifts, teleporters, jump pads and others.

use std::collections::{HashMap, HashSet};

use defilade_nav::collision::{Bounds, GRAVITY_MPS2};
use defilade_nav::level::{MoverKind, Substance};
use glam::{DVec2, DVec3};

use super::syntax::RawEntity;

/// In map units per second squared.
const QUAKE_GRAVITY: f64 = 800.0;
/// The default `lip`: how much of an open door or a lowered lift stays visible, in map units.
const LIP: f64 = 8.0;
const MIN_PLATFORM_M: f64 = 1.5;
const LONGEST_DOOR_S: f64 = 4.0;
const LONGEST_LIFT_S: f64 = 20.0;
/// The first spawn flag: a hurt volume starts off, a door starts open, or a Quake 3 teleporter is for spectators.
const FIRST_FLAG: u32 = 1;
/// The spawn flag for a triggered Quake 2 wall that is present at the start.
const STARTS_ON: u32 = 4;

/// The classes whose brushes are plain walls here, though some move in their own games.
const WALLS: [&str; 14] = [
    "worldspawn",
    "func_group",
    "func_wall",
    "func_static",
    "func_button",
    "func_train",
    "func_rotating",
    "func_bobbing",
    "func_pendulum",
    "func_bossgate",
    "func_conveyor",
    "func_object",
    "func_togglewall",
    "func_wall_toggle",
];
const KILLING_PER_S: f64 = 10_000.0;

pub enum Role {
    AsTextured,
    /// An unknown class, which is treated as `AsTextured` with a warning.
    Unknown,
    All(Substance),
    LeftOut,
    Breakable {
        group: u32,
        health: f64,
        is_clear: bool,
    },
    /// Static, at this offset from its position in the file.
    Displaced(DVec3),
    /// A mover, with the offset from its position in the file to its planning position, and its travel time.
    Moves(MoverKind, DVec3, f64),
}

pub struct Casting<'a> {
    units_per_metre: f64,
    is_quake_3: bool,
    /// The entities with each name: point entities first, and otherwise in file order.
    by_targetname: HashMap<&'a str, Vec<&'a RawEntity<'a>>>,
    /// The names that some entity fires.
    fired: HashSet<&'a str>,
}

/// Whether to keep an entity, since a file holds those of all its game's modes. Team spawns are kept because matches
/// are between teams, and so is everything that a compiler merges into the world.
pub fn is_in_deathmatch(entity: &RawEntity) -> bool {
    const NOT_IN_DEATHMATCH: u32 = 2048;
    let class = entity.get("classname").unwrap_or_default().to_lowercase();
    let is_barred = entity.has_flag(NOT_IN_DEATHMATCH)
        || entity.number("notfree").is_some_and(|set| set != 0.0)
        || entity.get("gametype").is_some_and(|modes| !modes.is_empty() && !modes.to_lowercase().contains("ffa"));
    !is_barred
        || ["worldspawn", "func_group"].contains(&&*class)
        || class.starts_with("func_detail")
        || (class.starts_with("team_") && (class.ends_with("spawn") || class.ends_with("player")))
}

/// Whether the entity uses a feature of Quake 3 or its successors, whose map syntax can be identical to Quake 2's.
pub fn is_of_quake_3(entity: &RawEntity) -> bool {
    let mut faces = entity.brushes.iter().flat_map(|brush| &brush.faces);
    !entity.patches.is_empty()
        || entity.is_of_class("target_position")
        || faces.any(|face| face.texture.starts_with("common/"))
}

/// The direction in which a door opens or a trigger pushes.
fn direction(entity: &RawEntity) -> DVec3 {
    match entity.number("angle").or_else(|| Some(entity.vector("angles")?.y)) {
        Some(-1.0) => DVec3::Z,
        Some(-2.0) => DVec3::NEG_Z,
        _ => {
            let (down, level) = libm::sincos(entity.vector("angles").map_or(0.0, |angles| angles.x).to_radians());
            (DVec2::from_angle(entity.yaw_rad()) * level)
                .extend(-down)
                .map(|part| if part.abs() < 1e-9 { 0.0 } else { part })
        }
    }
}

impl<'a> Casting<'a> {
    pub fn new(entities: impl Iterator<Item = &'a RawEntity<'a>>, units_per_metre: f64, is_quake_3: bool) -> Self {
        let (mut by_targetname, mut fired) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for entity in entities {
            fired.extend(entity.get("target"));
            entity.get("targetname").into_iter().for_each(|name| by_targetname.entry(name).or_default().push(entity));
        }
        by_targetname.values_mut().for_each(|named| named.sort_by_key(|entity| !entity.brushes.is_empty()));
        Self { units_per_metre, is_quake_3, by_targetname, fired }
    }

    fn targets(&self, entity: &RawEntity) -> impl Iterator<Item = &'a RawEntity<'a>> {
        entity.get("target").and_then(|name| self.by_targetname.get(name)).into_iter().flatten().copied()
    }

    fn target(&self, entity: &RawEntity) -> Option<&'a RawEntity<'a>> {
        self.targets(entity).next()
    }

    fn metres(&self, entity: &RawEntity, key: &str, default_units: f64) -> f64 {
        entity.number(key).filter(|&units| units != 0.0 || key == "lip").unwrap_or(default_units) / self.units_per_metre
    }

    /// Decides an entity's role. `bounds` encloses its brushes. The error says why the entity cannot work.
    pub fn role(&self, classname: &str, entity: &RawEntity, bounds: Bounds) -> Result<Role, &'static str> {
        let is_flagged = entity.has_flag(FIRST_FLAG);
        let fired = |class: &str| self.targets(entity).find(|target| target.is_of_class(class));
        let is_quakes_teleporter = !self.is_quake_3 && fired("info_teleport_destination").is_some();
        Ok(match classname {
            // The games deal `dmg` once a second or faster, 5 if it is not given.
            "trigger_hurt" => match entity.number("dmg").filter(|&dmg| dmg != 0.0).unwrap_or(5.0) {
                damage_per_s if damage_per_s > 0.0 && !is_flagged => Role::All(Substance::Harm { damage_per_s }),
                _ => Role::LeftOut,
            },
            "trigger_teleport"
                if is_quakes_teleporter && entity.get("targetname").is_some_and(|it| !self.fired.contains(it)) =>
            {
                return Err("its `targetname` makes it wait for a switch, and nothing has that as its `target`");
            }
            "trigger_teleport" if is_flagged && fired("info_teleport_destination").is_none() => Role::LeftOut,
            "trigger_teleport" | "misc_teleporter" => self.teleporter(self.target(entity))?,
            "trigger_multiple" if let Some(relay) = fired("target_teleporter") => {
                self.teleporter(self.target(relay).or(Some(relay)))?
            }
            "trigger_multiple" if fired("target_kill").is_some() => {
                Role::All(Substance::Harm { damage_per_s: KILLING_PER_S })
            }
            "trigger_multiple" if let Some(push) = fired("target_push") => {
                let origin = push.vector("origin").map_or(bounds.centre(), |origin| origin / self.units_per_metre);
                Role::All(Substance::Pad { velocity_mps: self.throw(push, origin, 1.0)? })
            }
            "trigger_push" => Role::All(Substance::Pad { velocity_mps: self.throw(entity, bounds.centre(), 10.0)? }),
            "func_ladder" => Role::All(Substance::Ladder { is_solid: false }),
            "func_illusionary" | "func_detail_illusionary" | "func_illusionary_visblocker" => {
                Role::All(Substance::Scenery)
            }
            "func_water" => Role::All(Substance::Water),
            "func_areaportal" | "func_buyzone" | "func_bomb_target" | "func_episodegate" | "func_killbox" => {
                Role::LeftOut
            }
            // With the first flag, only a trigger breaks it. GoldSrc's material 7 is unbreakable glass.
            "func_breakable" if is_flagged || entity.number("material") == Some(7.0) => Role::AsTextured,
            "func_breakable" => Role::Breakable {
                group: entity.line as u32,
                health: entity.number("health").unwrap_or(1.0).max(1.0),
                is_clear: entity.number("rendermode").is_some_and(|mode| mode != 0.0),
            },
            // Quake 2 removes these in deathmatch.
            "func_explosive" => Role::LeftOut,
            // These appear when a trigger fires, and nothing here fires one.
            "func_wall" if entity.has_flag(1 | 2) && !entity.has_flag(STARTS_ON) => Role::LeftOut,
            "func_object" | "func_togglewall" | "func_wall_toggle" if is_flagged => Role::LeftOut,
            "func_door" => {
                let way = direction(entity);
                let opening = way * (way.abs().dot(bounds.size()) - self.metres(entity, "lip", LIP));
                let time_s = (opening.length() / self.metres(entity, "speed", 200.0).abs()).clamp(0.1, LONGEST_DOOR_S);
                // Quake maps build a button-operated lift as a broad door that moves down.
                let kind = if way == DVec3::NEG_Z && bounds.size().truncate().min_element() >= MIN_PLATFORM_M {
                    MoverKind::Lift
                } else {
                    MoverKind::Door
                };
                if is_flagged { Role::Displaced(opening) } else { Role::Moves(kind, opening, time_s) }
            }
            // Rotating movers are not supported, so these doors sink into the floor instead.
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
            _ if WALLS.contains(&classname) || classname.starts_with("func_detail") => Role::AsTextured,
            _ => Role::Unknown,
        })
    }

    fn teleporter(&self, end: Option<&RawEntity>) -> Result<Role, &'static str> {
        let end = end.ok_or("its `target` names no entity")?;
        let to = end.vector("origin").ok_or("its target has no origin")? / self.units_per_metre;
        Ok(Role::All(Substance::Teleporter { to, yaw_rad: end.yaw_rad() }))
    }

    /// The launch velocity that reproduces the game's trajectory under our gravity. With no target, the speed in the
    /// game is `gain` times the entity's `speed`.
    fn throw(&self, entity: &RawEntity, from: DVec3, gain: f64) -> Result<DVec3, &'static str> {
        const FASTEST_MPS: f64 = 100.0;
        let velocity_mps = if entity.get("target").is_some() {
            let apex =
                self.target(entity).and_then(|target| target.vector("origin")).ok_or("its `target` names no point")?;
            let way = apex / self.units_per_metre - from;
            let rise_s = Some((2.0 * way.z / GRAVITY_MPS2).sqrt())
                .filter(|&rise_s| rise_s > 0.01)
                .ok_or("its target is not above it")?;
            (way.truncate() / rise_s).extend(GRAVITY_MPS2 * rise_s)
        } else {
            let slowing = (GRAVITY_MPS2 * self.units_per_metre / QUAKE_GRAVITY).sqrt();
            direction(entity) * gain * self.metres(entity, "speed", 1000.0) * slowing
        };
        Ok(velocity_mps.clamp_length_max(FASTEST_MPS))
    }
}
