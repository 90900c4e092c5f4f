//! Generated towns, and finding rooms in any level.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use defilade_formats::town::{self, Style};
use defilade_nav::mesh::{Action, Indoors};
use rayon::prelude::*;

use crate::map_validation::MapReport;
use crate::planning::{MapSource, Stage};
use crate::testing::{Sketch, at, block};

const STYLES: [Style; 3] = [Style::Market, Style::Metro, Style::Oldtown];

fn load(text: String) -> Arc<Stage> {
    Arc::new(Stage::load(&MapSource::from_bytes("town.map", text.into_bytes())).unwrap())
}

#[test]
fn a_town_of_any_style_and_size_repeats_with_its_seed_and_has_no_problem() {
    (0..12_u64).into_par_iter().for_each(|seed| {
        let (style, size_m) = (STYLES[seed as usize % 3], 40.0 + 4.3 * seed as f64);
        let text = town::generate(style, size_m, seed);
        assert!(text == town::generate(style, size_m, seed) && text != town::generate(style, size_m, seed + 1));
        let report = MapReport::of(&load(text), 40, 1, || {}).unwrap();
        assert!(
            report.problems.is_empty() && report.warnings.is_empty(),
            "{seed}: {:?} {:?}",
            report.problems,
            report.warnings
        );
        assert!(report.indoors_m2 <= 25.0 * f64::from(report.rooms), "{seed}: {} rooms", report.rooms);
    });
}

#[test]
fn every_kind_of_building_has_rooms_that_are_walked_to_and_most_have_two_doors() {
    for name in ["market", "oldtown"] {
        let stage = Stage::load(&MapSource::open(name).unwrap()).unwrap();
        let marks = || stage.level.entities.iter().filter(|entity| entity.classname == "info_building");
        let kinds: BTreeSet<&str> = marks().filter_map(|mark| mark.get("kind")).collect();
        assert!(kinds.len() >= 6 + usize::from(name == "market"), "{name}: {kinds:?}");

        // Civilians only walk, so furniture or a missing door would cut a room off from them.
        let (nav, buildings) = (&stage.pedestrian_mesh().nav, stage.buildings());
        let reached = nav.reached_from(&[stage.place("south-west", "").unwrap().area]);
        let mut storeys = BTreeMap::<(u32, u32), BTreeSet<u32>>::new();
        for id in stage.nav.ground().filter(|&id| !nav.area(id).flags.is_low && nav.area(id).outline.area_m2() > 0.3) {
            if let Some((Indoors { building, storey, .. }, room)) = buildings.indoors(id).zip(buildings.room(id)) {
                assert!(reached[id.index()], "{name}: {}", nav.area(id).centre());
                storeys.entry((building, storey)).or_default().insert(room);
            }
        }
        let counts: Vec<usize> = storeys.values().map(BTreeSet::len).collect();
        // The rest are huts on roofs. Halls and corridors count as rooms here.
        assert!(
            4 * counts.iter().filter(|count| (3..=10).contains(*count)).count() > 3 * counts.len(),
            "{name}: {counts:?}"
        );

        let mut doors = BTreeMap::<u32, BTreeSet<u32>>::new();
        for gateway in
            nav.graph().edge_weights().filter(|it| it.action.is_level() && buildings.indoors(it.from).is_none())
        {
            if let Some((place, room)) =
                buildings.indoors(gateway.to).filter(|it| it.storey == 0).zip(buildings.room(gateway.to))
            {
                doors.entry(place.building).or_default().insert(room);
            }
        }
        assert!(10 * doors.values().filter(|rooms| rooms.len() > 1).count() > 8 * marks().count(), "{name}: {doors:?}");
    }
}

/// This town has a polygon with two edges almost in line, of which the shorter once hid the portal across the longer.
#[test]
fn a_wide_portal_on_level_floor_leads_both_ways() {
    let stage = load(town::generate(Style::Market, 74.0, 42));
    let nav = &stage.nav;
    let is_roomy = |id| nav.area(id).outline.thickness_m() > 0.1 && nav.area(id).floor.slope == glam::DVec2::ZERO;
    for portal in nav.graph().edge_weights().filter(|it| it.is_open() && it.width_m() > 0.3) {
        let leads_back = nav.exits(portal.to).any(|(_, back)| back.to == portal.from);
        let is_low = nav.area(portal.from).flags.is_low;
        assert!(leads_back || is_low || !is_roomy(portal.from) || !is_roomy(portal.to), "{}", portal.centre());
    }
}

/// The vehicles are drawn last, so they stay where they were only if every street and footprint does.
#[test]
fn market_and_metro_keep_their_released_layout() {
    for (style, size_m, vehicle, square) in [
        (Style::Market, 190.0, "( 537.1911 4771.0898 28.8 )", "2483.6378 3884.4531 4"),
        (Style::Metro, 210.0, "( 1531.4476 5465.5287 28.8 )", "3882.2842 4254.0141 4"),
    ] {
        let text = town::generate(style, size_m, 1);
        assert!(
            text.contains(vehicle) && text.contains(&format!("\"{square}\"\n\"targetname\" \"square\"")),
            "{style:?}"
        );
    }
}

#[test]
fn doorways_divide_rooms_but_furniture_and_beams_do_not() {
    // Three rooms in a row under one roof, with their doorways in line, so that one polygon could pass through all.
    let mut sketch = Sketch::hall(12.0, 3.0).with([0.0, 0.0, 3.0], [12.0, 12.0, 3.2]);
    for x in [4.0, 8.0] {
        for (y, z) in [([0.0, 5.0], 0.0), ([5.0, 6.2], 2.1), ([6.2, 12.0], 0.0)] {
            sketch = sketch.with([x, y[0], z], [x + 0.2, y[1], 3.0]);
        }
    }
    let stage = sketch.with([0.0, 9.0, 2.6], [12.0, 9.3, 3.0]).with([1.0, 2.0, 0.0], [2.0, 3.0, 0.9]).stage();
    let room = |x, y, z| stage.buildings().room(stage.snap(at(x, y, z)).unwrap().area).unwrap();
    let rooms = [2.0, 6.0, 10.0].map(|x| [1.0, 5.6, 11.0].map(|y| room(x, y, 0.0)));
    assert!(rooms.iter().all(|own| own == &[own[0]; 3]), "{rooms:?}");
    assert_eq!((MapReport::of(&stage, 0, 1, || {}).unwrap().rooms, room(1.5, 2.5, 0.9)), (3, rooms[0][0]));
    assert!(String::from_utf8(stage.to_area_map().unwrap()).unwrap().contains(r#"room="2""#));
}

#[test]
fn no_route_climbs_a_brush_that_is_marked_nonav() {
    let jumps = |texture| {
        let stage = Sketch::room(12.0).with_brush(block([4.0, 4.0, 0.0], [6.0, 6.0, 0.9], texture)).stage();
        assert!(!stage.has_line_of_sight(at(3.0, 5.0, 0.5), at(7.0, 5.0, 0.5)));
        stage.nav.graph().edge_weights().any(|gateway| gateway.action == Action::Jump)
    };
    assert_eq!(["wood", "wood_nonav"].map(jumps), [true, false]);
}
