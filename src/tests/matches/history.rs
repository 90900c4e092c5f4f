//! Winding a match back, forking it, and recording it all the while.

use defilade_formats::files::Destination;

use super::edits::{history, random_edit};
use crate::Recording;
use crate::replay::History;

/// With an edit every 25 ticks. Gives the hash after each tick and its inputs.
fn play(history: &mut History, seed: u64, ticks: u64) -> Vec<u64> {
    let step = |_| {
        history.step().unwrap();
        if history.tick().is_multiple_of(25) {
            history.apply(random_edit(seed, history.tick())).unwrap();
        }
        history.simulation().state_hash()
    };
    (0..ticks).map(step).collect()
}

#[test]
fn any_tick_is_found_again_as_it_was() {
    for seed in 0..4 {
        let mut history = history(None);
        let hashes = play(&mut history, seed, 400);
        for tick in [399, 3, 120, 119, 250, 61, 400, 1] {
            history.seek(tick).unwrap();
            assert_eq!(history.simulation().state_hash(), hashes[tick as usize - 1], "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn a_forked_match_is_recorded_as_it_was_last_played() {
    let folder = tempfile::tempdir().unwrap();
    let [live, saved] = ["live", "saved"].map(|name| folder.path().join(name));
    let mut history = history(Some(&live));
    play(&mut history, 1, 310);
    for (tick, seed) in [(137, 2), (120, 3), (290, 4)] {
        history.seek(tick).and_then(|()| history.fork()).unwrap();
        play(&mut history, seed, 181);
    }
    let (hash, decisions) = (history.simulation().state_hash(), history.decisions().count());
    history.saver()(&Destination::irreplaceable(&saved)).unwrap();
    history.seek(10).and_then(|()| history.finish()).unwrap();
    for recording in [live, saved].map(|path| Recording::open(path).unwrap()) {
        let verdict = recording.verify(|| {}).unwrap();
        assert_eq!((verdict.reason, verdict.ticks, verdict.state_hash), (None, 471, format!("{hash:016x}")));
        let mut again = History::of_recording(&recording).unwrap();
        again.seek(471).unwrap();
        assert_eq!((again.simulation().state_hash(), again.decisions().count()), (hash, decisions));
        let (first, scenes) = recording.scenes_around(471).unwrap();
        assert_eq!(7 + scenes[(471 - first) as usize].newcomers.len(), again.simulation().bodies().count());
    }
}

#[test]
fn an_edit_to_a_paused_match_is_in_its_recording() {
    let (folder, mut history) = (tempfile::tempdir().unwrap(), history(None));
    history
        .apply(crate::control::Input::Edit(crate::control::Edit::AddSquad(
            crate::world::Team(1),
            glam::DVec3::new(9.0, 9.0, 0.0),
            2,
        )))
        .unwrap();
    history.saver()(&Destination::irreplaceable(folder.path().join("saved"))).unwrap();
    let recording = Recording::open(folder.path().join("saved")).unwrap();
    assert_eq!(recording.simulation_at(u64::MAX).unwrap().bodies().count(), 9);
}
