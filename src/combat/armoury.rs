//! The weapons as data: the built-in file, and users' changes to it.

use std::path::Path;
use std::sync::Arc;

use defilade_formats::document::{self, Key, Located, Node, is_same_name};
use defilade_formats::{Error, Result, files};
use serde::Deserialize;

use super::weapon::{FireMode, Grenade, Weapon};

const MAX_WEAPONS: usize = 256;

/// One table of a weapon file. `docs/weapons.md` gives the meaning of each key.
#[derive(Deserialize)]
struct WeaponSpec {
    like: Key<String>,
    ammo: Key<String>,
    magazine: Key<u32>,
    spare_rounds: Key<u32>,
    modes: Key<Vec<Located<String>>>,
    pellets: Key<u32>,
    thrown: Key<bool>,
    reload_s: Key<f64>,
    draw_s: Key<f64>,
    cyclic_shots_per_s: Key<f64>,
    aimed_shots_per_s: Key<f64>,
    spread_mrad: Key<f64>,
    recoil_mrad: Key<f64>,
    jam_chance: Key<f64>,
    muzzle_speed_mps: Key<f64>,
    drag_per_m: Key<f64>,
    bullet_mass_g: Key<f64>,
    pellet_spread_mrad: Key<f64>,
    damage: Key<f64>,
    penetration_m: Key<f64>,
    loudness_db: Key<f64>,
    fuse_s: Key<f64>,
    arms_after_s: Key<f64>,
    blast_radius_m: Key<f64>,
    smoke_radius_m: Key<f64>,
    smoke_s: Key<f64>,
    stun_radius_m: Key<f64>,
}

/// The weapons, by name.
#[derive(Debug, Clone)]
pub struct Armoury {
    /// The built-in file, and all that users have laid over it.
    built_in: Node,
    changes: Option<Node>,
    weapons: Vec<Arc<Weapon>>,
}

impl Default for Armoury {
    fn default() -> Self {
        Self::built_in()
    }
}

impl Armoury {
    /// The weapons that are inside the binary.
    pub fn built_in() -> Self {
        static READ: std::sync::LazyLock<Armoury> = std::sync::LazyLock::new(|| {
            document::parse("built-in weapons", include_str!("../../assets/weapons.toml"))
                .and_then(|built_in| Armoury::of(built_in, None))
                .expect("the tests read the built-in weapons")
        });
        READ.clone()
    }

    /// These weapons with the changes and additions in a TOML file.
    pub fn with_file(self, path: impl AsRef<Path>) -> Result<Self> {
        let text = files::decode(&files::read(path.as_ref(), document::LIMIT_MB)?);
        self.with_changes(&Self::parse_changes(&path.as_ref().display().to_string(), &text)?)
    }

    /// The tables of a weapon file.
    pub(crate) fn parse_changes(file: &str, text: &str) -> Result<Node> {
        const FORMAT_VERSION: u32 = 1;
        let mut changes = document::parse(file, text)?;
        changes.check_version(FORMAT_VERSION)?;
        changes.remove_unless_table("version");
        Ok(changes)
    }

    pub(crate) fn with_changes(self, changes: &Node) -> Result<Self> {
        if let Some(extra) = changes.entries()?.get(MAX_WEAPONS) {
            return Err(extra.error(format!("is past the limit of {MAX_WEAPONS} weapons")));
        }
        for table in changes.entries()? {
            let spec: WeaponSpec = table.deserialize()?;
            if !self.names().any(|name| is_same_name(name, &table.key)) && spec.like.get().is_none() {
                let unknown = self.unknown(&table.key, &table.place);
                let remedy = format!(
                    "{}; a new weapon starts from another, as in like = \"rifle\"",
                    unknown.remedy().unwrap_or_default()
                );
                return Err(unknown.with_remedy(remedy));
            }
        }
        let mut all = self.changes.unwrap_or_else(|| changes.clone());
        all.merge(changes);
        Self::of(self.built_in, Some(all))
    }

    fn of(built_in: Node, changes: Option<Node>) -> Result<Self> {
        let mut tables = built_in.clone();
        if let Some(changes) = &changes {
            // A built-in weapon gives every key, so `like` would have nothing left to fill in.
            for table in changes.entries()?.iter().filter(|table| table.get("like").is_some()) {
                tables.clear_table(&table.key);
            }
            tables.merge(changes);
        }
        let weapon = |table: &Node| {
            Ok(Arc::new(read(&table.origin().name(&table.key)?, &inherited(table, &tables, 0)?.deserialize()?)?))
        };
        Ok(Self { weapons: tables.entries()?.iter().map(weapon).collect::<Result<_>>()?, built_in, changes })
    }

    /// `place` is the option or line that asked for it, for the message if there is none.
    pub fn get(&self, name: &str, place: &str) -> Result<Arc<Weapon>> {
        self.weapons
            .iter()
            .find(|weapon| is_same_name(&weapon.name, name))
            .cloned()
            .ok_or_else(|| self.unknown(name, place))
    }

