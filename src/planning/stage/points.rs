//! Points as users write them, and why one is no place to stand.

use defilade_formats::document::{Key, Point, Points, parse_point, point_text};
use defilade_formats::{Error, Result};
use defilade_nav::collision::Mask;
use defilade_nav::mesh::Place;
use glam::DVec3;

use super::Stage;

impl Stage {
    /// Reads a point as users give it: `X,Y,Z` in metres, or an entity's `targetname`.
    /// `asked_by` is the option or line that gave it, for the message if it is no place to stand.
    pub fn place(&self, text: &str, asked_by: &str) -> Result<Place> {
        let named = self.level.entities.iter().find(|entity| entity.targetname.as_deref() == Some(text));
        let (point, place) = match named {
            Some(spawn) if spawn.is_spawn() => (spawn.origin, self.nav.drop_to_floor(&self.level, spawn.origin)),
            Some(entity) => (entity.origin, self.snap(entity.origin)),
            None if text.contains(',')
                || text.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '-') =>
            {
                let point = parse_point(text).ok_or_else(|| {
                    Error::new(asked_by, format!("`{}` is not a point", defilade_formats::error::excerpt(text)))
                        .with_remedy("give three numbers in metres, as in 12.5,-3,0")
                })?;
                (point, self.snap(point))
            }
            None => {
                let names = self.level.entities.iter().filter_map(|entity| entity.targetname.as_deref());
                return Err(Error::unknown(
                    asked_by,
                    "targetname",
                    text,
                    names.collect::<std::collections::BTreeSet<_>>(),
                ));
            }
        };
        place.ok_or_else(|| self.no_place(point, asked_by))
    }

    /// As [`Self::place`], for a typed point.
    pub fn place_of(&self, point: &Point, asked_by: &str) -> Result<Place> {
        match *point {
            Point::Named(ref name) => self.place(name, asked_by),
            Point::At(feet) if !feet.is_finite() || feet.abs().max_element() >= 1e9 => {
                Err(Error::new(asked_by, format!("{feet} is not a point")).with_remedy("give three numbers in metres"))
            }
            Point::At(feet) => self.snap(feet).ok_or_else(|| self.no_place(feet, asked_by)),
        }
    }

    /// The point under a key that must be given.
    pub(crate) fn read_place(&self, key: &Key<Point>) -> Result<Place> {
        self.place_of(key.require()?, key.place())
    }

    /// The points under a key that must have at least one.
    pub(crate) fn read_places(&self, key: &Key<Points>) -> Result<Vec<Place>> {
        let Points(points) = key.require()?;
        if points.is_empty() {
            return Err(key.error("must have at least one point"));
        }
        points.iter().map(|point| self.place_of(&point.value, point.place())).collect()
    }

    /// Says why a point snaps to no area.
    pub(crate) fn why_no_place(&self, point: DVec3) -> &'static str {
        let (space, agent) = (&self.level.space, self.nav.agent());
        let knee = point + DVec3::Z * agent.step_m;
        if space.overlaps(agent.hull(), point, Mask::HARM) {
            "is in lava, slime or a hurt volume"
        } else if !space.is_clear(knee, knee, Mask::BODY) {
            "is inside a wall or another solid"
        } else if self.nav.snap(point).is_some() {
            "has a solid between it and the nearest floor"
        } else if space.overlaps(agent.hull(), knee, Mask::BODY) {
            "has too little room for a body"
        } else {
            "has no floor within 1 m sideways, 0.6 m up or 2 m down"
        }
    }

    fn no_place(&self, point: DVec3, asked_by: &str) -> Error {
        let nearest = self.nearest_ground(point);
        Error::new(asked_by, format!("the point {} {}", point_text(point), self.why_no_place(point)))
            .with_remedy(format!("points are the feet, in metres; the nearest ground is at {}", point_text(nearest)))
    }
}
