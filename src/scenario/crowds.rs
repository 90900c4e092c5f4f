//! A scenario's `[[crowds]]` of civilians, and putting them on the map.

use std::sync::Arc;

use defilade_formats::document::Located;
use defilade_formats::{Error, Result};
use defilade_nav::clock::ticks;
use defilade_nav::mesh::{Place, Sampler};
use defilade_nav::random;
use glam::{DVec2, DVec3, IVec3};
use rand::RngExt;
use rustc_hash::FxHashMap;

use super::member::{self, Member};
use super::spec::{ActivityKind, CrowdSpec};
use crate::ai::{Activity, Civilian, Habit};
use crate::planning::{Planner, Stage};
use crate::world::{BodyId, Simulation, Terrain};

pub const MAX_CIVILIANS: u32 = 20_000;
/// With more than one to each of these, random places soon find no room.
const MIN_M2: f64 = 1.0;
const APART_M: f64 = 0.7;
pub const DEFAULT_MPS: f64 = 1.4;
/// So many set out on their first errand in a second, which is about as many as can be planned.
const SETTING_OUT_PER_S: f64 = 200.0;

pub struct Crowd {
    habit: Arc<Habit>,
    pace_mps: f64,
    /// The floor on which those who travel gather.
    destinations: Option<Sampler>,
}

impl Crowd {
    pub fn ids(&self) -> impl Iterator<Item = BodyId> + use<> {
        self.habit.members.clone().map(BodyId)
    }
}

pub fn civilian_name(number: usize) -> String {
    format!("civilian-{}", number + 1)
}

fn read_activity(spec: &CrowdSpec, members: &[Member]) -> Result<Activity> {
    let kind = spec.activity.value.unwrap_or(match (spec.to.get(), spec.leader.get()) {
        (Some(_), _) => ActivityKind::Travel,
        (_, Some(_)) => ActivityKind::Follow,
        _ => ActivityKind::Errands,
    });
    if kind != ActivityKind::Follow {
        spec.leader.refuse("has no effect, since only the activity `follow` uses it")?;
    }
    if kind != ActivityKind::Travel {
        spec.to.refuse("has no effect, since only the activity `travel` uses it")?;
    }
    Ok(match kind {
        ActivityKind::Errands => Activity::Errands,
        ActivityKind::Wander => Activity::Wander,
        ActivityKind::Flock => Activity::Flock,
        ActivityKind::Follow => Activity::Follow(member::find(members, spec.leader.require()?, spec.leader.place())?),
        ActivityKind::Travel => Activity::Travel,
        ActivityKind::Stand => Activity::Stand,
    })
}

fn read(
    Located { value: spec, origin }: &Located<CrowdSpec>,
    first_id: u32,
    members: &[Member],
    stage: &Stage,
) -> Result<Crowd> {
    let count = spec.count.require_within(0..=MAX_CIVILIANS)?;
    let activity = read_activity(spec, members)?;
    if first_id as usize - members.len() + count as usize > MAX_CIVILIANS as usize {
        return Err(Error::new(
            &origin.place,
            format!("the scenario has more than the limit of {MAX_CIVILIANS} civilians"),
        ));
    }
    let nav = &stage.pedestrian_mesh().nav;
    let near = spec.near.read(|_, _| stage.read_place(&spec.near))?;
    if near.is_none() {
        spec.radius_m.refuse("has no effect without `near`")?;
    }
    let radius_m = spec.radius_m.within(0.5..=10_000.0)?.unwrap_or(20.0);
    let everywhere = || Sampler::new(nav, nav.largest_component().filter(|&id| nav.area(id).flags.door.is_none()));
    let haunt = near.map_or_else(everywhere, |near| Sampler::about(nav, near, radius_m));
    if haunt.total_m2 < MIN_M2 * f64::from(count) {
        let cause = format!("{count} civilians have only {:.0} m² of floor, and need {MIN_M2} m² each", haunt.total_m2);
        return Err(Error::new(&origin.place, cause).with_remedy("lower `count`, raise `radius_m`, or move `near`"));
    }
    let gathering = || {
        let place = stage.read_place(&spec.to)?;
        let start = near.map(|near| near.area).or(nav.largest_component().next());
        if !start.is_some_and(|start| nav.are_joined(start, place.area)) {
            return Err(spec.to.error("cannot be walked to by civilians, who do not jump, climb, stoop or take lifts"));
        }
        Ok(Sampler::about(nav, place, 1.0 + 0.8 * f64::from(count).sqrt()))
    };
    let planner = spec.planner.value.unwrap_or(Planner::Quartz);
    if !matches!(planner, Planner::Quartz | Planner::Flat) {
        return Err(Error::unknown(
            spec.planner.place(),
            "planner for civilians",
            &planner.to_string(),
            ["quartz", "flat"],
        ));
    }
    let habit = Habit {
        activity,
        planner,
        haunt,
        circle: near.map(|near| (near.feet, radius_m)),
        members: first_id..first_id + count,
    };
    Ok(Crowd {
        habit: Arc::new(habit),
        pace_mps: spec.pace_mps.within(0.3..=4.0)?.unwrap_or(DEFAULT_MPS),
        destinations: (activity == Activity::Travel).then(gathering).transpose()?,
    })
}

