//! Per-node search state that is reused between searches, so that a short search of a large map stays cheap.

use std::cell::Cell;

use super::best_first::Visited;

/// The last edge of the best path to a node.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub from: u32,
    pub across: u32,
    pub length_m: f32,
}

#[derive(Default)]
pub struct NodePool {
    costs_m: Vec<f32>,
    steps: Vec<Step>,
    reached: Vec<u32>,
}

thread_local! {
    static SPARE: Cell<NodePool> = Cell::default();
}

impl NodePool {
    /// Runs `search` with this thread's pool, in which no node has been reached.
    pub fn with<T>(search: impl FnOnce(&mut Self) -> T) -> T {
        let mut pool = SPARE.take();
        let found = search(&mut pool);
        pool.reached.drain(..).for_each(|point| pool.costs_m[point as usize] = f32::INFINITY);
        SPARE.set(pool);
        found
    }

    pub fn step(&self, point: u32) -> Step {
        self.steps[point as usize]
    }
}

impl Visited<u32> for NodePool {
    type Cost = f32;
    type Edge = Step;

    #[inline]
    fn cost(&self, point: u32) -> f32 {
        self.costs_m.get(point as usize).copied().unwrap_or(f32::INFINITY)
    }

    fn reach(&mut self, point: u32, cost_m: f32, step: Step) {
        if self.costs_m.len() <= point as usize {
            self.costs_m.resize(point as usize + 1, f32::INFINITY);
            self.steps.resize(point as usize + 1, Step::default());
        }
        (self.costs_m[point as usize], self.steps[point as usize]) = (cost_m, step);
        self.reached.push(point);
    }
}