    /// All that users have changed, as one table.
    pub(crate) fn changes(&self) -> Result<Option<toml::Table>> {
        self.changes.as_ref().map(Node::deserialize).transpose()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.weapons.iter().map(|weapon| &*weapon.name)
    }

    fn unknown(&self, name: &str, place: &str) -> Error {
        Error::unknown(place, "weapon", name, self.names())
    }

    /// The kind of ammunition of this name, or that the weapon of this name uses.
    pub(crate) fn ammo(&self, name: &str, place: &str) -> Result<Arc<str>> {
        let user = self.weapons.iter().find(|weapon| is_same_name(&weapon.ammo, name)).cloned();
        Ok(user.map_or_else(|| self.get(name, place), Ok)?.ammo.clone())
    }
}

/// A table laid over the one that it is `like`.
fn inherited(table: &Node, all: &Node, depth: u32) -> Result<Node> {
    const DEEPEST: u32 = 8;
    let Some(like) = table.get("like") else { return Ok(table.clone()) };
    if depth == DEEPEST {
        return Err(like.error(format!("leads in a circle, or through more than {DEEPEST} weapons")));
    }
    let (name, names) = (like.text()?, all.entries()?.iter().map(|entry| entry.key.as_str()));
    let base = all.get(&name).ok_or_else(|| Error::unknown(&like.place, "weapon", &name, names))?;
    let mut merged = inherited(base, all, depth + 1)?;
    merged.merge(table);
    Ok(merged)
}

fn read(name: &str, spec: &WeaponSpec) -> Result<Weapon> {
    const MODES: [(&str, FireMode); 3] =
        [("single", FireMode::Single), ("burst", FireMode::Burst), ("auto", FireMode::Auto)];
    let modes = spec.modes.require()?;
    if modes.is_empty() {
        return Err(spec.modes.error("must name at least one of single, burst and auto"));
    }
    let is_thrown = spec.thrown.or_default();
    let grenade_keys = [
        &spec.fuse_s,
        &spec.arms_after_s,
        &spec.blast_radius_m,
        &spec.smoke_radius_m,
        &spec.smoke_s,
        &spec.stun_radius_m,
    ];
    let grenade = if is_thrown || grenade_keys.iter().any(|key| key.get().is_some()) {
        Some(Grenade {
            fuse_s: spec.fuse_s.require_within(0.0..=60.0)?,
            arms_after_s: spec.arms_after_s.within(0.0..=60.0)?,
            blast_radius_m: spec.blast_radius_m.within(0.0..=100.0)?.unwrap_or(0.0),
            smoke_radius_m: spec.smoke_radius_m.within(0.0..=50.0)?.unwrap_or(0.0),
            smoke_s: spec.smoke_s.within(0.0..=600.0)?.unwrap_or(20.0),
            stun_radius_m: spec.stun_radius_m.within(0.0..=100.0)?.unwrap_or(0.0),
        })
    } else {
        None
    };
    Ok(Weapon {
        name: name.into(),
        ammo: spec.ammo.name()?.unwrap_or_else(|| name.to_owned()).into(),
        magazine: spec.magazine.require_within(1..=100_000)?,
        spare_rounds: spec.spare_rounds.within(0..=100_000)?.unwrap_or(0),
        reload_s: spec.reload_s.require_within(0.0..=60.0)?,
        draw_s: spec.draw_s.require_within(0.0..=60.0)?,
        modes: modes.iter().map(|mode| mode.origin.choice(&mode.value, "fire mode", &MODES)).collect::<Result<_>>()?,
        cyclic_shots_per_s: spec.cyclic_shots_per_s.require_within(0.01..=60.0)?,
        aimed_shots_per_s: spec.aimed_shots_per_s.require_within(0.01..=30.0)?,
        spread_mrad: spec.spread_mrad.require_within(0.0..=500.0)?,
        recoil_mrad: spec.recoil_mrad.within(0.0..=200.0)?.unwrap_or(0.0),
        jam_chance: spec.jam_chance.within(0.0..=1.0)?.unwrap_or(0.0),
        muzzle_speed_mps: spec.muzzle_speed_mps.require_within(1.0..=if grenade.is_some() { 300.0 } else { 2000.0 })?,
        drag_per_m: spec.drag_per_m.within(0.0..=0.02)?.unwrap_or(0.0),
        bullet_mass_g: spec.bullet_mass_g.within(0.0..=100.0)?.unwrap_or(8.0),
        pellets: spec.pellets.within(1..=50)?.unwrap_or(1),
        pellet_spread_mrad: spec.pellet_spread_mrad.within(0.0..=500.0)?.unwrap_or(0.0),
        damage: spec.damage.require_within(0.0..=10_000.0)?,
        penetration_m: spec.penetration_m.within(0.0..=10.0)?.unwrap_or(0.0),
        loudness_db: spec.loudness_db.require_within(0.0..=160.0)?,
        is_thrown,
        grenade,
    })
}
