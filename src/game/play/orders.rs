//! The player's orders to a squad. They are said over the radio, as a bot's are.

use bevy::prelude::*;
use defilade_nav::mesh::Place;
use glam::DVec3;

use super::Controls;
use crate::ai::Soldier;
use crate::ai::squad::{Call, Directive, Element, Formation, GoCode, RadioNet, Squad};
use crate::combat::aim::Aim;
use crate::game::lens::{first_seen, ground_under};
use crate::game::screens::Notices;
use crate::game::settings::{Action, Keys};
use crate::game::{Frame, Live, Screen};
use crate::world::{BodyId, Percepts};

/// An enemy is meant if the crosshair is within this of where it is known to be.
const ON_ENEMY_RAD: f64 = 0.06;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pointed {
    Enemy(DVec3),
    /// With the ground before it, and a floor inside it.
    Building(DVec3, DVec3),
    Ground(DVec3),
}

impl Pointed {
    pub fn ground(self) -> DVec3 {
        let (Self::Enemy(point) | Self::Building(point, _) | Self::Ground(point)) = self;
        point
    }

    fn inside(self) -> DVec3 {
        if let Self::Building(_, inside) = self { inside } else { self.ground() }
    }
}

#[derive(Resource, Default)]
pub struct Orders {
    pub whom: Element,
    /// What would be ordered if the key were let go now.
    pub poised: Option<Pointed>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Orders>()
        .add_systems(Update, give_orders.in_set(Frame::Input).run_if(in_state(Screen::Playing)));
}

/// The followed body's squad, if it has company in it.
pub fn squad(live: &Live) -> Option<&Squad> {
    let squad =
        live.simulation()?.world.resource::<RadioNet>().squads.get(live.get::<Soldier>(live.followed)?.squad())?;
    squad.members.iter().any(|&id| id != live.followed).then_some(squad)
}

/// Where the followed body has seen enemies, or been told of them.
pub fn known_enemies(live: &Live) -> Vec<(DVec3, bool)> {
    if let Some(memory) = live.get::<crate::ai::EnemyMemory>(live.followed) {
        let foes = memory.foes.iter().filter(|foe| foe.id.is_some() && !foe.is_lost);
        return foes.map(|foe| (foe.feet, live.age_s(foe.tick) < 2.0)).collect();
    }
    let own = [live.cast.team(live.followed), crate::world::Team::CIVILIAN];
    let contacts = live.get::<Percepts>(live.followed).into_iter().flat_map(|percepts| &percepts.contacts);
    contacts.filter(|it| !own.contains(&it.team) && it.is_in_play()).map(|it| (it.feet, it.is_in_view)).collect()
}

pub fn pointed_at(live: &Live, aim: Aim) -> Option<Pointed> {
    let (stage, eye, way) = (&*live.stage, live.body()?.eye(), aim.direction());
    let off_rad = |feet: &DVec3| way.angle_between(*feet + DVec3::Z - eye);
    let enemies = known_enemies(live).into_iter().map(|(feet, _)| feet);
    if let Some(feet) = enemies.filter(|feet| off_rad(feet) < ON_ENEMY_RAD).min_by_key(|feet| off_rad(feet).to_bits()) {
        return Some(Pointed::Enemy(feet));
    }
    let hit = first_seen(stage, eye, way)?;
    let ground = ground_under(stage, hit, way)?;
    let beyond = (hit + way.with_z(0.0).normalize_or_zero()).with_z(ground.z + 0.3);
    let inside = stage.snap(beyond).filter(|place| stage.buildings().indoors(place.area).is_some());
    Some(
        inside
            .filter(|_| hit.z > ground.z + 0.3)
            .map_or(Pointed::Ground(ground), |it| Pointed::Building(ground, it.feet)),
    )
}

/// A floor in the first room that the crosshair leads into, other than the one that the player is in.
pub fn room_pointed_at(live: &Live, aim: Aim) -> Option<DVec3> {
    const STEP_M: f64 = 0.4;
    const FURTHEST_M: f64 = 60.0;
    let (stage, body, way) = (&*live.stage, live.body()?, aim.direction());
    let room = |place: Place| stage.buildings().room(place.area);
    let own = stage.snap(body.motion.feet).and_then(room);
    // Past the surface that is hit, since that may be a shut door or the wall beside one.
    let reach_m = first_seen(stage, body.eye(), way).map_or(FURTHEST_M, |hit| hit.distance(body.eye()) + 1.2);
    let points =
        (1..=(reach_m.min(FURTHEST_M) / STEP_M) as u32).map(|step| body.eye() + way * STEP_M * f64::from(step));
    let mut floors = points.filter_map(|point| stage.nav.drop_to_floor(&stage.level, point));
    floors.find(|&place| room(place).is_some() && room(place) != own).map(|place| place.feet)
}

