//! Any bytes from a client, into a running match.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use super::ServerConfig;
use super::agent::Agent;
use super::connection::{Connection, Wire};
use super::mailbox::Mailbox;
use super::quagent::Visitor;
use super::seats::Seats;
use crate::fuzzing::{in_files, in_yard};
use crate::scenario::Scenario;
use crate::world::Team;

const TICKS: usize = 40;

static MATCH: LazyLock<Scenario> = LazyLock::new(|| {
    let text = "items = [{ kind = 'objective', name = 'gold', at = [2, 3, 0] }]
        teams.blue = { count = 2, spawn = [2, 2, 0], brain = 'soldier', weapons = ['rifle', 'frag_grenade'] }
        teams.orange = { spawn = [10, 10, 0], brain = 'idle' }";
    in_yard(text.to_owned()).unwrap()
});

/// Gives a line a tick, as a client that waits for its percepts does.
struct Script {
    unread: Cursor<Vec<u8>>,
    has_spoken: bool,
    told: Arc<Mutex<Vec<u8>>>,
}

impl Read for Script {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.has_spoken = !self.has_spoken;
        let rest = &self.unread.get_ref()[self.unread.position() as usize..];
        let line = rest.split_inclusive(|&byte| byte == b'\n').next().filter(|_| self.has_spoken);
        let count = line.ok_or(ErrorKind::WouldBlock)?.len().min(bytes.len());
        self.unread.read(&mut bytes[..count])
    }
}

impl Write for Script {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.told.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Wire for Script {
    fn is_silent(&self) -> bool {
        true
    }

    fn hang_up(&mut self) {}
}

fn connect(bytes: &[u8], told: Arc<Mutex<Vec<u8>>>) -> (Connection, Seats<'static>, ServerConfig) {
    let config = ServerConfig { every_ticks: 1, ..ServerConfig::lockstep(Duration::from_secs(120)) };
    let script = Script { unread: Cursor::new(bytes.to_vec()), has_spoken: false, told };
    (Connection::new(Box::new(script), 0), Seats::new(&MATCH, 1, None).unwrap(), config)
}

impl ServerConfig {
    pub(super) fn lockstep(timeout: Duration) -> Self {
        Self {
            is_lockstep: true,
            every_ticks: 6,
            timeout,
            speed: 20.0,
            quorum: 1,
            max_clients: 128,
            access: super::Access::All(None),
            quagent_team: Team(0),
            quagents: Default::default(),
        }
    }
}

/// All that the server says to an agent.
pub fn answers(bytes: &[u8]) -> String {
    let told = Arc::default();
    let (connection, mut seats, config) = connect(bytes, Arc::clone(&told));
    let (mut agent, map) = (Agent::new(connection), Arc::from(&b"{}\n"[..]));
    for _ in 0..TICKS.min(bytes.split(|&byte| byte == b'\n').count() + 2) {
        agent.listen(&mut seats, &config, &map);
        agent.take_inputs().into_iter().for_each(|input| seats.apply(input));
        seats.step(None).unwrap();
        agent.show(&seats, &config);
        agent.connection.flush();
    }
    String::from_utf8(told.lock().unwrap().clone()).unwrap()
}

pub fn agent(bytes: &[u8]) {
    for line in answers(bytes).lines() {
        serde_json::from_str::<serde::de::IgnoredAny>(line).unwrap();
    }
}

pub fn quagent(bytes: &[u8]) {
    let (connection, mut seats, config) = connect(bytes, Arc::default());
    let mut visitor = Visitor::admit(connection, None, &mut seats, &config);
    for _ in 0..TICKS {
        visitor.listen(&seats);
        visitor.input().into_iter().for_each(|input| seats.apply(input));
        seats.step(None).unwrap();
        visitor.follow(seats.simulation());
        visitor.connection.refill();
        visitor.connection.flush();
    }
    visitor.leave(&mut seats);
}

/// The bytes are the start of a mailbox, headers and all.
pub fn mailbox(bytes: &[u8]) {
    in_files(&[], b"", |folder| {
        let mut file = std::fs::File::create_new(folder.join("fuzz.agent")).unwrap();
        file.write_all(bytes).and_then(|()| file.set_len(super::mailbox::FILE_BYTES)).unwrap();
        let mut mailbox = Mailbox::open(&folder.join("fuzz.agent")).unwrap();
        _ = (mailbox.read(&mut [0; 4096]), mailbox.write(bytes), mailbox.read(&mut [0; 16]));
    });
}
