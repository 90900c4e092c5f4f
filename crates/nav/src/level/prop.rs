//! The kinds of loose thing, and the entities that stand for them.

use serde::{Deserialize, Serialize};

/// A loose thing that bodies, bullets and blasts push about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PropKind {
    /// A cube of 0.6 m.
    Crate,
    /// 0.9 m high.
    Barrel,
}

impl PropKind {
    /// Two that are nearer than this lie in one another, and a heap of them would take the physics minutes to part.
    pub const APART_M: f64 = 0.3;

    pub fn of_class(classname: &str) -> Option<Self> {
        match classname {
            "prop_crate" => Some(Self::Crate),
            "prop_barrel" | "misc_explobox" => Some(Self::Barrel),
            _ => None,
        }
    }

    /// Half the width and half the height.
    pub fn half_size_m(self) -> (f64, f64) {
        match self {
            Self::Crate => (0.3, 0.3),
            Self::Barrel => (0.28, 0.45),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Crate => "crate",
            Self::Barrel => "barrel",
        }
    }
}
