//! What is drawn over the scene in first person: condition, weapon, orders, prompts and keys.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Painter, Pos2, Rect, RichText, Shape, Stroke, Ui, vec2};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use defilade_nav::agent::stance::Posture;

use super::chatter::Chatter;
use super::coach::Coach;
use super::orders::{Orders, squad};
use super::{Controls, crosshair, minimap, objectives, roster};
use crate::ai::Soldier;
use crate::game::camera::Viewpoint;
use crate::game::chart::Chart;
use crate::game::lens::Lens;
use crate::game::settings::{ACTIONS, Action, Keys, Settings};
use crate::game::theme::{self, ACCENT, BAD, GLASS, MUTED, PAPER, write};
use crate::game::{Layer, Live, Screen, wording};
use crate::world::{Body, Items, SpawnRecord, Task, Terrain};

const MARGIN: f32 = 16.0;
const WIDTH: f32 = 270.0;

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, draw_hud.in_set(Layer::Hud));
}

/// A figure of strokes, in a square of 36 points.
fn draw_posture(painter: &Painter, corner: Pos2, posture: Posture) {
    type Point = (f32, f32);
    let (head, strokes): (Point, &[&[Point]]) = match posture {
        Posture::Stand => (
            (17.0, 4.0),
            &[&[(16.0, 9.0), (16.0, 21.0), (12.0, 35.0)], &[(16.0, 21.0), (21.0, 35.0)], &[(16.0, 12.0), (30.0, 11.0)]],
        ),
        Posture::Kneel => (
            (17.0, 13.0),
            &[
                &[(15.0, 18.0), (13.0, 28.0), (16.0, 35.0), (6.0, 35.0)],
                &[(13.0, 28.0), (22.0, 27.0), (22.0, 35.0)],
                &[(15.0, 20.0), (30.0, 19.0)],
            ],
        ),
        Posture::Prone => ((26.0, 26.0), &[&[(0.0, 35.0), (14.0, 34.0), (23.0, 31.0), (26.0, 35.0), (37.0, 30.0)]]),
    };
    painter.circle_filled(corner + head.into(), 3.8, PAPER);
    for stroke in strokes {
        painter.add(Shape::line(stroke.iter().map(|&point| corner + point.into()).collect(), Stroke::new(3.0, PAPER)));
    }
}

fn draw_condition(painter: &Painter, rect: Rect, body: &Body) {
    let (condition, at) = (&body.condition, |x: f32, y: f32| rect.min + vec2(x, y));
    painter.rect_filled(rect, 5.0, GLASS);
    draw_posture(painter, at(10.0, 14.0), body.stance.posture);
    let colour = if condition.health < 35.0 || condition.bleeding_per_s > 0.0 { BAD } else { PAPER };
    write(
        painter,
        at(104.0, 24.0),
        Align2::RIGHT_CENTER,
        &format!("{:.0}", condition.health.ceil().max(0.0)),
        30.0,
        colour,
    );
    let bars = [
        (11.0, 11.0, condition.health / 100.0, colour),
        (26.0, 4.0, condition.armour / 100.0, theme::of_team(body.team)),
        (34.0, 3.0, 1.0 - condition.fatigue, ACCENT),
    ];
    for (y, height, share, colour) in bars {
        theme::bar(painter, Rect::from_min_size(at(112.0, y), vec2(WIDTH - 124.0, height)), share as f32, colour);
    }
    let kit =
        format!("bandages {}    medkits {}    {}", body.kit.bandages, body.kit.medkits, body.kit.trophies.join(" "));
    write(painter, at(56.0, 44.0), Align2::LEFT_TOP, &kit, 12.5, MUTED);
}

