//! Overrides for single keys and whole tables of a document.

use serde::{Deserialize, Serialize};
use toml::de::DeValue;

use super::parse::node_of;
use super::{Node, Origin, Value, is_same_name};
use crate::error::{Error, Result, excerpt, option};

const MAX_DEPTH: usize = 16;

/// A new value for the key at a dotted path. An element of a list is picked by its `name`, or by its number from 1.
///
/// It is stored as `PATH=VALUE`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Setting {
    /// `PATH=VALUE` as a user typed it. A value that is not TOML is text.
    Text(String),
    /// A path and its value.
    Value(String, toml::Value),
}

impl From<String> for Setting {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Setting> for String {
    fn from(setting: Setting) -> Self {
        match setting {
            Setting::Text(text) => text,
            Setting::Value(path, value) => format!("{path}={value}"),
        }
    }
}

impl Setting {
    /// Splits the setting into its path and value, or returns `None` if it has no `=`.
    fn path_and_value(&self, place: &str) -> Result<Option<(&str, Node)>> {
        fn last_key(path: &str) -> &str {
            path.rsplit('.').next().unwrap_or(path).trim()
        }
        Ok(match self {
            Self::Value(path, value) => Some((path, Node::from_toml(place, last_key(path), value))),
            Self::Text(text) => {
                let Some((path, text)) = text.split_once('=') else { return Ok(None) };
                let node = match DeValue::parse(text.trim()) {
                    Ok(value) => node_of(last_key(path), &value, &|_| place.to_owned())?,
                    Err(_) => Node::from_toml(place, last_key(path), &text.trim().into()),
                };
                Some((path, node))
            }
        })
    }
}

impl Origin {
    /// Whether the value came from a [`Setting`] and not from a file.
    pub fn is_setting(&self) -> bool {
        self.place.starts_with(&option("settings"))
    }
}

impl Node {
    /// Applies a setting. `check` receives each node on the path, the next key and the setting's location, and may
    /// reject them. It is skipped for the last key if the new value is a table.
    pub fn set(&mut self, setting: &Setting, check: impl Fn(&Self, &str, &str) -> Result<()>) -> Result<()> {
        let place = format!("{} {}", option("settings"), excerpt(&String::from(setting.clone())));
        let parts = setting.path_and_value(&place)?;
        let parts = parts.map(|(path, new)| (path.split('.').map(str::trim).collect::<Vec<_>>(), new));
        let Some((path, new)) = parts.filter(|(path, _)| path.len() <= MAX_DEPTH && !path.contains(&"")) else {
            return Err(Error::new(place, "this is not KEY=VALUE").with_remedy("write it as in limits.time_s=60"));
        };
        let checked = path.len() - usize::from(matches!(new.value, Value::Table(_)));
        let mut node = self;
        for (depth, key) in path.into_iter().enumerate() {
            if depth < checked {
                check(node, key, &place)?;
            }
            node = node.child(key, &place)?;
        }
        node.value = new.value;
        node.place = place;
        Ok(())
    }

    /// Merges `over` into the table under `key`, which is made if it is absent.
    pub fn merge_under(&mut self, key: &str, over: &Self) -> Result<()> {
        self.child(key, &over.place)?.merge(over);
        Ok(())
    }

    fn child(&mut self, key: &str, place: &str) -> Result<&mut Self> {
        let own_key = &self.key;
        match &mut self.value {
            Value::Table(entries) => {
                let index = entries.iter().position(|entry| is_same_name(&entry.key, key)).unwrap_or(entries.len());
                if index == entries.len() {
                    entries.push(Self { place: place.to_owned(), key: key.to_owned(), value: Value::Table(vec![]) });
                }
                Ok(&mut entries[index])
            }
            Value::List(items) => {
                let is_named = |item: &Self| {
                    item.get("name").is_some_and(|name| name.text().is_ok_and(|name| is_same_name(&name, key)))
                };
                let numbered = key.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
                let (index, count) = (items.iter().position(is_named).or(numbered), items.len());
                index.and_then(|index| items.get_mut(index)).ok_or_else(|| {
                    Error::new(place, format!("`{own_key}` has no element `{}`", excerpt(key)))
                        .with_remedy(format!("give an element's name, or its number from 1 to {count}"))
                })
            }
            _ => Err(Error::new(place, format!("`{own_key}` is one value, with no keys of its own"))),
        }
    }
}
