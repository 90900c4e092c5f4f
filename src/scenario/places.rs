//! A scenario's `[places]`, which each match draws anew.

use std::ops::RangeInclusive;

use defilade_formats::Result;
use defilade_formats::document::{Key, Located, Origin, Point, Points, is_same_name};
use defilade_nav::agent::body::eye;
use defilade_nav::mesh::Place;
use glam::DVec3;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::arena::Arena;
use super::spec::{GroupSpec, List, PlaceSpec, ScenarioSpec, is_random};

const MAX_NAMES: usize = 64;
const MAX_COUNT: u32 = 256;
const MAX_M: f64 = 10_000.0;
/// How many places are tried for each that is needed, and for how many of them a walk is measured.
const MAX_TRIES: usize = 1000;
const MAX_WALKS: usize = 8;
/// Those of one name are at least this far apart.
const APART_M: f64 = 1.5;
/// A walk is seldom more than twice as long as the straight line, so nearer places are not worth a search.
const MIN_DIRECTNESS: f64 = 0.5;
/// A place overlooks a walk if it sees this many of the points, 2 m apart, of its middle half from such a range, and
/// is this far from all of it.
const OVERLOOKED_POINTS: usize = 3;
const OVERLOOKING_M: RangeInclusive<f64> = 12.0..=40.0;
const OFF_THE_WALK_M: f64 = 5.0;

/// A [`PlaceSpec`] that has been checked. Each number is the index of an earlier rule.
#[derive(Debug)]
pub struct PlaceRule {
    pub origin: Origin,
    count: u32,
    is_indoors: Option<bool>,
    building_of: Option<usize>,
    from: Option<usize>,
    distance_m: Option<RangeInclusive<f64>>,
    walk_m: Option<RangeInclusive<f64>>,
    in_view_of: Vec<usize>,
    hidden_from: Vec<usize>,
    overlooks: Vec<usize>,
}

/// What one match has drawn. A recording holds it, so that it needs only the one map.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draw {
    pub places: Vec<(String, Vec<DVec3>)>,
    /// For the items that are scattered with no seed of their own.
    pub item_seed: u32,
}

fn read_range(key: &List<f64>) -> Result<Option<RangeInclusive<f64>>> {
    key.read(|numbers, origin| match &numbers[..] {
        [least, most] => {
            let least = origin.within(least.value, 0.0..=MAX_M)?;
            Ok(least..=origin.within(most.value, least..=MAX_M)?)
        }
        _ => Err(origin.error("must be the least and the most, as in [10, 30]")),
    })
}

impl PlaceRule {
    pub fn read_all(specs: &[Located<PlaceSpec>]) -> Result<Vec<Self>> {
        if let Some(extra) = specs.get(MAX_NAMES) {
            return Err(extra.error(format!("is past the limit of {MAX_NAMES} places")));
        }
        let names: Vec<(&str, usize)> = specs.iter().map(|spec| spec.origin.key.as_str()).zip(0..).collect();
        specs.iter().enumerate().map(|(index, spec)| Self::read(spec, &names[..index])).collect()
    }

    fn read(Located { value: spec, origin }: &Located<PlaceSpec>, earlier: &[(&str, usize)]) -> Result<Self> {
        const WHAT: &str = "earlier place";
        let each = |key: &List<String>| -> Result<Vec<usize>> {
            key.items().iter().map(|name| name.origin.choice(&name.value, WHAT, earlier)).collect()
        };
        match spec.distance_m.given().or(spec.walk_m.given()) {
            Some(_) => _ = spec.from.require()?,
            None => spec.from.refuse("has no effect without `distance_m` or `walk_m`")?,
        }
        if spec.overlooks.get().is_some_and(|ends| ends.len() != 2) {
            return Err(spec.overlooks.error("must be the two ends of a walk"));
        }
        Ok(Self {
            origin: origin.clone(),
            count: spec.count.within(1..=MAX_COUNT)?.unwrap_or(1),
            is_indoors: spec.indoors.value,
            building_of: spec.building_of.choice(WHAT, earlier)?,
            from: spec.from.choice(WHAT, earlier)?,
            distance_m: read_range(&spec.distance_m)?,
            walk_m: read_range(&spec.walk_m)?,
            in_view_of: each(&spec.in_view_of)?,
            hidden_from: each(&spec.hidden_from)?,
            overlooks: each(&spec.overlooks)?,
        })
    }

