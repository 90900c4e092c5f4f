//! The runs of one row: in a pooled simulation to be counted, or as a scenario to be recorded.

use defilade_formats::document::Points;
use defilade_formats::error::option;
use defilade_formats::{Error, Result};
use defilade_nav::clock::TICKS_PER_S;
use defilade_nav::mesh::Place;
use defilade_nav::path::Route;
use defilade_nav::random;
use rand::RngExt;

use super::own::route_by;
use super::{Entry, Method, RouteStudy, Row, Step};
use crate::ai::{Errand, Runner, RunnerBrief, Sentry};
use crate::combat::Weapon;
use crate::combat::kit::Kit;
use crate::experiments::pool::{Ending, Pool, Race};
use crate::planning::{PathCorridor, Planner, Risk, RiskSettings, Threat};
use crate::replay::Session;
use crate::scenario::spec::{GroupSpec, ScenarioSpec};
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::{BodyId, BodySpec, Eyesight, Team};

const RUNNER: BodyId = BodyId(0);
const RUNNERS_WEAPON: &str = "rifle";

pub struct CaseRunner<'a> {
    keys: [u64; 2],
    ends: [Place; 2],
    steps: &'a [Step],
    briefing: RunnerBrief,
    corridor: PathCorridor,
    /// What the runner returns fire with, if it does.
    weapon: Option<std::sync::Arc<Weapon>>,
    pub route: Route,
}

impl<'a> CaseRunner<'a> {
    pub fn new(RouteStudy { design, stage, armoury, .. }: &RouteStudy, row: &Row, steps: &'a [Step]) -> Result<Self> {
        let no_route = || Error::new(&stage.level.name, format!("`{}` has no route in case {}", row.planner, row.case));
        let (condition, start, goal) = (&design.conditions[row.condition], stage.snap(row.start), stage.snap(row.goal));
        let (start, goal) = start.zip(goal).ok_or_else(no_route)?;
        let weapon = armoury.get(&condition.weapon, &option("weapon"))?;
        let method = Method::named(&row.planner);
        let briefing = RunnerBrief {
            settings: RiskSettings {
                risk_vs_time: row.planned_risk,
                refinements: if method == Some(Method::Timed) { 0 } else { condition.refinements },
                ..condition.settings()
            },
            threats: row.enemies.iter().map(|&feet| Threat { feet, weapon: weapon.clone() }).collect(),
            enemies: (1..=row.enemies.len() as u32).map(BodyId).collect(),
            // One who loses a user's route goes on by the shortest, and so borrows no other planner's caution.
            ..RunnerBrief::of_no_enemy(method.map_or(Planner::Shortest, Method::planner))
        };
        let risk = Risk::new(stage, &briefing.threats, briefing.settings);
        let corridor = match steps {
            [] => PathCorridor::begin(briefing.planner, &risk, start, goal),
            _ => route_by(stage, [start, goal], steps).ok().map(PathCorridor::along),
        };
        let corridor = corridor.ok_or_else(no_route)?;
        Ok(Self {
            keys: [design.seed, row.case],
            ends: [start, goal],
            steps,
            route: corridor.clone().finished(&risk).ok_or_else(no_route)?,
            weapon: condition.returns_fire.then(|| armoury.get(RUNNERS_WEAPON, &option("study"))).transpose()?,
            briefing,
            corridor,
        })
    }

    /// A run's seed, and in degrees the way that the runner and then each enemy first faces.
    fn luck(&self, run: u64) -> (u64, Vec<f64>) {
        let mut rng = random::stream(self.keys[0], "run", [self.keys[1], run]);
        let seed = rng.random();
        let enemies_deg = self.briefing.threats.iter().map(|_| rng.random_range(-180.0..180.0));
        (seed, [self.route.first_yaw_rad().to_degrees()].into_iter().chain(enemies_deg).collect())
    }

