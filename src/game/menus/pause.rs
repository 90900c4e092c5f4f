//! The pause menu, with the keys beside it.

use bevy_egui::egui::{RichText, Ui};

use crate::game::play::key_help;
use crate::game::screens::Choice;
use crate::game::settings::Settings;
use crate::game::{Live, Screen, theme};
use crate::replay::recording::Mark;

const WIDTH: f32 = 240.0;

pub fn show(ui: &mut Ui, live: &Live, settings: &Settings) -> Option<Choice> {
    let mut choice = None;
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.label(RichText::new("Paused").size(28.0));
            choice = theme::main_button(ui, "Resume", WIDTH).then_some(Choice::Back);
            let offers = [
                ("Retry from the checkpoint", Choice::Retry, live.checkpoint().is_some()),
                (
                    if live.is_arranged { "Go back to the last edit" } else { "Start again" },
                    Choice::Restart,
                    !live.is_replay && !live.is_served(),
                ),
                ("Briefing", Choice::Go(Screen::Briefing), live.played.is_some()),
                (
                    "See why",
                    Choice::SeeWhy,
                    live.moments()
                        .iter()
                        .any(|(_, it)| matches!(*it, Mark::Died { body, .. } if body == live.followed)),
                ),
                ("Sandbox", Choice::Go(Screen::Sandbox), true),
                ("Options", Choice::Go(Screen::Options), true),
                ("Main menu", Choice::Go(Screen::Menu), true),
                ("Quit", Choice::Quit, true),
            ];
            for (text, own, _) in offers.into_iter().filter(|&(.., is_offered)| is_offered) {
                choice = if theme::button(ui, text, WIDTH) { Some(own) } else { choice.take() };
            }
        });
        ui.add_space(24.0);
        ui.vertical(|ui| {
            theme::heading(ui, "Keys");
            key_help(ui, settings);
        });
    });
    choice
}
