//! Geometry that comes and goes at run time.

use defilade_nav::collision::{Bounds, Brush, Mask};
use defilade_nav::level::{BrushInfo, Level, Substance};
use defilade_nav::mesh::{NavMesh, Sampler};
use defilade_nav::random;
use glam::DVec3;
use rand::RngExt;

use crate::testing::{Sketch, at, harbour};

fn cuboid(min: DVec3, size: DVec3, line: usize) -> Vec<(Brush, BrushInfo)> {
    vec![(
        Brush::cuboid(Bounds { min, max: min + size }, Mask::SOLID),
        BrushInfo::new(Substance::Masonry, line, Vec::new()),
    )]
}

fn length_m(nav: &NavMesh, level: &Level, ends: [DVec3; 2]) -> Option<f64> {
    let [start, goal] = ends.map(|end| nav.snap_within(&level.space, end));
    nav.shortest_route(start?, goal?).map(|route| route.length_m())
}

#[test]
fn rebuilt_tiles_give_the_routes_of_a_whole_build() {
    let (stage, mut rng) = (harbour(), random::stream(1, "test", [0, 0]));
    let (mut level, mut nav) = (stage.level.clone(), stage.nav.clone());
    let sampler = Sampler::new(&nav, nav.ground());
    for change in 0..24 {
        let changed = if change % 3 == 2 {
            let line = level.brush_infos[rng.random_range(20..level.brush_infos.len())].line;
            level.remove(|info| info.line == line)
        } else {
            let size = at(rng.random_range(0.5..7.0), rng.random_range(0.5..7.0), rng.random_range(0.2..3.0));
            level.add(cuboid(sampler.draw(&mut rng).feet, size, 1_000_000 + change)).unwrap()
        };
        nav = nav.rebuilt(&level, &changed);
    }
    let whole = NavMesh::build(&level, &|_| {});
    assert!((nav.ground_m2() - whole.ground_m2()).abs() < 0.5 && (nav.ground_m2() - stage.nav.ground_m2()).abs() > 5.0);
    for _ in 0..150 {
        let ends = [0, 1].map(|_| sampler.draw(&mut rng).feet);
        let [ours, theirs] = [&nav, &whole].map(|nav| length_m(nav, &level, ends).unwrap_or(-1.0));
        // Routes keep a few centimetres from each corner, along gateways that may be cut differently.
        assert!((ours - theirs).abs() < 0.25, "{ends:?}: {ours} against {theirs}");
    }
}

#[test]
fn a_world_streams_in_ahead_and_out_behind() {
    let stage = Sketch::default().with([0.0, 0.0, -1.0], [10.0, 4.0, 0.0]).stage();
    let (mut level, mut nav) = (stage.level.clone(), stage.nav.clone());
    // There are enough brushes for the level to be indexed afresh on the way.
    for chunk in 1..12 {
        let planks = (0..100).flat_map(|it| {
            cuboid(at(10.0 * chunk as f64 + 0.1 * f64::from(it), 0.0, -1.0), at(0.1, 4.0, 1.0), 1000 + chunk)
        });
        let added = level.add(planks.collect()).unwrap();
        nav = nav.rebuilt(&level, &added);
        let removed = level.remove(|info| info.line + 2 == 1000 + chunk);
        nav = nav.rebuilt(&level, &removed);
    }
    assert!(
        length_m(&nav, &level, [at(101.0, 2.0, 0.0), at(119.0, 2.0, 0.0)]).is_some_and(|it| (it - 18.0).abs() < 1e-6)
    );
    assert_eq!(nav.snap(at(95.0, 2.0, 0.0)), None);
    assert!(level.space.brush_count() < 900);
}
