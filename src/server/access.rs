//! Which teams outside agents may join, and with what token.

use crate::world::Team;

#[derive(Debug, Clone)]
pub enum Access {
    /// Every body may be taken, with this token if there is one.
    All(Option<String>),
    /// Only these teams' bodies, each team with its token if it has one.
    Teams(Vec<(Team, Option<String>)>),
}

/// It takes as long whichever byte differs.
fn is_same_secret(given: &str, known: &str) -> bool {
    given.len() == known.len() && given.bytes().zip(known.bytes()).fold(0, |differs, (a, b)| differs | (a ^ b)) == 0
}

fn unlocks(given: Option<&str>, known: &Option<String>) -> bool {
    known.as_ref().is_none_or(|known| is_same_secret(given.unwrap_or(""), known))
}

impl Access {
    pub fn tokens(&self) -> Vec<&Option<String>> {
        match self {
            Self::All(token) => vec![token],
            Self::Teams(teams) => teams.iter().map(|(_, token)| token).collect(),
        }
    }

    /// Whether one who gives this token may join any team.
    pub fn admits(&self, given: Option<&str>) -> bool {
        self.tokens().into_iter().any(|known| unlocks(given, known))
    }

    pub fn opens(&self, team: Team, given: Option<&str>) -> bool {
        match self {
            Self::All(known) => unlocks(given, known),
            Self::Teams(teams) => teams.iter().any(|(open, known)| *open == team && unlocks(given, known)),
        }
    }
}
