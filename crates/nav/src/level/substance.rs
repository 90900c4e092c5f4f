//! Brush materials, inferred from the texture names and content flags of the Quake family of games.

use glam::DVec3;

use crate::collision::Mask;

/// Quake 2's content flag for a transparent solid.
pub const WINDOW_CONTENTS: u32 = 2;
const LAVA_DAMAGE_PER_S: f64 = 100.0;
const SLIME_DAMAGE_PER_S: f64 = 20.0;

/// What a brush is made of, which determines what it blocks and what it does to an agent.
#[doc(alias = "material")]
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Substance {
    /// Anything solid that is not named below.
    Masonry,
    /// A solid that bullets can penetrate.
    Wood,
    /// A transparent solid that bullets penetrate easily.
    Glass,
    /// Glass in a window, which shatters when it is hit.
    Pane,
    /// Upholstery or a hedge: it hides a body, but hardly slows a bullet.
    Fabric,
    /// Blocks movement only.
    Clip,
    /// Blocks movement and bullets, but not sight.
    ShotClip,
    /// Solid, but not walkable.
    Sky,
    /// Solid and visible, but not walkable. It represents the blocked cells of a grid map.
    Barrier,
    /// An agent climbs it by pushing against it, or against the wall behind it.
    Ladder {
        /// Whether the brush itself blocks movement.
        is_solid: bool,
    },
    /// Teleports an agent that touches it.
    Teleporter {
        /// The origin of the destination entity.
        to: DVec3,
        /// The facing on arrival.
        yaw_rad: f64,
    },
    /// A jump pad, which launches an agent that touches it.
    Pad {
        /// The launch velocity.
        velocity_mps: DVec3,
    },
    /// Blocks nothing, but is excluded from the navmesh.
    BotClip,
    /// A harmless liquid. An agent wades through it, or swims where it is deep.
    Water,
    /// The plane on which a swimmer's feet rest. A level derives these from its water.
    Float,
    /// A solid that enough damage destroys, and that an agent can force its way through.
    Breakable {
        /// The brushes that have the same number break together.
        group: u32,
        /// The damage that destroys it.
        health: f64,
        /// Whether it can be seen through.
        is_clear: bool,
    },
    /// Visible, but blocks nothing.
    Scenery,
    /// Lava, slime or a hurt volume.
    Harm {
        /// The damage per second to an agent inside it.
        damage_per_s: f64,
    },
}

/// The material that one face suggests for its brush. Later variants take precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Vote {
    /// Defers to the other faces. A brush with only these faces is dropped.
    Absent,
    /// Defers to the other faces. A brush with only these faces is solid.
    Hidden,
    Sky,
    Drawn,
    Window,
    Grating,
    Clip,
    ShotClip,
    Ladder,
    Tool,
    BotClip,
    Mist,
    Water,
    Slime,
    Lava,
}

fn vote_of_name(texture: &str) -> Vote {
    let (folder, base) = texture.rsplit_once('/').unwrap_or(("", texture));
    let is_fluid =
        base.starts_with(['*', '!']) || folder.ends_with("liquids") || (base.ends_with("caulk") && base != "caulk");
    let is_effect = base.contains("nonsolid")
        || folder.ends_with("decals")
        || (!folder.is_empty() && (base == "teleport" || base.ends_with("_flame")))
        || (folder == "sfx" && ["flame", "flare", "beam", "portal_sfx"].iter().any(|word| base.starts_with(word)));
    match base {
        _ if is_fluid && base.contains("lava") => Vote::Lava,
        _ if is_fluid && base.contains("slime") => Vote::Slime,
        _ if base.starts_with(['*', '!']) || folder.ends_with("liquids") => Vote::Water,
        "watercaulk" | "contentwater" => Vote::Water,
        "clip" | "playerclip" | "player_clip" | "metalclip" | "cushion" | "slick" => Vote::Clip,
        "ladder" | "ladderclip" => Vote::Ladder,
        "weapclip" | "weaponclip" | "fullclip" | "full_clip" | "missileclip" | "invisible" => Vote::ShotClip,
        "botclip" | "donotenter" => Vote::BotClip,
        _ if folder.ends_with("common") && (base.starts_with("alpha_") || base.starts_with("hint")) => Vote::Tool,
        "trigger" | "aaatrigger" | "{trigger" | "hint" | "hintskip" | "origin" | "areaportal" | "clusterportal"
        | "antiportal" | "monsterclip" | "monster_clip" | "nodrop" | "nobuild" | "lightgrid" | "contentempty" => {
            Vote::Tool
        }
        // Quake's `skip` hides a solid face. In later games, whose textures are in folders, it is not solid.
        "nodraw" | "nodrawnonsolid" => Vote::Absent,
        "skip" if !folder.is_empty() => Vote::Absent,
        "skip" | "caulk" | "null" | "bevel" => Vote::Hidden,
        _ if (base.starts_with("sky") && !base.starts_with("skyscraper") && !base.starts_with("skylight"))
            || folder.ends_with("sky")
            || folder.ends_with("skies") =>
        {
            Vote::Sky
        }
        _ if is_effect => Vote::Mist,
        _ if base.starts_with('{') => Vote::Grating,
        _ if base.starts_with("fog") || (folder == "sfx" && base.contains("fog")) => Vote::Tool,
        _ => Vote::Drawn,
    }
}

