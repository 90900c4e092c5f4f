//! Reads a tree of nodes into a typed struct with serde.
//!
//! It is as lenient as the file formats are: names match in any case, a number may be quoted, and a single value is
//! accepted as a list. The struct's field names supply the suggestion for a misspelt key.

use std::fmt::Display;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Expected, IntoDeserializer, Unexpected, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::located::LOCATED;
use super::{Node, Value, is_same_name};
use crate::error::{Error, Result};

impl Node {
    /// Deserialises this node. A key that the type does not have is an error.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(Input::Given(self)).map_err(|fault| fault.at(self))
    }
}

/// Serde creates errors without a location, so the innermost node that an error passes through adds its own.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("{0}")]
    Placed(#[from] Error),
    #[error("must be {0}")]
    Expected(String),
    #[error("{0}")]
    Other(String),
}

impl Fault {
    fn at(self, node: &Node) -> Error {
        match self {
            Self::Placed(error) => error,
            Self::Expected(wanted) => node.is_not(wanted),
            Self::Other(cause) => node.error(cause),
        }
    }
}

impl de::Error for Fault {
    fn custom<T: Display>(cause: T) -> Self {
        Self::Other(cause.to_string())
    }

    fn invalid_type(_: Unexpected, wanted: &dyn Expected) -> Self {
        Self::Expected(wanted.to_string())
    }

    fn invalid_value(_: Unexpected, wanted: &dyn Expected) -> Self {
        Self::Expected(wanted.to_string())
    }
}

