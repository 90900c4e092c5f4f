//! Where a guard waits before any enemy is known: at a window or other tagged place that overlooks the way in.

use defilade_nav::agent::body;
use defilade_nav::agent::stance::Posture;
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};

use super::preferences::PREFERENCE_WEIGHT;
use crate::ai::Knowledge;
use crate::planning::{CellSet, Positions, Tag};

const MAX_TRIED: usize = 12;
/// A view of this much ground ahead is as good as any.
const WIDE_M2: f64 = 250.0;

/// The ground in view of a place that lies the way that the guard was set to face.
#[derive(Clone, Copy)]
struct View {
    place: Place,
    area_m2: f64,
    /// At the height of the eyes.
    middle: DVec3,
}

impl From<View> for Place {
    fn from(view: View) -> Self {
        view.place
    }
}

impl View {
    fn ahead(place: Place, knowledge: &Knowledge) -> Self {
        let (stage, ahead) = (knowledge.stage(), DVec2::from_angle(knowledge.brief.home.1));
        let cells = stage.seen_from(place, Posture::Stand).into_iter().flat_map(CellSet::iter);
        let cells = cells.map(|cell| stage.tactical_graph().cell(cell));
        let in_front =
            cells.filter(|cell| (cell.place.feet - place.feet).truncate().normalize_or_zero().dot(ahead) > 0.3);
        let (area_m2, moment) = in_front.fold((0.0, DVec3::ZERO), |(area_m2, moment), cell| {
            (area_m2 + f64::from(cell.area_m2), moment + cell.place.feet * f64::from(cell.area_m2))
        });
        Self { place, area_m2, middle: body::eye(moment / area_m2.max(1e-6)) }
    }
}

/// The place, and the point to watch from it. `None` where no tagged place is better than the one it was given.
pub fn choose(knowledge: &Knowledge) -> Option<(Place, DVec3)> {
    let (stage, home) = (knowledge.stage(), knowledge.brief.home.0);
    let indoors = |place: Place| stage.building_of(place.area);
    if indoors(home).is_none() && stage.rulings.is_empty() {
        return None;
    }
    let mut spots: Vec<Place> = stage.tags().spots.iter().map(|spot| spot.place).collect();
    let best_tag = |place: Place| {
        [Tag::Cover, Tag::Sniping, Tag::Ambush]
            .map(|tag| knowledge.preference(tag, place.feet))
            .into_iter()
            .sum::<f64>()
            - 1.0
    };
    // One who was put outdoors keeps its place, unless the mapper has marked a better one.
    spots.retain(|&place| {
        knowledge.is_within_leash(place.feet)
            && (indoors(home).is_some() && indoors(place) == indoors(home) || best_tag(place) > 0.9)
    });
    spots.sort_by_key(|place| (best_tag(*place) < 0.9, place.feet.distance(home.feet).to_bits()));
    let places = spots.into_iter().take(MAX_TRIED).filter(|place| stage.nav.are_joined(home.area, place.area));
    let places: Vec<Place> = places.filter(|place| knowledge.room_m(place.feet) > 1.5).collect();
    if places.is_empty() {
        return None;
    }
    let views = places.into_iter().chain([home]).map(|place| View::ahead(place, knowledge));
    let posts = Positions::among(views)
        .keep("has a view", |view| view.area_m2 > 0.0)
        .score("overlooks the way in", 4.0, |view| view.area_m2 / WIDE_M2)
        .score("apart from friends", 1.0, |view| knowledge.room_m(view.place.feet) / 5.0)
        .score("near", 1.0, |view| 1.0 / (1.0 + view.place.feet.distance(home.feet) / 4.0))
        .score("tagged", PREFERENCE_WEIGHT, |view| best_tag(view.place));
    knowledge.show(&posts);
    let (view, _) = posts.best().filter(|(view, _)| view.place != home)?;
    Some((view.place, view.middle))
}
