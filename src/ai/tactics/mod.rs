//! The tactics: when each appeals, where it goes, and what it wants of the body.

pub mod ambush;
mod assault;
mod clear;
pub mod cover;
mod defend;
mod dodge;
mod flank;
pub mod intent;
pub mod killing_ground;
pub mod knowledge;
mod march;
mod retreat;
mod scoot;
mod search;
mod stand;
mod suppress;
mod throw;

use glam::DVec3;
use serde::Serialize;
use stand::{Manner, Stand};

use super::{Intent, Knowledge};
use crate::planning::Positions;
use crate::world::Act;

/// From 0 to 1, with the reason.
type Appeal = Option<(f64, &'static str)>;
/// The positions that were last scored, for whoever watches.
pub type Weighed = Option<Positions>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Kind {
    Cover,
    Scoot,
    Ambush,
    Flank,
    Snipe,
    Defend,
    Suppress,
    Search,
    Retreat,
    Surrender,
    Grenade,
    Dodge,
    Smoke,
    /// A leader's: bounding overwatch.
    Bound,
    Assault,
    Clear,
    March,
}

/// What a soldier is doing as it weighs something else.
pub struct Afoot<'a> {
    pub plan: Option<&'a Plan>,
    pub way_ahead: &'a [DVec3],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Done,
    /// The enemy with this key did not show, or is nowhere about.
    Lost(u32),
    Gone(u32),
    /// Those who were awaited have not come.
    NoShow,
    Arrived,
    Cleared,
}

impl Kind {
    /// Those that a scenario may give or withhold.
    pub const NAMED: [(&str, Self); 14] = [
        ("cover", Self::Cover),
        ("scoot", Self::Scoot),
        ("ambush", Self::Ambush),
        ("flank", Self::Flank),
        ("snipe", Self::Snipe),
        ("defend", Self::Defend),
        ("suppress", Self::Suppress),
        ("search", Self::Search),
        ("retreat", Self::Retreat),
        ("surrender", Self::Surrender),
        ("grenade", Self::Grenade),
        ("dodge", Self::Dodge),
        ("smoke", Self::Smoke),
        ("bound", Self::Bound),
    ];
    /// Every soldier has these, and falls back on them.
    pub const ALWAYS: [Self; 3] = [Self::Assault, Self::Clear, Self::March];

