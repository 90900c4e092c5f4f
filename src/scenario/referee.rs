//! Follows the objectives and ends the match.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::clock::ticks;
use serde::Serialize;

use super::rules::{NO_WINNER, Objective, Rules, Story};
use super::score::TeamResult;
use crate::world::{
    Body, BodyId, Clock, Consequences, Pedestrian, Percepts, Phase, Roster, Score, Simulation, SpawnRecord, Team,
};

/// Why a match ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// A team met all its objectives.
    Objectives,
    /// A team reached the limit on kills.
    Kills,
    /// No team that could still win was left, but perhaps one with no objectives of its own.
    LastStanding,
    /// The time ran out.
    Time,
}

impl std::fmt::Display for Reason {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Objectives => "objectives",
            Self::Kills => "kills",
            Self::LastStanding => "last standing",
            Self::Time => "time",
        })
    }
}

/// How a match ended.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The team that won, if one did.
    pub winner: Option<Team>,
    /// The winner's name, or else `timeout`, `draw` or, where a lone team failed, `defeat`.
    pub label: String,
    /// Why it ended.
    pub reason: Reason,
    /// How many ticks it took.
    pub ticks: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Progress {
    pub done: u64,
    pub needed: u64,
    /// How many ticks had passed when it was met.
    pub met_tick: Option<u64>,
}

impl Progress {
    pub fn is_met(&self) -> bool {
        self.met_tick.is_some()
    }
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Referee {
    #[serde(skip)]
    pub rules: Arc<Rules>,
    /// For each team, for each of its objectives.
    pub progress: Vec<Vec<Progress>>,
    outcome: Option<Outcome>,
    /// The fighting can go on after the end, and must not change the score.
    #[serde(skip)]
    pub(super) final_results: Option<Vec<TeamResult>>,
}

impl Referee {
    pub fn new(rules: Arc<Rules>) -> Self {
        let progress = rules.teams.iter().map(|side| vec![Progress::default(); side.objectives.len()]).collect();
        Self { rules, progress, outcome: None, final_results: None }
    }

