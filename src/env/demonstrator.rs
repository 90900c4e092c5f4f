//! Demonstrations: the built-in brains choose actions, and those actions drive the bodies.
//!
//! A brain commands its body in every tick, more finely than any action can. If it drove the body itself, actions that
//! merely described it would lead elsewhere. So it plays each step in a copy of the match, and the match itself gets the
//! action that comes nearest. The actions of a demonstration thus reproduce it exactly.

use super::actions::{ActionKind, Actions};
use super::controls::Conduct;
use super::macros::Macro;
use crate::ai::BrainState;
use crate::ai::squad::RadioNet;
use crate::control::Input;
use crate::world::{BodyId, Simulation};

/// The brains that demonstrated in the last step, with what their teams shared.
#[derive(Clone, Default)]
pub struct Demonstrator {
    brains: Vec<(BodyId, BrainState)>,
    net: Option<RadioNet>,
}

impl Demonstrator {
    /// An action for each body. `copy` is any match with the same plugins, and is overwritten.
    pub fn choose(
        &mut self,
        bodies: &[BodyId],
        actions: &Actions,
        simulation: &Simulation,
        copy: &mut Simulation,
    ) -> Vec<Vec<f64>> {
        copy.restore(&simulation.snapshot());
        bodies.iter().for_each(|&id| copy.apply(Input::Release(id)));
        for (id, brain) in self.brains.iter().filter(|(id, _)| bodies.contains(id)) {
            brain.install(copy, *id);
        }
        self.net.take().into_iter().for_each(|net| copy.world.insert_resource(net));
        let mut conducts: Vec<Conduct> =
            bodies.iter().filter_map(|&id| Some(Conduct::from_now(id, copy.get(id)?))).collect();
        for _ in 0..actions.frame_skip {
            copy.step();
            conducts.iter_mut().for_each(|conduct| _ = conduct.note(actions, copy));
        }
        // A body that died only in the copy needs the brain that it had.
        let lives = |id| copy.get::<crate::world::Body>(id).is_some_and(|body| body.is_in_play());
        self.brains.retain(|(id, _)| bodies.contains(id) && !lives(*id));
        self.brains.extend(bodies.iter().filter(|&&id| lives(id)).map(|&id| (id, BrainState::of(copy, id))));
        self.net = Some(copy.world.resource::<RadioNet>().clone());
        let action = |(&id, conduct): (&BodyId, Conduct)| match actions.kind {
            ActionKind::Macro => vec![Macro::nearest_to(copy.get(id), conduct.has_moved()) as f64],
            _ => actions.encode(&conduct.controls(actions)),
        };
        bodies.iter().zip(conducts).map(action).collect()
    }
}
