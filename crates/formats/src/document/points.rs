//! Points as users write them: `X,Y,Z` in metres.

use std::fmt;

use glam::DVec3;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::Located;

/// A position on a map, before it is checked against that map.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Point {
    /// A foot position, in metres.
    At(DVec3),
    /// An entity's `targetname`, or `X,Y,Z`.
    Named(String),
}

impl From<DVec3> for Point {
    fn from(feet: DVec3) -> Self {
        Self::At(feet)
    }
}

impl From<&str> for Point {
    fn from(name: &str) -> Self {
        Self::Named(name.to_owned())
    }
}

struct PointVisitor;

impl<'de> Visitor<'de> for PointVisitor {
    type Value = Point;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("one point: [X, Y, Z] in metres, or an entity's targetname")
    }

    fn visit_str<E>(self, name: &str) -> Result<Point, E> {
        Ok(name.into())
    }

    fn visit_i64<E>(self, name: i64) -> Result<Point, E> {
        Ok(Point::Named(name.to_string()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Point, A::Error> {
        let mut parts: Vec<toml::Value> = Vec::new();
        while let Some(part) = items.next_element()? {
            parts.push(part);
        }
        let number = |part: &toml::Value| part.as_float().or(part.as_integer().map(|whole| whole as f64));
        let point = match &parts[..] {
            [toml::Value::String(name)] => Some(name.as_str().into()),
            [x, y, z] => number(x).zip(number(y)).zip(number(z)).map(|((x, y), z)| DVec3::new(x, y, z).into()),
            _ => None,
        };
        point.ok_or_else(|| de::Error::invalid_value(de::Unexpected::Seq, &self))
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PointVisitor)
    }
}

/// One point or a list of them. A list of numbers is one point.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Points(pub Vec<Located<Point>>);

impl<P: Into<Point>> FromIterator<P> for Points {
    fn from_iter<I: IntoIterator<Item = P>>(points: I) -> Self {
        Self(points.into_iter().map(|point| Located::new(point.into())).collect())
    }
}

/// Reads `X,Y,Z`.
pub fn parse_point(text: &str) -> Option<DVec3> {
    let numbers: Vec<f64> = text.split(',').map(|word| word.trim().parse().ok()).collect::<Option<_>>()?;
    Some(DVec3::from_array(numbers.try_into().ok()?))
        .filter(|point| point.abs().max_element() < 1e9 && point.is_finite())
}

/// Rounds a point so that it is short when it is written down.
pub fn to_centimetre(point: DVec3) -> DVec3 {
    // Adding zero turns -0 into 0.
    point.map(|part| (part * 100.0).round() / 100.0 + 0.0)
}

/// `X,Y,Z`, to the centimetre.
pub fn point_text(point: DVec3) -> String {
    to_centimetre(point).to_array().map(|part| part.to_string()).join(",")
}
