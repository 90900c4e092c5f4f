//! A plan view: the ground's areas, with the lowest floor of each building, and walls, special gateways, spawns and named points.

use defilade_formats::error::printable;
use defilade_nav::collision::{Bounds, Brush, Mask, Polygon};
use defilade_nav::mesh::{Action, AreaId, Gateway, Opening};
use glam::{DVec2, DVec3};
use maud::{Markup, html};

use crate::planning::Stage;

const LEGEND: [(&str, &str); 13] = [
    ("outdoors", "#dfe6d8"),
    ("indoors", "#f3dfb8"),
    ("low", "#d9b8e6"),
    ("wall", "#4b4f58"),
    ("doorway", "#b3541e"),
    ("window", "#1e9ad6"),
    ("jump", "#2ca05a"),
    ("fall", "#8a63d2"),
    ("leap", "#d6336c"),
    ("ladder", "#8c6d1f"),
    ("lift", "#0b7285"),
    ("teleport", "#e8590c"),
    ("pad", "#e0a800"),
];

fn colour(name: &str) -> &'static str {
    LEGEND.iter().find(|(known, _)| *known == name).map_or("#000", |(_, colour)| colour)
}

/// Where a point is in a picture, whose y runs down. North is up, but a grid is drawn as its file looks.
pub fn flat(stage: &Stage, point: DVec2) -> DVec2 {
    if stage.level.is_y_down { point } else { point.with_y(-point.y) }
}

/// The top left corner of a region in a picture.
fn top_left(stage: &Stage, region: &Bounds) -> DVec2 {
    flat(stage, region.min.truncate()).min(flat(stage, region.max.truncate()))
}

/// A length or a coordinate, to the centimetre.
pub fn fixed(metres: f64) -> String {
    format!("{metres:.2}")
}

/// The data of a path round each of some areas.
pub(super) fn outlines(stage: &Stage, areas: impl Iterator<Item = AreaId>) -> String {
    areas.map(|id| format!("M{}z", points(stage, stage.nav.area(id).outline.vertices()))).collect()
}

pub fn points(stage: &Stage, outline: &[DVec2]) -> String {
    let flattened = outline.iter().map(|&point| flat(stage, point));
    flattened.map(|DVec2 { x, y }| format!("{x:.2},{y:.2}")).collect::<Vec<_>>().join(" ")
}

/// Whether a brush is a broad step in the ground, and so is better drawn as an edge than as a wall.
fn is_terrace(stage: &Stage, brush: &Brush, outline: &Polygon) -> bool {
    let is_ground = |point: DVec2| {
        let (above, down) = (point.extend(brush.bounds.max.z), brush.bounds.size() * DVec3::NEG_Z);
        let top = brush.clip_line(above, down).and_then(|(enter, _)| stage.snap(above + down * enter));
        top.is_some_and(|top| stage.nav.is_ground(top.area))
    };
    outline.thickness_m() > 2.0
        && outline.vertices().iter().any(|vertex| is_ground(vertex.lerp(outline.centroid(), 0.3)))
}

/// What stands in a body's way somewhere on the ground.
fn walls(stage: &Stage, fill: &str) -> Markup {
    let is_wall = |brush: &&Brush| {
        let Bounds { min, max } = brush.bounds;
        let near = brush.bounds.padded(DVec3::new(0.45, 0.45, 1.0));
        let blocks =
            |corner: DVec3| min.z < corner.z + 1.0 && corner.z + 0.6 < max.z && near.touches(&Bounds::around([corner]));
        let mut areas = stage.nav.ground_near(brush.bounds.centre(), brush.bounds.size().max_element() / 2.0 + 1.0);
        brush.mask.meets(Mask::BULLET) && areas.any(|id| stage.nav.area(id).corners().any(blocks))
    };
    html! {
        @for brush in stage.level.space.brushes().iter().filter(is_wall) {
            @let outline = Polygon::hull(brush.vertices().iter().map(|vertex| vertex.truncate()).collect());
            @if is_terrace(stage, brush, &outline) {
                polygon points=(points(stage, outline.vertices())) fill="none" stroke-width="0.12" stroke=(fill) {}
            } @else {
                polygon points=(points(stage, outline.vertices())) fill=(fill) {}
            }
        }
    }
}

fn extent(stage: &Stage) -> Bounds {
    stage
        .nav
        .ground()
        .map(|id| stage.nav.area(id).bounds())
        .fold(Bounds::EMPTY, Bounds::union)
        .padded(DVec3::splat(2.0))
}

