//! The small map of what the player knows.

use bevy_egui::egui::{self, Color32, Painter, Pos2, Stroke, pos2, vec2};
use glam::{DVec2, DVec3};

use super::objectives::waypoints;
use super::orders::known_enemies;
use crate::game::chart::{Chart, arrow};
use crate::game::{Live, theme};

pub const RADIUS: f32 = 84.0;
const REACH_M: f64 = 45.0;

impl Chart {
    fn share(&self, point: DVec2) -> Pos2 {
        let share = ((point - self.origin) / self.span_m).as_vec2();
        pos2(share.x, share.y)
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
