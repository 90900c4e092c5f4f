//! Everything that a match is made from, as the user wrote it. A recording holds one of these.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use defilade_formats::document::{self, Node, Origin, Setting};
use defilade_formats::{Error, Result, files};
use serde::{Deserialize, Serialize};

use super::places::Draw;
use super::spec::ScenarioSpec;
use crate::ai::Repertoire;
use crate::combat::Armoury;
use crate::planning::MapSource;

pub const FORMAT_VERSION: u32 = 1;

const BUILT_IN: [(&str, &str); 9] = [
    ("mission", include_str!("../../assets/scenarios/mission.toml")),
    ("skirmish", include_str!("../../assets/scenarios/skirmish.toml")),
    ("city", include_str!("../../assets/scenarios/city.toml")),
    ("flank", include_str!("../../assets/scenarios/flank.toml")),
    ("shoot-and-scoot", include_str!("../../assets/scenarios/shoot-and-scoot.toml")),
    ("ambush", include_str!("../../assets/scenarios/ambush.toml")),
    ("patrol", include_str!("../../assets/scenarios/patrol.toml")),
    ("rescue", include_str!("../../assets/scenarios/rescue.toml")),
    ("forage", include_str!("../../assets/scenarios/forage.toml")),
];

macro_rules! tasks {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../assets/tasks/", $name, ".toml")))),*] };
}

/// The built-in learning tasks, which are scenarios too.
const TASKS: [(&str, &str); 17] = tasks![
    "aim-v2",
    "walk-v2",
    "track-v2",
    "seek-v2",
    "cross-v2",
    "duel-v2",
    "clear-v2",
    "hold-v2",
    "ambush-v2",
    "escort-v2",
    "squad-v2",
    "outnumbered-v2",
    "battle-v2",
    "reach-v1",
    "duel-v1",
    "squad-v1",
    "forage-v1"
];

