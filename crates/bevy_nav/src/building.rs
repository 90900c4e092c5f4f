//! Builds the level and its navmeshes off the main thread. The old ones serve until the new ones are ready.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bevy::math::DVec3;
use bevy::prelude::*;
use defilade_nav::agent::AgentProfile;
use defilade_nav::collision::Bounds;
use defilade_nav::level::{DRAUGHT_M, Draft, Level, TriangleMesh, limits};
use defilade_nav::mesh::{BuildSettings, NavMesh};

use crate::modifiers::{ModifierEntities, Modifiers};
use crate::{NavAgent, Navigation};

/// Changes that are nearer together than this are rebuilt as one.
const TOGETHER_M: f64 = 8.0;
/// With changes in more places than this, rebuilding the tiles of each would take longer than a whole build.
const MAX_REGIONS: usize = 32;
/// A navmesh tells no more surfaces than this apart.
const MAX_SURFACES: usize = 256;
/// A game that spawns geometry on every frame must still get its builds.
const MAX_POSTPONED_FRAMES: u32 = 3;

type Part = (Entity, Arc<TriangleMesh>);

/// A level and its navmeshes, without obstacles.
#[derive(Clone)]
pub struct Built {
    pub level: Arc<Level>,
    pub modifiers: Arc<Modifiers>,
    pub meshes: Vec<NavMesh>,
    /// The box about each part that is in the level.
    bounds: BTreeMap<usize, Bounds>,
}

#[derive(Resource, Default)]
pub struct Builder {
    /// The number that marks each entity's brushes.
    numbers: bevy::ecs::entity::EntityHashMap<usize>,
    next_number: usize,
    /// What each part has become since the last job began.
    changes: BTreeMap<usize, Option<Part>>,
    is_postponed: bool,
    postponed_frames: u32,
    /// The modifiers and the profiles that the last job was given.
    asked: (Modifiers, Vec<AgentProfile>),
    built: Option<Built>,
    /// Where the job that is under way will put its result.
    result: Option<Arc<OnceLock<Built>>>,
}

struct Job {
    changes: BTreeMap<usize, Option<Part>>,
    modifiers: Modifiers,
    profiles: Vec<AgentProfile>,
    old: Option<Built>,
}

impl Builder {
    pub fn set_part(&mut self, entity: Entity, triangles: Option<Arc<TriangleMesh>>) {
        let number = self.numbers.remove(&entity).unwrap_or(self.next_number);
        self.next_number += 1;
        self.numbers.extend(triangles.is_some().then_some((entity, number)));
        self.changes.insert(number, triangles.map(|triangles| (entity, triangles)));
    }

    /// Starts no job on this frame, since more of the level is about to come.
    pub fn postpone(&mut self) {
        self.is_postponed = true;
    }
}

/// Adds a box to some that lie apart, and merges it with those that are near it.
fn add_region(regions: &mut Vec<Bounds>, mut region: Bounds) {
    let reach = DVec3::new(TOGETHER_M, TOGETHER_M, f64::MAX);
    while let Some(index) = regions.iter().position(|other| other.touches(&region.padded(reach))) {
        region = region.union(regions.swap_remove(index));
    }
    regions.push(region);
}

impl Job {
    fn run(self) -> Built {
        let mut bounds = self.old.as_ref().map(|old| old.bounds.clone()).unwrap_or_default();
        let (mut regions, mut brushes) = (Vec::new(), Vec::new());
        self.changes.keys().filter_map(|number| bounds.remove(number)).for_each(|old| add_region(&mut regions, old));
        let mut all = bounds.values().fold(Bounds::EMPTY, |all, part| all.union(*part));
        for (&number, (entity, triangles)) in
            self.changes.iter().filter_map(|(number, part)| Some((number, part.as_ref()?)))
        {
            let own = triangles.brushes(number);
            let Some(region) = own.iter().map(|(brush, _)| brush.bounds).reduce(Bounds::union) else { continue };
            if let Some(cause) = limits::exceeded_by(&all.union(region).padded(DVec3::splat(DRAUGHT_M))) {
                log::error!("{entity} is left out of the navmesh: {cause}");
                continue;
            }
            all = all.union(region);
            bounds.insert(number, region);
            add_region(&mut regions, region);
            brushes.extend(own);
        }

        const CHECKED: &str = "every part is within the limits";
        let (level, mut meshes) = match &self.old {
            None => {
                let mut draft = Draft::named("NavLevel");
                draft.brushes = brushes;
                (Arc::new(draft.finish().expect(CHECKED)), Vec::new())
            }
            Some(old) => {
                let mut level = old.level.clone();
                if !regions.is_empty() {
                    let level = Arc::make_mut(&mut level);
                    level.remove(|info| self.changes.contains_key(&info.line));
                    level.add(brushes).expect(CHECKED);
                }
                let kept =
                    old.meshes.iter().filter(|_| *old.modifiers == self.modifiers && regions.len() <= MAX_REGIONS);
                let rebuilt =
                    |mesh: &NavMesh| regions.iter().fold(mesh.clone(), |mesh, region| mesh.rebuilt(&level, region));
                (level.clone(), kept.map(rebuilt).collect())
            }
        };
        for &agent in &self.profiles[meshes.len()..] {
            let links = self.modifiers.links.iter().map(|&(_, link)| link).collect();
            let settings = BuildSettings { agent, surfaces: self.modifiers.surfaces(), links };
            meshes.push(NavMesh::build_with(&level, settings, &|_| {}));
        }
        Built { level, modifiers: Arc::new(self.modifiers), meshes, bounds }
    }

    /// It gets a thread of its own, since Bevy's async pool may have only the one that the searches need.
    fn start(self) -> Arc<OnceLock<Built>> {
        let result = Arc::new(OnceLock::new());
        let slot = result.clone();
        let work = move || _ = slot.set(self.run());
        if cfg!(target_family = "wasm") {
            work();
        } else {
            std::thread::spawn(work);
        }
        result
    }
}

/// Takes the result of a finished job, and starts another if anything has changed since that one began.
pub fn build(
    agents: Query<(Entity, &NavAgent), Changed<NavAgent>>,
    modifiers: ModifierEntities,
    mut builder: ResMut<Builder>,
    mut navigation: ResMut<Navigation>,
) {
    for (entity, agent) in &agents {
        if let Err(error) = navigation.prepare(agent) {
            log::error!("{entity} gets no navmesh: {error}");
        }
    }
    if let Some(built) = builder.result.as_ref().and_then(|result| result.get()).cloned() {
        navigation.install(&built);
        (builder.result, builder.built) = (None, Some(built));
    }
    let is_postponed = std::mem::take(&mut builder.is_postponed);
    builder.postponed_frames = if is_postponed { builder.postponed_frames + 1 } else { 0 };
    let asked = (modifiers.current(&navigation.cost_names), navigation.profiles.clone());
    let is_due = !builder.changes.is_empty() || (builder.built.is_some() && asked != builder.asked);
    if is_due && builder.result.is_none() && !(1..=MAX_POSTPONED_FRAMES).contains(&builder.postponed_frames) {
        builder.asked = asked.clone();
        let (modifiers, profiles) = asked;
        if modifiers.surfaces.len() > MAX_SURFACES {
            log::error!("Only the first {MAX_SURFACES} volumes and materials with a cost are told apart");
        }
        let (changes, old) = (std::mem::take(&mut builder.changes), builder.built.clone());
        builder.result = Some(Job { changes, modifiers, profiles, old }.start());
    }
    navigation.is_current = builder.built.is_some() && builder.result.is_none() && !is_postponed;
}
