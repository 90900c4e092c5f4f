//! glTF 2.0 scenes, as `.gltf` or `.glb`.
//!
//! The `gltf` crate parses the document. Its own validation and accessors panic on some damaged files, so every index
//! is followed here instead.

use std::borrow::Cow;

use base64::Engine;
use defilade_nav::collision::Bounds;
use glam::{DMat4, DQuat, DVec3, DVec4, Vec3, Vec4};
use gltf::json::accessor::ComponentType;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Material, Node, Root, buffer};

use super::bundle::Bundle;
use super::{Contents, Look, Marker, Model, class_named};
use crate::error::{Error, Result, excerpt};
use crate::files;

/// A file may require these, since they change nothing but the look, or else are read.
const HARMLESS_EXTENSIONS: [&str; 5] =
    ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_punctual", "KHR_mesh_quantization"];

/// The document, and a GLB's own buffer.
fn parse<'a>(name: &str, bytes: &'a [u8]) -> Result<(Root, Option<Cow<'a, [u8]>>)> {
    let (json, bin) = if bytes.starts_with(b"glTF") {
        let whole =
            bytes.get(8..12).is_some_and(|length| length != [0; 4] && (length[0] >= 12 || length[1..] != [0; 3]));
        let glb = whole.then(|| gltf::Glb::from_slice(bytes).map_err(|error| error.to_string()));
        let glb = glb.unwrap_or_else(|| Err("its header is incomplete".to_owned())).map_err(|error| {
            Error::new(name, format!("this is not a whole GLB file of version 2: {error}"))
                .with_remedy("copy or export it again")
        })?;
        (glb.json, glb.bin)
    } else {
        (bytes.into(), None)
    };
    let mut document: serde_json::Value = serde_json::from_str(&files::decode(&json))
        .map_err(|error| Error::at_line(name, error.line(), format!("this is not glTF: {error}")))?;
    if document["asset"]["version"].as_str().is_some_and(|version| !version.starts_with('2')) {
        return Err(Error::new(name, "only glTF 2.0 is supported").with_remedy("export it again"));
    }
    let listed = |key: &str| document[key].as_array().into_iter().flatten().filter_map(|it| it.as_str());
    // A file need not require this one, but without it the level would lack its instances.
    let required =
        listed("extensionsRequired").chain(listed("extensionsUsed").filter(|it| *it == "EXT_mesh_gpu_instancing"));
    if let Some(other) = required.into_iter().find(|it| !HARMLESS_EXTENSIONS.iter().any(|known| it.starts_with(known)))
    {
        return Err(Error::new(name, format!("the glTF extension `{}` is not supported", excerpt(other)))
            .with_remedy("export the level without it, and with no mesh compression"));
    }
    let scenes = document.get_mut("scenes").and_then(|it| it.as_array_mut()).into_iter().flatten();
    scenes
        .filter_map(|it| it.as_object_mut())
        .for_each(|scene| _ = scene.entry("nodes").or_insert(serde_json::json!([])));
    let root = Root::from_str(&document.to_string()).map_err(|error| {
        // The position is in our own copy of the text, and would mislead.
        let cause = error.to_string();
        Error::new(name, format!("this is not glTF: {}", cause.split(" at line ").next().unwrap_or_default()))
    })?;
    Ok((root, bin))
}

fn path_of(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned()
}

/// The files that a document names.
pub fn references(name: &str, bytes: &[u8]) -> Result<Vec<String>> {
    let (root, _) = parse(name, bytes)?;
    let uris = root.buffers.iter().map(|it| &it.uri).chain(root.images.iter().map(|it| &it.uri)).flatten();
    Ok(uris.filter(|uri| !uri.starts_with("data:")).map(|uri| path_of(uri)).collect())
}

fn content<'a>(uri: &str, bundle: &'a Bundle) -> Option<Cow<'a, [u8]>> {
    match uri.strip_prefix("data:") {
        Some(data) => base64::prelude::BASE64_STANDARD.decode(data.split_once(";base64,")?.1).ok().map(Cow::Owned),
        None => bundle.companions.get(&path_of(uri)).map(|bytes| Cow::Borrowed(&bytes[..])),
    }
}

