//! Any bytes as a recording. They are also packed as each kind of chunk, since no mutant would pass a checksum.

use super::Recording;
use super::chunks::{self, DONE, HEAD, MAP, TICK};
use crate::fuzzing::in_files;

const SAMPLE: &[u8] = include_bytes!("../../../tests/samples/format-1.replay");

/// How many scenes a file gives.
fn show(file: &[u8]) -> usize {
    let mut count = 0;
    in_files(&["fuzz.replay"], file, |folder| {
        let Ok(recording) = Recording::open(folder.join("fuzz.replay")) else { return };
        _ = (recording.flaw(), recording.moments());
        count = recording.scenes_around(0).map_or(0, |(_, scenes)| scenes.len());
    });
    count
}

fn with_chunk(tag: chunks::Tag, content: &[u8]) -> Vec<u8> {
    let (found, mut checksum) = (chunks::scan("sample", SAMPLE).unwrap().0, 0);
    let head = found.iter().find(|chunk| chunk.tag == HEAD).unwrap().unpack(SAMPLE, 64).unwrap();
    // A track begins with its count of ticks.
    let ticks = content.first().copied().unwrap_or(1).into();
    let pack = |(own, usual): (chunks::Tag, &[u8])| {
        chunks::pack(own, ticks, if own == tag { content } else { usual }, &mut checksum).unwrap()
    };
    [chunks::opening(), [(HEAD, &head[..]), (MAP, b""), (TICK, b""), (DONE, b"")].map(pack).concat()].concat()
}

pub fn scenes(track: &[u8]) -> usize {
    show(&with_chunk(TICK, track))
}

pub fn open(bytes: &[u8]) {
    match bytes.first() {
        Some(b'{') => _ = [HEAD, DONE].map(|tag| show(&with_chunk(tag, bytes))),
        _ => _ = (show(&[&chunks::opening(), bytes].concat()), scenes(bytes)),
    }
}
