//! The index and the traces against brute force and against Rapier.

use defilade_nav::collision::brush::BadBrush;
use defilade_nav::collision::*;
use glam::{DQuat, DVec2, DVec3};
use proptest::prelude::*;
use rapier3d::parry::query::{Ray, ShapeCastOptions, cast_shapes};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, QueryFilter, SharedShape};

use crate::physics::to_rapier;
use crate::testing::seeded;

const BODY: Upright = Upright { half_width_m: 0.3, height_m: 1.7 };

fn point(reach_m: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-reach_m..reach_m).prop_map(DVec3::from_array)
}

/// Boxes square to the axes or turned, some with a corner sliced off.
fn brush() -> impl Strategy<Value = Brush> {
    (point(12.0), point(2.0), prop::option::of(point(3.0)), prop::option::of(point(1.0))).prop_map(
        |(centre, size, turn, slice)| {
            let (half, turn) = (size.abs() + 0.1, turn.map_or(DQuat::IDENTITY, DQuat::from_scaled_axis));
            let side = |direction: DVec3| Plane::facing(turn * direction, centre + turn * (direction * half));
            let mut planes: Vec<Plane> = DVec3::AXES.into_iter().flat_map(|axis| [side(axis), side(-axis)]).collect();
            planes.extend(slice.map(|direction| Plane::facing(direction + 1e-3, centre)));
            Brush::from_planes(&planes, Mask::SOLID).unwrap()
        },
    )
}

fn rapier_shape(brush: &Brush) -> SharedShape {
    SharedShape::convex_hull(&brush.vertices().into_iter().map(to_rapier).collect::<Vec<_>>()).unwrap()
}

