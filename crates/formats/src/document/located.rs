//! Typed values that remember where they were written, so that a check made after parsing can still name the line.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use glam::DVec3;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;

use super::{Point, Points, is_same_name};
use crate::error::{Error, Result, excerpt};

/// Where a value was written, and under which key.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Origin {
    /// `FILE:LINE`, or the setting that gave the value. A missing key has the location of its table.
    pub place: String,
    /// The key. An element of a list has the list's key.
    pub key: String,
}

impl Origin {
    /// Creates an error at this location. `cause` continues a sentence that begins with the key.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(&self.place, format!("`{}` {cause}", excerpt(&self.key)))
    }

    /// Checks that a number is in range, and otherwise reports an error at this location.
    pub fn within<T: PartialOrd + Display>(&self, number: T, range: RangeInclusive<T>) -> Result<T> {
        if range.contains(&number) {
            return Ok(number);
        }
        let found = excerpt(&number.to_string());
        Err(self.error(format!("is {found}, but must be a number from {} to {}", range.start(), range.end())))
    }

    /// Validates and normalises a name that will be printed: 1 to 64 characters, with no control characters.
    pub fn name(&self, text: &str) -> Result<String> {
        let text = text.trim();
        if (1..=64).contains(&text.chars().count()) && !text.contains(char::is_control) {
            Ok(text.nfc().collect())
        } else {
            Err(self.error("must be a name of 1 to 64 characters on one line"))
        }
    }

    /// Looks up `name` among `choices`. `what` names the kind of choice in the error.
    pub fn choice<T: Copy>(&self, name: &str, what: &str, choices: &[(&str, T)]) -> Result<T> {
        let chosen = choices.iter().find(|(known, _)| is_same_name(known, name)).map(|&(_, value)| value);
        chosen.ok_or_else(|| Error::unknown(&self.place, what, name, choices.iter().map(|(known, _)| *known)))
    }
}

/// A value with its origin. It is serialised as the value alone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Located<T> {
    /// What was written.
    pub value: T,
    /// Where it was written.
    pub origin: Origin,
}

/// An optional key of a table. It has an origin even when it is missing.
pub type Key<T> = Located<Option<T>>;

impl<T> Located<T> {
    /// Wraps a value that came from code, and so has no location.
    pub fn new(value: T) -> Self {
        Self { value, origin: Origin::default() }
    }

    /// See [`Origin::place`].
    pub fn place(&self) -> &str {
        &self.origin.place
    }

    /// See [`Origin::error`].
    pub fn error(&self, cause: impl Display) -> Error {
        self.origin.error(cause)
    }
}

impl<T> Key<T> {
    /// The value, if it is given.
    pub fn get(&self) -> Option<&T> {
        self.value.as_ref()
    }

    /// The value, or the type's default.
    pub fn or_default(&self) -> T
    where
        T: Clone + Default,
    {
        self.value.clone().unwrap_or_default()
    }

    /// The origin, if it is given.
    pub fn given(&self) -> Option<&Origin> {
        self.value.as_ref().map(|_| &self.origin)
    }

    /// The value, or an error at its table if the key is missing.
    pub fn require(&self) -> Result<&T> {
        let Origin { place, key } = &self.origin;
        let lacking = || Error::new(place, format!("the table lacks the key `{key}`"));
        self.get().ok_or_else(|| lacking().with_remedy(format!("add `{key} = ...`")))
    }

    /// Returns an error with this cause if the key is given.
    pub fn refuse(&self, cause: impl Display) -> Result<()> {
        self.given().map_or(Ok(()), |origin| Err(origin.error(cause)))
    }

    /// This key if it is given, and otherwise `inherited`.
    pub fn or(&self, inherited: &Self) -> Self
    where
        T: Clone,
    {
        if self.value.is_none() && inherited.value.is_some() { inherited.clone() } else { self.clone() }
    }

