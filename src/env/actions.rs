//! The sets of actions. In each of them, an action is a list of numbers.

use defilade_formats::{Error, Result};
use serde::{Deserialize, Serialize};

use super::commands;
use super::controls::{Control, Controls};
use super::learner::Learner;
use super::macros::Macro;
use crate::world::{Body, Simulation, Speech};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename = "set of actions", rename_all = "snake_case")]
pub enum ActionKind {
    /// A value for each control.
    Continuous,
    /// Nothing, or one level of one control.
    Discrete,
    /// A level of each control.
    MultiDiscrete,
    Macro,
    /// All that a body can be told in one tick, exactly.
    Commands,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Actions {
    pub kind: ActionKind,
    pub controls: Vec<Control>,
    pub has_human_limits: bool,
    /// How many ticks a step lasts.
    pub frame_skip: u64,
    /// What a learner can say.
    pub phrases: Vec<Speech>,
}

impl Actions {
    fn levels(&self, control: Control) -> Vec<f64> {
        control.levels(self.phrases.len())
    }

    /// The discrete actions after the first, which does nothing.
    fn singles(&self) -> impl Iterator<Item = (Control, f64)> {
        self.controls.iter().flat_map(|&control| self.levels(control).into_iter().skip(1).map(move |it| (control, it)))
    }

    /// How many numbers an action has.
    pub fn width(&self) -> usize {
        match self.kind {
            ActionKind::Continuous | ActionKind::MultiDiscrete => self.controls.len(),
            ActionKind::Discrete | ActionKind::Macro => 1,
            ActionKind::Commands => commands::FIELDS.len(),
        }
    }

    /// Of an action's numbers, or of the actions if each is one number.
    pub fn names(&self) -> Vec<String> {
        match self.kind {
            ActionKind::Continuous | ActionKind::MultiDiscrete => {
                self.controls.iter().map(|it| it.name().into()).collect()
            }
            ActionKind::Discrete => {
                let named = self.singles().map(|(control, level)| format!("{}={level}", control.name()));
                ["nothing".to_owned()].into_iter().chain(named).collect()
            }
            ActionKind::Macro => Macro::ALL.map(|it| it.name().into()).into(),
            ActionKind::Commands => commands::FIELDS.map(|(name, _)| name.into()).into(),
        }
    }

    pub fn sizes(&self) -> Vec<usize> {
        match self.kind {
            ActionKind::Discrete => vec![1 + self.singles().count()],
            ActionKind::MultiDiscrete => self.controls.iter().map(|&control| self.levels(control).len()).collect(),
            ActionKind::Macro => vec![Macro::ALL.len()],
            ActionKind::Continuous | ActionKind::Commands => Vec::new(),
        }
    }

    pub fn bounds(&self) -> Vec<[f64; 2]> {
        match self.kind {
            ActionKind::Continuous => vec![[-1.0, 1.0]; self.controls.len()],
            ActionKind::Commands => commands::FIELDS.map(|(_, bounds)| bounds).into(),
            _ => Vec::new(),
        }
    }

    /// A continuous number that is out of range counts as the nearest within it. A discrete one is an error.
    pub fn check(&self, action: &[f64]) -> Result<()> {
        if action.len() != self.width() {
            return Err(Error::new("action", format!("give {} numbers, not {}", self.width(), action.len())));
        } else if action.iter().any(|number| number.is_nan()) {
            return Err(Error::new("action", "it holds NaN"));
        }
        let is_wrong = |&(number, size): &(&f64, usize)| number.fract() != 0.0 || !(0.0..size as f64).contains(number);
        action.iter().zip(self.sizes()).find(is_wrong).map_or(Ok(()), |(number, size)| {
            Err(Error::new("action", format!("{number} is not a whole number from 0 to {}", size - 1)))
        })
    }

