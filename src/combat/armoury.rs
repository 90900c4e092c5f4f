//! The weapons as data: the built-in file, and users' changes to it.

use std::path::Path;
use std::sync::Arc;

use defilade_formats::document::{self, Node, is_same_name};
use defilade_formats::{Error, Result, files};

use super::weapon::{FireMode, Grenade, Weapon};

const MOST_WEAPONS: usize = 256;
const KEYS: [&str; 26] = [
    "like",
    "ammo",
    "magazine",
    "spare_rounds",
    "reload_s",
    "draw_s",
    "modes",
    "cyclic_shots_per_s",
    "aimed_shots_per_s",
    "spread_mrad",
    "recoil_mrad",
    "jam_chance",
    "muzzle_speed_mps",
    "drag_per_m",
    "bullet_mass_g",
    "pellets",
    "pellet_spread_mrad",
    "damage",
    "penetration_m",
    "loudness_db",
    "thrown",
    "fuse_s",
    "arms_after_s",
    "blast_radius_m",
    "smoke_radius_m",
    "smoke_s",
];

/// The weapons, by name.
#[derive(Debug, Clone)]
pub struct Armoury {
    /// The built-in file, and all that users have laid over it.
    built_in: Node,
    changes: Option<Node>,
    weapons: Vec<Arc<Weapon>>,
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
        if let Some(extra) = changes.entries()?.get(MOST_WEAPONS) {
            return Err(extra.error(format!("is past the limit of {MOST_WEAPONS} weapons")));
        }
        for table in changes.entries()? {
            table.allow(&KEYS)?;
            if !self.names().any(|name| is_same_name(name, &table.key)) && table.get("like").is_none() {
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
        let weapon = |table: &Node| Ok(Arc::new(read(&table.key_as_name()?, &inherited(table, &tables, 0)?)?));
        Ok(Self { weapons: tables.entries()?.iter().map(weapon).collect::<Result<_>>()?, built_in, changes })
    }

    /// `place` is the flag or line that asked for it, for the message if there is none.
    pub fn get(&self, name: &str, place: &str) -> Result<Arc<Weapon>> {
        self.weapons
            .iter()
            .find(|weapon| is_same_name(&weapon.name, name))
            .cloned()
            .ok_or_else(|| self.unknown(name, place))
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

fn read(name: &str, table: &Node) -> Result<Weapon> {
    const MODES: [(&str, FireMode); 3] =
        [("single", FireMode::Single), ("burst", FireMode::Burst), ("auto", FireMode::Auto)];
    let number = |key, range| table.require(key)?.number(range);
    let modes = table.require("modes")?;
    if modes.items().is_empty() {
        return Err(modes.error("must name at least one of single, burst and auto"));
    }
    let is_thrown = table.flag_or("thrown", false)?;
    let grenade_keys = ["fuse_s", "arms_after_s", "blast_radius_m", "smoke_radius_m", "smoke_s"];
    let grenade = if is_thrown || grenade_keys.iter().any(|key| table.get(key).is_some()) {
        Some(Grenade {
            fuse_s: number("fuse_s", 0.0..=60.0)?,
            arms_after_s: table.optional("arms_after_s", |node| node.number(0.0..=60.0))?,
            blast_radius_m: table.number_or("blast_radius_m", 0.0..=100.0, 0.0)?,
            smoke_radius_m: table.number_or("smoke_radius_m", 0.0..=50.0, 0.0)?,
            smoke_s: table.number_or("smoke_s", 0.0..=600.0, 20.0)?,
        })
    } else {
        None
    };
    Ok(Weapon {
        name: name.into(),
        ammo: table.optional("ammo", Node::name)?.unwrap_or_else(|| name.to_owned()).into(),
        magazine: table.require("magazine")?.whole(1..=100_000)?,
        spare_rounds: table.whole_or("spare_rounds", 0..=100_000, 0)?,
        reload_s: number("reload_s", 0.0..=60.0)?,
        draw_s: number("draw_s", 0.0..=60.0)?,
        modes: modes.items().iter().map(|mode| mode.choice("fire mode", &MODES)).collect::<Result<_>>()?,
        cyclic_shots_per_s: number("cyclic_shots_per_s", 0.01..=60.0)?,
        aimed_shots_per_s: number("aimed_shots_per_s", 0.01..=30.0)?,
        spread_mrad: number("spread_mrad", 0.0..=500.0)?,
        recoil_mrad: table.number_or("recoil_mrad", 0.0..=200.0, 0.0)?,
        jam_chance: table.number_or("jam_chance", 0.0..=1.0, 0.0)?,
        muzzle_speed_mps: number("muzzle_speed_mps", 1.0..=if grenade.is_some() { 300.0 } else { 2000.0 })?,
        drag_per_m: table.number_or("drag_per_m", 0.0..=0.02, 0.0)?,
        bullet_mass_g: table.number_or("bullet_mass_g", 0.0..=100.0, 8.0)?,
        pellets: table.whole_or("pellets", 1..=50, 1)?,
        pellet_spread_mrad: table.number_or("pellet_spread_mrad", 0.0..=500.0, 0.0)?,
        damage: number("damage", 0.0..=10_000.0)?,
        penetration_m: table.number_or("penetration_m", 0.0..=10.0, 0.0)?,
        loudness_db: number("loudness_db", 0.0..=160.0)?,
        is_thrown,
        grenade,
    })
}
