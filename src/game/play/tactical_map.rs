//! The tactical map: what the team knows, and the plan for each pair. The match waits while it is up.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Response, RichText, Sense, Stroke, Ui, vec2};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use glam::{DVec2, DVec3};

use super::Controls;
use super::objectives::waypoints;
use super::orders::squad;
use super::plan::{MAX_WAYPOINTS, PAIRS, PairPlan, lead};
use crate::ai::squad::{Call, Directive, GoCode};
use crate::ai::{EnemyMemory, ground_by};
use crate::game::chart::{Chart, MapView};
use crate::game::screens::Choice;
use crate::game::settings::{Action, Settings};
use crate::game::{Layer, Live, Screen, theme, wording};
use crate::world::Obstacles;

const PANEL: f32 = 250.0;
const PAIR_COLOURS: [Color32; 2] = [Color32::from_rgb(110, 200, 255), Color32::from_rgb(216, 170, 255)];
const CODE_COLOURS: [Color32; 2] = [theme::BAD, theme::GOOD];

type Errand = (&'static str, fn(DVec3) -> Directive);

/// What a pair can be told to do at a waypoint.
const ERRANDS: [Errand; 6] = [
    ("Move", Directive::Move),
    ("Enter", |point| Directive::Enter(point, false)),
    ("Grenade, enter", |point| Directive::Enter(point, true)),
    ("Clear building", Directive::Clear),
    ("Pin down", Directive::BaseOfFire),
    ("Flank", Directive::Flank),
];

#[derive(Resource, Default)]
pub struct TacticalMap {
    pub plans: [PairPlan; 2],
    /// For each pair: whether it holds its fire, and whether it is to.
    holds_fire: [(bool, bool); 2],
    /// What the next click adds, and for whom.
    pair: usize,
    errand: usize,
    code: Option<GoCode>,
    middle: DVec2,
    span_m: f64,
}

impl TacticalMap {
    pub fn of(live: &Live) -> Self {
        Self {
            plans: PAIRS.map(|pair| PairPlan::of(live, pair)),
            holds_fire: PAIRS.map(|pair| lead(live, pair).is_some_and(|(_, it)| it.holds_fire())).map(|it| (it, it)),
            middle: live.pose(live.followed).map(|pose| pose.feet.truncate()).unwrap_or_default(),
            span_m: 90.0,
            ..default()
        }
    }

    /// The orders for all that has been changed.
    pub fn calls(&self) -> Vec<Call> {
        let of_pair = |((pair, plan), (holds, is_to)): ((_, &PairPlan), _)| {
            let fire = (holds != is_to).then_some(if is_to { Call::HoldFire(pair) } else { Call::OpenFire(pair) });
            fire.into_iter().chain(plan.calls(pair))
        };
        PAIRS.into_iter().zip(&self.plans).zip(self.holds_fire).flat_map(of_pair).collect()
    }

    fn show_pair(&mut self, ui: &mut Ui, live: &Live, index: usize) {
        let name = RichText::new(wording::addressee(PAIRS[index])).size(16.0).color(PAIR_COLOURS[index]);
        let plan = &mut self.plans[index];
        ui.add_enabled_ui(lead(live, PAIRS[index]).is_some(), |ui| {
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.pair, index, name);
                ui.checkbox(&mut self.holds_fire[index].1, "Hold fire");
                if ui.add_enabled(!plan.waypoints.is_empty(), egui::Button::new("Erase")).clicked() {
                    plan.waypoints.clear();
                }
            });
        });
        ui.weak(match plan.waypoints.len() {
            0 => "No waypoint".to_owned(),
            _ if plan.legs.iter().any(Option::is_none) => "A waypoint cannot be reached".to_owned(),
            _ => format!("Forecast: {:.0}% chance of a hit", 100.0 * plan.hit_probability()),
        });
    }

    fn show_panel(&mut self, ui: &mut Ui, live: &Live, settings: &Settings, chart: &Chart) -> bool {
        ui.label(RichText::new("Tactical map").size(22.0));
        theme::heading(ui, "Pair");
        (0..PAIRS.len()).for_each(|index| self.show_pair(ui, live, index));
        theme::heading(ui, "At the next waypoint");
        ui.horizontal_wrapped(|ui| {
            ERRANDS
                .iter()
                .enumerate()
                .for_each(|(index, (name, _))| _ = ui.selectable_value(&mut self.errand, index, *name));
        });
        theme::heading(ui, "Set out for it");
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.code, None, "At once");
            for ((name, code), colour) in GoCode::ALL.into_iter().zip(CODE_COLOURS) {
                ui.selectable_value(&mut self.code, Some(code), RichText::new(format!("On {name}")).color(colour));
            }
        });
        let [red, green] = [Action::GoRed, Action::GoGreen].map(|action| settings.key_name(action));
        ui.weak(format!("In the fight, [{red}] calls red and [{green}] calls green."));
        ui.add_space(6.0);
        ui.weak("Click adds a waypoint, and right click takes one away. Drag to pan, and scroll to zoom.");
        ui.horizontal_wrapped(|ui| {
            theme::key(ui, theme::BAD, "enemy, or ground under fire");
            theme::key(ui, theme::BAD.gamma_multiply(0.5), "? suspected");
            theme::key(ui, theme::ACCENT, "objective");
            chart.has_routes().then(|| theme::key(ui, theme::BAD, "dashes: enemy route"));
        });
        ui.add_space(8.0);
        theme::main_button(ui, &format!("Go  [{}]", settings.key_name(Action::Map)), ui.available_width())
    }

    fn draw_plans(&self, view: &MapView) {
        // The pairs' labels go on different sides, since both may be sent to one place.
        let sides = [(-13.0, Align2::RIGHT_CENTER), (13.0, Align2::LEFT_CENTER)];
        for ((plan, colour), (aside, anchor)) in self.plans.iter().zip(PAIR_COLOURS).zip(sides) {
            for step in plan.legs.iter().flatten().flat_map(|leg| leg.points.windows(2)) {
                let (width, colour) = if step[0].1 { (4.0, theme::BAD) } else { (2.5, colour) };
                view.line([step[0].0, step[1].0], width, colour);
            }
            for (index, &(code, directive)) in plan.waypoints.iter().enumerate() {
                let Some(point) = directive.point() else { continue };
                let risk = plan.legs.get(index).filter(|_| directive.target().is_none()).map(|leg| {
                    leg.as_ref().map_or("no way".to_owned(), |leg| format!("{:.0}%", 100.0 * leg.hit_probability))
                });
                let errand =
                    ERRANDS.iter().find(|(_, order)| order(point) == directive).map(|(name, _)| name.to_lowercase());
                let words: Vec<String> =
                    [code.map(|code| format!("on {}", code.name())), errand, risk].into_iter().flatten().collect();
                let tint = code.map_or(theme::PAPER, |code| CODE_COLOURS[code as usize]);
                theme::plate(&view.painter, view.at(point) + vec2(aside, 0.0), anchor, &words.join(" · "), 12.0, tint);
                view.numbered(point, index + 1, colour);
            }
        }
    }

    fn point(&mut self, response: &Response, view: &MapView, live: &Live, chart: &Chart) {
        let dragged = response.drag_delta() / view.points_per_m;
        self.middle += DVec2::new((-dragged.x).into(), dragged.y.into());
        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return };
        let scrolled = response.ctx.input(|input| input.smooth_scroll_delta.y);
        self.span_m = (self.span_m * libm::exp(-0.004 * f64::from(scrolled))).clamp(15.0, 1000.0);
        if response.secondary_clicked() {
            for plan in &mut self.plans {
                plan.waypoints.retain(|(_, it)| it.point().is_none_or(|point| view.at(point).distance(pointer) > 12.0));
            }
        }
        let (place, waypoints) = (view.place(pointer), &mut self.plans[self.pair].waypoints);
        let can_add = response.clicked() && waypoints.len() < MAX_WAYPOINTS;
        let Some((feet, _)) = lead(live, PAIRS[self.pair]).filter(|_| can_add) else { return };
        if let Some(ground) = ground_by(&live.stage, chart.floor(place).unwrap_or(place.extend(feet.z))) {
            waypoints.push((self.code.take(), ERRANDS[self.errand].1(ground.feet)));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, live: &Live, settings: &Settings, chart: &Chart) -> Option<Choice> {
        let panel =
            egui::Panel::left("plan").exact_size(PANEL).resizable(false).frame(theme::frame(12.0).corner_radius(0));
        let scroll = egui::ScrollArea::vertical().auto_shrink(false);
        let is_done = panel.show(ui, |ui| scroll.show(ui, |ui| self.show_panel(ui, live, settings, chart)).inner).inner;
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        // No more of the window than need be is spent on what lies outside the level.
        let (size, half_m) = (response.rect.size() / response.rect.size().min_elem(), 0.5 * chart.span_m);
        self.span_m = self.span_m.min(1.05 * chart.span_m);
        let slack_m = (half_m + 2.0 - 0.5 * self.span_m * DVec2::new(size.x.into(), size.y.into())).max(DVec2::ZERO);
        self.middle = self.middle.max(chart.origin + half_m - slack_m).min(chart.origin + half_m + slack_m);
        let view = chart.view(&painter, response.rect, self.middle, self.span_m);
        draw_obstacles(&view, live);
        chart.draw_routes(&view);
        draw_enemies(&view, live);
        for point in waypoints(live) {
            view.painter.circle_stroke(
                theme::kept_inside(response.rect, vec2(12.0, 12.0), view.at(point)),
                9.0,
                Stroke::new(3.0, theme::ACCENT),
            );
        }
        self.draw_plans(&view);
        draw_friends(&view, live);
        self.point(&response, &view, live, chart);
        self.plans.iter_mut().zip(PAIRS).for_each(|(plan, pair)| plan.forecast(live, pair));
        is_done.then_some(Choice::Go(Screen::Playing))
    }
}

