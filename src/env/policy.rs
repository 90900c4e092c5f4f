//! Plays a match in which trained policies drive some of the teams, each by the interface of its own task.

use std::sync::Arc;

use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};

use super::learner::Learner;
use super::observations::Moment;
use super::{Observations, Task};
use crate::replay::Session;
use crate::scenario::Scenario;
use crate::world::{BodyId, Event, Team};

/// A trained policy, for a league to rate.
pub trait Policy: Sync {
    /// The task whose observations and actions it uses.
    fn task(&self) -> &Arc<Task>;

    /// Given a row for each of the agents of one team, it gives their actions one after another.
    fn act(&self, agents: usize, observations: Observations) -> Result<Vec<f64>>;
}

struct Side<'a> {
    policy: &'a dyn Policy,
    learners: Vec<Learner>,
    blasts: Vec<(glam::DVec3, f64)>,
}

impl Side<'_> {
    fn before_tick(&mut self, session: &mut Session) -> Result<()> {
        let (interface, simulation) = (&self.policy.task().interface, session.simulation());
        let (actions, tick) = (&interface.actions, simulation.tick());
        let blast =
            |event: &Event| if let Event::Blast { at, radius_m, .. } = *event { Some((at, radius_m)) } else { None };
        self.blasts.extend(simulation.events().iter().filter_map(blast));
        if !tick.is_multiple_of(actions.frame_skip) {
            let ending = self.learners.iter().filter(|_| (tick + 1).is_multiple_of(actions.frame_skip));
            ending.for_each(|learner| learner.end_pull(actions, session));
            return Ok(());
        }
        let moment = Moment { simulation, since_tick: tick.saturating_sub(actions.frame_skip), blasts: &self.blasts };
        let mut observations = Observations::new(self.policy.task(), self.learners.len());
        for (learner, mut row) in self.learners.iter_mut().zip(observations.rows()) {
            learner.take_bearings(simulation);
            moment.observe(learner, interface, &mut row);
        }
        self.blasts.clear();
        let chosen = self.policy.act(self.learners.len(), observations)?;
        if chosen.len() != self.learners.len() * actions.width() {
            return Err(Error::new(
                "action",
                format!("give {} numbers for each of {} agents", actions.width(), self.learners.len()),
            ));
        }
        for (learner, action) in self.learners.iter_mut().zip(chosen.chunks(actions.width())) {
            actions.check(action)?;
            learner.act(action, actions, session);
        }
        Ok(())
    }
}

/// Gives the outcome's label, and the tick. `check` may stop it.
pub fn play_match(
    (scenario, seed): (&Scenario, u64),
    policies: &[(Team, &dyn Policy)],
    record: Option<&Destination>,
    check: fn() -> Result<()>,
) -> Result<(String, u64)> {
    let (mut session, mut sides) = (Session::start(scenario, seed, record)?, Vec::new());
    for &(team, policy) in policies {
        let members = (0..).map(BodyId).zip(&scenario.members).filter(|(_, member)| member.body_spec.team == team);
        let task = &**policy.task();
        let learners = members.map(|(id, _)| Learner::new(id, task.interface.guides, scenario, session.simulation()));
        sides.push(Side { policy, learners: learners.collect(), blasts: Vec::new() });
    }
    loop {
        if let Some(outcome) = session.simulation().outcome().cloned() {
            return session.finish_recording().map(|()| (outcome.label, outcome.ticks));
        }
        check()?;
        sides.iter_mut().try_for_each(|side| side.before_tick(&mut session))?;
        session.step()?;
    }
}
