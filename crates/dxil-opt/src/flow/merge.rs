//! Joining a block to its only predecessor, when that has no other successor.

use std::mem;

use dxil_ir::{Body, Op};
use la_arena::ArenaMap;

use super::{phis, terminator};

pub(crate) fn merge_blocks(body: &mut Body) -> bool {
    let mut edges_in = ArenaMap::<_, u32>::with_capacity(body.block_count());
    for &successor in body.layout.iter().flat_map(|&block| body.successors(block)) {
        *edges_in.entry(successor).or_default() += 1;
    }
    let mut merged_into = ArenaMap::new();
    let mut layout = mem::take(&mut body.layout);
    let before = layout.len();
    layout.retain(|&head| {
        if merged_into.contains_idx(head) {
            return false;
        }
        while let &[next] = body.successors(head)
            && edges_in[next] == 1
            && body[terminator(body, head)].op == Op::Br
        {
            for phi in phis(body, next) {
                body.replace(phi, body[phi].args[0]);
            }
            let insts = mem::take(&mut body[next].insts);
            body[head].insts.pop();
            body[head].insts.extend(insts);
            merged_into.insert(next, head);
        }
        true
    });
    body.layout = layout;
    if body.layout.len() == before {
        return false;
    }
    body.resolve_aliases();
    for position in 0..body.layout.len() {
        for phi in phis(body, body.layout[position]) {
            for block in &mut body[phi].blocks {
                *block = merged_into.get(*block).copied().unwrap_or(*block);
            }
        }
    }
    true
}