struct Document<'a> {
    name: &'a str,
    root: &'a Root,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl Document<'_> {
    fn damaged(&self, what: &str, index: usize) -> Error {
        Error::new(self.name, format!("{what} {index} is missing, or refers to data that the file does not hold"))
            .with_remedy("the file is cut short or damaged; copy or export it again")
    }

    fn view(&self, index: Index<buffer::View>) -> Option<(&[u8], Option<usize>)> {
        let view = self.root.get(index)?;
        let bytes = self.buffers.get(view.buffer.value())?.get(view.byte_offset.unwrap_or_default().0 as usize..)?;
        Some((bytes.get(..view.byte_length.0 as usize)?, view.byte_stride.map(|stride| stride.0)))
    }

    /// An accessor's elements. Missing components are 1.
    fn elements(&self, index: Index<Accessor>) -> Result<Vec<DVec4>> {
        if self.root.get(index).is_some_and(|accessor| accessor.sparse.is_some()) {
            return Err(Error::new(self.name, format!("accessor {index} is sparse, which is not supported")));
        }
        let read = || {
            let accessor = self.root.get(index)?;
            let (Valid(component), Valid(shape)) = (accessor.component_type, accessor.type_) else { return None };
            let (size, (bytes, stride)) = (component.0.size(), self.view(accessor.buffer_view?)?);
            let width = size * shape.multiplicity();
            let number = |bytes: &[u8]| {
                let (value, full) = match (component.0, bytes) {
                    (ComponentType::F32, &[a, b, c, d]) => (f32::from_le_bytes([a, b, c, d]).into(), 1.0),
                    (ComponentType::I16, &[a, b]) => (i16::from_le_bytes([a, b]).into(), 32767.0),
                    (ComponentType::I8, &[a]) => (a.cast_signed().into(), 127.0),
                    _ => (
                        bytes.iter().rfold(0.0, |sum, &byte| 256.0 * sum + f64::from(byte)),
                        ((1_u64 << (8 * size)) - 1) as f64,
                    ),
                };
                if accessor.normalized { value / full } else { value }
            };
            let records = bytes
                .get(accessor.byte_offset.unwrap_or_default().0 as usize..)?
                .chunks(stride.unwrap_or(0).max(width));
            let element = |record: &[u8]| {
                let mut numbers = record.get(..width)?.chunks(size).map(number);
                Some(DVec4::from_array(std::array::from_fn(|_| numbers.next().unwrap_or(1.0))))
            };
            let elements: Vec<DVec4> = records.take(accessor.count.0 as usize).map_while(element).collect();
            (elements.len() as u64 == accessor.count.0).then_some(elements)
        };
        read().ok_or_else(|| self.damaged("accessor", index.value()))
    }

    fn look(&self, material: &Material, bundle: &Bundle) -> Look {
        let surface = &material.pbr_metallic_roughness;
        let image = surface.base_color_texture.as_ref().and_then(|info| {
            let image = self.root.get(self.root.get(info.index)?.source)?;
            match &image.uri {
                Some(uri) => content(uri, bundle).map(Cow::into_owned),
                None => self.view(image.buffer_view?).map(|(bytes, _)| bytes.to_vec()),
            }
        });
        Look { colour: Some(Vec4::from_array(surface.base_color_factor.0)), image }
    }

    fn add_primitive(&self, primitive: &Primitive, placed: DMat4, contents: &mut Contents) -> Result<()> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).map(|&index| self.elements(index));
        let Some(positions) = attribute(Semantic::Positions).transpose()? else { return Ok(()) };
        let [uvs, colours] = [Semantic::TexCoords(0), Semantic::Colors(0)].map(|it| attribute(it).transpose());
        let (uvs, colours) = (uvs?.unwrap_or_default(), colours?.unwrap_or_default());
        let indices: Vec<usize> = match primitive.indices {
            Some(index) => {
                let indices: Vec<usize> = self.elements(index)?.iter().map(|it| it.x as usize).collect();
                let is_sound = indices.iter().all(|&it| it < positions.len());
                is_sound.then_some(indices).ok_or_else(|| self.damaged("accessor", index.value()))?
            }
            None => (0..positions.len()).collect(),
        };
        let triangles: Vec<[usize; 3]> = match primitive.mode {
            Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Valid(Mode::TriangleFan) => indices.windows(2).skip(1).map(|it| [indices[0], it[0], it[1]]).collect(),
            Valid(Mode::TriangleStrip) => {
                indices.windows(3).enumerate().map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]]).collect()
            }
            _ => Vec::new(),
        };
        contents.check_room(triangles.len(), self.name)?;
        let (model, is_mirrored) = (&mut contents.model, placed.determinant() < 0.0);
        let material =
            primitive.material.filter(|&it| self.root.get(it).is_some()).map_or(0, |it| it.value() as u32 + 1);
        for [a, b, c] in triangles {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            model.mesh.triangles.push((corners.map(|it| (model.mesh.vertices.len() + it) as u32), material));
            model
                .uvs
                .push(corners.map(|it| uvs.get(it).map(|uv| uv.truncate().truncate().as_vec2()).unwrap_or_default()));
        }
        model.colours.extend((0..positions.len()).map(|it| colours.get(it).map_or(Vec4::ONE, |it| it.as_vec4())));
        model.mesh.vertices.extend(positions.iter().map(|it| placed.transform_point3(it.truncate())));
        Ok(())
    }

    /// `is_marker_shape` says that its parent is a marker, which it may be there to show. Returns whether it is a marker.
    fn add_node(&self, node: &Node, placed: DMat4, is_marker_shape: bool, contents: &mut Contents) -> Result<bool> {
        let name = node.name.clone().unwrap_or_default();
        let (is_named, model) = (class_named(&name).is_some(), &contents.model);
        let (first_vertex, first_triangle) = (model.mesh.vertices.len(), model.mesh.triangles.len());
        if let Some(index) = node.mesh {
            let mesh = self.root.get(index).ok_or_else(|| self.damaged("mesh", index.value()))?;
            mesh.primitives.iter().try_for_each(|primitive| self.add_primitive(primitive, placed, contents))?;
        }
        let is_small = contents.may_mark(&Bounds::around(contents.model.mesh.vertices[first_vertex..].iter().copied()));
        if is_small && (is_named || is_marker_shape) {
            let Model { mesh, uvs, colours, .. } = &mut contents.model;
            mesh.vertices.truncate(first_vertex);
            colours.truncate(first_vertex);
            mesh.triangles.truncate(first_triangle);
            uvs.truncate(first_triangle);
        }
        if (is_named && is_small) || (node.mesh.is_none() && !name.is_empty()) {
            let extras =
                node.extras.as_ref().and_then(|raw| serde_json::from_str::<serde_json::Map<_, _>>(raw.get()).ok());
            let text = |value: serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let keys = extras.into_iter().flatten().map(|(key, value)| (key.to_lowercase(), text(value))).collect();
            let bounds = Bounds::around([placed.transform_point3(DVec3::ZERO)]);
            contents.markers.push(Marker { name, bounds, facing: placed.transform_vector3(DVec3::X), keys });
        }
        Ok(is_named && is_small)
    }
}

