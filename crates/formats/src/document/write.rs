//! Nodes back to TOML.

use std::fmt::{Display, Formatter, Result};

use super::{Node, Value};

/// On one line, whatever is in it.
fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|mark| match mark {
        '"' | '\\' => format!("\\{mark}"),
        '\n' => "\\n".to_owned(),
        _ if mark.is_control() => format!("\\u{:04x}", u32::from(mark)),
        _ => mark.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// In quotes only where TOML needs them.
pub fn key_text(key: &str) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|mark| mark.is_ascii_alphanumeric() || "_-".contains(mark));
    if is_bare { key.to_owned() } else { quoted(key) }
}

impl Node {
    pub fn of_text(key: &str, text: &str) -> Self {
        Self { place: String::new(), key: key.to_owned(), value: Value::Text(text.to_owned()) }
    }

    /// `key = value`.
    pub fn line(&self) -> String {
        format!("{} = {self}", key_text(&self.key))
    }

    /// Those of a table's entries that have none of these keys.
    pub fn lines_but(&self, keys: &[&str]) -> Vec<String> {
        let is_kept = |entry: &&Self| !keys.iter().any(|key| super::is_same_name(key, &entry.key));
        self.entries().unwrap_or_default().iter().filter(is_kept).map(Self::line).collect()
    }
}

/// The value, on one line.
impl Display for Node {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match &self.value {
            Value::Text(text) => write!(out, "{}", quoted(text)),
            Value::Number(number) => write!(out, "{number}"),
            Value::Flag(flag) => write!(out, "{flag}"),
            Value::List(items) => write!(out, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Value::Table(_) => write!(out, "{{ {} }}", self.lines_but(&[]).join(", ")),
        }
    }
}
