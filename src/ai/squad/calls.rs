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
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Call {
    Order(Element, Directive),
    Contact {
        id: BodyId,
        feet: DVec3,
        eye: DVec3,
        yaw_rad: f64,
    },
    Down(BodyId),
    Grenade(DVec3),
    Cleared,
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
            Self::Move(point) | Self::BaseOfFire(point) | Self::Flank(point) | Self::Clear(point) => {
                write!(out, " {}", point_text(point))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Order(element, directive) => write!(out, "{} {directive}", element.name()),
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
        }
    }

    /// The point that it is against.
    pub(crate) fn target(self) -> Option<DVec3> {
        if let Self::BaseOfFire(point) | Self::Flank(point) = self { Some(point) } else { None }
    }

    pub(crate) fn point(self) -> Option<DVec3> {
        if let Self::Move(point) | Self::Clear(point) = self { Some(point) } else { self.target() }
    }

    /// With its point changed, if it has one.
    pub(crate) fn with_point(mut self, change: impl FnOnce(DVec3) -> Option<DVec3>) -> Option<Self> {
        if let Self::Move(point) | Self::BaseOfFire(point) | Self::Flank(point) | Self::Clear(point) = &mut self {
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
            _ => None,
        }
    }
}

impl Call {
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
            [element, ref rest @ ..] => {
                let element = named(&Element::ALL, element.trim_end_matches([',', ':']))?;
                Some(Directive::parse(rest).map_or(Self::SayAgain, |directive| Self::Order(element, directive)))
            }
            [] => None,
        }
    }

    /// What is said every second of a fight, and is no news to a reader.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::Contact { .. } | Self::Down(_))
    }

    pub fn speech(self) -> Speech {
        Speech { phrase: self.to_string().into(), to: None, medium: Medium::Radio }
    }
}
