//! The window's words for people and for what they say. The radio's own text is for programs, and is never shown.

use glam::DVec3;

use super::Live;
use crate::ai::squad::{Call, Directive, Element};
use crate::world::{BodyId, Team};

const CALL_SIGNS: [&str; 16] = [
    "Raven", "Wren", "Finch", "Hawk", "Rook", "Swift", "Heron", "Kite", "Lark", "Crane", "Owl", "Tern", "Jay", "Stork",
    "Plover", "Shrike",
];

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A fighter whom the scenario only numbers has a call sign, by its place in its team.
pub fn given_sign(live: &Live, id: BodyId) -> Option<&'static str> {
    let (name, team) = (live.cast.name(id), live.cast.team(id));
    let rank = live.ids().take(id.index()).filter(|&other| live.cast.team(other) == team).count();
    CALL_SIGNS
        .get(rank)
        .copied()
        .filter(|_| team != Team::CIVILIAN && name.ends_with(|last: char| last.is_ascii_digit()))
}

/// What the followed body's side calls somebody.
pub fn call_sign(live: &Live, id: BodyId) -> String {
    match live.cast.team(id) {
        _ if id == live.followed => "You".to_owned(),
        Team::CIVILIAN => "A civilian".to_owned(),
        team if team != live.cast.team(live.followed) => "An enemy".to_owned(),
        _ => capitalised(given_sign(live, id).unwrap_or(live.cast.name(id))),
    }
}

pub fn addressee(element: Element) -> &'static str {
    ["Everyone", "Alpha", "Bravo"][element as usize]
}

pub fn order(directive: Directive) -> String {
    match directive {
        Directive::Follow(Some(formation)) => return format!("on me, in {}", formation.name()),
        Directive::Follow(None) => "on me",
        Directive::Hold => "hold here",
        Directive::Engage => "engage at will",
        Directive::Move(_) => "move there",
        Directive::BaseOfFire(_) => "pin them down",
        Directive::Flank(_) => "flank them",
        Directive::Clear(_) => "clear that building",
        Directive::Enter(_, false) => "go into that room",
        Directive::Enter(_, true) => "grenade that room and go in",
    }
    .to_owned()
}

/// Anything that is said, as a sentence.
pub fn sentence(phrase: &str, live: &Live) -> String {
    let Some(call) = Call::parse(phrase) else { return phrase.to_owned() };
    let whom = call.addressee().map_or("", addressee);
    match call {
        Call::Order(_, directive) => format!("{whom}, {}", order(directive)),
        Call::Then(_, None, directive) => format!("{whom}, then {}", order(directive)),
        Call::Then(_, Some(code), directive) => format!("{whom}, on {}, {}", code.name(), order(directive)),
        Call::Go(code) => format!("{}, go!", capitalised(code.name())),
        Call::HoldFire(_) => format!("{whom}, hold your fire"),
        Call::OpenFire(_) => format!("{whom}, open fire"),
        Call::Contact { id, .. } => format!("Contact: {}", live.cast.name(id)),
        Call::Down(id) => format!("Target down: {}", live.cast.name(id)),
        Call::Grenade(_) => "Grenade!".to_owned(),
        Call::Cleared | Call::RoomCleared | Call::Barred | Call::SayAgain => capitalised(&call.to_string()),
    }
}

/// Which way a point lies from the followed body, as it now faces, and about how far.
pub fn bearing(live: &Live, point: DVec3) -> Option<(&'static str, f64)> {
    let pose = live.pose(live.followed)?;
    let offset = glam::DVec2::from_angle(-pose.aim.yaw_rad).rotate((point - pose.feet).truncate());
    let way = match (offset.x.abs() > offset.y.abs(), offset.x > 0.0, offset.y > 0.0) {
        (true, true, _) => "front",
        (true, false, _) => "rear",
        (false, _, true) => "left",
        (false, _, false) => "right",
    };
    let step_m = if offset.length() < 30.0 { 5.0 } else { 10.0 };
    Some((way, (offset.length() / step_m).round().max(1.0) * step_m))
}
