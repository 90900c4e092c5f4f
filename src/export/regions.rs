//! Quartz's regions, points and tags, as data and as a plan view.

use std::collections::BTreeSet;

use defilade_formats::error::option;
use defilade_formats::{Result, document};
use defilade_nav::mesh::AreaId;
use defilade_nav::quartz::{GraphNodeKind, RegionId};
use glam::DVec3;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::hex;
use super::svg::{backdrop, fixed, flat, outlines, picture};
use crate::planning::{Stage, Tag};

pub const TAG_COLOURS: [[u8; 3]; 5] = [[200, 30, 30], [170, 60, 204], [0, 130, 90], [26, 107, 217], [242, 90, 13]];

#[derive(Serialize, schemars::JsonSchema)]
pub struct Region {
    id: RegionId,
    /// 0 for a base region, and one more than its highest child's for a parent.
    pub level: u32,
    parent: Option<RegionId>,
    children: Vec<RegionId>,
    /// Where all of it lies in one.
    building: Option<u32>,
    storey: Option<u32>,
    room: Option<u32>,
    /// A base region's node, or the first child's.
    #[schemars(with = "[f64; 3]")]
    node: DVec3,
    pub area_m2: f64,
    pub tags: BTreeSet<Tag>,
}

#[derive(Serialize)]
pub struct GraphPoint {
    at: DVec3,
    pub kind: GraphNodeKind,
    region: RegionId,
    /// The points that its edges of the visibility graph lead to.
    pub edges: Vec<u32>,
}

#[derive(Serialize)]
pub struct TaggedPoint {
    at: DVec3,
    pub tag: Tag,
    score: f64,
    region: RegionId,
}

/// Where a team and its enemies are, which decides the friendly and enemy zones.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Sides {
    /// The team whose zones are meant, for the map's entities that name one.
    pub team: String,
    /// Where its members are.
    pub friends: Vec<document::Point>,
    /// Where enemies are known to be.
    pub enemies: Vec<document::Point>,
}

impl Sides {
    /// Each base region's zone.
    pub(super) fn zones(&self, stage: &Stage) -> Result<Vec<Option<Tag>>> {
        let feet = |points: &[document::Point], name| -> Result<Vec<DVec3>> {
            points.iter().map(|point| Ok(stage.place_of(point, &option(name))?.feet)).collect()
        };
        Ok(crate::planning::Tags::zones(
            stage,
            &self.team,
            &feet(&self.friends, "friends")?,
            &feet(&self.enemies, "enemies")?,
        ))
    }
}

/// Quartz's regions, its visibility graph and the tagged points. It serialises as `map regions --json` prints it.
#[derive(Serialize)]
pub struct Atlas {
    /// Only those that a spawn can reach; ids may skip.
    pub(crate) regions: Vec<Region>,
    pub(crate) points: Vec<GraphPoint>,
    pub(crate) spots: Vec<TaggedPoint>,
}

pub fn region_levels(stage: &Stage) -> Vec<u32> {
    let (quartz, mut levels) = (&stage.ground().quartz, Vec::<u32>::new());
    for id in quartz.ids() {
        levels.push(quartz.children(id).iter().map(|child| levels[child.index()] + 1).max().unwrap_or(0));
    }
    levels
}

/// Each area of the ground, with the largest region of at most a level that it lies in, and a colour for that.
pub fn painted(stage: &Stage, level: u32) -> impl Iterator<Item = (AreaId, RegionId, [u8; 3])> + '_ {
    let (quartz, levels) = (&stage.ground().quartz, region_levels(stage));
    stage.nav.ground().map(move |area| {
        let base = quartz.base_region(area);
        let region = quartz.lineage(base).take_while(|id| levels[id.index()] <= level).last().unwrap_or(base);
        let [red, green, blue, ..] = xxhash_rust::xxh3::xxh3_64(&region.0.to_le_bytes()).to_le_bytes();
        (area, region, [red, green, blue].map(|part| 125 + part / 2))
    })
}

