//! Saves the arrangement as a scenario, and the match as a recording.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy::tasks::{Task, block_on};
use bevy_egui::egui::{self, Ui};
use defilade_formats::{Error, files};

use crate::game::loading::Loading;
use crate::game::screens::Notices;
use crate::game::{Live, theme};
use crate::planning::MapSource;
use crate::replay::History;
use crate::scenario::{Scenario, ScenarioSource};

#[derive(Resource)]
pub struct Saving {
    name: String,
    /// A file that is in the way, and will be replaced if it is asked for again.
    in_the_way: Option<PathBuf>,
    running: Option<Task<defilade_formats::Result<PathBuf>>>,
}

impl Default for Saving {
    fn default() -> Self {
        Self { name: "sandbox".to_owned(), in_the_way: None, running: None }
    }
}

/// How a scenario at `path` names its map: from its own folder if the map is within that.
fn map_name(map: &MapSource, path: &Path) -> String {
    let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let (file, path) = (whole(map.name.as_ref()), whole(path));
    let near = path.parent().and_then(|folder| file.strip_prefix(folder).ok());
    if MapSource::is_built_in(&map.name) { map.name.clone() } else { near.unwrap_or(&file).display().to_string() }
}

/// Nothing is written that would not load.
pub fn save_scenario(history: &History, path: &Path) -> defilade_formats::Result<()> {
    let (scenario, name) = (&history.scenario, path.display().to_string());
    let map = scenario.source.map.clone().ok_or_else(|| Error::new(&name, "the match has no map"))?;
    // An operation's town, or a recording's, is in no file until it is saved beside the scenario.
    let file =
        MapSource::open(&map.name).and_then(|file| file.with_axes(None, defilade_formats::mesh::up_of(&map.bytes)));
    let is_in_memory = !file.is_ok_and(|file| file.bytes == map.bytes || Path::new(&map.name).is_absolute());
    let beside = is_in_memory.then(|| path.with_file_name(Path::new(&map.name).file_name().unwrap_or_default()));
    let named =
        beside.as_ref().map_or(map.clone(), |file| MapSource::from_bytes(file.display().to_string(), Vec::new()));
    let text = scenario.arrangement(history.simulation(), history.inputs(), &map_name(&named, path))?.to_toml();
    Scenario::load_with(ScenarioSource::from_text(name, &text).with_map(map.clone()), |_| Ok(scenario.stage.clone()))?;
    if let Some(town) = beside.map(|file| files::Destination::new(file, "the sandbox")) {
        town.check_for(&map.bytes).and_then(|()| town.write(&map.bytes))?;
    }
    files::write(path, text.as_bytes())
}

impl Saving {
    /// `None` the first time that it would replace a file.
    fn path(&mut self, extension: &str) -> Option<PathBuf> {
        let stem = self.name.trim().trim_end_matches(".toml").trim_end_matches(".replay");
        let path = PathBuf::from(format!("{stem}.{extension}"));
        let is_free = self.in_the_way.take().as_ref() == Some(&path) || !path.exists();
        self.in_the_way = (!is_free).then(|| path.clone());
        is_free.then_some(path)
    }

    pub fn show(&mut self, ui: &mut Ui, live: &Live, notices: &mut Notices, loading: &mut Loading) {
        let Some(history) = live.history() else { return };
        theme::heading(ui, "Save");
        ui.add(egui::TextEdit::singleline(&mut self.name).hint_text("a file's name"));
        ui.add_enabled_ui(self.running.is_none() && !self.name.trim().is_empty(), |ui| {
            ui.horizontal(|ui| {
                if let Some(path) = ui.button("Save scenario").clicked().then(|| self.path("toml")).flatten() {
                    tell(save_scenario(history, &path).map(|()| path), notices);
                    loading.accept_files();
                }
                if let Some(path) = ui.button("Save recording").clicked().then(|| self.path("replay")).flatten() {
                    // The second click has already said to replace whatever is there.
                    let (save, destination) = (history.saver(), files::Destination::irreplaceable(&path).forced(true));
                    self.running = Some(crate::game::job::spawn(move || save(&destination).map(|()| path)));
                }
            });
        });
        if let Some(path) = &self.in_the_way {
            ui.colored_label(theme::ACCENT, format!("{} exists. Click again to replace it.", path.display()));
        }
    }

    pub fn finish(&mut self, notices: &mut Notices) {
        if let Some(saved) = self.running.take_if(|running| running.is_finished()).map(block_on) {
            tell(saved, notices);
        }
    }
}

fn tell(saved: defilade_formats::Result<PathBuf>, notices: &mut Notices) {
    match saved {
        Ok(path) => notices.tell(format!("Saved {}", std::path::absolute(&path).unwrap_or(path).display())),
        Err(error) => notices.tell_error(&error),
    }
}

/// Quitting waits for a recording that is being written.
impl Drop for Saving {
    fn drop(&mut self) {
        _ = self.running.take().map(block_on);
    }
}
