//! Which room to breach, and where in it the enemy is likely to be.

use std::collections::BTreeSet;

use defilade_nav::agent::body;
use glam::DVec3;

use super::entry::{Phase, RoomEntry, party};
use crate::ai::squad::Directive;
use crate::ai::{Foe, Knowledge};
use crate::planning::{Doorway, Room};

/// A larger room is too much for one grenade, and is searched as open ground is.
const MAX_ROOM_M2: f32 = 60.0;
/// A hall with more doors is the way to the rooms, and not a room to storm.
const MAX_DOORWAYS: usize = 3;
/// It deals with a room before it passes this near its door, at any of the next few points of its route.
const PASSING_M: f64 = 2.2;
const POINTS_AHEAD: usize = 4;
/// It goes this far out of its way to a window, and this far to a room with a known enemy or to join friends.
const WINDOW_M: f64 = 10.0;
pub const NEARBY_M: f64 = 16.0;
/// It joins friends who have no stun grenade only from this near, since they need less help.
const JOINING_M: f64 = 7.0;
const MAX_PARTY: usize = 4;

pub fn room_at(feet: DVec3, knowledge: &Knowledge) -> Option<u32> {
    knowledge.stage().buildings().room(knowledge.stage().snap(feet)?.area)
}

/// The point from which a blast would reach most of the belief in a room, if the room holds enough to be worth one.
fn likeliest_point(room: &Room, knowledge: &Knowledge) -> Option<DVec3> {
    const BLAST_M: f64 = 5.0;
    const MIN_UNSEARCHED: f32 = 0.03;
    const MIN_BELIEF: f64 = 0.04;
    let (map, graph) = (knowledge.occupancy()?, knowledge.stage().tactical_graph());
    let left = || room.cells.iter().copied().filter(|&cell| map.is_unsearched(cell));
    let left_m2: f32 = left().map(|cell| graph.cell(cell).area_m2).sum();
    let is_ordered = knowledge.directive.clears();
    let is_likely = is_ordered || left().map(|cell| map.share(cell)).sum::<f64>() > MIN_BELIEF;
    (is_likely && left_m2 > MIN_UNSEARCHED * room.area_m2).then_some(())?;
    let feet = |cell: u32| graph.cell(cell).place.feet;
    let reached = |from: DVec3| -> f64 {
        left().map(|cell| map.share(cell) * (1.0 - feet(cell).distance(from) / BLAST_M).max(0.0)).sum()
    };
    left().map(feet).max_by_key(|&from| reached(from).to_bits())
}

/// Where in a room an enemy is most likely to be, unless its team has thrown a grenade in since it last had news.
/// One that went in by the window does not count for those who come to the door.
pub fn suspect(number: u32, knowledge: &Knowledge) -> Option<DVec3> {
    let own = knowledge.net.breaches.iter().filter(|(team, _)| *team == knowledge.mind.body.team).map(|(_, it)| it);
    let bursts = own.filter(|it| it.room == number && (!it.is_by_window || knowledge.is_outdoors()));
    let burst_tick = bursts.map(|it| it.tick).max();
    let mut known = knowledge.enemies().filter(|foe| !foe.is_lost && burst_tick.is_none_or(|tick| foe.tick > tick));
    match known.find(|foe| room_at(foe.feet, knowledge) == Some(number)) {
        Some(foe) => Some(foe.feet),
        None if burst_tick.is_some() => None,
        None => likeliest_point(knowledge.stage().tactical_graph().room(number)?, knowledge),
    }
}

/// Of the unsearched points of a room that are in view, the one that is nearest to a point.
pub fn unsearched_nearest(number: u32, point: DVec3, knowledge: &Knowledge) -> Option<DVec3> {
    let (map, graph) = (knowledge.occupancy()?, knowledge.stage().tactical_graph());
    let left = graph.room(number)?.cells.iter().filter(|&&cell| map.is_unsearched(cell));
    let points = left.map(|&cell| graph.cell(cell).place.feet + DVec3::Z);
    let in_view = points.filter(|&chest| knowledge.has_line_of_sight(knowledge.mind.body.eye(), chest));
    in_view.min_by_key(|chest| chest.distance(point).to_bits())
}

