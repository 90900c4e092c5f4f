//! Parses `.map` text into entities, brushes and faces, in the file's own units.

use defilade_nav::collision::Plane;
use defilade_nav::level::limits;
use glam::DVec3;

use super::cursor::Cursor;
use crate::error::{Error, Result};

pub struct RawFace<'a> {
    /// `None` if the face's points are collinear.
    pub plane: Option<Plane>,
    pub texture: &'a str,
    /// The content and surface flags that the editor wrote.
    pub contents: u32,
    pub surface: u32,
}

pub struct RawBrush<'a> {
    pub line: usize,
    pub faces: Vec<RawFace<'a>>,
    /// The content and surface flags that a compiler gave it.
    pub compiled: Option<(u32, u32)>,
}

pub struct RawPatch<'a> {
    pub line: usize,
    pub texture: &'a str,
    /// The control points, row by row.
    pub rows: Vec<Vec<DVec3>>,
    pub compiled: Option<(u32, u32)>,
}

#[derive(Default)]
pub struct RawEntity<'a> {
    pub line: usize,
    pub keys: Vec<(&'a str, &'a str)>,
    pub brushes: Vec<RawBrush<'a>>,
    pub patches: Vec<RawPatch<'a>>,
}

impl<'a> RawEntity<'a> {
    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?.replace(',', ".").parse().ok().filter(|number: &f64| number.abs() < 1e9)
    }

    pub fn vector(&self, key: &str) -> Option<DVec3> {
        let numbers: Vec<f64> =
            self.get(key)?.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
        Some(DVec3::from_array(numbers.try_into().ok()?))
            .filter(|vector| vector.abs().max_element() < 1e9 && vector.is_finite())
    }

    pub fn has_flag(&self, flag: u32) -> bool {
        self.number("spawnflags").is_some_and(|flags| flags as u32 & flag != 0)
    }

    pub fn is_of_class(&self, class: &str) -> bool {
        self.get("classname").is_some_and(|own| own.eq_ignore_ascii_case(class))
    }

    pub fn yaw_rad(&self) -> f64 {
        self.number("angle").or_else(|| Some(self.vector("angles")?.y)).unwrap_or(0.0).to_radians()
    }

    /// The value of a key. If it is repeated, the last value wins, as in the games.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.keys.iter().rev().find(|(known, _)| known.eq_ignore_ascii_case(key)).map(|(_, value)| value.trim())
    }
}

pub fn entities<'a>(file: &'a str, text: &'a str) -> Result<Vec<RawEntity<'a>>> {
    const REMEDY: &str =
        "give a mesh (.obj, .gltf or .glb), a Quake-family .map, .bsp or .pk3, a Moving AI grid or an area map";
    let mut cursor = Cursor::new(file, text);
    // Doom 3's maps begin with their version.
    if text.trim_start().starts_with("Version ") {
        _ = (cursor.word(), cursor.word());
    }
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
        entity.brushes.push(RawBrush { line, faces: faces(cursor, face)?, compiled: None });
        return Ok(());
    }
    match cursor.word() {
        "brushDef" => {
            cursor.expect('{', "after brushDef")?;
            entity.brushes.push(RawBrush { line, faces: faces(cursor, face)?, compiled: None });
        }
        "brushDef3" => {
            cursor.expect('{', "after brushDef3")?;
            // Its planes are relative to the entity's origin, which editors write before its brushes.
            let origin = entity.vector("origin").filter(|_| !entity.is_of_class("worldspawn")).unwrap_or_default();
            entity.brushes.push(RawBrush {
                line,
                faces: faces(cursor, |it| face_by_plane(it, origin))?,
                compiled: None,
            });
        }
        "patchDef2" | "patchDef3" => {
            cursor.expect('{', "after patchDef2")?;
            let texture = cursor.name()?;
            skip_group(cursor, '(', ')')?;
            entity.patches.push(RawPatch { line, texture, rows: control_points(cursor)?, compiled: None });
            cursor.expect('}', "to close the patch")?;
        }
        other => {
            let cause = format!("`{}` is not a kind of brush that can be read", crate::error::excerpt(other));
            return Err(cursor
                .error(cause)
                .with_remedy("save the map in the Quake, Valve 220, Quake 2, Quake 3 or Doom 3 format"));
        }
    }
    cursor.expect('}', &format!("to close the brush of line {line}"))
}

fn control_points(cursor: &mut Cursor) -> Result<Vec<Vec<DVec3>>> {
    cursor.expect('(', "to open the patch's points")?;
    let mut rows = Vec::new();
    while !cursor.skip(')') {
        cursor.expect('(', "to open a row of the patch")?;
        let mut row = Vec::new();
        while !cursor.skip(')') {
            if row.len().max(rows.len()) == limits::PATCH_POINTS {
                return Err(cursor.error(format!(
                    "the patch has more than the limit of {} points along a side",
                    limits::PATCH_POINTS
                )));
            }
            cursor.expect('(', "to open a point of the patch")?;
            row.push(coordinates(cursor)?);
            while !cursor.word().is_empty() {}
            cursor.expect(')', "to close a point of the patch")?;
        }
        rows.push(row);
    }
    Ok(rows)
}

fn coordinates(cursor: &mut Cursor) -> Result<DVec3> {
    Ok(DVec3::new(cursor.number("a coordinate")?, cursor.number("a coordinate")?, cursor.number("a coordinate")?))
}

/// Faces up to and including the closing brace.
fn faces<'a>(
    cursor: &mut Cursor<'a>,
    face: impl Fn(&mut Cursor<'a>) -> Result<RawFace<'a>>,
) -> Result<Vec<RawFace<'a>>> {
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
    // The points run clockwise from outside.
    let [a, b, c] = [point(cursor)?, point(cursor)?, point(cursor)?];
    // Texture alignment is never used, so it is skipped without validation.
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
    let flags: Vec<u32> = words.skip(placement_words).map(|word| word.parse::<i64>().unwrap_or(0) as u32).collect();
    let [contents, surface] = [0, 1].map(|index| flags.get(index).copied().unwrap_or(0));
    Ok(RawFace { plane: Plane::through([a, c, b]), texture, contents, surface })
}

/// A face of a `brushDef3`, whose points p have `normal · p + d = 0`.
fn face_by_plane<'a>(cursor: &mut Cursor<'a>, origin: DVec3) -> Result<RawFace<'a>> {
    cursor.expect('(', "to open a face's plane")?;
    let ((normal, length), d) = (coordinates(cursor)?.normalize_and_length(), cursor.number("the plane's distance")?);
    cursor.expect(')', "after the plane's four numbers")?;
    skip_group(cursor, '(', ')')?;
    let texture = cursor.name()?;
    while !cursor.word().is_empty() {}
    let plane = (length > 0.0).then(|| Plane::facing(normal, origin - normal * d / length));
    Ok(RawFace { plane, texture: texture.strip_prefix("textures/").unwrap_or(texture), contents: 0, surface: 0 })
}

fn point(cursor: &mut Cursor) -> Result<DVec3> {
    cursor.expect('(', "to open a face's point")?;
    let point = coordinates(cursor)?;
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
