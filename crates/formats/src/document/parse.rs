//! Text to nodes: a whole file, or one `KEY=VALUE` setting.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Node, Value, is_same_name};
use crate::error::excerpt;
use crate::{Error, Result};

/// Text that went through a word processor or a web page has typographic marks where TOML wants plain ones.
fn plain_marks(text: &str) -> String {
    let plain = |mark| match mark {
        '“' | '”' | '„' => '"',
        '‘' | '’' => '\'',
        '−' | '–' => '-',
        '\u{a0}' | '\u{202f}' | '\u{200b}' | '\u{feff}' => ' ',
        other => other,
    };
    let lines = text.split('\n').map(|line| if line.starts_with("```") { "" } else { line });
    lines.map(|line| line.chars().map(plain).collect::<String>()).collect::<Vec<_>>().join("\n")
}

pub fn parse(file: &str, text: &str) -> Result<Node> {
    parse_exactly(file, text).or_else(|_| parse_exactly(file, &plain_marks(text)))
}

fn parse_exactly(file: &str, text: &str) -> Result<Node> {
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset: usize| line_ends.partition_point(|&end| end < offset);
    let place = |offset: usize| format!("{file}:{}", line_at(offset) + 1);
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.split('\n').nth(line_at(offset)).unwrap_or_default().trim();
        let remedy = if line.contains('\\') {
            "write a path with / or between single quotes"
        } else {
            "this is TOML: `key = value`, with text in quotes and a point in numbers"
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

fn node_of(key: &str, value: &Spanned<DeValue>, place: &dyn Fn(usize) -> String) -> Result<Node> {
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
    /// Applies `a.b.c=VALUE`. An element of a list is picked by its `name`, or by its number from 1.
    /// A value that is not TOML is text. `check` may refuse each table and key on the way, but for the last
    /// when the value is a table.
    pub fn set(&mut self, setting: &str, check: impl Fn(&Self, &str, &str) -> Result<()>) -> Result<()> {
        const DEEPEST: usize = 16;
        let place = format!("--set {}", excerpt(setting));
        let parts = setting.split_once('=').map(|(path, text)| (path.split('.').map(str::trim), text.trim()));
        let Some((path, text)) =
            parts.filter(|(path, _)| path.clone().count() <= DEEPEST && !path.clone().any(str::is_empty))
        else {
            return Err(Error::new(place, "this is not KEY=VALUE").with_remedy("write it as in limits.time_s=60"));
        };
        let (mut node, checked) = (self, path.clone().count() - usize::from(text.starts_with('{')));
        for (depth, key) in path.enumerate() {
            if depth < checked {
                check(node, key, &place)?;
            }
            node = node.child(key, &place)?;
        }
        node.value = match DeValue::parse(text) {
            Ok(value) => node_of(&node.key, &value, &|_| place.clone())?.value,
            Err(_) => Value::Text(text.to_owned()),
        };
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
