//! Parses TOML into nodes.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Node, Value};
use crate::error::{Error, Result, excerpt};

/// Parses a TOML file. `file` names it in errors.
pub fn parse(file: &str, text: &str) -> Result<Node> {
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset: usize| line_ends.partition_point(|&end| end < offset);
    let place = |offset: usize| format!("{file}:{}", line_at(offset) + 1);
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.split('\n').nth(line_at(offset)).unwrap_or_default().trim();
        let remedy = if line.contains('\\') {
            "write a path with / or between single quotes"
        } else {
            "this is TOML: `key = value`, with text in straight quotes and a point in numbers"
        };
        Error::new(place(offset), format!("{} in `{}`", error.message().trim_end(), excerpt(line))).with_remedy(remedy)
    })?;
    if table.get_ref().is_empty() {
        return Err(Error::new(file, "the file has no key in it"));
    }
    Ok(Node { place: file.to_owned(), key: String::new(), value: table_of(table.get_ref(), &place)? })
}

fn table_of(table: &DeTable, place: &dyn Fn(usize) -> String) -> Result<Value> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    let mut seen = std::collections::HashSet::new();
    let nodes = entries.into_iter().map(|(key, value)| {
        let node = Node { place: place(key.span().start), ..node_of(key.get_ref(), value, place)? };
        let is_new = seen.insert(super::plain(&node.key).collect::<String>());
        if is_new { Ok(node) } else { Err(node.error("is given twice").with_remedy("keep one of them")) }
    });
    nodes.collect::<Result<_>>().map(Value::Table)
}

pub(super) fn node_of(key: &str, value: &Spanned<DeValue>, place: &dyn Fn(usize) -> String) -> Result<Node> {
    let node = |value_of| Node { place: place(value.span().start), key: key.to_owned(), value: value_of };
    Ok(node(match value.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(whole) => {
            Value::Number(i64::from_str_radix(whole.as_str(), whole.radix()).map_or(f64::INFINITY, |n| n as f64))
        }
        DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Boolean(flag) => Value::Flag(*flag),
        DeValue::Datetime(date) => Value::Text(date.to_string()),
        DeValue::Array(list) => Value::List(list.iter().map(|item| node_of(key, item, place)).collect::<Result<_>>()?),
        DeValue::Table(table) => table_of(table, place)?,
    }))
}

impl Node {
    /// Converts a value that came from code. Errors anywhere in it are reported at `place`.
    pub fn from_toml(place: &str, key: &str, value: &toml::Value) -> Self {
        let value = match value {
            toml::Value::String(text) => Value::Text(text.clone()),
            toml::Value::Integer(whole) => Value::Number(*whole as f64),
            toml::Value::Float(number) => Value::Number(*number),
            toml::Value::Boolean(flag) => Value::Flag(*flag),
            toml::Value::Datetime(date) => Value::Text(date.to_string()),
            toml::Value::Array(list) => {
                Value::List(list.iter().map(|item| Self::from_toml(place, key, item)).collect())
            }
            toml::Value::Table(table) => {
                Value::Table(table.iter().map(|(key, value)| Self::from_toml(place, key, value)).collect())
            }
        };
        Self { place: place.to_owned(), key: key.to_owned(), value }
    }
}
