//! Lets a window follow a match that runs on another thread, by making the same steps with the same inputs.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use crate::control::Input;

/// One side sends each tick's inputs, and the other the player's.
pub struct RelayEnd {
    to: Sender<Vec<Input>>,
    from: Mutex<Receiver<Vec<Input>>>,
}

pub struct Relay {
    pub host: RelayEnd,
    pub window: RelayEnd,
}

impl Default for Relay {
    fn default() -> Self {
        let ((to_window, from_host), (to_host, from_window)) = (channel(), channel());
        Self {
            host: RelayEnd { to: to_window, from: from_window.into() },
            window: RelayEnd { to: to_host, from: from_host.into() },
        }
    }
}

impl RelayEnd {
    /// That the other side has gone shows in `receive`.
    pub fn send(&self, inputs: Vec<Input>) {
        _ = self.to.send(inputs);
    }

    /// All that has come, or `None` once the other side has gone and nothing is left.
    pub fn receive(&self) -> Option<Vec<Vec<Input>>> {
        let (from, mut all) = (self.from.lock().ok()?, Vec::new());
        loop {
            match from.try_recv() {
                Ok(inputs) => all.push(inputs),
                Err(TryRecvError::Disconnected) if all.is_empty() => return None,
                Err(_) => return Some(all),
            }
        }
    }
}
