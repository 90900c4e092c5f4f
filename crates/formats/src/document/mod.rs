//! TOML and XML files whose every value remembers where it was written, so that an error can say so.

mod parse;
mod points;
mod read;
pub mod sheet;
mod write;
pub mod xml;

use unicode_normalization::UnicodeNormalization;

pub use parse::parse;
pub use points::{parse_point, point_text};
pub use write::key_text;

/// Scenario and weapon files longer than this are refused.
pub const LIMIT_MB: u64 = 4;

#[derive(Debug, Clone, PartialEq)]
enum Value {
    Text(String),
    Number(f64),
    Flag(bool),
    List(Vec<Node>),
    /// In the order of the file.
    Table(Vec<Node>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// `FILE:LINE`, or the flag that set it.
    pub place: String,
    /// An element of a list has the list's key.
    pub key: String,
    value: Value,
}

/// A program that writes a file can give a table this key, to have its faults blamed on that place.
pub const WRITTEN_AT: &str = "written_at";

impl Node {
    /// Takes each [`WRITTEN_AT`] key out, and makes it the place of all in its table.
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

    /// Refuses a file whose `version` is past the newest that this release reads. A table of that name is no version.
    pub fn check_version(&self, newest: u32) -> crate::Result<()> {
        match self.get("version").filter(|version| !matches!(version.value, Value::Table(_))) {
            Some(version) if version.whole(1..=u32::MAX)? > newest => Err(version
                .error(format!("is newer than {newest}, which this release reads"))
                .with_remedy("update Defilade")),
            _ => Ok(()),
        }
    }

    pub fn remove_unless_table(&mut self, key: &str) {
        if let Value::Table(entries) = &mut self.value {
            entries.retain(|entry| !is_same_name(&entry.key, key) || matches!(entry.value, Value::Table(_)));
        }
    }

    /// Empties the table under `key`, which keeps its place in the order.
    pub fn clear_table(&mut self, key: &str) {
        if let Value::Table(entries) = &mut self.value
            && let Some(entry) = entries.iter_mut().find(|entry| is_same_name(&entry.key, key))
        {
            entry.value = Value::Table(Vec::new());
        }
    }

    /// Gives a table each of another's entries, in place of any with that key.
    pub fn replace_entries(&mut self, from: &Self) {
        if let (Value::Table(entries), Value::Table(new)) = (&mut self.value, &from.value) {
            entries.retain(|entry| from.get(&entry.key).is_none());
            entries.extend(new.iter().cloned());
        }
    }

    /// Lays `over` on this: tables are merged key by key, and anything else is replaced.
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

/// Names differ neither by case, nor by how Unicode spells a letter, nor by `-` or a space for `_`.
pub fn is_same_name(a: &str, b: &str) -> bool {
    plain(a).eq(plain(b))
}

fn plain(name: &str) -> impl Iterator<Item = char> {
    name.trim().nfkc().flat_map(char::to_lowercase).map(|c| if c == '-' || c == ' ' { '_' } else { c })
}
