//! The choice of camera and of tool.

use bevy_egui::egui::{self, RichText, Ui};

use super::tools::{Tool, Tools};
use crate::combat::aim::Aim;
use crate::game::camera::{Rig, Viewpoint};
use crate::game::cutaway::Cutaway;
use crate::game::lens::Lens;
use crate::game::settings::{Action, Settings};
use crate::game::{Live, theme};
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
        for row in Tool::ALL.chunks(3) {
            ui.horizontal(|ui| {
                for &(name, tool, _) in row {
                    let is_chosen =
                        ui.add_sized([74.0, 20.0], egui::Button::new(name).selected(tools.tool == tool)).clicked();
                    tools.tool = if is_chosen { tool } else { tools.tool };
                }
            });
        }
        if matches!(tools.tool, Tool::Sentry | Tool::Squad) {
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
    format!("{tool} · {camera} · {} {tab}", settings.key_name(Action::Sandbox))
}
