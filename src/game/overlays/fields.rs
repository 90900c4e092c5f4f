//! The overlays that are meshes. Each is made again, off the main thread, when what it shows has changed.

use std::sync::Arc;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::{Overlay, Shown, above, structure};
use crate::combat::Armoury;
use crate::export;
use crate::game::camera::{Rig, Viewpoint};
use crate::game::job::Job;
use crate::game::live::is_new_level;
use crate::game::render::{Coat, Finish, Paints, Shapes};
use crate::game::{Frame, Live};
use crate::planning::{Ground, Risk, RiskSettings, Situation, Stage, Tag, Threat};
use crate::world::{Body, Movers, Percepts, Smoke, Terrain};

const MIN_CELL_M: f64 = 0.5;
/// A large map gets larger cells, and a large battle only the nearest enemies.
const MAX_CELLS: f64 = 60_000.0;
const MAX_ENEMIES: usize = 16;

/// What an overlay's shapes depend on, besides the level.
#[derive(Clone, PartialEq)]
enum Subject {
    Level,
    /// About this point, in half metres.
    Near(IVec3),
    Regions(u32),
    Zones(Vec<Option<Tag>>),
    Danger(Vec<Threat>, Situation, Cover),
}

/// The obstacles and props of a running match. The match copies them before any change, since they are held here.
#[derive(Clone)]
struct Cover(Option<Arc<Ground>>);

