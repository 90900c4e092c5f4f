//! The cells of each room, and the doorways and windows that open into it.

use std::sync::OnceLock;

use defilade_nav::collision::{HalfPlane, Mask};
use defilade_nav::mesh::{AreaId, Buildings, Gateway, NavMesh, Place};
use glam::{DVec2, DVec3};

use super::Cell;
use crate::planning::Stage;

/// Portals whose middles are this near each other are one doorway. A wider portal is no doorway.
const DOORWAY_M: f64 = 1.6;
const NARROWEST_M: f64 = 0.15;

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Doorway {
    /// The middle of the threshold, on each side.
    pub outside: Place,
    pub inside: Place,
    pub inward: DVec2,
    pub is_window: bool,
}

#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Room {
    pub cells: Vec<u32>,
    pub area_m2: f32,
    pub doorways: Vec<Doorway>,
    #[serde(skip)]
    windows: OnceLock<Vec<Doorway>>,
}

impl Room {
    /// The unglazed openings at which one who stands outdoors can look in. They are found when first asked for, by
    /// raycasts along the walls, since many are too small for the navmesh to lead through.
    pub fn windows(&self, stage: &Stage) -> &[Doorway] {
        const SAMPLE_M: f64 = 0.15;
        const THROUGH_M: f64 = 1.1;
        const MIN_SAMPLES: usize = 4;
        self.windows.get_or_init(|| {
            let (nav, buildings, graph) = (&stage.nav, stage.buildings(), stage.tactical_graph());
            let mut areas: Vec<AreaId> = self
                .cells
                .iter()
                .flat_map(|&cell| {
                    let place = graph.cell(cell).place;
                    nav.ground_near(place.feet, super::CELL_M)
                        .filter(move |&area| buildings.room(area) == buildings.room(place.area))
                })
                .collect();
            areas.sort_unstable();
            areas.dedup();
            let mut open: Vec<Doorway> = Vec::new();
            for (area, (a, b)) in
                areas.into_iter().flat_map(|area| nav.area(area).outline.edges().map(move |edge| (area, edge)))
            {
                let (outward, count) = (HalfPlane::left_of(a, b).normal, (a.distance(b) / SAMPLE_M).round());
                open.extend((0..count as u32).filter_map(|step| {
                    let inside = nav.place(area, a.lerp(b, (f64::from(step) + 0.5) / count));
                    let beyond = inside.feet + (outward * THROUGH_M).extend(0.0);
                    let is_clear = |up_m: f64| {
                        stage.level.space.is_clear(
                            inside.feet + DVec3::Z * up_m,
                            beyond + DVec3::Z * up_m,
                            Mask::BULLET,
                        )
                    };
                    (!is_clear(0.4) && is_clear(1.4) && is_clear(1.8)).then_some(())?;
                    let outside =
                        nav.snap(beyond).filter(|it| nav.is_ground(it.area) && buildings.indoors(it.area).is_none())?;
                    let outside = nav.slide(outside, -outward * 0.5, |_| true);
                    ((outside.feet.z - inside.feet.z).abs() < 0.4).then_some(Doorway {
                        outside,
                        inside,
                        inward: -outward,
                        is_window: true,
                    })
                }));
            }
            let mut windows = Vec::new();
            while let Some(&first) = open.first() {
                let range_m = |it: &Doorway, point: DVec3| it.outside.feet.distance(point);
                let same: Vec<Doorway> =
                    open.extract_if(.., |it| range_m(it, first.outside.feet) < DOORWAY_M).collect();
                let middle = same.iter().map(|it| it.outside.feet).sum::<DVec3>() / same.len() as f64;
                let central = same.iter().min_by_key(|it| range_m(it, middle).to_bits());
                windows.extend(central.filter(|_| same.len() >= MIN_SAMPLES));
            }
            windows
        })
    }
}

/// Numbered as [`Buildings::room`] numbers them.
pub(super) fn find(nav: &NavMesh, buildings: &Buildings, cells: &[Cell]) -> Vec<Room> {
    let mut rooms: Vec<Room> = Vec::new();
    for (number, cell) in (0..).zip(cells) {
        let Some(room) = buildings.room(cell.place.area) else { continue };
        rooms.resize_with(rooms.len().max(room as usize + 1), Room::default);
        rooms[room as usize].cells.push(number);
        rooms[room as usize].area_m2 += cell.area_m2;
    }
    let is_doorway = |gateway: &&Gateway| {
        buildings.room(gateway.from) != buildings.room(gateway.to)
            && gateway.action.is_level()
            && (NARROWEST_M..DOORWAY_M).contains(&gateway.width_m())
            && !nav.area(gateway.to).flags.is_low
    };
    let mut gateways: Vec<&Gateway> =
        nav.ground().flat_map(|area| nav.exits(area)).map(|(_, gateway)| gateway).filter(is_doorway).collect();
    gateways.sort_by(|a, b| b.width_m().total_cmp(&a.width_m()));
    for gateway in gateways {
        let Some(room) = buildings.room(gateway.to).and_then(|room| rooms.get_mut(room as usize)) else { continue };
        let outside = nav.place(gateway.from, gateway.centre());
        if room.doorways.iter().all(|known| known.outside.feet.distance(outside.feet) > DOORWAY_M) {
            let inside = nav.place(gateway.to, gateway.arrival(gateway.centre()));
            room.doorways.push(Doorway { outside, inside, inward: gateway.outward, is_window: false });
        }
    }
    rooms
}
