//! Area maps: an XML format for a level and its navmesh, based on the thesis's static percepts. `docs/area-maps.md` has
//! the schema.

mod areas;
mod objects;
pub mod write;

use defilade_nav::level::{Draft, Level, limits};
use defilade_nav::mesh::{Area, Gateway};
pub use write::write;

use crate::document::{Node, xml};
use crate::error::{Error, Result};

const FORMAT_VERSION: u32 = 1;

fn point(node: &Node) -> Result<glam::DVec3> {
    node.numbers(limits::REACH_M).map(glam::DVec3::from_array)
}

/// The navmesh that a file specifies.
type Drawn = (Vec<Area>, Vec<Gateway>);

/// Parses an area map. Returns the level, and its areas and gateways if the file has any. `name` labels errors.
pub fn read(name: &str, text: &str) -> Result<(Level, Option<Drawn>)> {
    let (mut draft, mut drawn) = (Draft::named(name), areas::DrawnMesh::default());
    xml::read(name, text, |depth, line, node| match (depth, node.key.as_str()) {
        (0, "area-map") => node.allow(&["version", "name"])?.check_version(FORMAT_VERSION),
        (0, other) => Err(Error::unknown(&node.place, "kind of XML file", other, ["area-map"])),
        _ if draft.counts.brushes.max(drawn.size()) > limits::BRUSHES || draft.entities.len() > limits::ENTITIES => {
            Err(Error::new(
                &node.place,
                format!(
                    "the map has more than the limit of {} objects or areas, or of {} entities",
                    limits::BRUSHES,
                    limits::ENTITIES
                ),
            ))
        }
        (_, "object") => objects::object(node, line, &mut draft).map(|object| draft.brushes.extend(object)),
        (_, "mover") => drawn.name_mover(node).and_then(|()| objects::mover(node, line, &mut draft)),
        (_, "entity") => objects::entity(node, line, &mut draft),
        (_, "area") => drawn.add_area(node),
        (_, "gateway") => drawn.add_gateway(node),
        (_, other) => {
            Err(Error::unknown(&node.place, "element", other, ["object", "mover", "entity", "area", "gateway"]))
        }
    })?;
    let mut level = draft.finish()?;
    let drawn = drawn.finish(&mut level)?;
    Ok((level, drawn))
}
