//! Which client controls which body in one served match.

use std::collections::BTreeSet;

use defilade_formats::document::is_same_name;
use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};

use crate::control::Input;
use crate::replay::recording::Writer;
use crate::replay::{RelayEnd, Session};
use crate::scenario::Scenario;
use crate::world::{Body, BodyId, Simulation, SpawnRecord, Team};

pub struct Seats<'a> {
    pub scenario: &'a Scenario,
    session: Session,
    /// The recording begins with the first tick, so that a server that only waits replaces none.
    unbegun: Option<&'a Destination>,
    pub taken: BTreeSet<BodyId>,
    /// The scenario's own members have the ids below this.
    members: u32,
    /// Bodies that Quagents have left, and the number of the next one's block.
    pub spare: Vec<BodyId>,
    pub quagents: usize,
}

impl<'a> Seats<'a> {
    pub fn new(scenario: &'a Scenario, seed: u64, record: Option<&'a Destination>) -> Result<Self> {
        let session = Session::unrecorded(scenario, seed);
        record.into_iter().try_for_each(Writer::check)?;
        Ok(Self {
            unbegun: record,
            members: session.simulation().bodies().take_while(|(_, body)| body.team != Team::CIVILIAN).count() as u32,
            scenario,
            session,
            taken: BTreeSet::new(),
            spare: Vec::new(),
            quagents: 0,
        })
    }

    pub fn simulation(&self) -> &Simulation {
        self.session.simulation()
    }

    pub fn apply(&mut self, input: Input) {
        self.session.apply(input);
    }

    pub fn step(&mut self, window: Option<&RelayEnd>) -> Result<()> {
        if let Some(destination) = self.unbegun.take() {
            self.session.begin_recording(self.scenario, destination)?;
        }
        let inputs = self.session.step()?;
        window.inspect(|window| window.send(inputs));
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.session.finish_recording()
    }

    /// Whether a body is dead, and will not respawn.
    pub fn is_finished(&self, id: BodyId) -> bool {
        let respawns = self.simulation().get::<SpawnRecord>(id).is_some_and(|it| it.body_spec.respawn_s.is_some());
        !respawns && self.simulation().get::<Body>(id).is_some_and(|body| !body.is_alive() && !body.is_absent)
    }

    pub fn team_name(&self, id: BodyId) -> &str {
        let team = self.simulation().get::<Body>(id).map_or(Team::CIVILIAN, |body| body.team);
        self.scenario.rules.teams.get(usize::from(team.0)).map_or(Team::CIVILIAN_NAME, |side| &side.name)
    }

    /// A member or a civilian by name, or else the first free member, of the living if there is one.
    /// A body of a team that is not open is treated as unknown.
    pub fn free_seat(&self, body: Option<&str>, team: Option<&str>, is_open: impl Fn(Team) -> bool) -> Result<BodyId> {
        let team = team.map(|name| self.scenario.team(name, "team")).transpose()?;
        if team.is_some_and(|team| !is_open(team)) {
            return Err(Error::new("team", "this team is closed, or needs another token"));
        }
        let is_of_team = |body: &Body| is_open(body.team) && team.is_none_or(|team| body.team == team);
        let seats = self.simulation().bodies().filter(|(id, it)| id.0 < self.members || it.team == Team::CIVILIAN);
        let seats: Vec<(BodyId, &Body)> = seats.filter(|(_, body)| is_of_team(body)).collect();
        let Some(name) = body else {
            let free = seats.iter().filter(|(id, _)| id.0 < self.members && !self.taken.contains(id));
            let first = free.min_by_key(|(_, body)| !body.is_in_play());
            return first.map(|(id, _)| *id).ok_or_else(|| Error::new("body", "every member is taken"));
        };
        let mut ids = seats.iter().map(|(id, _)| *id);
        match ids.clone().find(|&id| is_same_name(self.simulation().name(id), name)) {
            Some(id) if self.taken.contains(&id) => {
                Err(Error::new("body", format!("`{}` is taken", self.simulation().name(id))))
            }
            Some(id) => Ok(id),
            None => {
                Err(Error::unknown("body", "member", name, ids.by_ref().take(256).map(|id| self.simulation().name(id))))
            }
        }
    }
}
