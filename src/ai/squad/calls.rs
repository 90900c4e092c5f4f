//! What soldiers say over the radio. It is plain words, so a player or an outside agent can say and hear the same.

use std::fmt;

use defilade_formats::document::{parse_point, point_text};
use glam::DVec3;
use serde::Serialize;

use super::Formation;
use crate::world::{BodyId, Medium, Speech};

/// Whom an order is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum Element {
    #[default]
    All,
    Alpha,
    Bravo,
}

impl Element {
    pub const ALL: [(&str, Self); 3] = [("all", Self::All), ("alpha", Self::Alpha), ("bravo", Self::Bravo)];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

/// A word on which orders that were given beforehand are carried out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum GoCode {
    Red,
    Green,
}

impl GoCode {
    pub const ALL: [(&str, Self); 2] = [("red", Self::Red), ("green", Self::Green)];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

/// What is shouted at an enemy to make it give up.
pub const DEMAND: &str = "Drop your weapon!";

/// An order to a squad; `docs/tactics.md` gives the words for each.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Directive {
    /// Follows the leader in this formation, or else in the last.
    Follow(Option<Formation>),
    /// Keeps near where it is.
    Hold,
    /// Each fights as it sees fit.
    Engage,
    /// Goes to a point, and holds there.
    Move(DVec3),
    /// Pins whoever is at a point.
    BaseOfFire(DVec3),
    /// Goes round whoever is at a point.
    Flank(DVec3),
    /// Clears the building at a point.
    Clear(DVec3),
    /// Enters and clears the room at a point, by the door that is nearest to it, and with a grenade first if this is true.
    Enter(DVec3, bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Call {
    Order(Element, Directive),
    /// An order for when the earlier ones are done, and the go-code has been given if there is one.
    Then(Element, Option<GoCode>, Directive),
    Go(GoCode),
    HoldFire(Element),
    OpenFire(Element),
    Contact {
        id: BodyId,
        feet: DVec3,
        eye: DVec3,
        yaw_rad: f64,
    },
    Down(BodyId),
    Grenade(DVec3),
    Cleared,
    RoomCleared,
    /// Part of a building that was to be cleared cannot be reached.
    Barred,
    /// The answer to what began as an order and was none.
    SayAgain,
}

impl fmt::Display for Directive {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.name())?;
        match *self {
            Self::Follow(Some(formation)) => write!(out, " {}", formation.name()),
            Self::Enter(point, true) => write!(out, " with grenade {}", point_text(point)),
            _ => self.point().map_or(Ok(()), |point| write!(out, " {}", point_text(point))),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Order(element, directive) => write!(out, "{} {directive}", element.name()),
            Self::Then(element, None, directive) => write!(out, "{} then {directive}", element.name()),
            Self::Then(element, Some(code), directive) => {
                write!(out, "{} on {} {directive}", element.name(), code.name())
            }
            Self::Go(code) => write!(out, "go {}", code.name()),
            Self::HoldFire(element) => write!(out, "{} hold fire", element.name()),
            Self::OpenFire(element) => write!(out, "{} open fire", element.name()),
            Self::RoomCleared => write!(out, "room clear"),
            Self::Contact { id, feet, eye, yaw_rad } => {
                let [feet, eye] = [feet, eye].map(point_text);
                write!(out, "contact {} at {feet} eyes {eye} facing {:.0}", id.0, yaw_rad.to_degrees())
            }
            Self::Down(id) => write!(out, "down {}", id.0),
            Self::Grenade(point) => write!(out, "grenade {}", point_text(point)),
            Self::Cleared => write!(out, "building clear"),
            Self::Barred => write!(out, "cannot reach every room"),
            Self::SayAgain => write!(out, "say again"),
        }
    }
}

fn named<T: Copy>(all: &[(&str, T)], word: &str) -> Option<T> {
    all.iter().find(|(name, _)| *name == word).map(|&(_, value)| value)
}

