//! The terms that rewards are made of. Each counts what happened to one learner in one step.

use std::f64::consts::PI;

use defilade_nav::clock::seconds;
use smallvec::SmallVec;

use super::learner::Gains;
use crate::scenario::Referee;
use crate::world::{Body, BodyId, Event, Simulation, Team};

/// What each of a verdict's terms counts.
pub const TERMS: [&str; 18] = [
    "progress",
    "wary_progress",
    "damage_dealt",
    "damage_taken",
    "kills",
    "civilians_killed",
    "items",
    "died",
    "won",
    "lost",
    "seconds",
    "approach",
    "aim",
    "objectives",
    "shots",
    "hits",
    "friendly_damage",
    "messages",
];

#[derive(Debug, Clone, Copy)]
pub enum Term {
    Progress,
    WaryProgress,
    DamageDealt,
    DamageTaken,
    Kills,
    CiviliansKilled,
    Items,
    Died,
    Won,
    Lost,
    Seconds,
    Approach,
    Aim,
    Objectives,
    Shots,
    Hits,
    FriendlyDamage,
    Messages,
}

pub type Terms = [f64; TERMS.len()];

const APPROACH_M: f64 = 100.0;

/// The terms of one step for some learners.
pub struct Ledger {
    /// Each with its team, its terms, and the enemy who was nearest as the step began.
    accounts: Vec<(BodyId, Team, Terms, Option<BodyId>)>,
    /// Of each fighter, before this tick.
    healths: SmallVec<[(BodyId, f64); 16]>,
}

/// The terms that are the change in something, with what that is now.
fn levels(id: BodyId, enemy: Option<BodyId>, simulation: &Simulation) -> Option<[(Term, f64); 9]> {
    let (body, score) = (simulation.get::<Body>(id)?, simulation.score(id)?);
    let progress = simulation.world.resource::<Referee>().progress.get(usize::from(body.team.0))?;
    let off_rad = enemy.and_then(|enemy| simulation.get::<Body>(enemy)).map_or(0.0, |enemy| {
        let way = (enemy.motion.feet - body.motion.feet).truncate().to_angle();
        body.aim.turn_to(crate::combat::Aim { yaw_rad: way, ..body.aim }).x.abs()
    });
    Some([
        (Term::Kills, score.kills.into()),
        (Term::CiviliansKilled, score.civilians_killed.into()),
        (Term::Died, score.deaths.into()),
        (Term::Shots, score.shots.into()),
        (Term::Hits, score.hits.into()),
        (Term::Items, body.kit.trophies.len() as f64),
        (Term::Seconds, seconds(simulation.tick())),
        (Term::Aim, -off_rad / PI),
        (Term::Objectives, progress.iter().map(|it| (it.done as f64 / it.needed.max(1) as f64).min(1.0)).sum()),
    ])
}

impl Ledger {
    pub fn open(bodies: impl Iterator<Item = BodyId>, simulation: &Simulation) -> Self {
        let account = |id: BodyId| {
            let body = simulation.get::<Body>(id);
            let (team, feet) = body.map_or((Team::CIVILIAN, glam::DVec3::ZERO), |body| (body.team, body.motion.feet));
            let enemies = simulation
                .fighters()
                .filter(|(_, it)| it.team != team && it.is_in_play() && body.is_some_and(Body::is_in_play));
            let (enemy, mut terms) = (
                enemies.min_by_key(|(_, it)| it.motion.feet.distance(feet).to_bits()).map(|it| it.0),
                Terms::default(),
            );
            levels(id, enemy, simulation).into_iter().flatten().for_each(|(term, level)| terms[term as usize] = -level);
            (id, team, terms, enemy)
        };
        let mut ledger = Self { accounts: bodies.map(account).collect(), healths: SmallVec::new() };
        ledger.note_healths(simulation);
        ledger
    }

    fn note_healths(&mut self, simulation: &Simulation) {
        self.healths = simulation.fighters().map(|(id, body)| (id, body.condition.health)).collect();
    }

    fn add(&mut self, body: BodyId, term: Term, amount: f64) {
        self.accounts.iter_mut().filter(|it| it.0 == body).for_each(|(_, _, terms, _)| terms[term as usize] += amount);
    }

    /// Call it after each tick. A wound counts for no more than the health that it took.
    pub fn note(&mut self, simulation: &Simulation) {
        for event in simulation.events() {
            match *event {
                Event::Hit { by, target, damage, .. } => {
                    let Some((_, health)) = self.healths.iter_mut().find(|(id, _)| *id == target) else { continue };
                    let (damage, team) = (damage.min(*health), |id| simulation.get::<Body>(id).map(|body| body.team));
                    *health -= damage;
                    self.add(
                        by,
                        if team(by) == team(target) { Term::FriendlyDamage } else { Term::DamageDealt },
                        damage,
                    );
                    self.add(target, Term::DamageTaken, damage);
                }
                Event::Said { by, .. } => self.add(by, Term::Messages, 1.0),
                _ => {}
            }
        }
        self.note_healths(simulation);
    }

    pub fn close(self, gains: impl Iterator<Item = Gains>, simulation: &Simulation) -> impl Iterator<Item = Terms> {
        let winner = simulation.outcome().and_then(|outcome| outcome.winner);
        self.accounts.into_iter().zip(gains).map(move |((id, team, mut terms, enemy), gains)| {
            levels(id, enemy, simulation).into_iter().flatten().for_each(|(term, level)| terms[term as usize] += level);
            let items = terms[Term::Items as usize].max(0.0);
            for (term, value) in [
                (Term::Items, items),
                (Term::Progress, gains.progress),
                (Term::WaryProgress, gains.wary_progress),
                (Term::Approach, gains.approach_m / APPROACH_M),
                (Term::Won, (winner == Some(team)).into()),
                (Term::Lost, winner.is_some_and(|winner| winner != team).into()),
            ] {
                terms[term as usize] = value;
            }
            terms
        })
    }
}