impl Atlas {
    /// Builds whatever of them the stage has not yet needed.
    pub fn of(stage: &Stage, sides: &Sides) -> Result<Self> {
        let zones = &sides.zones(stage)?;
        let (nav, quartz, visibility_graph, levels) =
            (&stage.nav, &stage.ground().quartz, stage.visibility_graph(), region_levels(stage));
        let spots = stage.tags().spots.iter().map(|spot| TaggedPoint {
            at: spot.place.feet,
            tag: spot.tag,
            score: spot.score,
            region: quartz.base_region(spot.place.area),
        });
        let (spots, mut regions): (Vec<TaggedPoint>, Vec<Region>) = (spots.collect(), Vec::new());
        for id in quartz.ids() {
            let (parent, children) = (quartz.lineage(id).nth(1), quartz.children(id).to_vec());
            let parts: Vec<&Region> = children.iter().map(|child| &regions[child.index()]).collect();
            let shared = |of: fn(&Region) -> Option<u32>| {
                of(parts[0]).filter(|&it| parts.iter().all(|part| of(part) == Some(it)))
            };
            let (building, storey, node, area_m2) = if parts.is_empty() {
                let (node, ground) =
                    (quartz.node(id, nav), quartz.areas(id).iter().filter(|&&area| nav.is_ground(area)));
                let (building, storey) =
                    stage.buildings().indoors(node.area).map(|it| (it.building, it.storey)).unzip();
                (building, storey, node.feet, ground.map(|&area| nav.area(area).outline.area_m2()).sum())
            } else {
                let building = shared(|part| part.building);
                (
                    building,
                    building.and(shared(|part| part.storey)),
                    parts[0].node,
                    parts.iter().map(|it| it.area_m2).sum(),
                )
            };
            let room = if parts.is_empty() {
                stage.buildings().room(quartz.node(id, nav).area)
            } else {
                shared(|part| part.room)
            };
            let tags = BTreeSet::new();
            regions.push(Region {
                id,
                level: levels[id.index()],
                parent,
                children,
                building,
                storey,
                room,
                node,
                area_m2,
                tags,
            });
        }
        let zoned = quartz.base_ids().zip(zones).filter_map(|(id, zone)| Some((id, (*zone)?)));
        for (base, tag) in spots.iter().map(|spot| (spot.region, spot.tag)).chain(zoned) {
            quartz.lineage(base).for_each(|id| _ = regions[id.index()].tags.insert(tag));
        }
        let is_ground: Vec<bool> = regions.iter().map(|region| region.area_m2 > 0.0).collect();
        regions.retain(|region| is_ground[region.id.index()]);
        regions.iter_mut().for_each(|region| region.children.retain(|child| is_ground[child.index()]));
        let points = (0..).zip(&visibility_graph.points).map(|(number, point)| GraphPoint {
            at: point.place.feet,
            kind: point.kind,
            region: quartz.base_region(point.place.area),
            edges: visibility_graph.edges(nav, number).iter().map(|&(other, _)| other).collect(),
        });
        Ok(Self { regions, points: points.collect(), spots })
    }
}

/// The regions of one level, outdoors and on one storey, with the doorways, junctions and tags.
pub(super) fn regions_svg(stage: &Stage, level: u32, storey: u32, zones: &[Option<Tag>]) -> Markup {
    const MARKS: [(&str, GraphNodeKind, &str); 2] =
        [("doorway", GraphNodeKind::Doorway, "#b3541e"), ("junction", GraphNodeKind::Junction, "#111")];
    let quartz = &stage.ground().quartz;
    let is_shown = |area| stage.buildings().indoors(area).is_none_or(|it| it.storey == storey);
    let mut areas: Vec<_> = painted(stage, level).filter(|(area, ..)| is_shown(*area)).collect();
    areas.sort_by_key(|&(area, region, _)| {
        (stage.buildings().indoors(area).is_some(), region, quartz.base_region(area))
    });
    let marks = stage.visibility_graph().points.iter().filter_map(|point| {
        MARKS.iter().find(|mark| mark.1 == point.kind).map(|mark| (point.place, mark.2.to_owned(), 0.35))
    });
    let spots = stage.tags().spots.iter().map(|spot| {
        (spot.place, hex(TAG_COLOURS[spot.tag as usize]), if spot.tag == Tag::Cover { 0.22 } else { 0.55 })
    });
    let tags = Tag::ALL.map(|(name, tag)| (name, hex(TAG_COLOURS[tag as usize])));
    let keys = MARKS.map(|(name, _, fill)| (name, fill.to_owned())).into_iter().chain(tags);
    picture(stage, keys, |_| {
        html! {
            (backdrop(stage))
            @for cell in areas.chunk_by(|a, b| quartz.base_region(a.0) == quartz.base_region(b.0)) {
                @let (area, region, colour) = cell[0];
                @let fill = hex(zones[quartz.base_region(area).index()].map_or(colour, |tag| TAG_COLOURS[tag as usize]));
                path fill=(fill) stroke=(fill) stroke-width="0.05" d=(outlines(stage, cell.iter().map(|(id, ..)| *id))) {
                    title { "region " (region.0) }
                }
            }
            @for (place, fill, radius_m) in marks.chain(spots).filter(|(place, ..)| is_shown(place.area)) {
                @let at = flat(stage, place.feet.truncate());
                circle cx=(fixed(at.x)) cy=(fixed(at.y)) r=(radius_m) fill=(fill) {}
            }
        }
    })
}
