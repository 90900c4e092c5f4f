//! A team's score in a match.

use defilade_nav::clock::seconds;
use serde::Serialize;

use super::Referee;
use crate::world::{Body, Roster, Score, Simulation, SpawnRecord, Team};

/// The sum of what a team's members have done.
#[derive(Debug, Clone, Default, Serialize)]
pub struct TeamResult {
    pub name: String,
    pub members: usize,
    /// Neither dead nor surrendered.
    pub survivors: usize,
    #[serde(flatten)]
    pub score: Score,
}

impl Referee {
    pub(super) fn tally<'a>(&self, bodies: impl Iterator<Item = (&'a Body, &'a SpawnRecord)>) -> Vec<TeamResult> {
        let named = self.rules.teams.iter().map(|side| TeamResult { name: side.name.clone(), ..TeamResult::default() });
        let mut results: Vec<_> = named.collect();
        for (body, &SpawnRecord { score: own, .. }) in bodies {
            let Some(TeamResult { members, survivors, score: all, .. }) = results.get_mut(usize::from(body.team.0))
            else {
                continue;
            };
            *members += 1;
            *survivors += usize::from(body.is_in_play());
            *all = Score {
                shots: all.shots + own.shots,
                hits: all.hits + own.hits,
                kills: all.kills + own.kills,
                flanking_kills: all.flanking_kills + own.flanking_kills,
                deaths: all.deaths + own.deaths,
                civilians_killed: all.civilians_killed + own.civilians_killed,
            };
        }
        results
    }
}

impl Simulation {
    /// Each team's result so far, or as it was when the match ended.
    pub(crate) fn team_results(&self) -> Vec<TeamResult> {
        let referee = self.world.resource::<Referee>();
        let soldiers = self.world.resource::<Roster>().soldiers.iter();
        let bodies = soldiers.filter_map(|&entity| self.world.get(entity).zip(self.world.get(entity)));
        referee.final_results.clone().unwrap_or_else(|| referee.tally(bodies))
    }
}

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
    let TeamResult { survivors, score, .. } =
        simulation.team_results().into_iter().nth(usize::from(team.0)).unwrap_or_default();
    let met = referee.progress.get(usize::from(team.0)).into_iter().flatten().filter(|it| it.is_met()).count();
    let win = simulation.outcome().filter(|outcome| outcome.winner == Some(team));
    let spare_s = win.map_or(0.0, |win| seconds(referee.rules.time_limit_ticks.saturating_sub(win.ticks)));
    [
        ("Objectives", met as i64, 1000),
        ("Enemies down", score.kills.into(), 50),
        ("Of those, from the flank", score.flanking_kills.into(), 100),
        ("Brought home", win.map_or(0, |_| survivors as i64), 200),
        ("Minutes to spare", (spare_s / 60.0).min(60.0) as i64, 25),
        ("Civilians killed", score.civilians_killed.into(), -500),
        ("Retries", retries.into(), -150),
    ]
    .map(|(what, count, points_each)| Item { what, count, points_each })
    .into()
}

pub fn total(items: &[Item]) -> i64 {
    items.iter().map(|item| item.count * item.points_each).sum::<i64>().max(0)
}
