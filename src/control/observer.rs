//! Gathers an observation from a body's percepts and from the senses that are worked out on demand.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::sync::Arc;

use defilade_nav::clock::seconds;
use defilade_nav::level::MoverKind;
use defilade_nav::mesh::{Gateway, GatewayId};
use glam::DVec3;
use rand::RngExt;

use super::observation::{
    Agent, Bearing, CarriedItem, CarriedWeapon, Entity, Feelers, Game, Goal, Item, Node, ObjectState, Observation,
    Projectile, Ray,
};
use crate::ai::{Feedback, Pilot, Soldier};
use crate::combat::aim::Aim;
use crate::scenario::Referee;
use crate::scenario::rules::Rules;
use crate::world::{Body, BodyId, Clock, Contact, Eyesight, Percepts, RayHit, Simulation, SpawnRecord, Task, Team};

const FEELER_RANGE_M: f64 = 50.0;
const NODE_RANGE_M: f64 = 20.0;
/// The tilt of a full lean.
const LEAN_RAD: f64 = 0.35;

struct Observer<'a> {
    simulation: &'a Simulation,
    rules: &'a Rules,
    id: BodyId,
    body: &'a Body,
    percepts: &'a Percepts,
}

impl Simulation {
    fn observer(&self, id: BodyId) -> Option<Observer<'_>> {
        let rules = &self.world.get_resource::<Referee>()?.rules;
        Some(Observer { simulation: self, rules, id, body: self.get(id)?, percepts: self.get(id)? })
    }

    /// All that a body knows now; `None` if there is no such body. Observing changes nothing.
    pub fn observe(&self, body: BodyId) -> Option<Observation> {
        self.observer(body).map(|observer| observer.observation(true))
    }

    /// The same with no `nodes`, which are most of its size and cost.
    pub(crate) fn observe_briefly(&self, body: BodyId) -> Option<Observation> {
        self.observer(body).map(|observer| observer.observation(false))
    }

    /// Casts rays from a body's eyes, each turned left from its yaw and up from level.
    pub fn cast_rays(&self, body: BodyId, fan: impl IntoIterator<Item = Aim>, range_m: f64) -> Option<Vec<Ray>> {
        let observer = self.observer(body)?;
        Some(fan.into_iter().map(|aim| observer.ray(observer.body.eye(), aim, range_m)).collect())
    }

    /// Every gateway of the map that a spawn can reach, in view or not, as a body would see it.
    pub fn nodes(&self, body: BodyId) -> Option<Vec<Node>> {
        let (observer, nav) = (self.observer(body)?, &self.stage().nav);
        Some(nav.ground().flat_map(|area| nav.exits(area)).map(|exit| observer.node(exit)).collect())
    }
}

