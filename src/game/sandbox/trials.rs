//! "Run this 100 times": the arrangement is played over as many seeds, while the window goes on.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use bevy::prelude::*;
use bevy_egui::egui::{self, Context, Sense};
use defilade_nav::clock::{seconds, ticks};
use glam::DVec3;

use crate::game::chart::Chart;
use crate::game::{Live, theme};
use crate::scenario::{DEFAULT_TIME_LIMIT_S, Scenario};
use crate::world::{Body, Event, Team};

pub const RUNS: u64 = 100;
const WIDTH: f32 = 340.0;

#[derive(Debug, Default)]
pub struct Tally {
    /// By the winner's name, or else by how it ended.
    pub outcomes: BTreeMap<String, u64>,
    pub deaths: Vec<(Team, DVec3)>,
    time_s: f64,
}

/// The threads stop once this lets go of the tally.
#[derive(Resource, Default)]
pub struct Trials(Option<(Arc<Mutex<Tally>>, Arc<Scenario>)>);

/// A sandbox has no time limit, and is stopped at the usual one. `None` if nobody wants the answer any more.
fn play(scenario: &Scenario, seed: u64, tally: &Weak<Mutex<Tally>>) -> Option<()> {
    let (mut simulation, mut deaths) = (scenario.start(seed), Vec::new());
    let is_unlimited = seconds(scenario.rules.time_limit_ticks) > 10.0 * DEFAULT_TIME_LIMIT_S;
    while simulation.outcome().is_none() && !(is_unlimited && simulation.tick() >= ticks(DEFAULT_TIME_LIMIT_S)) {
        (tally.strong_count() > 0).then(|| simulation.step())?;
        let dead = simulation.events().iter().filter_map(|event| {
            if let Event::Died { body, .. } = event { simulation.get::<Body>(*body) } else { None }
        });
        deaths.extend(dead.map(|body| (body.team, body.motion.feet)));
    }
    let tally = tally.upgrade()?;
    let mut tally = tally.lock().ok()?;
    *tally.outcomes.entry(simulation.outcome().map_or("timeout", |outcome| &outcome.label).to_owned()).or_default() +=
        1;
    tally.deaths.extend(deaths);
    tally.time_s += seconds(simulation.tick());
    Some(())
}

impl Trials {
    /// Over the seeds from 1, as `defilade run` would on the saved scenario. One core is left to the window.
    pub fn begin(&mut self, live: &Live) -> defilade_formats::Result<Vec<std::thread::JoinHandle<()>>> {
        let scenario = Arc::new(live.scenario_of(&live.arrangement()?)?);
        let (tally, next_seed) = (Arc::<Mutex<Tally>>::default(), Arc::new(AtomicU64::new(1)));
        let workers = (0..rayon::current_num_threads().saturating_sub(1).max(1)).map(|_| {
            let (scenario, tally, next_seed) = (scenario.clone(), Arc::downgrade(&tally), next_seed.clone());
            let seeds = std::iter::repeat_with(move || next_seed.fetch_add(1, Ordering::Relaxed));
            std::thread::spawn(move || {
                _ = seeds.take_while(|&seed| seed <= RUNS).try_for_each(|seed| play(&scenario, seed, &tally))
            })
        });
        let workers = workers.collect();
        self.0 = Some((tally, scenario));
        Ok(workers)
    }

    pub fn tally(&self) -> Option<std::sync::MutexGuard<'_, Tally>> {
        self.0.as_ref()?.0.lock().ok()
    }

    fn show_tally(ui: &mut egui::Ui, tally: &Tally, scenario: &Scenario, chart: &Chart) {
        let done: u64 = tally.outcomes.values().sum();
        let length = (done > 0).then(|| format!(", of {} on average", theme::clock(tally.time_s / done as f64)));
        ui.label(format!("{done} of {RUNS} played{}", length.unwrap_or_default()));
        ui.weak("They are of the arrangement as it was when they began.");
        for (outcome, &count) in &tally.outcomes {
            let team = scenario.team(outcome, "").ok();
            let label = if team.is_some() { format!("{outcome} wins") } else { outcome.clone() };
            let share = count as f32 / done as f32;
            theme::gauge(
                ui,
                &label,
                &format!("{:.0}%", 100.0 * share),
                share,
                team.map_or(theme::MUTED, theme::of_team),
            );
        }
        if scenario.is_endless() {
            ui.weak("Nobody can win this: place an objective.");
        }
        let (rect, _) = ui.allocate_exact_size(egui::Vec2::splat(WIDTH), Sense::hover());
        let view = chart.view_of(ui.painter(), rect, tally.deaths.iter().map(|&(_, feet)| feet)).dimmed();
        for &(team, feet) in tally.deaths.iter().step_by(tally.deaths.len().div_ceil(3000).max(1)) {
            view.painter.circle_filled(view.at(feet), 3.0, theme::of_team(team).gamma_multiply(0.75));
        }
        ui.weak(format!("{} deaths, each in its team's colour", tally.deaths.len()));
    }

    pub fn show(&mut self, context: &Context, live: &Live, chart: &Chart) {
        let mut is_open = self.0.as_ref().is_some_and(|(_, scenario)| Arc::ptr_eq(&scenario.stage, &live.stage));
        if let Some((tally, (_, scenario))) = self.tally().zip(self.0.as_ref()) {
            let window = egui::Window::new("Trials").resizable(false).fade_in(false).default_pos([280.0, 56.0]);
            window
                .max_width(WIDTH)
                .open(&mut is_open)
                .show(context, |ui| Self::show_tally(ui, &tally, scenario, chart));
        }
        self.0.take_if(|_| !is_open);
    }
}
