use std::path::{Path, PathBuf};

use defilade_nav::random;
use proptest::prelude::*;

use super::chaos;
use crate::Recording;
use crate::replay::Recorder;
use crate::replay::recording::tests::rewritten;
use crate::replay::recording::{Cast, Mark, Scene};
use crate::testing::seeded;

struct Recorded {
    path: PathBuf,
    /// The scene and the hash at each tick.
    truth: Vec<(Scene, u64)>,
    _folder: tempfile::TempDir,
}

/// 400 ticks of random inputs among bots.
fn record(is_finished: bool) -> Recorded {
    let (scenario, folder, mut rng) =
        (chaos::scenario(), tempfile::tempdir().unwrap(), random::stream(1, "test", [0, 0]));
    let (path, cast) = (folder.path().join("match.replay"), Cast::of(&scenario));
    let mut recorder = Recorder::start(&scenario, 7, &path).unwrap();
    let mut truth = Vec::new();
    for tick in 0..=400 {
        if tick > 0 {
            (0..tick % 5 / 3).for_each(|_| recorder.apply(chaos::random_input(&mut rng)));
            recorder.step().unwrap();
        }
        truth.push((Scene::of(recorder.simulation(), &cast), recorder.simulation().state_hash()));
    }
    if is_finished {
        recorder.finish().unwrap();
    }
    Recorded { path, truth, _folder: folder }
}

fn reason(path: &Path) -> String {
    Recording::open(path).unwrap().verify(|| {}).unwrap().reason.unwrap_or_default()
}

#[test]
fn a_recording_verifies_resumes_at_any_tick_and_shows_what_happened() {
    let Recorded { path, truth, _folder } = record(true);
    let recording = Recording::open(path).unwrap();
    let verdict = recording.verify(|| {}).unwrap();
    assert_eq!((verdict.verified, verdict.state_hash), (true, format!("{:016x}", truth[400].1)));
    assert_eq!(recording.simulation_at(123).unwrap().state_hash(), truth[123].1);
    for (tick, (real, _)) in (0..).zip(&truth) {
        let (first, scenes) = recording.scenes_around(tick).unwrap();
        let shown = &scenes[(tick - first) as usize];
        let counts = |scene: &Scene| [scene.poses.len(), scene.things.len(), scene.clouds.len(), scene.marks.len()];
        assert_eq!(counts(shown), counts(real));
        assert!(
            shown
                .poses
                .iter()
                .zip(&real.poses)
                .all(|(a, b)| a.feet.distance(b.feet) < 1e-3 && (a.health, a.weapon) == (b.health, b.weapon))
        );
        assert!(shown.things.iter().zip(&real.things).all(|(a, b)| a.0 == b.0 && a.1.distance(b.1) < 1e-3));
        assert!(
            shown.marks.iter().zip(&real.marks).all(|(a, b)| std::mem::discriminant(a) == std::mem::discriminant(b))
        );
    }
}

#[test]
fn an_unfinished_recording_holds_its_whole_seconds_and_says_that_it_is_cut_short() {
    let recorded = record(false);
    assert_eq!(reason(&recorded.path), "the recording is cut short at tick 360 (6.0 s); every tick until then agrees");
}

#[test]
fn verifying_names_the_first_tick_that_differs_or_the_version() {
    let recorded = record(true);
    let (original, path) = (std::fs::read(&recorded.path).unwrap(), &recorded.path);
    // The inputs before tick 138 go missing.
    std::fs::write(path, rewritten(&original, None, Some(138))).unwrap();
    assert_eq!(reason(path), "tick 138 is the first that differs");
    std::fs::write(path, rewritten(&original, Some("0.0.1"), Some(138))).unwrap();
    assert!(reason(path).starts_with("the simulation version differs: it was recorded with 0.0.1"));
    std::fs::write(path, rewritten(&original, Some("0.0.1"), None)).unwrap();
    assert_eq!(reason(path), "");
}

#[test]
fn a_recording_of_format_1_still_shows() {
    let recording = Recording::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/format-1.replay")).unwrap();
    let (first, scenes) = recording.scenes_around(recording.ticks()).unwrap();
    let last = &scenes[(recording.ticks() - first) as usize];
    assert_eq!((recording.flaw(), recording.outcome(), recording.cast().bodies.len()), (None, Some("blue"), 2));
    assert!(last.poses[1].health == 0 && last.poses[1].feet.distance([41.0, 37.0, 1.0].into()) < 0.01);
    assert!(last.marks.contains(&Mark::Died { body: crate::world::BodyId(1), by: Some(crate::world::BodyId(0)) }));
    assert!(crate::planning::Stage::load(&recording.map).is_ok());
}

#[test]
fn no_cut_and_no_changed_byte_goes_unnoticed() {
    let recorded = record(true);
    let original = std::fs::read(&recorded.path).unwrap();
    proptest!(seeded(200), |(at: prop::sample::Index, flip in prop::option::of(1..=255_u8))| {
        let mut bytes = original.clone();
        match flip {
            Some(flip) => *at.get_mut(&mut bytes) ^= flip,
            None => bytes.truncate(at.index(original.len())),
        }
        std::fs::write(&recorded.path, bytes).unwrap();
        if let Ok(recording) = Recording::open(&recorded.path) {
            prop_assert!(recording.flaw().is_some() && recording.scenes_around(recording.ticks()).is_ok());
        }
    });
}
