//! The resource that holds the navmeshes, and the queries that a game can put to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::math::DVec3;
use bevy::prelude::*;
use defilade_nav::agent::{AgentProfile, BadAgent};
use defilade_nav::mesh::{Action, Hole, NavMesh, Place, Sampler};
use defilade_nav::path::Route;
use defilade_nav::search::QueryFilter;

use crate::building::Built;
use crate::modifiers::Modifiers;
use crate::obstacles::Solid;
use crate::planning::Request;
use crate::sight::{Sight, View};
use crate::{KeepHidden, NavAgent, Watcher, from_nav, to_nav};

/// One profile's navmesh, with the obstacles carved out.
pub struct Layer {
    pub nav: NavMesh,
    /// Each with the [`Navigation::revision`] at which it was carved.
    pub holes: BTreeMap<Entity, (u64, Hole)>,
}

/// The level and its navmeshes.
#[derive(Resource, Default)]
pub struct Navigation {
    pub(crate) profiles: Vec<AgentProfile>,
    /// Names are never forgotten, so that agents who come and go cause no rebuild.
    pub(crate) cost_names: Vec<String>,
    /// In the order of `profiles`, as far as they are built.
    pub(crate) layers: Vec<Layer>,
    pub(crate) obstacles: Arc<BTreeMap<Entity, Solid>>,
    pub(crate) modifiers: Arc<Modifiers>,
    level: Option<Arc<defilade_nav::level::Level>>,
    pub(crate) is_current: bool,
    /// Counts every change.
    pub(crate) revision: u64,
    /// The revision of the last build, which renumbered the areas.
    pub(crate) built_revision: u64,
}

impl Layer {
    fn set_hole(&mut self, entity: Entity, solid: Option<&Solid>, revision: u64) {
        let old = self.holes.remove(&entity).map(|(_, hole)| hole);
        let new = solid.map(|solid| solid.hole(self.nav.agent()));
        self.holes.extend(new.clone().map(|hole| (entity, (revision, hole))));
        for hole in old.into_iter().chain(new) {
            self.nav.carve(&hole, self.holes.values().map(|(_, hole)| hole));
        }
    }

    /// Where an agent with its feet about here stands, or should step to.
    pub fn place(&self, feet: DVec3) -> Option<Place> {
        let (nav, agent) = (&self.nav, self.nav.agent());
        let near = || nav.nearest(feet, 1.0 + 2.0 * agent.radius_m + agent.height_m);
        nav.free_place(feet.is_finite().then(|| nav.snap(feet).or_else(near))??)
    }
}

impl Navigation {
    /// Has a navmesh built for an agent's profile and the names of its costs. Spawning an agent does this too.
    pub fn prepare(&mut self, agent: &NavAgent) -> Result<(), BadAgent> {
        const MANY_PROFILES: usize = 9;
        if !self.profiles.contains(&agent.profile.checked()?) {
            self.profiles.push(agent.profile);
            if self.profiles.len() == MANY_PROFILES {
                log::warn!(
                    "Each distinct agent profile keeps a navmesh, and there are {MANY_PROFILES}; round agents' sizes to a few"
                );
            }
        }
        for name in agent.costs.iter().map(|(name, _)| name.to_lowercase()) {
            if !self.cost_names.contains(&name) {
                self.cost_names.push(name);
            }
        }
        self.is_current &= self.layer_of(agent).is_some();
        Ok(())
    }

    /// Whether there is a level, and no build of it is under way.
    pub fn is_ready(&self) -> bool {
        self.is_current
    }

    /// The queries for an agent's size and costs, once its navmesh has been built. See [`Self::prepare`].
    pub fn for_agent(&self, agent: &NavAgent) -> Option<NavQueries<'_>> {
        let layer = &self.layers[self.layer_of(agent)?];
        Some(NavQueries { layer, filter: self.filter(agent), sight: self.sight()? })
    }

    /// Whether no level geometry or obstacle lies between two points. It is false until the level has been built.
    #[doc(alias("line_of_sight", "raycast"))]
    pub fn is_in_sight(&self, from: Vec3, to: Vec3) -> bool {
        self.sight().is_some_and(|sight| sight.sees(&View::all_round(from), to_nav(to)))
    }

    /// Whether a point is in a watcher's cone, range and sight.
    pub fn is_watched(&self, point: Vec3, watcher: &Watcher, transform: &GlobalTransform) -> bool {
        self.sight().is_some_and(|sight| sight.sees(&View::new(watcher, transform.affine()), to_nav(point)))
    }

    pub(crate) fn sight(&self) -> Option<Sight> {
        Some(Sight { level: self.level.clone()?, obstacles: self.obstacles.clone() })
    }

    pub(crate) fn layer_of(&self, agent: &NavAgent) -> Option<usize> {
        let is_built = |name: String| self.modifiers.surfaces.iter().any(|(known, _)| *known == name);
        let has_costs_built = agent.costs.iter().map(|(name, _)| name.to_lowercase()).all(is_built);
        self.layers.iter().position(|layer| has_costs_built && *layer.nav.agent() == agent.profile)
    }

    pub(crate) fn filter(&self, agent: &NavAgent) -> QueryFilter {
        let cost = |surface: &str| agent.costs.iter().find(|(name, _)| name.to_lowercase() == surface);
        let surfaces = self.modifiers.surfaces.iter().filter(|_| !agent.costs.is_empty());
        let costs = surfaces.map(|(name, _)| cost(name).map_or(1.0, |&(_, cost)| cost.into())).collect();
        QueryFilter { costs, avoided: agent.avoided.clone() }
    }

    pub(crate) fn install(&mut self, built: &Built) {
        self.revision += 1;
        (self.built_revision, self.layers) = (self.revision, Vec::new());
        (self.level, self.modifiers) = (Some(built.level.clone()), built.modifiers.clone());
        for nav in built.meshes.iter().cloned() {
            let mut layer = Layer { nav, holes: BTreeMap::new() };
            self.obstacles.iter().for_each(|(&entity, solid)| layer.set_hole(entity, Some(solid), self.revision));
            self.layers.push(layer);
        }
    }

    pub(crate) fn set_obstacle(&mut self, entity: Entity, solid: Option<Solid>) {
        if solid.is_none() && !self.obstacles.contains_key(&entity) {
            return;
        }
        self.revision += 1;
        self.layers.iter_mut().for_each(|layer| layer.set_hole(entity, solid.as_ref(), self.revision));
        let obstacles = Arc::make_mut(&mut self.obstacles);
        obstacles.remove(&entity);
        obstacles.extend(solid.map(|solid| (entity, solid)));
    }
}

