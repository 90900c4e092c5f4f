//! A whole [`Command`] as numbers, relative to the way that its body faces. Recordings are transcribed into these.

use std::f64::consts::PI;

use defilade_nav::agent::{Gait, Posture};
use glam::DVec2;

use crate::world::{Act, Body, Command, ItemId, Speech, Trigger, bounded};

const GAITS: [Gait; 3] = [Gait::Run, Gait::Walk, Gait::Sprint];
const POSTURES: [Posture; 3] = [Posture::Stand, Posture::Kneel, Posture::Prone];
const TRIGGERS: [Trigger; 3] = [Trigger::Off, Trigger::Normal, Trigger::Alt];
const ANY: f64 = u32::MAX as f64;

/// Each number's name, and its least and most.
pub const FIELDS: [(&str, [f64; 2]); 13] = [
    ("forward", [-1.0, 1.0]),
    ("left", [-1.0, 1.0]),
    ("turn_left_rad", [-PI, PI]),
    ("turn_up_rad", [-PI, PI]),
    ("gait", [0.0, 2.0]),
    ("posture", [0.0, 2.0]),
    ("lean", [-1.0, 1.0]),
    ("jump", [0.0, 1.0]),
    ("mind_edges", [0.0, 1.0]),
    ("trigger", [0.0, 2.0]),
    ("act", [0.0, 11.0]),
    ("act_value", [0.0, ANY]),
    ("phrase", [0.0, ANY]),
];

/// Each act by its number from 1, with a value.
fn acts(value: f64) -> [Act; 11] {
    let item = (value as u32).checked_sub(1).map(ItemId);
    use Act::{Bandage, Drop, Heal, NextMode, PickUp, PutDown, Reload, Select, Surrender, Throw, Unjam};
    [
        Reload,
        Unjam,
        Select(value as u8),
        NextMode,
        Throw(value),
        Drop,
        PickUp(item),
        Bandage,
        Heal,
        Surrender,
        PutDown(value as u32),
    ]
}

pub fn encode(command: &Command, body: &Body, phrases: &[Speech]) -> Vec<f64> {
    fn index<T: PartialEq>(all: &[T], own: &T) -> f64 {
        all.iter().position(|it| it == own).unwrap_or(0) as f64
    }
    let way = DVec2::from_angle(-body.aim.yaw_rad).rotate(command.movement.clamp_length_max(1.0));
    let turn = command.aim.map_or(DVec2::ZERO, |aim| body.aim.turn_to(aim));
    let (act, value) = match command.act {
        Some(Act::Select(slot)) => (command.act, slot.into()),
        Some(Act::Throw(strength)) => (Some(Act::Throw(bounded(strength, 0.0, 1.0))), bounded(strength, 0.0, 1.0)),
        Some(Act::PickUp(Some(item))) => (command.act, f64::from(item.0) + 1.0),
        Some(Act::PutDown(index)) => (command.act, index.into()),
        act => (act, 0.0),
    };
    let numbers = [
        way.x,
        way.y,
        turn.x,
        turn.y,
        index(&GAITS, &command.gait),
        index(&POSTURES, &command.posture),
        command.lean,
        command.jump.into(),
        command.mind_edges.into(),
        index(&TRIGGERS, &command.trigger),
        act.map_or(0.0, |act| index(&acts(value), &act) + 1.0),
        value,
        command.say.as_ref().map_or(0.0, |speech| index(phrases, speech) + 1.0),
    ];
    numbers.into_iter().zip(FIELDS).map(|(number, (_, [least, most]))| bounded(number, least, most)).collect()
}

pub fn decode(action: &[f64], body: &Body, phrases: &[Speech]) -> Command {
    let [forward, left, yaw, pitch, gait, posture, lean, jump, mind_edges, trigger, act, value, phrase] =
        std::array::from_fn(|index| action[index].clamp(FIELDS[index].1[0], FIELDS[index].1[1]));
    let whole = |number: f64| number.round() as usize;
    Command {
        movement: DVec2::from_angle(body.aim.yaw_rad).rotate(DVec2::new(forward, left)),
        aim: (yaw != 0.0 || pitch != 0.0).then(|| body.aim.turned(DVec2::new(yaw, pitch))),
        gait: GAITS[whole(gait)],
        posture: POSTURES[whole(posture)],
        lean,
        jump: whole(jump) == 1,
        mind_edges: whole(mind_edges) == 1,
        trigger: TRIGGERS[whole(trigger)],
        act: whole(act).checked_sub(1).map(|index| acts(value)[index]),
        say: whole(phrase).checked_sub(1).and_then(|index| phrases.get(index)).cloned(),
    }
}
