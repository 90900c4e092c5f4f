//! Actions as outside agents write them in JSON, and the inputs that they stand for.

use std::sync::Arc;

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::agent::{Gait, Posture};
use glam::{DVec2, DVec3};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Input;
use crate::ai::squad::Formation;
use crate::ai::{Order, Passage, TacticName};
use crate::combat::Aim;
use crate::planning::{Planner, RiskSettings};
use crate::world::{Act, BodyId, Command, ItemId, Medium, Simulation, Speech, Trigger};

const MAX_ACTIONS: usize = 32;

/// Feet or a point in metres, with Z up.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
pub struct Point([f64; 3]);

impl From<Point> for DVec3 {
    fn from(point: Point) -> Self {
        point.0.into()
    }
}

/// One thing for a body to do. Angles are radians, and shares run from -1 to 1.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// Raw controls, held until the next. It ends all lasting actions.
    Control {
        /// Along the map's X and Y; a length of 1 is full speed.
        #[serde(default)]
        movement: [f64; 2],
        #[serde(default)]
        gait: Gait,
        aim: Option<Aim>,
        #[serde(default)]
        posture: Posture,
        #[serde(default)]
        lean: f64,
        #[serde(default)]
        jump: bool,
        #[serde(default)]
        trigger: Trigger,
    },
    /// By the shortest route, or by a planner's round the enemies that it has seen and riflemen at `threats`.
    MoveTo {
        to: Point,
        speed_mps: Option<f64>,
        planner: Option<Planner>,
        risk: Option<f64>,
        #[serde(default)]
        #[schemars(length(max = 8))]
        threats: Vec<Point>,
    },
    MoveTarget {
        target: Option<BodyId>,
    },
    /// Keeps a place, counted from 1, about a leader whom it has seen.
    Formation {
        leader: BodyId,
        formation: Formation,
        rank: std::num::NonZeroU8,
    },
    /// Leaves the body to a tactic until any action but `say`.
    Tactic {
        tactic: TacticName,
        at: Option<Point>,
    },
    Thrust {
        share: f64,
    },
    SideStep {
        share: f64,
    },
    Brake {},
    TurnBy {
        #[serde(default)]
        left_rad: f64,
        #[serde(default)]
        up_rad: f64,
    },
    CentreView {},
    Face {
        point: Point,
    },
    FaceYaw {
        yaw_rad: f64,
    },
    FaceTarget {
        target: Option<BodyId>,
    },
    LeadTarget {
        target: Option<BodyId>,
    },
    Attack {
        trigger: Trigger,
    },
    Charge {
        trigger: Trigger,
    },
    Posture {
        posture: Posture,
    },
    Lean {
        share: f64,
    },
    Gait {
        gait: Gait,
    },
    Jump {},
    Reload {},
    Unjam {},
    /// By its index in `agent.weapons`.
    Select {
        index: u8,
    },
    NextMode {},
    Throw {
        strength: f64,
    },
    Drop {},
    /// With no item, the nearest that is of use.
    PickUp {
        item: Option<ItemId>,
    },
    /// By its index among the objective items in `agent.pack`.
    PutDown {
        index: u32,
    },
    Bandage {},
    Heal {},
    Surrender {},
    /// By voice at a volume from 0 to 1, or with none by radio.
    Say {
        phrase: Arc<str>,
        to: Option<BodyId>,
        volume: Option<f64>,
    },
    /// Leaves the body to its own brain until the next action.
    Release {},
}

fn trip(
    to: Point,
    speed_mps: f64,
    planner: Option<Planner>,
    risk: Option<f64>,
    threats: Vec<Point>,
) -> Result<Order, String> {
    if speed_mps <= 0.0 {
        return Err("`speed_mps` must be above 0".to_owned());
    } else if threats.len() > Passage::MAX_THREATS {
        return Err(format!("`threats` has more than the limit of {}", Passage::MAX_THREATS));
    } else if risk.is_some_and(|risk| !(0.0..=1e6).contains(&risk)) {
        return Err("`risk` must be from 0 to 1000000".to_owned());
    }
    let is_wary = risk.is_some() || !threats.is_empty();
    let Some(planner) = planner.or(is_wary.then_some(Planner::Grid)) else {
        return Ok(Order::MoveTo(to.into(), speed_mps));
    };
    let risk_vs_time = risk.unwrap_or(RiskSettings::default().risk_vs_time);
    let threats = threats.into_iter().map(DVec3::from).collect();
    Ok(Order::Travel(Passage { to: to.into(), speed_mps, planner, risk_vs_time, threats }))
}

