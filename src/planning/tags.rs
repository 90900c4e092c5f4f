//! Quartz's tactical tags: good places to snipe, ambush and take cover, and the zones that each side holds.

use std::f64::consts::TAU;

use defilade_formats::document::is_same_name;
use defilade_nav::agent::body;
use defilade_nav::collision::Mask;
use defilade_nav::level::{Level, MapEntity};
use defilade_nav::mesh::{NavMesh, Place};
use defilade_nav::quartz::{GraphNode, GraphNodeKind, RegionId};
use defilade_nav::random;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use serde::Serialize;

use super::{Positions, Stage};

const DIRECTIONS: u32 = 16;
/// The height of a kneeling body's chest, and how near a solid must be to shelter it.
const SHELTERED_AT_M: f64 = 0.8;
const SHELTER_M: f64 = 1.5;
/// A view this long is as good as any.
const FAR_M: f64 = 60.0;
/// A tagged point scores at least this.
const GOOD: f64 = 0.55;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tag {
    Sniping,
    Ambush,
    Cover,
    Friendly,
    Enemy,
}

impl Tag {
    pub const ALL: [(&str, Self); 5] = [
        ("sniping", Self::Sniping),
        ("ambush", Self::Ambush),
        ("cover", Self::Cover),
        ("friendly", Self::Friendly),
        ("enemy", Self::Enemy),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

/// A tagged point. Its region has the tag too.
#[derive(Debug, Clone, Copy)]
pub struct Spot {
    pub place: Place,
    pub tag: Tag,
    pub score: f64,
}

/// What an `info_tactical` entity says.
#[derive(Debug, Clone)]
pub struct Ruling {
    place: Place,
    tag: Tag,
    removes: bool,
    radius_m: f64,
    team: Option<String>,
}

impl Ruling {
    fn read(entity: &MapEntity, level: &Level, nav: &NavMesh) -> Result<Self, String> {
        let given = |key| entity.get(key).map(str::trim).filter(|value| !value.is_empty());
        let tag = Tag::ALL.into_iter().find(|(name, _)| is_same_name(name, given("tag").unwrap_or("cover")));
        let radius_m = given("radius_m").map_or(Some(3.0), |text| text.parse().ok());
        Ok(Self {
            place: nav.drop_to_floor(level, entity.origin).ok_or("it has no floor beneath it")?,
            tag: tag.ok_or("its `tag` is not sniping, ambush, cover, friendly or enemy")?.1,
            removes: match given("remove") {
                None | Some("0") => false,
                Some("1") => true,
                Some(_) => return Err("its `remove` is not 0 or 1".to_owned()),
            },
            radius_m: radius_m
                .filter(|it| (0.0..=1000.0).contains(it))
                .ok_or("its `radius_m` is not from 0 to 1000")?,
            team: given("team").map(str::to_owned),
        })
    }

    /// The place that it tags, if it adds this tag.
    pub fn spot(&self, tag: Tag) -> Option<Place> {
        (self.tag == tag && !self.removes).then_some(self.place)
    }

    /// Whether it gives a point this tag or takes it away, if it covers the point and is for this team.
    pub fn verdict(&self, tag: Tag, feet: DVec3, team: &str) -> Option<bool> {
        let is_near = self.place.feet.distance(feet) <= self.radius_m;
        (self.tag == tag && is_near && self.is_for(team)).then_some(!self.removes)
    }

    /// The centre and radius of the ground that it tells this team is the enemy's.
    pub fn enemy_zone(&self, team: &str) -> Option<(DVec3, f64)> {
        self.spot(Tag::Enemy).filter(|_| self.is_for(team)).map(|place| (place.feet, self.radius_m))
    }

    fn is_for(&self, team: &str) -> bool {
        self.team.as_ref().is_none_or(|own| is_same_name(own, team))
    }

    /// Each error is a warning, with its place.
    pub fn all<'a>(level: &'a Level, nav: &'a NavMesh) -> impl Iterator<Item = Result<Self, String>> + 'a {
        level.entities.iter().filter(|entity| entity.classname == "info_tactical").map(|entity| {
            let place = || level.place("entity", entity.line);
            Self::read(entity, level, nav)
                .map_err(|cause| format!("{}: the info_tactical is ignored: {cause}", place()))
        })
    }
}

#[derive(Debug)]
pub struct Tags {
    pub spots: Vec<Spot>,
}

fn directions() -> impl Iterator<Item = DVec3> {
    (0..DIRECTIONS).map(|turn| DVec2::from_angle(TAU * (f64::from(turn) + 0.1) / f64::from(DIRECTIONS)).extend(0.0))
}

fn is_sheltered(stage: &Stage, place: Place, toward: DVec3) -> bool {
    let chest = place.feet + DVec3::Z * SHELTERED_AT_M;
    !stage.level.space.is_clear(chest, chest + toward * SHELTER_M, Mask::BULLET)
}

/// 1 with solids on half of all sides, or more.
fn shelter(stage: &Stage, place: Place) -> f64 {
    2.0 * directions().filter(|&toward| is_sheltered(stage, place, toward)).count() as f64 / f64::from(DIRECTIONS)
}

/// Of the longest quarter of the lines of sight.
fn view(stage: &Stage, place: Place) -> f64 {
    let eye = body::eye(place.feet);
    let share = |toward| stage.level.space.free_share(eye, eye + toward * FAR_M, Mask::SIGHT);
    let mut shares: Vec<f64> = directions().map(share).collect();
    shares.sort_by(|a, b| b.total_cmp(a));
    shares[..shares.len() / 4].iter().sum::<f64>() / (shares.len() / 4) as f64
}

/// 1 where the ground 15 m off lies a storey and a half lower, on the side where it is lowest.
fn height(stage: &Stage, place: Place) -> f64 {
    const HIGH_M: f64 = 5.0;
    let (eye, space) = (body::eye(place.feet), &stage.level.space);
    let drop_m = |over: DVec3| {
        let depth_m = HIGH_M + body::EYE_M;
        space.free_share(over, over - DVec3::Z * depth_m, Mask::BODY) * depth_m - body::EYE_M
    };
    let seen = directions().map(|toward| eye + toward * 15.0).filter(|&over| stage.has_line_of_sight(eye, over));
    seen.map(drop_m).fold(0.0, f64::max) / HIGH_M
}

/// The directions from which one who kneels is hidden, and in which one who rises or steps out can fire; 1 for three.
fn firing_cover(stage: &Stage, place: Place) -> f64 {
    const STEP_OUT_M: f64 = 1.0;
    const FIELD_M: f64 = 10.0;
    let can_fire = |&toward: &DVec3| {
        [0.0, STEP_OUT_M, -STEP_OUT_M].into_iter().any(|aside_m| {
            let feet = place.feet + DVec3::Z.cross(toward) * aside_m;
            stage.nav.is_walkable_line(place, feet)
                && stage.has_line_of_sight(body::eye(feet), body::eye(feet) + toward * FIELD_M)
        })
    };
    directions().filter(|&toward| is_sheltered(stage, place, toward)).filter(can_fire).count() as f64 / 3.0
}

fn best(positions: &Positions, tag: Tag) -> Option<Spot> {
    positions.best().filter(|&(_, score)| score >= GOOD).map(|(place, score)| Spot { place, tag, score })
}

fn cover_at(stage: &Stage, edge: &GraphNode) -> Positions {
    Positions::around(&stage.nav, edge.place, [0.5, 1.1], 8, &mut random::stream(0, "cover", [0, 0]))
        .keep("on this side of the wall", |place| stage.nav.is_walkable_line(edge.place, place.feet))
        .score("hidden, and can fire", 1.0, |place| firing_cover(stage, place))
}

/// A place near a way that people must take, which overlooks it and is hard to see into.
fn ambushes(stage: &Stage, choke: &GraphNode) -> Positions {
    let (eye, mut rng) = (body::eye(choke.place.feet), random::stream(0, "ambush", [choke.place.area.0.into(), 0]));
    Positions::around(&stage.nav, choke.place, [4.0, 14.0], 24, &mut rng)
        .keep("on the ground", |place| stage.nav.is_ground(place.area))
        .keep("sees the way", |place| stage.has_line_of_sight(body::eye(place.feet), eye))
        .score("sheltered", 1.0, |place| shelter(stage, place))
        .score("hidden when kneeling", 1.0, |place| {
            f64::from(!stage.has_line_of_sight(eye, place.feet + DVec3::Z * SHELTERED_AT_M))
        })
}

/// The best cover at each corner and window, and the best sniping point and ambush, about one region's points.
fn derived(stage: &Stage, points: &[&GraphNode]) -> Vec<Spot> {
    let of_kinds = |kinds: [GraphNodeKind; 2]| points.iter().filter(move |point| kinds.contains(&point.kind));
    let edges = || of_kinds([GraphNodeKind::Corner, GraphNodeKind::Window]);
    let sniping = Positions::among(edges().map(|point| point.place))
        .keep("sheltered", |place| shelter(stage, place) > 0.0)
        .score("long view", 2.0, |place| view(stage, place))
        .score("high", 2.0, |place| height(stage, place))
        .score("sheltered", 1.0, |place| shelter(stage, place));
    let chokes = of_kinds([GraphNodeKind::Junction, GraphNodeKind::Doorway]);
    let ambush = chokes
        .filter_map(|choke| best(&ambushes(stage, choke), Tag::Ambush))
        .max_by(|a, b| a.score.total_cmp(&b.score));
    let cover = edges().filter_map(|edge| best(&cover_at(stage, edge), Tag::Cover));
    cover.chain(best(&sniping, Tag::Sniping)).chain(ambush).collect()
}

impl Tags {
    pub fn new(stage: &Stage) -> Self {
        let (quartz, visibility_graph) = (&stage.ground().quartz, stage.visibility_graph());
        let of_region = |&region: &RegionId| {
            let numbers = quartz.areas(region).iter().flat_map(|&area| visibility_graph.on(area));
            derived(stage, &numbers.map(|number| visibility_graph.point(number)).collect::<Vec<_>>())
        };
        let mut spots: Vec<Spot> = quartz.base_ids().collect::<Vec<_>>().par_iter().flat_map_iter(of_region).collect();
        let rulings = &stage.rulings;
        for ruling in rulings.iter().filter(|ruling| ruling.removes) {
            spots
                .retain(|spot| spot.tag != ruling.tag || spot.place.feet.distance(ruling.place.feet) > ruling.radius_m);
        }
        let added = rulings.iter().filter(|ruling| !ruling.removes && ruling.tag < Tag::Friendly);
        spots.extend(added.map(|ruling| Spot { place: ruling.place, tag: ruling.tag, score: 1.0 }));
        Self { spots }
    }

    /// For each base region, whose it is as far as a team knows: the side with somebody in it, or else beside it.
    /// The enemy wins a tie, and the map's entities overrule all.
    pub fn zones(stage: &Stage, team: &str, friends: &[DVec3], enemies: &[DVec3]) -> Vec<Option<Tag>> {
        let quartz = &stage.ground().quartz;
        let mut zones = vec![None; quartz.base_ids().len()];
        let sides = [(friends, Tag::Friendly), (enemies, Tag::Enemy)].into_iter().flat_map(|(known, tag)| {
            known.iter().filter_map(move |&feet| Some((quartz.base_region(stage.snap(feet)?.area), tag)))
        });
        let beside = sides.clone().flat_map(|(region, tag)| quartz.beside(region).map(move |other| (other, tag)));
        beside.chain(sides).for_each(|(region, tag)| zones[region.index()] = Some(tag));
        for ruling in stage.rulings.iter().filter(|ruling| ruling.tag >= Tag::Friendly && ruling.is_for(team)) {
            let (nav, centre) = (&stage.nav, ruling.place.feet);
            let range_m = |&id: &_| nav.nearest_on(id, centre).feet.distance(centre);
            for area in nav.ground_near(centre, ruling.radius_m).filter(|id| range_m(id) <= ruling.radius_m + 1e-6) {
                let zone = &mut zones[quartz.base_region(area).index()];
                *zone = if ruling.removes { zone.filter(|&tag| tag != ruling.tag) } else { Some(ruling.tag) };
            }
        }
        zones
    }
}
