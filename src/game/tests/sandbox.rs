//! The overlays' panel, the inspector, the timeline, the tools, pointing and reloading.

use std::sync::Arc;

use bevy::prelude::{Transform, Vec2, Vec3};
use bevy_egui::egui::{Pos2, Sense};
use egui_kittest::kittest::Queryable;
use glam::DVec3;

use super::*;
use crate::ai::squad::Directive;
use crate::combat::Aim;
use crate::control::Edit;
use crate::game::lens::Lens;
use crate::game::loading::{Recipe, reloaded};
use crate::game::overlays::{Overlay, Routes, show_layers};
use crate::game::play::{Orders, pointed_at, room_pointed_at};
use crate::game::sandbox::{Tool, Tools, save_scenario};
use crate::game::{Layers, inspector};
use crate::scenario::{Scenario, ScenarioSource};
use crate::testing::at;
use crate::world::{BodyId, Team};

fn hash(harness: &Harness<Desk>) -> u64 {
    harness.state().live.simulation().unwrap().state_hash()
}

#[test]
fn each_overlay_has_a_toggle_and_a_legend_and_no_panel_changes_the_match() {
    let mut harness = harness(live_at(200), |ui, desk| {
        show_layers(ui, &mut desk.settings.layers, &mut desk.live, &Routes::default());
        inspector::show_body(ui, &mut desk.live, |_, _| ()).or(inspector::show_timeline(ui, &mut desk.live))
    });
    harness.state_mut().settings.layers = Layers::named(&[], "").unwrap();
    let before = hash(&harness);
    for (name, _, label) in Overlay::ALL {
        click(&mut harness, label);
        harness.get_by_label(&format!("{label}:"));
        assert_eq!(harness.state().settings.layers.names(), [name]);
        click(&mut harness, label);
    }
    assert_eq!(hash(&harness), before);
}

#[test]
fn the_inspector_tells_why_and_its_sliders_are_edits() {
    let mut harness = harness(live_at(200), |ui, desk| inspector::show_body(ui, &mut desk.live, |_, _| ()));
    harness.get_by_label_contains("ago it chose");
    harness.get_by_label("orange-1, briefed");
    harness.get_by_label("off by 0.0 m");
    harness.get_by_label_contains("Not on offer").click();
    harness.run_steps(2);
    harness.get_by_label_contains("snipe: it needs");
    harness.get_all_by_label("fear").next().unwrap().click();
    harness.run_steps(2);
    let live = &harness.state().live;
    assert!(live.is_practice() && (live.body().unwrap().condition.fear - 0.5).abs() < 0.05);
}

#[test]
fn the_timeline_scrubs_both_ways_and_a_branch_drops_the_rest() {
    let mut harness = harness(live_at(400), |ui, desk| inspector::show_timeline(ui, &mut desk.live));
    let at_the_end = hash(&harness);
    click(&mut harness, "Back");
    assert_eq!(harness.state().live.tick, 399);
    click(&mut harness, "Step");
    assert_eq!(hash(&harness), at_the_end);
    click(&mut harness, "tactics by fighter");
    assert!(harness.state().live.followed == BodyId(2) && (150..200).contains(&harness.state().live.tick));
    harness.state_mut().live.followed = BodyId(0);
    click(&mut harness, "timeline");
    assert!(harness.state().live.tick.abs_diff(187) < 3 && harness.state().live.end() == 400);
    click(&mut harness, "Take over from here");
    click(&mut harness, "Branch here");
    let Desk { live, chosen, .. } = harness.state();
    assert_eq!((live.end(), chosen), (live.tick, &Some(Choice::TakeOver(Some(BodyId(0))))));
}

