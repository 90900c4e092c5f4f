//! A share of a study, to run apart from the others.

use std::str::FromStr;

/// One of several equal shares of a study's cases, counted from 1. It is parsed from `I/N`.
#[derive(Debug, Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Shard {
    pub(super) number: u64,
    pub(super) count: u64,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { number: 1, count: 1 };

    pub(crate) fn holds(self, case: u64) -> bool {
        case % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed =
            text.split_once('/').and_then(|(number, count)| number.trim().parse().ok().zip(count.trim().parse().ok()));
        let shard = parsed.map(|(number, count)| Self { number, count });
        shard.filter(|shard| (1..=shard.count).contains(&shard.number)).ok_or("give I/N with I from 1 to N, as in 2/8")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
