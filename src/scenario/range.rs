//! The range: a player, enemies who stand guard, and a bot that runs past them.

use std::sync::Arc;

use defilade_formats::document::Points;
use defilade_nav::agent::body;
use defilade_nav::mesh::{Place, Sampler};
use defilade_nav::random;
use rand::RngExt;

use super::ScenarioSource;

use super::rules::MAX_TIME_LIMIT_S;
use super::spec::{GroupSpec, ItemKind, ItemSpec, ScenarioSpec};
use crate::combat::Weapon;
use crate::combat::kit::MAX_WEAPONS;

use crate::combat::silhouette::Silhouette;
use crate::planning::{Planner, Risk, RiskSettings, Stage, Threat};

/// The player has these as well, to try. Those that it cannot carry lie at its spawn.
const SPARE_WEAPONS: [&str; 9] = [
    "pistol",
    "smg",
    "sniper",
    "shotgun",
    "machine_gun",
    "grenade_launcher",
    "frag_grenade",
    "smoke_grenade",
    "stun_grenade",
];

/// It is a scenario like any other, so that it can be changed with settings and recorded.
pub fn range(stage: &Stage, enemies: usize, weapon: &Arc<Weapon>, settings: RiskSettings, seed: u64) -> ScenarioSource {
    let mut rng = random::stream(seed, "range", [0, 0]);
    let mut piece = vec![false; stage.nav.graph().node_count()];
    stage.nav.largest_component().for_each(|id| piece[id.index()] = true);
    let ground = Sampler::new(&stage.nav, stage.nav.largest_component());
    // The best of a few draws, so that any map, however small, gives a match.
    let mut best = |score: &dyn Fn(Place) -> f64| {
        (0..32).map(|_| ground.draw(&mut rng)).max_by(|&a, &b| score(a).total_cmp(&score(b)))
    };
    let spawn = stage
        .spawns()
        .min_by_key(|(entity, place)| (!piece[place.area.index()], entity.classname != "info_player_start"));
    let (home, yaw_rad) = spawn
        .map_or((ground.draw(&mut random::stream(seed, "home", [0, 0])), 0.0), |(entity, place)| {
            (place, entity.yaw_rad)
        });

    let from_home_m = |place: Place| place.feet.distance(home.feet);
    let ahead = home.feet + glam::DVec2::from_angle(yaw_rad + 0.4).extend(0.0) * 3.0;
    let start = stage
        .snap(ahead)
        .filter(|place| piece[place.area.index()])
        .or_else(|| best(&|place| -from_home_m(place)))
        .unwrap_or(home);
    let goal = best(&|place| from_home_m(place).min(90.0)).unwrap_or(home);
    let mut draw_posts = || {
        let mut posts: Vec<Place> = Vec::new();
        for _ in 0..enemies {
            let is_hidden = |place: Place| {
                [home, start].iter().all(|end| {
                    Silhouette::standing(end.feet)
                        .points_in_view(body::eye(place.feet), &stage.level.space)
                        .next()
                        .is_none()
                })
            };
            let room_m = |place: Place| {
                posts.iter().chain([&home, &goal]).map(|other| other.feet.distance(place.feet)).fold(25.0, f64::min)
            };
            let detour_m = |place: Place| from_home_m(place) + place.feet.distance(goal.feet);
            posts
                .extend(best(&|place| f64::from(is_hidden(place)) * 1e4 + 4.0 * room_m(place) - 0.5 * detour_m(place)));
        }
        posts
    };
    // Of a few postings, the one in which the choice of route matters most.
    let gain = |posts: &[Place]| {
        let threats: Vec<Threat> =
            posts.iter().map(|post| Threat { feet: post.feet, weapon: weapon.clone() }).collect();
        let risk = Risk::new(stage, &threats, RiskSettings::default());
        let along = |planner: Planner| planner.plan(&risk, start, goal).map_or(1.0, |route| risk.along(&route));
        along(Planner::Shortest) - along(Planner::Grid)
    };
    let postings = (0..(48 / enemies.max(1)).max(1)).map(|_| draw_posts()).map(|posts| (gain(&posts), posts));
    let (_, posts) = postings.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();

    let mut carried: Vec<&str> =
        [&*weapon.name].into_iter().chain(SPARE_WEAPONS.into_iter().filter(|name| *name != &*weapon.name)).collect();
    let lying = |name: &str| ItemSpec {
        kind: ItemKind::Weapon.into(),
        name: name.into(),
        at: home.feet.into(),
        ..ItemSpec::default()
    };
    let items = carried.split_off(MAX_WEAPONS.min(carried.len())).into_iter().map(lying).collect();
    let player = GroupSpec {
        name: "you".into(),
        brain: "idle".into(),
        spawn: home.feet.into(),
        weapons: carried.into_iter().collect(),
        endless_ammo: true.into(),
        bandages: 5.into(),
        ..GroupSpec::default()
    };
    let bot = GroupSpec {
        name: "bot".into(),
        brain: "runner".into(),
        weapons: Vec::new().into(),
        spawn: start.feet.into(),
        route: Points::from_iter([goal.feet, start.feet]).into(),
        ..GroupSpec::default()
    };
    let blue = GroupSpec {
        respawn_s: 3.0.into(),
        facing_deg: yaw_rad.to_degrees().rem_euclid(360.0).into(),
        members: [player, bot.with_risk_settings(settings)].into_iter().collect(),
        ..GroupSpec::default()
    };
    let guard = |post: &Place| GroupSpec {
        spawn: post.feet.into(),
        facing_deg: f64::from(rng.random_range(0..360)).into(),
        ..GroupSpec::default()
    };
    let orange = GroupSpec {
        brain: "sentry".into(),
        weapons: [&*weapon.name].into_iter().collect(),
        endless_ammo: true.into(),
        field_of_view_deg: 360.0.into(),
        respawn_s: 20.0.into(),
        members: posts.iter().map(guard).collect(),
        ..GroupSpec::default()
    };
    let teams = [("blue", blue)].into_iter().chain((!posts.is_empty()).then_some(("orange", orange)));
    ScenarioSource::from_spec(
        "range",
        &ScenarioSpec { items, ..ScenarioSpec::of_teams(teams) }.with_time_limit(MAX_TIME_LIMIT_S),
    )
}
