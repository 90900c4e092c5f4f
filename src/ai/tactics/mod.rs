//! The tactics: when each appeals, where it goes, and what it wants of the body.
//!
//! To add one, write a file that implements [`Tactic`], and give it a line in [`BUILT_IN`].

pub mod ambush;
mod assault;
mod breach;
pub mod clear;
pub mod cover;
mod defend;
mod dodge;
mod flank;
mod grenade;
mod guard_post;
pub mod intent;
pub mod killing_ground;
pub mod knowledge;
mod march;
mod preferences;
pub mod repertoire;
mod retreat;
mod scoot;
mod search;
mod snipe;
mod stand;
mod suppress;
mod sweep;
mod tactic;
pub mod throw;

use std::sync::LazyLock;

pub use breach::{Breached, RoomEntry};
use repertoire::NamedTactic;
pub use stand::{Manner, Stand};
pub use tactic::{Brain, Ending, Notes, Scheduling, Tactic};

/// Who has a built-in tactic.
#[derive(Clone, Copy, PartialEq)]
enum Users {
    /// Soldiers, unless their `tactics` leave it out.
    Soldiers,
    /// The same, and militia too.
    Militia,
    /// Everybody, as a fallback.
    All,
}

/// Of two that appeal alike, the earlier is taken.
static BUILT_IN: LazyLock<Vec<(Users, NamedTactic)>> = LazyLock::new(|| {
    use Users::{All, Militia, Soldiers};
    vec![
        (Militia, NamedTactic::built_in("cover", cover::Cover::default(), "it needs an enemy whose place is known")),
        (Soldiers, NamedTactic::built_in("scoot", scoot::Scoot::default(), "it needs an enemy whose place is known")),
        (
            Soldiers,
            NamedTactic::built_in(
                "ambush",
                ambush::Ambush::default(),
                "it needs an enemy who is on its way, and unaware",
            ),
        ),
        (
            Soldiers,
            NamedTactic::built_in(
                "flank",
                flank::Flank::default(),
                "it needs an order, or a friend who pins the enemy",
            ),
        ),
        (
            Soldiers,
            NamedTactic::built_in("snipe", snipe::Snipe::default(), "it needs a long-range weapon and a known enemy"),
        ),
        (
            Militia,
            NamedTactic::built_in(
                "defend",
                defend::Defend::default(),
                "it needs a place to keep, or an enemy who is coming",
            ),
        ),
        (
            Soldiers,
            NamedTactic::built_in(
                "suppress",
                suppress::Suppress::default(),
                "it needs an order, or a friend who is flanking",
            ),
        ),
        (
            Militia,
            NamedTactic::built_in("search", search::Search::default(), "it needs to be free to hunt an unseen enemy"),
        ),
        (Militia, NamedTactic::built_in("retreat", retreat::Retreat::default(), "it needs to be losing, and hidden")),
        (Militia, NamedTactic::built_in("surrender", retreat::Surrender, "it needs to be helpless, and at gunpoint")),
        (
            Soldiers,
            NamedTactic::built_in(
                "grenade",
                grenade::Grenade::default(),
                "it needs a grenade, cover, and an enemy who stays put",
            ),
        ),
        (
            Militia,
            NamedTactic::built_in(
                "dodge",
                dodge::Dodge::default(),
                "it needs a near grenade, or fire that it cannot answer",
            ),
        ),
        (
            Soldiers,
            NamedTactic::built_in("smoke", grenade::Smoke::default(), "it needs a smoke grenade, and a view to cross"),
        ),
        (
            Soldiers,
            NamedTactic::built_in(
                "breach",
                breach::Breach::default(),
                "it needs a suspect room, and a grenade or an order",
            ),
        ),
        (All, NamedTactic::built_in("assault", assault::Assault::default(), "it needs an enemy to make for")),
        (All, NamedTactic::built_in("clear", clear::Clear::default(), "it needs an order, and no enemy in view")),
        (All, NamedTactic::built_in("march", march::March::default(), "it is always on offer")),
    ]
});

/// Bounding overwatch is named as a tactic is, but is a leader's series of orders.
pub const BOUND: &str = "bound";

fn names_of(is_wanted: fn(Users) -> bool) -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().filter(move |(users, _)| is_wanted(*users)).map(|(_, tactic)| &*tactic.name)
}

/// Those that a scenario may give or withhold.
pub fn optional_names() -> impl Iterator<Item = &'static str> {
    names_of(|users| users != Users::All).chain([BOUND])
}

pub fn militia_names() -> impl Iterator<Item = &'static str> {
    names_of(|users| users == Users::Militia)
}

pub fn fallback_names() -> impl Iterator<Item = &'static str> {
    names_of(|users| users == Users::All)
}

/// The built-in tactics with these names, and the fallbacks.
pub fn built_in(names: &[&str]) -> impl Iterator<Item = NamedTactic> {
    let is_had = |(users, tactic): &&(Users, NamedTactic)| *users == Users::All || names.contains(&&*tactic.name);
    BUILT_IN.iter().filter(is_had).map(|(_, tactic)| tactic.clone())
}
