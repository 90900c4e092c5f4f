//! TOML, XML and CSV documents whose values keep their source locations, for error messages.
//!
//! A TOML or XML file is parsed into a tree of [`Node`]s. Settings and other files are merged into that tree, and
//! [`Node::deserialize`] then reads it into a typed struct whose fields are [`Key`]s.

mod deserialize;
mod located;
mod parse;
mod points;
mod read;
mod setting;
pub mod sheet;
pub mod xml;

pub use located::{Entries, Key, Located, Origin};
pub use parse::parse;
pub use points::{Point, Points, parse_point, point_text, to_centimetre};
pub use setting::Setting;
use unicode_normalization::UnicodeNormalization;

/// Scenario and weapon files longer than this are refused.
pub const LIMIT_MB: u64 = 4;

#[derive(Debug, Clone, PartialEq)]
enum Value {
    Text(String),
    Number(f64),
    Flag(bool),
    List(Vec<Node>),
    /// The entries, in file order.
    Table(Vec<Node>),
}

/// A value of any type, with its key and where it was written.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// `FILE:LINE`, or the setting that gave it.
    pub place: String,
    /// The key. An element of a list has the list's key.
    pub key: String,
    value: Value,
}

/// A program that generates a file can give a table this key, so that errors in it point to the original source.
const WRITTEN_AT: &str = "written_at";

impl Node {
    /// Removes each `written_at` key, and makes its value the location of everything in its table. `origin` is the
    /// location inherited from an enclosing table, if any.
    pub fn trace_back(&mut self, mut origin: Option<String>) {
        if let Value::Table(entries) = &mut self.value
            && let Some(index) = entries.iter().position(|entry| entry.key == WRITTEN_AT)
            && let Value::Text(place) = &entries[index].value
        {
            origin = Some(crate::error::printable(place));
            entries.remove(index);
        }
        if let Value::Table(children) | Value::List(children) = &mut self.value {
            children.iter_mut().for_each(|child| child.trace_back(origin.clone()));
        }
        if let Some(origin) = origin {
            self.place = origin;
        }
    }

    /// Rejects a file whose `version` is above `newest`. A table named `version` is not treated as a version number.
    pub fn check_version(&self, newest: u32) -> crate::error::Result<()> {
        match self.get("version").filter(|version| !matches!(version.value, Value::Table(_))) {
            Some(version) if version.origin().within(version.whole()?, 1..=u32::MAX)? > newest => Err(version
                .error(format!("is newer than {newest}, which this release reads"))
                .with_remedy("update Defilade")),
            _ => Ok(()),
        }
    }

    /// Removes the entry under `key`, unless it is a table.
    pub fn remove_unless_table(&mut self, key: &str) {
        if let Value::Table(entries) = &mut self.value {
            entries.retain(|entry| !is_same_name(&entry.key, key) || matches!(entry.value, Value::Table(_)));
        }
    }

    /// Empties the table under `key`, without changing its position among the keys.
    pub fn clear_table(&mut self, key: &str) {
        if let Value::Table(entries) = &mut self.value
            && let Some(entry) = entries.iter_mut().find(|entry| is_same_name(&entry.key, key))
        {
            entry.value = Value::Table(Vec::new());
        }
    }

    /// Merges `over` into this node. Tables are merged key by key, and any other value is replaced.
    pub fn merge(&mut self, over: &Self) {
        match (&mut self.value, &over.value) {
            (Value::Table(entries), Value::Table(changes)) => {
                self.place.clone_from(&over.place);
                for change in changes {
                    match entries.iter_mut().find(|entry| is_same_name(&entry.key, &change.key)) {
                        Some(entry) => entry.merge(change),
                        None => entries.push(change.clone()),
                    }
                }
            }
            _ => self.clone_from(over),
        }
    }
}

/// Compares names, ignoring case and Unicode normalisation, and treating `-` and spaces as `_`.
pub fn is_same_name(a: &str, b: &str) -> bool {
    plain(a).eq(plain(b))
}

fn plain(name: &str) -> impl Iterator<Item = char> {
    name.trim().nfkc().flat_map(char::to_lowercase).map(|c| if c == '-' || c == ' ' { '_' } else { c })
}