#[derive(Clone, Copy)]
enum Input<'a> {
    Given(&'a Node),
    /// A struct field that is missing from its table.
    Absent {
        table: &'a Node,
        key: &'static str,
    },
    /// The place or key of an `Origin`.
    Text(&'a str),
}

type Visited<'de, V> = std::result::Result<<V as Visitor<'de>>::Value, Fault>;

impl<'a> Input<'a> {
    fn visit<T>(self, visit: impl FnOnce(&'a Node) -> std::result::Result<T, Fault>) -> std::result::Result<T, Fault> {
        let node = match self {
            Self::Given(node) => node,
            Self::Absent { table, key } => table.require(key)?,
            Self::Text(text) => return Err(Fault::Other(format!("`{text}` is only text"))),
        };
        visit(node).map_err(|fault| fault.at(node).into())
    }
}

fn list(items: &[Node]) -> SeqDeserializer<impl Iterator<Item = Input<'_>>, Fault> {
    SeqDeserializer::new(items.iter().map(Input::Given))
}

impl<'de> IntoDeserializer<'de, Fault> for Input<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Input<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.visit(|node| match &node.value {
            Value::Text(text) => visitor.visit_str(text.trim()),
            Value::Number(number) if *number as i64 as f64 == *number => visitor.visit_i64(*number as i64),
            Value::Number(number) => visitor.visit_f64(*number),
            Value::Flag(flag) => visitor.visit_bool(*flag),
            Value::List(items) => visitor.visit_seq(list(items)),
            Value::Table(entries) => visitor
                .visit_map(MapDeserializer::new(entries.iter().map(|entry| (entry.key.as_str(), Input::Given(entry))))),
        })
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.visit(|node| visitor.visit_bool(node.flag()?))
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.visit(|node| visitor.visit_u32(node.whole()?))
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.visit(|node| visitor.visit_f64(node.any_number().ok_or_else(|| node.is_not("a number"))?))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        match self {
            Self::Text(text) => visitor.visit_str(text),
            _ => self.visit(|node| visitor.visit_string(node.text()?)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        if let Self::Absent { .. } = self { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.visit(|node| visitor.visit_seq(list(node.items())))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Visited<'de, V> {
        match self {
            Self::Given(node) if name == "Points" && node.is_numbers() => {
                visitor.visit_newtype_struct(list(std::slice::from_ref(node)))
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, name: &'static str, _: usize, visitor: V) -> Visited<'de, V> {
        let (place, key) = match self {
            Self::Given(node) if name == LOCATED => (&node.place, node.key.as_str()),
            Self::Absent { table, key } if name == LOCATED => (&table.place, key),
            _ => return self.deserialize_any(visitor),
        };
        visitor.visit_seq(SeqDeserializer::new([Self::Text(place), Self::Text(key), self].into_iter()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Visited<'de, V> {
        self.visit(|table| {
            let mut inputs: Vec<_> = fields.iter().map(|&key| (key, Input::Absent { table, key })).collect();
            for entry in table.entries()? {
                let exact = fields.iter().position(|key| *key == entry.key);
                let index = exact.or_else(|| fields.iter().position(|key| is_same_name(key, &entry.key)));
                let unknown = || Error::unknown(&entry.place, "key", &entry.key, fields.iter().copied());
                inputs[index.ok_or_else(unknown)?].1 = Input::Given(entry);
            }
            visitor.visit_map(MapDeserializer::new(inputs.into_iter()))
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Visited<'de, V> {
        self.visit(|node| {
            let choices: Vec<(&str, &str)> = variants.iter().map(|&variant| (variant, variant)).collect();
            visitor.visit_enum(node.choice(&name.to_lowercase(), &choices)?.into_deserializer())
        })
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 i128 u8 u16 u64 u128 f32 char str bytes byte_buf unit unit_struct tuple map identifier
        ignored_any
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use serde::{Deserialize, Serialize};

    use crate::document::{Entries, Key, Located, Point, Points, parse};

    #[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Colour {
        DeepBlue,
    }

    #[derive(Debug, Default, Serialize, Deserialize)]
    struct Sample {
        count: Key<u32>,
        colour: Key<Colour>,
        names: Key<Vec<Located<String>>>,
        route: Key<Points>,
        teams: Key<Entries<Sample>>,
    }

    fn read(text: &str) -> crate::error::Result<Sample> {
        parse("f.toml", text)?.deserialize()
    }

    #[test]
    fn loose_spellings_read_like_strict_ones_and_are_written_strictly() {
        let loose =
            read("Count = '3'\nCOLOUR = 'Deep blue'\nnames = 'a'\nroute = [1, 2, 3.5]\nteams.z = {}\nteams.a = {}");
        let loose = loose.unwrap();
        assert_eq!(loose.route.get().unwrap().0[0].value, Point::At(DVec3::new(1.0, 2.0, 3.5)));
        let strict =
            "count = 3\ncolour = \"deep_blue\"\nnames = [\"a\"]\nroute = [[1.0, 2.0, 3.5]]\n\n[teams.z]\n\n[teams.a]\n";
        assert_eq!(toml::to_string(&loose).unwrap(), strict);
        assert_eq!(toml::to_string(&read(strict).unwrap()).unwrap(), strict);
    }

    #[test]
    fn an_error_names_the_line_and_the_nearest_key() {
        let misspelt = read("count = 1\n[teams.a]\ncuont = 2").unwrap_err();
        assert_eq!(misspelt.to_string(), "f.toml:3: unknown key `cuont`");
        assert!(misspelt.remedy().unwrap().starts_with("the nearest is `count`"));
        let short = read("route = [\n[1, 2, 3],\n[1, 2]]").unwrap_err().to_string();
        assert!(short.starts_with("f.toml:3: `route` is a list, but must be one point"), "{short}");
        let sample = read("\ncount = 9\n\n[teams.a]").unwrap();
        let far = sample.count.within(0..=5).unwrap_err();
        assert_eq!(far.to_string(), "f.toml:2: `count` is 9, but must be a number from 0 to 5");
        let lacking = sample.teams.entries()[0].value.count.require().unwrap_err();
        assert_eq!(lacking.to_string(), "f.toml:4: the table lacks the key `count`");
    }
}
