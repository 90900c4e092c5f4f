//! One client of the Quagent protocol.

mod config;
mod request;
mod wellbeing;

use std::fmt::Write;
use std::time::Duration;

pub use config::QuagentConfig;
use glam::DVec3;
use request::Request;
use wellbeing::Wellbeing;

use super::ServerConfig;
use super::connection::{Connection, LONGEST_LINE, Line};
use super::seats::Seats;
use crate::control::quagent::{Quagent, REACH_UNITS, Sighting, UNITS_PER_M, one_word};
use crate::control::{Edit, Input};
use crate::world::{Body, BodyId, Simulation, SpawnRecord};

/// So many rays or things count as one line against a client's turn.
const SIGHTINGS_A_LINE: usize = 16;
/// A body that was called back has this many ticks to find room.
const ARRIVAL_TICKS: u64 = 60;
/// Existing clients read only after they have written, and give up on a closed socket before they see `TELL DYING`.
const OPEN_AFTER_DEATH: Duration = Duration::from_secs(5);

/// What keeps the next command waiting for a tick.
enum Pending {
    /// Until this tick at the latest.
    Arrival(u64),
    /// The echo of a `pickup` or `drop`, and the kit before it.
    Hands(String, Box<crate::combat::kit::Kit>),
}

pub struct Visitor {
    pub connection: Connection,
    /// `None` for one that was turned away.
    own: Option<(Quagent, Wellbeing)>,
    pending: Option<Pending>,
}

fn numbers(vector: DVec3) -> String {
    // Adding zero turns -0 into 0.
    vector.to_array().map(|part| format!("{:.2}", (part * 100.0).round() / 100.0 + 0.0)).join(" ")
}

fn listed(sightings: &[Sighting], is_numbered: bool) -> String {
    let mut text = if is_numbered { String::new() } else { format!(" {}", sightings.len()) };
    for (index, Sighting { name, offset, .. }) in sightings.iter().enumerate() {
        _ = is_numbered.then(|| write!(text, " {}", index + 1));
        _ = write!(text, " {name} {}", numbers(*offset));
    }
    text
}

impl Visitor {
    pub fn admit(connection: Connection, refusal: Option<String>, seats: &mut Seats, config: &ServerConfig) -> Self {
        let mut visitor = Self { connection, own: None, pending: None };
        if let Some(why) = refusal {
            visitor.die(&format!("REFUSED {why}"));
            return visitor;
        }
        let (block, team) = (config.quagents.block(seats.quagents), config.quagent_team);
        let first = seats.simulation().bodies().find(|(_, body)| body.team == team).map(|(id, _)| id);
        let home = first.and_then(|id| seats.simulation().get::<SpawnRecord>(id));
        let (feet, heading_rad) = home.map_or((DVec3::NAN, 0.0), |home| (home.body_spec.feet, home.body_spec.yaw_rad));
        let spare = seats.spare.pop();
        let body = spare.unwrap_or(seats.simulation().next_id());
        seats.apply(Input::Edit(Edit::Admit(spare, team, block.feet.unwrap_or(feet), block.health)));
        if seats.simulation().get::<Body>(body).is_none() {
            visitor.die("REFUSED there is no room for another body");
            return visitor;
        }
        seats.quagents += 1;
        visitor.own = Some((Quagent::new(body, heading_rad), Wellbeing::new(block)));
        visitor.pending = Some(Pending::Arrival(seats.simulation().tick() + ARRIVAL_TICKS));
        visitor
    }

    pub fn body(&self) -> Option<BodyId> {
        self.own.as_ref().map(|(quagent, _)| quagent.body)
    }

    fn say(&mut self, line: String) {
        self.connection.send((line + "\n").into_bytes().into());
    }

    fn die(&mut self, reason: &str) {
        self.say(format!("TELL DYING {reason}"));
        self.connection.close_after(OPEN_AFTER_DEATH);
    }