    /// A team's objectives that count now and are not met.
    pub fn open(&self, team: Team) -> impl Iterator<Item = (&Objective, &Story, &Progress)> {
        let side = self.rules.teams.get(usize::from(team.0)).zip(self.progress.get(usize::from(team.0)));
        side.into_iter().flat_map(|(side, progress)| {
            let all = side.objectives.iter().zip(&side.stories).zip(progress).map(|((a, b), c)| (a, b, c));
            all.filter(|(.., progress)| !progress.is_met()).take(if side.is_in_order { 1 } else { usize::MAX })
        })
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Referee::default());
    simulation.add_systems(Phase::Judge, (super::captives::free, judge).chain().after(Consequences));
}

type Bodies<'w, 's> =
    Query<'w, 's, (&'static mut Body, &'static mut SpawnRecord, &'static mut Percepts), Without<Pedestrian>>;

/// How much of an objective is done, and how much it needs.
fn measure(objective: &Objective, team: Team, done: u64, roster: &Roster, bodies: &mut Bodies) -> (u64, u64) {
    let body =
        |id: &BodyId| bodies.get(roster.all[id.index()]).ok().map(|(body, ..)| body).filter(|body| body.is_in_play());
    let in_play = || bodies.iter().map(|(body, ..)| body).filter(|body| body.is_in_play());
    match objective {
        Objective::Eliminate { targets } => {
            let count = |(out, all): (u64, u64), (body, spawn_record, _): (&Body, &SpawnRecord, &Percepts)| {
                (out + u64::from(!body.is_in_play() && !spawn_record.is_called()), all + 1)
            };
            match targets {
                Some(targets) => bodies.iter_many(targets.iter().map(|id| roster.all[id.index()])).fold((0, 0), count),
                None => bodies.iter().filter(|(body, ..)| body.team != team).fold((0, 0), count),
            }
        }
        Objective::Reach { circle, count } => (
            in_play().filter(|body| body.team == team && circle.contains(body.motion.feet)).count() as u64,
            (*count).into(),
        ),
        Objective::Hold { circle, ticks } => {
            let is_within =
                |is_own: bool| in_play().any(|body| (body.team == team) == is_own && circle.contains(body.motion.feet));
            (done + u64::from(is_within(true) && !is_within(false)), *ticks)
        }
        Objective::Escort { charge, circle } => {
            (u64::from(body(charge).is_some_and(|body| circle.contains(body.motion.feet))), 1)
        }
        Objective::Collect { name, count, to, .. } => {
            let mut got = if to.is_some() { done } else { 0 };
            for (mut body, ..) in bodies
                .iter_mut()
                .filter(|(body, ..)| body.team == team && to.is_none_or(|circle| circle.contains(body.motion.feet)))
            {
                got += body.kit.trophies.iter().filter(|carried| *carried == name).count() as u64;
                body.kit.trophies.retain(|carried| to.is_none() || carried != name);
            }
            (got, (*count).into())
        }
    }
}

/// The one team that is furthest with its objectives, or among those has the most kills.
fn leader(progress: &[Vec<Progress>], bodies: &Bodies) -> Option<Team> {
    let standing = |(team, progress): (Team, &Vec<Progress>)| {
        let share = progress
            .iter()
            .map(|it| (it.done as f64 / it.needed.max(1) as f64).min(1.0))
            .fold(0.0, |sum, share| sum + share);
        let kills: u32 = bodies.iter().filter(|(body, ..)| body.team == team).map(|(_, it, _)| it.score.kills).sum();
        ((share.to_bits(), kills), team)
    };
    let mut standings: Vec<_> = (0..).map(Team).zip(progress).map(standing).collect();
    standings.sort_by_key(|(standing, _)| *standing);
    let (best, team) = standings.pop()?;
    standings.last().is_none_or(|(next, _)| *next < best).then_some(team)
}

fn judge(clock: Res<Clock>, roster: Res<Roster>, mut referee: ResMut<Referee>, mut bodies: Bodies) {
    let Referee { rules, progress, outcome: outcome @ None, .. } = &mut *referee else { return };
    let (mut winners, mut standing) = (smallvec::SmallVec::<[_; 4]>::new(), smallvec::SmallVec::<[_; 4]>::new());
    for ((team, side), progress) in (0..).map(Team).zip(&rules.teams).zip(&mut *progress) {
        let open = side.objectives.iter().zip(&mut *progress).enumerate().filter(|(_, (_, it))| !it.is_met());
        for (index, (objective, progress)) in open.take(if side.is_in_order { 1 } else { usize::MAX }) {
            let (done, needed) = measure(objective, team, progress.done, &roster, &mut bodies);
            for id in side.stories[index].waves.iter().filter(|_| done > progress.done) {
                if let Ok((body, mut spawn_record, _)) = bodies.get_mut(roster.all[id.index()])
                    && body.is_absent
                    && done == ticks(spawn_record.body_spec.delay_s).clamp(1, needed)
                {
                    spawn_record.due_tick = Some(clock.tick);
                }
            }
            *progress = Progress { done, needed, met_tick: (done >= needed).then_some(clock.tick + 1) };
            for id in side.stories[index].brings.iter().filter(|_| progress.is_met()) {
                if let Ok((body, mut spawn_record, _)) = bodies.get_mut(roster.all[id.index()])
                    && body.is_absent
                    && !spawn_record.is_called()
                {
                    spawn_record.call(clock.tick);
                }
            }
            for (.., mut percepts) in bodies.iter_mut().filter(|(body, ..)| progress.is_met() && body.team == team) {
                percepts.objectives_met |= 1 << index;
            }
        }
        let can_return = |(body, spawn_record, _): (&Body, &SpawnRecord, &Percepts)| {
            body.is_in_play()
                || spawn_record.is_called()
                || spawn_record.body_spec.respawn_s.is_some() && !body.is_absent
        };
        let members = || bodies.iter().filter(|(body, ..)| body.team == team);
        let has_lost_its_charge = side.objectives.iter().zip(&*progress).any(|(objective, progress)| {
            matches!(objective, Objective::Escort { charge, .. } if !progress.is_met() && !bodies.get(roster.all[charge.index()]).is_ok_and(|it| it.1.is_captive || can_return(it)))
        });
        if !progress.is_empty() && progress.iter().all(|progress| progress.is_met()) {
            winners.push((team, Reason::Objectives));
        } else if rules
            .kill_limit
            .is_some_and(|limit| members().map(|(_, spawn_record, _)| spawn_record.score.kills).sum::<u32>() >= limit)
        {
            winners.push((team, Reason::Kills));
        }
        let mut vital = bodies.iter_many(side.vital.iter().map(|id| roster.all[id.index()]));
        if members().any(can_return)
            && !has_lost_its_charge
            && vital.all(|it| it.1.is_captive || it.0.is_absent || can_return(it))
        {
            standing.push((team, side.objectives.is_empty()));
        }
    }
    let [timeout, draw, defeat] = NO_WINNER;
    let (winner, reason) = match (&winners[..], &standing[..]) {
        ([(team, reason)], _) => (Ok(*team), *reason),
        ([(_, reason), ..], _) => (Err(draw), *reason),
        ([], []) => (Err(if rules.teams.len() == 1 { defeat } else { draw }), Reason::LastStanding),
        ([], [(team, true)]) if rules.teams.len() > 1 => (Ok(*team), Reason::LastStanding),
        _ if clock.tick + 1 >= rules.time_limit_ticks => {
            let leader = rules.does_leader_win_on_time.then(|| leader(progress, &bodies)).flatten();
            (leader.or(rules.winner_on_time).ok_or(timeout), Reason::Time)
        }
        _ => return,
    };
    let label = winner.map_or_else(str::to_owned, |team| rules.teams[usize::from(team.0)].name.clone());
    *outcome = Some(Outcome { winner: winner.ok(), label, reason, ticks: clock.tick + 1 });
    referee.final_results = Some(referee.tally(bodies.iter().map(|(body, spawn_record, _)| (body, spawn_record))));
}

impl Simulation {
    /// How the match ended, once it has. It can still be stepped after that.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.world.get_resource::<Referee>()?.outcome.as_ref()
    }

    /// What a body has done so far; `None` if there is no such body.
    pub fn score(&self, body: BodyId) -> Option<Score> {
        self.get::<SpawnRecord>(body).map(|spawn_record| spawn_record.score)
    }
}
