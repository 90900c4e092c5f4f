//! Lines in and out of one client, within limits and without ever waiting for it.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub const LONGEST_LINE: usize = 64 << 10;
/// A client that leaves more than this unread is cut off.
pub const MAX_QUEUED: usize = 1 << 20;
/// So many lines are read for each tick or percept. The rest wait their turn in the client's own buffers.
pub const LINES_A_TURN: i32 = 16;
/// A client has this long to take its last lines.
const LINGER: Duration = Duration::from_secs(1);

/// A stream that gives `WouldBlock` instead of waiting.
pub trait Wire: Read + Write + Send {
    /// Whether nothing announces what comes, so that it has to be asked.
    fn is_silent(&self) -> bool;

    /// Nothing more will be written.
    fn hang_up(&mut self);
}

pub enum Line {
    Whole(Vec<u8>),
    TooLong,
}

pub struct Connection {
    wire: Box<dyn Wire>,
    /// What announces that there is something to read.
    pub token: usize,
    pub is_readable: bool,
    pub opened: Instant,
    inbox: Vec<u8>,
    /// So much of the inbox is known to hold no line's end.
    searched: usize,
    /// It is in the middle of a line that was too long.
    is_skipping: bool,
    /// Each line with what it counts for against the limit; and how much of the first has gone.
    outbox: VecDeque<(Arc<[u8]>, usize)>,
    sent: usize,
    queued: usize,
    allowance: i32,
    has_ended: bool,
    is_broken: bool,
    /// When our end of the stream is, or was, to be shut.
    closed: Option<Instant>,
}

fn would_block(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

impl Connection {
    pub fn new(wire: Box<dyn Wire>, token: usize) -> Self {
        Self {
            wire,
            token,
            is_readable: true,
            opened: Instant::now(),
            inbox: Vec::new(),
            searched: 0,
            is_skipping: false,
            outbox: VecDeque::new(),
            sent: 0,
            queued: 0,
            allowance: LINES_A_TURN,
            has_ended: false,
            is_broken: false,
            closed: None,
        }
    }

    pub fn is_silent(&self) -> bool {
        self.wire.is_silent()
    }

    /// Gives it another turn. What was overspent is paid back first.
    pub fn refill(&mut self) {
        self.allowance = (self.allowance + LINES_A_TURN).min(LINES_A_TURN);
    }

    /// Counts some work as so many lines.
    pub fn charge(&mut self, lines: usize) {
        self.allowance -= lines as i32;
    }

    /// Tells whether anything came.
    fn read_more(&mut self) -> bool {
        if self.has_ended || !(self.is_readable || self.is_silent()) {
            return false;
        }
        let mut chunk = [0; 8 << 10];
        match self.wire.read(&mut chunk) {
            Ok(count @ 1..) => {
                self.inbox.extend(&chunk[..count]);
                self.charge(count / chunk.len());
                return true;
            }
            Err(error) if would_block(&error) => self.is_readable = error.kind() == ErrorKind::Interrupted,
            _ => self.has_ended = true,
        }
        false
    }

    /// Without its ending, and without a byte-order mark. Blank lines are passed over.
    pub fn next_line(&mut self) -> Option<Line> {
        while self.allowance > 0 && self.is_open() {
            if let Some(end) = self.inbox[self.searched..].iter().position(|&byte| byte == b'\n') {
                let line: Vec<u8> = self.inbox.drain(..=self.searched + end).collect();
                (self.searched, self.allowance) = (0, self.allowance - 1);
                let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
                if std::mem::take(&mut self.is_skipping) || line.is_empty() {
                    continue;
                } else if line.ends_with(b" HTTP/1.1") {
                    // A web page can send a request to any port of this machine, with commands in its body.
                    self.close();
                    return None;
                }
                return Some(if line.len() > LONGEST_LINE { Line::TooLong } else { Line::Whole(line.to_vec()) });
            }
            self.searched = self.inbox.len();
            if self.inbox.len() > LONGEST_LINE {
                (self.inbox, self.searched) = (Vec::new(), 0);
                if !std::mem::replace(&mut self.is_skipping, true) {
                    return Some(Line::TooLong);
                }
            } else if !self.read_more() {
                if self.has_ended {
                    self.close();
                }
                break;
            }
        }
        None
    }

    pub fn send(&mut self, line: Arc<[u8]>) {
        self.queue(line.len(), line);
    }

    /// For what all clients share, and so costs no memory of its own.
    pub fn send_shared(&mut self, line: Arc<[u8]>) {
        self.queue(0, line);
    }

    fn queue(&mut self, counted: usize, line: Arc<[u8]>) {
        if self.is_open() {
            self.queued += counted;
            self.outbox.push_back((line, counted));
            self.flush();
            self.is_broken |= self.queued > MAX_QUEUED;
        }
    }

    pub fn flush(&mut self) {
        while let Some((line, counted)) = self.outbox.front().filter(|_| !self.is_broken) {
            match self.wire.write(&line[self.sent..]) {
                Ok(count) if self.sent + count == line.len() => {
                    (self.sent, self.queued) = (0, self.queued - counted);
                    self.outbox.pop_front();
                }
                Ok(count @ 1..) => self.sent += count,
                Err(error) if would_block(&error) => return,
                _ => self.is_broken = true,
            }
        }
    }

    pub fn is_open(&self) -> bool {
        self.closed.is_none() && !self.is_broken
    }

    pub fn is_overrun(&self) -> bool {
        self.queued > MAX_QUEUED
    }

    /// What is queued is still sent.
    pub fn close(&mut self) {
        self.close_after(Duration::ZERO);
    }

    /// No more lines are read or queued, but the stream stays open for so long unless the client ends it.
    pub fn close_after(&mut self, delay: Duration) {
        self.closed.get_or_insert_with(|| Instant::now() + delay);
    }

    /// Sees a closed one off, and tells whether it is done with. Unread input would make TCP discard our last lines.
    pub fn see_off(&mut self) -> bool {
        self.flush();
        if self.outbox.is_empty() && self.closed.is_none_or(|at| at <= Instant::now()) {
            self.wire.hang_up();
        }
        self.read_more();
        self.inbox.clear();
        self.is_broken
            || self.has_ended && self.outbox.is_empty()
            || self.closed.is_some_and(|at| at.elapsed() > LINGER)
    }
}
