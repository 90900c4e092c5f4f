//! Parses XML into nodes. An attribute becomes a text value, and child elements with the same name become a list.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Node, Value};
use crate::error::{Error, Result, printable};

const DEEPEST: usize = 8;

fn node_of(start: &BytesStart, place: String) -> Result<Node> {
    let bad = |error: &dyn std::fmt::Display| Error::new(&place, printable(&error.to_string()));
    let attributes = start.attributes().map(|attribute| {
        let attribute = attribute.map_err(|error| bad(&error))?;
        let text = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| bad(&error))?.into_owned();
        Ok(Node { place: place.clone(), key: attribute.key.as_ref().to_owned(), value: Value::Text(text) })
    });
    let mut entries: Vec<Node> = attributes.collect::<Result<_>>()?;
    entries.retain(|entry| !entry.key.starts_with("xmlns") && !entry.key.contains(':'));
    Ok(Node { key: start.local_name().as_ref().to_owned(), value: Value::Table(entries), place })
}

fn adopt(parent: &mut Node, child: Node) {
    let Value::Table(entries) = &mut parent.value else { return };
    // Siblings with the same name are usually adjacent, and a valid element has few names, so a short search is enough.
    match entries.iter_mut().rev().take(32).find(|entry| entry.key == child.key) {
        Some(Node { value: Value::List(items), .. }) => items.push(child),
        _ => entries.push(Node { place: child.place.clone(), key: child.key.clone(), value: Value::List(vec![child]) }),
    }
}

/// Streams a document, so that a large file is never held as nodes all at once. `visit` receives a depth, a line and a
/// node: first the root without its children, then each complete child of the root.
pub fn read(file: &str, text: &str, mut visit: impl FnMut(usize, usize, &Node) -> Result<()>) -> Result<()> {
    let (mut reader, mut open) = (Reader::from_str(text), Vec::<(usize, Node)>::new());
    reader.config_mut().expand_empty_elements = true;
    let (mut counted, mut line) = (0, 1);
    loop {
        let offset = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += text.as_bytes()[counted..offset].iter().filter(|&&byte| byte == b'\n').count();
        counted = offset;
        match reader.read_event().map_err(|error| Error::at_line(file, line, printable(&error.to_string())))? {
            Event::Start(_) if open.len() == DEEPEST => {
                return Err(Error::at_line(file, line, "elements are nested too deeply"));
            }
            Event::Start(start) => {
                let node = node_of(&start, format!("{file}:{line}"))?;
                if open.is_empty() {
                    visit(0, line, &node)?;
                }
                open.push((line, node));
            }
            Event::End(_) => match (open.pop(), &mut open[..]) {
                (Some((line, node)), [_]) => visit(1, line, &node)?,
                (Some((_, node)), [.., (_, parent)]) => adopt(parent, node),
                _ => return Ok(()),
            },
            Event::Eof => {
                let cause = open.last().map_or("the file holds no element".to_owned(), |(line, node)| {
                    format!("the file ends inside the <{}> of line {line}", printable(&node.key))
                });
                return Err(Error::at_line(file, line, cause).with_remedy("the file may be cut short"));
            }
            _ => {}
        }
    }
}