    pub fn name(self) -> &'static str {
        match self {
            Self::Assault => "assault",
            Self::Clear => "clear",
            Self::March => "march",
            named => Self::NAMED[named as usize].0,
        }
    }

    pub fn is_aside(self) -> bool {
        matches!(self, Self::Grenade | Self::Dodge | Self::Smoke)
    }

    /// Whether beginning it takes a search of the ground.
    pub fn searches(self) -> bool {
        !matches!(self, Self::Assault | Self::March | Self::Search | Self::Surrender)
    }

    /// How long after it has ended it is left alone.
    pub fn rest_s(self) -> f64 {
        match self {
            Self::Retreat | Self::Smoke => 20.0,
            Self::Flank => 10.0,
            Self::Grenade => 6.0,
            _ => 0.0,
        }
    }

    pub fn appeal(self, afoot: &Afoot, knowledge: &Knowledge) -> Appeal {
        match self {
            Self::Cover => cover::appeal(knowledge),
            Self::Scoot => scoot::appeal(afoot, knowledge),
            Self::Ambush => ambush::appeal(knowledge),
            Self::Flank => flank::appeal(knowledge),
            Self::Snipe => cover::sniping_appeal(knowledge),
            Self::Defend => defend::appeal(afoot, knowledge),
            Self::Suppress => suppress::appeal(knowledge),
            Self::Search => search::appeal(knowledge),
            Self::Retreat => retreat::appeal(knowledge),
            Self::Surrender => retreat::surrender_appeal(knowledge),
            Self::Grenade => throw::frag_appeal(afoot, knowledge),
            Self::Dodge => dodge::appeal(knowledge),
            Self::Smoke => throw::smoke_appeal(afoot, knowledge),
            Self::Bound => None,
            Self::Assault => assault::appeal(afoot, knowledge),
            Self::Clear => clear::appeal(knowledge),
            Self::March => march::appeal(knowledge),
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub enum Plan {
    /// A sniper's too.
    Cover(Stand),
    Scoot(scoot::Scoot),
    Ambush(ambush::Ambush),
    Flank(Stand),
    Defend(defend::Defend),
    Suppress(Stand),
    Search(search::Search),
    Retreat(retreat::Retreat),
    Surrender,
    Assault(assault::Assault),
    Clear(clear::Clear),
    March(march::March),
}

impl Plan {
    /// `None` where the ground offers no position for it.
    pub fn begin(kind: Kind, afoot: &Afoot, knowledge: &Knowledge, weighed: &mut Weighed) -> Option<Self> {
        Some(match kind {
            Kind::Cover | Kind::Snipe => Self::Cover(cover::begin(knowledge, kind == Kind::Snipe, weighed)?),
            Kind::Scoot => Self::Scoot(scoot::Scoot::begin(afoot, knowledge, weighed)?),
            Kind::Ambush => Self::Ambush(ambush::Ambush::begin(knowledge, weighed)?),
            Kind::Flank => Self::Flank(flank::begin(knowledge, weighed)?),
            Kind::Defend => Self::Defend(defend::Defend::begin(knowledge, weighed)),
            Kind::Suppress => Self::Suppress(suppress::begin(knowledge, weighed)?),
            Kind::Search => Self::Search(search::Search::begin(knowledge)?),
            Kind::Retreat => Self::Retreat(retreat::Retreat::begin(knowledge, weighed)?),
            Kind::Surrender => Self::Surrender,
            Kind::Assault => Self::Assault(assault::Assault::default()),
            Kind::Clear => Self::Clear(clear::Clear::begin(knowledge)?),
            Kind::March => Self::March(march::March::default()),
            Kind::Grenade | Kind::Dodge | Kind::Smoke | Kind::Bound => return None,
        })
    }

    pub fn act(&mut self, knowledge: &Knowledge, weighed: &mut Weighed) -> Result<Intent, Ending> {
        match self {
            Self::Cover(stand) => stand.act(Manner::default(), knowledge),
            Self::Scoot(scoot) => scoot.act(knowledge, weighed),
            Self::Ambush(ambush) => ambush.act(knowledge),
            Self::Flank(stand) => flank::act(stand, knowledge),
            Self::Defend(defend) => defend.act(knowledge),
            Self::Suppress(stand) => suppress::act(stand, knowledge),
            Self::Search(search) => search.act(knowledge, weighed),
            Self::Retreat(retreat) => retreat.act(knowledge),
            Self::Surrender => Ok(Intent { act: Some(Act::Surrender), ..Intent::default() }),
            Self::Assault(assault) => assault.act(knowledge),
            Self::Clear(clear) => clear.act(knowledge),
            Self::March(march) => march.act(knowledge),
        }
    }

    fn stand(&self) -> Option<&Stand> {
        match self {
            Self::Cover(stand) | Self::Flank(stand) | Self::Suppress(stand) => Some(stand),
            Self::Scoot(scoot) => Some(&scoot.stand),
            Self::Ambush(ambush) => Some(&ambush.stand),
            _ => None,
        }
    }

    /// It lasts for as long as it appeals. The others last until they end, or something appeals more than they did.
    pub fn is_open_ended(&self) -> bool {
        matches!(self, Self::Defend(_) | Self::Assault(_) | Self::March(_))
    }

    pub fn is_march(&self) -> bool {
        matches!(self, Self::March(_))
    }

    pub fn is_posted(&self) -> bool {
        self.stand().is_some_and(Stand::has_arrived)
    }

    pub fn is_going_round(&self) -> bool {
        matches!(self, Self::Flank(stand) if !stand.has_arrived())
    }

    pub fn claim(&self) -> Option<DVec3> {
        match self {
            Self::Defend(defend) => Some(defend.perch.place.feet),
            Self::Clear(clear) => clear.next.map(|place| place.feet),
            _ => self.stand().map(|stand| stand.pair.firing.place.feet),
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub enum Aside {
    Throw(throw::Throw),
    Dodge(dodge::Dodge),
}

impl Aside {
    pub fn begin(kind: Kind, afoot: &Afoot, knowledge: &Knowledge) -> Option<Self> {
        match kind {
            Kind::Grenade => throw::Throw::frag(knowledge).map(Self::Throw),
            Kind::Smoke => throw::Throw::smoke(afoot, knowledge).map(Self::Throw),
            _ => dodge::Dodge::begin(knowledge).map(Self::Dodge),
        }
    }

    pub fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        match self {
            Self::Throw(throw) => throw.act(knowledge),
            Self::Dodge(dodge) => dodge.act(knowledge),
        }
    }
}
