//! Where to lay an ambush: the stretch of an enemy's route, and the posts that overlook it.

use std::f64::consts::TAU;

use defilade_nav::agent::body;
use defilade_nav::agent::stance::{Posture, Stance};
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use rand::RngExt;

use super::preferences::PREFERENCE_WEIGHT;
use crate::ai::squad::Directive;
use crate::ai::{Knowledge, Prediction, STEP_M, Step};
use crate::combat::aim;
use crate::combat::perception::{Glimpse, REACTION_S};
use crate::combat::silhouette::Silhouette;
use crate::planning::{Approach, CellSet, Perch, Positions, Post, Tag, Watcher};
use crate::world::Eyesight;

/// Fire is opened on an enemy within this of the mark.
pub const ZONE_M: f64 = 3.0;
/// What is allowed for getting to a post: the pace, and the time to settle there.
const PACE_MPS: f64 = 3.5;
const SETTLING_S: f64 = 2.0;
/// A post is judged by this much of the way from the mark on, and from before it.
const FIGHT_S: f64 = 4.0;
const LEAD_UP_STEPS: usize = 16;

/// The factor on the spread, for a target that starts and a shooter under fire.
const FLURRY: f64 = 1.5;
/// Single aimed shots come at this share of the rate of a burst.
const SINGLE_RATE: f64 = 0.4;
/// One who lies in wait does well out to this factor on its usual range.
const PRONE_REACH: f64 = 1.6;
/// A post may be this much nearer than the mark that it overlooks.
const SHORT_CUT_M: f64 = 25.0;

/// That of its own weapon, which it takes the enemy's to be like.
fn spread_rad(knowledge: &Knowledge) -> f64 {
    knowledge.mind.body.kit.arms.first().map_or(0.01, |arm| arm.weapon.spread_rad())
}

fn is_in_time(step: &Step, knowledge: &Knowledge) -> bool {
    step.in_s > SETTLING_S + (knowledge.mind.range_m(step.feet) - SHORT_CUT_M).max(3.0) / PACE_MPS
}

/// How likely one who comes by these steps is to have noticed a body at a perch, where 1 is certain.
fn awareness(perch: Perch, mark: DVec3, lead_up: &[Step], knowledge: &Knowledge) -> f64 {
    let gain = |step: &Step| {
        let ((heading, pace_mps), offset) = (step.velocity_mps.normalize_and_length(), perch.place.feet - step.feet);
        let off_centre = heading.angle_to(offset.truncate()).abs() / (Eyesight::FIELD_OF_VIEW_DEG / 2.0).to_radians();
        if off_centre > 1.0 || pace_mps == 0.0 {
            return 0.0;
        }
        let (visible_share, height_m) =
            (perch.share_seen(mark, body::eye(step.feet), knowledge.space()), perch.posture.height_m());
        let glimpse =
            Glimpse { range_m: offset.length(), visible_share, height_m, speed_mps: 0.0, is_firing: false, off_centre };
        f64::from(visible_share > 0.0) * STEP_M / pace_mps / (REACTION_S * glimpse.obscurity())
    };
    lead_up.iter().map(gain).sum()
}

/// The mean chance of a hit on one who goes by these steps.
fn field_of_fire(perch: Perch, steps: &[Step], knowledge: &Knowledge) -> f64 {
    let spread_rad = spread_rad(knowledge) * Stance { lean: perch.lean, ..Stance::of(perch.posture) }.unsteadiness(0.0);
    let chance = |step: &Step| {
        let chest = Silhouette::standing(step.feet).chest();
        let offset = chest - perch.place.feet - Stance::of(perch.posture).eye_offset(0.0);
        let tracking_rad = aim::TRACKING_LAG_S * aim::angular_speed(offset, step.velocity_mps.extend(0.0));
        let sigma_m = FLURRY * offset.length() * (spread_rad + tracking_rad);
        let rate =
            if knowledge.burst_range_m().is_some_and(|range_m| offset.length() > range_m) { SINGLE_RATE } else { 1.0 };
        rate * f64::from(perch.sees(chest, knowledge.space())) * Silhouette::share_within(sigma_m, 0.0)
    };
    steps.iter().map(chance).sum::<f64>() / steps.len().max(1) as f64
}

/// From 0 to 1: how much a shot from a mark would harm a body at a perch. A hit on the head counts as four on the trunk.
fn vulnerability(perch: Perch, mark: DVec3, knowledge: &Knowledge) -> f64 {
    const HEAD_M2: f64 = 4.0 * 0.05;
    const WIDTH_M: f64 = 0.4;
    let area_m2 = HEAD_M2 + WIDTH_M * perch.posture.height_m() * perch.share_seen(mark, mark, knowledge.space());
    let sigma_m = FLURRY * perch.place.feet.distance(mark) * spread_rad(knowledge);
    1.0 - libm::exp(-area_m2 / (TAU * sigma_m * sigma_m))
}

