//! The trait that every tactic implements, built in or not.

use std::cell::Cell;
use std::fmt::Debug;

use glam::DVec3;

use super::{RoomEntry, Stand};
use crate::ai::{Intent, Knowledge};
use crate::planning::Positions;

/// Something that a soldier may choose to do. Each soldier has its own clone.
///
/// Snapshots clone it and hashes read its `Debug` form, so all its state belongs in its fields.
pub trait Tactic: Clone + Debug + Send + Sync + 'static {
    /// How much it suits the moment, from 0 to 1. `docs/tactics.md` gives the built-in tactics' figures.
    /// [`Knowledge::because`] adds a reason for whoever watches.
    #[doc(alias("utility", "score"))]
    fn appeal(&self, knowledge: &Knowledge) -> f64;

    /// Called when it has been chosen. With `false` the next best is taken.
    fn begin(&mut self, _knowledge: &Knowledge) -> bool {
        true
    }

    /// Called in every tick until it gives `None`, or another tactic appeals more than it did.
    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent>;

    /// When it may begin, and how long it lasts.
    fn scheduling(&self) -> Scheduling {
        Scheduling::DEFAULT
    }

    /// The post that it fights from, if it has one. A soldier who is at its post is not called away by an order to engage.
    fn stand(&self) -> Option<&Stand> {
        None
    }

    /// The place that it has taken or is making for. Friends are told, and choose their own away from it.
    fn claim(&self) -> Option<DVec3> {
        self.stand().map(|stand| stand.pair.firing.place.feet)
    }

    /// Whether it is on its way round the enemy. Friends are told, and give it covering fire.
    fn is_flanking(&self) -> bool {
        false
    }

    /// The room that it is gathering to enter. Friends are told, and join it.
    fn entry(&self) -> Option<RoomEntry> {
        None
    }
}

/// A brain that makes every choice itself. Its state is kept as a [`Tactic`]'s is.
pub trait Brain: Clone + Debug + Send + Sync + 'static {
    /// Called in every tick.
    fn think(&mut self, knowledge: &Knowledge) -> Intent;
}

/// How a soldier fits a tactic in among its others. Start from a constant, and change what you need.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Scheduling {
    /// Its `begin` searches the map. Only one soldier does so in a tick, and the others wait.
    pub searches: bool,
    /// It is brief, and the tactic that it interrupts then goes on.
    pub interrupts: bool,
    /// It lasts only for as long as it appeals most. Others keep the appeal that they began with.
    pub is_open_ended: bool,
    /// How long it is left alone after it has ended.
    pub cooldown_s: f64,
    /// Whether that wait outlasts a new order.
    pub keeps_cooldown: bool,
    /// How long it is left alone after `begin` has given `false`.
    pub retry_s: f64,
}

impl Scheduling {
    /// It begins at once, and may begin again as soon as it has ended.
    pub const DEFAULT: Self = Self {
        searches: false,
        interrupts: false,
        is_open_ended: false,
        cooldown_s: 0.0,
        keeps_cooldown: false,
        retry_s: 2.0,
    };
    /// The same for one that searches.
    pub const SEARCHING: Self = Self { searches: true, ..Self::DEFAULT };
}

/// What a soldier learns from the way that a tactic ended.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Ending {
    #[default]
    Done,
    /// The enemy with this key did not show, or is nowhere about.
    Lost(u32),
    Gone(u32),
    /// Those who were awaited have not come.
    NoShow,
    Arrived,
    Cleared,
    /// Part of the building cannot be reached.
    Barred,
    /// No unsearched ground is left.
    Exhausted,
}

/// What a tactic has said through its [`Knowledge`] during one call.
#[derive(Default)]
pub struct Notes {
    pub reason: Cell<Option<&'static str>>,
    pub positions: Cell<Option<Positions>>,
    pub ending: Cell<Ending>,
}
