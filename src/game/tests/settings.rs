//! The file of settings.

use bevy::prelude::KeyCode;

use super::*;
use crate::game::Quality;
use crate::game::screens::Notices;
use crate::game::settings::{ACTIONS, Action, Button};

#[test]
fn settings_come_back_as_they_were_saved_and_no_two_actions_share_a_key() {
    let (folder, mut notices) = (tempfile::tempdir().unwrap(), Notices::default());
    let path = folder.path().join("defilade/settings.toml");
    let mut settings = Settings::load_from(&path, &mut notices);
    (settings.sensitivity, settings.field_of_view_deg, settings.quality) = (0.3, 105.0, Some(Quality::Medium));
    settings.best_scores.insert("a \"b\", hard".to_owned(), 4200);
    settings.bind(Action::Jump, Button::Key(KeyCode::KeyW));
    settings.bind(Action::Fire, Button::Key(KeyCode::Digit0));
    settings.save().unwrap();
    assert_eq!((Settings::load_from(&path, &mut notices), notices.error), (settings.clone(), None));
    assert_eq!(settings.key_name(Action::Forward), "Space");
    let names: std::collections::BTreeSet<String> = ACTIONS.iter().map(|it| settings.key_name(it.0)).collect();
    assert_eq!(names.len(), ACTIONS.len());
}

#[test]
fn a_broken_file_is_told_of_and_kept() {
    let (folder, mut notices) = (tempfile::tempdir().unwrap(), Notices::default());
    let (path, text) = (folder.path().join("settings.toml"), "volume = 0.5\n[keys]\njump = 'Spcae'\n");
    std::fs::write(&path, text).unwrap();
    Settings::load_from(&path, &mut notices).save().unwrap();
    assert!(notices.error.is_some_and(|error| error.contains("settings.toml:3") && error.contains("`Space`")));
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}

#[test]
fn settings_of_the_first_format_open_and_a_later_format_is_refused() {
    let text = include_str!("../../../tests/samples/settings-1.toml");
    let settings = Settings::parse("settings.toml", text).unwrap();
    assert_eq!((settings.sensitivity, settings.quality), (0.3, Some(Quality::Medium)));
    assert_eq!((settings.key_name(Action::Jump).as_str(), settings.best_scores["mission, hard"]), ("J", 4200));
    let later = Settings::parse("settings.toml", &text.replace("version = 1", "version = 2"));
    assert!(later.unwrap_err().to_string().contains("is newer than 1"));
}
