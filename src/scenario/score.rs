//! A team's score in a match.

use defilade_nav::clock::seconds;

use super::Referee;
use crate::world::{Score, Simulation, Team};

/// One line of a score: what is counted, how many there were, and the points for each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Item {
    pub what: &'static str,
    pub count: i64,
    pub points_each: i64,
}

/// `retries` is how often the match was taken back.
pub fn debrief(simulation: &Simulation, team: Team, retries: u32) -> Vec<Item> {
    let referee = simulation.world.resource::<Referee>();
    let members = || simulation.bodies().filter(|(_, body)| body.team == team);
    let sum = |part: fn(Score) -> u32| members().filter_map(|(id, _)| simulation.score(id)).map(part).sum::<u32>();
    let met = referee.progress.get(usize::from(team.0)).into_iter().flatten().filter(|it| it.is_met()).count();
    let win = simulation.outcome().filter(|outcome| outcome.winner == Some(team));
    let spare_s = win.map_or(0.0, |win| seconds(referee.rules.time_limit_ticks.saturating_sub(win.ticks)));
    let survivors = members().filter(|(_, body)| win.is_some() && body.is_in_play()).count();
    [
        ("Objectives", met as i64, 1000),
        ("Enemies down", sum(|score| score.kills).into(), 50),
        ("Of those, from the flank", sum(|score| score.flanking_kills).into(), 100),
        ("Brought home", survivors as i64, 200),
        ("Minutes to spare", (spare_s / 60.0).min(60.0) as i64, 25),
        ("Civilians killed", sum(|score| score.civilians_killed).into(), -500),
        ("Retries", retries.into(), -150),
    ]
    .map(|(what, count, points_each)| Item { what, count, points_each })
    .into()
}

pub fn total(items: &[Item]) -> i64 {
    items.iter().map(|item| item.count * item.points_each).sum::<i64>().max(0)
}
