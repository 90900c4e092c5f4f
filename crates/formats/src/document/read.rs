//! Reads validated values from nodes.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::{Node, Origin, Value, is_same_name};
use crate::error::{Error, Result, excerpt};

impl Node {
    /// The node's location and key.
    pub fn origin(&self) -> Origin {
        Origin { place: self.place.clone(), key: self.key.clone() }
    }

    /// See [`Origin::error`].
    pub fn error(&self, cause: impl Display) -> Error {
        self.origin().error(cause)
    }

    pub(super) fn is_not(&self, wanted: impl Display) -> Error {
        let found = match &self.value {
            Value::Text(text) => format!("\"{}\"", excerpt(text)),
            Value::Number(number) => excerpt(&number.to_string()),
            Value::Flag(flag) => flag.to_string(),
            Value::List(_) => "a list".to_owned(),
            Value::Table(_) => "a table".to_owned(),
        };
        self.error(format!("is {found}, but must be {wanted}"))
    }

    /// The entries of a table.
    pub fn entries(&self) -> Result<&[Self]> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.is_not("a table of keys")),
        }
    }

    /// Checks that this is a table with no key but these.
    pub(crate) fn allow(&self, keys: &[&str]) -> Result<&Self> {
        match self.entries()?.iter().find(|entry| !keys.iter().any(|key| is_same_name(key, &entry.key))) {
            Some(entry) => Err(Error::unknown(&entry.place, "key", &entry.key, keys.iter().copied())),
            None => Ok(self),
        }
    }

    /// The entry of a table under `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Table(entries) = &self.value else { return None };
        entries.iter().find(|entry| is_same_name(&entry.key, key))
    }

    pub(crate) fn require(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| {
            let owner = if self.key.is_empty() { "the file".to_owned() } else { format!("`{}`", excerpt(&self.key)) };
            Error::new(&self.place, format!("{owner} lacks the key `{key}`")).with_remedy(format!("add `{key} = ...`"))
        })
    }

    /// The elements of a list. Any other value is a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The elements under `key`; none if it is absent.
    pub(crate) fn items_of(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    pub(super) fn any_number(&self) -> Option<f64> {
        match &self.value {
            Value::Number(number) => Some(*number),
            Value::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    pub(crate) fn number(&self, range: RangeInclusive<f64>) -> Result<f64> {
        let number = self.any_number().filter(|number| range.contains(number));
        number.ok_or_else(|| self.is_not(format!("a number from {} to {}", range.start(), range.end())))
    }

    pub(super) fn whole(&self) -> Result<u32> {
        let whole = self.any_number().filter(|&number| f64::from(number as u32) == number);
        whole.map(|number| number as u32).ok_or_else(|| self.is_not("a whole number, 0 or more"))
    }

    /// Reads exactly `COUNT` numbers, separated by spaces or commas, each within ±`most`.
    pub(crate) fn numbers<const COUNT: usize>(&self, most: f64) -> Result<[f64; COUNT]> {
        let text = self.text()?;
        let words = text.split(|mark: char| mark.is_whitespace() || mark == ',').filter(|word| !word.is_empty());
        let numbers =
            words.map(|word| word.parse().ok().filter(|number: &f64| number.abs() <= most)).collect::<Option<Vec<_>>>();
        numbers
            .and_then(|numbers| numbers.try_into().ok())
            .ok_or_else(|| self.is_not(format!("{COUNT} numbers within ±{most}")))
    }

    pub(crate) fn flag(&self) -> Result<bool> {
        match &self.value {
            Value::Flag(flag) => Ok(*flag),
            Value::Text(text) => text.trim().to_lowercase().parse().map_err(|_| self.is_not("true or false")),
            _ => Err(self.is_not("true or false")),
        }
    }

    /// The text, trimmed. A number is taken as text too.
    pub fn text(&self) -> Result<String> {
        match &self.value {
            Value::Text(text) => Ok(text.trim().to_owned()),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(self.is_not("text in quotes")),
        }
    }

    /// Reads a name that is safe to print. See [`Origin::name`].
    pub(crate) fn name(&self) -> Result<String> {
        self.origin().name(&self.text()?)
    }

    /// Whether this is a list of numbers, and so one point and not a list of points.
    pub(crate) fn is_numbers(&self) -> bool {
        let is_number = |item: &Self| matches!(item.value, Value::Number(_));
        matches!(&self.value, Value::List(items) if items.first().is_some_and(is_number))
    }

    /// Looks up this text among `choices`. `what` names the kind of choice in the error.
    pub(crate) fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        self.origin().choice(&self.text()?, what, choices)
    }

    /// Reads the value under `key`, if there is one.
    pub(crate) fn optional<T>(&self, key: &str, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub(crate) fn number_or(&self, key: &str, range: RangeInclusive<f64>, default: f64) -> Result<f64> {
        self.get(key).map_or(Ok(default), |node| node.number(range))
    }

    pub(crate) fn flag_or(&self, key: &str, default: bool) -> Result<bool> {
        self.get(key).map_or(Ok(default), Self::flag)
    }
}
