//! Subtitles: what the squad says of its own decisions, and what is overheard of the enemy's.

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;
use bevy_egui::egui::{Align2, Color32, Painter, Pos2, vec2};
use defilade_nav::clock::ticks;

use crate::ai::Remark;
use crate::ai::squad::{Call, Directive, Resolve};
use crate::game::wording::{bearing, call_sign, sentence};
use crate::game::{Frame, Live, theme};
use crate::replay::recording::Mark;
use crate::world::{BodyId, Percepts, Team};

const SHOWN_S: f64 = 5.0;
const MAX_SHOWN: usize = 4;
/// The squad does not repeat itself within this time, and calls an enemy again only once it has been lost for so long.
const REPEAT_S: f64 = 6.0;
const CONTACT_S: f64 = 20.0;
/// An enemy who is this near is overheard.
const EARSHOT_M: f64 = 18.0;

pub struct Line {
    tick: u64,
    /// `None` for news that nobody speaks.
    pub speaker: Option<String>,
    pub words: String,
    colour: Color32,
}

#[derive(Resource, Default)]
pub struct Chatter {
    /// The oldest first.
    pub lines: VecDeque<Line>,
    /// When each enemy was last reported, and when a new one was last called.
    reported: BTreeMap<BodyId, u64>,
    called_tick: Option<u64>,
    heard_tick: u64,
}

fn answer(remark: Remark) -> Option<String> {
    let words = match remark {
        Remark::InPosition(Some(code)) => return Some(format!("In position, waiting for {}", code.name())),
        Remark::InPosition(None) => "In position",
        Remark::Obeys(Directive::Follow(_)) => "With you",
        Remark::Obeys(Directive::Hold) => "Holding",
        Remark::Obeys(Directive::Engage) => "Engaging",
        Remark::Obeys(Directive::Move(_)) => "Moving",
        Remark::Obeys(Directive::BaseOfFire(_)) => "Setting up to cover",
        Remark::Obeys(Directive::Flank(_)) => "Going round",
        Remark::Obeys(Directive::Clear(_) | Directive::Enter(..)) => "Going in",
        Remark::Understood => "Copy",
        Remark::NoWay => "I can't get there",
        Remark::NoCover => "No cover here!",
        Remark::Morale(Resolve::Routed) => "Get out! Get out!",
        Remark::Morale(Resolve::FallingBack) => "We can't hold this",
        Remark::Morale(Resolve::Pressing) => "They're breaking, push on",
        Remark::Morale(_) => return None,
    };
    Some(words.to_owned())
}

fn announcement(tactic: &str) -> Option<&'static str> {
    Some(match tactic {
        "flank" => "Going round",
        "suppress" => "Covering fire",
        "grenade" => "Grenade out",
        "smoke" => "Smoke out",
        "breach" => "Stacking up on the door",
        "ambush" => "Looking for a place to catch them",
        "snipe" => "Finding a long shot",
        "retreat" => "Falling back",
        _ => return None,
    })
}

impl Chatter {
    fn add(&mut self, tick: u64, speaker: Option<String>, words: String, colour: Color32) {
        let is_repeat =
            |line: &Line| line.words == words && line.colour == colour && tick < line.tick + ticks(REPEAT_S);
        if speaker.is_none() || !self.lines.iter().any(is_repeat) {
            self.lines.push_back(Line { tick, speaker, words, colour });
        }
    }

    /// A friend is heard by radio, and an enemy only nearby.
    fn say(&mut self, live: &Live, tick: u64, by: BodyId, words: String) -> Option<()> {
        let (own, other) = (live.pose(live.followed)?, live.pose(by)?);
        if live.cast.team(by) == live.cast.team(live.followed) {
            let colour = if by == live.followed { theme::GOOD } else { theme::PAPER };
            self.add(tick, Some(call_sign(live, by)), words, colour);
        } else if own.feet.distance(other.feet) < EARSHOT_M {
            let who = if live.cast.team(by) == Team::CIVILIAN { "Civilian" } else { "Enemy" };
            self.add(tick, Some(format!("{who}, {}", bearing(live, other.feet)?.0)), words, theme::ACCENT);
        }
        Some(())
    }

