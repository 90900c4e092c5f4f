//! The messages of the agents' protocol, from which its JSON Schema is made.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::combat::Aim;
use crate::control::{Action, Observation, Ray};
use crate::export::Region;
use crate::scenario::Reason;
use crate::world::{BodyId, Score};

pub const VERSION: u32 = 1;
pub const MAX_RAYS: usize = 256;

fn yes() -> bool {
    true
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Join {
    /// Of this protocol: 1.
    pub version: u32,
    pub token: Option<String>,
    /// The member to drive. With none, the first that is free.
    pub body: Option<String>,
    /// The team from which to take that one.
    pub team: Option<String>,
    /// Whether to be sent the `map` message.
    #[serde(default = "yes")]
    pub map: bool,
    /// Whether percepts list the gateways in view, which are most of their size.
    #[serde(default = "yes")]
    pub nodes: bool,
    /// Rays to cast from the eyes for every percept, each turned left from the body's yaw and up from level.
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub rays: Vec<Aim>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum ToServer {
    /// The first message.
    Join(Join),
    /// One answer to each `percepts`. In lockstep the match waits for it, even if it has no actions.
    Act {
        /// The tick of the percepts that it answers. With none it answers the latest, and is never late.
        tick: Option<u64>,
        #[serde(default)]
        #[schemars(length(max = 32))]
        actions: Vec<Action>,
    },
    /// Gives the body back to its brain, as closing the connection also does.
    Leave {},
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// The line is no message of this protocol. It is skipped.
    Malformed,
    /// The line is past a limit, and is skipped.
    TooLong,
    /// The message is well formed, but not allowed now. It is skipped.
    OutOfTurn,
    /// There is no such body, or it is taken, or its team is not open. Another `join` may follow.
    NoSeat,
    /// The version or the token is wrong, or the server is full. The connection is closed.
    Refused,
    /// It did not join, or in lockstep answer, in time. The connection is closed.
    Timeout,
}

/// An agent that left, or was sent away, during a match. Its body's built-in brain took over.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Departure {
    /// The body that it drove.
    pub name: String,
    pub team: String,
    pub tick: u64,
    pub reason: String,
    /// The body was out of the match for good, and so left the built-in brain nothing to do.
    #[serde(skip)]
    pub was_finished: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToAgent<'a> {
    /// The static percepts. They come once, before the first `welcome`.
    Map {
        name: &'a str,
        /// An area map: objects, areas and gateways.
        xml: &'a str,
        regions: &'a [Region],
    },
    /// It has a body in a match that is about to begin, or has begun.
    Welcome {
        version: u32,
        body: BodyId,
        name: &'a str,
        team: &'a str,
        is_lockstep: bool,
        /// The ticks, of a sixtieth of a second, from one `percepts` to the next.
        every_ticks: u64,
        /// How long a match in lockstep waits for an answer.
        timeout_s: f64,
    },
    Percepts {
        tick: u64,
        /// How many of its answers in this match were dropped because newer percepts had been sent.
        late: u32,
        #[serde(flatten)]
        observation: &'a Observation,
        rays: &'a [Ray],
    },
    /// The match is over. If another follows, so does a `welcome`.
    End {
        /// The winner's name, `timeout`, `draw` or `defeat`; `stopped` if it was cut short.
        outcome: &'a str,
        reason: Option<Reason>,
        ticks: u64,
        state_hash: &'a str,
        score: Score,
        late: u32,
        /// The agents that left before the end. The outcome is then partly the work of built-in brains.
        left: &'a [Departure],
    },
    Error {
        code: Fault,
        message: &'a str,
    },
}

impl ToAgent<'_> {
    pub fn line(&self) -> Arc<[u8]> {
        let mut line = serde_json::to_vec(self).expect("a message is plain data");
        line.push(b'\n');
        line.into()
    }
}

/// Any message in either direction.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it is only described")]
enum AnyMessage<'a> {
    ToServer(ToServer),
    ToAgent(ToAgent<'a>),
}

pub fn schema() -> serde_json::Value {
    let mut schema = schemars::schema_for!(AnyMessage);
    schema.insert("title".to_owned(), format!("Defilade's agent protocol, version {VERSION}").into());
    schema.to_value()
}

/// What can still be made out of a message that is no [`ToServer`].
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Faulty {
    Act {
        tick: Option<u64>,
        #[serde(default)]
        actions: serde_json::Value,
    },
}
