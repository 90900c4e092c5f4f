//! Each overlay's toggle, with its legend and its figures while it is on.

use bevy_egui::egui::{self, RichText, Ui};
use defilade_nav::mesh::Action;
use egui_plot::{Line, Plot, Points};

use super::routes::{FRONTIER_RAMP, RISK_RAMP, WORST_RISK, planner_colour};
use super::{Layers, Overlay, Routes, bodies, paths, positions, ramp, senses, structure};
use crate::ai::Runner;
use crate::control::Input;
use crate::export::{TAG_COLOURS, region_levels, shade_keys};
use crate::game::render::{Rgb, team_colour};
use crate::game::{Live, theme};
use crate::planning::Tag;
use crate::world::Team;

fn legend(overlay: Overlay, live: &Live) -> Vec<(String, Rgb)> {
    let owned = |keys: &[(&str, Rgb)]| keys.iter().map(|&(meaning, rgb)| (meaning.to_owned(), rgb)).collect();
    let teams = || live.cast.teams.iter().cloned().zip((0..).map(|team| team_colour(Team(team))));
    let ends = |ramp: [Rgb; 3], low: &str, high: String| vec![(low.to_owned(), ramp[0]), (high, ramp[2])];
    match overlay {
        Overlay::Brushes => owned(&structure::BRUSH_KEYS),
        Overlay::Cells => ends(structure::CELL_RAMP, "1 brush", format!("{} or more", structure::FULLEST_CELL)),
        Overlay::Areas => owned(&structure::AREA_KEYS),
        Overlay::Gateways => owned(&Action::ALL.map(|(name, action)| (name, structure::gateway_colour(action)))),
        Overlay::Visibility => owned(&structure::LANDMARK_KEYS),
        Overlay::Rooms => owned(&[("a colour for each room", [150, 190, 220])]),
        Overlay::Regions => owned(&[("a colour for each region", [150, 190, 220])]),
        Overlay::Tags => owned(&Tag::ALL.map(|(name, tag)| (name, TAG_COLOURS[tag as usize]))),
        Overlay::Exposure => owned(&shade_keys()),
        Overlay::Paths => owned(&paths::KEYS),
        Overlay::Routes => ends(RISK_RAMP, "safe checkpoint", format!("{:.0}% a shot", 100.0 * WORST_RISK)),
        Overlay::Frontier => ends(FRONTIER_RAMP, "quickest", "safest".to_owned()),
        Overlay::Positions => owned(&positions::KEYS),
        Overlay::Bodies => teams().collect(),
        Overlay::Beliefs => owned(&senses::BELIEF_KEYS),
        Overlay::Occupancy => owned(&senses::OCCUPANCY_KEYS),
        Overlay::Sight => teams().chain([("in view".to_owned(), [255; 3])]).collect(),
        Overlay::Sounds => owned(&senses::SOUND_KEYS),
        Overlay::Bullets => owned(&bodies::BULLET_KEYS),
        Overlay::Slots => owned(&bodies::SLOT_KEYS),
        Overlay::Physics => owned(&bodies::PHYSICS_KEYS),
    }
}

fn show_routes(ui: &mut Ui, live: &mut Live, routes: &Routes) {
    let Some(id) = routes.body else {
        ui.weak("Give a fighter a goal to see its routes.");
        return;
    };
    if let Some(mut risk_vs_time) = live.get::<Runner>(id).map(|runner| runner.briefing.settings.risk_vs_time) {
        let label = format!("RiskVsTime {risk_vs_time}");
        let slider = egui::Slider::new(&mut risk_vs_time, 0.0..=30.0).clamping(egui::SliderClamping::Edits);
        if ui.add_enabled(live.is_editable(), slider.step_by(0.5).show_value(false).text(label)).changed() {
            live.apply(Input::RiskVsTime(id, risk_vs_time));
        }
    }
    egui::Grid::new("routes").spacing([10.0, 0.0]).min_row_height(15.0).show(ui, |ui| {
        let small = |text: String| RichText::new(text).size(12.0);
        let heading = if routes.is_working() { "planning…" } else { live.cast.name(id) };
        [heading, "length", "chance of a hit"].into_iter().for_each(|heading| _ = ui.weak(small(heading.to_owned())));
        ui.end_row();
        for planned in &routes.planned {
            theme::key(ui, theme::rgb(planner_colour(planned.planner)), &planned.planner.to_string());
            ui.label(small(format!("{:.0} m", planned.route.length_m())));
            ui.label(small(format!("{:.1}%", 100.0 * planned.forecast)));
            ui.end_row();
        }
    });
}

fn show_frontier(ui: &mut Ui, routes: &Routes) {
    let points: Vec<[f64; 2]> =
        routes.frontier.iter().map(|it| [it.forecast.time_s, 100.0 * it.forecast.hit_probability]).collect();
    let plot = Plot::new("frontier").height(130.0).include_y(0.0).x_axis_label("time, s").y_axis_label("hit, %");
    plot.allow_drag(false).allow_zoom(false).allow_scroll(false).set_margin_fraction([0.1; 2].into()).show(
        ui,
        |plot| {
            plot.line(Line::new("", points.clone()).color(theme::MUTED));
            for (index, (&point, tradeoff)) in points.iter().zip(&routes.frontier).enumerate() {
                let colour = theme::rgb(ramp(&FRONTIER_RAMP, index as f32 / (points.len() - 1).max(1) as f32));
                plot.points(
                    Points::new(format!("RiskVsTime {}", tradeoff.risk_vs_time), vec![point]).radius(4.0).color(colour),
                );
            }
        },
    );
}

pub fn show(ui: &mut Ui, layers: &mut Layers, live: &mut Live, routes: &Routes) {
    theme::heading(ui, "Overlays");
    egui::Grid::new("overlays").spacing([4.0, 1.0]).show(ui, |ui| {
        for (index, (_, overlay, label)) in Overlay::ALL.into_iter().enumerate() {
            if ui.checkbox(&mut layers.has(overlay), RichText::new(label).size(12.5)).changed() {
                layers.toggle(overlay);
            }
            (index % 2 == 1).then(|| ui.end_row());
        }
    });
    ui.checkbox(&mut layers.shows_in_play, RichText::new("Show them while playing too").size(12.5));
    for (_, overlay, label) in Overlay::ALL.into_iter().filter({
        let layers = *layers;
        move |&(_, it, _)| layers.has(it)
    }) {
        ui.add_space(3.0);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.label(RichText::new(format!("{label}:")).size(12.0));
            legend(overlay, live).into_iter().for_each(|(meaning, rgb)| theme::key(ui, theme::rgb(rgb), &meaning));
        });
        match overlay {
            Overlay::Regions => {
                let top = region_levels(&live.stage).into_iter().max().unwrap_or(0);
                ui.add(egui::Slider::new(&mut layers.region_level, 0..=top).text("level"));
            }
            Overlay::Routes => show_routes(ui, live, routes),
            Overlay::Frontier => show_frontier(ui, routes),
            Overlay::Positions => positions::show_scores(ui, live),
            _ => {}
        }
    }
}
