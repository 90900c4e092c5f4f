//! What the user has set, kept as TOML in the platform's config folder.

mod keys;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use defilade_formats::document::{self, Entries, Key, Located};
use defilade_formats::files;
pub use keys::{ACTIONS, Action, Button, Keys};
use serde::{Deserialize, Serialize};

use super::screens::Notices;
use super::{Frame, Layers, Quality};

const FORMAT_VERSION: u32 = 1;
pub const SENSITIVITIES: RangeInclusive<f64> = 0.125..=5.0;
pub const FIELDS_OF_VIEW_DEG: RangeInclusive<f64> = 60.0..=120.0;
pub const UI_SCALES: RangeInclusive<f64> = 0.75..=1.5;
const MAX_RECENT: usize = 8;

/// The keys of `settings.toml`.
#[derive(Serialize, Deserialize)]
struct SettingsFile {
    version: Key<u32>,
    sensitivity: Key<f64>,
    invert_mouse: Key<bool>,
    field_of_view_deg: Key<f64>,
    volume: Key<f64>,
    quality: Key<String>,
    full_screen: Key<bool>,
    ui_scale: Key<f64>,
    hints: Key<bool>,
    recent: Key<Vec<Located<String>>>,
    overlays: Key<Vec<Located<String>>>,
    keys: Key<Entries<String>>,
    best_scores: Key<Entries<u32>>,
}

#[derive(Resource, Debug, Clone, PartialEq)]
pub struct Settings {
    pub sensitivity: f32,
    pub inverts_mouse: bool,
    pub field_of_view_deg: f32,
    pub volume: f32,
    /// `None` goes by the graphics adapter.
    pub quality: Option<Quality>,
    pub is_full_screen: bool,
    /// On top of the scale that the window's size gives.
    pub ui_scale: f32,
    pub shows_hints: bool,
    /// The files that were opened, the latest first.
    pub recent: Vec<String>,
    pub layers: Layers,
    /// By scenario and difficulty.
    pub best_scores: BTreeMap<String, i64>,
    buttons: Vec<Button>,
    /// The action that waits for a new button.
    pub rebinding: Option<Action>,
    /// Where they are saved, if anywhere.
    pub path: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sensitivity: 1.0,
            inverts_mouse: false,
            field_of_view_deg: 90.0,
            volume: 0.7,
            quality: None,
            is_full_screen: false,
            ui_scale: 1.0,
            shows_hints: true,
            recent: Vec::new(),
            layers: Layers::default(),
            best_scores: BTreeMap::new(),
            buttons: ACTIONS.iter().map(|&(.., button)| button).collect(),
            rebinding: None,
            path: None,
        }
    }
}

impl Settings {
    pub fn button(&self, action: Action) -> Button {
        self.buttons[action as usize]
    }

    pub fn key_name(&self, action: Action) -> String {
        self.button(action).name()
    }

    /// Whatever had the button gets the action's old one, so that nothing is left without.
    pub fn bind(&mut self, action: Action, button: Button) {
        let old = self.button(action);
        self.buttons.iter_mut().filter(|bound| **bound == button).for_each(|bound| *bound = old);
        self.buttons[action as usize] = button;
    }

    /// A name that is no file, such as a built-in map's, is not kept.
    pub fn remember(&mut self, file: &str) {
        if let Some(path) = std::path::absolute(file).ok().filter(|path| path.is_file()) {
            let path = path.display().to_string();
            self.recent.retain(|other| *other != path);
            self.recent.insert(0, path);
            self.recent.truncate(MAX_RECENT);
        }
    }

    pub fn reset_keys(&mut self) {
        self.buttons = Self::default().buttons;
    }

