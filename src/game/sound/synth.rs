//! The waveforms: bursts of filtered noise, and tones that slide.

use std::f32::consts::TAU;

use rand::RngExt;

use crate::game::render::WeaponKind;

pub const SAMPLES_PER_S: u32 = 32_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Voice {
    Shot(WeaponKind),
    /// A shot from far off or behind a wall.
    Thud,
    Crack,
    Impact,
    Glass,
    Wound,
    Blast,
    Step,
    Handling,
    Radio,
}

/// One part of a sound, which starts at once and dies away.
struct Part {
    start_s: f32,
    /// The time in which it falls to about a third.
    decay_s: f32,
    gain: f32,
    /// A tone slides from the first to the second; noise lies between them.
    hz: [f32; 2],
    is_tone: bool,
}

fn noise(start_s: f32, decay_s: f32, gain: f32, hz: [f32; 2]) -> Part {
    Part { start_s, decay_s, gain, hz, is_tone: false }
}

fn tone(start_s: f32, decay_s: f32, gain: f32, hz: [f32; 2]) -> Part {
    Part { start_s, decay_s, gain, hz, is_tone: true }
}

impl Voice {
    fn parts(self) -> Vec<Part> {
        match self {
            Self::Shot(kind) if kind.is_thrown() => vec![noise(0.0, 0.08, 1.0, [400.0, 1600.0])],
            Self::Shot(kind) => {
                // How heavy the weapon sounds.
                let size = [0.6, 0.7, 1.0, 1.6, 1.5, 1.2, 2.0][kind as usize];
                vec![
                    noise(0.0, 0.012 * size, 1.0, [900.0 / size, 9000.0 / size]),
                    tone(0.0, 0.04 * size, 0.7, [190.0 / size, 55.0]),
                    noise(0.004, 0.05 * size, 1.2, [120.0, 1500.0]),
                    noise(0.07, 0.2 * size, 0.3, [100.0, 700.0]),
                ]
            }
            Self::Thud => vec![noise(0.0, 0.05, 2.0, [60.0, 500.0]), noise(0.09, 0.3, 0.6, [50.0, 300.0])],
            Self::Crack => vec![noise(0.0, 0.003, 1.0, [2500.0, 12_000.0]), tone(0.004, 0.035, 0.12, [2600.0, 900.0])],
            Self::Impact => vec![noise(0.0, 0.012, 1.0, [700.0, 5000.0]), noise(0.03, 0.06, 0.15, [1500.0, 6000.0])],
            Self::Glass => [(0.0, 3100.0), (0.05, 4700.0), (0.16, 3900.0), (0.27, 5600.0)]
                .into_iter()
                .flat_map(|(at_s, hz)| [noise(at_s, 0.03, 0.8, [2500.0, 11_000.0]), tone(at_s, 0.05, 0.3, [hz; 2])])
                .collect(),
            Self::Wound => vec![tone(0.0, 0.04, 1.0, [150.0, 60.0]), noise(0.0, 0.02, 0.8, [200.0, 1200.0])],
            Self::Blast => vec![
                noise(0.0, 0.05, 1.0, [200.0, 5000.0]),
                tone(0.0, 0.25, 0.9, [90.0, 28.0]),
                noise(0.01, 0.5, 3.0, [25.0, 260.0]),
            ],
            Self::Step => vec![noise(0.0, 0.018, 1.0, [90.0, 700.0]), noise(0.05, 0.025, 0.2, [900.0, 4000.0])],
            Self::Handling => [0.0, 0.22, 0.3]
                .into_iter()
                .flat_map(|at_s| [noise(at_s, 0.006, 1.0, [1500.0, 7000.0]), tone(at_s, 0.012, 0.3, [1900.0, 1700.0])])
                .collect(),
            Self::Radio => vec![
                tone(0.0, 0.03, 0.5, [1100.0; 2]),
                tone(0.07, 0.03, 0.5, [1450.0; 2]),
                noise(0.0, 0.06, 0.15, [1000.0, 3000.0]),
            ],
        }
    }

    /// Its loudest sample is at 0.9.
    pub fn samples(self) -> Vec<f32> {
        const DECAYS: f32 = 6.0;
        let (parts, rate) = (self.parts(), SAMPLES_PER_S as f32);
        let length_s = parts.iter().map(|part| part.start_s + DECAYS * part.decay_s).fold(0.0, f32::max);
        let (mut samples, mut rng) =
            (vec![0.0; (length_s * rate) as usize], defilade_nav::random::stream(0, "sound", [0, 0]));
        for Part { start_s, decay_s, gain, hz, is_tone } in parts {
            let (mut lows, mut phase_rad) = ([0.0f32; 2], 0.0);
            for (index, sample) in samples.iter_mut().skip((start_s * rate) as usize).enumerate() {
                let (level, white) = (libm::expf(-(index as f32) / rate / decay_s), rng.random_range(-1.0..1.0));
                phase_rad += TAU * (hz[1] + (hz[0] - hz[1]) * level) / rate;
                lows.iter_mut()
                    .zip(hz)
                    .for_each(|(low, hz)| *low += (white - *low) * (1.0 - libm::expf(-TAU * hz / rate)));
                *sample += gain * level * if is_tone { libm::sinf(phase_rad) } else { 2.0 * (lows[1] - lows[0]) };
            }
        }
        let loudest = samples.iter().fold(0.0, |most: f32, sample| most.max(sample.abs()));
        samples.iter().map(|sample| 0.9 * sample / loudest).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sound_dies_away_and_a_thud_is_duller_than_a_shot() {
        use Voice::*;
        let crossings_per_s = |voice: Voice| {
            let samples = &voice.samples()[..600];
            samples.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count()
        };
        for voice in
            [Shot(WeaponKind::Pistol), Shot(WeaponKind::Frag), Thud, Crack, Impact, Wound, Blast, Step, Handling, Radio]
        {
            let samples = voice.samples();
            assert!(samples.iter().all(|sample| sample.abs() <= 0.901), "{voice:?}");
            assert!(samples.iter().rev().take(20).all(|sample| sample.abs() < 0.02), "{voice:?}");
        }
        assert!(crossings_per_s(Thud) < crossings_per_s(Shot(WeaponKind::Rifle)));
    }
}
