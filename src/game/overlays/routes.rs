//! Each planner's route to a body's goal, and the routes that trade time against risk.

use std::sync::Arc;

use bevy::prelude::*;
use defilade_nav::mesh::Place;
use defilade_nav::path::Route;

use super::fields::true_threats;
use super::{Bold, Faint, Overlay, Shown, above, is_shown, ramp};
use crate::ai::{Runner, Soldier};
use crate::game::job::Job;
use crate::game::live::is_new_level;
use crate::game::render::{Rgb, colour};
use crate::game::{Frame, Live};
use crate::planning::{Checkpoint, Ground, Planner, Risk, RiskSettings, Threat, Tradeoff};
use crate::world::{BodyId, SpawnRecord, Terrain};

/// From no chance of a hit at a checkpoint to this much.
pub const RISK_RAMP: [Rgb; 3] = [[235, 240, 245], [255, 190, 40], [225, 20, 30]];
pub const WORST_RISK: f64 = 0.5;
/// From the quickest to the safest.
pub const FRONTIER_RAMP: [Rgb; 3] = [[255, 90, 60], [240, 220, 90], [70, 200, 255]];

pub struct Planned {
    pub planner: Planner,
    pub route: Route,
    pub checkpoints: Vec<Checkpoint>,
    pub forecast: f64,
}

#[derive(Clone)]
struct Question {
    ends: [Place; 2],
    threats: Vec<Threat>,
    settings: RiskSettings,
    planner: Planner,
    ground: Option<Arc<Ground>>,
}

impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        let revision = |it: &Self| it.ground.as_ref().map(|ground| ground.revision);
        (self.ends, &self.threats, self.settings, self.planner, revision(self))
            == (other.ends, &other.threats, other.settings, other.planner, revision(other))
    }
}

#[derive(Resource, Default)]
pub struct Routes {
    /// Whose they are.
    pub body: Option<BodyId>,
    pub planned: Vec<Planned>,
    pub frontier: Vec<Tradeoff>,
    planning: Job<Question, Vec<Planned>>,
    trading: Job<Question, Vec<Tradeoff>>,
    /// Where one who is no runner last planned from.
    start: Option<Place>,
}

pub fn planner_colour(planner: Planner) -> Rgb {
    match planner {
        Planner::Shortest => [255, 60, 70],
        Planner::Area => [255, 216, 40],
        Planner::Grid => [60, 140, 255],
        Planner::Quartz => [216, 110, 255],
        Planner::Flat => [242, 242, 242],
        Planner::Optimal => [30, 230, 160],
    }
}

impl Routes {
    pub fn is_working(&self) -> bool {
        self.planning.is_running() || self.trading.is_running()
    }

    /// A runner's is its own: its errand, and the enemies that it was told of. A soldier's is against the true ones.
    fn question(&mut self, live: &Live, id: BodyId) -> Option<Question> {
        let ground = live.simulation()?.world.resource::<Terrain>().ground.clone();
        if let Some(Runner { briefing, errand, .. }) = live.get::<Runner>(id) {
            let spawn = || live.stage.snap(live.get::<SpawnRecord>(id)?.body_spec.feet);
            let ends = [Some(errand.last_stop()).filter(|&stop| stop != errand.goal()).or_else(spawn)?, errand.goal()];
            return Some(Question {
                ends,
                threats: briefing.threats.clone(),
                settings: briefing.settings,
                planner: briefing.planner,
                ground,
            });
        }
        let here = live.stage.snap(live.pose(id).filter(|pose| pose.health > 0)?.feet)?;
        let goal = live.simulation()?.goal_of(id).or(live.get::<Soldier>(id)?.goal())?;
        let start = *self.start.insert(self.start.filter(|start| start.feet.distance(here.feet) < 2.0).unwrap_or(here));
        Some(Question {
            ends: [start, goal],
            threats: true_threats(live),
            settings: default(),
            planner: Planner::Optimal,
            ground,
        })
    }
}

