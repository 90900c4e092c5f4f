//! A route told in words, by its regions and landmarks.

use defilade_formats::document::point_text;
use defilade_nav::collision::nearest_on_segment;
use defilade_nav::mesh::{Action, Indoors, Place};
use defilade_nav::path::Route;
use defilade_nav::quartz::GraphNodeKind;
use glam::DVec3;

use super::{Stage, Tag};

const SAMPLE_M: f64 = 0.5;
/// One step of the telling strays no further than this from a straight line.
const STRAIGHT_M: f64 = 2.5;
const AT_LANDMARK_M: f64 = 2.0;
const NEAR_NAME_M: f64 = 6.0;

#[derive(Clone, Copy)]
struct Sample {
    place: Place,
    along_m: f64,
    /// How it is reached from the one before.
    action: Action,
}

fn samples(stage: &Stage, route: &Route) -> Vec<Sample> {
    let (mut samples, mut passed_m) = (Vec::new(), 0.0);
    let mut add =
        |feet, along_m, action| samples.extend(stage.snap(feet).map(|place| Sample { place, along_m, action }));
    route.points().take(1).for_each(|start| add(start, 0.0, Action::Walk));
    for (leg, (from, to, length_m)) in route.legs().zip(route.stretches()) {
        let count = if leg.action == Action::Walk { (length_m / SAMPLE_M).ceil().max(1.0) } else { 1.0 };
        for share in (1..=count as u32).map(|done| f64::from(done) / count) {
            add(from.lerp(to, share), passed_m + length_m * share, leg.action);
        }
        passed_m += length_m;
    }
    samples
}

fn compass(way: DVec3) -> &'static str {
    const POINTS: [&str; 8] =
        ["east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east"];
    POINTS[(way.truncate().to_angle() / std::f64::consts::FRAC_PI_4).round().rem_euclid(8.0) as usize]
}

fn zone_text(zone: Option<Indoors>) -> String {
    zone.map_or("outdoors".to_owned(), |it| format!("on storey {} of building {}", it.storey, it.building))
}

/// What a place is known by: its landmark, its point, and any name of the map's that is near.
fn place_text(stage: &Stage, place: Place) -> String {
    let (visibility_graph, range_m) = (stage.visibility_graph(), |point: DVec3| point.distance(place.feet));
    let near = stage
        .nav
        .ground_near(place.feet, AT_LANDMARK_M)
        .flat_map(|area| visibility_graph.on(area))
        .map(|it| visibility_graph.point(it));
    let kinds: Vec<_> =
        near.filter(|point| range_m(point.place.feet) < AT_LANDMARK_M).map(|point| point.kind).collect();
    let names = [
        (GraphNodeKind::Doorway, "the doorway at "),
        (GraphNodeKind::Window, "the window at "),
        (GraphNodeKind::Junction, "the junction at "),
        (GraphNodeKind::Corner, "the corner at "),
    ];
    let landmark = names.iter().find(|(kind, _)| kinds.contains(kind)).map_or("", |(_, name)| name);
    let named = stage.level.entities.iter().filter_map(|it| Some((range_m(it.origin), it.targetname.as_deref()?)));
    let name = named.filter(|(range_m, _)| *range_m < NEAR_NAME_M).min_by(|a, b| a.0.total_cmp(&b.0));
    let name =
        name.map(|(_, name)| format!(", near `{}`", defilade_formats::error::printable(name))).unwrap_or_default();
    format!("{landmark}{}{name}", rounded(place))
}

fn regions_text(stage: &Stage, samples: &[Sample]) -> String {
    let (quartz, mut regions) = (&stage.ground().quartz, Vec::new());
    for region in samples.iter().map(|sample| quartz.base_region(sample.place.area)) {
        regions.extend(Some(region).filter(|region| !regions.contains(region)));
    }
    let mut ambushes = stage.tags().spots.iter().filter(|spot| spot.tag == Tag::Ambush);
    let ambush = ambushes.find(|spot| regions.contains(&quartz.base_region(spot.place.area)));
    let warning = ambush.map(|spot| format!(", past an ambush point at {},", rounded(spot.place))).unwrap_or_default();
    match regions[..] {
        [] => warning,
        [only] => format!("through region {}{warning}", only.0),
        [first, .., last] => format!("from region {} into region {}{warning}", first.0, last.0),
    }
}

fn rounded(place: Place) -> String {
    point_text((place.feet * 10.0).round() / 10.0)
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Walk | Action::Crouch | Action::Door => "Go",
        Action::Jump => "Climb up",
        Action::Fall => "Drop down",
        Action::Leap => "Leap",
        Action::Ladder => "Take the ladder",
        Action::Lift => "Take the lift",
        Action::Teleport => "Take the teleporter",
        Action::Pad => "Take the jump pad",
        Action::Swim => "Swim",
        Action::Break => "Break through",
        Action::Link => "Cross",
    }
}

/// The sample at which the step that starts with the first ends.
fn step_end(stage: &Stage, samples: &[Sample]) -> usize {
    let (zone, point) =
        (|at: usize| stage.buildings().indoors(samples[at].place.area), |at: usize| samples[at].place.feet.truncate());
    for last in 2..samples.len() {
        if samples[1].action != Action::Walk || samples[last].action != Action::Walk || zone(last - 1) != zone(0) {
            return last - 1;
        }
        let off_m = |at: usize| nearest_on_segment(point(0), point(last), point(at)).distance(point(at));
        if let Some(turn) = (1..last).max_by_key(|&at| off_m(at).to_bits()).filter(|&turn| off_m(turn) > STRAIGHT_M) {
            return turn;
        }
    }
    samples.len() - 1
}

/// A sentence for each stretch that is about straight and keeps to one storey, and for each jump, ladder and the like.
pub fn words(stage: &Stage, route: &Route) -> Vec<String> {
    let (samples, zone) = (samples(stage, route), |sample: &Sample| stage.buildings().indoors(sample.place.area));
    let Some(start) = samples.first() else { return Vec::new() };
    let mut words = vec![format!("Start {}, at {}.", zone_text(zone(start)), place_text(stage, start.place))];
    let mut rest = &samples[..];
    while let [from, next, ..] = rest {
        let last = step_end(stage, rest);
        let (to, length_m) = (&rest[last], rest[last].along_m - from.along_m);
        let arrival =
            if zone(to) == zone(from) { String::new() } else { format!(" You are now {}.", zone_text(zone(to))) };
        let mut sentence = verb(next.action).to_owned();
        if next.action == Action::Walk {
            let (way, regions) = (compass(to.place.feet - from.place.feet), regions_text(stage, &rest[..last]));
            sentence += &format!(" {:.0} m {way} {regions}", length_m.max(1.0));
        }
        if next.action != Action::Walk || length_m >= 1.0 || !arrival.is_empty() {
            words.push(format!("{sentence} to {}.{arrival}", place_text(stage, to.place)));
        }
        rest = &rest[last..];
    }
    words
}
