//! The kinds of physics prop, and the entity classes that place them.

use serde::{Deserialize, Serialize};

/// A physics object that agents, bullets and explosions can push.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PropKind {
    /// A cube of 0.6 m.
    Crate,
    /// A barrel 0.9 m high.
    Barrel,
}

impl PropKind {
    /// The minimum distance between two props. Closer ones interpenetrate, and the physics engine can take minutes to
    /// separate a heap of them.
    pub const APART_M: f64 = 0.3;

    /// The prop that a lower-case entity class places, if any.
    pub fn of_class(classname: &str) -> Option<Self> {
        match classname {
            "prop_crate" => Some(Self::Crate),
            "prop_barrel" | "misc_explobox" => Some(Self::Barrel),
            _ => None,
        }
    }

    /// Half the width and half the height.
    #[inline]
    pub fn half_size_m(self) -> (f64, f64) {
        match self {
            Self::Crate => (0.3, 0.3),
            Self::Barrel => (0.28, 0.45),
        }
    }

    /// The lower-case name for display.
    #[inline]
    pub fn name(self) -> &'static str {
        match self {
            Self::Crate => "crate",
            Self::Barrel => "barrel",
        }
    }
}
