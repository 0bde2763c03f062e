//! The dominator tree, by the semi-NCA algorithm, without recursion.

use smallvec::{SmallVec, smallvec};

use crate::{Block, Body, Predecessors, Table};

/// Working space, which for most functions needs no allocation.
type Scratch<T> = SmallVec<[T; 16]>;

pub struct Dominators {
    /// Each reachable block's index into `nodes`.
    numbers: Table<Block, Option<u32>>,
    /// In depth-first preorder of the control flow graph, so a dominator comes first. The first
    /// node is no block, and leads to those where the search starts.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    block: Block,
    parent: u32,
    /// The subtree is `start..start + size` in a preorder of the dominator tree.
    start: u32,
    size: u32,
}

impl Dominators {
    pub fn new(body: &Body, predecessors: &Predecessors) -> Dominators {
        Dominators::of_graph(
            body,
            [body.entry()],
            |it| body.successors(it),
            |it| predecessors.of(it),
        )
    }

    /// The post-dominators. A block counts as reachable if the function can end after it.
    pub fn reversed(body: &Body, predecessors: &Predecessors) -> Dominators {
        let ends = body.layout.iter().copied().filter(|&it| body.successors(it).is_empty());
        Dominators::of_graph(body, ends, |it| predecessors.of(it), |it| body.successors(it))
    }

    fn of_graph<'a>(
        body: &Body,
        roots: impl IntoIterator<Item = Block>,
        successors: impl Fn(Block) -> &'a [Block],
        predecessors: impl Fn(Block) -> &'a [Block],
    ) -> Dominators {
        let mut tree = Dominators::spanning_tree(body, roots, successors);
        let semi = tree.semidominators(predecessors);
        let nodes = &mut tree.nodes;
        for node in 1..nodes.len() {
            while nodes[node].parent > semi[node] {
                nodes[node].parent = nodes[nodes[node].parent as usize].parent;
            }
        }
        for node in (1..nodes.len()).rev() {
            let Node { parent, size, .. } = nodes[node];
            nodes[parent as usize].size += size;
        }
        let mut next_child: Scratch<_> = smallvec![1; nodes.len()];
        for node in 1..nodes.len() {
            let Node { parent, size, .. } = nodes[node];
            nodes[node].start = next_child[parent as usize];
            next_child[parent as usize] += size;
            next_child[node] = nodes[node].start + 1;
        }
        tree
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.node(block).is_some()
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        let node = self.node(block).filter(|node| node.parent != 0)?;
        Some(self.nodes[node.parent as usize].block)
    }

    /// A block dominates itself. An unreachable one dominates nothing and has no dominator.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.node(dominator)
            .zip(self.node(block))
            .is_some_and(|(outer, inner)| inner.start.wrapping_sub(outer.start) < outer.size)
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn preorder(&self) -> Vec<Block> {
        let mut order = vec![self.nodes[0].block; self.nodes.len() - 1];
        self.nodes[1..].iter().for_each(|node| order[node.start as usize - 1] = node.block);
        order
    }

    fn node(&self, block: Block) -> Option<&Node> {
        Some(&self.nodes[(*self.numbers.get(block)?)? as usize])
    }

    fn spanning_tree<'a>(
        body: &Body,
        roots: impl IntoIterator<Item = Block>,
        successors: impl Fn(Block) -> &'a [Block],
    ) -> Dominators {
        let mut numbers = body.block_table(None);
        let mut nodes = Vec::with_capacity(body.layout.len() + 1);
        nodes.push(Node { block: body.entry(), parent: 0, start: 0, size: 1 });
        let mut stack: Scratch<_> = roots.into_iter().map(|root| (root, 0)).collect();
        while let Some((block, parent)) = stack.pop() {
            if numbers[block].is_none() {
                let number = nodes.len() as u32;
                numbers[block] = Some(number);
                nodes.push(Node { block, parent, start: 0, size: 1 });
                successors(block).iter().rev().for_each(|&next| stack.push((next, number)));
            }
        }
        Dominators { numbers, nodes }
    }

    fn semidominators<'a>(&self, predecessors: impl Fn(Block) -> &'a [Block]) -> Vec<u32> {
        let mut semi: Vec<u32> = (0..self.nodes.len() as u32).collect();
        // The least semidominator on the compressed path from each node up to its `ancestor`.
        let mut least = Scratch::from_slice(&semi);
        let mut ancestor: Vec<usize> = self.nodes.iter().map(|it| it.parent as usize).collect();
        let mut path = Scratch::new();
        for node in (1..self.nodes.len()).rev() {
            semi[node] = self.nodes[node].parent;
            for &predecessor in predecessors(self.nodes[node].block) {
                let Some(start) = self.numbers[predecessor] else { continue };
                let mut top = start as usize;
                while top > node && ancestor[top] > node {
                    path.push(top);
                    top = ancestor[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[top]);
                    ancestor[below] = ancestor[top];
                    top = below;
                }
                semi[node] = semi[node].min(least[start as usize]);
            }
            least[node] = semi[node];
        }
        semi
    }
}