    /// For an action that has been checked, of a set that is made of controls.
    pub fn decode(&self, action: &[f64]) -> Controls {
        let mut controls = Controls::default();
        match self.kind {
            ActionKind::Discrete => {
                let single = (action[0] as usize).checked_sub(1).and_then(|index| self.singles().nth(index));
                single.into_iter().for_each(|(control, level)| controls[control] = level);
            }
            ActionKind::MultiDiscrete => {
                self.controls
                    .iter()
                    .zip(action)
                    .for_each(|(&it, &level)| controls[it] = self.levels(it)[level as usize]);
            }
            _ => self.controls.iter().zip(action).for_each(|(&it, value)| controls[it] = value.clamp(-1.0, 1.0)),
        }
        controls
    }

    /// The action that comes nearest to some controls.
    pub fn encode(&self, controls: &Controls) -> Vec<f64> {
        let nearest = |control: Control| {
            // Turns are compared as angles.
            let is_turn = matches!(control, Control::TurnLeft | Control::TurnUp);
            let effect = |value: f64| if is_turn { value * value.abs() } else { value };
            let misfit = |(_, level): &(usize, f64)| (effect(*level) - effect(controls[control])).abs().to_bits();
            self.levels(control).into_iter().enumerate().min_by_key(misfit).unwrap_or_default()
        };
        match self.kind {
            ActionKind::MultiDiscrete => self.controls.iter().map(|&control| nearest(control).0 as f64).collect(),
            ActionKind::Discrete => {
                // With one thing at a time, a shot comes before a fine turn, but a wide turn before a step.
                let urgency = |&(control, level): &(Control, f64)| match control {
                    Control::TurnLeft | Control::TurnUp => 2.5 * level.abs(),
                    Control::Forward | Control::Left => 0.5 * controls[control].abs(),
                    Control::Crouch | Control::Prone | Control::Lean | Control::Sprint => 0.1,
                    _ => 0.7,
                };
                let wanted = self.controls.iter().map(|&it| (it, nearest(it).1)).filter(|&(_, level)| level != 0.0);
                let best = wanted.max_by(|a, b| urgency(a).total_cmp(&urgency(b)));
                vec![self.singles().position(|it| Some(it) == best).map_or(0.0, |index| index as f64 + 1.0)]
            }
            // As a policy would give them, so that they lead the same way when they are played again.
            _ => self.controls.iter().map(|&control| f64::from(controls[control].clamp(-1.0, 1.0) as f32)).collect(),
        }
    }

    /// A discrete action with each choice that its mask forbids replaced by doing nothing, or for a macro by moving on.
    pub fn within_mask(&self, mut action: Vec<f64>, learner: &Learner, simulation: &Simulation) -> Vec<f64> {
        let (mut mask, mut start) = (vec![0; self.mask_size()], 0);
        simulation.get(learner.body).inspect(|body| self.write_mask(learner, body, simulation, &mut mask));
        let instead = if self.kind == ActionKind::Macro { Macro::nearest_to(None, true) } else { 0 };
        for (number, size) in action.iter_mut().zip(self.sizes()) {
            *number = [*number as usize, instead].into_iter().find(|it| mask[start + it] == 1).unwrap_or(0) as f64;
            start += size;
        }
        action
    }

    pub fn mask_size(&self) -> usize {
        if self.bounds().is_empty() { self.sizes().iter().sum() } else { self.width() }
    }

    /// 1 for each choice, or each control, that could do anything now. Doing nothing is always allowed.
    pub fn write_mask(&self, learner: &Learner, body: &Body, simulation: &Simulation, mask: &mut [u8]) {
        let mut cells = mask.iter_mut();
        let mut put =
            |is_allowed: bool, count: usize| cells.by_ref().take(count).for_each(|it| *it = is_allowed.into());
        let available = self.controls.iter().map(|&control| (control, control.is_available(body, simulation)));
        match self.kind {
            ActionKind::Continuous => available.for_each(|(_, is_available)| put(is_available, 1)),
            ActionKind::Discrete | ActionKind::MultiDiscrete => {
                for (index, (control, is_available)) in available.enumerate() {
                    put(true, usize::from(index == 0 || self.kind == ActionKind::MultiDiscrete));
                    put(is_available, self.levels(control).len() - 1);
                }
            }
            ActionKind::Macro => {
                Macro::ALL.into_iter().for_each(|it| put(it.is_available(learner, body, simulation), 1))
            }
            ActionKind::Commands => put(true, self.width()),
        }
    }
}
