//! The choice of camera and of tool.

use bevy_egui::egui::{self, RichText, Ui};

use super::tools::{Tool, Tools};
use crate::combat::aim::Aim;
use crate::game::camera::{Rig, Viewpoint};
use crate::game::cutaway::Cutaway;
use crate::game::lens::Lens;
use crate::game::settings::{Action, Settings};
use crate::game::{Live, theme};
use crate::scenario::spec::ItemKind;
use crate::world::Team;

pub fn show_cameras(
    ui: &mut Ui,
    live: &Live,
    (viewpoint, rig, cutaway, lens): (&mut Viewpoint, &mut Rig, &mut Cutaway, &Lens),
) {
    use Viewpoint::*;
    theme::heading(ui, "Camera");
    ui.horizontal(|ui| {
        for (choice, name) in [(Player, "Eyes"), (Chase, "Follow"), (Aerial, "Aerial"), (Top, "Plan"), (Free, "Free")] {
            if choice == Free && *viewpoint != Free {
                (rig.eye, rig.aim) =
                    (lens.transform.translation.as_dvec3(), Aim::along(lens.transform.forward().as_dvec3()));
            }
            ui.selectable_value(viewpoint, choice, name);
        }
    });
    ui.add_enabled_ui(matches!(*viewpoint, Aerial | Top), |ui| {
        ui.horizontal(|ui| {
            let label = if cutaway.is_set() { format!("cut at {:.1} m", cutaway.z) } else { "no cut".to_owned() };
            ui.spacing_mut().slider_width = 84.0;
            ui.add(egui::Slider::new(&mut cutaway.z, cutaway.range.clone()).show_value(false));
            let storey = ui.button("Storey").on_hover_text("Cut just above the floor of the selected body");
            if let Some(pose) = live.pose(live.followed).filter(|_| storey.clicked()) {
                cutaway.z = pose.feet.z + 2.0;
            }
            ui.weak(label);
        });
    });
}

pub fn show_tools(ui: &mut Ui, live: &Live, tools: &mut Tools) {
    theme::heading(ui, "Place");
    ui.add_enabled_ui(live.is_editable(), |ui| {
        for row in Tool::ALL.chunks(4) {
            ui.horizontal(|ui| {
                (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 1.0);
                for &(name, tool, _) in row {
                    let button = egui::Button::new(RichText::new(name).size(12.0)).selected(tools.tool == tool);
                    if ui.add_sized([57.0, 20.0], button).clicked() {
                        (tools.tool, tools.team) =
                            (tool, tools.team.filter(|_| tool.usual_team() == tools.tool.usual_team()));
                    }
                }
            });
        }
        if tools.tool == Tool::Item {
            let chosen = tools.item.get_or_insert(ItemKind::Health);
            let items = [
                ("medkit", ItemKind::Health),
                ("armour", ItemKind::Armour),
                ("rounds", ItemKind::Ammo),
                ("rifle", ItemKind::Weapon),
            ];
            ui.horizontal(|ui| items.into_iter().for_each(|(name, kind)| _ = ui.selectable_value(chosen, kind, name)));
        }
        if tools.tool.usual_team().is_some() {
            let mut chosen = tools.team(live);
            ui.horizontal_wrapped(|ui| {
                for (team, name) in (0..).map(Team).zip(&live.cast.teams) {
                    if ui.selectable_value(&mut chosen, team, RichText::new(name).color(theme::of_team(team))).clicked()
                    {
                        tools.team = Some(team);
                    }
                }
            });
        }
    });
}

/// What the mouse and the keys do now.
pub fn hint(live: &Live, tools: &Tools, viewpoint: Viewpoint, settings: &Settings) -> String {
    if let Some(death) = live.shown_death() {
        let (victim, left_s) = (live.cast.name(death.victim), -live.age_s(death.tick));
        let what = death
            .killer
            .map_or(format!("{victim} dies"), |killer| format!("{} kills {victim}", live.cast.name(killer)));
        return if live.tick < death.tick {
            format!("{what} in {left_s:.1} s")
        } else {
            format!("{what} · comma steps back · Space plays on")
        };
    }
    let tool = match Tool::ALL[tools.tool as usize].2 {
        _ if live.history().is_none() => "click selects",
        _ if !live.is_editable() => "click selects; branch to edit",
        hint => hint,
    };
    let camera = match viewpoint {
        Viewpoint::Top => "right-drag pans · wheel zooms · F finds",
        Viewpoint::Aerial => "right-drag orbits · WASD pans · wheel zooms · F finds",
        Viewpoint::Chase => "right-drag orbits · WASD flies off",
        _ => "right-drag looks · WASD Q E fly",
    };
    let tab = if live.played.is_some() { "plays" } else { "hides the panels" };
    format!("{tool}\n{camera} · {} {tab}", settings.key_name(Action::Sandbox))
}
