//! The level's ground plan as a picture, and what the window's maps draw on it.

use std::sync::{Arc, Weak};

use bevy::prelude::*;
use bevy_egui::egui::{
    self, Align2, Color32, ColorImage, Painter, Pos2, Rect, Shape, Stroke, TextureHandle, pos2, vec2,
};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use defilade_nav::collision::Bounds;
use glam::{DVec2, DVec3};

use super::live::is_new_level;
use super::{Layer, Live, theme};
use crate::ai::{Itinerary, Soldier};
use crate::planning::Stage;
use crate::render::Raster;
use crate::scenario::{Objective, Scenario};
use crate::world::{BodyId, SpawnRecord, Team};

const SOLID: Color32 = Color32::from_rgb(20, 25, 33);

#[derive(Resource, Default)]
pub struct Chart {
    pub texture: Option<TextureHandle>,
    /// The height of each place's lowest floor.
    floors: Option<Raster<f32>>,
    /// The square of the level that it covers.
    pub origin: DVec2,
    pub span_m: f64,
    /// The enemy routes that the followed body's team was told of, with the scenario and the team.
    routes: (Weak<Scenario>, Option<Team>, Vec<Itinerary>),
}

/// A part of the level in a rectangle of the window, with north up.
pub struct MapView {
    pub painter: Painter,
    middle: (Pos2, DVec2),
    pub points_per_m: f32,
}

pub fn plugin(app: &mut App) {
    let systems = (draw_floors.run_if(is_new_level), find_routes);
    app.init_resource::<Chart>().add_systems(EguiPrimaryContextPass, systems.chain().in_set(Layer::Scene));
}

fn draw_floors(mut contexts: EguiContexts, live: Res<Live>, mut chart: ResMut<Chart>) -> Result {
    *chart = Chart::of(&live.stage, contexts.ctx_mut()?);
    Ok(())
}

/// A briefing of everything gives each route, and an objective gives those of its targets.
fn known_routes(live: &Live, scenario: &Scenario, team: Team) -> Vec<Itinerary> {
    let objectives = scenario.rules.teams.get(usize::from(team.0)).into_iter().flat_map(|side| &side.objectives);
    let targets =
        objectives.filter_map(|it| if let Objective::Eliminate { targets } = it { targets.as_ref() } else { None });
    let mut rounds: Vec<_> =
        targets.flatten().filter_map(|&id| Some((id, &scenario.members.get(id.index())?.route))).collect();
    rounds.dedup_by_key(|(_, route)| *route);
    let planned = rounds.into_iter().filter_map(|(id, route)| {
        Itinerary::by(&live.stage, live.stage.snap(live.get::<SpawnRecord>(id)?.body_spec.feet)?, route, 1.0)
    });
    let friends = live.ids().filter(|&id| live.cast.team(id) == team).filter_map(|id| live.get::<Soldier>(id));
    let briefed = friends.take(1).flat_map(|soldier| &soldier.brief().foes).filter(|foe| foe.id.is_some());
    briefed.filter_map(|foe| foe.itinerary.clone()).chain(planned).collect()
}

fn find_routes(live: Res<Live>, mut chart: ResMut<Chart>) {
    let (Some(history), team) = (live.history(), live.cast.team(live.followed)) else { return };
    let scenario = Arc::downgrade(&history.scenario);
    if !chart.routes.0.ptr_eq(&scenario) || chart.routes.1 != Some(team) {
        chart.routes = (scenario, Some(team), known_routes(&live, &history.scenario, team));
    }
}

impl Chart {
    /// Higher ground is lighter, so that a level with ledges can be read.
    pub fn of(stage: &Stage, context: &egui::Context) -> Self {
        let nav = &stage.nav;
        let ground = nav.ground().map(|id| nav.area(id).bounds()).fold(Bounds::EMPTY, Bounds::union);
        let corners = [ground.min.truncate() - 2.0, ground.max.truncate() + 2.0];
        let mut raster = Raster::over(corners, 0.08, 1536, (f32::MAX, SOLID));
        for id in nav.ground() {
            let [open, indoors] = [Color32::from_rgb(78, 90, 104), Color32::from_rgb(150, 134, 104)];
            let colour = if stage.buildings().indoors(id).is_some() { indoors } else { open };
            let shade =
                |z: f32| colour.lerp_to_gamma(Color32::WHITE, ((z - ground.min.z as f32) / 40.0).clamp(0.0, 0.3));
            raster.fill(nav.area(id).corners(), |texel, z| *texel = if z < texel.0 { (z, shade(z)) } else { *texel });
        }
        let (span_m, Raster { origin, texel_m, side, texels }) = (raster.span_m(), raster);
        let (heights, colours) = texels.into_iter().unzip();
        let texture = context.load_texture("chart", ColorImage::new([side; 2], colours), egui::TextureOptions::LINEAR);
        let floors = Some(Raster { origin, texel_m, side, texels: heights });
        Self { texture: Some(texture), floors, origin, span_m, routes: default() }
    }

