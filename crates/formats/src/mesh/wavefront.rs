//! Wavefront OBJ files and their material libraries.

use std::collections::BTreeMap;
use std::path::Path;

use defilade_nav::collision::Bounds;
use glam::{DVec3, Vec2, Vec3, Vec4};
use tobj::{LoadError, LoadOptions, Material};

use super::bundle::Bundle;
use super::{Contents, Look, Marker, class_named};
use crate::error::{Error, Result, excerpt};
use crate::files;

/// A polygon with more corners takes too long to triangulate.
const MAX_CORNERS: u32 = 4096;

fn values<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = &'a str> {
    let statements = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
    statements.filter(move |(first, _)| *first == keyword).map(|(_, value)| value.trim())
}

/// The material libraries that a file names.
pub fn libraries(text: &str) -> Vec<String> {
    values(text, "mtllib").map(str::to_owned).collect()
}

/// A library's materials, with the paths of their images taken from the mesh's folder.
fn materials(library: &str, bytes: &[u8]) -> Vec<Material> {
    let (mut materials, _) = tobj::load_mtl_buf(&mut files::decode(bytes).as_bytes()).unwrap_or_default();
    for image in materials.iter_mut().filter_map(|material| material.diffuse_texture.as_mut()) {
        // Options, such as `-s 2 2 2`, come before the name.
        let name = if image.starts_with('-') { image.rsplit(' ').next().unwrap_or_default() } else { &**image };
        *image = Path::new(library).with_file_name(name).to_string_lossy().replace('\\', "/");
    }
    materials
}

/// The images that a library names.
pub fn images(library: &str, bytes: &[u8]) -> Vec<String> {
    materials(library, bytes).into_iter().filter_map(|material| material.diffuse_texture).collect()
}

fn cause(error: LoadError) -> &'static str {
    match error {
        LoadError::PositionParseError | LoadError::ScalingByZeroError => {
            "a vertex needs three numbers, with points as decimal marks"
        }
        LoadError::FaceParseError | LoadError::InvalidPolygon => "this face is not a list of vertex numbers",
        LoadError::FaceVertexOutOfBounds | LoadError::FaceTexCoordOutOfBounds | LoadError::FaceNormalOutOfBounds => {
            "a face of the object that ends here refers to a vertex that the file does not have"
        }
        _ => "this line cannot be read as OBJ",
    }
}