fn draw_weapon(painter: &Painter, rect: Rect, body: &Body) {
    let Some(arm) = body.kit.held() else { return };
    let (kit, at) = (&body.kit, |x: f32, y: f32| rect.min + vec2(x, y));
    painter.rect_filled(rect, 5.0, GLASS);
    let mode = if arm.weapon.modes.len() > 1 { format!(" · {:?}", arm.mode) } else { String::new() };
    write(
        painter,
        at(12.0, 10.0),
        Align2::LEFT_TOP,
        &(arm.weapon.name.replace('_', " ") + &mode).to_uppercase(),
        13.0,
        PAPER,
    );
    for slot in 0..kit.arms.len() {
        write(
            painter,
            at(12.0 + 15.0 * slot as f32, 28.0),
            Align2::LEFT_TOP,
            &(slot + 1).to_string(),
            12.5,
            if slot == kit.selected { ACCENT } else { MUTED },
        );
    }
    let spare = if kit.has_endless_ammo { "∞".to_owned() } else { kit.spare_for(&arm.weapon).to_string() };
    let colour = if arm.loaded * 4 <= arm.weapon.magazine.saturating_sub(1) { BAD } else { PAPER };
    write(painter, at(WIDTH - 56.0, 25.0), Align2::RIGHT_CENTER, &arm.loaded.to_string(), 32.0, colour);
    write(painter, at(WIDTH - 50.0, 30.0), Align2::LEFT_CENTER, &format!("/ {spare}"), 15.0, MUTED);
    theme::bar(
        painter,
        Rect::from_min_size(at(12.0, 51.0), vec2(WIDTH - 24.0, 4.0)),
        arm.loaded as f32 / arm.weapon.magazine as f32,
        colour,
    );
}

/// Where each pair has been sent, and what the key would order now.
fn draw_orders(painter: &Painter, live: &Live, lens: &Lens, orders: &Orders) {
    let Some(squad) = squad(live) else { return };
    let mut shown = Vec::new();
    for directive in squad
        .members
        .iter()
        .filter(|&&id| id != live.followed)
        .filter_map(|&id| Some(live.get::<Soldier>(id)?.directive()))
    {
        let at = directive.point().and_then(|point| lens.project(point.as_vec3()));
        if let Some(at) = at.filter(|_| !shown.contains(&directive)) {
            theme::diamond(painter, at, 6.0, theme::GOOD);
            write(
                painter,
                at + vec2(0.0, 9.0 + 14.0 * shown.len() as f32),
                Align2::CENTER_TOP,
                directive.name(),
                13.0,
                theme::GOOD,
            );
            shown.push(directive);
        }
    }
    if let Some((pointed, at)) = orders.poised.and_then(|it| Some((it, lens.project(it.ground().as_vec3())?))) {
        let words: Vec<String> = orders
            .for_pointed(pointed)
            .iter()
            .map(|(whom, order)| format!("{}, {}", wording::addressee(*whom), wording::order(*order)))
            .collect();
        painter.add(Shape::ellipse_stroke(at, vec2(22.0, 9.0), Stroke::new(2.5, theme::GOOD)));
        theme::plate(painter, at + vec2(0.0, 18.0), Align2::CENTER_TOP, &words.join("  ·  "), 15.0, theme::GOOD);
    }
}

/// What most needs the player's attention.
fn prompt(live: &Live, body: &Body, settings: &Settings) -> Option<String> {
    let (world, with_key) =
        (&live.simulation()?.world, |action, words: &str| format!("[{}] {words}", settings.key_name(action)));
    let space = &world.resource::<Terrain>().space;
    let item = world.resource::<Items>().within_reach(None, body, space);
    let patient =
        live.fighters().map(|(id, ..)| id).find(|&id| live.get(id).is_some_and(|other| body.can_tend(other, space)));
    let left = |words: &str| format!("{words}  {:.1}", -live.age_s(body.hands.done_tick().unwrap_or(0)));
    Some(match (body.hands.task(), item) {
        _ if !body.is_in_play() => {
            let is_back = live.get::<SpawnRecord>(live.followed).is_some_and(|it| it.body_spec.respawn_s.is_some());
            let state = if body.is_alive() { "You have surrendered" } else { "You are down" };
            if is_back { format!("{state}, and will be back in a moment") } else { state.to_owned() }
        }
        _ if body.condition.is_collapsed => "Exhausted".to_owned(),
        (Some(Task::Reload), _) => {
            left(if body.kit.held()?.weapon.is_thrown { "Readying the next" } else { "Reloading" })
        }
        (Some(Task::Unjam), _) => left("Clearing the jam"),
        (Some(Task::Bandage), _) => left("Bandaging"),
        (Some(Task::Heal), _) => left("Using the medkit"),
        _ if body.kit.held().is_some_and(|arm| arm.is_jammed) => with_key(Action::Reload, "Clear the jam"),
        _ if patient.is_some() && body.kit.bandages > 0 => {
            match patient.filter(|_| body.condition.bleeding_per_s == 0.0) {
                Some(mate) => with_key(Action::Bandage, &format!("Bandage {}", wording::call_sign(live, mate))),
                None => with_key(Action::Bandage, "Stop the bleeding"),
            }
        }
        _ if body.kit.held().is_some_and(|arm| arm.loaded == 0 && body.kit.can_reload(arm)) => {
            with_key(Action::Reload, "Reload")
        }
        (_, Some(item)) => with_key(Action::PickUp, &format!("Pick up {}", item.goods.label().1.replace('_', " "))),
        _ => return None,
    })
}

