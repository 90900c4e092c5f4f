//! The brains, which decide. Each leaves moving to the body's [`NavAgent`] and shooting to its [`FireControl`].

mod agenda;
pub mod baseline;
pub mod duty;
pub mod pilot;
pub mod runner;
pub mod sentry;
pub mod soldier;

use bevy::ecs::prelude::*;

use super::{Driven, FireControl, Journal, Mind, Minds, NavAgent, Pilot, Rifleman, Runner, Sentry};
use crate::world::Command;

/// The components through which a brain acts.
pub struct Actuators<'a> {
    pub nav: &'a mut NavAgent,
    pub fire: &'a mut FireControl,
}

impl Actuators<'_> {
    fn reset(self) {
        *self.nav = NavAgent::default();
        *self.fire = FireControl::default();
    }
}

/// A brain that needs no squad and no memory beyond its percepts.
trait SimpleBrain {
    /// It leaves the movement, aim and trigger of its command to `controls`, unless it sets them itself.
    fn think(&mut self, mind: Mind, controls: Actuators, journal: &mut Journal) -> Command;

    /// Called instead of `think` while the body is dead, has surrendered or is driven by another.
    fn rest(&mut self) {}
}

type SimpleBrains = AnyOf<(&'static mut Runner, &'static mut Sentry, &'static mut Rifleman, &'static mut Pilot)>;
type Thinker = (SimpleBrains, &'static mut NavAgent, &'static mut FireControl, &'static mut Command, Has<Driven>);

/// A body that is driven from outside is run by its pilot, if it has one, and any other by its own brain.
pub fn think(mut thinkers: Populated<Thinker>, mut minds: Minds) {
    fn erased<B: SimpleBrain>(brain: Option<Mut<'_, B>>) -> Option<&mut dyn SimpleBrain> {
        Some(brain?.into_inner())
    }
    minds.visit(
        &mut *thinkers,
        |mind, ((runner, sentry, rifleman, pilot), mut nav, mut fire, mut command, is_driven), journal| {
            let own = erased(runner).or(erased(sentry)).or(erased(rifleman));
            let (active, idle) = if is_driven { (erased(pilot), own) } else { (own, erased(pilot)) };
            let controls = Actuators { nav: &mut nav, fire: &mut fire };
            idle.into_iter().for_each(SimpleBrain::rest);
            match active {
                Some(brain) if mind.body.is_in_play() => *command = brain.think(mind, controls, journal),
                Some(brain) => {
                    brain.rest();
                    controls.reset();
                }
                None => {}
            }
        },
    );
}
