//! Writes a level and its navmesh as an area map. Numbers keep full precision, so that reloading gives the same routes.

use std::io;

use defilade_nav::collision::{HalfPlane, Plane};
use defilade_nav::level::{Level, MapEntity, Substance};
use defilade_nav::mesh::{AreaFlags, AreaId, Buildings, Gateway, GatewayId, Landing, NavMesh};
use glam::DVec3;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};

use super::FORMAT_VERSION;
use super::objects::SUBSTANCES;
use crate::error::printable;

type Xml = Writer<Vec<u8>>;
type Attributes = Vec<(&'static str, String)>;

fn spaced(point: DVec3) -> String {
    // Adding zero turns -0 into 0.
    format!("{} {} {}", point.x + 0.0, point.y + 0.0, point.z + 0.0)
}

fn leaf(xml: &mut Xml, name: &str, attributes: Attributes) -> io::Result<()> {
    xml.create_element(name)
        .with_attributes(attributes.iter().map(|(key, value)| (*key, value.as_str())))
        .write_empty()
        .map(drop)
}

fn branch(
    xml: &mut Xml,
    name: &str,
    attributes: Attributes,
    inner: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    xml.create_element(name)
        .with_attributes(attributes.iter().map(|(key, value)| (*key, value.as_str())))
        .write_inner_content(inner)
        .map(drop)
}

fn plane(xml: &mut Xml, plane: Plane, texture: Option<&str>) -> io::Result<()> {
    let attributes = [("normal", spaced(plane.normal)), ("distance", (plane.offset_m + 0.0).to_string())];
    leaf(xml, "plane", attributes.into_iter().chain(texture.map(|texture| ("texture", printable(texture)))).collect())
}

fn object(xml: &mut Xml, level: &Level, index: usize) -> io::Result<()> {
    let info = &level.brush_infos[index];
    // It is derived from the water again on loading.
    if info.substance == Substance::Float {
        return Ok(());
    }
    let is_like = |known: Substance| {
        known == info.substance
            || (std::mem::discriminant(&known) == std::mem::discriminant(&info.substance)
                && !matches!(known, Substance::Ladder { .. }))
    };
    let name = SUBSTANCES.iter().find(|(_, known)| is_like(*known)).map_or("masonry", |(name, _)| name);
    let usual = info.texture(DVec3::Z);
    let mut attributes = vec![("id", index.to_string()), ("substance", name.to_owned()), ("texture", printable(usual))];
    match info.substance {
        Substance::Harm { damage_per_s } => attributes.push(("damage_per_s", damage_per_s.to_string())),
        Substance::Teleporter { to, yaw_rad } => {
            attributes.extend([("to", spaced(to)), ("yaw_deg", yaw_rad.to_degrees().to_string())])
        }
        Substance::Pad { velocity_mps } => attributes.push(("velocity", spaced(velocity_mps))),
        Substance::Breakable { group, health, is_clear } => attributes.extend([
            ("group", group.to_string()),
            ("health", health.to_string()),
            ("clear", is_clear.to_string()),
        ]),
        _ => {}
    }
    branch(xml, "object", attributes, |xml| {
        let mut faces = level.space.brush(index).with_volume().faces().into_iter();
        faces.try_for_each(|face| {
            plane(xml, face.plane, Some(info.texture(face.plane.normal)).filter(|&texture| texture != usual))
        })
    })
}

fn entity(xml: &mut Xml, entity: &MapEntity) -> io::Result<()> {
    let mut attributes = vec![
        ("class", printable(&entity.classname)),
        ("at", spaced(entity.origin)),
        ("yaw_deg", entity.yaw_rad.to_degrees().to_string()),
    ];
    attributes.extend(entity.targetname.as_deref().map(|name| ("name", printable(name))));
    branch(xml, "entity", attributes, |xml| {
        entity.keys.iter().try_for_each(|(name, value)| {
            leaf(xml, "key", vec![("name", printable(name)), ("value", printable(value))])
        })
    })
}

/// Writes an area as the volume from its floor up to the agent's height.
fn area(xml: &mut Xml, nav: &NavMesh, buildings: &Buildings, id: AreaId) -> io::Result<()> {
    let (area, indoors) = (nav.area(id), buildings.indoors(id));
    let mut attributes = vec![("id", id.0.to_string()), ("indoors", indoors.is_some().to_string())];
    attributes.extend(
        indoors
            .into_iter()
            .flat_map(|place| [("building", place.building.to_string()), ("storey", place.storey.to_string())]),
    );
    attributes.extend(buildings.room(id).map(|room| ("room", room.to_string())));
    let AreaFlags { is_low, is_breakable, is_afloat, is_submerged, door, .. } = area.flags;
    let flags = [("low", is_low), ("breakable", is_breakable), ("afloat", is_afloat), ("submerged", is_submerged)];
    attributes.extend(flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| (name, "true".to_owned())));
    attributes.extend(door.map(|door| ("door", door.to_string())));
    let (up, height_m) = ((-area.floor.slope).extend(1.0).normalize(), area.flags.posture().height_m());
    let ends = [
        Plane { normal: -up, offset_m: -up.z * area.floor.origin_z },
        Plane { normal: up, offset_m: up.z * (area.floor.origin_z + height_m) },
    ];
    let sides =
        area.outline.sides().map(|HalfPlane { normal, offset_m }| Plane { normal: normal.extend(0.0), offset_m });
    branch(xml, "area", attributes, |xml| {
        ends.into_iter().chain(sides).try_for_each(|side| plane(xml, side, None))?;
        area.corners().try_for_each(|corner| leaf(xml, "corner", vec![("at", spaced(corner))]))
    })
}

