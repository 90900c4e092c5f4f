//! Which areas lead to which. It keeps the graph's bare structure, since walking the gateways themselves is several times slower.

use std::sync::Arc;

use super::AreaId;

#[derive(Debug)]
pub struct Connectivity {
    /// Area `i` leads to `heads[first_exit[i]..first_exit[i + 1]]`.
    first_exit: Arc<[u32]>,
    heads: Vec<u32>,
    /// The strongly connected component of each area.
    pub component: Vec<u32>,
}

impl Connectivity {
    /// Finds the components by Gabow's path-based search, with a stack of its own because a city is too deep to recurse.
    pub fn new(first_exit: Arc<[u32]>, heads: Vec<u32>) -> Self {
        const NONE: u32 = u32::MAX;
        let count = first_exit.len() - 1;
        // The areas that have no component yet, each one's place among them, and the places at which a component may begin.
        let (mut open, mut place_of, mut roots) = (Vec::new(), vec![NONE; count], Vec::new());
        let (mut component, mut path) = (vec![NONE; count], Vec::new());
        for start in 0..count {
            path.extend((component[start] == NONE).then(|| (start, first_exit[start])));
            while let Some(&mut (area, ref mut exit)) = path.last_mut() {
                if place_of[area] == NONE {
                    place_of[area] = open.len() as u32;
                    roots.push(place_of[area]);
                    open.push(area);
                }
                if *exit == first_exit[area + 1] {
                    path.pop();
                    if roots.pop_if(|root| *root == place_of[area]).is_some() {
                        open.drain(place_of[area] as usize..).for_each(|member| component[member] = area as u32);
                    }
                    continue;
                }
                let next = heads[*exit as usize] as usize;
                *exit += 1;
                if place_of[next] == NONE {
                    path.push((next, first_exit[next]));
                } else if component[next] == NONE {
                    while roots.pop_if(|root| *root > place_of[next]).is_some() {}
                }
            }
        }
        Self { first_exit, heads, component }
    }

    /// For each area, whether any of `starts` leads to it. The search stops early if it reaches `goal`.
    pub fn reached_from(&self, starts: &[AreaId], goal: Option<AreaId>) -> Vec<bool> {
        let mut reached = vec![false; self.component.len()];
        let mut open: Vec<usize> = starts.iter().map(|start| start.index()).collect();
        open.iter().for_each(|&area| reached[area] = true);
        while let Some(area) = open.pop().filter(|_| goal.is_none_or(|goal| !reached[goal.index()])) {
            let heads = &self.heads[self.first_exit[area] as usize..self.first_exit[area + 1] as usize];
            open.extend(
                heads.iter().map(|&next| next as usize).filter(|&next| !std::mem::replace(&mut reached[next], true)),
            );
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use petgraph::algo::has_path_connecting;
    use petgraph::graph::DiGraph;
    use rand::RngExt;

    use super::*;

    #[test]
    fn components_and_reach_agree_with_petgraph_on_random_graphs() {
        const COUNT: u32 = 24;
        for seed in 0..40 {
            let (mut rng, mut graph) = (crate::random::stream(seed, "test", [0; 2]), DiGraph::<(), ()>::new());
            let nodes: Vec<_> = (0..COUNT).map(|_| graph.add_node(())).collect();
            let (mut first_exit, mut heads) = (vec![0], Vec::new());
            for &from in &nodes {
                for _ in 0..rng.random_range(0..4) {
                    let to = rng.random_range(0..COUNT);
                    graph.add_edge(from, nodes[to as usize], ());
                    heads.push(to);
                }
                first_exit.push(heads.len() as u32);
            }
            let ours = Connectivity::new(first_exit.into(), heads);
            let leads = |a: usize, b: usize| has_path_connecting(&graph, nodes[a], nodes[b], None);
            for (a, b) in (0..nodes.len()).flat_map(|a| (0..nodes.len()).map(move |b| (a, b))) {
                assert_eq!(ours.reached_from(&[AreaId(a as u32)], Some(AreaId(b as u32)))[b], leads(a, b));
                assert_eq!(ours.component[a] == ours.component[b], leads(a, b) && leads(b, a));
            }
        }
    }
}
