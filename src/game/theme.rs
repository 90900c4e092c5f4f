//! The colours and small parts that all screens share.

use bevy_egui::egui::{
    self, Align2, Color32, Context, CornerRadius, FontId, Painter, Pos2, Rect, RichText, Stroke, Ui, vec2,
};

use super::render::{Rgb, team_colour};
use crate::world::Team;

pub const INK: Color32 = Color32::from_rgb(17, 21, 28);
pub const PANEL: Color32 = Color32::from_rgb(21, 26, 34);
pub const GLASS: Color32 = Color32::from_rgba_premultiplied(12, 15, 20, 232);
pub const PAPER: Color32 = Color32::from_rgb(240, 238, 232);
pub const MUTED: Color32 = Color32::from_rgb(160, 168, 180);
pub const ACCENT: Color32 = Color32::from_rgb(255, 204, 84);
pub const GOOD: Color32 = Color32::from_rgb(110, 214, 170);
pub const BAD: Color32 = Color32::from_rgb(255, 104, 92);

pub fn rgb([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// Light enough to be read on a dark ground.
pub fn of_team(team: Team) -> Color32 {
    rgb(team_colour(team)).lerp_to_gamma(Color32::WHITE, 0.25)
}

pub fn clock(time_s: f64) -> String {
    format!("{}:{:02}", time_s as u64 / 60, time_s as u64 % 60)
}

/// Text with a shadow, which can be read over any scene.
pub fn write(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32, colour: Color32) -> Rect {
    // A glyph reaches the screen a frame after its first use, so a changing number would lose digits.
    // Each is drawn at four offsets within a pixel, which the repeats cover.
    _ = painter.layout_no_wrap("0123456789 ".repeat(12), FontId::proportional(size), Color32::WHITE);
    let shadow = Color32::from_black_alpha((0.8 * f32::from(colour.a())) as u8);
    painter.text(at + vec2(1.0, 1.0), anchor, text, FontId::proportional(size), shadow);
    painter.text(at, anchor, text, FontId::proportional(size), colour)
}

/// Text on a dark plate.
pub fn plate(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32, colour: Color32) -> Rect {
    let galley = painter.layout_no_wrap(text.to_owned(), FontId::proportional(size), colour);
    let rect = anchor.anchor_size(at, galley.size() + vec2(size, size * 0.4));
    painter.rect_filled(rect, 4.0, GLASS);
    painter.galley(rect.center() - galley.size() / 2.0, galley, colour);
    rect
}

pub fn bar(painter: &Painter, rect: Rect, share: f32, colour: Color32) {
    painter.rect_filled(rect, 2.0, Color32::from_rgb(52, 60, 72));
    painter.rect_filled(rect.with_max_x(rect.min.x + rect.width() * share.clamp(0.0, 1.0)), 2.0, colour);
}

pub fn diamond(painter: &Painter, at: Pos2, radius: f32, colour: Color32) {
    let corners = [vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0), vec2(0.0, -1.0)].map(|way| at + way * radius);
    painter.add(egui::Shape::convex_polygon(corners.into(), colour, Stroke::new(1.0, INK)));
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text.to_uppercase()).size(11.5).color(ACCENT).extra_letter_spacing(1.5));
}

/// A colour and its meaning.
pub fn key(ui: &mut Ui, colour: Color32, meaning: &str) {
    let mut job = egui::text::LayoutJob::default();
    for (text, colour) in [("■\u{a0}", colour), (&meaning.replace(' ', "\u{a0}"), MUTED)] {
        job.append(text, 0.0, egui::TextFormat::simple(FontId::proportional(12.0), colour));
    }
    ui.add(egui::Label::new(job).wrap_mode(egui::TextWrapMode::Extend));
}

/// The one button that a screen leads to.
pub fn main_button(ui: &mut Ui, text: &str, width: f32) -> bool {
    ui.add_sized([width, 40.0], egui::Button::new(RichText::new(text).size(19.0).color(INK)).fill(ACCENT)).clicked()
}

pub fn button(ui: &mut Ui, text: &str, width: f32) -> bool {
    ui.add_sized([width, 32.0], egui::Button::new(RichText::new(text).size(15.0))).clicked()
}

pub fn frame(margin: f32) -> egui::Frame {
    egui::Frame::new().fill(PANEL).inner_margin(margin).corner_radius(6.0)
}

pub fn dress(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        (style.animation_time, style.interaction.selectable_labels) = (0.0, false);
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.weak_text_color) = (PANEL, INK, Some(MUTED));
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (Color32::from_rgb(92, 76, 34), ACCENT);
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = PAPER;
        for (widget, grey) in [(&mut widgets.inactive, 44), (&mut widgets.hovered, 66), (&mut widgets.active, 84)] {
            let fill = Color32::from_rgb(grey - 6, grey + 2, grey + 14);
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, PAPER);
            widget.corner_radius = CornerRadius::same(4);
        }
    });
}

/// For a screen that is made of panels.
pub fn whole_window(context: &Context, name: &str) -> Ui {
    let builder = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
    Ui::new(context.clone(), egui::Id::new(name), builder)
}

/// A label over a bar.
pub fn gauge(ui: &mut Ui, label: &str, value: &str, share: f32, colour: Color32) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), egui::Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, format!("{label} {value}")));
    bar(ui.painter(), rect, share, colour.gamma_multiply(0.45));
    for (text, anchor) in [(label, egui::Align2::LEFT_CENTER), (value, egui::Align2::RIGHT_CENTER)] {
        write(ui.painter(), anchor.pos_in_rect(&rect.shrink2(vec2(5.0, 0.0))), anchor, text, 12.0, PAPER);
    }
}

/// The nearest point that is `margin` inside `rect`, or midway across a side that is too short for its margins,
/// where `Rect::clamp` would panic.
pub fn kept_inside(rect: Rect, margin: egui::Vec2, point: Pos2) -> Pos2 {
    point.max((rect.min + margin).min(rect.center())).min((rect.max - margin).max(rect.center()))
}

#[cfg(test)]
mod tests {
    use super::egui::{Pos2, Rect, pos2, vec2};

    #[test]
    fn a_marker_stays_inside_a_window_that_is_smaller_than_its_margins() {
        let window = Rect::from_min_size(Pos2::ZERO, vec2(320.0, 200.0));
        assert_eq!(super::kept_inside(window, vec2(40.0, 150.0), pos2(900.0, -50.0)), pos2(280.0, 100.0));
    }
}
