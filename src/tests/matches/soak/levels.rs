//! The levels of the soak, each drawn from a seed.

use std::sync::Arc;

use defilade_formats::town::{self, Style};
use defilade_nav::random;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::super::chaos::pick;
use crate::planning::stage::bake;
use crate::planning::{MapSource, Stage};
use crate::testing::{Sketch, block, entity};

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Town,
    /// A town's export as triangles.
    Mesh,
    /// A town that is saved with its navmesh and tables, and opened again.
    Bake,
    /// A canal, a wall with breakables and a door, and a deck with a lift and a ladder.
    Dock,
}

impl Kind {
    pub fn of(seed: u64) -> Self {
        [Self::Town, Self::Mesh, Self::Bake, Self::Dock][seed as usize % 4]
    }

    /// The map, and about how wide it is.
    pub fn draw(self, seed: u64) -> (MapSource, f64) {
        let mut rng = random::stream(seed, "soak city", [0, 0]);
        let (style, size_m) =
            (pick(&mut rng, &[Style::Market, Style::Metro, Style::Oldtown]), rng.random_range(40.0..70.0));
        let town = || MapSource::from_bytes("city.map", town::generate(style, size_m, seed).into_bytes());
        let map = match self {
            Self::Town => town(),
            Self::Mesh => {
                MapSource::from_bytes("city.obj", defilade_formats::obj::obj(&load(&town()).level).into_bytes())
            }
            Self::Bake => bake::open("city.nav", load(&town()).to_bake(&town()).unwrap()).unwrap(),
            Self::Dock => return (MapSource::from_bytes("dock.map", dock(&mut rng).text().into_bytes()), DOCK_M),
        };
        (map, size_m)
    }
}

pub fn load(map: &MapSource) -> Arc<Stage> {
    Arc::new(Stage::load(map).unwrap())
}

const DOCK_M: f64 = 32.0;

/// From west to east: a bank, the canal, another bank, the wall, a yard and the deck.
fn dock(rng: &mut ChaCha8Rng) -> Sketch {
    let mut draw = |least: f64, most: f64| rng.random_range(least..most);
    let (west, east, depth, bank) = (draw(4.0, 7.0), draw(10.0, 14.0), draw(1.0, 6.0), draw(0.1, 0.8));
    let (wall, boards, door, deck_z) = (draw(17.0, 20.0), draw(2.0, 12.0), draw(17.0, 28.0), draw(2.5, 5.0));
    let (bridge, lift, ladder, far) = (draw(2.0, 28.0), draw(2.0, 12.0), draw(18.0, 29.0), DOCK_M + 1.0);
    let in_wall = |from: f64, width: f64| block([wall, from, 0.0], [wall + 0.2, from + width, 2.2], "wood");
    Sketch::default()
        .with([-1.0, -1.0, -8.0], [0.0, far, 9.0])
        .with([DOCK_M, -1.0, -8.0], [far, far, 9.0])
        .with([0.0, -1.0, -8.0], [DOCK_M, 0.0, 9.0])
        .with([0.0, DOCK_M, -8.0], [DOCK_M, far, 9.0])
        .with([0.0, 0.0, -8.0], [west, DOCK_M, 0.0])
        .with([west, 0.0, -8.0], [east, DOCK_M, -depth - bank])
        .with([east, 0.0, -8.0], [DOCK_M, DOCK_M, 0.0])
        .with_brush(block([west, 0.0, -depth - bank], [east, DOCK_M, -bank], "*water"))
        .with_brush(block([west, 0.4, -depth - bank], [west + 0.1, 1.2, 0.0], "ladder"))
        .with([west, bridge, -0.1], [east, bridge + 2.0, 0.0])
        .with([wall, 0.0, 0.0], [wall + 0.2, boards, 2.2])
        .with([wall, boards + 2.0, 0.0], [wall + 0.2, door, 2.2])
        .with([wall, door + 1.4, 0.0], [wall + 0.2, DOCK_M, 2.2])
        .with([wall, 0.0, 2.2], [wall + 0.2, DOCK_M, 9.0])
        .with_entity(entity("func_breakable", &[("health", "100")], &in_wall(boards, 2.0)))
        .with_entity(entity("func_door", &[("angle", "90")], &in_wall(door, 1.4)))
        .with([27.0, 0.0, 0.0], [DOCK_M, DOCK_M, deck_z])
        .with_entity(entity("func_plat", &[], &block([25.0, lift, 0.0], [27.0, lift + 2.0, deck_z], "metal")))
        .with_brush(block([26.9, ladder, 0.0], [27.0, ladder + 0.8, deck_z], "ladder"))
        .placing("info_player_start", glam::DVec3::new(1.0, 1.0, 0.75))
}
