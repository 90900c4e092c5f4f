use defilade_formats::town::{self, Style};
use defilade_nav::mesh::Sampler;
use defilade_nav::random;
use glam::{DVec3, Vec4};

use super::{Cloud, Screens};
use crate::planning::{MapSource, Stage};
use crate::testing::{Sketch, at, block, entity, harbour};

const HEIGHTS_M: [f32; 4] = [0.6, 1.0, 1.3, 1.65];

fn screens(stage: &Stage) -> Screens<'_> {
    Screens {
        level: &stage.level,
        visibility: stage.visibility(),
        smoke: &[],
        open_doors: &[],
        passing: None,
        time_s: 0.0,
    }
}

fn viewshed_sees(stage: &Stage, screens: &Screens, eye: DVec3, foot: DVec3) -> [bool; 4] {
    let [seen, ..] =
        stage.visibility().viewshed(&stage.level, eye).sees(foot, 0.0, Vec4::from_array(HEIGHTS_M), screens);
    std::array::from_fn(|lane| seen >> lane & 1 == 1)
}

#[test]
fn a_viewshed_agrees_with_traced_lines_but_at_the_very_edge_of_a_shadow() {
    let town = MapSource::from_bytes("town", town::generate(Style::Market, 60.0, 3).into_bytes());
    for stage in [&*harbour(), &Stage::load(&town).unwrap()] {
        let (ground, mut rng) = (Sampler::new(&stage.nav, stage.nav.ground()), random::stream(1, "test", [0, 0]));
        let (screens, mut seen, mut wrong, mut culled) = (screens(stage), 0, 0, 0);
        for _ in 0..30 {
            let eye = stage.eye_at(ground.draw(&mut rng).feet);
            for place in (0..1000).map(|_| ground.draw(&mut rng)) {
                let traced =
                    HEIGHTS_M.map(|height_m| screens.sees(eye, place.feet + DVec3::Z * f64::from(height_m), &mut None));
                let may_see = stage.visibility().viewshed(&stage.level, eye).may_see(place.area);
                seen += usize::from(traced.contains(&true));
                wrong += usize::from(
                    viewshed_sees(stage, &screens, eye, place.feet).map(|is_seen| is_seen && may_see) != traced,
                );
                culled += usize::from(!may_see);
            }
        }
        assert!(seen > 1500 && wrong * 50 < seen && culled > 10_000, "{seen} seen, {wrong} wrong, {culled} culled");
    }
}

#[test]
fn one_viewshed_is_right_with_a_door_shut_or_open() {
    let door = entity("func_door", &[("angle", "90")], &block([10.0, 9.0, 0.0], [10.2, 11.0, 3.0], "metal"));
    let walls = Sketch::room(20.0).with([10.0, 0.0, 0.0], [10.2, 9.0, 8.0]).with([10.0, 11.0, 0.0], [10.2, 20.0, 8.0]);
    let (stage, eye, doorway) = (walls.with_entity(door).stage(), at(2.0, 10.0, 1.6), [at(10.0, 10.0, 0.0)]);
    for (x, open_doors, is_seen) in [(18.0, &[][..], false), (18.0, &doorway, true), (11.5, &[], true)] {
        let screens = Screens { open_doors, ..screens(&stage) };
        assert_eq!(viewshed_sees(&stage, &screens, eye, at(x, 10.0, 0.0)), [is_seen; 4]);
        assert_eq!(screens.sees(eye, at(x, 10.0, 1.0), &mut None), is_seen);
    }
}

#[test]
fn smoke_stops_sight_and_wood_only_a_weak_bullet() {
    let stage = Sketch::room(20.0).with_brush(block([10.0, 0.0, 0.0], [10.2, 5.0, 3.0], "wood")).stage();
    let smoke = [Cloud { centre: at(10.0, 15.0, 0.5), radius_m: 3.0 }];
    let (screens, line) = (Screens { smoke: &smoke, ..screens(&stage) }, |y| (at(2.0, y, 1.5), at(18.0, y, 1.5)));
    for (y, penetration_m, expected) in
        [(2.0, 0.3, (false, true)), (2.0, 0.1, (false, false)), (15.0, 0.1, (false, true)), (9.0, 0.1, (true, true))]
    {
        let (from, to) = line(y);
        assert_eq!(
            (screens.sees(from, to, &mut None), screens.lets_through(from, to, penetration_m, &mut None)),
            expected
        );
    }
}