/// The cells from which the enemy is in view both at a step and as it comes up to it, from far enough ahead for a shot at
/// one who lies there to be a poor one.
fn overlooking<'a>(steps: &'a [Step], index: usize, knowledge: &Knowledge<'a>) -> impl Iterator<Item = Place> + 'a {
    let (stage, [near_m, far_m]) = (knowledge.stage(), knowledge.ranges_m());
    let row = |index: usize| stage.seen_from(stage.nav.snap(steps[index].feet)?, Posture::Prone);
    let (Step { feet, velocity_mps, .. }, before) = (steps[index], row(index.saturating_sub(2)));
    let cells =
        row(index).into_iter().flat_map(CellSet::iter).filter(move |&cell| before.is_some_and(|it| it.contains(cell)));
    cells.map(|cell| stage.tactical_graph().cell(cell)).filter(|cell| cell.area_m2 > 1.0).map(|cell| cell.place).filter(
        move |place| {
            let (way, range_m) = (place.feet - feet).truncate().normalize_and_length();
            (1.4 * near_m..PRONE_REACH * far_m).contains(&range_m) && way.dot(velocity_mps.normalize_or_zero()) > 0.3
        },
    )
}

/// Scores the posts for a mark on the route, and hands them on with the time until the enemy is there.
pub fn posts_for<T>(
    prediction: &Prediction,
    zone: DVec3,
    knowledge: &Knowledge,
    then: impl FnOnce(Positions<Post>, &Approach, f64) -> Option<T>,
) -> Option<T> {
    const MAX_ENTRIES: usize = 900;
    const MAX_EXPOSED_M: f64 = 2.0;
    const MAX_OPEN_POSTS: usize = 40;
    let (steps, [_, far_m]) = (&prediction.0, knowledge.ranges_m());
    let near = || (0..steps.len()).filter(|&index| steps[index].feet.distance(zone) < 0.8 * STEP_M);
    let index = near().find(|&index| is_in_time(&steps[index], knowledge)).or_else(|| near().next())?;
    let (Step { in_s, velocity_mps, .. }, mark) = (steps[index], knowledge.stage().eye_at(zone));
    let lead_up = &steps[index.saturating_sub(LEAD_UP_STEPS)..index];
    let stretch = &steps[index..][..steps[index..].iter().take_while(|it| it.in_s < in_s + FIGHT_S).count()];
    let on_the_way_s = (1.3 * knowledge.mind.range_m(zone) / PACE_MPS).min(in_s - SETTLING_S);
    let eyes = [0.0, 0.33, 0.67, 1.0].into_iter().filter_map(|share| prediction.in_s(share * on_the_way_s));
    let watchers: Vec<Watcher> = eyes.map(|feet| Watcher { eye: body::eye(feet), facing: None }).collect();
    let approach =
        knowledge.approach(&watchers, MAX_ENTRIES, |feet| 2.0 * (feet.distance(zone) - 0.7 * far_m).max(0.0));
    let cosine =
        |post: Post| velocity_mps.normalize_or_zero().dot((post.place.feet - zone).truncate().normalize_or_zero());
    let is_wanted = |feet: DVec3| {
        (6.0..PRONE_REACH * far_m).contains(&feet.distance(zone))
            && lead_up.iter().all(|step| step.feet.distance(feet) > 3.0)
    };
    let ring: Vec<DVec3> = surroundings(zone, 1.0, knowledge).map(|place| place.feet + DVec3::Z).collect();
    let mut open: Vec<Place> = overlooking(steps, index, knowledge).filter(|place| is_wanted(place.feet)).collect();
    open.sort_by_key(|place| knowledge.mind.range_m(place.feet).to_bits());
    let chest = Silhouette::standing(zone).chest();
    let open = open.into_iter().filter_map(|place| approach.prone_post(place, chest)).take(MAX_OPEN_POSTS);
    let tagged = knowledge.tagged_posts(Tag::Ambush, mark, &approach);
    let coming: Vec<DVec3> = lead_up.iter().rev().take(3).map(|step| step.feet + DVec3::Z).collect();
    let posts = Positions::among(approach.posts(mark, 500, is_wanted).kept().chain(open).chain(tagged))
        .keep("reached in time", |post| post.reach.length_m / PACE_MPS + SETTLING_S < in_s)
        .keep("reached out of sight", |post| post.reach.exposed_m < MAX_EXPOSED_M)
        .keep("unnoticed on the way there", |post| awareness(post.pair.firing, mark, lead_up, knowledge) < 0.7)
        .score("field of fire", 10.0, |post| field_of_fire(post.pair.firing, stretch, knowledge))
        .score("hard to hit", if knowledge.burst_range_m().is_some() { 5.0 } else { 10.0 }, |post| {
            1.0 - vulnerability(post.pair.firing, mark, knowledge)
        })
        .score("sees it coming", 4.0, |post| share_in_view(post.pair.firing, &coming, knowledge))
        .score("leaves it nowhere to run", 4.0, |post| share_in_view(post.pair.firing, &ring, knowledge))
        .score("tagged for ambush", PREFERENCE_WEIGHT, |post| knowledge.preference(Tag::Ambush, post.place.feet))
        .score("not overrun", 1.0, |post| {
            stretch.iter().map(|step| step.feet.distance(post.place.feet)).fold(f64::MAX, f64::min) / (0.5 * far_m)
        })
        .score("safe to reach", 4.0, |post| 1.0 / (1.0 + post.reach.exposed_m / 2.0));
    let posts = match knowledge.directive {
        Directive::BaseOfFire(_) => posts.score("ahead of it", 4.0, cosine),
        Directive::Flank(_) => posts.score("across the base's fire", 1.0, |post| 0.5 - cosine(post)),
        _ => posts.score("out of its view", 2.0, |post| 0.6 - cosine(post)),
    };
    then(posts, &approach, in_s)
}