    /// The payload, with a space before it; `None` where the reply has to wait for a tick.
    fn obey(&mut self, echo: &str, simulation: &Simulation) -> Result<Option<String>, String> {
        let (quagent, wellbeing) = self.own.as_mut().ok_or("there is no body")?;
        let (request, body) = (Request::parse(echo)?, simulation.get::<Body>(quagent.body).ok_or("there is no body")?);
        let mut sensed = |sightings: Vec<Sighting>, is_numbered| {
            self.connection.charge(sightings.len() / SIGHTINGS_A_LINE);
            listed(&sightings, is_numbered)
        };
        Ok(Some(match request {
            Request::WalkBy(units) => {
                quagent.walk_by(units, simulation);
                String::new()
            }
            Request::TurnBy(degrees) => {
                quagent.turn_by(degrees);
                String::new()
            }
            Request::Stand => {
                quagent.stand();
                String::new()
            }
            Request::Camera => String::new(),
            Request::PickUp(name) if !quagent.pick_up(name, simulation) => {
                return Err(format!("there is none within {REACH_UNITS} units"));
            }
            Request::Drop(name) if !quagent.put_down(name, simulation) => return Err("it carries none".to_owned()),
            Request::PickUp(_) | Request::Drop(_) => {
                self.pending = Some(Pending::Hands(echo.to_owned(), body.kit.clone().into()));
                return Ok(None);
            }
            Request::Where => {
                let (at, speed) = (quagent.position(simulation), body.motion.velocity_mps.length() * UNITS_PER_M);
                format!(" {} 0.00 {:.2} 0.00 {speed:.2}", numbers(at), quagent.heading_deg())
            }
            Request::Inventory => {
                quagent.inventory(simulation).iter().map(|name| format!(" {}", one_word(name))).collect()
            }
            Request::Wellbeing => wellbeing.payload(quagent, simulation),
            Request::Radius(units) => sensed(quagent.radius(units, simulation), false),
            Request::Rays(count) => sensed(quagent.rays(count, simulation), true),
        }))
    }

    pub fn listen(&mut self, seats: &Seats) {
        // A body that is new is there at once, and a match may be waiting for others before its first tick.
        let is_there = self.body().and_then(|id| seats.simulation().get::<Body>(id)).is_some_and(Body::is_alive);
        self.pending.take_if(|pending| matches!(pending, Pending::Arrival(_)) && is_there);
        while let Some(line) = self.pending.is_none().then(|| self.connection.next_line()).flatten() {
            let Line::Whole(line) = line else {
                self.say(format!("ERR () a line may have at most {LONGEST_LINE} bytes"));
                continue;
            };
            let echo = String::from_utf8_lossy(&line).replace(|it: char| it.is_control() && it != '\t', " ");
            match self.obey(&echo, seats.simulation()) {
                Ok(Some(payload)) => self.say(format!("OK ({echo}){payload}")),
                Ok(None) => {}
                Err(reason) => self.say(format!("ERR ({echo}) {reason}")),
            }
        }
    }

    pub fn input(&mut self) -> Option<Input> {
        self.own.as_mut().filter(|_| !matches!(self.pending, Some(Pending::Arrival(_))))?.0.input()
    }

    /// Call it after each tick.
    pub fn follow(&mut self, simulation: &Simulation) {
        let Some((quagent, wellbeing)) = &mut self.own else { return };
        let Some(body) = simulation.get::<Body>(quagent.body) else { return };
        if let Some(Pending::Arrival(last_tick)) = self.pending.as_ref().filter(|_| !body.is_alive()) {
            if simulation.tick() > *last_tick {
                self.die("REFUSED there is no room for another body");
            }
            return;
        }
        let (stopped, death) = (quagent.follow(simulation), wellbeing.live(quagent, simulation));
        match self.pending.take() {
            Some(Pending::Hands(echo, before)) if *before != body.kit => self.say(format!("OK ({echo})")),
            Some(Pending::Hands(echo, _)) => self.say(format!("ERR ({echo}) it is out of reach")),
            _ => {}
        }
        stopped.inspect(|units| self.say(format!("TELL STOPPED {units:.2}")));
        death.inspect(|reason| self.die(reason));
    }

    /// Its body leaves the map, for the next Quagent to use.
    pub fn leave(self, seats: &mut Seats) -> Connection {
        if let Some(body) = self.body() {
            seats.apply(Input::Edit(Edit::Dismiss(body)));
            seats.spare.push(body);
        }
        self.connection
    }

    pub fn send_away(mut self) -> Connection {
        self.die("GAMEOVER");
        self.connection
    }
}
