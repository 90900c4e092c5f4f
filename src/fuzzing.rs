//! Each parser and protocol as a function of any bytes, which must never panic. `fuzz/run` drives them.

use std::sync::{Arc, LazyLock};

use defilade_formats::files;
use defilade_nav::collision::Bounds;

use crate::combat::Armoury;
use crate::experiments;
use crate::experiments::routes::RouteFile;
use crate::planning::stage::Format;
use crate::planning::{MapSource, Stage};
use crate::replay::recording::fuzzing as recording;
use crate::scenario::{Scenario, ScenarioSource};
use crate::server::{QuagentConfig, fuzzing as link};

/// A name, a function, and the files that it begins from.
pub type Target = (&'static str, fn(&[u8]), &'static [&'static str]);

/// Seeds are named from the repository's root.
pub const TARGETS: [Target; 11] = [
    (
        "map",
        map,
        &["tests/samples/area-map-1.xml", "fuzz/seeds/yard.map", "fuzz/seeds/grid.map", "fuzz/seeds/slab.bsp"],
    ),
    ("compiled", map, &["fuzz/seeds/quake.bsp", "fuzz/seeds/bsp2.bsp", "fuzz/seeds/quake-2.bsp"]),
    ("mesh", mesh, &["fuzz/seeds/yard.obj", "fuzz/seeds/yard.gltf", "fuzz/seeds/yard.glb"]),
    ("bake", bake, &["tests/samples/bake-1.nav"]),
    ("scenario", scenario, &["fuzz/seeds/yard.toml"]),
    ("recording", recording::open, &["fuzz/seeds/track.bin"]),
    (
        "tables",
        tables,
        &[
            "tests/samples/weapons-1.toml",
            "fuzz/seeds/routes.csv",
            "fuzz/seeds/routes.json",
            "fuzz/seeds/quagent.config",
        ],
    ),
    ("study", study, &["tests/samples/study-1/study/design.json", "tests/samples/tactics-1/tactics/design.json"]),
    ("agent", link::agent, &["tests/samples/protocol-1.jsonl"]),
    ("quagent", link::quagent, &["fuzz/seeds/quagent.txt"]),
    ("mailbox", link::mailbox, &["tests/samples/protocol-1.jsonl"]),
];

fn yard_map() -> MapSource {
    MapSource::from_bytes("yard.map", &include_bytes!("../fuzz/seeds/yard.map")[..])
}

static YARD: LazyLock<Arc<Stage>> = LazyLock::new(|| Arc::new(Stage::load(&yard_map()).unwrap()));

pub(crate) fn in_yard(text: String) -> defilade_formats::Result<Scenario> {
    Scenario::load_with(ScenarioSource::from_text("fuzz.toml", text).with_map(yard_map()), |_| Ok(YARD.clone()))
}

/// Runs `work` on a fresh folder that has these bytes under each of some names.
pub(crate) fn in_files(names: &[&str], bytes: &[u8], work: impl FnOnce(&std::path::Path)) {
    let folder = tempfile::tempdir().unwrap();
    for path in names.iter().map(|name| folder.path().join(name)) {
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, bytes)).unwrap();
    }
    work(folder.path());
}

fn load(source: &MapSource) {
    // A vast floor is slow to cut into areas, and no fault.
    let bounds = match source.parse() {
        Ok(Format::Brushes(level)) => level.space.bounds(),
        Ok(Format::Mesh(model)) => Bounds::around(model.mesh.vertices),
        _ => Bounds::EMPTY,
    };
    if bounds.size().max_element() <= 200.0 {
        _ = Stage::load(source);
    }
}

fn map(bytes: &[u8]) {
    load(&MapSource::from_bytes("fuzz.map", bytes.to_vec()));
}

fn mesh(bytes: &[u8]) {
    ["fuzz.obj", "fuzz.gltf"].into_iter().for_each(|name| load(&MapSource::from_bytes(name, bytes.to_vec())));
}

fn bake(bytes: &[u8]) {
    use crate::planning::stage::bake::{open, sealed};
    // Without a fresh checksum, no mutant would get any further.
    let resealed = sealed(bytes.get(sealed(&[]).len()..).unwrap_or_default());
    [bytes.to_vec(), resealed].into_iter().flat_map(|file| open("fuzz.nav", file)).for_each(|source| load(&source));
}

fn scenario(bytes: &[u8]) {
    if let Ok(scenario) = in_yard(files::decode(bytes)) {
        let mut simulation = scenario.start(1);
        (0..10).for_each(|_| simulation.step());
    }
}

fn tables(bytes: &[u8]) {
    let text = files::decode(bytes);
    _ = Armoury::parse_changes("fuzz.toml", &text).and_then(|changes| Armoury::built_in().with_changes(&changes));
    _ = QuagentConfig::parse("quagent.config", &text, &YARD);
    in_files(&["routes"], bytes, |folder| _ = RouteFile::read(&folder.join("routes")));
}

fn study(bytes: &[u8]) {
    in_files(&["study/design.json", "tactics/design.json"], bytes, |folder| {
        let folder = experiments::store::Folder(folder.into());
        _ = folder.record::<experiments::routes::Design>().map(|record| (folder.cases(&record), folder.map(&record)));
        std::fs::remove_dir_all(folder.0.join("study")).expect("the folder was just made");
        _ = folder.record::<experiments::tactics::Design>().map(|record| (folder.cases(&record), folder.map(&record)));
    });
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn seeds_and_some_mutations_of_them_cause_no_panic() {
        for (name, target, seeds) in TARGETS {
            for (number, seed) in (0..).zip(seeds) {
                let bytes = std::fs::read(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(seed)).unwrap();
                for round in 0..40 {
                    let (mut mutant, mut rng) = (bytes.clone(), defilade_nav::random::stream(round, name, [number, 0]));
                    for _ in 0..round % 4 {
                        mutant[rng.random_range(0..bytes.len())] = bytes[rng.random_range(0..bytes.len())];
                    }
                    assert!(std::panic::catch_unwind(|| target(&mutant)).is_ok(), "{seed}, round {round}");
                }
            }
        }
    }

    #[test]
    fn the_seeds_are_sound_so_that_their_mutants_reach_far() {
        for path in
            TARGETS[..4].iter().flat_map(|target| target.2).map(|seed| format!("{}/{seed}", env!("CARGO_MANIFEST_DIR")))
        {
            Stage::load(&MapSource::open(path).unwrap()).unwrap();
        }
        in_yard(include_str!("../fuzz/seeds/yard.toml").to_owned()).unwrap();
        QuagentConfig::parse("seed", include_str!("../fuzz/seeds/quagent.config"), &YARD).unwrap();
        assert!(recording::scenes(include_bytes!("../fuzz/seeds/track.bin")) > 0);
        let told = link::answers(include_bytes!("../tests/samples/protocol-1.jsonl"));
        assert!(told.matches("\"percepts\"").count() >= 9 && !told.contains("\"error\""), "{told}");
    }
}
