//! Entering a room that may hold an enemy: gather beside its doors, throw a grenade, and go in to different sides.

mod entry;
mod target;

use defilade_nav::agent::body;
use defilade_nav::clock::ticks;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

pub use self::entry::{Breached, RoomEntry};
use self::entry::{Phase, party};
pub use self::target::room_at;
use self::target::{NEARBY_M, suspect};
use super::throw::{self, Kind, Throw};
use super::{Scheduling, Tactic};
use crate::ai::squad::{Directive, Resolve, Status};
use crate::ai::{Intent, Knowledge};
use crate::combat::perception::LOOK_EVERY_TICKS;
use crate::planning::Doorway;

/// It looks for a room to breach this often.
const LOOKING_TICKS: u64 = 3 * LOOK_EVERY_TICKS;
/// The first to be ready waits this long for the others, and nobody takes longer than the next over it all.
const WAIT_S: f64 = 5.0;
const LONGEST_S: f64 = 35.0;
/// After a rush they scan the room for at most this long.
const RUSH_S: f64 = 6.0;

/// An order to enter says whether to throw, and otherwise an order to hold fire forbids it.
fn may_throw(knowledge: &Knowledge) -> bool {
    if let Directive::Enter(_, with_grenade) = knowledge.directive { with_grenade } else { !knowledge.holds_fire() }
}

/// A stun grenade if it has one. It throws no other kind where a civilian or a captive may be.
fn grenade_for(doorway: Doorway, knowledge: &Knowledge) -> Option<Kind> {
    let may_kill = || knowledge.brief.allows("grenade") && !knowledge.may_hide_bystanders(doorway.inside);
    [Kind::Stun, Kind::Frag]
        .into_iter()
        .filter(|_| may_throw(knowledge))
        .find(|&kind| throw::in_kit(knowledge, kind).is_some() && (kind == Kind::Stun || may_kill()))
}

/// One who is hit as it waits by a door must move, even if it cannot see who fired.
fn is_fighting(knowledge: &Knowledge) -> bool {
    knowledge.is_shot_at() || knowledge.enemies().any(|foe| foe.is_in_view)
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let is_free = match knowledge.directive {
        Directive::Clear(_) | Directive::Enter(..) => true,
        Directive::Engage => knowledge.leash.is_none(),
        _ => false,
    };
    let is_calm = !is_fighting(knowledge) && knowledge.resolve >= Resolve::Steady;
    let is_ordered = matches!(knowledge.directive, Directive::Enter(..));
    let is_armed = throw::has_grenade(&knowledge.mind.body.kit) || knowledge.mates().any(|mate| mate.has_grenade);
    let is_due = knowledge.current_tactic.is_none() || knowledge.mind.clock.is_due(knowledge.id(), LOOKING_TICKS);
    let may_suspect = is_due && (knowledge.occupancy().is_some() || knowledge.quarry().is_some());
    (is_free && (is_armed || is_ordered) && is_calm && may_suspect && knowledge.can_fight()).then_some(())?;
    target::choose(knowledge).map(|(_, reason)| knowledge.because(0.63, reason))
}

#[derive(Debug, Clone, Serialize)]
struct Stack {
    entry: RoomEntry,
    throw: Option<Throw>,
    last_tick: u64,
}

