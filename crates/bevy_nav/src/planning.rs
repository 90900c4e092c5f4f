//! Decides when an agent needs a new route, and finds it off the main thread.

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use defilade_nav::mesh::{NavMesh, Place};
use defilade_nav::path::Route;
use defilade_nav::quartz::is_crossed;
use defilade_nav::search::{QueryFilter, RouteSearch, SearchStatus};

use crate::sight::{Sight, View};
use crate::steering::Progress;
use crate::{KeepHidden, NavAgent, NavPath, NavTarget, Navigation, Watcher, from_nav, to_nav};

/// A goal that has moved less than this, or than this share of the way to it, keeps its route.
const MOVED_M: f64 = 0.2;
const MOVED_SHARE: f64 = 0.05;
/// How long a route is kept at least, when watchers have moved and when obstacles elsewhere have.
const WATCHED_KEPT_S: f64 = 0.5;
const KEPT_S: f64 = 2.0;
/// Changing route loses a place in a queue, so one to the same goal must save this much.
const SAVING_M: f64 = 1.0;

/// What a route is planned for.
#[derive(Debug, Clone)]
pub struct Request {
    pub goal: DVec3,
    pub filter: QueryFilter,
    pub views: Vec<View>,
    pub detour_per_m: f64,
}

impl Request {
    /// The route, and whether it is partial.
    pub fn answer(&self, nav: &NavMesh, sight: &Sight, start: Place) -> (Route, bool) {
        let route_to = |goal: Place| {
            if self.views.is_empty() {
                return nav.cheapest_route(start, goal, &self.filter);
            }
            let (sight, views, agent, per_m) = (sight.clone(), self.views.clone(), *nav.agent(), self.detour_per_m);
            let field = move |feet| if sight.exposes(&views, &agent, feet) { per_m } else { 0.0 };
            match RouteSearch::new(nav, start, goal, &self.filter).with_cost_field(field).run(usize::MAX) {
                SearchStatus::Found(route) => Some(route),
                _ => None,
            }
        };
        if !self.goal.is_finite() {
            return (Route::starting_at(start), true);
        }
        // A goal beside a wall is further from the navmesh of a wide agent than a point snaps.
        let reach_m = 0.1 + nav.agent().radius_m * std::f64::consts::SQRT_2;
        let goal =
            nav.drop_to_floor(&sight.level, self.goal + DVec3::Z * 0.1).or_else(|| nav.nearest(self.goal, reach_m));
        let is_near = |goal: &Place| (goal.feet - self.goal).truncate().length() <= reach_m;
        match goal.and_then(|goal| nav.free_place(goal)).filter(is_near).and_then(route_to) {
            Some(route) => (route, false),
            None => (
                route_to(nav.nearest_reachable(start, self.goal, &self.filter))
                    .unwrap_or_else(|| Route::starting_at(start)),
                true,
            ),
        }
    }

    /// Whether the shortest way between two turns may not be the cheapest.
    pub fn has_costs(&self) -> bool {
        !self.views.is_empty() || self.filter.costs.iter().any(|&cost| cost != 1.0)
    }

    fn has_views_of(&self, other: &Self) -> bool {
        self.views.len() == other.views.len() && self.views.iter().zip(&other.views).all(|(a, b)| a.is_like(b))
    }
}

/// A route, with what it was planned for and when.
pub struct Plan {
    pub request: Request,
    pub route: Route,
    pub is_partial: bool,
    pub layer: usize,
    revision: u64,
    /// The last revision whose obstacles it was checked against.
    checked_revision: u64,
    time_s: f64,
    /// It is in the way of an obstacle, or the agent has lost it.
    pub is_broken: bool,
}

/// An agent's route, which the plugin keeps up to date.
#[derive(Component, Default)]
pub struct NavRoute {
    pub(crate) plan: Option<Plan>,
    pub(crate) progress: Progress,
    /// With whether its result is to be taken only if it is shorter.
    task: Option<(Task<Plan>, bool)>,
    /// Where its target is now.
    pub(crate) goal: Option<DVec3>,
    /// The goal at which it has last said that it arrived.
    pub(crate) announced: Option<DVec3>,
}

impl NavRoute {
    /// The whole route, from where the agent was when it was planned.
    pub fn path(&self) -> Option<NavPath> {
        self.plan.as_ref().map(|plan| NavPath::new(&plan.route, plan.is_partial))
    }

    /// The turns that the agent has yet to pass, ending with its goal.
    pub fn points_ahead(&self) -> impl Iterator<Item = Vec3> {
        self.plan.iter().flat_map(|plan| plan.route.points().skip(self.progress.passed() + 1)).map(from_nav)
    }

    /// Whether a search for a new route is under way. The agent follows the old one meanwhile.
    pub fn is_searching(&self) -> bool {
        self.task.is_some()
    }

