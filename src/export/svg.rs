//! A plan view: the ground's areas, with the lowest floor of each building, and walls, special gateways, spawns and named points.

use std::fmt::Write;

use defilade_formats::error::printable;
use defilade_nav::collision::{Bounds, Brush, Mask, Polygon};
use defilade_nav::mesh::{Action, AreaId, Opening};
use glam::{DVec2, DVec3};
use quick_xml::escape::escape;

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
fn walls(stage: &Stage, fill: &str, svg: &mut String) {
    for brush in stage.level.space.brushes().iter().filter(|brush| brush.mask.meets(Mask::BULLET)) {
        let Bounds { min, max } = brush.bounds;
        let is_in_the_way = |id| {
            stage.nav.area(id).corners().any(|corner| {
                min.z < corner.z + 1.0
                    && corner.z + 0.6 < max.z
                    && brush.bounds.padded(DVec3::new(0.45, 0.45, 1.0)).touches(&Bounds::around([corner]))
            })
        };
        if stage
            .nav
            .ground_near(brush.bounds.centre(), brush.bounds.size().max_element() / 2.0 + 1.0)
            .any(is_in_the_way)
        {
            let outline = Polygon::hull(brush.vertices().iter().map(|vertex| vertex.truncate()).collect());
            let paint =
                if is_terrace(stage, brush, &outline) { r#"fill="none" stroke-width="0.12" stroke"# } else { "fill" };
            let _ = writeln!(svg, r#"<polygon points="{}" {paint}="{fill}"/>"#, points(stage, outline.vertices()));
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

/// The opening of a picture of the whole ground, where its legend starts, and the size of a letter.
pub(super) fn frame(stage: &Stage) -> (String, DVec2, f64) {
    let around = extent(stage);
    let (size, letter_m) = (around.size(), around.size().x / 70.0);
    let (left, top, height) = (around.min.x, top_left(stage, &around).y, size.y + 3.0 * letter_m);
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{left:.2} {top:.2} {:.2} {height:.2}\" width=\"1400\" font-family=\"sans-serif\" font-size=\"{letter_m:.2}\">\n\
         <title>{}</title>\n<rect x=\"{left:.2}\" y=\"{top:.2}\" width=\"{0:.2}\" height=\"{height:.2}\" fill=\"white\"/>\n",
        size.x,
        escape(printable(&stage.level.name))
    );
    (svg, DVec2::new(left + letter_m, top + size.y + 1.5 * letter_m), letter_m)
}

pub(super) fn legend<'a>(
    keys: impl IntoIterator<Item = (&'a str, impl std::fmt::Display)>,
    DVec2 { mut x, y }: DVec2,
    letter_m: f64,
) -> String {
    let [left, top, width, height] = [x - letter_m, y - 1.5 * letter_m, 70.0 * letter_m, 3.0 * letter_m];
    let mut svg =
        format!("<rect x=\"{left:.2}\" y=\"{top:.2}\" width=\"{width:.2}\" height=\"{height:.2}\" fill=\"white\"/>\n");
    for (name, fill) in keys {
        let _ = writeln!(
            svg,
            r#"<rect x="{x:.2}" y="{:.2}" width="{letter_m:.2}" height="{letter_m:.2}" fill="{fill}"/><text x="{:.2}" y="{y:.2}">{name}</text>"#,
            y - 0.85 * letter_m,
            x + 1.2 * letter_m
        );
        x += (2.0 + 0.55 * name.len() as f64) * letter_m;
    }
    svg
}

/// The ground and its walls in quiet colours, to draw on.
pub fn backdrop(stage: &Stage) -> String {
    let floors = |is_indoors: bool, fill: &str| {
        let areas = stage.nav.ground().filter(|&id| stage.survey().indoors(id).is_some() == is_indoors);
        let outlines: String =
            areas.map(|id| format!("M{}z", points(stage, stage.nav.area(id).outline.vertices()))).collect();
        format!("<path fill=\"{fill}\" stroke=\"{fill}\" stroke-width=\"0.1\" d=\"{outlines}\"/>\n")
    };
    let mut svg = floors(false, "#edf0ea");
    walls(stage, "#8d939c", &mut svg);
    svg + &floors(true, "#dcdfe4")
}

pub fn svg(stage: &Stage) -> String {
    let (nav, around, (mut svg, corner, letter_m)) = (&stage.nav, extent(stage), frame(stage));
    let mut ground: Vec<_> = nav.ground().collect();
    // Roofs first and ground floors last, with the walls between.
    let order = |id: AreaId| (stage.survey().indoors(id).is_some(), -(nav.area(id).centre().z * 1000.0) as i64);
    ground.sort_by_key(|&id| order(id));
    let (outdoors, indoors) = ground.split_at(ground.partition_point(|&id| !order(id).0));
    for id in outdoors.iter().copied().map(Some).chain([None]).chain(indoors.iter().copied().map(Some)) {
        let Some(id) = id else {
            walls(stage, colour("wall"), &mut svg);
            continue;
        };
        let (area, indoors) = (nav.area(id), stage.survey().indoors(id));
        let kind = if area.passage.is_low {
            "low"
        } else if indoors.is_some() {
            "indoors"
        } else {
            "outdoors"
        };
        let within =
            indoors.map(|place| format!(", building {}, storey {}", place.building, place.storey)).unwrap_or_default();
        let (outline, fill, height_m) = (points(stage, area.outline.vertices()), colour(kind), area.centre().z);
        let _ = writeln!(
            svg,
            r##"<polygon points="{outline}" fill="{fill}" stroke="#889" stroke-width="0.03"><title>area {} at {height_m:.1} m{within}</title></polygon>"##,
            id.0
        );
    }
    for (_, gateway) in ground
        .iter()
        .filter(|&&id| stage.survey().indoors(id).is_none_or(|place| place.storey == 0))
        .flat_map(|&id| nav.exits(id))
    {
        let kind = match nav.opening(gateway, &stage.level.space) {
            Some(Opening::Doorway) => "doorway",
            Some(Opening::Window) => "window",
            None if gateway.action.is_level() => continue,
            None => gateway.action.name(),
        };
        let inward = gateway.outward * if gateway.action == Action::Fall { -0.1 } else { 0.0 };
        let line = points(stage, &[gateway.ends[0] + inward, gateway.arrival(gateway.ends[1]) + inward]);
        let _ = writeln!(
            svg,
            r#"<polyline points="{line}" stroke="{}" stroke-width="0.14" stroke-linecap="round"/>"#,
            colour(kind)
        );
    }
    for entity in stage.level.entities.iter().filter(|entity| entity.is_spawn() || entity.classname == "info_target") {
        let (DVec2 { x, y }, name) = (
            flat(stage, entity.origin.truncate()),
            escape(printable(entity.targetname.as_deref().unwrap_or_default())),
        );
        let (anchor, side) = if x > around.centre().x { ("end", -1.0) } else { ("start", 1.0) };
        let (fill, radius_m) = (if entity.is_spawn() { "#1a6bd9" } else { "#222" }, letter_m / 3.0);
        let _ = writeln!(
            svg,
            r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius_m:.2}" fill="{fill}"/><text x="{:.2}" y="{y:.2}" text-anchor="{anchor}">{name}</text>"#,
            x + side * 2.0 * radius_m
        );
    }
    svg + &legend(LEGEND, corner, letter_m) + "</svg>\n"
}
