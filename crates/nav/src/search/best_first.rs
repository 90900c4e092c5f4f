//! Best-first search: A*, or Dijkstra's algorithm when there is no heuristic.
//!
//! The caller takes each settled node from [`BestFirst::pop`] and offers its successors. Searches whose nodes are not
//! points of a graph, whose costs are worked out lazily, or that rank paths by one measure and settle them by another,
//! keep their own open lists: Polyanya is one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A cost that is never negative.
pub trait Cost: Copy + PartialOrd {
    /// The cost of a node that has not been reached.
    const INFINITY: Self;
    /// An integer that sorts as the cost does.
    type Bits: Copy + Ord;

    /// Its sort key.
    fn bits(self) -> Self::Bits;
}

impl Cost for f32 {
    const INFINITY: Self = Self::INFINITY;
    type Bits = u32;

    #[inline]
    fn bits(self) -> u32 {
        self.to_bits()
    }
}

impl Cost for f64 {
    const INFINITY: Self = Self::INFINITY;
    type Bits = u64;

    #[inline]
    fn bits(self) -> u64 {
        self.to_bits()
    }
}

/// Holds the least known cost of each node, and the edge by which it was reached.
pub trait Visited<Node> {
    /// The type of the costs.
    type Cost: Cost;
    /// Whatever the caller needs to trace a path back.
    type Edge;

    /// Infinite for a node that has not been reached.
    fn cost(&self, node: Node) -> Self::Cost;

    /// Records a cheaper path to a node.
    fn reach(&mut self, node: Node, cost: Self::Cost, edge: Self::Edge);
}

/// Sparse storage, for a short search of a large graph.
impl<Node: Eq + Hash, C: Cost, Edge> Visited<Node> for FxHashMap<Node, (C, Edge)> {
    type Cost = C;
    type Edge = Edge;

    fn cost(&self, node: Node) -> C {
        self.get(&node).map_or(C::INFINITY, |(cost, _)| *cost)
    }

    fn reach(&mut self, node: Node, cost: C, edge: Edge) {
        self.insert(node, (cost, edge));
    }
}

/// Dense storage, for a search that covers most of a graph with numbered nodes.
impl<C: Cost, Edge> Visited<u32> for [(C, Edge)] {
    type Cost = C;
    type Edge = Edge;

    fn cost(&self, node: u32) -> C {
        self[node as usize].0
    }

    fn reach(&mut self, node: u32, cost: C, edge: Edge) {
        self[node as usize] = (cost, edge);
    }
}

impl<Node, V: Visited<Node> + ?Sized> Visited<Node> for &mut V {
    type Cost = V::Cost;
    type Edge = V::Edge;

    #[inline]
    fn cost(&self, node: Node) -> V::Cost {
        (**self).cost(node)
    }

    #[inline]
    fn reach(&mut self, node: Node, cost: V::Cost, edge: V::Edge) {
        (**self).reach(node, cost, edge);
    }
}

/// The estimate of the whole path, the cost so far, and the node. Ties are broken in that order.
type OpenEntry<C, Node> = Reverse<(<C as Cost>::Bits, <C as Cost>::Bits, Node)>;

/// The open list of a search in progress.
#[doc(alias("astar", "dijkstra"))]
pub struct BestFirst<Node, V: Visited<Node>> {
    visited: V,
    open: BinaryHeap<OpenEntry<V::Cost, Node>>,
}

impl<Node: Copy + Ord, V: Visited<Node>> BestFirst<Node, V> {
    /// Creates a search with an empty open list. Offer it the start node first.
    pub fn new(visited: V) -> Self {
        Self { visited, open: BinaryHeap::new() }
    }

    /// The costs and edges so far.
    pub fn visited(&self) -> &V {
        &self.visited
    }

    /// Opens a node if this path to it is the cheapest so far. `estimate` returns the cost plus the heuristic.
    #[inline]
    pub fn offer_with_estimate(
        &mut self,
        node: Node,
        cost: V::Cost,
        edge: V::Edge,
        estimate: impl FnOnce() -> V::Cost,
    ) {
        if cost < self.visited.cost(node) {
            self.visited.reach(node, cost, edge);
            self.open.push(Reverse((estimate().bits(), cost.bits(), node)));
        }
    }

    /// Like [`Self::offer_with_estimate`], with no heuristic.
    #[inline]
    pub fn offer(&mut self, node: Node, cost: V::Cost, edge: V::Edge) {
        self.offer_with_estimate(node, cost, edge, || cost);
    }

    /// Removes the open node with the lowest estimate, and returns it with its cost.
    #[inline]
    pub fn pop(&mut self) -> Option<(Node, V::Cost)> {
        loop {
            let Reverse((_, bits, node)) = self.open.pop()?;
            let cost = self.visited.cost(node);
            // Skip stale entries, whose node has since been reached more cheaply.
            if cost.bits() == bits {
                return Some((node, cost));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use petgraph::algo::dijkstra;
    use petgraph::graph::DiGraph;
    use petgraph::visit::EdgeRef;
    use rand::RngExt;

    use super::*;

    #[test]
    fn it_settles_each_node_once_at_the_cost_that_petgraph_finds() {
        for seed in 0..50 {
            let mut rng = crate::random::stream(seed, "test", [0, 0]);
            let edges =
                (0..120).map(|_| (rng.random_range(0..40), rng.random_range(0..40), f64::from(rng.random_range(0..9))));
            let graph = DiGraph::<(), f64>::from_edges(edges);
            let mut visited = FxHashMap::default();
            let mut search = BestFirst::new(&mut visited);
            search.offer(0u32, 0.0, ());
            let mut settled = Vec::new();
            while let Some((node, cost)) = search.pop() {
                settled.push((node, cost));
                for edge in graph.edges(node.into()) {
                    search.offer(edge.target().index() as u32, cost + edge.weight(), ());
                }
            }
            let expected = dijkstra(&graph, 0.into(), None, |edge| *edge.weight());
            assert_eq!(settled.len(), expected.len());
            assert!(settled.iter().all(|&(node, cost)| expected[&petgraph::graph::NodeIndex::from(node)] == cost));
        }
    }
}