pub fn read_all(specs: &[Located<CrowdSpec>], members: &[Member], stage: &Stage) -> Result<Vec<Crowd>> {
    let mut crowds: Vec<Crowd> = Vec::new();
    for spec in specs {
        crowds.push(read(spec, (members.len() + count(&crowds)) as u32, members, stage)?);
    }
    Ok(crowds)
}

pub fn count(crowds: &[Crowd]) -> usize {
    crowds.iter().map(|crowd| crowd.habit.members.len()).sum()
}

/// The places that people have been given.
#[derive(Default)]
pub struct Taken(FxHashMap<IVec3, Vec<DVec3>>);

impl Taken {
    fn cell(feet: DVec3) -> IVec3 {
        (feet / 2.0).floor().as_ivec3().with_z(0)
    }

    fn add(&mut self, feet: DVec3) {
        self.0.entry(Self::cell(feet)).or_default().push(feet);
    }

    /// Takes a place if nobody is near it.
    pub fn take(&mut self, feet: DVec3) -> bool {
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(DVec2::from);
        let cells = corners.iter().filter_map(|corner| self.0.get(&Self::cell(feet + corner.extend(0.0) * APART_M)));
        let is_free = cells.flatten().all(|other| other.distance(feet) >= APART_M);
        is_free.then(|| self.add(feet)).is_some()
    }
}

pub fn spawn_all(crowds: &[Crowd], simulation: &mut Simulation, seed: u64) {
    const MAX_DRAWS: usize = 200;
    let Some(pedestrian_mesh) = simulation.world.resource::<Terrain>().pedestrian_mesh.clone() else { return };
    let (mut starts, mut ends, mut number) = (Taken::default(), Taken::default(), 0);
    simulation.bodies().for_each(|(_, body)| starts.add(body.motion.feet));
    for Crowd { habit, pace_mps, destinations } in crowds {
        for id in habit.members.clone() {
            let mut rng = random::stream(seed, "civilian", [id.into(), 0]);
            // Where crowds overlap and fill the floor, two start too near each other and then part.
            let mut draw = |floor: &Sampler, taken: &mut Taken| -> Place {
                let mut free = (0..MAX_DRAWS).filter_map(|_| pedestrian_mesh.nav.free_place(floor.draw(&mut rng)));
                free.find(|place| taken.take(place.feet)).unwrap_or_else(|| floor.draw(&mut rng))
            };
            let (start, end) =
                (draw(&habit.haunt, &mut starts), destinations.as_ref().map(|floor| draw(floor, &mut ends)));
            let (yaw_rad, pace_mps) = (rng.random_range(-3.0..3.0), pace_mps * rng.random_range(0.85..1.15));
            let rest_s = if habit.activity == Activity::Errands {
                rng.random::<f64>() * count(crowds) as f64 / SETTING_OUT_PER_S
            } else {
                0.0
            };
            let brain = Civilian::new(habit.clone(), pace_mps, DVec2::from_angle(yaw_rad), end, ticks(rest_s));
            simulation.add_civilian(&civilian_name(number), start, yaw_rad, brain);
            number += 1;
        }
    }
}
