//! Digests of the nodes of a graph with cycles, each covering all that the node reaches.

use dxil_hlsl_syntax::{Digest, Digester};

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub key: Digest,
    /// One of the nodes of its strongly connected component.
    pub component: u32,
    /// How many components the longest path from it passes.
    pub height: u32,
}

#[derive(Default)]
pub(super) struct Graph {
    states: Vec<State>,
    /// The nodes that [`take_below`](Self::take_below) has yet to return.
    untaken: Vec<u32>,
    digester: Digester,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    /// At this position of the search's stack.
    Open(usize),
    Done(Node),
}

struct OpenNode {
    id: u32,
    own: Digest,
    edges: Vec<u32>,
}

impl Graph {
    pub fn new(nodes: usize) -> Graph {
        Graph { states: vec![State::Unseen; nodes], ..Graph::default() }
    }

    pub fn get(&self, node: u32) -> Option<Node> {
        match self.states[node as usize] {
            State::Done(node) => Some(node),
            _ => None,
        }
    }

    /// Tarjan's search, with a stack of its own. `describe` gives a node's own digest and its edges.
    pub fn resolve(&mut self, root: u32, describe: impl Fn(u32) -> (Digest, Vec<u32>)) -> Node {
        let mut open: Vec<OpenNode> = Vec::new();
        // A position in `open`, the next edge, and the lowest position that it leads back to.
        let mut path: Vec<(usize, usize, usize)> = Vec::new();
        let mut next = Some(root);
        loop {
            match next.take().map(|id| (id, self.states[id as usize])) {
                Some((id, State::Unseen)) => {
                    self.states[id as usize] = State::Open(open.len());
                    path.push((open.len(), 0, open.len()));
                    let (own, edges) = describe(id);
                    open.push(OpenNode { id, own, edges });
                }
                Some((_, State::Open(position))) => lower(&mut path, position),
                Some((_, State::Done(_))) | None => {}
            }
            let Some((position, edge, lowest)) = path.last_mut() else {
                return self.get(root).expect("the search has closed it");
            };
            next = open[*position].edges.get(*edge).copied();
            *edge += 1;
            if next.is_none() {
                let (position, lowest) = (*position, *lowest);
                path.pop();
                match lowest == position {
                    true => self.close(open.split_off(position)),
                    false => lower(&mut path, lowest),
                }
            }
        }
    }

    fn close(&mut self, mut members: Vec<OpenNode>) {
        // So that the digest doesn't depend on where the search came in.
        members.sort_unstable_by_key(|it| it.id);
        let (mut digester, mut height) = (std::mem::take(&mut self.digester), 0);
        for member in &members {
            digester.digest(member.own).number(member.edges.len() as u32);
            for &edge in &member.edges {
                match self.get(edge) {
                    Some(outside) => {
                        height = height.max(outside.height + 1);
                        digester.digest(outside.key)
                    }
                    None => digester.digest(members.partition_point(|it| it.id < edge) as Digest),
                };
            }
        }
        let (whole, component) = (digester.finish(), members[0].id);
        for (index, member) in (0..).zip(&members) {
            let key = whole.wrapping_add(index);
            self.states[member.id as usize] = State::Done(Node { key, component, height });
            self.untaken.push(member.id);
        }
        self.digester = digester;
    }

    /// The nodes lower than `height` that no earlier call returned, the lowest first.
    pub fn take_below(&mut self, height: u32) -> Vec<u32> {
        let height_of = |id: u32| self.get(id).map_or(0, |it| it.height);
        let (mut below, rest): (Vec<_>, _) =
            self.untaken.iter().partition(|&&it| height_of(it) < height);
        below.sort_by_key(|&it| height_of(it));
        self.untaken = rest;
        below
    }
}

fn lower(path: &mut [(usize, usize, usize)], position: usize) {
    if let Some((.., lowest)) = path.last_mut() {
        *lowest = position.min(*lowest);
    }
}