fn transform_of(node: &Node) -> DMat4 {
    let vector = |given: Option<[f32; 3]>, default| given.map_or(default, Vec3::from_array).as_dvec3();
    let rotation = node.rotation.and_then(|it| Vec4::from_array(it.0).as_dvec4().try_normalize()).map(DQuat::from_vec4);
    let (scale, translation) = (vector(node.scale, Vec3::ONE), vector(node.translation, Vec3::ZERO));
    match node.matrix {
        Some(matrix) => DMat4::from_cols_array(&matrix.map(f64::from)),
        None => DMat4::from_scale_rotation_translation(scale, rotation.unwrap_or_default(), translation),
    }
}

/// Reads the default scene, or else the first.
pub fn read(name: &str, bundle: &Bundle, mut contents: Contents) -> Result<Contents> {
    let (root, bin) = parse(name, &bundle.main)?;
    let buffer = |buffer: &buffer::Buffer| match &buffer.uri {
        Some(uri) => content(uri, bundle).ok_or_else(|| {
            Error::new(name, format!("its buffer `{}` is missing or damaged", excerpt(uri)))
                .with_remedy("keep the .bin file beside it, or export it as one .glb")
        }),
        None => Ok(Cow::Borrowed(bin.as_deref().unwrap_or_default())),
    };
    let document = Document { name, root: &root, buffers: root.buffers.iter().map(buffer).collect::<Result<_>>()? };
    for material in &root.materials {
        contents.add_material(
            material.name.as_deref().unwrap_or("mesh"),
            document.look(material, bundle),
            material.double_sided,
        );
    }
    let scene = root.scenes.get(root.scene.map_or(0, |index| index.value()));
    let mut pending: Vec<_> =
        scene.iter().flat_map(|it| &it.nodes).rev().map(|&node| (node, DMat4::IDENTITY, false)).collect();
    let mut is_placed = vec![false; root.nodes.len()];
    while let Some((index, parent, is_marker_shape)) = pending.pop() {
        let node = root.get(index).ok_or_else(|| document.damaged("node", index.value()))?;
        if std::mem::replace(&mut is_placed[index.value()], true) {
            return Err(Error::new(name, format!("node {index} has two parents, or is its own ancestor")));
        }
        let placed = parent * transform_of(node);
        let is_marker = document.add_node(node, placed, is_marker_shape, &mut contents)?;
        let has_shape = is_marker && node.children.as_ref().is_some_and(|children| children.len() == 1);
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, placed, has_shape)));
    }
    Ok(contents)
}