impl Orders {
    fn addressed<'a>(&self, live: &'a Live, squad: &'a Squad) -> impl Iterator<Item = &'a Soldier> + use<'a> {
        let whom = self.whom;
        let is_addressed =
            move |id: &&BodyId| **id != live.followed && [Element::All, squad.element(**id)].contains(&whom);
        squad.members.iter().filter(is_addressed).filter_map(|&id| live.get::<Soldier>(id))
    }

    /// What one key makes of a thing: pin and flank an enemy, clear a building, or go to a place.
    pub fn for_pointed(&self, pointed: Pointed) -> Vec<(Element, Directive)> {
        match (pointed, self.whom) {
            (Pointed::Enemy(at), Element::All) => {
                vec![(Element::Alpha, Directive::BaseOfFire(at)), (Element::Bravo, Directive::Flank(at))]
            }
            (Pointed::Enemy(at), Element::Alpha) => vec![(self.whom, Directive::BaseOfFire(at))],
            (Pointed::Enemy(at), Element::Bravo) => vec![(self.whom, Directive::Flank(at))],
            (Pointed::Building(_, inside), _) => vec![(self.whom, Directive::Clear(inside))],
            (Pointed::Ground(at), _) => vec![(self.whom, Directive::Move(at))],
        }
    }

    /// Those who already follow take the next formation.
    fn follow(&self, live: &Live, squad: &Squad) -> Directive {
        let formations: Option<Vec<Formation>> = self
            .addressed(live, squad)
            .map(|soldier| matches!(soldier.directive(), Directive::Follow(_)).then(|| soldier.formation()))
            .collect();
        Directive::Follow(formations.and_then(|formations| Some(formations.first()?.next())))
    }
}

fn give_orders(
    (keys, live): (Keys, Res<Live>),
    (mut orders, mut controls, mut notices): (ResMut<Orders>, ResMut<Controls>, ResMut<Notices>),
) {
    let Some(squad) = squad(&live) else { return };
    if keys.just_pressed(Action::Whom) {
        orders.whom = Element::ALL[(orders.whom as usize + 1) % Element::ALL.len()].1;
    }
    let (aim, mut given) = (controls.aim, Vec::new());
    if keys.pressed(Action::Order) || keys.just_pressed(Action::Order) {
        orders.poised = pointed_at(&live, aim);
    }
    if let Some(pointed) = orders.poised.take_if(|_| !keys.pressed(Action::Order)) {
        given = orders.for_pointed(pointed);
    }
    let actions = [
        Action::Follow,
        Action::Hold,
        Action::Move,
        Action::BaseOfFire,
        Action::Flank,
        Action::Clear,
        Action::Engage,
        Action::Enter,
        Action::EnterWithGrenade,
    ];
    for action in actions.into_iter().filter(|&action| keys.just_pressed(action)) {
        let ground = || pointed_at(&live, aim).map(Pointed::ground);
        let directive = match action {
            Action::Follow => Some(orders.follow(&live, squad)),
            Action::Hold => Some(Directive::Hold),
            Action::Move => ground().map(Directive::Move),
            Action::BaseOfFire => ground().map(Directive::BaseOfFire),
            Action::Flank => ground().map(Directive::Flank),
            Action::Clear => pointed_at(&live, aim).map(|pointed| Directive::Clear(pointed.inside())),
            Action::Engage => Some(Directive::Engage),
            _ => room_pointed_at(&live, aim).map(|room| Directive::Enter(room, action == Action::EnterWithGrenade)),
        };
        if directive.is_none() {
            notices.tell(if matches!(action, Action::Enter | Action::EnterWithGrenade) {
                "Aim at the door of a room"
            } else {
                "Aim at a place"
            });
        }
        given.extend(directive.map(|directive| (orders.whom, directive)));
    }
    let is_holding = orders.addressed(&live, squad).any(Soldier::holds_fire);
    let plain = [
        (Action::HoldFire, if is_holding { Call::OpenFire(orders.whom) } else { Call::HoldFire(orders.whom) }),
        (Action::GoRed, Call::Go(GoCode::Red)),
        (Action::GoGreen, Call::Go(GoCode::Green)),
    ];
    let plain = plain.into_iter().filter(|&(action, _)| keys.just_pressed(action)).map(|(_, call)| call);
    let calls = given.into_iter().map(|(element, directive)| Call::Order(element, directive)).chain(plain);
    controls.speeches.extend(calls.map(Call::speech));
}
