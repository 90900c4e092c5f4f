//! The tactical graph: the ground in cells of about two metres, with links between neighbours and who sees whom.

mod rooms;
mod sight;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;

use defilade_nav::collision::{HalfPlane, Polygon};
use defilade_nav::mesh::{AreaId, Buildings, Gateway, NavMesh, Place};
use glam::{DVec2, DVec3, Vec3};
use petgraph::unionfind::UnionFind;
pub use rooms::{Doorway, Room};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
pub use sight::{CellSet, chest};

const CELL_M: f64 = 2.0;
/// A gateway is tried for links at intervals of this much.
const LINK_EVERY_M: f64 = 1.0;
const DIAGONALS: [DVec2; 4] =
    [DVec2::new(1.0, 1.0), DVec2::new(-1.0, -1.0), DVec2::new(1.0, -1.0), DVec2::new(-1.0, 1.0)];

/// A square of the grid, as its row and column.
type Square = [i32; 2];

fn square_of(point: DVec2) -> Square {
    let square = (point / CELL_M).floor().as_ivec2();
    [square.y, square.x]
}

/// The ground in one square that is connected within it, and in one room.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cell {
    pub place: Place,
    pub area_m2: f32,
    /// Its furthest points along the diagonals. One who sees all four sees nearly all of it.
    pub corners: [Vec3; 4],
    square: Square,
}

/// The part of one area that lies in one square.
struct Piece {
    area: AreaId,
    square: Square,
    outline: Polygon,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TacticalGraph {
    /// In order of their squares.
    cells: Vec<Cell>,
    /// Where each cell's links begin in `links`, and then where the last one's end.
    first_links: Vec<u32>,
    links: Vec<u32>,
    /// The cell of each piece, in order of area and square.
    pieces: Vec<((AreaId, Square), u32)>,
    rooms: Vec<Room>,
    #[serde(skip)]
    sight: Vec<OnceLock<Box<sight::SightRows>>>,
}

fn pieces_of(nav: &NavMesh, area: AreaId) -> impl Iterator<Item = Piece> {
    let outline = &nav.area(area).outline;
    let [low, high] = <[DVec2; 2]>::from(outline.extent()).map(square_of);
    let squares = (low[0]..=high[0]).flat_map(move |row| (low[1]..=high[1]).map(move |column| [row, column]));
    squares.filter_map(move |square| {
        let least = DVec2::new(square[1].into(), square[0].into()) * CELL_M;
        let sides: Vec<HalfPlane> = Polygon::rectangle(least, least + CELL_M).sides().collect();
        Some(Piece { area, square, outline: outline.within(&sides).filter(|part| part.area_m2() > 1e-6)? })
    })
}

/// The index of an area's piece in a square, or else of its nearest one. `items` are in order of `key`.
fn find<T>(items: &[T], key: impl Fn(&T) -> (AreaId, Square), area: AreaId, square: Square) -> Option<usize> {
    items.binary_search_by_key(&(area, square), &key).ok().or_else(|| {
        let own = items.partition_point(|it| key(it).0 < area)..items.partition_point(|it| key(it).0 <= area);
        own.min_by_key(|&index| {
            let [row, column] = key(&items[index]).1;
            row.abs_diff(square[0]) + column.abs_diff(square[1])
        })
    })
}

fn points_on(gateway: &Gateway) -> impl Iterator<Item = DVec2> {
    let count = (gateway.width_m() / LINK_EVERY_M).ceil().max(1.0);
    (0..count as u32).map(move |step| gateway.ends[0].lerp(gateway.ends[1], (f64::from(step) + 0.5) / count))
}

fn cell_of(nav: &NavMesh, pieces: &[&Piece]) -> Cell {
    let largest = pieces.iter().max_by_key(|piece| piece.outline.area_m2().to_bits()).unwrap_or(&pieces[0]);
    let vertices = || pieces.iter().flat_map(|piece| piece.outline.vertices().iter().map(|&point| (piece.area, point)));
    let place = nav.place(largest.area, largest.outline.centroid());
    let corner = |way: DVec2| {
        let furthest = vertices().max_by(|a, b| a.1.dot(way).total_cmp(&b.1.dot(way)));
        furthest.map_or(place, |(area, point)| nav.place(area, point)).feet.as_vec3()
    };
    let area_m2 = pieces.iter().map(|piece| piece.outline.area_m2()).sum::<f64>() as f32;
    Cell { place, area_m2, corners: DIAGONALS.map(corner), square: largest.square }
}

impl TacticalGraph {
    pub fn new(nav: &NavMesh, buildings: &Buildings) -> Self {
        let pieces: Vec<Piece> = nav.ground().flat_map(|area| pieces_of(nav, area)).collect();
        let key = |piece: &Piece| (piece.area, piece.square);
        let (mut merged, mut links) = (UnionFind::<usize>::new(pieces.len()), Vec::new());
        for (index, &Piece { area, square: [row, column], .. }) in pieces.iter().enumerate() {
            let beside = [[row + 1, column], [row, column + 1]].into_iter();
            for other in beside.filter_map(|square| pieces.binary_search_by_key(&(area, square), key).ok()) {
                links.extend([[index, other], [other, index]]);
            }
        }
        for (_, gateway) in nav.ground().flat_map(|area| nav.exits(area)) {
            let is_one_floor = gateway.is_open() && buildings.room(gateway.from) == buildings.room(gateway.to);
            for point in points_on(gateway) {
                let from = find(&pieces, key, gateway.from, square_of(point));
                let to = find(&pieces, key, gateway.to, square_of(gateway.arrival(point)));
                match from.zip(to) {
                    Some((from, to)) if is_one_floor && pieces[from].square == pieces[to].square => {
                        merged.union(from, to);
                    }
                    ends => links.extend(ends.map(<[usize; 2]>::from)),
                }
            }
        }

        let (labels, mut order) = (merged.into_labeling(), Vec::from_iter(0..pieces.len()));
        order.sort_by_key(|&index| (pieces[index].square, labels[index]));
        let (mut cells, mut numbers) = (Vec::new(), vec![0; pieces.len()]);
        for members in order.chunk_by(|&a, &b| labels[a] == labels[b]) {
            members.iter().for_each(|&index| numbers[index] = cells.len() as u32);
            cells.push(cell_of(nav, &members.iter().map(|&index| &pieces[index]).collect::<Vec<_>>()));
        }
        let links = links.into_iter().map(|ends| ends.map(|index| numbers[index]));
        let mut links: Vec<[u32; 2]> = links.filter(|[from, to]| from != to).collect();
        links.sort_unstable();
        links.dedup();
        Self {
            first_links: (0..=cells.len() as u32).map(|cell| links.partition_point(|it| it[0] < cell) as u32).collect(),
            links: links.into_iter().map(|[_, to]| to).collect(),
            pieces: pieces.iter().map(key).zip(numbers).collect(),
            rooms: rooms::find(nav, buildings, &cells),
            sight: Vec::new(),
            cells,
        }
        .with_no_sight()
    }