pub fn share_in_view(perch: Perch, points: &[DVec3], knowledge: &Knowledge) -> f64 {
    points.iter().filter(|&&point| perch.sees(point, knowledge.space())).count() as f64 / points.len().max(1) as f64
}

/// Where a dash of so long in each of eight ways would take a body.
pub fn surroundings<'a>(feet: DVec3, dash_s: f64, knowledge: &Knowledge<'a>) -> impl Iterator<Item = Place> + use<'a> {
    let nav = knowledge.nav();
    nav.snap(feet).into_iter().flat_map(move |place| {
        (0..8).map(move |turn| {
            nav.slide(place, DVec2::from_angle(TAU * f64::from(turn) / 8.0) * body::RUN_MPS * dash_s, |_| true)
        })
    })
}

fn openness(step: &Step, knowledge: &Knowledge) -> f64 {
    const ROOM_M: f64 = 8.0;
    let nav = knowledge.nav();
    let room = |place: Place| {
        (0..8).map(|turn| nav.room_m(place, DVec2::from_angle(TAU * f64::from(turn) / 8.0) * ROOM_M)).sum::<f64>()
    };
    nav.snap(step.feet).map_or(0.0, room) / (8.0 * ROOM_M)
}

/// Of the few most exposed stretches that it can get to in time, the one with the best posts for its squad.
pub fn best_stretch(prediction: &Prediction, knowledge: &Knowledge) -> Option<DVec3> {
    const TRIES: usize = 5;
    const APART_M: f64 = 7.0;
    let (nav, mut rng) = (knowledge.nav(), knowledge.mind.clock.stream("ambush", knowledge.id()));
    let in_time: Vec<&Step> = prediction.0.iter().filter(|step| is_in_time(step, knowledge)).take(48).collect();
    let (first_s, lot) = (in_time.first()?.in_s, DVec2::new(rng.random(), rng.random()));
    let opennesses: Vec<f64> = in_time.iter().map(|step| openness(step, knowledge)).collect();
    let index = |place: Place| in_time.iter().position(|step| step.feet.distance(place.feet) < 0.5).unwrap_or(0);
    let stretches = Positions::among(in_time.iter().filter_map(|step| nav.snap(step.feet)))
        .score("far from cover", 3.0, |place| opennesses[index(place)..].iter().take(3).sum::<f64>() / 3.0)
        .score("overlooked from afar", 5.0, |place| {
            let step = prediction.0.iter().position(|step| step.feet.distance(place.feet) < 0.5).unwrap_or(0);
            let is_in_time = |post: &Place| {
                1.2 * knowledge.mind.range_m(post.feet) / PACE_MPS + SETTLING_S < prediction.0[step].in_s
            };
            overlooking(&prediction.0, step, knowledge).filter(is_in_time).take(20).count() as f64 / 20.0
        })
        .score("near", 1.0, |place| 20.0 / knowledge.mind.range_m(place.feet))
        .score("soon", 0.7, |place| 1.0 - (in_time[index(place)].in_s - first_s) / 60.0)
        // So that a second try goes elsewhere.
        .score("by lot", 0.3, |place| (place.feet.truncate().dot(lot) * 0.1).rem_euclid(1.0));
    let mut ranked: Vec<(DVec3, f64)> =
        stretches.kept().map(|place| place.feet).zip(stretches.totals().flatten()).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    knowledge.show(&stretches);
    let mut tried: Vec<DVec3> = Vec::new();
    let apart = ranked.into_iter().filter(|&(zone, _)| {
        tried.iter().all(|other| other.distance(zone) > APART_M).then(|| tried.push(zone)).is_some()
    });
    let merit = |(zone, own): (DVec3, f64)| {
        posts_for(prediction, zone, knowledge, |posts, _, _| {
            // Two posts in three are too near another to be of use.
            let mut totals: Vec<f64> = posts.totals().flatten().collect();
            totals.sort_by(|a, b| b.total_cmp(a));
            let count = knowledge.squad.members.len();
            let sum: f64 = totals.iter().step_by(2).take(count).sum();
            (sum > 0.0).then_some((zone, sum / count as f64 + 0.5 * own))
        })
    };
    apart.take(TRIES).filter_map(merit).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(zone, _)| zone)
}