/// Corners may be given for any simple polygon, convex or not.
fn triangulated(corners: &[DVec3]) -> Vec<[usize; 3]> {
    let normal: DVec3 = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum();
    let Some(normal) = normal.try_normalize().filter(|_| corners.len() > 3) else {
        return (2..corners.len()).map(|last| [0, last - 1, last]).collect();
    };
    let ((across, up), mut indices) = (normal.any_orthonormal_pair(), Vec::<u32>::new());
    earcut::Earcut::new().earcut(corners.iter().map(|it| [it.dot(across), it.dot(up)]), &[], &mut indices);
    let turned = |[a, b, c]: [usize; 3]| {
        if (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks().0.iter().map(|triangle| turned(triangle.map(|index| index as usize))).collect()
}

fn vertices_of(object: &tobj::Model) -> impl Iterator<Item = DVec3> {
    object.mesh.positions.as_chunks().0.iter().copied().map(DVec3::from_array)
}

/// The text without what exporters write and `tobj` refuses. Every statement keeps its line number.
fn tidied(text: &str) -> String {
    let (mut tidy, mut statement, mut line_count) = (String::with_capacity(text.len()), String::new(), 0);
    for line in text.lines().map(str::trim) {
        line_count += 1;
        statement.push_str(line.trim_end_matches('\\'));
        if line.ends_with('\\') && !statement.starts_with('#') {
            statement.push(' ');
            continue;
        }
        let numbers = statement.split('#').next().unwrap_or_default();
        match statement.split_whitespace().next() {
            // Normals are not used, but faces refer to them.
            Some("vn") => tidy.push_str("vn 0 0 1"),
            Some("vt") => tidy.extend([numbers, " 0"]),
            Some("v" | "f") if statement.contains(" #") => tidy.push_str(numbers),
            _ if statement == "usemtl" => tidy.push_str("usemtl mesh"),
            _ => tidy.push_str(&statement),
        }
        tidy.extend(std::iter::repeat_n('\n', std::mem::take(&mut line_count)));
        statement.clear();
    }
    tidy + &statement
}

/// Refuses an index that counts back past the first vertex or is absurdly large, on which `tobj`'s arithmetic overflows.
fn check_indices(name: &str, text: &str) -> Result<()> {
    let mut counts = [0_i64; 3];
    for (line, number) in text.lines().zip(1..) {
        let mut words = line.split_whitespace();
        let keyword = words.next().unwrap_or_default();
        if let Some(kind) = ["v", "vt", "vn"].iter().position(|&kind| kind == keyword) {
            counts[kind] += 1;
        } else if keyword == "f"
            && let Some((index, _)) = words
                .flat_map(|corner| corner.split('/').zip(counts))
                .find(|(index, count)| index.parse().is_ok_and(|index| !(-count..=i32::MAX.into()).contains(&index)))
        {
            let cause = format!("this face refers by {index} to a vertex that the file does not have");
            return Err(Error::at_line(name, number, cause));
        }
    }
    Ok(())
}

fn add_object(name: &str, object: &tobj::Model, contents: &mut Contents) -> Result<()> {
    let mesh = &object.mesh;
    let vertices: Vec<DVec3> = vertices_of(object).collect();
    if mesh.face_arities.iter().any(|&arity| arity > MAX_CORNERS) {
        let cause = format!("a face of `{}` has more than the limit of {MAX_CORNERS} corners", excerpt(&object.name));
        return Err(Error::new(name, cause));
    }
    contents.check_room(mesh.indices.len() / 3, name)?;
    let (model, material) = (&mut contents.model, mesh.material_id.map_or(0, |id| id as u32 + 1));
    let (first_vertex, mut first) = (model.mesh.vertices.len() as u32, 0);
    let uv = |corner: usize| {
        let pair = mesh.texcoords.as_chunks().0.get(*mesh.texcoord_indices.get(corner)? as usize);
        pair.map(|&[u, v]| Vec2::new(u as f32, 1.0 - v as f32))
    };
    for arity in mesh.face_arities.iter().map(|&arity| arity as usize).chain(std::iter::repeat(3)) {
        let Some(indices) = mesh.indices.get(first..first + arity) else { break };
        for corners in triangulated(&indices.iter().map(|&index| vertices[index as usize]).collect::<Vec<_>>()) {
            model.mesh.triangles.push((corners.map(|corner| first_vertex + indices[corner]), material));
            model.uvs.push(corners.map(|corner| uv(first + corner).unwrap_or_default()));
        }
        first += arity;
    }
    let colours =
        mesh.vertex_color.as_chunks().0.iter().map(|&it| DVec3::from_array(it).as_vec3().powf(2.2).extend(1.0));
    model.colours.extend(colours.chain(std::iter::repeat(Vec4::ONE)).take(vertices.len()));
    model.mesh.vertices.extend(vertices);
    Ok(())
}

pub fn read(name: &str, bundle: &Bundle, mut contents: Contents) -> Result<Contents> {
    let text = tidied(&files::decode(&bundle.main));
    check_indices(name, &text)?;
    // A material's name says what it blocks, so it counts even where no library describes it.
    let named = |name: &str| (name.to_owned(), Material { name: name.to_owned(), ..Material::default() });
    let mut used: BTreeMap<String, Material> = values(&text, "usemtl").map(named).collect();
    for (library, bytes) in libraries(&text).iter().filter_map(|it| bundle.companions.get_key_value(it)) {
        for material in materials(library, bytes) {
            used.entry(material.name.clone()).and_modify(|known| *known = material);
        }
    }
    for material in used.values() {
        let image = material.diffuse_texture.as_ref().and_then(|image| bundle.companions.get(image)).cloned();
        // Exporters write a grey beside an image, which is not meant to darken it.
        let colour =
            material.diffuse.map(|it| if image.is_some() { Vec3::ONE } else { DVec3::from_array(it).as_vec3() });
        let colour = colour.map(|it| it.extend(material.dissolve.unwrap_or(1.0) as f32));
        contents.add_material(&material.name, Look { colour, image }, false);
    }

    let all = format!("mtllib all\n{text}");
    let library = |path: &Path| match path == Path::new("all") {
        true => Ok((used.values().cloned().collect(), used.keys().cloned().zip(0..).collect())),
        false => Ok(Default::default()),
    };
    let (mut rest, options) =
        (all.as_bytes(), LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() });
    let (objects, _) = tobj::load_obj_buf(&mut rest, &options, library)
        .map_err(|error| Error::at_line(name, all[..all.len() - rest.len()].lines().count() - 1, cause(error)))?;
    // An object comes in one part for each of its materials.
    for parts in objects.chunk_by(|a, b| a.name == b.name) {
        let bounds = Bounds::around(parts.iter().flat_map(vertices_of));
        if class_named(&parts[0].name).is_some() && bounds.min.is_finite() && contents.may_mark(&bounds) {
            contents.markers.push(Marker { name: parts[0].name.clone(), bounds, facing: DVec3::X, keys: Vec::new() });
        } else {
            parts.iter().try_for_each(|part| add_object(name, part, &mut contents))?;
        }
    }
    Ok(contents)
}