    /// All but the length of the walk, with the cheapest tests first. `walk` is the one that it has to overlook.
    fn allows(&self, place: Place, earlier: &[Vec<Place>], walk: &[DVec3], Arena { stage, .. }: &Arena) -> bool {
        let is_in_range = |from: usize| {
            let distance_m = earlier[from][0].feet.distance(place.feet);
            let may_be_walked =
                |it: &RangeInclusive<f64>| (MIN_DIRECTNESS * it.start()..=*it.end()).contains(&distance_m);
            self.distance_m.iter().all(|it| it.contains(&distance_m)) && self.walk_m.iter().all(may_be_walked)
        };
        let building = |place: Place| stage.building_of(place.area.whole());
        let sees = |point: DVec3| stage.has_line_of_sight(eye(place.feet), point);
        let all_of = |rules: &[usize], holds: &dyn Fn(DVec3) -> bool| {
            rules.iter().flat_map(|&rule| &earlier[rule]).all(|other| holds(other.feet))
        };
        let overlooks = || {
            let middle = walk[walk.len() / 4..3 * walk.len() / 4].iter();
            let seen = middle.filter(|&&it| OVERLOOKING_M.contains(&place.feet.distance(it)) && sees(it + DVec3::Z));
            walk.iter().all(|it| it.distance(place.feet) > OFF_THE_WALK_M)
                && seen.take(OVERLOOKED_POINTS).count() == OVERLOOKED_POINTS
        };
        self.from.is_none_or(is_in_range)
            && self.is_indoors.is_none_or(|is_indoors| building(place).is_some() == is_indoors)
            && self
                .building_of
                .is_none_or(|it| building(place).is_some() && building(place) == building(earlier[it][0]))
            && all_of(&self.hidden_from, &|feet| !sees(eye(feet)))
            && all_of(&self.in_view_of, &|feet| {
                let (from, delta) = (eye(feet), place.feet + DVec3::Z - eye(feet));
                // The level has its doors open, but a match begins with them shut.
                sees(from)
                    && stage.has_line_of_sight(from, from + delta)
                    && stage.level.movers.iter().all(|it| it.bounds.swept(it.travel).clip(from, delta).is_none())
            })
            && (self.overlooks.is_empty() || overlooks())
    }

    /// `None` if the earlier places leave it none that is soon found.
    pub fn draw(&self, earlier: &[Vec<Place>], arena: &Arena, rng: &mut impl Rng) -> Option<Vec<Place>> {
        let nav = &arena.stage.pedestrian_mesh().nav;
        let walk = match self.overlooks[..] {
            [from, to] => nav.shortest_route(earlier[from][0], earlier[to][0])?.samples(2.0).collect(),
            _ => Vec::new(),
        };
        let is_walked = |place: &Place| {
            self.from.zip(self.walk_m.as_ref()).is_none_or(|(from, lengths_m)| {
                nav.shortest_route(earlier[from][0], *place).is_some_and(|route| lengths_m.contains(&route.length_m()))
            })
        };
        let mut places = Vec::<Place>::new();
        for _ in 0..self.count {
            let is_allowed = |place: &Place| {
                self.allows(*place, earlier, &walk, arena)
                    && places.iter().all(|other| other.feet.distance(place.feet) >= APART_M)
            };
            let tried = (0..MAX_TRIES).map(|_| arena.ground.draw(rng));
            let place = tried.filter(is_allowed).take(MAX_WALKS).find(is_walked)?;
            places.push(place);
        }
        Some(places)
    }
}

impl Draw {
    fn named(&self, point: &Point) -> Option<&[DVec3]> {
        let Point::Named(name) = point else { return None };
        self.places.iter().find(|(known, _)| is_same_name(known, name)).map(|(_, places)| &places[..])
    }

    fn settle_one(&self, key: &mut Key<Point>) -> Result<()> {
        match key.get().and_then(|point| self.named(point)) {
            Some(&[feet]) => key.value = Some(feet.into()),
            Some(_) => return Err(key.error("must be one point, but names a place that has a `count`")),
            None => {}
        }
        Ok(())
    }

    fn settle_each(&self, key: &mut Key<Points>) {
        let Some(Points(points)) = &mut key.value else { return };
        for Located { value, origin } in std::mem::take(points) {
            match self.named(&value) {
                Some(all) => {
                    points.extend(all.iter().map(|&feet| Located { value: feet.into(), origin: origin.clone() }))
                }
                None => points.push(Located { value, origin }),
            }
        }
    }

    fn settle_group(&self, group: &mut GroupSpec) -> Result<()> {
        [&mut group.spawn, &mut group.route, &mut group.path].into_iter().for_each(|key| self.settle_each(key));
        self.settle_one(&mut group.faces)?;
        each(&mut group.objectives).try_for_each(|objective| self.settle_one(&mut objective.at))?;
        each(&mut group.members).try_for_each(|member| self.settle_group(member))
    }

    /// The scenario of this match, with a point in place of each name of a place.
    pub fn settle(&self, mut spec: ScenarioSpec) -> Result<ScenarioSpec> {
        (spec.maps.value, spec.places.value) = (None, None);
        spec.teams_mut().iter_mut().try_for_each(|team| self.settle_group(&mut team.value))?;
        for item in each(&mut spec.items) {
            if item.at.get().is_some_and(is_random) {
                item.seed.value.get_or_insert(self.item_seed);
            }
            self.settle_each(&mut item.at);
        }
        each(&mut spec.crowds).flat_map(|it| [&mut it.near, &mut it.to]).try_for_each(|key| self.settle_one(key))?;
        each(&mut spec.obstacles).for_each(|obstacle| self.settle_each(&mut obstacle.at));
        each(&mut spec.props).for_each(|prop| self.settle_each(&mut prop.at));
        Ok(spec)
    }
}

fn each<T>(list: &mut List<T>) -> impl Iterator<Item = &mut T> {
    list.value.iter_mut().flatten().map(|item| &mut item.value)
}
