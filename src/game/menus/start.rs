//! The start menu: what to play, on which map, how hard and on which side.

use std::path::Path;

use bevy_egui::egui::{self, RichText, Ui};
use defilade_formats::document::is_same_name;

use super::logo;
use crate::game::loading::Game;
use crate::game::screens::Choice;
use crate::game::settings::Settings;
use crate::game::{Live, Screen, theme};
use crate::scenario::ScenarioSource;
use crate::world::Team;

const WIDTH: f32 = 380.0;
const MAPS: [&str; 4] = ["harbour", "market", "metro", "oldtown"];

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Mission,
    Scenarios,
    Skirmish,
    Sandbox,
}

/// What the menu tells of a scenario, read without loading its map.
#[derive(Default)]
struct Outline {
    name: String,
    description: String,
    teams: Vec<String>,
    difficulties: Vec<String>,
    difficulty: Option<String>,
}

impl Outline {
    fn of(scenario: &str) -> defilade_formats::Result<Self> {
        let spec = ScenarioSource::open(scenario)?.spec()?;
        Ok(Self {
            name: spec.name.value.unwrap_or_else(|| scenario.to_owned()),
            description: spec.description.or_default(),
            teams: spec.teams.entries().iter().map(|team| team.origin.key.clone()).collect(),
            difficulties: spec.difficulties.entries().iter().map(|table| table.origin.key.clone()).collect(),
            difficulty: spec.difficulty.value,
        })
    }
}

pub struct Start {
    tab: Tab,
    scenario: String,
    map: String,
    /// `None` only watches.
    side: Option<Team>,
    /// With the scenario that it is of.
    outline: Option<(String, Outline)>,
}

impl Default for Start {
    fn default() -> Self {
        Self {
            tab: Tab::Mission,
            scenario: "patrol".to_owned(),
            map: MAPS[0].to_owned(),
            side: Some(Team(0)),
            outline: None,
        }
    }
}

/// Built-in names to click, and a field for any other.
fn pick<'a>(ui: &mut Ui, chosen: &mut String, names: impl Iterator<Item = &'a str>, hint: &str) {
    ui.horizontal_wrapped(|ui| {
        names.for_each(|name| _ = ui.selectable_value(chosen, name.to_owned(), RichText::new(name).size(15.0)))
    });
    ui.add(egui::TextEdit::singleline(chosen).hint_text(hint).desired_width(WIDTH - 8.0)).on_hover_text(hint);
}

/// A path as a file manager copies it.
fn unquoted(text: &str) -> String {
    text.trim().trim_matches(['"', '\'']).to_owned()
}

impl Start {
    fn show_scenario(&mut self, ui: &mut Ui, settings: &Settings) -> (Game, Vec<String>) {
        if self.tab == Tab::Scenarios {
            let names = ScenarioSource::built_in().filter(|name| !["mission", "skirmish"].contains(name));
            pick(ui, &mut self.scenario, names, "or the path of a .toml file");
        }
        let scenario = if self.tab == Tab::Mission { "mission".to_owned() } else { unquoted(&self.scenario) };
        self.outline.take_if(|(of, _)| *of != scenario);
        let read = || (scenario.clone(), Outline::of(&scenario).unwrap_or_default());
        let (_, Outline { name, description, teams, difficulties, difficulty }) = self.outline.get_or_insert_with(read);
        if self.tab == Tab::Mission {
            ui.label(RichText::new(&*name).size(26.0));
        }
        ui.label(RichText::new(&*description).size(14.5).color(theme::MUTED));
        if !difficulties.is_empty() {
            theme::heading(ui, "Difficulty");
            ui.horizontal(|ui| {
                for one in &*difficulties {
                    ui.selectable_value(difficulty, Some(one.clone()), RichText::new(one).size(15.0));
                }
                let best = settings.best_scores.get(&super::results::score_name(name, difficulty.as_deref()));
                best.inspect(|best| _ = ui.weak(format!("best {best}")));
            });
        }
        (
            Game::Scenario(scenario, difficulty.clone()),
            if self.tab == Tab::Mission { Vec::new() } else { teams.clone() },
        )
    }

