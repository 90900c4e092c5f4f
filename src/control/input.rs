//! All that reaches a match from outside.

use defilade_nav::mesh::Obstacle;
use serde::{Deserialize, Serialize};

use super::Edit;
use crate::ai::{self, Order, Pilot, Runner};
use crate::world::{Body, BodyId, Command, Obstacles, Simulation, Team};

/// Something from outside a match. With its scenario and its seed, the inputs decide everything in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Input {
    /// Drives a body directly, taking it from its brain and from any orders.
    Command(BodyId, Command),
    /// Gives a body a lasting order, taking it from its brain.
    Order(BodyId, Order),
    /// Sets how much safety matters to a body with the `runner` brain.
    RiskVsTime(BodyId, f64),
    /// Gives a body back to its brain, which starts afresh from what the body remembers.
    Release(BodyId),
    /// Puts up an obstacle under a number of your choice, in place of any that has it. Whoever is in the way steps
    /// aside. A scenario's own are numbered from 1. One that is nowhere, at no door or past the 1,000th is left out.
    Block(u32, Obstacle),
    /// Takes away the obstacle with this number.
    Clear(u32),
    /// Changes who and what is on the map, at once.
    Edit(Edit),
    /// Changes the luck from here on.
    Reseed(u64),
    /// Moves each enemy that a team does not see to a place drawn, with this seed, from where the team believes it to be.
    Redraw(Team, u64),
    /// The action that a learner has chosen. It changes nothing: a recording keeps it, for a dataset.
    Chosen(BodyId, Vec<f64>),
}

impl Input {
    /// The body that it drives, if it drives one.
    pub(crate) fn driven(&self) -> Option<BodyId> {
        match *self {
            Self::Command(id, _) | Self::Order(id, _) | Self::Release(id) | Self::Chosen(id, _) => Some(id),
            _ => None,
        }
    }
}

impl Simulation {
    /// Takes effect in the next step. An input for a body that does not exist does nothing.
    pub fn apply(&mut self, input: Input) {
        match input {
            Input::Block(number, obstacle) => self.world.resource_mut::<Obstacles>().order(number, Some(obstacle)),
            Input::Clear(number) => self.world.resource_mut::<Obstacles>().order(number, None),
            Input::Edit(edit) => self.edit(edit),
            Input::Reseed(seed) => self.reseed(seed),
            Input::Redraw(team, seed) => self.redraw_hidden(team, seed),
            Input::Chosen(..) => {}
            Input::Command(id, command) => {
                ai::hand_over(self, id, true, None);
                self.set_command(id, command);
            }
            Input::Release(id) => {
                ai::hand_over(self, id, false, None);
                self.set_command(id, Command::default());
            }
            Input::Order(id, order) => {
                let Some(body) = self.get::<Body>(id) else { return };
                let (aim, mut pilot) =
                    (body.aim, self.get::<Pilot>(id).cloned().unwrap_or_else(|| Pilot::taking_over(body)));
                if let Order::Tactic(name, at) = order
                    && body.team != crate::world::Team::CIVILIAN
                {
                    ai::assign(self, id, name, at);
                }
                pilot.take(order, aim);
                ai::hand_over(self, id, true, Some(pilot));
            }
            Input::RiskVsTime(id, risk_vs_time) => {
                if let Some(mut runner) = self.get_mut::<Runner>(id).filter(|_| (0.0..=1e6).contains(&risk_vs_time)) {
                    runner.set_risk_vs_time(risk_vs_time);
                }
            }
        }
    }
}
