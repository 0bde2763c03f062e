//! The natural loops of a body, and how they nest.

use crate::{Block, Body, Predecessors, Table};

/// A loop is known by its header. The body must be reducible, and in reverse postorder.
pub struct LoopForest {
    nodes: Table<Block, Node>,
    headers: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The innermost loop that holds the block, other than one that it heads.
    parent: Option<Block>,
    /// A header's loop is `start..start + size` in a preorder of the loops. Other blocks have no size.
    start: u32,
    size: u32,
}

impl LoopForest {
    pub fn new(body: &Body, predecessors: &Predecessors) -> LoopForest {
        LoopForest::extended(body, predecessors, |_| &[])
    }

    /// The loops as they would be if the blocks that `more` gives for a header also led back to it.
    pub fn extended<'a>(
        body: &Body,
        predecessors: &Predecessors,
        more: impl Fn(Block) -> &'a [Block],
    ) -> LoopForest {
        let mut positions = body.block_table(0);
        body.layout.iter().zip(0u32..).for_each(|(&block, position)| positions[block] = position);
        let mut nodes = body.block_table(Node::default());
        // Each leads, in the end, to the outermost loop so far that holds the block.
        let mut links = body.block_table(None);
        let (mut headers, mut pending) = (Vec::new(), Vec::new());
        for &header in body.layout.iter().rev() {
            let is_later = |block: &&Block| positions[**block] >= positions[header];
            pending.extend(predecessors.of(header).iter().filter(is_later));
            if pending.is_empty() {
                continue;
            }
            pending.extend(more(header).iter().filter(is_later));
            nodes[header].size = 1;
            while let Some(block) = pending.pop() {
                let top = outermost(&mut links, block);
                if top != header {
                    (links[top], nodes[top].parent) = (Some(header), Some(header));
                    nodes[header].size += nodes[top].size;
                    pending.extend(predecessors.of(top).iter().filter(is_later));
                }
            }
            headers.push(header);
        }
        headers.reverse();

        let (mut next_root, mut next_child) = (0, positions);
        for &header in &headers {
            let next = nodes[header].parent.map_or(&mut next_root, |it| &mut next_child[it]);
            nodes[header].start = *next;
            *next += nodes[header].size;
            next_child[header] = nodes[header].start + 1;
        }
        LoopForest { nodes, headers }
    }

    /// In reverse postorder, so a loop comes before those inside it.
    pub fn headers(&self) -> &[Block] {
        &self.headers
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.nodes[block].size > 0
    }

    pub fn innermost(&self, block: Block) -> Option<Block> {
        if self.is_header(block) { Some(block) } else { self.nodes[block].parent }
    }

    /// The loop around the loop at `header`.
    pub fn parent(&self, header: Block) -> Option<Block> {
        self.nodes[header].parent
    }

    /// The loops that hold `block`, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.innermost(block), |&header| self.parent(header))
    }

    pub fn contains(&self, header: Block, block: Block) -> bool {
        let Node { start, size, .. } = self.nodes[header];
        self.innermost(block).is_some_and(|it| self.nodes[it].start.wrapping_sub(start) < size)
    }
}

fn outermost(links: &mut Table<Block, Option<Block>>, mut block: Block) -> Block {
    while let Some(next) = links[block] {
        links[block] = links[next].or(Some(next));
        block = next;
    }
    block
}
