//! The layout here is the manual's, and not the server's own constants.
#![cfg(unix)]

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::FileExt;

use crate::server::mailbox::{Lobby, Mailbox};

fn enter(lobby: &mut Lobby, folder: &std::path::Path) -> (File, Mailbox) {
    let file = File::create_new(folder.join("one.agent")).unwrap();
    file.set_len(128 + (128 << 10) + (1 << 20)).and(file.lock()).unwrap();
    (file, std::iter::repeat_with(|| lobby.arrivals().pop()).flatten().next().unwrap())
}

fn header(number: u32, bytes: &[u8]) -> Vec<u8> {
    let mut checksum = crc32fast::Hasher::new_with_initial(number);
    checksum.update(bytes);
    [number, bytes.len() as u32, checksum.finalize()].map(u32::to_le_bytes).concat()
}

#[test]
fn a_frame_is_read_only_once_its_last_byte_is_there_in_whatever_order_they_come() {
    use rand::seq::SliceRandom;
    let folder = tempfile::tempdir().unwrap();
    let (file, mut mailbox) = enter(&mut Lobby::open(folder.path()).unwrap(), folder.path());
    for number in 1..=50 {
        let frame = format!("{}\n", number * 7919).repeat(number as usize % 5 + 1).into_bytes();
        let mut stores: Vec<(u64, u8)> = (0..).zip(header(number, &frame)).chain((128..).zip(frame.clone())).collect();
        stores.shuffle(&mut defilade_nav::random::stream(1, "stores", [number.into(), 0]));
        let mut frames = Vec::new();
        for (at, byte) in stores {
            let mut bytes = [0; 256];
            file.write_all_at(&[byte], at).unwrap();
            frames.extend(mailbox.read(&mut bytes).map(|count| bytes[..count].to_vec()));
        }
        assert_eq!(frames, [frame]);
    }
}

#[test]
fn a_frame_is_not_overwritten_until_it_is_taken_and_a_shortened_file_is_only_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut mailbox) = enter(&mut Lobby::open(folder.path()).unwrap(), folder.path());
    assert_eq!(mailbox.write(b"one\n").unwrap(), 4);
    assert_eq!(mailbox.write(b"two\n").unwrap_err().kind(), ErrorKind::WouldBlock);
    let mut written = [0; 12];
    file.read_exact_at(&mut written, 64).unwrap();
    assert_eq!(written[..], header(1, b"one\n"));
    file.write_all_at(&1_u32.to_le_bytes(), 76).unwrap();
    assert_eq!(mailbox.write(b"two\n").unwrap(), 4);
    file.set_len(0).unwrap();
    assert_eq!(mailbox.read(&mut written).unwrap_err().kind(), ErrorKind::UnexpectedEof);
}

#[test]
fn a_folder_that_is_in_use_or_is_the_users_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (shared, notes) = (folder.path().join("shm"), folder.path().join("server"));
    let lobby = Lobby::open(&shared).unwrap();
    assert!(Lobby::open(&shared).is_err_and(|error| error.to_string().contains("another server")));
    drop(lobby);
    assert!(!shared.exists());
    std::fs::write(&notes, "my notes").unwrap();
    assert!(Lobby::open(folder.path()).is_err() && Lobby::open(&notes).is_err());
    assert_eq!(std::fs::read(&notes).unwrap(), b"my notes");
}
