//! Makes recordings that are sound as files but wrong in what they say.

use super::chunks::{self, HEAD, TICK};
use super::{Entry, Head};

/// With another simulation version, or without the inputs that led to one tick.
pub fn rewritten(file: &[u8], version: Option<&str>, emptied_tick: Option<usize>) -> Vec<u8> {
    let (mut bytes, mut checksum, mut tick) = (chunks::opening(), 0, 0);
    for chunk in chunks::scan("test", file).unwrap().0 {
        let mut content = chunk.unpack(file, 64).unwrap();
        if let Some(version) = version.filter(|_| chunk.tag == HEAD) {
            let head = Head { simulation_version: version.to_owned(), ..serde_json::from_slice(&content).unwrap() };
            content = serde_json::to_vec(&head).unwrap();
        } else if chunk.tag == TICK {
            let mut entries: Vec<Entry> = postcard::from_bytes(&content).unwrap();
            for entry in &mut entries {
                entry.inputs.retain(|_| Some(tick) != emptied_tick);
                tick += 1;
            }
            content = postcard::to_stdvec(&entries).unwrap();
        }
        bytes.extend(chunks::pack(chunk.tag, chunk.ticks, &content, &mut checksum).unwrap());
    }
    bytes
}