/// `contents` holds Quake 2's flags, which Quake 3 editors write too.
fn vote(texture: &str, contents: u32) -> Vote {
    const BY_CONTENTS: [(u32, Vote); 8] = [
        (8, Vote::Lava),
        (16, Vote::Slime),
        (32, Vote::Water),
        (64, Vote::Mist),
        (0x2000_0000, Vote::Ladder),
        (0x1_0000, Vote::Clip),
        (0x102_8000, Vote::Tool),
        (WINDOW_CONTENTS, Vote::Window),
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

/// Whether this name (in lower case) suggests an ordinary solid.
pub fn is_plain(texture: &str) -> bool {
    vote_of_name(texture) == Vote::Drawn
}

impl Substance {
    /// Resistance to bullets relative to wood of the same thickness, or `None` if bullets never penetrate it.
    #[inline]
    pub fn hardness(self) -> Option<f64> {
        match self {
            Self::Wood => Some(1.0),
            Self::Glass | Self::Pane => Some(0.15),
            Self::Fabric => Some(0.03),
            _ => None,
        }
    }

    /// Infers the material from each face's lower-case texture name and content flags. Returns `None` for a brush that
    /// only guides a game's tools, such as a hint brush.
    pub fn of_faces<'a>(faces: impl Iterator<Item = (&'a str, u32)> + Clone) -> Option<Self> {
        let drawn = faces.clone().map(|(texture, _)| texture).filter(|texture| is_drawn(texture));
        let mostly = |words: &[&str]| {
            2 * drawn.clone().filter(|name| words.iter().any(|word| name.contains(word))).count()
                > drawn.clone().count()
        };
        // Ignore a stray tool texture on a face or two of an otherwise ordinary brush.
        let is_ordinary = 2 * drawn.clone().count() > faces.clone().count();
        let votes = faces.filter(|&(texture, _)| {
            !is_ordinary || !matches!(vote_of_name(texture), Vote::Tool | Vote::BotClip | Vote::Mist)
        });
        Some(match votes.map(|(texture, contents)| vote(texture, contents)).max()? {
            Vote::Absent | Vote::Tool => return None,
            Vote::BotClip => Self::BotClip,
            Vote::Window => Self::Glass,
            Vote::Drawn if mostly(&["glass_pane"]) => Self::Pane,
            Vote::Drawn if mostly(&["fabric_nonav", "hedge_nonav"]) => Self::Fabric,
            Vote::Drawn if mostly(&["glass"]) => Self::Glass,
            Vote::Drawn if mostly(&["wood", "plank", "crate"]) => Self::Wood,
            Vote::Drawn | Vote::Hidden => Self::Masonry,
            Vote::Sky => Self::Sky,
            Vote::Clip | Vote::Grating => Self::Clip,
            Vote::ShotClip => Self::ShotClip,
            Vote::Ladder => Self::Ladder { is_solid: true },
            Vote::Mist => Self::Scenery,
            Vote::Water => Self::Water,
            Vote::Slime => Self::Harm { damage_per_s: SLIME_DAMAGE_PER_S },
            Vote::Lava => Self::Harm { damage_per_s: LAVA_DAMAGE_PER_S },
        })
    }

    /// Like [`Self::of_faces`], for a compiled Quake 3 level, where the flags decide what is solid regardless of the
    /// names.
    pub fn of_compiled<'a>(
        textures: impl Iterator<Item = &'a str> + Clone,
        contents: u32,
        surfaces: u32,
    ) -> Option<Self> {
        const SOLID: u32 = 1;
        const LIQUIDS: u32 = 8 | 16 | 32;
        const PLAYER_CLIP: u32 = 0x1_0000;
        const BOT_CLIPS: u32 = 0x20_0000 | 0x40_0000;
        const SKY_SURFACE: u32 = 4;
        const LADDER_SURFACE: u32 = 8;
        let named = Self::of_faces(textures.clone().map(|texture| (texture, contents & LIQUIDS)));
        match contents {
            _ if contents & LIQUIDS != 0 => named,
            _ if contents & (SOLID | PLAYER_CLIP) == 0 => (contents & BOT_CLIPS != 0).then_some(Self::BotClip),
            _ if surfaces & LADDER_SURFACE != 0 => Some(Self::Ladder { is_solid: true }),
            _ if contents & SOLID == 0 => Some(Self::Clip),
            _ if surfaces & SKY_SURFACE != 0 && !textures.into_iter().any(is_drawn) => Some(Self::Sky),
            _ => named.filter(|named| named.mask().meets(Mask::BULLET)).or(Some(Self::Masonry)),
        }
    }

    /// The name by which an area cost may refer to it, if it has one.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Masonry => Some("masonry"),
            Self::Wood => Some("wood"),
            Self::Glass => Some("glass"),
            Self::Fabric => Some("fabric"),
            Self::Water | Self::Float => Some("water"),
            _ => None,
        }
    }

    /// Whether the navmesh may be built on top of it.
    #[inline]
    pub fn bears_floor(self) -> bool {
        self.mask().meets(Mask::BODY)
            && !matches!(self, Self::Sky | Self::Barrier | Self::Pane | Self::Breakable { .. })
    }

    /// The collision layers of a brush of this material.
    pub fn mask(self) -> Mask {
        match self {
            Self::Masonry | Self::Wood | Self::Fabric | Self::Sky | Self::Barrier => Mask::SOLID,
            Self::Ladder { is_solid } => Mask::LADDER.or(if is_solid { Mask::BODY } else { Mask::NONE }),
            Self::Teleporter { .. } | Self::Pad { .. } => Mask::TRIGGER,
            Self::Glass | Self::Pane | Self::ShotClip => Mask::BODY.or(Mask::BULLET),
            Self::Clip => Mask::BODY,
            Self::BotClip => Mask::NO_GO,
            Self::Scenery => Mask::NONE,
            Self::Water => Mask::WATER,
            Self::Float => Mask::FLOAT,
            Self::Breakable { is_clear, .. } => {
                Mask::BREAKABLE.or(if is_clear { Mask::BODY.or(Mask::BULLET) } else { Mask::SOLID })
            }
            Self::Harm { .. } => Mask::HARM,
        }
    }
}
