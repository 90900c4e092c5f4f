//! The start menu: what to play, on which map, how hard and on which side.

use std::path::Path;

use bevy_egui::egui::{self, RichText, Ui};
use defilade_formats::document::is_same_name;

use super::picker::Picker;
use super::{forms, logo};
use crate::game::games::Game;
use crate::game::screens::Choice;
use crate::game::settings::Settings;
use crate::game::{Live, Screen, theme};
use crate::scenario::operation::Operation;
use crate::scenario::{ScenarioSource, Skirmish};
use crate::world::Team;

const WIDTH: f32 = 400.0;
/// The room for a tab's own settings, so that the buttons keep their place from tab to tab.
const FORM_HEIGHT: f32 = 226.0;
const MAP_HINT: &str = "or the path of a .map, .bsp, .pk3 or .xml file";
const MAPS: [&str; 4] = ["harbour", "market", "metro", "oldtown"];

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Mission,
    Operation,
    Skirmish,
    Scenarios,
    Sandbox,
    Open,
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
    operation: Operation,
    skirmish: Skirmish,
    picker: Picker,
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
            operation: Operation { seed: forms::any_seed(), ..Operation::default() },
            skirmish: Skirmish::default(),
            picker: Picker::default(),
            side: Some(Team(0)),
            outline: None,
        }
    }
}

/// Built-in names to click, and a field for any other.
fn pick<'a>(ui: &mut Ui, chosen: &mut String, names: impl Iterator<Item = &'a str>, hint: &str) {
    ui.horizontal_wrapped(|ui| {
        names.for_each(|name| _ = ui.selectable_value(chosen, name.to_owned(), RichText::new(name).size(14.0)))
    });
    ui.add(egui::TextEdit::singleline(chosen).hint_text(hint).desired_width(WIDTH - 8.0)).on_hover_text(hint);
}

/// A path as a file manager copies it.
pub(super) fn unquoted(text: &str) -> String {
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

    fn show_skirmish(&mut self, ui: &mut Ui) -> (Game, Vec<String>) {
        pick(ui, &mut self.map, MAPS.into_iter(), MAP_HINT);
        egui::Grid::new("skirmish").spacing([10.0, 5.0]).show(ui, |ui| forms::skirmish(ui, &mut self.skirmish));
        (Game::Skirmish(unquoted(&self.map), self.skirmish.clone()), vec!["blue".to_owned(), "orange".to_owned()])
    }

    /// A map or a scenario goes to its own tab, for its settings. A recording has none, and so opens at once.
    fn show_picker(&mut self, ui: &mut Ui, settings: &Settings) -> Option<Choice> {
        match Game::of_file(&ui.scope(|ui| self.picker.show(ui, &settings.recent, FORM_HEIGHT + 44.0)).inner?) {
            Game::Scenario(path, _) => (self.tab, self.scenario) = (Tab::Scenarios, path),
            Game::Skirmish(path, _) => (self.tab, self.map) = (Tab::Skirmish, path),
            game => return Some(Choice::Start(game, None)),
        }
        None
    }

    /// Any other tab's settings, and the button that starts its game.
    fn show_game(&mut self, ui: &mut Ui, live: &Live, settings: &Settings, is_loading: bool) -> Option<Choice> {
        let (top, about) =
            (ui.cursor().top(), |ui: &mut Ui, text| ui.label(RichText::new(text).size(14.5).color(theme::MUTED)));
        let (game, teams) = match self.tab {
            Tab::Operation => {
                about(ui, "A new town and a chain of objectives in it, drawn from a seed. You lead four soldiers.");
                egui::Grid::new("operation")
                    .spacing([10.0, 8.0])
                    .show(ui, |ui| forms::operation(ui, &mut self.operation));
                (Game::Operation(self.operation), Vec::new())
            }
            Tab::Skirmish => self.show_skirmish(ui),
            Tab::Sandbox => {
                about(
                    ui,
                    "Place soldiers, cover and objectives, run the result a hundred times, and ask any bot why it did what it did. Tab steps in with every weapon.",
                );
                pick(ui, &mut self.map, MAPS.into_iter(), MAP_HINT);
                (Game::Sandbox(unquoted(&self.map)), Vec::new())
            }
            _ => self.show_scenario(ui, settings),
        };
        self.side = self.side.map(|side| if usize::from(side.0) < teams.len() { side } else { Team(0) });
        if !teams.is_empty() {
            let sides = (0..).map(Team).zip(&teams).map(|(team, name)| (name.as_str(), Some(team), ""));
            let sides: Vec<_> = sides.chain([("only watch", None, "")]).collect();
            ui.horizontal_wrapped(|ui| forms::choice(ui, "Side", &mut self.side, &sides));
        }
        ui.add_space((top + FORM_HEIGHT - ui.cursor().top()).max(0.0));
        let is_started = theme::main_button(ui, if is_loading { "Loading…" } else { "Start" }, WIDTH);
        (!is_loading && (is_started || ui.input(|input| input.key_pressed(egui::Key::Enter)))).then(|| {
            let side = if teams.is_empty() { Some(Team(0)) } else { self.side };
            if is_ready(live, &game, side) { Choice::Go(Screen::Briefing) } else { Choice::Start(game, side) }
        })
    }

    pub fn show(&mut self, ui: &mut Ui, live: &Live, settings: &Settings, is_loading: bool) -> Option<Choice> {
        use Tab::*;
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 6.0;
        logo::show(ui, WIDTH);
        ui.label(RichText::new("Urban combat, and a testbed for game AI").size(16.0).color(theme::ACCENT));
        ui.add_space(8.0);
        let tabs = [
            [(Mission, "Mission"), (Operation, "Operation"), (Skirmish, "Skirmish")],
            [(Scenarios, "Scenarios"), (Sandbox, "Sandbox"), (Open, "Open a file")],
        ];
        for row in tabs {
            ui.horizontal(|ui| {
                for (tab, name) in row {
                    let button = egui::Button::new(RichText::new(name).size(16.0)).selected(self.tab == tab);
                    self.tab =
                        if ui.add_sized([(WIDTH - 16.0) / 3.0, 30.0], button).clicked() { tab } else { self.tab };
                }
            });
        }
        ui.add_space(4.0);
        let mut choice = if self.tab == Open {
            self.show_picker(ui, settings)
        } else {
            self.show_game(ui, live, settings, is_loading)
        };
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
