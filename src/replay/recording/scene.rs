//! What there is to see at one tick. The window draws these, whether they come from a match or a recording.

use defilade_nav::level::PropKind;
use defilade_nav::mesh::Obstacle;
use glam::{DVec3, Quat};
use serde::{Deserialize, Serialize};

use crate::ai::squad::Call;
use crate::combat::aim::Aim;
use crate::control::edits::newcomers_name;
use crate::physics::Props;
use crate::scenario::{Scenario, crowds};
use crate::world::{
    Body, BodyId, BrokenPanes, Event, Goods, Grenades, Items, Movers, Obstacles, Simulation, Smoke, Task, Team,
};

/// What stays the same through a match.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cast {
    pub scenario: String,
    pub teams: Vec<String>,
    /// Each body's name and team.
    pub bodies: Vec<(String, Team)>,
    pub weapons: Vec<String>,
    /// Each objective's team, centre and radius.
    pub spots: Vec<(Team, DVec3, f64)>,
}

impl Cast {
    pub fn of(scenario: &Scenario) -> Self {
        let sides = (0..).map(Team).zip(&scenario.rules.teams);
        let circles = sides.flat_map(|(team, side)| {
            side.objectives.iter().filter_map(move |objective| Some((team, objective.circle()?)))
        });
        let members = scenario.members.iter().map(|member| (member.body_spec.name.to_string(), member.body_spec.team));
        let civilians =
            (0..crowds::count(&scenario.crowds)).map(|number| (crowds::civilian_name(number), Team::CIVILIAN));
        Self {
            scenario: scenario.rules.name.clone(),
            teams: scenario.rules.teams.iter().map(|side| side.name.clone()).collect(),
            bodies: members.chain(civilians).collect(),
            weapons: scenario.armoury.names().map(str::to_owned).collect(),
            spots: circles.map(|(team, circle)| (team, circle.centre.feet, circle.radius_m)).collect(),
        }
    }

    /// `place` is where the name was given.
    #[cfg(feature = "view")]
    pub(crate) fn body(&self, name: &str, place: &str) -> defilade_formats::Result<BodyId> {
        let names = || self.bodies.iter().map(|(name, _)| name.as_str());
        let index = names().position(|known| defilade_formats::document::is_same_name(known, name));
        index
            .map(|index| BodyId(index as u32))
            .ok_or_else(|| defilade_formats::Error::unknown(place, "member", name, names()))
    }

    /// Takes in those who have been added to the match, and lets go of those who have not been yet.
    pub fn follow(&mut self, scene: &Scene) {
        self.bodies.truncate(scene.poses.len().saturating_sub(scene.newcomers.len()));
        for &team in &scene.newcomers {
            let side = self.teams.get(usize::from(team.0)).map_or(Team::CIVILIAN_NAME, String::as_str);
            self.bodies.push((newcomers_name(side, BodyId(self.bodies.len() as u32)), team));
        }
    }

    pub fn team(&self, id: BodyId) -> Team {
        self.bodies.get(id.index()).map_or(Team::CIVILIAN, |(_, team)| *team)
    }

    pub fn name(&self, id: BodyId) -> &str {
        self.bodies.get(id.index()).map_or("somebody", |(name, _)| name)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    pub feet: DVec3,
    pub aim: Aim,
    pub height_m: f64,
    pub lean: f64,
    /// Rounded up, so that 0 is death.
    pub health: u8,
    pub has_surrendered: bool,
    /// An index into the cast's weapons.
    pub weapon: Option<usize>,
    pub chore: Option<Chore>,
    /// It is not to be drawn.
    pub is_absent: bool,
}

/// What a body's hands are seen to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chore {
    Reload,
    Draw,
    Throw,
    Tend,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Thing {
    Crate,
    Barrel,
    Grenade,
    Weapon,
    Ammo,
    FirstAid,
    Armour,
    Trophy,
    /// A metre of barricade.
    Panel,
    Vehicle,
    /// A metre of them.
    Sandbags,
}

/// The events that can be seen or read.
#[derive(Debug, Clone, PartialEq)]
pub enum Mark {
    Shot { by: BodyId },
    Flight { from: DVec3, to: DVec3 },
    Impact { at: DVec3, normal: DVec3 },
    Hit { by: BodyId, target: BodyId, at: DVec3 },
    Blast { at: DVec3, radius_m: f64 },
    Shattered { pane: u32 },
    Died { body: BodyId, by: Option<BodyId> },
    Surrendered { body: BodyId },
    Said { by: BodyId, phrase: String },
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scene {
    /// In order of body id.
    pub poses: Vec<Pose>,
    pub things: Vec<(Thing, DVec3, Quat)>,
    /// Each cloud of smoke's centre and radius.
    pub clouds: Vec<(DVec3, f64)>,
    /// The doors and lifts that are not at rest in their usual place, each with its shift.
    pub movers: Vec<(u32, f64)>,
    /// The brushes of the panes that have shattered.
    pub broken_panes: Vec<u32>,
    pub marks: Vec<Mark>,
    /// The teams of the last bodies, which were added during the match.
    pub newcomers: Vec<Team>,
}

impl Mark {
    pub fn all_of(simulation: &Simulation) -> impl Iterator<Item = Self> + '_ {
        simulation.events().iter().filter_map(mark_of)
    }

