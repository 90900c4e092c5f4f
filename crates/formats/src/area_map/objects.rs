//! Reads an area map's solids, movers and entities.

use defilade_nav::collision::{Bounds, Brush, Mask, Plane};
use defilade_nav::level::{BrushInfo, Draft, MapEntity, MoverKind, Substance, limits};
use glam::DVec3;

use super::point;
use crate::document::Node;
use crate::error::{Error, Result};

pub const SUBSTANCES: [(&str, Substance); 18] = [
    ("masonry", Substance::Masonry),
    ("wood", Substance::Wood),
    ("glass", Substance::Glass),
    ("pane", Substance::Pane),
    ("fabric", Substance::Fabric),
    ("clip", Substance::Clip),
    ("shot-clip", Substance::ShotClip),
    ("bot-clip", Substance::BotClip),
    ("sky", Substance::Sky),
    ("barrier", Substance::Barrier),
    ("water", Substance::Water),
    ("scenery", Substance::Scenery),
    ("ladder", Substance::Ladder { is_solid: false }),
    ("solid-ladder", Substance::Ladder { is_solid: true }),
    ("harm", Substance::Harm { damage_per_s: 0.0 }),
    ("breakable", Substance::Breakable { group: 0, health: 1.0, is_clear: false }),
    ("teleporter", Substance::Teleporter { to: DVec3::ZERO, yaw_rad: 0.0 }),
    ("pad", Substance::Pad { velocity_mps: DVec3::ZERO }),
];

pub fn plane(node: &Node) -> Result<Plane> {
    let given = node.allow(&["normal", "distance", "texture"])?.require("normal")?;
    let (normal, length) = point(given)?.normalize_and_length();
    if length < 1e-6 {
        return Err(given.error("has no direction"));
    }
    let offset_m = node.require("distance")?.number(-1e6..=1e6)? / length;
    Ok(Plane::facing(normal, normal * offset_m))
}

pub fn corners_of_box(node: &Node) -> Result<Bounds> {
    Ok(Bounds::around([point(node.allow(&["min", "max"])?.require("min")?)?, point(node.require("max")?)?]))
}

/// A node's `<plane>`s, and the sides of its `<box>`.
pub fn planes(node: &Node) -> Result<Vec<Plane>> {
    if node.items_of("plane").len() + node.items_of("box").len() > limits::FACES_PER_BRUSH {
        return Err(node.error(format!("has more than the limit of {} faces", limits::FACES_PER_BRUSH)));
    }
    let mut planes: Vec<Plane> = node.items_of("plane").iter().map(plane).collect::<Result<_>>()?;
    for sides in node.items_of("box") {
        planes.extend(Brush::axial_planes(&corners_of_box(sides)?));
    }
    Ok(planes)
}

fn yaw_rad(node: &Node) -> Result<f64> {
    Ok(node.number_or("yaw_deg", -1e9..=1e9, 0.0)?.to_radians())
}

/// Reads a brush. One that encloses no volume produces a warning and `None`.
pub fn object(node: &Node, line: usize, draft: &mut Draft) -> Result<Option<(Brush, BrushInfo)>> {
    node.allow(&[
        "id",
        "substance",
        "texture",
        "damage_per_s",
        "to",
        "yaw_deg",
        "velocity",
        "group",
        "health",
        "clear",
        "plane",
        "box",
    ])?;
    let substance = match node
        .optional("substance", |name| name.choice("substance", &SUBSTANCES))?
        .unwrap_or(Substance::Masonry)
    {
        Substance::Harm { .. } => Substance::Harm { damage_per_s: node.require("damage_per_s")?.number(0.0..=1e9)? },
        Substance::Teleporter { .. } => {
            Substance::Teleporter { to: point(node.require("to")?)?, yaw_rad: yaw_rad(node)? }
        }
        Substance::Pad { .. } => Substance::Pad { velocity_mps: node.require("velocity")?.numbers(100.0)?.into() },
        Substance::Breakable { .. } => Substance::Breakable {
            group: node.number_or("group", 0.0..=1e9, 2e9 + line as f64)? as u32,
            health: node.number_or("health", 1.0..=1e9, 1.0)?,
            is_clear: node.flag_or("clear", false)?,
        },
        plain => plain,
    };
    let usual = match substance {
        Substance::Wood => "wood",
        Substance::Glass => "glass",
        Substance::Pane => "glass_pane",
        Substance::Fabric => "fabric_nonav",
        Substance::Water => "*water",
        Substance::Harm { .. } => "*lava",
        _ if substance.mask().meets(Mask::SIGHT) && substance != Substance::Sky => "concrete",
        _ => "trigger",
    };
    let (planes, own) = (planes(node)?, node.optional("texture", Node::text)?.unwrap_or_else(|| usual.to_owned()));
    let texture = |index: usize| {
        let given = node.items_of("plane").get(index).and_then(|plane| plane.get("texture")?.text().ok());
        given.unwrap_or_else(|| own.clone()).to_lowercase().into()
    };
    let faces =
        if node.items_of("plane").iter().any(|plane| plane.get("texture").is_some()) { planes.len() } else { 1 };
    let textures = planes.iter().take(faces).enumerate().map(|(index, plane)| (plane.normal, texture(index))).collect();

    draft.counts.brushes += 1;
    let brush = Brush::from_planes(&planes, substance.mask())
        .inspect_err(|bad| draft.warn("object", line, format_args!("the object is skipped: {bad}")));
    Ok(brush.ok().map(|brush| (brush, BrushInfo::new(substance, line, textures))))
}

pub fn mover_kind(node: &Node) -> Result<MoverKind> {
    node.require("kind")?.choice("kind of mover", &[("door", MoverKind::Door), ("lift", MoverKind::Lift)])
}

pub fn mover(node: &Node, line: usize, draft: &mut Draft) -> Result<()> {
    node.allow(&["id", "kind", "travel", "time_s", "object"])?;
    let kind = mover_kind(node)?;
    let parts: Vec<_> = node
        .items_of("object")
        .iter()
        .filter_map(|part| object(part, line, draft).transpose())
        .collect::<Result<_>>()?;
    if parts.is_empty() {
        return Err(Error::new(&node.place, "the mover has no object to move"));
    }
    draft.add_mover(kind, point(node.require("travel")?)?, node.number_or("time_s", 0.1..=20.0, 1.0)?, parts);
    Ok(())
}

pub fn entity(node: &Node, line: usize, draft: &mut Draft) -> Result<()> {
    let key = |key: &Node| {
        Ok((key.allow(&["name", "value"])?.require("name")?.text()?.to_lowercase(), key.require("value")?.text()?))
    };
    draft.counts.entities += 1;
    draft.entities.push(MapEntity {
        classname: node.allow(&["class", "name", "at", "yaw_deg", "key"])?.require("class")?.text()?.to_lowercase(),
        targetname: node.optional("name", Node::text)?,
        origin: point(node.require("at")?)?,
        yaw_rad: yaw_rad(node)?,
        line,
        keys: node.items_of("key").iter().map(key).collect::<Result<_>>()?,
    });
    Ok(())
}