impl Directive {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Follow(_) => "follow",
            Self::Hold => "hold",
            Self::Engage => "engage",
            Self::Move(_) => "move",
            Self::BaseOfFire(_) => "base of fire",
            Self::Flank(_) => "flank",
            Self::Clear(_) => "clear",
            Self::Enter(..) => "enter",
        }
    }

    /// The point that it is against.
    pub(crate) fn target(self) -> Option<DVec3> {
        if let Self::BaseOfFire(point) | Self::Flank(point) = self { Some(point) } else { None }
    }

    pub(crate) fn point(self) -> Option<DVec3> {
        if let Self::Move(point) | Self::Clear(point) | Self::Enter(point, _) = self {
            Some(point)
        } else {
            self.target()
        }
    }

    /// Whether it is to clear a building or a room.
    pub(crate) fn clears(self) -> bool {
        matches!(self, Self::Clear(_) | Self::Enter(..))
    }

    /// With its point changed, if it has one.
    pub(crate) fn with_point(mut self, change: impl FnOnce(DVec3) -> Option<DVec3>) -> Option<Self> {
        if let Self::Move(point)
        | Self::BaseOfFire(point)
        | Self::Flank(point)
        | Self::Clear(point)
        | Self::Enter(point, _) = &mut self
        {
            *point = change(*point)?;
        }
        Some(self)
    }

    fn parse(words: &[&str]) -> Option<Self> {
        let point = |words: &[&str]| parse_point(&words.join(" "));
        match words {
            ["follow"] => Some(Self::Follow(None)),
            ["follow", name] | ["follow", "in", name] => named(&Formation::ALL, name).map(|it| Self::Follow(Some(it))),
            ["hold"] => Some(Self::Hold),
            ["engage"] => Some(Self::Engage),
            ["move", "to", rest @ ..] | ["move", rest @ ..] => point(rest).map(Self::Move),
            ["base", "of", "fire", rest @ ..] => point(rest).map(Self::BaseOfFire),
            ["flank", rest @ ..] => point(rest).map(Self::Flank),
            ["clear", rest @ ..] => point(rest).map(Self::Clear),
            ["enter", "with", "grenade", rest @ ..] => point(rest).map(|point| Self::Enter(point, true)),
            ["enter", rest @ ..] => point(rest).map(|point| Self::Enter(point, false)),
            _ => None,
        }
    }
}

impl Call {
    /// What follows the name of those whom an order is for.
    fn order(element: Element, words: &[&str]) -> Option<Self> {
        Some(match words {
            ["hold", "fire"] => Self::HoldFire(element),
            ["open", "fire"] => Self::OpenFire(element),
            ["then", rest @ ..] => Self::Then(element, None, Directive::parse(rest)?),
            ["on", code, rest @ ..] => Self::Then(element, Some(named(&GoCode::ALL, code)?), Directive::parse(rest)?),
            _ => Self::Order(element, Directive::parse(words)?),
        })
    }

    /// Those whom it is for, if it is an order of any kind.
    pub fn addressee(self) -> Option<Element> {
        match self {
            Self::Order(element, _) | Self::Then(element, ..) | Self::HoldFire(element) | Self::OpenFire(element) => {
                Some(element)
            }
            Self::Go(_) => Some(Element::All),
            _ => None,
        }
    }

    /// `None` for other talk.
    pub fn parse(phrase: &str) -> Option<Self> {
        let phrase = phrase.to_lowercase();
        let words: Vec<&str> = phrase.trim_end_matches(['.', '!']).split_whitespace().collect();
        match words[..] {
            ["contact", id, "at", feet, "eyes", eye, "facing", degrees] => Some(Self::Contact {
                id: BodyId(id.parse().ok()?),
                feet: parse_point(feet)?,
                eye: parse_point(eye)?,
                yaw_rad: degrees.parse::<f64>().ok().filter(|degrees| degrees.is_finite())?.to_radians(),
            }),
            ["down", id] => id.parse().ok().map(|id| Self::Down(BodyId(id))),
            ["grenade", point] => parse_point(point).map(Self::Grenade),
            ["go", code] => named(&GoCode::ALL, code).map(Self::Go),
            ["building", "clear"] => Some(Self::Cleared),
            ["room", "clear"] => Some(Self::RoomCleared),
            ["cannot", "reach", "every", "room"] => Some(Self::Barred),
            [element, ref rest @ ..] => {
                let element = named(&Element::ALL, element.trim_end_matches([',', ':']))?;
                Some(Self::order(element, rest).unwrap_or(Self::SayAgain))
            }
            [] => None,
        }
    }

    pub fn speech(self) -> Speech {
        Speech { phrase: self.to_string().into(), to: None, medium: Medium::Radio }
    }
}