impl Stack {
    /// At the doorway that is nearest by a way outside the room. One with friends at it counts as further off, so a room
    /// with a second way in is entered by both.
    fn begin(knowledge: &Knowledge) -> Option<Self> {
        const CROWDED_M: f64 = 7.0;
        let ((number, _), stage) = (target::choose(knowledge)?, knowledge.stage());
        let (room, joined) = (stage.tactical_graph().room(number)?, party(number, knowledge).next());
        let rank = |doorway: &Doorway| party(number, knowledge).filter(|(_, entry)| entry.doorway == *doorway).count();
        let has_stun = may_throw(knowledge) && throw::in_kit(knowledge, Kind::Stun).is_some();
        let ordered = if let Directive::Enter(point, _) = knowledge.directive { Some(point) } else { None };
        let is_by_window = ordered.is_none()
            && joined.is_none()
            && !has_stun
            && knowledge.is_outdoors()
            && !room.windows(stage).is_empty();
        let openings = match ordered {
            Some(point) => {
                std::slice::from_ref(room.doorways.iter().min_by_key(|it| it.inside.feet.distance(point).to_bits())?)
            }
            None if is_by_window => room.windows(stage),
            None => &room.doorways,
        };
        let ways = openings.iter().filter(|it| knowledge.mind.range_m(it.outside.feet) < 2.0 * NEARBY_M).filter_map(
            |doorway| {
                let before = stage.nav.slide(doorway.outside, -doorway.inward * 0.8, |_| true);
                let way: Vec<DVec3> = knowledge.way([knowledge.here, before], 3.0 * NEARBY_M, 1.0)?;
                let keeps_out = way
                    .iter()
                    .all(|&feet| room_at(feet, knowledge).is_none_or(|it| it != number && !doorway.is_window));
                let from = way.iter().rev().nth(2).copied().unwrap_or(knowledge.here.feet);
                let cost_m = way.len() as f64 + CROWDED_M * rank(doorway) as f64;
                (keeps_out && (way.len() as f64) < 2.5 * NEARBY_M).then_some((*doorway, from, cost_m))
            },
        );
        let (doorway, from, _) = ways.min_by(|a, b| a.2.total_cmp(&b.2))?;
        let side = doorway.inward.perp_dot((from - doorway.outside.feet).truncate()).signum();
        let has_grenade = grenade_for(doorway, knowledge).is_some();
        let is_rush = joined.map_or(has_stun, |(_, entry)| entry.is_rush);
        let is_free = |rank: &usize| party(number, knowledge).all(|(_, it)| it.doorway != doorway || it.rank != *rank);
        // The first place is left to one who has a grenade, and can come at once.
        let is_armed = |mate: &Status| {
            let is_free = mate.entry.is_none_or(|it| it.room == number);
            mate.has_grenade && is_free && target::is_at_hand(mate.feet, doorway, knowledge)
        };
        let first = usize::from(
            !is_rush
                && may_throw(knowledge)
                && !has_grenade
                && !doorway.is_window
                && knowledge.mates().any(is_armed)
                && !knowledge.may_hide_bystanders(doorway.inside),
        );
        let rank = (first..).find(is_free)?;
        let mut entry = RoomEntry { room: number, doorway, side, rank, phase: Phase::Gathering, has_grenade, is_rush };
        // In a corner there is a wall to wait by on one side only.
        if entry.shelter(knowledge).feet.distance(doorway.outside.feet) < 1.2 {
            entry.side = -side;
        }
        Some(Self { entry, throw: None, last_tick: knowledge.tick() + ticks(LONGEST_S) })
    }

    fn plan_throw(&self, knowledge: &Knowledge) -> Option<Throw> {
        let RoomEntry { room, doorway, .. } = self.entry;
        let (slot, arm) = throw::in_kit(knowledge, grenade_for(doorway, knowledge)?)?;
        let mark = suspect(room, knowledge)?;
        let radius_m = arm.weapon.grenade.map(|it| it.blast_radius_m.max(it.stun_radius_m))?;
        let friends = knowledge.mates().map(|mate| mate.feet);
        let spared: Vec<DVec3> = friends.chain([self.entry.shelter(knowledge).feet]).collect();
        Throw::through((slot, arm), doorway.outside.feet.midpoint(doorway.inside.feet), knowledge, |rest| {
            let is_safe = spared.iter().all(|&feet| throw::spares(rest, radius_m, feet, knowledge));
            if is_safe && room_at(rest, knowledge) == Some(room) { 0.4 * rest.distance(mark) } else { f64::MAX }
        })
    }

    /// The first with a grenade throws once the others are ready. If nobody can, they go in without.
    fn next_phase(&mut self, is_there: bool, knowledge: &Knowledge) -> Phase {
        let (tick, party) = (knowledge.tick(), party(self.entry.room, knowledge));
        let given = party.clone().find(|(_, entry)| matches!(entry.phase, Phase::Go(..))).map(|(_, entry)| entry.phase);
        match self.entry.phase {
            Phase::Gathering | Phase::Ready(_) if given.is_some() => given.unwrap_or(self.entry.phase),
            Phase::Gathering
                if is_there || self.entry.rank > 0 && knowledge.since_s(self.last_tick - ticks(LONGEST_S)) > WAIT_S =>
            {
                Phase::Ready(tick)
            }
            Phase::Ready(since_tick) if knowledge.is_looking() => {
                let is_late = knowledge.since_s(since_tick) > WAIT_S;
                let awaits = |(mate, entry): (&Status, RoomEntry)| {
                    let throws_first =
                        entry.has_grenade && entry.rank == 0 && (!self.is_thrower() || mate.id < knowledge.id());
                    let is_behind = entry.phase == Phase::Gathering
                        && (entry.rank == 0 && self.entry.rank > 0 || self.entry.is_rush && !is_late);
                    entry.phase == Phase::Throwing || is_behind || entry.phase != Phase::Gathering && throws_first
                };
                // Friends hear of the entry, and join it, within a second.
                if knowledge.since_s(since_tick) < if self.entry.rank == 0 { 0.3 } else { WAIT_S }
                    || party.clone().any(awaits)
                {
                    return self.entry.phase;
                }
                self.throw = self.is_thrower().then(|| self.plan_throw(knowledge)).flatten();
                if self.throw.is_some() { Phase::Throwing } else { Phase::Go(tick, false) }
            }
            phase => phase,
        }
    }

