//! Picks a map, a scenario or a recording from the recent ones or from a folder.

use std::path::{Path, PathBuf};

use bevy_egui::egui::{self, RichText, Ui};

use crate::game::theme;

const EXTENSIONS: [&str; 10] = ["map", "bsp", "pk3", "obj", "gltf", "glb", "nav", "xml", "toml", "replay"];

/// Each with whether it is a file.
type Entries = Vec<(bool, PathBuf)>;

pub struct Picker {
    /// As it is typed.
    folder: String,
    /// The folder that was last read, with its folders and then its files, or why it cannot be read.
    listing: Option<(String, Result<Entries, String>)>,
}

impl Default for Picker {
    fn default() -> Self {
        Self { folder: std::env::current_dir().unwrap_or_default().display().to_string(), listing: None }
    }
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn list(folder: &Path) -> std::io::Result<Entries> {
    let can_open =
        |path: &Path| path.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own.eq_ignore_ascii_case(it)));
    let paths = folder.read_dir()?.flatten().map(|entry| entry.path()).filter(|path| !name(path).starts_with('.'));
    let mut entries: Vec<_> =
        paths.map(|path| (!path.is_dir(), path)).filter(|(is_file, path)| !is_file || can_open(path)).collect();
    entries.sort_by_cached_key(|(is_file, path)| (*is_file, name(path).to_lowercase()));
    Ok(entries)
}

impl Picker {
    /// Gives the file that was clicked.
    pub fn show(&mut self, ui: &mut Ui, recent: &[String], height: f32) -> Option<PathBuf> {
        let (top, mut picked, folder) = (ui.cursor().top(), None, PathBuf::from(super::start::unquoted(&self.folder)));
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.horizontal(|ui| {
            if let Some(parent) = folder.parent().filter(|_| ui.button("Up").clicked()) {
                self.folder = parent.display().to_string();
            }
            ui.add(egui::TextEdit::singleline(&mut self.folder).desired_width(f32::INFINITY));
        });
        self.listing.take_if(|(of, _)| *of != self.folder);
        let read = || {
            let folder = PathBuf::from(super::start::unquoted(&self.folder));
            let entries = if folder.is_file() { Ok(vec![(true, folder)]) } else { list(&folder) };
            (self.folder.clone(), entries.map_err(|error| format!("This folder cannot be read: {error}")))
        };
        let (_, entries) = self.listing.get_or_insert_with(read);
        let row = |ui: &mut Ui, text: RichText| ui.add(egui::Button::selectable(false, text.size(14.0)).truncate());
        let room = top + height - ui.cursor().top() - 24.0;
        egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).auto_shrink(false).show(ui, |ui| {
            (!recent.is_empty()).then(|| theme::heading(ui, "Recent"));
            for path in recent.iter().map(Path::new) {
                picked = row(ui, name(path).into())
                    .on_hover_text(path.display().to_string())
                    .clicked()
                    .then(|| path.into())
                    .or(picked.take());
            }
            theme::heading(ui, "In this folder");
            _ = entries.as_ref().inspect_err(|error| _ = ui.weak(*error));
            for (is_file, path) in entries.iter().flatten() {
                let text =
                    if *is_file { name(path).into() } else { RichText::new(name(path) + "/").color(theme::MUTED) };
                match (row(ui, text).clicked(), is_file) {
                    (true, true) => picked = Some(path.clone()),
                    (true, false) => self.folder = path.display().to_string(),
                    _ => {}
                }
            }
        });
        ui.weak("Or drop a map, a scenario or a recording on the window.");
        picked
    }
}
