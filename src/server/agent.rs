//! One client of the JSON protocol.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::ServerConfig;
use super::connection::{Connection, LONGEST_LINE, Line};
use super::host::Report;
use super::messages::{Fault, Faulty, Join, MAX_RAYS, ToAgent, ToServer, VERSION};
use super::seats::Seats;
use crate::ai::Order;
use crate::control::{Action, Input};
use crate::world::BodyId;

const JOIN_WITHIN: Duration = Duration::from_secs(30);
const RAY_RANGE_M: f64 = 100.0;
/// A parser's complaint can quote the whole line.
const LONGEST_COMPLAINT: usize = 600;

/// The percepts that were last sent.
struct Question {
    tick: u64,
    sent: Instant,
    is_answered: bool,
}

struct Seat {
    body: BodyId,
    wishes: Join,
    question: Option<Question>,
    /// For the coming tick.
    inputs: Vec<Input>,
    late: u32,
    /// It has been told the end of this match. Its answer to the last percepts may still be on the way.
    is_done: bool,
    stale_tick: Option<u64>,
}

pub struct Agent {
    pub connection: Connection,
    seat: Option<Seat>,
    /// Why it was sent away, for the server's log.
    pub dismissal: Option<String>,
}

impl Agent {
    pub fn new(connection: Connection) -> Self {
        Self { connection, seat: None, dismissal: None }
    }

    pub fn body(&self) -> Option<BodyId> {
        self.seat.as_ref().map(|seat| seat.body)
    }

    pub fn late(&self) -> u32 {
        self.seat.as_ref().map_or(0, |seat| seat.late)
    }

    pub fn complain(&mut self, code: Fault, message: &str) {
        let message: String = message.chars().take(LONGEST_COMPLAINT).collect();
        self.connection.send(ToAgent::Error { code, message: &message }.line());
        if matches!(code, Fault::Refused | Fault::Timeout) {
            self.connection.close();
            self.dismissal = Some(message);
        }
    }

    /// Takes the body from its brain, in this match or a new one.
    pub fn welcome(&mut self, seats: &mut Seats, config: &ServerConfig) {
        let Some(seat) = &mut self.seat else { return };
        let body = seat.body;
        seat.stale_tick = seat.question.take().filter(|it| !it.is_answered).map(|it| it.tick);
        (seat.inputs, seat.late, seat.is_done) = (vec![Input::Order(body, Order::Brake)], 0, false);
        seats.taken.insert(body);
        let welcome = ToAgent::Welcome {
            version: VERSION,
            body,
            name: seats.simulation().name(body),
            team: seats.team_name(body),
            is_lockstep: config.is_lockstep,
            every_ticks: config.every_ticks,
            timeout_s: config.timeout.as_secs_f64(),
        };
        self.connection.send(welcome.line());
    }

    fn join(
        &mut self,
        join: Join,
        seats: &mut Seats,
        config: &ServerConfig,
        map: &Arc<[u8]>,
    ) -> Result<(), (Fault, String)> {
        if self.seat.is_some() {
            return Err((Fault::OutOfTurn, "it has joined already".to_owned()));
        } else if !config.access.admits(join.token.as_deref()) {
            return Err((Fault::Refused, "the token is missing or wrong".to_owned()));
        } else if join.version != VERSION {
            return Err((Fault::Refused, format!("this server speaks version {VERSION}, not {}", join.version)));
        } else if join.rays.len() > MAX_RAYS {
            return Err((Fault::TooLong, format!("`rays` has more than the limit of {MAX_RAYS}")));
        }
        let is_open = |team| config.access.opens(team, join.token.as_deref());
        let body = seats.free_seat(join.body.as_deref(), join.team.as_deref(), is_open);
        let body = body.map_err(|why| (Fault::NoSeat, why.told()))?;
        if join.map {
            self.connection.send_shared(map.clone());
        }
        self.seat = Some(Seat {
            body,
            wishes: join,
            question: None,
            inputs: Vec::new(),
            late: 0,
            is_done: false,
            stale_tick: None,
        });
        self.welcome(seats, config);
        Ok(())
    }