fn draw_obstacles(view: &MapView, live: &Live) {
    let obstacles = live.simulation().into_iter().flat_map(|it| it.world.resource::<Obstacles>().numbered());
    for corners in obstacles.filter_map(|(_, obstacle)| obstacle.corners()) {
        let outline = [0, 1, 3, 2].map(|index| view.at(corners[index]));
        view.painter.add(egui::Shape::convex_polygon(outline.into(), theme::INK, Stroke::new(1.0, theme::INK)));
    }
}

/// One who has only been heard, or guessed at, is a question mark in a ring of doubt.
fn draw_enemies(view: &MapView, live: &Live) {
    for foe in
        live.get::<EnemyMemory>(live.followed).into_iter().flat_map(|memory| &memory.foes).filter(|foe| !foe.is_lost)
    {
        let (at, is_fresh) = (view.at(foe.feet), live.age_s(foe.tick) < 2.0);
        if foe.id.is_some() {
            theme::diamond(&view.painter, at, 7.0, theme::BAD.gamma_multiply(if is_fresh { 1.0 } else { 0.6 }));
        } else {
            view.painter.circle_filled(
                at,
                (foe.doubt_m as f32 * view.points_per_m).max(9.0),
                theme::BAD.gamma_multiply(0.3),
            );
            theme::write(&view.painter, at, Align2::CENTER_CENTER, "?", 15.0, theme::PAPER);
        }
    }
}

