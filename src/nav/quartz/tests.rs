use super::LegEnd;
use super::{Quartz, RegionId};
use crate::map::city::{self, Style};
use crate::nav::{Route, Sampler};
use crate::testing::harbour;
use crate::{MapSource, Stage, random};

fn town() -> Stage {
    Stage::load(&MapSource::from_bytes("town", city::generate(Style::Metro, 90.0, 2).into_bytes())).unwrap()
}

#[test]
fn parents_have_two_to_four_adjacent_children_and_no_base_region_leaves_its_storey() {
    let stage = town();
    let (quartz, mut zones): (&Quartz, _) = (&stage.ground().quartz, std::collections::BTreeMap::new());
    for area in stage.nav.area_ids() {
        let zone = stage.survey().indoors(area);
        assert_eq!(*zones.entry(quartz.base_region(area)).or_insert(zone), zone);
    }
    for parent in quartz.regions.iter().skip(zones.len()) {
        let borders =
            |a: RegionId, b: RegionId| quartz.region(a).exits.iter().any(|key| quartz.region(b).entries.contains(key));
        assert!((2..=4).contains(&parent.children.len()));
        assert!(parent.children.iter().all(|&a| parent.children.iter().any(|&b| borders(a, b) || borders(b, a))));
    }
    let root = |area| quartz.lineage(quartz.base_region(area)).last();
    let mut roots: Vec<_> = stage.nav.largest_piece().map(root).collect();
    roots.dedup();
    assert_eq!(roots.len(), 1);
}

#[test]
fn a_route_is_found_just_where_there_is_one_and_is_nearly_the_shortest() {
    for stage in [&*harbour(), &town()] {
        let (nav, ground, mut rng) = (&stage.nav, stage.ground(), random::stream(1, "test", [0, 0]));
        let (floors, mut ratios) = (Sampler::new(nav, nav.area_ids()), Vec::new());
        for _ in 0..300 {
            let (start, goal) = (floors.draw(&mut rng), floors.draw(&mut rng));
            let (rough, shortest) = (ground.rough_route(start, goal, None), nav.shortest_route(start, goal));
            assert_eq!(rough.is_some(), shortest.is_some(), "{start:?} to {goal:?}");
            let Some((mut rough, shortest)) = rough.zip(shortest) else { continue };
            let mut route = Route::starting_at(start);
            assert!((0..1000).any(|_| rough.add_leg(ground, &mut route) == LegEnd::AtGoal) && route.end() == goal);
            ratios.push(route.length_m() / shortest.length_m());
        }
        let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
        assert!(mean < 1.03 && ratios.iter().all(|&ratio| ratio < 1.25), "mean {mean} of {ratios:.2?}");
    }
}