/// A path that a query has found.
#[derive(Debug, Clone, PartialEq)]
pub struct NavPath {
    /// The feet at each turn, from start to end.
    pub points: Vec<Vec3>,
    /// Each jump, drop, crouch or link, with the point at which it starts.
    pub crossings: Vec<(Action, Vec3)>,
    /// Its length in plan, plus the height of its links.
    pub length_m: f32,
    /// Whether it only leads to the nearest place that can be reached.
    pub is_partial: bool,
}

impl NavPath {
    pub(crate) fn new(route: &Route, is_partial: bool) -> Self {
        let crossings = route.crossings().map(|(action, at)| (action, from_nav(at))).collect();
        Self {
            points: route.points().map(from_nav).collect(),
            crossings,
            length_m: route.length_m() as f32,
            is_partial,
        }
    }
}

/// Queries on one agent's navmesh, answered at once. Each gives `None` if its first point is not near the navmesh.
pub struct NavQueries<'a> {
    layer: &'a Layer,
    filter: QueryFilter,
    sight: Sight,
}

impl NavQueries<'_> {
    /// The navmesh itself, in the coordinates of [`to_nav`].
    pub fn navmesh(&self) -> &NavMesh {
        &self.layer.nav
    }

    /// The nearest point of the navmesh, if there is one within `range_m`.
    #[doc(alias = "sample_position")]
    pub fn nearest_point(&self, point: Vec3, range_m: f32) -> Option<Vec3> {
        Some(from_nav(self.layer.nav.nearest(to_nav(point), range_m.into())?.feet))
    }

    /// Where a straight walk towards `to` ends.
    pub fn raycast(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let (nav, start) = (&self.layer.nav, self.layer.place(to_nav(from))?);
        let way = (to_nav(to) - start.feet).truncate();
        Some(from_nav(nav.advance(start, way, |id, _| self.filter.admits(nav.gateway(id), nav)).0.feet))
    }

    /// A point drawn evenly from all that can be reached. The same seed gives the same point.
    pub fn random_reachable_point(&self, from: Vec3, seed: u64) -> Option<Vec3> {
        let sampler = Sampler::reachable(&self.layer.nav, self.layer.place(to_nav(from))?, &self.filter);
        Some(from_nav(sampler.draw(&mut defilade_nav::random::stream(seed, "random point", [0; 2])).feet))
    }

    /// The cheapest path, or a partial one.
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<NavPath> {
        self.hidden_path(from, to, &[], KeepHidden::default())
    }

    /// The path that best keeps out of the sight of those who look all round from `eyes`.
    pub fn hidden_path(&self, from: Vec3, to: Vec3, eyes: &[Vec3], keep_hidden: KeepHidden) -> Option<NavPath> {
        let request = Request {
            goal: to_nav(to),
            filter: self.filter.clone(),
            views: eyes.iter().copied().map(View::all_round).collect(),
            detour_per_m: keep_hidden.detour_per_m.into(),
        };
        let (route, is_partial) = request.answer(&self.layer.nav, &self.sight, self.layer.place(to_nav(from))?);
        Some(NavPath::new(&route, is_partial))
    }

    /// The place where the agent would stand unseen from all of `eyes` that is the shortest walk away, within `range_m`.
    ///
    /// Four places are tried to the square metre, and no more than 20,000.
    pub fn cover(&self, from: Vec3, eyes: &[Vec3], range_m: f32) -> Option<Vec3> {
        let (nav, start) = (&self.layer.nav, self.layer.place(to_nav(from))?);
        let views: Vec<View> = eyes.iter().copied().map(View::all_round).collect();
        let (sampler, mut rng) =
            (Sampler::about(nav, start, range_m.into()), defilade_nav::random::stream(0, "cover", [0; 2]));
        let drawn = (0..(4.0 * sampler.total_m2).ceil().min(20_000.0) as usize).map(|_| sampler.draw(&mut rng));
        let mut places: Vec<(f64, Place)> =
            drawn.chain([start]).map(|it| ((it.feet - start.feet).truncate().length(), it)).collect();
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best: Option<(f64, Place)> = None;
        for (straight_m, place) in places {
            let bound_m = best.map_or(range_m.into(), |(walk_m, _)| walk_m);
            if straight_m > bound_m {
                break;
            }
            let route = (!self.sight.exposes(&views, nav.agent(), place.feet))
                .then(|| nav.cheapest_route(start, place, &self.filter));
            best = route.flatten().map(|route| (route.length_m(), place)).filter(|it| it.0 <= bound_m).or(best);
        }
        best.map(|(_, place)| from_nav(place.feet))
    }
}
