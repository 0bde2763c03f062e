//! Gives each loop one back edge, as DXC does. Drivers take several for nested loops, or worse.

use dxil_ir::{Block, Body, Builder, Value};
use la_arena::ArenaMap;

/// The layout must be in reverse postorder.
pub(super) fn merge(body: &mut Body) -> bool {
    if body.layout.len() < 3 {
        return false;
    }
    let mut latches: ArenaMap<Block, Vec<Block>> = ArenaMap::with_capacity(body.block_count());
    for &block in &body.layout {
        latches.insert(block, Vec::new());
        for &successor in body.successors(block) {
            let Some(known) = latches.get_mut(successor) else { continue };
            known.extend((known.last() != Some(&block)).then_some(block));
        }
    }
    let mut changed = false;
    for (header, latches) in latches.iter().filter(|(_, latches)| latches.len() > 1) {
        add_latch(body, header, latches);
        changed = true;
    }
    if changed {
        body.sort_blocks();
    }
    changed
}

fn add_latch(body: &mut Body, header: Block, old: &[Block]) {
    let is_old: ArenaMap<Block, ()> = old.iter().map(|&block| (block, ())).collect();
    let phis: Vec<Value> = body.phis(header).collect();
    let latch = body.add_block();
    let mut b = Builder::new(body, latch);
    for phi in phis {
        let incoming: Vec<_> =
            b.body[phi].incoming().filter(|it| is_old.contains_idx(it.0)).collect();
        let first = incoming[0].1;
        let is_same = incoming.iter().all(|it| it.1 == first);
        let value = if is_same { first } else { b.phi(b.ty(phi), incoming) };
        b.body[phi].retain_incoming(|block| !is_old.contains_idx(block));
        b.body[phi].add_incoming(latch, value);
    }
    let jump = b.br(header);
    for &block in old {
        let branch = body.terminator(block).expect("a latch has a terminator");
        body[branch].blocks.iter_mut().filter(|it| **it == header).for_each(|it| *it = latch);
        body[jump].origin = body[branch].origin;
        if let Some(index) = body[branch].attachments.iter().position(|it| it.kind == "llvm.loop") {
            body[jump].attachments = [body[branch].attachments.remove(index)].into();
        }
    }
}
