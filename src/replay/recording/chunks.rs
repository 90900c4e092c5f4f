//! The container: a signature, a format version, and compressed chunks with chained checksums.

use std::io::{Read, Write};
use std::ops::Range;

use defilade_formats::{Error, Result};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const SIGNATURE: &[u8; 16] = b"DEFILADE REPLAY\n";
const FORMAT_VERSION: u32 = 1;
/// Tag, ticks and length.
const CHUNK_HEAD_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 8;

pub type Tag = [u8; 4];
pub const HEAD: Tag = *b"HEAD";
pub const MAP: Tag = *b"MAP ";
pub const TICK: Tag = *b"TICK";
pub const DONE: Tag = *b"DONE";

pub fn opening() -> Vec<u8> {
    [&SIGNATURE[..], &FORMAT_VERSION.to_le_bytes()].concat()
}

/// `checksum` is that of the chunk before, and becomes this one's.
pub fn pack(tag: Tag, ticks: u32, content: &[u8], checksum: &mut u64) -> std::io::Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content)?;
    let packed = encoder.finish()?;
    let mut bytes = [&tag[..], &ticks.to_le_bytes(), &(packed.len() as u32).to_le_bytes(), &packed].concat();
    *checksum = xxh3_64_with_seed(&bytes, *checksum);
    bytes.extend(checksum.to_le_bytes());
    Ok(bytes)
}

#[derive(Debug, Clone)]
pub struct Chunk {
    pub tag: Tag,
    pub ticks: u32,
    packed: Range<usize>,
}

impl Chunk {
    /// `None` if it does not unpack, or comes to more than the limit.
    pub fn unpack(&self, file: &[u8], limit_mb: u64) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        let length = DeflateDecoder::new(&file[self.packed.clone()])
            .take((limit_mb << 20) + 1)
            .read_to_end(&mut content)
            .ok()?;
        (length as u64 <= limit_mb << 20).then_some(content)
    }
}

/// The chunks up to the first that is incomplete or fails its checksum, and where the latter starts.
pub fn scan(name: &str, file: &[u8]) -> Result<(Vec<Chunk>, Option<usize>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?));
    match word(SIGNATURE.len()).filter(|_| file.starts_with(SIGNATURE)) {
        Some(FORMAT_VERSION) => {}
        Some(version) => {
            let cause =
                format!("the recording has format version {version}, and this release reads up to {FORMAT_VERSION}");
            return Err(Error::new(name, cause).with_remedy("update Defilade"));
        }
        None => {
            return Err(
                Error::new(name, "this is not a recording").with_remedy("give a file that a recorded match wrote")
            );
        }
    }
    let (mut chunks, mut at, mut checksum) = (Vec::new(), opening().len(), 0);
    while let Some(((tag, ticks), length)) = word(at).zip(word(at + 4)).zip(word(at + 8)) {
        let packed = at + CHUNK_HEAD_BYTES..at + CHUNK_HEAD_BYTES + length as usize;
        let Some(stated) = file.get(packed.end..packed.end + CHECKSUM_BYTES) else { break };
        checksum = xxh3_64_with_seed(&file[at..packed.end], checksum);
        if stated != checksum.to_le_bytes() {
            return Ok((chunks, Some(at)));
        }
        at = packed.end + CHECKSUM_BYTES;
        chunks.push(Chunk { tag: tag.to_le_bytes(), ticks, packed });
    }
    let has_a_tail = at < file.len() && chunks.last().is_some_and(|last| last.tag == DONE);
    Ok((chunks, has_a_tail.then_some(at)))
}