/// A picture of the whole ground, with a legend of names and colours beneath it. `content` is given the size of a letter.
pub(super) fn picture<'a>(
    stage: &Stage,
    keys: impl IntoIterator<Item = (&'a str, String)>,
    content: impl FnOnce(f64) -> Markup,
) -> Markup {
    let around = extent(stage);
    let size = around.size();
    let letter_m = size.x / 70.0;
    let corner = top_left(stage, &around);
    let [left, top, width, height] = [corner.x, corner.y, size.x, size.y + 3.0 * letter_m].map(fixed);
    let baseline = corner.y + size.y + 1.5 * letter_m;
    let keys = keys.into_iter().scan(corner.x + letter_m, |next_x, (name, fill)| {
        Some((std::mem::replace(next_x, *next_x + (2.0 + 0.55 * name.len() as f64) * letter_m), name, fill))
    });
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ (left) " " (top) " " (width) " " (height) } width="1400"
            font-family="sans-serif" font-size=(fixed(letter_m)) {
            title { (printable(&stage.level.name)) }
            rect x=(left) y=(top) width=(width) height=(height) fill="white" {}
            (content(letter_m))
            rect x=(left) y=(fixed(corner.y + size.y)) width=(width) height=(fixed(3.0 * letter_m)) fill="white" {}
            @for (x, name, fill) in keys {
                rect x=(fixed(x)) y=(fixed(baseline - 0.85 * letter_m)) width=(fixed(letter_m)) height=(fixed(letter_m)) fill=(fill) {}
                text x=(fixed(x + 1.2 * letter_m)) y=(fixed(baseline)) { (name) }
            }
        }
    }
}

/// The ground and its walls in quiet colours, to draw on.
pub fn backdrop(stage: &Stage) -> Markup {
    let floors = |is_indoors: bool, fill: &str| {
        let areas = stage.nav.ground().filter(|&id| stage.buildings().indoors(id).is_some() == is_indoors);
        html! { path fill=(fill) stroke=(fill) stroke-width="0.1" d=(outlines(stage, areas)) {} }
    };
    html! { (floors(false, "#edf0ea")) (walls(stage, "#8d939c")) (floors(true, "#dcdfe4")) }
}

fn area_polygon(stage: &Stage, id: AreaId) -> Markup {
    let area = stage.nav.area(id);
    let indoors = stage.buildings().indoors(id);
    let kind = match indoors {
        _ if area.flags.is_low => "low",
        Some(_) => "indoors",
        None => "outdoors",
    };
    html! {
        polygon points=(points(stage, area.outline.vertices())) fill=(colour(kind)) stroke="#889" stroke-width="0.03" {
            title {
                (format!("area {} at {:.1} m", id.0, area.centre().z))
                @if let Some(room) = indoors { ", building " (room.building) ", storey " (room.storey) }
            }
        }
    }
}

/// `None` for an ordinary portal.
fn gateway_line(stage: &Stage, gateway: &Gateway) -> Option<Markup> {
    let kind = match stage.nav.opening(gateway, &stage.level.space) {
        Some(Opening::Doorway) => "doorway",
        Some(Opening::Window) => "window",
        None if gateway.action.is_level() => return None,
        None => gateway.action.name(),
    };
    let inward = gateway.outward * if gateway.action == Action::Fall { -0.1 } else { 0.0 };
    let line = points(stage, &[gateway.ends[0] + inward, gateway.arrival(gateway.ends[1]) + inward]);
    Some(html! { polyline points=(line) stroke=(colour(kind)) stroke-width="0.14" stroke-linecap="round" {} })
}

pub(super) fn navmesh_svg(stage: &Stage) -> Markup {
    let nav = &stage.nav;
    let middle_x = extent(stage).centre().x;
    let mut ground: Vec<_> = nav.ground().collect();
    // Roofs first and ground floors last, with the walls between.
    let order = |id: AreaId| (stage.buildings().indoors(id).is_some(), -(nav.area(id).centre().z * 1000.0) as i64);
    ground.sort_by_key(|&id| order(id));
    let (outdoors, indoors) = ground.split_at(ground.partition_point(|&id| !order(id).0));
    let lowest = ground.iter().filter(|&&id| stage.buildings().indoors(id).is_none_or(|room| room.storey == 0));
    let marked = stage.level.entities.iter().filter(|entity| entity.is_spawn() || entity.classname == "info_target");
    picture(stage, LEGEND.map(|(name, fill)| (name, fill.to_owned())), |letter_m| {
        html! {
            @for &id in outdoors { (area_polygon(stage, id)) }
            (walls(stage, colour("wall")))
            @for &id in indoors { (area_polygon(stage, id)) }
            @for line in lowest.flat_map(|&id| nav.exits(id)).filter_map(|(_, gateway)| gateway_line(stage, gateway)) { (line) }
            @for entity in marked {
                @let at = flat(stage, entity.origin.truncate());
                @let (anchor, side) = if at.x > middle_x { ("end", -1.0) } else { ("start", 1.0) };
                @let fill = if entity.is_spawn() { "#1a6bd9" } else { "#222" };
                circle cx=(fixed(at.x)) cy=(fixed(at.y)) r=(fixed(letter_m / 3.0)) fill=(fill) {}
                text x=(fixed(at.x + side * letter_m / 1.5)) y=(fixed(at.y)) text-anchor=(anchor) {
                    (printable(entity.targetname.as_deref().unwrap_or_default()))
                }
            }
        }
    })
}