    /// Converts or checks the value, if it is given.
    pub fn read<'a, U>(&'a self, read: impl FnOnce(&'a T, &'a Origin) -> Result<U>) -> Result<Option<U>> {
        self.get().map(|value| read(value, &self.origin)).transpose()
    }
}

impl<T: Copy + PartialOrd + Display> Key<T> {
    /// The number, if it is given. One outside the range is an error.
    pub fn within(&self, range: RangeInclusive<T>) -> Result<Option<T>> {
        self.read(|&number, origin| origin.within(number, range))
    }

    /// As [`Self::within`], for a key that must be given.
    pub fn require_within(&self, range: RangeInclusive<T>) -> Result<T> {
        self.origin.within(*self.require()?, range)
    }
}

impl Key<String> {
    /// See [`Origin::name`].
    pub fn name(&self) -> Result<Option<String>> {
        self.read(|text, origin| origin.name(text))
    }

    /// See [`Origin::choice`].
    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.read(|name, origin| origin.choice(name, what, choices))
    }
}

impl<T> Key<Vec<Located<T>>> {
    /// The elements of a list; none if it is not given.
    pub fn items(&self) -> &[Located<T>] {
        self.value.as_deref().unwrap_or_default()
    }

    /// Adds an element.
    pub fn push(&mut self, item: T) {
        self.value.get_or_insert_default().push(Located::new(item));
    }
}

impl<T> Key<Entries<T>> {
    /// The entries of a table; none if it is not given.
    pub fn entries(&self) -> &[Located<T>] {
        self.get().map_or(&[], |entries| &entries.0)
    }
}

impl<T> From<T> for Key<T> {
    fn from(value: T) -> Self {
        Self::new(Some(value))
    }
}

impl From<&str> for Key<String> {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<DVec3> for Key<Point> {
    fn from(feet: DVec3) -> Self {
        Point::At(feet).into()
    }
}

impl From<DVec3> for Key<Points> {
    fn from(feet: DVec3) -> Self {
        Points::from_iter([feet]).into()
    }
}

impl<T, Item: Into<T>> FromIterator<Item> for Key<Vec<Located<T>>> {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        Self::new(Some(items.into_iter().map(|item| Located::new(item.into())).collect()))
    }
}

impl<T: Serialize> Serialize for Located<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

/// A node deserialises a tuple struct of this name as its place, its key and its value.
pub(super) const LOCATED: &str = "Located";

struct LocatedVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for LocatedVisitor<T> {
    type Value = Located<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value of a document")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> std::result::Result<Located<T>, A::Error> {
        let short = || de::Error::invalid_length(0, &self);
        let place = parts.next_element()?.ok_or_else(short)?;
        let key = parts.next_element()?.ok_or_else(short)?;
        Ok(Located { origin: Origin { place, key }, value: parts.next_element()?.ok_or_else(short)? })
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_tuple_struct(LOCATED, 3, LocatedVisitor(PhantomData))
    }
}

/// A table whose keys are the user's own names, in the order of the file. Each name is its value's [`Origin::key`].
#[derive(Debug, Clone, PartialEq)]
pub struct Entries<T>(pub Vec<Located<T>>);

impl<T, Name: Into<String>> FromIterator<(Name, T)> for Key<Entries<T>> {
    fn from_iter<I: IntoIterator<Item = (Name, T)>>(entries: I) -> Self {
        let entry =
            |(name, value): (Name, T)| Located { value, origin: Origin { place: String::new(), key: name.into() } };
        Entries(entries.into_iter().map(entry).collect()).into()
    }
}

impl<T: Serialize> Serialize for Entries<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|entry| (&entry.origin.key, &entry.value)))
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = Entries<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a table with a key for each name, as in [teams.blue]")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> std::result::Result<Entries<T>, A::Error> {
        let mut entries = Vec::new();
        while let Some((de::IgnoredAny, entry)) = table.next_entry()? {
            entries.push(entry);
        }
        Ok(Entries(entries))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor(PhantomData))
    }
}
