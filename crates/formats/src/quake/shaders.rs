//! Quake 3's shader scripts, whose `surfaceparm`s override the material that a texture's name suggests.
//!
//! The parameters of a map's textures are appended to its text as comments, so that a recording or a study, which
//! stores that text, does not need the scripts.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use defilade_nav::level::substance::is_plain;

const NOTE: &str = "// surfaceparms of ";

/// Maps a `surfaceparm` to a texture name with the same meaning. The first match wins.
const STAND_INS: [(&str, &str); 9] = [
    ("lava", "liquids/lava"),
    ("slime", "liquids/slime"),
    ("water", "liquids/water"),
    ("ladder", "common/ladder"),
    ("playerclip", "common/clip"),
    ("botclip", "common/botclip"),
    ("donotenter", "common/donotenter"),
    ("fog", "common/trigger"),
    ("sky", "skies/sky"),
];

/// Each texture's `surfaceparm`s, all in lower case.
#[derive(Debug, Default)]
pub struct Shaders(BTreeMap<String, Vec<String>>);

fn without_comments(mut script: &str) -> String {
    let mut code = String::new();
    while let Some(start) =
        script.match_indices('/').map(|(at, _)| at).find(|&at| script[at + 1..].starts_with(['/', '*']))
    {
        let end = if script[start..].starts_with("//") { "\n" } else { "*/" };
        code.extend([&script[..start], " "]);
        script = script[start + 2..].split_once(end).map_or("", |(_, rest)| rest);
    }
    code + script
}

impl Shaders {
    /// Adds the shaders of a script. If a name is defined twice, the first definition wins, as in the map compiler.
    pub fn read(&mut self, script: &str) {
        let code = without_comments(script).to_lowercase().replace('\\', "/");
        let code = code.replace('"', " ").replace('{', " { ").replace('}', " } ");
        let (mut depth, mut name, mut last, mut parms) = (0_u32, "", "", Vec::new());
        for word in code.split_whitespace() {
            match (word, depth) {
                ("{", _) => depth += 1,
                ("}", 1) => {
                    let parms = std::mem::take(&mut parms);
                    name.strip_prefix("textures/")
                        .inspect(|name| _ = self.0.entry((*name).to_owned()).or_insert(parms));
                    depth = 0;
                }
                ("}", _) => depth = depth.saturating_sub(1),
                (_, 0) => name = word,
                (_, 1) if last == "surfaceparm" => parms.push(word.to_owned()),
                _ => {}
            }
            last = word;
        }
    }

    /// Appends the parameters of the map's textures to its text as comments. Returns `None` if no shader applies.
    pub fn noted_on(&self, text: &str) -> Option<String> {
        let names = text.split_whitespace().filter(|word| word.contains(['/', '\\'])).collect::<HashSet<_>>();
        let names: HashSet<String> =
            names.into_iter().map(|word| word.trim_matches('"').to_lowercase().replace('\\', "/")).collect();
        let mut notes = String::new();
        for (name, parms) in self.0.iter().filter(|(name, _)| names.contains(*name)) {
            let _ = writeln!(notes, "{NOTE}{name} {}", parms.join(" "));
        }
        (!notes.is_empty()).then(|| format!("{text}\n{notes}"))
    }

    pub(super) fn noted_in(text: &str) -> Self {
        let notes = text.lines().rev().map_while(|line| line.strip_prefix(NOTE)).filter_map(|note| {
            let mut words = note.split_whitespace().map(str::to_owned);
            Some((words.next()?, words.collect()))
        });
        Self(notes.collect())
    }

    /// A texture name that implies the right material: the original name, unless a shader overrides it.
    pub(super) fn stand_in(&self, name: String) -> String {
        let Some(parms) = self.0.get(&name) else { return name };
        let has = |parm: &str| parms.iter().any(|own| own == parm);
        let listed = STAND_INS.iter().find(|(parm, _)| has(parm)).map(|(_, stand_in)| *stand_in);
        match (listed, has("nonsolid") || has("origin") || has("areaportal"), has("nodraw"), has("trans")) {
            (Some(stand_in), ..) => stand_in,
            (_, true, true, _) => "common/nodraw",
            (_, true, false, _) => "common/nonsolid",
            (_, _, true, true) => "common/weapclip",
            (_, _, true, false) => "common/caulk",
            (_, _, _, true) => "glass",
            _ if is_plain(&name) => return name,
            _ => "concrete",
        }
        .to_owned()
    }
}
