//! The level's ground plan as a picture, and the small map of what the player knows.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, ColorImage, Painter, Pos2, Shape, Stroke, TextureHandle, pos2, vec2};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use glam::{DVec2, DVec3};

use super::objectives::waypoints;
use super::orders::known_enemies;
use crate::game::live::is_new_level;
use crate::game::render::Raster;
use crate::game::{Layer, Live, theme};
use crate::planning::Stage;

pub const RADIUS: f32 = 84.0;
const REACH_M: f64 = 45.0;
const SOLID: Color32 = Color32::from_rgb(20, 25, 33);

/// The plan, with the square of the level that it covers.
#[derive(Resource, Default)]
pub struct Chart {
    texture: Option<TextureHandle>,
    origin: DVec2,
    span_m: f64,
}

/// Each place's lowest floor.
fn floors(stage: &Stage) -> Raster<(f32, Color32)> {
    let nav = &stage.nav;
    let ground = nav
        .ground()
        .map(|id| nav.area(id).bounds())
        .fold(defilade_nav::collision::Bounds::EMPTY, |all, it| all.union(it));
    let mut raster =
        Raster::over([ground.min.truncate() - 2.0, ground.max.truncate() + 2.0], 0.12, 1024, (f32::MAX, SOLID));
    for id in nav.ground() {
        let [open, indoors] = [Color32::from_rgb(92, 104, 118), Color32::from_rgb(176, 158, 124)];
        let colour = if stage.buildings().indoors(id).is_some() { indoors } else { open };
        raster.fill(nav.area(id).corners(), |texel, z| *texel = if z < texel.0 { (z, colour) } else { *texel });
    }
    raster
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Chart>()
        .add_systems(EguiPrimaryContextPass, draw_chart.in_set(Layer::Scene).run_if(is_new_level));
}

fn draw_chart(mut contexts: EguiContexts, live: Res<Live>, mut chart: ResMut<Chart>) -> Result {
    let raster = floors(&live.stage);
    let image = ColorImage::new([raster.side; 2], raster.texels.iter().map(|texel| texel.1).collect());
    let texture = Some(contexts.ctx_mut()?.load_texture("chart", image, egui::TextureOptions::LINEAR));
    *chart = Chart { texture, origin: raster.origin, span_m: raster.span_m() };
    Ok(())
}

/// A body's place and the way that it faces.
fn arrow(painter: &Painter, at: Pos2, ahead: egui::Vec2, colour: Color32) {
    let corners = [ahead * 8.0, -ahead * 5.0 + ahead.rot90() * 5.5, -ahead * 5.0 - ahead.rot90() * 5.5];
    painter.add(Shape::convex_polygon(corners.map(|corner| at + corner).into(), colour, Stroke::new(1.0, theme::INK)));
}

impl Chart {
    fn share(&self, point: DVec2) -> Pos2 {
        let share = ((point - self.origin) / self.span_m).as_vec2();
        pos2(share.x, share.y)
    }

    /// The whole level with north up, the player, and a numbered mark at each point.
    pub fn draw_whole(&self, painter: &Painter, rect: egui::Rect, live: &Live, marks: &[Option<DVec3>]) {
        let Some(texture) = &self.texture else { return };
        painter.image(texture.id(), rect, egui::Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0)), Color32::WHITE);
        let at = |point: DVec3| {
            rect.left_bottom() + self.share(point.truncate()).to_vec2() * vec2(rect.width(), -rect.height())
        };
        for (number, mark) in (1..).zip(marks).filter_map(|(number, mark)| Some((number, at((*mark)?)))) {
            painter.circle(mark, 11.0, theme::ACCENT, Stroke::new(2.0, theme::INK));
            painter.text(
                mark,
                egui::Align2::CENTER_CENTER,
                format!("{number}"),
                egui::FontId::proportional(15.0),
                theme::INK,
            );
        }
        if let Some(pose) = live.pose(live.followed) {
            arrow(
                painter,
                at(pose.feet),
                1.4 * egui::Vec2::angled(-pose.aim.yaw_rad as f32),
                theme::of_team(live.cast.team(live.followed)),
            );
        }
    }

    /// It turns with the player. Friends are dots and enemies diamonds, so that they differ without their colours.
    pub fn draw_around(&self, painter: &Painter, centre: Pos2, live: &Live, yaw_rad: f64) {
        const SIDES: u32 = 40;
        let Some((texture, own)) = self.texture.as_ref().zip(live.pose(live.followed)) else { return };
        let (ahead, mut mesh) = (DVec2::from_angle(yaw_rad), egui::Mesh::with_texture(texture.id()));
        let at = |point: DVec3| {
            let offset = ((point - own.feet).truncate() / REACH_M).clamp_length_max(0.97);
            centre + vec2(-ahead.perp_dot(offset) as f32, -ahead.dot(offset) as f32) * RADIUS
        };
        for side in 0..SIDES {
            let way = DVec2::from_angle(std::f64::consts::TAU * f64::from(side) / f64::from(SIDES));
            let rim = own.feet + way.extend(0.0) * REACH_M * 0.97;
            mesh.vertices.push(egui::epaint::Vertex {
                pos: at(rim),
                uv: self.share(rim.truncate()),
                color: Color32::from_white_alpha(235),
            });
            mesh.add_triangle(0, side, (side + 1) % SIDES);
        }
        painter.add(mesh);
        painter.circle_stroke(centre, RADIUS - 1.0, Stroke::new(4.0, theme::INK));
        theme::write(painter, at(own.feet + DVec3::Y * 1e4), egui::Align2::CENTER_CENTER, "N", 14.0, theme::PAPER);
        let team = live.cast.team(live.followed);
        for (_, _, friend) in
            live.fighters().filter(|(id, own, pose)| *own == team && *id != live.followed && !pose.has_surrendered)
        {
            painter.circle(at(friend.feet), 3.5, theme::of_team(team), Stroke::new(1.0, theme::INK));
        }
        for (feet, is_fresh) in known_enemies(live) {
            theme::diamond(painter, at(feet), 5.0, theme::BAD.gamma_multiply(if is_fresh { 1.0 } else { 0.5 }));
        }
        waypoints(live)
            .into_iter()
            .for_each(|point| _ = painter.circle_stroke(at(point), 5.5, Stroke::new(2.5, theme::ACCENT)));
        arrow(painter, centre, vec2(0.0, -1.0), theme::PAPER);
    }
}