fn built_in_text(name: &Path) -> Option<(&'static str, &'static str)> {
    BUILT_IN.into_iter().chain(TASKS).find(|(known, _)| Path::new(known) == name)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Text {
    name: String,
    content: String,
}

impl Text {
    fn read(path: &Path) -> Result<Self> {
        Ok(Self { name: path.display().to_string(), content: files::decode(&files::read(path, document::LIMIT_MB)?) })
    }

    fn weapons(&self) -> Result<Node> {
        Armoury::parse_changes(&self.name, &self.content)
    }
}

/// A recording stores either kind as TOML text.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
enum Content {
    Text(String),
    /// A [`ScenarioSpec`], as the table that settings are merged into.
    Generated(Arc<toml::Value>),
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Content> for String {
    fn from(content: Content) -> Self {
        match content {
            Content::Text(text) => text,
            Content::Generated(value) => value.as_table().map(ToString::to_string).unwrap_or_default(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Root {
    name: String,
    content: Content,
}

/// A scenario as it is stored, with any changes, before it is checked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ScenarioSource {
    scenario: Root,
    settings: Vec<Setting>,
    /// The file that the scenario's `weapons_file` names, once it has been read, and one given from outside.
    own_weapons: Option<Text>,
    given_weapons: Option<Text>,
    /// The teams that [`Self::with_brain`] has changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rebrained: Vec<String>,
    /// For a scenario with `maps` or `places`: what this match has drawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) draw: Option<Draw>,
    #[serde(skip)]
    pub(crate) map: Option<MapSource>,
    #[serde(skip)]
    pub(crate) repertoire: Repertoire,
    /// Where the files that it names are looked for. One from a recording has them all, and looks nowhere.
    #[serde(skip)]
    folder: Option<PathBuf>,
}

impl ScenarioSource {
    /// Takes a built-in scenario by name, or else reads the TOML file at that path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        if let Some((name, text)) = built_in_text(path) {
            return Ok(Self::from_text(name, text));
        }
        if !path.exists() && path.extension().is_none() && path.to_string_lossy().contains("-v") {
            return Err(Error::unknown(path.display(), "task", &path.to_string_lossy(), Self::built_in_tasks()));
        }
        if !path.exists() {
            return Err(Error::new(path.display(), "there is no such file or built-in scenario").with_remedy(format!(
                "give the path of a .toml file or of a map, or one of: {}, harbour, market, metro, oldtown",
                BUILT_IN.map(|(name, _)| name).join(", ")
            )));
        }
        let Text { name, content } = Text::read(path)?;
        Ok(Self { folder: path.parent().map(Path::to_owned), ..Self::from_text(name, content) })
    }

    pub(crate) fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.into_iter().map(|(name, _)| name)
    }

    /// The names of the built-in learning tasks.
    pub fn built_in_tasks() -> impl Iterator<Item = &'static str> {
        TASKS.into_iter().map(|(name, _)| name)
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.scenario.name == name
    }

    /// Whether it is neither built in nor read from a file.
    #[cfg(feature = "view")]
    pub(crate) fn is_generated(&self) -> bool {
        !Self::built_in().any(|name| self.is_called(name)) && !Path::new(&self.scenario.name).is_file()
    }

    /// The scenario's own file and its map's, as far as they are files.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let map = self.map.iter().filter(|map| !MapSource::is_built_in(&map.name)).map(|map| map.name.as_str());
        let own = Some(self.scenario.name.as_str()).filter(|own| built_in_text(own.as_ref()).is_none());
        let archive = |name: &'_ str| PathBuf::from(name.rsplit_once(':').map_or(name, |(file, _)| file));
        let paths = map.chain(own).flat_map(|name| [name.into(), archive(name)].into_iter().find(|it| it.is_file()));
        paths.collect()
    }

    /// Every file that it was read from.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let weapons = self.own_weapons.iter().chain(&self.given_weapons).map(|text| PathBuf::from(&text.name));
        self.files().into_iter().chain(weapons).collect()
    }

    /// Whether a command's argument means a scenario rather than a map.
    pub(crate) fn is_meant_by(argument: &Path) -> bool {
        built_in_text(argument).is_some()
            || argument
                .extension()
                .map_or(!argument.exists() && !MapSource::is_built_in(&argument.to_string_lossy()), |extension| {
                    extension.eq_ignore_ascii_case("toml")
                })
    }

    /// A scenario held in memory; `name` stands for it in messages.
    pub fn from_text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::of(name.into(), Content::Text(text.into()))
    }

    pub(crate) fn from_spec(name: impl Into<String>, spec: &ScenarioSpec) -> Self {
        Self::from_table(name, toml::Table::try_from(spec).expect("a spec holds only what TOML can"))
    }

    pub(crate) fn from_table(name: impl Into<String>, table: toml::Table) -> Self {
        Self::of(name.into(), Content::Generated(Arc::new(table.into())))
    }

    fn of(name: String, content: Content) -> Self {
        Self {
            scenario: Root { name, content },
            settings: Vec::new(),
            own_weapons: None,
            given_weapons: None,
            rebrained: Vec::new(),
            draw: None,
            map: None,
            repertoire: Repertoire::default(),
            folder: Some(PathBuf::new()),
        }
    }

    /// Changes one key, as in `teams.blue.count=6`. Later settings overrule earlier ones.
    pub fn with_setting(mut self, setting: impl Into<String>) -> Self {
        self.settings.push(Setting::Text(setting.into()));
        self
    }

    /// As [`Self::with_setting`], with a typed value: `with_value("teams.blue.count", 6)`.
    pub fn with_value(mut self, key: impl Into<String>, value: impl Serialize) -> Result<Self> {
        let key = key.into();
        let value = toml::Value::try_from(value).map_err(|error| Error::new(&key, error))?;
        self.settings.push(Setting::Value(key, value));
        Ok(self)
    }

    /// Gives a team another brain, and drops those of its keys that only its own brain had a use for.
    pub(crate) fn with_brain(mut self, team: &str, brain: &str) -> Result<Self> {
        self.rebrained.push(team.to_owned());
        self.with_value(format!("teams.{team}.brain"), brain)
    }

    /// Lays a weapon file over the scenario's weapons.
    pub fn with_weapons(self, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { given_weapons: Some(Text::read(path.as_ref())?), ..self })
    }

    pub(crate) fn with_weapons_text(self, content: Option<String>) -> Self {
        Self { given_weapons: content.map(|content| Text { name: "the study's weapons".to_owned(), content }), ..self }
    }

    /// Plays on this map, whichever the scenario names.
    pub fn with_map(self, map: MapSource) -> Self {
        Self { map: Some(map), ..self }
    }

    /// Lets the scenario name tactics and brains of your own.
    pub fn with_repertoire(self, repertoire: Repertoire) -> Self {
        Self { repertoire, ..self }
    }

    pub(crate) fn default_name(&self) -> String {
        Path::new(&self.scenario.name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The scenario with its settings and its difficulty merged in.
    pub(crate) fn spec(&self) -> Result<ScenarioSpec> {
        let document = self.document()?;
        document.check_version(FORMAT_VERSION)?;
        let mut spec: ScenarioSpec = document.deserialize()?;
        for team in spec.teams_mut().iter_mut().filter(|team| self.rebrained.contains(&team.origin.key)) {
            team.value.drop_keys_of_other_brains();
        }
        self.draw.iter().try_fold(spec, |spec, draw| draw.settle(spec))
    }

    /// The `[task]` table, with each key's line. It is empty if there is none.
    pub(crate) fn task_table(&self) -> Result<Node> {
        let empty = || Node::from_toml(&self.scenario.name, "task", &toml::Table::new().into());
        Ok(self.document()?.get("task").cloned().unwrap_or_else(empty))
    }

    fn document(&self) -> Result<Node> {
        let mut document = match &self.scenario.content {
            Content::Text(text) => document::parse(&self.scenario.name, text)?,
            Content::Generated(table) => Node::from_toml(&self.scenario.name, "", table),
        };
        document.trace_back(None);
        if let Some(weapons) = &self.given_weapons {
            document.merge_under("weapons", &weapons.weapons()?)?;
        }
        let with_settings = |mut document: Node| {
            self.settings.iter().try_for_each(|setting| document.set(setting, check_team)).map(|()| document)
        };
        let plain = with_settings(document.clone())?;
        let Some(chosen) = plain.get("difficulty") else { return Ok(plain) };
        let tables = plain.get("difficulties").map_or(Ok(&[][..]), Node::entries)?;
        let tables: Vec<(&str, &Node)> = tables.iter().map(|table| (table.key.as_str(), table)).collect();
        let changes = chosen.origin().choice(&chosen.text()?, "difficulty", &tables)?;
        check_added_teams(changes, &plain)?;
        changes.entries()?.iter().try_for_each(|change| document.merge_under(&change.key, change))?;
        with_settings(document)
    }

    /// A path in the file is taken from the file's folder, and one in a setting from the working folder.
    fn path(&self, written: &str, origin: &Origin) -> Result<PathBuf> {
        let folder =
            self.folder.as_deref().ok_or_else(|| origin.error("names a file that the recording does not hold"))?;
        let written = written.replace('\\', "/");
        Ok(if origin.is_setting() { written.into() } else { folder.join(written) })
    }

    pub(super) fn open_map(&self, name: &str, origin: &Origin) -> Result<MapSource> {
        let path = if MapSource::is_built_in(name) { name.into() } else { self.path(name, origin)? };
        MapSource::open(path).map_err(|error| error.within(&origin.place))
    }

    /// The changes to the built-in weapons: those of the file that it names, and then its own.
    pub(crate) fn weapon_changes(&mut self, spec: &ScenarioSpec) -> Result<Vec<Node>> {
        if let Some(name) = spec.weapons_file.get().filter(|_| self.own_weapons.is_none()) {
            let text = Text::read(&self.path(name, &spec.weapons_file.origin)?);
            self.own_weapons = Some(text.map_err(|error| error.within(spec.weapons_file.place()))?);
        }
        let from_file = spec.weapons_file.get().and(self.own_weapons.as_ref()).map(Text::weapons).transpose()?;
        // They are taken from the document, where each key still has its line.
        let own = spec.weapons.read(|_, _| Ok(self.document()?.get("weapons").cloned()))?;
        Ok(from_file.into_iter().chain(own.flatten()).collect())
    }

    pub(crate) fn map(&mut self, spec: &ScenarioSpec) -> Result<&MapSource> {
        let map = match self.map.take() {
            Some(map) => map,
            None => self.open_map(spec.map.require()?, &spec.map.origin)?,
        };
        let scale = spec.units_per_metre.within(defilade_nav::level::limits::UNITS_PER_METRE)?;
        let (scale, up) =
            (scale.filter(|_| map.units_per_metre.is_none() || map.bake.is_some()), spec.up.get().copied());
        let keyed = |option: &str| Some(format!("`{option}`"));
        let map =
            map.with_axes(scale, up).map_err(|error| error.with_options_spelled(keyed).within(spec.map.place()))?;
        Ok(self.map.insert(map))
    }
}

/// Otherwise a misspelt name in a setting would quietly add a team.
fn check_team(table: &Node, key: &str, place: &str) -> Result<()> {
    if !document::is_same_name(&table.key, "teams") || table.get(key).is_some() {
        return Ok(());
    }
    let unknown = Error::unknown(place, "team", key, table.entries()?.iter().map(|team| team.key.as_str()));
    let remedy = format!("{}; add a team whole, as in 'teams.green={{count=2}}'", unknown.remedy().unwrap_or_default());
    Err(unknown.with_remedy(remedy))
}

/// A difficulty may add a team, but not one whose name is nearly that of a team in the file.
fn check_added_teams(difficulty: &Node, document: &Node) -> Result<()> {
    let (Some(changed), Some(teams)) = (difficulty.get("teams"), document.get("teams")) else { return Ok(()) };
    let names: Vec<&str> = teams.entries()?.iter().map(|team| team.key.as_str()).collect();
    for added in changed.entries()?.iter().filter(|team| teams.get(&team.key).is_none()) {
        if let Some(meant) = defilade_formats::error::near_miss(&added.key, names.iter().copied()) {
            let remedy = format!("write `{meant}`, or give a new team a name that is less like it");
            return Err(added.error("is no team of this scenario").with_remedy(remedy));
        }
    }
    Ok(())
}