fn gateway(xml: &mut Xml, level: &Level, nav: &NavMesh, (id, gateway): (GatewayId, &Gateway)) -> io::Result<()> {
    let [right, left] = gateway.ends.map(|end| spaced(nav.area(gateway.from).floor.lift(end)));
    let landing = match gateway.landing {
        Landing::Edge => "edge".to_owned(),
        Landing::Inside => "inside".to_owned(),
        Landing::At(point) => spaced(nav.area(gateway.to).floor.lift(point)),
    };
    let mut attributes = vec![
        ("id", id.0.to_string()),
        ("from", gateway.from.0.to_string()),
        ("to", gateway.to.0.to_string()),
        ("action", gateway.action.name().to_owned()),
    ];
    attributes
        .extend(nav.opening(gateway, &level.space).map(|opening| ("opening", format!("{opening:?}").to_lowercase())));
    attributes.extend([
        ("right", right),
        ("left", left),
        ("normal", spaced(gateway.outward.extend(0.0))),
        ("landing", landing),
    ]);
    let costs = [("cost_m", gateway.cost_m), ("time_s", gateway.time_s)].into_iter().filter(|(_, cost)| *cost > 0.0);
    attributes.extend(
        costs.map(|(key, cost)| (key, cost.to_string())).chain(gateway.lift.map(|lift| ("lift", lift.to_string()))),
    );
    leaf(xml, "gateway", attributes)
}

/// Serialises a level and its navmesh as UTF-8 XML that [`read`](super::read) accepts.
pub fn write(level: &Level, nav: &NavMesh, buildings: &Buildings) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 1);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    branch(&mut xml, "area-map", vec![("version", FORMAT_VERSION.to_string())], |xml| {
        (0..level.brush_infos.len())
            .filter(|&index| level.brush_infos[index].mover.is_none())
            .try_for_each(|index| object(xml, level, index))?;
        for (id, mover) in level.movers.iter().enumerate() {
            let kind = format!("{:?}", mover.kind).to_lowercase();
            let attributes = vec![
                ("id", id.to_string()),
                ("kind", kind),
                ("travel", spaced(mover.travel)),
                ("time_s", mover.time_s.to_string()),
            ];
            branch(xml, "mover", attributes, |xml| {
                mover.brushes.clone().try_for_each(|index| object(xml, level, index))
            })?;
        }
        level.entities.iter().try_for_each(|placed| entity(xml, placed))?;
        nav.area_ids().try_for_each(|id| area(xml, nav, buildings, id))?;
        nav.area_ids().flat_map(|id| nav.exits(id)).try_for_each(|exit| gateway(xml, level, nav, exit))
    })?;
    Ok([xml.into_inner(), vec![b'\n']].concat())
}
