//! A plan of the world drawn only from a Quagent's rays: where they passed, where they ended, and where it stood.

use glam::{DVec2, DVec3};

use crate::control::quagent::{Sighting, UNITS_PER_M, WALL};
use crate::planning::Stage;

const SIDE_PX: u32 = 720;
/// Later ones are drawn over earlier ones.
const COLOURS: [[u8; 3]; 5] = [[150, 156, 164], [250, 248, 240], [20, 22, 28], [0, 114, 178], [230, 120, 0]];

#[derive(Clone, Copy)]
enum Ink {
    Open = 1,
    Wall,
    Trail,
    Item,
}

pub struct RayMap {
    corner_units: DVec2,
    px_a_unit: f64,
    pixels: Vec<u8>,
    last_stop: Option<DVec2>,
}

impl RayMap {
    /// The level gives only the size of the sheet.
    pub fn blank(stage: &Stage) -> Self {
        let bounds = stage.level.space.bounds();
        let side_m = bounds.size().truncate().max_element() * 1.02;
        Self {
            corner_units: (bounds.centre().truncate() - side_m / 2.0) * UNITS_PER_M,
            px_a_unit: f64::from(SIDE_PX) / (side_m * UNITS_PER_M),
            pixels: vec![0; (SIDE_PX * SIDE_PX) as usize],
            last_stop: None,
        }
    }

    fn dot(&mut self, px: DVec2, ink: Ink) {
        if px.min_element() >= 0.0 && px.max_element() < f64::from(SIDE_PX) {
            let pixel = &mut self.pixels[((SIDE_PX - 1 - px.y as u32) * SIDE_PX + px.x as u32) as usize];
            *pixel = (*pixel).max(ink as u8);
        }
    }

    fn line(&mut self, from_px: DVec2, to_px: DVec2, ink: Ink) {
        let steps = (to_px - from_px).abs().max_element().ceil();
        (0..steps as u32).for_each(|step| self.dot(from_px.lerp(to_px, f64::from(step) / steps), ink));
    }

    pub fn add(&mut self, position: DVec3, rays: &[Sighting]) {
        let here_px = (position.truncate() - self.corner_units) * self.px_a_unit;
        for Sighting { name, offset, is_item } in rays {
            let end_px = here_px + offset.truncate() * self.px_a_unit;
            self.line(here_px, end_px, Ink::Open);
            for corner in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].into_iter().filter(|_| *is_item || name == WALL)
            {
                self.dot(end_px + corner - 0.5, if *is_item { Ink::Item } else { Ink::Wall });
            }
        }
        self.last_stop.replace(here_px).into_iter().for_each(|last_px| self.line(last_px, here_px, Ink::Trail));
    }

    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        defilade_formats::trenchbroom::png(SIDE_PX, |x, y| {
            COLOURS[usize::from(self.pixels[(y * SIDE_PX + x) as usize])]
        })
    }
}