/// A room, if it is of a size to storm and is not the one that the soldier is in.
fn stormable<'a>(number: u32, knowledge: &Knowledge<'a>) -> Option<&'a Room> {
    let is_own = knowledge.stage().buildings().room(knowledge.here.area) == Some(number);
    let room = knowledge.stage().tactical_graph().room(number)?;
    (!is_own && room.area_m2 < MAX_ROOM_M2 && room.doorways.len() <= MAX_DOORWAYS).then_some(room)
}

/// The suspect rooms that have one of their `openings` within a range of a point, the nearest first.
fn suspects_near<'a>(
    feet: DVec3,
    range_m: f64,
    knowledge: &Knowledge<'a>,
    openings: impl Fn(&'a Room) -> &'a [Doorway],
) -> Vec<u32> {
    let (stage, graph) = (knowledge.stage(), knowledge.stage().tactical_graph());
    let rooms: BTreeSet<u32> =
        graph.around(feet, range_m).filter_map(|cell| stage.buildings().room(graph.cell(cell).place.area)).collect();
    let nearness = |number: u32| {
        let room = stormable(number, knowledge).filter(|_| suspect(number, knowledge).is_some())?;
        let ranges_m = openings(room).iter().map(|it| it.outside.feet.distance(feet));
        Some((ranges_m.filter(|&it| it < range_m).map(f64::to_bits).min()?, number))
    };
    let near: BTreeSet<(u64, u32)> = rooms.into_iter().filter_map(nearness).collect();
    near.into_iter().map(|(_, number)| number).collect()
}

/// Whether one at `feet` could join friends at a doorway at once. Behind a wall it may be near, and have far to go.
pub fn is_at_hand(feet: DVec3, doorway: Doorway, knowledge: &Knowledge) -> bool {
    let door = doorway.outside.feet;
    feet.distance(door) < JOINING_M && knowledge.has_line_of_sight(body::eye(feet), body::eye(door))
}

/// The room to breach now, and why.
pub fn choose(knowledge: &Knowledge) -> Option<(u32, &'static str)> {
    if let Directive::Enter(point, _) = knowledge.directive {
        let is_due = |&number: &u32| {
            let is_inside = knowledge.stage().buildings().room(knowledge.here.area) == Some(number);
            !is_inside && suspect(number, knowledge).is_some()
        };
        return Some((room_at(point, knowledge).filter(is_due)?, "it is ordered to"));
    }
    let is_open = |entry: &RoomEntry| {
        matches!(entry.phase, Phase::Gathering | Phase::Ready(_))
            && !entry.doorway.is_window
            && (entry.is_rush && knowledge.mind.range_m(entry.doorway.outside.feet) < NEARBY_M
                || is_at_hand(knowledge.here.feet, entry.doorway, knowledge))
            && stormable(entry.room, knowledge).is_some()
            && party(entry.room, knowledge).count() < MAX_PARTY
    };
    if let Some(entry) = knowledge.mates().filter_map(|mate| mate.entry).find(is_open) {
        return Some((entry.room, "a friend is about to enter a room"));
    }
    let is_holed_up = |foe: &&Foe| !foe.is_lost && knowledge.mind.range_m(foe.feet) < NEARBY_M;
    let known = knowledge.quarry().filter(is_holed_up).and_then(|foe| room_at(foe.feet, knowledge));
    let known = known.filter(|&it| stormable(it, knowledge).is_some() && suspect(it, knowledge).is_some());
    let is_on_its_way = matches!(knowledge.current_tactic, Some("search" | "clear" | "assault" | "march" | "cover"));
    // A window is safer than a door, since one who waits in a room faces the door.
    let by_window = (is_on_its_way && knowledge.is_outdoors())
        .then(|| suspects_near(knowledge.here.feet, WINDOW_M, knowledge, |room| room.windows(knowledge.stage())));
    let ahead = knowledge.path_ahead.iter().take(if is_on_its_way { POINTS_AHEAD } else { 0 });
    let passed = ahead.flat_map(|&feet| suspects_near(feet, PASSING_M, knowledge, |room| &room.doorways));
    let is_in_hand = |number: u32| {
        party(number, knowledge).next().is_some()
            || knowledge.mates().any(|mate| room_at(mate.feet, knowledge) == Some(number))
    };
    let number = known.into_iter().chain(by_window.into_iter().flatten()).chain(passed).find(|&it| !is_in_hand(it))?;
    Some((number, "an enemy may be in the next room"))
}
