//! The text of a `.map` file as entities, brushes and faces, in the file's own units.

use glam::DVec3;

use super::cursor::Cursor;
use crate::map::limits;
use crate::{Error, Result};

pub struct RawFace<'a> {
    /// Clockwise from outside.
    pub points: [DVec3; 3],
    pub texture: &'a str,
    pub contents: u32,
}

pub struct RawBrush<'a> {
    pub line: usize,
    pub faces: Vec<RawFace<'a>>,
}

#[derive(Default)]
pub struct RawEntity<'a> {
    pub line: usize,
    pub keys: Vec<(&'a str, &'a str)>,
    pub brushes: Vec<RawBrush<'a>>,
    pub patches: usize,
}

impl<'a> RawEntity<'a> {
    /// Of a key given twice, the last counts, as it does in the games.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.keys.iter().rev().find(|(known, _)| known.eq_ignore_ascii_case(key)).map(|(_, value)| value.trim())
    }
}

pub fn entities<'a>(file: &'a str, text: &'a str) -> Result<Vec<RawEntity<'a>>> {
    const REMEDY: &str = "give a Quake or Valve 220 .map file, as TrenchBroom saves it";
    let mut cursor = Cursor::new(file, text);
    match cursor.peek() {
        None => return Err(Error::new(file, "the file is empty").with_remedy(REMEDY)),
        Some('{') => {}
        Some(_) => return Err(cursor.unexpected("the `{` that a map starts with").with_remedy(REMEDY)),
    }
    let (mut entities, mut shapes) = (Vec::new(), 0);
    while cursor.peek().is_some() {
        if entities.len() == limits::ENTITIES {
            return Err(cursor.error(format!("the map has more than the limit of {} entities", limits::ENTITIES)));
        }
        entities.push(entity(&mut cursor, &mut shapes)?);
    }
    Ok(entities)
}

fn entity<'a>(cursor: &mut Cursor<'a>, shapes: &mut usize) -> Result<RawEntity<'a>> {
    cursor.expect('{', "to open an entity")?;
    let mut entity = RawEntity { line: cursor.line, ..RawEntity::default() };
    while !cursor.skip('}') {
        if cursor.peek() == Some('"') {
            entity.keys.push((cursor.quoted()?, cursor.quoted()?));
        } else if cursor.skip('{') {
            *shapes += 1;
            if *shapes > limits::BRUSHES {
                return Err(cursor.error(format!("the map has more than the limit of {} brushes", limits::BRUSHES)));
            }
            shape(cursor, &mut entity)?;
        } else {
            return Err(cursor
                .unexpected(&format!("a key, a brush or the `}}` that closes the entity of line {}", entity.line)));
        }
    }
    Ok(entity)
}

/// A brush or a patch, after its opening brace.
fn shape<'a>(cursor: &mut Cursor<'a>, entity: &mut RawEntity<'a>) -> Result<()> {
    let line = cursor.line;
    if !cursor.peek().is_some_and(char::is_alphabetic) {
        entity.brushes.push(RawBrush { line, faces: faces(cursor)? });
        return Ok(());
    }
    match cursor.word() {
        "brushDef" => {
            cursor.expect('{', "after brushDef")?;
            entity.brushes.push(RawBrush { line, faces: faces(cursor)? });
        }
        "patchDef2" => {
            cursor.expect('{', "after patchDef2")?;
            cursor.name()?;
            skip_group(cursor, '(', ')')?;
            skip_group(cursor, '(', ')')?;
            cursor.expect('}', "to close the patch")?;
            entity.patches += 1;
        }
        other => {
            let cause = format!("`{}` is not a kind of brush that can be read", crate::error::excerpt(other));
            return Err(cursor
                .error(cause)
                .with_remedy("save the map in the Quake, Valve 220, Quake 2 or Quake 3 format"));
        }
    }
    cursor.expect('}', &format!("to close the brush of line {line}"))
}

/// Faces up to and including the closing brace.
fn faces<'a>(cursor: &mut Cursor<'a>) -> Result<Vec<RawFace<'a>>> {
    let mut faces = Vec::with_capacity(6);
    while !cursor.skip('}') {
        if faces.len() == limits::FACES_PER_BRUSH {
            return Err(cursor
                .error(format!("the brush has more than the limit of {} faces", limits::FACES_PER_BRUSH))
                .with_remedy("split the brush"));
        }
        faces.push(face(cursor)?);
    }
    Ok(faces)
}

fn face<'a>(cursor: &mut Cursor<'a>) -> Result<RawFace<'a>> {
    let points = [point(cursor)?, point(cursor)?, point(cursor)?];
    // Texture placement is never used, so whatever an editor wrote there is let pass.
    let mut placement_words = 5;
    if cursor.peek() == Some('(') {
        skip_group(cursor, '(', ')')?;
        placement_words = 0;
    }
    let texture = cursor.name()?;
    while cursor.peek() == Some('[') {
        skip_group(cursor, '[', ']')?;
        placement_words = 3;
    }
    let words = std::iter::from_fn(|| Some(cursor.word()).filter(|word| !word.is_empty()));
    let flags = words.enumerate().filter(|(index, _)| *index == placement_words).last();
    let contents = flags.and_then(|(_, word)| word.parse::<i64>().ok()).unwrap_or(0) as u32;
    Ok(RawFace { points, texture, contents })
}

fn point(cursor: &mut Cursor) -> Result<DVec3> {
    cursor.expect('(', "to open a face's point")?;
    let point =
        DVec3::new(cursor.number("a coordinate")?, cursor.number("a coordinate")?, cursor.number("a coordinate")?);
    cursor.expect(')', "after three coordinates")?;
    Ok(point)
}

fn skip_group(cursor: &mut Cursor, open: char, close: char) -> Result<()> {
    cursor.expect(open, "here")?;
    let mut depth = 1_usize;
    while depth > 0 {
        if cursor.skip(open) {
            depth += 1;
        } else if cursor.skip(close) {
            depth -= 1;
        } else if cursor.word().is_empty() {
            return Err(cursor.unexpected(&format!("`{close}`")));
        }
    }
    Ok(())
}
