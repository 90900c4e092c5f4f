//! The list of the player's squad: who they are, how they fare, and what they are doing.

use bevy_egui::egui::{Align2, Painter, Pos2, Rect, vec2};

use super::orders::{Orders, squad};
use crate::ai::Soldier;
use crate::ai::squad::{Directive, Element};
use crate::game::settings::{Action, Settings};
use crate::game::theme::{self, ACCENT, BAD, GLASS, MUTED, PAPER, write};
use crate::game::{Live, wording};
use crate::world::{Body, SpawnRecord};

const ROW: f32 = 19.0;
const MAX_ROWS: usize = 9;

fn doing(soldier: &Soldier, body: &Body) -> String {
    let order = match (soldier.directive(), soldier.queued().next()) {
        _ if !body.is_alive() => return "dead".to_owned(),
        _ if body.has_surrendered => return "surrendered".to_owned(),
        _ if body.condition.bleeding_per_s > 0.0 => return "bleeding".to_owned(),
        (Directive::Hold, Some((Some(code), _))) => return format!("waits for {}", code.name()),
        (Directive::Follow(_), _) => soldier.formation().name(),
        (directive, _) => directive.name(),
    };
    let tactic = soldier.tactic().filter(|&tactic| tactic != "march" && tactic != order);
    let detail = if soldier.holds_fire() { Some("no fire") } else { tactic };
    detail.map_or(order.to_owned(), |detail| format!("{order} · {detail}"))
}

/// From a corner up. Those who would get an order are bright, and the dead keep their rows.
pub fn draw(painter: &Painter, corner: Pos2, width: f32, live: &Live, orders: &Orders, settings: &Settings) {
    let Some(own) = live.get::<Soldier>(live.followed).map(Soldier::squad) else { return };
    let is_held = |id| live.get::<SpawnRecord>(id).is_some_and(|record| record.is_captive);
    let others = live.ids().filter(|&id| id != live.followed && !is_held(id));
    let others = others
        .filter_map(|id| Some((id, live.get::<Soldier>(id).filter(|it| it.squad() == own)?, live.get::<Body>(id)?)));
    let others: Vec<_> = others.filter(|(.., body)| !body.is_absent).take(MAX_ROWS).collect();
    if others.is_empty() {
        return;
    }
    let rect = Rect::from_min_max(corner - vec2(0.0, 28.0 + ROW * others.len() as f32), corner + vec2(width, 0.0));
    let painter = &painter.with_clip_rect(rect);
    painter.rect_filled(rect, 5.0, GLASS);
    let heading =
        format!("ORDERS TO {}  [{}]", wording::addressee(orders.whom).to_uppercase(), settings.key_name(Action::Whom));
    write(painter, rect.min + vec2(10.0, 6.0), Align2::LEFT_TOP, &heading, 11.0, ACCENT);
    for (row, (id, soldier, body)) in others.into_iter().enumerate() {
        let left = rect.min + vec2(10.0, 32.0 + ROW * row as f32);
        let pair = squad(live).filter(|_| body.is_in_play()).map(|squad| squad.element(id));
        let colour = match pair {
            None => BAD.gamma_multiply(0.8),
            Some(pair) if [Element::All, pair].contains(&orders.whom) => PAPER,
            Some(_) => MUTED.gamma_multiply(0.7),
        };
        let texts = [
            (0.0, pair.map_or("", |pair| &wording::addressee(pair)[..1]).to_owned()),
            (15.0, wording::call_sign(live, id)),
            (112.0, doing(soldier, body)),
        ];
        texts
            .into_iter()
            .for_each(|(x, text)| _ = write(painter, left + vec2(x, 0.0), Align2::LEFT_CENTER, &text, 13.0, colour));
        let health = body.condition.health as f32 / 100.0;
        let bar = Rect::from_min_size(left + vec2(68.0, -2.0), vec2(36.0, 5.0));
        theme::bar(painter, bar, health, if health < 0.35 { BAD } else { colour });
    }
}