    /// With each row of its sight still to be worked out.
    pub(in crate::planning) fn with_no_sight(self) -> Self {
        Self { sight: self.cells.iter().map(|_| OnceLock::new()).collect(), ..self }
    }

    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub fn cell(&self, number: u32) -> &Cell {
        &self.cells[number as usize]
    }

    /// `None` for a room that cannot be reached.
    pub fn room(&self, number: u32) -> Option<&Room> {
        self.rooms.get(number as usize)
    }

    /// The cells that one step, jump or climb leads to.
    pub fn links(&self, number: u32) -> &[u32] {
        &self.links[self.first_links[number as usize] as usize..self.first_links[number as usize + 1] as usize]
    }

    /// `None` off the ground, as on a table.
    pub fn cell_at(&self, place: Place) -> Option<u32> {
        let index = find(&self.pieces, |piece| piece.0, place.area.whole(), square_of(place.feet.truncate()))?;
        Some(self.pieces[index].1)
    }

    /// The cells, at any height, whose squares reach to within `range_m` of a point along both axes.
    pub fn around(&self, point: DVec3, range_m: f64) -> impl Iterator<Item = u32> + '_ {
        let [low, high] = [-range_m, range_m].map(|by_m| square_of(point.truncate() + by_m));
        let first = |square: Square| self.cells.partition_point(|cell| cell.square < square) as u32;
        (low[0]..=high[0]).flat_map(move |row| Range { start: first([row, low[1]]), end: first([row, high[1] + 1]) })
    }

    /// A breadth-first search: each cell that can be reached, with the length of the way through the cells before it.
    pub fn outwards(&self, start: u32) -> impl Iterator<Item = (u32, f64)> + '_ {
        let (mut open, mut reached) = (VecDeque::from([(start, 0.0)]), FxHashSet::from_iter([start]));
        std::iter::from_fn(move || {
            let (number, length_m) = open.pop_front()?;
            let step_m = |next: u32| self.cell(number).place.feet.distance(self.cell(next).place.feet);
            let new = self.links(number).iter().filter(|&&next| reached.insert(next));
            open.extend(new.map(|&next| (next, length_m + step_m(next))));
            Some((number, length_m))
        })
    }
}
