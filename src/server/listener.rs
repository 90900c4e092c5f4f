//! Where clients come in, and the wait for any of them to speak.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Shutdown, SocketAddr};
use std::path::Path;
use std::time::Duration;

use defilade_formats::error::option;
use defilade_formats::{Error, Result};
use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token};
use serde::Serialize;

use super::connection::{Connection, Wire};
use super::mailbox::Lobby;

/// So many are let in at once, so that a flood of them cannot hold up a tick.
const ARRIVALS_AT_ONCE: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Protocol {
    Json,
    Quagent,
}

#[derive(Debug, Clone, Serialize)]
pub struct Addresses {
    pub agents: SocketAddr,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quagent: Option<SocketAddr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shm: Option<String>,
}

impl Wire for TcpStream {
    fn is_silent(&self) -> bool {
        false
    }

    fn hang_up(&mut self) {
        _ = self.shutdown(Shutdown::Write);
    }
}

pub struct Listener {
    pub addresses: Addresses,
    poll: Poll,
    events: Events,
    /// Each with whether somebody may be waiting at it. Its token is its index.
    listeners: Vec<(TcpListener, Protocol, bool)>,
    lobby: Option<Lobby>,
    last_token: usize,
}

impl Listener {
    /// The Quagent protocol has no place for a token, so its port is on loopback whatever `host` is.
    pub fn open(host: IpAddr, port: u16, quagent_port: Option<u16>, shm: Option<&Path>) -> Result<Self> {
        let poll = Poll::new().map_err(|error| Error::new("serve", error))?;
        let listen = |index: usize, name: &str, address: SocketAddr| {
            let bound = TcpListener::bind(address).and_then(|mut listener| {
                poll.registry().register(&mut listener, Token(index), Interest::READABLE)?;
                Ok((listener.local_addr()?, listener))
            });
            bound.map_err(|error| {
                let name = if error.kind() == ErrorKind::AddrNotAvailable { "host" } else { name };
                Error::new(option(name), format!("cannot listen on {address}: {error}"))
                    .with_remedy("give an address of this machine and a port that is free; port 0 picks one")
            })
        };
        let (agents, first) = listen(0, "port", (host, port).into())?;
        let second = quagent_port.map(|port| listen(1, "quagent_port", (Ipv4Addr::LOCALHOST, port).into()));
        let (quagent, second) = second.transpose()?.unzip();
        let listeners =
            [(first, Protocol::Json, true)].into_iter().chain(second.map(|it| (it, Protocol::Quagent, true)));
        Ok(Self {
            addresses: Addresses { agents, quagent, shm: shm.map(|path| path.display().to_string()) },
            poll,
            events: Events::with_capacity(1024),
            listeners: listeners.collect(),
            lobby: shm.map(Lobby::open).transpose()?,
            last_token: 1,
        })
    }

    /// Gives the tokens of the connections that have something to read, or have ended.
    pub(super) fn wait(&mut self, longest: Duration) -> impl Iterator<Item = usize> {
        // The system rounds a wait up to whole milliseconds.
        let whole = Duration::from_millis(longest.as_millis() as u64);
        if self.poll.poll(&mut self.events, Some(whole)).is_err() {
            self.events.clear();
        }
        if whole.is_zero() && self.events.is_empty() && !longest.is_zero() {
            std::thread::sleep(longest);
        }
        for event in &self.events {
            self.listeners.get_mut(event.token().0).into_iter().for_each(|listener| listener.2 = true);
        }
        // On Windows each read that would block is followed by a writable event, so reading on those would never stop.
        let readable =
            self.events.iter().filter(|event| event.is_readable() || event.is_read_closed() || event.is_error());
        readable.map(|event| event.token().0)
    }

    pub(super) fn arrivals(&mut self) -> Vec<(Protocol, Connection)> {
        let mut arrivals = Vec::new();
        for (listener, protocol, has_callers) in &mut self.listeners {
            while *has_callers && arrivals.len() < ARRIVALS_AT_ONCE {
                let mut stream = match listener.accept() {
                    Ok((stream, _)) => stream,
                    Err(error) => {
                        *has_callers = error.kind() != ErrorKind::WouldBlock;
                        break;
                    }
                };
                self.last_token += 1;
                let (token, interest) = (Token(self.last_token), Interest::READABLE | Interest::WRITABLE);
                if stream.set_nodelay(true).and(self.poll.registry().register(&mut stream, token, interest)).is_ok() {
                    arrivals.push((*protocol, Connection::new(Box::new(stream), token.0)));
                }
            }
        }
        let mailboxes = self.lobby.iter_mut().flat_map(Lobby::arrivals);
        arrivals.extend(mailboxes.map(|mailbox| (Protocol::Json, Connection::new(Box::new(mailbox), usize::MAX))));
        arrivals
    }
}
