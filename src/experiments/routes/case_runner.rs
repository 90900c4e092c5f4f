//! The runs of one row: in a pooled simulation to be counted, or as a scenario to be recorded.

use std::fmt::Write;

use defilade_formats::{Error, Result};
use defilade_nav::clock::TICKS_PER_S;
use defilade_nav::mesh::Place;
use defilade_nav::path::Route;
use defilade_nav::random;
use rand::RngExt;

use super::own::route_by;
use super::{Entry, Method, Row, Step, Trial};
use crate::ai::{Briefing, Errand, Runner, Sentry};
use crate::combat::Weapon;
use crate::combat::kit::Kit;
use crate::experiments::pool::{Ending, Pool, Race};
use crate::planning::{Journey, Planner, Risk, RiskSettings, Threat};
use crate::replay::Recorder;
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::{BodyId, Eyesight, Recruit, Team};

const RUNNER: BodyId = BodyId(0);
const RUNNERS_WEAPON: &str = "rifle";

pub struct Heat<'a> {
    keys: [u64; 2],
    ends: [Place; 2],
    steps: &'a [Step],
    briefing: Briefing,
    journey: Journey,
    /// What the runner returns fire with, if it does.
    weapon: Option<std::sync::Arc<Weapon>>,
    pub route: Route,
}

impl<'a> Heat<'a> {
    pub fn new(Trial { design, stage, armoury, .. }: &Trial, row: &Row, steps: &'a [Step]) -> Result<Self> {
        let no_route = || Error::new(&stage.level.name, format!("`{}` has no route in case {}", row.planner, row.case));
        let (condition, start, goal) = (&design.conditions[row.condition], stage.snap(row.start), stage.snap(row.goal));
        let (start, goal) = start.zip(goal).ok_or_else(no_route)?;
        let weapon = armoury.get(&condition.weapon, "--weapon")?;
        let method = Method::named(&row.planner);
        let briefing = Briefing {
            settings: RiskSettings {
                risk_vs_time: row.planned_risk,
                refinements: if method == Some(Method::Timed) { 0 } else { condition.refinements },
                ..condition.settings()
            },
            threats: row.enemies.iter().map(|&feet| Threat { feet, weapon: weapon.clone() }).collect(),
            enemies: (1..=row.enemies.len() as u32).map(BodyId).collect(),
            // One who loses a user's route goes on by the shortest, and so borrows no other planner's caution.
            ..Briefing::of_no_enemy(method.map_or(Planner::Shortest, Method::planner))
        };
        let risk = Risk::new(stage, &briefing.threats, briefing.settings);
        let journey = match steps {
            [] => Journey::begin(briefing.planner, &risk, start, goal),
            _ => route_by(stage, [start, goal], steps).ok().map(Journey::along),
        };
        let journey = journey.ok_or_else(no_route)?;
        Ok(Self {
            keys: [design.seed, row.case],
            ends: [start, goal],
            steps,
            route: journey.clone().finished(&risk).ok_or_else(no_route)?,
            weapon: condition.returns_fire.then(|| armoury.get(RUNNERS_WEAPON, "--study")).transpose()?,
            briefing,
            journey,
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
        let recruit = |id: usize, feet, weapon: Option<_>| Recruit {
            yaw_rad: facings_deg[id].to_radians(),
            kit: Kit { has_endless_ammo: true, ..Kit::of(weapon) },
            ..Recruit::new(Team(u8::from(id > 0)), feet)
        };
        let mut runner = Runner::new(self.briefing.clone(), Errand::to(goal)).on(self.journey.clone());
        runner.returns_fire = self.weapon.is_some();
        pool.with(seed, |simulation| {
            simulation.enlist(recruit(0, start.feet, self.weapon.clone()), runner);
            for (id, Threat { feet, weapon }) in (1..).zip(self.briefing.threats.iter().cloned()) {
                let guard = Recruit { eyesight: Eyesight::default().all_round(), ..recruit(id, feet, Some(weapon)) };
                simulation.enlist(guard, Sentry::default());
            }
            Race::new(RUNNER, &self.route).run(simulation)
        })
    }

    /// The same run in the words of a scenario file.
    fn scenario(&self, name: &str, facings_deg: &[f64]) -> String {
        let point = |feet: glam::DVec3| format!("{:?}", feet.to_array());
        let quoted = |weapon: &Weapon| toml::Value::from(&*weapon.name).to_string();
        let (Briefing { planner, threats, .. }, [start, goal]) = (&self.briefing, self.ends.map(|end| point(end.feet)));
        let RiskSettings { risk_vs_time, checkpoint_m, grid_m, refinements } = self.briefing.settings;
        let (weapon, returns_fire) = (self.weapon.as_deref().map(quoted).unwrap_or_default(), self.weapon.is_some());
        let mut text = format!(
            "name = '{name}'\nlimits.time_s = 1e6\n[teams.runner]\nbrain = 'runner'\nspawn = {start}\nroute = [{goal}]\n\
             facing_deg = {:?}\nweapons = [{weapon}]\nendless_ammo = true\nreturns_fire = {returns_fire}\n\
             planner = '{planner}'\nrisk = {risk_vs_time:?}\ncheckpoint_m = {checkpoint_m:?}\ngrid_m = {grid_m:?}\n\
             refinements = {refinements}\n",
            facings_deg[0]
        );
        if !self.steps.is_empty() {
            let path: Vec<[f64; 3]> = self.steps.iter().map(|step| step.feet.to_array()).collect();
            let low: Vec<usize> = (1..).zip(self.steps).filter(|(_, step)| step.crouches).map(|(at, _)| at).collect();
            let pauses_s: Vec<f64> = self.steps.iter().map(|step| step.pause_s).collect();
            let _ = writeln!(text, "path = {path:?}\ncrouch_to = {low:?}\npauses_s = {pauses_s:?}");
        }
        for (Threat { feet, weapon }, facing_deg) in threats.iter().zip(&facings_deg[1..]) {
            let _ = writeln!(
                text,
                "[[teams.enemy.members]]\nbrain = 'sentry'\nspawn = {}\nfacing_deg = {facing_deg:?}\nweapons = {}\n\
                 endless_ammo = true\nfield_of_view_deg = 360",
                point(*feet),
                quoted(weapon)
            );
        }
        text
    }
}

impl Trial<'_> {
    /// Records one run of a row, and tells whether it was hit. `complete` adds the map and the weapons.
    pub fn record(
        &self,
        Entry { row, steps }: &Entry,
        run: u64,
        destination: &defilade_formats::files::Destination,
        complete: impl FnOnce(ScenarioSource) -> Result<ScenarioSource>,
    ) -> Result<bool> {
        let (heat, name) = (Heat::new(self, row, steps)?, format!("row {} run {run}", row.row));
        let (seed, facings_deg) = heat.luck(run);
        let source = complete(ScenarioSource::from_text(&name, heat.scenario(&name, &facings_deg)))?;
        let mut recorder =
            Recorder::start_at(&Scenario::load_with(source, |_| Ok(self.stage.clone()))?, seed, destination)?;
        let race = Race::new(RUNNER, &heat.route);
        let ended = loop {
            recorder.step()?;
            if let Some(ended) = race.ending(recorder.simulation()) {
                break ended;
            }
        };
        // A second more shows how it ended.
        (0..TICKS_PER_S).try_for_each(|_| recorder.step())?;
        recorder.finish().map(|_| ended == Ending::Hit)
    }
}
