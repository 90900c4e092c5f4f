//! Brains from outside the crate.

use defilade_nav::agent::Posture;
use glam::DVec3;

use super::{run, source};
use crate::Recording;
use crate::replay::Recorder;
use crate::scenario::Scenario;
use crate::tactics::{Brain, Fire, Intent, Knowledge, Repertoire};
use crate::testing::{Sketch, is_finite};
use crate::world::BodyId;

#[derive(Debug, Clone)]
struct Rakes(DVec3);

impl Brain for Rakes {
    fn think(&mut self, _: &Knowledge) -> Intent {
        Intent { fire: Fire::At(self.0), ..Intent::staying(Posture::Kneel) }
    }
}

fn raking(point: DVec3) -> (Scenario, Repertoire) {
    let repertoire = Repertoire::default().with_brain("rakes", Rakes(point));
    let text = "teams.a = { brain = 'rakes', spawn = [2, 2, 0] }";
    (Scenario::load(source(&Sketch::room(20.0), text).with_repertoire(repertoire.clone())).unwrap(), repertoire)
}

#[test]
fn a_recording_of_an_own_brain_verifies_only_with_that_brain() {
    let ((scenario, repertoire), folder) = (raking(DVec3::new(15.0, 2.0, 1.0)), tempfile::tempdir().unwrap());
    let path = folder.path().join("match.replay");
    let mut recorder = Recorder::start(&scenario, 1, &path).unwrap();
    (0..180).for_each(|_| recorder.step().unwrap());
    assert!(recorder.finish().unwrap().score(BodyId(0)).unwrap().shots > 0);
    let verify = |repertoire| Recording::open(&path).unwrap().with_repertoire(repertoire).verify(|| {});
    assert!(verify(repertoire).unwrap().verified);
    assert!(!verify(raking(DVec3::new(2.0, 15.0, 1.0)).1).unwrap().verified);
    assert!(verify(Repertoire::default()).unwrap_err().to_string().contains("rakes"));
}

#[test]
fn a_point_that_is_no_number_is_not_fired_at() {
    let mut simulation = raking(DVec3::NAN).0.start(1);
    run(&mut simulation, 3.0);
    assert_eq!(simulation.score(BodyId(0)).unwrap().shots, 0);
    assert!(simulation.bodies().all(|(_, body)| is_finite(body)));
}
