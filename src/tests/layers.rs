//! Holds the folders to the order of `docs/architecture.md`, so that no cycle of imports can form.

use std::path::Path;

/// Each crate's top-level modules, lowest first. A module may import only those before it.
const LAYERS: [(&str, &str); 3] = [
    ("crates/nav/src", "clock math random collision level agent mesh path search quartz crowd"),
    ("crates/formats/src", "error files document archive textures quake moving_ai area_map obj mesh town trenchbroom"),
    (
        "src",
        "combat physics planning world ai scenario control replay render export env experiments map_validation server game cli",
    ),
];
/// These may use any layer.
const EXEMPT: [&str; 5] = ["lib", "main", "tests", "testing", "fuzzing"];

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap()
}

/// Every `crate::NAME` under `path` that is outside tests and comments, with its file.
fn imports(path: &Path, found: &mut Vec<(String, String)>) {
    if EXEMPT.contains(&stem(path)) {
        return;
    }
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| imports(&entry.unwrap().path(), found));
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return;
    }
    let text = std::fs::read_to_string(path).unwrap();
    let code = text.lines().take_while(|line| *line != "mod tests {").filter(|line| !line.trim().starts_with("//"));
    for rest in code.flat_map(|line| line.split("crate::").skip(1)) {
        let name = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap();
        found.push((name.to_owned(), path.display().to_string()));
    }
}

#[test]
fn a_folder_imports_only_those_below_it_and_never_through_the_crate_root() {
    let mut faults = Vec::new();
    for (root, order) in LAYERS {
        let rank = |name: &str| order.split(' ').position(|layer| layer == name);
        for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join(root).read_dir().unwrap() {
            let path = entry.unwrap().path();
            let mut found = Vec::new();
            imports(&path, &mut found);
            for (name, file) in found {
                let is_below = rank(&name).zip(rank(stem(&path))).is_some_and(|(used, user)| used <= user);
                if !is_below && name != "testing" {
                    faults.push(format!("{file} imports crate::{name}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
