//! A real server on loopback, and clients that behave well and badly.

mod agents;
mod mailbox;
mod quagents;

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use defilade_formats::files::Destination;
use serde_json::{Value, json};

use super::{Access, Addresses, Host, Listener, Report, ServerConfig};
use crate::Recording;
use crate::planning::MapSource;
use crate::scenario::{Scenario, ScenarioSource};
use crate::testing::Sketch;

fn scenario(text: &str) -> Scenario {
    let sketch = Sketch::room(40.0).with([20.0, 0.0, 0.0], [21.0, 30.0, 4.0]);
    let map = MapSource::from_bytes("room.map", sketch.text().into_bytes());
    Scenario::load(ScenarioSource::from_text("test.toml", text).with_map(map)).unwrap()
}

/// The timeout only ends a test that has hung.
fn lockstep(quorum: usize) -> ServerConfig {
    ServerConfig { quorum, ..ServerConfig::lockstep(Duration::from_secs(120)) }
}

struct Served {
    addresses: Addresses,
    stop: Arc<AtomicBool>,
    thread: JoinHandle<Option<Report>>,
    folder: tempfile::TempDir,
}

impl Served {
    fn start(scenario: Scenario, config: ServerConfig) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let listeners = Listener::open(Ipv4Addr::LOCALHOST.into(), 0, Some(0), None).unwrap();
        let (addresses, record) =
            (listeners.addresses.clone(), Destination::irreplaceable(folder.path().join("match.replay")));
        let mut host = Host::new(scenario.into(), config, listeners).unwrap();
        let stop = host.stop.clone();
        let thread = std::thread::spawn(move || {
            let report = host.play(1, Some(&record), true).unwrap();
            host.close();
            report
        });
        Self { addresses, stop, thread, folder }
    }

    fn join(&self, body: &str) -> Client {
        let mut client = Client::to(self.addresses.agents);
        client.send(json!({ "type": "join", "version": 1, "body": body, "map": false, "nodes": false }));
        assert_eq!(client.message()["name"], body);
        client
    }

    /// Every served match must replay without its clients.
    fn end(self) -> Report {
        self.stop.store(true, Ordering::Relaxed);
        let report = self.thread.join().unwrap().unwrap();
        let verdict = Recording::open(self.folder.path().join("match.replay")).unwrap().verify(|| {}).unwrap();
        assert!(verdict.verified, "{verdict:?}");
        assert_eq!(verdict.state_hash, report.state_hash);
        report
    }
}

struct Client(BufReader<TcpStream>);

impl Client {
    fn to(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).and(stream.set_nodelay(true)).unwrap();
        Self(BufReader::new(stream))
    }

    fn send(&mut self, line: impl ToString) {
        self.0.get_mut().write_all((line.to_string() + "\n").as_bytes()).unwrap();
    }

    /// Empty once the server has closed the connection.
    fn line(&mut self) -> String {
        let mut line = String::new();
        _ = self.0.read_line(&mut line);
        line.trim_end().to_owned()
    }

    fn message(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    fn act(&mut self, percepts: &Value, actions: Value) {
        self.send(json!({ "type": "act", "tick": percepts["tick"], "actions": actions }));
    }

    /// Answers with no actions until the end, which it gives.
    fn idle(&mut self) -> Value {
        loop {
            match self.message() {
                end if end["type"] == "end" => return end,
                percepts => self.act(&percepts, json!([])),
            }
        }
    }
}
