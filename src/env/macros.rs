//! Macro actions, which leave the body to a planner or a tactic for as long as they are repeated.

use std::f64::consts::FRAC_PI_2;

use defilade_nav::agent::Posture;
use defilade_nav::agent::body::RUN_MPS;
use glam::{DVec2, DVec3};

use super::learner::Learner;
use crate::ai::{EnemyMemory, Order, Passage, Pilot, Soldier, TacticName, Trip, ground_by};
use crate::planning::{Planner, RiskSettings};
use crate::world::{Act, Body, Percepts, Simulation, Trigger};

/// How far a `go` goes, and how far a goal moves before the way to it is planned again.
const GO_M: f64 = 6.0;
const MOVED_M: f64 = 2.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Macro {
    Stay,
    /// To where the compass leads: by the shortest route, or round the enemies that it knows of.
    Advance,
    Sneak,
    /// To the nearest friend.
    Follow,
    /// So many quarter turns to the left.
    Go(u8),
    Tactic(TacticName),
}

impl Macro {
    pub const ALL: [Self; 19] = {
        use Macro::{Advance, Follow, Go, Sneak, Stay, Tactic};
        use TacticName::{Ambush, Assault, Clear, Cover, Defend, Flank, Retreat, Scoot, Search, Snipe, Suppress};
        [
            Stay,
            Advance,
            Sneak,
            Follow,
            Go(0),
            Go(1),
            Go(2),
            Go(3),
            Tactic(Cover),
            Tactic(Scoot),
            Tactic(Ambush),
            Tactic(Flank),
            Tactic(Snipe),
            Tactic(Defend),
            Tactic(Suppress),
            Tactic(Search),
            Tactic(Retreat),
            Tactic(Assault),
            Tactic(Clear),
        ]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Stay => "stay",
            Self::Advance => "advance",
            Self::Sneak => "sneak",
            Self::Follow => "follow",
            Self::Go(turns) => ["go_ahead", "go_left", "go_back", "go_right"][usize::from(turns)],
            Self::Tactic(name) => name.name(),
        }
    }

    /// The number of the one that comes nearest to what a built-in brain is doing.
    pub fn nearest_to(soldier: Option<&Soldier>, has_moved: bool) -> usize {
        let tactic = soldier.and_then(Soldier::tactic);
        let named = Self::ALL.iter().position(|it| matches!(it, Self::Tactic(_)) && Some(it.name()) == tactic);
        named.unwrap_or(if has_moved { 2 } else { 0 })
    }

    fn goal(self, learner: &Learner, body: &Body, simulation: &Simulation) -> Option<DVec3> {
        let feet = body.motion.feet;
        match self {
            Self::Advance | Self::Sneak | Self::Tactic(TacticName::Clear) => learner.compass.goal(),
            Self::Follow => {
                let mates = simulation
                    .fighters()
                    .filter(|&(id, it)| id != learner.body && it.team == body.team && it.is_in_play());
                mates.map(|(_, it)| it.motion.feet).min_by_key(|it| it.distance(feet).to_bits())
            }
            Self::Go(turns) => {
                let way = DVec2::from_angle(body.aim.yaw_rad + FRAC_PI_2 * f64::from(turns)) * GO_M;
                Some(ground_by(simulation.stage(), feet + way.extend(0.0))?.feet)
            }
            Self::Stay | Self::Tactic(_) => None,
        }
    }

    pub fn is_available(self, learner: &Learner, body: &Body, simulation: &Simulation) -> bool {
        let knows_an_enemy = || {
            simulation.get::<EnemyMemory>(learner.body).is_some_and(|memory| !memory.foes.is_empty())
                || simulation
                    .get::<Percepts>(learner.body)
                    .is_some_and(|it| it.contacts.iter().any(|it| it.is_enemy_of(body.team)))
        };
        match self {
            Self::Stay => true,
            _ if !body.is_in_play() => false,
            Self::Go(_) | Self::Tactic(TacticName::Defend) => true,
            Self::Tactic(name) if name != TacticName::Clear => knows_an_enemy(),
            _ => self.goal(learner, body, simulation).is_some(),
        }
    }

    /// The orders that begin it, or keep it going. Outside a tactic, the body fires at the nearest enemy in view.
    pub fn orders(self, learner: &mut Learner, body: &Body, simulation: &Simulation) -> Vec<Order> {
        let (goal, feedback) =
            (self.goal(learner, body, simulation), simulation.get::<Pilot>(learner.body).map(|it| it.feedback));
        let goes_on = learner.running.filter(|(running, _)| *running == self).zip(feedback).is_some_and(
            |((_, last), feedback)| match self {
                Self::Go(_) => feedback.trip == Trip::Going,
                Self::Tactic(name) => feedback.tactic == Some(name),
                _ => last.zip(goal).map_or(last == goal, |(last, goal)| last.distance(goal) < MOVED_M),
            },
        );
        let mut orders = Vec::new();
        if !goes_on {
            learner.running = Some((self, goal));
            let threats = learner.told.iter().map(|&(_, feet)| feet).take(Passage::MAX_THREATS).collect();
            let risk_vs_time = RiskSettings::default().risk_vs_time;
            orders.push(match (self, goal) {
                (Self::Tactic(name), at) => Order::Tactic(name, at),
                (Self::Sneak, Some(to)) => {
                    Order::Travel(Passage { to, speed_mps: RUN_MPS, planner: Planner::Grid, risk_vs_time, threats })
                }
                (_, Some(to)) => Order::MoveTo(to, RUN_MPS),
                (_, None) => Order::Brake,
            });
        }
        if !matches!(self, Self::Tactic(_)) {
            let contacts = simulation.get::<Percepts>(learner.body).into_iter().flat_map(|percepts| &percepts.contacts);
            let enemies = contacts.filter(|it| it.is_in_view && it.is_enemy_of(body.team));
            let target = enemies.min_by_key(|it| it.feet.distance(body.motion.feet).to_bits()).map(|it| it.id);
            let trigger = if target.is_some() { Trigger::Normal } else { Trigger::Off };
            orders.extend([Order::Posture(Posture::Stand), Order::LeadTarget(target), Order::Attack(trigger)]);
            let is_jammed = body.hands.task().is_none() && body.kit.held().is_some_and(|arm| arm.is_jammed);
            orders.extend(is_jammed.then_some(Order::Act(Act::Unjam)));
        }
        orders
    }
}
