//! Classifies areas as indoors or outdoors, and assigns the indoor ones to buildings, storeys and rooms.

use glam::{DVec2, DVec3};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use serde::Serialize;

use super::{Action, AreaId, NavMesh};
use crate::collision::Mask;
use crate::level::{Level, Substance};

const HIGHEST_ROOF_M: f64 = 30.0;
const WIDEST_ROOM_M: f64 = 40.0;
/// A roofed point is indoors if it has a wall under the same roof in at least this many of eight directions.
const MIN_WALLS: usize = 6;
/// The minimum level floor area of a storey.
const MIN_STOREY_M2: f64 = 3.0;
/// The minimum height between one storey and the next.
const MIN_STOREY_M: f64 = 2.0;

/// Where indoors a place is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Indoors {
    /// Counts from 0. Rooms that are joined indoors are one building.
    pub building: u32,
    /// Counts from 0, the building's lowest floor. Stairs belong to the storey below them.
    pub storey: u32,
}

/// The building, storey and room of every area, inferred from the roofs and walls around it.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Buildings {
    areas: Vec<Option<Indoors>>,
    rooms: Vec<Option<u32>>,
    /// The number of buildings.
    pub buildings: u32,
}

fn is_indoors(feet: DVec3, level: &Level) -> bool {
    let first_solid = |from: DVec3, way: DVec3| {
        let hit = level
            .space
            .first_hit(from, from + way, Mask::BULLET)
            .filter(|hit| level.brush_infos[hit.brush].substance != Substance::Sky)?;
        Some(from + way * hit.enter)
    };
    let roof_over = |point: DVec3| first_solid(point, DVec3::Z * HIGHEST_ROOF_M);
    let Some(roof) = roof_over(feet + DVec3::Z * 0.5) else { return false };
    // Cast rays above the lintels where the room is high enough, so that windows and doorways count as walls.
    let lookout = feet.with_z((roof.z - 0.1).min(feet.z + 2.5));
    let is_walled = |turn: &u8| {
        let way = DVec2::from_angle(0.3 + f64::from(*turn) * std::f64::consts::FRAC_PI_4).extend(0.0) * WIDEST_ROOM_M;
        first_solid(lookout, way)
            .is_some_and(|wall| [0.5, 0.95].into_iter().all(|share| roof_over(lookout.lerp(wall, share)).is_some()))
    };
    // It stops once the answer is settled either way.
    let mut counts = [0; 2];
    for turn in 0..8 {
        counts[usize::from(is_walled(&turn))] += 1;
        if counts[0] > 8 - MIN_WALLS || counts[1] == MIN_WALLS {
            break;
        }
    }
    counts[1] == MIN_WALLS
}

/// The floor height of each storey of a building, given the height and size of each of its areas.
fn storey_heights(floors: &mut [(f64, f64)]) -> Vec<f64> {
    floors.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut heights: Vec<f64> = Vec::new();
    for level in floors.chunk_by(|a, b| b.0 - a.0 < 0.05) {
        if level.iter().map(|floor| floor.1).sum::<f64>() >= MIN_STOREY_M2
            && heights.last().is_none_or(|last| level[0].0 - last >= MIN_STOREY_M)
        {
            heights.push(level[0].0);
        }
    }
    heights
}

impl Buildings {
    /// Classifies every area by raycasts, and groups connected indoor areas into buildings.
    pub fn new(nav: &NavMesh, level: &Level) -> Self {
        let ids: Vec<AreaId> = nav.area_ids().collect();
        let inside: Vec<bool> = ids.par_iter().map(|&id| is_indoors(nav.area(id).centre(), level)).collect();
        let mut joined = UnionFind::<u32>::new(ids.len());
        for gateway in nav
            .graph()
            .edge_weights()
            .filter(|gateway| !matches!(gateway.action, Action::Teleport | Action::Pad | Action::Leap))
        {
            if inside[gateway.from.index()] && inside[gateway.to.index()] {
                joined.union(gateway.from.0, gateway.to.0);
            }
        }
        let mut members: Vec<(u32, AreaId)> =
            ids.iter().filter(|id| inside[id.index()]).map(|&id| (joined.find_mut(id.0), id)).collect();
        members.sort();
        let mut groups: Vec<&[(u32, AreaId)]> = members.chunk_by(|a, b| a.0 == b.0).collect();
        groups.sort_by_key(|group| (!group.iter().any(|&(_, id)| nav.is_ground(id)), group[0].1));
        let mut buildings = Self { areas: vec![None; ids.len()], rooms: Vec::new(), buildings: 0 };
        for group in groups {
            let height_and_size = |&(_, id): &(u32, AreaId)| (nav.area(id).centre().z, nav.area(id).outline.area_m2());
            let heights = storey_heights(&mut group.iter().map(height_and_size).collect::<Vec<_>>());
            // A recess with no real floor, such as a window sill, is not a building.
            if heights.is_empty() {
                continue;
            }
            for member in group {
                let storey = heights
                    .partition_point(|&height| height <= height_and_size(member).0 + 0.05)
                    .saturating_sub(1) as u32;
                buildings.areas[member.1.index()] = Some(Indoors { building: buildings.buildings, storey });
            }
            buildings.buildings += 1;
        }
        buildings.rooms = super::rooms::find(nav, &level.space, &buildings.areas);
        buildings
    }

    /// The number of an area's room, counted over the whole level. It is `None` outdoors, and on a ledge apart.
    #[inline]
    pub fn room(&self, area: AreaId) -> Option<u32> {
        self.rooms[area.index()]
    }

    /// The building and storey of an area, or `None` if it is outdoors.
    #[inline]
    pub fn indoors(&self, area: AreaId) -> Option<Indoors> {
        self.areas[area.index()]
    }
}