    /// The lowest floor at a place, if there is one.
    pub fn floor(&self, place: DVec2) -> Option<DVec3> {
        let floors = self.floors.as_ref()?;
        let texel = ((place - floors.origin) / floors.texel_m).floor().as_ivec2();
        let [column, row] = [texel.x, texel.y].map(|it| usize::try_from(it).ok().filter(|&it| it < floors.side));
        Some(floors.texels[row? * floors.side + column?]).filter(|&z| z < f32::MAX).map(|z| place.extend(z.into()))
    }

    /// Draws the plan about a place, with `span_m` across the rectangle's shorter side.
    pub fn view(&self, painter: &Painter, rect: Rect, middle: DVec2, span_m: f64) -> MapView {
        let points_per_m = rect.size().min_elem() / span_m.max(1.0) as f32;
        let view = MapView { painter: painter.with_clip_rect(rect), middle: (rect.center(), middle), points_per_m };
        view.painter.rect_filled(rect, 0.0, SOLID);
        if let Some(texture) = &self.texture {
            let [low, high] = [self.origin, self.origin + self.span_m].map(|corner| view.at(corner.extend(0.0)));
            let upright = Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0));
            view.painter.image(texture.id(), Rect::from_two_pos(low, high), upright, Color32::WHITE);
        }
        view
    }

    /// The same for as much as holds these points, or for the whole level if there is none.
    pub fn view_of(&self, painter: &Painter, rect: Rect, points: impl IntoIterator<Item = DVec3>) -> MapView {
        let bounds = Bounds::around(points);
        let span_m = bounds.size().truncate().max_element() + 30.0;
        match (0.0..self.span_m).contains(&span_m) {
            true => self.view(painter, rect, bounds.centre().truncate(), span_m),
            false => self.view(painter, rect, self.origin + self.span_m / 2.0, self.span_m),
        }
    }

    pub fn draw_routes(&self, view: &MapView) {
        for itinerary in &self.routes.2 {
            let points: Vec<Pos2> = itinerary.points().iter().map(|&point| view.at(point)).collect();
            view.painter.extend(Shape::dashed_line(&points, Stroke::new(2.0, theme::BAD), 7.0, 5.0));
        }
    }

    pub fn has_routes(&self) -> bool {
        !self.routes.2.is_empty()
    }
}

/// A body's place and the way that it faces.
pub fn arrow(painter: &Painter, at: Pos2, ahead: egui::Vec2, colour: Color32) {
    let corners = [ahead * 8.0, -ahead * 5.0 + ahead.rot90() * 5.5, -ahead * 5.0 - ahead.rot90() * 5.5];
    painter.add(Shape::convex_polygon(corners.map(|corner| at + corner).into(), colour, Stroke::new(1.0, theme::INK)));
}

impl MapView {
    pub fn at(&self, point: DVec3) -> Pos2 {
        let offset_m = (point.truncate() - self.middle.1).as_vec2();
        self.middle.0 + vec2(offset_m.x, -offset_m.y) * self.points_per_m
    }

    pub fn place(&self, at: Pos2) -> DVec2 {
        let offset_m = (at - self.middle.0) / self.points_per_m;
        self.middle.1 + DVec2::new(offset_m.x.into(), (-offset_m.y).into())
    }

    /// Dims the plan, for what is drawn faintly over it.
    pub fn dimmed(self) -> Self {
        self.painter.rect_filled(self.painter.clip_rect(), 0.0, Color32::from_black_alpha(140));
        self
    }

    pub fn line(&self, points: impl IntoIterator<Item = DVec3>, width: f32, colour: Color32) {
        self.painter.line(points.into_iter().map(|point| self.at(point)).collect(), Stroke::new(width, colour));
    }

    pub fn numbered(&self, point: DVec3, number: usize, colour: Color32) {
        self.painter.circle(self.at(point), 10.0, colour, Stroke::new(2.0, theme::INK));
        self.painter.text(self.at(point), Align2::CENTER_CENTER, number, egui::FontId::proportional(14.0), theme::INK);
    }

    /// Where somebody died.
    pub fn cross(&self, point: DVec3, colour: Color32) {
        for (stroke, way) in
            [Stroke::new(4.5, theme::INK), Stroke::new(2.0, colour)].into_iter().flat_map(|it| [(it, 4.5), (it, -4.5)])
        {
            self.painter.line_segment([self.at(point) - vec2(4.5, way), self.at(point) + vec2(4.5, way)], stroke);
        }
    }

    pub fn body(&self, live: &Live, id: BodyId, colour: Color32) {
        if let Some(pose) = live.pose(id) {
            let size = if id == live.followed { 1.3 } else { 0.85 };
            arrow(&self.painter, self.at(pose.feet), size * egui::Vec2::angled(-pose.aim.yaw_rad as f32), colour);
        }
    }
}