impl PartialEq for Cover {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

#[derive(Component)]
struct Field(Overlay);

#[derive(Resource, Default)]
struct Jobs(FxHashMap<Overlay, Job<Subject, Vec<Mesh>>>);

pub fn plugin(app: &mut App) {
    let forget = |mut jobs: ResMut<Jobs>| jobs.0.clear();
    app.init_resource::<Jobs>().add_systems(Update, (forget.run_if(is_new_level), redraw).chain().in_set(Frame::Draw));
}

/// The followed body's nearest enemies, where they really are. A track does not hold weapons, so there all have rifles.
pub fn true_threats(live: &Live) -> Vec<Threat> {
    let (team, own) =
        (live.cast.team(live.followed), live.pose(live.followed).map(|pose| pose.feet).unwrap_or_default());
    let rifle = live.history().is_none().then(|| Armoury::built_in().get("rifle", "").ok()).flatten();
    let held = |id| Some(live.get::<Body>(id)?.kit.held()?.weapon.clone());
    // To a quarter of a metre, so that shuffling feet start no work.
    let rough = |feet: DVec3| ((feet * 4.0).round() / 4.0).with_z(feet.z);
    let enemies = live.fighters().filter(|(_, side, _)| *side != team);
    let mut threats: Vec<Threat> = enemies
        .filter_map(|(id, _, pose)| Some(Threat { feet: rough(pose.feet), weapon: held(id).or(rifle.clone())? }))
        .collect();
    if threats.len() > MAX_ENEMIES {
        threats.sort_by_key(|threat| threat.feet.distance(own).to_bits());
        threats.truncate(MAX_ENEMIES);
    }
    threats
}

fn situation(live: &Live) -> Situation {
    let mut situation = Situation::default();
    if let Some(simulation) = live.simulation() {
        situation.smoke = simulation.world.resource::<Smoke>().as_it_is().collect();
        let astir = simulation.world.resource::<Movers>().astir().filter(|&(_, shift)| shift < 0.5);
        let doors = astir.map(|(id, _)| &live.stage.level.movers[id as usize]);
        situation.open_doors = doors.map(|door| door.bounds.centre() + door.travel).collect();
    }
    situation
}

/// As the followed body's team knows them.
fn zones(live: &Live) -> Vec<Option<Tag>> {
    let (team, mut friends, mut enemies) = (live.cast.team(live.followed), Vec::new(), Vec::new());
    for (id, _, pose) in live.fighters().filter(|(_, own, _)| *own == team) {
        friends.push(pose.feet);
        let known = live.get::<Percepts>(id).into_iter().flat_map(|it| &it.contacts);
        enemies.extend(known.filter(|it| it.is_enemy_of(team)).map(|it| it.feet));
    }
    let name = live.cast.teams.get(usize::from(team.0)).map_or("", String::as_str);
    crate::planning::Tags::zones(&live.stage, name, &friends, &enemies)
}

fn exposure(stage: &Stage, threats: &[Threat], situation: &Situation, cover: &Cover) -> Shapes {
    let (cell_m, mut shapes) = ((stage.nav.ground_m2() / MAX_CELLS).sqrt().max(MIN_CELL_M), Shapes::default());
    for (feet, hazard) in Risk::new(stage, threats, RiskSettings::default())
        .in_situation(situation)
        .on(cover.0.as_deref())
        .exposure_map(cell_m)
    {
        let corner = |(x, y): (f64, f64)| above(feet + DVec3::new(x, y, 0.0) * cell_m / 2.0, 0.06);
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(corner);
        export::shade(hazard).inspect(|&colour| shapes.facing(corners, Vec3::Z, Coat::of(colour).faint(0.72)));
    }
    shapes
}

fn shapes(overlay: Overlay, subject: &Subject, stage: &Stage) -> Vec<Shapes> {
    match (overlay, subject) {
        (Overlay::Cells, Subject::Near(about)) => vec![structure::cells(stage, about.as_dvec3() / 2.0)],
        (_, Subject::Near(about)) => structure::visibility_graph(stage, about.as_dvec3() / 2.0).into(),
        (_, Subject::Regions(level)) => vec![structure::regions(stage, *level)],
        (_, Subject::Zones(zones)) => vec![structure::tags(stage, zones)],
        (_, Subject::Danger(threats, situation, cover)) => vec![exposure(stage, threats, situation, cover)],
        (Overlay::Brushes, _) => vec![structure::brushes(stage)],
        (Overlay::Rooms, _) => vec![structure::rooms(stage)],
        (Overlay::Areas, _) => vec![structure::areas(stage)],
        (_, Subject::Level) => vec![structure::gateways(stage)],
    }
}

fn redraw(
    mut commands: Commands,
    (live, shown, paints): (Res<Live>, Res<Shown>, Res<Paints>),
    (rig, viewpoint): (Res<Rig>, Res<Viewpoint>),
    (mut jobs, mut meshes): (ResMut<Jobs>, ResMut<Assets<Mesh>>),
    mut drawn: Query<(Entity, &Field, &mut Visibility)>,
) {
    use Overlay::*;
    let feet = live.pose(live.followed).map_or(rig.focus, |pose| pose.feet);
    let middle = match *viewpoint {
        Viewpoint::Aerial | Viewpoint::Top => rig.focus,
        Viewpoint::Free => rig.eye,
        _ => feet,
    };
    let near = (((middle / 16.0).round() * 16.0).with_z(feet.z + 1.0) * 2.0).round().as_ivec3();
    for overlay in [Brushes, Cells, Areas, Gateways, Visibility, Rooms, Regions, Tags, Exposure]
        .into_iter()
        .filter(|&it| shown.has(it))
    {
        let subject = match overlay {
            Cells | Visibility => Subject::Near(near),
            Regions => Subject::Regions(shown.0.map_or(0, |layers| layers.region_level)),
            Tags => Subject::Zones(zones(&live)),
            Exposure => {
                let ground = live.simulation().and_then(|it| it.world.resource::<Terrain>().ground.clone());
                Subject::Danger(true_threats(&live), situation(&live), Cover(ground))
            }
            _ => Subject::Level,
        };
        let stage = Arc::clone(&live.stage);
        let make = move |subject| shapes(overlay, &subject, &stage).into_iter().filter_map(Shapes::into_mesh).collect();
        let Some(made) = jobs.0.entry(overlay).or_default().poll(subject, live.is_still, make) else { continue };
        drawn
            .iter()
            .filter(|(_, field, _)| field.0 == overlay)
            .for_each(|(entity, ..)| commands.entity(entity).despawn());
        for mesh in made {
            commands.spawn((Field(overlay), Mesh3d(meshes.add(mesh)), paints.of(Finish::Glow), NotShadowCaster));
        }
    }
    for (_, field, mut visibility) in &mut drawn {
        visibility.set_if_neq(if shown.has(field.0) { default() } else { bevy::prelude::Visibility::Hidden });
    }
}