pub fn plugin(app: &mut App) {
    let forget = |mut routes: ResMut<Routes>| *routes = default();
    let draw = (draw_routes.run_if(is_shown(Overlay::Routes)), draw_frontier.run_if(is_shown(Overlay::Frontier)));
    app.init_resource::<Routes>()
        .add_systems(Update, (forget.run_if(is_new_level), plan, draw).chain().in_set(Frame::Draw));
}

/// For the followed body, or if it has no goal for the first runner.
fn plan(live: Res<Live>, shown: Res<Shown>, mut routes: ResMut<Routes>) {
    if !shown.has(Overlay::Routes) && !shown.has(Overlay::Frontier) {
        return;
    }
    let runners = live.fighters().map(|(id, ..)| id).filter(|&id| live.get::<Runner>(id).is_some());
    let asked = [live.followed].into_iter().chain(runners).find_map(|id| Some((id, routes.question(&live, id)?)));
    let Some((id, question)) = asked else { return *routes = default() };
    routes.body = Some(id);
    let stages = [live.stage.clone(), live.stage.clone()];
    let [planning, trading] = stages;
    let plan = move |Question { ends, threats, settings, planner, ground }| {
        let risk = Risk::new(&planning, &threats, settings).on(ground.as_deref());
        let plan = |planner: Planner| {
            let route = planner.plan(&risk, ends[0], ends[1])?;
            Some(Planned {
                planner,
                checkpoints: risk.checkpoints(&route),
                forecast: risk.forecast(&route).hit_probability,
                route,
            })
        };
        planner.rivals().filter_map(plan).collect()
    };
    let trade = move |it: Question| {
        Risk::new(&trading, &it.threats, it.settings).on(it.ground.as_deref()).frontier(it.ends[0], it.ends[1])
    };
    if let Some(planned) =
        shown.has(Overlay::Routes).then(|| routes.planning.poll(question.clone(), live.is_still, plan)).flatten()
    {
        routes.planned = planned;
    }
    if let Some(frontier) =
        shown.has(Overlay::Frontier).then(|| routes.trading.poll(question, live.is_still, trade)).flatten()
    {
        routes.frontier = frontier;
    }
}

fn draw_routes(routes: Res<Routes>, mut bold: Gizmos<Bold>, mut faint: Gizmos<Faint>) {
    for (index, planned) in routes.planned.iter().enumerate() {
        // Each at its own height, so that routes which share a stretch all show.
        let (height_m, line) = (0.15 + 0.12 * index as f32, colour(planner_colour(planned.planner)));
        bold.linestrip(planned.route.points().map(|point| above(point, height_m)), line);
        faint.linestrip(planned.route.points().map(|point| above(point, height_m)), line.with_alpha(0.6));
        for checkpoint in planned.checkpoints.iter().step_by(planned.checkpoints.len().div_ceil(600).max(1)) {
            let share = (checkpoint.hit_probability / WORST_RISK).min(1.0) as f32;
            let (at, shade) = (above(checkpoint.at, height_m + 0.05), colour(ramp(&RISK_RAMP, share)));
            let radius_m = if share > 0.0 { 0.25 + 0.2 * share } else { 0.08 };
            faint.circle(Isometry3d::from_translation(at), radius_m, shade).resolution(6);
        }
    }
}

fn draw_frontier(routes: Res<Routes>, mut bold: Gizmos<Bold>, mut faint: Gizmos<Faint>) {
    for (index, tradeoff) in routes.frontier.iter().enumerate() {
        let shade = ramp(&FRONTIER_RAMP, index as f32 / (routes.frontier.len() - 1).max(1) as f32);
        bold.linestrip(tradeoff.route.points().map(|point| above(point, 0.9)), colour(shade));
        faint.linestrip(tradeoff.route.points().map(|point| above(point, 0.9)), colour(shade));
    }
}
