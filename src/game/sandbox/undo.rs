//! Undo and redo, over the sandbox's two kinds of change: edits of the running match, and revisions of its scenario.

use bevy::prelude::*;
use defilade_formats::Result;

use crate::control::Edit;
use crate::game::Live;
use crate::scenario::spec::ScenarioSpec;

const MAX_STEPS: usize = 100;

/// With the match on the other side of a revision. `T` finds the edits again, or holds them.
enum Step<T> {
    Edits(T),
    Revision(Box<Live>),
}

#[derive(Resource, Default)]
pub struct Undo {
    /// Edits go by the index of the first among the match's inputs.
    done: Vec<Step<usize>>,
    undone: Vec<Step<Vec<Edit>>>,
}

fn swap(live: &mut Live, other: Live) -> Box<Live> {
    let old = std::mem::replace(live, other);
    (live.is_paused, live.has_jumped, live.is_still) = (true, true, old.is_still);
    old.into()
}

impl Undo {
    fn push(&mut self, step: Step<usize>) {
        self.undone.clear();
        self.done.push(step);
        self.done.drain(..self.done.len().saturating_sub(MAX_STEPS));
    }

    /// Makes one step of all the edits since the last, such as those of a drag.
    pub fn end_step(&mut self, live: &mut Live) {
        live.first_new_edit.take().into_iter().for_each(|first| self.push(Step::Edits(first)));
    }

    /// Starts the match again as it now stands, with a change to its scenario. One that would not load is refused.
    pub fn revise(&mut self, live: &mut Live, change: impl FnOnce(&mut ScenarioSpec)) -> Result<()> {
        let revised = live.revised(change)?;
        self.end_step(live);
        self.push(Step::Revision(swap(live, revised)));
        Ok(())
    }

    /// Whether there is something to undo, and to redo.
    pub fn offers(&self) -> [bool; 2] {
        [!self.done.is_empty(), !self.undone.is_empty()]
    }

    pub fn undo(&mut self, live: &mut Live) {
        self.end_step(live);
        // Edits that a branch has dropped are passed over.
        while let Some(step) = self.done.pop() {
            match step {
                Step::Revision(before) => self.undone.push(Step::Revision(swap(live, *before))),
                Step::Edits(first) => match live.retract(first) {
                    edits if edits.is_empty() => continue,
                    edits => self.undone.push(Step::Edits(edits)),
                },
            }
            return;
        }
    }

    pub fn redo(&mut self, live: &mut Live) {
        self.end_step(live);
        match self.undone.pop() {
            Some(Step::Revision(after)) => self.done.push(Step::Revision(swap(live, *after))),
            Some(Step::Edits(edits)) => {
                edits.into_iter().for_each(|edit| live.edit(edit));
                self.done.extend(live.first_new_edit.take().map(Step::Edits));
            }
            None => {}
        }
    }
}