impl Observer<'_> {
    fn name(&self, id: BodyId) -> Arc<str> {
        self.simulation
            .get::<SpawnRecord>(id)
            .map(|spawn_record| spawn_record.body_spec.name.clone())
            .unwrap_or_default()
    }

    fn team(&self, team: Team) -> String {
        self.rules.teams.get(usize::from(team.0)).map_or(Team::CIVILIAN_NAME, |side| &side.name).to_owned()
    }

    fn bearing(&self, position: DVec3) -> Bearing {
        let offset = position - self.body.eye();
        Bearing { position, range_m: offset.length(), angle_off_rad: self.body.aim.turn_to(Aim::along(offset)) }
    }

    fn ray(&self, from: DVec3, aim: Aim, range_m: f64) -> Ray {
        let direction = Aim { yaw_rad: self.body.aim.yaw_rad + aim.yaw_rad, ..aim }.direction().normalize_or_zero();
        let delta = direction * if range_m > 0.0 { range_m.min(1e5) } else { 0.0 };
        let ray_hit = self.simulation.world_query().feel(self.percepts, from, delta);
        let (object, is_moving) = match ray_hit.map(|(_, ray_hit)| ray_hit) {
            None => (None, false),
            Some(RayHit::Level) => (Some("level".to_owned()), false),
            Some(RayHit::Mover { kind, shift }) => (Some(format!("{kind:?}").to_lowercase()), shift.fract() != 0.0),
            Some(RayHit::Prop { kind, is_moving }) => (Some(kind.name().to_owned()), is_moving),
            Some(RayHit::Item(item)) => (Some(item.goods.label().1.to_owned()), item.loose.is_some()),
            Some(RayHit::Body { id, is_moving }) => (Some(self.name(id).to_string()), is_moving),
        };
        let state = match ray_hit {
            _ if is_moving => ObjectState::Moving,
            Some((_, RayHit::Mover { kind: MoverKind::Door, shift })) => {
                if shift == 0.0 {
                    ObjectState::Open
                } else {
                    ObjectState::Closed
                }
            }
            _ => ObjectState::Static,
        };
        let way = delta * ray_hit.map_or(1.0, |(fraction, _)| fraction);
        Ray { range_m: way.length(), position: from + way, object, state }
    }

    fn feelers(&self) -> Feelers {
        let middle = self.body.motion.feet + DVec3::Z * self.body.stance.height_m / 2.0;
        let feel = |yaw_rad, pitch_rad| self.ray(middle, Aim { yaw_rad, pitch_rad }, FEELER_RANGE_M);
        let [front, left_front, left, back, right, right_front] =
            [0.0, FRAC_PI_4, FRAC_PI_2, PI, -FRAC_PI_2, -FRAC_PI_4].map(|yaw_rad| feel(yaw_rad, 0.0));
        Feelers {
            front,
            left_front,
            left,
            back,
            right,
            right_front,
            up: feel(0.0, FRAC_PI_2),
            down: feel(0.0, -FRAC_PI_2),
        }
    }

    fn node(&self, (id, gateway): (GatewayId, &Gateway)) -> Node {
        let stage = self.simulation.stage();
        let bearing = self.bearing(stage.nav.area(gateway.from).floor.lift(gateway.centre()));
        Node {
            id: id.0,
            bearing,
            heading_rad: gateway.outward.to_angle(),
            action: gateway.action.name(),
            opening: stage.nav.opening(gateway, &stage.level.space),
        }
    }

    fn nodes_in_view(&self) -> Vec<Node> {
        let (world_query, nav) = (self.simulation.world_query(), &self.simulation.stage().nav);
        let is_in_view = |(_, gateway): &(GatewayId, &Gateway)| {
            world_query.sees(self.body, nav.area(gateway.from).floor.lift(gateway.centre()) + DVec3::Z, NODE_RANGE_M)
        };
        let near = nav.ground_near(self.body.motion.feet, NODE_RANGE_M).flat_map(|area| nav.exits(area));
        near.filter(is_in_view).map(|exit| self.node(exit)).collect()
    }

    fn entity(&self, contact: &Contact) -> Entity {
        let (its_eye, own) = (contact.feet + contact.stance.eye_offset(contact.aim.yaw_rad), self.body.silhouette());
        let world_query = self.simulation.world_query();
        // Judged from how it was seen to stand, since what it has really noticed cannot be known.
        let could_see_me = contact.is_in_view
            && contact.health > 0.0
            && Eyesight::default().off_centre(contact.aim.direction(), own.chest() - its_eye).is_some()
            && own
                .points_in_view(its_eye, world_query.space())
                .any(|(point, _)| world_query.is_unscreened(its_eye, point));
        Entity {
            id: contact.id,
            name: self.name(contact.id),
            team: self.team(contact.team),
            bearing: Bearing { position: contact.feet, ..self.bearing(contact.visible_point) },
            velocity_mps: contact.velocity_mps,
            aspect_rad: contact.aim.turn_to(Aim::along(self.body.eye() - its_eye)),
            posture: contact.stance.posture,
            health: contact.health,
            has_surrendered: contact.has_surrendered,
            weapon: contact.weapon.as_ref().map(|weapon| weapon.name.clone()),
            is_in_view: contact.is_in_view,
            visible_share: contact.visible_share,
            age_s: seconds(self.simulation.tick() - contact.seen_tick),
            could_see_me,
        }
    }

    fn pack(&self) -> Vec<CarriedItem> {
        let (kit, task) = (&self.body.kit, self.body.hands.task());
        let item = |class, name: Arc<str>, quantity, is_in_use| CarriedItem { class, name, quantity, is_in_use };
        let is_loading =
            |kind: &Arc<str>| task == Some(Task::Reload) && kit.held().is_some_and(|arm| arm.weapon.ammo == *kind);
        let ammo = kit.rounds.iter().map(|(kind, rounds)| item("ammo", kind.clone(), *rounds, is_loading(kind)));
        let aid = [
            item("bandage", "bandage".into(), kit.bandages, task == Some(Task::Bandage)),
            item("health", "medkit".into(), kit.medkits, task == Some(Task::Heal)),
        ];
        let trophies = kit.trophies.iter().map(|name| item("objective", name.clone(), 1, false));
        ammo.chain(aid).chain(trophies).filter(|item| item.quantity > 0).collect()
    }

    fn agent(&self) -> Agent {
        let (body, clock, stage) = (self.body, self.simulation.world.resource::<Clock>(), self.simulation.stage());
        let weapons = body.kit.arms.iter().enumerate().map(|(index, arm)| CarriedWeapon {
            name: arm.weapon.name.clone(),
            ammo: arm.weapon.ammo.clone(),
            loaded: arm.loaded,
            mode: arm.mode,
            is_jammed: arm.is_jammed,
            is_selected: index == body.kit.selected,
        });
        Agent {
            id: self.id,
            name: self.name(self.id),
            team: self.team(body.team),
            tick: clock.tick,
            time_s: seconds(clock.tick),
            random: clock.stream("agent", self.id).random(),
            position: body.motion.feet,
            velocity_mps: body.motion.velocity_mps,
            eye: body.eye(),
            aim: body.aim,
            roll_rad: body.stance.lean * LEAN_RAD,
            posture: body.stance.posture,
            is_changing_posture: body.stance.height_m != body.stance.posture.height_m(),
            indoors: stage.snap(body.motion.feet).and_then(|place| stage.buildings().indoors(place.area)),
            condition: body.condition,
            has_surrendered: body.has_surrendered,
            hurt: self.percepts.hurt,
            task: body.hands.task(),
            weapons: weapons.collect(),
            pack: self.pack(),
        }
    }

    fn game(&self) -> Game {
        let side = self.rules.teams.get(usize::from(self.body.team.0));
        let objectives = side.iter().flat_map(|side| &side.objectives).enumerate().map(|(index, objective)| Goal {
            kind: objective.kind(),
            position: objective.circle().map(|circle| circle.centre.feet),
            radius_m: objective.circle().map(|circle| circle.radius_m),
            is_met: self.percepts.objectives_met >> index & 1 == 1,
        });
        Game {
            map: self.simulation.stage().level.name.clone(),
            scenario: self.rules.name.clone(),
            objectives: objectives.collect(),
            kill_limit: self.rules.kill_limit,
            time_limit_s: seconds(self.rules.time_limit_ticks),
            bodies: self.simulation.bodies().count(),
        }
    }

    fn feedback(&self) -> Feedback {
        let feedback = self.simulation.get::<Pilot>(self.id).map(|pilot| pilot.feedback).unwrap_or_default();
        let running = self.simulation.get::<Soldier>(self.id).and_then(Soldier::tactic);
        Feedback { is_tactic_running: feedback.tactic.is_some_and(|it| Some(it.name()) == running), ..feedback }
    }

    fn observation(&self, with_nodes: bool) -> Observation {
        let world_query = self.simulation.world_query();
        let items = world_query.items(self.body, |_| true).map(|item| {
            let (class, name, quantity) = item.goods.label();
            Item { id: item.id, class, name: name.to_owned(), quantity, bearing: self.bearing(item.at) }
        });
        let projectiles = world_query.projectiles(self.body).map(|(weapon, position, velocity_mps)| Projectile {
            name: weapon.name.clone(),
            bearing: self.bearing(position),
            velocity_mps,
        });
        Observation {
            agent: self.agent(),
            feedback: self.feedback(),
            entities: self.percepts.contacts.iter().map(|contact| self.entity(contact)).collect(),
            items: items.collect(),
            projectiles: projectiles.collect(),
            nodes: if with_nodes { self.nodes_in_view() } else { Vec::new() },
            feelers: self.feelers(),
            sounds: self.percepts.sounds.clone(),
            messages: self.percepts.messages.clone(),
            game: self.game(),
        }
    }
}