    fn show_map(&mut self, ui: &mut Ui) -> (Game, Vec<String>) {
        let is_skirmish = self.tab == Tab::Skirmish;
        let about = match is_skirmish {
            true => "Two teams of four, on any map.",
            false => {
                "Place soldiers, civilians and cover, watch routes change, and ask any bot why it did what it did. Tab steps in with every weapon."
            }
        };
        ui.label(RichText::new(about).size(14.5).color(theme::MUTED));
        theme::heading(ui, "Map");
        pick(ui, &mut self.map, MAPS.into_iter(), "or the path of a .map, .bsp, .pk3 or .xml file");
        match is_skirmish {
            true => (Game::Skirmish(unquoted(&self.map)), vec!["blue".to_owned(), "orange".to_owned()]),
            false => (Game::Sandbox(unquoted(&self.map)), Vec::new()),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, live: &Live, settings: &Settings, is_loading: bool) -> Option<Choice> {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.add_space(16.0);
        logo::show(ui, WIDTH);
        ui.label(RichText::new("Urban combat, and a testbed for game AI").size(16.0).color(theme::ACCENT));
        ui.add_space(22.0);
        ui.horizontal(|ui| {
            for (tab, name) in [
                (Tab::Mission, "Mission"),
                (Tab::Scenarios, "Scenarios"),
                (Tab::Skirmish, "Skirmish"),
                (Tab::Sandbox, "Sandbox"),
            ] {
                let button = egui::Button::new(RichText::new(name).size(16.0)).selected(self.tab == tab);
                self.tab = if ui.add_sized([(WIDTH - 24.0) / 4.0, 32.0], button).clicked() { tab } else { self.tab };
            }
        });
        ui.add_space(6.0);
        let top = ui.cursor().top();
        let (game, teams) = if matches!(self.tab, Tab::Mission | Tab::Scenarios) {
            self.show_scenario(ui, settings)
        } else {
            self.show_map(ui)
        };
        self.side = self.side.map(|side| if usize::from(side.0) < teams.len() { side } else { Team(0) });
        if !teams.is_empty() {
            theme::heading(ui, "Side");
            ui.horizontal_wrapped(|ui| {
                for (team, name) in
                    (0..).map(|team| Some(Team(team))).zip(&teams).chain([(None, &"only watch".to_owned())])
                {
                    ui.selectable_value(&mut self.side, team, RichText::new(name).size(15.0));
                }
            });
        }
        // The buttons keep their place from tab to tab.
        ui.add_space((top + 250.0 - ui.cursor().top()).max(8.0));
        let is_started = theme::main_button(ui, if is_loading { "Loading…" } else { "Start" }, WIDTH);
        let mut choice =
            (!is_loading && (is_started || ui.input(|input| input.key_pressed(egui::Key::Enter)))).then(|| {
                let side = if teams.is_empty() { Some(Team(0)) } else { self.side };
                if is_ready(live, &game, side) { Choice::Go(Screen::Briefing) } else { Choice::Start(game, side) }
            });
        ui.horizontal(|ui| {
            for (text, own) in [("Options", Choice::Go(Screen::Options)), ("Quit", Choice::Quit)] {
                choice = if theme::button(ui, text, (WIDTH - 8.0) / 2.0) { Some(own) } else { choice.take() };
            }
        });
        if live.tick > 0 && theme::button(ui, &format!("Back to {}", live.cast.scenario), WIDTH) {
            choice = Some(Choice::Go(Screen::Playing));
        }
        choice
    }
}

/// Whether that is the match behind the menu, and it has not begun.
fn is_ready(live: &Live, game: &Game, side: Option<Team>) -> bool {
    let (Some(history), Game::Scenario(name, difficulty)) = (live.history(), game) else { return false };
    let is_as_hard =
        history.scenario.rules.difficulty.as_deref().zip(difficulty.as_deref()).is_none_or(|(a, b)| is_same_name(a, b));
    let is_same = history.scenario.source.is_called(name) && !Path::new(name).exists() && is_as_hard;
    is_same
        && live.end() == 0
        && !live.is_practice()
        && side.is_some()
        && live.played.map(|id| live.cast.team(id)) == side
}
