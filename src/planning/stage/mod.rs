//! A level with its areas: the static data that all planners and simulations on it share.

pub mod bake;
mod map_source;
mod points;
mod variants;

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use defilade_formats::document::point_text;
use defilade_formats::error::option;
use defilade_formats::mesh::Model;
use defilade_formats::{Error, Result};
use defilade_nav::agent::AgentProfile;
use defilade_nav::agent::body::BOX;
use defilade_nav::agent::stance::{Posture, Stance};
use defilade_nav::collision::Mask;
use defilade_nav::level::{Level, MapEntity};
use defilade_nav::mesh::{AreaId, BuildSettings, Buildings, Hole, NavMesh, Place};
use defilade_nav::quartz::{RouteTable, VisibilityGraph};
use glam::DVec3;
pub use map_source::{Format, MapSource};

use super::visibility::Visibility;
use super::{CellSet, Ground, Ruling, TacticalGraph, Tags};

/// A map that is ready to plan and play on.
#[derive(Debug)]
#[doc(alias("level", "navmesh", "map"))]
pub struct Stage {
    pub(crate) level: Level,
    pub(crate) nav: NavMesh,
    /// What a level that is a mesh looks like.
    pub(crate) model: Option<Box<Model>>,
    pub(crate) build_time: Duration,
    /// What the level's `info_tactical` entities say.
    pub(crate) rulings: Vec<Ruling>,
    buildings: OnceLock<Buildings>,
    ground: OnceLock<Ground>,
    route_table: OnceLock<Option<RouteTable>>,
    pedestrian_mesh: OnceLock<Ground>,
    visibility_graph: OnceLock<VisibilityGraph>,
    stored_graph: bake::StoredGraph,
    tactical_graph: OnceLock<TacticalGraph>,
    tags: OnceLock<Tags>,
    resting_props: OnceLock<Vec<Hole>>,
    visibility: OnceLock<Visibility>,
    variant: OnceLock<Box<variants::Variant>>,
}

impl Stage {
    /// Parses the map and derives its areas and gateways: for a human, or for the agent that it was baked for.
    pub fn load(source: &MapSource) -> Result<Self> {
        Self::load_watched(source, None, &|_| {})
    }

    /// The same for another agent, to plan its routes.
    pub fn load_for(source: &MapSource, agent: AgentProfile) -> Result<Self> {
        Self::load_watched(source, Some(agent), &|_| {})
    }

