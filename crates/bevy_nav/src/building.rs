//! Builds the level and its navmeshes off the main thread. The old ones serve until the new ones are ready.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use defilade_nav::agent::AgentProfile;
use defilade_nav::level::{Draft, Level, OutOfBounds, TriangleMesh};
use defilade_nav::mesh::{BuildSettings, NavMesh};

use crate::modifiers::{ModifierEntities, Modifiers};
use crate::{NavAgent, Navigation};

/// With more changed entities than this, rebuilding the tiles of each would take longer than a whole build.
const MAX_EDITS: usize = 16;
/// A navmesh tells no more surfaces than this apart.
const MAX_SURFACES: usize = 256;

/// A level and its navmeshes, without obstacles.
#[derive(Clone)]
pub struct Built {
    pub level: Arc<Level>,
    pub modifiers: Arc<Modifiers>,
    pub meshes: Vec<NavMesh>,
}

#[derive(Resource, Default)]
pub struct Builder {
    /// Each entity's triangles, by a number that also marks its brushes.
    parts: BTreeMap<usize, Arc<TriangleMesh>>,
    numbers: bevy::ecs::entity::EntityHashMap<usize>,
    next_number: usize,
    changed: BTreeSet<usize>,
    is_postponed: bool,
    /// The modifiers and the profiles that the last job was given.
    asked: (Modifiers, Vec<AgentProfile>),
    built: Option<Built>,
    task: Option<Task<Result<Built, OutOfBounds>>>,
}

struct Job {
    parts: BTreeMap<usize, Arc<TriangleMesh>>,
    changed: BTreeSet<usize>,
    modifiers: Modifiers,
    profiles: Vec<AgentProfile>,
    old: Option<Built>,
}

impl Builder {
    pub fn set_part(&mut self, entity: Entity, triangles: Option<Arc<TriangleMesh>>) {
        let number = self.numbers.remove(&entity).unwrap_or(self.next_number);
        self.next_number += 1;
        self.changed.insert(number);
        self.parts.remove(&number);
        if let Some(triangles) = triangles {
            self.numbers.insert(entity, number);
            self.parts.insert(number, triangles);
        }
    }

    /// Starts no job on this frame, since more of the level is about to come.
    pub fn postpone(&mut self) {
        self.is_postponed = true;
    }
}

impl Job {
    /// The level, and those of the old navmeshes that could be brought up to date with it.
    fn level(&self) -> Result<(Arc<Level>, Vec<NavMesh>), OutOfBounds> {
        let Some(old) = self.old.as_ref().filter(|_| self.changed.len() <= MAX_EDITS) else {
            let mut draft = Draft::named("NavLevel");
            draft.brushes = self.parts.iter().flat_map(|(&number, part)| part.brushes(number)).collect();
            return Ok((Arc::new(draft.finish()?), Vec::new()));
        };
        let mut level = old.level.clone();
        let mut meshes = if *old.modifiers == self.modifiers { old.meshes.clone() } else { Vec::new() };
        for &number in &self.changed {
            let level = Arc::make_mut(&mut level);
            let brushes = self.parts.get(&number).map(|part| part.brushes(number)).unwrap_or_default();
            let region = level.remove(|info| info.line == number).union(level.add(brushes)?);
            meshes = meshes.iter().map(|mesh| mesh.rebuilt(level, &region)).collect();
        }
        Ok((level, meshes))
    }

    fn run(self) -> Result<Built, OutOfBounds> {
        let (level, mut meshes) = self.level()?;
        for &agent in &self.profiles[meshes.len()..] {
            let links = self.modifiers.links.iter().map(|&(_, link)| link).collect();
            let settings = BuildSettings { agent, surfaces: self.modifiers.surfaces(), links };
            meshes.push(NavMesh::build_with(&level, settings, &|_| {}));
        }
        Ok(Built { level, modifiers: Arc::new(self.modifiers), meshes })
    }
}

/// Takes the result of a finished job, and starts another if anything has changed since that one began.
pub fn build(
    agents: Query<(Entity, &NavAgent), Changed<NavAgent>>,
    mut modifiers: ModifierEntities,
    mut builder: ResMut<Builder>,
    mut navigation: ResMut<Navigation>,
) {
    for (entity, agent) in &agents {
        modifiers.note(agent);
        if let Err(error) = navigation.prepare(agent.profile) {
            log::error!("{entity} gets no navmesh: {error}");
        }
    }
    if let Some(result) = builder.task.as_mut().and_then(check_ready) {
        let result = result.inspect_err(|error| log::error!("The level gets no navmesh: {}", error.cause));
        (builder.task, builder.built) = (None, result.ok());
        navigation.install(builder.built.clone());
    }
    let asked = (modifiers.current(), navigation.profiles.clone());
    let (is_postponed, is_due) =
        (std::mem::take(&mut builder.is_postponed), !builder.changed.is_empty() || asked != builder.asked);
    let has_level = !builder.parts.is_empty() || builder.built.is_some();
    if is_due && has_level && !is_postponed && builder.task.is_none() {
        builder.asked = asked.clone();
        let (modifiers, profiles) = asked;
        if modifiers.surfaces.len() > MAX_SURFACES {
            log::error!("Only the first {MAX_SURFACES} volumes and materials with a cost are told apart");
        }
        let (parts, old) = (builder.parts.clone(), builder.built.clone());
        let job = Job { parts, changed: std::mem::take(&mut builder.changed), modifiers, profiles, old };
        builder.task = Some(AsyncComputeTaskPool::get().spawn(async move { job.run() }));
    }
    navigation.is_current = builder.built.is_some() && builder.task.is_none() && !is_postponed;
}