pub fn key_help(ui: &mut Ui, settings: &Settings) {
    let fixed = [("1 to 9, wheel".to_owned(), "Choose a weapon"), ("Esc".to_owned(), "Pause")];
    let all: Vec<_> =
        ACTIONS.iter().map(|&(action, _, label, _)| (settings.key_name(action), label)).chain(fixed).collect();
    let rows = all.len().div_ceil(3);
    egui::Grid::new("keys").spacing([12.0, 3.0]).show(ui, |ui| {
        for row in 0..rows {
            for (key, label) in all.iter().skip(row).step_by(rows) {
                ui.label(RichText::new(key).color(ACCENT));
                ui.label(*label);
            }
            ui.end_row();
        }
    });
}

fn draw_hud(
    mut contexts: EguiContexts,
    screen: Res<State<Screen>>,
    (live, lens, viewpoint, keys): (Res<Live>, Res<Lens>, Res<Viewpoint>, Keys),
    (controls, orders, coach): (Res<Controls>, Res<Orders>, Res<Coach>),
    (chart, chatter): (Res<Chart>, Res<Chatter>),
) -> Result {
    let context = contexts.ctx_mut()?;
    let (painter, rect) = (&context.layer_painter(egui::LayerId::background()), context.viewport_rect());
    if *viewpoint == Viewpoint::Player && matches!(**screen, Screen::Playing | Screen::Sandbox) {
        crosshair::draw(painter, rect, &live, &lens, &controls);
    }
    let is_shown = **screen == Screen::Playing && matches!(*viewpoint, Viewpoint::Player | Viewpoint::Chase);
    let (Some(body), settings, inner) = (live.body().filter(|_| is_shown), &keys.settings, rect.shrink(MARGIN)) else {
        return Ok(());
    };
    crosshair::mark_friends(painter, &live, &lens);
    draw_orders(painter, &live, &lens, &orders);
    objectives::draw_waypoints(painter, rect, &live, &lens);
    objectives::draw_list(painter, inner.min, &live);
    objectives::draw_score(painter, inner.center_top(), &live);
    objectives::draw_banner(painter, rect, &live);
    let corner = |anchor: Align2| anchor.align_size_within_rect(vec2(WIDTH, 66.0), inner);
    draw_condition(painter, corner(Align2::LEFT_BOTTOM), body);
    draw_weapon(painter, corner(Align2::RIGHT_BOTTOM), body);
    roster::draw(painter, inner.left_bottom() - vec2(0.0, 72.0), WIDTH, &live, &orders, settings);
    let yaw_rad = lens.transform.right().truncate().perp().to_angle().into();
    chart.draw_around(painter, inner.right_top() + vec2(-1.0, 1.0) * minimap::RADIUS, &live, yaw_rad);
    chatter.draw(painter, inner.center_bottom() - vec2(0.0, 24.0), &live);
    if let Some(prompt) = prompt(&live, body, settings) {
        theme::plate(painter, rect.center() + vec2(0.0, 90.0), Align2::CENTER_CENTER, &prompt, 16.0, PAPER);
    }
    if let Some(lesson) = coach.lesson(settings) {
        theme::plate(painter, inner.center_top() + vec2(0.0, 70.0), Align2::CENTER_TOP, &lesson, 15.0, ACCENT);
    }
    let reminder = format!(
        "[{}] map    [{}] keys    [{}] sandbox    [Esc] pause",
        settings.key_name(Action::Map),
        settings.key_name(Action::Help),
        settings.key_name(Action::Sandbox)
    );
    write(painter, inner.center_bottom(), Align2::CENTER_BOTTOM, &reminder, 12.5, PAPER);
    if keys.pressed(Action::Help) {
        let area = egui::Area::new("help".into()).anchor(Align2::CENTER_CENTER, [0.0; 2]).fade_in(false);
        area.show(context, |ui| theme::frame(16.0).show(ui, |ui| key_help(ui, settings)));
    }
    Ok(())
}