    pub fn parse(file: &str, text: &str) -> defilade_formats::Result<Self> {
        let document = document::parse(file, text)?;
        document.check_version(FORMAT_VERSION)?;
        let file: SettingsFile = document.deserialize()?;
        let default = Self::default();
        let number =
            |key: &Key<f64>, range, default| key.within(range).map(|read| read.map_or(default, |it| it as f32));
        let qualities = [&[("auto", None)], &Quality::ALL.map(|(name, quality)| (name, Some(quality)))[..]].concat();
        let layers = file.overlays.read(|names, origin| {
            Layers::named(&names.iter().map(|name| name.value.clone()).collect::<Vec<_>>(), &origin.place)
        });
        let scores = file.best_scores.entries().iter().map(|score| (score.origin.key.clone(), score.value.into()));
        let mut settings = Self {
            sensitivity: number(&file.sensitivity, SENSITIVITIES, default.sensitivity)?,
            inverts_mouse: file.invert_mouse.or_default(),
            field_of_view_deg: number(&file.field_of_view_deg, FIELDS_OF_VIEW_DEG, default.field_of_view_deg)?,
            volume: number(&file.volume, 0.0..=1.0, default.volume)?,
            quality: file.quality.choice("quality", &qualities)?.flatten(),
            is_full_screen: file.full_screen.or_default(),
            ui_scale: number(&file.ui_scale, UI_SCALES, default.ui_scale)?,
            recent: file.recent.items().iter().map(|path| path.value.clone()).collect(),
            shows_hints: file.hints.value.unwrap_or(default.shows_hints),
            layers: layers?.unwrap_or(default.layers),
            best_scores: scores.collect(),
            ..default
        };
        let names: Vec<(String, Button)> = Button::all().map(|button| (button.name(), button)).collect();
        let buttons: Vec<(&str, Button)> = names.iter().map(|(name, button)| (name.as_str(), *button)).collect();
        let actions: Vec<(&str, Action)> = ACTIONS.iter().map(|&(action, name, ..)| (name, action)).collect();
        for Located { value: button, origin } in file.keys.entries() {
            settings.bind(origin.choice(&origin.key, "action", &actions)?, origin.choice(button, "key", &buttons)?);
        }
        Ok(settings)
    }

    fn file(&self) -> SettingsFile {
        // Widening alone would write 0.3 as 0.30000001192092896.
        let number = |value: f32| Located::new(value.to_string().parse().ok());
        SettingsFile {
            version: FORMAT_VERSION.into(),
            sensitivity: number(self.sensitivity),
            invert_mouse: self.inverts_mouse.into(),
            field_of_view_deg: number(self.field_of_view_deg),
            volume: number(self.volume),
            quality: self.quality.map_or("auto", |quality| Quality::ALL[quality as usize].0).into(),
            full_screen: self.is_full_screen.into(),
            ui_scale: number(self.ui_scale),
            hints: self.shows_hints.into(),
            recent: self.recent.iter().cloned().collect(),
            overlays: self.layers.names().into_iter().collect(),
            keys: ACTIONS.iter().map(|&(action, name, ..)| (name, self.key_name(action))).collect(),
            best_scores: self.best_scores.iter().map(|(name, &score)| (name, score.max(0) as u32)).collect(),
        }
    }

    /// A file that cannot be read is left as it is, and nothing is saved over it.
    pub fn load_from(path: &Path, notices: &mut Notices) -> Self {
        let read = || {
            let text = files::decode(&files::read(path, document::LIMIT_MB)?);
            if text.trim().is_empty() { Ok(Self::default()) } else { Self::parse(&path.display().to_string(), &text) }
        };
        match if path.exists() { read() } else { Ok(Self::default()) } {
            Ok(settings) => Self { path: Some(path.to_owned()), ..settings },
            Err(error) => {
                notices.tell_error(&error);
                notices
                    .error
                    .iter_mut()
                    .for_each(|text| *text += "\nUntil it is mended, the usual settings hold and none is saved.");
                Self::default()
            }
        }
    }

    pub fn load(notices: &mut Notices) -> Self {
        dirs::config_dir()
            .map_or_else(Self::default, |folder| Self::load_from(&folder.join("defilade/settings.toml"), notices))
    }

    pub fn save(&self) -> defilade_formats::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| files::cannot_write(path, &error))?;
        let text =
            toml::to_string(&self.file()).map_err(|error| defilade_formats::Error::new(path.display(), error))?;
        files::write(path, text.as_bytes())
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (take_new_button, save_changes).chain().in_set(Frame::Show));
}

fn take_new_button(
    keyboard: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    mut settings: ResMut<Settings>,
) {
    let Some(action) = settings.rebinding else { return };
    let is_pressed = |button: &Button| match *button {
        Button::Key(code) => keyboard.just_pressed(code),
        Button::Mouse(button) => mouse.just_pressed(button),
    };
    // For any other action, a left click is somebody changing their mind.
    let is_meant = |button: &Button| {
        *button != Button::Mouse(MouseButton::Left) || matches!(action, Action::Fire | Action::Sights | Action::AltFire)
    };
    let pressed = Button::all().find(is_pressed);
    pressed.filter(is_meant).inspect(|&button| settings.bind(action, button));
    settings.rebinding.take_if(|_| pressed.is_some() || keyboard.just_pressed(KeyCode::Escape));
}

/// Not while a slider is being dragged.
fn save_changes(
    (settings, mouse, mut notices): (Res<Settings>, Res<ButtonInput<MouseButton>>, ResMut<Notices>),
    mut saved: Local<Option<Settings>>,
) {
    if *saved.get_or_insert_with(|| settings.clone()) != *settings && !mouse.pressed(MouseButton::Left) {
        *saved = Some(settings.clone());
        settings.save().unwrap_or_else(|error| notices.tell_error(&error));
    }
}