    /// Whether it belongs on a timeline.
    pub fn is_notable(&self) -> bool {
        match self {
            Self::Blast { .. } | Self::Died { .. } | Self::Surrendered { .. } => true,
            Self::Said { phrase, .. } => Call::parse(phrase).and_then(Call::addressee).is_some(),
            _ => false,
        }
    }
}

fn mark_of(event: &Event) -> Option<Mark> {
    Some(match *event {
        Event::Shot { by } => Mark::Shot { by },
        Event::Flight { from, to } => Mark::Flight { from, to },
        Event::Impact { at, normal, .. } => Mark::Impact { at, normal },
        Event::Hit { by, target, at, .. } => Mark::Hit { by, target, at },
        Event::Blast { at, radius_m, .. } => Mark::Blast { at, radius_m },
        Event::Shattered { pane } => Mark::Shattered { pane },
        Event::Died { body, by } => Mark::Died { body, by },
        Event::Surrendered { body } => Mark::Surrendered { body },
        Event::Said { by, ref speech } => Mark::Said { by, phrase: speech.phrase.to_string() },
        Event::Jammed { .. } | Event::Noise { .. } | Event::Respawned { .. } | Event::Teleported { .. } => return None,
    })
}

fn things_of(obstacle: &Obstacle) -> Vec<(Thing, DVec3, Quat)> {
    let thing = |thing, feet: DVec3, yaw_rad: f64| {
        (thing, feet + DVec3::Z * Obstacle::HEIGHT_M / 2.0, Quat::from_rotation_z(yaw_rad as f32))
    };
    match *obstacle {
        Obstacle::Barricade([a, b]) | Obstacle::Sandbags([a, b]) => {
            let kind = if let Obstacle::Sandbags(_) = obstacle { Thing::Sandbags } else { Thing::Panel };
            let (first, last) = (a.move_towards(a.midpoint(b), 0.5), b.move_towards(a.midpoint(b), 0.5));
            let gaps = first.distance(last).ceil().max(1.0);
            let at = |panel: u32| first.lerp(last, f64::from(panel) / gaps);
            (0..=gaps as u32).map(|panel| thing(kind, at(panel), (b - a).truncate().to_angle())).collect()
        }
        Obstacle::Vehicle(feet, yaw_rad) => vec![thing(Thing::Vehicle, feet, yaw_rad)],
        _ => Vec::new(),
    }
}

impl Scene {
    /// `cast` is as the match began.
    pub fn of(simulation: &Simulation, cast: &Cast) -> Self {
        let world = &simulation.world;
        let pose = |(_, body): (BodyId, &Body)| Pose {
            feet: body.motion.feet,
            aim: body.aim.turned(body.hands.recoil_rad),
            height_m: body.stance.height_m,
            lean: body.stance.lean,
            health: body.condition.health.ceil() as u8,
            has_surrendered: body.has_surrendered,
            weapon: body.kit.held().and_then(|arm| cast.weapons.iter().position(|name| *name == *arm.weapon.name)),
            chore: body.hands.task().map(|task| match task {
                Task::Reload | Task::Unjam => Chore::Reload,
                Task::Draw => Chore::Draw,
                Task::Throw(_) => Chore::Throw,
                Task::Bandage | Task::Heal => Chore::Tend,
            }),
            is_absent: body.is_absent,
        };
        let props = world.resource::<Props>().0.iter().map(|prop| {
            (
                if prop.kind == PropKind::Crate { Thing::Crate } else { Thing::Barrel },
                prop.loose.centre,
                prop.loose.rotation.as_quat(),
            )
        });
        let obstacles = world.resource::<Obstacles>().standing().flat_map(things_of);
        let items = world.resource::<Items>().lying().iter().map(|item| {
            let thing = match &item.goods {
                Goods::Weapon { arm, .. } if !arm.weapon.is_thrown => Thing::Weapon,
                Goods::Weapon { .. } | Goods::Ammo { .. } => Thing::Ammo,
                Goods::Bandages(_) | Goods::Medkits(_) => Thing::FirstAid,
                Goods::Armour(_) => Thing::Armour,
                Goods::Trophy(_) => Thing::Trophy,
            };
            (thing, item.at, Quat::from_rotation_z(item.id.0 as f32))
        });
        let grenades =
            world.resource::<Grenades>().0.iter().map(|grenade| (Thing::Grenade, grenade.loose.centre, Quat::IDENTITY));
        Self {
            poses: simulation.bodies().map(pose).collect(),
            things: props.chain(obstacles).chain(items).chain(grenades).collect(),
            clouds: world.resource::<Smoke>().0.iter().map(|cloud| (cloud.centre, cloud.radius_m())).collect(),
            movers: world.resource::<Movers>().astir().collect(),
            broken_panes: world.resource::<BrokenPanes>().0.clone(),
            marks: Mark::all_of(simulation).collect(),
            newcomers: (cast.bodies.len() as u32..)
                .map_while(|id| Some(simulation.get::<Body>(BodyId(id))?.team))
                .collect(),
        }
    }
}
