//! Runs matches for whoever comes: when to wait, when to step, and when one is over.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use defilade_nav::clock::TICK_S;
use serde::Serialize;

use super::Access;
use super::agent::Agent;
use super::connection::Connection;
use super::listener::{Listener, Protocol};
use super::messages::{Departure, Fault, ToAgent};
use super::quagent::{QuagentConfig, Visitor};
use super::seats::Seats;
use crate::control::Input;
use crate::export::{Atlas, Sides};
use crate::replay::RelayEnd;
use crate::scenario::{Reason, Scenario};
use crate::world::{BodyId, Team};

const TURN: Duration = Duration::from_micros(16_667);
/// Shared memory is watched without a pause for this long after anybody spoke, and then between naps.
const EAGER: Duration = Duration::from_millis(2);
const NAP: Duration = Duration::from_micros(200);
/// A match that has fallen further behind the clock does not try to catch up.
const MAX_OWED: Duration = Duration::from_millis(250);

pub struct ServerConfig {
    pub is_lockstep: bool,
    pub every_ticks: u64,
    pub timeout: Duration,
    /// How many times real time.
    pub speed: f64,
    /// How many clients a match waits for.
    pub quorum: usize,
    pub max_clients: usize,
    pub access: Access,
    pub quagent_team: Team,
    pub quagents: QuagentConfig,
}

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub seed: u64,
    pub ticks: u64,
    pub outcome: String,
    pub reason: Option<Reason>,
    pub state_hash: String,
    /// The answers that were dropped, for each body that an agent drove.
    pub late: BTreeMap<String, u32>,
    pub left: Vec<Departure>,
}

pub struct Host {
    scenario: Arc<Scenario>,
    config: ServerConfig,
    listeners: Listener,
    map: Arc<[u8]>,
    /// In the order of their bodies, so that who answers first decides nothing.
    agents: Vec<Agent>,
    visitors: Vec<Visitor>,
    leaving: Vec<Connection>,
    late: BTreeMap<String, u32>,
    left: Vec<Departure>,
    /// A new match goes on through the Quagents' blocks, or starts again once all have been taken.
    next_block: usize,
    refilled: Instant,
    last_heard: Instant,
    /// Set from outside to end the match.
    pub stop: Arc<AtomicBool>,
    /// Set once enough clients have joined for the first match.
    pub has_begun: Arc<AtomicBool>,
    /// With the body that its player drives.
    pub window: Option<(RelayEnd, Option<BodyId>)>,
    pub log: fn(&str),
}

fn map_message(scenario: &Scenario) -> Result<Arc<[u8]>> {
    let stage = &scenario.stage;
    let xml = stage.to_area_map().map_err(|error| Error::new(&stage.level.name, error))?;
    let regions = Atlas::of(stage, &Sides::default())?.regions;
    Ok(ToAgent::Map { name: &stage.level.name, xml: &String::from_utf8_lossy(&xml), regions: &regions }.line())
}

