//! A spatial hash of a crowd's agents, for finding neighbours. It is rebuilt on every tick.

use glam::{DVec2, DVec3, IVec2};

const CELL_M: f64 = 2.0;
/// No agent on foot moves further from its cell within a tick.
const DRIFT_M: f64 = 0.15;

/// What a crowd needs to know of each agent.
pub trait CrowdAgent: Copy {
    /// A small number that is the agent's alone, since ids index tables.
    fn id(&self) -> u32;
    /// Its position.
    fn feet(&self) -> DVec3;
    /// Its horizontal velocity.
    fn velocity_mps(&self) -> DVec2;
    /// Two agents that both squeeze may pass each other more closely.
    fn squeezes(&self) -> bool;
    /// Others go round one that is not solid where they can, and brush past it where they cannot.
    #[inline]
    fn is_solid(&self) -> bool {
        true
    }
    /// How much its radius exceeds a human's, for whom the crowd's distances are set. It may be negative.
    #[inline]
    fn extra_radius_m(&self) -> f64 {
        0.0
    }
}

/// The cells form a square that wraps round, so its size depends on the number of agents and not on the level.
pub struct ProximityGrid<A> {
    /// Sorted by cell, and within one in the order given. Cell `i` has those from `starts[i]` up to `starts[i + 1]`.
    agents: Vec<A>,
    starts: Vec<u32>,
    side: i32,
    /// For each id, its index in `agents`.
    slots: Vec<u32>,
    unsorted: Vec<(u32, A)>,
    /// The greatest [`CrowdAgent::extra_radius_m`], or 0.
    pub(super) max_extra_radius_m: f64,
}

impl<A> Default for ProximityGrid<A> {
    fn default() -> Self {
        Self {
            agents: Vec::new(),
            starts: Vec::new(),
            side: 0,
            slots: Vec::new(),
            unsorted: Vec::new(),
            max_extra_radius_m: 0.0,
        }
    }
}

#[inline]
fn cell_of(point: DVec2) -> IVec2 {
    // The offset makes the cast round down, which is quicker than `floor`.
    (point / CELL_M + 1e8).as_ivec2()
}

impl<A: CrowdAgent> ProximityGrid<A> {
    /// Replaces the contents. Every id must be less than `id_limit`.
    pub fn rebuild(&mut self, id_limit: usize, all: impl IntoIterator<Item = A>) {
        let Self { agents, starts, side, slots, unsorted, max_extra_radius_m } = self;
        *side = ((2 * id_limit).isqrt() + 1).next_power_of_two() as i32;
        starts.clear();
        starts.resize((*side * *side + 1) as usize, 0);
        unsorted.clear();
        *max_extra_radius_m = 0.0;
        for agent in all {
            *max_extra_radius_m = max_extra_radius_m.max(agent.extra_radius_m());
            let cell = cell_of(agent.feet().truncate()) & (*side - 1);
            let cell = (cell.y * *side + cell.x) as u32;
            starts[cell as usize] += 1;
            unsorted.push((cell, agent));
        }
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        agents.clear();
        agents.extend(unsorted.iter().map(|(_, agent)| *agent));
        slots.clear();
        slots.resize(id_limit, u32::MAX);
        for &(cell, agent) in unsorted.iter().rev() {
            starts[cell as usize] -= 1;
            agents[starts[cell as usize] as usize] = agent;
            slots[agent.id() as usize] = starts[cell as usize];
        }
    }

    /// Calls `visit` with each agent within a distance of a point in plan, on any storey.
    #[inline]
    pub fn visit_near<'a>(&'a self, centre: DVec3, radius_m: f64, mut visit: impl FnMut(&'a A)) {
        let (centre, last) = (centre.truncate(), self.side - 1);
        let low = cell_of(centre - radius_m - DRIFT_M);
        let count = (cell_of(centre + radius_m + DRIFT_M) - low + 1).min(IVec2::splat(self.side));
        let first = low.x & last;
        let spans = [first..(first + count.x).min(self.side), 0..(first + count.x - self.side).max(0)];
        for row in (low.y..low.y + count.y).map(|y| (y & last) * self.side) {
            for span in spans.iter().filter(|span| span.start < span.end) {
                let [from, to] = [span.start, span.end].map(|x| self.starts[(row + x) as usize] as usize);
                let near = self.agents[from..to]
                    .iter()
                    .filter(|it| it.feet().truncate().distance_squared(centre) <= radius_m * radius_m);
                near.for_each(&mut visit);
            }
        }
    }

    /// The same for those on about the same floor, other than `own`.
    #[inline]
    pub fn visit_beside<'a>(&'a self, own: impl Into<u32>, feet: DVec3, radius_m: f64, mut visit: impl FnMut(&'a A)) {
        const FLOOR_M: f64 = 1.6;
        let own = own.into();
        self.visit_near(feet, radius_m, |agent| {
            if agent.id() != own && (agent.feet().z - feet.z).abs() < FLOOR_M {
                visit(agent)
            }
        });
    }

    /// The agent with this id, if it is in the grid.
    #[inline]
    pub fn agent(&self, id: u32) -> Option<&A> {
        self.agents.get(*self.slots.get(id as usize)? as usize)
    }

    /// For moving an agent by one tick's step at most. It stays in its cell until the next rebuild.
    #[inline]
    pub fn agent_mut(&mut self, id: u32) -> Option<&mut A> {
        self.agents.get_mut(*self.slots.get(id as usize)? as usize)
    }
}