    fn take_result(&mut self, feet: DVec3) {
        let Some((task, is_optional)) = &mut self.task else { return };
        let (is_optional, Some(new)) = (*is_optional, check_ready(task)) else { return };
        self.task = None;
        let ahead = self.points_ahead().map(to_nav);
        let left_m = ahead.fold((feet, 0.0), |(last, sum_m), next| (next, sum_m + (next - last).truncate().length())).1;
        let is_no_better = |old: &&mut Plan| {
            let is_same_end = old.route.end().feet.distance(new.route.end().feet) < MOVED_M;
            is_optional && !old.is_broken && is_same_end && (new.route.length_m() - left_m).abs() < SAVING_M
        };
        match self.plan.as_mut().filter(is_no_better) {
            Some(old) => (old.revision, old.time_s, old.is_partial) = (new.revision, new.time_s, new.is_partial),
            None => {
                self.plan = Some(new);
                self.progress.restart();
            }
        }
    }
}

/// Whether a goal has moved enough to matter to an agent at `feet`.
pub fn has_moved(old: DVec3, new: DVec3, feet: DVec3) -> bool {
    old.distance(new) > MOVED_M.max(MOVED_SHARE * feet.distance(new)) || old.is_finite() != new.is_finite()
}

impl Plan {
    /// `None` if it still serves. Otherwise, whether it would do to keep it after all.
    fn need(&self, request: &Request, layer: usize, feet: DVec3, navigation: &Navigation, now_s: f64) -> Option<bool> {
        let (old, age_s) = (&self.request, now_s - self.time_s);
        let is_outdated = self.is_broken
            || self.layer != layer
            || self.revision < navigation.built_revision
            || has_moved(old.goal, request.goal, feet)
            || (old.filter != request.filter || old.detour_per_m != request.detour_per_m)
            || (age_s > WATCHED_KEPT_S && !old.has_views_of(request));
        (is_outdated || (age_s > KEPT_S && self.revision < navigation.revision)).then_some(!is_outdated)
    }
}

type Planned = (Entity, &'static NavAgent, &'static NavTarget, Option<&'static KeepHidden>, &'static mut NavRoute);

pub fn plan(
    mut agents: Query<Planned>,
    transforms: Query<Ref<GlobalTransform>>,
    watchers: Query<(Entity, &Watcher, &GlobalTransform)>,
    navigation: Res<Navigation>,
    time: Res<Time>,
) {
    let now_s = time.elapsed_secs_f64();
    let position = |entity| transforms.get(entity).ok().filter(|it| !it.is_added()).map(|it| to_nav(it.translation()));
    for (entity, agent, target, keep_hidden, mut route) in &mut agents {
        let goal = match *target {
            NavTarget::None => None,
            NavTarget::Point(point) => Some(to_nav(point)),
            NavTarget::Entity(other) => position(other),
        };
        (route.goal, route.announced) = (goal, goal.and(route.announced));
        // It could not be stopped in mid-air, and a route from there would start nowhere.
        if route.progress.is_on_link() {
            route.task = None;
            continue;
        }
        let (Some(goal), Some(origin), Some(index)) = (goal, position(entity), navigation.layer_of(agent)) else {
            (route.plan, route.task) = (None, None);
            route.progress.restart();
            continue;
        };
        let (layer, feet) = (&navigation.layers[index], origin - DVec3::Z * f64::from(agent.origin_height_m));
        route.take_result(feet);
        let NavRoute { plan, progress, task, .. } = &mut *route;
        if let Some(plan) = plan {
            let fresh = layer.holes.values().filter(|(since, _)| *since > plan.checked_revision).map(|(_, hole)| hole);
            plan.is_broken |= is_crossed(fresh, plan.route.lines(progress.passed()));
            plan.checked_revision = navigation.revision;
        }
        let is_met = |plan: &Plan| !plan.is_partial && !plan.is_broken && !has_moved(plan.request.goal, goal, feet);
        if task.is_some() || (progress.has_ended() && plan.as_ref().is_some_and(is_met)) {
            continue;
        }
        let others = keep_hidden.into_iter().flat_map(|_| watchers.iter().filter(|(other, ..)| *other != entity));
        let request = Request {
            goal,
            filter: navigation.filter(agent),
            views: others.map(|(_, watcher, transform)| View::new(watcher, transform.affine())).collect(),
            detour_per_m: keep_hidden.map_or(0.0, |it| it.detour_per_m.into()),
        };
        let need = plan.as_ref().map_or(Some(false), |plan| plan.need(&request, index, feet, &navigation, now_s));
        let Some(((is_optional, start), sight)) =
            need.and_then(|it| Some((it, layer.place(feet)?))).zip(navigation.sight())
        else {
            continue;
        };
        let (nav, revision) = (layer.nav.clone(), navigation.revision);
        let search = async move {
            let (route, is_partial) = request.answer(&nav, &sight, start);
            Plan {
                request,
                route,
                is_partial,
                layer: index,
                revision,
                checked_revision: revision,
                time_s: now_s,
                is_broken: false,
            }
        };
        *task = Some((AsyncComputeTaskPool::get().spawn(search), is_optional));
    }
}
