//! Plays the cues, each panned between the two ears.

use std::sync::Arc;
use std::time::Duration;

#[cfg(feature = "sound")]
use bevy::audio as bevy_audio;
use bevy::prelude::*;
use bevy_audio::{
    AddAudioSource, AudioPlayer, AudioPlugin, ChannelCount, Decodable, PlaybackSettings, SampleRate, Source,
};
use rustc_hash::FxHashMap;

use super::cues::Cue;
use super::synth::{SAMPLES_PER_S, Voice};
use crate::game::lens::Lens;
use crate::game::render::Strides;
use crate::game::settings::Settings;
use crate::game::{Frame, Live};
use crate::replay::recording::Chore;

const MAX_AT_ONCE: usize = 32;
/// The far ear hears a sound from the side this much later.
const EARS_APART_S: f32 = 0.0006;

/// A sound for each ear: its gain, and how many samples late it is.
#[derive(Asset, TypePath, Clone)]
struct Clip {
    samples: Arc<[f32]>,
    ears: [(f32, usize); 2],
    /// Counts both ears' samples.
    played: usize,
}

impl Iterator for Clip {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let ((gain, late), index) = (self.ears[self.played % 2], self.played / 2);
        self.played += 1;
        let sample = index.checked_sub(late).and_then(|index| self.samples.get(index));
        (index < self.samples.len() + self.ears[0].1.max(self.ears[1].1)).then(|| gain * sample.unwrap_or(&0.0))
    }
}

impl Source for Clip {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { ChannelCount::new(2).unwrap() }
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(SAMPLES_PER_S).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}

impl Decodable for Clip {
    type Decoder = Self;

    fn decoder(&self) -> Self {
        self.clone()
    }
}

pub fn plugin(app: &mut App) {
    if !app.is_plugin_added::<AudioPlugin>() {
        app.add_plugins(AudioPlugin::default());
    }
    app.add_audio_source::<Clip>().add_systems(Update, play.in_set(Frame::Draw));
}

#[derive(Default)]
struct Heard {
    waves: FxHashMap<Voice, Arc<[f32]>>,
    /// For each body, its count of footfalls and whether it was reloading.
    bodies: Vec<(i64, bool)>,
}

fn play(
    mut commands: Commands,
    (live, lens, strides, settings): (Res<Live>, Res<Lens>, Res<Strides>, Res<Settings>),
    mut clips: ResMut<Assets<Clip>>,
    playing: Query<(), With<AudioPlayer<Clip>>>,
    mut heard: Local<Heard>,
) {
    let ear = lens.transform.translation.as_dvec3();
    let mut cues: Vec<Cue> = live.fresh().filter_map(|(_, mark)| Cue::of(mark, ear, &live)).collect();
    heard.bodies.resize(live.scene.poses.len(), default());
    for ((pose, stride), last) in live.scene.poses.iter().zip(&strides.0).zip(&mut heard.bodies) {
        let now = ((stride.phase_rad / std::f32::consts::PI) as i64, pose.chore == Some(Chore::Reload));
        let (steps, reloading) = std::mem::replace(last, now);
        let loudness_m = f64::from(0.12 * stride.velocity_mps.length());
        cues.extend(
            (now.0 != steps)
                .then(|| Cue::heard(Voice::Step, pose.feet + glam::DVec3::Z * 0.1, loudness_m, ear, &live))
                .flatten(),
        );
        cues.extend(
            (now.1 != reloading)
                .then(|| Cue::heard(Voice::Handling, pose.feet + glam::DVec3::Z, 0.7, ear, &live))
                .flatten(),
        );
    }
    if live.has_jumped || live.is_still || settings.volume == 0.0 {
        return;
    }
    cues.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    for cue in cues.into_iter().take(MAX_AT_ONCE.saturating_sub(playing.iter().len())) {
        let rightness = cue.way.as_vec3().dot(*lens.transform.right());
        let ears = [-rightness, rightness].map(|nearness: f32| {
            let late_s = cue.delay_s + EARS_APART_S * (-nearness).max(0.0);
            (
                0.6 * settings.volume * cue.gain * (0.5 + 0.42 * nearness).sqrt(),
                (late_s * SAMPLES_PER_S as f32) as usize,
            )
        });
        let samples = heard.waves.entry(cue.voice).or_insert_with(|| cue.voice.samples().into()).clone();
        commands.spawn((AudioPlayer(clips.add(Clip { samples, ears, played: 0 })), PlaybackSettings::DESPAWN));
    }
}