    /// `None` if the enemy is no news, or another has only just been called.
    fn contact(&mut self, live: &Live, tick: u64, by: BodyId, id: BodyId, feet: glam::DVec3) -> Option<String> {
        let is_known = self.reported.insert(id, tick).is_some_and(|last| tick < last + ticks(CONTACT_S));
        if is_known || by == live.followed || self.called_tick.is_some_and(|last| tick < last + ticks(2.0)) {
            return None;
        }
        self.called_tick = Some(tick);
        let (way, range_m) = bearing(live, feet)?;
        let weapon = live.get::<Percepts>(by).and_then(|percepts| percepts.contact(id)?.weapon.as_ref());
        let weapon = weapon.map(|weapon| format!(", {}", weapon.name.replace('_', " "))).unwrap_or_default();
        Some(format!("Contact {way}, {range_m} metres{weapon}"))
    }

    fn note(&mut self, live: &Live, tick: u64, mark: &Mark) -> Option<()> {
        let is_friend = |id| live.cast.team(id) == live.cast.team(live.followed);
        let is_seen = |id| live.get::<Percepts>(live.followed).is_some_and(|percepts| percepts.contact(id).is_some());
        match *mark {
            Mark::Died { body, .. } if body == live.followed => {}
            Mark::Died { body, .. } if is_friend(body) => {
                self.add(tick, None, format!("{} is down", call_sign(live, body)), theme::BAD);
            }
            Mark::Died { body, by: Some(by) } if is_friend(by) && live.cast.team(body) == Team::CIVILIAN => {
                self.add(tick, None, format!("{} killed a civilian", call_sign(live, by)), theme::BAD);
            }
            Mark::Died { by: Some(by), .. } if is_friend(by) => self.say(live, tick, by, "Enemy down".to_owned())?,
            Mark::Surrendered { body } if body != live.followed && (is_friend(body) || is_seen(body)) => {
                self.add(tick, None, format!("{} has surrendered", call_sign(live, body)), theme::PAPER);
            }
            Mark::Said { by, ref phrase } => {
                let words = match Call::parse(phrase) {
                    Some(Call::Contact { id, feet, .. }) if is_friend(by) => self.contact(live, tick, by, id, feet)?,
                    Some(Call::Contact { .. }) => "There they are!".to_owned(),
                    Some(Call::Down(_) | Call::Then(..)) => return None,
                    _ => sentence(phrase, live),
                };
                self.say(live, tick, by, words)?;
            }
            _ => {}
        }
        Some(())
    }

    /// Takes in what has happened since the last frame.
    pub fn listen(&mut self, live: &Live) {
        if live.has_jumped {
            *self = Self { heard_tick: live.tick.saturating_sub(ticks(SHOWN_S)), ..default() };
        }
        live.fresh().for_each(|(tick, mark)| _ = self.note(live, *tick, mark));
        let new = std::mem::replace(&mut self.heard_tick, live.tick) + 1..=live.tick;
        let Some(trace) = live.history().map(|history| &history.trace) else { return };
        let remarks = trace.remarks[trace.remarks.partition_point(|(tick, ..)| tick < new.start())..].iter();
        let remarks = remarks.filter_map(|&(tick, id, remark)| Some((tick, id, answer(remark)?)));
        let tactics = (0..).map(BodyId).zip(&trace.tracks).filter_map(|(id, track)| {
            let (tick, tactic) = track.tactics.iter().rfind(|(tick, _)| tick <= new.end())?;
            Some((*tick, id, announcement(tactic.as_deref()?)?.to_owned()))
        });
        let said = remarks.take_while(|(tick, ..)| tick <= new.end()).chain(tactics.filter(|it| new.contains(&it.0)));
        said.filter(|&(_, id, _)| Some(id) != live.played)
            .for_each(|(tick, id, words)| _ = self.say(live, tick, id, words));
        self.lines.retain(|line| live.tick < line.tick + ticks(REPEAT_S));
    }

    /// From a point up, the latest lowest.
    pub fn draw(&self, painter: &Painter, foot: Pos2, live: &Live) {
        let shown = self.lines.iter().rev().filter(|line| live.tick < line.tick + ticks(SHOWN_S)).take(MAX_SHOWN);
        for (row, Line { speaker, words, colour, .. }) in shown.enumerate() {
            let text = speaker.as_ref().map_or(words.clone(), |speaker| format!("{speaker}: {words}"));
            theme::plate(painter, foot - vec2(0.0, 26.0 * row as f32), Align2::CENTER_BOTTOM, &text, 15.0, *colour);
        }
    }
}

pub fn plugin(app: &mut App) {
    let listen = |live: Res<Live>, mut chatter: ResMut<Chatter>| chatter.listen(&live);
    app.init_resource::<Chatter>().add_systems(Update, listen.in_set(Frame::Draw));
}
