//! One side in a league: a brain with its settings, perhaps driven by an outside program.

use std::str::FromStr;

use defilade_formats::{Error, Result};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::scenario::ScenarioSource;

/// One who takes part in a league. As text it is `BRAIN`, or `NAME=BRAIN` and then settings, as in
/// `veterans=soldier skill=veteran count=3`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entrant {
    /// As the tables show it.
    pub name: String,
    /// A built-in brain, or one of the repertoire's.
    pub brain: String,
    /// More keys of its team, each as `KEY=VALUE`.
    pub settings: Vec<String>,
    /// The command that drives its bodies, if a program does. It is started for each body in each match.
    pub program: Option<String>,
    /// Whether a trained policy drives its bodies.
    #[serde(default)]
    pub(super) is_policy: bool,
}

impl FromStr for Entrant {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        const FORM: &str = "give a brain, or a name, a brain and settings, as in 'veterans=soldier skill=veteran'";
        let mut words = text.split_whitespace();
        let first = words.next().ok_or(FORM)?;
        let (name, brain) = first.split_once('=').unwrap_or((first, first));
        let settings: Vec<String> = words.map(str::to_owned).collect();
        if name.is_empty() || brain.is_empty() || settings.iter().any(|setting| !setting.contains('=')) {
            return Err(FORM);
        }
        Ok(Self { name: name.to_owned(), brain: brain.to_owned(), settings, program: None, is_policy: false })
    }
}

impl Entrant {
    pub(super) fn from_texts<'de, D: Deserializer<'de>>(texts: D) -> std::result::Result<Vec<Self>, D::Error> {
        Vec::<String>::deserialize(texts)?.iter().map(|text| text.parse().map_err(de::Error::custom)).collect()
    }

    pub(super) fn text(&self) -> String {
        let head = if self.name == self.brain { self.name.clone() } else { format!("{}={}", self.name, self.brain) };
        [head].iter().chain(&self.settings).cloned().collect::<Vec<_>>().join(" ")
    }

    /// Makes it one team of a scenario. `shared` are the settings of every entrant, which its own overrule.
    pub(super) fn play_as(&self, team: &str, shared: &[String], source: ScenarioSource) -> Result<ScenarioSource> {
        let source = source.with_brain(team, &self.brain)?;
        let settings = shared.iter().chain(&self.settings);
        Ok(settings.fold(source, |source, setting| source.with_setting(format!("teams.{team}.{setting}"))))
    }

    /// An error in a match against itself, in its own terms: the teams' names are the league's, and the user never wrote them.
    pub(super) fn blame(&self, team: &str, error: &Error) -> Error {
        let cause = error.parts().1;
        let place = match error.parts().0.split_once(&format!("teams.{team}.")) {
            Some((_, setting)) => format!("the entrant `{}`, {setting}", self.name),
            None => format!("the entrant `{}`", self.name),
        };
        let blamed = Error::new(place, cause.replace(&format!("`{team}`"), "its team"));
        error.remedy().into_iter().fold(blamed, Error::with_remedy)
    }

    /// The same with one tactic fewer.
    pub(super) fn without(&self, tactic: &str, all: &[&str]) -> Self {
        let kept: Vec<String> = all.iter().filter(|&&other| other != tactic).map(|name| format!("{name:?}")).collect();
        let settings = self.settings.iter().cloned().chain([format!("tactics=[{}]", kept.join(","))]).collect();
        Self { name: format!("{} without {tactic}", self.name), settings, ..self.clone() }
    }
}
