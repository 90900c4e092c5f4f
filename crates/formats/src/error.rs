//! The one error type: where the input is wrong, why, and what to do about it.

use std::fmt::Display;
use std::ops::RangeInclusive;

use defilade_nav::level::OutOfBounds;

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
    /// Creates an error. `place` is a file, an [`option`] or whatever else the user would have to change.
    pub fn new(place: impl Display, cause: impl Display) -> Self {
        Self { place: escaped(&place.to_string()), cause: escaped(&cause.to_string()), remedy: None }
    }

    /// An error at a line of a file, counted from 1.
    pub fn at_line(file: &str, line: usize, cause: impl Display) -> Self {
        Self::new(format!("{file}:{line}"), cause)
    }

    /// Adds what the user can do about it.
    pub fn with_remedy(self, remedy: impl Display) -> Self {
        Self { remedy: Some(escaped(&remedy.to_string())), ..self }
    }

    /// Prefixes the location with `place`, such as the line that referred to the faulty file.
    pub fn within(self, place: &str) -> Self {
        Self { place: format!("{}: {}", escaped(place), self.place), ..self }
    }

    /// An error for a name that is not among `known`. The remedy suggests the nearest one.
    pub fn unknown<'a>(place: impl Display, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const MAX_LISTED: usize = 24;
        let known: Vec<&str> = known.into_iter().collect();
        let lower = name.to_lowercase();
        let nearest = known.iter().min_by_key(|other| strsim::damerau_levenshtein(&lower, &other.to_lowercase()));
        let remedy = match nearest {
            None => format!("there is no {what} to choose from"),
            Some(nearest) if known.len() > MAX_LISTED => format!("the nearest is `{nearest}`"),
            Some(nearest) => format!("the nearest is `{nearest}`; the choices are {}", known.join(", ")),
        };
        Self::new(place, format!("unknown {what} `{}`", excerpt(name))).with_remedy(remedy)
    }

    /// Rewrites each [`option`] in the location and the remedy as users know it, for example as a command-line flag. An
    /// option for which `spell` returns `None` is left unchanged.
    pub fn with_options_spelled(self, spell: impl Fn(&str) -> Option<String>) -> Self {
        let respell = |text: String| {
            let mut parts = text.split(OPTION);
            let before = parts.next().unwrap_or_default().to_owned();
            parts.fold(before, |done, part| {
                let spelled = part.split_once('`').and_then(|(name, rest)| Some(spell(name)? + rest));
                done + &spelled.unwrap_or_else(|| format!("{OPTION}{part}"))
            })
        };
        Self { place: respell(self.place), remedy: self.remedy.map(respell), cause: self.cause }
    }

    /// The location and the cause.
    pub fn parts(&self) -> (&str, &str) {
        (&self.place, &self.cause)
    }

    /// The cause with its remedy, on one line.
    pub fn told(&self) -> String {
        self.remedy.as_ref().map_or(self.cause.clone(), |remedy| format!("{}; {remedy}", self.cause))
    }

    /// What to change, where that is known.
    pub fn remedy(&self) -> Option<&str> {
        self.remedy.as_deref()
    }
}

const OPTION: &str = "the option `";

/// Formats the name of a request's field for an error. The library does not know whether the user gave it as a flag, a
/// keyword argument or a struct field; see [`Error::with_options_spelled`].
pub fn option(name: &str) -> String {
    format!("{OPTION}{name}`")
}

/// Checks that the value of the option `name` is in range.
pub fn check_range<T: PartialOrd + Display>(name: &str, number: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&number) {
        return Ok(number);
    }
    let remedy = format!("give a number from {} to {}", range.start(), range.end());
    Err(Error::new(option(name), format!("{} is out of range", excerpt(&number.to_string()))).with_remedy(remedy))
}

impl From<OutOfBounds> for Error {
    fn from(error: OutOfBounds) -> Self {
        Self::new(error.place, error.cause).with_remedy("move or shrink the brush, or give the map's units per metre")
    }
}

/// Escapes control characters, so that a terminal displays them instead of acting on them.
pub fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown
}

/// Text from a user's file, cut short and escaped.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 40;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => escaped(&text[..end]) + "…",
        None => escaped(text),
    }
}

/// The known name that `name` is probably a misspelling of. Names that differ only in their digits are different names.
pub fn near_miss<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |text: &str| text.to_lowercase().replace(|character: char| character.is_ascii_digit(), "");
    let is_near = |known: &&str| {
        (1..=(known.len() / 3).min(2)).contains(&strsim::damerau_levenshtein(&letters(name), &letters(known)))
    };
    known.into_iter().find(is_near)
}

/// Removes the control characters from untrusted text.
pub fn printable(text: &str) -> String {
    text.chars().filter(|character| !character.is_control()).collect()
}
