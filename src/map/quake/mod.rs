//! Quake-family `.map` text: Quake, Valve 220, Quake 2 and Quake 3.

mod assemble;
mod cursor;
mod syntax;
#[cfg(test)]
mod tests;

use super::Level;
use crate::Result;

pub fn load(name: &str, text: &str, units_per_metre: Option<f64>) -> Result<Level> {
    assemble::level(name, &syntax::entities(name, text)?, units_per_metre)
}