    pub fn run(&self, pool: &Pool, run: u64) -> Ending {
        let ((seed, facings_deg), [start, goal]) = (self.luck(run), self.ends);
        let body_spec = |id: usize, feet, weapon: Option<_>| BodySpec {
            yaw_rad: facings_deg[id].to_radians(),
            kit: Kit { has_endless_ammo: true, ..Kit::of(weapon) },
            ..BodySpec::new(Team(u8::from(id > 0)), feet)
        };
        let mut runner = Runner::new(self.briefing.clone(), Errand::to(goal));
        runner.returns_fire = self.weapon.is_some();
        pool.with(seed, |simulation| {
            simulation.spawn(body_spec(0, start.feet, self.weapon.clone()), runner.on(self.corridor.clone()));
            for (id, Threat { feet, weapon }) in (1..).zip(self.briefing.threats.iter().cloned()) {
                let guard = BodySpec { eyesight: Eyesight::default().all_round(), ..body_spec(id, feet, Some(weapon)) };
                simulation.spawn(guard, Sentry::default());
            }
            Race::new(RUNNER, &self.route).run(simulation)
        })
    }

    /// The same run as a scenario.
    fn scenario(&self, facings_deg: &[f64]) -> ScenarioSpec {
        let mut runner = GroupSpec {
            brain: "runner".into(),
            spawn: self.ends[0].feet.into(),
            route: self.ends[1].feet.into(),
            facing_deg: facings_deg[0].into(),
            weapons: self.weapon.iter().map(|weapon| &*weapon.name).collect(),
            endless_ammo: true.into(),
            returns_fire: self.weapon.is_some().into(),
            planner: self.briefing.planner.into(),
            ..GroupSpec::default().with_risk_settings(self.briefing.settings)
        };
        if !self.steps.is_empty() {
            runner.path = self.steps.iter().map(|step| step.feet).collect::<Points>().into();
            runner.crouch_to = (1u32..).zip(self.steps).filter(|(_, step)| step.crouches).map(|(at, _)| at).collect();
            runner.pauses_s = self.steps.iter().map(|step| step.pause_s).collect();
        }
        let sentries = self.briefing.threats.iter().zip(&facings_deg[1..]).map(|(threat, &facing_deg)| GroupSpec {
            brain: "sentry".into(),
            spawn: threat.feet.into(),
            facing_deg: facing_deg.into(),
            weapons: [&*threat.weapon.name].into_iter().collect(),
            endless_ammo: true.into(),
            field_of_view_deg: 360.0.into(),
            ..GroupSpec::default()
        });
        let enemy = GroupSpec { members: sentries.collect(), ..GroupSpec::default() };
        let enemy = (!self.briefing.threats.is_empty()).then_some(("enemy", enemy));
        ScenarioSpec::of_teams([("runner", runner)].into_iter().chain(enemy)).with_time_limit(1e6)
    }
}

impl RouteStudy<'_> {
    /// Records one run of a row, and tells whether it was hit.
    pub fn record(
        &self,
        Entry { row, steps }: &Entry,
        run: u64,
        destination: &defilade_formats::files::Destination,
    ) -> Result<bool> {
        let (case_runner, name) = (CaseRunner::new(self, row, steps)?, format!("row {} run {run}", row.row));
        let (seed, facings_deg) = case_runner.luck(run);
        let source = ScenarioSource::from_spec(name, &case_runner.scenario(&facings_deg));
        let source = source.with_map(self.map.clone()).with_weapons_text(self.weapons.clone());
        let mut session =
            Session::start(&Scenario::load_with(source, |_| Ok(self.stage.clone()))?, seed, Some(destination))?;
        let race = Race::new(RUNNER, &case_runner.route);
        let ended = loop {
            session.step()?;
            if let Some(ended) = race.ending(session.simulation()) {
                break ended;
            }
        };
        // A second more shows how it ended.
        (0..TICKS_PER_S).try_for_each(|_| session.step().map(drop))?;
        session.finish_recording().map(|()| ended == Ending::Hit)
    }
}