impl Action {
    fn input(self, body: BodyId) -> Result<Input, String> {
        let order = match self {
            Self::Control { movement, gait, aim, posture, lean, jump, trigger } => {
                let movement = DVec2::from(movement);
                let command = Command { movement, gait, aim, posture, lean, jump, trigger, ..Command::default() };
                return Ok(Input::Command(body, command));
            }
            Self::Release {} => return Ok(Input::Release(body)),
            Self::MoveTo { to, speed_mps, planner, risk, threats } => {
                trip(to, speed_mps.unwrap_or(RUN_MPS), planner, risk, threats)?
            }
            Self::MoveTarget { target } => Order::MoveTarget(target),
            Self::Formation { leader, formation, rank } => Order::KeepStation(leader, formation, rank.get()),
            Self::Tactic { tactic, at } => Order::Tactic(tactic, at.map(DVec3::from)),
            Self::Thrust { share } => Order::Thrust(share),
            Self::SideStep { share } => Order::SideStep(share),
            Self::Brake {} => Order::Brake,
            Self::TurnBy { left_rad, up_rad } => Order::TurnBy(left_rad, up_rad),
            Self::CentreView {} => Order::CentreView,
            Self::Face { point } => Order::Face(point.into()),
            Self::FaceYaw { yaw_rad } => Order::FaceYaw(yaw_rad),
            Self::FaceTarget { target } => Order::FaceTarget(target),
            Self::LeadTarget { target } => Order::LeadTarget(target),
            Self::Attack { trigger } => Order::Attack(trigger),
            Self::Charge { trigger } => Order::Charge(trigger),
            Self::Posture { posture } => Order::Posture(posture),
            Self::Lean { share } => Order::Lean(share),
            Self::Gait { gait } => Order::Gait(gait),
            Self::Jump {} => Order::Jump,
            Self::Reload {} => Order::Act(Act::Reload),
            Self::Unjam {} => Order::Act(Act::Unjam),
            Self::Select { index } => Order::Act(Act::Select(index)),
            Self::NextMode {} => Order::Act(Act::NextMode),
            Self::Throw { strength } => Order::Act(Act::Throw(strength)),
            Self::Drop {} => Order::Act(Act::Drop),
            Self::PickUp { item } => Order::Act(Act::PickUp(item)),
            Self::PutDown { index } => Order::Act(Act::PutDown(index)),
            Self::Bandage {} => Order::Act(Act::Bandage),
            Self::Heal {} => Order::Act(Act::Heal),
            Self::Surrender {} => Order::Act(Act::Surrender),
            Self::Say { phrase, to, volume } => {
                let phrase = phrase.chars().take(Speech::LONGEST).collect::<String>().into();
                Order::Say(Speech { phrase, to, medium: volume.map_or(Medium::Radio, Medium::Voice) })
            }
        };
        Ok(Input::Order(body, order))
    }

    /// From a list. The error tells which is wrong.
    pub fn read(list: serde_json::Value) -> Result<Vec<Self>, String> {
        let list: Option<Vec<serde_json::Value>> =
            serde_json::from_value(list).map_err(|why| format!("actions: {why}"))?;
        let read = |(number, action)| serde_json::from_value(action).map_err(|why| format!("action {number}: {why}"));
        (1..).zip(list.unwrap_or_default()).map(read).collect()
    }

    pub fn read_inputs(list: serde_json::Value, body: BodyId) -> defilade_formats::Result<Vec<Input>> {
        let inputs = Self::read(list).and_then(|actions| Self::inputs(actions, body));
        inputs.map_err(|why| defilade_formats::Error::new("actions", why))
    }

    /// The inputs for actions that are given together. With a `control`, the others become parts of its command.
    pub fn inputs(actions: Vec<Self>, body: BodyId) -> Result<Vec<Input>, String> {
        if actions.len() > MAX_ACTIONS {
            return Err(format!("there are more than the limit of {MAX_ACTIONS} actions"));
        }
        let read =
            |(index, action): (usize, Self)| action.input(body).map_err(|why| format!("action {}: {why}", index + 1));
        let mut inputs: Vec<Input> = actions.into_iter().enumerate().map(read).collect::<Result<_, _>>()?;
        let control = inputs.iter().position(|input| matches!(input, Input::Command(..)));
        let Some(Input::Command(_, mut command)) = control.map(|index| inputs.remove(index)) else { return Ok(inputs) };
        for input in inputs {
            match input {
                Input::Order(_, Order::Act(act)) if command.act.is_none() => command.act = Some(act),
                Input::Order(_, Order::Say(speech)) if command.say.is_none() => command.say = Some(speech),
                _ => return Err("`control` goes only with one `say` and one action of the hands".to_owned()),
            }
        }
        Ok(vec![Input::Command(body, command)])
    }
}

impl Simulation {
    /// Gives a body a list of the agent protocol's actions, as `docs/serving.md` describes them.
    pub fn apply_actions(&mut self, body: BodyId, actions: serde_json::Value) -> defilade_formats::Result<()> {
        Action::read_inputs(actions, body).map(|inputs| inputs.into_iter().for_each(|input| self.apply(input)))
    }
}
