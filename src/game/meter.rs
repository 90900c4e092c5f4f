//! What a frame costs: the CPU time of our own systems, the draw calls and the triangles.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
use bevy_rapier3d::plugin::PhysicsSet;
use serde::Serialize;

use super::{Frame, Layer};
use crate::world::{PHASES, Simulation};

/// By this frame the meshes and shadows are on the GPU and egui has laid itself out.
const SETTLED_FRAME: u32 = 6;
const KEPT_TICKS: usize = 300;

#[derive(Debug, Clone, Copy, Default)]
pub struct Cost {
    pub own_ms: f64,
    pub frame_ms: f64,
    /// In the main pass, where the copies of one mesh are one call.
    pub draw_calls: usize,
    pub triangles: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub frames: usize,
    pub own_ms_mean: f64,
    pub own_ms_p99: f64,
    pub frames_per_s: f64,
    /// The most in any frame.
    pub draw_calls: usize,
    pub triangles: usize,
}

impl std::fmt::Display for Report {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { frames, own_ms_mean, own_ms_p99, frames_per_s, draw_calls, triangles } = self;
        writeln!(out, "{frames} frames, at {frames_per_s:.1} a second")?;
        writeln!(
            out,
            "our own systems, with the tick: {own_ms_mean:.2} ms of CPU a frame, and 99% under {own_ms_p99:.2} ms"
        )?;
        write!(out, "at most {draw_calls} draw calls and {triangles} triangles")
    }
}

#[derive(Resource)]
pub struct Meter {
    /// Each stage's time in each of the last ticks, in milliseconds.
    pub ticks: VecDeque<[f32; PHASES.len()]>,
    pub last: Cost,
    own_ms: f64,
    began: Duration,
    frame: u32,
    wanted_frames: u32,
    ticks_a_frame: u32,
    measured: Vec<Cost>,
    report: Arc<OnceLock<Report>>,
}

impl Meter {
    pub fn new(wanted_ticks: Option<u32>, ticks_a_frame: u32, report: Arc<OnceLock<Report>>) -> Self {
        let (ticks, last, measured) = default();
        Self {
            ticks,
            last,
            own_ms: 0.0,
            began: Duration::ZERO,
            frame: 0,
            wanted_frames: wanted_ticks.unwrap_or(0).div_ceil(ticks_a_frame),
            ticks_a_frame,
            measured,
            report,
        }
    }

    pub fn wants_a_tick(&self) -> bool {
        (SETTLED_FRAME..SETTLED_FRAME + self.wanted_frames).contains(&self.frame)
    }

    pub fn wanted_ticks(&self) -> u32 {
        u32::from(self.wants_a_tick()) * self.ticks_a_frame
    }

    pub fn is_done(&self) -> bool {
        self.frame > SETTLED_FRAME + self.wanted_frames
    }

    pub fn note_tick(&mut self, simulation: &Simulation) {
        self.ticks.extend(simulation.phase_times_ms());
        self.ticks.drain(..self.ticks.len().saturating_sub(KEPT_TICKS));
    }

    fn make_report(&self) -> Report {
        let (frames, all) = (self.measured.len(), || self.measured.iter());
        let mut own_ms: Vec<f64> = all().map(|cost| cost.own_ms).collect();
        own_ms.sort_by(f64::total_cmp);
        Report {
            frames,
            own_ms_mean: own_ms.iter().sum::<f64>() / frames as f64,
            own_ms_p99: own_ms[(frames - 1) * 99 / 100],
            frames_per_s: 1000.0 * frames as f64 / all().map(|cost| cost.frame_ms).sum::<f64>(),
            draw_calls: all().map(|cost| cost.draw_calls).max().unwrap_or(0),
            triangles: all().map(|cost| cost.triangles).max().unwrap_or(0),
        }
    }
}

/// This thread's, on which all of our systems run.
fn cpu_time() -> Duration {
    cpu_time::ThreadTime::try_now().map_or(Duration::ZERO, |time| time.as_duration())
}

pub fn plugin(app: &mut App) {
    let start = |mut meter: ResMut<Meter>| meter.began = cpu_time();
    let stop = |mut meter: ResMut<Meter>| meter.own_ms += cpu_time().saturating_sub(meter.began).as_secs_f64() * 1000.0;
    app.add_systems(Update, (start.before(Frame::Input), stop.after(Frame::Show)));
    app.add_systems(EguiPrimaryContextPass, (start.before(Layer::Scene), stop.after(Layer::Panels)));
    let physics = (start.before(PhysicsSet::SyncBackend), stop.after(PhysicsSet::Writeback));
    app.add_systems(super::render::Tumble, physics).add_systems(Last, count);
}

fn count(
    mut meter: ResMut<Meter>,
    time: Res<Time<Real>>,
    meshes: Res<Assets<Mesh>>,
    drawn: Query<(&Mesh3d, &ViewVisibility)>,
) {
    let mut copies = rustc_hash::FxHashMap::<_, usize>::default();
    drawn
        .iter()
        .filter(|(_, visibility)| visibility.get())
        .for_each(|(mesh, _)| *copies.entry(mesh.id()).or_default() += 1);
    let triangles = |(&id, count): (_, &usize)| Some(meshes.get(id)?.indices()?.len() / 3 * count);
    meter.last = Cost {
        own_ms: std::mem::take(&mut meter.own_ms),
        frame_ms: time.delta_secs_f64() * 1000.0,
        draw_calls: copies.len(),
        triangles: copies.iter().filter_map(triangles).sum(),
    };
    if meter.wants_a_tick() {
        let cost = meter.last;
        meter.measured.push(cost);
    }
    meter.frame = meter.frame.saturating_add(1);
    if meter.is_done() && meter.wanted_frames > 0 {
        meter.report.get_or_init(|| meter.make_report());
    }
}

pub fn exit_once_done(meter: Res<Meter>, mut exit: MessageWriter<AppExit>) {
    exit.write_batch(meter.report.get().map(|_| AppExit::Success));
}