#[test]
fn the_mouse_places_drags_and_removes() {
    let transform = Transform::from_xyz(30.0, 30.0, 40.0).looking_to(Vec3::NEG_Z, Vec3::Y);
    let lens = Lens { transform, field_rad: 1.0, plan_m: Some(70.0), size: Vec2::new(1280.0, 1400.0), cut_z: None };
    let [first, second] =
        [Vec3::new(40.0, 10.0, 0.0), Vec3::new(50.0, 16.0, 0.0)].map(|point| lens.project(point).unwrap());
    let using = |tool: Tool, live: Live, path: &[Pos2]| {
        let (lens, mut tools) = (lens.clone(), Tools::default());
        tools.tool = tool;
        let mut harness = harness(live, move |ui, desk| {
            let (scene, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
            tools.point(&scene, &painter, &mut desk.live, &lens);
            None
        });
        harness.hover_at(path[0]);
        harness.drag_at(path[0]);
        path[1..].iter().for_each(|&point| harness.hover_at(point));
        harness.drop_at(path[path.len() - 1]);
        harness.run_steps(3);
        harness.into_state().live
    };
    let newcomer =
        |live: &Live| live.fighters().find(|(id, ..)| id.0 == 5).map(|(_, team, pose)| (team, pose.feet.round()));
    let live = using(Tool::Sentry, live_at(0), &[first]);
    assert_eq!(newcomer(&live), Some((Team(1), at(40.0, 10.0, 0.0))));
    let live = using(Tool::Select, live, &[first, first.lerp(second, 0.5), second]);
    assert_eq!(newcomer(&live), Some((Team(1), at(50.0, 16.0, 0.0))));
    assert_eq!(newcomer(&using(Tool::Remove, live, &[second])), None);
}

#[test]
fn one_key_orders_what_suits_the_thing_that_is_pointed_at() {
    let live = live_at(0);
    let ordered = |point: DVec3| {
        let pointed = pointed_at(&live, Aim::along(point - live.body().unwrap().eye())).unwrap();
        Orders::default().for_pointed(pointed).into_iter().map(|(_, directive)| directive).collect::<Vec<_>>()
    };
    assert!(
        matches!(ordered(at(15.0, 12.0, 0.0))[..], [Directive::Move(to)] if to.distance(at(15.0, 12.0, 0.0)) < 0.1)
    );
    assert!(matches!(ordered(at(20.0, 30.0, 2.0))[..], [Directive::Clear(to)] if (20.3..22.0).contains(&to.x)));
    let room = |point: DVec3| room_pointed_at(&live, Aim::along(point - live.body().unwrap().eye()));
    assert!(
        room(at(20.0, 30.0, 1.0)).is_some_and(|feet| (20.3..22.0).contains(&feet.x))
            && room(at(15.0, 12.0, 0.0)).is_none()
    );
    let on_the_enemy = ordered(at(55.0, 40.5, 1.0));
    assert!(matches!(on_the_enemy[..], [Directive::BaseOfFire(a), Directive::Flank(b)] if a == b && a.x == 55.0));
}

#[test]
fn a_saved_arrangement_opens_and_outlasts_a_change_of_its_map_but_a_broken_map_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [map, file, saved] = ["my village.map", "squad.toml", "saved.toml"].map(|name| folder.path().join(name));
    std::fs::write(&map, village().text()).unwrap();
    std::fs::write(&file, format!("map = 'my village.map'\n{SQUAD}")).unwrap();
    let recipe: Recipe = Arc::new(move || Scenario::load(ScenarioSource::open(&file)?));
    let mut live = reloaded(&recipe, None, 1).unwrap();
    assert!(live.history().unwrap().scenario.source.files().contains(&map));
    live.edit(Edit::AddSentry(Team(1), at(40.0, 10.0, 0.0), 0.0));
    save_scenario(live.history().unwrap(), &saved).unwrap();
    assert!(Scenario::load(ScenarioSource::open(&saved).unwrap()).unwrap().body("orange+5").is_ok());

    let arranged = || Some(ScenarioSource::open(&saved).unwrap().spec());
    std::fs::write(&map, village().with([2.0, 50.0, 0.0], [4.0, 52.0, 2.0]).text()).unwrap();
    let again = reloaded(&recipe, arranged(), 1).unwrap();
    assert_eq!(
        (again.fighters().count(), again.stage.level.brush_infos.len()),
        (6, live.stage.level.brush_infos.len() + 1)
    );
    std::fs::write(&map, &village().text()[..400]).unwrap();
    assert!(reloaded(&recipe, arranged(), 1).is_err_and(|error| error.to_string().contains("my village.map:")));
}