proptest! {
    #![proptest_config(seeded(12))]

    /// The first count gives rows of several words in the line space, and the second a BVH of several levels.
    #[test]
    fn rays_in_large_changing_levels_hit_what_brute_force_hits(
        parts in prop_oneof![Just(200), Just(1400)].prop_flat_map(|count| prop::collection::vec((brush(), point(40.0)), count)),
        travels in prop::collection::vec((point(8.0), 0.0..1.0), 10),
        removed in prop::collection::vec(0..200_usize, 20),
        lines in prop::collection::vec((point(60.0), point(60.0)), 300),
    ) {
        let masks = [Mask::SOLID, Mask::SOLID, Mask::BODY, Mask::SIGHT, Mask::BODY.or(Mask::BULLET)].into_iter().cycle();
        let mut brushes: Vec<Brush> = parts.iter().map(|(brush, shift)| brush.shifted(*shift)).collect();
        brushes.iter_mut().zip(masks).for_each(|(brush, mask)| brush.mask = mask);
        let mut space = Space::new(brushes.clone(), &Vec::from_iter(travels.iter().map(|(travel, _)| *travel)));
        for (index, (travel, share)) in (brushes.len() - travels.len()..).zip(travels) {
            space.shift(index, travel * share);
            brushes[index] = brushes[index].shifted(travel * share);
        }
        for index in removed {
            space.remove(index);
            brushes[index].mask = Mask::NONE;
        }
        for ((from, to), mask) in lines.into_iter().zip([Mask::SIGHT, Mask::BULLET, Mask::BODY].into_iter().cycle()) {
            let hits = brushes.iter().filter(|brush| brush.mask.meets(mask)).filter_map(|brush| brush.clip_line(from, to - from));
            let first = hits.map(|(enter, _)| enter).reduce(f64::min);
            prop_assert_eq!(space.first_hit(from, to, mask).map(|hit| hit.enter), first);
            prop_assert_eq!(space.is_clear(from, to, mask), first.is_none());
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_index_finds_what_brute_force_finds(
        brushes in prop::collection::vec(brush(), 1..60),
        lines in prop::collection::vec((point(20.0), point(20.0), 0..6_usize), 40),
    ) {
        let space = Space::new(brushes.clone(), &[]);
        for (from, mut to, fixed_axis) in lines {
            if fixed_axis < 3 {
                to[fixed_axis] = from[fixed_axis];
            }
            let first = brushes.iter().filter_map(|brush| brush.clip_line(from, to - from)).map(|(enter, _)| enter).reduce(f64::min);
            prop_assert_eq!(space.first_hit(from, to, Mask::SIGHT).map(|hit| hit.enter), first);
            prop_assert_eq!(space.is_clear(from, to, Mask::SIGHT), first.is_none());
            prop_assert!(space.is_clear(from, to, Mask::HARM));
            let swept = brushes.iter().filter_map(|brush| brush.sweep(BODY, from, to - from)).map(|hit| hit.fraction).reduce(f64::min);
            let nearby = space.nearby(BODY, &Bounds::around([from, to]), Mask::BODY);
            prop_assert_eq!(nearby.sweep(from, to - from).map(|hit| hit.fraction), swept);
            prop_assert_eq!(space.overlaps(BODY, from, Mask::BODY), brushes.iter().any(|brush| brush.overlaps(BODY, from)));
        }
    }

    #[test]
    fn a_gaze_is_not_misled_by_what_it_saw_before(
        brushes in prop::collection::vec(brush(), 1..60),
        eye in point(20.0),
        points in prop::collection::vec(point(20.0), 40),
    ) {
        let space = Space::new(brushes.clone(), &[]);
        let gaze = space.gaze(eye);
        for point in points {
            prop_assert_eq!(gaze.sees(point), brushes.iter().all(|brush| brush.clip_line(eye, point - eye).is_none()));
        }
    }

    #[test]
    fn lines_that_only_graze_a_corner_are_stopped_however_far_away_the_level_is(
        brushes in prop::collection::vec(brush(), 1..30),
        (shift, power) in (point(1.0), 0..6),
        lines in prop::collection::vec((point(1.0), -1..7, 0..240_usize), 40),
    ) {
        let brushes: Vec<Brush> = brushes.iter().map(|brush| brush.shifted(shift * libm::pow(10.0, f64::from(power)))).collect();
        let space = Space::new(brushes.clone(), &[]);
        for (way, power, pick) in lines {
            let to = brushes[pick / 8 % brushes.len()].bounds.corners()[pick % 8];
            let from = to + way * libm::pow(10.0, f64::from(power));
            let first = brushes.iter().filter_map(|brush| brush.clip_line(from, to - from)).map(|(enter, _)| enter).reduce(f64::min);
            prop_assert_eq!(space.first_hit(from, to, Mask::SIGHT).map(|hit| hit.enter), first);
        }
    }

    #[test]
    fn in_a_town_of_blocks_lines_along_the_walls_are_judged_as_by_brute_force(
        blocks in prop::collection::vec((point(12.0), point(6.0)), 8..20),
        lines in prop::collection::vec((point(14.0), point(14.0), 0..6_usize, -2..3), 200),
    ) {
        let block = |&(min, size): &(DVec3, DVec3)| cuboid(min.round().into(), (min + size.abs() + 3.0).round().into());
        let brushes: Vec<Brush> = blocks.iter().map(block).collect();
        let space = Space::new(brushes.clone(), &[]);
        for (mut from, mut to, axis, hairs) in lines {
            if axis < 3 {
                from[axis] = from[axis].round() + 1e-7 * f64::from(hairs);
                to[axis] = from[axis];
            }
            let is_clear = brushes.iter().all(|brush| brush.clip_line(from, to - from).is_none());
            prop_assert_eq!(space.is_clear(from, to, Mask::SIGHT), is_clear);
        }
    }

    #[test]
    fn lines_stop_where_rapiers_rays_do(
        brushes in prop::collection::vec(brush(), 1..40),
        lines in prop::collection::vec((point(16.0), point(16.0)), 40),
    ) {
        let mut rapier = PhysicsWorld::new();
        for brush in &brushes {
            rapier.insert_collider(ColliderBuilder::new(rapier_shape(brush)), None);
        }
        rapier.step();
        let space = Space::new(brushes, &[]);
        for (from, to) in lines {
            let ray = Ray::new(to_rapier(from), to_rapier(to - from));
            let theirs = rapier.cast_ray(&ray, 1.0, true, QueryFilter::default()).map_or(1.0, |(_, fraction)| f64::from(fraction));
            let ours = space.free_share(from, to, Mask::SIGHT);
            prop_assert!((ours - theirs).abs() * from.distance(to) < 0.01, "{ours} against {theirs}");
        }
    }

    #[test]
    fn boxes_stop_where_rapiers_shape_casts_do(brush in brush(), ways in prop::collection::vec((point(6.0), point(2.0)), 20)) {
        let (shape, body) = (rapier_shape(&brush), SharedShape::cuboid(0.3, 0.3, 0.85));
        for (from, to) in ways.into_iter().map(|(from, to)| (from + brush.bounds.centre(), to + brush.bounds.centre())) {
            let (pose, delta) = (Pose::from_translation(to_rapier(BODY.at(from).centre())), to - from);
            let cast = |clearance_m| {
                let options = ShapeCastOptions { max_time_of_impact: 1.0, target_distance: clearance_m, ..Default::default() };
                let hit = cast_shapes(&pose, to_rapier(delta), &*body, &Pose::IDENTITY, to_rapier(DVec3::ZERO), &*shape, options).unwrap();
                hit.map_or(1.0, |hit| f64::from(hit.time_of_impact))
            };
            let ours = if brush.overlaps(BODY, from) { 0.0 } else { brush.sweep(BODY, from, delta).map_or(1.0, |hit| hit.fraction) };
            // Never past first contact, and never short of coming within 2 cm.
            prop_assert!((cast(0.02) - 1e-3..=cast(0.0) + 1e-3).contains(&ours), "{ours} against {}", cast(0.0));
        }
    }

    #[test]
    fn subtraction_leaves_exactly_the_points_outside_the_hole(
        outer in prop::collection::vec(point(5.0), 5..12),
        inner in prop::collection::vec(point(4.0), 3..8),
        probes in prop::collection::vec(point(5.0), 50),
    ) {
        let hull = |points: &[DVec3]| Polygon::hull(points.iter().map(|point| point.truncate()).collect());
        let (outer, inner) = (hull(&outer), hull(&inner));
        let mut pieces = Vec::new();
        outer.clone().subtract(&inner.sides().collect::<Vec<_>>(), &mut pieces);
        for probe in probes.iter().map(|probe| probe.truncate()) {
            let covering = pieces.iter().filter(|piece| piece.contains(probe)).count();
            prop_assert_eq!(covering, usize::from(outer.contains(probe) && !inner.contains(probe)));
        }
    }
}

fn cuboid(min: [f64; 3], max: [f64; 3]) -> Brush {
    Brush::cuboid(Bounds { min: min.into(), max: max.into() }, Mask::SOLID)
}

#[test]
fn no_line_leaks_through_a_seam() {
    let space =
        Space::new(vec![cuboid([4.0, 0.0, 0.0], [5.0, 2.0, 3.0]), cuboid([4.0, 2.0, 0.0], [5.0, 4.0, 3.0])], &[]);
    assert!(!space.is_clear(DVec3::new(0.0, 2.0, 1.0), DVec3::new(9.0, 2.0, 1.0), Mask::SIGHT));
}

#[test]
fn planes_that_enclose_nothing_are_told_apart_from_open_ones() {
    let sides = Brush::axial_planes(&Bounds { min: DVec3::ZERO, max: DVec3::ONE });
    assert_eq!(Brush::from_planes(&sides[1..], Mask::SOLID).unwrap_err(), BadBrush::Open);
    let flat = Brush::axial_planes(&Bounds { min: DVec3::ZERO, max: DVec3::new(1.0, 1.0, 0.0) });
    assert_eq!(Brush::from_planes(&flat, Mask::SOLID).unwrap_err(), BadBrush::Empty);
    assert_eq!(Brush::from_planes(&[&sides[..], &sides[..2]].concat(), Mask::SOLID).unwrap().faces().len(), 6);
}

#[test]
fn polygons_join_only_where_the_union_is_convex() {
    let square = Polygon::rectangle(DVec2::ZERO, DVec2::ONE);
    let joined = square.joined(&Polygon::rectangle(DVec2::X, DVec2::new(3.0, 1.0))).unwrap();
    assert_eq!((joined.vertices().len(), joined.area_m2()), (4, 3.0));
    assert_eq!(square.joined(&Polygon::hull(vec![DVec2::X, DVec2::ONE, DVec2::new(2.0, 3.0)])), None);
}
