//! Turns each agent's route into a velocity, among the other agents.

use bevy::ecs::query::QueryData;
use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use defilade_nav::agent::body::BOX;
use defilade_nav::clock::{TICK_S, ticks};
use defilade_nav::crowd::{
    CrowdAgent, CrowdFollower, MoveIntent, Neighbourhood, ProximityGrid, Signals, Traffic, Walk,
};
use defilade_nav::mesh::{Action, NavMesh, Place};

use crate::planning::{Plan, has_moved};
use crate::{
    Arrived, DesiredVelocity, LinkFinished, LinkReached, NavAgent, NavRoute, NavStatus, NavWalker, Navigation,
    from_nav, to_nav,
};

const ARRIVED_M: f64 = 0.15;
const LINK_END_M: f64 = 0.3;
/// One who is held up this near its goal takes it that others fill the place.
const NEAR_ENOUGH_M: f64 = 2.5;
/// One who has arrived stays so until it is pushed this far.
const DISPLACED_M: f64 = 2.0;
const LINK_PATIENCE_S: f64 = 5.0;
/// Turns at doors and claims on the way ahead lapse after a few more ticks than this, so a slow frame counts as no longer.
const MAX_FRAME_TICKS: f64 = 6.0;

#[derive(Default)]
enum Stage {
    #[default]
    Starting,
    /// With the revision of the build whose areas it knows.
    Walking(Box<CrowdFollower>, u64),
    /// On a leg that the follower does not take: a link, or a low place. With how near it has come to the end, and when.
    Crossing { action: Action, is_link: bool, nearest_m: f64, since_tick: u64 },
    /// With where it stopped.
    Ended(DVec3),
}

/// How far along its route an agent is.
#[derive(Default)]
pub struct Progress {
    stage: Stage,
    /// The waypoint at which the stage began.
    first: usize,
    last_feet: Option<DVec3>,
    /// Where and when it was last a metre from where it had been.
    headway: (DVec3, u64),
}

impl Progress {
    pub fn restart(&mut self) {
        (self.stage, self.first) = (Stage::Starting, 0);
    }

    pub fn passed(&self) -> usize {
        if let Stage::Walking(follower, _) = &self.stage { follower.passed() } else { self.first }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::Ended(_))
    }

    pub fn is_on_link(&self) -> bool {
        matches!(self.stage, Stage::Crossing { is_link: true, .. })
    }
}

#[derive(Debug, Clone, Copy)]
struct Body {
    id: u32,
    feet: DVec3,
    velocity_mps: DVec2,
    radius_m: f64,
}

impl CrowdAgent for Body {
    fn id(&self) -> u32 {
        self.id
    }

    fn feet(&self) -> DVec3 {
        self.feet
    }

    fn velocity_mps(&self) -> DVec2 {
        self.velocity_mps
    }

    fn squeezes(&self) -> bool {
        false
    }

    fn extra_radius_m(&self) -> f64 {
        self.radius_m - BOX.half_width_m
    }
}

#[derive(Default)]
pub struct Crowd {
    grid: ProximityGrid<Body>,
    traffic: Traffic,
    /// Chokepoints are named by their areas, so each navmesh has its own.
    signals: Vec<Signals>,
    ticks: f64,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Steered {
    entity: Entity,
    agent: &'static NavAgent,
    global: Ref<'static, GlobalTransform>,
    transform: &'static mut Transform,
    parent: Option<&'static ChildOf>,
    route: &'static mut NavRoute,
    status: &'static mut NavStatus,
    velocity: &'static mut DesiredVelocity,
    is_walker: Has<NavWalker>,
}

impl SteeredItem<'_, '_> {
    fn feet(&self) -> DVec3 {
        to_nav(self.global.translation() - Vec3::Y * self.agent.origin_height_m)
    }
}

/// One agent on one frame.
struct Step<'a, 'w, 's> {
    entity: Entity,
    feet: DVec3,
    speed_mps: f64,
    frame_s: f64,
    tick: u64,
    navigation: &'a Navigation,
    neighbourhood: Option<Neighbourhood<'a>>,
    traffic: &'a mut Traffic,
    commands: &'a mut Commands<'w, 's>,
}