    fn is_thrower(&self) -> bool {
        self.entry.has_grenade && self.entry.rank == 0
    }

    fn throwing(&mut self, knowledge: &Knowledge) -> Intent {
        let throw = self.throw.as_mut();
        if let Some(intent) = throw.and_then(|throw| throw.act(knowledge)).filter(|it| it.throwing.is_some()) {
            return intent;
        }
        let is_thrown = self.throw.take().is_some_and(|throw| throw.is_thrown());
        let grenade = knowledge.mind.body.kit.held().and_then(|arm| arm.weapon.grenade).filter(|_| is_thrown);
        let fuse_s = grenade.map_or(0.0, |grenade| grenade.fuse_s);
        self.entry.phase = Phase::Go(knowledge.tick() + ticks(fuse_s), is_thrown);
        Intent::default()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        (knowledge.tick() < self.last_tick && !knowledge.is_cut_off).then_some(())?;
        let (entry, door) = (self.entry, body::eye(self.entry.doorway.outside.feet));
        let post = match (self.is_thrower(), entry.doorway.is_window) {
            (true, true) => entry.outside(0.6, 1.3, knowledge),
            (true, false) => entry.outside(1.0, 1.6, knowledge),
            (false, _) => entry.shelter(knowledge),
        };
        let is_at = |place: Place| knowledge.mind.range_m(place.feet) < if entry.rank == 0 { 0.15 } else { 0.8 };
        self.entry.phase = self.next_phase(is_at(post), knowledge);
        match self.entry.phase {
            Phase::Throwing => Some(self.throwing(knowledge)),
            _ if is_fighting(knowledge) => None,
            Phase::Gathering => Some(Intent {
                sneaks: true,
                opens_corners: true,
                stays_back: entry.rank > 0,
                halts_to_fire: true,
                ..Intent::going(post)
            }),
            Phase::Ready(_) => Some(Intent::default().watching(door)),
            Phase::Go(tick, is_thrown) if knowledge.tick() <= tick + 1 => {
                let is_open = |rest| !throw::spares(rest, f64::MAX, knowledge.here.feet, knowledge);
                // Memory tracks only grenades that wound, so the thrower of a stun grenade always takes cover.
                let has_thrown_stun = entry.is_rush && is_thrown && self.is_thrower();
                let hides = has_thrown_stun || knowledge.memory.grenades.points().any(is_open);
                let goal = hides.then(|| entry.shelter(knowledge));
                Some(Intent { goal, opens_corners: false, ..Intent::default().watching(door) })
            }
            // It crosses in front of a window, and so sees all of the room but the corners beside it.
            Phase::Go(..) if entry.doorway.is_window => {
                let across = entry.outside(0.3, -1.2, knowledge);
                let intent = Intent { opens_corners: true, halts_to_fire: true, ..Intent::going(across) };
                (knowledge.mind.range_m(across.feet) > 0.3).then_some(intent)
            }
            Phase::Go(tick, true) if entry.is_rush => {
                let (corner, sector) = entry.corner(knowledge);
                let look = target::unsearched_nearest(entry.room, sector, knowledge)
                    .filter(|_| knowledge.since_s(tick) < RUSH_S);
                let intent = Intent { halts_to_fire: true, ..Intent::going(corner).watching(look.unwrap_or(sector)) };
                (knowledge.mind.range_m(corner.feet) > 0.5 || look.is_some()).then_some(intent)
            }
            Phase::Go(..) => None,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Breach(Option<Stack>);

impl Tactic for Breach {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = Stack::begin(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { cooldown_s: 0.0, retry_s: 3.0, ..Scheduling::SEARCHING }
    }

    fn claim(&self) -> Option<DVec3> {
        Some(self.0.as_ref()?.entry.doorway.outside.feet)
    }

    fn entry(&self) -> Option<RoomEntry> {
        Some(self.0.as_ref()?.entry)
    }
}