    /// `on_progress` is told the share of the areas and gateways that is done.
    pub(crate) fn load_watched(
        source: &MapSource,
        agent: Option<AgentProfile>,
        on_progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Self> {
        let baked_for = source.bake.as_ref().map(|bake| bake.agent);
        let agent = agent.or(baked_for).unwrap_or_default().checked().map_err(|bad| {
            let remedy = format!("give a number from {} to {}", bad.range.start(), bad.range.end());
            Error::new(option(bad.field), format!("{} is out of range", bad.value)).with_remedy(remedy)
        })?;
        if baked_for.is_some_and(|other| other != agent) {
            return Err(Error::new(&source.name, "it was baked for another agent")
                .with_remedy("leave out the agent's size, or bake the map again for this agent"));
        }
        let Some(stage) = Self::from_bake(source)? else { return Self::build(source, agent, on_progress) };
        let is_mesh = defilade_formats::mesh::is_mesh(&source.name, &source.bytes);
        let model = is_mesh.then(|| Model::read(&source.name, &source.bytes, source.units_per_metre)).transpose()?;
        Ok(Self { model: model.map(Box::new), ..stage })
    }

    fn build(source: &MapSource, agent: AgentProfile, on_progress: &(dyn Fn(f64) + Sync)) -> Result<Self> {
        // WebAssembly has no clock.
        let now = || cfg!(not(target_family = "wasm")).then(Instant::now);
        let (mut model, mut started) = (None, None);
        let (mut level, drawn) = match source.parse()? {
            Format::Brushes(level) => (*level, None),
            Format::Mesh(read) => {
                started = now();
                (model.insert(read).level(&source.name)?, None)
            }
            Format::AreaXml(text) => defilade_formats::area_map::read(&source.name, &text)?,
        };
        let (started, settings) = (started.or_else(now), BuildSettings { agent, ..BuildSettings::default() });
        // The areas that a file draws are for a human.
        let nav = match drawn.filter(|_| agent == AgentProfile::HUMAN) {
            Some((areas, gateways)) => NavMesh::of(&level, settings, areas, gateways),
            None => NavMesh::build_with(&level, settings, on_progress),
        };
        let build_time = started.map_or(Duration::ZERO, |started| started.elapsed());
        if nav.area_ids().next().is_none() {
            let skipped = level.warnings.first().map(|first| format!(" ({first})")).unwrap_or_default();
            let remedy = match model {
                Some(_) => format!("check that its floors face upwards, its units per metre, and {}", option("up")),
                None => format!(
                    "add a solid brush with a level top and {} m of room above it, or check the map's units per metre",
                    agent.height_m
                ),
            };
            return Err(Error::new(&level.name, format!("the map has no floor that a body can stand on{skipped}"))
                .with_remedy(remedy));
        }
        let adrift = level.spawns().filter(|spawn| nav.drop_to_floor(&level, spawn.origin).is_none()).map(|spawn| {
            let (place, at) = (level.place("entity", spawn.line), point_text(spawn.origin));
            format!("{place}: the spawn at {at} has no floor beneath it")
        });
        let warnings: Vec<String> = adrift.chain(Ruling::all(&level, &nav).filter_map(|read| read.err())).collect();
        level.warnings.extend(warnings);
        Ok(Self { model, build_time, ..Self::of(level, nav) })
    }

    fn of(level: Level, nav: NavMesh) -> Self {
        Self {
            rulings: Ruling::all(&level, &nav).flatten().collect(),
            level,
            nav,
            model: None,
            build_time: Duration::ZERO,
            buildings: OnceLock::new(),
            ground: OnceLock::new(),
            route_table: OnceLock::new(),
            pedestrian_mesh: OnceLock::new(),
            visibility_graph: OnceLock::new(),
            stored_graph: bake::StoredGraph::default(),
            tactical_graph: OnceLock::new(),
            tags: OnceLock::new(),
            resting_props: OnceLock::new(),
            visibility: OnceLock::new(),
            variant: OnceLock::new(),
        }
    }

    /// The eyes of one who stands here, or kneels where the ceiling is too low.
    pub(crate) fn eye_at(&self, feet: DVec3) -> DVec3 {
        let posture = if self.has_line_of_sight(feet + DVec3::Z, feet + DVec3::Z * BOX.height_m) {
            Posture::Stand
        } else {
            Posture::Kneel
        };
        feet + Stance::of(posture).eye_offset(0.0)
    }

    /// Worked out when it is first asked for.
    pub(crate) fn buildings(&self) -> &Buildings {
        alone(&self.buildings, || Buildings::new(&self.nav, &self.level))
    }

    /// `None` outdoors.
    pub(crate) fn building_of(&self, area: AreaId) -> Option<u32> {
        self.buildings().indoors(area).map(|indoors| indoors.building)
    }

    /// The areas with their regions, before any obstacle.
    pub(crate) fn ground(&self) -> &Ground {
        alone(&self.ground, || Ground::new(self.nav.clone(), self.buildings()))
    }

    /// Tables of whole routes over that ground, unless it is too large for them.
    pub(crate) fn route_table(&self) -> Option<&RouteTable> {
        alone(&self.route_table, || RouteTable::new(self.ground())).as_ref()
    }

    /// The areas and regions of civilians, who only walk.
    pub(crate) fn pedestrian_mesh(&self) -> &Ground {
        alone(&self.pedestrian_mesh, || Ground::new(self.nav.for_pedestrians(&self.level), self.buildings()))
    }

    pub(crate) fn visibility_graph(&self) -> &VisibilityGraph {
        alone(&self.visibility_graph, || VisibilityGraph::new(self.ground(), &self.level.space))
    }

    pub(crate) fn tactical_graph(&self) -> &TacticalGraph {
        let buildings = self.buildings();
        let build = || TacticalGraph::new(&self.nav, buildings);
        self.tactical_graph.get_or_init(|| self.stored_graph.decode().unwrap_or_else(build))
    }

    /// The cells of the tactical graph in which a body is in view of one who stands at a place, with every door open.
    pub(crate) fn seen_from(&self, place: Place, posture: Posture) -> Option<&CellSet> {
        let graph = self.tactical_graph();
        Some(graph.seen_from(graph.cell_at(place)?, posture, &self.level.space))
    }

    pub(crate) fn tags(&self) -> &Tags {
        alone(&self.tags, || Tags::new(self))
    }

    /// The level's own props, where they lie as a match begins.
    pub(crate) fn resting_props(&self) -> &[Hole] {
        self.resting_props.get_or_init(|| crate::physics::Props::resting_on(&self.level, self.nav.agent()))
    }

    pub(crate) fn visibility(&self) -> &Visibility {
        self.visibility.get_or_init(|| Visibility::new(&self.level, &self.nav, self.resting_props().iter()))
    }

    /// Builds now what a tick or an edit would otherwise build on first use, which in a city takes seconds.
    pub(crate) fn prepare(&self) {
        _ = (self.route_table(), self.pedestrian_mesh(), self.visibility_graph());
        _ = (self.tactical_graph(), self.visibility());
    }

    /// The level and its navmesh as XML.
    pub(crate) fn to_area_map(&self) -> std::io::Result<Vec<u8>> {
        defilade_formats::area_map::write(&self.level, &self.nav, self.buildings())
    }

    /// The agent that its navmesh is built for.
    pub fn agent(&self) -> AgentProfile {
        *self.nav.agent()
    }

    /// What was wrong in the file but did not stop it from loading, each with its line.
    pub fn warnings(&self) -> &[String] {
        &self.level.warnings
    }

    /// The nearest place to stand within 1 m sideways, 0.6 m up or 2 m down, with no solid in between.
    pub fn snap(&self, point: DVec3) -> Option<Place> {
        self.nav.snap_within(&self.level.space, point)
    }

    /// The same for a body that was at `last` a moment ago, and is most often still on that area.
    pub(crate) fn snap_from(&self, last: Place, feet: DVec3) -> Option<Place> {
        let place = self.nav.place(last.area, feet.truncate());
        let is_on_it =
            (place.feet.z - feet.z).abs() < 0.05 && self.nav.area(last.area).outline.contains(feet.truncate());
        if is_on_it { Some(place) } else { self.snap(feet) }
    }

    /// Whether nothing of the level blocks the line between two points.
    pub fn has_line_of_sight(&self, from: DVec3, to: DVec3) -> bool {
        self.level.space.is_clear(from, to, Mask::SIGHT)
    }

    /// The place nearest to `feet` that `is_free`, among some that can be walked to from there and back.
    pub(crate) fn room_near(&self, feet: DVec3, is_free: impl Fn(DVec3) -> bool) -> Option<Place> {
        const TRIES: u32 = 2000;
        let centre = self.snap(feet)?;
        // A sunflower spiral covers the ground evenly from the middle out.
        let spiral =
            (0..TRIES).map(|turn| glam::DVec2::from_angle(2.4 * f64::from(turn)) * 0.6 * f64::from(turn).sqrt());
        let is_near = |place: &Place| {
            let max_m = 1.5 * place.feet.distance(centre.feet) + 1.0;
            let is_short = |from, to| self.nav.shortest_route(from, to).is_some_and(|route| route.length_m() <= max_m);
            is_short(centre, *place) && is_short(*place, centre)
        };
        spiral
            .filter_map(|offset| self.snap(centre.feet + offset.extend(0.0)))
            .filter(|place| is_free(place.feet))
            .find(is_near)
    }

    /// The places of the spawns that stand on an area.
    pub(crate) fn spawns(&self) -> impl Iterator<Item = (&MapEntity, Place)> {
        self.level.spawns().filter_map(|spawn| Some((spawn, self.nav.drop_to_floor(&self.level, spawn.origin)?)))
    }

    /// The floor beneath some feet, or else the nearest that can be reached.
    pub(crate) fn floor_under(&self, feet: DVec3) -> DVec3 {
        let beneath = self.nav.drop_to_floor(&self.level, feet + DVec3::Z * 0.1);
        beneath.map_or_else(|| self.nearest_ground(feet), |place| place.feet)
    }

    pub(crate) fn nearest_ground(&self, point: DVec3) -> DVec3 {
        let on_ground = self.nav.ground().map(|id| self.nav.nearest_on(id, point).feet);
        on_ground.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or_default()
    }
}

/// Makes a cell's value on a pool of its own. A thread of the common pool that waited for parallel work here would
/// take up other work meanwhile, which may ask for the same cell and so wait for itself.
fn alone<T: Send + Sync>(cell: &OnceLock<T>, make: impl Fn() -> T + Sync) -> &T {
    cell.get_or_init(|| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        let made =
            pool.ok().and_then(|pool| std::thread::scope(|scope| scope.spawn(|| pool.install(&make)).join().ok()));
        made.unwrap_or_else(&make)
    })
}