impl Step<'_, '_, '_> {
    fn stand(&mut self, status: NavStatus) -> (NavStatus, DVec3) {
        let Some(neighbourhood) = &self.neighbourhood else { return (NavStatus::OffNavMesh, DVec3::ZERO) };
        (status, neighbourhood.settle(MoveIntent::default(), self.speed_mps, self.traffic).extend(0.0))
    }

    /// Straight at a point, and no further than it in this frame.
    fn towards(&self, point: DVec3) -> DVec3 {
        ((point - self.feet) / self.frame_s).clamp_length_max(self.speed_mps)
    }

    /// Begins whatever follows the plain walking up to a waypoint.
    fn pass(&mut self, index: usize, plan: &Plan, progress: &mut Progress) {
        progress.first = index;
        let [last, next, ..] = plan.route.waypoints[index..] else { return progress.stage = Stage::Ended(self.feet) };
        let is_link = next.is_link;
        progress.stage = Stage::Crossing { action: next.action, is_link, nearest_m: f64::MAX, since_tick: self.tick };
        if next.action != Action::Walk {
            let off_m = |[a, b]: [DVec3; 2]| (a.distance(last.feet) + b.distance(next.feet)).to_bits();
            let links = self.navigation.modifiers.links.iter().filter(|_| next.action == Action::Link);
            let link = links.min_by_key(|(_, it)| off_m(it.ends).min(off_m([it.ends[1], it.ends[0]]))).map(|it| it.0);
            let [from, to] = [last.feet, next.feet].map(from_nav);
            self.commands.trigger(LinkReached { entity: self.entity, action: next.action, from, to, link });
        }
    }

    /// `None` if the stage has changed, and the new one is to be asked.
    fn follow(&mut self, plan: &mut Plan, progress: &mut Progress) -> Option<(NavStatus, DVec3)> {
        let (first, built_revision) = (progress.passed(), self.navigation.built_revision);
        match &mut progress.stage {
            Stage::Walking(follower, revision) if *revision == built_revision => {
                let Some(neighbourhood) = &self.neighbourhood else {
                    return Some((NavStatus::OffNavMesh, DVec3::ZERO));
                };
                let walk = follower.walk(self.speed_mps, self.tick - progress.headway.1, neighbourhood, self.traffic);
                let end = first + plan.route.plain_points(first).count() - 1;
                let is_crowded_out = end + 1 == plan.route.waypoints.len() && follower.is_held_up(self.tick);
                let is_taken = |other: &defilade_nav::crowd::Neighbour| {
                    let goal = (plan.route.end().feet - self.feet).truncate();
                    end + 1 == plan.route.waypoints.len()
                        && other.offset.distance(goal) < other.min_distance_m
                        && other.offset.length() < other.min_distance_m + 0.3
                };
                let near_m = if is_crowded_out || neighbourhood.neighbours.iter().any(is_taken) {
                    NEAR_ENOUGH_M + 2.0 * neighbourhood.neighbours.iter().map(|it| it.extra_m).fold(0.0, f64::max)
                } else {
                    ARRIVED_M
                };
                match walk {
                    Walk::Going(_) if follower.left_m() < near_m => self.pass(end, plan, progress),
                    Walk::Going(velocity_mps) => {
                        let velocity_mps = velocity_mps.clamp_length_max(follower.left_m() / self.frame_s);
                        return Some((NavStatus::Moving, velocity_mps.extend(0.0)));
                    }
                    Walk::Lost => {
                        plan.is_broken = true;
                        return Some(self.stand(NavStatus::Waiting));
                    }
                }
            }
            Stage::Starting | Stage::Walking(..) => {
                let follower = CrowdFollower::new(&plan.route, first, self.feet, false, self.tick);
                let follower = if plan.request.has_costs() { follower.strictly() } else { follower };
                (progress.stage, progress.first) = (Stage::Walking(Box::new(follower), built_revision), first);
            }
            Stage::Crossing { action, is_link, nearest_m, since_tick } => {
                let (action, end) = (*action, plan.route.waypoints[first + 1].feet);
                let way = if *is_link { end } else { end.with_z(self.feet.z) } - self.feet;
                if way.length() < *nearest_m - 0.05 {
                    (*nearest_m, *since_tick) = (way.length(), self.tick);
                }
                let is_across = way.length() < if action == Action::Walk { ARRIVED_M } else { LINK_END_M };
                if !is_across && self.tick < *since_tick + ticks(LINK_PATIENCE_S) {
                    let status = match action {
                        Action::Walk if *is_link => NavStatus::Moving,
                        Action::Walk => NavStatus::Crouching,
                        _ => NavStatus::OnLink(action),
                    };
                    return Some((status, self.towards(self.feet + way)));
                }
                if action != Action::Walk {
                    self.commands.trigger(LinkFinished { entity: self.entity, is_across });
                }
                plan.is_broken |= !is_across;
                if is_across && plan.route.plain_points(first + 1).count() == 1 {
                    self.pass(first + 1, plan, progress);
                } else {
                    (progress.stage, progress.first) = (Stage::Starting, first + 1);
                }
                if !is_across {
                    return Some(self.stand(NavStatus::Waiting));
                }
            }
            Stage::Ended(stop) => {
                plan.is_broken |= stop.distance(self.feet) > DISPLACED_M;
                return Some(self.stand(if plan.is_partial { NavStatus::Blocked } else { NavStatus::Arrived }));
            }
        }
        None
    }

    fn steer(&mut self, route: &mut NavRoute) -> (NavStatus, DVec3) {
        let NavRoute { plan, progress, goal, announced, .. } = route;
        if plan.is_none() || progress.has_ended() || progress.headway.0.distance(self.feet) > 1.0 {
            progress.headway = (self.feet, self.tick);
        }
        let Some(plan) = plan else {
            return self.stand(if goal.is_some() { NavStatus::Waiting } else { NavStatus::Idle });
        };
        let (status, velocity_mps) = loop {
            if let Some(result) = self.follow(plan, progress) {
                break result;
            }
        };
        let is_target = |point: DVec3| goal.is_some_and(|goal| !has_moved(point, goal, self.feet));
        *announced = announced.filter(|&point| is_target(point));
        // The end of an old route is no arrival at a new target.
        if progress.has_ended() && !is_target(plan.request.goal) {
            return (NavStatus::Waiting, velocity_mps);
        } else if status == NavStatus::Arrived && announced.replace(plan.request.goal).is_none() {
            self.commands.trigger(Arrived { entity: self.entity });
        }
        (status, velocity_mps)
    }
}

