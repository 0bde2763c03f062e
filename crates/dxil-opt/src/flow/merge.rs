//! Joining a block to its only predecessor, when that has no other successor.

use std::mem;

use dxil_ir::{Body, Op};

use super::{edges_in, phis, terminator};

pub(crate) fn merge_blocks(body: &mut Body) -> bool {
    let edges_in = edges_in(body);
    let is_only_way = |&block: &_| matches!(body.successors(block), &[next] if edges_in[next] == 1);
    if !body.layout.iter().any(is_only_way) {
        return false;
    }
    let mut merged_into = body.block_table(None);
    let mut has_replaced = false;
    let mut layout = mem::take(&mut body.layout);
    let before = layout.len();
    layout.retain(|&head| {
        if merged_into[head].is_some() {
            return false;
        }
        while let &[next] = body.successors(head)
            && edges_in[next] == 1
            && body[terminator(body, head)].op == Op::Br
        {
            for phi in phis(body, next) {
                body.replace(phi, body[phi].args[0]);
                has_replaced = true;
            }
            let insts = mem::take(&mut body[next].insts);
            body[head].insts.pop();
            body[head].insts.extend(insts);
            merged_into[next] = Some(head);
        }
        true
    });
    body.layout = layout;
    if body.layout.len() == before {
        return false;
    }
    if has_replaced {
        body.resolve_aliases();
    }
    for position in 0..body.layout.len() {
        for phi in phis(body, body.layout[position]) {
            for block in &mut body[phi].blocks {
                *block = merged_into[*block].unwrap_or(*block);
            }
        }
    }
    true
}
