//! The middle of the view: the crosshair, the scope, wounds and where they came from, and smoke.

use bevy_egui::egui::{self, Color32, Painter, Rect, Shape, Stroke, vec2};
use glam::DVec3;

use super::Controls;
use crate::game::lens::Lens;
use crate::game::render::WeaponKind;
use crate::game::{Live, theme};
use crate::replay::recording::Mark;
use crate::world::Percepts;

const HURT_S: f32 = 1.6;
const HIT_S: f32 = 0.3;

/// A ring from one radius out to another, between two colours.
fn ring(painter: &Painter, screen: Rect, [(inner, inside), (outer, outside)]: [(egui::Vec2, Color32); 2]) {
    const SIDES: u32 = 64;
    let mut mesh = egui::Mesh::default();
    for side in 0..SIDES {
        let (way, next) = (egui::Vec2::angled(std::f32::consts::TAU * side as f32 / SIDES as f32), (side + 1) % SIDES);
        mesh.colored_vertex(screen.center() + way * inner, inside);
        mesh.colored_vertex(screen.center() + way * outer, outside);
        mesh.add_triangle(2 * side, 2 * side + 1, 2 * next + 1);
        mesh.add_triangle(2 * side, 2 * next + 1, 2 * next);
    }
    painter.add(mesh);
}

fn draw_veils(painter: &Painter, screen: Rect, live: &Live, lens: &Lens) {
    // From within, a cloud's own surface cannot be seen.
    let eye = lens.transform.translation.as_dvec3();
    let depth_m =
        live.scene.clouds.iter().map(|(centre, radius_m)| radius_m - centre.distance(eye)).fold(0.0, f64::max);
    if depth_m > 0.0 {
        painter.rect_filled(screen, 0.0, Color32::from_gray(208).gamma_multiply(0.98 * depth_m.min(1.0) as f32));
    }
    let hurt = live.get::<Percepts>(live.followed).and_then(|percepts| percepts.hurt);
    let (health, fresh) = (
        live.pose(live.followed).map_or(0, |pose| pose.health),
        hurt.map_or(0.0, |it| 1.0 - live.age_s(it.tick) / HURT_S),
    );
    let suppression = live.body().map_or(0.0, |body| body.condition.suppression as f32);
    let stun = live.body().map_or(0.0, |body| body.condition.stun as f32);
    if stun > 0.0 {
        painter.rect_filled(screen, 0.0, Color32::WHITE.gamma_multiply((2.5 * stun).min(1.0)));
    }
    for (colour, strength) in [
        (Color32::BLACK, 0.8 * suppression),
        (Color32::from_rgb(150, 10, 10), fresh.max(1.0 - f32::from(health) / 40.0)),
    ] {
        if strength > 0.02 {
            ring(
                painter,
                screen,
                [
                    (screen.size() * 0.36, Color32::TRANSPARENT),
                    (screen.size() * 0.72, colour.gamma_multiply(strength.min(1.0))),
                ],
            );
        }
    }
    if let Some(hurt) = hurt.filter(|_| fresh > 0.0) {
        let ahead = lens.transform.right().truncate().perp().as_dvec2();
        let angle_rad = -ahead.angle_to(hurt.from.truncate()) as f32 - std::f32::consts::FRAC_PI_2;
        let arc = (-6..=6).map(|step| screen.center() + egui::Vec2::angled(angle_rad + 0.05 * step as f32) * 120.0);
        painter.add(Shape::line(arc.collect(), Stroke::new(7.0, theme::BAD.gamma_multiply(fresh))));
    }
}

pub fn draw(painter: &Painter, screen: Rect, live: &Live, lens: &Lens, controls: &Controls) {
    draw_veils(painter, screen, live, lens);
    let (centre, Some(pose)) = (screen.center(), live.pose(live.followed).filter(|pose| pose.health > 0)) else {
        return;
    };
    let arms = [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)];
    let weapon = pose.weapon.and_then(|index| live.cast.weapons.get(index)).map(|name| WeaponKind::named(name));
    if weapon == Some(WeaponKind::Sniper) && controls.sighted >= 0.9 {
        let radius = 0.46 * screen.height();
        ring(
            painter,
            screen,
            [radius, screen.size().length()].map(|radius| (egui::Vec2::splat(radius), Color32::BLACK)),
        );
        for (from, width) in [(0.0, 1.0), (0.45, 4.0)] {
            arms.iter().for_each(|&arm| {
                _ = painter
                    .line_segment([from, 1.0].map(|it| centre + arm * radius * it), Stroke::new(width, Color32::BLACK))
            });
        }
    } else if controls.sighted < 0.6 {
        let spread_rad = live.body().and_then(|body| Some(body.kit.held()?.weapon.spread_rad() * body.unsteadiness()));
        let gap = (spread_rad.unwrap_or(0.0) as f32 * screen.height() / lens.field_rad).max(3.0);
        for stroke in [Stroke::new(3.5, Color32::from_black_alpha(110)), Stroke::new(1.6, Color32::WHITE)] {
            arms.iter()
                .for_each(|&arm| _ = painter.line_segment([centre + arm * gap, centre + arm * (gap + 7.0)], stroke));
        }
    }
    let own_hit = live.recent_within(HIT_S.max(live.flash_s())).find_map(|(_, mark)| match *mark {
        Mark::Hit { by, target, .. } if by == live.followed => live.pose(target),
        _ => None,
    });
    for way in [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0)] {
        let colour = own_hit.map(|target| if target.health == 0 { theme::BAD } else { Color32::WHITE });
        colour.inspect(|&colour| {
            _ = painter.line_segment([centre + way * 9.0, centre + way * 16.0], Stroke::new(2.5, colour))
        });
    }
}

/// A small mark over each friend's head, so that nobody fires on one.
pub fn mark_friends(painter: &Painter, live: &Live, lens: &Lens) {
    let team = live.cast.team(live.followed);
    for (_, _, pose) in
        live.fighters().filter(|(id, own, pose)| *own == team && *id != live.followed && !pose.has_surrendered)
    {
        if let Some(at) = lens.project((pose.feet + DVec3::Z * (pose.height_m + 0.25)).as_vec3()) {
            let corners = vec![at, at + vec2(-5.0, -7.0), at + vec2(5.0, -7.0)];
            painter.add(Shape::convex_polygon(corners, theme::of_team(team), Stroke::new(1.0, theme::GLASS)));
        }
    }
}
