//! The one error type: where the input is wrong, why, and what to do about it.

use std::fmt::Display;

/// Input that cannot be used. It prints as `PLACE: CAUSE`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct Error {
    place: String,
    cause: String,
    remedy: Option<String>,
}

/// A result whose failure is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// `place` is a file, a flag or whatever else the user would have to change.
    pub fn new(place: impl Display, cause: impl Display) -> Self {
        Self { place: place.to_string(), cause: cause.to_string(), remedy: None }
    }

    pub(crate) fn at_line(file: &str, line: usize, cause: impl Display) -> Self {
        Self::new(format!("{file}:{line}"), cause)
    }

    pub(crate) fn with_remedy(self, remedy: impl Display) -> Self {
        Self { remedy: Some(remedy.to_string()), ..self }
    }

    /// The same error, met while following what is written at `place`.
    pub(crate) fn within(self, place: &str) -> Self {
        Self { place: format!("{place}: {}", self.place), ..self }
    }

    /// A name that is not among `known`; the remedy offers the nearest one.
    pub(crate) fn unknown<'a>(
        place: impl Display,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const MOST_LISTED: usize = 24;
        let known: Vec<&str> = known.into_iter().collect();
        let lower = name.to_lowercase();
        let nearest = known.iter().min_by_key(|other| strsim::damerau_levenshtein(&lower, &other.to_lowercase()));
        let remedy = match nearest {
            None => format!("there is no {what} to choose from"),
            Some(nearest) if known.len() > MOST_LISTED => format!("the nearest is `{nearest}`"),
            Some(nearest) => format!("the nearest is `{nearest}`; the choices are {}", known.join(", ")),
        };
        Self::new(place, format!("unknown {what} `{}`", excerpt(name))).with_remedy(remedy)
    }

    /// Where, and why.
    pub(crate) fn parts(&self) -> (&str, &str) {
        (&self.place, &self.cause)
    }

    /// The cause with its remedy, on one line.
    pub(crate) fn told(&self) -> String {
        self.remedy.as_ref().map_or(self.cause.clone(), |remedy| format!("{}; {remedy}", self.cause))
    }

    /// What to change, where that is known.
    pub fn remedy(&self) -> Option<&str> {
        self.remedy.as_deref()
    }
}

/// Text from a user's file, cut short and with control characters escaped, fit for a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    let mut shown = String::new();
    for (count, character) in text.chars().enumerate() {
        if count == MOST_CHARACTERS {
            shown.push('…');
            break;
        } else if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Text from a user's file without its control characters.
pub(crate) fn printable(text: &str) -> String {
    text.chars().filter(|character| !character.is_control()).collect()
}