/// Where a walker's step takes it: along the navmesh, and into nobody.
fn walked(nav: &NavMesh, neighbourhood: &Neighbourhood, mut way: DVec2) -> Place {
    for other in &neighbourhood.neighbours {
        let (towards, range_m) = other.offset.normalize_and_length();
        way -= towards * (way.dot(towards) - (range_m - other.min_distance_m).max(0.0) / 2.0).max(0.0);
    }
    nav.slide(neighbourhood.place, way, |_| true)
}

pub fn steer(
    mut agents: Query<Steered>,
    parents: Query<&GlobalTransform>,
    navigation: Res<Navigation>,
    time: Res<Time>,
    mut crowd: Local<Crowd>,
    mut commands: Commands,
) {
    let frame_s = time.delta_secs_f64();
    if frame_s == 0.0 {
        return;
    }
    let Crowd { grid, traffic, signals, ticks } = &mut *crowd;
    *ticks += (frame_s / TICK_S).min(MAX_FRAME_TICKS);
    let tick = *ticks as u64;
    signals.resize_with(navigation.layers.len(), Signals::default);
    signals.iter_mut().for_each(|signals| signals.forget_unused(tick));

    let mut bodies = Vec::new();
    for (id, mut it) in (0..).zip(&mut agents).filter(|(_, it)| !it.global.is_added() && it.feet().is_finite()) {
        let feet = it.feet();
        let moved = (feet - it.route.progress.last_feet.replace(feet).unwrap_or(feet)).truncate();
        let velocity_mps = (moved / frame_s).clamp_length_max(2.0 * f64::from(it.agent.speed_mps).max(2.0));
        bodies.push(Body { id, feet, velocity_mps, radius_m: it.agent.profile.radius_m.clamp(0.0, 3.0) });
    }
    grid.rebuild(bodies.last().map_or(0, |body| body.id as usize + 1), bodies);

    for (id, mut it) in (0..).zip(&mut agents) {
        let (Some(index), Some(&Body { feet, .. })) = (navigation.layer_of(it.agent), grid.agent(id)) else {
            it.status.set_if_neq(if it.route.goal.is_none() { NavStatus::Idle } else { NavStatus::Waiting });
            it.velocity.set_if_neq(DesiredVelocity::default());
            continue;
        };
        let (layer, speed_mps) = (&navigation.layers[index], f64::from(it.agent.speed_mps).max(0.0));
        let neighbourhood = layer.place(feet).map(|place| Neighbourhood::new(&layer.nav, grid, id, place, tick));
        std::mem::swap(&mut traffic.signals, &mut signals[index]);
        let (entity, navigation, commands) = (it.entity, &*navigation, &mut commands);
        let mut step = Step { entity, feet, speed_mps, frame_s, tick, navigation, neighbourhood, traffic, commands };
        let (status, mut velocity_mps) = step.steer(&mut it.route);

        let mut next = feet + velocity_mps * frame_s;
        if let Some(neighbourhood) = step.neighbourhood.as_ref().filter(|_| !it.route.progress.is_on_link()) {
            // One that an obstacle has run over, or that was put beside the navmesh, first walks onto it.
            let onto = neighbourhood.place.feet.with_z(feet.z);
            if onto.distance(feet) > ARRIVED_M {
                velocity_mps = step.towards(onto);
                next = feet + velocity_mps * frame_s;
            } else if it.is_walker {
                next = walked(&layer.nav, neighbourhood, velocity_mps.truncate() * frame_s).feet;
            }
        }
        std::mem::swap(&mut traffic.signals, &mut signals[index]);
        if it.is_walker && next.distance(feet) > 1e-5 {
            let origin = from_nav(next) + Vec3::Y * it.agent.origin_height_m;
            let parent = it.parent.and_then(|child| parents.get(child.parent()).ok());
            it.transform.translation = parent.map_or(origin, |it| it.affine().inverse().transform_point3(origin));
        }
        it.velocity.set_if_neq(DesiredVelocity(from_nav(velocity_mps)));
        it.status.set_if_neq(status);
    }
}