fn draw_friends(view: &MapView, live: &Live) {
    let team = live.cast.team(live.followed);
    for (id, ..) in
        live.fighters().filter(|(id, own, pose)| *own == team && *id != live.followed && !pose.has_surrendered)
    {
        let pair = squad(live)
            .filter(|squad| squad.members.contains(&id))
            .and_then(|it| PAIRS.iter().position(|&pair| pair == it.element(id)));
        view.body(live, id, pair.map_or(theme::of_team(team), |pair| PAIR_COLOURS[pair]));
    }
    view.body(live, live.followed, theme::PAPER);
}

pub fn plugin(app: &mut App) {
    let open = |live: Res<Live>, mut map: ResMut<TacticalMap>| *map = TacticalMap::of(&live);
    let close = |map: Res<TacticalMap>, mut controls: ResMut<Controls>| {
        controls.speeches.extend(map.calls().into_iter().map(Call::speech))
    };
    app.init_resource::<TacticalMap>().add_systems(OnEnter(Screen::Map), open).add_systems(OnExit(Screen::Map), close);
    app.add_systems(EguiPrimaryContextPass, draw.in_set(Layer::Panels).run_if(in_state(Screen::Map)));
}

fn draw(
    mut contexts: EguiContexts,
    (live, settings, chart): (Res<Live>, Res<Settings>, Res<Chart>),
    (mut map, mut choices): (ResMut<TacticalMap>, MessageWriter<Choice>),
) -> Result {
    choices.write_batch(map.show(&mut theme::whole_window(contexts.ctx_mut()?, "map"), &live, &settings, &chart));
    Ok(())
}