    /// Faulty actions are still an answer, so that nobody waits for another.
    fn act(&mut self, tick: Option<u64>, actions: Vec<Action>) -> Result<(), (Fault, String)> {
        let out_of_turn = |why: String| Err((Fault::OutOfTurn, why));
        let Some(seat) = &mut self.seat else { return out_of_turn("send `join` first".to_owned()) };
        if seat.is_done || seat.stale_tick.take().is_some_and(|stale| stale > 0 && tick == Some(stale)) {
            return Ok(());
        }
        let Some(question) = &mut seat.question else { return out_of_turn("no percepts have been sent".to_owned()) };
        match tick.unwrap_or(question.tick) {
            tick if tick < question.tick => seat.late += 1,
            tick if tick > question.tick => {
                return out_of_turn(format!("the latest percepts are of tick {}", question.tick));
            }
            tick if question.is_answered => return out_of_turn(format!("tick {tick} has been answered")),
            _ => {
                question.is_answered = true;
                seat.inputs.extend(Action::inputs(actions, seat.body).map_err(|why| (Fault::Malformed, why))?);
            }
        }
        Ok(())
    }

    /// Deals with what it has sent. Tells whether there was anything.
    pub fn listen(&mut self, seats: &mut Seats, config: &ServerConfig, map: &Arc<[u8]>) -> bool {
        let mut has_spoken = false;
        while let Some(line) = self.connection.next_line() {
            has_spoken = true;
            let done = match line {
                Line::TooLong => Err((Fault::TooLong, format!("a line may have at most {LONGEST_LINE} bytes"))),
                Line::Whole(line) => match serde_json::from_slice(&line) {
                    Ok(ToServer::Join(join)) => self.join(join, seats, config, map),
                    Ok(ToServer::Act { tick, actions }) => self.act(tick, actions),
                    Ok(ToServer::Leave {}) => {
                        self.connection.close();
                        Ok(())
                    }
                    Err(error) => match serde_json::from_slice(&line) {
                        Ok(Faulty::Act { tick, actions }) => {
                            let why = Action::read(actions).err().unwrap_or_else(|| error.to_string());
                            _ = self.act(tick, Vec::new());
                            Err((Fault::Malformed, why))
                        }
                        Err(_) => Err((Fault::Malformed, error.to_string())),
                    },
                },
            };
            done.unwrap_or_else(|(code, message)| self.complain(code, &message));
        }
        let waited = self.awaited_since().filter(|_| config.is_lockstep).map(|sent| sent.elapsed());
        if waited.is_some_and(|waited| waited > config.timeout) {
            self.complain(Fault::Timeout, &format!("no answer came within {} s", config.timeout.as_secs_f64()));
        } else if self.seat.is_none() && self.connection.opened.elapsed() > JOIN_WITHIN {
            self.complain(Fault::Timeout, &format!("no `join` came within {} s", JOIN_WITHIN.as_secs()));
        }
        has_spoken
    }

    pub fn awaited_since(&self) -> Option<Instant> {
        let question = self.seat.as_ref().filter(|seat| !seat.is_done)?.question.as_ref()?;
        (!question.is_answered).then_some(question.sent)
    }

    /// In real time the agents take different ticks, to spread the work.
    pub fn show(&mut self, seats: &Seats, config: &ServerConfig) {
        let (Some(seat), simulation) = (self.seat.as_mut().filter(|seat| !seat.is_done), seats.simulation()) else {
            return;
        };
        let (tick, offset) = (simulation.tick(), if config.is_lockstep { 0 } else { u64::from(seat.body.0) });
        if !(tick + offset).is_multiple_of(config.every_ticks) {
            return;
        }
        let seen =
            if seat.wishes.nodes { simulation.observe(seat.body) } else { simulation.observe_briefly(seat.body) };
        let Some(observation) = &seen else { return };
        let rays = simulation.cast_rays(seat.body, seat.wishes.rays.iter().copied(), RAY_RANGE_M).unwrap_or_default();
        self.connection.send(ToAgent::Percepts { tick, late: seat.late, observation, rays: &rays }.line());
        self.connection.refill();
        seat.question = Some(Question { tick, sent: Instant::now(), is_answered: false });
    }

    pub fn take_inputs(&mut self) -> Vec<Input> {
        self.seat.as_mut().map(|seat| std::mem::take(&mut seat.inputs)).unwrap_or_default()
    }

    pub fn tell_end(&mut self, seats: &Seats, report: &Report) {
        let Some(seat) = self.seat.as_mut().filter(|seat| !seat.is_done) else { return };
        seat.is_done = true;
        let Report { outcome, reason, ticks, state_hash, left, .. } = report;
        let (score, late) = (seats.simulation().score(seat.body).unwrap_or_default(), seat.late);
        self.connection
            .send(ToAgent::End { outcome, reason: *reason, ticks: *ticks, state_hash, score, late, left }.line());
    }
}
