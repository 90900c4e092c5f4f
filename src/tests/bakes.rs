//! Maps that are saved with what is derived from them.

use defilade_nav::agent::AgentProfile;
use defilade_nav::mesh::Sampler;
use defilade_nav::random;

use crate::planning::stage::bake;
use crate::planning::{MapSource, Planner, Risk, RiskSettings, Stage};
use crate::testing::{at, harbour, length_m, seed};

#[test]
fn a_bake_gives_the_very_routes_of_its_map() {
    let fresh = harbour();
    let source = bake::open("harbour.nav", fresh.to_bake(&MapSource::open("harbour").unwrap()).unwrap()).unwrap();
    let (baked, mut rng) = (Stage::load(&source).unwrap(), random::stream(1, "test", [0, 0]));
    let sampler = Sampler::new(&fresh.nav, fresh.nav.ground());
    for planner in Planner::ALL.repeat(8) {
        let [start, goal] = [0, 1].map(|_| sampler.draw(&mut rng));
        let [ours, theirs] =
            [&baked, &*fresh].map(|it| planner.plan(&Risk::new(it, &[], RiskSettings::default()), start, goal));
        assert_eq!(ours, theirs, "{planner}");
    }
    assert_eq!(
        (baked.build_time.as_nanos(), baked.tactical_graph().cells().len()),
        (0, fresh.tactical_graph().cells().len())
    );
}

#[test]
fn a_bake_keeps_its_agent_and_refuses_another_and_any_damage() {
    let (mesh, cart) = (seed("yard.obj"), AgentProfile::walker(0.5, 1.0));
    let bytes = Stage::load_for(&mesh, cart).unwrap().to_bake(&mesh).unwrap();
    let source = bake::open("cart.nav", bytes.clone()).unwrap();
    let stage = Stage::load(&source).unwrap();
    assert!(*stage.nav.agent() == cart && stage.model.is_some());
    assert!(Stage::load_for(&source, AgentProfile::HUMAN).unwrap_err().to_string().contains("another agent"));
    assert!(source.check_for_matches().is_err() && source.with_axes(Some(2.0), None).is_err());
    for at in (bake::SIGNATURE.len()..bytes.len()).step_by(97) {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert!(
            bake::open("cart.nav", changed).is_err() && bake::open("cart.nav", bytes[..at].to_vec()).is_err(),
            "{at}"
        );
    }
}

#[test]
fn damage_behind_a_matching_checksum_causes_no_panic_on_loading() {
    let mesh = seed("yard.obj");
    let bytes = Stage::load(&mesh).unwrap().to_bake(&mesh).unwrap();
    let (body, mut refused) = (&bytes[bake::sealed(&[]).len()..], 0);
    for (at, flip) in (0..body.len()).flat_map(|at| [(at, 0x01), (at, 0x40)]) {
        let mut changed = body.to_vec();
        changed[at] ^= flip;
        let loaded = bake::open("yard.nav", bake::sealed(&changed)).and_then(|source| Stage::load(&source));
        refused += usize::from(loaded.is_err());
    }
    assert!(refused > 0);
}

#[test]
fn a_bake_of_the_first_format_opens() {
    let stage =
        Stage::load(&MapSource::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/bake-1.nav")).unwrap())
            .unwrap();
    let ends = [at(1.0, 1.0, 0.0), at(9.0, 1.0, 0.0)];
    assert_eq!(
        length_m(&stage, ends[0], ends[1]),
        length_m(&Stage::load(&seed("yard.obj")).unwrap(), ends[0], ends[1])
    );
}