impl Host {
    pub fn new(scenario: Arc<Scenario>, config: ServerConfig, listeners: Listener) -> Result<Self> {
        Ok(Self {
            map: map_message(&scenario)?,
            scenario,
            config,
            listeners,
            agents: Vec::new(),
            visitors: Vec::new(),
            leaving: Vec::new(),
            late: BTreeMap::new(),
            left: Vec::new(),
            next_block: 0,
            refilled: Instant::now(),
            last_heard: Instant::now(),
            stop: Arc::default(),
            has_begun: Arc::default(),
            window: None,
            log: |_| {},
        })
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn seated(&self) -> usize {
        self.agents.iter().filter_map(Agent::body).count() + self.visitors.len()
    }

    fn connections(&mut self) -> impl Iterator<Item = &mut Connection> {
        let (agents, visitors) = (self.agents.iter_mut(), self.visitors.iter_mut());
        agents.map(|it| &mut it.connection).chain(visitors.map(|it| &mut it.connection)).chain(&mut self.leaving)
    }

    fn wait(&mut self, longest: Duration) {
        let has_to_ask = self.connections().any(|connection| connection.is_silent());
        let longest = match has_to_ask {
            true if self.last_heard.elapsed() < EAGER => {
                std::thread::yield_now();
                Duration::ZERO
            }
            true => longest.min(NAP),
            false => longest.min(TURN),
        };
        let (mut tokens, is_turn) = (Vec::from_iter(self.listeners.wait(longest)), self.refilled.elapsed() >= TURN);
        tokens.sort_unstable();
        self.refilled = if is_turn { Instant::now() } else { self.refilled };
        for connection in self.connections() {
            connection.is_readable |= tokens.binary_search(&connection.token).is_ok();
            connection.flush();
            if is_turn {
                connection.refill();
            }
        }
        self.leaving.retain_mut(|connection| !connection.see_off());
    }

    fn let_in(&mut self, seats: &mut Seats) {
        for (protocol, connection) in self.listeners.arrivals() {
            let most = self.config.max_clients;
            // One who has not joined makes way, so that strangers with no token cannot keep the others out.
            if self.agents.len() + self.visitors.len() >= most
                && let Some(index) = self.agents.iter().position(|agent| agent.body().is_none())
            {
                self.agents.remove(index).complain(Fault::Refused, "the server is full");
            }
            let refusal = (self.agents.len() + self.visitors.len() >= most)
                .then(|| format!("the server is full, at {most} clients"));
            match protocol {
                Protocol::Json => {
                    let mut agent = Agent::new(connection);
                    refusal.inspect(|why| agent.complain(Fault::Refused, why));
                    self.agents.push(agent);
                }
                Protocol::Quagent => {
                    let visitor = Visitor::admit(connection, refusal, seats, &self.config);
                    visitor
                        .body()
                        .inspect(|&body| (self.log)(&format!("{} joins as a Quagent", seats.simulation().name(body))));
                    self.visitors.push(visitor);
                }
            }
        }
    }

    fn let_out(&mut self, seats: &mut Seats) {
        for agent in self.agents.extract_if(.., |agent| !agent.connection.is_open()) {
            if let Some(body) = agent.body() {
                let overrun = agent.connection.is_overrun().then_some("it does not read what it is sent");
                let reason = agent.dismissal.as_deref().or(overrun).unwrap_or("it disconnected").to_owned();
                let (name, team) = (seats.simulation().name(body).to_owned(), seats.team_name(body).to_owned());
                (self.log)(&format!("{name} leaves: {reason}"));
                *self.late.entry(name.clone()).or_default() += agent.late();
                let (tick, was_finished) = (seats.simulation().tick(), seats.is_finished(body));
                self.left.push(Departure { name, team, tick, reason, was_finished });
                seats.taken.remove(&body);
                seats.apply(Input::Release(body));
            }
            self.leaving.push(agent.connection);
        }
        for visitor in self.visitors.extract_if(.., |visitor| !visitor.connection.is_open()) {
            visitor.body().inspect(|&body| (self.log)(&format!("{} leaves", seats.simulation().name(body))));
            self.leaving.push(visitor.leave(seats));
        }
        self.leaving.drain(..self.leaving.len().saturating_sub(self.config.max_clients));
    }

    /// Deals with all that clients have sent, after waiting for some of it.
    fn attend(&mut self, seats: &mut Seats, longest: Duration) {
        self.wait(longest);
        self.let_in(seats);
        let mut has_joined = false;
        for agent in &mut self.agents {
            let was_seated = agent.body().is_some();
            if agent.listen(seats, &self.config, &self.map) {
                self.last_heard = Instant::now();
            }
            if let Some(body) = agent.body().filter(|_| !was_seated) {
                (self.log)(&format!("{} joins", seats.simulation().name(body)));
                has_joined = true;
            }
        }
        if has_joined {
            self.agents.sort_by_key(Agent::body);
        }
        self.visitors.iter_mut().for_each(|visitor| visitor.listen(seats));
        self.let_out(seats);
    }

    /// Waits for the agents in lockstep, and for the clock where anybody needs real time.
    fn await_tick(&mut self, seats: &mut Seats, due: &mut Instant) {
        let is_paced = !self.config.is_lockstep || !self.visitors.is_empty() || self.window.is_some();
        let now = Instant::now();
        *due = if is_paced {
            (*due + Duration::from_secs_f64(TICK_S / self.config.speed)).max(now - MAX_OWED)
        } else {
            now
        };
        let is_awaited =
            |host: &Self| host.config.is_lockstep && host.agents.iter().any(|it| it.awaited_since().is_some());
        if is_awaited(self) {
            self.last_heard = now;
        } else if !is_paced && self.refilled.elapsed() < TURN {
            return;
        }
        self.attend(seats, Duration::ZERO);
        while !self.is_stopped() && (is_awaited(self) || Instant::now() < *due) {
            self.attend(seats, if is_awaited(self) { TURN } else { due.saturating_duration_since(Instant::now()) });
        }
    }

    /// Several commands in one tick count as the last, with whatever any of them does once.
    fn hear_window(&mut self, seats: &mut Seats) {
        let Some((window, _)) = &self.window else { return };
        let Some(inputs) = window.receive() else { return self.stop.store(true, Ordering::Relaxed) };
        let merged = inputs.into_iter().flatten().reduce(|earlier, later| match (earlier, later) {
            (Input::Command(_, earlier), Input::Command(id, mut later)) => {
                (later.act, later.say) = (later.act.or(earlier.act), later.say.or(earlier.say));
                later.jump |= earlier.jump;
                Input::Command(id, later)
            }
            (_, later) => later,
        });
        merged.into_iter().for_each(|input| seats.apply(input));
    }

    fn report(&self, seats: &Seats, seed: u64) -> Report {
        let (simulation, mut late) = (seats.simulation(), self.late.clone());
        for (body, agent) in self.agents.iter().filter_map(|agent| Some((agent.body()?, agent))) {
            *late.entry(seats.simulation().name(body).to_owned()).or_default() += agent.late();
        }
        Report {
            seed,
            ticks: simulation.tick(),
            outcome: simulation.outcome().map_or("stopped", |outcome| &outcome.label).to_owned(),
            reason: simulation.outcome().map(|outcome| outcome.reason),
            state_hash: format!("{:016x}", simulation.state_hash()),
            late,
            left: self.left.clone(),
        }
    }

    /// One match; `None` if the server is stopped before it begins. With `lingers`, it goes on past its end while it has
    /// only Quagents, whose protocol knows no next match.
    pub fn play(&mut self, seed: u64, record: Option<&Destination>, lingers: bool) -> Result<Option<Report>> {
        let scenario = self.scenario.clone();
        let mut seats = Seats::new(&scenario, seed, record)?;
        seats.quagents = self.next_block;
        seats.taken.extend(self.window.as_ref().and_then(|(_, played)| *played));
        self.agents.iter_mut().for_each(|agent| agent.welcome(&mut seats, &self.config));
        self.attend(&mut seats, Duration::ZERO);
        while self.seated() < self.config.quorum && !self.is_stopped() {
            self.attend(&mut seats, TURN);
            self.hear_window(&mut seats);
        }
        self.has_begun.store(true, Ordering::Relaxed);
        self.late.clear();
        self.left.clear();
        let mut due = Instant::now();
        // The hash is taken straight after a tick, as a recording's is, and not after whatever came in since.
        let mut report = None;
        while report.is_none() && !(self.is_stopped() && seats.simulation().tick() == 0) {
            self.agents.iter_mut().for_each(|agent| agent.show(&seats, &self.config));
            self.await_tick(&mut seats, &mut due);
            self.agents.iter_mut().flat_map(Agent::take_inputs).for_each(|input| seats.apply(input));
            self.visitors.iter_mut().filter_map(Visitor::input).for_each(|input| seats.apply(input));
            self.hear_window(&mut seats);
            seats.step(self.window.as_ref().map(|(window, _)| window))?;
            self.visitors.iter_mut().for_each(|visitor| visitor.follow(seats.simulation()));
            let is_kept = lingers && !self.visitors.is_empty() && self.seated() == self.visitors.len();
            let is_deserted = self.config.quorum > 0 && self.seated() == 0 && self.window.is_none();
            if self.is_stopped() || is_deserted || seats.simulation().outcome().is_some() && !is_kept {
                let last = report.insert(self.report(&seats, seed));
                self.agents.iter_mut().for_each(|agent| agent.tell_end(&seats, last));
            }
        }
        self.leaving.extend(self.visitors.drain(..).map(Visitor::send_away));
        self.next_block = Some(seats.quagents).filter(|&next| self.config.quagents.has_block(next)).unwrap_or(0);
        seats.finish().map(|()| report)
    }

    /// Gives the clients a moment to take their last lines.
    pub fn close(mut self) {
        self.window = None;
        self.leaving.extend(self.agents.drain(..).map(|agent| agent.connection));
        self.leaving.iter_mut().for_each(Connection::close);
        while !self.leaving.is_empty() {
            self.wait(TURN);
        }
    }
}
