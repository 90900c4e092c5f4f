//! Compiled `.bsp` levels. Each game's file is a header that locates lumps, and each lump is an array of records.

mod quake_1;
mod quake_2;
mod quake_3;

use std::cell::Cell;
use std::ops::Range;

use defilade_nav::collision::Plane;
use defilade_nav::level::limits;
use glam::DVec3;

use super::syntax::{self, RawEntity};
use crate::error::{Error, Result};
use crate::files;

/// A lump's name, its number in the header, and the bytes in one of its records.
struct Lump(&'static str, usize, usize);

const ENTITIES: Lump = Lump("entities", 0, 1);

#[derive(Clone, Copy, PartialEq)]
pub enum Game {
    /// With BSP2 and GoldSrc.
    Quake1,
    Quake2,
    /// With Quake Live and Return to Castle Wolfenstein.
    Quake3,
}

/// Whether the bytes start with a BSP signature. Unsupported games' formats match too, so that they get a specific
/// error.
pub fn is_compiled(bytes: &[u8]) -> bool {
    matches!(
        bytes.first_chunk(),
        Some(b"IBSP" | b"VBSP" | b"RBSP" | b"QBSP" | b"FBSP" | b"BSP2" | b"2PSB" | [29 | 30, 0, 0, 0])
    )
}

fn word(record: &[u8], index: usize) -> [u8; 4] {
    record.get(4 * index..).and_then(|rest| rest.first_chunk().copied()).unwrap_or([0xff; 4])
}

fn whole(record: &[u8], index: usize) -> i32 {
    i32::from_le_bytes(word(record, index))
}

fn point(record: &[u8]) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|index| f32::from_le_bytes(word(record, index)).into()))
}

/// Reads a first index and a count as a range. Negative values give a range outside any lump.
fn span(record: &[u8], index: usize) -> Range<usize> {
    let [first, count] = [index, index + 1].map(|index| whole(record, index) as u32 as usize);
    first..first.saturating_add(count)
}

fn half(record: &[u8], index: usize) -> u16 {
    record.get(2 * index..).and_then(|rest| rest.first_chunk().copied()).map_or(u16::MAX, u16::from_le_bytes)
}

/// A name that ends at the first zero.
fn text(field: &[u8]) -> &str {
    field.split(|&byte| byte == 0).next().and_then(|name| str::from_utf8(name).ok()).unwrap_or("unnamed")
}

fn plane(record: &[u8], origin: DVec3) -> Option<Plane> {
    let offset = f64::from(f32::from_le_bytes(word(record, 3)));
    let normal = point(record).try_normalize().filter(|_| offset.is_finite())?;
    Some(Plane::facing(normal, origin + normal * offset))
}

pub struct File<'a> {
    name: &'a str,
    bytes: &'a [u8],
    pub game: Game,
    entity_text: String,
    /// A valid file uses no record twice, so its size bounds the work. This stops a damaged file from multiplying it.
    parts_left: Cell<usize>,
}

impl<'a> File<'a> {
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Result<Self> {
        let unsupported = |what: &str| {
            Err(Error::new(name, format!("this is a compiled level {what}, which is not supported"))
                .with_remedy("give the level's .map source, or export it as a mesh"))
        };
        let game = match (&word(bytes, 0), whole(bytes, 1)) {
            (b"BSP2" | [29 | 30, 0, 0, 0], _) => Game::Quake1,
            (b"IBSP", 38) => Game::Quake2,
            (b"IBSP", 46 | 47) => Game::Quake3,
            (b"IBSP", version) => return unsupported(&format!("of version {version}")),
            (b"VBSP", _) => return unsupported("of the Source engine"),
            (other, _) => return unsupported(&format!("in the {} format", text(other))),
        };
        let file = Self { name, bytes, game, entity_text: String::new(), parts_left: Cell::new(bytes.len() / 3) };
        let text = file.lump(&ENTITIES)?.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(Self { entity_text: files::decode(text), ..file })
    }

    /// Counts one record, and this many more that it refers to.
    fn spend(&self, more: usize) -> Result<()> {
        let left = self.parts_left.get().checked_sub(more + 1);
        left.map(|left| self.parts_left.set(left))
            .ok_or_else(|| self.damaged("its models and brushes overlap".to_owned()))
    }

    fn damaged(&self, cause: String) -> Error {
        Error::new(self.name, cause).with_remedy("the file is cut short or damaged; copy or compile it again")
    }

    fn lump(&self, Lump(name, number, _): &Lump) -> Result<&'a [u8]> {
        self.bytes
            .get(span(self.bytes, if self.game == Game::Quake1 { 1 } else { 2 } + 2 * number))
            .ok_or_else(|| self.damaged(format!("its {name} lie beyond the end of the file")))
    }

    fn records(&self, lump: &Lump, span: Range<usize>) -> Result<std::slice::ChunksExact<'a, u8>> {
        let bytes = self.lump(lump)?.get(span.start.saturating_mul(lump.2)..span.end.saturating_mul(lump.2));
        Ok(bytes
            .ok_or_else(|| self.damaged(format!("it refers to {} that it does not hold", lump.0)))?
            .chunks_exact(lump.2))
    }

    fn record(&self, lump: &Lump, index: i32) -> Result<&'a [u8]> {
        let index = index as u32 as usize;
        Ok(self.records(lump, index..index.saturating_add(1))?.next().unwrap_or_default())
    }

    /// The sides of the brush with this number and record.
    fn sides(&self, lump: &Lump, number: usize, brush: &[u8]) -> Result<std::slice::ChunksExact<'a, u8>> {
        let sides = self.records(lump, span(brush, 0))?;
        if sides.len() > limits::FACES_PER_BRUSH {
            let cause = format!("brush {number} has more than the limit of {} faces", limits::FACES_PER_BRUSH);
            return Err(Error::new(self.name, cause));
        }
        self.spend(sides.len()).map(|()| sides)
    }

    /// Each entity with the brushes and patches of its model. Record numbers take the place of line numbers.
    pub fn entities(&'a self) -> Result<Vec<RawEntity<'a>>> {
        let mut entities = syntax::entities(self.name, &self.entity_text)?;
        let fill = match self.game {
            Game::Quake1 => quake_1::fill,
            Game::Quake2 => quake_2::fill,
            Game::Quake3 => quake_3::fill,
        };
        for (number, entity) in entities.iter_mut().enumerate() {
            entity.line = number;
            let named = || entity.get("model").and_then(|model| model.strip_prefix('*')?.parse().ok());
            if let Some(model) = if number == 0 { Some(0) } else { named() } {
                fill(self, model, entity.vector("origin").filter(|_| number > 0).unwrap_or_default(), entity)?;
            }
        }
        Ok(entities)
    }
}
