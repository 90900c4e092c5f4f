//! Flags that take one of a library type's values, with the help for each.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use defilade_formats::mesh::Up;
use defilade_formats::town::Style;
use defilade_nav::mesh::Action;

use crate::experiments::Study;
use crate::experiments::tactics::{Briefing, Drill};
use crate::planning::Planner;

/// Each choice is a name, its value and its help.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&str, T, &str)],
) -> impl TypedValueParser<Value = T> {
    let names = choices.iter().map(|&(name, _, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).try_map(|given| {
        let chosen = choices.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&given));
        chosen.map(|&(_, value, _)| value).ok_or("this is not one of the choices")
    })
}

pub fn planner() -> impl TypedValueParser<Value = Planner> {
    one_of(&[
        ("shortest", Planner::Shortest, "The true any-angle shortest route; ignores enemies"),
        ("area", Planner::Area, "The least risk-weighted row of areas, through the centres of their gateways"),
        ("grid", Planner::Grid, "The same areas, crossed by the least risk-weighted grid points"),
        ("optimal", Planner::Optimal, "The least time and expected hits together, anywhere and in either posture"),
        ("quartz", Planner::Quartz, "A rough route over regions, round the dangerous ones, then a leg at a time"),
        ("flat", Planner::Flat, "A* over the visibility graph of corners, doorways and junctions; ignores enemies"),
    ])
}

pub fn town_style() -> impl TypedValueParser<Value = Style> {
    one_of(&[
        ("market", Style::Market, "Low houses with roof terraces, stalls, and a crashed helicopter in the main square"),
        ("metro", Style::Metro, "Tall blocks with glazed windows"),
        ("oldtown", Style::Oldtown, "Joined houses on narrow lanes, with courtyards, arcades and terraces up a slope"),
    ])
}

pub fn tactic() -> impl TypedValueParser<Value = Drill> {
    one_of(&[
        ("cover", Drill::Cover, "Step out of cover to fire, and reload hidden"),
        ("flank", Drill::Flank, "Go round to the enemy's side or rear while a friend pins it"),
        ("scoot", Drill::Scoot, "Fire one volley from each place, then move"),
        ("ambush", Drill::Ambush, "Wait unseen beside the enemy's route"),
    ])
}

pub fn briefing() -> impl TypedValueParser<Value = Briefing> {
    one_of(&[
        ("starts", Briefing::Starts, "Roughly where the enemy starts, as in a scenario by default"),
        ("everything", Briefing::Everything, "Each enemy's exact place, facing and route"),
    ])
}

pub fn study() -> impl TypedValueParser<Value = Study> {
    one_of(&[
        ("routes", Study::Routes, "The planners under one condition"),
        ("thesis", Study::Thesis, "Every experiment of sections 7.3 to 7.10 of the thesis"),
        ("crowd", Study::Crowd, "A squad crosses the map among civilians, with Quartz and with flat A*"),
        ("tactics", Study::Tactics, "Cover, flank, shoot-and-scoot and ambush, each against a straight attack"),
        ("forage", Study::Forage, "A random walker and wall followers pick up items, with one seed for each run"),
    ])
}

pub fn up() -> impl TypedValueParser<Value = Up> {
    one_of(&[("y", Up::Y, "As in glTF, and most OBJ files"), ("z", Up::Z, "As in Defilade itself")])
}

pub fn avoidable() -> impl TypedValueParser<Value = Action> {
    one_of(&[
        ("crouch", Action::Crouch, "Places too low to stand in"),
        ("door", Action::Door, "Doors"),
        ("jump", Action::Jump, "Climbs onto ledges"),
        ("fall", Action::Fall, "Drops off ledges"),
        ("leap", Action::Leap, "Jumps across gaps"),
        ("ladder", Action::Ladder, "Ladders"),
        ("lift", Action::Lift, "Lifts"),
        ("teleport", Action::Teleport, "Teleporters"),
        ("pad", Action::Pad, "Jump pads"),
        ("swim", Action::Swim, "Water too deep to wade"),
        ("break", Action::Break, "Breakables"),
    ])
}
