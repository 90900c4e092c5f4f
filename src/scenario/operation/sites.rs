//! The places of a town that an operation can use: its streets, its houses' rooms, and the posts that its tags mark.

use std::collections::BTreeMap;
use std::ops::Range;

use defilade_nav::mesh::Place;
use glam::DVec3;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};

use crate::planning::{Stage, Tag};

/// A smaller cell is a scrap beside furniture.
const ROOMY_M2: f32 = 1.5;
/// A search for the last defender of a tall block is no fun.
const TOP_STOREY: u32 = 1;
const MIN_ROOMS: usize = 4;

/// A place to stand, and a point to face.
pub type Post = (DVec3, DVec3);

pub struct House {
    /// Such as "school".
    pub kind: String,
    pub entrance: DVec3,
    /// The roomy places of each room of its lowest storeys.
    rooms: BTreeMap<u32, Vec<Place>>,
}

pub struct Sites<'a> {
    stage: &'a Stage,
    /// Roomy places at street level.
    streets: Vec<DVec3>,
    pub houses: Vec<House>,
}

impl<'a> Sites<'a> {
    /// Those that can be reached from `start`.
    pub fn of(stage: &'a Stage, start: Place) -> Self {
        let (graph, buildings) = (stage.tactical_graph(), stage.buildings());
        let (mut streets, mut rooms) = (Vec::new(), BTreeMap::<u32, BTreeMap<u32, Vec<Place>>>::new());
        let cells =
            graph.cells().iter().filter(|it| it.area_m2 > ROOMY_M2 && stage.nav.are_joined(start.area, it.place.area));
        for place in cells.map(|cell| cell.place) {
            let is_above = |below: u32| graph.cell(below).place.feet.z < place.feet.z - 2.0;
            match buildings.indoors(place.area).zip(buildings.room(place.area)) {
                Some((indoors, room)) if indoors.storey <= TOP_STOREY => {
                    rooms.entry(indoors.building).or_default().entry(room).or_default().push(place);
                }
                None if !graph.around(place.feet, 1.0).any(is_above) => streets.push(place.feet),
                _ => {}
            }
        }
        let entrances = stage.level.entities.iter().filter(|entity| entity.classname == "info_building");
        let houses = entrances.filter_map(|entity| {
            let entrance = stage.snap(entity.origin)?;
            let rooms = rooms.remove(&stage.building_of(entrance.area)?).filter(|rooms| rooms.len() >= MIN_ROOMS)?;
            Some(House { kind: entity.get("kind")?.to_owned(), entrance: entrance.feet, rooms })
        });
        Self { stage, houses: houses.collect(), streets }
    }

    /// The best of a few places in the street by `merit`, from those whose distance from a point is nearest to a range.
    pub fn street(&self, from: DVec3, range_m: Range<f64>, rng: &mut impl Rng, merit: impl Fn(DVec3) -> f64) -> DVec3 {
        const TRIED: usize = 24;
        let mut places = self.streets.clone();
        places.shuffle(rng);
        places.sort_by_key(|&feet| misfit_m(feet, from, &range_m).to_bits());
        places.into_iter().take(TRIED).max_by(|&a, &b| merit(a).total_cmp(&merit(b))).unwrap_or(from)
    }

    /// The share of the ground about a place that is open street.
    pub fn openness(&self, centre: DVec3) -> f64 {
        const AROUND_M: f64 = 10.0;
        const FULL: f64 = 78.0;
        self.streets.iter().filter(|feet| feet.distance(centre) < AROUND_M).count() as f64 / FULL
    }

    pub fn is_in_view(&self, a: DVec3, b: DVec3) -> bool {
        self.stage.has_line_of_sight(self.stage.eye_at(a), self.stage.eye_at(b))
    }

    /// One in each of some rooms, facing its door: at a tagged place such as a window, if the room has one.
    pub fn posts_in(&self, house: &House, count: usize, rng: &mut impl Rng) -> Vec<Post> {
        let (stage, mut rooms) = (self.stage, Vec::from_iter(&house.rooms));
        rooms.shuffle(rng);
        let post = |(&room, places): (&u32, &Vec<Place>)| {
            let mut spots = stage.tags().spots.iter().map(|spot| spot.place);
            let tagged = spots.find(|place| stage.buildings().room(place.area) == Some(room));
            let is_usable = |place: &Place| stage.nav.are_joined(places[0].area, place.area);
            let place = tagged.filter(is_usable).filter(|_| rng.random_bool(0.7)).or(places.choose(rng).copied())?;
            let door = stage.tactical_graph().room(room).and_then(|room| room.doorways.first());
            Some((place.feet, door.map_or(house.entrance, |door| door.inside.feet)))
        };
        rooms.into_iter().take(count).filter_map(post).collect()
    }

    /// Outdoors near a point and apart, facing another: at the places tagged as cover or for an ambush, while they last.
    pub fn posts_about(&self, centre: DVec3, faced: DVec3, count: usize, rng: &mut impl Rng) -> Vec<Post> {
        const AROUND_M: f64 = 11.0;
        const APART_M: f64 = 3.5;
        let spots = self.stage.tags().spots.iter().filter(|spot| spot.tag != Tag::Sniping);
        let is_in_street = |feet: &DVec3| self.streets.iter().any(|street| street.distance(*feet) < 1.5);
        let outdoors =
            spots.filter(|spot| self.stage.building_of(spot.place.area).is_none()).map(|spot| spot.place.feet);
        let mut near = [
            outdoors.filter(|feet| feet.distance(centre) < AROUND_M).filter(is_in_street).collect(),
            self.streets.clone(),
        ];
        near[1].retain(|feet| feet.distance(centre) < AROUND_M);
        near.iter_mut().for_each(|places: &mut Vec<DVec3>| places.shuffle(rng));
        let mut posts: Vec<Post> = Vec::new();
        for feet in near.concat() {
            let is_apart = posts.iter().all(|(other, _)| other.distance(feet) > APART_M);
            posts.extend((is_apart && posts.len() < count).then_some((feet, faced)));
        }
        posts
    }
}

/// How far a place's distance from a point lies outside a range.
pub fn misfit_m(feet: DVec3, from: DVec3, range_m: &Range<f64>) -> f64 {
    (feet.distance(from) - range_m.end).max(range_m.start - feet.distance(from)).max(0.0)
}
