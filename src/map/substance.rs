//! What a brush is made of, as each game's texture names and content flags say.

use crate::geometry::Mask;

const LAVA_DAMAGE_PER_S: f64 = 100.0;
const SLIME_DAMAGE_PER_S: f64 = 20.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Substance {
    /// Anything solid that is not named below.
    Masonry,
    Wood,
    Glass,
    /// Stops bodies only.
    Clip,
    /// Stops bodies and bullets, but not sight.
    ShotClip,
    /// Solid, but no floor.
    Sky,
    Water,
    /// Drawn, and stops nothing.
    Scenery,
    /// Lava, slime or a hurt volume.
    Harm {
        damage_per_s: f64,
    },
}

/// What one face says about its brush. Later variants overrule earlier ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Vote {
    /// Leaves it to the other faces; a brush of these alone is not there.
    Absent,
    /// Leaves it to the other faces; a brush of these alone is solid.
    Hidden,
    Sky,
    Drawn,
    Grating,
    Clip,
    ShotClip,
    Tool,
    Mist,
    Water,
    Slime,
    Lava,
}

fn vote_of_name(texture: &str) -> Vote {
    let (folder, base) = texture.rsplit_once('/').unwrap_or(("", texture));
    let is_fluid =
        base.starts_with(['*', '!']) || folder.contains("liquid") || (base.ends_with("caulk") && base != "caulk");
    match base {
        _ if is_fluid && base.contains("lava") => Vote::Lava,
        _ if is_fluid && base.contains("slime") => Vote::Slime,
        _ if base.starts_with(['*', '!']) || folder.contains("liquid") => Vote::Water,
        "watercaulk" | "contentwater" => Vote::Water,
        "clip" | "playerclip" | "player_clip" | "metalclip" | "cushion" | "ladder" | "slick" => Vote::Clip,
        "weapclip" | "weaponclip" | "fullclip" | "full_clip" | "missileclip" | "invisible" => Vote::ShotClip,
        "trigger" | "aaatrigger" | "{trigger" | "hint" | "hintskip" | "origin" | "areaportal" | "clusterportal"
        | "antiportal" | "donotenter" | "botclip" | "monsterclip" | "monster_clip" | "nodrop" | "nobuild"
        | "lightgrid" | "contentempty" => Vote::Tool,
        // Quake's `skip` hides a solid face; in later games, whose textures are in folders, it is nothing.
        "nodraw" | "nodrawnonsolid" => Vote::Absent,
        "skip" if !folder.is_empty() => Vote::Absent,
        "skip" | "caulk" | "null" | "bevel" => Vote::Hidden,
        _ if base.starts_with("sky") || folder.ends_with("sky") || folder.ends_with("skies") => Vote::Sky,
        _ if base.starts_with('{') => Vote::Grating,
        _ if base.starts_with("fog") || (folder == "sfx" && base.contains("fog")) => Vote::Tool,
        _ => Vote::Drawn,
    }
}

/// `contents` holds Quake 2's flags, which Quake 3 editors write too.
fn vote(texture: &str, contents: u32) -> Vote {
    const BY_CONTENTS: [(u32, Vote); 6] = [
        (8, Vote::Lava),
        (16, Vote::Slime),
        (32, Vote::Water),
        (64, Vote::Mist),
        (0x1_0000, Vote::Clip),
        (0x102_8000, Vote::Tool),
    ];
    BY_CONTENTS
        .iter()
        .find(|(bits, _)| contents & bits != 0)
        .map_or_else(|| vote_of_name(texture), |&(_, flagged)| flagged)
}

/// Whether a face with this texture (in lower case) can be seen.
pub fn is_drawn(texture: &str) -> bool {
    matches!(vote_of_name(texture), Vote::Drawn | Vote::Grating | Vote::Water | Vote::Slime | Vote::Lava)
}

impl Substance {
    /// From each face's texture name in lower case and content flags; `None` for a brush that only guides a game's tools.
    pub(super) fn of_faces<'a>(faces: impl Iterator<Item = (&'a str, u32)> + Clone) -> Option<Self> {
        let drawn = faces.clone().map(|(texture, _)| texture).filter(|texture| is_drawn(texture));
        let mostly = |words: &[&str]| {
            2 * drawn.clone().filter(|name| words.iter().any(|word| name.contains(word))).count()
                > drawn.clone().count()
        };
        Some(match faces.map(|(texture, contents)| vote(texture, contents)).max()? {
            Vote::Absent | Vote::Tool => return None,
            Vote::Drawn if mostly(&["glass"]) => Self::Glass,
            Vote::Drawn if mostly(&["wood", "plank", "crate"]) => Self::Wood,
            Vote::Drawn | Vote::Hidden => Self::Masonry,
            Vote::Sky => Self::Sky,
            Vote::Clip | Vote::Grating => Self::Clip,
            Vote::ShotClip => Self::ShotClip,
            Vote::Mist => Self::Scenery,
            Vote::Water => Self::Water,
            Vote::Slime => Self::Harm { damage_per_s: SLIME_DAMAGE_PER_S },
            Vote::Lava => Self::Harm { damage_per_s: LAVA_DAMAGE_PER_S },
        })
    }

    pub fn mask(self) -> Mask {
        match self {
            Self::Masonry | Self::Wood | Self::Sky => Mask::SOLID,
            Self::Glass | Self::ShotClip => Mask::BODY.or(Mask::BULLET),
            Self::Clip => Mask::BODY,
            Self::Water | Self::Scenery => Mask::NONE,
            Self::Harm { .. } => Mask::HARM,
        }
    }
}
